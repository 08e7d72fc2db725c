//! `Uint8Array` to and from base64. The decoder is our own because the specification says where
//! it stops, and what it has written by then.

use data_encoding::{BASE64, BASE64_NOPAD, BASE64URL, BASE64URL_NOPAD};
use isocov_vm::{Args, Chars, JsResult, Object, Value, Vm};

use super::{Decoded, encode, encoded_text, length_for, this_bytes};

const BAD_CHARACTER: &str = "Found a character that cannot be part of a valid base64 string.";
const INCOMPLETE: &str = "The base64 input terminates with an incomplete chunk.";
const EXTRA_BITS: &str = "The base64 input terminates with non-zero padding bits.";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum LastChunk {
    #[default]
    Loose,
    Strict,
    StopBeforePartial,
}

#[derive(Clone, Copy, Default)]
struct Options {
    is_url: bool,
    last_chunk: LastChunk,
}

/// One of `choices`, of which the first is the default.
fn choice<T: Copy>(
    vm: &mut Vm,
    options: Option<Object>,
    key: &str,
    choices: &[(&str, T)],
) -> JsResult<T> {
    let given = options.map(|options| options.get(vm, key)).transpose()?;
    let Some(given) = given.and_then(Value::defined) else { return Ok(choices[0].1) };
    let text = given.as_string().map(|text| text.to_text(vm));
    let chosen = choices.iter().find(|(name, _)| text.as_deref() == Some(name));
    chosen
        .map(|it| it.1)
        .ok_or_else(|| vm.type_error(format!("Invalid option {}", given.describe_plainly(vm))))
}

/// The options, if any, and whether they ask for the alphabet of URLs.
fn read_alphabet(vm: &mut Vm, options: Value) -> JsResult<(Option<Object>, bool)> {
    if !options.is_undefined() && !options.is_object() {
        return Err(vm.type_error("The options must be an object"));
    }
    let options = options.as_object();
    Ok((options, choice(vm, options, "alphabet", &[("base64", false), ("base64url", true)])?))
}

impl Options {
    fn read(vm: &mut Vm, options: Value) -> JsResult<Options> {
        let (options, is_url) = read_alphabet(vm, options)?;
        let choices = [
            ("loose", LastChunk::Loose),
            ("strict", LastChunk::Strict),
            ("stop-before-partial", LastChunk::StopBeforePartial),
        ];
        Ok(Options { is_url, last_chunk: choice(vm, options, "lastChunkHandling", &choices)? })
    }

    fn digit(self, unit: u16) -> Option<u32> {
        Some(u32::from(match (u8::try_from(unit).ok()?, self.is_url) {
            (letter @ b'A'..=b'Z', _) => letter - b'A',
            (letter @ b'a'..=b'z', _) => letter - b'a' + 26,
            (digit @ b'0'..=b'9', _) => digit - b'0' + 52,
            (b'+', false) | (b'-', true) => 62,
            (b'/', false) | (b'_', true) => 63,
            _ => return None,
        }))
    }

    /// <https://tc39.es/ecma262/#sec-frombase64>
    fn decode(self, text: Chars<'_>, limit: usize) -> Decoded {
        let mut decoded = Decoded::default();
        if limit > 0 {
            decoded.error = self.decode_into(text, limit, &mut decoded).err();
        }
        decoded
    }

    fn decode_into(
        self,
        text: Chars<'_>,
        limit: usize,
        out: &mut Decoded,
    ) -> Result<(), &'static str> {
        let is_blank = |unit| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_whitespace());
        let mut units = text.iter().enumerate().filter(|&(_, unit)| !is_blank(unit));
        let (mut bits, mut digits, mut pads) = (0_u32, 0, 0);
        for (index, unit) in units.by_ref() {
            if unit == u16::from(b'=') {
                pads = 1;
                break;
            }
            let digit = self.digit(unit).ok_or(BAD_CHARACTER)?;
            if digits > limit - out.bytes.len() {
                return Ok(());
            }
            (bits, digits) = (bits << 6 | digit, digits + 1);
            if digits == 4 {
                out.bytes.extend(&bits.to_be_bytes()[1..]);
                (bits, digits, out.read) = (0, 0, index + 1);
                if out.bytes.len() == limit {
                    return Ok(());
                }
            }
        }
        for (_, unit) in units {
            pads += 1;
            if unit != u16::from(b'=') {
                return Err(BAD_CHARACTER);
            }
        }
        match (digits, pads, self.last_chunk) {
            (0, 0, _) | (2 | 3, 0, LastChunk::Loose) | (2, 2, _) | (3, 1, _) => {}
            (_, 0, LastChunk::StopBeforePartial) | (2, 1, LastChunk::StopBeforePartial) => {
                return Ok(());
            }
            (_, 0, _) | (2, 1, _) => return Err(INCOMPLETE),
            _ => return Err(BAD_CHARACTER),
        }
        let last = (bits << (6 * (4 - digits))).to_be_bytes();
        let (bytes, spare) = last[1..].split_at(digits.saturating_sub(1));
        if self.last_chunk == LastChunk::Strict && spare[0] != 0 {
            return Err(EXTRA_BITS);
        }
        out.bytes.extend(bytes);
        out.read = text.len();
        Ok(())
    }
}

/// <https://infra.spec.whatwg.org/#forgiving-base64-decode>
pub fn decode_base64(text: Chars<'_>) -> Option<Vec<u8>> {
    let decoded = Options::default().decode(text, usize::MAX);
    decoded.error.is_none().then_some(decoded.bytes)
}

pub(super) fn from_base64(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let text = encoded_text(vm, args)?;
    Options::read(vm, args.get(1))?.decode(text.chars(vm), usize::MAX).into_array(vm)
}

pub(super) fn set_from_base64(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (view, text) = (this_bytes(vm, args, "setFromBase64")?, encoded_text(vm, args)?);
    let options = Options::read(vm, args.get(1))?;
    options.decode(text.chars(vm), length_for(vm, view, "setFromBase64")?).write_to(vm, view)
}

pub(super) fn to_base64(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let view = this_bytes(vm, args, "toBase64")?;
    let (options, is_url) = read_alphabet(vm, args.get(0))?;
    let omits_padding = options.map(|options| options.get(vm, "omitPadding")).transpose()?;
    let encoding = match (is_url, omits_padding.is_some_and(Value::to_boolean)) {
        (false, false) => &BASE64,
        (false, true) => &BASE64_NOPAD,
        (true, false) => &BASE64URL,
        (true, true) => &BASE64URL_NOPAD,
    };
    encode(vm, view, encoding, "toBase64")
}
