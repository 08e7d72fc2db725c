//! Conservative roots: every word of the native stack and the registers.

use std::arch::asm;
use std::ops::Range;

use crate::WORD;
use crate::cell::{RawCell, flag};

/// The words on the stack, up to `base`, that fall in `heap`, in order and once each.
#[inline(never)]
pub fn heap_addresses(base: usize, heap: Range<usize>) -> Vec<usize> {
    let mut registers = [0_usize; 20];
    spill_callee_saved(&mut registers);
    let mut found = Vec::new();
    for slot in (registers.as_ptr().expose_provenance()..base).step_by(WORD) {
        // SAFETY: the stack is mapped from this frame up to its base. The read is volatile because
        // the compiler must assume nothing about padding and dead slots.
        let word = unsafe { std::ptr::with_exposed_provenance::<usize>(slot).read_volatile() };
        if heap.contains(&word) {
            // A pointer just past the end of a cell keeps it too.
            found.extend([word - 1, word]);
        }
    }
    std::hint::black_box(&registers);
    found.sort_unstable();
    found.dedup();
    found
}

#[inline(always)]
fn spill_callee_saved(registers: &mut [usize; 20]) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it writes six words of the array.
    unsafe {
        asm!(
            "mov [rdi], rbx", "mov [rdi + 8], rbp", "mov [rdi + 16], r12",
            "mov [rdi + 24], r13", "mov [rdi + 32], r14", "mov [rdi + 40], r15",
            in("rdi") registers.as_mut_ptr(),
        );
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: it writes the twenty words of the array.
    unsafe {
        asm!(
            "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]",
            "stp x25, x26, [x0, 48]", "stp x27, x28, [x0, 64]", "stp x29, x30, [x0, 80]",
            "stp d8, d9, [x0, 96]", "stp d10, d11, [x0, 112]", "stp d12, d13, [x0, 128]",
            "stp d14, d15, [x0, 144]",
            in("x0") registers.as_mut_ptr(),
        );
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    compile_error!("the collector needs to know this architecture's callee-saved registers");
}

/// The cells of a walkable page that the sorted addresses point into.
pub fn cells_at(page: Range<usize>, addresses: &[usize]) -> impl Iterator<Item = RawCell> {
    let last = addresses.last().copied().unwrap_or(0);
    let mut rest = addresses;
    RawCell::walk(page.start, page.end.min(last + 1)).filter(move |cell| {
        let end = cell.0 + cell.bytes();
        let inside = rest.iter().take_while(|&&address| address < end).count();
        rest = &rest[inside..];
        inside > 0 && !cell.header().has(flag::FILLER)
    })
}
