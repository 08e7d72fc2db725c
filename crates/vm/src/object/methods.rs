//! The internal methods, for any object.

use crate::{
    Attributes, Descriptor, Exotic, IntoKey, JsResult, Object, Property, PropertyKey, RootedVec,
    Value, Vm,
};

/// Where a search along the prototype chain ended.
pub(crate) enum Lookup {
    Found(Property),
    Missing,
    Intercepted(Object, &'static dyn Exotic),
}

/// Calls the exotic method if there is one. Proxies can nest without bound, hence the check.
macro_rules! exotic_or {
    ($exotic:expr, $method:ident($vm:ident $(, $argument:expr)*), $ordinary:expr) => {
        match $exotic {
            Some(exotic) => $vm.check_stack().and_then(|()| exotic.$method($vm $(, $argument)*)),
            None => $ordinary,
        }
    };
}

impl Object {
    #[inline(always)]
    pub(crate) fn interceptor(self, vm: &Vm, key: PropertyKey) -> Option<&'static dyn Exotic> {
        self.exotic().filter(|exotic| exotic.intercepts(vm, key))
    }

    /// Whether it has internal methods of its own. Arrays do not count.
    #[inline]
    pub fn is_exotic(self) -> bool {
        self.exotic().is_some()
    }

    #[inline]
    pub(crate) fn lookup(self, vm: &Vm, key: PropertyKey) -> Lookup {
        for holder in std::iter::successors(Some(self), |link| link.stored_prototype(vm)) {
            if let Some(exotic) = holder.interceptor(vm, key) {
                return Lookup::Intercepted(holder, exotic);
            }
            if let Some(property) = holder.ordinary_get_own_property(vm, key) {
                return Lookup::Found(property);
            }
        }
        Lookup::Missing
    }

    /// What `get` would give, if finding out runs no code. It is as quick as an inline cache, so
    /// fast paths use it to see that a method has not been replaced.
    #[inline]
    pub fn peek(self, vm: &Vm, key: PropertyKey) -> Option<Value> {
        vm.caches.try_load(vm, self, key).or_else(|| match self.lookup_and_cache(vm, key) {
            Lookup::Found(property) => property.value(),
            Lookup::Missing => Some(Value::UNDEFINED),
            Lookup::Intercepted(..) => None,
        })
    }

    /// <https://tc39.es/ecma262/#sec-get-o-p>
    #[inline]
    pub fn get(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<Value> {
        let key = key.into_key(vm);
        self.get_for(vm, key, self.into())
    }

    /// [[Get]]
    #[inline]
    pub fn get_for(self, vm: &mut Vm, key: PropertyKey, receiver: Value) -> JsResult<Value> {
        let known = match key.as_index() {
            Some(index) => self.dense_element(index as usize),
            None => vm.caches.try_load(vm, self, key),
        };
        known.map_or_else(|| self.get_uncached(vm, key, receiver), Ok)
    }

    #[inline(never)]
    pub(crate) fn get_uncached(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        receiver: Value,
    ) -> JsResult<Value> {
        match self.lookup_and_cache(vm, key) {
            Lookup::Found(property) => property.read(vm, receiver),
            Lookup::Missing => Ok(Value::UNDEFINED),
            Lookup::Intercepted(holder, exotic) => {
                vm.check_stack().and_then(|()| exotic.get(vm, holder, key, receiver))
            }
        }
    }

    /// [[Set]]
    pub fn try_set(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        if receiver == self.into() && vm.caches.try_set(vm, self, key, value) {
            return Ok(true);
        }
        exotic_or!(
            self.interceptor(vm, key),
            set(vm, self, key, value, receiver),
            self.ordinary_set(vm, key, value, receiver)
        )
    }

    /// Assigns a name or symbol of a dictionary with one search of it, unless that takes more care.
    #[inline]
    pub(crate) fn try_set_in_dictionary(self, vm: &Vm, key: PropertyKey, value: Value) -> bool {
        let shape = self.shape(vm);
        if !shape.is_dictionary() {
            return false;
        }
        let is_new = || {
            shape
                .prototype
                .is_none_or(|prototype| matches!(prototype.lookup(vm, key), Lookup::Missing))
        };
        match shape.find(key) {
            Some(entry) if entry.attributes == Attributes::ALL => {
                self.field(entry.slot).set(vm, value)
            }
            None if self.can_add(vm, key) && is_new() => {
                self.add_to_owned_shape(vm, key, Property::data(value, Attributes::ALL))
            }
            _ => return false,
        }
        true
    }

    /// [[HasProperty]]
    #[inline]
    pub fn has_property(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<bool> {
        let key = key.into_key(vm);
        match self.lookup(vm, key) {
            Lookup::Found(_) => Ok(true),
            Lookup::Missing => Ok(false),
            Lookup::Intercepted(holder, exotic) => {
                vm.check_stack().and_then(|()| exotic.has_property(vm, holder, key))
            }
        }
    }

    /// [[GetOwnProperty]]
    #[inline]
    pub fn get_own_property(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<Option<Property>> {
        let key = key.into_key(vm);
        exotic_or!(
            self.interceptor(vm, key),
            get_own_property(vm, self, key),
            Ok(self.ordinary_get_own_property(vm, key))
        )
    }

    /// [[DefineOwnProperty]]
    pub fn define_own_property(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        descriptor: impl Into<Descriptor>,
    ) -> JsResult<bool> {
        let descriptor = descriptor.into();
        exotic_or!(
            self.interceptor(vm, key),
            define_own_property(vm, self, key, descriptor),
            self.ordinary_define_own_property(vm, key, descriptor)
        )
    }

    /// [[Delete]]
    pub fn try_delete(self, vm: &mut Vm, key: PropertyKey) -> JsResult<bool> {
        exotic_or!(
            self.interceptor(vm, key),
            delete(vm, self, key),
            Ok(self.ordinary_delete(vm, key))
        )
    }

    /// [[OwnPropertyKeys]]
    pub fn own_keys(self, vm: &mut Vm) -> JsResult<RootedVec<PropertyKey>> {
        exotic_or!(self.exotic(), own_keys(vm, self), Ok(self.ordinary_own_keys(vm)))
    }

    /// [[GetPrototypeOf]]
    #[inline]
    pub fn get_prototype_of(self, vm: &mut Vm) -> JsResult<Option<Object>> {
        exotic_or!(self.exotic(), get_prototype_of(vm, self), Ok(self.stored_prototype(vm)))
    }

    /// [[SetPrototypeOf]]
    pub fn set_prototype_of(self, vm: &mut Vm, prototype: Option<Object>) -> JsResult<bool> {
        exotic_or!(
            self.exotic(),
            set_prototype_of(vm, self, prototype),
            Ok(self.ordinary_set_prototype_of(vm, prototype))
        )
    }

    /// [[IsExtensible]]
    pub fn is_extensible(self, vm: &mut Vm) -> JsResult<bool> {
        exotic_or!(self.exotic(), is_extensible(vm, self), Ok(self.ordinary_is_extensible(vm)))
    }

    /// [[PreventExtensions]]
    pub fn prevent_extensions(self, vm: &mut Vm) -> JsResult<bool> {
        exotic_or!(self.exotic(), prevent_extensions(vm, self), {
            self.ordinary_prevent_extensions(vm);
            Ok(true)
        })
    }

    /// For a proxy, its target, or a TypeError naming `operation` if it has been revoked.
    pub fn proxy_target(self, vm: &Vm, operation: &str) -> JsResult<Option<Object>> {
        self.exotic().map_or(Ok(None), |exotic| exotic.proxy_target(vm, self, operation))
    }
}
