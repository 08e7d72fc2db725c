//! How values lie in memory. Everything here offers a safe interface to the rest of the VM.

#![expect(unsafe_code, reason = "object layout")]

pub mod atom;
pub mod boxed;
pub mod function;
pub mod handler;
pub mod instance;
pub mod key;
pub mod object;
pub mod scope;
pub mod string;
pub mod symbol;
pub mod typed_array;
pub mod value;
pub mod values;
pub mod weak;

use isocov_heap::{Header, Layout};

/// What a cell is. The order makes the common questions range checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Kind {
    Latin1String,
    Utf16String,
    SlicedString,
    RopeString,
    Symbol,
    BigInt,

    // Cells that programs never see.
    Boxed,
    Shape,
    FeedbackVector,
    Scope,
    Accessor,
    Values,
    SealedValues,
    FrozenValues,

    // Objects.
    Object,
    Array,
    Arguments,
    Error,
    Instance,
    Exotic,
    TypedArray,
    CallableExotic,
    Native,
    ClassConstructor,
    Closure,
}

impl Kind {
    #[inline(always)]
    fn of(header: &Header) -> Kind {
        // SAFETY: every header of the VM is made from a `Kind`.
        unsafe { std::mem::transmute::<u8, Kind>(header.kind.get()) }
    }

    #[inline(always)]
    const fn header(self, layout: Layout, aux: u32) -> Header {
        Header::new(self as u8, layout, aux)
    }
}

/// Inline caches compare `aux` before they know that a cell is an object, so primitives hold
/// numbers there that no shape has.
pub const STRING_CLASS: u32 = 1;
const OTHER_PRIMITIVE_CLASS: u32 = 2;

/// A cell outside the heap, shared by all isolates.
#[repr(transparent)]
pub struct Immortal<T>(T);

// SAFETY: nothing writes to these cells: their lazy fields are filled in at compile time, and the
// collectors ignore addresses outside the heap.
unsafe impl<T> Sync for Immortal<T> {}

impl<T> Immortal<T> {
    /// # Safety
    ///
    /// `T` must start with a `U`.
    const unsafe fn as_cell<U>(&'static self) -> isocov_heap::Gc<U> {
        // SAFETY: the caller vouches for the type, and the cell lives forever.
        unsafe { isocov_heap::Gc::from_raw(std::ptr::NonNull::from_ref(self).cast()) }
    }
}

/// A 32-bit number in a word that the collector cannot take for an address.
#[derive(Clone)]
#[repr(transparent)]
struct Number32(std::cell::Cell<u64>);

impl Number32 {
    #[inline(always)]
    fn new(number: u32) -> Self {
        Number32((value::INT_TAG | u64::from(number)).into())
    }

    #[inline(always)]
    fn get(&self) -> u32 {
        self.0.get() as u32
    }

    #[inline(always)]
    fn set(&self, number: u32) {
        self.0.set(value::INT_TAG | u64::from(number));
    }
}

/// Makes a wrapper of one `Gc` storable in fields and traced data.
macro_rules! reference {
    ($name:ident $(<$param:ident>)?) => {
        // SAFETY: it is a transparent wrapper of a cell's address.
        unsafe impl$(<$param>)? isocov_heap::Reference for $name$(<$param>)? {}
        // SAFETY: as above.
        unsafe impl$(<$param>)? isocov_heap::Word for $name$(<$param>)? {}

        impl$(<$param>)? isocov_heap::Trace for $name$(<$param>)? {
            #[inline]
            fn trace(&mut self, tracer: &mut isocov_heap::Tracer<'_>) {
                tracer.visit(self);
            }
        }

        impl$(<$param>)? Clone for $name$(<$param>)? {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl$(<$param>)? Copy for $name$(<$param>)? {}
    };
}
use reference;

/// Makes `==` on such a wrapper mean identity.
macro_rules! identity {
    ($name:ident $(<$param:ident>)?) => {
        impl$(<$param>)? PartialEq for $name$(<$param>)? {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl$(<$param>)? Eq for $name$(<$param>)? {}
    };
}
use identity;
