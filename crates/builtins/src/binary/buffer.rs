//! `ArrayBuffer` and `SharedArrayBuffer`, which are one class with a flag.

use isocov_vm::{
    Args, ArrayBuffer, Blueprint, Collection, Heap, Instance, JsResult, Member, Throw, TypedArray,
    Value, Vm,
};

use super::{Buffer, DataView, detached, relative_index, to_index};

/// Nothing is set aside for growth, but a maximum that no machine could meet is refused.
const LARGEST_MAXIMUM: usize = 1 << 40;

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "ArrayBuffer",
    1,
    construct::<false>,
    Some(&PROTOTYPE),
    &[Member::method("isView", 1, is_view), Member::species()],
);

static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::getter("byteLength", byte_length::<false>),
    Member::method("slice", 2, slice::<false>),
    Member::getter("maxByteLength", max_byte_length::<false>),
    Member::getter("resizable", |vm, args| {
        Ok(this::<false>(vm, args, "resizable")?.max_byte_length.is_some().into())
    }),
    Member::method("resize", 1, resize::<false>),
    Member::method("transfer", 0, |vm, args| transfer(vm, args, "transfer", true)),
    Member::method("transferToFixedLength", 0, |vm, args| {
        transfer(vm, args, "transferToFixedLength", false)
    }),
    Member::getter("detached", |vm, args| {
        Ok(this::<false>(vm, args, "detached")?.is_detached().into())
    }),
    Member::to_string_tag("ArrayBuffer"),
]);

pub static SHARED_CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "SharedArrayBuffer",
    1,
    construct::<true>,
    Some(&SHARED_PROTOTYPE),
    &[Member::species()],
);

static SHARED_PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&SHARED_CONSTRUCTOR),
    Member::getter("byteLength", byte_length::<true>),
    Member::method("slice", 2, slice::<true>),
    Member::getter("maxByteLength", max_byte_length::<true>),
    Member::getter("growable", |vm, args| {
        Ok(this::<true>(vm, args, "growable")?.max_byte_length.is_some().into())
    }),
    Member::method("grow", 1, resize::<true>),
    Member::to_string_tag("SharedArrayBuffer"),
]);

const fn class_name(is_shared: bool) -> &'static str {
    if is_shared { "SharedArrayBuffer" } else { "ArrayBuffer" }
}

fn allocation_failed(vm: &Vm) -> Throw {
    vm.range_error("Array buffer allocation failed")
}

/// Running out of room for a buffer is an error that scripts can catch.
fn check_room(vm: &mut Vm, bytes: usize) -> JsResult<()> {
    // Dead buffers are charged to the heap until it is collected.
    vm.poll()?;
    if Heap::check_room(vm, bytes).is_err() {
        vm.collect(Collection::Full)?;
    }
    Heap::check_room(vm, bytes).map_err(|_| allocation_failed(vm))
}

pub(super) fn zeroes(vm: &mut Vm, length: usize) -> JsResult<Vec<u8>> {
    check_room(vm, length)?;
    bytemuck::try_zeroed_vec(length).map_err(|()| allocation_failed(vm))
}

/// An `ArrayBuffer` of the current realm.
pub(super) fn wrap(vm: &Vm, bytes: Vec<u8>, maximum: Option<usize>) -> Buffer {
    Instance::new(vm, vm.intrinsic(&PROTOTYPE), ArrayBuffer::new(vm, bytes, maximum, false))
}

fn construct<const SHARED: bool>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let new_target = args.require_new(vm, class_name(SHARED))?;
    let length = to_index(vm, args.get(0), "Array buffer allocation failed")?;
    let maximum =
        args.get(1).as_object().map(|options| options.get(vm, "maxByteLength")).transpose()?;
    let invalid = "Invalid array buffer max length";
    let maximum =
        maximum.and_then(Value::defined).map(|it| to_index(vm, it, invalid)).transpose()?;
    if maximum.is_some_and(|maximum| length > maximum) {
        return Err(vm.range_error(invalid));
    }
    let prototype = new_target
        .prototype_for_instance(vm, if SHARED { &SHARED_PROTOTYPE } else { &PROTOTYPE })?;
    if maximum > Some(LARGEST_MAXIMUM) {
        return Err(allocation_failed(vm));
    }
    let bytes = zeroes(vm, length)?;
    Ok(Instance::new(vm, prototype, ArrayBuffer::new(vm, bytes, maximum, SHARED)).into())
}

