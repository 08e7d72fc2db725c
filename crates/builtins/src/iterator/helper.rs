//! Iterator helper objects: the states of a generator around a `Recipe`.
//!
//! <https://tc39.es/ecma262/#sec-iterator-helper-objects>

use std::cell::Cell;

use isocov_vm::{
    Args, Blueprint, BuiltinIterator, Class, Instance, JsResult, Member, Stepper, Value, Vm,
    builtin_next, traced,
};

use super::transforms::Recipe;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unstarted,
    Suspended,
    Running,
    Done,
}

traced! {
    struct Helper {
        state: Cell<State>,
        recipe: Recipe,
    }
}

impl Class for Helper {
    const NAME: &'static str = "Iterator Helper";
    const STEPPER: Option<Stepper> = Some(Stepper::of::<Self>());
}

static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::method("next", 0, builtin_next::<Helper>),
    Member::method("return", 0, close),
    Member::to_string_tag("Iterator Helper"),
])
.inheriting(&super::PROTOTYPE);

/// What a recipe has made of its sources.
pub(super) enum Yield {
    Value(Value),
    /// The sources have ended, so there is nothing left to step or to close.
    Last(Value),
    Done,
}

impl From<Option<Value>> for Yield {
    fn from(value: Option<Value>) -> Self {
        value.map_or(Yield::Done, Yield::Value)
    }
}

pub(super) fn create(vm: &Vm, recipe: Recipe) -> JsResult<Value> {
    Ok(Instance::new(
        vm,
        vm.intrinsic(&PROTOTYPE),
        Helper { state: Cell::new(State::Unstarted), recipe },
    )
    .into())
}

impl Helper {
    /// Whether it has not ended. It is an error to ask while it runs.
    fn is_open(&self, vm: &Vm) -> JsResult<bool> {
        match self.state.get() {
            State::Running => Err(vm.type_error("Generator is already running")),
            state => Ok(state != State::Done),
        }
    }
}

impl BuiltinIterator for Helper {
    fn step(vm: &mut Vm, helper: Instance<Self>) -> JsResult<Option<Value>> {
        if !helper.is_open(vm)? {
            return Ok(None);
        }
        helper.state.set(State::Running);
        let result = helper.recipe.step(vm);
        helper.state.set(if matches!(result, Ok(Yield::Value(_))) {
            State::Suspended
        } else {
            State::Done
        });
        Ok(match result? {
            Yield::Value(value) | Yield::Last(value) => Some(value),
            Yield::Done => None,
        })
    }
}

/// <https://tc39.es/ecma262/#sec-%iteratorhelperprototype%.return>
fn close(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let helper = args.this_instance::<Helper>(vm, "return")?;
    if helper.is_open(vm)? {
        helper
            .state
            .update(|state| if state == State::Unstarted { State::Done } else { State::Running });
        let closed = helper.recipe.close(vm);
        helper.state.set(State::Done);
        closed?;
    }
    Ok(vm.iterator_result(Value::UNDEFINED, true).into())
}
