//! The two ways to change what a cell refers to. Both run the write barrier.

use std::cell::{Cell, Ref, RefCell, RefMut};

use crate::trace::trace_erased;
use crate::{Heap, Trace, Tracer, Word};

/// A mutable reference that lies directly in a cell. In a `Vec` or `Box`, use [`Traced`].
#[derive(Default)]
#[repr(transparent)]
pub struct Field<T>(Cell<T>);

impl<T: Word> Field<T> {
    #[inline(always)]
    pub const fn new(value: T) -> Self {
        Field(Cell::new(value))
    }

    #[inline(always)]
    pub const fn get(&self) -> T {
        self.0.get()
    }

    #[inline(always)]
    pub fn set(&self, heap: &Heap, value: T) {
        let slot = self.0.as_ptr().expose_provenance();
        // A slot that held a young reference is already remembered.
        if heap.is_young(value.to_word())
            && !heap.is_young(slot)
            && !heap.is_young(self.get().to_word())
        {
            heap.remember_slot(slot);
        }
        self.0.set(value);
    }

    /// Copies between runs of fields, which may overlap.
    #[inline]
    pub fn copy(heap: &Heap, to: &[Field<T>], from: &[Field<T>]) {
        assert_eq!(to.len(), from.len());
        // SAFETY: the lengths agree, and fields are cells.
        unsafe { std::ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), to.len()) };
        let is_young = |field: &&Field<T>| heap.is_young(field.get().to_word());
        // Counting first can be vectorized, and most often finds nothing.
        if !heap.is_young(to.as_ptr().addr()) && to.iter().filter(is_young).count() > 0 {
            to.iter()
                .filter(is_young)
                .for_each(|field| heap.remember_slot(field.0.as_ptr().expose_provenance()));
        }
    }
}

impl<T: Word> Trace for Field<T> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        tracer.visit(self.0.get_mut());
    }
}

/// Mutable Rust data, such as a `Vec` of references, that lies directly in a cell.
///
/// Each scavenge after a change visits all of it, so it does not suit data that grows large.
#[derive(Default)]
pub struct Traced<T> {
    remembered: Cell<bool>,
    contents: RefCell<T>,
}

impl<T: Trace> Traced<T> {
    pub fn new(contents: T) -> Self {
        Traced { remembered: Cell::new(false), contents: RefCell::new(contents) }
    }

    pub fn borrow(&self) -> Ref<'_, T> {
        self.contents.borrow()
    }

    /// The guard borrows the heap, so nothing can collect while it lives.
    pub fn borrow_mut<'a>(&'a self, heap: &'a Heap) -> RefMut<'a, T> {
        let address = std::ptr::from_ref(self).expose_provenance();
        if heap.is_old(address) && !self.remembered.replace(true) {
            heap.remembered.borrow_mut().containers.push((address, trace_erased::<Self>));
        }
        self.contents.borrow_mut()
    }
}

impl<T: Trace> Trace for Traced<T> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.remembered.set(false);
        self.contents.get_mut().trace(tracer);
    }
}
