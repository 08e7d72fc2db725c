//! Instructions for the less common calls, and for how a function starts, suspends and ends.

use isocov_compiler::bytecode::{Constant, ErrorType, Flag, Instruction, Reg, op};
use isocov_compiler::{FunctionId, Goal};
use isocov_heap::Field;

use super::call::not_a;
use super::frame::{Frame, Info, Pc};
use super::{effects, producers};
use crate::coroutine::{ResumePoint, State};
use crate::globals::MISSING_SUPER_CALL;
use crate::object::arguments::{create_arguments, map_arguments};
use crate::{
    Array, Attributes, Closure, Coroutine, CoroutineKind, Instance, Intrinsic, JsResult, Promise,
    Property, Script, Throw, Value, Values, Vm, module,
};

/// Runs `call` with the elements of an array that the function built.
#[inline]
fn with_arguments<R>(array: Value, call: impl FnOnce(&[Value]) -> R) -> R {
    let array = array.as_array().expect("the register holds the arguments");
    call(&array.elements().as_slice()[..array.length() as usize])
}

fn call_spread(vm: &mut Vm, callee: Value, this: Value, arguments: Value) -> JsResult<Value> {
    let callee = callee.as_callable().ok_or_else(|| not_a(vm, "function", callee))?;
    with_arguments(arguments, |arguments| vm.call(callee, this, arguments))
}

/// <https://tc39.es/ecma262/#sec-performeval>
fn call_eval(vm: &mut Vm, frame: Frame, op: op::CallEval) -> JsResult<Value> {
    let (callee, arguments) = (frame.get(op.callee), frame.get(op.arguments));
    if callee != vm.intrinsic(Intrinsic::Eval).into() {
        return call_spread(vm, callee, frame.get(op.this), arguments);
    }
    let code =
        with_arguments(arguments, |arguments| arguments.first().copied().unwrap_or_default());
    let Some(code) = code.as_string() else { return Ok(code) };
    let vector = frame.vector();
    let Constant::EvalSite(site) = vector.constant(op.site) else {
        panic!("the constant is an eval site")
    };
    let script =
        Script::parse_or_throw(vm, code.to_source(vm), "", Goal::DirectEval(site.clone()))?;
    let top_level =
        Closure::new(vm, script.template(vm, FunctionId::TOP_LEVEL), frame.get(op.scope));
    vm.call(top_level, frame.realm().global(), &[])
}

fn derived_result(vm: &Vm, value: Value, this: Value) -> JsResult<Value> {
    /// The constructor has ended by now, so the error belongs to its caller's realm.
    #[cold]
    fn refuse(vm: &Vm, prototype: Intrinsic, message: &str) -> JsResult<Value> {
        let caller = vm.call_sites().nth(1);
        let realm = caller.map_or(Ok(vm.realm()), |site| site.function.function_realm(vm))?;
        Err(vm.throw(vm.create_error(
            realm.intrinsic(vm, prototype),
            Some(vm.string(message)),
            None,
        )))
    }
    if value.is_object() {
        Ok(value)
    } else if !value.is_undefined() {
        refuse(
            vm,
            Intrinsic::TypeErrorPrototype,
            "Derived constructors may only return object or undefined",
        )
    } else {
        this.present()
            .map_or_else(|| refuse(vm, Intrinsic::ReferenceErrorPrototype, MISSING_SUPER_CALL), Ok)
    }
}

fn coroutine_of(frame: Frame) -> Option<Instance<Coroutine>> {
    frame.context(Info::RESUMED)?.downcast()
}

/// The promise that an async function settles. One that never awaited has none yet.
fn promise_of(vm: &Vm, frame: Frame) -> Instance<Promise> {
    coroutine_of(frame).and_then(|coroutine| coroutine.promise).unwrap_or_else(|| Promise::new(vm))
}

producers! { |op, vm, frame|
    CallSpread { slow: call_spread(vm, frame.get(op.callee), frame.get(op.this), frame.get(op.arguments)); }
    ConstructSpread {
        slow: {
            let callee = frame.get(op.callee);
            let constructor = callee.as_constructor().ok_or_else(|| not_a(vm, "constructor", callee))?;
            let new_target = frame.get(op.new_target).to_object(vm)?;
            with_arguments(frame.get(op.arguments), |arguments| vm.construct_for(constructor, arguments, new_target))
        };
    }
    CallEval { slow: call_eval(vm, frame, op); }
    LoadNewTarget { fast: Some(frame.context(Info::CONSTRUCT)); }
    LoadImportMeta { slow: module::import_meta(vm, frame.closure().script()); }
    Import { slow: module::import(vm, frame.closure().script(), frame.get(op.specifier), frame.get(op.options)); }
    DerivedResult { slow: derived_result(vm, frame.get(op.value), frame.get(op.this)); }
    AsyncResolve {
        slow: {
            let promise = promise_of(vm, frame);
            promise.resolve(vm, frame.get(op.src)).map(|()| promise)
        };
    }
    AsyncReject {
        slow: {
            let promise = promise_of(vm, frame);
            promise.reject(vm, frame.get(op.src));
            Ok(promise)
        };
    }
    GetDisposer {
        slow: {
            let resource = frame.get(op.src);
            (!resource.is_nullish()).then(|| vm.dispose_method(resource, { op.is_async } == Flag::Yes)).transpose()
        };
    }
    CreateSuppressedError { slow: Ok(vm.suppressed_error(frame.get(op.error), frame.get(op.suppressed))); }
}

