//! One behaviour per test, through the public API.

use isocov_regexp::{Abort, Flags, Input, MAX_GROUPS, MAX_NESTING, PatternError, Regex, Scratch};

/// UTF-16, with `⟨` and `⟩` standing for the two halves of U+1F600.
fn units(text: &str) -> Vec<u16> {
    let half = |unit| match unit {
        0x27E8 => 0xD83D,
        0x27E9 => 0xDE00,
        _ => unit,
    };
    text.encode_utf16().map(half).collect()
}

fn compile(pattern: &str, flags: &str) -> Result<Regex, PatternError> {
    Regex::new(&units(pattern), flags.parse().unwrap())
}

/// Expects the captures joined by commas, with `-` for an unset group, or `None` for no match.
#[track_caller]
fn check(pattern: &str, flags: &str, input: &str, expected: Option<&str>) {
    let (regex, text) = (compile(pattern, flags).unwrap(), units(input));
    let bytes: Option<Vec<u8>> = text.iter().map(|&unit| unit.try_into().ok()).collect();
    let mut scratch = Scratch::default();
    for input in [Input::Utf16(&text)].into_iter().chain(bytes.as_deref().map(Input::Latin1)) {
        let found = regex.exec(input, 0, flags.contains('y'), &mut scratch, &mut || true).unwrap();
        let actual = found.then(|| {
            let captures = scratch.captures().map(|range| range.map_or(&[0x2D][..], |r| &text[r]));
            captures.collect::<Vec<_>>().join(&0x2C)
        });
        assert_eq!(actual, expected.map(units), "/{pattern}/{flags}");
    }
}

#[track_caller]
fn check_error(pattern: &str, flags: &str, message: &str) {
    assert_eq!(compile(pattern, flags).unwrap_err().to_string(), message);
}

#[test]
fn flags_round_trip_in_canonical_order() {
    assert_eq!("yusmigd".parse::<Flags>().unwrap().to_string(), "dgimsuy");
    for bad in ["gg", "uv", "x", "é"] {
        assert!(bad.parse::<Flags>().is_err());
    }
}

#[test]
fn iterations_reset_captures_and_must_progress() {
    check("(z)((a+)?(b+)?(c))*", "", "zaacbbbcac", Some("zaacbbbcac,z,ac,a,-,c"));
    check("(a*)*", "", "b", Some(",-"));
    check("(a*)+", "", "b", Some(","));
    check("(?:|a){3}b", "", "aab", Some("aab"));
    check(r"(?:\B|.|^){2}", "", "K", Some("K"));
    check("(?:(a|b?){2}c?){2,}d", "", "abcbd", Some("abcbd,"));
}

#[test]
fn huge_counts_cost_nothing() {
    check("(a*){4000000000}b", "", "aab", Some("aab,"));
    check("a{1,99999999999999999999999}", "", "aaa", Some("aaa"));
    check("a{99999999999999999999999}", "", "aaa", None);
}

#[test]
fn lookarounds_are_atomic_and_lookbehind_reads_backward() {
    check(r"(?=(a+))a*b\1", "", "baaabac", Some("aba,a"));
    check(r"(?<=(\d+)(\d+))$", "", "1053", Some(",1,053"));
    check(r"(?<=\1(a))b", "", "abaab", Some("b,a"));
    check(r"(?!(a)b)\w", "", "abc", Some("b,-"));
}

#[test]
fn annex_b_escapes() {
    check(r"[\cA][\c1][\c_]\c1", "", "\x01\x11\x1F\\c1", Some("\x01\x11\x1F\\c1"));
    check(r"\400\8\k]{", "", " 08k]{", Some(" 08k]{"));
    check(r"(?i:a)\1", "", "A\x01", Some("A\x01"));
}

#[test]
fn names_are_unescaped_and_may_repeat_across_alternatives() {
    let regex = compile(r"(?<b>.)(?:(?<\u{61}>.)|(?<a>.))(?<𝒜>.)", "").unwrap();
    let names: Vec<_> = regex.group_names().iter().map(|n| (n.name.clone(), &*n.groups)).collect();
    assert_eq!(names, [(units("b"), &[1][..]), (units("a"), &[2, 3]), (units("𝒜"), &[4])]);
    assert_eq!(regex.group_count(), 4);
    check(r"(?:(?<a>x)|(?<a>y))\k<\u0061>", "", "xyy", Some("yy,-,y"));
    check_error("(?:(?<a>x)|y)(?:z|(?<a>w))", "", "Duplicate capture group name");
}

