//! `Promise.all`, `allSettled`, `any` and `race`.

use std::cell::Cell;

use isocov_vm::{
    Args, Array, Class, Instance, Intrinsic, JsResult, NativeFn, Object, RootedVec, Traced, Value,
    Vm, atom, traced, untraced,
};

use super::{as_plain_promise, new_resolvers};
use crate::error::new_aggregate;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

untraced!(Combinator);

traced! {
    struct Combination {
        combinator: Combinator,
        resolve: Object,
        reject: Object,
        /// A hole for each element that has not reported yet.
        outcomes: Traced<RootedVec>,
        /// The number of holes, and one more until the iteration has ended.
        awaited: Cell<usize>,
    }
}

impl Class for Combination {
    const NAME: &'static str = "PromiseCombination";
}

/// <https://tc39.es/ecma262/#sec-promise.all>
pub(super) fn combine(vm: &mut Vm, args: Args, combinator: Combinator) -> JsResult<Value> {
    let (promise, [resolve, reject]) = new_resolvers(vm, args.this())?;
    let combination = Combination {
        combinator,
        resolve,
        reject,
        outcomes: Traced::default(),
        awaited: Cell::new(1),
    };
    let subscribed =
        subscribe_all(vm, Instance::new(vm, None, combination), args.this(), args.get(0));
    if let Err(reason) = vm.catch(subscribed)? {
        vm.call(reject, Value::UNDEFINED, &[reason])?;
    }
    Ok(promise.into())
}

/// <https://tc39.es/ecma262/#sec-performpromiseall>
fn subscribe_all(
    vm: &mut Vm,
    combination: Instance<Combination>,
    constructor: Value,
    iterable: Value,
) -> JsResult<()> {
    let to_promise = constructor.get(vm, atom::RESOLVE)?.to_callable(vm)?;
    // The intrinsic resolving functions never throw, so nobody would look at a derived promise.
    let is_intrinsic = constructor == vm.intrinsic(Intrinsic::Promise).into();
    vm.iterate(iterable, |vm, element| {
        let promise = vm.call(to_promise, constructor, &[element])?;
        let [on_fulfilled, on_rejected] = next_handlers(vm, combination);
        match as_plain_promise(vm, promise).filter(|_| is_intrinsic) {
            Some(promise) => promise.then(vm, Some(on_fulfilled), Some(on_rejected), None),
            None => {
                _ = promise.invoke(vm, atom::THEN, &[on_fulfilled.into(), on_rejected.into()])?
            }
        }
        Ok(())
    })?;
    match (combination.combinator, combination.count_down(vm)) {
        (Combinator::Race, _) | (_, None) => Ok(()),
        (Combinator::Any, Some(error)) => Err(vm.throw(error)),
        (_, Some(list)) => vm.call(combination.resolve, Value::UNDEFINED, &[list]).map(drop),
    }
}

fn next_handlers(vm: &Vm, combination: Instance<Combination>) -> [Object; 2] {
    let (resolve, reject) = (combination.resolve, combination.reject);
    if combination.combinator == Combinator::Race {
        return [resolve, reject];
    }
    let mut outcomes = combination.outcomes.borrow_mut(vm);
    let captures = [combination.into(), outcomes.len().into()];
    outcomes.push(vm, Value::HOLE);
    combination.awaited.update(|count| count + 1);
    let handler = |code: NativeFn| vm.native_closure(1, code, &captures);
    match combination.combinator {
        Combinator::AllSettled => [
            handler(|vm, args| report(vm, args, settlement(vm, "fulfilled", "value", args.get(0)))),
            handler(|vm, args| report(vm, args, settlement(vm, "rejected", "reason", args.get(0)))),
        ],
        Combinator::Any => [resolve, handler(|vm, args| report(vm, args, args.get(0)))],
        _ => [handler(|vm, args| report(vm, args, args.get(0))), reject],
    }
}

fn settlement(vm: &Vm, status: &str, key: &str, value: Value) -> Value {
    let object = Object::new(vm);
    object.init(vm, "status", vm.string(status));
    object.init(vm, key, value);
    object.into()
}

/// Records the first outcome of one element, and settles the whole after the last.
fn report(vm: &mut Vm, args: Args, outcome: Value) -> JsResult<Value> {
    let combination =
        args.captured(0).downcast::<Combination>().expect("a handler captures its combination");
    let index = args.captured(1).as_int().expect("a handler captures its index") as usize;
    if !combination.outcomes.borrow()[index].is_hole() {
        return Ok(Value::UNDEFINED);
    }
    combination.outcomes.borrow_mut(vm).set(vm, index, outcome);
    let settle = if combination.combinator == Combinator::Any {
        combination.reject
    } else {
        combination.resolve
    };
    combination
        .count_down(vm)
        .map_or(Ok(Value::UNDEFINED), |result| vm.call(settle, Value::UNDEFINED, &[result]))
}

impl Combination {
    /// The result, if nothing else is awaited.
    fn count_down(&self, vm: &Vm) -> Option<Value> {
        self.awaited.update(|count| count - 1);
        let list = (self.awaited.get() == 0).then(|| Array::new(vm, &self.outcomes.borrow()))?;
        Some(if self.combinator == Combinator::Any {
            new_aggregate(vm, "All promises were rejected", list)
        } else {
            list.into()
        })
    }
}
