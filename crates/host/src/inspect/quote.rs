//! Strings and keys in quotes.

use std::fmt::Write;

use isocov_vm::{Chars, PropertyKey, Vm};

const LONGEST_STRING: usize = 10_000;
/// A string of this length is never split.
const SHORT_STRING: usize = 16;

/// In the first kind of quotes that needs no escapes.
fn quoted(chars: Chars<'_>) -> String {
    let has = |byte: u8| chars.iter().any(|unit| unit == u16::from(byte));
    let quote = match (has(b'\''), has(b'"')) {
        (true, false) => '"',
        (true, true) if !has(b'`') && !chars.to_string().contains("${") => '`',
        _ => '\'',
    };
    let mut text = String::from(quote);
    for decoded in char::decode_utf16(chars.iter()) {
        _ = match decoded {
            Ok('\u{8}') => text.write_str("\\b"),
            Ok('\t') => text.write_str("\\t"),
            Ok('\n') => text.write_str("\\n"),
            Ok('\u{C}') => text.write_str("\\f"),
            Ok('\r') => text.write_str("\\r"),
            Ok(special) if special == '\\' || special == quote => write!(text, "\\{special}"),
            Ok(control) if control.is_control() => write!(text, "\\x{:02X}", u32::from(control)),
            Ok(plain) => text.write_char(plain),
            Err(lone) => write!(text, "\\u{:x}", lone.unpaired_surrogate()),
        };
    }
    text.push(quote);
    text
}

/// A string that is longer than `room` is split after each line feed.
pub fn long_string(chars: Chars<'_>, room: usize, indentation: usize) -> String {
    let left_out = chars.len().saturating_sub(LONGEST_STRING);
    let shown = chars.slice(0..chars.len() - left_out);
    let splits = shown.len() > room.max(SHORT_STRING);
    let breaks = (1..shown.len()).filter(|&at| splits && shown.at(at - 1) == u16::from(b'\n'));
    let mut start = 0;
    let line = |end| quoted(shown.slice(std::mem::replace(&mut start, end)..end));
    let lines: Vec<_> = breaks.chain([shown.len()]).map(line).collect();
    let trailer = if left_out > 0 { super::more(left_out, "character") } else { String::new() };
    lines.join(&format!(" +\n{}", " ".repeat(indentation))) + &trailer
}

pub fn key(vm: &Vm, key: PropertyKey) -> String {
    let value = key.to_value(vm);
    let Some(name) = value.as_string() else { return value.describe_plainly(vm) };
    let text = name.to_text(vm);
    let is_word = text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match text.as_str() {
        "__proto__" => "['__proto__']".to_owned(),
        _ if is_word => text,
        _ => quoted(name.chars(vm)),
    }
}
