//! <https://tc39.es/ecma262/#sec-string-iterator-objects>

use std::cell::Cell;

use isocov_vm::{
    Args, Blueprint, BuiltinIterator, Class, Instance, JsResult, JsString, Member, Stepper, Value,
    Vm, builtin_next, traced,
};

static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::method("next", 0, builtin_next::<StringIterator>),
    Member::to_string_tag(StringIterator::NAME),
])
.inheriting(&crate::iterator::PROTOTYPE);

traced! {
    struct StringIterator {
        string: JsString,
        next: Cell<usize>,
    }
}

impl Class for StringIterator {
    const NAME: &'static str = "String Iterator";
    const STEPPER: Option<Stepper> = Some(Stepper::of::<Self>());
}

impl BuiltinIterator for StringIterator {
    fn step(vm: &mut Vm, iterator: Instance<Self>) -> JsResult<Option<Value>> {
        let (chars, start) = (iterator.string.chars(vm), iterator.next.get());
        Ok((start < chars.len()).then(|| {
            iterator.next.set(start + chars.code_point_at(start).1);
            JsString::new(vm, chars.slice(start..iterator.next.get())).into()
        }))
    }
}

pub(super) fn create(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = super::this_string(vm, args, "[Symbol.iterator]")?;
    Ok(Instance::new(vm, vm.intrinsic(&PROTOTYPE), StringIterator { string, next: Cell::new(0) })
        .into())
}
