//! Loads and stores of named properties, and their inline caches.
//!
//! A site rewrites its own opcode to the form that suits the shape that it has seen. After a few
//! different shapes it turns megamorphic, and asks the stub cache from then on.

use isocov_compiler::bytecode::{Cache, ConstantId, Opcode};
use isocov_heap::Word;

use super::frame::Embedded;
use super::properties::put;
use super::{Frame, effects, producers};
use crate::cache::{Access, Selector};
use crate::layout::STRING_CLASS;
use crate::layout::handler::{Assumption, Handler};
use crate::layout::object::Slot;
use crate::{JsResult, Object, PropertyKey, Value, Vm, atom};

/// The low bits of `Cache::state` count the shapes that a site has given up on.
const MOST_REPLACEMENTS: u16 = 3;
/// Set in `Cache::state` once a `DefineNamed` has been rewritten.
const DEFINES: u16 = 1 << 8;

/// The object, if it has the cache's shape.
#[inline(always)]
fn matching(value: Value, cache: Cache) -> Option<Object> {
    value.with_shape_id(cache.shape)
}

/// The handler that the stub cache has for a megamorphic site. Only objects are filed there.
#[inline(always)]
fn stub_for(vm: &Vm, value: Value, cache: Cache) -> Option<(Object, Handler)> {
    let class = value.as_cell()?.aux.get();
    let handler =
        vm.caches.probe(vm, class, Selector { word: cache.handler, hash: cache.shape })?;
    Some((value.with_shape_id(class)?, handler))
}

/// Moves the running site on after a miss.
fn learn(
    vm: &Vm,
    mut cache: Cache,
    class: u32,
    key: PropertyKey,
    access: Access,
    handler: Handler,
) {
    let site = vm.stack.position().1.unsaved();
    if matches!(site.opcode(), Opcode::GetMegamorphic | Opcode::SetMegamorphic) {
        return;
    }
    let is_load = access == Access::Load;
    cache.state += u16::from(cache.shape != 0 && cache.shape != class);
    cache.shape = class;
    let (load, store, word) = match handler {
        Handler::Own(Slot::Inline(word)) if cache.state % DEFINES < MOST_REPLACEMENTS => {
            (Opcode::GetInline, Opcode::SetInline, word.into())
        }
        Handler::Own(Slot::Overflow(index)) if cache.state % DEFINES < MOST_REPLACEMENTS => {
            (Opcode::GetOutOfLine, Opcode::SetOutOfLine, index.into())
        }
        Handler::Assumed(assumption) if cache.state % DEFINES < MOST_REPLACEMENTS => {
            (Opcode::GetInherited, Opcode::SetAdding, assumption.to_word() as u64)
        }
        _ => {
            let selector = Selector::new(key, access);
            cache.shape = selector.hash;
            (Opcode::GetMegamorphic, Opcode::SetMegamorphic, selector.word)
        }
    };
    site.rewrite(if is_load { load } else { store }, Cache { handler: word, ..cache });
}

fn load(
    vm: &mut Vm,
    frame: Frame,
    receiver: Value,
    cache: Cache,
    name: ConstantId,
) -> JsResult<Value> {
    let key = frame.vector().key(name);
    let selector = Selector::new(key, Access::Load);
    let Some(object) = receiver.as_object() else {
        if receiver.is_string() {
            let shape = frame.realm().string_shape(vm);
            let cached =
                vm.caches.probe(vm, shape.id(vm), selector).filter(|handler| handler.holds());
            if let Some(handler @ Handler::Assumed(assumption)) =
                cached.or_else(|| vm.caches.inherited_handler(vm, shape, key))
            {
                learn(vm, cache, STRING_CLASS, key, Access::Load, handler);
                return Ok(assumption.value.get());
            }
        }
        return receiver.get(vm, key);
    };
    let cached = vm.caches.probe(vm, object.shape_id(), selector).filter(|handler| handler.holds());
    let Some(handler) = cached.or_else(|| vm.caches.load_handler(vm, object, key)) else {
        return object.get(vm, key);
    };
    learn(vm, cache, object.shape_id(), key, Access::Load, handler);
    match handler.accessor(object).and_then(|accessor| accessor.get) {
        Some(getter) => vm.call(getter, receiver, &[]),
        None => Ok(handler.load(object).into()),
    }
}

