//! How Rust types appear in `/json/protocol`.

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::JsString;

/// Any JSON value, kept as text so that lone surrogates and key order survive.
pub type Json = Box<RawValue>;

pub type JsonObject = serde_json::Map<String, Value>;

pub(crate) trait Wire {
    fn describe() -> Value;

    fn is_absent(&self) -> bool {
        false
    }
}

macro_rules! primitives {
    ($($name:literal: $($type:ty),*;)*) => {$($(
        impl Wire for $type {
            fn describe() -> Value {
                json!({ "type": $name })
            }
        }
    )*)*};
}

primitives! {
    "any": Json;
    "boolean": bool;
    "integer": u32, u64;
    "number": f64;
    "object": JsonObject;
    "string": String, JsString;
}

impl<T: Wire> Wire for Vec<T> {
    fn describe() -> Value {
        json!({ "type": "array", "items": T::describe() })
    }
}

impl<T: Wire> Wire for Option<T> {
    fn describe() -> Value {
        let mut description = T::describe();
        description["optional"] = true.into();
        description
    }

    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

/// `renamed` holds the field's name on the wire if that is not `name` in camel case.
pub(crate) fn field<T: Wire>(name: &str, renamed: &[&str]) -> Value {
    let mut description = T::describe();
    description["name"] =
        renamed.first().map_or_else(|| camel_case(name), |it| (*it).into()).into();
    description
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_ascii_uppercase() + &word[1..])
}

/// Reads `null` as a value, where serde would take it for a missing field.
pub(crate) fn keep_null<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(input).map(Some)
}
