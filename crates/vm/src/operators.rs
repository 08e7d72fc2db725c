//! The operators in full. The interpreter comes here when its fast paths do not apply.

use num_bigint::{BigInt, Sign};
use num_traits::{ToPrimitive, Zero};

use crate::convert::to_int32;
use crate::{Hint, Intrinsic, JsBigInt, JsResult, NativeKind, Object, Value, Vm, atom};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    UShr,
}

/// <https://tc39.es/ecma262/#sec-numeric-types-number-exponentiate>
pub fn power(base: f64, exponent: f64) -> f64 {
    if exponent.is_nan() || (base.abs() == 1.0 && exponent.is_infinite()) {
        f64::NAN
    } else {
        base.powf(exponent)
    }
}

fn remainder(left: f64, right: f64) -> f64 {
    // `fmod` takes a step for each bit of the quotient, and whole numbers are the common case.
    let (dividend, divisor) = (left as u64, right as u64);
    let are_whole = left > 0.0 && dividend as f64 == left && divisor as f64 == right;
    if are_whole && divisor != 0 && dividend.max(divisor) < u64::MAX {
        (dividend % divisor) as f64
    } else {
        left % right
    }
}

impl Arithmetic {
    /// `None` if the result is no `i32`.
    #[inline(always)]
    pub fn on_ints(self, left: i32, right: i32) -> Option<i32> {
        match self {
            Arithmetic::Add => left.checked_add(right),
            Arithmetic::Sub => left.checked_sub(right),
            Arithmetic::Mul => {
                left.checked_mul(right).filter(|&product| product != 0 || left | right >= 0)
            }
            Arithmetic::Rem if left >= 0 && right > 0 => Some((left as u32 % right as u32) as i32),
            Arithmetic::Div | Arithmetic::Rem | Arithmetic::Pow => None,
            Arithmetic::BitAnd => Some(left & right),
            Arithmetic::BitOr => Some(left | right),
            Arithmetic::BitXor => Some(left ^ right),
            Arithmetic::Shl => Some(left.wrapping_shl(right as u32)),
            Arithmetic::Shr => Some(left.wrapping_shr(right as u32)),
            Arithmetic::UShr => i32::try_from((left as u32).wrapping_shr(right as u32)).ok(),
        }
    }

    #[inline(always)]
    pub fn on_numbers(self, left: f64, right: f64) -> Value {
        match self {
            Arithmetic::Add => Value::number(left + right),
            Arithmetic::Sub => Value::number(left - right),
            Arithmetic::Mul => Value::number(left * right),
            Arithmetic::Div => Value::number(left / right),
            Arithmetic::Rem => Value::number(remainder(left, right)),
            Arithmetic::Pow => Value::number(power(left, right)),
            Arithmetic::UShr => (to_int32(left) as u32).wrapping_shr(to_int32(right) as u32).into(),
            _ => self.on_ints(to_int32(left), to_int32(right)).into(),
        }
    }

    /// <https://tc39.es/ecma262/#sec-applystringornumericbinaryoperator>
    #[inline(never)]
    pub fn apply(self, vm: &mut Vm, mut left: Value, mut right: Value) -> JsResult<Value> {
        if self == Arithmetic::Add {
            (left, right) =
                (left.to_primitive(vm, Hint::Default)?, right.to_primitive(vm, Hint::Default)?);
            if left.is_string() || right.is_string() {
                let (left, right) = (left.to_string(vm)?, right.to_string(vm)?);
                return Ok(left.concat(vm, right)?.into());
            }
        }
        let (left, right) = (left.to_numeric(vm)?, right.to_numeric(vm)?);
        if let Some((left, right)) = left.as_number().zip(right.as_number()) {
            return Ok(self.on_numbers(left, right));
        }
        let Some((left, right)) = left.as_bigint().zip(right.as_bigint()) else {
            return Err(
                vm.type_error("Cannot mix BigInt and other types, use explicit conversions")
            );
        };
        Ok(JsBigInt::new(vm, self.on_bigints(vm, &left, &right)?).into())
    }

    fn on_bigints(self, vm: &Vm, left: &BigInt, right: &BigInt) -> JsResult<BigInt> {
        let check_size = |bits: u64| match bits <= JsBigInt::MAX_BITS {
            true => Ok(()),
            false => Err(vm.range_error("Maximum BigInt size exceeded")),
        };
        let amount = || right.magnitude().to_u64().unwrap_or(u64::MAX);
        Ok(match self {
            Arithmetic::Add => left + right,
            Arithmetic::Sub => left - right,
            Arithmetic::Mul => check_size(left.bits() + right.bits()).map(|()| left * right)?,
            Arithmetic::Div | Arithmetic::Rem if right.is_zero() => {
                return Err(vm.range_error("Division by zero"));
            }
            Arithmetic::Div => left / right,
            Arithmetic::Rem => left % right,
            Arithmetic::Pow if right.sign() == Sign::Minus => {
                return Err(vm.range_error("Exponent must be non-negative"));
            }
            Arithmetic::Pow => {
                check_size(left.bits().saturating_sub(1).saturating_mul(amount()))?;
                num_traits::Pow::pow(left, right.magnitude())
            }
            Arithmetic::BitAnd => left & right,
            Arithmetic::BitOr => left | right,
            Arithmetic::BitXor => left ^ right,
            Arithmetic::Shl | Arithmetic::Shr if left.is_zero() => BigInt::ZERO,
            Arithmetic::Shl | Arithmetic::Shr
                if (self == Arithmetic::Shl) == (right.sign() == Sign::Minus) =>
            {
                left >> amount().min(left.bits())
            }
            Arithmetic::Shl | Arithmetic::Shr => {
                check_size(left.bits().saturating_add(amount())).map(|()| left << amount())?
            }
            Arithmetic::UShr => {
                return Err(vm.type_error("BigInts have no unsigned right shift, use >> instead"));
            }
        })
    }
}

