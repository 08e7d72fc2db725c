//! Instructions for `for of`, `for in` and array patterns. Each loop has three registers:
//!
//! | Loop | First | Second | Third |
//! | --- | --- | --- | --- |
//! | over an array, directly | the array | the hole | the next index, or the hole when done |
//! | through an iterator | the iterator | its `next` | `undefined`, or the hole when done |
//! | over keys | the object | the keys | the next position |

use isocov_compiler::bytecode::{Flag, Reg};
use rustc_hash::FxHashSet;

use super::{Frame, branches, effects, producers};
use crate::{Array, IteratorRecord, JsResult, Object, RootedVec, Value, Values, Vm};

#[inline(always)]
fn state(frame: Frame, first: Reg) -> [Value; 3] {
    *frame.run(first, 3).first_chunk().expect("there are three")
}

#[inline(always)]
fn set_position(frame: Frame, first: Reg, position: Value) {
    frame.set(Reg(first.0 + 2), position);
}

/// Steps a loop over an array, unless it meets a hole.
#[inline(always)]
fn try_next(frame: Frame, first: Reg) -> Option<Option<Value>> {
    let [array, _, position] = state(frame, first);
    let (index, array) = (position.as_int()?, array.as_array()?);
    if index as u32 >= array.length() {
        set_position(frame, first, Value::HOLE);
        return Some(None);
    }
    let value = array.dense_element(index as usize)?;
    set_position(frame, first, Value::int(index + 1));
    Some(Some(value))
}

fn next(vm: &mut Vm, frame: Frame, first: Reg, reads_value: bool) -> JsResult<Option<Value>> {
    let [object, next, position] = state(frame, first);
    if position.is_hole() {
        return Ok(None);
    }
    // It counts as done if this throws.
    set_position(frame, first, Value::HOLE);
    let record = IteratorRecord { iterator: object.to_object(vm)?, next };
    let (value, position) = match position.as_int() {
        Some(index) => (
            record.iterator.element_for_iteration(vm, index as u32)?,
            Value::int(index.wrapping_add(1)),
        ),
        None if reads_value => (record.step(vm)?, position),
        None => (record.step_result(vm)?.map(Value::from), position),
    };
    Ok(value.inspect(|_| set_position(frame, first, position)))
}

fn close(vm: &mut Vm, frame: Frame, first: Reg, quiet: Flag) -> JsResult<()> {
    let [object, next, _] = state(frame, first);
    set_position(frame, first, Value::HOLE);
    let thrown_at = vm.held.thrown_at.get();
    let closed = IteratorRecord { iterator: object.to_object(vm)?, next }.close(vm);
    if quiet == Flag::No {
        return closed;
    }
    vm.catch(closed).map(|_| vm.held.thrown_at.set(thrown_at))
}

/// <https://tc39.es/ecma262/#sec-enumerate-object-properties>
fn enumerate(vm: &mut Vm, object: Object) -> JsResult<Values> {
    let mut prototypes =
        std::iter::successors(object.stored_prototype(vm), |link| link.stored_prototype(vm));
    let inherits_none = prototypes
        .all(|link| link.cached_enumerable_names(vm).is_some_and(|names| names.is_empty()));
    if let Some(names) = object.cached_enumerable_names(vm).filter(|_| inherits_none) {
        return Ok(names);
    }
    if inherits_none && !object.is_exotic() {
        return Ok(object.enumerable_names(vm)?.into_storage());
    }
    // `seen` holds keys, which never move, and `kept` keeps them alive.
    let (mut names, mut seen, mut kept) =
        (RootedVec::new(), FxHashSet::default(), RootedVec::new());
    let (mut next, mut chain) = (Some(object), crate::operators::PrototypeChain::from(object));
    while let Some(holder) = next {
        for key in holder.own_keys(vm)?.into_iter().filter(|key| !key.is_symbol()) {
            let Some(property) = holder.get_own_property(vm, key)? else { continue };
            kept.push(vm, key);
            if seen.insert(key) && property.is_enumerable() {
                names.push(vm, key.to_value(vm));
            }
        }
        next = chain.next(vm)?;
        vm.poll()?;
    }
    std::hint::black_box(&kept);
    Ok(names.into_storage())
}

