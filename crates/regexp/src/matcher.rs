//! The backtracking interpreter.
//!
//! Invariant: every write to a register that outlives a lookaround is logged on the stack, so a
//! failed attempt leaves all captures unset for the next one.

use std::ops::Range;

use crate::Abort;
use crate::case::{KELVIN, LONG_S, canonicalize};
use crate::next_set::key_at;
use crate::node::Assertion;
use crate::program::{Op, Program, Run};
use crate::text::{Text, Unit};

/// The most memory that one search may use for backtracking.
pub const MAX_BACKTRACK_BYTES: usize = 256 << 20;
const MAX_FRAMES: usize = MAX_BACKTRACK_BYTES / size_of::<Frame>();
/// A stack that grew past this is freed when the next search begins.
const KEPT_FRAMES: usize = 1 << 16;
const STEPS_PER_POLL: isize = 100_000;
const UNSET: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
enum Frame {
    Retry {
        pc: u32,
        position: u32,
    },
    Restore {
        register: u32,
        value: u32,
    },
    /// The greedy run at `pc` last ended at `end`, and may end as early as `floor`.
    Shorten {
        pc: u32,
        end: u32,
        floor: u32,
    },
    /// The lazy run at `pc` last ended at `end`, and may take `spare` more characters.
    Lengthen {
        pc: u32,
        end: u32,
        spare: u32,
    },
}

/// The working memory of searches. Reusing one, with any pattern, avoids allocation.
#[derive(Debug, Default)]
pub struct Scratch {
    registers: Vec<u32>,
    stack: Vec<Frame>,
    capture_count: usize,
}

impl Scratch {
    /// After a successful search, what a group matched, if it took part. Group 0 is the whole match.
    #[inline]
    pub fn capture(&self, group: usize) -> Option<Range<usize>> {
        if group >= self.capture_count {
            return None;
        }
        let (start, end) = (self.registers[2 * group], self.registers[2 * group + 1]);
        (start != UNSET && end != UNSET).then_some(start as usize..end as usize)
    }

    /// After a successful search, the whole match and then each group.
    pub fn captures(&self) -> impl ExactSizeIterator<Item = Option<Range<usize>>> {
        (0..self.capture_count).map(|group| self.capture(group))
    }

    #[inline(always)]
    fn push(&mut self, frame: Frame) -> Result<(), Abort> {
        if self.stack.len() >= MAX_FRAMES {
            return Err(Abort::StackOverflow);
        }
        self.stack.push(frame);
        Ok(())
    }

    #[inline(always)]
    fn get(&self, register: u32) -> u32 {
        self.registers[register as usize]
    }

    #[inline(always)]
    fn set(&mut self, register: u32, value: u32) -> Result<(), Abort> {
        let value = std::mem::replace(&mut self.registers[register as usize], value);
        self.push(Frame::Restore { register, value })
    }

    /// Drops the choices above `height`, and keeps what undoes the writes made since.
    fn commit(&mut self, height: usize) {
        self.stack.extract_if(height.., |frame| !matches!(frame, Frame::Restore { .. })).count();
    }

    /// Drops the choices above `height`, and undoes the writes made since.
    fn unwind(&mut self, height: usize) {
        for frame in self.stack.drain(height..).rev() {
            if let Frame::Restore { register, value } = frame {
                self.registers[register as usize] = value;
            }
        }
    }
}

pub(crate) struct Matcher<'a, U> {
    program: &'a Program,
    text: &'a [U],
    scratch: &'a mut Scratch,
    poll: &'a mut dyn FnMut() -> bool,
    /// Steps left until the next poll.
    fuel: isize,
}

impl<'a, U: Unit> Matcher<'a, U> {
    #[inline]
    pub fn new(
        program: &'a Program,
        text: &'a [U],
        scratch: &'a mut Scratch,
        poll: &'a mut dyn FnMut() -> bool,
    ) -> Self {
        scratch.capture_count = program.group_count + 1;
        scratch.registers.clear();
        scratch.registers.resize(program.register_count, UNSET);
        scratch.stack.clear();
        scratch.stack.shrink_to(KEPT_FRAMES);
        Matcher { program, text, scratch, poll, fuel: STEPS_PER_POLL }
    }

    /// Called on every path that can repeat: forks, counted iterations and failures.
    #[inline(always)]
    fn tick(&mut self) -> Result<(), Abort> {
        self.fuel -= 1;
        if self.fuel < 0 { self.refuel() } else { Ok(()) }
    }

    #[cold]
    fn refuel(&mut self) -> Result<(), Abort> {
        self.fuel = STEPS_PER_POLL;
        if (self.poll)() { Ok(()) } else { Err(Abort::Interrupted) }
    }

    #[inline(always)]
    fn charge(&mut self, steps: usize) {
        self.fuel -= steps as isize;
    }

