//! The copying collector of the nursery.
//!
//! A survivor is copied once and promoted the next time. A pinned cell stays where it is, and stays
//! young, so its page is kept until a later scavenge can empty it.

use std::ops::Range;

use crate::cell::{RawCell, TraceFn, flag};
use crate::heap::Remembered;
use crate::memory::{self, PAGE};
use crate::old::OldSpace;
use crate::trace::Visitor;
use crate::young::{YOUNG_BYTES, YoungSpace};
use crate::{Heap, Layout, Roots, Tracer, WORD, front, stack};

pub(crate) struct Scavenger<'a> {
    start: usize,
    young: &'a mut YoungSpace,
    old: &'a mut OldSpace,
    /// What is left of the page that survivors are copied to.
    page: Range<usize>,
    /// The flag of cells that have reached their place in this scavenge.
    settled: u8,
    promote_all: bool,
    unscanned: Vec<RawCell>,
    remembered: Remembered,
    copied_bytes: usize,
}

pub(crate) struct Outcome {
    pub pinned: Vec<RawCell>,
    /// Roughly the bytes that had to be touched.
    pub work: usize,
}

impl Scavenger<'_> {
    #[inline(always)]
    fn is_young(&self, word: usize) -> bool {
        word.wrapping_sub(self.start) < YOUNG_BYTES
    }

    /// Updates a slot, and says whether it still refers to the nursery.
    ///
    /// # Safety
    ///
    /// The slot must hold a cell's address or a word outside the heap.
    #[inline(always)]
    pub unsafe fn visit(&mut self, slot: *mut usize) -> bool {
        // SAFETY: the caller vouches for the slot.
        let word = unsafe { *slot };
        if !self.is_young(word) {
            return false;
        }
        let cell = RawCell(word);
        if cell.header().has(self.settled) {
            return true;
        }
        let moved = if cell.header().has(flag::FORWARDED) {
            cell.destination()
        } else {
            self.evacuate(cell)
        };
        // SAFETY: as above.
        unsafe { *slot = moved.0 };
        self.is_young(moved.0)
    }

    #[inline]
    fn evacuate(&mut self, cell: RawCell) -> RawCell {
        let flags = cell.header().flags.get();
        assert!(
            flags & flag::FILLER == 0,
            "a reference to a young cell was hidden from a scavenge"
        );
        let bytes = cell.bytes();
        let stays_young = flags & flag::SURVIVED == 0 && !self.promote_all && self.has_room(bytes);
        let (copy, age) = if stays_young {
            self.page.start += bytes;
            (RawCell(self.page.start - bytes), self.settled)
        } else {
            (RawCell(self.old.allocate(bytes)), 0)
        };
        // SAFETY: both cells span `bytes`, which is at least two words.
        unsafe {
            copy_words(cell.slot(0), copy.slot(0), bytes / WORD);
            *cell.slot(1) = copy.0;
        }
        copy.header().flags.set(flags & !flag::SURVIVED | age);
        cell.header().flags.set(flag::FORWARDED);
        self.copied_bytes += bytes;
        if flags & flag::LAYOUT != Layout::Leaf as u8 {
            self.unscanned.push(copy);
        }
        copy
    }

    #[inline(always)]
    fn has_room(&mut self, bytes: usize) -> bool {
        self.page.end - self.page.start >= bytes || self.next_page()
    }

    #[cold]
    fn next_page(&mut self) -> bool {
        self.close_page();
        self.young.take_page().map(|page| self.page = page..page + PAGE).is_some()
    }

    fn close_page(&mut self) {
        let rest = std::mem::take(&mut self.page);
        if rest.end != 0 {
            self.young.pages.push(rest.end - PAGE..rest.start);
        }
    }

    /// Scans cells until none is left or one needs its own trace function.
    fn drain(&mut self) -> Option<RawCell> {
        while let Some(cell) = self.unscanned.pop() {
            if cell.header().layout() == Layout::Typed {
                return Some(cell);
            }
            let is_old = !self.is_young(cell.0);
            for index in 1..Heap::words_of(self.old, cell) {
                // SAFETY: the layout says that these words can be inspected.
                if unsafe { self.visit(cell.slot(index)) } && is_old {
                    self.remembered.slots.push(cell.slot(index).addr());
                }
            }
        }
        None
    }
}

/// Most cells are a few words, for which a call to `memcpy` costs more than the copy.
#[inline(always)]
unsafe fn copy_words(from: *const usize, to: *mut usize, words: usize) {
    // SAFETY: the caller passes distinct runs of at least two words. The two halves may overlap.
    unsafe {
        let both_ends = |half: usize| {
            to.copy_from_nonoverlapping(from, half);
            to.add(words - half).copy_from_nonoverlapping(from.add(words - half), half);
        };
        match words {
            ..=4 => both_ends(2),
            5..=8 => both_ends(4),
            9..=16 => both_ends(8),
            _ => to.copy_from_nonoverlapping(from, words),
        }
    }
}

