//! When to collect, and the order of a collection's phases.

use std::cell::Cell;

use crate::memory::PAGE;
use crate::{Heap, HeapOptions, Interrupts, Liveness, OutOfMemory, Tracer, stack};

/// The embedder's references that are not on the native stack or in global handles.
pub trait Roots {
    fn trace(&mut self, tracer: &mut Tracer<'_>);
    /// Forgets what weak tables hold of dead cells, which are still intact during this call.
    fn sweep(&mut self, liveness: &Liveness<'_>);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Scavenge,
    Full,
    /// A full collection that also returns all free memory to the system.
    Compact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackScan {
    Conservative,
    /// The caller holds no reference on the stack, so the result does not depend on stale words.
    Skip,
}

const SMALLEST_NURSERY: usize = 1 << 20;
const LARGEST_NURSERY: usize = 32 << 20;
const LEAST_OLD_GROWTH: usize = 32 << 20;

pub(crate) struct Pacing {
    /// Bytes allocated since the last scavenge.
    pub allocated: Cell<usize>,
    pub nursery_budget: usize,
    /// How much long-lived memory calls for a full collection.
    pub full_threshold: usize,
    pub scavenges: u64,
    scavenges_since_full: usize,
    safepoints: u32,
}

impl Pacing {
    pub fn new(options: HeapOptions) -> Self {
        Pacing {
            allocated: Cell::new(0),
            nursery_budget: SMALLEST_NURSERY,
            full_threshold: LEAST_OLD_GROWTH.min(options.limit),
            scavenges: 0,
            scavenges_since_full: 0,
            safepoints: 0,
        }
    }
}

impl Heap {
    /// What to do about [`Interrupts::COLLECT`].
    pub fn collection_due(&mut self) -> Option<Collection> {
        if self.long_lived_bytes() > self.pacing.full_threshold {
            return Some(Collection::Full);
        }
        let Some(interval) = self.options.stress else { return Some(Collection::Scavenge) };
        self.pacing.safepoints += 1;
        if self.pacing.safepoints < interval && self.pacing.allocated.get() <= LARGEST_NURSERY {
            return None;
        }
        self.pacing.safepoints = 0;
        // Full collections thin out as the heap grows, so that each safepoint costs about the same.
        let is_full = self.pacing.scavenges_since_full > 4 + self.old.get_mut().used / (8 << 10);
        Some(if is_full { Collection::Full } else { Collection::Scavenge })
    }

    /// Fails if more than the limit is live afterwards.
    pub fn collect(
        &mut self,
        collection: Collection,
        scan: StackScan,
        roots: &mut dyn Roots,
    ) -> Result<(), OutOfMemory> {
        let on_stack = match scan {
            StackScan::Skip => Vec::new(),
            StackScan::Conservative => {
                stack::heap_addresses(self.stack_base, self.start..self.start + self.bytes)
            }
        };
        let (young, old) = on_stack.split_at(on_stack.partition_point(|&at| !self.is_old(at)));
        let is_full = collection != Collection::Scavenge;
        self.handles.get_mut().reclaim();
        self.forget_front_rooms(is_full);
        let outcome = self.scavenge(young, is_full, roots);

        let pacing = &mut self.pacing;
        let allocated = pacing.allocated.take();
        pacing.scavenges_since_full += 1;
        // A larger nursery gives more cells time to die, but a small one stays in the cache.
        if !is_full && allocated > PAGE && outcome.work > allocated / 24 {
            let largest = LARGEST_NURSERY.min(self.options.limit / 8).max(SMALLEST_NURSERY);
            pacing.nursery_budget = (pacing.nursery_budget * 2).min(largest);
        }
        if self.options.stress.is_none() {
            self.interrupts.take(Interrupts::COLLECT);
        }
        if !is_full {
            if self.long_lived_bytes() > self.pacing.full_threshold {
                self.interrupts.raise(Interrupts::COLLECT);
            }
            return Ok(());
        }

        self.mark_and_sweep(&outcome.pinned, old, roots);
        let live = self.long_lived_bytes();
        let limit = self.options.limit;
        let growth = live.max(LEAST_OLD_GROWTH).min(limit.saturating_sub(live).max(limit / 8));
        self.pacing.full_threshold = live + growth;
        self.pacing.scavenges_since_full = 0;
        self.old.get_mut().shrink(if collection == Collection::Compact { 0 } else { growth });
        if collection == Collection::Compact {
            crate::memory::release_freed_allocations();
        }
        if live > limit { Err(OutOfMemory) } else { Ok(()) }
    }
}