/// Applies ToNumeric, then the operation for its type.
#[inline(always)]
fn unary(
    vm: &mut Vm,
    operand: Value,
    on_number: fn(f64) -> f64,
    on_bigint: fn(&BigInt) -> BigInt,
) -> JsResult<Value> {
    let numeric = operand.to_numeric(vm)?;
    match numeric.as_bigint() {
        Some(bigint) => Ok(JsBigInt::new(vm, on_bigint(&bigint)).into()),
        None => Ok(on_number(numeric.to_number(vm)?).into()),
    }
}

pub(crate) fn negate(vm: &mut Vm, operand: Value) -> JsResult<Value> {
    unary(vm, operand, |number| -number, |bigint| -bigint)
}

pub(crate) fn bit_not(vm: &mut Vm, operand: Value) -> JsResult<Value> {
    unary(vm, operand, |number| (!to_int32(number)).into(), |bigint| !bigint)
}

pub(crate) fn increment(vm: &mut Vm, operand: Value) -> JsResult<Value> {
    unary(vm, operand, |number| number + 1.0, |bigint| bigint + 1)
}

pub(crate) fn decrement(vm: &mut Vm, operand: Value) -> JsResult<Value> {
    unary(vm, operand, |number| number - 1.0, |bigint| bigint - 1)
}

/// `key in target`
pub(crate) fn has_in(vm: &mut Vm, key: Value, target: Value) -> JsResult<bool> {
    let Some(object) = target.as_object() else {
        let (key, target) = (key.describe_plainly(vm), target.describe_plainly(vm));
        return Err(
            vm.type_error(format!("Cannot use 'in' operator to search for '{key}' in {target}"))
        );
    };
    let key = key.to_property_key(vm)?;
    object.has_property(vm, key)
}

impl Value {
    /// <https://tc39.es/ecma262/#sec-instanceofoperator>
    pub fn instance_of(self, vm: &mut Vm, target: Value) -> JsResult<bool> {
        let Some(object) = target.as_object() else {
            return Err(vm.type_error("Right-hand side of 'instanceof' is not an object"));
        };
        match target.get_method(vm, atom::SYMBOL_HAS_INSTANCE)? {
            Some(method) if method != vm.intrinsic(Intrinsic::FunctionHasInstance) => {
                Ok(vm.call(method, target, &[self])?.to_boolean())
            }
            None if !object.is_callable() => {
                Err(vm.type_error("Right-hand side of 'instanceof' is not callable"))
            }
            _ => object.ordinary_has_instance(vm, self),
        }
    }
}

impl Object {
    /// <https://tc39.es/ecma262/#sec-ordinaryhasinstance>
    pub fn ordinary_has_instance(self, vm: &mut Vm, value: Value) -> JsResult<bool> {
        if let Some(bound) = self.as_native().filter(|native| native.kind() == NativeKind::Bound) {
            vm.check_stack()?;
            return value.instance_of(vm, bound.captures()[0].get());
        }
        let Some(object) = value.as_object().filter(|_| self.is_callable()) else {
            return Ok(false);
        };
        let prototype = self.get(vm, atom::PROTOTYPE)?;
        match prototype.as_object() {
            Some(prototype) => object.inherits_from(vm, prototype),
            None => Err(vm.type_error(format!(
                "Function has non-object prototype '{}' in instanceof check",
                prototype.describe_plainly(vm)
            ))),
        }
    }

    pub fn inherits_from(self, vm: &mut Vm, prototype: Object) -> JsResult<bool> {
        let mut chain = PrototypeChain::from(self);
        while let Some(next) = chain.next(vm)? {
            if next == prototype {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Walks an object's prototypes. Proxies can make them endless, so as in V8 they are limited.
pub(crate) struct PrototypeChain {
    last: Object,
    proxies: u32,
}

impl From<Object> for PrototypeChain {
    fn from(last: Object) -> Self {
        PrototypeChain { last, proxies: 0 }
    }
}

impl PrototypeChain {
    #[inline]
    pub fn next(&mut self, vm: &mut Vm) -> JsResult<Option<Object>> {
        const MOST_PROXIES: u32 = 100 << 10;
        self.proxies += u32::from(self.last.is_exotic());
        if self.proxies > MOST_PROXIES {
            return Err(vm.stack_overflow());
        }
        Ok(self.last.get_prototype_of(vm)?.inspect(|&next| self.last = next))
    }
}
