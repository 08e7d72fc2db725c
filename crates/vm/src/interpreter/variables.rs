//! Instructions for registers, scopes and globals.

use isocov_compiler::bytecode::{Cache, Constant, Flag, Reg};
use isocov_heap::{Field, Word};

use super::frame::Embedded;
use super::{Frame, effects, producers};
use crate::globals::{not_defined, uninitialized};
use crate::layout::object::Slot;
use crate::layout::scope::Scope;
use crate::module::Binding;
use crate::shape::Flags;
use crate::{Attributes, JsResult, Object, PropertyKey, Value, Vm};

#[cold]
fn in_dead_zone<T>(vm: &Vm) -> JsResult<T> {
    Err(uninitialized(vm, &vm.current_subject().unwrap_or_else(|| "this".to_owned())))
}

/// The variable that a global's cache points at. Its `state` is the slot.
#[inline(always)]
fn with_cached_global<R>(cache: Cache, access: impl FnOnce(&Field<Value>) -> R) -> Option<R> {
    let holder = Option::<Object>::from_code(cache.handler)
        .filter(|holder| holder.shape_id() == cache.shape)?;
    Some(access(holder.field(Slot::Overflow(cache.state.into()))))
}

fn cache_global(vm: &Vm, frame: Frame, name: PropertyKey, required: Attributes) -> Option<()> {
    let holder = frame.realm().holder_of(vm, name);
    let entry = holder.find_entry(vm, name)?;
    let (shape, property) = (holder.shape(vm), holder.property_at(entry));
    let Slot::Overflow(slot) = entry.slot else { return None };
    property.value()?.present()?;
    if !property.attributes.contains(required)
        || (!required.is_empty() && shape.has(Flags::WATCHED))
    {
        return None;
    }
    shape.mark(Flags::CACHED_PRESENT);
    let cache = Cache {
        state: slot.try_into().ok()?,
        shape: shape.id(vm),
        handler: holder.to_word() as u64,
    };
    let site = vm.stack.position().1.unsaved();
    site.rewrite(site.opcode(), cache);
    Some(())
}

fn get_global(vm: &mut Vm, frame: Frame, name: PropertyKey) -> JsResult<Option<Value>> {
    cache_global(vm, frame, name, Attributes::NONE);
    frame.realm().get_global(vm, name)
}

/// <https://tc39.es/ecma262/#sec-object-environment-records-getbindingvalue-n-s>
fn get_binding(vm: &mut Vm, object: Object, name: PropertyKey, strict: Flag) -> JsResult<Value> {
    match (object.has_property(vm, name)?, strict) {
        (true, _) => object.get(vm, name),
        (false, Flag::No) => Ok(Value::UNDEFINED),
        (false, Flag::Yes) => Err(not_defined(vm, name)),
    }
}

