//! The compiled form of a pattern.
//!
//! Registers hold the start and end of each group, the whole match first, and then the state of
//! loops and lookarounds. A guard is the set of what can come next on a path that may succeed.

use crate::char_set::CharSet;
use crate::next_set::{END, Needles, NextSet, key_of};
use crate::node::{Assertion, UNBOUNDED};
use crate::text::{Text, Unit};

#[derive(Debug, Default)]
pub(crate) struct Program {
    pub code: Vec<Op>,
    pub classes: Vec<Class>,
    pub guards: Vec<NextSet>,
    pub literals: Vec<u16>,
    /// For each key, the first option of a choice that can start with it.
    pub switches: Vec<[u32; END + 1]>,
    /// The groups that each backreference may mean.
    pub references: Vec<Vec<u32>>,
    pub group_count: usize,
    pub register_count: usize,
    pub unicode: bool,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(crate) enum Op {
    Unit(u16),
    Literal {
        start: u32,
        end: u32,
    },
    Class(u32),
    ClassBackward(u32),
    /// A lookaround of one character.
    Peek {
        behind: bool,
        negate: bool,
        class: u32,
    },
    /// Takes as many characters as it can, where giving one back could not help.
    Possessive(Run),
    /// Takes as many characters as it can, and gives them back on failure.
    Greedy(Run),
    /// Takes as few characters as it can, and takes more on failure.
    Lazy(Run),
    /// Goes to `first`, and to `second` on failure. Their guards are at `guards` and after it.
    Fork {
        first: u32,
        second: u32,
        guards: u32,
    },
    Switch(u32),
    Jump(u32),
    /// Stores the position in a register.
    Save(u32),
    /// Unsets the registers in a range.
    Clear {
        start: u32,
        end: u32,
    },
    /// Fails if the position is still the one saved in the register.
    Progress(u32),
    /// Zeroes the counter of a loop.
    CountStart(u32),
    /// Skips the fork that follows below `min` iterations, and leaves the loop at `max`.
    CountTest {
        counter: u32,
        min: u32,
        max: u32,
        exit: u32,
    },
    /// Ends an iteration. If `nullable`, the register after the counter holds where it began.
    /// `guard` is what an iteration that consumes something can start with.
    CountNext {
        nullable: bool,
        counter: u32,
        min: u32,
        test: u32,
        guard: u32,
    },
    Assert(Assertion),
    Reference {
        ignore_case: bool,
        backward: bool,
        index: u32,
    },
    /// Stores the height of the stack in a register, and the position in the one after it.
    LookStart(u32),
    /// Ends a positive lookaround whose body matched.
    LookAccept {
        has_groups: bool,
        register: u32,
    },
    /// Ends a negative lookaround whose body matched.
    LookReject(u32),
    Match,
}

/// A loop over one class, which needs one backtrack entry at most.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub class: u32,
    pub min: u32,
    pub max: u32,
    /// The guard of what follows the loop.
    pub guard: u32,
}

#[derive(Debug)]
pub(crate) struct Class {
    /// Exact for Latin-1.
    keys: NextSet,
    /// The ranges that reach above Latin-1.
    wide: Box<[(u32, u32)]>,
    /// The Latin-1 characters outside the class, if they are few.
    stops: Option<Needles>,
    /// Whether surrogate pairs have to be read as one character.
    pub decodes: bool,
}

impl Class {
    pub fn new(set: &CharSet, unicode: bool) -> Class {
        let keys = NextSet::of(set.ranges());
        let wide = &set.ranges()[set.ranges().partition_point(|range| range.1 < 0x100)..];
        let decodes = unicode
            && wide.iter().any(|&(low, high)| high > 0xFFFF || (low < 0xE000 && high >= 0xD800));
        Class { keys, wide: wide.into(), stops: (NextSet::LATIN1 - keys).needles(), decodes }
    }

    #[inline(always)]
    fn contains(&self, code: u32) -> bool {
        if code < 0x100 { self.keys.contains(key_of(code)) } else { self.contains_wide(code) }
    }

    fn contains_wide(&self, code: u32) -> bool {
        let range = self.wide.get(self.wide.partition_point(|range| range.1 < code));
        range.is_some_and(|range| range.0 <= code)
    }

    /// The index beyond the character beside `index`, if that is a member.
    #[inline(always)]
    pub fn step<U: Unit>(&self, text: &[U], index: usize, backward: bool) -> Option<usize> {
        let (code, next) = text.step(index, backward, self.decodes)?;
        self.contains(code).then_some(next)
    }

    /// Passes up to `max` members from `index`, and returns where they end and their number.
    #[inline(always)]
    pub fn span<U: Unit>(&self, text: &[U], index: usize, max: u32) -> (usize, usize) {
        if U::WIDE && self.decodes {
            let (mut end, mut count) = (index, 0);
            while count < max as usize
                && let Some(next) = self.step(text, end, false)
            {
                (end, count) = (next, count + 1);
            }
            return (end, count);
        }
        let rest = &text[index..];
        let rest = &rest[..rest.len().min(max as usize)];
        let stop = match (U::as_bytes(rest), self.stops) {
            (Some(bytes), Some(stops)) if max == UNBOUNDED => stops.find(bytes),
            _ => rest.iter().position(|&unit| !self.contains(unit.into())),
        };
        let count = stop.unwrap_or(rest.len());
        (index + count, count)
    }
}
