//! The heap, and allocation in it.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use crate::cell::{LARGE, RawCell, TraceFn, TypeInfo};
use crate::collect::Pacing;
use crate::handles::Handles;
use crate::memory::{self, PAGE, Reservation};
use crate::old::OldSpace;
use crate::trace::trace_erased;
use crate::young::{YOUNG_BYTES, YoungSpace};
use crate::{Gc, Header, Layout, Trace, WORD};

/// Anything larger gets pages of its own in the old space.
const LARGEST_REGULAR_CELL: usize = 64 << 10;
/// What a compressed reference can reach.
const MOST_OLD_BYTES: usize = (1 << 32) * WORD - YOUNG_BYTES;
const MOST_REMEMBERED_SLOTS: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct HeapOptions {
    /// The most that may be live, in bytes, with charged memory.
    pub limit: usize,
    /// Collect at every so many safepoints, and make stale references fail at once.
    pub stress: Option<u32>,
}

impl HeapOptions {
    pub const LARGEST_LIMIT: usize = 16 << 30;
}

impl Default for HeapOptions {
    fn default() -> Self {
        HeapOptions { limit: 4 << 30, stress: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Young,
    /// The cell never moves.
    Old,
}

#[derive(Clone, Copy, Debug)]
pub struct OutOfMemory;

/// Requests for the heap's thread, which it serves at its next safepoint.
#[derive(Debug, Default)]
pub struct Interrupts(AtomicU32);

impl Interrupts {
    /// The heap wants a collection. Higher bits are the embedder's.
    pub const COLLECT: u32 = 1;

    #[inline(always)]
    pub fn pending(&self) -> u32 {
        self.0.load(Relaxed)
    }

    pub fn raise(&self, bits: u32) {
        self.0.fetch_or(bits, std::sync::atomic::Ordering::Release);
    }

    /// Lowers the bits, and says whether any was raised.
    pub fn take(&self, bits: u32) -> bool {
        self.0.fetch_and(!bits, std::sync::atomic::Ordering::Acquire) & bits != 0
    }
}

/// Memory outside the heap that a cell owns. It counts towards collections and the limit.
pub struct Charge {
    total: Arc<AtomicUsize>,
    bytes: usize,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Relaxed);
    }
}

/// Where the old space may refer to the nursery.
#[derive(Default)]
pub(crate) struct Remembered {
    pub slots: Vec<usize>,
    /// Typed cells, and `Traced` parts of them.
    pub containers: Vec<(usize, TraceFn)>,
    /// Cells allocated old, whose first contents ran no barrier.
    pub fresh: Vec<RawCell>,
}

pub struct Heap {
    pub(crate) top: Cell<usize>,
    pub(crate) end: Cell<usize>,
    /// The nursery comes first, and the old space follows it.
    pub(crate) start: usize,
    pub(crate) bytes: usize,
    pub(crate) interrupts: Arc<Interrupts>,
    pub(crate) young: RefCell<YoungSpace>,
    pub(crate) old: RefCell<OldSpace>,
    pub(crate) remembered: RefCell<Remembered>,
    pub(crate) handles: RefCell<Handles>,
    /// For cells that may grow at the front, the lowest address that they may reach.
    pub(crate) front_rooms: RefCell<FxHashMap<usize, usize>>,
    /// Typed cells that need dropping.
    pub(crate) young_owners: RefCell<Vec<RawCell>>,
    pub(crate) old_owners: RefCell<Vec<RawCell>>,
    pub(crate) charged: Arc<AtomicUsize>,
    pub(crate) pacing: Pacing,
    pub(crate) options: HeapOptions,
    pub(crate) stack_base: usize,
    _memory: Reservation,
}

impl Heap {
    /// Runs `body` with a new heap. The stack is scanned up to this call.
    pub fn scoped<R: Send>(
        options: HeapOptions,
        body: impl FnOnce(Heap) -> R,
    ) -> std::io::Result<R> {
        #[inline(never)]
        fn below_base<R>(heap: Heap, body: impl FnOnce(Heap) -> R) -> R {
            body(heap)
        }
        let base = std::hint::black_box(0_usize);
        let heap = Heap::new(options, (&raw const base).expose_provenance())?;
        let result = below_base(heap, body);
        std::hint::black_box(&base);
        Ok(result)
    }

