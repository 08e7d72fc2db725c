//! Chooses the positions at which a match is tried.

use memchr::memmem::Finder;

use crate::matcher::{Matcher, Scratch};
use crate::next_set::{END, Needles, NextSet, key_at, key_of};
use crate::node::{Node, UNBOUNDED};
use crate::program::{Op, Program, Run};
use crate::text::{Text, Unit};
use crate::{Abort, Regex};

/// What is known about where matches begin.
#[derive(Debug)]
pub(crate) struct Starts {
    anchored: bool,
    keys: NextSet,
    needles: Option<Needles>,
    /// Latin-1 text that every match begins with.
    prefix: Option<Box<Finder<'static>>>,
    /// The class of an unbounded run that every match begins with. A failed attempt has already
    /// tried all that an attempt from later in the same run would.
    leading_run: Option<u32>,
}

impl Starts {
    pub fn new(root: &Node, program: &Program) -> Starts {
        let keys = root.start(NextSet::ALL);
        let anchored = root.is_anchored();
        let capture_registers = 2 * (program.group_count as u32 + 1);
        let opens_group = |op: &&Op| matches!(op, Op::Save(r) if *r < capture_registers);
        let (mut prefix, mut leading_run) = (None, None);
        match program.code.iter().find(|op| !opens_group(op)) {
            Some(&Op::Literal { start, end }) if !anchored => {
                let units = &program.literals[start as usize..end as usize];
                let bytes: Vec<u8> = units.iter().map_while(|&unit| unit.try_into().ok()).collect();
                prefix = (bytes.len() > 1).then(|| Box::new(Finder::new(&bytes).into_owned()));
            }
            Some(&(Op::Possessive(run) | Op::Greedy(run) | Op::Lazy(run))) => {
                if let Run { class, max: UNBOUNDED, .. } = run {
                    leading_run = program.references.is_empty().then_some(class);
                }
            }
            _ => {}
        }
        Starts { anchored, keys, needles: keys.needles(), prefix, leading_run }
    }

    /// The first position from `from` on at which a match might begin.
    #[inline]
    fn next<U: Unit>(&self, text: &[U], from: usize) -> Option<usize> {
        let rest = text.get(from..)?;
        let offset = match (U::as_bytes(rest), &self.prefix, self.needles) {
            (Some(bytes), Some(prefix), _) => prefix.find(bytes),
            (Some(bytes), None, Some(needles)) => needles.find(bytes),
            _ => rest.iter().position(|&unit| self.keys.contains(key_of(unit.into()))),
        };
        offset.map(|offset| from + offset).or(self.keys.contains(END).then_some(text.len()))
    }
}

#[inline]
pub(crate) fn search<U: Unit>(
    regex: &Regex,
    text: &[U],
    start: usize,
    sticky: bool,
    scratch: &mut Scratch,
    poll: &mut dyn FnMut() -> bool,
) -> Result<bool, Abort> {
    let Regex { program, starts, .. } = regex;
    if text.len() >= u32::MAX as usize {
        return Err(Abort::InputTooLong);
    }
    let splits_char = |index| program.unicode && text.splits_pair(index);
    let mut from = start - usize::from(splits_char(start));
    if sticky || starts.anchored {
        if from > text.len() || !starts.keys.contains(key_at(text, from)) {
            return Ok(false);
        }
        return Matcher::new(program, text, scratch, poll).matches_at(from);
    }
    let mut matcher = Matcher::new(program, text, scratch, poll);
    while let Some(position) = starts.next(text, from) {
        from = position + 1;
        if splits_char(position) {
            continue;
        }
        if matcher.matches_at(position)? {
            return Ok(true);
        }
        if let Some(class) = starts.leading_run {
            from = from.max(program.classes[class as usize].span(text, position, UNBOUNDED).0);
        }
    }
    Ok(false)
}
