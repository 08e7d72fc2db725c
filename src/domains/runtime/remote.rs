//! Values as remote objects.

use isocov_builtins::Proxy;
use isocov_builtins::collection::{Collection, Map, Set};
use isocov_protocol::JsString;
use isocov_protocol::runtime::{RemoteObject, RemoteSubtype, RemoteType};
use isocov_vm::{ArrayBuffer, Object, TypedArray, Unpacked, Value, Vm, atom, number_to_text};
use serde_json::value::{RawValue, to_raw_value};

use crate::domains::wire_string;
use crate::inspector::{Client, Group};

/// Shows values to one client, and files the handles under one group.
#[derive(Clone, Copy)]
pub struct Mirror<'a> {
    pub client: &'a Client,
    pub group: &'a Group,
}

impl Mirror<'_> {
    pub fn type_of(value: Value) -> RemoteObject {
        let kind = match value.unpack() {
            Unpacked::Undefined => RemoteType::Undefined,
            Unpacked::Boolean(_) => RemoteType::Boolean,
            Unpacked::Number(_) => RemoteType::Number,
            Unpacked::String(_) => RemoteType::String,
            Unpacked::Symbol(_) => RemoteType::Symbol,
            Unpacked::BigInt(_) => RemoteType::BigInt,
            Unpacked::Object(object) if object.is_callable() => RemoteType::Function,
            Unpacked::Null | Unpacked::Object(_) => RemoteType::Object,
        };
        RemoteObject { kind, ..RemoteObject::default() }
    }

    pub fn reflect(self, vm: &mut Vm, value: Value) -> RemoteObject {
        let mut remote = Mirror::type_of(value);
        match value.unpack() {
            Unpacked::Undefined => {}
            Unpacked::Null => {
                (remote.subtype, remote.value) =
                    (Some(RemoteSubtype::Null), Some(RawValue::NULL.to_owned()))
            }
            Unpacked::Boolean(boolean) => remote.value = to_raw_value(&boolean).ok(),
            Unpacked::String(string) => {
                remote.value = to_raw_value(&wire_string(string.chars(vm))).ok()
            }
            Unpacked::Number(number) => {
                let is_negative_zero = number == 0.0 && number.is_sign_negative();
                let text = if is_negative_zero { "-0".to_owned() } else { number_to_text(number) };
                remote.description = Some(text.as_str().into());
                if number.is_finite() && !is_negative_zero {
                    remote.value = RawValue::from_string(text).ok();
                } else {
                    remote.unserializable_value = Some(text);
                }
            }
            Unpacked::BigInt(bigint) => {
                let text = format!("{}n", *bigint);
                (remote.description, remote.unserializable_value) =
                    (Some(text.as_str().into()), Some(text));
            }
            Unpacked::Symbol(_) => remote.description = Some(value.describe_plainly(vm).into()),
            Unpacked::Object(object) => {
                let class = class_name(vm, object);
                remote.subtype = subtype(object);
                remote.description = Some(description(vm, object, &class));
                remote.class_name = Some(class.into());
            }
        }
        if value.is_object() || value.as_symbol().is_some() {
            remote.object_id = Some(self.client.handles.borrow_mut().insert(vm, value, self.group));
        }
        remote
    }
}

fn subtype(object: Object) -> Option<RemoteSubtype> {
    if object.as_array().is_some() || object.is_arguments() {
        return Some(RemoteSubtype::Array);
    }
    if object.is_error() {
        return Some(RemoteSubtype::Error);
    }
    Some(match object.class_name()? {
        "ArrayBuffer" => RemoteSubtype::ArrayBuffer,
        "DataView" => RemoteSubtype::DataView,
        "Date" => RemoteSubtype::Date,
        "Generator" => RemoteSubtype::Generator,
        "Map" => RemoteSubtype::Map,
        "Map Iterator" | "Set Iterator" => RemoteSubtype::Iterator,
        "Promise" => RemoteSubtype::Promise,
        "Proxy" => RemoteSubtype::Proxy,
        "RegExp" => RemoteSubtype::RegExp,
        "Set" => RemoteSubtype::Set,
        "TypedArray" => RemoteSubtype::TypedArray,
        "WeakMap" => RemoteSubtype::WeakMap,
        "WeakSet" => RemoteSubtype::WeakSet,
        _ => return None,
    })
}

fn class_name(vm: &Vm, object: Object) -> String {
    let tag = object
        .peek(vm, atom::SYMBOL_TO_STRING_TAG)
        .and_then(Value::as_string)
        .map(|tag| tag.to_text(vm));
    match object
        .constructor_name(vm)
        .map(|name| name.to_text(vm))
        .filter(|name| name != "Object")
        .or(tag)
    {
        _ if object.is_arguments() => "Arguments".to_owned(),
        Some(name) if subtype(object) == Some(RemoteSubtype::Iterator) => name.replace(' ', ""),
        Some(name) => name,
        None if object.is_callable() => "Function".to_owned(),
        None => "Object".to_owned(),
    }
}

fn size(object: Object) -> Option<usize> {
    let of_map = object.downcast::<Map>().map(|map| map.table().size());
    of_map.or_else(|| object.downcast::<Set>().map(|set| set.table().size()))
}

fn description(vm: &mut Vm, object: Object, class: &str) -> JsString {
    let value = Value::from(object);
    let count = if object.as_array().is_some() || object.is_arguments() {
        object.peek(vm, atom::LENGTH).and_then(Value::as_number).map(|length| length as usize)
    } else if let Some(view) = object.downcast::<TypedArray>() {
        Some(view.length().unwrap_or(0))
    } else {
        object.downcast::<ArrayBuffer>().map(|buffer| buffer.byte_length()).or_else(|| size(object))
    };
    if let Some(count) = count {
        format!("{class}({count})").into()
    } else if let Some(proxy) = object.downcast::<Proxy>() {
        format!(
            "Proxy({})",
            proxy.target().map_or_else(|| class.to_owned(), |target| class_name(vm, target))
        )
        .into()
    } else if object.is_callable() {
        wire_string(object.function_text(vm).chars(vm))
    } else if object.is_error() {
        let stack = object
            .get(vm, atom::STACK)
            .map_err(|throw| vm.take_failure(throw))
            .ok()
            .and_then(Value::as_string);
        stack
            .map_or_else(|| value.describe_plainly(vm).into(), |stack| wire_string(stack.chars(vm)))
    } else if matches!(subtype(object), Some(RemoteSubtype::RegExp | RemoteSubtype::Date)) {
        let text = value.to_string(vm).map_err(|throw| vm.take_failure(throw));
        text.map_or_else(|_| class.into(), |text| wire_string(text.chars(vm)))
    } else {
        class.into()
    }
}
