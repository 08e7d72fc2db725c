//! The commands that run script.

use std::rc::Rc;
use std::time::Duration;

use isocov_compiler::{Goal, Source};
use isocov_host::Uncaught;
use isocov_protocol::runtime::{
    AwaitPromise, CallArgument, CallFunctionOn, Compilation, CompileScript, Evaluate, Evaluation,
    ExceptionDetails, RunScript,
};
use isocov_protocol::{Error, JsString, RequestId};
use isocov_vm::{
    Chars, Failure, Global, Instance, JsResult, ParseFailure, Promise, PromiseState, RootedVec,
    Script, Termination, Value, Vm,
};

use super::by_value::to_json;
use super::remote::Mirror;
use super::{check_context, exceptions};
use crate::inspector::{Client, Group, Inspector};

/// Who asked for a result, and in what form.
pub struct Asker {
    pub client: Rc<Client>,
    id: RequestId,
    group: Group,
    by_value: bool,
    awaits: bool,
}

/// A reply that waits for a promise.
pub struct Awaited {
    pub asker: Asker,
    promise: Global<Instance<Promise>>,
}

/// Why a command has no value to return.
enum Problem {
    Refused(Error),
    Syntax(Box<ParseFailure>),
    Failed(Failure),
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Problem::Refused(error)
    }
}

pub fn terminated(reason: Termination) -> Error {
    Error::server(match reason {
        Termination::Requested => "Execution was terminated",
        Termination::OutOfMemory => "Execution was terminated: the heap limit was reached",
    })
}

fn attempt<T>(vm: &mut Vm, action: impl FnOnce(&mut Vm) -> JsResult<T>) -> Result<T, Problem> {
    let result = action(vm);
    Uncaught::catch(vm, result).map_err(|uncaught| match uncaught {
        Uncaught::Exception { value, thrown_at } => {
            Problem::Failed(Failure::Exception { value, thrown_at })
        }
        Uncaught::Terminated(reason) => Problem::Failed(Failure::Terminated(reason)),
        Uncaught::Exit | Uncaught::Rejection { .. } => {
            Problem::Failed(Failure::Terminated(Termination::Requested))
        }
    })
}

fn to_source(text: JsString) -> Source {
    match text {
        JsString::WellFormed(text) => text.into(),
        JsString::IllFormed(units) => Source::from_utf16(&units),
    }
}

fn run_source(vm: &mut Vm, source: Source) -> Result<Value, Problem> {
    let script = Script::parse(vm, source, "", Goal::Script).map_err(Problem::Syntax)?;
    attempt(vm, |vm| script.run(vm))
}

/// The runtime cannot prove that code has no effects, so it runs none that must have none.
fn refuse_side_effects(vm: &mut Vm, must_have_none: Option<bool>) -> Result<(), Problem> {
    if must_have_none != Some(true) {
        return Ok(());
    }
    attempt(vm, |vm| {
        let message = vm.string("Possible side-effect in debug-evaluate");
        Err(vm.throw(vm.create_error(
            vm.intrinsic(&isocov_builtins::EVAL_ERROR_PROTOTYPE),
            Some(message),
            None,
        )))
    })
}

impl Asker {
    fn new(
        client: &Rc<Client>,
        id: RequestId,
        group: Option<String>,
        by_value: Option<bool>,
        awaits: Option<bool>,
    ) -> Self {
        Asker {
            client: client.clone(),
            id,
            group: group.map(Rc::from),
            by_value: by_value == Some(true),
            awaits: awaits == Some(true),
        }
    }

