//! The ECMAScript pattern engine of isocov. It knows no heap and no JavaScript values.
//!
//! A pattern passes through `source` (checks, and text for oxc's parser), `lower` (syntax tree to
//! `node`s, with flags and case folding resolved) and `emit` (nodes to a `program`). `search` picks
//! the positions worth trying and `matcher` backtracks at each of them.
//!
//! ```
//! use isocov_regexp::{Flags, Input, Regex, Scratch};
//!
//! let pattern: Vec<u16> = r"(\d+)px".encode_utf16().collect();
//! let regex = Regex::new(&pattern, Flags::IGNORE_CASE).unwrap();
//! let mut scratch = Scratch::default();
//! let found = regex.exec(Input::Latin1(b"top: 12PX"), 0, false, &mut scratch, &mut || true);
//! assert_eq!(found, Ok(true));
//! assert_eq!(scratch.capture(1), Some(5..7));
//! ```

#![forbid(unsafe_code)]

mod case;
mod char_set;
mod class;
mod emit;
mod error;
mod flags;
mod lower;
mod matcher;
mod next_set;
mod node;
mod program;
mod property;
mod search;
mod source;
mod text;

pub use error::{Abort, PatternError};
pub use flags::{Flags, InvalidFlags};
pub use matcher::{MAX_BACKTRACK_BYTES, Scratch};
pub use source::{MAX_GROUPS, MAX_NESTING};

use oxc_allocator::Allocator;
use oxc_regular_expression::{LiteralParser, Options};

/// Native stack that compilation may need for a flat pattern, and for each level of nesting.
const BASE_STACK: usize = 64 << 10;
const STACK_PER_LEVEL: usize = 16 << 10;

/// The string to search.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

/// A group name and the groups that bear it, of which at most one takes part in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupName {
    pub name: Vec<u16>,
    /// Ascending indices for [`Scratch::capture`].
    pub groups: Vec<u32>,
}

/// A compiled pattern.
#[derive(Debug)]
pub struct Regex {
    flags: Flags,
    names: Vec<GroupName>,
    program: program::Program,
    starts: search::Starts,
}

impl Regex {
    /// <https://tc39.es/ecma262/#sec-parsepattern>
    pub fn new(pattern: &[u16], flags: Flags) -> Result<Regex, PatternError> {
        let source = source::prepare(pattern, flags)?;
        let stack = BASE_STACK + source.nesting * STACK_PER_LEVEL;
        stacker::maybe_grow(stack, stack + BASE_STACK, || {
            let allocator = Allocator::default();
            let mode = if flags.contains(Flags::UNICODE_SETS) {
                Some("v")
            } else {
                flags.is_unicode().then_some("u")
            };
            let tree = LiteralParser::new(&allocator, &source.text, mode, Options::default())
                .parse()
                .map_err(|error| PatternError::from_parser(&error.message))?;
            let lowered = lower::lower(&tree, flags)?;
            let program = emit::emit(&lowered, flags.is_unicode());
            let starts = search::Starts::new(&lowered.root, &program);
            Ok(Regex { flags, names: lowered.names, program, starts })
        })
    }

    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of capturing groups, not counting the whole match.
    pub fn group_count(&self) -> usize {
        self.program.group_count
    }

    /// The distinct group names, in order of first appearance.
    pub fn group_names(&self) -> &[GroupName] {
        &self.names
    }

    /// Finds the first match at or after `start`, or only at `start` if `sticky`, and leaves its
    /// captures in `scratch`. The pattern's own `d`, `g` and `y` flags are the caller's business.
    ///
    /// Offsets count code units. With `u` or `v`, a `start` inside a surrogate pair means the start
    /// of the pair. `poll` runs about every 100,000 steps and ends the search by returning false.
    pub fn exec(
        &self,
        input: Input<'_>,
        start: usize,
        sticky: bool,
        scratch: &mut Scratch,
        poll: &mut dyn FnMut() -> bool,
    ) -> Result<bool, Abort> {
        match input {
            Input::Latin1(text) => search::search(self, text, start, sticky, scratch, poll),
            Input::Utf16(text) => search::search(self, text, start, sticky, scratch, poll),
        }
    }
}
