//! Internal methods that differ from the ordinary ones.

use crate::{Args, Descriptor, JsResult, Object, Property, PropertyKey, RootedVec, Value, Vm};

/// The internal methods of an exotic `Class`. Each defaults to the ordinary one, and those call
/// back through the object, so overriding `get_own_property` alone already changes `get` and `has`.
///
/// <https://tc39.es/ecma262/#sec-object-internal-methods-and-internal-slots>
pub trait Exotic: Sync {
    /// Whether the methods that take a key are used for this one. Other keys are ordinary, and
    /// can be cached. Private keys are never asked about.
    fn intercepts(&self, _vm: &Vm, _key: PropertyKey) -> bool {
        true
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
    ) -> JsResult<Option<Property>> {
        Ok(object.ordinary_get_own_property(vm, key))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> JsResult<bool> {
        object.ordinary_define_own_property(vm, key, descriptor)
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        if self.get_own_property(vm, object, key)?.is_some() {
            return Ok(true);
        }
        object.stored_prototype(vm).map_or(Ok(false), |prototype| prototype.has_property(vm, key))
    }

    fn get(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        receiver: Value,
    ) -> JsResult<Value> {
        match (self.get_own_property(vm, object, key)?, object.stored_prototype(vm)) {
            (Some(property), _) => property.read(vm, receiver),
            (None, Some(prototype)) => prototype.get_for(vm, key, receiver),
            (None, None) => Ok(Value::UNDEFINED),
        }
    }

    fn set(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        object.ordinary_set(vm, key, value, receiver)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        let own = self.get_own_property(vm, object, key)?;
        Ok(own.is_none_or(Property::is_configurable) && object.ordinary_delete(vm, key))
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<RootedVec<PropertyKey>> {
        Ok(object.ordinary_own_keys(vm))
    }

    fn get_prototype_of(&self, vm: &mut Vm, object: Object) -> JsResult<Option<Object>> {
        Ok(object.stored_prototype(vm))
    }

    fn set_prototype_of(
        &self,
        vm: &mut Vm,
        object: Object,
        prototype: Option<Object>,
    ) -> JsResult<bool> {
        Ok(object.ordinary_set_prototype_of(vm, prototype))
    }

    fn is_extensible(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        Ok(object.ordinary_is_extensible(vm))
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        object.ordinary_prevent_extensions(vm);
        Ok(true)
    }

    /// [[Call]] and [[Construct]] of `args.callee()`, for a class whose `is_callable` says yes.
    fn call(&self, vm: &mut Vm, args: Args) -> JsResult<Value> {
        Err(vm.not_callable(args.callee().into()))
    }

    fn is_constructor(&self, _object: Object) -> bool {
        false
    }

    /// For a proxy, its target, or a TypeError naming `operation` if it has been revoked.
    fn proxy_target(
        &self,
        _vm: &Vm,
        _object: Object,
        _operation: &str,
    ) -> JsResult<Option<Object>> {
        Ok(None)
    }
}
