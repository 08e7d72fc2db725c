//! Values as text.

use isocov_vm::{JsResult, Value, Vm, atom};

/// A value as `console.log` shows it.
pub fn inspect(vm: &mut Vm, value: Value) -> JsResult<String> {
    match value.as_object().filter(|object| object.is_error()) {
        Some(error) => Ok(error.get(vm, atom::STACK)?.to_string(vm)?.to_text(vm)),
        None => Ok(value.describe(vm)),
    }
}
