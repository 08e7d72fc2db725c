//! <https://tc39.es/ecma262/#sec-regexp-string-iterator-objects>

use std::cell::Cell;

use isocov_regexp::Flags;
use isocov_vm::{
    Args, Blueprint, BuiltinIterator, Class, Field, Instance, JsResult, JsString, Member, Object,
    Stepper, Value, Vm, builtin_next, traced,
};

use super::State;
use super::exec::{next_match, read_flags, regexp_exec};
use super::symbols::open;

static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::method("next", 0, builtin_next::<MatchIterator>),
    Member::to_string_tag(MatchIterator::NAME),
])
.inheriting(&crate::iterator::PROTOTYPE);

traced! {
    struct MatchIterator {
        /// `None` once it has finished.
        matcher: Field<Option<Object>>,
        input: JsString,
        flags: Cell<Flags>,
    }
}

impl Class for MatchIterator {
    const NAME: &'static str = "RegExp String Iterator";
    const STEPPER: Option<Stepper> = Some(Stepper::of::<Self>());
}

impl BuiltinIterator for MatchIterator {
    fn step(vm: &mut Vm, iterator: Instance<Self>) -> JsResult<Option<Value>> {
        let Some(matcher) = iterator.matcher.get() else { return Ok(None) };
        let (state, flags) = (State::of(vm), iterator.flags.get());
        let is_global = flags.contains(Flags::GLOBAL);
        let result = if is_global {
            next_match(vm, state, matcher, iterator.input, flags)?.map(|(result, _)| result)
        } else {
            regexp_exec(vm, state, matcher, iterator.input)?
        };
        if result.is_none() || !is_global {
            iterator.matcher.set(vm, None);
        }
        Ok(result.map(Value::from))
    }
}

/// <https://tc39.es/ecma262/#sec-regexp-prototype-%symbol.matchall%>
pub(super) fn match_all(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, input, state) = open(vm, args, "@@matchAll")?;
    let (matcher, flags) = match state.plain_species(vm, object) {
        Some(regexp) => (state.instantiate(vm, regexp.pattern.get()), regexp.flags()),
        None => {
            let species = object.species_constructor(vm, state.constructor)?;
            let (letters, flags) = read_flags(vm, object)?;
            (vm.construct(species, &[object.into(), letters.into()])?, flags)
        }
    };
    let last_index = state.last_index(vm, object)?;
    state.set_last_index(vm, matcher, last_index)?;
    let iterator =
        MatchIterator { matcher: Field::new(Some(matcher)), input, flags: Cell::new(flags) };
    Ok(Instance::new(vm, vm.intrinsic(&PROTOTYPE), iterator).into())
}