    fn mirror(&self) -> Mirror<'_> {
        Mirror { client: &self.client, group: &self.group }
    }

    /// Runs `produce` and the microtasks that it queues, then replies or waits for its promise.
    fn run(
        self,
        inspector: &Inspector,
        vm: &mut Vm,
        timeout: Option<Duration>,
        produce: impl FnOnce(&mut Vm) -> Result<Value, Problem>,
    ) {
        inspector.run_task(vm, timeout, |vm| {
            let outcome = produce(vm).and_then(|value| {
                let promise = (self.awaits && value.is_object())
                    .then(|| attempt(vm, |vm| Promise::of(vm, value)))
                    .transpose()?;
                // Its rejection is reported to this client, so it is not unhandled.
                promise.inspect(|promise| promise.then(vm, None, None, None));
                Ok((value, promise))
            });
            let terminated = match outcome {
                Err(Problem::Failed(Failure::Terminated(reason))) => Some(reason),
                _ => None,
            };
            let outcome = match inspector.finish_task(vm, terminated) {
                Some(reason) => Err(Problem::Failed(Failure::Terminated(reason))),
                None => outcome,
            };
            match outcome {
                Ok((_, Some(promise))) => {
                    inspector
                        .runtime
                        .awaited
                        .borrow_mut()
                        .push(Awaited { asker: self, promise: Global::new(vm, promise) });
                }
                outcome => self.reply(inspector, vm, outcome.map(|(value, _)| value), "Uncaught"),
            }
            answer_settled(inspector, vm);
        });
    }

    fn reply(
        &self,
        inspector: &Inspector,
        vm: &mut Vm,
        outcome: Result<Value, Problem>,
        heading: &str,
    ) {
        let thrown = |details: ExceptionDetails| Evaluation {
            result: details.exception.clone().unwrap_or_default(),
            exception_details: Some(details),
        };
        let evaluation = match outcome {
            Ok(value) if self.by_value && (value.is_object() || value.as_symbol().is_some()) => {
                to_json(vm, value).map(|json| {
                    let result = isocov_protocol::runtime::RemoteObject {
                        value: Some(json),
                        ..Mirror::type_of(value)
                    };
                    Evaluation { result, exception_details: None }
                })
            }
            Ok(value) => {
                Ok(Evaluation { result: self.mirror().reflect(vm, value), exception_details: None })
            }
            Err(Problem::Refused(error)) => Err(error),
            Err(Problem::Failed(Failure::Terminated(reason))) => Err(terminated(reason)),
            Err(Problem::Syntax(failure)) => {
                Ok(thrown(exceptions::of_syntax(inspector, vm, self.mirror(), &failure)))
            }
            Err(Problem::Failed(Failure::Exception { value, thrown_at })) => {
                let place = exceptions::Place::of(vm, value, thrown_at);
                Ok(thrown(exceptions::of_value(
                    inspector,
                    vm,
                    self.mirror(),
                    heading,
                    value,
                    &place,
                )))
            }
        };
        self.client.answer(self.id, evaluation);
    }
}

/// Sends the replies whose promises have settled.
pub fn answer_settled(inspector: &Inspector, vm: &mut Vm) {
    let is_settled =
        |awaited: &mut Awaited| awaited.promise.get(vm).state() != PromiseState::Pending;
    let settled: Vec<_> =
        inspector.runtime.awaited.borrow_mut().extract_if(.., is_settled).collect();
    for Awaited { asker, promise } in settled {
        let promise = promise.get(vm);
        let outcome = match promise.state() {
            PromiseState::Rejected => Err(Problem::Failed(Failure::Exception {
                value: promise.result(),
                thrown_at: None,
            })),
            _ => Ok(promise.result()),
        };
        asker.reply(inspector, vm, outcome, "Uncaught (in promise)");
    }
}

pub fn evaluate(
    inspector: &Inspector,
    vm: &mut Vm,
    client: &Rc<Client>,
    id: RequestId,
    params: Evaluate,
) {
    let timeout = params
        .timeout
        .and_then(|milliseconds| Duration::try_from_secs_f64(milliseconds.max(0.0) / 1000.0).ok());
    let asker =
        Asker::new(client, id, params.object_group, params.return_by_value, params.await_promise);
    asker.run(inspector, vm, timeout, |vm| {
        check_context(inspector, params.context_id, params.unique_context_id.as_deref())?;
        refuse_side_effects(vm, params.throw_on_side_effect)?;
        run_source(vm, to_source(params.expression))
    });
}

pub fn await_promise(
    inspector: &Inspector,
    vm: &mut Vm,
    client: &Rc<Client>,
    id: RequestId,
    params: AwaitPromise,
) {
    let found = client.handles.borrow().get(vm, &params.promise_object_id);
    let group = found.as_ref().ok().and_then(|(_, group)| group.clone());
    let asker = Asker { group, ..Asker::new(client, id, None, params.return_by_value, Some(true)) };
    asker.run(inspector, vm, None, |_| {
        let promise = found?
            .0
            .downcast::<Promise>()
            .ok_or_else(|| Error::server("Could not find promise with given id"))?;
        Ok(promise.into())
    });
}

