//! Units and parts of a string, by position.

use isocov_vm::{Args, JsResult, JsString, Value, Vm};

use super::{clamped, this_string};
use crate::array::search::position;

/// The receiver and the index. A negative one wraps to beyond any string.
#[inline(always)]
fn indexed(vm: &mut Vm, args: Args, method: &str) -> JsResult<(JsString, usize)> {
    Ok((this_string(vm, args, method)?, args.get(0).to_saturated(vm)? as usize))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charcodeat>
pub(super) fn char_code_at(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (string, index) = indexed(vm, args, "charCodeAt")?;
    Ok(string.chars(vm).get(index).map_or(Value::NAN, Value::from))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charat>
pub(super) fn char_at(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (string, index) = indexed(vm, args, "charAt")?;
    Ok(string
        .chars(vm)
        .get(index)
        .map_or(JsString::EMPTY, |unit| JsString::from_unit(vm, unit))
        .into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.codepointat>
pub(super) fn code_point_at(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (string, index) = indexed(vm, args, "codePointAt")?;
    Ok((index < string.len()).then(|| string.chars(vm).code_point_at(index).0).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.at>
pub(super) fn at(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args, "at")?;
    let index = position(vm, args.get(0), string.len() as u64)?;
    Ok(index.map(|index| JsString::from_unit(vm, string.chars(vm).at(index as usize))).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.slice>
pub(super) fn slice(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args, "slice")?;
    let length = string.len() as u64;
    let start = args.get(0).to_relative_index(vm, length, 0)?;
    let end = args.get(1).to_relative_index(vm, length, length)?.max(start);
    Ok(string.slice(vm, start as usize..end as usize).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substring>
pub(super) fn substring(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args, "substring")?;
    let first = clamped(vm, args.get(0), string.len(), 0)?;
    let second = clamped(vm, args.get(1), string.len(), string.len())?;
    Ok(string.slice(vm, first.min(second)..first.max(second)).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substr>
pub(super) fn substr(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = this_string(vm, args, "substr")?;
    let start = args.get(0).to_relative_index(vm, string.len() as u64, 0)? as usize;
    let count = clamped(vm, args.get(1), string.len() - start, string.len() - start)?;
    Ok(string.slice(vm, start..start + count).into())
}

/// <https://tc39.es/ecma262/#sec-trimstring>
pub(super) fn trim(
    vm: &mut Vm,
    args: Args,
    method: &str,
    at_start: bool,
    at_end: bool,
) -> JsResult<Value> {
    let string = this_string(vm, args, method)?;
    let head = if at_end { string.chars(vm).trim_end() } else { string.chars(vm) };
    let kept = if at_start { head.trim_start() } else { head };
    Ok(string.slice(vm, head.len() - kept.len()..head.len()).into())
}
