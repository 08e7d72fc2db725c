//! Instructions for computed keys, `super` and private names.

use super::{Frame, effects, producers};
use crate::cache::{Access, Selector};
use crate::layout::handler::Handler;
use crate::shape::Flags;
use crate::{
    Attributes, JsResult, JsString, Object, Property, PropertyKey, Symbol, SymbolKind, Throw,
    Value, Vm,
};

/// <https://tc39.es/ecma262/#sec-putvalue>
fn put_through(
    vm: &mut Vm,
    frame: Frame,
    base: Value,
    key: PropertyKey,
    value: Value,
    receiver: Value,
) -> JsResult<()> {
    if base.is_nullish() {
        return Err(nullish_base(vm, base, key.to_primitive(), true));
    }
    let object = base.to_object(vm)?;
    if object.try_set(vm, key, value, receiver)? || !frame.is_strict() {
        Ok(())
    } else {
        Err(object.refused_set(vm, key, receiver))
    }
}

pub(super) fn put(
    vm: &mut Vm,
    frame: Frame,
    base: Value,
    key: PropertyKey,
    value: Value,
) -> JsResult<()> {
    put_through(vm, frame, base, key, value, base)
}

#[cold]
fn nullish_base(vm: &Vm, base: Value, key: Value, is_store: bool) -> Throw {
    let (verb, doing) = if is_store { ("set", "setting") } else { ("read", "reading") };
    let which = if key.is_object() {
        String::new()
    } else {
        format!(" ({doing} '{}')", key.describe_plainly(vm))
    };
    vm.type_error(format!("Cannot {verb} properties of {}{which}", base.describe_plainly(vm)))
}

/// The key of `base[key]`, which is converted only once the base has been checked.
#[inline]
fn key_of(vm: &mut Vm, base: Value, key: Value, is_store: bool) -> JsResult<PropertyKey> {
    if base.is_nullish() {
        Err(nullish_base(vm, base, key, is_store))
    } else {
        key.to_property_key(vm)
    }
}

#[inline(always)]
fn try_get_element(base: Value, index: usize) -> Option<Value> {
    let object = base.as_object()?;
    match object.elements().get(index) {
        Some(element) => element.get().present(),
        None => object.as_typed_array()?.load_number(index),
    }
}

#[inline(always)]
fn try_set_element(vm: &Vm, base: Value, index: usize, value: Value) -> Option<()> {
    let object = base.as_object()?;
    match object.as_typed_array() {
        Some(view) => view.store_number(index, value),
        None => object.try_store_element(vm, index, value),
    }
}

#[inline]
fn get_keyed(vm: &mut Vm, base: Value, key: Value) -> JsResult<Value> {
    match (base.as_object(), key.as_int()) {
        (Some(object), Some(0..)) if object.has_only_dense_elements(vm) => {
            return Ok(Value::UNDEFINED);
        }
        (Some(object), None) if object.shape(vm).is_dictionary() => {
            let key = key.to_property_key(vm)?;
            return object.get_uncached(vm, key, base);
        }
        (Some(object), None) => {
            if let Some(value) =
                key.as_ready_key().and_then(|key| vm.caches.try_load(vm, object, key))
            {
                return Ok(value);
            }
        }
        (None, Some(index)) => {
            if let Some(unit) =
                base.as_string().and_then(|string| string.chars(vm).get(index as usize))
            {
                return Ok(JsString::from_unit(vm, unit).into());
            }
        }
        _ => {}
    }
    let key = key_of(vm, base, key, false)?;
    base.get(vm, key)
}

#[inline]
fn set_keyed(vm: &mut Vm, frame: Frame, base: Value, key: Value, value: Value) -> JsResult<()> {
    if let Some(array) = base.as_array().filter(|array| key == array.length().into())
        && array.try_push(vm, value)
    {
        return Ok(());
    }
    let key = key_of(vm, base, key, true)?;
    if let Some(object) = base.as_object().filter(|_| key.as_index().is_none()) {
        if object.try_set_in_dictionary(vm, key, value) {
            return Ok(());
        }
        let cached = vm.caches.probe(vm, object.shape_id(), Selector::new(key, Access::Set));
        if cached.and_then(|handler| handler.store(vm, object, value)).is_some() {
            return Ok(());
        }
        if object.shape(vm).looks_like_dictionary(key) {
            object.owned_shape(vm, Flags::empty());
        }
    }
    put(vm, frame, base, key, value)
}

fn delete(vm: &mut Vm, frame: Frame, base: Value, key: Value) -> JsResult<bool> {
    let object = base.to_object(vm)?;
    let key = key.to_property_key(vm)?;
    if frame.is_strict() {
        object.delete(vm, key).map(|()| true)
    } else {
        object.try_delete(vm, key)
    }
}

#[inline(always)]
fn private_key(name: Value) -> PropertyKey {
    name.as_symbol().expect("the register holds a private name").into()
}

#[inline(always)]
fn cached_private(vm: &Vm, base: Value, name: Value) -> Option<(Object, Handler)> {
    let object = base.as_object()?;
    Some((
        object,
        vm.caches.probe(
            vm,
            object.shape_id(),
            Selector::new(name.as_symbol()?.into(), Access::Load),
        )?,
    ))
}

