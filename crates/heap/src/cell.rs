//! The header that starts every cell, and pointers to cells.

use std::cell::Cell;
use std::ptr::NonNull;

use crate::Tracer;

pub const WORD: usize = size_of::<usize>();

/// How the collector finds a cell's references.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Layout {
    /// It has none.
    Leaf = 0,
    /// Every word after the header is a reference or cannot be mistaken for a heap address.
    Words = 1,
    /// Its last word points at a [`TypeInfo`].
    Typed = 2,
    /// As `Words`, in pairs: the first is weak, and keeps the second alive.
    Ephemerons = 3,
}

pub(crate) mod flag {
    pub const LAYOUT: u8 = 0b11;
    /// `aux` is a compressed reference.
    pub const HAS_CLASS: u8 = 1 << 2;
    pub const FORWARDED: u8 = 1 << 3;
    /// Scavenges alternate between these two, which tells this one's survivors from the last one's.
    pub const SURVIVED_EVEN: u8 = 1 << 4;
    pub const SURVIVED_ODD: u8 = 1 << 5;
    pub const SURVIVED: u8 = SURVIVED_EVEN | SURVIVED_ODD;
    pub const MARKED: u8 = 1 << 6;
    pub const FILLER: u8 = 1 << 7;
}

/// The size field of a cell that has pages of its own.
pub(crate) const LARGE: u16 = u16::MAX;

/// The first word of a cell. `aux` and `kind` are the embedder's.
#[derive(Clone)]
#[repr(C, align(8))]
pub struct Header {
    pub aux: Cell<u32>,
    pub kind: Cell<u8>,
    pub(crate) flags: Cell<u8>,
    pub(crate) words: Cell<u16>,
}

impl Header {
    #[inline(always)]
    pub const fn new(kind: u8, layout: Layout, aux: u32) -> Self {
        Header {
            aux: Cell::new(aux),
            kind: Cell::new(kind),
            flags: Cell::new(layout as u8),
            words: Cell::new(0),
        }
    }

    /// A header whose `aux` is a [compressed](crate::Heap::compress) reference, kept alive by it.
    #[inline(always)]
    pub const fn with_class(kind: u8, layout: Layout, class: u32) -> Self {
        let mut header = Header::new(kind, layout, class);
        header.flags = Cell::new(layout as u8 | flag::HAS_CLASS);
        header
    }

    #[inline(always)]
    pub(crate) fn has(&self, flag: u8) -> bool {
        self.flags.get() & flag != 0
    }

    #[inline(always)]
    pub(crate) fn layout(&self) -> Layout {
        match self.flags.get() & flag::LAYOUT {
            0 => Layout::Leaf,
            1 => Layout::Words,
            2 => Layout::Typed,
            _ => Layout::Ephemerons,
        }
    }
}

pub(crate) struct TypeInfo {
    pub trace: TraceFn,
    pub drop: unsafe fn(usize),
}

pub(crate) type TraceFn = unsafe fn(usize, &mut Tracer<'_>);

/// The address of a cell whose header is initialized. Only the collectors make one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RawCell(pub usize);

impl RawCell {
    #[inline(always)]
    pub fn header<'a>(self) -> &'a Header {
        // SAFETY: a `RawCell` points at a header in committed memory.
        unsafe { &*std::ptr::with_exposed_provenance(self.0) }
    }

    #[inline(always)]
    pub fn slot(self, index: usize) -> *mut usize {
        std::ptr::with_exposed_provenance_mut(self.0 + index * WORD)
    }

    /// The size of a cell that is not large.
    #[inline(always)]
    pub fn bytes(self) -> usize {
        usize::from(self.header().words.get()) * WORD
    }

    /// Where a forwarded cell went.
    #[inline(always)]
    pub fn destination(self) -> RawCell {
        debug_assert!(self.header().has(flag::FORWARDED));
        // SAFETY: every cell has a second word, and forwarding wrote this one.
        RawCell(unsafe { *self.slot(1) })
    }

    pub fn type_info(self) -> &'static TypeInfo {
        debug_assert_eq!(self.header().layout(), Layout::Typed);
        let last = self.slot(self.bytes() / WORD - 1);
        // SAFETY: `Heap::allocate_typed` ends the cell with this reference.
        unsafe { *last.cast::<&'static TypeInfo>() }
    }

    /// Makes unused memory walkable.
    ///
    /// # Safety
    ///
    /// `start..end` must be unused memory within one page.
    #[inline]
    pub unsafe fn fill(start: usize, end: usize) {
        if start < end {
            let header = Header::new(0, Layout::Leaf, 0);
            header.flags.set(flag::FILLER);
            header.words.set(((end - start) / WORD) as u16);
            // SAFETY: the caller owns the memory.
            unsafe { std::ptr::with_exposed_provenance_mut::<Header>(start).write(header) };
        }
    }

    /// The cells and fillers of a walkable range. The caller may overwrite those it has seen.
    pub fn walk(start: usize, end: usize) -> impl Iterator<Item = RawCell> {
        let mut next = start;
        std::iter::from_fn(move || {
            let cell = (next < end).then_some(RawCell(next))?;
            next += cell.bytes();
            Some(cell)
        })
    }
}

/// A word that the collector can inspect.
///
/// # Safety
///
/// It must be one word in size, and either the address of a cell or no address in the heap at all.
pub unsafe trait Word: Copy {
    #[inline(always)]
    fn to_word(self) -> usize {
        const { assert!(size_of::<Self>() == WORD) };
        // SAFETY: the sizes agree, and a word has no padding.
        unsafe { std::mem::transmute_copy(&self) }
    }
}

/// A [`Word`] that is never zero.
///
/// # Safety
///
/// `Option<Self>` must be one word in size.
pub unsafe trait Reference: Word {}

/// A reference to a cell, whose type starts with a [`Header`].
#[repr(transparent)]
pub struct Gc<T>(NonNull<T>);

// SAFETY: it is the address of a cell.
unsafe impl<T> Word for Gc<T> {}
// SAFETY: it wraps a `NonNull`.
unsafe impl<T> Reference for Gc<T> {}
// SAFETY: it is a `Word`, or zero.
unsafe impl<T: Reference> Word for Option<T> {}

impl<T> Gc<T> {
    /// # Safety
    ///
    /// `pointer` must be a live cell of type `T`, in the heap or in a static.
    #[inline(always)]
    pub const unsafe fn from_raw(pointer: NonNull<T>) -> Self {
        Gc(pointer)
    }

    #[inline(always)]
    pub const fn as_raw(self) -> NonNull<T> {
        self.0
    }

    /// # Safety
    ///
    /// The cell must also be a `U`.
    #[inline(always)]
    pub const unsafe fn cast<U>(self) -> Gc<U> {
        Gc(self.0.cast())
    }
}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> std::ops::Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the cell is live, and a reference into it pins it.
        unsafe { self.0.as_ref() }
    }
}
