//! `Uint8Array` to and from hexadecimal text.

use isocov_vm::{Args, Chars, JsResult, Value, Vm};

use super::{Decoded, encode, encoded_text, length_for, this_bytes};

/// <https://tc39.es/ecma262/#sec-fromhex>
fn decode(text: Chars<'_>, limit: usize) -> Decoded {
    let wanted = if text.len().is_multiple_of(2) { limit.min(text.len() / 2) } else { 0 };
    let digit = |index| char::from_u32(text.at(index).into())?.to_digit(16);
    let byte = |index| Some((digit(2 * index)? << 4 | digit(2 * index + 1)?) as u8);
    let bytes: Vec<_> = (0..wanted).map_while(byte).collect();
    let is_valid = text.len().is_multiple_of(2) && bytes.len() == wanted;
    let error = (!is_valid).then_some("Input string must contain hex characters in even length");
    Decoded { read: 2 * bytes.len(), bytes, error }
}

pub(super) fn from_hex(vm: &mut Vm, args: Args) -> JsResult<Value> {
    decode(encoded_text(vm, args)?.chars(vm), usize::MAX).into_array(vm)
}

pub(super) fn set_from_hex(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (view, text) = (this_bytes(vm, args, "setFromHex")?, encoded_text(vm, args)?);
    decode(text.chars(vm), length_for(vm, view, "setFromHex")?).write_to(vm, view)
}

pub(super) fn to_hex(vm: &mut Vm, args: Args) -> JsResult<Value> {
    encode(vm, this_bytes(vm, args, "toHex")?, &data_encoding::HEXLOWER, "toHex")
}
