//! JavaScript strings on the wire.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

/// A string that may hold lone surrogates, which JSON can escape and `String` cannot hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JsString {
    WellFormed(String),
    /// Code units with at least one lone surrogate among them.
    IllFormed(Vec<u16>),
}

impl JsString {
    pub fn from_utf16(units: &[u16]) -> Self {
        String::from_utf16(units).map_or_else(|_| Self::IllFormed(units.into()), Self::WellFormed)
    }

    pub fn from_latin1(bytes: &[u8]) -> Self {
        Self::WellFormed(match str::from_utf8(bytes) {
            Ok(text) if text.is_ascii() => text.into(),
            _ => bytes.iter().copied().map(char::from).collect(),
        })
    }

    pub fn to_utf16(&self) -> Vec<u16> {
        match self {
            Self::WellFormed(text) => text.encode_utf16().collect(),
            Self::IllFormed(units) => units.clone(),
        }
    }
}

impl Default for JsString {
    fn default() -> Self {
        Self::WellFormed(String::new())
    }
}

impl From<String> for JsString {
    fn from(text: String) -> Self {
        Self::WellFormed(text)
    }
}

impl From<&str> for JsString {
    fn from(text: &str) -> Self {
        Self::WellFormed(text.into())
    }
}

impl Serialize for JsString {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let units = match self {
            Self::WellFormed(text) => return output.serialize_str(text),
            Self::IllFormed(units) => units,
        };
        let mut json = String::from('"');
        for &unit in units {
            match u8::try_from(unit) {
                Ok(byte @ b' '..=b'~') if !matches!(byte, b'"' | b'\\') => json.push(byte.into()),
                _ => json += &format!("\\u{unit:04x}"),
            }
        }
        json.push('"');
        RawValue::from_string(json).map_err(ser::Error::custom)?.serialize(output)
    }
}

impl<'de> Deserialize<'de> for JsString {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        // Asked for bytes, serde_json gives WTF-8 and does not refuse lone surrogates.
        input.deserialize_bytes(Wtf8Visitor)
    }
}

struct Wtf8Visitor;

impl de::Visitor<'_> for Wtf8Visitor {
    type Value = JsString;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E: de::Error>(self, mut bytes: &[u8]) -> Result<JsString, E> {
        if let Ok(text) = str::from_utf8(bytes) {
            return Ok(text.into());
        }
        let mut units = Vec::with_capacity(bytes.len());
        while let Some(chunk) = bytes.utf8_chunks().next() {
            units.extend(chunk.valid().encode_utf16());
            bytes = match bytes[chunk.valid().len()..] {
                [] => break,
                [0xED, high, low, ref rest @ ..] => {
                    units.push(0xD000 | u16::from(high & 0x3F) << 6 | u16::from(low & 0x3F));
                    rest
                }
                _ => return Err(E::custom("invalid UTF-8")),
            };
        }
        Ok(JsString::from_utf16(&units))
    }
}