fn store(
    vm: &mut Vm,
    frame: Frame,
    receiver: Value,
    value: Value,
    cache: Cache,
    name: ConstantId,
) -> JsResult<()> {
    let key = frame.vector().key(name);
    let access = if cache.state & DEFINES == 0 { Access::Set } else { Access::Define };
    let Some(object) = receiver.as_object() else { return put(vm, frame, receiver, key, value) };
    let cached = vm
        .caches
        .probe(vm, object.shape_id(), Selector::new(key, access))
        .filter(|handler| handler.holds());
    if let Some(handler) = cached.or_else(|| vm.caches.store_handler(vm, object, key, access)) {
        learn(vm, cache, object.shape_id(), key, access, handler);
        if let Some(setter) = handler.accessor(object).and_then(|accessor| accessor.set) {
            return vm.call(setter, receiver, &[value]).map(drop);
        }
        if handler.store(vm, object, value).is_some() {
            return Ok(());
        }
    }
    if access == Access::Define {
        object.create_data_property(vm, key, value)
    } else {
        put(vm, frame, receiver, key, value)
    }
}

#[inline(always)]
fn try_length(value: Value) -> Option<Value> {
    match value.as_array() {
        Some(array) => Some(array.length().into()),
        None => Some(Value::int(value.as_string()?.len() as i32)),
    }
}

fn length(vm: &mut Vm, receiver: Value) -> JsResult<Value> {
    if let Some(view) = receiver.as_object().and_then(Object::as_typed_array) {
        let handler = vm.caches.probe(
            vm,
            view.object().shape_id(),
            Selector::new(atom::LENGTH, Access::Load),
        );
        let getter = handler.and_then(|handler| handler.accessor(view.object())?.get?.as_native());
        if getter.is_some_and(|getter| getter.runs(crate::typed_array_length)) {
            return Ok(view.length().unwrap_or(0).into());
        }
    }
    receiver.get(vm, atom::LENGTH)
}

producers! { |op, vm, frame|
    GetNamed { slow: load(vm, frame, frame.get(op.object), op.cache, op.name); }
    GetLength {
        fast: try_length(frame.get(op.object));
        slow: length(vm, frame.get(op.object));
    }
    GetInline {
        fast: matching(frame.get(op.object), op.cache).map(|object| object.field(Slot::Inline(op.cache.handler as u32)).get());
        slow: load(vm, frame, frame.get(op.object), op.cache, op.name);
    }
    GetOutOfLine {
        fast: matching(frame.get(op.object), op.cache).map(|object| object.field(Slot::Overflow(op.cache.handler as u32)).get());
        slow: load(vm, frame, frame.get(op.object), op.cache, op.name);
    }
    GetInherited {
        fast: (frame.get(op.object).as_cell()?.aux.get() == op.cache.shape)
            .then(|| Assumption::from_code(op.cache.handler).value.get().present())?;
        slow: load(vm, frame, frame.get(op.object), op.cache, op.name);
    }
    GetMegamorphic {
        fast: stub_for(vm, frame.get(op.object), op.cache).and_then(|(object, handler)| handler.load(object));
        slow: load(vm, frame, frame.get(op.object), op.cache, op.name);
    }
}

effects! { |op, vm, frame|
    SetNamed { slow: store(vm, frame, frame.get(op.object), frame.get(op.src), op.cache, op.name); }
    DefineNamed {
        slow: store(vm, frame, frame.get(op.object), frame.get(op.src), Cache { state: op.cache.state | DEFINES, ..op.cache }, op.name);
    }
    SetInline {
        fast: Handler::Own(Slot::Inline(op.cache.handler as u32)).store(vm, matching(frame.get(op.object), op.cache)?, frame.get(op.src));
        slow: store(vm, frame, frame.get(op.object), frame.get(op.src), op.cache, op.name);
    }
    SetOutOfLine {
        fast: Handler::Own(Slot::Overflow(op.cache.handler as u32)).store(vm, matching(frame.get(op.object), op.cache)?, frame.get(op.src));
        slow: store(vm, frame, frame.get(op.object), frame.get(op.src), op.cache, op.name);
    }
    SetAdding {
        fast: Handler::Assumed(Assumption::from_code(op.cache.handler)).store(vm, matching(frame.get(op.object), op.cache)?, frame.get(op.src));
        slow: store(vm, frame, frame.get(op.object), frame.get(op.src), op.cache, op.name);
    }
    SetMegamorphic {
        fast: stub_for(vm, frame.get(op.object), op.cache).and_then(|(object, handler)| handler.store(vm, object, frame.get(op.src)));
        slow: store(vm, frame, frame.get(op.object), frame.get(op.src), op.cache, op.name);
    }
}
