//! <https://tc39.es/ecma262/#sec-number-objects>

mod format;
mod parse;

use isocov_vm::{
    Args, Blueprint, Chars, JsResult, JsString, MAX_SAFE_INTEGER, Member, Object, Value, Vm,
};
use num_traits::ToPrimitive;

use crate::primitive::{this_primitive, to_radix, wrap_if_constructed};

pub(crate) use format::decompose;

pub static PARSE_FLOAT: Blueprint = Blueprint::function("parseFloat", 1, parse::parse_float);
pub static PARSE_INT: Blueprint = Blueprint::function("parseInt", 2, parse::parse_int);

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "Number",
    1,
    construct,
    Some(&PROTOTYPE),
    &[
        Member::method("isFinite", 1, |_, args| test(args, f64::is_finite)),
        Member::method("isInteger", 1, |_, args| test(args, is_integer)),
        Member::method("isNaN", 1, |_, args| test(args, f64::is_nan)),
        Member::method("isSafeInteger", 1, |_, args| {
            test(args, |number| is_integer(number) && number.abs() <= MAX_SAFE_INTEGER as f64)
        }),
        Member::object("parseFloat", &PARSE_FLOAT),
        Member::object("parseInt", &PARSE_INT),
        Member::number("MAX_VALUE", f64::MAX),
        Member::number("MIN_VALUE", f64::from_bits(1)),
        Member::number("NaN", f64::NAN),
        Member::number("NEGATIVE_INFINITY", f64::NEG_INFINITY),
        Member::number("POSITIVE_INFINITY", f64::INFINITY),
        Member::number("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER as f64),
        Member::number("MIN_SAFE_INTEGER", -(MAX_SAFE_INTEGER as f64)),
        Member::number("EPSILON", f64::EPSILON),
    ],
);

pub static PROTOTYPE: Blueprint = Blueprint::custom(
    |vm, realm, _| Object::wrap(vm, realm.intrinsic(vm, &crate::object::PROTOTYPE), Value::int(0)),
    &[
        Member::constructor(&CONSTRUCTOR),
        Member::method("toExponential", 1, to_exponential),
        Member::method("toFixed", 1, to_fixed),
        Member::method("toPrecision", 1, to_precision),
        Member::method("toString", 1, to_string),
        Member::method("toLocaleString", 0, crate::locale::number::format_number),
        Member::method("valueOf", 0, |vm, args| Ok(this_number(vm, args, "valueOf")?.into())),
    ],
);

#[inline]
pub(crate) fn is_integer(number: f64) -> bool {
    // From 2^53 on, every finite number is whole.
    number as i64 as f64 == number || (number.is_finite() && number.abs() > MAX_SAFE_INTEGER as f64)
}

#[inline]
fn test(args: Args, predicate: impl FnOnce(f64) -> bool) -> JsResult<Value> {
    Ok(args.get(0).as_number().is_some_and(predicate).into())
}

#[inline]
pub(crate) fn this_number(vm: &Vm, args: Args, method: &str) -> JsResult<f64> {
    this_primitive(vm, args, "Number", method, Value::as_number)
}

/// <https://tc39.es/ecma262/#sec-number-constructor-number-value>
fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let numeric = args.all().first().map_or(Ok(Value::int(0)), |value| value.to_numeric(vm))?;
    let number =
        numeric.as_bigint().and_then(|bigint| bigint.to_f64()).map_or(numeric, Value::from);
    wrap_if_constructed(vm, args, &PROTOTYPE, number)
}

fn check_digits(vm: &Vm, digits: i64, least: i64, what: &str) -> JsResult<usize> {
    if (least..=100).contains(&digits) {
        return Ok(digits as usize);
    }
    Err(vm.range_error(format!("{what} must be between {least} and 100")))
}

/// Formats the magnitude, and puts the sign before it.
fn signed(vm: &Vm, number: f64, format: impl FnOnce(f64) -> String) -> JsResult<Value> {
    let mut text = format(number.abs());
    if number < 0.0 {
        text.insert(0, '-');
    }
    Ok(vm.string(&text).into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toexponential>
fn to_exponential(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let number = this_number(vm, args, "toExponential")?;
    let digits = args.get(0).to_saturated(vm)?;
    if !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    let digits = check_digits(vm, digits, 0, "toExponential() argument")?;
    signed(vm, number, |magnitude| {
        format::exponential(magnitude, args.get(0).defined().map(|_| digits))
    })
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tofixed>
fn to_fixed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let number = this_number(vm, args, "toFixed")?;
    let digits = args.get(0).to_saturated(vm)?;
    let digits = check_digits(vm, digits, 0, "toFixed() digits argument")?;
    if !number.is_finite() || number.abs() >= 1e21 {
        return Ok(vm.number_to_string(number).into());
    }
    signed(vm, number, |magnitude| format::fixed(magnitude, digits))
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toprecision>
fn to_precision(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let number = this_number(vm, args, "toPrecision")?;
    let digits = args.get(0).to_saturated(vm)?;
    if !number.is_finite() || args.get(0).is_undefined() {
        return Ok(vm.number_to_string(number).into());
    }
    let digits = check_digits(vm, digits, 1, "toPrecision() argument")?;
    signed(vm, number, |magnitude| format::precision(magnitude, digits))
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tostring>
fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let number = this_number(vm, args, "toString")?;
    let radix = to_radix(vm, args.get(0))?;
    if radix == 10 || !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    if f64::from(number as u32) == number {
        let mut buffer = [0; _];
        let digits = format::whole_in_radix(number as u64, radix, &mut buffer);
        return Ok(JsString::new(vm, Chars::Latin1(digits)).into());
    }
    signed(vm, number, |magnitude| format::in_radix(magnitude, radix))
}
