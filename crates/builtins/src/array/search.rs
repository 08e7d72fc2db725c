//! Finding an element by its position or its value.

use std::ops::Range;

use isocov_vm::{Args, Field, JsResult, Value, Vm};

use super::like::read;
use super::{ArrayLike, Family};

/// The position that `at` and `with` mean, if it is in range.
#[inline]
pub(crate) fn position(vm: &mut Vm, index: Value, length: u64) -> JsResult<Option<u64>> {
    let index = index.to_saturated(vm)?;
    let position = if index < 0 { length.checked_add_signed(index) } else { Some(index as u64) };
    Ok(position.filter(|&position| position < length))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.at>
pub(crate) fn at<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = F::open(vm, args, "at")?;
    position(vm, args.get(0), source.length)?
        .map_or(Ok(Value::UNDEFINED), |index| source.get(vm, index))
}

/// The indices from `fromIndex` on. An empty receiver leaves the argument unconverted.
#[inline(always)]
fn tail(vm: &mut Vm, source: ArrayLike, from: Value) -> JsResult<Range<u64>> {
    Ok(if source.length == 0 { 0 } else { from.to_relative_index(vm, source.length, 0)? }
        ..source.length)
}

/// Chooses the cheapest test of strict equality once, outside the loop.
#[inline(always)]
fn scan<'a>(
    vm: &Vm,
    mut fields: impl Iterator<Item = &'a Field<Value>>,
    wanted: Value,
) -> Option<usize> {
    if let Some(string) = wanted.as_string() {
        fields.position(|field| {
            field.get().as_string().is_some_and(|element| element.equals(vm, string))
        })
    } else if let Some(whole) = wanted.as_int() {
        let equals = |element: Value| {
            element.as_int().is_none() && element.as_number() == Some(whole.into())
        };
        fields.position(|field| field.get() == wanted || equals(field.get()))
    } else if wanted.is_number() || wanted.as_bigint().is_some() {
        fields.position(|field| wanted.strict_equals(vm, field.get()))
    } else {
        fields.position(|field| field.get() == wanted)
    }
}

fn find_strictly(
    vm: &mut Vm,
    source: ArrayLike,
    indices: impl Iterator<Item = u64>,
    wanted: Value,
) -> JsResult<Value> {
    for index in indices {
        if source.present(vm, index)?.is_some_and(|element| element.strict_equals(vm, wanted)) {
            return Ok(index.into());
        }
    }
    Ok(Value::int(-1))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.indexof>
pub(crate) fn index_of<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = F::open(vm, args, "indexOf")?;
    let indices = tail(vm, source, args.get(1))?;
    if let Some(array) = source.unchanged()
        && let Some(fields) = array.dense(vm)
    {
        let start = indices.start as usize;
        return Ok(scan(vm, fields[start..].iter(), args.get(0))
            .map_or(Value::int(-1), |at| (start + at).into()));
    }
    find_strictly(vm, source, indices, args.get(0))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.lastindexof>
pub(crate) fn last_index_of<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = F::open(vm, args, "lastIndexOf")?;
    let from = if args.len() > 1 && source.length > 0 { args.get(1).to_saturated(vm)? } else { -1 };
    let end = if from < 0 {
        source.length.saturating_add_signed(from + 1)
    } else {
        source.length.min(from as u64 + 1)
    };
    if let Some(array) = source.unchanged()
        && let Some(fields) = array.dense(vm)
    {
        let found = scan(vm, fields[..end as usize].iter().rev(), args.get(0));
        return Ok(found.map_or(Value::int(-1), |back| (end - 1 - back as u64).into()));
    }
    find_strictly(vm, source, (0..end).rev(), args.get(0))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.includes>
pub(crate) fn includes<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, wanted) = (F::open(vm, args, "includes")?, args.get(0));
    let indices = tail(vm, source, args.get(1))?;
    if let Some(array) = source.unchanged()
        && let Some(fields) = array.dense(vm)
    {
        let mut fields = fields[indices.start as usize..].iter();
        // These two are the only values for which `indexOf` would answer otherwise.
        return Ok(Value::from(
            if wanted.is_undefined() || wanted.as_number().is_some_and(f64::is_nan) {
                fields.any(|field| read(field).same_value_zero(vm, wanted))
            } else {
                scan(vm, fields, wanted).is_some()
            },
        ));
    }
    for index in indices {
        if source.get(vm, index)?.same_value_zero(vm, wanted) {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}
