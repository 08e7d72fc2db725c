//! `parseInt` and `parseFloat`, which read as much of a string as makes a number.

use isocov_vm::{Args, Chars, JsResult, Value, Vm};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// More digits than this overflow in any radix.
const MOST_DIGITS: usize = 1025;

fn after(chars: Chars<'_>, count: usize) -> Chars<'_> {
    chars.slice(count..chars.len())
}

#[inline]
fn is_at(chars: Chars<'_>, index: usize, any_of: &[u8]) -> bool {
    chars.get(index).is_some_and(|unit| any_of.iter().any(|&byte| unit == u16::from(byte)))
}

/// 1 or -1, and what follows the white space and the sign.
fn split_sign(chars: Chars<'_>) -> (f64, Chars<'_>) {
    let chars = chars.trim_start();
    (if is_at(chars, 0, b"-") { -1.0 } else { 1.0 }, after(chars, is_at(chars, 0, b"+-").into()))
}

/// The values of the leading digits.
#[inline]
fn digits(chars: Chars<'_>, radix: u32) -> impl Iterator<Item = u8> {
    chars.iter().map_while(move |unit| Some(char::from_u32(unit.into())?.to_digit(radix)? as u8))
}

/// <https://tc39.es/ecma262/#sec-parseint-string-radix>
pub(super) fn parse_int(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if args.get(0).as_int().is_some()
        && (args.get(1).is_undefined() || args.get(1) == Value::int(10))
    {
        return Ok(args.get(0));
    }
    let string = args.get(0).to_string(vm)?;
    let radix = args.get(1).defined().map_or(Ok(0), |radix| radix.to_uint32(vm))?;
    let (sign, chars) = split_sign(string.chars(vm));
    let (radix, chars) = match radix {
        0 | 16 if is_at(chars, 0, b"0") && is_at(chars, 1, b"xX") => (16, after(chars, 2)),
        0 => (10, chars),
        2..=36 => (radix, chars),
        _ => return Ok(Value::NAN),
    };
    if digits(chars, radix).next().is_none() {
        return Ok(Value::NAN);
    }
    let small = digits(chars, radix)
        .try_fold(0_u64, |sum, digit| sum.checked_mul(radix.into())?.checked_add(digit.into()));
    let magnitude = small.map(|whole| whole as f64).or_else(|| {
        let significant: Vec<u8> =
            digits(chars, radix).skip_while(|&digit| digit == 0).take(MOST_DIGITS).collect();
        BigUint::from_radix_be(&significant, radix)?.to_f64()
    });
    Ok((sign * magnitude.unwrap_or(f64::INFINITY)).into())
}

/// <https://tc39.es/ecma262/#sec-parsefloat-string>
pub(super) fn parse_float(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if let Some(number) = args.get(0).as_number() {
        // The string of -0 has no sign.
        return Ok((number + 0.0).into());
    }
    let string = args.get(0).to_string(vm)?;
    let (sign, chars) = split_sign(string.chars(vm));
    if chars.slice(0..chars.len().min(8)) == Chars::Latin1(b"Infinity") {
        return Ok((sign * f64::INFINITY).into());
    }
    let skip_digits = |start: usize| start + digits(after(chars, start), 10).count();
    let mut end = skip_digits(0);
    if is_at(chars, end, b".") {
        end = skip_digits(end + 1);
    }
    if is_at(chars, end, b"eE") {
        let exponent = end + 1 + usize::from(is_at(chars, end + 1, b"+-"));
        end = Some(skip_digits(exponent)).filter(|&past| past > exponent).unwrap_or(end);
    }
    let magnitude = match chars.slice(0..end) {
        Chars::Latin1(bytes) => String::from_utf8_lossy(bytes).parse(),
        wide => wide.to_string().parse(),
    };
    Ok((sign * magnitude.unwrap_or(f64::NAN)).into())
}
