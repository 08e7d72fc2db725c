//! <https://tc39.es/ecma262/#sec-type-conversion>

use isocov_compiler::bytecode::TypeName;
use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};

use crate::layout::Kind;
use crate::layout::value::truncate;
use crate::{
    Chars, IntoKey, JsBigInt, JsResult, JsString, Object, PropertyKey, Unpacked, Value, Vm, atom,
};

pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Default,
    Number,
    String,
}

#[inline(always)]
pub fn to_int32(number: f64) -> i32 {
    match truncate(number) {
        i64::MIN | i64::MAX => wrap_huge(number),
        whole => whole as i32,
    }
}

#[cold]
fn wrap_huge(number: f64) -> i32 {
    (number % 4_294_967_296.0) as i64 as i32
}

/// <https://tc39.es/ecma262/#sec-numeric-types-number-tostring>
pub fn number_to_text(number: f64) -> String {
    ryu_js::Buffer::new().format(number).to_owned()
}

/// Splits off `0x`, `0o` or `0b`.
fn split_radix(text: &str) -> Option<(u32, &str)> {
    let radix = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => return None,
    };
    Some((radix, &text[2..]))
}

fn parse_digits(digits: &str, radix: u32) -> Option<BigInt> {
    digits
        .chars()
        .all(|digit| digit.is_digit(radix))
        .then(|| BigInt::parse_bytes(digits.as_bytes(), radix))?
}

/// <https://tc39.es/ecma262/#sec-stringtonumber>
pub fn parse_number(chars: Chars<'_>) -> f64 {
    if let Some(index) = chars.as_index() {
        return index.into();
    }
    let text = chars.trim_start().trim_end().to_string();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let parsed = if text.is_empty() {
        Some(0.0)
    } else if let Some((radix, digits)) = split_radix(&text) {
        parse_digits(digits, radix).and_then(|whole| whole.to_f64())
    } else if unsigned == "Infinity"
        || unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.')
    {
        text.parse().ok()
    } else {
        None
    };
    parsed.unwrap_or(f64::NAN)
}

/// <https://tc39.es/ecma262/#sec-stringtobigint>
pub fn parse_bigint(chars: Chars<'_>) -> Option<BigInt> {
    let text = chars.trim_start().trim_end().to_string();
    match (split_radix(&text), text.strip_prefix('-')) {
        _ if text.is_empty() => Some(BigInt::ZERO),
        _ if text.len() as u64 > JsBigInt::MAX_BITS / 3 => None,
        (Some((radix, digits)), _) => parse_digits(digits, radix),
        (None, Some(digits)) => parse_digits(digits, 10).map(|magnitude| -magnitude),
        (None, None) => parse_digits(text.strip_prefix('+').unwrap_or(&text), 10),
    }
}

