//! Execution counts to coverage reports. This crate knows no VM and no wire format.

#![forbid(unsafe_code)]

mod accumulator;
mod blocks;
mod correction;
mod listing;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use accumulator::{Accumulator, best_effort};
use isocov_compiler::{CounterMap, FunctionId, Script, Utf16Offset};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    BestEffort,
    PreciseCount,
    PreciseBinary,
    BlockCount,
    BlockBinary,
}

impl Mode {
    /// The mode that the two flags of `Profiler.startPreciseCoverage` select.
    pub fn precise(call_count: bool, detailed: bool) -> Self {
        match (call_count, detailed) {
            (true, false) => Mode::PreciseCount,
            (false, false) => Mode::PreciseBinary,
            (true, true) => Mode::BlockCount,
            (false, true) => Mode::BlockBinary,
        }
    }

    /// The weakest mode whose counts serve both.
    pub fn strongest(self, other: Mode) -> Self {
        match (self, other) {
            (Mode::BestEffort, mode) | (mode, Mode::BestEffort) => mode,
            _ => Mode::precise(
                !(self.is_binary() && other.is_binary()),
                self.has_blocks() || other.has_blocks(),
            ),
        }
    }

    pub fn has_blocks(self) -> bool {
        matches!(self, Mode::BlockCount | Mode::BlockBinary)
    }

    /// Whether counts are capped at one.
    pub fn is_binary(self) -> bool {
        !matches!(self, Mode::PreciseCount | Mode::BlockCount)
    }

    fn collapse(self, count: u64) -> u64 {
        if self.is_binary() { count.min(1) } else { count }
    }
}

/// What one function did since the counters were last drained.
#[derive(Clone, Debug)]
pub struct FunctionCounts {
    /// Scripts are numbered in order of creation.
    pub script_id: u32,
    pub url: Arc<str>,
    pub script: Arc<Script>,
    pub function: FunctionId,
    pub map: Arc<CounterMap>,
    /// Zero for a function that was only running or resumed.
    pub calls: u64,
    /// Indexed by `Probe`. Only the block modes read it.
    pub probes: Vec<u64>,
}

#[derive(Debug)]
pub struct ScriptCoverage {
    pub script_id: u32,
    pub url: Arc<str>,
    /// Has the names of `functions`, which are not copied.
    pub script: Arc<Script>,
    pub functions: Vec<FunctionCoverage>,
}

#[derive(Debug)]
pub struct FunctionCoverage {
    pub function: FunctionId,
    /// The function itself, then its blocks: sorted, and nested properly.
    pub ranges: Vec<CoverageRange>,
    pub is_block_coverage: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CoverageRange {
    pub start: Utf16Offset,
    pub end: Utf16Offset,
    pub count: u64,
}
