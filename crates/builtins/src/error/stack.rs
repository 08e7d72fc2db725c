//! The `stack` property. As in Node, the frames are taken when an error is created, and its name,
//! its message and `Error.prepareStackTrace` are read when `stack` is first asked for.
//!
//! <https://v8.dev/docs/stack-trace-api>

use std::cell::Cell;

use isocov_vm::{
    Args, Blueprint, Instance, Intrinsic, JsResult, Object, StackTrace, StringBuilder, Value, Vm,
    atom,
};

use super::frame::Frame;
use super::{call_site, summarize};
use crate::function;

pub static GETTER: Blueprint = Blueprint::function("", 0, get);
pub static SETTER: Blueprint = Blueprint::function("", 1, set);
pub(super) static DEFAULT_PREPARE: Blueprint =
    Blueprint::function("ErrorPrepareStackTrace", 2, default_prepare);

const FRAME_PREFIX: &str = "\n    at ";

/// `Error.captureStackTrace`
pub(super) fn capture(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(target) =
        args.get(0).as_object().filter(|object| object.downcast::<crate::Proxy>().is_none())
    else {
        return Err(vm.type_error(format!("Invalid argument {}", args.get(0).describe_plainly(vm))));
    };
    let skip_through = args.get(1).as_callable().filter(|function| function.as_closure().is_some());
    let trace = StackTrace::capture(vm, Some(skip_through.unwrap_or(args.callee())));
    target.define(vm, atom::STACK, vm.stack_property())?;
    target.set_private(vm, atom::PRIVATE_STACK, trace);
    Ok(Value::UNDEFINED)
}

/// The nearest object that has a stack, starting at the receiver, and what it holds.
fn find_holder(vm: &Vm, args: Args) -> Option<(Object, Value)> {
    let mut chain =
        std::iter::successors(args.this().as_object(), |object| object.stored_prototype(vm));
    chain.find_map(|object| Some((object, object.get_private(vm, atom::PRIVATE_STACK)?)))
}

fn get(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some((error, stored)) = find_holder(vm, args) else { return Ok(Value::UNDEFINED) };
    let Some(trace) = stored.downcast::<StackTrace>() else { return Ok(stored) };
    let stack = prepare(vm, error, trace)?;
    error.set_private(vm, atom::PRIVATE_STACK, stack);
    Ok(stack)
}

fn set(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if let Some((error, _)) = find_holder(vm, args) {
        error.set_private(vm, atom::PRIVATE_STACK, args.get(0));
    }
    Ok(Value::UNDEFINED)
}

/// Stacks that are read while `Error.prepareStackTrace` runs get the default format.
#[derive(Default)]
struct IsPreparing(Cell<bool>);

fn prepare(vm: &mut Vm, error: Object, trace: Instance<StackTrace>) -> JsResult<Value> {
    let constructor = vm.intrinsic(Intrinsic::Error);
    let hook = constructor.get(vm, "prepareStackTrace")?.as_callable();
    let is_preparing = vm.local::<IsPreparing>();
    if let Some(hook) = hook.filter(|&hook| hook != vm.intrinsic(&DEFAULT_PREPARE))
        && !is_preparing.0.replace(true)
    {
        let sites = call_site::list(vm, &trace);
        let stack = vm.call(hook, constructor, &[error.into(), sites.into()]);
        is_preparing.0.set(false);
        return stack;
    }
    let summary = summarize(vm, error.into())?;
    let mut frames = StringBuilder::default();
    for site in trace.sites() {
        frames.push_str(FRAME_PREFIX);
        frames.push_str(&Frame(site).to_text(vm));
    }
    Ok(summary.concat(vm, frames.finish(vm)?)?.into())
}

/// The first value of `Error.prepareStackTrace`, which those who replace it may fall back on.
fn default_prepare(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let mut stack = summarize(vm, args.get(0))?;
    for site in function::to_list(vm, args.get(1))? {
        let frame = site.to_string(vm)?;
        stack = stack.concat(vm, vm.string(FRAME_PREFIX))?.concat(vm, frame)?;
    }
    Ok(stack.into())
}
