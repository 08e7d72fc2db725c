//! `RegExp.$1` and its kin, as V8 has them. A match records only where it was, and runs again on demand.

use std::cell::Cell;
use std::ops::Range;

use isocov_vm::{Args, Boxed, Field, JsResult, JsString, Member, Value, Vm, traced};

use super::State;
use super::pattern::Pattern;
use super::search::Search;

traced! {
    pub(super) struct LastMatch {
        pattern: Field<Option<Boxed<Pattern>>>,
        subject: Field<JsString>,
        start: Cell<usize>,
        /// `RegExp.input`, which scripts may change.
        input: Field<JsString>,
    }
}

impl LastMatch {
    pub fn new() -> Self {
        let empty = || Field::new(JsString::EMPTY);
        LastMatch {
            pattern: Field::default(),
            subject: empty(),
            start: Cell::new(0),
            input: empty(),
        }
    }

    #[inline]
    pub fn record(&self, vm: &Vm, pattern: Boxed<Pattern>, subject: JsString, start: usize) {
        self.pattern.set(vm, Some(pattern));
        self.subject.set(vm, subject);
        self.input.set(vm, subject);
        self.start.set(start);
    }
}

macro_rules! properties {
    ($($($name:literal),+ => $part:expr;)*) => {
        &[
            Member::accessor("input", input, set_input),
            Member::accessor("$_", input, set_input),
            $($(Member::accessor($name, |vm, _| part(vm, $part), |_, _| Ok(Value::UNDEFINED)),)+)*
        ]
    };
}

pub(super) static PROPERTIES: &[Member] = properties! {
    "lastMatch", "$&" => |search| search.capture(0);
    "lastParen", "$+" => |search| search.capture((search.width() - 1).max(1));
    "leftContext", "$`" => |search| Some(0..search.whole().start);
    "rightContext", "$'" => |search| Some(search.whole().end..search.input.len());
    "$1" => |search| search.capture(1);
    "$2" => |search| search.capture(2);
    "$3" => |search| search.capture(3);
    "$4" => |search| search.capture(4);
    "$5" => |search| search.capture(5);
    "$6" => |search| search.capture(6);
    "$7" => |search| search.capture(7);
    "$8" => |search| search.capture(8);
    "$9" => |search| search.capture(9);
};

fn input(vm: &mut Vm, _: Args) -> JsResult<Value> {
    Ok(State::of(vm).last_match.input.get().into())
}

fn set_input(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let input = args.get(0).to_string(vm)?;
    State::of(vm).last_match.input.set(vm, input);
    Ok(Value::UNDEFINED)
}

fn part(vm: &mut Vm, select: fn(&Search) -> Option<Range<usize>>) -> JsResult<Value> {
    let state = State::of(vm);
    let last = &state.last_match;
    let Some(pattern) = last.pattern.get() else { return Ok(JsString::EMPTY.into()) };
    let mut search = Search::new(state, pattern, last.subject.get());
    let range = search.run(vm, last.start.get(), true)?.and_then(|_| select(&search));
    Ok(search.input.slice(vm, range.unwrap_or_default()).into())
}
