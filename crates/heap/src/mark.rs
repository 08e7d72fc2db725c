//! The full collection. A scavenge has just left only pinned cells young, so nothing moves.

use rustc_hash::FxHashMap;

use crate::cell::{RawCell, flag};
use crate::heap::Remembered;
use crate::old::{OldSpace, unmark};
use crate::trace::Visitor;
use crate::young::YOUNG_BYTES;
use crate::{Heap, Layout, Roots, Tracer, WORD, Word};

/// What both words of an ephemeron become when its key dies.
pub const CLEARED: usize = 0xC;

pub(crate) struct Marker<'a> {
    start: usize,
    bytes: usize,
    old: &'a OldSpace,
    unscanned: Vec<RawCell>,
    ephemeron_tables: Vec<RawCell>,
    /// The values that wait for a key to be marked.
    waiting: FxHashMap<usize, Vec<usize>>,
    remembered: Remembered,
}

/// Tells which cells survive the collection under way.
pub struct Liveness<'a> {
    heap: &'a Heap,
}

impl Liveness<'_> {
    pub fn is_live(&self, reference: impl Word) -> bool {
        is_marked(reference.to_word(), self.heap.start, self.heap.bytes)
    }

    /// As `is_live`, for a compressed reference. Numbers that name no cell count as live.
    pub fn is_live_class(&self, compressed: u32) -> bool {
        let address = self.heap.start + compressed as usize * WORD;
        !self.heap.is_old(address) || RawCell(address).header().has(flag::MARKED)
    }

    pub fn heap(&self) -> &Heap {
        self.heap
    }
}

fn is_marked(word: usize, start: usize, bytes: usize) -> bool {
    word.wrapping_sub(start) >= bytes || RawCell(word).header().has(flag::MARKED)
}

impl Marker<'_> {
    /// Marks what a word refers to, and says whether that is young.
    #[inline(always)]
    pub fn visit(&mut self, word: usize) -> bool {
        let offset = word.wrapping_sub(self.start);
        if offset < self.bytes && !RawCell(word).header().has(flag::MARKED) {
            // Every young cell that is left is pinned, and was marked first.
            assert!(offset >= YOUNG_BYTES, "a young cell was stored without the write barrier");
            self.mark(RawCell(word));
        }
        offset < YOUNG_BYTES
    }

    #[inline(always)]
    fn mark(&mut self, cell: RawCell) {
        let flags = &cell.header().flags;
        flags.set(flags.get() | flag::MARKED);
        self.unscanned.push(cell);
    }

    fn is_old(&self, cell: RawCell) -> bool {
        cell.0 - self.start >= YOUNG_BYTES
    }

    /// Scans cells until none is left or one needs its own trace function.
    fn drain(&mut self) -> Option<RawCell> {
        while let Some(cell) = self.unscanned.pop() {
            if !self.waiting.is_empty() {
                for value in self.waiting.remove(&cell.0).unwrap_or_default() {
                    self.visit(value);
                }
            }
            let header = cell.header();
            if header.has(flag::HAS_CLASS) {
                self.visit(self.start + header.aux.get() as usize * WORD);
            }
            match header.layout() {
                Layout::Leaf => {}
                Layout::Typed => return Some(cell),
                Layout::Ephemerons => self.ephemeron_tables.push(cell),
                Layout::Words => {
                    for index in 1..Heap::words_of(self.old, cell) {
                        // SAFETY: the layout says that these words can be inspected.
                        if self.visit(unsafe { *cell.slot(index) }) && self.is_old(cell) {
                            self.remembered.slots.push(cell.slot(index).addr());
                        }
                    }
                }
            }
        }
        None
    }

    fn pairs(&self, table: RawCell) -> impl Iterator<Item = *mut [usize; 2]> + use<> {
        (1..Heap::words_of(self.old, table)).step_by(2).map(move |index| table.slot(index).cast())
    }

    fn scan_ephemerons(&mut self, table: RawCell) {
        for pair in self.pairs(table) {
            // SAFETY: the layout says that the table is made of pairs.
            let [key, value] = unsafe { *pair };
            if is_marked(key, self.start, self.bytes) {
                self.visit(value);
            } else if !is_marked(value, self.start, self.bytes) {
                self.waiting.entry(key).or_default().push(value);
            }
        }
    }

    fn clear_ephemerons(&mut self, table: RawCell) {
        for pair in self.pairs(table) {
            // SAFETY: the layout says that the table is made of pairs.
            let pair = unsafe { &mut *pair };
            if !is_marked(pair[0], self.start, self.bytes) {
                *pair = [CLEARED; 2];
            }
            for slot in pair {
                if self.visit(*slot) && self.is_old(table) {
                    self.remembered.slots.push(std::ptr::from_mut(slot).addr());
                }
            }
        }
    }
}

impl<'a> Tracer<'a> {
    fn marker(&mut self) -> &mut Marker<'a> {
        match &mut self.visitor {
            Visitor::Mark(marker) => marker,
            Visitor::Scavenge(_) => unreachable!("a tracer serves one phase"),
        }
    }

    /// Marks all that is reachable, and clears the ephemerons whose keys are not.
    fn finish_marking(&mut self) {
        let mut scanned_tables = Vec::new();
        loop {
            while let Some(cell) = self.marker().drain() {
                let trace = cell.type_info().trace;
                self.saw_young = false;
                // SAFETY: the function is the cell's own.
                unsafe { trace(cell.0, self) };
                if self.saw_young && self.marker().is_old(cell) {
                    self.marker().remembered.containers.push((cell.0, trace));
                }
            }
            // Tables come last, when most of their keys are already marked.
            let Some(table) = self.marker().ephemeron_tables.pop() else { break };
            self.marker().scan_ephemerons(table);
            scanned_tables.push(table);
        }
        for table in scanned_tables {
            self.marker().clear_ephemerons(table);
        }
    }
}

impl Heap {
    pub(crate) fn mark_and_sweep(
        &mut self,
        pinned: &[RawCell],
        old_on_stack: &[usize],
        roots: &mut dyn Roots,
    ) {
        let old = self.old.get_mut();
        old.retire_run();
        let mut marker = Marker {
            start: self.start,
            bytes: self.bytes,
            old,
            unscanned: Vec::new(),
            ephemeron_tables: Vec::new(),
            waiting: FxHashMap::default(),
            remembered: Remembered::default(),
        };
        pinned.iter().for_each(|&cell| marker.mark(cell));
        for cell in old.cells_at(old_on_stack) {
            marker.visit(cell.0);
        }
        for slot in &self.handles.get_mut().slots {
            marker.visit(slot.word);
        }
        let mut tracer = Tracer { visitor: Visitor::Mark(marker), saw_young: false };
        roots.trace(&mut tracer);
        tracer.finish_marking();
        *self.remembered.get_mut() = std::mem::take(&mut tracer.marker().remembered);

        roots.sweep(&Liveness { heap: self });
        self.old_owners.get_mut().retain(|cell| {
            let is_live = cell.header().has(flag::MARKED);
            if !is_live {
                // SAFETY: the cell is dead, and leaves the list here.
                unsafe { (cell.type_info().drop)(cell.0) };
            }
            is_live
        });
        for &cell in pinned {
            unmark(cell);
        }
        self.old.get_mut().sweep(self.options.stress.is_some());
    }
}
