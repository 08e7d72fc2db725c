//! <https://tc39.es/ecma262/#sec-math-object>

mod sum;

use std::f64::consts;

use isocov_vm::{Args, Blueprint, JsResult, Member, Value, Vm, power};

use crate::number::decompose;

macro_rules! unary {
    ($name:literal, $function:expr) => {
        Member::method($name, 1, |vm, args| {
            Ok(Value::number($function(args.get(0).to_number(vm)?)))
        })
    };
}

pub static MATH: Blueprint = Blueprint::object(&[
    unary!("abs", f64::abs),
    unary!("acos", f64::acos),
    // The standard library's inverse hyperbolic functions overflow or lose digits.
    unary!("acosh", libm::acosh),
    unary!("asin", f64::asin),
    unary!("asinh", libm::asinh),
    unary!("atan", f64::atan),
    unary!("atanh", libm::atanh),
    Member::method("atan2", 2, |vm, args| binary(vm, args, f64::atan2)),
    Member::method("ceil", 1, |vm, args| rounded(vm, args, |number| -floor(-number))),
    unary!("cbrt", f64::cbrt),
    unary!("expm1", f64::exp_m1),
    Member::method("clz32", 1, |vm, args| Ok(args.get(0).to_uint32(vm)?.leading_zeros().into())),
    unary!("cos", f64::cos),
    unary!("cosh", f64::cosh),
    unary!("exp", f64::exp),
    Member::method("floor", 1, |vm, args| rounded(vm, args, floor)),
    unary!("fround", |number| f64::from(number as f32)),
    unary!("f16round", round_to_half_precision),
    Member::method("hypot", 2, hypot),
    Member::method("imul", 2, |vm, args| {
        Ok(args.get(0).to_int32(vm)?.wrapping_mul(args.get(1).to_int32(vm)?).into())
    }),
    unary!("log", f64::ln),
    unary!("log1p", f64::ln_1p),
    unary!("log2", f64::log2),
    unary!("log10", f64::log10),
    Member::method("max", 2, extreme::<true>),
    Member::method("min", 2, extreme::<false>),
    Member::method("pow", 2, |vm, args| binary(vm, args, power)),
    Member::method("random", 0, |_, _| Ok(fastrand::f64().into())),
    Member::method("round", 1, |vm, args| rounded(vm, args, round)),
    unary!("sign", |number: f64| if number == 0.0 { number } else { number.signum() }),
    unary!("sin", f64::sin),
    unary!("sinh", f64::sinh),
    unary!("sqrt", f64::sqrt),
    Member::method("sumPrecise", 1, sum::sum_precise),
    unary!("tan", f64::tan),
    unary!("tanh", f64::tanh),
    Member::method("trunc", 1, |vm, args| {
        rounded(vm, args, |number| floor(number.abs()).copysign(number))
    }),
    Member::number("E", consts::E),
    Member::number("LN10", consts::LN_10),
    Member::number("LN2", consts::LN_2),
    Member::number("LOG10E", consts::LOG10_E),
    Member::number("LOG2E", consts::LOG2_E),
    Member::number("PI", consts::PI),
    Member::number("SQRT1_2", consts::FRAC_1_SQRT_2),
    Member::number("SQRT2", consts::SQRT_2),
    Member::to_string_tag("Math"),
]);

#[inline(always)]
fn binary(vm: &mut Vm, args: Args, function: impl FnOnce(f64, f64) -> f64) -> JsResult<Value> {
    Ok(function(args.get(0).to_number(vm)?, args.get(1).to_number(vm)?).into())
}

#[inline(always)]
fn rounded(vm: &mut Vm, args: Args, function: impl FnOnce(f64) -> f64) -> JsResult<Value> {
    let value = args.get(0);
    if value.as_int().is_some() { Ok(value) } else { Ok(function(value.to_number(vm)?).into()) }
}

/// Baseline x86-64 has no instruction for this, and `f64::floor` is a call.
#[inline(always)]
fn floor(number: f64) -> f64 {
    /// Adding this leaves no bits for a fraction.
    const NO_FRACTION: f64 = (1_u64 << 52) as f64;
    if number.abs() >= NO_FRACTION {
        return number;
    }
    let nearest = (number.abs() + NO_FRACTION - NO_FRACTION).copysign(number);
    if nearest > number { nearest - 1.0 } else { nearest }
}

/// <https://tc39.es/ecma262/#sec-math.round>
#[inline(always)]
fn round(number: f64) -> f64 {
    let below = floor(number);
    if number - below >= 0.5 { (below + 1.0).copysign(number) } else { below }
}

/// Exact for the exponents of normal numbers.
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// <https://tc39.es/ecma262/#sec-math.f16round>
fn round_to_half_precision(number: f64) -> f64 {
    let step = power_of_two((decompose(number).1 + 52).max(-14) - 10);
    let rounded = (number / step).round_ties_even() * step;
    if rounded.abs() > 65504.0 { f64::INFINITY.copysign(number) } else { rounded }
}

/// <https://tc39.es/ecma262/#sec-math.hypot>
fn hypot(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let mut length = 0.0_f64;
    for value in args.all() {
        length = length.hypot(value.to_number(vm)?);
    }
    Ok(length.into())
}

/// <https://tc39.es/ecma262/#sec-math.max>
#[inline(always)]
fn extreme<const IS_MAX: bool>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if let [left, right] = args.all()
        && let (Some(left), Some(right)) = (left.as_int(), right.as_int())
    {
        return Ok(Value::int(if IS_MAX { left.max(right) } else { left.min(right) }));
    }
    let mut best = if IS_MAX { f64::NEG_INFINITY } else { f64::INFINITY };
    for value in args.all() {
        let number = value.to_number(vm)?;
        // The total order tells the zeros apart.
        if number.is_nan() || (!best.is_nan() && number.total_cmp(&best).is_gt() == IS_MAX) {
            best = number;
        }
    }
    Ok(best.into())
}
