//! New strings from numbers and from other strings.

use isocov_vm::{Args, Chars, JsResult, JsString, StringBuilder, Value, Vm, atom};

use super::this_string;
use crate::array::ArrayLike;

/// <https://tc39.es/ecma262/#sec-string.fromcharcode>
pub(super) fn from_char_code(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if let [code] = args.all() {
        let unit = code.to_int32(vm)? as u16;
        return Ok(JsString::from_unit(vm, unit).into());
    }
    let mut text = StringBuilder::with_capacity(args.len());
    for code in args.all() {
        text.push_unit(code.to_int32(vm)? as u16);
    }
    Ok(text.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.fromcodepoint>
pub(super) fn from_code_point(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if args.len() == 1 && matches!(args.get(0).as_int(), Some(0..0x10000)) {
        return from_char_code(vm, args);
    }
    let mut text = StringBuilder::with_capacity(args.len());
    for code in args.all() {
        let number = code.to_number(vm)?;
        if f64::from(number as u32) != number || number as u32 > char::MAX.into() {
            return Err(vm.range_error(format!("Invalid code point {}", code.describe_plainly(vm))));
        }
        text.push_code_point(number as u32);
    }
    Ok(text.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.raw>
pub(super) fn raw(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let literals = args.get(0).to_object(vm)?.get(vm, atom::RAW)?.to_object(vm)?;
    let literals = ArrayLike::of(vm, literals)?;
    let mut text = JsString::EMPTY;
    for index in 0..literals.length {
        if let Some(substitution) = args.all().get(index as usize).filter(|_| index > 0) {
            text = append(vm, text, *substitution)?;
        }
        let literal = literals.get(vm, index)?;
        text = append(vm, text, literal)?;
    }
    Ok(text.into())
}

fn append(vm: &mut Vm, text: JsString, part: Value) -> JsResult<JsString> {
    let part = part.to_string(vm)?;
    text.concat(vm, part)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.concat>
pub(super) fn concat(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let first = this_string(vm, args, "concat")?;
    Ok(args.all().iter().try_fold(first, |text, &part| append(vm, text, part))?.into())
}

/// `filler`, which is not empty, over and over until there are `length` units.
fn cycle(vm: &Vm, filler: JsString, length: u64) -> JsResult<JsString> {
    fn cycled<Unit: Copy>(units: &[Unit], length: usize) -> Vec<Unit> {
        units.repeat(length.div_ceil(units.len()))
    }
    if length > JsString::MAX_LENGTH as u64 {
        return Err(vm.range_error("Invalid string length"));
    }
    let length = length as usize;
    if length <= filler.len() {
        return Ok(filler.slice(vm, 0..length));
    }
    vm.check_room(length)?;
    Ok(match filler.chars(vm) {
        Chars::Latin1(bytes) => JsString::new(vm, Chars::Latin1(&cycled(bytes, length)[..length])),
        Chars::Utf16(units) => JsString::new(vm, Chars::Utf16(&cycled(units, length)[..length])),
    })
}

/// <https://tc39.es/ecma262/#sec-string.prototype.repeat>
pub(super) fn repeat(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args, "repeat")?;
    let count = args.get(0).to_integer(vm)?;
    if count < 0.0 || count.is_infinite() {
        return Err(
            vm.range_error(format!("Invalid count value: {}", args.get(0).describe_plainly(vm)))
        );
    }
    Ok(cycle(vm, string, (count as u64).saturating_mul(string.len() as u64))?.into())
}

/// The receiver, and what it lacks.
///
/// <https://tc39.es/ecma262/#sec-stringpaddingbuiltinsimpl>
fn padding(vm: &mut Vm, args: Args, method: &str) -> JsResult<(JsString, JsString)> {
    let string = this_string(vm, args, method)?;
    let missing = args.get(0).to_length(vm)?.saturating_sub(string.len() as u64);
    if missing == 0 {
        return Ok((string, JsString::EMPTY));
    }
    let filler = args
        .get(1)
        .defined()
        .map_or(Ok(JsString::from_byte(b' ')), |filler| filler.to_string(vm))?;
    Ok((string, if filler.is_empty() { filler } else { cycle(vm, filler, missing)? }))
}

pub(super) fn pad_start(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (string, padding) = padding(vm, args, "padStart")?;
    Ok(padding.concat(vm, string)?.into())
}

pub(super) fn pad_end(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (string, padding) = padding(vm, args, "padEnd")?;
    Ok(string.concat(vm, padding)?.into())
}
