//! The methods that `match`, `replace`, `search` and `split` of strings hand over to.

use isocov_regexp::Flags;
use isocov_vm::{Args, Array, Instance, JsResult, JsString, Object, RootedVec, Value, Vm, atom};

use super::exec::{next_match, read_flags, regexp_exec};
use super::search::{Search, advance};
use super::{State, this_object};
use crate::array::ArrayLike;
use crate::string::pattern::split_limit;
use crate::string::replacement::{Replacement, Replacer};

#[inline]
pub(super) fn open(
    vm: &mut Vm,
    args: Args,
    method: &str,
) -> JsResult<(Object, JsString, Instance<State>)> {
    Ok((this_object(vm, args, method)?, args.get(0).to_string(vm)?, State::of(vm)))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match%>
pub(super) fn match_in(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, input, state) = open(vm, args, "@@match")?;
    let plain = state.plain(vm, object);
    let flags = match plain {
        Some(regexp) => regexp.flags(),
        None => read_flags(vm, object)?.1,
    };
    if !flags.contains(Flags::GLOBAL) {
        return Ok(regexp_exec(vm, state, object, input)?.map_or(Value::NULL, Value::from));
    }
    let mut texts = RootedVec::new();
    if let Some(regexp) = plain {
        Search::each(vm, state, regexp, input, |vm, search| {
            texts.push(vm, search.text(vm, 0));
            vm.poll()
        })?;
    } else {
        state.set_last_index(vm, object, 0)?;
        while let Some((_, text)) = next_match(vm, state, object, input, flags)? {
            texts.push(vm, text.into());
        }
    }
    Ok(if texts.is_empty() { Value::NULL } else { Array::from_list(vm, texts).into() })
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.replace%>
pub(super) fn replace(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, input, state) = open(vm, args, "@@replace")?;
    let mut replacer = Replacer::new(input, Replacement::new(vm, args.get(1))?);
    let mut replace = |vm: &mut Vm, search: &Search| {
        replacer.replace(vm, search.whole(), |vm, captures| {
            search.list_texts(vm, 0, captures);
            search.groups(vm, |group| captures[group])
        })
    };
    match state.plain(vm, object) {
        // The specification finds all matches first, but nothing that a replacer does can change them.
        Some(regexp) if regexp.flags().contains(Flags::GLOBAL) => {
            Search::each(vm, state, regexp, input, replace)?
        }
        Some(regexp) => {
            Search::once(vm, state, regexp, input)?.map_or(Ok(()), |search| replace(vm, &search))?
        }
        None => {
            for result in results_to_replace(vm, state, object, input)? {
                replace_result(vm, &mut replacer, result, input)?;
            }
        }
    }
    replacer.finish(vm)
}

fn results_to_replace(
    vm: &mut Vm,
    state: Instance<State>,
    object: Object,
    input: JsString,
) -> JsResult<RootedVec<Object>> {
    let (_, flags) = read_flags(vm, object)?;
    if !flags.contains(Flags::GLOBAL) {
        let result = regexp_exec(vm, state, object, input)?;
        return Ok(RootedVec::collect(vm, result));
    }
    state.set_last_index(vm, object, 0)?;
    let mut results = RootedVec::new();
    while let Some((result, _)) = next_match(vm, state, object, input, flags)? {
        results.push(vm, result);
    }
    Ok(results)
}

