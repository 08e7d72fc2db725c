//! <https://tc39.es/ecma262/#sec-typedarray-exotic-objects>

use crate::convert::{number_to_text, parse_number};
use crate::{
    Attributes, Class, Descriptor, Exotic, Instance, JsResult, Object, Property, PropertyKey,
    RootedVec, TypedArray, Value, Vm,
};

impl Class for TypedArray {
    const NAME: &'static str = "TypedArray";
    const EXOTIC: Option<&'static dyn Exotic> = Some(&TypedArrayMethods);
}

/// The getter of `%TypedArray%.prototype.length`, which the interpreter answers without a call.
#[inline(never)]
pub fn typed_array_length(vm: &mut Vm, args: crate::Args) -> JsResult<Value> {
    Ok(args.this_instance::<TypedArray>(vm, "length")?.length().unwrap_or(0).into())
}

struct TypedArrayMethods;

fn view_of(object: Object) -> Instance<TypedArray> {
    object.as_typed_array().expect("these are its methods")
}

/// A numeric key that is no array index is out of range of any view.
fn index_of(key: PropertyKey) -> usize {
    key.as_index().map_or(usize::MAX, |index| index as usize)
}

fn is_valid(object: Object, key: PropertyKey) -> bool {
    view_of(object).length().is_some_and(|length| index_of(key) < length)
}

impl Exotic for TypedArrayMethods {
    /// <https://tc39.es/ecma262/#sec-canonicalnumericindexstring>
    fn intercepts(&self, vm: &Vm, key: PropertyKey) -> bool {
        let Some(name) = key.as_name() else { return !key.is_symbol() };
        let chars = name.chars(vm);
        let may_be_numeric =
            matches!(chars.get(0).map(u8::try_from), Some(Ok(b'0'..=b'9' | b'-' | b'I' | b'N')));
        may_be_numeric && {
            let text = chars.to_string();
            text == "-0" || text == number_to_text(parse_number(chars))
        }
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
    ) -> JsResult<Option<Property>> {
        Ok(view_of(object)
            .get_element(vm, index_of(key))
            .map(|value| Property::data(value, Attributes::ALL)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> JsResult<bool> {
        let restricts = [descriptor.configurable, descriptor.enumerable, descriptor.writable]
            .contains(&Some(false));
        if !is_valid(object, key) || restricts || descriptor.is_accessor() {
            return Ok(false);
        }
        descriptor
            .value
            .map(|value| view_of(object).set_element(vm, index_of(key), value))
            .transpose()?;
        Ok(true)
    }

    fn has_property(&self, _: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        Ok(is_valid(object, key))
    }

    fn get(&self, vm: &mut Vm, object: Object, key: PropertyKey, _: Value) -> JsResult<Value> {
        Ok(view_of(object).get_element(vm, index_of(key)).into())
    }

    fn set(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        if receiver == object.into() {
            return view_of(object).set_element(vm, index_of(key), value).map(|()| true);
        }
        if is_valid(object, key) { object.ordinary_set(vm, key, value, receiver) } else { Ok(true) }
    }

    fn delete(&self, _: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        Ok(!is_valid(object, key))
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<RootedVec<PropertyKey>> {
        object.keys_after_indices(vm, view_of(object).length().unwrap_or(0))
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        let view = view_of(object);
        let is_fixed = view.buffer.max_byte_length.is_none()
            || (view.buffer.is_shared && view.byte_end.is_some());
        if is_fixed {
            object.ordinary_prevent_extensions(vm);
        }
        Ok(is_fixed)
    }
}
