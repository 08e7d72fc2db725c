//! <https://tc39.es/ecma262/#sec-array-iterator-objects>

use std::cell::Cell;

use isocov_vm::{
    Array, Blueprint, BuiltinIterator, Class, Field, Instance, Intrinsic, JsResult, Member, Object,
    Stepper, TypedArray, Value, Vm, builtin_next, traced, untraced,
};

use super::ArrayLike;

pub static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::method("next", 0, builtin_next::<ArrayIterator>),
    Member::to_string_tag(ArrayIterator::NAME),
])
.inheriting(&crate::iterator::PROTOTYPE);

/// What an iterator over a collection gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yield {
    Keys,
    Values,
    Entries,
}

untraced!(Yield);

impl Yield {
    #[inline(always)]
    pub(crate) fn select(self, vm: &Vm, key: Value, value: Value) -> Value {
        match self {
            Yield::Keys => key,
            Yield::Values => value,
            Yield::Entries => Array::new(vm, &[key, value]).into(),
        }
    }
}

traced! {
    struct ArrayIterator {
        /// `None` once it has finished.
        source: Field<Option<Object>>,
        next: Cell<u64>,
        yields: Yield,
    }
}

impl Class for ArrayIterator {
    const NAME: &'static str = "Array Iterator";
    const STEPPER: Option<Stepper> = Some(Stepper::of::<Self>());
}

/// <https://tc39.es/ecma262/#sec-createarrayiterator>
pub(crate) fn create(vm: &Vm, source: Object, yields: Yield) -> Value {
    let iterator = ArrayIterator { source: Field::new(Some(source)), next: Cell::new(0), yields };
    Instance::new(vm, vm.intrinsic(Intrinsic::ArrayIteratorPrototype), iterator).into()
}

impl BuiltinIterator for ArrayIterator {
    fn step(vm: &mut Vm, iterator: Instance<Self>) -> JsResult<Option<Value>> {
        let Some(object) = iterator.source.get() else { return Ok(None) };
        let index = iterator.next.get();
        let length = match object.downcast::<TypedArray>().map(|typed| typed.length()) {
            Some(Some(length)) => length as u64,
            Some(None) => {
                return Err(vm.type_error(
                    "Cannot perform Array Iterator.prototype.next on a detached ArrayBuffer",
                ));
            }
            None => object.length_of_array_like(vm)?,
        };
        if index >= length {
            iterator.source.set(vm, None);
            return Ok(None);
        }
        iterator.next.set(index + 1);
        if iterator.yields == Yield::Keys {
            return Ok(Some(index.into()));
        }
        let value = ArrayLike { object, length }.get(vm, index)?;
        Ok(Some(iterator.yields.select(vm, index.into(), value)))
    }
}
