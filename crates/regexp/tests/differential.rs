//! Random patterns and inputs, compared with `regress`.

use fastrand::Rng;
use isocov_regexp::{Input, Regex, Scratch};

const ATOMS: &[&str] = &[
    "a", "a", "b", "b", "c", "A", "ab", " ", "é", ".", r"\n", r"\w", r"\W", r"\s", r"\d", "[ab]",
    "[^a]", "[b-é]", "σ",
];
const QUANTIFIERS: &[&str] = &["*", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}"];

fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

fn disjunction(rng: &mut Rng, depth: u32) -> String {
    let options = (0..[1, 1, 2, 2, 4][rng.usize(..5)])
        .map(|_| (0..rng.usize(1..4)).map(|_| term(rng, depth)).collect::<String>());
    options.collect::<Vec<_>>().join("|")
}

fn term(rng: &mut Rng, depth: u32) -> String {
    let group = |rng: &mut Rng, openers: &[&str], depth| {
        format!("({}{})", pick(rng, openers), disjunction(rng, depth))
    };
    let atom = match rng.u32(..12) {
        0 => return pick(rng, &["^", "$", r"\b", r"\B"]).to_owned(),
        1 if depth > 0 => return group(rng, &["?=", "?!", "?<=", "?<!"], depth - 1),
        2 | 3 if depth > 0 => return group(rng, &["", "?:"], depth - 1),
        // Repeated groups do not nest, because `regress` never finishes some of those.
        4 | 5 if depth > 0 => group(rng, &["", "?:"], 0),
        6 | 7 => pick(rng, ATOMS).to_owned(),
        _ => return pick(rng, ATOMS).to_owned(),
    };
    atom + pick(rng, QUANTIFIERS) + pick(rng, &["", "", "?"])
}

#[test]
fn agrees_with_regress() {
    let mut rng = Rng::with_seed(1);
    let mut scratch = Scratch::default();
    let mut matches = 0;
    for _ in 0..3_000 {
        let mut pattern = disjunction(&mut rng, 2);
        if rng.u32(..4) == 0 {
            pattern = format!(r"(\w*){pattern}\1");
        }
        let flags = pick(&mut rng, &["", "", "i", "m", "s", "u"]);
        let units: Vec<u16> = pattern.encode_utf16().collect();
        let regex = Regex::new(&units, flags.parse().unwrap()).unwrap();
        let oracle = regress::Regex::with_flags(&pattern, flags).unwrap();
        for _ in 0..6 {
            let letters = ["a", "a", "a", "b", "b", "c", "A", " ", "\n", "1", "É", "Σ"];
            let input: String = (0..rng.usize(..9)).map(|_| pick(&mut rng, &letters)).collect();
            let text: Vec<u16> = input.encode_utf16().collect();
            let bytes: Option<Vec<u8>> = text.iter().map(|&unit| unit.try_into().ok()).collect();
            let expected = oracle.find_from_ucs2(&text, 0).next();
            let expected = expected.map(|found| found.groups().collect::<Vec<_>>());
            matches += usize::from(expected.is_some());
            for form in [Input::Utf16(&text)].into_iter().chain(bytes.as_deref().map(Input::Latin1))
            {
                let found = regex.exec(form, 0, false, &mut scratch, &mut || true).unwrap();
                let actual = found.then(|| scratch.captures().collect::<Vec<_>>());
                assert_eq!(actual, expected, "/{pattern}/{flags} on {input:?}");
            }
        }
    }
    assert!(matches > 5_000, "only {matches} inputs matched");
}
