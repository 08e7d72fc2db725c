//! Evaluating a linked graph, with its cycles and top-level awaits.

use std::cell::Cell;

use super::{Module, Status};
use crate::{
    Args, Instance, Intrinsic, JsResult, Promise, ResumeMode, RootedVec, Throw, Value, Vm,
};

type Modules = RootedVec<Instance<Module>>;

#[derive(Default)]
struct AsyncEvaluationCount(Cell<u64>);

/// Why a graph cannot be evaluated at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    TopLevelAwait,
    /// Part of it is being evaluated further up the stack.
    Cycle,
}

impl Instance<Module> {
    /// Evaluates a linked module. It fails only by termination.
    ///
    /// <https://tc39.es/ecma262/#sec-moduleevaluation>
    pub fn evaluate(self, vm: &mut Vm) -> JsResult<Instance<Promise>> {
        let root = self.cycle_root.get().unwrap_or(self);
        if let Some(promise) = root.evaluation.get() {
            return Ok(promise);
        }
        let promise = Promise::new(vm);
        root.evaluation.set(vm, Some(promise));
        let evaluated = root.evaluate_graph(vm);
        match vm.catch(evaluated)? {
            Err(error) => promise.reject(vm, error),
            Ok(()) if root.status.get() == Status::Evaluated => {
                promise.resolve(vm, Value::UNDEFINED)?
            }
            Ok(()) => {}
        }
        Ok(promise)
    }

    /// Evaluates a linked module before it returns, and throws what that throws.
    pub fn evaluate_now(self, vm: &mut Vm) -> JsResult<Result<(), Obstacle>> {
        match self.obstacle() {
            Some(obstacle) => Ok(Err(obstacle)),
            None => self.evaluate_graph(vm).map(Ok),
        }
    }

    fn obstacle(self) -> Option<Obstacle> {
        let (mut pending, mut seen) = (vec![self], rustc_hash::FxHashSet::default());
        while let Some(module) = pending.pop() {
            if module.has_top_level_await() {
                return Some(Obstacle::TopLevelAwait);
            }
            if module.status.get() == Status::Evaluating {
                return Some(Obstacle::Cycle);
            }
            if module.script.is_some_and(|script| seen.insert(script.id)) {
                pending.extend(module.each_dependency());
            }
        }
        None
    }

    fn evaluate_graph(self, vm: &mut Vm) -> JsResult<()> {
        let mut stack = Modules::new();
        let evaluated = self.visit(vm, &mut stack);
        if evaluated.is_err() {
            let error = match vm.termination.get() {
                Some(_) => {
                    vm.new_error(Intrinsic::ErrorPrototype, "Evaluation was terminated").into()
                }
                None => vm.held.exception.get(),
            };
            stack.iter().for_each(|module| module.fail(vm, error));
        }
        evaluated
    }

    /// <https://tc39.es/ecma262/#sec-innermoduleevaluation>
    fn visit(self, vm: &mut Vm, stack: &mut Modules) -> JsResult<()> {
        match self.status.get() {
            Status::Unlinked | Status::Linking => return Err(vm.error("The module is not linked")),
            Status::Linked => vm.check_stack()?,
            _ => return self.rethrow(vm),
        }
        let index = stack.len();
        self.status.set(Status::Evaluating);
        self.ancestor_index.set(index);
        stack.push(vm, self);
        for dependency in self.each_dependency() {
            dependency.visit(vm, stack)?;
            self.depend_on(vm, dependency)?;
        }
        if self.pending_dependencies.get() > 0 || self.has_top_level_await() {
            let count = vm.local::<AsyncEvaluationCount>();
            self.async_order.set(Some(count.0.replace(count.0.get() + 1)));
        }
        if self.pending_dependencies.get() == 0 {
            self.execute(vm)?;
        }
        if self.ancestor_index.get() == index {
            for member in &stack[index..] {
                let is_waiting = member.async_order.get().is_some();
                member.status.set(if is_waiting {
                    Status::EvaluatingAsync
                } else {
                    Status::Evaluated
                });
                member.cycle_root.set(vm, Some(self));
            }
            stack.truncate(vm, index);
        }
        Ok(())
    }

