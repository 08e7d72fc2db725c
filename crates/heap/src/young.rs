//! The nursery's pages. They lie in one range, so that "is this young?" is a single comparison.

use std::collections::VecDeque;
use std::ops::Range;

use crate::memory::{self, PAGE};

pub const YOUNG_BYTES: usize = 512 << 20;

pub struct YoungSpace {
    /// The walkable part of each page in use.
    pub pages: Vec<Range<usize>>,
    free: VecDeque<usize>,
    untouched: Range<usize>,
    /// Whether free pages are protected.
    guarded: bool,
}

impl YoungSpace {
    /// How many pages rest, protected, before one is used again.
    const QUARANTINE: usize = 32;

    pub fn new(start: usize, guarded: bool) -> Self {
        let untouched = start..start + YOUNG_BYTES;
        YoungSpace { pages: Vec::new(), free: VecDeque::new(), untouched, guarded }
    }

    /// Takes a page, which the caller adds to `pages` once it has filled it.
    pub fn take_page(&mut self) -> Option<usize> {
        if !self.guarded {
            if let Some(page) = self.free.pop_back() {
                return Some(page);
            }
        } else if self.free.len() > Self::QUARANTINE {
            let page = self.free.pop_front()?;
            // SAFETY: the page is free.
            unsafe { memory::protect(page, false) };
            return Some(page);
        }
        let page = self.untouched.clone().next()?;
        self.untouched.start += PAGE;
        Some(page)
    }

    /// Frees an emptied page, and keeps no more than `spare_bytes` of those committed.
    pub fn free_page(&mut self, page: usize, spare_bytes: usize) {
        if self.guarded {
            // SAFETY: the page has been evacuated.
            unsafe { memory::protect(page, true) };
        } else if self.free.len() * PAGE > spare_bytes {
            // SAFETY: the page has been evacuated.
            unsafe { memory::release(page..page + PAGE) };
            return self.free.push_front(page);
        }
        self.free.push_back(page);
    }
}
