//! Array buffers, and the typed views that the interpreter reads and writes directly.

use std::cell::{Cell, Ref, RefCell, RefMut};

use half::f16;
use isocov_heap::{Charge, Heap, traced, untraced};

use crate::convert::to_int32;
use crate::{Class, Instance, JsBigInt, JsResult, Value, Vm};

pub struct ArrayBuffer {
    bytes: RefCell<Vec<u8>>,
    charge: Cell<Option<Charge>>,
    is_detached: Cell<bool>,
    /// How far it can be resized, if it can.
    pub max_byte_length: Option<usize>,
    pub is_shared: bool,
}

untraced!(ArrayBuffer);

impl Class for ArrayBuffer {
    const NAME: &'static str = "ArrayBuffer";
}

impl ArrayBuffer {
    pub fn new(
        heap: &Heap,
        bytes: Vec<u8>,
        max_byte_length: Option<usize>,
        is_shared: bool,
    ) -> Self {
        let charge = Cell::new(Some(heap.charge(bytes.len())));
        ArrayBuffer {
            bytes: bytes.into(),
            charge,
            is_detached: false.into(),
            max_byte_length,
            is_shared,
        }
    }

    #[inline(always)]
    fn raw_bytes(&self) -> *mut [u8] {
        // SAFETY: this only reads the vector's pointer and length, which nothing is changing.
        unsafe {
            std::ptr::slice_from_raw_parts_mut(
                (*self.bytes.as_ptr()).as_mut_ptr(),
                (*self.bytes.as_ptr()).len(),
            )
        }
    }

    /// Zero once it is detached.
    #[inline(always)]
    pub fn byte_length(&self) -> usize {
        self.raw_bytes().len()
    }

    pub fn is_detached(&self) -> bool {
        self.is_detached.get()
    }

    /// The guard borrows the heap, so no script can run while it lives.
    pub fn bytes<'a>(&'a self, _: &'a Heap) -> Ref<'a, [u8]> {
        Ref::map(self.bytes.borrow(), Vec::as_slice)
    }

    pub fn bytes_mut<'a>(&'a self, _: &'a Heap) -> RefMut<'a, [u8]> {
        RefMut::map(self.bytes.borrow_mut(), Vec::as_mut_slice)
    }

    pub fn resize(&self, heap: &Heap, byte_length: usize) {
        self.bytes.borrow_mut().resize(byte_length, 0);
        self.charge.set(Some(heap.charge(byte_length)));
    }

    pub fn detach(&self) -> Vec<u8> {
        self.is_detached.set(true);
        self.charge.take();
        self.bytes.take()
    }
}

macro_rules! element_types {
    ($($name:ident: $type:ty, |$stored:ident| $load:expr, |$given:ident| $store:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ElementType { $($name,)* BigInt64, BigUint64 }

        impl ElementType {
            /// Such as "Uint8Array".
            pub const fn array_name(self) -> &'static str {
                match self {
                    $(ElementType::$name => concat!(stringify!($name), "Array"),)*
                    ElementType::BigInt64 => "BigInt64Array",
                    ElementType::BigUint64 => "BigUint64Array",
                }
            }

            #[inline(always)]
            pub const fn size(self) -> usize {
                match self { $(ElementType::$name => size_of::<$type>(),)* _ => 8 }
            }

            /// Reads the element at `index` of `bytes`, unless it is a BigInt or out of range.
            #[inline(always)]
            fn load_number(self, bytes: &[u8], index: usize) -> Option<Value> {
                match self {
                    $(ElementType::$name => {
                        let $stored = <$type>::from_ne_bytes(*bytes.as_chunks().0.get(index)?);
                        Some($load)
                    })*
                    _ => None,
                }
            }

            /// Writes the element at `index`, unless it is a BigInt, out of range or given no number.
            #[inline(always)]
            fn store_number(self, bytes: &mut [u8], index: usize, value: Value) -> Option<()> {
                match self {
                    $(ElementType::$name => {
                        let $given = value;
                        let stored: $type = $store;
                        *bytes.as_chunks_mut().0.get_mut(index)? = stored.to_ne_bytes();
                        Some(())
                    })*
                    _ => None,
                }
            }
        }
    };
}

#[inline(always)]
fn wrapped(value: Value) -> Option<i32> {
    value.as_int().or_else(|| value.as_number().map(to_int32))
}

/// `half` goes through `f32` on some machines, which rounds twice.
fn round_to_f16(number: f64) -> f16 {
    let single = number as f32;
    if f64::from(single) == number || !single.is_finite() {
        return f16::from_f32(single);
    }
    // Rounding to odd first makes the second rounding exact.
    let towards_zero = single.to_bits() - u32::from(f64::from(single).abs() > number.abs());
    f16::from_f32(f32::from_bits(towards_zero | 1))
}

