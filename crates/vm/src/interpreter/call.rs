//! Entering and leaving frames.

use isocov_compiler::bytecode::{Reg, ResumeMode};
use isocov_heap::Space;

use super::dispatch::run;
use super::frame::{Args, Frame, Info, Pc};
use crate::feedback::FeedbackVector;
use crate::function::PROTOTYPE_SLOT;
use crate::layout::Kind;
use crate::shape::{Flags, Room, Shape};
use crate::{
    CallSite, Closure, Coroutine, Instance, Intrinsic, JsResult, Object, Throw, Value, Vm,
};

#[inline(always)]
fn begin(frame: Frame, closure: Closure, vector: FeedbackVector, count: usize) -> Pc {
    vector.calls.set(vector.calls.get().wrapping_add(1));
    frame.set(Reg::SCOPE, closure.scope);
    frame.pad_arguments(count, vector.parameter_count.into());
    Pc::new(vector, 0)
}

/// Starts a linked frame whose callee is a closure, unless something needs attention first.
#[inline(always)]
pub(super) fn try_enter(vm: &Vm, frame: Frame, closure: Closure, count: usize) -> Option<Pc> {
    let vector = closure.vector.get()?;
    let is_ready = vector.calls.get() != 0
        && vm.stack.has_room(frame, vector.register_count.into())
        && !vm.is_interrupted();
    is_ready.then(|| begin(frame, closure, vector, count))
}

/// As `try_enter`, in any case. If it fails, the function has not been called.
#[inline(never)]
pub(super) fn enter(vm: &mut Vm, frame: Frame) -> JsResult<Pc> {
    vm.stack.set_position((Some(frame), Pc::NONE));
    vm.poll()?;
    let closure = frame.closure();
    let vector = closure.ensure_vector(vm)?;
    make_room(vm, frame, vector)?;
    vm.note_counting(vector);
    Ok(begin(frame, closure, vector, frame.info().argument_count()))
}

#[inline(always)]
fn make_room(vm: &Vm, frame: Frame, vector: FeedbackVector) -> JsResult<()> {
    let registers = vector.register_count.into();
    if vm.stack.has_room(frame, registers) || vm.stack.grow(frame, registers) {
        Ok(())
    } else {
        Err(vm.stack_overflow())
    }
}

/// Runs a linked frame whose callee is a native function or a callable exotic object.
#[inline(always)]
pub(super) fn call_foreign(vm: &mut Vm, frame: Frame, callee: Object) -> JsResult<Value> {
    vm.stack.set_position((Some(frame), Pc::NONE));
    match callee.as_native() {
        Some(native) => (native.code)(vm, Args(frame)),
        None => call_exotic(vm, frame, callee),
    }
}

#[inline(never)]
fn call_exotic(vm: &mut Vm, frame: Frame, callee: Object) -> JsResult<Value> {
    if let Some(class) = callee.as_closure() {
        let name = &class.info().name;
        return Err(
            vm.type_error(format!("Class constructor {name} cannot be invoked without 'new'"))
        );
    }
    callee.exotic().expect("it is callable").call(vm, Args(frame))
}

/// The error of calling or constructing what cannot be.
#[cold]
pub(super) fn not_a(vm: &Vm, what: &str, callee: Value) -> Throw {
    let subject = vm.current_subject().unwrap_or_else(|| callee.describe(vm));
    vm.type_error(format!("{subject} is not a {what}"))
}

/// The `this` that a closure is constructed with.
///
/// <https://tc39.es/ecma262/#sec-ordinarycreatefromconstructor>
#[inline]
pub(super) fn create_receiver(vm: &mut Vm, callee: Closure, new_target: Object) -> JsResult<Value> {
    if callee.template.is_derived {
        return Ok(Value::HOLE);
    }
    let vector = new_target.as_closure().and_then(|closure| closure.vector.get());
    let is_current = |shape: &Shape| {
        !new_target.shape(vm).has(Flags::UNFURNISHED)
            && new_target.field(PROTOTYPE_SLOT).get() == shape.prototype.into()
    };
    let shape = match vector.and_then(|vector| vector.instance_shape.get()).filter(is_current) {
        Some(shape) => shape,
        None => {
            let prototype = new_target.prototype_for_instance(vm, Intrinsic::ObjectPrototype)?;
            let shape = Shape::root(vm, Some(prototype), Kind::Object, Room::Learned);
            vector.inspect(|vector| vector.instance_shape.set(vm, Some(shape)));
            shape
        }
    };
    shape.note_construction();
    Ok(Object::with_shape(vm, Space::Young, shape, &[]).into())
}

