//! `Math.sumPrecise`, which adds in fixed point and rounds once.

use isocov_vm::{Args, JsResult, Value, Vm};
use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;

use super::power_of_two;
use crate::number::decompose;

const LEAST_EXPONENT: i32 = -1074;
/// A term takes at most 68 bits of a bucket, so the 2^53 terms that are allowed cannot overflow it.
const BITS_PER_BUCKET: usize = 16;

/// A whole number of the smallest positive `f64`.
struct ExactSum([i128; 2048 / BITS_PER_BUCKET]);

impl ExactSum {
    fn add(&mut self, finite: f64) {
        let (mantissa, exponent) = decompose(finite);
        let position = (exponent - LEAST_EXPONENT) as usize;
        let term = i128::from(mantissa) << (position % BITS_PER_BUCKET);
        self.0[position / BITS_PER_BUCKET] += if finite < 0.0 { -term } else { term };
    }

    fn round(&self) -> f64 {
        let buckets = self.0.iter().enumerate().filter(|(_, bucket)| **bucket != 0);
        let total: BigInt =
            buckets.map(|(index, &bucket)| BigInt::from(bucket) << (index * BITS_PER_BUCKET)).sum();
        let dropped = total.bits().saturating_sub(64);
        // A set lowest bit stands for all the dropped ones, so that they break a tie.
        let is_inexact = total.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        let top = (total.magnitude() >> dropped).to_u64().expect("64 bits are left")
            | u64::from(is_inexact);
        let exponent = dropped as i32 + LEAST_EXPONENT;
        let magnitude =
            top as f64 * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
        if total.sign() == Sign::Minus { -magnitude } else { magnitude }
    }
}

/// <https://tc39.es/ecma262/#sec-math.sumprecise>
pub(super) fn sum_precise(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (mut finite, mut not_finite, mut is_negative_zero) = (ExactSum([0; _]), 0.0, true);
    vm.iterate(args.get(0), |vm, value| {
        let number = value.as_number();
        let number = number
            .ok_or_else(|| vm.type_error(format!("{} is not a number", value.describe(vm))))?;
        is_negative_zero &= number == 0.0 && number.is_sign_negative();
        if number.is_finite() {
            finite.add(number);
        } else {
            not_finite += number;
        }
        Ok(())
    })?;
    Ok(Value::number(match not_finite {
        _ if is_negative_zero => -0.0,
        0.0 => finite.round(),
        _ => not_finite,
    }))
}