impl Vm {
    /// What disposing throws while `suppressed` is already on its way.
    pub fn suppressed_error(&self, error: Value, suppressed: Value) -> crate::Object {
        let combined = self.new_error(
            Intrinsic::SuppressedErrorPrototype,
            "An error was suppressed during disposal",
        );
        combined.init_property(self, "error", Property::data(error, Attributes::HIDDEN));
        combined.init_property(self, "suppressed", Property::data(suppressed, Attributes::HIDDEN));
        combined
    }
}

effects! { |op, vm, frame|
    CollectArguments {
        slow: {
            let values = frame.arguments();
            let arguments = ({ op.with_arguments } == Flag::Yes).then(|| create_arguments(vm, values, None));
            let surplus = values.get(frame.vector().parameter_count.into()..).unwrap_or_default();
            let rest = ({ op.with_rest } == Flag::Yes).then(|| Array::new(vm, surplus));
            arguments.inspect(|&arguments| frame.set(op.arguments, arguments));
            rest.inspect(|&rest| frame.set(op.rest, rest));
            Ok(())
        };
    }
    MapArguments {
        slow: {
            let vector = frame.vector();
            let Constant::ParameterSlots(slots) = vector.constant(op.slots) else { panic!("the constant lists slots") };
            let plain = frame.get(op.arguments).to_object(vm)?;
            frame.set(op.arguments, map_arguments(vm, plain, frame.get(Reg::CALLEE), frame.get(op.scope), slots));
            Ok(())
        };
    }
    Throw { slow: Err(vm.throw(frame.get(op.src))); }
    Rethrow {
        slow: {
            vm.held.exception.set(frame.get(op.src));
            Err(Throw(()))
        };
    }
    ThrowError {
        slow: {
            let message = frame.vector().string(op.message).to_text(vm);
            Err(match op.error {
                ErrorType::Type => vm.type_error(message),
                ErrorType::Reference => vm.reference_error(message),
                ErrorType::Syntax => vm.syntax_error(message),
            })
        };
    }
    Debugger { fast: Some(()); }
}

/// An instruction that saves its frame and leaves it.
pub(super) trait Suspend: Instruction {
    /// Returns what the caller gets. The frame will go on at `next`.
    fn suspend(self, vm: &mut Vm, frame: Frame, next: Pc) -> JsResult<Value>;
}

#[inline]
fn save(
    vm: &Vm,
    coroutine: Instance<Coroutine>,
    frame: Frame,
    next: Pc,
    live: Reg,
    state: State,
    [sent, mode]: [Option<Reg>; 2],
) {
    let vector = frame.vector();
    let registers = frame.fields(live.0.into());
    match coroutine.registers.get().get(..registers.len()) {
        Some(saved) => Field::copy(vm, saved, registers),
        None => coroutine
            .registers
            .set(vm, Values::copied(vm, registers, vector.register_count.max(live.0).into())),
    }
    coroutine.point.set(ResumePoint { pc: next.offset_in(vector), live: live.0, sent, mode });
    coroutine.state.set(state);
}

impl Suspend for op::StartGenerator {
    fn suspend(self, vm: &mut Vm, frame: Frame, next: Pc) -> JsResult<Value> {
        let closure = frame.closure();
        let (kind, default) = match closure.info().is_async {
            true => (CoroutineKind::AsyncGenerator, Intrinsic::AsyncGeneratorPrototype),
            false => (CoroutineKind::Generator, Intrinsic::GeneratorPrototype),
        };
        let prototype = closure.object().prototype_for_instance(vm, default)?;
        let generator = Coroutine::new(vm, Some(prototype), kind, None);
        save(vm, generator, frame, next, self.live, State::NotStarted, [None; 2]);
        Ok(generator.into())
    }
}

impl Suspend for op::Yield {
    fn suspend(self, vm: &mut Vm, frame: Frame, next: Pc) -> JsResult<Value> {
        let generator = coroutine_of(frame).expect("a generator's body runs only when resumed");
        let state = State::Yielded { is_raw: { self.raw } == Flag::Yes };
        save(vm, generator, frame, next, self.live, state, [Some(self.dst), Some(self.mode)]);
        Ok(frame.get(self.src))
    }
}

impl Suspend for op::Await {
    fn suspend(self, vm: &mut Vm, frame: Frame, next: Pc) -> JsResult<Value> {
        let coroutine = coroutine_of(frame).unwrap_or_else(|| {
            Coroutine::new(vm, None, CoroutineKind::Async, Some(Promise::new(vm)))
        });
        coroutine.await_value(vm, frame.get(self.src))?;
        save(vm, coroutine, frame, next, self.live, State::Awaiting, [Some(self.dst), None]);
        Ok(coroutine.promise.into())
    }
}

/// Calling a module's top level returns an array of its scope and its coroutine.
impl Suspend for op::StartModule {
    fn suspend(self, vm: &mut Vm, frame: Frame, next: Pc) -> JsResult<Value> {
        let promise = frame.closure().info().is_async.then(|| Promise::new(vm));
        let body = Coroutine::new(vm, None, CoroutineKind::Async, promise);
        save(vm, body, frame, next, self.live, State::NotStarted, [None; 2]);
        Ok(Array::new(vm, &[frame.get(self.scope), body.into()]).into())
    }
}
