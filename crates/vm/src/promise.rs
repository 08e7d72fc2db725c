//! Promises and the queue of jobs. `await` needs them, so they are part of the VM.

use std::cell::Cell;

use isocov_heap::{Field, traced};

use crate::{
    Args, Boxed, CallSite, Class, Coroutine, Instance, Intrinsic, JsResult, Object, Value, Vm, atom,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PromiseState {
    Pending,
    Fulfilled,
    Rejected,
}

traced! {
    pub struct Promise {
        state: Cell<PromiseState>,
        is_handled: Cell<bool>,
        result: Field<Value>,
        /// The latest first.
        reactions: Field<Option<Job>>,
    }
}

impl Class for Promise {
    const NAME: &'static str = "Promise";
}

traced! {
    /// <https://tc39.es/ecma262/#sec-promisecapability-records>
    #[derive(Clone, Copy)]
    pub enum Capability {
        /// A promise that only this record can settle, and that needs no functions for it.
        Direct { promise: Instance<Promise> },
        Custom { promise: Object, resolve: Object, reject: Object },
    }
}

traced! {
    #[derive(Clone, Copy)]
    pub(crate) enum Task {
        React { on_fulfilled: Option<Object>, on_rejected: Option<Object>, derived: Option<Capability> },
        Resume { coroutine: Instance<Coroutine> },
        /// Its argument is the thenable.
        Adopt { promise: Instance<Promise>, then: Object },
    }
}

traced! {
    /// A reaction while it waits on a promise, and then a job in the queue.
    pub(crate) struct JobData {
        next: Field<Option<Job>>,
        task: Task,
        argument: Field<Value>,
        is_rejection: Cell<bool>,
    }
}

pub(crate) type Job = Boxed<JobData>;

impl Task {
    fn outcome_goes_to(self) -> Option<Instance<Promise>> {
        match self {
            Task::Resume { coroutine } => coroutine.next_promise(),
            Task::Adopt { promise, .. } => Some(promise),
            Task::React { on_rejected, derived, .. } => {
                let derived = || derived?.promise().downcast();
                on_rejected.and_then(promise_rejected_by).or_else(derived)
            }
        }
    }
}

/// The promise of a reject function that has not been used.
fn promise_rejected_by(function: Object) -> Option<Instance<Promise>> {
    let first_capture = |function: Object| Some(function.as_native()?.captures().first()?.get());
    function.as_native().filter(|native| native.runs(reject_once))?;
    first_capture(first_capture(function)?.as_object()?)?.downcast()
}

fn new_job(vm: &Vm, task: Task) -> Job {
    Boxed::new(
        vm,
        JobData {
            next: Field::default(),
            task,
            argument: Field::default(),
            is_rejection: Cell::new(false),
        },
    )
}

impl Promise {
    #[inline]
    pub fn new(vm: &Vm) -> Instance<Promise> {
        Promise::with_prototype(vm, vm.intrinsic(Intrinsic::PromisePrototype))
    }

    #[inline]
    pub fn with_prototype(vm: &Vm, prototype: Object) -> Instance<Promise> {
        let state = Cell::new(PromiseState::Pending);
        let promise = Promise {
            state,
            is_handled: Cell::new(false),
            result: Field::default(),
            reactions: Field::default(),
        };
        Instance::new(vm, prototype, promise)
    }

    /// PromiseResolve with the intrinsic constructor.
    ///
    /// <https://tc39.es/ecma262/#sec-promise-resolve>
    pub fn of(vm: &mut Vm, value: Value) -> JsResult<Instance<Promise>> {
        if let Some(promise) = value.downcast()
            && value.get(vm, atom::CONSTRUCTOR)? == vm.intrinsic(Intrinsic::Promise).into()
        {
            return Ok(promise);
        }
        let promise = Promise::new(vm);
        promise.resolve(vm, value)?;
        Ok(promise)
    }

    pub fn state(&self) -> PromiseState {
        self.state.get()
    }

    pub fn result(&self) -> Value {
        self.result.get()
    }

    pub fn is_handled(&self) -> bool {
        self.is_handled.get()
    }
}

impl Instance<Promise> {
    /// What its resolve function does the first time. It fails only by termination.
    ///
    /// <https://tc39.es/ecma262/#sec-promise-resolve-functions>
    pub fn resolve(self, vm: &mut Vm, resolution: Value) -> JsResult<()> {
        let then = match resolution.as_object() {
            None => Ok(Value::UNDEFINED),
            Some(_) if resolution == self.into() => {
                Err(vm.type_error("Chaining cycle detected for promise #<Promise>"))
            }
            Some(thenable) => thenable.get(vm, atom::THEN),
        };
        match vm.catch(then)?.map(Value::as_callable) {
            Ok(Some(then)) => {
                vm.enqueue(new_job(vm, Task::Adopt { promise: self, then }), resolution, false)
            }
            Ok(None) => self.settle(vm, PromiseState::Fulfilled, resolution),
            Err(reason) => self.reject(vm, reason),
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-rejectpromise>
    pub fn reject(self, vm: &Vm, reason: Value) {
        self.settle(vm, PromiseState::Rejected, reason);
        if !self.is_handled() {
            vm.host.rejected_unhandled(vm, self);
        }
    }

    /// Resolves it with a value, or rejects it with an exception.
    pub fn settle_with(self, vm: &mut Vm, result: JsResult<Value>) -> JsResult<()> {
        Capability::Direct { promise: self }.settle_with(vm, result)
    }

    fn settle(self, vm: &Vm, state: PromiseState, result: Value) {
        debug_assert_eq!(self.state(), PromiseState::Pending);
        self.state.set(state);
        self.result.set(vm, result);
        let (mut latest_first, mut earliest_first) = (self.reactions.get(), None);
        self.reactions.set(vm, None);
        while let Some(job) = latest_first {
            latest_first = job.next.get();
            job.next.set(vm, earliest_first.replace(job));
        }
        while let Some(job) = earliest_first {
            earliest_first = job.next.get();
            vm.enqueue(job, result, state == PromiseState::Rejected);
        }
    }

    /// <https://tc39.es/ecma262/#sec-performpromisethen>
    #[inline]
    pub fn then(
        self,
        vm: &Vm,
        on_fulfilled: Option<Object>,
        on_rejected: Option<Object>,
        derived: Option<Capability>,
    ) {
        self.subscribe(vm, Task::React { on_fulfilled, on_rejected, derived });
    }

    pub(crate) fn subscribe(self, vm: &Vm, task: Task) {
        let job = new_job(vm, task);
        self.is_handled.set(true);
        if self.state() == PromiseState::Pending {
            job.next.set(vm, self.reactions.get());
            self.reactions.set(vm, Some(job));
        } else {
            vm.enqueue(job, self.result(), self.state() == PromiseState::Rejected);
        }
    }

    /// <https://tc39.es/ecma262/#sec-createresolvingfunctions>
    pub fn resolving_functions(self, vm: &Vm) -> [Object; 2] {
        // The resolve function holds the promise until either of them is called.
        let resolve = vm.native_closure(
            1,
            |vm, args| settle_once(vm, args.callee().into(), Ok(args.get(0))),
            &[self.into()],
        );
        let reject = vm.native_closure(1, reject_once, &[resolve.into()]);
        [resolve, reject]
    }

    /// Calls an executor or a `then` with new resolving functions, and rejects if it throws.
    pub fn resolve_through(self, vm: &mut Vm, executor: Object, this: Value) -> JsResult<()> {
        let [resolve, reject] = self.resolving_functions(vm);
        let called = vm.call(executor, this, &[resolve.into(), reject.into()]);
        if let Err(reason) = vm.catch(called)? {
            settle_once(vm, resolve.into(), Err(reason))?;
        }
        Ok(())
    }
}

#[inline(never)]
fn reject_once(vm: &mut Vm, args: Args) -> JsResult<Value> {
    settle_once(vm, args.captured(0), Err(args.get(0)))
}

fn settle_once(vm: &mut Vm, resolve: Value, outcome: Result<Value, Value>) -> JsResult<Value> {
    let resolve =
        resolve.as_object().and_then(Object::as_native).expect("a resolve function is native");
    if let Some(promise) = resolve.captures()[0].get().downcast() {
        resolve.captures()[0].set(vm, Value::UNDEFINED);
        Capability::Direct { promise }.settle(vm, outcome)?;
    }
    Ok(Value::UNDEFINED)
}

impl Capability {
    pub fn promise(self) -> Object {
        match self {
            Capability::Direct { promise } => promise.object(),
            Capability::Custom { promise, .. } => promise,
        }
    }

    /// Resolves with `Ok`, and rejects with `Err`. A direct capability may be settled only once.
    pub fn settle(self, vm: &mut Vm, outcome: Result<Value, Value>) -> JsResult<()> {
        match (self, outcome) {
            (Capability::Direct { promise }, Ok(value)) => promise.resolve(vm, value)?,
            (Capability::Direct { promise }, Err(reason)) => promise.reject(vm, reason),
            (Capability::Custom { resolve: function, .. }, Ok(value))
            | (Capability::Custom { reject: function, .. }, Err(value)) => {
                _ = vm.call(function, Value::UNDEFINED, &[value])?
            }
        }
        Ok(())
    }

    pub fn settle_with(self, vm: &mut Vm, result: JsResult<Value>) -> JsResult<()> {
        let outcome = vm.catch(result)?;
        self.settle(vm, outcome)
    }
}

impl Vm {
    fn enqueue(&self, job: Job, argument: Value, is_rejection: bool) {
        job.argument.set(self, argument);
        job.is_rejection.set(is_rejection);
        job.next.set(self, None);
        match self.held.last_job.replace(Some(job)) {
            Some(last) => last.next.set(self, Some(job)),
            None => self.held.first_job.set(Some(job)),
        }
    }

    /// Queues a microtask that calls `callback` with one argument.
    pub fn enqueue_call(&self, callback: Object, argument: Value) {
        let task = Task::React { on_fulfilled: Some(callback), on_rejected: None, derived: None };
        self.enqueue(new_job(self, task), argument, false);
    }

    /// Resumes a coroutine in a later job, as awaiting a primitive does.
    pub(crate) fn enqueue_resume(&self, coroutine: Instance<Coroutine>, value: Value) {
        self.enqueue(new_job(self, Task::Resume { coroutine }), value, false);
    }

    pub fn has_jobs(&self) -> bool {
        self.held.first_job.get().is_some()
    }

    /// Drops the queued jobs, as is fitting after a termination.
    pub fn discard_jobs(&self) {
        self.held.first_job.set(None);
        self.held.last_job.set(None);
    }

    /// Runs microtasks until none is left or one throws, in which case the rest stay queued.
    pub fn run_jobs(&mut self) -> JsResult<()> {
        while let Some(job) = self.held.first_job.get() {
            self.held.first_job.set(job.next.get());
            if job.next.get().is_none() {
                self.held.last_job.set(None);
            }
            // A finished job that has grown old would keep all later ones alive.
            job.next.set(self, None);
            self.held.running_job.set(Some(job));
            let result = self.run_job(job);
            self.held.running_job.set(None);
            result?;
            self.poll()?;
        }
        self.held.kept_alive.take();
        Ok(())
    }

    /// The suspended functions that wait for the running job, nearest first. The trail ends at a
    /// promise that has more than one reaction.
    pub(crate) fn awaiting_sites(&self) -> impl Iterator<Item = CallSite> {
        /// Promises can wait for each other in a circle.
        const LONGEST_TRAIL: usize = 256;
        let waiter = |job: &Job| {
            job.task.outcome_goes_to()?.reactions.get().filter(|only| only.next.get().is_none())
        };
        let trail = std::iter::successors(self.held.running_job.get(), waiter);
        trail.skip(1).take(LONGEST_TRAIL).filter_map(|job| match job.task {
            Task::Resume { coroutine } => coroutine.await_site(),
            _ => None,
        })
    }

    fn run_job(&mut self, job: Job) -> JsResult<()> {
        let argument = job.argument.get();
        let outcome = if job.is_rejection.get() { Err(argument) } else { Ok(argument) };
        match job.task {
            Task::Resume { coroutine } => coroutine.continue_after_await(self, outcome),
            Task::Adopt { promise, then } => promise.resolve_through(self, then, argument),
            Task::React { on_fulfilled, on_rejected, derived } => {
                let handler = if outcome.is_ok() { on_fulfilled } else { on_rejected };
                let result =
                    handler.map(|handler| self.call(handler, Value::UNDEFINED, &[argument]));
                match (derived, result) {
                    (Some(derived), Some(result)) => derived.settle_with(self, result),
                    (Some(derived), None) => derived.settle(self, outcome),
                    (None, result) => result.transpose().map(drop),
                }
            }
        }
    }
}
