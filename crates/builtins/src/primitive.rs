//! What the prototypes of booleans, numbers, symbols and BigInts have in common.

use isocov_vm::{Args, Builtin, JsResult, Object, Value, Vm};

/// The receiver, out of its wrapper if it has one, or a TypeError if `select` refuses it.
#[inline]
pub(crate) fn this_primitive<T>(
    vm: &Vm,
    args: Args,
    class: &str,
    method: &str,
    select: impl FnOnce(Value) -> Option<T>,
) -> JsResult<T> {
    select(args.this().unwrapped()).ok_or_else(|| {
        vm.type_error(format!("{class}.prototype.{method} requires that 'this' be a {class}"))
    })
}

/// The primitive for a call, and a wrapper of it for `new`.
#[inline]
pub(crate) fn wrap_if_constructed(
    vm: &mut Vm,
    args: Args,
    default: impl Into<Builtin>,
    primitive: Value,
) -> JsResult<Value> {
    let Some(new_target) = args.new_target() else { return Ok(primitive) };
    let prototype = new_target.prototype_for_instance(vm, default)?;
    Ok(Object::wrap(vm, prototype, primitive).into())
}

/// The argument of `toString` for numbers and BigInts.
#[inline]
pub(crate) fn to_radix(vm: &mut Vm, radix: Value) -> JsResult<u32> {
    match radix.defined().map_or(Ok(10), |radix| radix.to_saturated(vm))? {
        radix @ 2..=36 => Ok(radix as u32),
        _ => Err(vm.range_error("toString() radix argument must be between 2 and 36")),
    }
}