    pub fn matches_at(&mut self, start: usize) -> Result<bool, Abort> {
        let (program, text) = (self.program, self.text);
        let code = &program.code[..];
        let (mut pc, mut position) = (0_u32, start);
        loop {
            macro_rules! jump {
                ($target:expr) => {{
                    pc = $target;
                    continue;
                }};
            }
            // Each instruction jumps, or gives the position for the next one, or fails with `None`.
            let next = match code[pc as usize] {
                Op::Unit(unit) => text
                    .get(position)
                    .is_some_and(|&found| found.into() == u32::from(unit))
                    .then_some(position + 1),
                Op::Literal { start, end } => {
                    let units = &program.literals[start as usize..end as usize];
                    let end = position + units.len();
                    self.charge(units.len());
                    let same = |(&a, &b): (&U, &u16)| a.into() == u32::from(b);
                    let found = text.get(position..end);
                    found.is_some_and(|found| found.iter().zip(units).all(same)).then_some(end)
                }
                Op::Class(class) => program.classes[class as usize].step(text, position, false),
                Op::ClassBackward(class) => {
                    program.classes[class as usize].step(text, position, true)
                }
                Op::Peek { behind, negate, class } => {
                    let found = program.classes[class as usize].step(text, position, behind);
                    (found.is_some() != negate).then_some(position)
                }
                Op::Possessive(run) => self.take(run, position, run.max),
                Op::Greedy(run) => self.greedy(pc, run, position)?,
                Op::Lazy(run) => match self.take(run, position, run.min) {
                    Some(end) => self.lengthen(pc, run, end, run.max - run.min)?,
                    None => None,
                },
                Op::Fork { first, second, guards } => {
                    self.tick()?;
                    let key = key_at(text, position);
                    let second_viable = program.guards[guards as usize + 1].contains(key);
                    if program.guards[guards as usize].contains(key) {
                        if second_viable {
                            let position = position as u32;
                            self.scratch.push(Frame::Retry { pc: second, position })?;
                        }
                        jump!(first);
                    }
                    if second_viable {
                        jump!(second);
                    }
                    None
                }
                Op::Switch(table) => {
                    jump!(program.switches[table as usize][key_at(text, position)])
                }
                Op::Jump(target) => jump!(target),
                Op::Save(register) => {
                    self.scratch.set(register, position as u32)?;
                    Some(position)
                }
                Op::Clear { start, end } => {
                    self.charge((end - start) as usize);
                    for register in start..end {
                        if self.scratch.get(register) != UNSET {
                            self.scratch.set(register, UNSET)?;
                        }
                    }
                    Some(position)
                }
                Op::Progress(began) => {
                    (self.scratch.get(began) != position as u32).then_some(position)
                }
                Op::CountStart(counter) => {
                    self.scratch.set(counter, 0)?;
                    Some(position)
                }
                Op::CountTest { counter, min, max, exit } => match self.scratch.get(counter) {
                    count if count < min => jump!(pc + 2),
                    count if count < max => jump!(pc + 1),
                    _ => jump!(exit),
                },
                Op::CountNext { nullable, counter, min, test, guard } => {
                    self.tick()?;
                    let count = self.scratch.get(counter);
                    let empty = nullable && self.scratch.get(counter + 1) == position as u32;
                    if !empty || count < min {
                        // Where the body can consume nothing, one iteration stands for them all.
                        let stuck = empty
                            && !program.guards[guard as usize].contains(key_at(text, position));
                        self.scratch.set(counter, if stuck { min } else { count + 1 })?;
                        jump!(test);
                    }
                    None
                }
                Op::Assert(assertion) => holds(assertion, text, position).then_some(position),
                Op::Reference { ignore_case, backward, index } => {
                    self.reference(index, position, ignore_case, backward)
                }
                Op::LookStart(register) => {
                    let Scratch { registers, stack, .. } = &mut *self.scratch;
                    registers[register as usize] = stack.len() as u32;
                    registers[register as usize + 1] = position as u32;
                    Some(position)
                }
                Op::LookAccept { has_groups, register } => {
                    let height = self.scratch.get(register) as usize;
                    if has_groups {
                        self.scratch.commit(height);
                    } else {
                        self.scratch.stack.truncate(height);
                    }
                    Some(self.scratch.get(register + 1) as usize)
                }
                Op::LookReject(register) => {
                    self.scratch.unwind(self.scratch.get(register) as usize);
                    None
                }
                Op::Match => {
                    self.scratch.registers[..2].copy_from_slice(&[start as u32, position as u32]);
                    return Ok(true);
                }
            };
            (pc, position) = match next {
                Some(next) => (pc + 1, next),
                None => match self.backtrack()? {
                    Some(resumed) => resumed,
                    None => return Ok(false),
                },
            };
        }
    }