    fn depend_on(self, vm: &Vm, dependency: Instance<Module>) -> JsResult<()> {
        if dependency.status.get() == Status::Evaluating {
            self.ancestor_index.update(|own| own.min(dependency.ancestor_index.get()));
        }
        let awaited = dependency.cycle_root.get().unwrap_or(dependency);
        awaited.rethrow(vm)?;
        if awaited.async_order.get().is_some() {
            self.pending_dependencies.update(|count| count + 1);
            awaited.async_parents.borrow_mut(vm).push(self);
        }
        Ok(())
    }

    fn rethrow(self, vm: &Vm) -> Result<(), Throw> {
        if self.has_failed.get() { Err(vm.throw(self.error.get())) } else { Ok(()) }
    }

    fn fail(self, vm: &Vm, error: Value) {
        self.status.set(Status::Evaluated);
        self.async_order.set(None);
        self.has_failed.set(true);
        self.error.set(vm, error);
    }

    /// Runs the body, or starts it if it has a top-level await.
    fn execute(self, vm: &mut Vm) -> JsResult<()> {
        if let Some(evaluator) = self.evaluator {
            vm.call(evaluator, Value::UNDEFINED, &[self.into()])?;
        }
        let Some(body) = self.body.get() else { return Ok(()) };
        self.body.set(vm, None);
        if let Some(promise) = body.promise {
            let fulfilled = vm.native_closure(0, on_fulfilled, &[self.into()]);
            let rejected = vm.native_closure(0, on_rejected, &[self.into()]);
            promise.then(vm, Some(fulfilled), Some(rejected), None);
        }
        body.resume(vm, ResumeMode::Next, Value::UNDEFINED).map(drop)
    }

    fn finish(self, vm: &mut Vm) -> JsResult<()> {
        self.async_order.set(None);
        self.status.set(Status::Evaluated);
        self.evaluation.get().map_or(Ok(()), |promise| promise.resolve(vm, Value::UNDEFINED))
    }

    /// The modules that were waiting only for this one, in the order in which they began to wait.
    ///
    /// <https://tc39.es/ecma262/#sec-gather-available-ancestors>
    fn available_ancestors(self, vm: &Vm) -> Modules {
        let (mut finished, mut available) = (vec![self], Vec::new());
        while let Some(module) = finished.pop() {
            for &parent in module.async_parents.borrow().iter() {
                if parent.cycle_root.get().unwrap_or(parent).has_failed.get()
                    || parent.pending_dependencies.get() == 0
                {
                    continue;
                }
                parent.pending_dependencies.update(|count| count - 1);
                if parent.pending_dependencies.get() == 0 {
                    available.push(parent);
                    finished.extend((!parent.has_top_level_await()).then_some(parent));
                }
            }
        }
        available.sort_by_key(|module| module.async_order.get());
        Modules::collect(vm, available)
    }

    /// <https://tc39.es/ecma262/#sec-async-module-execution-rejected>
    fn reject_with_ancestors(self, vm: &Vm, error: Value) {
        let mut pending = vec![self];
        while let Some(module) = pending.pop() {
            if module.status.get() != Status::Evaluated {
                module.fail(vm, error);
                module.evaluation.get().inspect(|promise| promise.reject(vm, error));
                pending.extend(module.async_parents.borrow().iter().rev());
            }
        }
    }
}

fn captured_module(args: Args) -> Instance<Module> {
    args.captured(0).downcast().expect("the reaction holds its module")
}

/// <https://tc39.es/ecma262/#sec-async-module-execution-fulfilled>
fn on_fulfilled(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let module = captured_module(args);
    if module.status.get() == Status::Evaluated {
        return Ok(Value::UNDEFINED);
    }
    module.finish(vm)?;
    for ancestor in module.available_ancestors(vm) {
        if ancestor.status.get() == Status::Evaluated {
            continue;
        }
        let executed = ancestor.execute(vm);
        match vm.catch(executed)? {
            Err(error) => ancestor.reject_with_ancestors(vm, error),
            Ok(()) if ancestor.has_top_level_await() => {}
            Ok(()) => ancestor.finish(vm)?,
        }
    }
    Ok(Value::UNDEFINED)
}

fn on_rejected(vm: &mut Vm, args: Args) -> JsResult<Value> {
    captured_module(args).reject_with_ancestors(vm, args.get(0));
    Ok(Value::UNDEFINED)
}
