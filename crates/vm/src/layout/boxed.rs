//! Rust data in a cell of its own.

use isocov_heap::{Gc, Header, Heap, Layout, Space, Trace, Tracer};

use super::{Kind, identity, reference};
use crate::feedback::FeedbackData;
use crate::shape::ShapeData;

#[repr(C)]
pub struct BoxedCell<T> {
    header: Header,
    data: T,
}

impl<T: Trace> Trace for BoxedCell<T> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.data.trace(tracer);
    }
}

/// Shared, collected Rust data that is no JavaScript object. It derefs to the data.
#[repr(transparent)]
pub struct Boxed<T>(Gc<BoxedCell<T>>);

reference!(Boxed<T>);
identity!(Boxed<T>);

impl<T: Trace> Boxed<T> {
    #[inline(always)]
    pub fn new(heap: &Heap, data: T) -> Self {
        Self::allocate(heap, Space::Young, Kind::Boxed, data)
    }

    /// A cell that never moves.
    pub fn fixed(heap: &Heap, data: T) -> Self {
        Self::allocate(heap, Space::Old, Kind::Boxed, data)
    }

    #[inline(always)]
    fn allocate(heap: &Heap, space: Space, kind: Kind, data: T) -> Self {
        let cell = BoxedCell { header: kind.header(Layout::Typed, 0), data };
        // SAFETY: the cell starts with a typed header.
        Boxed(unsafe { heap.allocate_typed(space, cell) })
    }
}

impl<T> std::ops::Deref for Boxed<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0.data
    }
}

/// Data with a kind of its own, which never moves and can be found by walking the heap.
pub(crate) trait Walkable: Trace + Sized {
    const KIND: Kind;

    fn into_cell(self, heap: &Heap) -> Boxed<Self> {
        const { assert!(std::mem::needs_drop::<Self>()) };
        Boxed::allocate(heap, Space::Old, Self::KIND, self)
    }

    /// All that the collector has not freed. The list is good until the next collection.
    fn all(heap: &Heap) -> impl Iterator<Item = Boxed<Self>> {
        // SAFETY: only `into_cell` uses the kind, and each kind has one type.
        unsafe { heap.old_cells_of(Self::KIND as u8) }.into_iter().map(Boxed)
    }
}

impl Walkable for ShapeData {
    const KIND: Kind = Kind::Shape;
}

impl Walkable for FeedbackData {
    const KIND: Kind = Kind::FeedbackVector;
}

impl<T> Boxed<T> {
    /// A number for a cell that never moves. Objects have that of their shape in their header.
    #[inline(always)]
    pub(crate) fn id(self, heap: &Heap) -> u32 {
        heap.compress(self.0)
    }

    /// # Safety
    ///
    /// `id` must be that of a live cell of this type.
    #[inline(always)]
    pub(crate) unsafe fn from_id(heap: &Heap, id: u32) -> Self {
        // SAFETY: the caller vouches for it.
        Boxed(unsafe { heap.decompress(id) })
    }
}
