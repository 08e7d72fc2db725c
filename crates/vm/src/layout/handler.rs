//! What a cache remembers about one property of one shape, in 32 bits.

use std::cell::Cell;

use isocov_heap::{Field, Heap, traced, untraced};

use super::object::Slot;
use crate::{Boxed, Value};

untraced!(Slot);

traced! {
    /// A finding that depends on a prototype chain. It lasts until a prototype changes a property
    /// of that name, and never past a full collection, which clears every cache that holds one.
    pub(crate) struct AssumptionData {
        /// The inherited value or accessor, or the hole once the finding no longer holds.
        pub value: Field<Value>,
        /// For an addition, the shape that it leads to.
        pub next_shape: u32,
        /// Where the added property or the object's own accessor lies.
        pub slot: Option<Slot>,
    }
}

pub(crate) type Assumption = Boxed<AssumptionData>;

#[derive(Clone, Copy)]
pub(crate) enum Handler {
    Own(Slot),
    /// An inherited or missing property for a load, and a new property for a store.
    Assumed(Assumption),
    Accessor(Assumption),
}

#[derive(Clone, Copy)]
pub(crate) struct PackedHandler(u32);

impl Handler {
    /// `None` if it does not fit.
    pub fn pack(self, heap: &Heap) -> Option<PackedHandler> {
        let (tag, payload) = match self {
            Handler::Own(Slot::Inline(word)) => (0, word),
            Handler::Assumed(assumption) => (1, assumption.id(heap)),
            Handler::Own(Slot::Overflow(index)) => (2, index),
            Handler::Accessor(assumption) => (3, assumption.id(heap)),
        };
        Some(PackedHandler(payload.checked_mul(4)? | tag))
    }
}

impl PackedHandler {
    /// It must have been packed since the last full collection.
    #[inline(always)]
    pub fn unpack(self, heap: &Heap) -> Handler {
        let payload = self.0 >> 2;
        // SAFETY: only a full collection frees an assumption.
        let assumption = || unsafe { Boxed::from_id(heap, payload) };
        match (self.0 & 1 == 0, self.0 & 2 == 0) {
            (true, true) => Handler::Own(Slot::Inline(payload)),
            (true, false) => Handler::Own(Slot::Overflow(payload)),
            (false, true) => Handler::Assumed(assumption()),
            (false, false) => Handler::Accessor(assumption()),
        }
    }
}

/// An entry of the megamorphic stub cache.
pub(crate) struct Stub {
    pub selector: Cell<u64>,
    pub shape: Cell<u32>,
    pub handler: Cell<PackedHandler>,
}

impl Stub {
    /// Empty entries, on pages that cost nothing until they are used.
    pub fn table<const N: usize>() -> Box<[Stub; N]> {
        // SAFETY: an entry is only integers.
        unsafe { Box::new_zeroed().assume_init() }
    }
}
