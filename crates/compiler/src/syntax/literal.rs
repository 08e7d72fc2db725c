//! The code units that literals and property keys stand for.

use oxc_ast::ast::{ModuleExportName, PropertyKey, StringLiteral, TemplateElement};
use oxc_span::Span;

use super::byte_range;
use crate::{Source, Text};

const REPLACEMENT: u16 = 0xFFFD;

pub(crate) fn string(source: &Source, literal: &StringLiteral) -> Text {
    decode(source, &literal.value, literal.lone_surrogates, literal.span)
}

pub(crate) fn cooked(source: &Source, element: &TemplateElement) -> Option<Text> {
    let value = element.value.cooked.as_ref()?;
    Some(decode(source, value, element.lone_surrogates, element.span))
}

pub(crate) fn raw(source: &Source, element: &TemplateElement) -> Text {
    let mut units: Vec<u16> = element.value.raw.encode_utf16().collect();
    restore_surrogates(&mut units, source, element.span, false);
    Text::from_units(&units)
}

pub(crate) fn export_name(source: &Source, name: &ModuleExportName) -> Text {
    match name {
        ModuleExportName::StringLiteral(literal) => string(source, literal),
        _ => name.name().as_str().into(),
    }
}

/// The string that a key which is not computed stands for. A private name keeps its `#`.
pub(crate) fn key(source: &Source, key: &PropertyKey) -> Text {
    match key {
        PropertyKey::StaticIdentifier(name) => name.name.as_str().into(),
        PropertyKey::PrivateIdentifier(name) => format!("#{}", name.name).as_str().into(),
        PropertyKey::StringLiteral(literal) => string(source, literal),
        PropertyKey::NumericLiteral(number) => ryu_js::Buffer::new().format(number.value).into(),
        PropertyKey::BigIntLiteral(number) => number.value.as_str().into(),
        _ => unreachable!("any other key is computed"),
    }
}

pub(crate) fn is_array_index(text: &Text) -> bool {
    let Text::Latin1(digits) = text else { return false };
    matches!(**digits, [b'0'] | [b'1'..=b'9', ..])
        && str::from_utf8(digits).is_ok_and(|it| it.parse().is_ok_and(|it: u32| it != u32::MAX))
}

pub(crate) fn prefixed(prefix: &str, text: &Text) -> Text {
    let mut units: Vec<u16> = prefix.encode_utf16().collect();
    match text {
        Text::Latin1(bytes) => units.extend(bytes.iter().copied().map(u16::from)),
        Text::Utf16(rest) => units.extend(rest),
    }
    Text::from_units(&units)
}

/// With `is_encoded`, oxc has written each lone surrogate, and U+FFFD, as U+FFFD and four digits.
fn decode(source: &Source, value: &str, is_encoded: bool, span: Span) -> Text {
    if value.is_ascii() || !value.contains(char::REPLACEMENT_CHARACTER) {
        return value.into();
    }
    let mut pieces = value.split(char::REPLACEMENT_CHARACTER);
    let mut units: Vec<u16> = pieces.next().unwrap_or_default().encode_utf16().collect();
    for piece in pieces {
        let encoded = piece.split_at_checked(4).filter(|_| is_encoded);
        let decoded = encoded.and_then(|(hex, rest)| Some((parse_hex(hex)?, rest)));
        let (unit, rest) = decoded.unwrap_or((REPLACEMENT, piece));
        units.push(unit);
        units.extend(rest.encode_utf16());
    }
    restore_surrogates(&mut units, source, span, true);
    Text::from_units(&units)
}

fn parse_hex(digits: &str) -> Option<u16> {
    u16::from_str_radix(digits, 16).ok()
}

/// Puts back the lone surrogates of the source, which the parser saw as U+FFFD.
fn restore_surrogates(units: &mut [u16], source: &Source, span: Span, has_escapes: bool) {
    let Text::Utf16(original) = source.original(byte_range(span)) else { return };
    let text = source.slice(byte_range(span));
    let mut slots = units.iter_mut().filter(|unit| **unit == REPLACEMENT);
    let mut is_escaped = false;
    let mut index = 0;
    for (at, character) in text.char_indices() {
        if character == char::REPLACEMENT_CHARACTER {
            if let Some(slot) = slots.next() {
                *slot = original[index];
            }
        } else if has_escapes && is_escaped && escapes_replacement(&text[at..]) {
            slots.next();
        }
        is_escaped = character == '\\' && !is_escaped;
        index += character.len_utf16();
    }
}

/// Whether the text after a backslash spells U+FFFD.
fn escapes_replacement(text: &str) -> bool {
    let digits = match text.strip_prefix("u{") {
        Some(braced) => braced.split('}').next(),
        None => text.strip_prefix('u').and_then(|rest| rest.get(..4)),
    };
    digits.and_then(parse_hex) == Some(REPLACEMENT)
}