fn replace_result(
    vm: &mut Vm,
    replacer: &mut Replacer,
    result: Object,
    input: JsString,
) -> JsResult<()> {
    let list = ArrayLike::of(vm, result)?;
    let matched = list.get(vm, 0)?.to_string(vm)?;
    let start = (result.get(vm, atom::INDEX)?.to_length(vm)? as usize).min(input.len());
    let mut texts = RootedVec::collect(vm, [matched.into()]);
    for group in 1..list.length {
        let text =
            list.get(vm, group)?.defined().map(|capture| capture.to_string(vm)).transpose()?;
        texts.push(vm, text.into());
    }
    let groups = result.get(vm, atom::GROUPS)?;
    if groups.is_null() && !replacer.calls_function() {
        groups.to_object(vm)?;
    }
    replacer.replace(vm, start..input.len().min(start + matched.len()), |_, captures| {
        *captures = texts;
        groups
    })
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search%>
pub(super) fn search(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, input, state) = open(vm, args, "@@search")?;
    if let Some(regexp) = state.plain(vm, object) {
        let found = Search::new(state, regexp.pattern.get(), input).find(
            vm,
            0,
            regexp.flags().contains(Flags::STICKY),
        )?;
        return Ok(found.map_or(Value::int(-1), |range| range.start.into()));
    }
    let exchange_last_index = |vm: &mut Vm, wanted: Value| {
        let found = object.get(vm, atom::LAST_INDEX)?;
        if !found.same_value(vm, wanted) {
            state.set_last_index(vm, object, wanted)?;
        }
        Ok(found)
    };
    let previous = exchange_last_index(vm, Value::int(0))?;
    let result = regexp_exec(vm, state, object, input)?;
    exchange_last_index(vm, previous)?;
    result.map_or(Ok(Value::int(-1)), |result| result.get(vm, atom::INDEX))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.split%>
pub(super) fn split(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, input, state) = open(vm, args, "@@split")?;
    let (mut splitter, flags) = match state.plain_species(vm, object) {
        Some(regexp) => {
            (Splitter::Plain(Search::new(state, regexp.pattern.get(), input)), regexp.flags())
        }
        None => {
            let species = object.species_constructor(vm, state.constructor)?;
            let (mut letters, flags) = read_flags(vm, object)?;
            if !flags.contains(Flags::STICKY) {
                letters = letters.concat(vm, JsString::from_byte(b'y'))?;
            }
            let sticky = vm.construct(species, &[object.into(), letters.into()])?;
            (Splitter::Other { sticky, result: None }, flags)
        }
    };
    let limit = split_limit(vm, args.get(1))?;
    let mut parts = RootedVec::new();
    let (mut part_start, mut from) = (0, 0);
    let is_nothing = limit == 0 || (input.is_empty() && splitter.matches_empty(vm, state)?);
    while from < input.len() && parts.len() < limit {
        match splitter.separator(vm, state, input, from)? {
            Separator::NoMore => break,
            Separator::Between(start, end) if end != part_start => {
                parts.push(vm, input.slice(vm, part_start.min(start)..start).into());
                splitter.list_captures(vm, &mut parts, limit)?;
                (part_start, from) = (end, end);
            }
            _ => from = advance(vm, input, from, flags),
        }
        vm.poll()?;
    }
    if !is_nothing {
        parts.push(vm, input.slice(vm, part_start..input.len()).into());
    }
    parts.truncate(vm, limit);
    Ok(Array::from_list(vm, parts).into())
}

/// A plain pattern searches ahead by itself. Any other is tried at each position in turn.
enum Splitter {
    Plain(Search),
    Other { sticky: Object, result: Option<Object> },
}

enum Separator {
    Between(usize, usize),
    NotHere,
    NoMore,
}

impl Splitter {
    fn matches_empty(&mut self, vm: &mut Vm, state: Instance<State>) -> JsResult<bool> {
        Ok(match self {
            Splitter::Plain(search) => search.find(vm, 0, true)?.is_some(),
            Splitter::Other { sticky, .. } => {
                regexp_exec(vm, state, *sticky, JsString::EMPTY)?.is_some()
            }
        })
    }

    #[inline]
    fn separator(
        &mut self,
        vm: &mut Vm,
        state: Instance<State>,
        input: JsString,
        from: usize,
    ) -> JsResult<Separator> {
        match self {
            Splitter::Plain(search) => {
                let found = search.find(vm, from, false)?.filter(|range| range.start < input.len());
                Ok(found
                    .map_or(Separator::NoMore, |range| Separator::Between(range.start, range.end)))
            }
            Splitter::Other { sticky, result } => {
                state.set_last_index(vm, *sticky, from)?;
                *result = regexp_exec(vm, state, *sticky, input)?;
                let end = result.map(|_| state.last_index(vm, *sticky)).transpose()?;
                Ok(end.map_or(Separator::NotHere, |end| {
                    Separator::Between(from, input.len().min(end as usize))
                }))
            }
        }
    }

    #[inline]
    fn list_captures(&self, vm: &mut Vm, parts: &mut RootedVec, limit: usize) -> JsResult<()> {
        match *self {
            Splitter::Plain(ref search) => search.list_texts(vm, 1, parts),
            Splitter::Other { result: Some(result), .. } if parts.len() < limit => {
                let list = ArrayLike::of(vm, result)?;
                for group in (1..list.length).take(limit - parts.len()) {
                    let capture = list.get(vm, group)?;
                    parts.push(vm, capture);
                }
            }
            Splitter::Other { .. } => {}
        }
        Ok(())
    }
}
