//! `TextEncoder` and `TextDecoder` for UTF-8, `atob` and `btoa`.

use std::cell::{Cell, RefCell};

use isocov_builtins::binary::{DataView, decode_base64, uint8_array};
use isocov_vm::{
    Args, ArrayBuffer, Attributes, Blueprint, Chars, Class, ElementType, Instance, Intrinsic,
    JsResult, JsString, Member, Object, Throw, TypedArray, Value, Vm, atom, traced,
};

use crate::errors::{coded, expect_string, invalid_argument, type_error};

const LABELS: [&str; 6] =
    ["utf-8", "utf8", "unicode-1-1-utf-8", "unicode11utf8", "unicode20utf8", "x-unicode20utf8"];

pub static GLOBALS: &[Member] = &[
    Member::method("atob", 1, atob).with(Attributes::ALL),
    Member::method("btoa", 1, btoa).with(Attributes::ALL),
    Member::object("TextDecoder", &DECODER),
    Member::object("TextEncoder", &ENCODER),
];

const ENCODING: Member = Member::getter("encoding", |vm, _| Ok(vm.string(LABELS[0]).into()));

static ENCODER: Blueprint =
    Blueprint::constructor("TextEncoder", 0, new_encoder, Some(&ENCODER_PROTOTYPE), &[]);
static ENCODER_PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&ENCODER),
    ENCODING,
    Member::method("encode", 0, encode),
    Member::method("encodeInto", 2, encode_into),
    Member::to_string_tag("TextEncoder"),
]);

static DECODER: Blueprint =
    Blueprint::constructor("TextDecoder", 0, new_decoder, Some(&DECODER_PROTOTYPE), &[]);
static DECODER_PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&DECODER),
    ENCODING,
    Member::getter("fatal", |vm, args| {
        Ok(args.this_instance::<Decoder>(vm, "fatal")?.is_fatal.into())
    }),
    Member::getter("ignoreBOM", |vm, args| {
        Ok(args.this_instance::<Decoder>(vm, "ignoreBOM")?.keeps_bom.into())
    }),
    Member::method("decode", 0, decode),
    Member::to_string_tag(Decoder::NAME),
]);

fn new_encoder(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let prototype =
        args.require_new(vm, "TextEncoder")?.prototype_for_instance(vm, &ENCODER_PROTOTYPE)?;
    Ok(Object::with_prototype(vm, prototype).into())
}

fn encode(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = args.get(0).defined().map_or(Ok(JsString::EMPTY), |input| input.to_string(vm))?;
    vm.check_room(string.len())?;
    Ok(uint8_array(vm, string.to_text(vm).into_bytes()).into())
}

fn encode_into(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = expect_string(vm, "src", args.get(0))?;
    let view = (args
        .get(1)
        .downcast::<TypedArray>()
        .filter(|view| view.element == ElementType::Uint8))
    .ok_or_else(|| invalid_argument(vm, "dest", "an instance of Uint8Array", args.get(1)))?;
    let bytes = &mut view.buffer.bytes_mut(vm)[view.byte_range()];
    let (mut read, mut written) = (0, 0);
    for decoded in char::decode_utf16(string.chars(vm).iter()) {
        let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
        let Some(place) = bytes.get_mut(written..written + character.len_utf8()) else { break };
        written += character.encode_utf8(place).len();
        read += character.len_utf16();
    }
    let result = Object::new(vm);
    result.init(vm, "read", read);
    result.init(vm, "written", written);
    Ok(result.into())
}

traced! {
    #[derive(Default)]
    struct Decoder {
        is_fatal: bool,
        keeps_bom: bool,
        /// Whether the current stream has given any text.
        has_begun: Cell<bool>,
        /// The start of a character, with which the last chunk ended.
        unfinished: RefCell<Vec<u8>>,
    }
}

impl Class for Decoder {
    const NAME: &'static str = "TextDecoder";
}

fn option(vm: &mut Vm, options: Value, key: &str) -> JsResult<bool> {
    match options.as_object() {
        Some(options) => Ok(options.get(vm, key)?.to_boolean()),
        None if options.is_nullish() => Ok(false),
        None => Err(invalid_argument(vm, "options", "of type object", options)),
    }
}