element_types! {
    Int8: i8, |it| it.into(), |it| wrapped(it)? as i8;
    Uint8: u8, |it| it.into(), |it| wrapped(it)? as u8;
    Uint8Clamped: u8, |it| it.into(), |it| it.as_number()?.round_ties_even() as u8;
    Int16: i16, |it| it.into(), |it| wrapped(it)? as i16;
    Uint16: u16, |it| it.into(), |it| wrapped(it)? as u16;
    Int32: i32, |it| it.into(), |it| wrapped(it)?;
    Uint32: u32, |it| it.into(), |it| wrapped(it)? as u32;
    Float16: f16, |it| it.to_f64().into(), |it| round_to_f16(it.as_number()?);
    Float32: f32, |it| f64::from(it).into(), |it| it.as_number()? as f32;
    Float64: f64, |it| it.into(), |it| it.as_number()?;
}

untraced!(ElementType);

impl ElementType {
    pub const fn is_bigint(self) -> bool {
        matches!(self, ElementType::BigInt64 | ElementType::BigUint64)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, ElementType::Float16 | ElementType::Float32 | ElementType::Float64)
    }

    /// ToBigInt or ToNumber, as storing an element requires.
    pub fn coerce(self, vm: &mut Vm, value: Value) -> JsResult<Value> {
        Ok(if self.is_bigint() { value.to_bigint(vm)?.into() } else { value.to_number(vm)?.into() })
    }

    /// Reads the element that starts `bytes`, in native byte order.
    #[inline]
    pub fn load(self, heap: &Heap, bytes: &[u8]) -> Value {
        self.load_number(bytes, 0).unwrap_or_else(|| {
            let bits = u64::from_ne_bytes(*bytes.first_chunk().expect("the element is in range"));
            match self {
                ElementType::BigInt64 => JsBigInt::new(heap, bits.cast_signed()).into(),
                _ => JsBigInt::new(heap, bits).into(),
            }
        })
    }

    /// Writes a result of `coerce` at the start of `bytes`, in native byte order.
    #[inline]
    pub fn store(self, bytes: &mut [u8], value: Value) {
        if self.store_number(bytes, 0, value).is_none() {
            let bigint = value.as_bigint().expect("the element is in range and coerced");
            let low = bigint.iter_u64_digits().next().unwrap_or(0);
            let bits =
                if bigint.sign() == num_bigint::Sign::Minus { low.wrapping_neg() } else { low };
            bytes[..8].copy_from_slice(&bits.to_ne_bytes());
        }
    }
}

traced! {
    pub struct TypedArray {
        pub buffer: Instance<ArrayBuffer>,
        pub element: ElementType,
        pub byte_offset: usize,
        /// Where it ends in the buffer, unless it tracks the buffer's length.
        pub byte_end: Option<usize>,
    }
}

impl TypedArray {
    /// Its bytes, or `None` if it is out of bounds. A detached buffer may also give no bytes.
    #[inline(always)]
    fn raw_bytes(&self) -> Option<*mut [u8]> {
        let buffer = self.buffer.raw_bytes();
        let end = self.byte_end.unwrap_or(buffer.len());
        if end > buffer.len() {
            return None;
        }
        let length = end.checked_sub(self.byte_offset)?;
        Some(std::ptr::slice_from_raw_parts_mut(
            buffer.cast::<u8>().wrapping_add(self.byte_offset),
            length,
        ))
    }

    /// The number of elements, or `None` if it is detached or out of bounds.
    #[inline(always)]
    pub fn length(&self) -> Option<usize> {
        let bytes = self.raw_bytes().filter(|_| !self.buffer.is_detached())?;
        Some(bytes.len() >> self.element.size().trailing_zeros())
    }

    /// Where its elements lie in the buffer. It is empty if they are out of bounds.
    #[inline]
    pub fn byte_range(&self) -> std::ops::Range<usize> {
        let range = |length| self.byte_offset..self.byte_offset + length * self.element.size();
        self.length().map_or(0..0, range)
    }

    /// The interpreter's fast path, which declines BigInts and what is out of range.
    #[inline(always)]
    pub(crate) fn load_number(&self, index: usize) -> Option<Value> {
        // SAFETY: the bytes are in range, and no guard of them lives while a script runs.
        self.element.load_number(unsafe { &*self.raw_bytes()? }, index)
    }

    #[inline(always)]
    pub(crate) fn store_number(&self, index: usize, value: Value) -> Option<()> {
        // SAFETY: as above.
        self.element.store_number(unsafe { &mut *self.raw_bytes()? }, index, value)
    }

    /// Where the element starts in the buffer, if the index is valid.
    #[inline]
    fn position(&self, index: usize) -> Option<usize> {
        (index < self.length()?).then(|| self.byte_offset + index * self.element.size())
    }

    /// <https://tc39.es/ecma262/#sec-typedarraygetelement>
    #[inline]
    pub fn get_element(&self, heap: &Heap, index: usize) -> Option<Value> {
        let position = self.position(index)?;
        Some(self.element.load(heap, &self.buffer.bytes(heap)[position..]))
    }

    /// <https://tc39.es/ecma262/#sec-typedarraysetelement>
    pub fn set_element(&self, vm: &mut Vm, index: usize, value: Value) -> JsResult<()> {
        let value = self.element.coerce(vm, value)?;
        if let Some(position) = self.position(index) {
            self.element.store(&mut self.buffer.bytes_mut(vm)[position..], value);
        }
        Ok(())
    }
}
