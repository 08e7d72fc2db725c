//! An object with a length, and its elements by the quickest way that has the specified effects.

use isocov_vm::{Args, Array, Field, JsResult, Object, Throw, TypedArray, Value, Vm, atom};

/// What tells the methods of arrays from their namesakes on typed arrays.
pub(crate) trait Family {
    /// Whether a callback is spared the indices that have no property.
    const SKIPS_HOLES: bool;

    /// Checks the receiver of `method` and reads its length.
    fn open(vm: &mut Vm, args: Args, method: &'static str) -> JsResult<ArrayLike>;
}

/// The methods of `Array.prototype`.
pub(super) struct Arrays;

impl Family for Arrays {
    const SKIPS_HOLES: bool = true;

    #[inline(always)]
    fn open(vm: &mut Vm, args: Args, method: &'static str) -> JsResult<ArrayLike> {
        match args.this().as_array() {
            Some(array) => Ok(ArrayLike { object: *array, length: array.length().into() }),
            None => open_other(vm, args.this(), method),
        }
    }
}

#[inline(never)]
fn open_other(vm: &mut Vm, this: Value, method: &str) -> JsResult<ArrayLike> {
    if this.is_nullish() {
        return Err(vm.type_error(format!("Array.prototype.{method} called on null or undefined")));
    }
    let object = this.to_object(vm)?;
    ArrayLike::of(vm, object)
}

/// An object, and the length that it had when an algorithm began.
///
/// Every access that leaves dense storage polls, so loops over a huge length can be interrupted.
#[derive(Clone, Copy)]
pub(crate) struct ArrayLike {
    pub object: Object,
    pub length: u64,
}

impl ArrayLike {
    #[inline]
    pub fn of(vm: &mut Vm, object: Object) -> JsResult<Self> {
        Ok(ArrayLike { object, length: object.length_of_array_like(vm)? })
    }

    /// The array, if this is one and its length has not changed.
    #[inline(always)]
    pub(super) fn unchanged(self) -> Option<Array> {
        self.object.as_array().filter(|array| u64::from(array.length()) == self.length)
    }

    #[inline(always)]
    pub fn get(self, vm: &mut Vm, index: u64) -> JsResult<Value> {
        self.object
            .dense_element(index as usize)
            .map_or_else(|| get_slowly(vm, self.object, index), Ok)
    }

    /// HasProperty, then Get.
    #[inline(always)]
    pub fn present(self, vm: &mut Vm, index: u64) -> JsResult<Option<Value>> {
        match self.object.dense_element(index as usize) {
            None => present_slowly(vm, self.object, index),
            found => Ok(found),
        }
    }

    /// The element that a callback of family `F` is given, if any.
    #[inline(always)]
    pub(super) fn visited<F: Family>(self, vm: &mut Vm, index: u64) -> JsResult<Option<Value>> {
        if F::SKIPS_HOLES { self.present(vm, index) } else { self.get(vm, index).map(Some) }
    }

    /// Sets the element, or deletes it for `None`.
    #[inline]
    pub(super) fn put(self, vm: &mut Vm, index: u64, value: Option<Value>) -> JsResult<()> {
        match value {
            Some(value) if store_densely(vm, self.object, index, value) => return Ok(()),
            Some(value) => self.object.set(vm, index, value)?,
            None => self.object.delete(vm, index)?,
        }
        vm.poll()
    }

    /// Moves `count` elements and holes. Where the two runs overlap, each is read before it is overwritten.
    pub(super) fn shift_run(
        self,
        vm: &mut Vm,
        from: u64,
        to: u64,
        count: u64,
        is_backwards: bool,
    ) -> JsResult<()> {
        for step in 0..count {
            let offset = if is_backwards { count - 1 - step } else { step };
            let value = self.present(vm, from + offset)?;
            self.put(vm, to + offset, value)?;
        }
        Ok(())
    }
}

#[inline(never)]
fn get_slowly(vm: &mut Vm, object: Object, index: u64) -> JsResult<Value> {
    vm.poll()?;
    match object.downcast::<TypedArray>() {
        Some(typed) => Ok(typed.get_element(vm, index as usize).into()),
        None => object.get(vm, index),
    }
}

#[inline(never)]
fn present_slowly(vm: &mut Vm, object: Object, index: u64) -> JsResult<Option<Value>> {
    vm.poll()?;
    if let Some(typed) = object.downcast::<TypedArray>() {
        return Ok(typed.get_element(vm, index as usize));
    }
    if object.as_array().is_some_and(|array| array.dense(vm).is_some()) {
        return Ok(object.dense_element(index as usize));
    }
    object.has_property(vm, index)?.then(|| object.get(vm, index)).transpose()
}

/// Stores where setting and defining come to the same thing, and otherwise says no.
#[inline(always)]
fn store_densely(vm: &Vm, object: Object, index: u64, value: Value) -> bool {
    let Some(array) = object.as_array() else { return false };
    if index == u64::from(array.length()) {
        return array.try_push(vm, value);
    }
    let field = array.dense_mut(vm).and_then(|fields| fields.get(index as usize));
    field.map(|field| field.set(vm, value)).is_some()
}

/// <https://tc39.es/ecma262/#sec-createdatapropertyorthrow>
#[inline(always)]
pub(super) fn define_element(
    vm: &mut Vm,
    object: Object,
    index: u64,
    value: Value,
) -> JsResult<()> {
    if store_densely(vm, object, index, value) {
        Ok(())
    } else {
        define_slowly(vm, object, index, value)
    }
}

#[inline(never)]
fn define_slowly(vm: &mut Vm, object: Object, index: u64, value: Value) -> JsResult<()> {
    object.create_data_property(vm, index, value)
}

pub(super) fn set_length(vm: &mut Vm, object: Object, length: u64) -> JsResult<()> {
    let is_settled =
        |array: Array| u64::from(array.length()) == length && array.dense_mut(vm).is_some();
    if object.as_array().is_some_and(is_settled) {
        Ok(())
    } else {
        object.set(vm, atom::LENGTH, length)
    }
}

/// A dense element as Get reads it.
#[inline(always)]
pub(super) fn read(field: &Field<Value>) -> Value {
    field.get().present().into()
}

#[cold]
pub(super) fn too_long(vm: &Vm) -> Throw {
    vm.type_error("Invalid array length")
}
