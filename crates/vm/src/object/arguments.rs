//! Arguments objects.

use isocov_heap::{Field, Space, traced};

use crate::layout::Kind;
use crate::layout::scope::Scope;
use crate::shape::{Room, Shape};
use crate::{
    Attributes, Class, Descriptor, Exotic, Instance, Intrinsic, JsResult, Object, Property,
    PropertyKey, Realm, RootedVec, Value, Values, Vm, atom,
};

pub(crate) fn arguments_shape(vm: &Vm, realm: Realm, is_strict: bool) -> Shape {
    let prototype = realm.intrinsic(vm, Intrinsic::ObjectPrototype);
    let callee = if is_strict { Attributes::ACCESSOR } else { Attributes::HIDDEN };
    let properties = [
        (atom::LENGTH, Attributes::HIDDEN),
        (atom::CALLEE, callee),
        (atom::SYMBOL_ITERATOR, Attributes::HIDDEN),
    ];
    Shape::root(vm, Some(prototype), Kind::Arguments, Room::Fixed(3)).extended(vm, &properties)
}

/// An arguments object that aliases nothing. With a `callee` it is the sloppy kind.
///
/// <https://tc39.es/ecma262/#sec-createunmappedargumentsobject>
#[inline]
pub(crate) fn create_arguments(vm: &Vm, values: &[Value], callee: Option<Value>) -> Object {
    let realm = vm.realm();
    let shape = if callee.is_some() {
        realm.sloppy_arguments_shape(vm)
    } else {
        realm.strict_arguments_shape(vm)
    };
    let callee = callee.unwrap_or_else(|| {
        let thrower = Some(realm.intrinsic(vm, Intrinsic::ThrowTypeError));
        Property::accessor(vm, thrower, thrower, Attributes::NONE).stored
    });
    let slots = [values.len().into(), callee, realm.intrinsic(vm, Intrinsic::ArrayValues).into()];
    let object = Object::with_shape(vm, Space::Young, shape, &slots);
    object.set_elements(vm, Values::new(vm, values, values.len()));
    object
}

traced! {
    struct MappedArguments {
        scope: Scope,
        /// For each element that still aliases a parameter, the slot. The others are holes.
        slots: Values,
    }
}

impl Class for MappedArguments {
    const NAME: &'static str = "Arguments";
    const EXOTIC: Option<&'static dyn Exotic> = Some(&MappedMethods);
}

/// <https://tc39.es/ecma262/#sec-createmappedargumentsobject>
pub(crate) fn map_arguments(
    vm: &Vm,
    plain: Object,
    callee: Value,
    scope: Value,
    slots: &[Option<u32>],
) -> Object {
    let values = plain.elements();
    let slots = &slots[..slots.len().min(values.len())];
    let Some(scope) = Scope::from_value(scope).filter(|_| slots.iter().any(Option::is_some)) else {
        let shape = vm.realm().sloppy_arguments_shape(vm);
        plain.field(plain.set_shape(vm, shape).entry_at(1).slot).set(vm, callee);
        return plain;
    };
    let slots =
        RootedVec::collect(vm, slots.iter().map(|slot| slot.map_or(Value::HOLE, Value::from)))
            .into_storage();
    let object =
        Instance::new(vm, plain.stored_prototype(vm), MappedArguments { scope, slots }).object();
    let iterator = vm.intrinsic(Intrinsic::ArrayValues).into();
    for (key, value) in [
        (atom::LENGTH, values.len().into()),
        (atom::CALLEE, callee),
        (atom::SYMBOL_ITERATOR, iterator),
    ] {
        object.add(vm, key, Property::data(value, Attributes::HIDDEN));
    }
    // Aliased elements stay out of dense storage, which fast paths read without asking.
    for (index, value) in values.iter().enumerate() {
        let property = Property::data(value.get(), Attributes::ALL);
        if slots.get(index).is_some_and(|slot| !slot.get().is_hole()) {
            object.add_sparse_element(vm, index as u32, property);
        } else {
            object.add_element(vm, index as u32, property);
        }
    }
    object
}

impl Object {
    /// Whether it has a [[ParameterMap]] slot.
    pub fn is_arguments(self) -> bool {
        self.kind() == Kind::Arguments || self.downcast::<MappedArguments>().is_some()
    }
}

impl MappedArguments {
    fn parameter(&self, key: PropertyKey) -> Option<&Field<Value>> {
        let slot = self.slots.get(key.as_index()? as usize)?.get().as_int()?;
        self.scope.slots().get(slot as usize)
    }

    fn unmap(&self, vm: &Vm, key: PropertyKey) {
        if let Some(slot) = key.as_index().and_then(|index| self.slots.get(index as usize)) {
            slot.set(vm, Value::HOLE);
        }
    }
}

/// <https://tc39.es/ecma262/#sec-arguments-exotic-objects>
struct MappedMethods;

fn map_of(object: Object) -> Instance<MappedArguments> {
    object.downcast().expect("these are its methods")
}

impl Exotic for MappedMethods {
    fn intercepts(&self, _: &Vm, key: PropertyKey) -> bool {
        key.as_index().is_some()
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
    ) -> JsResult<Option<Property>> {
        let aliased = map_of(object).parameter(key).map(Field::get);
        let own = object.ordinary_get_own_property(vm, key);
        Ok(own.map(|own| Property { stored: aliased.unwrap_or(own.stored), ..own }))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        mut descriptor: Descriptor,
    ) -> JsResult<bool> {
        let map = map_of(object);
        let parameter = map.parameter(key);
        if descriptor.writable == Some(false) {
            descriptor.value = descriptor.value.or(parameter.map(Field::get));
        }
        if !object.ordinary_define_own_property(vm, key, descriptor)? {
            return Ok(false);
        }
        if let Some((parameter, value)) = parameter.zip(descriptor.value) {
            parameter.set(vm, value);
        }
        if descriptor.is_accessor() || descriptor.writable == Some(false) {
            map.unmap(vm, key);
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        let is_deleted = object.ordinary_delete(vm, key);
        if is_deleted {
            map_of(object).unmap(vm, key);
        }
        Ok(is_deleted)
    }
}
