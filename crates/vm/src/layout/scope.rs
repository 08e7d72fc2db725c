//! The variables that closures share.

use isocov_heap::{Field, Gc, Header, Heap, Layout, Space};

use super::{Kind, identity, reference};
use crate::Value;

#[repr(C)]
pub struct ScopeCell {
    header: Header,
    /// The scope around this one. It is `undefined` around a script's.
    parent: Value,
}

#[repr(transparent)]
pub struct Scope(Gc<ScopeCell>);

reference!(Scope);
identity!(Scope);

impl Scope {
    #[inline(always)]
    pub(crate) fn new(heap: &Heap, parent: Value, size: u32, slot: impl Fn(u32) -> Value) -> Scope {
        // SAFETY: every word is written.
        unsafe {
            let header = Kind::Scope.header(Layout::Words, size);
            let cell = heap.allocate::<ScopeCell>(Space::Young, header, 2 + size as usize);
            let raw = cell.as_raw().as_ptr();
            (&raw mut (*raw).parent).write(parent);
            // Volatile, or a few stores become a vector loop.
            (0..size).for_each(|index| {
                raw.add(1).cast::<Value>().add(index as usize).write_volatile(slot(index))
            });
            Scope(cell)
        }
    }

    /// # Safety
    ///
    /// The value must be a scope.
    #[inline(always)]
    pub(crate) unsafe fn from_value_unchecked(value: Value) -> Scope {
        debug_assert_eq!(value.kind(), Some(Kind::Scope));
        // SAFETY: the caller vouches for it.
        Scope(unsafe { value.cast() })
    }

    pub(crate) fn from_value(value: Value) -> Option<Scope> {
        // SAFETY: the kind says so.
        (value.kind()? == Kind::Scope).then(|| unsafe { Scope::from_value_unchecked(value) })
    }

    #[inline(always)]
    pub(crate) fn to_value(self) -> Value {
        Value::from_cell(self.0)
    }

    #[inline(always)]
    pub(crate) fn parent(self) -> Value {
        self.0.parent
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> &[Field<Value>] {
        // SAFETY: `aux` counts the slots that follow the parent.
        unsafe {
            std::slice::from_raw_parts(
                self.0.as_raw().add(1).cast().as_ptr(),
                self.0.header.aux.get() as usize,
            )
        }
    }
}
