//! V8's messages for text that is no JSON.

use isocov_vm::{Chars, Throw, Vm};

/// How many units a message quotes on each side of the fault.
const CONTEXT: usize = 10;

pub(super) fn located(vm: &Vm, text: Chars<'_>, position: usize, complaint: &str) -> Throw {
    let ends_line = |&index: &usize| {
        text.at(index) == 0x0A || (text.at(index) == 0x0D && text.get(index + 1) != Some(0x0A))
    };
    let (line, line_start) =
        (0..position).filter(ends_line).fold((1, 0), |(line, _), end| (line + 1, end + 1));
    let column = position - line_start + 1;
    vm.syntax_error(format!(
        "{complaint} JSON at position {position} (line {line} column {column})"
    ))
}

pub(super) fn unexpected_token(vm: &Vm, text: Chars<'_>, position: usize) -> Throw {
    if position == text.len() {
        return vm.syntax_error("Unexpected end of JSON input");
    }
    if ["undefined", "NaN", "Infinity", "[object Object]"]
        .iter()
        .any(|known| Chars::Latin1(known.as_bytes()) == text)
    {
        return vm.syntax_error(format!("\"{text}\" is not valid JSON"));
    }
    let is_long = text.len() > 2 * CONTEXT;
    let (before, start) =
        if is_long && position >= CONTEXT { ("...", position - CONTEXT) } else { ("", 0) };
    let (end, after) = if is_long && position + CONTEXT < text.len() {
        (position + CONTEXT, "...")
    } else {
        (text.len(), "")
    };
    let (token, excerpt) = (text.slice(position..position + 1), text.slice(start..end));
    vm.syntax_error(format!(
        "Unexpected token '{token}', {before}\"{excerpt}\"{after} is not valid JSON"
    ))
}
