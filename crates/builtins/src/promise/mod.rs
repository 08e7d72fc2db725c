//! <https://tc39.es/ecma262/#sec-promise-objects>

mod combinators;
pub(crate) mod task;

use isocov_vm::{
    Args, Blueprint, Capability, Instance, Intrinsic, JsResult, Member, Object, Promise, Value, Vm,
    atom,
};

use crate::object::require_object;
use combinators::{Combinator, combine};

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "Promise",
    1,
    construct,
    Some(&PROTOTYPE),
    &[
        Member::method("all", 1, |vm, args| combine(vm, args, Combinator::All)),
        Member::method("allSettled", 1, |vm, args| combine(vm, args, Combinator::AllSettled)),
        Member::method("any", 1, |vm, args| combine(vm, args, Combinator::Any)),
        Member::method("resolve", 1, resolve),
        Member::method("withResolvers", 0, with_resolvers),
        Member::method("race", 1, |vm, args| combine(vm, args, Combinator::Race)),
        Member::method("reject", 1, reject),
        Member::method("try", 1, attempt),
        Member::species(),
    ],
);

pub static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::method("then", 2, then),
    Member::method("catch", 1, |vm, args| {
        args.this().invoke(vm, atom::THEN, &[Value::UNDEFINED, args.get(0)])
    }),
    Member::method("finally", 1, finally),
    Member::to_string_tag("Promise"),
]);

/// <https://tc39.es/ecma262/#sec-promise-executor>
fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let new_target = args
        .new_target()
        .ok_or_else(|| vm.type_error("Promise constructor cannot be invoked without 'new'"))?;
    let Some(executor) = args.get(0).as_callable() else {
        return Err(vm.type_error(format!(
            "Promise resolver {} is not a function",
            args.get(0).describe_plainly(vm)
        )));
    };
    let prototype = new_target.prototype_for_instance(vm, Intrinsic::PromisePrototype)?;
    let promise = Promise::with_prototype(vm, prototype);
    promise.resolve_through(vm, executor, Value::UNDEFINED)?;
    Ok(promise.into())
}

/// <https://tc39.es/ecma262/#sec-newpromisecapability>
#[inline]
fn new_capability(vm: &mut Vm, constructor: Value) -> JsResult<Capability> {
    if constructor == vm.intrinsic(Intrinsic::Promise).into() {
        return Ok(Capability::Direct { promise: Promise::new(vm) });
    }
    custom_capability(vm, constructor)
}

fn custom_capability(vm: &mut Vm, constructor: Value) -> JsResult<Capability> {
    let constructor = constructor.to_constructor(vm)?;
    let executor = vm.native_closure(2, keep_resolvers, &[Value::UNDEFINED; 2]);
    let promise = vm.construct(constructor, &[executor.into()])?;
    let kept = |index: usize| executor.as_native()?.captures()[index].get().as_callable();
    match (kept(0), kept(1)) {
        (Some(resolve), Some(reject)) => Ok(Capability::Custom { promise, resolve, reject }),
        _ => Err(vm.type_error("Promise resolve or reject function is not callable")),
    }
}

fn keep_resolvers(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let executor = args.callee().as_native().expect("this is its code");
    if executor.captures().iter().any(|kept| !kept.get().is_undefined()) {
        return Err(
            vm.type_error("Promise executor has already been invoked with non-undefined arguments")
        );
    }
    executor.captures().iter().enumerate().for_each(|(index, kept)| kept.set(vm, args.get(index)));
    Ok(Value::UNDEFINED)
}

/// A new promise and its resolve and reject functions, for when scripts may get hold of those.
fn new_resolvers(vm: &mut Vm, constructor: Value) -> JsResult<(Object, [Object; 2])> {
    Ok(match new_capability(vm, constructor)? {
        Capability::Direct { promise } => (promise.object(), promise.resolving_functions(vm)),
        Capability::Custom { promise, resolve, reject } => (promise, [resolve, reject]),
    })
}

