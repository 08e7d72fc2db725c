//! Percent-encoding: the URI functions, `escape` and `unescape`.

use isocov_vm::{Args, Chars, JsResult, StringBuilder, Value, Vm};

/// A set of ASCII characters.
#[derive(Clone, Copy)]
struct AsciiSet(u128);

impl AsciiSet {
    const EMPTY: AsciiSet = AsciiSet(0);
    const WORD: AsciiSet =
        AsciiSet::EMPTY.and(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");

    const fn and(self, characters: &[u8]) -> AsciiSet {
        match characters {
            [] => self,
            [first, rest @ ..] => AsciiSet(self.0 | 1 << *first).and(rest),
        }
    }

    #[inline]
    fn contains(self, unit: u16) -> bool {
        unit < 128 && self.0 >> unit & 1 == 1
    }
}

const DELIMITERS: &[u8] = b";/?:@&=+$,#";
const UNRESERVED: AsciiSet = AsciiSet::WORD.and(b"-.!~*'()");

/// Copies the argument, except that `convert` takes over at each unit that is not `plain`. It
/// returns how many units it has consumed, or `None` if they are malformed.
#[inline]
fn transcode(
    vm: &mut Vm,
    args: Args,
    is_plain: impl Fn(u16) -> bool,
    convert: impl Fn(Chars<'_>, &mut StringBuilder) -> Option<usize>,
) -> JsResult<Value> {
    let string = args.get(0).to_string(vm)?;
    let (mut rest, mut output) = (string.chars(vm), StringBuilder::default());
    while let Some(special) = rest.iter().position(|unit| !is_plain(unit)) {
        if output.is_empty() {
            output = StringBuilder::with_capacity(rest.len() * 2);
        }
        output.push_chars(rest.slice(0..special));
        let consumed = convert(rest.slice(special..rest.len()), &mut output);
        rest = rest
            .slice(special + consumed.ok_or_else(|| vm.uri_error("URI malformed"))?..rest.len());
    }
    if output.is_empty() {
        return Ok(string.into());
    }
    output.push_chars(rest);
    Ok(output.finish(vm)?.into())
}

fn hex_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)])
}

fn push_escaped(output: &mut StringBuilder, byte: u8) {
    let [high, low] = hex_digits(byte);
    output.push_chars(Chars::Latin1(&[b'%', high, low]));
}

/// The value of `count` hexadecimal digits after `prefix`, which must be at `start`.
fn read_hex(chars: Chars<'_>, start: usize, prefix: u8, count: usize) -> Option<u16> {
    chars.get(start).filter(|&unit| unit == u16::from(prefix))?;
    (1..=count).try_fold(0, |value, offset| {
        let digit = char::from_u32(chars.get(start + offset)?.into())?.to_digit(16)?;
        Some(value << 4 | digit as u16)
    })
}

/// <https://tc39.es/ecma262/#sec-encode>
fn encode(vm: &mut Vm, args: Args, kept: AsciiSet) -> JsResult<Value> {
    transcode(
        vm,
        args,
        |unit| kept.contains(unit),
        |chars, output| {
            let (code_point, width) = chars.code_point_at(0);
            char::from_u32(code_point)?
                .encode_utf8(&mut [0; 4])
                .bytes()
                .for_each(|byte| push_escaped(output, byte));
            Some(width)
        },
    )
}

/// <https://tc39.es/ecma262/#sec-decode>
fn decode(vm: &mut Vm, args: Args, left_escaped: AsciiSet) -> JsResult<Value> {
    transcode(
        vm,
        args,
        |unit| unit != u16::from(b'%'),
        |chars, output| {
            let first = read_hex(chars, 0, b'%', 2)?;
            let mut buffer = [first as u8; 4];
            let bytes = buffer.get_mut(..(first as u8).leading_ones().max(1) as usize)?;
            for (index, byte) in bytes.iter_mut().enumerate().skip(1) {
                *byte = read_hex(chars, index * 3, b'%', 2)? as u8;
            }
            if left_escaped.contains(first) {
                output.push_chars(chars.slice(0..3));
            } else {
                output.push_str(str::from_utf8(bytes).ok()?);
            }
            Some(bytes.len() * 3)
        },
    )
}

pub(super) fn encode_uri(vm: &mut Vm, args: Args) -> JsResult<Value> {
    encode(vm, args, const { UNRESERVED.and(DELIMITERS) })
}

pub(super) fn encode_uri_component(vm: &mut Vm, args: Args) -> JsResult<Value> {
    encode(vm, args, UNRESERVED)
}

pub(super) fn decode_uri(vm: &mut Vm, args: Args) -> JsResult<Value> {
    decode(vm, args, const { AsciiSet::EMPTY.and(DELIMITERS) })
}

pub(super) fn decode_uri_component(vm: &mut Vm, args: Args) -> JsResult<Value> {
    decode(vm, args, AsciiSet::EMPTY)
}

/// <https://tc39.es/ecma262/#sec-escape-string>
pub(super) fn escape(vm: &mut Vm, args: Args) -> JsResult<Value> {
    const KEPT: AsciiSet = AsciiSet::WORD.and(b"@*+-./");
    transcode(
        vm,
        args,
        |unit| KEPT.contains(unit),
        |chars, output| {
            match chars.at(0).to_be_bytes() {
                [0, byte] => push_escaped(output, byte),
                bytes => {
                    output.push_str("%u");
                    output.push_chars(Chars::Latin1(bytes.map(hex_digits).as_flattened()));
                }
            }
            Some(1)
        },
    )
}

/// <https://tc39.es/ecma262/#sec-unescape-string>
pub(super) fn unescape(vm: &mut Vm, args: Args) -> JsResult<Value> {
    transcode(
        vm,
        args,
        |unit| unit != u16::from(b'%'),
        |chars, output| {
            let (unit, consumed) = match (read_hex(chars, 1, b'u', 4), read_hex(chars, 0, b'%', 2))
            {
                (Some(unit), _) => (unit, 6),
                (_, Some(unit)) => (unit, 3),
                _ => (chars.at(0), 1),
            };
            output.push_unit(unit);
            Some(consumed)
        },
    )
}
