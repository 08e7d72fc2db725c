//! The bytes of a file, in place of a `Buffer`: a `Uint8Array` whose `toString` decodes.
//!
//! TypeScript reads files this way to look for a byte order mark, and takes any error to mean that
//! there is no such file.

use isocov_builtins::binary::uint8_array;
use isocov_vm::{
    Args, Blueprint, Chars, JsResult, JsString, Member, Object, TypedArray, Value, Vm,
};

use super::missing;
use crate::errors::{invalid_argument, type_error};

/// What a `Uint8Array` has too, but would answer differently, and the commonest of the rest.
const MISSING: &str = "compare() copy() equals() fill() filter() includes() indexOf() lastIndexOf() \
    map() slice() subarray() toJSON() toLocaleString() write()";

static PROTOTYPE: Blueprint = Blueprint::object(&[Member::method("toString", 3, to_string)])
    .finished_by(|vm, _, prototype| {
        let bytes = Value::from(uint8_array(vm, Vec::new())).as_object();
        prototype.ordinary_set_prototype_of(vm, bytes.and_then(|it| it.stored_prototype(vm)));
        missing::fill_in(vm, prototype, "Buffer.prototype", MISSING);
    });

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    pub fn from_value(vm: &mut Vm, name: Value) -> JsResult<Option<Encoding>> {
        if !name.to_boolean() {
            return Ok(None);
        }
        let name = name.to_string(vm)?.to_text(vm);
        match name.to_ascii_lowercase().as_str() {
            "utf8" | "utf-8" => Ok(Some(Encoding::Utf8)),
            "utf16le" | "utf-16le" | "ucs2" | "ucs-2" => Ok(Some(Encoding::Utf16)),
            "ascii" | "base64" | "base64url" | "binary" | "buffer" | "hex" | "latin1" => {
                Err(missing::error(vm, &format!("the encoding '{name}'")))
            }
            _ => Err(type_error(vm, "ERR_UNKNOWN_ENCODING", format!("Unknown encoding: {name}"))),
        }
    }

    pub fn decode(self, vm: &Vm, bytes: &[u8]) -> JsString {
        match self {
            Encoding::Utf8 => vm.string(&String::from_utf8_lossy(bytes)),
            Encoding::Utf16 => {
                let units: Vec<_> =
                    bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
                JsString::new(vm, Chars::Utf16(&units))
            }
        }
    }

    pub fn encode(self, vm: &Vm, text: JsString) -> Vec<u8> {
        match self {
            Encoding::Utf8 => text.to_text(vm).into_bytes(),
            Encoding::Utf16 => text.chars(vm).iter().flat_map(u16::to_le_bytes).collect(),
        }
    }
}

pub fn new(vm: &Vm, bytes: Vec<u8>) -> Object {
    let array = Value::from(uint8_array(vm, bytes)).as_object().expect("an array is an object");
    array.ordinary_set_prototype_of(vm, Some(vm.intrinsic(&PROTOTYPE)));
    array
}

/// <https://nodejs.org/api/buffer.html#buftostringencoding-start-end>
fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let view = args.this().downcast::<TypedArray>();
    let view =
        view.ok_or_else(|| invalid_argument(vm, "this", "an instance of Buffer", args.this()))?;
    let encoding = Encoding::from_value(vm, args.get(0))?.unwrap_or(Encoding::Utf8);
    let start = args.get(1).to_length(vm)? as usize;
    let end = args.get(2).defined().map_or(Ok(u64::MAX), |end| end.to_length(vm))? as usize;
    vm.check_room(view.byte_range().len())?;
    let bytes = view.buffer.bytes(vm)[view.byte_range()].to_vec();
    Ok(encoding.decode(vm, bytes.get(start..end.min(bytes.len())).unwrap_or_default()).into())
}
