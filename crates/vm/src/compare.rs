//! Equality and order.

use std::cmp::Ordering;

use isocov_heap::Heap;
use num_bigint::BigInt;
use num_traits::FromPrimitive;

use crate::convert::parse_bigint;
use crate::layout::Kind;
use crate::{Hint, JsResult, Unpacked, Value, Vm};

impl Value {
    /// <https://tc39.es/ecma262/#sec-isstrictlyequal>
    #[inline(always)]
    pub fn strict_equals(self, heap: &Heap, other: Value) -> bool {
        if let Some((left, right)) = self.both_ints(other) {
            return left == right;
        }
        if self.is_number() {
            return self.as_number() == other.as_number();
        }
        self == other
            || (self.kind().is_some_and(|kind| kind <= Kind::BigInt)
                && self.has_contents_of(heap, other))
    }

    #[inline(never)]
    fn has_contents_of(self, heap: &Heap, other: Value) -> bool {
        match self.as_string() {
            Some(left) => other.as_string().is_some_and(|right| left.equals(heap, right)),
            None => {
                self.as_bigint().zip(other.as_bigint()).is_some_and(|(left, right)| *left == *right)
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-samevaluezero>
    #[inline(always)]
    pub fn same_value_zero(self, heap: &Heap, other: Value) -> bool {
        let is_nan = |value: Value| value.as_number().is_some_and(f64::is_nan);
        self == other || self.strict_equals(heap, other) || (is_nan(self) && is_nan(other))
    }

    /// <https://tc39.es/ecma262/#sec-samevalue>
    pub fn same_value(self, heap: &Heap, other: Value) -> bool {
        match self.as_number().zip(other.as_number()) {
            Some((left, right)) => {
                left.to_bits() == right.to_bits() || (left.is_nan() && right.is_nan())
            }
            None => self.strict_equals(heap, other),
        }
    }

    /// <https://tc39.es/ecma262/#sec-islooselyequal>
    pub fn loose_equals(self, vm: &mut Vm, other: Value) -> JsResult<bool> {
        if self.is_nullish() || other.is_nullish() {
            return Ok(self.is_nullish() && other.is_nullish());
        }
        Ok(match (self.unpack(), other.unpack()) {
            (left, right) if std::mem::discriminant(&left) == std::mem::discriminant(&right) => {
                self.strict_equals(vm, other)
            }
            (Unpacked::Object(_), _) => {
                self.to_primitive(vm, Hint::Default)?.loose_equals(vm, other)?
            }
            (_, Unpacked::Object(_)) => other.loose_equals(vm, self)?,
            (Unpacked::Symbol(_), _) | (_, Unpacked::Symbol(_)) => false,
            _ => self.compare(vm, other)? == Some(Ordering::Equal),
        })
    }

    /// The order of `<` and its kin, converting `self` first. `None` where NaN is involved.
    ///
    /// <https://tc39.es/ecma262/#sec-islessthan>
    pub fn compare(self, vm: &mut Vm, other: Value) -> JsResult<Option<Ordering>> {
        let (left, right) =
            (self.to_primitive(vm, Hint::Number)?, other.to_primitive(vm, Hint::Number)?);
        Ok(match (left.unpack(), right.unpack()) {
            (Unpacked::String(left), Unpacked::String(right)) => {
                Some(left.chars(vm).cmp(&right.chars(vm)))
            }
            (Unpacked::BigInt(left), _) => compare_bigint(vm, &left, right)?,
            (_, Unpacked::BigInt(right)) => {
                compare_bigint(vm, &right, left)?.map(Ordering::reverse)
            }
            _ => left.to_number(vm)?.partial_cmp(&right.to_number(vm)?),
        })
    }
}

fn compare_bigint(vm: &mut Vm, left: &BigInt, right: Value) -> JsResult<Option<Ordering>> {
    Ok(match right.unpack() {
        Unpacked::BigInt(right) => Some(left.cmp(&right)),
        Unpacked::String(right) => parse_bigint(right.chars(vm)).map(|right| left.cmp(&right)),
        _ => {
            let right = right.to_number(vm)?;
            match BigInt::from_f64(right.trunc()).map(|whole| left.cmp(&whole)) {
                Some(Ordering::Equal) => 0.0.partial_cmp(&right.fract()),
                Some(order) => Some(order),
                None => 0.0.partial_cmp(&right),
            }
        }
    })
}
