//! Running one pattern over one string, any number of times.

use std::ops::Range;

use isocov_regexp::{Abort, Flags, Input, Scratch};
use isocov_vm::{Boxed, Chars, Instance, JsResult, JsString, Object, RootedVec, Value, Vm};

use super::pattern::Pattern;
use super::{RegExp, State};

pub(super) struct Search {
    pub state: Instance<State>,
    pub pattern: Boxed<Pattern>,
    pub input: JsString,
    /// Borrowed from the state until this is dropped.
    scratch: Option<Box<Scratch>>,
}

impl Drop for Search {
    #[inline]
    fn drop(&mut self) {
        self.state.scratch.0.set(self.scratch.take());
    }
}

impl Search {
    #[inline]
    pub fn new(state: Instance<State>, pattern: Boxed<Pattern>, input: JsString) -> Search {
        Search { state, pattern, input, scratch: state.scratch.0.take() }
    }

    #[inline]
    pub fn has(&self, any_of: Flags) -> bool {
        self.pattern.flags().intersects(any_of)
    }

    /// As `find`, leaving no trace in `RegExp.lastMatch`.
    #[inline]
    pub fn run(
        &mut self,
        vm: &mut Vm,
        start: usize,
        is_sticky: bool,
    ) -> JsResult<Option<Range<usize>>> {
        let input = match self.input.chars(vm) {
            _ if start > self.input.len() => return Ok(None),
            Chars::Latin1(bytes) => Input::Latin1(bytes),
            Chars::Utf16(units) => Input::Utf16(units),
        };
        let scratch = self.scratch.get_or_insert_default();
        let mut stopped = None;
        let mut poll = || vm.poll().map_err(|throw| stopped = Some(throw)).is_ok();
        match self.pattern.program.regex.exec(input, start, is_sticky, scratch, &mut poll) {
            Ok(found) => Ok(if found { scratch.capture(0) } else { None }),
            Err(Abort::Interrupted) => Err(stopped.expect("only a failed poll interrupts")),
            Err(abort) => {
                self.scratch = None;
                Err(vm.range_error(abort.to_string()))
            }
        }
    }

    /// The first match at or after `start`, or only there if `is_sticky`.
    #[inline]
    pub fn find(
        &mut self,
        vm: &mut Vm,
        start: usize,
        is_sticky: bool,
    ) -> JsResult<Option<Range<usize>>> {
        let found = self.run(vm, start, is_sticky)?;
        Ok(found.inspect(|range| {
            self.state.last_match.record(vm, self.pattern, self.input, range.start)
        }))
    }

    /// One search that reads and updates `lastIndex`. It keeps the captures if there is a match.
    ///
    /// <https://tc39.es/ecma262/#sec-regexpbuiltinexec>
    #[inline]
    pub fn once(
        vm: &mut Vm,
        state: Instance<State>,
        regexp: Instance<RegExp>,
        input: JsString,
    ) -> JsResult<Option<Search>> {
        let last_index = state.last_index(vm, regexp.object())? as usize;
        let mut search = Search::new(state, regexp.pattern.get(), input);
        let is_stateful = search.has(Flags::GLOBAL | Flags::STICKY);
        let found =
            search.find(vm, if is_stateful { last_index } else { 0 }, search.has(Flags::STICKY))?;
        if is_stateful {
            state.set_last_index(
                vm,
                regexp.object(),
                found.as_ref().map_or(0, |range| range.end),
            )?;
        }
        Ok(found.map(|_| search))
    }

    /// Visits each match of a plain global regular expression.
    #[inline]
    pub fn each(
        vm: &mut Vm,
        state: Instance<State>,
        regexp: Instance<RegExp>,
        input: JsString,
        mut visit: impl FnMut(&mut Vm, &Search) -> JsResult<()>,
    ) -> JsResult<()> {
        state.set_last_index(vm, regexp.object(), 0)?;
        let (mut search, mut start) = (Search::new(state, regexp.pattern.get(), input), 0);
        while let Some(range) = search.find(vm, start, search.has(Flags::STICKY))? {
            visit(vm, &search)?;
            start = if range.is_empty() {
                advance(vm, input, range.end, search.pattern.flags())
            } else {
                range.end
            };
        }
        Ok(())
    }

    /// How many groups there are, with the whole match.
    #[inline]
    pub fn width(&self) -> usize {
        self.pattern.program.regex.group_count() + 1
    }

    #[inline]
    pub fn capture(&self, group: usize) -> Option<Range<usize>> {
        self.scratch.as_ref()?.capture(group)
    }

    #[inline]
    pub fn whole(&self) -> Range<usize> {
        self.capture(0).expect("there has been a match")
    }

    /// What a group matched, or `undefined`.
    #[inline]
    pub fn text(&self, vm: &Vm, group: usize) -> Value {
        self.capture(group).map(|range| self.input.slice(vm, range)).into()
    }

    /// Appends the text of each group from `first` on.
    #[inline]
    pub fn list_texts(&self, vm: &Vm, first: usize, list: &mut RootedVec) {
        (first..self.width()).for_each(|group| list.push(vm, self.text(vm, group)));
    }

    /// A `groups` object with the values that `numbered` gives, or `undefined` if no group has a name.
    #[inline]
    pub fn groups(&self, vm: &Vm, numbered: impl Fn(usize) -> Value) -> Value {
        let names = &self.pattern.names;
        if names.is_empty() {
            return Value::UNDEFINED;
        }
        let groups = Object::with_capacity(vm, None, names.len());
        for (&key, name) in names.iter().zip(self.pattern.program.regex.group_names()) {
            let taking_part = name
                .groups
                .iter()
                .map(|&group| group as usize)
                .find(|&group| self.capture(group).is_some());
            groups.init(vm, key, taking_part.map(&numbered));
        }
        groups.into()
    }
}

/// <https://tc39.es/ecma262/#sec-advancestringindex>
#[inline]
pub(super) fn advance(vm: &Vm, input: JsString, index: usize, flags: Flags) -> usize {
    index
        + if flags.is_unicode() && index < input.len() {
            input.chars(vm).code_point_at(index).1
        } else {
            1
        }
}
