//! Binary data: buffers, the views on them, and atomic operations.

mod atomics;
mod base64;
mod buffer;
mod copy;
mod create;
mod data_view;
mod hex;
mod order;
mod typed_array;

pub use base64::decode_base64;
pub use create::uint8_array;
pub use data_view::DataView;
use isocov_vm::{
    Args, ArrayBuffer, ElementType, Instance, JsResult, Member, Object, Throw, TypedArray, Value,
    Vm,
};

use self::create::constructor_of;

type Buffer = Instance<ArrayBuffer>;
type View = Instance<TypedArray>;

macro_rules! globals {
    ($($element:ident),*) => {
        pub(crate) static GLOBALS: &[Member] = &[
            Member::object("ArrayBuffer", &buffer::CONSTRUCTOR),
            Member::object("Atomics", &atomics::ATOMICS),
            Member::object("DataView", &data_view::CONSTRUCTOR),
            Member::object("SharedArrayBuffer", &buffer::SHARED_CONSTRUCTOR),
            $(Member::object(ElementType::$element.array_name(), constructor_of(ElementType::$element)),)*
        ];
    };
}

globals!(
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float32,
    Float64,
    BigInt64,
    BigUint64
);

#[cold]
fn detached(vm: &Vm, operation: &str) -> Throw {
    vm.type_error(format!("Cannot perform {operation} on a detached ArrayBuffer"))
}

/// ToIndex, where the RangeError is `complaint` with the value in place of `%`.
fn to_index(vm: &mut Vm, value: Value, complaint: &str) -> JsResult<usize> {
    let index = value.to_index(vm)?;
    index.ok_or_else(|| vm.range_error(complaint.replace('%', &value.describe_plainly(vm))))
}

fn relative_index(
    vm: &mut Vm,
    value: Value,
    length: usize,
    if_undefined: usize,
) -> JsResult<usize> {
    Ok(value.to_relative_index(vm, length as u64, if_undefined as u64)? as usize)
}

/// The length of a view, or the TypeError of `%TypedArray%.prototype`'s `method`.
#[inline]
fn length_for(vm: &Vm, view: View, method: &str) -> JsResult<usize> {
    view.length().ok_or_else(|| detached(vm, &format!("%TypedArray%.prototype.{method}")))
}

#[inline]
fn as_view(vm: &Vm, value: Value) -> JsResult<View> {
    value.downcast().ok_or_else(|| vm.type_error("this is not a typed array."))
}

/// The receiver and its length.
///
/// <https://tc39.es/ecma262/#sec-validatetypedarray>
#[inline]
fn this_view(vm: &Vm, args: Args, method: &str) -> JsResult<(View, usize)> {
    let view = as_view(vm, args.this())?;
    Ok((view, length_for(vm, view, method)?))
}

/// <https://tc39.es/ecma262/#sec-validateuint8array>
fn this_bytes(vm: &Vm, args: Args, method: &str) -> JsResult<View> {
    args.this().downcast().filter(|view: &View| view.element == ElementType::Uint8).ok_or_else(
        || {
            let this = args.this().describe_plainly(vm);
            vm.type_error(format!(
                "Method Uint8Array.prototype.{method} called on incompatible receiver {this}"
            ))
        },
    )
}

/// What a decoder made of the start of its input.
#[derive(Default)]
struct Decoded {
    bytes: Vec<u8>,
    read: usize,
    /// The message of the SyntaxError that stopped it.
    error: Option<&'static str>,
}

impl Decoded {
    fn into_array(self, vm: &mut Vm) -> JsResult<Value> {
        match self.error {
            Some(message) => Err(vm.syntax_error(message)),
            None => Ok(uint8_array(vm, self.bytes).into()),
        }
    }

    /// What was decoded before an error is written too.
    fn write_to(self, vm: &Vm, view: View) -> JsResult<Value> {
        view.buffer.bytes_mut(vm)[view.byte_range()][..self.bytes.len()]
            .copy_from_slice(&self.bytes);
        if let Some(message) = self.error {
            return Err(vm.syntax_error(message));
        }
        let result = Object::new(vm);
        result.init(vm, "read", self.read);
        result.init(vm, "written", self.bytes.len());
        Ok(result.into())
    }
}

fn encoded_text(vm: &Vm, args: Args) -> JsResult<isocov_vm::JsString> {
    args.get(0).as_string().ok_or_else(|| vm.type_error("input argument must be a string"))
}

fn encode(
    vm: &Vm,
    view: View,
    encoding: &data_encoding::Encoding,
    method: &str,
) -> JsResult<Value> {
    let length = encoding.encode_len(length_for(vm, view, method)?);
    if length > isocov_vm::JsString::MAX_LENGTH {
        return Err(vm.range_error("Invalid string length"));
    }
    vm.check_room(length)?;
    Ok(vm.string(&encoding.encode(&view.buffer.bytes(vm)[view.byte_range()])).into())
}
