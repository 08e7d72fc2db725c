//! A JavaScript value in 64 bits.
//!
//! | Top 15 bits | Meaning |
//! | --- | --- |
//! | all clear | a cell's address, untagged so that the stack scan sees it, or with bit 1 a constant |
//! | all set | an `i32` |
//! | other | an `f64`, plus 2^49 |

use std::num::NonZeroUsize;
use std::ptr::NonNull;

use isocov_heap::{Gc, Header};

use super::symbol::{JsBigInt, Symbol};
use super::{Kind, identity, reference};
use crate::{JsString, Object};

pub(super) const INT_TAG: u64 = 0xFFFE << 48;
const DOUBLE_OFFSET: u64 = 1 << 49;
const CONSTANT_TAG: u64 = 0b10;
const UNDEFINED_BIT: u64 = 0b1000;

/// `==` compares bits: use it for constants, objects and symbols, and `strict_equals` otherwise.
#[repr(transparent)]
pub struct Value(NonNull<Header>);

reference!(Value);
identity!(Value);

/// A value taken apart, for `match`.
#[derive(Clone, Copy)]
pub enum Unpacked {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(JsString),
    Symbol(Symbol),
    BigInt(JsBigInt),
    Object(Object),
}

impl Value {
    pub const NULL: Value = Value::from_bits(CONSTANT_TAG);
    pub const UNDEFINED: Value = Value::from_bits(CONSTANT_TAG | UNDEFINED_BIT);
    pub const FALSE: Value = Value::from_bits(0b110);
    pub const TRUE: Value = Value::from_bits(0b111);
    /// A missing element or an uninitialized binding. Programs never see it.
    pub const HOLE: Value = Value::from_bits(0b1_0010);
    pub const NAN: Value = Value::from_bits(f64::NAN.to_bits() + DOUBLE_OFFSET);

    #[inline(always)]
    const fn from_bits(bits: u64) -> Value {
        // SAFETY: no encoding is zero.
        Value(NonNull::without_provenance(unsafe { NonZeroUsize::new_unchecked(bits as usize) }))
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> u64 {
        self.0.addr().get() as u64
    }

    #[inline(always)]
    pub(super) const fn from_cell<T>(cell: Gc<T>) -> Value {
        Value(cell.as_raw().cast())
    }

    /// # Safety
    ///
    /// The value must be a cell of type `T`.
    #[inline(always)]
    pub(crate) const unsafe fn cast<T>(self) -> Gc<T> {
        // SAFETY: the caller vouches for it.
        unsafe { Gc::from_raw(self.0.cast()) }
    }

    #[inline(always)]
    pub const fn int(number: i32) -> Value {
        Value::from_bits(INT_TAG | number.cast_unsigned() as u64)
    }

    /// The result of arithmetic on values, which is never a NaN that would pass for an integer.
    #[inline(always)]
    pub(crate) fn arithmetic_result(number: f64) -> Value {
        Value::from_bits(number.to_bits().wrapping_add(DOUBLE_OFFSET))
    }

    /// Stores whole numbers as integers, which keeps them on the fast paths.
    #[inline(always)]
    pub fn number(number: f64) -> Value {
        let whole = truncate(number) as i32;
        if f64::from(whole).to_bits() == number.to_bits() {
            Value::int(whole)
        } else if number.is_nan() {
            Value::NAN
        } else {
            Value::arithmetic_result(number)
        }
    }

    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self == Value::UNDEFINED
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self == Value::NULL
    }

    #[inline(always)]
    pub fn is_nullish(self) -> bool {
        self.bits() & !UNDEFINED_BIT == CONSTANT_TAG
    }

    #[inline(always)]
    pub fn is_hole(self) -> bool {
        self == Value::HOLE
    }

    /// `None` for the hole.
    #[inline(always)]
    pub fn present(self) -> Option<Value> {
        (!self.is_hole()).then_some(self)
    }

    /// `None` for `undefined`.
    #[inline(always)]
    pub fn defined(self) -> Option<Value> {
        (!self.is_undefined()).then_some(self)
    }

    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        (self.bits() | 1 == Value::TRUE.bits()).then_some(self == Value::TRUE)
    }

    /// A number that is stored as an integer. Whole numbers usually are, but need not be.
    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        (self.bits() >= INT_TAG).then_some(self.bits() as i32)
    }

    #[inline(always)]
    pub(crate) fn both_ints(self, other: Value) -> Option<(i32, i32)> {
        (self.bits() & other.bits() >= INT_TAG).then_some((self.bits() as i32, other.bits() as i32))
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.bits() & INT_TAG != 0
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        match self.as_int() {
            Some(number) => Some(number.into()),
            None => self.is_number().then(|| f64::from_bits(self.bits() - DOUBLE_OFFSET)),
        }
    }

    #[inline(always)]
    pub(crate) fn as_cell(self) -> Option<Gc<Header>> {
        // SAFETY: a value with no tag is a cell.
        (self.bits() & (INT_TAG | CONSTANT_TAG) == 0).then(|| unsafe { self.cast() })
    }

    #[inline(always)]
    pub(crate) fn kind(self) -> Option<Kind> {
        self.as_cell().map(|cell| Kind::of(&cell))
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.as_object().is_some()
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.as_string().is_some()
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.as_callable().is_some()
    }

    #[inline(always)]
    pub fn as_callable(self) -> Option<Object> {
        self.as_object().filter(|object| object.is_callable())
    }

    #[inline]
    pub fn unpack(self) -> Unpacked {
        if let Some(number) = self.as_number() {
            Unpacked::Number(number)
        } else if let Some(object) = self.as_object() {
            Unpacked::Object(object)
        } else if let Some(string) = self.as_string() {
            Unpacked::String(string)
        } else if let Some(symbol) = self.as_symbol() {
            Unpacked::Symbol(symbol)
        } else if let Some(bigint) = self.as_bigint() {
            Unpacked::BigInt(bigint)
        } else if let Some(boolean) = self.as_bool() {
            Unpacked::Boolean(boolean)
        } else if self.is_null() {
            Unpacked::Null
        } else {
            debug_assert!(self.is_undefined(), "an internal value escaped");
            Unpacked::Undefined
        }
    }
}

/// Rounds towards zero. What does not fit gives `i64::MIN` or `i64::MAX`, and NaN that or zero.
#[inline(always)]
pub(crate) fn truncate(number: f64) -> i64 {
    // A Rust cast saturates, which on x86-64 takes six more instructions.
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE2 is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_cvttsd_si64(std::arch::x86_64::_mm_set_sd(number))
    }
    #[cfg(not(target_arch = "x86_64"))]
    (number as i64)
}

impl Default for Value {
    fn default() -> Self {
        Value::UNDEFINED
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(boolean: bool) -> Value {
        Value::from_bits(Value::FALSE.bits() | u64::from(boolean))
    }
}

impl From<f64> for Value {
    #[inline(always)]
    fn from(number: f64) -> Value {
        Value::number(number)
    }
}

/// `None` is `undefined`.
impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline(always)]
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::UNDEFINED, T::into)
    }
}

macro_rules! from_integers {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from(number: $type) -> Value {
                i32::try_from(number).map_or_else(|_| Value::arithmetic_result(number as f64), Value::int)
            }
        }
    )*};
}

from_integers!(u8, i8, u16, i16, u32, i32, u64, i64, usize);
