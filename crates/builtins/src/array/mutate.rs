//! The methods that change their receiver.

use isocov_vm::{Args, Array, Field, JsResult, MAX_SAFE_INTEGER, Value, Vm};

use super::copy::copy_out;
use super::like::{Arrays, read, set_length, too_long};
use super::{ArrayLike, Family};

/// <https://tc39.es/ecma262/#sec-array.prototype.push>
pub(super) fn push(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if let (Some(array), &[item]) = (args.this().as_array(), args.all())
        && array.try_push(vm, item)
    {
        return Ok(array.length().into());
    }
    push_any(vm, args)
}

#[inline(never)]
fn push_any(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = Arrays::open(vm, args, "push")?;
    Ok(replace_run(vm, target, target.length, 0, args.all())?.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.pop>
pub(super) fn pop(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if let Some(array) = args.this().as_array()
        && let Some([rest @ .., last]) = array.dense_mut(vm)
    {
        let last = read(last);
        array.resize_dense(vm, rest.len());
        return Ok(last);
    }
    let target = Arrays::open(vm, args, "pop")?;
    take(vm, target, target.length.saturating_sub(1))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.shift>
pub(super) fn shift(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = Arrays::open(vm, args, "shift")?;
    take(vm, target, 0)
}

/// Removes one element, unless there is none.
fn take(vm: &mut Vm, target: ArrayLike, index: u64) -> JsResult<Value> {
    let count = target.length.min(1);
    let taken = if count == 0 { Value::UNDEFINED } else { target.get(vm, index)? };
    replace_run(vm, target, index, count, &[])?;
    Ok(taken)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.unshift>
pub(super) fn unshift(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = Arrays::open(vm, args, "unshift")?;
    Ok(replace_run(vm, target, 0, 0, args.all())?.into())
}

/// Where `splice` and `toSpliced` start, how many elements they remove, and the length afterwards.
pub(super) fn splice_bounds(vm: &mut Vm, args: Args, length: u64) -> JsResult<(u64, u64, u64)> {
    let start = args.get(0).to_relative_index(vm, length, 0)?;
    let removed = match args.len() {
        0 => 0,
        1 => length - start,
        _ => args.get(1).to_length(vm)?.min(length - start),
    };
    Ok((start, removed, checked_length(vm, length - removed, args.rest(2))?))
}

fn checked_length(vm: &Vm, kept: u64, items: &[Value]) -> JsResult<u64> {
    Some(kept + items.len() as u64)
        .filter(|&length| length <= MAX_SAFE_INTEGER)
        .ok_or_else(|| too_long(vm))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.splice>
pub(super) fn splice(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = Arrays::open(vm, args, "splice")?;
    let (start, count, _) = splice_bounds(vm, args, target.length)?;
    let removed = copy_out(vm, target, start, count)?;
    replace_run(vm, target, start, count, args.rest(2))?;
    Ok(removed)
}

/// Puts `items` in place of `count` elements, and gives the new length. Pushing, popping, shifting
/// and unshifting have exactly the effects of this part of `splice`.
fn replace_run(
    vm: &mut Vm,
    target: ArrayLike,
    start: u64,
    count: u64,
    items: &[Value],
) -> JsResult<u64> {
    let length = checked_length(vm, target.length - count, items)?;
    if target
        .unchanged()
        .is_some_and(|array| replace_dense_run(vm, array, start as usize, count as usize, items))
    {
        return Ok(length);
    }
    let (from, to) = (start + count, start + items.len() as u64);
    if from != to {
        target.shift_run(vm, from, to, target.length - from, to > from)?;
    }
    for index in (length..target.length).rev() {
        target.put(vm, index, None)?;
    }
    for (index, &item) in (start..).zip(items) {
        target.put(vm, index, Some(item))?;
    }
    set_length(vm, target.object, length)?;
    Ok(length)
}

fn replace_dense_run(vm: &Vm, array: Array, start: usize, count: usize, items: &[Value]) -> bool {
    let Some(old_length) = array.dense_mut(vm).map(<[_]>::len) else { return false };
    let length = old_length - count + items.len();
    if start == 0 && array.try_resize_front(vm, length) {
        let fields = array.dense_mut(vm).expect("resizing keeps an array dense");
        fields.iter().zip(items).for_each(|(field, &item)| field.set(vm, item));
        return true;
    }
    if length > old_length && !array.resize_dense(vm, length) {
        return false;
    }
    let fields = array.dense_mut(vm).expect("growing keeps an array dense");
    if length != old_length {
        Field::copy(vm, &fields[start + items.len()..length], &fields[start + count..old_length]);
    }
    fields[start..].iter().zip(items).for_each(|(field, &item)| field.set(vm, item));
    length >= old_length || array.resize_dense(vm, length)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reverse>
pub(super) fn reverse(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = Arrays::open(vm, args, "reverse")?;
    if let Some(array) = target.unchanged()
        && let Some(fields) = array.dense_mut(vm)
    {
        for (lower, upper) in fields[..fields.len() / 2].iter().zip(fields.iter().rev()) {
            let value = lower.get();
            lower.set(vm, upper.get());
            upper.set(vm, value);
        }
        return Ok(array.into());
    }
    for lower in 0..target.length / 2 {
        let upper = target.length - 1 - lower;
        let (first, second) = (target.present(vm, lower)?, target.present(vm, upper)?);
        if first.is_some() || second.is_some() {
            target.put(vm, lower, second)?;
            target.put(vm, upper, first)?;
        }
    }
    Ok(target.object.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.fill>
pub(super) fn fill(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, value) = (Arrays::open(vm, args, "fill")?, args.get(0));
    let start = args.get(1).to_relative_index(vm, target.length, 0)?;
    let end = args.get(2).to_relative_index(vm, target.length, target.length)?.max(start);
    if let Some(array) = target.unchanged()
        && let Some(fields) = array.dense_mut(vm)
    {
        fields[start as usize..end as usize].iter().for_each(|field| field.set(vm, value));
    } else {
        (start..end).try_for_each(|index| target.put(vm, index, Some(value)))?;
    }
    Ok(target.object.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.copywithin>
pub(super) fn copy_within(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = Arrays::open(vm, args, "copyWithin")?;
    let to = args.get(0).to_relative_index(vm, target.length, 0)?;
    let from = args.get(1).to_relative_index(vm, target.length, 0)?;
    let end = args.get(2).to_relative_index(vm, target.length, target.length)?;
    let count = end.saturating_sub(from).min(target.length - to);
    target.shift_run(vm, from, to, count, from < to && to < from + count)?;
    Ok(target.object.into())
}
