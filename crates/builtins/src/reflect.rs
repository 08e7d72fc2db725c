//! <https://tc39.es/ecma262/#sec-reflect-object>

use isocov_vm::{Args, Blueprint, Descriptor, JsResult, Member, Object, PropertyKey, Value, Vm};

use crate::function::{to_applicable, to_list};
use crate::object::{describe_own, from_prototype, list_own_keys, require_object, to_prototype};

pub static REFLECT: Blueprint = Blueprint::object(&[
    Member::method("defineProperty", 3, define_property),
    Member::method("deleteProperty", 2, delete_property),
    Member::method("apply", 3, apply),
    Member::method("construct", 2, construct),
    Member::method("get", 2, get),
    Member::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
    Member::method("getPrototypeOf", 1, get_prototype_of),
    Member::method("has", 2, has),
    Member::method("isExtensible", 1, is_extensible),
    Member::method("ownKeys", 1, own_keys),
    Member::method("preventExtensions", 1, prevent_extensions),
    Member::method("set", 3, set),
    Member::method("setPrototypeOf", 2, set_prototype_of),
    Member::to_string_tag("Reflect"),
]);

#[inline]
fn target_and_key(vm: &mut Vm, args: Args, function: &str) -> JsResult<(Object, PropertyKey)> {
    Ok((require_object(vm, args.get(0), function)?, args.get(1).to_property_key(vm)?))
}

/// An argument that defaults to the target only if it is absent.
#[inline]
fn or_target(args: Args, index: usize) -> Value {
    args.get(if index < args.len() { index } else { 0 })
}

pub(crate) fn apply(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = to_applicable(vm, args.get(0))?;
    let arguments = to_list(vm, args.get(2))?;
    vm.call(target, args.get(1), &arguments)
}

pub(crate) fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, new_target) =
        (args.get(0).to_constructor(vm)?, or_target(args, 2).to_constructor(vm)?);
    let arguments = to_list(vm, args.get(1))?;
    Ok(vm.construct_for(target, &arguments, new_target)?.into())
}

fn define_property(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, key) = target_and_key(vm, args, "Reflect.defineProperty")?;
    let descriptor = Descriptor::from_value(vm, args.get(2))?;
    Ok(target.define_own_property(vm, key, descriptor)?.into())
}

fn delete_property(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, key) = target_and_key(vm, args, "Reflect.deleteProperty")?;
    Ok(target.try_delete(vm, key)?.into())
}

fn get(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, key) = target_and_key(vm, args, "Reflect.get")?;
    target.get_for(vm, key, or_target(args, 2))
}

fn get_own_property_descriptor(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, key) = target_and_key(vm, args, "Reflect.getOwnPropertyDescriptor")?;
    describe_own(vm, target, key)
}

fn get_prototype_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    require_object(vm, args.get(0), "Reflect.getPrototypeOf")?
        .get_prototype_of(vm)
        .map(from_prototype)
}

fn has(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, key) = target_and_key(vm, args, "Reflect.has")?;
    Ok(target.has_property(vm, key)?.into())
}

fn is_extensible(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(require_object(vm, args.get(0), "Reflect.isExtensible")?.is_extensible(vm)?.into())
}

fn own_keys(vm: &mut Vm, args: Args) -> JsResult<Value> {
    list_own_keys(vm, require_object(vm, args.get(0), "Reflect.ownKeys")?, |_| true)
}

fn prevent_extensions(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(require_object(vm, args.get(0), "Reflect.preventExtensions")?.prevent_extensions(vm)?.into())
}

fn set(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, key) = target_and_key(vm, args, "Reflect.set")?;
    Ok(target.try_set(vm, key, args.get(2), or_target(args, 3))?.into())
}

fn set_prototype_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = require_object(vm, args.get(0), "Reflect.setPrototypeOf")?;
    Ok(target.set_prototype_of(vm, to_prototype(vm, args.get(1))?)?.into())
}
