//! The pattern as a tree without flags. The constructors simplify it and work out, bottom up, what
//! each node can start with.

use std::ops::Range;

use crate::char_set::CharSet;
use crate::class::LINE_TERMINATORS;
use crate::next_set::{END, NextSet};

pub(crate) const UNBOUNDED: u32 = u32::MAX;

pub(crate) struct Node {
    pub kind: Kind,
    /// What can come next where the node, read forward, matches one character or more.
    pub first: NextSet,
    /// What can come next where the node matches the empty string.
    pub empty: NextSet,
}

pub(crate) enum Kind {
    /// A character that its code units alone identify, which a lone surrogate under `u` is not.
    Char(u32),
    Set(CharSet),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Group(u32, Box<Node>),
    Repeat(Repeat, Box<Node>),
    Look(Look, Box<Node>),
    Assert(Assertion),
    Reference {
        target: Target,
        ignore_case: bool,
    },
}

#[derive(Clone)]
pub(crate) struct Repeat {
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    /// The groups inside, which each iteration resets.
    pub groups: Range<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub behind: bool,
    pub negate: bool,
    pub has_groups: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Assertion {
    InputStart,
    InputEnd,
    LineStart,
    LineEnd,
    /// `folded` adds the two characters that `iu` folds into ASCII letters.
    WordBoundary {
        negate: bool,
        folded: bool,
    },
}

pub(crate) enum Target {
    Group(u32),
    Name(String),
}

impl Node {
    pub fn char(code: u32) -> Node {
        Node { kind: Kind::Char(code), first: NextSet::of(&[(code, code)]), empty: NextSet::NONE }
    }

    pub fn set(set: CharSet) -> Node {
        Node { first: NextSet::of(set.ranges()), empty: NextSet::NONE, kind: Kind::Set(set) }
    }

    pub fn sequence(parts: Vec<Node>) -> Node {
        let mut nodes = Vec::with_capacity(parts.len());
        let (mut first, mut empty) = (NextSet::NONE, NextSet::ALL);
        for part in parts {
            first = first | (empty & part.first);
            empty = empty & part.empty;
            match part.kind {
                Kind::Sequence(inner) => nodes.extend(inner),
                _ => nodes.push(part),
            }
        }
        match <[Node; 1]>::try_from(nodes) {
            Ok([only]) => only,
            Err(nodes) => Node { kind: Kind::Sequence(nodes), first, empty },
        }
    }

    pub fn choice(options: Vec<Node>) -> Node {
        let mut nodes = Vec::with_capacity(options.len());
        let mut options = options.into_iter().peekable();
        while let Some(mut option) = options.next() {
            // Neighbours that each take one character are one set.
            if option.is_single() && options.peek().is_some_and(Node::is_single) {
                let mut ranges = option.chars().ranges().to_vec();
                while let Some(next) = options.next_if(Node::is_single) {
                    ranges.extend(next.chars().ranges());
                }
                option = Node::set(CharSet::new(ranges));
            }
            nodes.push(option);
        }
        match <[Node; 1]>::try_from(nodes) {
            Ok([only]) => only,
            Err(nodes) => Node {
                first: nodes.iter().fold(NextSet::NONE, |set, node| set | node.first),
                empty: nodes.iter().fold(NextSet::NONE, |set, node| set | node.empty),
                kind: Kind::Choice(nodes),
            },
        }
    }

    pub fn group(index: u32, body: Node) -> Node {
        Node { first: body.first, empty: body.empty, kind: Kind::Group(index, Box::new(body)) }
    }

    pub fn repeat(repeat: Repeat, mut body: Node, backward: bool) -> Node {
        match (repeat.min, repeat.max) {
            (_, 0) => return Node::sequence(Vec::new()),
            (1, 1) => return body,
            // `(?:[^"\\]|\\.)*` becomes `[^"\\]*(?:\\.[^"\\]*)*`, whose inner loops are runs.
            (0, UNBOUNDED) if repeat.greedy && repeat.groups.is_empty() && !backward => {
                if let Some((chars, rest)) = body.take_distinct_set() {
                    let run = || Node::plain_repeat(repeat.clone(), Node::set(chars.clone()));
                    let body = Node::sequence(vec![rest, run()]);
                    return Node::sequence(vec![run(), Node::plain_repeat(repeat.clone(), body)]);
                }
            }
            _ => {}
        }
        Node::plain_repeat(repeat, body)
    }

    fn plain_repeat(repeat: Repeat, body: Node) -> Node {
        let empty = if repeat.min == 0 { NextSet::ALL } else { body.empty };
        Node { first: body.first, empty, kind: Kind::Repeat(repeat, Box::new(body)) }
    }

    /// Splits a choice into a set and the other options, if none of those can start with a member.
    fn take_distinct_set(&mut self) -> Option<(CharSet, Node)> {
        let Kind::Choice(options) = &mut self.kind else { return None };
        let index = options.iter().position(|option| matches!(option.kind, Kind::Set(_)))?;
        let overlapping = |option: &&Node| !(option.first & options[index].first).is_empty();
        let distinct = !options[index].first.is_empty()
            && options.iter().filter(overlapping).count() == 1
            && self.empty.is_empty();
        distinct.then(|| (options.remove(index).chars(), Node::choice(std::mem::take(options))))
    }

    pub fn look(look: Look, body: Node) -> Node {
        let empty = match (look.behind, look.negate) {
            (false, false) => body.start(NextSet::ALL),
            (false, true) if body.is_single() => NextSet::ALL - (body.first & NextSet::LATIN1),
            _ => NextSet::ALL,
        };
        Node { kind: Kind::Look(look, Box::new(body)), first: NextSet::NONE, empty }
    }

    pub fn assert(assertion: Assertion) -> Node {
        let empty = match assertion {
            Assertion::InputEnd => NextSet::NONE.with(END),
            Assertion::LineEnd => NextSet::of(LINE_TERMINATORS).with(END),
            _ => NextSet::ALL,
        };
        Node { kind: Kind::Assert(assertion), first: NextSet::NONE, empty }
    }

    pub fn reference(target: Target, ignore_case: bool) -> Node {
        let kind = Kind::Reference { target, ignore_case };
        Node { kind, first: NextSet::ALL, empty: NextSet::ALL }
    }

    /// What can come next where the node matches and leaves a member of `follow` next.
    pub fn start(&self, follow: NextSet) -> NextSet {
        self.first | (self.empty & follow)
    }

    /// Whether the node takes exactly one character and does nothing else.
    pub fn is_single(&self) -> bool {
        matches!(self.kind, Kind::Char(_) | Kind::Set(_))
    }

    /// The characters of a node that [`is_single`](Node::is_single).
    pub fn chars(&self) -> CharSet {
        match &self.kind {
            Kind::Char(code) => CharSet::single(*code),
            Kind::Set(set) => set.clone(),
            _ => unreachable!("only single-character nodes have characters"),
        }
    }

    /// Whether every match passes a `^` that means the start of the input.
    pub fn is_anchored(&self) -> bool {
        match &self.kind {
            Kind::Assert(Assertion::InputStart) => true,
            Kind::Sequence(nodes) => nodes.iter().any(Node::is_anchored),
            Kind::Choice(nodes) => nodes.iter().all(Node::is_anchored),
            Kind::Group(_, body) | Kind::Repeat(Repeat { min: 1.., .. }, body) => {
                body.is_anchored()
            }
            _ => false,
        }
    }
}
