//! Escaping: a pattern for a literal, and text for a pattern.

use isocov_vm::{Args, JsResult, JsString, StringBuilder, Value, Vm, is_space};

/// <https://tc39.es/ecma262/#sec-escaperegexppattern>
pub(super) fn for_literal(vm: &Vm, source: JsString) -> JsResult<JsString> {
    if source.is_empty() {
        return Ok(vm.string("(?:)"));
    }
    let mut text = StringBuilder::with_capacity(source.len());
    let (mut is_escaped, mut in_class) = (false, false);
    for unit in source.chars(vm).iter() {
        let character = char::from_u32(unit.into()).unwrap_or_default();
        let escape = match character {
            '\n' => "n",
            '\r' => "r",
            '\u{2028}' => "u2028",
            '\u{2029}' => "u2029",
            '/' if !in_class => "/",
            _ => "",
        };
        if escape.is_empty() {
            text.push_unit(unit);
        } else {
            text.push_str(if is_escaped { "" } else { "\\" });
            text.push_str(escape);
        }
        if !is_escaped && matches!(character, '[' | ']') {
            in_class = character == '[';
        }
        is_escaped = !is_escaped && character == '\\';
    }
    text.finish(vm)
}

/// <https://tc39.es/ecma262/#sec-regexp.escape>
pub(super) fn escape(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string =
        args.get(0).as_string().ok_or_else(|| vm.type_error("input argument must be a string"))?;
    let mut text = StringBuilder::with_capacity(string.len());
    let numbered =
        |unit: u16| if unit < 0x100 { format!("\\x{unit:02x}") } else { format!("\\u{unit:04x}") };
    for decoded in char::decode_utf16(string.chars(vm).iter()) {
        match decoded {
            Err(lone) => text.push_str(&numbered(lone.unpaired_surrogate())),
            Ok(control @ '\t'..='\r') => {
                text.push_str(
                    ["\\t", "\\n", "\\v", "\\f", "\\r"][control as usize - '\t' as usize],
                );
            }
            Ok(character) => {
                let could_join_escape = text.is_empty() && character.is_ascii_alphanumeric();
                if could_join_escape
                    || ",-=<>#&!%:;@~'`\"".contains(character)
                    || u16::try_from(character).is_ok_and(is_space)
                {
                    text.push_str(&numbered(character as u16));
                } else {
                    text.push_str(if "^$\\.*+?()[]{}|/".contains(character) { "\\" } else { "" });
                    text.push_code_point(character.into());
                }
            }
        }
    }
    Ok(text.finish(vm)?.into())
}