impl<'a> Tracer<'a> {
    fn scavenger(&mut self) -> &mut Scavenger<'a> {
        match &mut self.visitor {
            Visitor::Scavenge(scavenger) => scavenger,
            Visitor::Mark(_) => unreachable!("a tracer serves one phase"),
        }
    }

    fn scavenge_container(&mut self, address: usize, trace: TraceFn) {
        self.saw_young = false;
        // SAFETY: the function came with the address.
        unsafe { trace(address, self) };
        if self.saw_young && !self.scavenger().is_young(address) {
            self.scavenger().remembered.containers.push((address, trace));
        }
    }
}

impl Heap {
    pub(crate) fn scavenge(
        &mut self,
        on_stack: &[usize],
        promote_all: bool,
        roots: &mut dyn Roots,
    ) -> Outcome {
        self.close_page();
        self.pacing.scavenges += 1;
        let is_even = self.pacing.scavenges.is_multiple_of(2);
        let settled = if is_even { flag::SURVIVED_EVEN } else { flag::SURVIVED_ODD };
        let from_space = std::mem::take(&mut self.young.get_mut().pages);
        let pinned = pin(&from_space, on_stack, settled);
        let Remembered { slots, mut containers, fresh } = self.remembered.take();
        containers.sort_unstable_by_key(|(address, _)| *address);
        containers.dedup_by_key(|(address, _)| *address);

        let old = self.old.get_mut();
        let mut unscanned: Vec<_> =
            fresh.into_iter().filter_map(|cell| front::current_start(old, cell)).collect();
        unscanned.extend(pinned.iter().filter(|cell| cell.header().layout() != Layout::Leaf));
        let mut scavenger = Scavenger {
            start: self.start,
            young: self.young.get_mut(),
            old: self.old.get_mut(),
            page: 0..0,
            settled,
            promote_all,
            unscanned,
            remembered: Remembered::default(),
            copied_bytes: slots.len() * WORD,
        };
        for slot in slots {
            // SAFETY: the barrier recorded a field of an old cell, and none has been freed since.
            if unsafe { scavenger.visit(std::ptr::with_exposed_provenance_mut(slot)) } {
                scavenger.remembered.slots.push(slot);
            }
        }
        let handles = self.handles.get_mut();
        handles.young.retain(|&index| {
            let slot = &mut handles.slots[index as usize];
            // SAFETY: a handle holds a `Word`.
            slot.listed_young = unsafe { scavenger.visit(&raw mut slot.word) };
            slot.listed_young
        });
        let mut tracer = Tracer { visitor: Visitor::Scavenge(scavenger), saw_young: false };
        roots.trace(&mut tracer);
        for (address, trace) in containers {
            tracer.scavenge_container(address, trace);
        }
        while let Some(cell) = tracer.scavenger().drain() {
            tracer.scavenge_container(cell.0, cell.type_info().trace);
        }
        let scavenger = tracer.scavenger();
        scavenger.close_page();
        let work = scavenger.copied_bytes;
        *self.remembered.get_mut() = std::mem::take(&mut scavenger.remembered);

        self.drop_dead_young(settled);
        self.free_from_space(from_space, &pinned);
        Outcome { pinned, work }
    }

    fn drop_dead_young(&mut self, settled: u8) {
        for cell in self.young_owners.take() {
            if cell.header().has(flag::FORWARDED) {
                let moved = cell.destination();
                let is_young = self.is_young(moved.0);
                let owners = if is_young { &mut self.young_owners } else { &mut self.old_owners };
                owners.get_mut().push(moved);
            } else if cell.header().has(settled) {
                self.young_owners.get_mut().push(cell);
            } else {
                // SAFETY: the cell is dead, and was listed once.
                unsafe { (cell.type_info().drop)(cell.0) };
            }
        }
    }

    fn free_from_space(&mut self, pages: Vec<Range<usize>>, pinned: &[RawCell]) {
        let young = self.young.get_mut();
        for page in pages {
            let first = pinned.partition_point(|cell| cell.0 < page.start);
            let end = pinned.partition_point(|cell| cell.0 < page.end);
            if first == end {
                young.free_page(page.start, self.pacing.nursery_budget * 2);
                continue;
            }
            // Dead neighbours must not come back to life through a stale word on the stack.
            let mut free_from = page.start;
            for cell in &pinned[first..end] {
                // SAFETY: everything between pinned cells is dead or has moved.
                unsafe {
                    if self.options.stress.is_some() {
                        memory::poison(free_from..cell.0);
                    }
                    RawCell::fill(free_from, cell.0);
                }
                free_from = cell.0 + cell.bytes();
            }
            if self.options.stress.is_some() {
                // SAFETY: as above.
                unsafe { memory::poison(free_from..page.end) };
            }
            young.pages.push(page.start..free_from);
        }
    }
}

/// Settles the cells that the stack points into, and returns them in order of address.
fn pin(pages: &[Range<usize>], on_stack: &[usize], settled: u8) -> Vec<RawCell> {
    let mut pinned = Vec::new();
    for page in pages {
        let first = on_stack.partition_point(|&address| address < page.start);
        let end = on_stack.partition_point(|&address| address < page.end);
        pinned.extend(stack::cells_at(page.clone(), &on_stack[first..end]));
    }
    for cell in &pinned {
        let flags = &cell.header().flags;
        flags.set(flags.get() & !flag::SURVIVED | settled);
    }
    pinned.sort_unstable();
    pinned
}
