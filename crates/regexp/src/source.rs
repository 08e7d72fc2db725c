//! Turns a UTF-16 pattern into text that oxc's parser reads safely and rightly.
//!
//! That parser recurses without a limit and takes only UTF-8. It also misreads `[\cA]` and `\400`,
//! counts `(?i:` as a capture, compares group names before unescaping them, refuses counts above
//! 2^53 and skips some bad escapes. Each of these is refused here or respelled in a form it knows.

use std::fmt::Write;

use crate::text::{Text, combine, is_lead, is_trail};
use crate::{Flags, PatternError};

/// The deepest nesting of groups and classes in a pattern.
pub const MAX_NESTING: usize = 1_000;
/// The most capturing groups in a pattern.
pub const MAX_GROUPS: usize = 32_767;
const MAX_LENGTH: usize = 1 << 20;

pub(crate) struct Source {
    pub text: String,
    pub nesting: usize,
}

/// What has to be known of the whole pattern before its escapes can be read.
#[derive(Default)]
struct Outline {
    groups: usize,
    has_names: bool,
    nesting: usize,
}

pub(crate) fn prepare(pattern: &[u16], flags: Flags) -> Result<Source, PatternError> {
    if pattern.len() > MAX_LENGTH {
        return Err(PatternError::TOO_LARGE);
    }
    let outline = outline(pattern, flags)?;
    let text = String::with_capacity(pattern.len());
    let mut speller = Speller { rest: pattern, flags, outline, classes: 0, text };
    speller.pattern()?;
    Ok(Source { text: speller.text, nesting: speller.outline.nesting })
}

/// The character at `index` if it is ASCII, and otherwise NUL, which is never syntax.
fn ascii(units: &[u16], index: usize) -> u8 {
    units.get(index).filter(|&&unit| unit < 128).map_or(0, |&unit| unit as u8)
}

/// Whether `rest`, which follows a `(`, opens a group name.
fn opens_name(rest: &[u16]) -> bool {
    ascii(rest, 0) == b'?' && ascii(rest, 1) == b'<' && !matches!(ascii(rest, 2), b'=' | b'!')
}

/// The number of open classes after the unescaped character `byte`.
fn classes_after(classes: usize, byte: u8, flags: Flags) -> usize {
    match byte {
        b'[' if classes == 0 || flags.contains(Flags::UNICODE_SETS) => classes + 1,
        b']' => classes.saturating_sub(1),
        _ => classes,
    }
}

fn outline(pattern: &[u16], flags: Flags) -> Result<Outline, PatternError> {
    let mut outline = Outline::default();
    let (mut index, mut open, mut classes) = (0, 0_usize, 0);
    while index < pattern.len() {
        let byte = ascii(pattern, index);
        index += 1;
        match byte {
            b'\\' => index += 1,
            b'(' if classes == 0 => {
                let named = opens_name(&pattern[index..]);
                outline.has_names |= named;
                outline.groups += usize::from(named || ascii(pattern, index) != b'?');
                open += 1;
            }
            b')' if classes == 0 => {
                open = open.checked_sub(1).ok_or(PatternError::UNMATCHED_PAREN)?;
            }
            _ => classes = classes_after(classes, byte, flags),
        }
        outline.nesting = outline.nesting.max(open + classes);
    }
    if outline.nesting > MAX_NESTING {
        return Err(PatternError::TOO_DEEP);
    }
    if outline.groups > MAX_GROUPS {
        return Err(PatternError::TOO_MANY_GROUPS);
    }
    Ok(outline)
}

/// The saturated value of the digits that `units` starts with, and how many there are.
fn number(units: &[u16], radix: u32) -> (u32, usize) {
    let digits = units.iter().map_while(|&unit| char::from_u32(unit.into())?.to_digit(radix));
    digits.fold((0, 0), |(value, length), digit| {
        (value.saturating_mul(radix).saturating_add(digit), length + 1)
    })
}

struct Speller<'a> {
    rest: &'a [u16],
    flags: Flags,
    outline: Outline,
    classes: usize,
    text: String,
}

