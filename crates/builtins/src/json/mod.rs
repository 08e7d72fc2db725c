//! <https://tc39.es/ecma262/#sec-json-object>

mod parser;
mod revive;
mod serializer;
mod syntax_error;

use isocov_vm::{
    Args, Blueprint, Chars, Class, Instance, Integrity, JsResult, JsString, Member, Value, Vm,
    traced,
};

use self::serializer::Serializer;

pub static JSON: Blueprint = Blueprint::object(&[
    Member::method("parse", 2, |vm, args| {
        let text = args.get(0).to_string(vm)?;
        match args.get(1).as_callable() {
            Some(reviver) => revive::parse(vm, text, reviver),
            None => parse(vm, text),
        }
    }),
    Member::method("stringify", 3, |vm, args| {
        Ok(Serializer::new(vm, args.get(1), args.get(2))?.run(vm, args.get(0))?.into())
    }),
    Member::method("rawJSON", 1, raw_json),
    Member::method("isRawJSON", 1, |_, args| {
        Ok(args.get(0).downcast::<RawJson>().is_some().into())
    }),
    Member::to_string_tag("JSON"),
]);

/// `JSON.parse(text)`
pub fn parse(vm: &mut Vm, text: JsString) -> JsResult<Value> {
    parser::parse(vm, text, None)
}

/// `JSON.stringify(value)`, or `None` for a value that has no JSON text.
pub fn stringify(vm: &mut Vm, value: Value) -> JsResult<Option<JsString>> {
    Serializer::new(vm, Value::UNDEFINED, Value::UNDEFINED)?.run(vm, value)
}

traced! {
    struct RawJson {
        text: JsString,
    }
}

impl Class for RawJson {
    const NAME: &'static str = "Object";
}

/// <https://tc39.es/ecma262/#sec-json.rawjson>
fn raw_json(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let text = args.get(0).to_string(vm)?;
    let chars = text.chars(vm);
    if chars.trim_start().trim_end().len() != text.len() || parse(vm, text)?.is_object() {
        return Err(vm.syntax_error("Invalid value for JSON.rawJSON"));
    }
    let raw = Instance::new(vm, None, RawJson { text }).object();
    raw.init(vm, "rawJSON", text);
    raw.set_integrity(vm, Integrity::Frozen)?;
    Ok(raw.into())
}

/// A code unit of either width.
trait Unit: Copy + Into<u16> {
    fn chars(units: &[Self]) -> Chars<'_>;

    /// How many units at the start are no quote, backslash or control character.
    #[inline]
    fn plain_prefix(units: &[Self]) -> usize {
        units.iter().position(|&unit| is_special(unit.into())).unwrap_or(units.len())
    }
}

#[inline(always)]
fn is_special(unit: u16) -> bool {
    matches!(unit, 0..0x20 | 0x22 | 0x5C)
}

impl Unit for u16 {
    #[inline(always)]
    fn chars(units: &[u16]) -> Chars<'_> {
        Chars::Utf16(units)
    }
}

impl Unit for u8 {
    #[inline(always)]
    fn chars(units: &[u8]) -> Chars<'_> {
        Chars::Latin1(units)
    }

    #[inline]
    fn plain_prefix(bytes: &[u8]) -> usize {
        const ONES: u64 = u64::MAX / 0xFF;
        // Sets the high bit of the lowest byte that is below the limit, and of none before it.
        let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES << 7);
        let (words, rest) = bytes.as_chunks::<8>();
        for (index, &word) in words.iter().enumerate() {
            let word = u64::from_le_bytes(word);
            let special =
                below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5C), 1);
            if special != 0 {
                return index * 8 + special.trailing_zeros() as usize / 8;
            }
        }
        words.len() * 8 + rest.iter().take_while(|&&byte| !is_special(byte.into())).count()
    }
}
