//! <https://tc39.es/ecma262/#sec-boolean-objects>

use isocov_vm::{Args, Blueprint, JsResult, Member, Object, Value, Vm};

use crate::primitive::{this_primitive, wrap_if_constructed};

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "Boolean",
    1,
    |vm, args| wrap_if_constructed(vm, args, &PROTOTYPE, args.get(0).to_boolean().into()),
    Some(&PROTOTYPE),
    &[],
);

pub static PROTOTYPE: Blueprint = Blueprint::custom(
    |vm, realm, _| Object::wrap(vm, realm.intrinsic(vm, &crate::object::PROTOTYPE), Value::FALSE),
    &[
        Member::constructor(&CONSTRUCTOR),
        Member::method("toString", 0, |vm, args| {
            Ok(this_boolean(vm, args, "toString")?.to_string(vm)?.into())
        }),
        Member::method("valueOf", 0, |vm, args| this_boolean(vm, args, "valueOf")),
    ],
);

fn this_boolean(vm: &Vm, args: Args, method: &str) -> JsResult<Value> {
    this_primitive(vm, args, "Boolean", method, Value::as_bool).map(Value::from)
}
