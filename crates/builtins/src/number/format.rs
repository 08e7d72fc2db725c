//! The digits of finite numbers that are not negative. Rust's own formatting will not do: it
//! rounds a tie to even, and JavaScript rounds it up.

use isocov_vm::number_to_text;
use num_bigint::BigUint;
use num_traits::FromPrimitive;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// The whole number and the power of two whose product is the magnitude.
pub(crate) fn decompose(number: f64) -> (u64, i32) {
    let (fraction, biased) =
        (number.to_bits() & ((1 << 52) - 1), (number.to_bits() >> 52 & 0x7FF) as i32);
    if biased == 0 { (fraction, -1074) } else { (fraction | 1 << 52, biased - 1075) }
}

/// The digits of the whole number nearest to `number` times ten to the power `scale`.
fn scaled_digits(number: f64, scale: i32) -> String {
    let (mantissa, exponent) = decompose(number);
    if let (0..=22, -127..0) = (scale, exponent) {
        let doubled = (u128::from(mantissa) * 10_u128.pow(scale as u32)) >> (-exponent - 1);
        // With room for the point and the sign.
        let mut digits = String::with_capacity(48);
        digits.push_str(itoa::Buffer::new().format(doubled.div_ceil(2)));
        return digits;
    }
    let factor = |tens: i32, twos: i32| BigUint::from(10_u8).pow(tens.max(0) as u32) << twos.max(0);
    let doubled = factor(scale, exponent + 1) * mantissa / factor(-scale, -exponent - 1);
    ((doubled + 1_u8) >> 1_u8).to_string()
}

/// Exactly `count` digits, and the power of ten of the first.
fn significant_digits(number: f64, count: usize) -> (String, i32) {
    if number == 0.0 {
        return ("0".repeat(count), 0);
    }
    // The logarithm may be rounded up, so start below it.
    let mut exponent = (number.log10() - 1e-9).floor() as i32;
    loop {
        let digits = scaled_digits(number, count as i32 - 1 - exponent);
        if digits.len() <= count {
            return (digits, exponent);
        }
        exponent += 1;
    }
}

/// The digits that `toString` gives a positive number, and the power of ten of the first.
fn shortest_digits(number: f64) -> (String, i32) {
    let text = number_to_text(number);
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let digits = digits.trim_start_matches('0');
    let shift = digits.len() as i32 - fraction.len() as i32 - 1;
    (digits.trim_end_matches('0').to_owned(), exponent.parse().unwrap_or(0) + shift)
}

/// Puts a point before the last `decimals` digits.
fn with_point(mut digits: String, decimals: usize) -> String {
    if digits.len() <= decimals {
        digits.insert_str(0, &"0".repeat(decimals + 1 - digits.len()));
    }
    if decimals > 0 {
        digits.insert(digits.len() - decimals, '.');
    }
    digits
}

fn with_exponent(digits: String, exponent: i32) -> String {
    let decimals = digits.len() - 1;
    format!("{}e{exponent:+}", with_point(digits, decimals))
}

pub(super) fn fixed(number: f64, decimals: usize) -> String {
    with_point(scaled_digits(number, decimals as i32), decimals)
}

/// With no `decimals`, as many as tell the number from its neighbours.
pub(super) fn exponential(number: f64, decimals: Option<usize>) -> String {
    let (digits, exponent) = match decimals {
        Some(decimals) => significant_digits(number, decimals + 1),
        None if number == 0.0 => significant_digits(number, 1),
        None => shortest_digits(number),
    };
    with_exponent(digits, exponent)
}

pub(super) fn precision(number: f64, count: usize) -> String {
    let (digits, exponent) = significant_digits(number, count);
    match usize::try_from(count as i32 - 1 - exponent) {
        Ok(decimals) if exponent >= -6 => with_point(digits, decimals),
        _ => with_exponent(digits, exponent),
    }
}

pub(super) fn in_radix(number: f64, radix: u32) -> String {
    if number >= u64::MAX as f64 {
        return BigUint::from_f64(number).unwrap_or_default().to_str_radix(radix);
    }
    let (fraction, carries) = fraction_digits(number, radix);
    let mut text = whole_in_radix(number as u64 + u64::from(carries), radix, &mut [0; _]).to_vec();
    text.extend(fraction.iter().map(|&digit| DIGITS[usize::from(digit)]));
    with_point(text.into_iter().map(char::from).collect(), fraction.len())
}

#[inline]
pub(super) fn whole_in_radix(mut whole: u64, radix: u32, buffer: &mut [u8; 64]) -> &[u8] {
    let mut start = buffer.len();
    while whole > 0 || start == buffer.len() {
        start -= 1;
        buffer[start] = DIGITS[(whole % u64::from(radix)) as usize];
        whole /= u64::from(radix);
    }
    &buffer[start..]
}

/// As many digits after the point as tell the number from its neighbours, and whether rounding
/// the last carries into the whole part.
fn fraction_digits(number: f64, radix: u32) -> (Vec<u8>, bool) {
    let (mut digits, mut rest) = (Vec::new(), number - number as u64 as f64);
    let mut tolerance = ((number.next_up() - number) / 2.0).max(f64::from_bits(1));
    while rest >= tolerance {
        (rest, tolerance) = (rest * f64::from(radix), tolerance * f64::from(radix));
        let digit = rest as u8;
        rest -= f64::from(digit);
        digits.push(digit);
        let is_nearer_above = rest > 0.5 || (rest == 0.5 && digit % 2 == 1);
        if is_nearer_above && rest + tolerance > 1.0 {
            while digits.pop_if(|last| u32::from(*last) == radix - 1).is_some() {}
            let carries = digits.last_mut().map(|last| *last += 1).is_none();
            return (digits, carries);
        }
    }
    (digits, false)
}