pub fn compile_script(
    inspector: &Inspector,
    vm: &mut Vm,
    client: &Client,
    params: CompileScript,
) -> Result<Compilation, Error> {
    require_runtime(client)?;
    check_context(inspector, params.execution_context_id, None)?;
    // A script that is only being checked is announced to nobody.
    inspector.is_muted.set(!params.persist_script);
    let parsed = Script::parse(vm, to_source(params.expression), &params.source_url, Goal::Script);
    inspector.is_muted.set(false);
    let mut compilation = Compilation::default();
    match parsed {
        Ok(script) if params.persist_script => {
            client.compiled.borrow_mut().insert(script.id, Global::new(vm, script));
            compilation.script_id = Some(script.id.to_string());
        }
        Ok(_) => {}
        Err(failure) => {
            compilation.exception_details = Some(exceptions::of_syntax(
                inspector,
                vm,
                Mirror { client, group: &None },
                &failure,
            ));
        }
    }
    Ok(compilation)
}

fn require_runtime(client: &Client) -> Result<(), Error> {
    client
        .has_runtime
        .get()
        .then_some(())
        .ok_or_else(|| Error::server("Runtime agent is not enabled"))
}

pub fn run_script(
    inspector: &Inspector,
    vm: &mut Vm,
    client: &Rc<Client>,
    id: RequestId,
    params: RunScript,
) {
    let asker =
        Asker::new(client, id, params.object_group, params.return_by_value, params.await_promise);
    asker.run(inspector, vm, None, |vm| {
        require_runtime(client)?;
        check_context(inspector, params.execution_context_id, None)?;
        let script =
            params.script_id.parse().ok().and_then(|id| client.compiled.borrow_mut().remove(&id));
        let script = script.ok_or_else(|| Error::server("No script with given id"))?.get(vm);
        attempt(vm, |vm| script.run(vm))
    });
}

pub fn call_function_on(
    inspector: &Inspector,
    vm: &mut Vm,
    client: &Rc<Client>,
    id: RequestId,
    params: CallFunctionOn,
) {
    let has_context = params.execution_context_id.is_some() || params.unique_context_id.is_some();
    let receiver = match (&params.object_id, has_context) {
        (Some(object), false) => client.handles.borrow().get(vm, object),
        (None, true) => check_context(
            inspector,
            params.execution_context_id,
            params.unique_context_id.as_deref(),
        )
        .map(|()| (vm.realm().global().into(), None)),
        _ => Err(Error::invalid_params(
            "Give either objectId, or executionContextId or uniqueContextId",
        )),
    };
    let mut asker =
        Asker::new(client, id, params.object_group, params.return_by_value, params.await_promise);
    asker.group = asker.group.or(receiver.as_ref().ok().and_then(|(_, group)| group.clone()));
    asker.run(inspector, vm, None, |vm| {
        let (receiver, _) = receiver?;
        refuse_side_effects(vm, params.throw_on_side_effect)?;
        let mut arguments = RootedVec::new();
        for argument in params.arguments.unwrap_or_default() {
            let argument = argument_value(vm, client, argument)?;
            arguments.push(vm, argument);
        }
        let declaration = [
            &[u16::from(b'(')],
            &*params.function_declaration.to_utf16(),
            &[b'\n', b')'].map(u16::from),
        ]
        .concat();
        let function = run_source(vm, Source::from_utf16(&declaration))?.as_callable();
        let function = function
            .ok_or_else(|| Error::server("Given expression does not evaluate to a function"))?;
        attempt(vm, |vm| vm.call(function, receiver, &arguments))
    });
}

fn argument_value(vm: &mut Vm, client: &Client, argument: CallArgument) -> Result<Value, Problem> {
    if let Some(id) = argument.object_id {
        return Ok(client.handles.borrow().get(vm, &id)?.0);
    }
    if let Some(json) = argument.value {
        return attempt(vm, |vm| isocov_builtins::json::parse(vm, vm.string(json.get())));
    }
    let Some(text) = argument.unserializable_value else { return Ok(Value::UNDEFINED) };
    let value = match (text.as_str(), text.strip_suffix('n')) {
        ("NaN" | "-0" | "Infinity" | "-Infinity", _) => {
            Some(isocov_vm::parse_number(Chars::Latin1(text.as_bytes())).into())
        }
        (_, Some(digits)) => isocov_vm::parse_bigint(Chars::Latin1(digits.as_bytes()))
            .map(|it| isocov_vm::JsBigInt::new(vm, it).into()),
        _ => None,
    };
    Ok(value.ok_or_else(|| Error::server("Couldn't parse value object in call argument"))?)
}
