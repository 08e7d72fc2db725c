//! Pages, collectors and global handles. This crate knows no JavaScript.
//!
//! The native stack is scanned conservatively and what it points at, or into, is pinned. A [`Gc`]
//! or a borrow from one is therefore safe in any local variable. It is not safe in memory that the
//! collector cannot see, such as a plain `Vec`, across anything that takes `&mut Heap`.
//!
//! Allocation needs only `&Heap` and never collects: it raises [`Interrupts::COLLECT`].

#![expect(unsafe_code, reason = "this crate manages raw memory")]

mod cell;
mod collect;
mod field;
mod front;
mod handles;
mod heap;
mod mark;
mod memory;
mod old;
mod scavenge;
mod stack;
mod trace;
mod young;

pub use cell::{Gc, Header, Layout, Reference, WORD, Word};
pub use collect::{Collection, Roots, StackScan};
pub use field::{Field, Traced};
pub use handles::Global;
pub use heap::{Charge, Heap, HeapOptions, Interrupts, OutOfMemory, Space};
pub use mark::{CLEARED, Liveness};
pub use trace::{Trace, Tracer};
