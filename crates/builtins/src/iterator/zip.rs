//! `Iterator.zip` and `Iterator.zipKeyed`.

use isocov_vm::{
    Args, Array, IteratorRecord, JsResult, Object, Property, PropertyKey, RootedVec, Value, Values,
    Vm, traced, untraced,
};

use super::helper::create;
use super::transforms::{Recipe, to_choice};
use super::{open_flattenable_object, unopened};
use crate::object::require_object;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

untraced!(Mode);

/// <https://tc39.es/ecma262/#sec-iteratorcloseall>
pub(super) fn close_all<T>(
    vm: &mut Vm,
    iterators: impl DoubleEndedIterator<Item = Object>,
    result: JsResult<T>,
) -> JsResult<T> {
    iterators.rev().map(unopened).fold(result, |result, record| match result {
        Ok(value) => record.close(vm).map(|()| value),
        thrown => record.close_on_throw(vm, thrown),
    })
}

traced! {
    pub(super) struct Zip {
        mode: Mode,
        /// A hole stands for one that has ended.
        iterators: Values,
        next_methods: RootedVec,
        /// It may be shorter than the others.
        padding: RootedVec,
        keys: Option<RootedVec<PropertyKey>>,
    }
}

impl Zip {
    pub fn close<T>(&self, vm: &mut Vm, result: JsResult<T>) -> JsResult<T> {
        close_all(
            vm,
            self.iterators.iter().filter_map(|iterator| iterator.get().as_object()),
            result,
        )
    }

    /// Steps one iterator, and drops it if it ends or throws.
    fn advance<T>(
        &self,
        vm: &mut Vm,
        index: usize,
        step: impl FnOnce(IteratorRecord, &mut Vm) -> JsResult<Option<T>>,
    ) -> JsResult<Option<T>> {
        let Some(iterator) = self.iterators[index].get().as_object() else { return Ok(None) };
        let result = step(IteratorRecord { iterator, next: self.next_methods[index] }, vm);
        if !matches!(result, Ok(Some(_))) {
            self.iterators[index].set(vm, Value::HOLE);
        }
        result
    }

    /// <https://tc39.es/ecma262/#sec-IteratorZip>
    pub fn step(&self, vm: &mut Vm) -> JsResult<Option<Value>> {
        let row = match self.next_row(vm) {
            Ok(Some(row)) => row,
            ended => return self.close(vm, ended.map(|_| None)),
        };
        let Some(keys) = &self.keys else { return Ok(Some(Array::from_list(vm, row).into())) };
        let object = Object::with_capacity(vm, None, keys.len());
        keys.iter().zip(row).for_each(|(&key, value)| object.init(vm, key, value));
        Ok(Some(object.into()))
    }

    fn next_row(&self, vm: &mut Vm) -> JsResult<Option<RootedVec>> {
        let (mut row, mut has_values) = (RootedVec::with_capacity(vm, self.iterators.len()), false);
        for index in 0..self.iterators.len() {
            let value = self.advance(vm, index, IteratorRecord::step)?;
            match (value, self.mode) {
                (None, Mode::Shortest) => return Ok(None),
                (None, Mode::Strict) => return self.check_all_end(vm, index).map(|()| None),
                _ => row.push(vm, value.or(self.padding.get(index).copied()).into()),
            }
            has_values |= value.is_some();
        }
        Ok(has_values.then_some(row))
    }

    fn check_all_end(&self, vm: &mut Vm, first_to_end: usize) -> JsResult<()> {
        for index in 1..self.iterators.len() {
            if first_to_end > 0 || self.advance(vm, index, IteratorRecord::step_result)?.is_some() {
                return Err(
                    vm.type_error("Iterators passed to a strict zip have different lengths")
                );
            }
        }
        Ok(())
    }
}

/// The iterators that have been opened so far.
#[derive(Default)]
struct Sources {
    iterators: RootedVec,
    next_methods: RootedVec,
}

impl Sources {
    fn add(&mut self, vm: &Vm, record: IteratorRecord) {
        self.iterators.push(vm, record.iterator.into());
        self.next_methods.push(vm, record.next);
    }

