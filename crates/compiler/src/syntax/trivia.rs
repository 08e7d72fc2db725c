//! Finds tokens that the syntax tree has no node for, such as operators and `finally`.

use oxc_syntax::line_terminator::is_line_terminator;

/// The start of the first token at or after `position`, which lies between tokens.
pub(crate) fn skip(text: &str, position: u32) -> u32 {
    let mut rest = &text[position as usize..];
    loop {
        rest = rest.trim_start_matches(|it: char| it.is_whitespace() || it == '\u{FEFF}');
        rest = match rest.as_bytes() {
            [b'/', b'*', ..] => rest[2..].split_once("*/").map_or("", |(_, after)| after),
            [b'/', b'/', ..] => rest.trim_start_matches(|it| !is_line_terminator(it)),
            _ => return (text.len() - rest.len()) as u32,
        };
    }
}
