//! Objects with internal slots, which are a Rust value.

use std::any::TypeId;

use isocov_heap::{Field, Gc, Layout, Space, Trace, Tracer};

use super::object::{Object, ObjectCell, Slot};
use super::{Kind, identity, reference};
use crate::shape::{Room, Shape};
use crate::{Attributes, Exotic, PropertyKey, Stepper, TypedArray, Value, Values, Vm};

/// The internal slots of a kind of object. Define the type with `traced!`, and use `Field` or
/// `Traced` for references that change.
pub trait Class: Trace + 'static {
    const NAME: &'static str;
    /// The internal methods, if they are not the ordinary ones.
    const EXOTIC: Option<&'static dyn Exotic> = None;
    /// For a built-in iterator, `Some(Stepper::of::<Self>())`: loops then need no result objects.
    const STEPPER: Option<Stepper> = None;

    /// Whether this object has [[Call]], which `EXOTIC` then provides.
    fn is_callable(&self) -> bool {
        false
    }
}

struct ClassInfo {
    type_id: TypeId,
    name: &'static str,
    exotic: Option<&'static dyn Exotic>,
    stepper: Option<Stepper>,
}

#[repr(C)]
pub struct InstanceCell<T> {
    object: ObjectCell,
    class: &'static ClassInfo,
    data: T,
}

impl<T: Trace> Trace for InstanceCell<T> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.object.overflow.trace(tracer);
        self.object.elements.trace(tracer);
        self.data.trace(tracer);
    }
}

/// An object of a [`Class`]. It derefs to its internal slots.
#[repr(transparent)]
pub struct Instance<T>(Gc<InstanceCell<T>>);

reference!(Instance<T>);
identity!(Instance<T>);

impl<T: Class> Instance<T> {
    #[inline]
    pub fn new(vm: &Vm, prototype: impl Into<Option<Object>>, data: T) -> Self {
        let kind = match T::EXOTIC {
            None => Kind::Instance,
            Some(_) if TypeId::of::<T>() == TypeId::of::<TypedArray>() => Kind::TypedArray,
            Some(_) if data.is_callable() => Kind::CallableExotic,
            Some(_) => Kind::Exotic,
        };
        // Exotic classes differ in which keys they intercept, so they must not share shapes.
        let room =
            if T::EXOTIC.is_some() { Room::NoneFor(TypeId::of::<T>()) } else { Room::Fixed(0) };
        Instance::allocate(
            vm,
            kind,
            Shape::root(vm, prototype.into(), kind, room),
            Values::EMPTY,
            data,
        )
    }

    /// `overflow` must cover the shape's slots.
    #[inline(always)]
    fn allocate(vm: &Vm, kind: Kind, shape: Shape, overflow: Values, data: T) -> Self {
        let class = const {
            &ClassInfo {
                type_id: TypeId::of::<T>(),
                name: T::NAME,
                exotic: T::EXOTIC,
                stepper: T::STEPPER,
            }
        };
        let object = ObjectCell {
            overflow: Field::new(overflow),
            ..ObjectCell::new(kind, Layout::Typed, shape.id(vm))
        };
        // SAFETY: the cell starts with a typed header.
        Instance(unsafe { vm.allocate_typed(Space::Young, InstanceCell { object, class, data }) })
    }
}

/// Makes ordinary instances that start with one data property, and finds it again without a lookup.
#[derive(Clone, Copy)]
pub struct InstanceLayout(Shape);

impl Trace for InstanceLayout {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.0.trace(tracer);
    }
}

impl InstanceLayout {
    pub fn new(vm: &Vm, prototype: Object, name: PropertyKey, attributes: Attributes) -> Self {
        assert!(!attributes.intersects(Attributes::ACCESSOR | Attributes::DEFERRED));
        let root = Shape::root(vm, Some(prototype), Kind::Instance, Room::Fixed(0));
        InstanceLayout(root.extended(vm, &[(name, attributes)]))
    }

    #[inline]
    pub fn create<T: Class>(self, vm: &Vm, data: T, value: Value) -> Instance<T> {
        const { assert!(T::EXOTIC.is_none()) };
        Instance::allocate(
            vm,
            Kind::Instance,
            self.0,
            Values::new(vm, &[Value::HOLE, value], 2),
            data,
        )
    }

    /// The property of an object whose prototype and own keys and attributes are still these.
    #[inline(always)]
    pub fn field<'a>(self, vm: &Vm, object: &'a Object) -> Option<&'a Field<Value>> {
        (object.shape_id() == self.0.id(vm)).then(|| object.field(Slot::Overflow(1)))
    }
}

impl<T> Instance<T> {
    #[inline(always)]
    pub fn object(self) -> Object {
        // SAFETY: the cell starts with an `ObjectCell`.
        Object(unsafe { self.0.cast() })
    }
}

impl<T> std::ops::Deref for Instance<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0.data
    }
}

impl<T> From<Instance<T>> for Value {
    #[inline(always)]
    fn from(instance: Instance<T>) -> Value {
        instance.object().into()
    }
}

impl Object {
    #[inline(always)]
    fn class(self) -> Option<&'static ClassInfo> {
        let is_instance = (Kind::Instance..=Kind::CallableExotic).contains(&self.kind());
        // SAFETY: these kinds are instances, and the class lies before the data.
        is_instance.then(|| unsafe { self.0.cast::<InstanceCell<()>>() }.class)
    }

    /// The `Class::NAME` of an instance.
    pub fn class_name(self) -> Option<&'static str> {
        Some(self.class()?.name)
    }

    #[inline(always)]
    pub(crate) fn exotic(self) -> Option<&'static dyn Exotic> {
        self.class()?.exotic
    }

    #[inline(always)]
    pub(crate) fn stepper(self) -> Option<Stepper> {
        self.class()?.stepper
    }

    #[inline(always)]
    pub fn downcast<T: Class>(self) -> Option<Instance<T>> {
        // SAFETY: the type's id says so.
        (self.class()?.type_id == TypeId::of::<T>()).then(|| Instance(unsafe { self.0.cast() }))
    }

    #[inline(always)]
    pub(crate) fn as_typed_array(self) -> Option<Instance<TypedArray>> {
        // SAFETY: only that class has the kind.
        (self.kind() == Kind::TypedArray).then(|| Instance(unsafe { self.0.cast() }))
    }
}

impl Value {
    #[inline(always)]
    pub fn downcast<T: Class>(self) -> Option<Instance<T>> {
        self.as_object()?.downcast()
    }
}