    /// Returns the instruction and position of the latest open choice.
    #[inline(always)]
    fn backtrack(&mut self) -> Result<Option<(u32, usize)>, Abort> {
        self.tick()?;
        while let Some(frame) = self.scratch.stack.pop() {
            let (pc, end) = match frame {
                Frame::Retry { pc, position } => return Ok(Some((pc, position as usize))),
                Frame::Restore { register, value } => {
                    self.scratch.registers[register as usize] = value;
                    continue;
                }
                Frame::Shorten { pc, end, floor } => {
                    (pc, self.shorten(pc, self.run_at(pc), end as usize - 1, floor as usize)?)
                }
                Frame::Lengthen { pc, end, spare } => {
                    let run = self.run_at(pc);
                    let class = &self.program.classes[run.class as usize];
                    let Some(end) = class.step(self.text, end as usize, false) else { continue };
                    (pc, self.lengthen(pc, run, end, spare - 1)?)
                }
            };
            if let Some(end) = end {
                return Ok(Some((pc + 1, end)));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn run_at(&self, pc: u32) -> Run {
        match self.program.code[pc as usize] {
            Op::Greedy(run) | Op::Lazy(run) => run,
            _ => unreachable!("only runs leave frames to shorten or lengthen"),
        }
    }

    /// Passes as many members as possible up to `max`, and fails below the run's minimum.
    #[inline(always)]
    fn take(&mut self, run: Run, position: usize, max: u32) -> Option<usize> {
        let (end, count) = self.program.classes[run.class as usize].span(self.text, position, max);
        self.charge(count);
        (count >= run.min as usize).then_some(end)
    }

    #[inline(always)]
    fn greedy(&mut self, pc: u32, run: Run, position: usize) -> Result<Option<usize>, Abort> {
        let Some(end) = self.take(run, position, run.max) else { return Ok(None) };
        let class = &self.program.classes[run.class as usize];
        let floor = if U::WIDE && class.decodes {
            class.span(self.text, position, run.min).0
        } else {
            position + run.min as usize
        };
        self.shorten(pc, run, end, floor)
    }

    /// Ends a greedy run at the last position in `floor..=end` where what follows can start.
    #[inline(always)]
    fn shorten(
        &mut self,
        pc: u32,
        run: Run,
        mut end: usize,
        floor: usize,
    ) -> Result<Option<usize>, Abort> {
        let (program, text) = (self.program, self.text);
        let guard = &program.guards[run.guard as usize];
        while !guard.contains(key_at(text, end)) || (program.unicode && text.splits_pair(end)) {
            if end == floor {
                return Ok(None);
            }
            end -= 1;
        }
        if end > floor {
            self.scratch.push(Frame::Shorten { pc, end: end as u32, floor: floor as u32 })?;
        }
        Ok(Some(end))
    }

    /// Ends a lazy run at the first position from `from` on where what follows can start.
    #[inline(always)]
    fn lengthen(
        &mut self,
        pc: u32,
        run: Run,
        from: usize,
        mut spare: u32,
    ) -> Result<Option<usize>, Abort> {
        let class = &self.program.classes[run.class as usize];
        let guard = &self.program.guards[run.guard as usize];
        let mut end = from;
        while !guard.contains(key_at(self.text, end)) {
            let Some(next) = class.step(self.text, end, false).filter(|_| spare > 0) else {
                self.charge(end - from);
                return Ok(None);
            };
            (end, spare) = (next, spare - 1);
        }
        self.charge(end - from);
        if spare > 0 {
            self.scratch.push(Frame::Lengthen { pc, end: end as u32, spare })?;
        }
        Ok(Some(end))
    }

    /// <https://tc39.es/ecma262/#sec-backreference-matcher>
    #[inline(never)]
    fn reference(
        &mut self,
        index: u32,
        mut position: usize,
        ignore_case: bool,
        backward: bool,
    ) -> Option<usize> {
        let mut groups = self.program.references[index as usize].iter();
        let Some(range) = groups.find_map(|&group| self.scratch.capture(group as usize)) else {
            return Some(position);
        };
        let (captured, unicode) = (&self.text[range], self.program.unicode);
        let mut cursor = if backward { captured.len() } else { 0 };
        while let Some((wanted, next_cursor)) = captured.step(cursor, backward, unicode) {
            self.charge(1);
            let (found, next) = self.text.step(position, backward, unicode)?;
            let same = found == wanted
                || (ignore_case && canonicalize(found, unicode) == canonicalize(wanted, unicode));
            if !same {
                return None;
            }
            (cursor, position) = (next_cursor, next);
        }
        Some(position)
    }
}

/// <https://tc39.es/ecma262/#sec-compileassertion>
#[inline(always)]
fn holds<U: Unit>(assertion: Assertion, text: &[U], position: usize) -> bool {
    let unit = |index: usize| text.get(index).map(|&unit| unit.into());
    let before = position.wrapping_sub(1);
    let ends_line = |code: u32| matches!(code, 0xA | 0xD | 0x2028 | 0x2029);
    match assertion {
        Assertion::InputStart => position == 0,
        Assertion::InputEnd => position == text.len(),
        Assertion::LineStart => unit(before).is_none_or(ends_line),
        Assertion::LineEnd => unit(position).is_none_or(ends_line),
        Assertion::WordBoundary { negate, folded } => {
            let is_word = |code: u32| {
                u8::try_from(code).is_ok_and(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
                    || (folded && matches!(code, LONG_S | KELVIN))
            };
            (unit(before).is_some_and(is_word) != unit(position).is_some_and(is_word)) != negate
        }
    }
}
