//! The functions that make one iterator out of others, lazily.

use std::cell::Cell;

use isocov_vm::{
    Args, Array, IteratorRecord, JsResult, MAX_SAFE_INTEGER, Object, RootedVec, Traced, Value, Vm,
    atom, traced,
};

use super::helper::{Yield, create};
use super::zip::{Zip, close_all};
use super::{call_back, open_flattenable_object, open_receiver, open_with_callback};
use crate::number::is_integer;
use crate::object::require_object;

traced! {
    pub(super) struct Mapping {
        source: IteratorRecord,
        callback: Object,
        index: Cell<u64>,
    }
}

/// The iterator whose values are being passed on.
type Inner = Traced<Option<IteratorRecord>>;

traced! {
    pub(super) enum Recipe {
        Map { mapping: Mapping },
        Filter { mapping: Mapping },
        FlatMap { mapping: Mapping, inner: Inner },
        Take { source: IteratorRecord, left: Cell<u64> },
        Drop { source: IteratorRecord, left: Cell<u64> },
        Chunks { source: IteratorRecord, size: usize },
        Windows { source: IteratorRecord, size: usize, allows_partial: bool, last: Traced<RootedVec> },
        /// `pending` has each method and then its iterable, the next one last.
        Concat { pending: Traced<RootedVec>, inner: Inner },
        Zip { zip: Zip },
    }
}

impl Mapping {
    fn open(vm: &mut Vm, args: Args, method: &str) -> JsResult<Mapping> {
        let (source, callback) = open_with_callback(vm, args, method)?;
        Ok(Mapping { source, callback, index: Cell::new(0) })
    }

    /// The next value, and what the callback makes of it.
    #[inline]
    fn step(&self, vm: &mut Vm) -> JsResult<Option<(Value, Value)>> {
        let Some(value) = self.source.step(vm)? else { return Ok(None) };
        let index = self.index.replace(self.index.get() + 1);
        Ok(Some((value, call_back(vm, self.source, self.callback, &[value, index.into()])?)))
    }