producers! { |op, vm, frame|
    Move { fast: Some(frame.get(op.src)); }
    LoadUndefined { fast: Some(Value::UNDEFINED); }
    LoadNull { fast: Some(Value::NULL); }
    LoadTrue { fast: Some(Value::TRUE); }
    LoadFalse { fast: Some(Value::FALSE); }
    LoadHole { fast: Some(Value::HOLE); }
    LoadInt { fast: Some(op.value); }
    LoadConstant { fast: Some(Value::from_code(op.value.0)); }

    CreateScope {
        slow: {
            let slot = |index| if index < op.vars { Value::UNDEFINED } else { Value::HOLE };
            Ok(Scope::new(vm, frame.get(op.parent), op.size, slot).to_value())
        };
    }
    GetScoped0 {
        fast: frame.scoped(op.scope, 0, op.slot).get().present();
        slow: in_dead_zone::<Value>(vm);
    }
    GetScoped1 {
        fast: frame.scoped(op.scope, 1, op.slot).get().present();
        slow: in_dead_zone::<Value>(vm);
    }
    GetScoped2 {
        fast: frame.scoped(op.scope, 2, op.slot).get().present();
        slow: in_dead_zone::<Value>(vm);
    }
    GetScoped {
        fast: frame.scoped(op.scope, op.depth, op.slot).get().present();
        slow: in_dead_zone::<Value>(vm);
    }
    GetImport {
        fast: frame.scoped(op.scope, op.depth, op.slot).get().downcast::<Binding>()?.get().present();
        slow: in_dead_zone::<Value>(vm);
    }
    PeekScoped { fast: Some(frame.scoped(op.scope, op.depth, op.slot).get()); }

    GetGlobal {
        fast: with_cached_global(op.cache, Field::get);
        slow: {
            let name = frame.vector().key(op.name);
            get_global(vm, frame, name)?.ok_or_else(|| not_defined(vm, name))
        };
    }
    GetGlobalOrUndefined {
        fast: with_cached_global(op.cache, Field::get);
        slow: get_global(vm, frame, frame.vector().key(op.name));
    }
    DeleteGlobal { slow: frame.realm().delete_global(vm, frame.vector().key(op.name)); }
    LoadGlobalThis { slow: Ok(frame.realm().global()); }
    CreateEvalVariables { slow: Ok(Object::with_prototype(vm, None)); }
    GetBinding { slow: get_binding(vm, frame.get(op.object).to_object(vm)?, frame.vector().key(op.name), op.strict); }
}

effects! { |op, vm, frame|
    ClearRegisters {
        fast: {
            frame.set_run(op.first, std::iter::repeat_n(Value::UNDEFINED, op.count.into()));
            Some(())
        };
    }
    CheckInitialized {
        fast: frame.get(op.src).present().map(drop);
        slow: in_dead_zone(vm);
    }
    CloneScope {
        slow: {
            let scope = frame.scope(op.scope, 0);
            let slots = scope.slots();
            frame.set(op.scope, Scope::new(vm, scope.parent(), slots.len() as u32, |index| slots[index as usize].get()).to_value());
            Ok(())
        };
    }
    SetScoped {
        fast: {
            let variable = frame.scoped(op.scope, op.depth, op.slot);
            variable.get().present().map(|_| variable.set(vm, frame.get(op.src)))
        };
        slow: in_dead_zone(vm);
    }
    InitScoped {
        fast: {
            frame.scoped(op.scope, op.depth, op.slot).set(vm, frame.get(op.src));
            Some(())
        };
    }
    CoerceThis {
        fast: frame.get(Reg::THIS).as_object().map(drop);
        slow: {
            let this = frame.get(Reg::THIS);
            frame.set(Reg::THIS, if this.is_nullish() { frame.realm().global() } else { this.to_object(vm)? });
            Ok(())
        };
    }

    SetGlobal {
        fast: with_cached_global(op.cache, |variable| variable.set(vm, frame.get(op.src)));
        slow: {
            let name = frame.vector().key(op.name);
            cache_global(vm, frame, name, Attributes::WRITABLE);
            frame.realm().set_global(vm, name, frame.get(op.src), frame.is_strict())
        };
    }
    DeclareGlobals {
        slow: match frame.vector().constant(op.globals) {
            Constant::Globals(globals) => frame.realm().declare_globals(vm, frame.vector(), globals),
            _ => panic!("the constant lists globals"),
        };
    }
    DeclareGlobalFunction {
        slow: frame.realm().declare_function(vm, frame.vector().key(op.name), frame.get(op.src), { op.deletable } == Flag::Yes);
    }
    InitGlobalLexical {
        slow: {
            frame.realm().initialize_lexical(vm, frame.vector().key(op.name), frame.get(op.src));
            Ok(())
        };
    }
    SetHoistedGlobal { slow: frame.realm().set_hoisted(vm, frame.vector().key(op.name), frame.get(op.src)); }
    SetBinding {
        slow: {
            let object = frame.get(op.object).to_object(vm)?;
            object.set_binding(vm, frame.vector().key(op.name), frame.get(op.src), { op.strict } == Flag::Yes)
        };
    }
}