    fn new(options: HeapOptions, stack_base: usize) -> std::io::Result<Heap> {
        assert!(options.limit <= HeapOptions::LARGEST_LIMIT);
        // The room beyond the limit absorbs fragmentation and allocation between safepoints.
        let old_bytes = (options.limit.next_multiple_of(PAGE) * 3 + (4 << 30)).min(MOST_OLD_BYTES);
        let memory = Reservation::new(YOUNG_BYTES + old_bytes)?;
        let (start, old_start) = (memory.start, memory.start + YOUNG_BYTES);
        let interrupts = Arc::<Interrupts>::default();
        if options.stress.is_some() {
            interrupts.raise(Interrupts::COLLECT);
        } else {
            memory::prefer_huge_pages(start..old_start);
            memory::prefer_huge_pages(old_start..old_start + old_bytes);
        }
        Ok(Heap {
            top: Cell::new(0),
            end: Cell::new(0),
            start,
            bytes: YOUNG_BYTES + old_bytes,
            interrupts,
            young: RefCell::new(YoungSpace::new(start, options.stress.is_some())),
            old: RefCell::new(OldSpace::new(old_start..old_start + old_bytes)),
            remembered: RefCell::default(),
            handles: RefCell::default(),
            front_rooms: RefCell::default(),
            young_owners: RefCell::default(),
            old_owners: RefCell::default(),
            charged: Arc::default(),
            pacing: Pacing::new(options),
            options,
            stack_base,
            _memory: memory,
        })
    }

    #[inline(always)]
    pub fn interrupts(&self) -> &Arc<Interrupts> {
        &self.interrupts
    }

    #[inline(always)]
    pub fn is_young(&self, word: usize) -> bool {
        word.wrapping_sub(self.start) < YOUNG_BYTES
    }

    #[inline(always)]
    pub(crate) fn is_old(&self, word: usize) -> bool {
        word.wrapping_sub(self.start + YOUNG_BYTES) < self.bytes - YOUNG_BYTES
    }

    /// A 32-bit name for an old cell. It is never below 2^26.
    #[inline(always)]
    pub fn compress<T>(&self, cell: Gc<T>) -> u32 {
        debug_assert!(self.is_old(cell.as_raw().addr().get()));
        ((cell.as_raw().addr().get() - self.start) / WORD) as u32
    }