/// <https://tc39.es/ecma262/#sec-promise-resolve>
fn promise_resolve(vm: &mut Vm, constructor: Value, value: Value) -> JsResult<Value> {
    if value.downcast::<Promise>().is_some() && value.get(vm, atom::CONSTRUCTOR)? == constructor {
        return Ok(value);
    }
    let capability = new_capability(vm, constructor)?;
    capability.settle(vm, Ok(value))?;
    Ok(capability.promise().into())
}

fn resolve(vm: &mut Vm, args: Args) -> JsResult<Value> {
    promise_resolve(vm, require_object(vm, args.this(), "PromiseResolve")?.into(), args.get(0))
}

/// <https://tc39.es/ecma262/#sec-promise.reject>
fn reject(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let capability = new_capability(vm, args.this())?;
    capability.settle(vm, Err(args.get(0)))?;
    Ok(capability.promise().into())
}

/// <https://tc39.es/ecma262/#sec-promise.try>
fn attempt(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let capability = new_capability(vm, require_object(vm, args.this(), "Promise.try")?.into())?;
    let result = vm.call(args.get(0), Value::UNDEFINED, args.rest(1));
    capability.settle_with(vm, result)?;
    Ok(capability.promise().into())
}

/// <https://tc39.es/ecma262/#sec-promise.withResolvers>
fn with_resolvers(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (promise, [resolve, reject]) = new_resolvers(vm, args.this())?;
    let result = Object::new(vm);
    result.init(vm, "promise", promise);
    result.init(vm, atom::RESOLVE, resolve);
    result.init(vm, "reject", reject);
    Ok(result.into())
}

/// Whether its species is this realm's `Promise`, and finding that out runs no code.
#[inline]
fn has_intrinsic_species(vm: &Vm, promise: Object) -> bool {
    let intrinsic = vm.intrinsic(Intrinsic::Promise);
    intrinsic.is_pristine(vm) && promise.peek(vm, atom::CONSTRUCTOR) == Some(intrinsic.into())
}

#[inline]
fn species_of(vm: &mut Vm, promise: Object) -> JsResult<Value> {
    let intrinsic = vm.intrinsic(Intrinsic::Promise);
    Ok(if has_intrinsic_species(vm, promise) {
        intrinsic
    } else {
        promise.species_constructor(vm, intrinsic)?
    }
    .into())
}

/// A promise on which calling `then` would do nothing that a script can see, but subscribe.
#[inline]
fn as_plain_promise(vm: &Vm, value: Value) -> Option<Instance<Promise>> {
    let promise = value.downcast::<Promise>()?;
    let method = promise.object().peek(vm, atom::THEN)?.as_object()?.as_native()?;
    (method.runs(then) && has_intrinsic_species(vm, promise.object())).then_some(promise)
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.then>
#[inline(never)]
fn then(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let promise = args.this_instance::<Promise>(vm, "then")?;
    let species = species_of(vm, promise.object())?;
    let derived = new_capability(vm, species)?;
    promise.then(vm, args.get(0).as_callable(), args.get(1).as_callable(), Some(derived));
    Ok(derived.promise().into())
}

/// <https://tc39.es/ecma262/#sec-promise.prototype.finally>
fn finally(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let species = species_of(vm, require_object(vm, args.this(), "Promise.prototype.finally")?)?;
    let callback = args.get(0);
    let handlers = match callback.is_callable() {
        true => [run_finally::<true>, run_finally::<false>]
            .map(|code| vm.native_closure(1, code, &[callback, species]).into()),
        false => [callback; 2],
    };
    args.this().invoke(vm, atom::THEN, &handlers)
}

/// Runs the callback of `finally`, waits for its result, and then restores the first outcome.
fn run_finally<const WAS_FULFILLED: bool>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let result = vm.call(args.captured(0), Value::UNDEFINED, &[])?;
    let promise = promise_resolve(vm, args.captured(1), result)?;
    let restore = |vm: &mut Vm, args: Args| {
        if WAS_FULFILLED { Ok(args.captured(0)) } else { Err(vm.throw(args.captured(0))) }
    };
    promise.invoke(vm, atom::THEN, &[vm.native_closure(0, restore, &[args.get(0)]).into()])
}
