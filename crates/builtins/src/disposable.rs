//! `DisposableStack` and `AsyncDisposableStack`.
//!
//! <https://tc39.es/proposal-explicit-resource-management/#sec-disposablestack-objects>

use std::cell::Cell;

use isocov_vm::{
    Args, Blueprint, Class, Field, Instance, JsResult, Member, RootedVec, Trace, Traced, Tracer,
    Value, Vm, atom, traced,
};

use crate::error::new_suppressed;
use crate::promise::task::{AsyncTask, Step, spawn};

struct Stack<const IS_ASYNC: bool> {
    /// Each resource and then its method. `None` once the stack has been disposed of.
    resources: Traced<Option<RootedVec>>,
}

impl<const IS_ASYNC: bool> Trace for Stack<IS_ASYNC> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.resources.trace(tracer);
    }
}

impl<const IS_ASYNC: bool> Class for Stack<IS_ASYNC> {
    const NAME: &'static str = if IS_ASYNC { "AsyncDisposableStack" } else { "DisposableStack" };
}

macro_rules! stack_class {
    ($is_async:literal, $constructor:ident, $prototype:ident, $dispose:ident, $name:literal, $symbol:ident, $code:ident) => {
        pub static $constructor: Blueprint = Blueprint::constructor(
            Stack::<$is_async>::NAME,
            0,
            Stack::<$is_async>::construct,
            Some(&$prototype),
            &[],
        );

        static $dispose: Blueprint = Blueprint::function($name, 0, $code);

        static $prototype: Blueprint = Blueprint::object(&[
            Member::constructor(&$constructor),
            Member::method("use", 1, Stack::<$is_async>::use_resource),
            Member::object($name, &$dispose),
            Member::method("adopt", 2, Stack::<$is_async>::adopt),
            Member::method("defer", 1, Stack::<$is_async>::defer),
            Member::method("move", 0, Stack::<$is_async>::move_resources),
            Member::getter("disposed", Stack::<$is_async>::is_disposed),
            Member::to_string_tag(Stack::<$is_async>::NAME),
            Member::object("", &$dispose).under(|| atom::$symbol),
        ]);
    };
}

stack_class!(false, CONSTRUCTOR, PROTOTYPE, DISPOSE, "dispose", SYMBOL_DISPOSE, dispose);
stack_class!(
    true,
    ASYNC_CONSTRUCTOR,
    ASYNC_PROTOTYPE,
    DISPOSE_ASYNC,
    "disposeAsync",
    SYMBOL_ASYNC_DISPOSE,
    dispose_async
);

impl<const IS_ASYNC: bool> Stack<IS_ASYNC> {
    fn prototype() -> &'static Blueprint {
        if IS_ASYNC { &ASYNC_PROTOTYPE } else { &PROTOTYPE }
    }

    fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
        let prototype =
            args.require_new(vm, Self::NAME)?.prototype_for_instance(vm, Self::prototype())?;
        Ok(Instance::new(vm, prototype, Self { resources: Traced::new(Some(RootedVec::new())) })
            .into())
    }

    fn is_disposed(vm: &mut Vm, args: Args) -> JsResult<Value> {
        Ok(args.this_instance::<Self>(vm, "disposed")?.resources.borrow().is_none().into())
    }

    /// The receiver, unless it has been disposed of.
    fn pending(vm: &Vm, args: Args, method: &str) -> JsResult<Instance<Self>> {
        let (stack, name) = (args.this_instance::<Self>(vm, method)?, Self::NAME);
        if stack.resources.borrow().is_none() {
            return Err(vm.reference_error(format!(
                "Cannot call {name}.prototype.{method} on an already-disposed {name}"
            )));
        }
        Ok(stack)
    }

    fn add(&self, vm: &Vm, resource: Value, method: impl Into<Value>) {
        if let Some(resources) = &mut *self.resources.borrow_mut(vm) {
            resources.extend(vm, [resource, method.into()]);
        }
    }

    fn use_resource(vm: &mut Vm, args: Args) -> JsResult<Value> {
        let (stack, resource) = (Self::pending(vm, args, "use")?, args.get(0));
        let method =
            (!resource.is_nullish()).then(|| vm.dispose_method(resource, IS_ASYNC)).transpose()?;
        stack.add(vm, resource, method);
        Ok(resource)
    }

    fn adopt(vm: &mut Vm, args: Args) -> JsResult<Value> {
        let stack = Self::pending(vm, args, "adopt")?;
        let captures = [to_callback(vm, args.get(1))?.into(), args.get(0)];
        let release = |vm: &mut Vm, args: Args| {
            vm.call(args.captured(0), Value::UNDEFINED, &[args.captured(1)])
        };
        stack.add(vm, Value::UNDEFINED, vm.native_closure(0, release, &captures));
        Ok(args.get(0))
    }

    fn defer(vm: &mut Vm, args: Args) -> JsResult<Value> {
        Self::pending(vm, args, "defer")?.add(vm, Value::UNDEFINED, to_callback(vm, args.get(0))?);
        Ok(Value::UNDEFINED)
    }

    fn move_resources(vm: &mut Vm, args: Args) -> JsResult<Value> {
        let resources =
            Traced::new(Self::pending(vm, args, "move")?.resources.borrow_mut(vm).take());
        Ok(Instance::new(vm, vm.intrinsic(Self::prototype()), Self { resources }).into())
    }

    fn start_disposal(&self, vm: &Vm) -> Disposal {
        let resources = self.resources.borrow_mut(vm).take().unwrap_or_default();
        let (left, failure) = (Cell::new(resources.len()), Field::new(Value::HOLE));
        Disposal {
            resources,
            left,
            failure,
            needs_await: Cell::new(false),
            has_awaited: Cell::new(false),
        }
    }
}