/// Finds the handler for the pending exception. `None` if it leaves the nearest entry frame.
#[inline(never)]
pub(super) fn unwind(vm: &Vm, mut frame: Frame, mut pc: Pc) -> Option<(Frame, Pc)> {
    loop {
        let vector = frame.vector();
        let offset = pc.offset_in(vector);
        vector.note_departure(offset, 1);
        if vm.held.thrown_at.get().is_none() {
            let function = frame.closure().object();
            vm.held.thrown_at.set(Some(CallSite::at(function, offset)));
        }
        if let Some(handler) =
            vector.bytecode.handler_at(offset).filter(|_| vm.termination.get().is_none())
        {
            return Some((frame, Pc::new(vector, handler)));
        }
        if frame.info().has(Info::ENTRY) {
            return None;
        }
        (frame, pc) = frame.return_address();
        pc = pc.unsaved();
    }
}

impl Vm {
    /// Gives `body` a new entry frame with room for `count` arguments.
    #[inline(always)]
    fn with_frame(
        &mut self,
        count: usize,
        flags: u64,
        body: impl FnOnce(&mut Vm, Frame) -> JsResult<Value>,
    ) -> JsResult<Value> {
        self.check_stack()?;
        let position = self.stack.position();
        let frame = self.stack.next_frame(count).ok_or_else(|| self.stack_overflow())?;
        frame.link(position.0, position.1, Info::new(count, Reg(0), flags | Info::ENTRY));
        let result = body(self, frame);
        self.stack.set_position(position);
        result
    }

    #[inline(always)]
    fn invoke(
        &mut self,
        callee: Object,
        this: Value,
        arguments: &[Value],
        new_target: Option<Object>,
    ) -> JsResult<Value> {
        let flags = if new_target.is_some() { Info::CONSTRUCT } else { 0 };
        self.with_frame(arguments.len(), flags, |vm, frame| {
            frame.set_run(Reg::CALLEE, [callee.into(), this]);
            frame.set_run(Reg::FIRST_ARGUMENT, arguments.iter().copied());
            new_target.inspect(|&new_target| frame.set_context(new_target));
            match callee
                .as_closure()
                .filter(|_| new_target.is_some() || callee.kind() == Kind::Closure)
            {
                Some(closure) => {
                    let pc = try_enter(vm, frame, closure, arguments.len())
                        .map_or_else(|| enter(vm, frame), Ok)?;
                    run(vm, frame, pc)
                }
                None => call_foreign(vm, frame, callee),
            }
        })
    }

    /// <https://tc39.es/ecma262/#sec-call>
    #[inline(always)]
    pub fn call(
        &mut self,
        callee: impl Into<Value>,
        this: impl Into<Value>,
        arguments: &[Value],
    ) -> JsResult<Value> {
        self.call_value(callee.into(), this.into(), arguments)
    }

    fn call_value(&mut self, callee: Value, this: Value, arguments: &[Value]) -> JsResult<Value> {
        self.invoke(callee.to_callable(self)?, this, arguments, None)
    }

    /// `new constructor(...arguments)`
    pub fn construct(&mut self, constructor: Object, arguments: &[Value]) -> JsResult<Object> {
        self.construct_for(constructor, arguments, constructor)
    }

    /// `new_target` must be a constructor.
    ///
    /// <https://tc39.es/ecma262/#sec-construct>
    pub fn construct_for(
        &mut self,
        constructor: Object,
        arguments: &[Value],
        new_target: Object,
    ) -> JsResult<Object> {
        Value::from(constructor).to_constructor(self)?;
        let this = constructor
            .as_closure()
            .map(|closure| create_receiver(self, closure, new_target))
            .transpose()?;
        self.invoke(constructor, this.into(), arguments, Some(new_target))?.to_object(self)
    }

    /// Puts a suspended frame back on the stack and runs it.
    pub(crate) fn resume_frame(
        &mut self,
        coroutine: Instance<Coroutine>,
        mode: ResumeMode,
        value: Value,
    ) -> JsResult<Value> {
        self.with_frame(0, Info::RESUMED, |vm, frame| {
            let (point, registers) = (coroutine.point.get(), coroutine.registers.get());
            frame.set(Reg::CALLEE, registers[0].get());
            let vector = frame.vector();
            make_room(vm, frame, vector)?;
            frame.set_run(Reg::CALLEE, registers.as_slice()[..point.live.into()].iter().copied());
            frame.set_context(coroutine.object());
            vm.note_counting(vector);
            let pc = Pc::new(vector, point.pc);
            if let Some(register) = point.mode {
                frame.set(register, mode as u16);
            } else if mode == ResumeMode::Throw {
                let throw = vm.throw(value);
                let (frame, pc) = unwind(vm, frame, pc.unsaved()).ok_or(throw)?;
                return run(vm, frame, pc);
            }
            point.sent.inspect(|&register| frame.set(register, value));
            pc.count_preceding();
            run(vm, frame, pc)
        })
    }
}