    /// # Safety
    ///
    /// `compressed` must name a live `T`.
    #[inline(always)]
    pub unsafe fn decompress<T>(&self, compressed: u32) -> Gc<T> {
        let address = self.start + compressed as usize * WORD;
        // SAFETY: the caller vouches for the cell.
        unsafe {
            Gc::from_raw(NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(address)))
        }
    }

    /// Bytes in use, with charged memory and garbage that has not been collected yet.
    pub fn used_bytes(&self) -> usize {
        let filled: usize = self.young.borrow().pages.iter().map(|page| page.len()).sum();
        let open = (self.end.get() > 0).then(|| PAGE - (self.end.get() - self.top.get()));
        filled + open.unwrap_or(0) + self.long_lived_bytes()
    }

    pub fn committed_bytes(&self) -> usize {
        let young = (self.young.borrow().pages.len() + 1) * PAGE;
        young + self.old.borrow().committed() + self.charged.load(Relaxed)
    }

    pub fn charged_bytes(&self) -> usize {
        self.charged.load(Relaxed)
    }

    pub(crate) fn long_lived_bytes(&self) -> usize {
        self.old.borrow().used + self.charged.load(Relaxed)
    }

    /// Says whether a request whose size the program chose can be met.
    ///
    /// What is in use may be mostly garbage, so this allows for twice the limit. A collection
    /// enforces the limit itself.
    #[inline]
    pub fn check_room(&self, bytes: usize) -> Result<(), OutOfMemory> {
        let limit = self.options.limit;
        let fits = bytes <= LARGEST_REGULAR_CELL
            || (bytes <= limit && self.long_lived_bytes() + bytes <= limit * 2);
        if fits { Ok(()) } else { Err(OutOfMemory) }
    }

    pub fn charge(&self, bytes: usize) -> Charge {
        self.charged.fetch_add(bytes, Relaxed);
        self.note_allocation(bytes / 4);
        Charge { total: self.charged.clone(), bytes }
    }

    /// Allocates `words` words, with the header. Use [`Heap::check_room`] first if it may be large.
    ///
    /// # Safety
    ///
    /// The caller must initialize the cell, as a `T` of the header's layout, before the next
    /// collection. The layout must not be `Typed`, and there must be at least two words.
    #[inline(always)]
    pub unsafe fn allocate<T>(&self, space: Space, header: Header, words: usize) -> Gc<T> {
        debug_assert!(words >= 2);
        let bytes = words * WORD;
        let mut address = self.top.get();
        if space == Space::Young
            && bytes <= LARGEST_REGULAR_CELL
            && address + bytes <= self.end.get()
        {
            self.top.set(address + bytes);
        } else {
            address = self.allocate_slowly(space, bytes, header.layout());
        }
        header.words.set(if bytes <= LARGEST_REGULAR_CELL { words as u16 } else { LARGE });
        let cell = std::ptr::with_exposed_provenance_mut::<Header>(address);
        // SAFETY: the memory is fresh, and the caller initializes the rest.
        unsafe {
            cell.write(header);
            Gc::from_raw(NonNull::new_unchecked(cell.cast()))
        }
    }

    /// Moves a Rust value into the heap.
    ///
    /// # Safety
    ///
    /// `T` must be `repr(C)` and start with a [`Header`] whose layout is `Typed`.
    #[inline]
    pub unsafe fn allocate_typed<T: Trace>(&self, space: Space, value: T) -> Gc<T> {
        unsafe fn drop_erased<T>(address: usize) {
            // SAFETY: only a dead cell of this type gets here, once.
            unsafe { std::ptr::with_exposed_provenance_mut::<T>(address).drop_in_place() }
        }
        const { assert!(align_of::<T>() == WORD && size_of::<T>() < LARGEST_REGULAR_CELL) };
        let info: &'static TypeInfo =
            const { &TypeInfo { trace: trace_erased::<T>, drop: drop_erased::<T> } };
        let words = size_of::<T>() / WORD + 1;
        // SAFETY: the value starts with a header, and is written whole along with its type.
        let cell = unsafe {
            let header = &*(&raw const value).cast::<Header>();
            header.words.set(words as u16);
            let cell = self.allocate::<T>(space, header.clone(), words);
            cell.as_raw().write(value);
            cell.as_raw().add(1).cast().write(info);
            cell
        };
        if std::mem::needs_drop::<T>() {
            let address = cell.as_raw().addr().get();
            let owners = if self.is_young(address) { &self.young_owners } else { &self.old_owners };
            owners.borrow_mut().push(RawCell(address));
        }
        cell
    }

    #[inline(never)]
    #[cold]
    fn allocate_slowly(&self, space: Space, bytes: usize, layout: Layout) -> usize {
        let is_regular = bytes <= LARGEST_REGULAR_CELL;
        if space == Space::Young && is_regular {
            self.close_page();
            if let Some(page) = self.young.borrow_mut().take_page() {
                self.top.set(page + bytes);
                self.end.set(page + PAGE);
                self.note_allocation(PAGE);
                return page;
            }
        }
        let address = if is_regular {
            self.old.borrow_mut().allocate(bytes)
        } else {
            let address = self.old.borrow_mut().allocate_large(bytes);
            address.expect("the heap limit is enforced before space runs out")
        };
        if layout != Layout::Leaf {
            self.remembered.borrow_mut().fresh.push(RawCell(address));
        }
        if self.long_lived_bytes() > self.pacing.full_threshold {
            self.interrupts.raise(Interrupts::COLLECT);
        }
        address
    }

    pub(crate) fn close_page(&self) {
        let (top, end) = (self.top.take(), self.end.take());
        if end != 0 {
            self.young.borrow_mut().pages.push(end - PAGE..top);
        }
    }

    fn note_allocation(&self, bytes: usize) {
        let allocated = self.pacing.allocated.get() + bytes;
        self.pacing.allocated.set(allocated);
        if allocated > self.pacing.nursery_budget {
            self.interrupts.raise(Interrupts::COLLECT);
        }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn remember_slot(&self, slot: usize) {
        if self.is_old(slot) {
            let slots = &mut self.remembered.borrow_mut().slots;
            slots.push(slot);
            if slots.len().is_multiple_of(MOST_REMEMBERED_SLOTS) {
                self.interrupts.raise(Interrupts::COLLECT);
            }
        }
    }

    /// The size of any cell, in words.
    #[inline(always)]
    pub(crate) fn words_of(old: &OldSpace, cell: RawCell) -> usize {
        match cell.header().words.get() {
            LARGE => old.large_bytes(cell) / WORD,
            words => usize::from(words),
        }
    }

    /// Walks the cells of one kind that were allocated old and need dropping, live or not yet
    /// found dead.
    ///
    /// # Safety
    ///
    /// Every cell of that kind must be a `T`.
    pub unsafe fn old_cells_of<T>(&self, kind: u8) -> Vec<Gc<T>> {
        let owners = self.old_owners.borrow();
        let cells = owners.iter().filter(|cell| cell.header().kind.get() == kind);
        // SAFETY: the caller vouches for the type.
        cells
            .map(|cell| unsafe { Gc::from_raw(NonNull::new_unchecked(cell.slot(0).cast())) })
            .collect()
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for cell in self.young_owners.get_mut().iter().chain(self.old_owners.get_mut().iter()) {
            // SAFETY: each owner is listed once, and nothing can reach it any more.
            unsafe { (cell.type_info().drop)(cell.0) };
        }
    }
}
