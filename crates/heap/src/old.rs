//! The old space: bump allocation through the runs that sweeping frees, and large cells.

use std::ops::Range;

use crate::cell::{RawCell, flag};
use crate::memory::{self, PAGE};
use crate::{WORD, stack};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    /// Returned to the system.
    Released,
    /// Free but still committed.
    Spare,
    Regular,
    /// The cell starts `trimmed` bytes in, and ends `bytes` in.
    Large {
        bytes: usize,
        trimmed: usize,
    },
    /// A later page of the large cell that starts on page `first`.
    Continued {
        first: usize,
    },
}

/// Free runs are binned by the logarithm of their size. Shorter ones wait for the next sweep.
const SHORTEST_RUN: usize = 64;
const BINS: usize = PAGE.ilog2() as usize + 1;

pub struct OldSpace {
    region: Range<usize>,
    pages: Vec<Page>,
    /// No page before this one is free.
    first_free: usize,
    run: Range<usize>,
    bins: [Vec<Range<usize>>; BINS],
    /// Bytes that were live at the last sweep or have been allocated since.
    pub used: usize,
}

impl OldSpace {
    pub fn new(region: Range<usize>) -> Self {
        let bins = Default::default();
        OldSpace { region, pages: Vec::new(), first_free: 0, run: 0..0, bins, used: 0 }
    }

    fn address(&self, page: usize) -> usize {
        self.region.start + page * PAGE
    }

    fn page_of(&self, address: usize) -> usize {
        (address - self.region.start) / PAGE
    }

    pub fn committed(&self) -> usize {
        self.pages.iter().filter(|page| **page != Page::Released).count() * PAGE
    }

    #[inline(always)]
    pub fn allocate(&mut self, bytes: usize) -> usize {
        if self.run.end - self.run.start < bytes {
            self.next_run(bytes);
        }
        self.used += bytes;
        self.run.start += bytes;
        self.run.start - bytes
    }

    #[cold]
    fn next_run(&mut self, bytes: usize) {
        self.retire_run();
        let smallest_bin = bytes.next_power_of_two().ilog2() as usize;
        self.run = self.bins[smallest_bin..].iter_mut().find_map(Vec::pop).unwrap_or_else(|| {
            let page =
                self.take_pages(1).expect("the heap limit is enforced before space runs out");
            self.pages[page] = Page::Regular;
            self.address(page)..self.address(page + 1)
        });
    }

    /// Ends the current run, which leaves every page walkable.
    pub fn retire_run(&mut self) {
        let rest = std::mem::take(&mut self.run);
        self.free_run(rest);
    }

    fn free_run(&mut self, run: Range<usize>) {
        // SAFETY: callers pass unused memory of one page.
        unsafe { RawCell::fill(run.start, run.end) };
        if run.len() >= SHORTEST_RUN {
            self.bins[run.len().ilog2() as usize].push(run);
        }
    }

    pub fn allocate_large(&mut self, bytes: usize) -> Option<usize> {
        let count = bytes.div_ceil(PAGE);
        let first = self.take_pages(count)?;
        self.pages[first..first + count].fill(Page::Continued { first });
        self.pages[first] = Page::Large { bytes, trimmed: 0 };
        self.used += count * PAGE;
        Some(self.address(first))
    }

    fn take_pages(&mut self, count: usize) -> Option<usize> {
        let is_free = |page: &Page| matches!(page, Page::Released | Page::Spare);
        self.first_free +=
            self.pages[self.first_free..].iter().take_while(|it| !is_free(it)).count();
        let mut first = self.first_free;
        for index in self.first_free..self.pages.len() {
            if !is_free(&self.pages[index]) {
                first = index + 1;
            } else if index + 1 - first == count {
                return Some(first);
            }
        }
        if (first + count) * PAGE > self.region.len() {
            return None;
        }
        self.pages.resize(first + count, Page::Released);
        Some(first)
    }

