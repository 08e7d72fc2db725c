//! Functions that suspend: generators, async functions, async generators and module bodies.

use std::cell::Cell;
use std::collections::VecDeque;

use isocov_compiler::bytecode::{Reg, ResumeMode};
use isocov_heap::{Field, Traced, traced, untraced};

use crate::promise::Task;
use crate::{
    Args, BuiltinIterator, CallSite, Class, Instance, JsResult, Object, Promise, Stepper, Value,
    Values, Vm, atom,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoroutineKind {
    Generator,
    AsyncGenerator,
    /// An async function or a module body.
    Async,
}

untraced!(CoroutineKind);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    NotStarted,
    /// `is_raw` says that what it yielded is already an iterator result.
    Yielded {
        is_raw: bool,
    },
    Awaiting,
    Running,
    /// An async generator that has ended, and awaits the value given to `return`.
    AwaitingReturn,
    Completed,
}

/// Where a suspended frame goes on.
#[derive(Clone, Copy, Default)]
pub(crate) struct ResumePoint {
    /// The end of the instruction that suspended it.
    pub pc: u32,
    pub live: u16,
    pub sent: Option<Reg>,
    pub mode: Option<Reg>,
}

traced! {
    #[derive(Clone, Copy)]
    struct Request {
        mode: Mode,
        value: Value,
        promise: Instance<Promise>,
    }
}

#[derive(Clone, Copy)]
struct Mode(ResumeMode);

untraced!(Mode);

traced! {
    pub struct Coroutine {
        pub kind: CoroutineKind,
        pub(crate) state: Cell<State>,
        pub(crate) point: Cell<ResumePoint>,
        pub(crate) registers: Field<Values>,
        /// What an async function or a module with top-level await settles.
        pub(crate) promise: Option<Instance<Promise>>,
        requests: Option<crate::Boxed<Traced<VecDeque<Request>>>>,
    }
}

impl Class for Coroutine {
    const NAME: &'static str = "Generator";
    const STEPPER: Option<Stepper> = Some(Stepper::with_next::<Self>(generator_next));
}

impl BuiltinIterator for Coroutine {
    fn step(vm: &mut Vm, iterator: Instance<Self>) -> JsResult<Option<Value>> {
        let (generator, value) =
            Coroutine::advance(vm, iterator.into(), ResumeMode::Next, Value::UNDEFINED)?;
        match generator.state.get() {
            State::Yielded { is_raw: false } => Ok(Some(value)),
            State::Yielded { is_raw: true } if !value.get(vm, atom::DONE)?.to_boolean() => {
                value.get(vm, atom::VALUE).map(Some)
            }
            _ => Ok(None),
        }
    }
}

/// `%GeneratorPrototype%.next`
#[inline(never)]
pub fn generator_next(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Coroutine::resume_generator(vm, args.this(), ResumeMode::Next, args.get(0))
}

impl Coroutine {
    pub(crate) fn new(
        vm: &Vm,
        prototype: Option<Object>,
        kind: CoroutineKind,
        promise: Option<Instance<Promise>>,
    ) -> Instance<Coroutine> {
        let coroutine = Coroutine {
            kind,
            state: Cell::new(State::NotStarted),
            point: Cell::default(),
            registers: Field::default(),
            promise,
            requests: (kind == CoroutineKind::AsyncGenerator)
                .then(|| crate::Boxed::new(vm, Traced::default())),
        };
        Instance::new(vm, prototype, coroutine)
    }

    pub fn is_completed(&self) -> bool {
        self.state.get() == State::Completed
    }

    fn of_kind(
        vm: &Vm,
        this: Value,
        kind: CoroutineKind,
        mode: ResumeMode,
    ) -> JsResult<Instance<Coroutine>> {
        this.downcast::<Coroutine>().filter(|coroutine| coroutine.kind == kind).ok_or_else(|| {
            let method = format!("{mode:?}").to_lowercase();
            vm.type_error(format!(
                "{method} method called on incompatible receiver {}",
                this.describe_plainly(vm)
            ))
        })
    }

    #[inline]
    fn advance(
        vm: &mut Vm,
        this: Value,
        mode: ResumeMode,
        value: Value,
    ) -> JsResult<(Instance<Coroutine>, Value)> {
        let generator = Coroutine::of_kind(vm, this, CoroutineKind::Generator, mode)?;
        let result = match (generator.state.get(), mode) {
            (State::Running, _) => return Err(vm.type_error("Generator is already running")),
            (State::Yielded { .. }, _) | (State::NotStarted, ResumeMode::Next) => {
                generator.resume(vm, mode, value)?
            }
            (_, mode) => {
                generator.complete(vm);
                match mode {
                    ResumeMode::Next => Value::UNDEFINED,
                    ResumeMode::Return => value,
                    ResumeMode::Throw => return Err(vm.throw(value)),
                }
            }
        };
        Ok((generator, result))
    }

    /// `next`, `throw` or `return` of a generator.
    ///
    /// <https://tc39.es/ecma262/#sec-generatorresume>
    pub fn resume_generator(
        vm: &mut Vm,
        this: Value,
        mode: ResumeMode,
        value: Value,
    ) -> JsResult<Value> {
        let (generator, result) = Coroutine::advance(vm, this, mode, value)?;
        Ok(match generator.state.get() {
            State::Yielded { is_raw: true } => result,
            _ => vm.iterator_result(result, generator.is_completed()).into(),
        })
    }

