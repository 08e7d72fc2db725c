//! Built-in async functions, written as state machines.

use isocov_vm::{Args, Class, Instance, JsResult, Promise, Value, Vm};

pub(crate) enum Step {
    Await(Value),
    Return(Value),
}

pub(crate) trait AsyncTask: Class + Sized {
    /// Runs up to the next await, given the value or the exception of the last. The first call
    /// gets `undefined`.
    fn resume(&self, vm: &mut Vm, awaited: Result<Value, Value>) -> JsResult<Step>;
}

/// Starts the task and returns its promise, which is rejected if the task could not be made.
pub(crate) fn spawn<T: AsyncTask>(vm: &mut Vm, task: JsResult<T>) -> JsResult<Value> {
    let promise = Promise::new(vm);
    match vm.catch(task)? {
        Ok(task) => run(vm, Instance::new(vm, None, task), promise, Ok(Value::UNDEFINED))?,
        Err(reason) => promise.reject(vm, reason),
    }
    Ok(promise.into())
}

fn run<T: AsyncTask>(
    vm: &mut Vm,
    task: Instance<T>,
    promise: Instance<Promise>,
    mut awaited: Result<Value, Value>,
) -> JsResult<()> {
    loop {
        let operand = match task.resume(vm, awaited) {
            Ok(Step::Await(operand)) => Promise::of(vm, operand),
            Ok(Step::Return(value)) => return promise.resolve(vm, value),
            Err(throw) => return promise.settle_with(vm, Err(throw)),
        };
        match vm.catch(operand)? {
            Ok(operand) => {
                let [on_fulfilled, on_rejected] = [wake::<T, true>, wake::<T, false>]
                    .map(|code| Some(vm.native_closure(1, code, &[task.into(), promise.into()])));
                operand.then(vm, on_fulfilled, on_rejected, None);
                return Ok(());
            }
            Err(exception) => awaited = Err(exception),
        }
    }
}

fn wake<T: AsyncTask, const IS_FULFILLED: bool>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let captured = args.captured(0).downcast::<T>().zip(args.captured(1).downcast());
    let (task, promise) = captured.expect("it captures the task and its promise");
    run(vm, task, promise, if IS_FULFILLED { Ok(args.get(0)) } else { Err(args.get(0)) })?;
    Ok(Value::UNDEFINED)
}