    /// The first page of the large cell at an address, where the cell starts, and where it ends.
    pub fn large_cell(&self, address: usize) -> Option<(usize, RawCell, usize)> {
        let page = self.page_of(address);
        match *self.pages.get(page)? {
            Page::Large { bytes, trimmed } => {
                Some((page, RawCell(self.address(page) + trimmed), self.address(page) + bytes))
            }
            Page::Continued { first } => self.large_cell(self.address(first)),
            _ => None,
        }
    }

    pub fn large_bytes(&self, cell: RawCell) -> usize {
        self.large_cell(cell.0).expect("the cell is large").2 - cell.0
    }

    pub fn move_large_start(&mut self, cell: RawCell, start: usize) {
        let page = self.large_cell(cell.0).expect("the cell is large").0;
        let offset = start - self.address(page);
        if let Page::Large { trimmed, .. } = &mut self.pages[page] {
            *trimmed = offset;
        }
    }

    /// Finds the cells that sorted addresses point into. The run must be retired.
    pub fn cells_at(&self, addresses: &[usize]) -> Vec<RawCell> {
        let mut cells = Vec::new();
        for group in addresses.chunk_by(|a, b| a / PAGE == b / PAGE) {
            let page = self.page_of(group[0]);
            let start = self.address(page);
            match self.pages.get(page) {
                Some(Page::Regular) => cells.extend(stack::cells_at(start..start + PAGE, group)),
                _ => cells.extend(self.large_cell(start).map(|(_, cell, _)| cell)),
            }
        }
        cells
    }

    /// Frees the cells that are not marked, and unmarks the rest.
    pub fn sweep(&mut self, poison: bool) {
        self.bins.iter_mut().for_each(Vec::clear);
        self.first_free = 0;
        self.used = 0;
        // From the back, so that the lowest runs are used first and high pages can drain.
        for page in (0..self.pages.len()).rev() {
            match self.pages[page] {
                Page::Regular => self.sweep_page(page, poison),
                Page::Large { bytes, trimmed } => {
                    let count = bytes.div_ceil(PAGE);
                    if unmark(RawCell(self.address(page) + trimmed)) {
                        self.used += count * PAGE;
                    } else {
                        self.pages[page..page + count].fill(Page::Spare);
                    }
                }
                _ => {}
            }
        }
    }

    fn sweep_page(&mut self, page: usize, poison: bool) {
        let (start, end) = (self.address(page), self.address(page + 1));
        let mut free_from = start;
        for cell in RawCell::walk(start, end) {
            if unmark(cell) {
                if free_from < cell.0 {
                    self.free_run(free_from..cell.0);
                }
                self.used += cell.bytes();
                free_from = cell.0 + cell.bytes();
            } else if poison && !cell.header().has(flag::FILLER) {
                // SAFETY: the cell is dead, and the walk needs only its header.
                unsafe { memory::poison(cell.0 + WORD..cell.0 + cell.bytes()) };
            }
        }
        if free_from == start {
            self.pages[page] = Page::Spare;
        } else {
            self.free_run(free_from..end);
        }
    }

    /// Returns the free pages beyond the lowest `spare_bytes` of them to the system.
    pub fn shrink(&mut self, spare_bytes: usize) {
        let spare = (0..self.pages.len()).filter(|&page| self.pages[page] == Page::Spare);
        let surplus: Vec<usize> = spare.skip(spare_bytes / PAGE).collect();
        for run in surplus.chunk_by(|a, b| a + 1 == *b) {
            let (first, end) = (run[0], run[0] + run.len());
            self.pages[first..end].fill(Page::Released);
            // SAFETY: the pages are free.
            unsafe { memory::release(self.address(first)..self.address(end)) };
        }
    }
}

#[inline(always)]
pub fn unmark(cell: RawCell) -> bool {
    let flags = &cell.header().flags;
    let marked = flags.get() & flag::MARKED != 0;
    if marked {
        flags.set(flags.get() & !flag::MARKED);
    }
    marked
}