    /// `next`, `throw` or `return` of an async generator.
    ///
    /// <https://tc39.es/ecma262/#sec-asyncgeneratorenqueue>
    pub fn enqueue(vm: &mut Vm, this: Value, mode: ResumeMode, value: Value) -> JsResult<Value> {
        let promise = Promise::new(vm);
        match vm.catch(Coroutine::of_kind(vm, this, CoroutineKind::AsyncGenerator, mode))? {
            Err(error) => promise.reject(vm, error),
            Ok(generator) => {
                generator.requests().borrow_mut(vm).push_back(Request {
                    mode: Mode(mode),
                    value,
                    promise,
                });
                // With an earlier request in the queue, somebody else is already serving it.
                if generator.requests().borrow().len() == 1
                    && generator.state.get() != State::Running
                {
                    generator.serve_requests(vm)?;
                }
            }
        }
        Ok(promise.into())
    }

    /// The promise that it will settle next.
    pub(crate) fn next_promise(&self) -> Option<Instance<Promise>> {
        self.promise.or_else(|| Some(self.requests?.borrow().front()?.promise))
    }

    /// Where it is suspended, unless it has ended.
    pub(crate) fn await_site(&self) -> Option<CallSite> {
        let saved =
            |register: Reg| self.registers.get().get(usize::from(register.0))?.get().present();
        let site = CallSite::at(saved(Reg::CALLEE)?.as_object()?, self.point.get().pc - 1);
        Some(CallSite { this: saved(Reg::THIS).into(), is_async: true, ..site })
    }

    fn requests(&self) -> &Traced<VecDeque<Request>> {
        self.requests.as_ref().expect("an async generator has a queue")
    }

    fn complete(&self, vm: &Vm) {
        self.state.set(State::Completed);
        self.registers.set(vm, Values::EMPTY);
    }
}

impl Instance<Coroutine> {
    /// Runs it until it suspends or ends.
    #[inline]
    pub(crate) fn resume(self, vm: &mut Vm, mode: ResumeMode, value: Value) -> JsResult<Value> {
        self.state.set(State::Running);
        let result = vm.resume_frame(self, mode, value);
        if self.state.get() == State::Running {
            self.complete(vm);
        }
        result
    }

    /// Has a later job resume it with the outcome of `value`.
    ///
    /// <https://tc39.es/ecma262/#await>
    pub(crate) fn await_value(self, vm: &mut Vm, value: Value) -> JsResult<()> {
        match value.is_object() {
            true => Promise::of(vm, value)?.subscribe(vm, Task::Resume { coroutine: self }),
            false => vm.enqueue_resume(self, value),
        }
        Ok(())
    }

    pub(crate) fn continue_after_await(
        self,
        vm: &mut Vm,
        outcome: Result<Value, Value>,
    ) -> JsResult<()> {
        let result = match outcome {
            _ if self.state.get() == State::AwaitingReturn => {
                self.complete(vm);
                outcome.map_err(|reason| vm.throw(reason))
            }
            Ok(value) => self.resume(vm, ResumeMode::Next, value),
            Err(reason) => self.resume(vm, ResumeMode::Throw, reason),
        };
        if self.kind == CoroutineKind::Async {
            return result.map(drop);
        }
        self.answer_request(vm, result)?;
        self.serve_requests(vm)
    }

    /// Settles the oldest request with what the generator yielded, returned or threw.
    fn answer_request(self, vm: &mut Vm, result: JsResult<Value>) -> JsResult<()> {
        if matches!(self.state.get(), State::Awaiting | State::AwaitingReturn) {
            return Ok(());
        }
        let request = self.requests().borrow_mut(vm).pop_front().expect("it runs for a request");
        let result = result.map(|value| vm.iterator_result(value, self.is_completed()).into());
        // Resolving reads `then`, and requests made by a getter there must wait their turn.
        let state = self.state.replace(State::Running);
        let settled = request.promise.settle_with(vm, result);
        self.state.set(state);
        settled
    }

    fn serve_requests(self, vm: &mut Vm) -> JsResult<()> {
        while let Some(Request { mode: Mode(mode), value, .. }) =
            { self.requests().borrow().front().copied() }
        {
            let result = match (self.state.get(), mode) {
                (State::Awaiting | State::AwaitingReturn | State::Running, _) => break,
                (State::Yielded { .. }, _) | (State::NotStarted, ResumeMode::Next) => {
                    self.resume(vm, mode, value)
                }
                (_, mode) => {
                    self.complete(vm);
                    match mode {
                        ResumeMode::Next => Ok(Value::UNDEFINED),
                        ResumeMode::Throw => Err(vm.throw(value)),
                        ResumeMode::Return => self.await_value(vm, value).map(|()| {
                            self.state.set(State::AwaitingReturn);
                            value
                        }),
                    }
                }
            };
            self.answer_request(vm, result)?;
        }
        Ok(())
    }
}
