//! The specification's operations on objects.
//!
//! <https://tc39.es/ecma262/#sec-operations-on-objects>

use super::methods::Lookup;
use crate::layout::Kind;
use crate::shape::Flags;
use crate::{
    Attributes, Descriptor, IntoKey, JsResult, Object, Property, PropertyKey, RootedVec, Throw,
    Value, Values, Vm, atom,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Integrity {
    Sealed,
    Frozen,
}

impl Object {
    /// Set, throwing if it is refused.
    #[inline]
    pub fn set(self, vm: &mut Vm, key: impl IntoKey, value: impl Into<Value>) -> JsResult<()> {
        let key = key.into_key(vm);
        if self.try_set(vm, key, value.into(), self.into())? {
            Ok(())
        } else {
            Err(self.refused_set(vm, key, self.into()))
        }
    }

    #[cold]
    pub(crate) fn refused_set(self, vm: &Vm, key: PropertyKey, receiver: Value) -> Throw {
        let (name, target) = (key.to_text(vm), receiver.describe_plainly(vm));
        let type_name = receiver.type_of().to_text(vm);
        vm.type_error(match self.lookup(vm, key) {
            Lookup::Intercepted(holder, _)
                if holder.proxy_target(vm, "set").is_ok_and(|it| it.is_some()) =>
            {
                format!("'set' on proxy: trap returned falsish for property '{name}'")
            }
            Lookup::Found(property) if property.is_accessor() => {
                format!("Cannot set property {name} of {target} which has only a getter")
            }
            Lookup::Missing if receiver.is_object() => {
                format!("Cannot add property {name}, object is not extensible")
            }
            Lookup::Missing => format!("Cannot create property '{name}' on {type_name} '{target}'"),
            _ => format!("Cannot assign to read only property '{name}' of {type_name} '{target}'"),
        })
    }

    /// <https://tc39.es/ecma262/#sec-definepropertyorthrow>
    pub fn define(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        descriptor: impl Into<Descriptor>,
    ) -> JsResult<()> {
        let key = key.into_key(vm);
        if self.define_own_property(vm, key, descriptor)? {
            return Ok(());
        }
        let name = key.to_text(vm);
        Err(vm.type_error(if self.proxy_target(vm, "defineProperty")?.is_some() {
            format!("'defineProperty' on proxy: trap returned falsish for property '{name}'")
        } else if self.is_exotic() || self.ordinary_get_own_property(vm, key).is_some() {
            format!("Cannot redefine property: {name}")
        } else {
            format!("Cannot define property {name}, object is not extensible")
        }))
    }

    /// <https://tc39.es/ecma262/#sec-createdatapropertyorthrow>
    #[inline]
    pub fn create_data_property(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        value: impl Into<Value>,
    ) -> JsResult<()> {
        let (key, value) = (key.into_key(vm), value.into());
        if vm.caches.try_define(vm, self, key, value) {
            return Ok(());
        }
        self.define(vm, key, Property::data(value, Attributes::ALL))
    }

    /// <https://tc39.es/ecma262/#sec-deletepropertyorthrow>
    pub fn delete(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<()> {
        let key = key.into_key(vm);
        if self.try_delete(vm, key)? {
            return Ok(());
        }
        let target = Value::from(self).describe_plainly(vm);
        Err(vm.type_error(format!("Cannot delete property '{}' of {target}", key.to_text(vm))))
    }

    /// <https://tc39.es/ecma262/#sec-hasownproperty>
    #[inline]
    pub fn has_own_property(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<bool> {
        Ok(self.get_own_property(vm, key)?.is_some())
    }

    /// <https://tc39.es/ecma262/#sec-lengthofarraylike>
    #[inline]
    pub fn length_of_array_like(self, vm: &mut Vm) -> JsResult<u64> {
        match self.as_array() {
            Some(array) => Ok(array.length().into()),
            None => self.get(vm, atom::LENGTH)?.to_length(vm),
        }
    }

    /// <https://tc39.es/ecma262/#sec-createlistfromarraylike>
    pub fn list_from_array_like(self, vm: &mut Vm) -> JsResult<RootedVec> {
        let length = self.length_of_array_like(vm)?;
        if length > super::elements::MOST_DENSE_ELEMENTS as u64 {
            return Err(vm.range_error("Invalid array length"));
        }
        vm.check_room(length as usize * size_of::<Value>())?;
        let mut list = RootedVec::with_capacity(vm, length as usize);
        for index in 0..length {
            let item = self.get(vm, index)?;
            list.push(vm, item);
        }
        Ok(list)
    }

    /// The enumerable names of an ordinary object with no elements, from its shape.
    /// The list is shared, and must not be changed.
    #[inline]
    pub(crate) fn cached_enumerable_names(self, vm: &Vm) -> Option<Values> {
        let shape = self.full_shape(vm);
        let has_elements = match self.as_array() {
            Some(array) => array.length() > 0,
            None => !self.elements().is_empty(),
        };
        if has_elements || self.is_exotic() || shape.has(Flags::SPARSE) {
            return None;
        }
        shape.enumerable.get().or_else(|| {
            let names = shape.with_entries(|entries| {
                let enumerable =
                    entries.filter(|entry| entry.attributes.contains(Attributes::ENUMERABLE));
                RootedVec::collect(
                    vm,
                    enumerable.filter_map(|entry| entry.key.as_name().map(Value::from)),
                )
            });
            let names = Values::new(vm, &names, names.len());
            shape.mark(Flags::CACHED_ABSENT);
            shape.enumerable.set(vm, Some(names));
            Some(names)
        })
    }

    /// The own enumerable string keys, as `Object.keys` lists them.
    pub fn enumerable_names(self, vm: &mut Vm) -> JsResult<RootedVec> {
        if let Some(names) = self.cached_enumerable_names(vm) {
            return Ok(RootedVec::collect(vm, names.as_slice().iter().copied()));
        }
        let mut names = RootedVec::new();
        for key in self.own_keys(vm)?.into_iter().filter(|key| !key.is_symbol()) {
            if self.get_own_property(vm, key)?.is_some_and(Property::is_enumerable) {
                names.push(vm, key.to_value(vm));
            }
        }
        Ok(names)
    }

    /// Visits the own enumerable properties that `wanted` accepts, with their values, in the order
    /// and with the effects of `Object.entries`, `Object.assign` and spread.
    #[inline]
    pub fn for_each_enumerable(
        self,
        vm: &mut Vm,
        wanted: impl Fn(PropertyKey) -> bool,
        mut visit: impl FnMut(&mut Vm, PropertyKey, Value) -> JsResult<()>,
    ) -> JsResult<()> {
        let shape = self.full_shape(vm);
        let is_all_in_shape = self.kind() == Kind::Object
            && self.elements().is_empty()
            && shape.is_shared_without_symbols();
        let keys = if is_all_in_shape { RootedVec::new() } else { self.own_keys(vm)? };
        for position in 0..if is_all_in_shape { shape.property_count() } else { keys.len() } {
            let entry = is_all_in_shape.then(|| shape.entry_at(position));
            let key = entry.map_or_else(|| keys[position], |entry| entry.key);
            if !wanted(key) {
                continue;
            }
            let own = match entry {
                Some(entry) if self.shape(vm) == shape => Some(self.property_at(entry)),
                _ => self.get_own_property(vm, key)?,
            };
            if let Some(own) = own.filter(|own| own.is_enumerable()) {
                let value =
                    if self.is_exotic() { self.get(vm, key)? } else { own.read(vm, self.into())? };
                visit(vm, key, value)?;
            }
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-copydataproperties>
    pub fn copy_data_properties(
        self,
        vm: &mut Vm,
        source: Value,
        excluded: &[PropertyKey],
    ) -> JsResult<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let wanted = |key| !excluded.contains(&key);
        source.to_object(vm)?.for_each_enumerable(vm, wanted, |vm, key, value| {
            self.create_data_property(vm, key, value)
        })
    }

    /// <https://tc39.es/ecma262/#sec-setintegritylevel>
    pub fn set_integrity(self, vm: &mut Vm, level: Integrity) -> JsResult<bool> {
        let is_frozen = level == Integrity::Frozen;
        if !self.is_exotic() {
            let (mut flags, mut removed) = (Flags::NOT_EXTENSIBLE, Attributes::CONFIGURABLE);
            flags.set(Flags::FIXED_LENGTH, is_frozen);
            removed.set(Attributes::WRITABLE, is_frozen);
            if !self.test_integrity(vm, level)? {
                self.restrict(vm, flags, removed);
            }
            return Ok(true);
        }
        if !self.prevent_extensions(vm)? {
            return Ok(false);
        }
        for key in self.own_keys(vm)? {
            let mut descriptor = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if is_frozen {
                let Some(current) = self.get_own_property(vm, key)? else { continue };
                descriptor.writable = (!current.is_accessor()).then_some(false);
            }
            self.define(vm, key, descriptor)?;
        }
        Ok(true)
    }

    /// <https://tc39.es/ecma262/#sec-testintegritylevel>
    pub fn test_integrity(self, vm: &mut Vm, level: Integrity) -> JsResult<bool> {
        if self.is_extensible(vm)? {
            return Ok(false);
        }
        let forbidden =
            if level == Integrity::Frozen { Attributes::HIDDEN } else { Attributes::CONFIGURABLE };
        let shape = self.shape(vm);
        // Only freezing gives an object that is no array this flag.
        if shape.has(Flags::FIXED_LENGTH)
            && (self.as_array().is_none()
                || !self.elements().attributes().intersects(Attributes::HIDDEN))
        {
            return Ok(true);
        }
        for key in self.own_keys(vm)? {
            if self.get_own_property(vm, key)?.is_some_and(|it| it.attributes.intersects(forbidden))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// <https://tc39.es/ecma262/#sec-speciesconstructor>
    pub fn species_constructor(self, vm: &mut Vm, default: Object) -> JsResult<Object> {
        let Some(constructor) = self.get(vm, atom::CONSTRUCTOR)?.defined() else {
            return Ok(default);
        };
        let constructor = constructor
            .as_object()
            .ok_or_else(|| vm.type_error("The .constructor property is not an object"))?;
        let species = constructor.get(vm, atom::SYMBOL_SPECIES)?;
        if species.is_nullish() {
            return Ok(default);
        }
        species
            .as_constructor()
            .ok_or_else(|| vm.type_error("object.constructor[Symbol.species] is not a constructor"))
    }
}

impl Value {
    /// <https://tc39.es/ecma262/#sec-getv>
    #[inline]
    pub fn get(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<Value> {
        let key = key.into_key(vm);
        match self.as_object() {
            Some(object) => object.get_for(vm, key, self),
            None => self.get_of_primitive(vm, key),
        }
    }

    fn get_of_primitive(self, vm: &mut Vm, key: PropertyKey) -> JsResult<Value> {
        if let Some(own) = self.as_string().and_then(|string| string.own_property(vm, key)) {
            return Ok(own.stored);
        }
        let Some(prototype) = self.wrapper_prototype(vm) else {
            let (base, name) = (self.describe_plainly(vm), key.to_text(vm));
            return Err(
                vm.type_error(format!("Cannot read properties of {base} (reading '{name}')"))
            );
        };
        prototype.get_for(vm, key, self)
    }

    /// <https://tc39.es/ecma262/#sec-getmethod>
    #[inline]
    pub fn get_method(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<Option<Object>> {
        let method = self.get(vm, key)?;
        if method.is_nullish() { Ok(None) } else { method.to_callable(vm).map(Some) }
    }

    /// <https://tc39.es/ecma262/#sec-invoke>
    pub fn invoke(self, vm: &mut Vm, key: impl IntoKey, arguments: &[Value]) -> JsResult<Value> {
        let method = self.get(vm, key)?;
        vm.call(method, self, arguments)
    }

    /// <https://tc39.es/ecma262/#sec-isarray>
    #[inline]
    pub fn is_array(self, vm: &Vm) -> JsResult<bool> {
        let mut next = self.as_object();
        while let Some(object) = next {
            if object.kind() == Kind::Array {
                return Ok(true);
            }
            next = object.proxy_target(vm, "IsArray")?;
        }
        Ok(false)
    }
}
