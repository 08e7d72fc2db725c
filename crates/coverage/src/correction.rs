//! Makes the innermost range at the start of every statement hold that statement's count.
//!
//! V8 has no counter after a call, and ends a mark at the next counter of any kind, so some
//! statements read a count that they never had. One sweep copies V8's ranges and adds one over each
//! such statement. Where V8 is right, the output is the input.

use crate::blocks::Span;

/// `blocks` is sorted and nested properly, and so is the result. `statements` is sorted by start.
pub(crate) fn correct(
    text: &[u8],
    function: Span,
    blocks: &[Span],
    statements: impl Iterator<Item = Span>,
) -> Vec<Span> {
    let mut sweep = Sweep {
        text,
        function,
        ahead: blocks,
        output: Vec::with_capacity(blocks.len()),
        open: Vec::new(),
        sibling: None,
        last_edge: function.start,
        last_statement: None,
    };
    for statement in statements {
        sweep.advance_to(statement.start);
        if sweep.count() != statement.count {
            sweep.cover(statement);
        }
        sweep.last_statement = Some(statement);
    }
    sweep.advance_to(u32::MAX);
    sweep.output.retain(|span| span.start < span.end);
    sweep.output
}

#[derive(Clone, Copy)]
struct Node {
    /// Its place in the output.
    index: usize,
    is_correction: bool,
}

struct Sweep<'a> {
    text: &'a [u8],
    function: Span,
    /// V8's ranges that start past the current position.
    ahead: &'a [Span],
    output: Vec<Span>,
    /// The ranges around the current position, innermost last.
    open: Vec<Node>,
    /// The last range that closed directly inside the innermost open one.
    sibling: Option<Node>,
    /// The last place where a range opened or closed.
    last_edge: u32,
    last_statement: Option<Span>,
}

impl Sweep<'_> {
    fn count(&self) -> u64 {
        self.open.last().map_or(self.function.count, |node| self.output[node.index].count)
    }

    fn advance_to(&mut self, offset: u32) {
        while let [block, rest @ ..] = self.ahead
            && block.start <= offset
        {
            self.ahead = rest;
            self.close(block.start, block.start);
            let is_corrected = self.open.last().is_some_and(|node| node.is_correction);
            if !(is_corrected && block.count == self.count()) {
                self.open(*block, false);
            }
        }
        self.close(offset, offset);
    }

    /// Closes the ranges that end by `offset`, and cuts them off at `cut`.
    fn close(&mut self, offset: u32, cut: u32) {
        while let Some(node) = self.open.pop_if(|node| self.output[node.index].end <= offset) {
            let span = &mut self.output[node.index];
            span.end = span.end.min(cut);
            self.last_edge = self.last_edge.max(span.end);
            self.sibling = Some(node);
        }
    }

    fn open(&mut self, span: Span, is_correction: bool) {
        let sibling = self.sibling.take().filter(|&node| self.can_merge(node, span, is_correction));
        let index = sibling.map_or(self.output.len(), |node| node.index);
        match self.output.get_mut(index) {
            Some(sibling) => sibling.end = span.end,
            None => self.output.push(span),
        }
        self.open.push(Node { index, is_correction });
        self.last_edge = span.start;
    }

    fn can_merge(&self, sibling: Node, span: Span, is_correction: bool) -> bool {
        let before = self.output[sibling.index];
        before.count == span.count
            && match (sibling.is_correction, is_correction) {
                (false, false) => false,
                (true, true) => self.last_statement.is_none_or(|it| it.start < before.end),
                // One of V8's can border on the other arm of an expression, which is no statement.
                _ => self.slice(before.end, span.start).trim_ascii_start().is_empty(),
            }
    }

    fn cover(&mut self, statement: Span) {
        let start = self.line_start(statement.start).unwrap_or(statement.start);
        let mut end = self.line_end(statement.end).unwrap_or(statement.end);
        // A range that starts inside the statement and outlasts it is taken in whole.
        let mut inside = self.ahead;
        while let [block, rest @ ..] = inside
            && block.start < end
        {
            end = end.max(block.end);
            inside = &rest[rest.partition_point(|next| next.start < block.end)..];
        }
        self.close(end, start);
        if self.count() != statement.count {
            self.open(Span { start, end, count: statement.count }, true);
        }
    }

    /// The start of the line, if nothing else with a count is on it before `offset`. Line-based
    /// tools such as c8 heed a range only on the lines that it covers completely.
    fn line_start(&self, offset: u32) -> Option<u32> {
        let before = self.last_statement.map(|it| if it.end <= offset { it.end } else { it.start });
        let floor = self.last_edge.max(before.unwrap_or(0));
        let newline = self.slice(floor, offset).iter().rposition(|&byte| byte == b'\n')?;
        Some(floor + newline as u32 + 1)
    }

    /// The end of the line, if only closing punctuation or a comment follows `offset` on it.
    fn line_end(&self, offset: u32) -> Option<u32> {
        let is_newline = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let rest = self.slice(offset, self.function.end);
        let mut length = rest.iter().take_while(|byte| b";,) \t".contains(byte)).count();
        if rest[length..].starts_with(b"//") {
            // U+2028 and U+2029 end a comment too. They start with 0xE2.
            length +=
                rest[length..].iter().take_while(|it| !is_newline(it) && **it != 0xE2).count();
        }
        rest.get(length).is_none_or(is_newline).then_some(offset + length as u32)
    }

    fn slice(&self, start: u32, end: u32) -> &[u8] {
        self.text.get(start as usize..end as usize).unwrap_or_default()
    }
}