/// The next key of a `for in`, which may have been deleted since.
#[inline(always)]
fn take_key(frame: Frame, first: Reg) -> Option<Value> {
    let [_, names, position] = state(frame, first);
    let position = position.as_int()?;
    let name = Values::from_internal(names)?.get(position as usize)?.get().present()?;
    set_position(frame, first, Value::int(position + 1));
    Some(name)
}

fn next_key(vm: &mut Vm, frame: Frame, first: Reg) -> JsResult<Option<Value>> {
    while let Some(name) = take_key(frame, first) {
        let key = name.to_property_key(vm)?;
        if frame.get(first).to_object(vm)?.has_property(vm, key)? {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// Stores a loop's value, and says whether there was one.
#[inline(always)]
fn deliver(frame: Frame, dst: Reg, value: Option<Value>) -> bool {
    value.map(|value| frame.set(dst, value)).is_some()
}

branches! { |op, vm, frame|
    IteratorNext {
        fast: try_next(frame, op.iterator).map(|value| deliver(frame, op.dst, value));
        slow: next(vm, frame, op.iterator, true).map(|value| deliver(frame, op.dst, value));
    }
    ForInNext {
        fast: {
            // While the shape still has this very list, no key has been deleted.
            let [object, names, _] = state(frame, op.iterator);
            let is_unchanged = object.as_object()?.shape(vm).enumerable.get()?.to_internal() == names;
            is_unchanged.then(|| deliver(frame, op.dst, take_key(frame, op.iterator)))
        };
        slow: next_key(vm, frame, op.iterator).map(|name| deliver(frame, op.dst, name));
    }
}

producers! { |op, vm, frame|
    IteratorTake {
        fast: try_next(frame, op.iterator);
        slow: next(vm, frame, op.iterator, true);
    }
    IteratorRest {
        slow: {
            let mut rest = RootedVec::new();
            while let Some(value) = next(vm, frame, op.iterator, true)? {
                rest.push(vm, value);
                vm.poll()?;
            }
            Ok(Array::from_list(vm, rest))
        };
    }
}

effects! { |op, vm, frame|
    IteratorOpen {
        slow: {
            let iterable = frame.get(op.src);
            let state = match iterable.as_plainly_iterable(vm) {
                Some(_) => [iterable, Value::HOLE, Value::int(0)],
                None => IteratorRecord::open(vm, iterable).map(|it| [it.iterator.into(), it.next, Value::UNDEFINED])?,
            };
            frame.set_run(op.iterator, state);
            Ok(())
        };
    }
    IteratorSkip { slow: next(vm, frame, op.iterator, false).map(drop); }
    IteratorClose {
        fast: (!state(frame, op.iterator)[2].is_undefined()).then_some(());
        slow: close(vm, frame, op.iterator, op.quiet);
    }
    GetIterator {
        slow: {
            let open = if { op.is_async } == Flag::Yes { IteratorRecord::open_async } else { IteratorRecord::open };
            open(vm, frame.get(op.src)).map(|record| frame.set_run(op.iterator, [record.iterator.into(), record.next]))
        };
    }
    CheckIteratorResult {
        fast: frame.get(op.src).as_object().map(drop);
        slow: frame.get(op.src).to_iterator_result(vm).map(drop);
    }
    ForInOpen {
        slow: {
            let source = frame.get(op.src);
            let object = (!source.is_nullish()).then(|| source.to_object(vm)).transpose()?;
            let names = object.map(|object| enumerate(vm, object)).transpose()?.unwrap_or_default();
            frame.set_run(op.iterator, [object.into(), names.to_internal(), Value::int(0)]);
            Ok(())
        };
    }
}