    fn close_on_throw<T>(&self, vm: &mut Vm, result: JsResult<T>) -> JsResult<T> {
        result.or_else(|throw| {
            close_all(vm, self.iterators.iter().filter_map(|it| it.as_object()), Err(throw))
        })
    }

    fn into_helper(
        self,
        vm: &Vm,
        mode: Mode,
        padding: RootedVec,
        keys: Option<RootedVec<PropertyKey>>,
    ) -> JsResult<Value> {
        let iterators = Values::new(vm, &self.iterators, self.iterators.len());
        create(
            vm,
            Recipe::Zip {
                zip: Zip { mode, iterators, next_methods: self.next_methods, padding, keys },
            },
        )
    }
}

fn to_optional_object(vm: &Vm, value: Value, what: &str) -> JsResult<Option<Object>> {
    let object = |value: Value| {
        value.as_object().ok_or_else(|| vm.type_error(format!("The {what} must be an object")))
    };
    value.defined().map(object).transpose()
}

/// The mode and the padding.
fn read_options(vm: &mut Vm, options: Value) -> JsResult<(Mode, Option<Object>)> {
    let Some(options) = to_optional_object(vm, options, "options")? else {
        return Ok((Mode::Shortest, None));
    };
    let mode = options.get(vm, "mode")?;
    let mode = to_choice(
        vm,
        mode,
        "mode",
        &[("shortest", Mode::Shortest), ("longest", Mode::Longest), ("strict", Mode::Strict)],
    )?;
    let padding =
        if mode == Mode::Longest { options.get(vm, "padding")? } else { Value::UNDEFINED };
    Ok((mode, to_optional_object(vm, padding, "padding")?))
}

/// <https://tc39.es/ecma262/#sec-iterator.zip>
pub(super) fn zip(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let iterables = require_object(vm, args.get(0), "Iterator.zip")?;
    let (mode, padding) = read_options(vm, args.get(1))?;
    let (input, mut sources) = (IteratorRecord::open(vm, iterables.into())?, Sources::default());
    loop {
        let stepped = input.step(vm);
        let Some(iterable) = sources.close_on_throw(vm, stepped)? else { break };
        let opened = open_flattenable_object(vm, iterable, "Iterator.zip");
        let opened = sources.close_on_throw(vm, opened);
        let opened = input.close_on_throw(vm, opened)?;
        sources.add(vm, opened);
    }
    let padding = padding
        .map_or(Ok(RootedVec::new()), |padding| first_values(vm, padding, sources.iterators.len()));
    let padding = sources.close_on_throw(vm, padding)?;
    sources.into_helper(vm, mode, padding, None)
}

fn first_values(vm: &mut Vm, iterable: Object, count: usize) -> JsResult<RootedVec> {
    let (record, mut values) = (IteratorRecord::open(vm, iterable.into())?, RootedVec::new());
    while values.len() < count {
        let Some(value) = record.step(vm)? else { return Ok(values) };
        values.push(vm, value);
    }
    record.close(vm).map(|()| values)
}

/// <https://tc39.es/ecma262/#sec-iterator.zipkeyed>
pub(super) fn zip_keyed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let iterables = require_object(vm, args.get(0), "Iterator.zipKeyed")?;
    let (mode, padding) = read_options(vm, args.get(1))?;
    let (mut sources, mut keys, mut values) =
        (Sources::default(), RootedVec::new(), RootedVec::new());
    for key in iterables.own_keys(vm)? {
        let opened = open_property(vm, iterables, key);
        if let Some(opened) = sources.close_on_throw(vm, opened)? {
            sources.add(vm, opened);
            keys.push(vm, key);
        }
    }
    if let Some(padding) = padding {
        for &key in keys.iter() {
            let value = padding.get(vm, key);
            let value = sources.close_on_throw(vm, value)?;
            values.push(vm, value);
        }
    }
    sources.into_helper(vm, mode, values, Some(keys))
}

fn open_property(
    vm: &mut Vm,
    iterables: Object,
    key: PropertyKey,
) -> JsResult<Option<IteratorRecord>> {
    if !iterables.get_own_property(vm, key)?.is_some_and(Property::is_enumerable) {
        return Ok(None);
    }
    let iterable = iterables.get(vm, key)?.defined();
    iterable.map(|iterable| open_flattenable_object(vm, iterable, "Iterator.zipKeyed")).transpose()
}
