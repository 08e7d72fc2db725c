//! `Runtime.getProperties`. It calls no getter and no proxy trap.

use isocov_builtins::Proxy;
use isocov_protocol::Error;
use isocov_protocol::runtime::{
    GetProperties, InternalPropertyDescriptor, Properties, PropertyDescriptor,
};
use isocov_vm::{
    Array, Failure, JsResult, NativeKind, Object, Promise, PromiseState, PropertyKey, RootedVec,
    Value, Vm,
};
use rustc_hash::FxHashSet;

use super::remote::Mirror;
use crate::domains::wire_string;
use crate::inspector::Client;

const MOST_PROPERTIES: usize = 1 << 20;

pub fn get_properties(
    vm: &mut Vm,
    client: &Client,
    params: GetProperties,
) -> Result<Properties, Error> {
    let (value, group) = client.handles.borrow().get(vm, &params.object_id)?;
    let object =
        value.as_object().ok_or_else(|| Error::server("Value with given id is not an object"))?;
    let mirror = Mirror { client, group: &group };
    let result =
        list(vm, mirror, object, &params).map_err(|throw| match vm.take_failure(throw) {
            Failure::Terminated(reason) => super::evaluation::terminated(reason),
            Failure::Exception { .. } => {
                Error::server("The object has too many properties to list")
            }
        })?;
    let mut internal = Vec::new();
    if params.accessor_properties_only != Some(true) {
        let (names, values) = internal_slots(vm, object);
        let describe = |(name, value): (&str, Value)| InternalPropertyDescriptor {
            name: name.into(),
            value: Some(mirror.reflect(vm, value)),
        };
        internal.extend(names.into_iter().zip(values).map(describe));
    }
    Ok(Properties {
        result,
        internal_properties: (!internal.is_empty()).then_some(internal),
        exception_details: None,
    })
}

fn list(
    vm: &mut Vm,
    mirror: Mirror<'_>,
    object: Object,
    params: &GetProperties,
) -> JsResult<Vec<PropertyDescriptor>> {
    let mut listed = Vec::new();
    // `seen` holds keys, which never move, and the prototype chain keeps them alive.
    let mut seen = FxHashSet::<PropertyKey>::default();
    let mut next = Some(object);
    while let Some(holder) = next.filter(|holder| holder.downcast::<Proxy>().is_none()) {
        let skips_indices = params.non_indexed_properties_only == Some(true);
        let keys = if skips_indices && holder.downcast::<isocov_vm::TypedArray>().is_some() {
            holder.ordinary_own_keys(vm)
        } else {
            holder.own_keys(vm)?
        };
        for key in keys
            .into_iter()
            .filter(|key| !(skips_indices && key.as_index().is_some()) && seen.insert(*key))
        {
            if listed.len() == MOST_PROPERTIES {
                return Err(vm.throw(Value::UNDEFINED));
            }
            vm.poll()?;
            let property = holder.get_own_property(vm, key);
            // A module's binding that is not initialized yet has no value to show.
            let Ok(Some(property)) = vm.catch(property)? else { continue };
            if params.accessor_properties_only == Some(true) && !property.is_accessor() {
                continue;
            }
            let is_accessor = property.is_accessor();
            listed.push(PropertyDescriptor {
                name: key
                    .to_value(vm)
                    .as_string()
                    .map_or_else(|| key.to_text(vm).into(), |name| wire_string(name.chars(vm))),
                value: property.value().map(|value| mirror.reflect(vm, value)),
                writable: (!is_accessor).then_some(property.is_writable()),
                get: is_accessor.then(|| mirror.reflect(vm, property.getter().into())),
                set: is_accessor.then(|| mirror.reflect(vm, property.setter().into())),
                configurable: property.is_configurable(),
                enumerable: property.is_enumerable(),
                is_own: Some(holder == object),
                symbol: key.as_symbol().map(|symbol| mirror.reflect(vm, symbol.into())),
            });
        }
        next = holder.stored_prototype(vm).filter(|_| params.own_properties != Some(true));
    }
    Ok(listed)
}

fn internal_slots(vm: &Vm, object: Object) -> (Vec<&'static str>, RootedVec) {
    let (mut names, mut values) = (Vec::new(), RootedVec::new());
    let mut add = |name, value: Value| {
        names.push(name);
        values.push(vm, value);
    };
    object.stored_prototype(vm).inspect(|&prototype| add("[[Prototype]]", prototype.into()));
    let primitive = Value::from(object).unwrapped();
    if !primitive.is_object() {
        add("[[PrimitiveValue]]", primitive);
    } else if let Some(promise) = object.downcast::<Promise>() {
        let state = match promise.state() {
            PromiseState::Pending => "pending",
            PromiseState::Fulfilled => "fulfilled",
            PromiseState::Rejected => "rejected",
        };
        add("[[PromiseState]]", vm.string(state).into());
        add("[[PromiseResult]]", promise.result());
    } else if let Some(proxy) = object.downcast::<Proxy>() {
        add("[[Handler]]", proxy.handler().map_or(Value::NULL, Value::from));
        add("[[Target]]", proxy.target().map_or(Value::NULL, Value::from));
        add("[[IsRevoked]]", proxy.target().is_none().into());
    } else if let Some(bound) =
        object.as_native().filter(|native| native.kind() == NativeKind::Bound)
    {
        let captures = RootedVec::collect(vm, bound.captures().iter().map(|capture| capture.get()));
        add("[[TargetFunction]]", captures[0]);
        add("[[BoundThis]]", captures[1]);
        add("[[BoundArgs]]", Array::new(vm, &captures[2..]).into());
    }
    (names, values)
}
