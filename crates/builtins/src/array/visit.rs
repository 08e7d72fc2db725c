//! The methods that call a function for each element.

use isocov_vm::{Args, JsResult, Object, Value, Vm};

use super::like::{Arrays, define_element};
use super::{ArrayLike, Family, Maker};

/// A receiver, and the callback and `thisArg` that a method was given.
#[derive(Clone, Copy)]
pub(crate) struct Visit {
    pub source: ArrayLike,
    callback: Object,
    this: Value,
}

impl Visit {
    #[inline(always)]
    pub fn open<F: Family>(vm: &mut Vm, args: Args, method: &'static str) -> JsResult<Visit> {
        let source = F::open(vm, args, method)?;
        Ok(Visit { source, callback: args.get(0).to_callable(vm)?, this: args.get(1) })
    }

    #[inline(always)]
    pub fn call(self, vm: &mut Vm, index: u64, element: Value) -> JsResult<Value> {
        vm.call(self.callback, self.this, &[element, index.into(), self.source.object.into()])
    }

    /// Gives `accept` each index, its element and the callback's result, until it says no.
    /// Tells whether it accepted them all.
    #[inline(always)]
    pub fn all<F: Family>(
        self,
        vm: &mut Vm,
        mut accept: impl FnMut(&mut Vm, u64, Value, Value) -> JsResult<bool>,
    ) -> JsResult<bool> {
        for index in 0..self.source.length {
            let Some(element) = self.source.visited::<F>(vm, index)? else { continue };
            let result = self.call(vm, index, element)?;
            if !accept(vm, index, element, result)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The index and the element, or -1 and `undefined`.
    ///
    /// <https://tc39.es/ecma262/#sec-findviapredicate>
    fn find(self, vm: &mut Vm, is_backwards: bool) -> JsResult<(Value, Value)> {
        for index in indices(self.source.length, is_backwards) {
            let element = self.source.get(vm, index)?;
            if self.call(vm, index, element)?.to_boolean() {
                return Ok((index.into(), element));
            }
        }
        Ok((Value::int(-1), Value::UNDEFINED))
    }
}

#[inline(always)]
fn indices(length: u64, is_backwards: bool) -> impl Iterator<Item = u64> {
    (0..length).map(move |step| if is_backwards { length - 1 - step } else { step })
}

/// <https://tc39.es/ecma262/#sec-array.prototype.foreach>
pub(crate) fn for_each<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Visit::open::<F>(vm, args, "forEach")?.all::<F>(vm, |_, _, _, _| Ok(true))?;
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.every>
pub(crate) fn every<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(Visit::open::<F>(vm, args, "every")?
        .all::<F>(vm, |_, _, _, result| Ok(result.to_boolean()))?
        .into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.some>
pub(crate) fn some<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let none = Visit::open::<F>(vm, args, "some")?
        .all::<F>(vm, |_, _, _, result| Ok(!result.to_boolean()))?;
    Ok((!none).into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.map>
pub(super) fn map(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let visit = Visit::open::<Arrays>(vm, args, "map")?;
    let mapped = Maker::species(vm, visit.source.object)?.create(vm, Some(visit.source.length))?;
    visit.all::<Arrays>(vm, |vm, index, _, result| {
        define_element(vm, mapped, index, result).map(|()| true)
    })?;
    Ok(mapped.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.filter>
pub(super) fn filter(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let visit = Visit::open::<Arrays>(vm, args, "filter")?;
    let kept = Maker::species(vm, visit.source.object)?.create(vm, Some(0))?;
    let mut count = 0;
    visit.all::<Arrays>(vm, |vm, _, element, result| {
        if result.to_boolean() {
            define_element(vm, kept, count, element)?;
            count += 1;
        }
        Ok(true)
    })?;
    Ok(kept.into())
}

pub(crate) fn find<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(Visit::open::<F>(vm, args, "find")?.find(vm, false)?.1)
}

pub(crate) fn find_index<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(Visit::open::<F>(vm, args, "findIndex")?.find(vm, false)?.0)
}

pub(crate) fn find_last<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(Visit::open::<F>(vm, args, "findLast")?.find(vm, true)?.1)
}

pub(crate) fn find_last_index<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(Visit::open::<F>(vm, args, "findLastIndex")?.find(vm, true)?.0)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reduce>
pub(crate) fn reduce<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    fold::<F>(vm, args, "reduce", false)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reduceright>
pub(crate) fn reduce_right<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    fold::<F>(vm, args, "reduceRight", true)
}

fn fold<F: Family>(
    vm: &mut Vm,
    args: Args,
    method: &'static str,
    is_backwards: bool,
) -> JsResult<Value> {
    let Visit { source, callback, .. } = Visit::open::<F>(vm, args, method)?;
    let mut total = args.all().get(1).copied();
    for index in indices(source.length, is_backwards) {
        let Some(element) = source.visited::<F>(vm, index)? else { continue };
        total = Some(match total {
            Some(total) => vm.call(
                callback,
                Value::UNDEFINED,
                &[total, element, index.into(), source.object.into()],
            )?,
            None => element,
        });
    }
    total.ok_or_else(|| vm.type_error("Reduce of empty array with no initial value"))
}
