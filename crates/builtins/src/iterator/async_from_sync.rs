//! <https://tc39.es/ecma262/#sec-async-from-sync-iterator-objects>

use isocov_vm::{
    Args, Blueprint, Capability, Class, Instance, IteratorRecord, JsResult, Member, NativeFn,
    Object, Promise, ResumeMode, Value, Vm, atom, traced,
};

use super::{call_optional, unopened};

traced! {
    struct AsyncFromSync {
        sync: IteratorRecord,
    }
}

impl Class for AsyncFromSync {
    const NAME: &'static str = "Async-from-Sync Iterator";
}

static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::method("next", 1, |vm, args| resume(vm, args, ResumeMode::Next)),
    Member::method("return", 1, |vm, args| resume(vm, args, ResumeMode::Return)),
    Member::method("throw", 1, |vm, args| resume(vm, args, ResumeMode::Throw)),
])
.inheriting(&super::ASYNC_PROTOTYPE);

pub(crate) fn create(vm: &Vm, sync: IteratorRecord) -> Object {
    Instance::new(vm, vm.intrinsic(&PROTOTYPE), AsyncFromSync { sync }).object()
}

fn resume(vm: &mut Vm, args: Args, mode: ResumeMode) -> JsResult<Value> {
    let (sync, promise) = (args.this_instance::<AsyncFromSync>(vm, "next")?.sync, Promise::new(vm));
    if let Err(throw) = forward(vm, sync, mode, &args.all()[..args.len().min(1)], promise) {
        promise.settle_with(vm, Err(throw))?;
    }
    Ok(promise.into())
}

/// Calls the method of the sync iterator, and has the promise follow the value that it gives.
///
/// <https://tc39.es/ecma262/#sec-asyncfromsynciteratorcontinuation>
fn forward(
    vm: &mut Vm,
    sync: IteratorRecord,
    mode: ResumeMode,
    argument: &[Value],
    promise: Instance<Promise>,
) -> JsResult<()> {
    let (iterator, is_return) = (Value::from(sync.iterator), matches!(mode, ResumeMode::Return));
    let result = match mode {
        ResumeMode::Next => Some(vm.call(sync.next, iterator, argument)?),
        _ => call_optional(
            vm,
            iterator,
            if is_return { atom::RETURN } else { atom::THROW },
            argument,
        )?,
    };
    let result = match result {
        Some(result) => result.to_iterator_result(vm)?,
        None if is_return => {
            return promise
                .resolve(vm, vm.iterator_result(argument.first().copied().into(), true).into());
        }
        None => {
            sync.close(vm)?;
            return Err(vm.type_error("The iterator does not provide a 'throw' method"));
        }
    };
    let is_done = result.get(vm, atom::DONE)?.to_boolean();
    let value = result.get(vm, atom::VALUE)?;
    let closes = !is_done && !is_return;
    let awaited = Promise::of(vm, value);
    let awaited = if closes { sync.close_on_throw(vm, awaited) } else { awaited }?;
    let wrap: NativeFn =
        |vm, args| Ok(vm.iterator_result(args.get(0), args.captured(0).to_boolean()).into());
    let on_rejected = closes.then(|| vm.native_closure(1, close_and_rethrow, &[iterator]));
    awaited.then(
        vm,
        Some(vm.native_closure(1, wrap, &[is_done.into()])),
        on_rejected,
        Some(Capability::Direct { promise }),
    );
    Ok(())
}

fn close_and_rethrow(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let iterator = args.captured(0).to_object(vm)?;
    unopened(iterator).close_on_throw(vm, Err(vm.throw(args.get(0))))
}