#[inline]
pub(crate) fn with_number_chars<R>(number: f64, use_chars: impl FnOnce(Chars<'_>) -> R) -> R {
    match Value::number(number).as_int() {
        Some(whole) => use_chars(Chars::Latin1(itoa::Buffer::new().format(whole).as_bytes())),
        None => use_chars(Chars::Latin1(ryu_js::Buffer::new().format(number).as_bytes())),
    }
}

impl Vm {
    #[inline]
    pub fn number_to_string(&self, number: f64) -> JsString {
        with_number_chars(number, |chars| JsString::new(self, chars))
    }
}

fn name_of(key: PropertyKey) -> JsString {
    key.as_name().expect("these atoms are strings")
}

impl Value {
    #[inline(always)]
    pub fn to_boolean(self) -> bool {
        if let Some(boolean) = self.as_bool() {
            return boolean;
        }
        match self.kind() {
            Some(kind) if kind >= Kind::Object => true,
            None if self.is_nullish() => false,
            _ => self.as_int().map_or_else(|| self.is_truthy_primitive(), |number| number != 0),
        }
    }

    #[inline(never)]
    fn is_truthy_primitive(self) -> bool {
        if let Some(string) = self.as_string() {
            return !string.is_empty();
        }
        match self.as_number() {
            Some(number) => number != 0.0 && !number.is_nan(),
            None => self.as_bigint().is_none_or(|bigint| !bigint.is_zero()),
        }
    }

    /// <https://tc39.es/ecma262/#sec-toprimitive>
    #[inline]
    pub fn to_primitive(self, vm: &mut Vm, hint: Hint) -> JsResult<Value> {
        self.as_object().map_or(Ok(self), |object| object.to_primitive(vm, hint))
    }

    /// <https://tc39.es/ecma262/#sec-tonumber>
    #[inline(always)]
    pub fn to_number(self, vm: &mut Vm) -> JsResult<f64> {
        self.as_number().map_or_else(|| self.convert_to_number(vm), Ok)
    }

    fn convert_to_number(self, vm: &mut Vm) -> JsResult<f64> {
        match self.unpack() {
            Unpacked::Undefined => Ok(f64::NAN),
            Unpacked::Null => Ok(0.0),
            Unpacked::Boolean(boolean) => Ok(boolean.into()),
            Unpacked::Number(number) => Ok(number),
            Unpacked::String(string) => Ok(parse_number(string.chars(vm))),
            Unpacked::Symbol(_) => Err(vm.type_error("Cannot convert a Symbol value to a number")),
            Unpacked::BigInt(_) => Err(vm.type_error("Cannot convert a BigInt value to a number")),
            Unpacked::Object(object) => object.to_primitive(vm, Hint::Number)?.to_number(vm),
        }
    }

    /// A number or a BigInt.
    ///
    /// <https://tc39.es/ecma262/#sec-tonumeric>
    #[inline]
    pub fn to_numeric(self, vm: &mut Vm) -> JsResult<Value> {
        let primitive = self.to_primitive(vm, Hint::Number)?;
        if primitive.as_bigint().is_some() {
            Ok(primitive)
        } else {
            Ok(primitive.to_number(vm)?.into())
        }
    }

    #[inline(always)]
    pub fn to_int32(self, vm: &mut Vm) -> JsResult<i32> {
        self.as_int().map_or_else(|| self.to_number(vm).map(to_int32), Ok)
    }

    #[inline(always)]
    pub fn to_uint32(self, vm: &mut Vm) -> JsResult<u32> {
        self.to_int32(vm).map(i32::cast_unsigned)
    }

    /// <https://tc39.es/ecma262/#sec-tointegerorinfinity>
    #[inline(always)]
    pub fn to_integer(self, vm: &mut Vm) -> JsResult<f64> {
        if let Some(whole) = self.as_int() {
            return Ok(whole.into());
        }
        let number = self.to_number(vm)?;
        // Adding zero turns -0 into +0.
        Ok(if number.is_nan() { 0.0 } else { number.trunc() + 0.0 })
    }

    /// ToIntegerOrInfinity, saturated. No length or index comes near the ends of an `i64`.
    #[inline(always)]
    pub fn to_saturated(self, vm: &mut Vm) -> JsResult<i64> {
        self.as_int().map_or_else(
            || self.to_number(vm).map(|number| number as i64),
            |whole| Ok(whole.into()),
        )
    }

    /// A position in `0..=length`, where negative numbers count from the end, as `slice` takes it.
    #[inline(always)]
    pub fn to_relative_index(self, vm: &mut Vm, length: u64, if_undefined: u64) -> JsResult<u64> {
        if self.is_undefined() {
            return Ok(if_undefined);
        }
        let index = self.to_saturated(vm)?;
        Ok(if index < 0 { length.saturating_add_signed(index) } else { length.min(index as u64) })
    }

    /// <https://tc39.es/ecma262/#sec-tolength>
    #[inline]
    pub fn to_length(self, vm: &mut Vm) -> JsResult<u64> {
        Ok(self.to_saturated(vm)?.clamp(0, MAX_SAFE_INTEGER as i64) as u64)
    }

    /// `None` where the caller must throw its RangeError.
    ///
    /// <https://tc39.es/ecma262/#sec-toindex>
    #[inline]
    pub fn to_index(self, vm: &mut Vm) -> JsResult<Option<usize>> {
        Ok(usize::try_from(self.to_saturated(vm)?)
            .ok()
            .filter(|&index| index as u64 <= MAX_SAFE_INTEGER))
    }

    /// <https://tc39.es/ecma262/#sec-tobigint>
    pub fn to_bigint(self, vm: &mut Vm) -> JsResult<JsBigInt> {
        let primitive = self.to_primitive(vm, Hint::Number)?;
        let message = || format!("Cannot convert {} to a BigInt", primitive.describe_plainly(vm));
        match primitive.unpack() {
            Unpacked::BigInt(bigint) => Ok(bigint),
            Unpacked::Boolean(boolean) => Ok(JsBigInt::new(vm, boolean)),
            Unpacked::String(string) => parse_bigint(string.chars(vm))
                .map(|parsed| JsBigInt::new(vm, parsed))
                .ok_or_else(|| vm.syntax_error(message())),
            _ => Err(vm.type_error(message())),
        }
    }

    /// <https://tc39.es/ecma262/#sec-tostring>
    #[inline(always)]
    pub fn to_string(self, vm: &mut Vm) -> JsResult<JsString> {
        self.as_string().map_or_else(|| self.convert_to_string(vm), Ok)
    }

    fn convert_to_string(self, vm: &mut Vm) -> JsResult<JsString> {
        let primitive = self.to_primitive(vm, Hint::String)?;
        primitive
            .primitive_to_string(vm)
            .ok_or_else(|| vm.type_error("Cannot convert a Symbol value to a string"))
    }

    /// ToString where that runs no code and cannot fail.
    pub(crate) fn primitive_to_string(self, vm: &Vm) -> Option<JsString> {
        Some(match self.unpack() {
            Unpacked::Undefined => name_of(atom::UNDEFINED),
            Unpacked::Null => name_of(atom::NULL),
            Unpacked::Boolean(boolean) => name_of(if boolean { atom::TRUE } else { atom::FALSE }),
            Unpacked::Number(number) => vm.number_to_string(number),
            Unpacked::String(string) => string,
            Unpacked::BigInt(bigint) => vm.string(&bigint.to_str_radix(10)),
            Unpacked::Symbol(_) | Unpacked::Object(_) => return None,
        })
    }

    /// <https://tc39.es/ecma262/#sec-topropertykey>
    #[inline]
    pub fn to_property_key(self, vm: &mut Vm) -> JsResult<PropertyKey> {
        if let Some(index @ 0..) = self.as_int() {
            return Ok(PropertyKey::index(index.cast_unsigned()));
        }
        let primitive = self.to_primitive(vm, Hint::String)?;
        match primitive.as_symbol() {
            Some(symbol) => Ok(symbol.into()),
            None => Ok(primitive.to_string(vm)?.into_key(vm)),
        }
    }

    /// <https://tc39.es/ecma262/#sec-toobject>
    #[inline]
    pub fn to_object(self, vm: &Vm) -> JsResult<Object> {
        let wrapped = || Some(Object::wrap(vm, self.wrapper_prototype(vm)?, self));
        self.as_object()
            .or_else(wrapped)
            .ok_or_else(|| vm.type_error("Cannot convert undefined or null to object"))
    }

    /// The function, or a TypeError.
    #[inline]
    pub fn to_callable(self, vm: &Vm) -> JsResult<Object> {
        self.as_callable().ok_or_else(|| vm.not_callable(self))
    }

    #[inline(always)]
    pub(crate) fn has_type(self, name: TypeName) -> bool {
        match name {
            TypeName::Undefined => self.is_undefined(),
            TypeName::Object => {
                self.as_object().map_or(self.is_null(), |object| !object.is_callable())
            }
            TypeName::Boolean => self.as_bool().is_some(),
            TypeName::Number => self.is_number(),
            TypeName::String => self.is_string(),
            TypeName::Symbol => self.as_symbol().is_some(),
            TypeName::BigInt => self.as_bigint().is_some(),
            TypeName::Function => self.is_callable(),
        }
    }

    /// The result of `typeof`.
    #[inline]
    pub fn type_of(self) -> JsString {
        name_of(match self.unpack() {
            Unpacked::Undefined => atom::UNDEFINED,
            Unpacked::Boolean(_) => atom::BOOLEAN,
            Unpacked::Number(_) => atom::NUMBER,
            Unpacked::String(_) => atom::STRING,
            Unpacked::Symbol(_) => atom::SYMBOL,
            Unpacked::BigInt(_) => atom::BIGINT,
            Unpacked::Object(object) if object.is_callable() => atom::FUNCTION,
            Unpacked::Null | Unpacked::Object(_) => atom::OBJECT,
        })
    }
}

impl Object {
    fn to_primitive(self, vm: &mut Vm, hint: Hint) -> JsResult<Value> {
        let Some(method) = Value::from(self).get_method(vm, atom::SYMBOL_TO_PRIMITIVE)? else {
            return self.ordinary_to_primitive(vm, hint);
        };
        let hint = match hint {
            Hint::Default => atom::DEFAULT,
            Hint::Number => atom::NUMBER,
            Hint::String => atom::STRING,
        };
        let result = vm.call(method, self, &[hint.to_value(vm)])?;
        if result.is_object() {
            Err(vm.type_error("Cannot convert object to primitive value"))
        } else {
            Ok(result)
        }
    }

    /// <https://tc39.es/ecma262/#sec-ordinarytoprimitive>
    pub fn ordinary_to_primitive(self, vm: &mut Vm, hint: Hint) -> JsResult<Value> {
        let order = if hint == Hint::String {
            [atom::TO_STRING, atom::VALUE_OF]
        } else {
            [atom::VALUE_OF, atom::TO_STRING]
        };
        for name in order {
            let Some(method) = self.get(vm, name)?.as_callable() else { continue };
            let result = vm.call(method, self, &[])?;
            if !result.is_object() {
                return Ok(result);
            }
        }
        Err(vm.type_error("Cannot convert object to primitive value"))
    }
}
