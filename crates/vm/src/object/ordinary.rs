//! The internal methods of ordinary objects and arrays.

use crate::shape::Flags;
use crate::{Attributes, Descriptor, JsResult, Object, Property, PropertyKey, Value, Vm, atom};

impl Object {
    pub fn ordinary_is_extensible(self, vm: &Vm) -> bool {
        !self.shape(vm).has(Flags::NOT_EXTENSIBLE)
    }

    pub fn ordinary_prevent_extensions(self, vm: &Vm) {
        if self.ordinary_is_extensible(vm) {
            self.restrict(vm, Flags::NOT_EXTENSIBLE, Attributes::NONE);
        }
    }

    /// <https://tc39.es/ecma262/#sec-ordinarysetprototypeof>
    pub fn ordinary_set_prototype_of(self, vm: &Vm, prototype: Option<Object>) -> bool {
        if prototype == self.stored_prototype(vm) {
            return true;
        }
        let is_immutable = self.shape(vm).has(Flags::VOUCHED)
            && self.as_array().is_none()
            && self.stored_prototype(vm).is_none();
        // Only an object that is already a prototype can close a cycle.
        let mut chain = std::iter::successors(prototype, |link| link.stored_prototype(vm));
        let is_cycle = prototype == Some(self)
            || (self.shape(vm).has(Flags::WATCHED) && chain.any(|link| link == self));
        if is_immutable || is_cycle || !self.ordinary_is_extensible(vm) {
            return false;
        }
        self.store_prototype(vm, prototype);
        true
    }

    /// <https://tc39.es/ecma262/#sec-ordinarydefineownproperty>
    pub fn ordinary_define_own_property(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> JsResult<bool> {
        if let Some(array) = self.as_array().filter(|_| key == atom::LENGTH) {
            return array.define_length(vm, descriptor);
        }
        let current = self.ordinary_get_own_property(vm, key);
        match current {
            Some(current) if !descriptor.is_compatible_with(vm, current) => return Ok(false),
            Some(_) => self.replace(vm, key, descriptor.applied_to(vm, current)),
            None if !self.can_add(vm, key) => return Ok(false),
            None => self.add(vm, key, descriptor.applied_to(vm, None)),
        }
        Ok(true)
    }

    pub(crate) fn can_add(self, vm: &Vm, key: PropertyKey) -> bool {
        let shape = self.shape(vm);
        let lengthens = || {
            key.as_index()
                .zip(self.as_array())
                .is_some_and(|(index, array)| index >= array.length())
        };
        !(shape.has(Flags::NOT_EXTENSIBLE) || (shape.has(Flags::FIXED_LENGTH) && lengthens()))
    }

    /// <https://tc39.es/ecma262/#sec-ordinarydelete>
    pub fn ordinary_delete(self, vm: &Vm, key: PropertyKey) -> bool {
        let Some(property) = self.ordinary_get_own_property(vm, key) else { return true };
        if property.is_configurable() {
            self.remove(vm, key);
        }
        property.is_configurable()
    }

    /// <https://tc39.es/ecma262/#sec-ordinaryset>
    pub fn ordinary_set(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        let own = self.get_own_property(vm, key)?;
        let (mut found, mut holder) = (own, self);
        while let Some(prototype) = holder.stored_prototype(vm).filter(|_| found.is_none()) {
            if let Some(exotic) = prototype.interceptor(vm, key) {
                vm.check_stack()?;
                return exotic.set(vm, prototype, key, value, receiver);
            }
            (found, holder) = (prototype.ordinary_get_own_property(vm, key), prototype);
        }
        if let Some(property) = found.filter(|property| !property.is_writable()) {
            let Some(setter) = property.setter() else { return Ok(false) };
            return vm.call(setter, receiver, &[value]).map(|_| true);
        }
        let Some(receiver) = receiver.as_object() else { return Ok(false) };
        let is_length = key == atom::LENGTH && self.as_array().is_some();
        if receiver == self && !is_length && self.interceptor(vm, key).is_none() {
            match own {
                Some(own) => self.replace(vm, key, Property::data(value, own.attributes)),
                None if self.can_add(vm, key) => {
                    self.add(vm, key, Property::data(value, Attributes::ALL))
                }
                None => return Ok(false),
            }
            return Ok(true);
        }
        match receiver.get_own_property(vm, key)? {
            Some(existing) if !existing.is_writable() => Ok(false),
            Some(_) => receiver.define_own_property(
                vm,
                key,
                Descriptor { value: Some(value), ..Descriptor::default() },
            ),
            None => receiver.define_own_property(vm, key, Property::data(value, Attributes::ALL)),
        }
    }
}
