//! Arrays: their length, and direct access to their elements for fast paths.

use isocov_heap::Field;

use super::elements::MOST_DENSE_ELEMENTS;
use crate::layout::Kind;
use crate::shape::{Flags, Room, Shape};
use crate::{
    Array, Attributes, Descriptor, JsResult, Object, Property, PropertyKey, RootedVec, Value,
    Values, Vm,
};

/// `new Array(n)` reserves its elements up to this length.
const MOST_PREALLOCATED: u32 = 1 << 25;

impl Array {
    /// An array of these values, which may include `Value::HOLE`.
    #[inline]
    pub fn new(vm: &Vm, values: &[Value]) -> Array {
        Array::from_storage(vm, Values::new(vm, values, values.len()), values.len())
    }

    /// As `new`, without copying.
    #[inline]
    pub fn from_list(vm: &Vm, list: RootedVec) -> Array {
        let length = list.len();
        Array::from_storage(vm, list.into_storage(), length)
    }

    /// Adopts `elements`, which must be holes from `length` on.
    #[inline]
    pub fn from_storage(vm: &Vm, elements: Values, length: usize) -> Array {
        Array::with_shape(vm, vm.realm().array_shape(vm), elements, length as u32, &[])
    }

    /// <https://tc39.es/ecma262/#sec-arraycreate>
    pub fn create(vm: &Vm, length: u64, prototype: Option<Object>) -> JsResult<Array> {
        let length = u32::try_from(length).map_err(|_| vm.range_error("Invalid array length"))?;
        let capacity = if length <= MOST_PREALLOCATED { length as usize } else { 0 };
        vm.check_room(capacity * size_of::<Value>())?;
        let shape = match prototype {
            Some(_) => Shape::root(vm, prototype, Kind::Array, Room::Fixed(0)),
            None => vm.realm().array_shape(vm),
        };
        Ok(Array::with_shape(vm, shape, Values::new(vm, &[], capacity), length, &[]))
    }

    /// Whether it has the current realm's `Array.prototype`, and no named property or restriction.
    #[inline]
    pub fn is_plain(self, vm: &Vm) -> bool {
        self.shape(vm) == vm.realm().array_shape(vm)
    }

    /// The elements, if they are all in dense storage and a hole means that nothing is inherited.
    /// Any script that runs may leave this out of date.
    #[inline]
    pub fn dense(&self, vm: &Vm) -> Option<&[Field<Value>]> {
        self.has_only_dense_elements(vm)
            .then(|| self.element_fields().get(..self.length() as usize))?
    }

    /// As `dense`, if the elements and the length may also be changed freely.
    #[inline]
    pub fn dense_mut(&self, vm: &Vm) -> Option<&[Field<Value>]> {
        self.accepts_dense_elements(vm)
            .then(|| self.element_fields().get(..self.length() as usize))?
    }

    /// Appends to an array for which `dense_mut` succeeds, and otherwise says no.
    #[inline]
    pub fn try_push(self, vm: &Vm, value: Value) -> bool {
        let length = self.length() as usize;
        if !self.accepts_dense_elements(vm)
            || length > self.elements().len()
            || length >= MOST_DENSE_ELEMENTS
        {
            return false;
        }
        self.reserve_elements(vm, length + 1);
        self.elements()[length].set(vm, value);
        self.store_length(length as u32 + 1);
        true
    }

    /// Appends a value or a hole to an array that no script has seen yet.
    #[inline]
    pub fn push(self, vm: &Vm, value: Value) {
        let length = self.length();
        self.reserve_elements(vm, length as usize + 1);
        self.elements()[length as usize].set(vm, value);
        self.store_length(length + 1);
    }

    /// Changes the length of an array for which `dense_mut` succeeds. New elements are holes.
    /// Says no, and does nothing, if that is too long for dense storage.
    #[inline]
    pub fn resize_dense(self, vm: &Vm, length: usize) -> bool {
        if length > MOST_DENSE_ELEMENTS {
            return false;
        }
        self.reserve_elements(vm, length);
        self.drop_dense_from(vm, length);
        self.store_length(length as u32);
        true
    }