impl Speller<'_> {
    fn skip(&mut self, count: usize) {
        self.rest = &self.rest[count..];
    }

    fn next(&mut self) -> Option<u32> {
        let (code, length) = self.rest.char_at(0, true)?;
        self.skip(length);
        Some(code)
    }

    fn write(&mut self, text: std::fmt::Arguments<'_>) {
        self.text.write_fmt(text).expect("writing to a string cannot fail");
    }

    fn copy(&mut self, code: u32) {
        match char::from_u32(code) {
            Some(character) => self.text.push(character),
            None => self.write_escaped(code),
        }
    }

    fn write_escaped(&mut self, code: u32) {
        // Braces keep a lone surrogate from pairing with an escaped neighbour.
        if self.flags.is_unicode() {
            self.write(format_args!("\\u{{{code:x}}}"));
        } else {
            self.write(format_args!("\\u{code:04x}"));
        }
    }

    fn pattern(&mut self) -> Result<(), PatternError> {
        loop {
            let byte = ascii(self.rest, 0);
            let Some(code) = self.next() else { return Ok(()) };
            if byte == b'\\' {
                self.escape()?;
                continue;
            }
            self.copy(code);
            match byte {
                b'(' if self.classes == 0 && opens_name(self.rest) => {
                    self.name("?<")?;
                }
                b'{' if self.classes == 0 => self.counts(),
                _ => self.classes = classes_after(self.classes, byte, self.flags),
            }
        }
    }

    /// Clamps the counts of a braced quantifier. No input is long enough to tell the difference.
    fn counts(&mut self) {
        let (min, mut end) = number(self.rest, 10);
        if end == 0 {
            return;
        }
        let mut max = Some(min);
        if ascii(self.rest, end) == b',' {
            let (value, length) = number(&self.rest[end + 1..], 10);
            max = (length > 0).then_some(value);
            end += 1 + length;
        }
        if ascii(self.rest, end) == b'}' && max.unwrap_or(min).max(min) == u32::MAX {
            self.skip(end);
            self.write(format_args!("{min},{}", max.unwrap_or(u32::MAX)));
        }
    }

    fn escape(&mut self) -> Result<(), PatternError> {
        let (unicode, in_class) = (self.flags.is_unicode(), self.classes > 0);
        let (byte, following) = (ascii(self.rest, 0), ascii(self.rest, 1));
        let is_control = following.is_ascii_alphabetic()
            || (in_class && !unicode && (following.is_ascii_digit() || following == b'_'));
        match byte {
            b'c' if is_control => {
                self.skip(2);
                self.write_escaped(u32::from(following % 32));
            }
            b'k' if following == b'<' && !in_class && (unicode || self.outline.has_names) => {
                self.text.push('\\');
                self.name("k<")?;
            }
            b'1'..=b'9' if in_class || number(self.rest, 10).0 as usize > self.outline.groups => {
                if unicode {
                    return Err(PatternError::BAD_ESCAPE);
                }
                let longest = if byte <= b'3' { 3 } else { 2 };
                let (code, length) = number(&self.rest[..self.rest.len().min(longest)], 8);
                self.skip(length.max(1));
                self.write_escaped(if length == 0 { byte.into() } else { code });
            }
            _ => {
                let code = self.next().ok_or(PatternError::TRAILING_BACKSLASH)?;
                let known = b"^$\\.*+?()[]{}|/bBdDsSwWpPfnrtvxuk0123456789".contains(&byte);
                if unicode && !known && (!in_class || matches!(byte, 0 | b'c')) {
                    return Err(PatternError::BAD_ESCAPE);
                }
                // A lone surrogate is written as an escape, with a backslash of its own.
                if char::from_u32(code).is_some() {
                    self.text.push('\\');
                }
                self.copy(code);
            }
        }
        Ok(())
    }

    /// Copies `opener`, which comes next, and the name after it, without its escapes.
    fn name(&mut self, opener: &str) -> Result<(), PatternError> {
        self.skip(opener.len());
        self.text.push_str(opener);
        while ascii(self.rest, 0) != b'>' {
            let code = if ascii(self.rest, 0) == b'\\' { self.name_escape() } else { self.next() };
            let character = code
                .and_then(char::from_u32)
                .filter(|&c| !c.is_ascii() || c.is_ascii_alphanumeric() || matches!(c, '$' | '_'));
            self.text.push(character.ok_or(PatternError::BAD_NAME)?);
        }
        Ok(())
    }

    fn name_escape(&mut self) -> Option<u32> {
        if ascii(self.rest, 1) == b'u' && ascii(self.rest, 2) == b'{' {
            let (code, length) = number(&self.rest[3..], 16);
            return (ascii(self.rest, 3 + length) == b'}').then(|| {
                self.skip(4 + length);
                code
            });
        }
        let first = self.four_digit_escape()?;
        if !is_lead(first) {
            return Some(first);
        }
        self.four_digit_escape().filter(|&trail| is_trail(trail)).map(|trail| combine(first, trail))
    }

    fn four_digit_escape(&mut self) -> Option<u32> {
        let (code, length) = number(self.rest.get(2..6)?, 16);
        (ascii(self.rest, 0) == b'\\' && ascii(self.rest, 1) == b'u' && length == 4).then(|| {
            self.skip(6);
            code
        })
    }
}
