//! Case, normal forms and lone surrogates.

use std::borrow::Cow;

use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use isocov_vm::{Args, Chars, JsResult, JsString, StringBuilder, Value, Vm};
use smallvec::SmallVec;

use super::this_string;

/// Maps each stretch between lone surrogates, which stay. No mapping looks across one.
fn map_text(vm: &Vm, string: JsString, map: impl Fn(&str) -> Cow<'_, str>) -> JsResult<Value> {
    let (mut result, mut stretch) =
        (StringBuilder::with_capacity(string.len()), String::with_capacity(string.len()));
    for decoded in char::decode_utf16(string.chars(vm).iter()) {
        match decoded {
            Ok(character) => stretch.push(character),
            Err(lone) => {
                result.push_str(&map(&std::mem::take(&mut stretch)));
                result.push_unit(lone.unpaired_surrogate());
            }
        }
    }
    result.push_str(&map(&stretch));
    Ok(result.finish(vm)?.into())
}

#[inline(always)]
fn change_case(
    vm: &Vm,
    string: JsString,
    ascii: fn(&u8) -> u8,
    general: fn(&str) -> String,
) -> JsResult<Value> {
    match string.chars(vm) {
        Chars::Latin1(bytes) if bytes.is_ascii() => {
            if bytes.iter().all(|byte| ascii(byte) == *byte) {
                return Ok(string.into());
            }
            let mut changed = SmallVec::<[u8; 128]>::from_slice(bytes);
            changed.iter_mut().for_each(|byte| *byte = ascii(byte));
            Ok(JsString::new(vm, Chars::Latin1(&changed)).into())
        }
        _ => map_text(vm, string, |text| general(text).into()),
    }
}

/// <https://tc39.es/ecma262/#sec-string.prototype.tolowercase>
pub(super) fn lower(vm: &mut Vm, args: Args, method: &str) -> JsResult<Value> {
    let string = this_string(vm, args, method)?;
    change_case(vm, string, u8::to_ascii_lowercase, str::to_lowercase)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.touppercase>
pub(super) fn upper(vm: &mut Vm, args: Args, method: &str) -> JsResult<Value> {
    let string = this_string(vm, args, method)?;
    change_case(vm, string, u8::to_ascii_uppercase, str::to_uppercase)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.normalize>
pub(super) fn normalize(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args, "normalize")?;
    let form = args
        .get(0)
        .defined()
        .map(|form| form.to_string(vm))
        .transpose()?
        .map(|form| form.to_text(vm));
    let normalize: fn(&str) -> Cow<'_, str> = match form.as_deref() {
        None | Some("NFC") => |text| ComposingNormalizer::new_nfc().normalize(text),
        Some("NFD") => |text| DecomposingNormalizer::new_nfd().normalize(text),
        Some("NFKC") => |text| ComposingNormalizer::new_nfkc().normalize(text),
        Some("NFKD") => |text| DecomposingNormalizer::new_nfkd().normalize(text),
        _ => {
            return Err(
                vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD.")
            );
        }
    };
    match string.chars(vm) {
        Chars::Latin1(bytes) if bytes.is_ascii() => Ok(string.into()),
        _ => map_text(vm, string, normalize),
    }
}

fn has_lone_surrogate(chars: Chars<'_>) -> bool {
    matches!(chars, Chars::Utf16(units) if char::decode_utf16(units.iter().copied()).any(|decoded| decoded.is_err()))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.iswellformed>
pub(super) fn is_well_formed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok((!has_lone_surrogate(this_string(vm, args, "isWellFormed")?.chars(vm))).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.towellformed>
pub(super) fn to_well_formed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args, "toWellFormed")?;
    Ok(if has_lone_surrogate(string.chars(vm)) { vm.string(&string.to_text(vm)) } else { string }
        .into())
}