/// The handler of a private name that the object must have.
fn find_private(vm: &Vm, base: Value, name: Value, is_store: bool) -> JsResult<(Object, Handler)> {
    let key = private_key(name);
    let found = base
        .as_object()
        .and_then(|object| Some((object, vm.caches.private_handler(vm, object, key)?)));
    found.ok_or_else(|| {
        let name = key.to_text(vm);
        vm.type_error(match (name.starts_with('#'), is_store) {
            (false, _) => format!("Receiver must be an instance of class {name}"),
            (true, false) => format!(
                "Cannot read private member {name} from an object whose class did not declare it"
            ),
            (true, true) => format!(
                "Cannot write private member {name} to an object whose class did not declare it"
            ),
        })
    })
}

fn define_private(vm: &Vm, object: Object, key: PropertyKey, value: Value) -> JsResult<()> {
    if object.get_private(vm, key).is_none() {
        object.add(vm, key, Property::data(value, Attributes::WRITABLE));
        return Ok(());
    }
    Err(vm.type_error(match key.to_text(vm) {
        name if name.starts_with('#') => {
            format!("Cannot initialize {name} twice on the same object")
        }
        _ => "Cannot initialize private methods twice on the same object".to_owned(),
    }))
}

producers! { |op, vm, frame|
    GetKeyed {
        fast: try_get_element(frame.get(op.object), frame.get(op.key).as_int()? as usize);
        slow: get_keyed(vm, frame.get(op.object), frame.get(op.key));
    }
    GetIndex {
        fast: try_get_element(frame.get(op.object), op.index.into());
        slow: get_keyed(vm, frame.get(op.object), op.index.into());
    }
    Delete { slow: delete(vm, frame, frame.get(op.object), frame.get(op.key)); }
    ToKeyOf {
        fast: frame.get(op.key).as_int().filter(|_| !frame.get(op.object).is_nullish());
        slow: key_of(vm, frame.get(op.object), frame.get(op.key), false).map(PropertyKey::to_primitive);
    }
    GetPrototype {
        slow: frame.get(op.object).to_object(vm)?.get_prototype_of(vm).map(|prototype| prototype.map_or(Value::NULL, Value::from));
    }
    GetSuper {
        slow: {
            let key = key_of(vm, frame.get(op.base), frame.get(op.key), false)?;
            frame.get(op.base).to_object(vm)?.get_for(vm, key, frame.get(op.this))
        };
    }
    CreatePrivateName { slow: Ok(Symbol::new(vm, Some(frame.vector().string(op.description)), SymbolKind::Private)); }
    GetPrivate {
        fast: cached_private(vm, frame.get(op.object), frame.get(op.key)).and_then(|(object, handler)| handler.load(object));
        slow: find_private(vm, frame.get(op.object), frame.get(op.key), false).map(|(object, handler)| handler.load(object));
    }
    HasPrivate {
        slow: {
            let (target, key) = (frame.get(op.object), private_key(frame.get(op.key)));
            target.as_object().map(|object| object.get_private(vm, key).is_some()).ok_or_else(|| {
                let (name, target) = (key.to_text(vm), target.describe_plainly(vm));
                vm.type_error(format!("Cannot use 'in' operator to search for '{name}' in {target}"))
            })
        };
    }
}

effects! { |op, vm, frame|
    SetKeyed {
        fast: try_set_element(vm, frame.get(op.object), frame.get(op.key).as_int()? as usize, frame.get(op.src));
        slow: set_keyed(vm, frame, frame.get(op.object), frame.get(op.key), frame.get(op.src));
    }
    DefineKeyed {
        slow: {
            let key = frame.get(op.key).to_property_key(vm)?;
            frame.get(op.object).to_object(vm)?.create_data_property(vm, key, frame.get(op.src))
        };
    }
    SetSuper {
        slow: {
            let key = key_of(vm, frame.get(op.base), frame.get(op.key), true)?;
            put_through(vm, frame, frame.get(op.base), key, frame.get(op.src), frame.get(op.this))
        };
    }
    SetPrivate {
        fast: cached_private(vm, frame.get(op.object), frame.get(op.key))
            .and_then(|(object, handler)| handler.store(vm, object, frame.get(op.src)));
        slow: find_private(vm, frame.get(op.object), frame.get(op.key), true)
            .map(|(object, handler)| _ = handler.store(vm, object, frame.get(op.src)));
    }
    DefinePrivate { slow: define_private(vm, frame.get(op.object).to_object(vm)?, private_key(frame.get(op.key)), frame.get(op.src)); }
    CheckDestructurable {
        fast: (!frame.get(op.src).is_nullish()).then_some(());
        slow: {
            let value = frame.get(op.src).describe_plainly(vm);
            let subject = vm.current_subject().unwrap_or_else(|| value.clone());
            Err(vm.type_error(format!("Cannot destructure '{subject}' as it is {value}.")))
        };
    }
}
