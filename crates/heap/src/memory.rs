//! Address space, committed as it is touched.

use std::ops::Range;

pub const PAGE: usize = 256 << 10;
const HUGE_PAGE: usize = 2 << 20;

pub struct Reservation {
    mapping: Range<usize>,
    /// The first address, aligned for huge pages.
    pub start: usize,
}

impl Reservation {
    pub fn new(bytes: usize) -> std::io::Result<Self> {
        let length = bytes + HUGE_PAGE;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping touches no existing memory.
        let mapped = unsafe { libc::mmap(std::ptr::null_mut(), length, access, flags, -1, 0) };
        if mapped == libc::MAP_FAILED {
            return Err(std::io::Error::last_os_error());
        }
        let first = mapped.expose_provenance();
        Ok(Reservation { mapping: first..first + length, start: first.next_multiple_of(HUGE_PAGE) })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and the heap that used it is gone.
        unsafe { libc::munmap(pointer(self.mapping.start), self.mapping.len()) };
    }
}

fn pointer(address: usize) -> *mut libc::c_void {
    std::ptr::with_exposed_provenance_mut(address)
}

/// Spares a growing heap most of its page faults. A small one stays small.
pub fn prefer_huge_pages(range: Range<usize>) {
    #[cfg(target_os = "linux")]
    for (part, advice) in [
        (range.start..range.start + HUGE_PAGE, libc::MADV_NOHUGEPAGE),
        (range.start + HUGE_PAGE..range.end, libc::MADV_HUGEPAGE),
    ] {
        // SAFETY: this advice does not change the memory's contents.
        unsafe { libc::madvise(pointer(part.start), part.len(), advice) };
    }
}

/// Returns memory to the system.
///
/// # Safety
///
/// The range must be unused pages of a reservation.
pub unsafe fn release(range: Range<usize>) {
    // SAFETY: the caller vouches that nothing lives there.
    unsafe { libc::madvise(pointer(range.start), range.len(), libc::MADV_DONTNEED) };
}

/// glibc holds on to what dead cells owned unless it is asked not to.
pub fn release_freed_allocations() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Makes any use of a page fault, or lifts that.
///
/// # Safety
///
/// The page must be an unused page of a reservation.
pub unsafe fn protect(page: usize, protected: bool) {
    let access = if protected { libc::PROT_NONE } else { libc::PROT_READ | libc::PROT_WRITE };
    // SAFETY: the caller vouches that nothing lives there.
    unsafe { libc::mprotect(pointer(page), PAGE, access) };
}

/// Overwrites dead cells, so that a stale reference to them fails at once.
///
/// # Safety
///
/// The range must be unused memory of a reservation.
pub unsafe fn poison(range: Range<usize>) {
    // SAFETY: the caller vouches that nothing lives there.
    unsafe { pointer(range.start).cast::<u8>().write_bytes(0xDB, range.len()) };
}
