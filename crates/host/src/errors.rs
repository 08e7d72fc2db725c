//! Errors in Node's style, which carry a `code`.

use isocov_vm::{Intrinsic, JsResult, JsString, Object, Throw, Unpacked, Value, Vm};

pub fn coded(vm: &Vm, prototype: Intrinsic, code: &str, message: impl AsRef<str>) -> Throw {
    let error = vm.new_error(prototype, message.as_ref());
    error.init(vm, "code", vm.string(code));
    vm.throw(error)
}

pub fn error(vm: &Vm, code: &str, message: impl AsRef<str>) -> Throw {
    coded(vm, Intrinsic::ErrorPrototype, code, message)
}

pub fn type_error(vm: &Vm, code: &str, message: impl AsRef<str>) -> Throw {
    coded(vm, Intrinsic::TypeErrorPrototype, code, message)
}

/// A value as Node quotes it after "Received".
pub fn shown(vm: &Vm, value: Value) -> String {
    if value.is_string() { format!("'{}'", value.describe_plainly(vm)) } else { value.describe(vm) }
}

/// `expected` completes "must be", as in "of type string".
pub fn invalid_argument(vm: &Vm, name: &str, expected: &str, value: Value) -> Throw {
    let typed = |text: String| format!("type {} ({text})", value.type_of().to_text(vm));
    let received = match value.unpack() {
        Unpacked::Undefined | Unpacked::Null => value.describe(vm),
        Unpacked::Object(object) => {
            let class = object.constructor_name(vm).map(|name| name.to_text(vm));
            format!("an instance of {}", class.as_deref().unwrap_or("Object"))
        }
        _ => typed(shown(vm, value)),
    };
    let message = format!("The \"{name}\" argument must be {expected}. Received {received}");
    type_error(vm, "ERR_INVALID_ARG_TYPE", message)
}

pub fn expect_callback(vm: &Vm, value: Value) -> JsResult<Object> {
    value.as_callable().ok_or_else(|| invalid_argument(vm, "callback", "of type function", value))
}

pub fn expect_string(vm: &Vm, name: &str, value: Value) -> JsResult<JsString> {
    value.as_string().ok_or_else(|| invalid_argument(vm, name, "of type string", value))
}
