//! The order of tasks: ticks, microtasks, unhandled rejections, timers and immediates.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::Instant;

use isocov_vm::{
    Args, Global, Instance, JsResult, JsString, Object, Promise, RootedVec, Value, Vm,
};

use crate::Uncaught;
use crate::errors::expect_callback;
use crate::timers::Schedule;

#[derive(Default)]
struct Queues {
    ticks: RefCell<VecDeque<Global<Object>>>,
    rejections: RefCell<VecDeque<Global<Instance<Promise>>>>,
    /// The length of `rejections` at which those that have been handled are next dropped.
    sweep_at: Cell<usize>,
}

/// A function that calls `callback` with these arguments.
pub(crate) fn with_arguments(vm: &Vm, callback: Object, arguments: &[Value]) -> Object {
    if arguments.is_empty() {
        return callback;
    }
    let bound = RootedVec::collect(vm, [Value::UNDEFINED].iter().chain(arguments).copied());
    callback.bind(vm, callback.stored_prototype(vm), JsString::EMPTY, 0.0, &bound)
}

pub(crate) fn enqueue_tick(vm: &Vm, callback: Object) {
    vm.local::<Queues>().ticks.borrow_mut().push_back(Global::new(vm, callback));
}

pub(crate) fn next_tick(vm: &mut Vm, args: Args) -> JsResult<Value> {
    enqueue_tick(vm, with_arguments(vm, expect_callback(vm, args.get(0))?, args.rest(1)));
    Ok(Value::UNDEFINED)
}

pub(crate) fn queue_microtask(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let callback = expect_callback(vm, args.get(0))?;
    // A job always passes an argument, which the callback must not see.
    let job = vm.native_closure(
        0,
        |vm, args| vm.call(args.captured(0), Value::UNDEFINED, &[]),
        &[callback.into()],
    );
    vm.enqueue_call(job, Value::UNDEFINED);
    Ok(Value::UNDEFINED)
}

/// For `Host::rejected_unhandled`.
pub fn rejected_unhandled(vm: &Vm, promise: Instance<Promise>) {
    let queues = vm.local::<Queues>();
    let mut rejections = queues.rejections.borrow_mut();
    if rejections.len() >= queues.sweep_at.get() {
        rejections.retain(|promise| !promise.get(vm).is_handled());
        queues.sweep_at.set(2 * rejections.len() + 64);
    }
    rejections.push_back(Global::new(vm, promise));
}

/// Drops the queued ticks and microtasks, as is fitting after a termination. Timers stay.
pub fn discard_microtasks(vm: &Vm) {
    vm.local::<Queues>().ticks.take();
    vm.discard_jobs();
}

pub(crate) fn drop_all_tasks(vm: &Vm) {
    discard_microtasks(vm);
    vm.local::<Queues>().rejections.take();
    vm.local::<Schedule>().clear(vm);
}

/// When `run_due_tasks` next has work, or `None` if nothing keeps the program alive.
pub fn next_deadline(vm: &Vm) -> Option<Instant> {
    let queues = vm.local::<Queues>();
    let is_idle =
        !vm.has_jobs() && queues.ticks.borrow().is_empty() && queues.rejections.borrow().is_empty();
    if is_idle { vm.local::<Schedule>().next_deadline() } else { Some(Instant::now()) }
}

/// Runs ticks and microtasks until none is left, and then looks for an unhandled rejection.
/// After an error, call it again for the rest.
pub fn checkpoint(vm: &mut Vm) -> Result<(), Uncaught> {
    let drained = drain(vm);
    conclude(vm, drained)
}

/// One turn of the loop: the timers that are due and then the immediates, with a checkpoint before
/// and after each. After an error, the rest stay due.
pub fn run_due_tasks(vm: &mut Vm) -> Result<(), Uncaught> {
    let turned = turn(vm);
    conclude(vm, turned)
}

/// A result with the first unhandled rejection, if there is one.
type Drained = JsResult<Option<Instance<Promise>>>;

fn conclude(vm: &Vm, drained: Drained) -> Result<(), Uncaught> {
    Uncaught::catch(vm, drained)?.map_or(Ok(()), |promise| Err(Uncaught::Rejection { promise }))
}

fn drain(vm: &mut Vm) -> Drained {
    let queues = vm.local::<Queues>();
    loop {
        while let Some(tick) = { queues.ticks.borrow_mut().pop_front() } {
            vm.call(tick.get(vm), Value::UNDEFINED, &[])?;
            vm.poll()?;
        }
        vm.run_jobs()?;
        if queues.ticks.borrow().is_empty() {
            break;
        }
    }
    let rejections = std::iter::from_fn(|| queues.rejections.borrow_mut().pop_front());
    Ok(rejections.map(|promise| promise.get(vm)).find(|promise| !promise.is_handled()))
}

fn turn(vm: &mut Vm) -> Drained {
    let schedule = vm.local::<Schedule>();
    let mut rejection = drain(vm)?;
    for queue in [&schedule.timeouts, &schedule.immediates] {
        let limit = schedule.place_at(Instant::now());
        while rejection.is_none()
            && let Some(timer) = queue.first_before(vm, limit)
        {
            schedule.fire(vm, timer)?;
            rejection = drain(vm)?;
        }
    }
    Ok(rejection)
}
