//! Enough stack for recursion over a source.
//!
//! oxc recurses without a limit, so the depth is bounded before it starts. Every level takes at
//! least one byte, which settles it for a short source. A long one gets a rough scan.

use crate::CompileError;

const MAX_SOURCE_BYTES: usize = 256 << 20;
const MAX_LEVELS: usize = 400_000;
/// What parsing, checking or scope analysis needs for its most costly level, with a margin.
const STACK_PER_LEVEL: usize = 2560;
/// What they need apart from nesting, and what code generation needs between two checks.
const BASE_STACK: usize = 96 << 10;
const STACK_SEGMENT: usize = 4 << 20;

pub(crate) const TOO_DEEP: &str = "Maximum call stack size exceeded";

/// Runs `parse` on a stack that suffices for `text`. Its pages are committed as they are touched.
pub(crate) fn with_stack_for<T>(
    text: &str,
    parse: impl FnOnce() -> Result<T, CompileError>,
) -> Result<T, CompileError> {
    if text.len() > MAX_SOURCE_BYTES {
        return Err(CompileError::limit("The source is larger than 256 MiB", 0));
    }
    if text.len() > MAX_LEVELS
        && let Some(position) = find_excess(text.as_bytes())
    {
        return Err(CompileError::limit(TOO_DEEP, text.floor_char_boundary(position) as u32));
    }
    let size = BASE_STACK + text.len().min(MAX_LEVELS) * STACK_PER_LEVEL;
    stacker::maybe_grow(size, size, parse)
}

/// Guards one level of this crate's own recursion.
#[inline]
pub(crate) fn recurse<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(BASE_STACK, STACK_SEGMENT, level)
}

/// Where the nesting may first pass `MAX_LEVELS`.
///
/// Any token may open a level. The end of a statement closes those opened since the enclosing
/// bracket, unless an `else` or a `while` follows: then, as after a comma, only those since the
/// last `if` or `do`.
fn find_excess(text: &[u8]) -> Option<usize> {
    /// The parenthesis of a statement's head, after which a line break does not end it.
    const HEAD: u8 = 0;
    let mut brackets = Vec::new();
    let (mut depth, mut floor, mut base) = (0, 0, 0);
    let (mut after_operand, mut after_keyword, mut may_end) = (false, false, false);
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let start = at;
        at += 1;
        match byte {
            ..=b' ' => {
                may_end |= after_operand && matches!(byte, b'\n' | b'\r');
                continue;
            }
            b'/' if text.get(at) == Some(&b'/') => {
                at += memchr::memchr2(b'\n', b'\r', &text[at..])?;
                continue;
            }
            b'/' if text.get(at) == Some(&b'*') => {
                at += memchr::memmem::find(&text[at + 1..], b"*/")? + 3;
                continue;
            }
            b'/' if !after_operand => {
                at = end_of_pattern(text, at);
                if depth + (at - start) > MAX_LEVELS {
                    return Some(start);
                }
            }
            b'"' | b'\'' => at = end_of_string(text, at, byte),
            b'+' | b'-' if text.get(at) == Some(&byte) => at += 1,
            b',' | b';' => depth = floor,
            b'(' | b'[' | b'{' => {
                let kind = if byte == b'(' && after_keyword { HEAD } else { byte };
                brackets.push((kind, depth, floor, base));
                (floor, base) = (depth + 1, depth + 1);
            }
            b')' | b']' | b'}' | b'`' => {
                let mut opener = byte;
                if byte != b'`' {
                    (opener, depth, floor, base) =
                        brackets.pop().unwrap_or((byte, depth, floor, base));
                }
                // Neither a head nor a block that starts a statement leaves anything open.
                if opener == HEAD || (opener == b'{' && depth == floor) {
                    (after_operand, may_end) = (false, opener != HEAD);
                    continue;
                }
                if opener == b'`' {
                    at = end_of_template_part(text, at)?;
                    if text[at - 1] == b'{' {
                        brackets.push((b'`', depth, floor, base));
                        (floor, base) = (depth + 1, depth + 1);
                    }
                }
            }
            _ if is_word(byte) => at += text[at..].iter().take_while(|it| is_word(**it)).count(),
            _ => {}
        }
        let token = &text[start..at.min(text.len())];
        if may_end && is_word(byte) {
            match token {
                b"else" | b"while" => depth = floor,
                b"in" | b"instanceof" => {}
                _ => (depth, floor) = (base, base),
            }
        }
        depth += 1;
        if depth > MAX_LEVELS {
            return Some(start);
        }
        after_keyword = matches!(token, b"if" | b"for" | b"while" | b"with" | b"await");
        let may_end_before = std::mem::replace(&mut may_end, token == b";" || token == b"}");
        after_operand = match token {
            b"if" | b"do" => {
                floor = depth;
                false
            }
            b"return" | b"typeof" | b"case" | b"else" | b"void" | b"throw" | b"in"
            | b"instanceof" | b"new" | b"delete" | b"await" | b"class" | b"extends" => false,
            b"++" | b"--" => after_operand && !may_end_before,
            [b'/', _, ..] | [.., b')' | b']' | b'"' | b'\'' | b'`'] => true,
            _ => is_word(byte),
        };
    }
    None
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The position after the first unescaped byte from `at` on that `is_last` accepts.
fn end_of(text: &[u8], mut at: usize, mut is_last: impl FnMut(usize) -> bool) -> usize {
    while at < text.len() && (text[at] == b'\\' || !is_last(at)) {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}

fn end_of_string(text: &[u8], at: usize, quote: u8) -> usize {
    end_of(text, at, |at| text[at] == quote || (text[at] == b'\n' && text[at - 1] != b'\r'))
}

fn end_of_pattern(text: &[u8], at: usize) -> usize {
    let mut in_class = false;
    end_of(text, at, |at| {
        in_class = (in_class || text[at] == b'[') && text[at] != b']';
        text[at] == b'\n' || (text[at] == b'/' && !in_class)
    })
}

fn end_of_template_part(text: &[u8], at: usize) -> Option<usize> {
    let end = end_of(text, at, |at| text[at] == b'`' || text[at..].starts_with(b"${"));
    Some(end + usize::from(*text.get(end - 1)? == b'$'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_too_deep(piece: &str) -> bool {
        find_excess(piece.repeat(MAX_LEVELS + 1).as_bytes()).is_some()
    }

    #[test]
    fn statements_that_follow_each_other_do_not_nest() {
        for piece in ["x = x + 1\n", "function f() {}", "if (x) x++;", "f(x)\n", "for (;;) x--\n"] {
            assert!(!is_too_deep(piece), "{piece}");
        }
    }

    #[test]
    fn line_breaks_do_not_hide_nesting() {
        for piece in ["if (x)\n", "for (;;)\n", "new\n", "if (x) x\nelse ", "x =>\n", "x\nin\n"] {
            assert!(is_too_deep(piece), "{piece}");
        }
    }
}
