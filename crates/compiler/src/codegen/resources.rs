//! `using` and `await using`. All resources of a scope share one `finally`.

use oxc_ast::ast::*;

use super::control::THROWN;
use super::*;

#[derive(Clone, Copy)]
pub(super) struct Resource {
    value: Reg,
    /// The hole until the declaration has run.
    disposer: Reg,
    is_async: bool,
}

/// Disposal suspends at least once if an `await using` has run, even on `null`.
const NO_AWAIT_NEEDED: i32 = 0;
const AWAIT_NEEDED: i32 = 1;
const HAS_AWAITED: i32 = 2;

impl<'a> Generator<'a> {
    /// Emits `body`, and disposes of the resources among `declarations` when it is left.
    pub(super) fn with_resources(
        &mut self,
        declarations: impl Iterator<Item = &'a VariableDeclaration<'a>>,
        body: impl FnOnce(&mut Self),
    ) {
        self.with_temps(|this| {
            let mut resources = Vec::new();
            for declaration in declarations.filter(|it| it.kind.is_using()) {
                for declarator in &declaration.declarations {
                    let (value, disposer) = (this.temp(), this.load_temp(Opcode::LoadHole));
                    let resource =
                        Resource { value, disposer, is_async: declaration.kind.is_await() };
                    this.resources.insert(declarator.span.start, resource);
                    resources.push(resource);
                }
            }
            if resources.is_empty() {
                return body(this);
            }
            this.try_finally(body, |this, reason, error| this.dispose(&resources, reason, error));
        });
    }

    /// Registers the value of a declarator, if it declares a resource.
    pub(super) fn acquire(&mut self, declarator: &VariableDeclarator, src: Reg) {
        let Some(&Resource { value, disposer, is_async }) =
            self.resources.get(&declarator.span.start)
        else {
            return;
        };
        self.site_of(declarator.span);
        self.copy(value, src);
        self.emit(op::GetDisposer { dst: disposer, src, is_async: flag(is_async) });
    }

    /// <https://tc39.es/proposal-explicit-resource-management/#sec-disposeresources>
    fn dispose(&mut self, resources: &[Resource], reason: Reg, error: Reg) {
        let (state, result) = (self.temp(), self.temp());
        let has_async = resources.iter().any(|it| it.is_async);
        let await_if_needed = |this: &mut Self| {
            if has_async {
                let skip = this.code.label();
                this.jump_if_int(state, AWAIT_NEEDED, false, skip);
                this.emit(op::LoadUndefined { dst: result });
                this.await_value(result, result);
                this.emit(op::LoadInt { dst: state, value: NO_AWAIT_NEEDED });
                this.code.bind(skip);
            }
        };
        self.emit(op::LoadInt { dst: state, value: NO_AWAIT_NEEDED });
        for &Resource { value, disposer, is_async } in resources.iter().rev() {
            let next = self.code.label();
            self.jump_if(Opcode::JumpIfHole, disposer, next);
            self.unless(Opcode::JumpIfNotUndefined, disposer, |this| {
                if is_async {
                    this.jump_if_int(state, HAS_AWAITED, true, next);
                    this.emit(op::LoadInt { dst: state, value: AWAIT_NEEDED });
                }
                this.code.jump(next);
            });
            if !is_async {
                await_if_needed(self);
            }
            let guarded = self.guard(|this| {
                this.call_registers(result, disposer, Some(value), &[]);
                if is_async {
                    this.emit(op::LoadInt { dst: state, value: HAS_AWAITED });
                    this.await_value(result, result);
                }
            });
            self.code.jump(next);

            let first_error = self.code.label();
            self.code.catch(guarded, result);
            self.jump_if_int(reason, THROWN, false, first_error);
            self.emit(op::CreateSuppressedError { dst: result, error: result, suppressed: error });
            self.code.bind(first_error);
            self.copy(error, result);
            self.emit(op::LoadInt { dst: reason, value: THROWN });
            self.code.bind(next);
        }
        await_if_needed(self);
    }
}
