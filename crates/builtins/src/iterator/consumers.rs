//! The methods of `Iterator.prototype` that run an iterator at once.

use isocov_vm::{Args, Array, JsResult, MAX_SAFE_INTEGER, RootedVec, Value, Vm};

use super::{call_back, open_receiver, open_with_callback};
use crate::number::is_integer;

/// The first value whose callback result `stops` the search, which then closes the iterator.
#[inline]
fn search(
    vm: &mut Vm,
    args: Args,
    method: &str,
    stops: impl Fn(Value) -> bool,
) -> JsResult<Option<Value>> {
    let (source, callback) = open_with_callback(vm, args, method)?;
    let mut index = 0_u64;
    while let Some(value) = source.step(vm)? {
        if stops(call_back(vm, source, callback, &[value, index.into()])?) {
            source.close(vm)?;
            return Ok(Some(value));
        }
        index += 1;
    }
    Ok(None)
}

pub(super) fn for_each(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(search(vm, args, "forEach", |_| false)?.into())
}

pub(super) fn some(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(search(vm, args, "some", Value::to_boolean)?.is_some().into())
}

pub(super) fn every(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(search(vm, args, "every", |result| !result.to_boolean())?.is_none().into())
}

pub(super) fn find(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(search(vm, args, "find", Value::to_boolean)?.into())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.includes>
pub(super) fn includes(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, mut to_skip) =
        open_receiver(vm, args, "includes", |vm| to_skip_count(vm, args.get(1)))?;
    while let Some(value) = source.step(vm)? {
        if to_skip > 0 {
            to_skip -= 1;
        } else if value.same_value_zero(vm, args.get(0)) {
            source.close(vm)?;
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

fn to_skip_count(vm: &Vm, value: Value) -> JsResult<u64> {
    let Some(value) = value.defined() else { return Ok(0) };
    match value.as_number().filter(|&number| is_integer(number) || number.is_infinite()) {
        Some(count)
            if count == f64::INFINITY || (0.0..=MAX_SAFE_INTEGER as f64).contains(&count) =>
        {
            Ok(count as u64)
        }
        Some(_) => Err(vm.range_error(format!("{} is out of range", value.describe(vm)))),
        None => Err(vm.type_error(format!("{} is not an integer", value.describe(vm)))),
    }
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.reduce>
pub(super) fn reduce(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, reducer) = open_with_callback(vm, args, "reduce")?;
    let (mut accumulator, mut index) = (args.all().get(1).copied(), 0_u64);
    while let Some(value) = source.step(vm)? {
        accumulator = Some(match accumulator {
            Some(accumulator) => {
                call_back(vm, source, reducer, &[accumulator, value, index.into()])?
            }
            None => value,
        });
        index += 1;
    }
    accumulator.ok_or_else(|| vm.type_error("Reduce of a done iterator with no initial value"))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.toarray>
pub(super) fn to_array(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, ()) = open_receiver(vm, args, "toArray", |_| Ok(()))?;
    let mut list = RootedVec::new();
    while let Some(value) = source.step(vm)? {
        list.push(vm, value);
    }
    Ok(Array::from_list(vm, list).into())
}