    /// Changes the length of an array for which `dense_mut` succeeds by dropping elements from its
    /// front or adding holes there. Says no, and does nothing, where moving the rest costs no more.
    #[inline]
    pub fn try_resize_front(self, vm: &Vm, length: usize) -> bool {
        const MOST_MOVED: usize = 32;
        let (elements, old_length) = (self.elements(), self.length() as usize);
        if length == old_length
            || length.min(old_length) <= MOST_MOVED
            || length > MOST_DENSE_ELEMENTS
        {
            return false;
        }
        let resized = match length < old_length {
            true => elements.trim_front(vm, old_length - length),
            false => elements.extend_front(vm, length - old_length),
        };
        self.set_elements(vm, resized);
        self.store_length(length as u32);
        true
    }

    #[inline]
    fn drop_dense_from(self, vm: &Vm, length: usize) {
        let elements = self.elements();
        let end = elements.len().min(self.length() as usize);
        if length < end
            && elements.len() > 64
            && length < elements.len() / 4
            && elements.is_unrestricted()
        {
            self.set_elements(vm, Values::copied(vm, &elements[..length], length * 2));
        } else if let Some(dropped) = elements.get(length..end) {
            dropped.iter().for_each(|field| field.set(vm, Value::HOLE));
        }
    }

    pub(crate) fn length_property(self, vm: &Vm) -> Property {
        let is_fixed = self.shape(vm).has(Flags::FIXED_LENGTH);
        Property::data(
            self.length(),
            if is_fixed { Attributes::NONE } else { Attributes::WRITABLE },
        )
    }

    /// <https://tc39.es/ecma262/#sec-arraysetlength>
    pub(crate) fn define_length(self, vm: &mut Vm, mut descriptor: Descriptor) -> JsResult<bool> {
        let mut length = None;
        if let Some(value) = descriptor.value {
            let wrapped = value.to_uint32(vm)?;
            if f64::from(wrapped) != value.to_number(vm)? {
                return Err(vm.range_error("Invalid array length"));
            }
            (length, descriptor.value) = (Some(wrapped), Some(wrapped.into()));
        }
        if !descriptor.is_compatible_with(vm, self.length_property(vm)) {
            return Ok(false);
        }
        let reached = length.is_none_or(|length| self.change_length(vm, length));
        if descriptor.writable == Some(false) && !self.shape(vm).has(Flags::FIXED_LENGTH) {
            self.restrict(vm, Flags::FIXED_LENGTH, Attributes::NONE);
        }
        Ok(reached)
    }

    /// Stops above the last element that cannot be deleted, and says whether it got all the way.
    fn change_length(self, vm: &Vm, wanted: u32) -> bool {
        let mut length = wanted;
        if wanted < self.length()
            && (self.shape(vm).has(Flags::SPARSE) || !self.elements().is_unrestricted())
        {
            // Popping one element at a time must not list them all each time.
            let is_few = self.length() - wanted <= 16;
            let doomed =
                if is_few { (wanted..self.length()).collect() } else { self.element_indices(vm) };
            for index in doomed.into_iter().rev().take_while(|&index| index >= wanted) {
                if !self.ordinary_delete(vm, PropertyKey::index(index)) {
                    length = index + 1;
                    break;
                }
            }
        }
        self.drop_dense_from(vm, length as usize);
        self.store_length(length);
        length == wanted
    }
}

/// Makes arrays that also have a fixed list of named properties, such as match results.
#[derive(Clone, Copy)]
pub struct ArrayLayout(Shape);

impl isocov_heap::Trace for ArrayLayout {
    fn trace(&mut self, tracer: &mut isocov_heap::Tracer<'_>) {
        self.0.trace(tracer);
    }
}

impl ArrayLayout {
    pub fn new(vm: &Vm, names: &[PropertyKey]) -> Self {
        let prototype = vm.realm().array_shape(vm).prototype;
        let root = Shape::root(vm, prototype, Kind::Array, Room::Fixed(names.len() as u8));
        ArrayLayout(
            names.iter().fold(root, |shape, &name| shape.extended(vm, &[(name, Attributes::ALL)])),
        )
    }

    /// `named` has a value for each name.
    #[inline]
    pub fn create(self, vm: &Vm, elements: Values, named: &[Value]) -> Array {
        Array::with_shape(vm, self.0, elements, elements.len() as u32, named)
    }
}
