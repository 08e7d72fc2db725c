//! Which functions a report lists.
//!
//! As in V8, a function is listed if it was called, if it has block ranges, or if the listed
//! function around it has a count. So only what ran, and its direct children, need a look.

use std::cmp::Reverse;

use isocov_compiler::{ByteOffset, ByteRange, FunctionId, Script, Source, Utf16Offset};
use rustc_hash::FxHashSet;

use crate::blocks::{Span, block_spans};
use crate::correction::correct;
use crate::{CoverageRange, FunctionCounts, FunctionCoverage, Mode};

struct Candidate {
    function: FunctionId,
    whole: Span,
    blocks: Vec<Span>,
    /// Whether it was called, and the mode has not already said so.
    is_news: bool,
    /// Whether V8 would have compiled it by now.
    is_compiled: bool,
}

impl Candidate {
    fn count_at(&self, offset: u32) -> u64 {
        let started = &self.blocks[..self.blocks.partition_point(|span| span.start <= offset)];
        started.iter().rfind(|span| span.end > offset).unwrap_or(&self.whole).count
    }

    /// Left out, the function's text would read as whatever `parent` has there. V8 lets that be
    /// false when `parent` was only running or resumed.
    fn is_listed(&self, parent: Option<&Candidate>) -> bool {
        self.is_news
            || !self.blocks.is_empty()
            || parent.is_some_and(|parent| {
                parent.whole.count != 0 || parent.count_at(self.whole.start) != self.whole.count
            })
    }

    fn into_coverage(self, mode: Mode, source: &Source) -> FunctionCoverage {
        // A mark can end one before the function does, which may be inside a character.
        let convert = |offset: u32| match offset + 1 == self.whole.end {
            true => Utf16Offset(source.utf16_offset(ByteOffset(self.whole.end)).0 - 1),
            false => source.utf16_offset(ByteOffset(offset)),
        };
        let mut ranges = Vec::with_capacity(1 + self.blocks.len());
        for &Span { start, end, count } in std::iter::once(&self.whole).chain(&self.blocks) {
            let (start, end) = (convert(start), convert(end));
            if start < end {
                ranges.push(CoverageRange { start, end, count });
            }
        }
        let is_block_coverage = mode.has_blocks() && self.is_compiled;
        FunctionCoverage { function: self.function, ranges, is_block_coverage }
    }
}

/// `ran` is sorted by function. `reported` holds the functions whose calls earlier takes reported.
pub(crate) fn list_functions(
    mode: Mode,
    script: &Script,
    ran: &[FunctionCounts],
    reported: &FxHashSet<FunctionId>,
) -> Vec<FunctionCoverage> {
    let mut candidates = Vec::new();
    for counts in ran {
        candidates.push(active(mode, counts, reported.contains(&counts.function)));
        for &function in &counts.map.children {
            if ran.binary_search_by_key(&function, |counts| counts.function).is_err() {
                let info = script.function(function);
                candidates.push(Candidate {
                    function,
                    whole: span_of(info.range, 0),
                    blocks: Vec::new(),
                    is_news: false,
                    is_compiled: info.is_eager || reported.contains(&function),
                });
            }
        }
    }
    candidates
        .retain(|it| it.whole.start < it.whole.end && !script.function(it.function).is_synthetic);
    candidates.sort_by_key(|it| {
        let is_inner = it.function != FunctionId::TOP_LEVEL;
        (it.whole.order(), is_inner, Reverse(it.whole.count))
    });

    let mut listed: Vec<Candidate> = Vec::with_capacity(candidates.len());
    let mut open: Vec<usize> = Vec::new();
    for candidate in candidates {
        while open.pop_if(|index| listed[*index].whole.end <= candidate.whole.start).is_some() {}
        if candidate.is_listed(open.last().map(|&index| &listed[index])) {
            open.push(listed.len());
            listed.push(candidate);
        }
    }
    listed.into_iter().map(|it| it.into_coverage(mode, &script.source)).collect()
}

fn active(mode: Mode, counts: &FunctionCounts, was_reported: bool) -> Candidate {
    let FunctionCounts { function, script, map, calls, probes, .. } = counts;
    let is_news = *calls > 0 && !(mode.is_binary() && was_reported);
    let count = if is_news || mode.has_blocks() { mode.collapse(*calls) } else { 0 };
    let whole = span_of(script.function(*function).range, count);
    let mut blocks = Vec::new();
    if mode.has_blocks() {
        let read = |probe: isocov_compiler::Probe| mode.collapse(probes[probe.0 as usize]);
        let statements = map.statements.iter().map(|it| span_of(it.range, read(it.probe)));
        let text = script.source.as_str().as_bytes();
        blocks = correct(text, whole, &block_spans(whole, &map.blocks, read), statements);
    }
    Candidate { function: *function, whole, blocks, is_news, is_compiled: true }
}

fn span_of(range: ByteRange, count: u64) -> Span {
    Span { start: range.start.0, end: range.end.0, count }
}
