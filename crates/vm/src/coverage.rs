//! Coverage modes, and getting counts out of feedback vectors.
//!
//! The same code counts in every mode. The modes differ in what keeps a vector alive: in a precise
//! mode it is rooted from its first count until the next drain, and in best-effort mode never.

use isocov_coverage::{FunctionCounts, Mode};

use crate::Vm;
use crate::feedback::{FeedbackData, FeedbackVector};
use crate::layout::boxed::Walkable;

impl FeedbackData {
    /// Notes that frames stopped inside the instruction at `pc`, or with -1, went on from there.
    pub(crate) fn note_departure(&self, pc: u32, frames: i64) {
        *self.departures.borrow_mut().entry(pc).or_default() += frames;
    }

    fn counts(&self, calls: u64, probes: Vec<u64>) -> FunctionCounts {
        let script = self.template.script;
        FunctionCounts {
            script_id: script.id,
            url: script.url.clone(),
            script: script.tables().clone(),
            function: self.template.function,
            map: self.bytecode.counters.clone(),
            calls,
            probes,
        }
    }

    fn solve(&self) -> Vec<u64> {
        let mut departures: Vec<_> = self.departures.take().into_iter().collect();
        departures.sort_unstable();
        self.bytecode
            .flow
            .solve(self.calls.get(), &departures, |at| u64::from_ne_bytes(self.read(at as usize)))
    }

    fn reset(&self) {
        self.bytecode.flow.counters().for_each(|at| self.write(at as usize, [0; 8]));
        self.calls.set(0);
        self.departures.take();
        self.is_rooted.set(false);
    }
}

impl Vm {
    /// Comes before a function's first count since the last drain.
    #[inline]
    pub(crate) fn note_counting(&self, vector: FeedbackVector) {
        vector.has_run.set(true);
        if self.coverage_mode.get() != Mode::BestEffort && !vector.is_rooted.replace(true) {
            self.held.counting.borrow_mut().push(vector);
        }
    }

    fn running_functions(&self) -> impl Iterator<Item = (FeedbackVector, u32)> {
        self.call_sites()
            .filter_map(|site| Some((site.function.as_closure()?.vector.get()?, site.pc)))
    }

    fn count_running_functions_from_here(&self) {
        for (vector, pc) in self.running_functions() {
            vector.note_departure(pc, -1);
            self.note_counting(vector);
        }
    }

    pub fn coverage_mode(&self) -> Mode {
        self.coverage_mode.get()
    }

    /// Leaving best-effort mode resets all counts. Between precise modes, drain first.
    pub fn select_coverage_mode(&self, mode: Mode) {
        let previous = self.coverage_mode.replace(mode);
        if mode == Mode::BestEffort {
            self.held.counting.take().iter().for_each(|vector| vector.is_rooted.set(false));
        } else if previous == Mode::BestEffort {
            FeedbackData::all(self).for_each(|vector| vector.reset());
            self.count_running_functions_from_here();
        }
    }

    /// In a precise mode, what has run since the last drain. It visits nothing else.
    pub fn drain_coverage(&self) -> Vec<FunctionCounts> {
        let mode = self.coverage_mode.get();
        if mode == Mode::BestEffort {
            return Vec::new();
        }
        self.running_functions().for_each(|(vector, pc)| vector.note_departure(pc, 1));
        let drain = |vector: FeedbackVector| {
            let probes = if mode.has_blocks() { vector.solve() } else { Vec::new() };
            let counts = vector.counts(vector.calls.get(), probes);
            vector.reset();
            counts
        };
        let drained = self.held.counting.take().into_iter().map(drain).collect();
        self.count_running_functions_from_here();
        drained
    }

    /// The functions that have run and whose vectors are still in the heap. It resets nothing.
    pub fn best_effort_coverage(&self) -> Vec<FunctionCounts> {
        FeedbackData::all(self)
            .filter(|vector| vector.has_run.get())
            .map(|vector| vector.counts(1, Vec::new()))
            .collect()
    }
}
