//! Shortening and lengthening a cell at its front in constant time, by moving its header.
//!
//! The cell's layout must be `Words`, and the caller must replace the one reference to it.

use std::ptr::NonNull;

use crate::cell::{LARGE, RawCell, flag};
use crate::old::OldSpace;
use crate::{Gc, Header, Heap, WORD};

impl Heap {
    /// Moves the header to `start`, and leaves what lies from `floor` up to it unused.
    unsafe fn move_header<T>(&self, cell: Gc<T>, floor: usize, start: usize) -> Gc<T> {
        let old = RawCell(cell.as_raw().addr().get());
        let header = old.header().clone();
        // Nothing walks the pages of a large cell, and its gap may be too long for a filler.
        let filler_end = if header.words.get() == LARGE { start.min(floor + WORD) } else { start };
        match header.words.get() {
            LARGE => self.old.borrow_mut().move_large_start(old, start),
            _ => header.words.set(((old.0 + old.bytes() - start) / WORD) as u16),
        }
        let moved = RawCell(start).slot(0).cast::<Header>();
        // SAFETY: the caller owns this memory. A remembered slot in a header holds no address.
        unsafe {
            RawCell::fill(floor, filler_end);
            moved.write(header);
            Gc::from_raw(NonNull::new_unchecked(moved.cast()))
        }
    }

    /// Drops words from the front. `extend_front` can take them back for a while.
    ///
    /// # Safety
    ///
    /// As the module says, and two words must remain.
    pub unsafe fn trim_front<T>(&self, cell: Gc<T>, words: usize) -> Gc<T> {
        let (mut rooms, old) = (self.front_rooms.borrow_mut(), cell.as_raw().addr().get());
        let (floor, start) = (rooms.remove(&old).unwrap_or(old), old + words * WORD);
        rooms.insert(start, floor);
        // SAFETY: the new start is inside the cell.
        unsafe { self.move_header(cell, floor, start) }
    }

    /// Adds words at the front, if the cell still has the room that it gave up.
    ///
    /// # Safety
    ///
    /// As the module says, and the caller must initialize the new words.
    pub unsafe fn extend_front<T>(&self, cell: Gc<T>, words: usize) -> Option<Gc<T>> {
        let (mut rooms, old) = (self.front_rooms.borrow_mut(), cell.as_raw().addr().get());
        let start = old - words * WORD;
        let floor = rooms.remove(&old).filter(|&floor| floor <= start)?;
        rooms.insert(start, floor);
        // SAFETY: no collection has touched the room since the cell gave it up.
        Some(unsafe { self.move_header(cell, floor, start) })
    }

    /// A scavenge moves young cells, and a sweep reuses the gaps between old ones.
    pub(crate) fn forget_front_rooms(&mut self, is_full: bool) {
        self.front_rooms.borrow_mut().retain(|&cell, _| !is_full && self.is_old(cell));
    }
}

/// Where an old cell that was allocated at this address starts now.
pub(crate) fn current_start(old: &OldSpace, allocated: RawCell) -> Option<RawCell> {
    let after_fillers =
        || RawCell::walk(allocated.0, usize::MAX).find(|cell| !cell.header().has(flag::FILLER));
    old.large_cell(allocated.0).map(|(_, cell, _)| cell).or_else(after_fillers)
}
