//! One client's counts between two takes.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use isocov_compiler::{FunctionId, Script};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::listing::list_functions;
use crate::{FunctionCounts, Mode, ScriptCoverage};

/// Starting coverage again means making a new one.
#[derive(Debug)]
pub struct Accumulator {
    mode: Mode,
    pending: FxHashMap<(u32, FunctionId), FunctionCounts>,
    history: FxHashMap<u32, History>,
    /// The size of `history` at which dead scripts are next swept from it.
    sweep_at: usize,
}

/// The functions of a script whose calls earlier takes have reported.
#[derive(Debug)]
struct History {
    script: Weak<Script>,
    reported: FxHashSet<FunctionId>,
}

impl Accumulator {
    pub fn new(mode: Mode) -> Self {
        Accumulator { mode, pending: Default::default(), history: Default::default(), sweep_at: 0 }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Adds one drain of the counters to what the next take reports.
    pub fn add(&mut self, drained: &[FunctionCounts]) {
        let has_blocks = self.mode.has_blocks();
        for counts in drained.iter().filter(|counts| has_blocks || counts.calls > 0) {
            match self.pending.entry((counts.script_id, counts.function)) {
                Entry::Vacant(entry) => {
                    entry.insert(counts.clone());
                }
                Entry::Occupied(entry) => {
                    let sums = entry.into_mut();
                    sums.calls = sums.calls.saturating_add(counts.calls);
                    for (sum, count) in sums.probes.iter_mut().zip(&counts.probes) {
                        *sum = sum.saturating_add(*count);
                    }
                }
            }
        }
    }

    /// What has been added since the last take.
    pub fn pending(&self) -> Vec<FunctionCounts> {
        self.pending.values().cloned().collect()
    }

    /// Reports everything added since the last take, and lets go of it.
    pub fn take(&mut self) -> Vec<ScriptCoverage> {
        // A cleared table would keep its capacity, which every later take would pay to walk.
        let mut ran: Vec<_> = std::mem::take(&mut self.pending).into_values().collect();
        ran.sort_unstable_by_key(|counts| (counts.script_id, counts.function));
        let by_script = ran.chunk_by(|a, b| a.script_id == b.script_id);
        let report = by_script.filter_map(|ran| self.report_script(ran)).collect();
        if self.history.len() >= self.sweep_at {
            self.history.retain(|_, history| history.script.strong_count() > 0);
            self.sweep_at = 2 * self.history.len() + 16;
            self.history.shrink_to(self.sweep_at);
        }
        report
    }

    fn report_script(&mut self, ran: &[FunctionCounts]) -> Option<ScriptCoverage> {
        let FunctionCounts { script_id, url, script, .. } = &ran[0];
        let history = self.history.entry(*script_id).or_insert_with(|| History {
            script: Arc::downgrade(script),
            reported: FxHashSet::default(),
        });
        let functions = list_functions(self.mode, script, ran, &history.reported);
        history.reported.extend(ran.iter().filter(|it| it.calls > 0).map(|it| it.function));
        (!functions.is_empty()).then(|| ScriptCoverage {
            script_id: *script_id,
            url: url.clone(),
            script: script.clone(),
            functions,
        })
    }
}

/// Reports each function in `ran` that has calls as 1, however often it has been reported before.
pub fn best_effort(ran: &[FunctionCounts]) -> Vec<ScriptCoverage> {
    let mut accumulator = Accumulator::new(Mode::BestEffort);
    accumulator.add(ran);
    accumulator.take()
}
