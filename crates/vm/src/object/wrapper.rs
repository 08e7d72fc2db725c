//! Objects that wrap a primitive.

use isocov_heap::traced;

use crate::{
    Attributes, Class, Descriptor, Exotic, Instance, Intrinsic, JsResult, JsString, Object,
    Property, PropertyKey, RootedVec, Unpacked, Value, Vm, atom,
};

traced! {
    struct Wrapper {
        primitive: Value,
    }
}

impl Class for Wrapper {
    const NAME: &'static str = "Object";
}

traced! {
    struct StringWrapper {
        string: JsString,
    }
}

impl Class for StringWrapper {
    const NAME: &'static str = "String";
    const EXOTIC: Option<&'static dyn Exotic> = Some(&StringMethods);
}

impl Object {
    /// A Boolean, Number, String, Symbol or BigInt object.
    pub fn wrap(vm: &Vm, prototype: Object, primitive: Value) -> Object {
        let Some(string) = primitive.as_string() else {
            return Instance::new(vm, prototype, Wrapper { primitive }).object();
        };
        let object = Instance::new(vm, prototype, StringWrapper { string }).object();
        object.add(vm, atom::LENGTH, Property::data(string.len(), Attributes::NONE));
        object
    }
}

impl Value {
    /// The primitive in a wrapper object. Any other value is returned as it is.
    #[inline]
    pub fn unwrapped(self) -> Value {
        let string = || self.downcast::<StringWrapper>().map(|wrapper| wrapper.string.into());
        self.downcast::<Wrapper>().map(|wrapper| wrapper.primitive).or_else(string).unwrap_or(self)
    }

    /// Where a primitive's properties come from.
    #[inline]
    pub fn wrapper_prototype(self, vm: &Vm) -> Option<Object> {
        Some(vm.intrinsic(match self.unpack() {
            Unpacked::Boolean(_) => Intrinsic::BooleanPrototype,
            Unpacked::Number(_) => Intrinsic::NumberPrototype,
            Unpacked::String(_) => Intrinsic::StringPrototype,
            Unpacked::Symbol(_) => Intrinsic::SymbolPrototype,
            Unpacked::BigInt(_) => Intrinsic::BigIntPrototype,
            Unpacked::Undefined | Unpacked::Null | Unpacked::Object(_) => return None,
        }))
    }
}

impl JsString {
    #[inline]
    pub(crate) fn own_property(self, vm: &Vm, key: PropertyKey) -> Option<Property> {
        if key == atom::LENGTH {
            return Some(Property::data(self.len(), Attributes::NONE));
        }
        let index = key.as_index()? as usize;
        Some(Property::data(
            JsString::from_unit(vm, self.chars(vm).get(index)?),
            Attributes::ENUMERABLE,
        ))
    }
}

/// <https://tc39.es/ecma262/#sec-string-exotic-objects>
struct StringMethods;

fn string_of(object: Object) -> JsString {
    object.downcast::<StringWrapper>().expect("these are its methods").string
}

impl Exotic for StringMethods {
    fn intercepts(&self, _: &Vm, key: PropertyKey) -> bool {
        key.as_index().is_some()
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
    ) -> JsResult<Option<Property>> {
        Ok(string_of(object)
            .own_property(vm, key)
            .or_else(|| object.ordinary_get_own_property(vm, key)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> JsResult<bool> {
        match string_of(object).own_property(vm, key) {
            Some(current) => Ok(descriptor.is_compatible_with(vm, current)),
            None => object.ordinary_define_own_property(vm, key, descriptor),
        }
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<RootedVec<PropertyKey>> {
        object.keys_after_indices(vm, string_of(object).len())
    }
}

impl Object {
    /// The indices below `count`, then its ordinary keys.
    pub(super) fn keys_after_indices(
        self,
        vm: &Vm,
        count: usize,
    ) -> JsResult<RootedVec<PropertyKey>> {
        vm.check_room(count * size_of::<PropertyKey>())?;
        Ok(RootedVec::collect(
            vm,
            (0..count as u32).map(PropertyKey::index).chain(self.ordinary_own_keys(vm)),
        ))
    }
}