traced! {
    /// <https://tc39.es/proposal-explicit-resource-management/#sec-disposeresources>
    struct Disposal {
        resources: RootedVec,
        left: Cell<usize>,
        /// A hole until something throws.
        failure: Field<Value>,
        needs_await: Cell<bool>,
        has_awaited: Cell<bool>,
    }
}

impl Class for Disposal {
    const NAME: &'static str = "Disposal";
}

impl Disposal {
    fn record(&self, vm: &Vm, exception: Value) {
        let earlier = self.failure.get().present();
        self.failure
            .set(vm, earlier.map_or(exception, |earlier| new_suppressed(vm, exception, earlier)));
    }

    /// Disposes of resources until a method returns, and gives its result.
    fn next_result(&self, vm: &mut Vm) -> JsResult<Option<Value>> {
        while let [.., resource, method] = self.resources[..self.left.get()] {
            self.left.update(|left| left - 2);
            if method.is_undefined() {
                self.needs_await.set(true);
                continue;
            }
            let result = vm.call(method, resource, &[]);
            match vm.catch(result)? {
                Ok(result) => return Ok(Some(result)),
                Err(exception) => self.record(vm, exception),
            }
        }
        Ok(None)
    }

    fn finish(&self, vm: &Vm) -> JsResult<Value> {
        self.failure
            .get()
            .present()
            .map_or(Ok(Value::UNDEFINED), |exception| Err(vm.throw(exception)))
    }
}

impl AsyncTask for Disposal {
    fn resume(&self, vm: &mut Vm, awaited: Result<Value, Value>) -> JsResult<Step> {
        if let Err(exception) = awaited {
            self.record(vm, exception);
        }
        let result = self.next_result(vm)?;
        if result.is_none() && (self.has_awaited.get() || !self.needs_await.get()) {
            return self.finish(vm).map(Step::Return);
        }
        self.has_awaited.set(true);
        Ok(Step::Await(result.into()))
    }
}

fn dispose(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let disposal = args.this_instance::<Stack<false>>(vm, "dispose")?.start_disposal(vm);
    let disposal = Instance::new(vm, None, disposal);
    while disposal.next_result(vm)?.is_some() {}
    disposal.finish(vm)
}

fn dispose_async(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let disposal =
        args.this_instance::<Stack<true>>(vm, "disposeAsync").map(|stack| stack.start_disposal(vm));
    spawn(vm, disposal)
}

fn to_callback(vm: &Vm, value: Value) -> JsResult<isocov_vm::Object> {
    value
        .as_callable()
        .ok_or_else(|| vm.type_error(format!("{} is not a function", value.describe_plainly(vm))))
}
