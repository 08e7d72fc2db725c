//! Weak references.

use isocov_heap::{CLEARED, Field, Gc, Header, Heap, Layout, Space};

use super::{Kind, reference};
use crate::Value;

/// A fixed number of entries, each a weak key that keeps a value alive.
/// A full collection clears the entries whose keys it finds dead.
#[repr(transparent)]
pub struct WeakEntries(Gc<Header>);

reference!(WeakEntries);

#[derive(Clone, Copy)]
pub enum WeakEntry {
    /// Never set.
    Vacant,
    /// Cleared by the collector or by `clear`.
    Cleared,
    Live {
        key: Value,
        value: Value,
    },
}

impl WeakEntries {
    /// At least one entry, all vacant.
    pub fn new(heap: &Heap, count: usize) -> WeakEntries {
        assert!((1..=u32::MAX as usize).contains(&count));
        let header = Kind::Boxed.header(Layout::Ephemerons, count as u32);
        // SAFETY: every word is written.
        unsafe {
            let cell = heap.allocate::<Header>(Space::Young, header, 1 + count * 2);
            let first = cell.as_raw().add(1).cast::<Value>();
            (0..count * 2).for_each(|index| first.add(index).write(Value::HOLE));
            WeakEntries(cell)
        }
    }

    #[inline(always)]
    fn pairs(&self) -> &[[Field<Value>; 2]] {
        // SAFETY: `aux` counts the pairs that follow the header.
        unsafe {
            std::slice::from_raw_parts(
                self.0.as_raw().add(1).cast().as_ptr(),
                self.0.aux.get() as usize,
            )
        }
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.pairs().len()
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> WeakEntry {
        let [key, value] = self.pairs()[index].each_ref().map(Field::get);
        if key.is_hole() {
            WeakEntry::Vacant
        } else if key.bits() == CLEARED as u64 || key.is_undefined() {
            WeakEntry::Cleared
        } else {
            WeakEntry::Live { key, value }
        }
    }

    /// `key` is an object or a symbol.
    #[inline(always)]
    pub fn set(self, heap: &Heap, index: usize, key: Value, value: Value) {
        let pair = &self.pairs()[index];
        pair[0].set(heap, key);
        pair[1].set(heap, value);
    }

    pub fn clear(self, heap: &Heap, index: usize) {
        self.set(heap, index, Value::UNDEFINED, Value::UNDEFINED);
    }
}