fn new_decoder(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let prototype =
        args.require_new(vm, Decoder::NAME)?.prototype_for_instance(vm, &DECODER_PROTOTYPE)?;
    if let Some(label) = args.get(0).defined() {
        let label = label.to_string(vm)?.to_text(vm);
        if !LABELS.iter().any(|known| known.eq_ignore_ascii_case(label.trim_ascii())) {
            let message = format!("The \"{label}\" encoding is not supported");
            return Err(coded(
                vm,
                Intrinsic::RangeErrorPrototype,
                "ERR_ENCODING_NOT_SUPPORTED",
                message,
            ));
        }
    }
    let (is_fatal, keeps_bom) =
        (option(vm, args.get(1), "fatal")?, option(vm, args.get(1), "ignoreBOM")?);
    Ok(Instance::new(vm, prototype, Decoder { is_fatal, keeps_bom, ..Decoder::default() }).into())
}

/// The buffer behind any source of bytes, and the part of it that is meant.
fn byte_source(value: Value) -> Option<(Instance<ArrayBuffer>, std::ops::Range<usize>)> {
    let of_buffer = |buffer: Instance<ArrayBuffer>| (buffer, 0..buffer.byte_length());
    let of_array = |view: Instance<TypedArray>| (view.buffer, view.byte_range());
    let of_view = |view: Instance<DataView>| (view.buffer, view.byte_range().unwrap_or_default());
    (value.downcast().map(of_array))
        .or(value.downcast().map(of_buffer))
        .or(value.downcast().map(of_view))
}

/// How many bytes at the end start a character that they do not finish.
fn unfinished_length(bytes: &[u8]) -> usize {
    let last = bytes[bytes.len().saturating_sub(3)..].utf8_chunks().last();
    let tail = last.map(|chunk| chunk.invalid()).unwrap_or_default();
    if str::from_utf8(tail).is_err_and(|error| error.error_len().is_none()) {
        tail.len()
    } else {
        0
    }
}

fn decode(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let decoder = args.this_instance::<Decoder>(vm, "decode")?;
    let is_streaming = option(vm, args.get(1), "stream")?;
    let mut bytes = decoder.unfinished.take();
    if let Some(input) = args.get(0).defined() {
        let expected = "an instance of ArrayBuffer or ArrayBufferView";
        let (buffer, range) =
            byte_source(input).ok_or_else(|| invalid_argument(vm, "input", expected, input))?;
        if range.len() > JsString::MAX_LENGTH - bytes.len() {
            return Err(vm.range_error("Invalid string length"));
        }
        bytes.extend(&buffer.bytes(vm)[range]);
    }
    if is_streaming {
        decoder.unfinished.replace(bytes.split_off(bytes.len() - unfinished_length(&bytes)));
    }
    let had_begun = decoder.has_begun.get();
    decoder.has_begun.set(is_streaming && (had_begun || !bytes.is_empty()));
    let text = match String::from_utf8(bytes) {
        Ok(text) => text,
        Err(_) if decoder.is_fatal => {
            let message = "The encoded data was not valid for encoding utf-8";
            return Err(type_error(vm, "ERR_ENCODING_INVALID_ENCODED_DATA", message));
        }
        Err(invalid) => String::from_utf8_lossy(invalid.as_bytes()).into_owned(),
    };
    let without_bom = text.strip_prefix('\u{FEFF}').filter(|_| !had_begun && !decoder.keeps_bom);
    Ok(vm.string(without_bom.unwrap_or(&text)).into())
}

/// It has the name and the code of the `DOMException` that Node throws.
fn invalid_character(vm: &Vm) -> Throw {
    let error = vm.new_error(Intrinsic::ErrorPrototype, "Invalid character");
    error.init(vm, atom::NAME, vm.string("InvalidCharacterError"));
    error.init(vm, "code", 5);
    vm.throw(error)
}

fn input(vm: &mut Vm, args: Args) -> JsResult<JsString> {
    if args.is_empty() {
        return Err(type_error(vm, "ERR_MISSING_ARGS", "The \"input\" argument must be specified"));
    }
    args.get(0).to_string(vm)
}

fn atob(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let bytes = decode_base64(input(vm, args)?.chars(vm)).ok_or_else(|| invalid_character(vm))?;
    Ok(JsString::new(vm, Chars::Latin1(&bytes)).into())
}

fn btoa(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let bytes: Result<Vec<_>, _> = input(vm, args)?.chars(vm).iter().map(u8::try_from).collect();
    let text = data_encoding::BASE64.encode(&bytes.map_err(|_| invalid_character(vm))?);
    if text.len() > JsString::MAX_LENGTH {
        return Err(vm.range_error("Invalid string length"));
    }
    Ok(vm.string(&text).into())
}