    fn next_accepted(&self, vm: &mut Vm) -> JsResult<Option<Value>> {
        while let Some((value, verdict)) = self.step(vm)? {
            if verdict.to_boolean() {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    fn next_flattened(&self, vm: &mut Vm, inner: &Inner) -> JsResult<Option<Value>> {
        loop {
            let stepped = step_inner(vm, inner);
            if let Some(value) = self.source.close_on_throw(vm, stepped)? {
                return Ok(Some(value));
            }
            let Some((_, mapped)) = self.step(vm)? else { return Ok(None) };
            let opened = open_flattenable_object(vm, mapped, "Iterator.prototype.flatMap");
            let opened = self.source.close_on_throw(vm, opened)?;
            *inner.borrow_mut(vm) = Some(opened);
        }
    }
}

fn step_inner(vm: &mut Vm, inner: &Inner) -> JsResult<Option<Value>> {
    let record = *inner.borrow();
    record.map_or(Ok(None), |record| record.step(vm))
}

fn next_concatenated(
    vm: &mut Vm,
    pending: &Traced<RootedVec>,
    inner: &Inner,
) -> JsResult<Option<Value>> {
    loop {
        if let Some(value) = step_inner(vm, inner)? {
            return Ok(Some(value));
        }
        let pop = || pending.borrow_mut(vm).pop(vm);
        let Some((iterable, method)) = pop().zip(pop().and_then(Value::as_object)) else {
            return Ok(None);
        };
        let opened = IteratorRecord::from_method(vm, iterable, method)?;
        *inner.borrow_mut(vm) = Some(opened);
    }
}

/// Reads values until the list has `size` of them, and says whether it got that far.
fn fill(vm: &mut Vm, source: IteratorRecord, list: &mut RootedVec, size: usize) -> JsResult<bool> {
    while list.len() < size {
        let Some(value) = source.step(vm)? else { return Ok(false) };
        list.push(vm, value);
    }
    Ok(true)
}

impl Recipe {
    #[inline]
    pub fn step(&self, vm: &mut Vm) -> JsResult<Yield> {
        Ok(match self {
            Recipe::Map { mapping } => mapping.step(vm)?.map(|(_, mapped)| mapped).into(),
            Recipe::Filter { mapping } => mapping.next_accepted(vm)?.into(),
            Recipe::FlatMap { mapping, inner } => mapping.next_flattened(vm, inner)?.into(),
            Recipe::Take { source, left } if left.get() == 0 => {
                source.close(vm).map(|()| Yield::Done)?
            }
            Recipe::Take { source, left } => {
                left.update(|left| left - 1);
                source.step(vm)?.into()
            }
            Recipe::Drop { source, left } => {
                for _ in 0..left.take() {
                    vm.poll()?;
                    if source.step_result(vm)?.is_none() {
                        return Ok(Yield::Done);
                    }
                }
                source.step(vm)?.into()
            }
            Recipe::Chunks { source, size } => {
                let mut chunk = RootedVec::new();
                match fill(vm, *source, &mut chunk, *size)? {
                    true => Yield::Value(Array::from_list(vm, chunk).into()),
                    false if chunk.is_empty() => Yield::Done,
                    false => Yield::Last(Array::from_list(vm, chunk).into()),
                }
            }
            Recipe::Windows { source, size, allows_partial, last } => {
                let is_first = last.borrow().is_empty();
                let mut window = RootedVec::collect(vm, last.borrow().iter().skip(1).copied());
                let is_full = fill(vm, *source, &mut window, *size)?;
                let (array, is_wanted) = (
                    Array::new(vm, &window).into(),
                    *allows_partial && is_first && !window.is_empty(),
                );
                *last.borrow_mut(vm) = window;
                match is_full {
                    true => Yield::Value(array),
                    false if is_wanted => Yield::Last(array),
                    false => Yield::Done,
                }
            }
            Recipe::Concat { pending, inner } => next_concatenated(vm, pending, inner)?.into(),
            Recipe::Zip { zip } => zip.step(vm)?.into(),
        })
    }

    pub fn close(&self, vm: &mut Vm) -> JsResult<()> {
        let (source, inner) = match self {
            Recipe::Map { mapping } | Recipe::Filter { mapping } => (Some(mapping.source), None),
            Recipe::FlatMap { mapping, inner } => (Some(mapping.source), *inner.borrow()),
            Recipe::Take { source, .. }
            | Recipe::Drop { source, .. }
            | Recipe::Chunks { source, .. }
            | Recipe::Windows { source, .. } => (Some(*source), None),
            Recipe::Concat { inner, .. } => (None, *inner.borrow()),
            Recipe::Zip { zip } => return zip.close(vm, Ok(())),
        };
        close_all(vm, [source, inner].into_iter().flatten().map(|record| record.iterator), Ok(()))
    }
}

pub(super) fn map(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let mapping = Mapping::open(vm, args, "map")?;
    create(vm, Recipe::Map { mapping })
}

pub(super) fn filter(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let mapping = Mapping::open(vm, args, "filter")?;
    create(vm, Recipe::Filter { mapping })
}

pub(super) fn flat_map(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let mapping = Mapping::open(vm, args, "flatMap")?;
    create(vm, Recipe::FlatMap { mapping, inner: Inner::default() })
}

/// Infinity becomes a count that nothing reaches.
fn to_limit(vm: &mut Vm, value: Value) -> JsResult<Cell<u64>> {
    match value.to_number(vm)? {
        limit if limit.is_nan() || limit <= -1.0 => {
            Err(vm.range_error(format!("{} must be positive", value.describe_plainly(vm))))
        }
        limit if limit.is_finite() && limit > MAX_SAFE_INTEGER as f64 => {
            Err(vm.range_error(format!("{} is out of range", value.describe_plainly(vm))))
        }
        limit => Ok(Cell::new(limit as u64)),
    }
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.take>
pub(super) fn take(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, left) = open_receiver(vm, args, "take", |vm| to_limit(vm, args.get(0)))?;
    create(vm, Recipe::Take { source, left })
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.drop>
pub(super) fn drop(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, left) = open_receiver(vm, args, "drop", |vm| to_limit(vm, args.get(0)))?;
    create(vm, Recipe::Drop { source, left })
}

fn to_size(vm: &Vm, value: Value) -> JsResult<usize> {
    match value.as_number().filter(|&number| is_integer(number)) {
        Some(size) if (1.0..=f64::from(u32::MAX)).contains(&size) => Ok(size as usize),
        Some(_) => Err(vm.range_error(format!("{} is out of range", value.describe(vm)))),
        None => Err(vm.type_error(format!("{} is not an integer", value.describe(vm)))),
    }
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.chunks>
pub(super) fn chunks(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, size) = open_receiver(vm, args, "chunks", |vm| to_size(vm, args.get(0)))?;
    create(vm, Recipe::Chunks { source, size })
}

/// The choice that a string names, or the first for `undefined`.
pub(super) fn to_choice<T: Copy>(
    vm: &Vm,
    value: Value,
    what: &str,
    choices: &[(&str, T)],
) -> JsResult<T> {
    let text = value.as_string().map(|string| string.to_text(vm));
    let found =
        choices.iter().find(|(name, _)| value.is_undefined() || text.as_deref() == Some(name));
    found
        .map(|(_, choice)| *choice)
        .ok_or_else(|| vm.type_error(format!("{} is not a valid {what}", value.describe(vm))))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.windows>
pub(super) fn windows(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, (size, allows_partial)) = open_receiver(vm, args, "windows", |vm| {
        let choices = [("only-full", false), ("allow-partial", true)];
        Ok((
            to_size(vm, args.get(0))?,
            to_choice(vm, args.get(1), "choice for undersized windows", &choices)?,
        ))
    })?;
    create(vm, Recipe::Windows { source, size, allows_partial, last: Traced::default() })
}

/// <https://tc39.es/ecma262/#sec-iterator.concat>
pub(super) fn concat(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let mut in_order = RootedVec::new();
    for &iterable in args.all() {
        require_object(vm, iterable, "Iterator.concat")?;
        let method = iterable.get_method(vm, atom::SYMBOL_ITERATOR)?;
        let method = method
            .ok_or_else(|| vm.type_error(format!("{} is not iterable", iterable.describe(vm))))?;
        in_order.extend(vm, [iterable, method.into()]);
    }
    let pending = Traced::new(RootedVec::collect(vm, in_order.iter().rev().copied()));
    create(vm, Recipe::Concat { pending, inner: Inner::default() })
}
