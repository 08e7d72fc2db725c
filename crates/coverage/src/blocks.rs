//! V8's passes from one function's block counters to its ranges.
//!
//! Their order and their blind spots are all visible in the output, so they are kept as they are.

use std::cmp::Reverse;

use isocov_compiler::{Block, Probe};

/// A count over a range of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
    pub count: u64,
}

/// The end of a mark that has not been given one. It sorts marks after spans.
const NO_END: u32 = 0;

impl Span {
    /// Parents sort before their children.
    pub fn order(&self) -> (u32, Reverse<u32>) {
        (self.start, Reverse(self.end))
    }
}

/// The ranges that V8 reports inside `function`.
pub(crate) fn block_spans(
    function: Span,
    blocks: &[Block],
    read: impl Fn(Probe) -> u64,
) -> Vec<Span> {
    let spans = blocks.iter().map(|block| Span {
        start: block.start.0,
        end: block.end.map_or(NO_END, |end| end.0),
        count: read(block.probe),
    });
    let mut passes = Passes { function, spans: spans.collect(), open: Vec::new() };
    passes.spans.sort_by_key(Span::order);
    passes.spans.dedup_by(|span, before| span.end == NO_END && span.start == before.start);
    passes.end_marks();
    passes.merge_neighbours();
    passes.merge_duplicates();
    // This also removes the zeros inside zeros, for which V8 has a later pass.
    passes.retain(|span, parent, _| span.count != parent.unwrap_or(function).count);
    passes.merge_neighbours();
    passes.spans.retain(|span| span.start < span.end);
    passes.spans
}

struct Passes {
    function: Span,
    spans: Vec<Span>,
    open: Vec<Span>,
}

impl Passes {
    /// Shows `keep` each span, the kept span around it, and the next span if that is around both.
    fn retain(&mut self, mut keep: impl FnMut(&mut Span, Option<Span>, Option<&mut Span>) -> bool) {
        self.open.clear();
        let mut kept = 0;
        for index in 0..self.spans.len() {
            let mut span = self.spans[index];
            while self.open.pop_if(|parent| parent.end <= span.start).is_some() {}
            let parent = self.open.last().copied();
            let limit = parent.unwrap_or(self.function).end;
            let follower = self.spans.get_mut(index + 1).filter(|next| next.start < limit);
            if keep(&mut span, parent, follower) {
                self.open.push(span);
                self.spans[kept] = span;
                kept += 1;
            }
        }
        self.spans.truncate(kept);
    }

    fn end_marks(&mut self) {
        let function_end = self.function.end;
        self.retain(|span, parent, follower| {
            if span.start >= function_end {
                return false;
            }
            if span.end == NO_END {
                let parent_end = parent.map_or(function_end - 1, |parent| parent.end);
                span.end = follower.map_or(parent_end, |follower| follower.start);
            }
            true
        });
    }

    fn merge_neighbours(&mut self) {
        self.retain(|span, _, follower| match follower {
            Some(follower) if follower.start == span.end && follower.count == span.count => {
                follower.start = span.start;
                false
            }
            _ => true,
        });
    }

    fn merge_duplicates(&mut self) {
        self.spans.sort_by_key(Span::order);
        self.spans.dedup_by(|span, kept| {
            let is_duplicate = span.order() == kept.order();
            if is_duplicate {
                kept.count = kept.count.max(span.count);
            }
            is_duplicate
        });
    }
}