fn is_view(_: &mut Vm, args: Args) -> JsResult<Value> {
    let value = args.get(0);
    Ok((value.downcast::<TypedArray>().is_some() || value.downcast::<DataView>().is_some()).into())
}

#[cold]
fn incompatible(vm: &Vm, is_shared: bool, method: &str, receiver: Value) -> Throw {
    let (class, receiver) = (class_name(is_shared), receiver.describe_plainly(vm));
    vm.type_error(format!(
        "Method {class}.prototype.{method} called on incompatible receiver {receiver}"
    ))
}

fn checked<const SHARED: bool>(vm: &Vm, value: Value, method: &str) -> JsResult<Buffer> {
    let buffer = value.downcast().filter(|buffer: &Buffer| buffer.is_shared == SHARED);
    buffer.ok_or_else(|| incompatible(vm, SHARED, method, value))
}

fn this<const SHARED: bool>(vm: &Vm, args: Args, method: &str) -> JsResult<Buffer> {
    checked::<SHARED>(vm, args.this(), method)
}

fn attached(vm: &Vm, buffer: Buffer, method: &str) -> JsResult<Buffer> {
    if buffer.is_detached() {
        Err(detached(vm, &format!("ArrayBuffer.prototype.{method}")))
    } else {
        Ok(buffer)
    }
}

fn byte_length<const SHARED: bool>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(this::<SHARED>(vm, args, "byteLength")?.byte_length().into())
}

fn max_byte_length<const SHARED: bool>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let buffer = this::<SHARED>(vm, args, "maxByteLength")?;
    Ok(buffer
        .max_byte_length
        .filter(|_| !buffer.is_detached())
        .unwrap_or(buffer.byte_length())
        .into())
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.slice>
fn slice<const SHARED: bool>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = attached(vm, this::<SHARED>(vm, args, "slice")?, "slice")?;
    let length = source.byte_length();
    let start = relative_index(vm, args.get(0), length, 0)?;
    let count = relative_index(vm, args.get(1), length, length)?.saturating_sub(start);
    let default = vm.intrinsic(if SHARED { &SHARED_CONSTRUCTOR } else { &CONSTRUCTOR });
    let constructor = source.object().species_constructor(vm, default)?;
    let created = vm.construct(constructor, &[count.into()])?;
    let target = attached(vm, checked::<SHARED>(vm, created.into(), "slice")?, "slice")?;
    if target == source {
        return Err(vm.type_error("ArrayBuffer subclass returned this from species constructor"));
    }
    if target.byte_length() < count {
        return Err(
            vm.type_error("ArrayBuffer subclass constructor created too short an ArrayBuffer")
        );
    }
    let count = count.min(attached(vm, source, "slice")?.byte_length().saturating_sub(start));
    super::copy::copy_bytes(vm, (source, start), (target, 0), count);
    Ok(target.into())
}

/// `resize`, or `grow` for a shared buffer.
///
/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.resize>
fn resize<const SHARED: bool>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let method = if SHARED { "grow" } else { "resize" };
    let buffer = this::<SHARED>(vm, args, method)?;
    let maximum =
        buffer.max_byte_length.ok_or_else(|| incompatible(vm, SHARED, method, args.this()))?;
    let invalid = |vm: &Vm| {
        vm.range_error(format!(
            "{}.prototype.{method}: Invalid length parameter",
            class_name(SHARED)
        ))
    };
    let length = args.get(0).to_index(vm)?.ok_or_else(|| invalid(vm))?;
    check_room(vm, length.min(maximum).saturating_sub(buffer.byte_length()))?;
    attached(vm, buffer, method)?;
    if length > maximum || (SHARED && length < buffer.byte_length()) {
        return Err(invalid(vm));
    }
    buffer.resize(vm, length);
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-arraybuffercopyanddetach>
fn transfer(vm: &mut Vm, args: Args, method: &str, stays_resizable: bool) -> JsResult<Value> {
    let buffer = this::<false>(vm, args, method)?;
    let invalid = "Invalid array buffer length";
    let length =
        args.get(0).defined().map_or(Ok(buffer.byte_length()), |it| to_index(vm, it, invalid))?;
    let maximum = attached(vm, buffer, method)?.max_byte_length.filter(|_| stays_resizable);
    if maximum.is_some_and(|maximum| length > maximum) {
        return Err(vm.range_error(invalid));
    }
    check_room(vm, length.saturating_sub(buffer.byte_length()))?;
    let mut bytes = buffer.detach();
    bytes.resize(length, 0);
    bytes.shrink_to(2 * length);
    Ok(wrap(vm, bytes, maximum).into())
}