#[test]
fn case_folding_depends_on_the_mode() {
    check("sk", "i", "ſ\u{212A}", None);
    check(r"s\w\b", "iu", "ſ\u{212A}", Some("ſ\u{212A}"));
    check("ß", "i", "ẞ", None);
    check("ß", "iu", "ẞ", Some("ẞ"));
    check(r"\P{Lu}", "iu", "A", Some("A"));
    check(r"\P{Lu}", "iv", "A", None);
    check("a(?i:b(?-i:c))", "", "ABc aBC aBc", Some("aBc"));
}

#[test]
fn surrogates_pair_only_in_unicode_mode() {
    check("⟨", "", "😀", Some("⟨"));
    check("⟨|⟩", "u", "😀", None);
    check(r"⟨\ude00", "u", "😀", None);
    check(r"\⟨.", "", "😀", Some("😀"));
    check(r"(.+)(.)", "u", "😀😀", Some("😀😀,😀,😀"));
    check(r"(⟨)x\1", "u", "⟨x😀", None);
}

#[test]
fn sets_and_properties() {
    check(r"[\p{L}--[a-z]]+", "v", "abÉσc", Some("Éσ"));
    check(r"[\q{ab|abc|}a]", "v", "abc", Some("abc"));
    check(r"[\q{ab|c}&&\q{AB}]", "iv", "caB", Some("aB"));
    check(r"\p{scx=Greek}\p{space}", "u", "a σ ", Some("σ "));
    check(r"\p{RGI_Emoji}+", "v", "1👩🏽‍💻🇳🇴1️⃣!", Some("👩🏽‍💻🇳🇴1️⃣"));
}

#[test]
fn sticky_and_anchored_patterns_do_not_move() {
    check("b", "y", "ab", None);
    check("^b", "", "a\nb", None);
    check("^b", "m", "a\nb", Some("b"));
}

#[test]
fn errors_use_the_wording_of_v8() {
    check_error("(a", "", "Unterminated group");
    check_error("a)", "", "Unmatched ')'");
    check_error("+", "", "Nothing to repeat");
    check_error("[a", "", "Unterminated character class");
    check_error("[b-a]", "", "Range out of order in character class");
    check_error("a{2,1}", "", "numbers out of order in {} quantifier");
    check_error("a\\", "u", "\\ at end of pattern");
    check_error(r"\a", "u", "Invalid escape");
    check_error(r"\p{Nope}", "u", "Invalid property name");
}

#[test]
fn size_limits_are_errors() {
    for (open, close) in [("(", ")*"), ("(?<=b|", ")"), ("[", "]")] {
        let nested = |depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
        assert!(compile(&nested(MAX_NESTING), "v").is_ok());
        check_error(&nested(MAX_NESTING + 1), "v", "Regular expression is nested too deeply");
    }
    check_error(&"()".repeat(MAX_GROUPS + 1), "", "Too many captures");
}

#[test]
fn runaway_searches_end() {
    let search = |pattern, text: &[u8], poll: &mut dyn FnMut() -> bool| {
        let regex = compile(pattern, "").unwrap();
        regex.exec(Input::Latin1(text), 0, false, &mut Scratch::default(), poll)
    };
    assert_eq!(search("(a+)+b", &[b'a'; 99], &mut || false), Err(Abort::Interrupted));
    assert_eq!(search("(?:|a){4000000000}", b"a", &mut || true), Err(Abort::StackOverflow));
    // A leading run is scanned once, not once for each start inside it.
    let mut polls = 0..10;
    assert_eq!(search(r"\s+x", &[b' '; 200_000], &mut || polls.next().is_some()), Ok(false));
}

#[test]
fn regex_is_send_and_sync() {
    let regex = compile("(a)", "").unwrap();
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| regex.group_count()).join()).unwrap(), 1);
}
