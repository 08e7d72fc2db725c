//! Leaving statements early: `break`, `continue`, `return`, and the cleanup on their way.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::emitter::Guarded;
use super::fold::Known;
use super::*;
use crate::FunctionKind;
use crate::scope::scope_of;
use crate::syntax::nesting::recurse;

/// Why a `finally` was entered. Each early exit has a number above these.
const FINISHED: i32 = 0;
pub(super) const THROWN: i32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Jump {
    Break,
    Continue,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    /// To the label of the control at `depth`.
    Jump {
        depth: usize,
        label: Label,
    },
    Return,
}

pub(super) enum Control<'a> {
    /// A loop or `switch` is also the target of a jump without a label. Others have `names`.
    Target {
        jump: Jump,
        names: Vec<&'a str>,
        takes_unnamed: bool,
        label: Label,
    },
    Cleanup(Cleanup),
}

/// Collects the exits that must pass through some code first. That code is emitted afterwards,
/// outside the range of any handler within.
pub(super) struct Cleanup {
    /// The value that is being returned or thrown.
    pub value: Reg,
    exits: Vec<(Exit, Label)>,
}

/// Code that has been emitted, with all the ways out of it other than its end.
pub(super) struct Protected {
    cleanup: Cleanup,
    guarded: Guarded,
}

impl<'a> Generator<'a> {
    /// Emits `body`, inside which `jump` can go to `label`.
    pub(super) fn with_target(
        &mut self,
        jump: Jump,
        names: Vec<&'a str>,
        label: Label,
        body: impl FnOnce(&mut Self),
    ) {
        let takes_unnamed = names.is_empty() || jump == Jump::Continue;
        self.controls.push(Control::Target { jump, names, takes_unnamed, label });
        body(self);
        self.controls.pop();
    }

    /// Emits `body`, which `break` can leave: by one of `names`, or if there are none, without.
    pub(super) fn breakable(&mut self, names: Vec<&'a str>, body: impl FnOnce(&mut Self, Label)) {
        let done = self.code.label();
        self.with_target(Jump::Break, names, done, |this| body(this, done));
        self.code.bind(done);
    }

    pub(super) fn jump_statement(&mut self, wanted: Jump, name: Option<&LabelIdentifier>) {
        let exit = self.controls.iter().enumerate().rev().find_map(|(depth, control)| {
            let Control::Target { jump, names, takes_unnamed, label } = control else {
                return None;
            };
            let matches = name.map_or(*takes_unnamed, |it| names.contains(&it.name.as_str()));
            (*jump == wanted && matches).then_some(Exit::Jump { depth, label: *label })
        });
        self.leave(exit.expect("a jump without a target is an early error"), None);
    }

    /// Returns `value`, or `undefined`.
    pub(super) fn return_value(&mut self, value: Option<Reg>) {
        self.leave(Exit::Return, value);
    }

    pub(super) fn return_expression(&mut self, expression: &'a Expression<'a>) {
        let awaits = self.info.is_async && self.info.is_generator;
        match expression.without_parentheses() {
            Expression::ConditionalExpression(it) => {
                recurse(|| self.conditional(it, Self::return_expression))
            }
            _ if !awaits && matches!(self.fold(expression), Some(Known::Undefined)) => {
                self.return_value(None)
            }
            _ => self.with_temps(|this| {
                let mut value = this.value(expression);
                if awaits {
                    let src = std::mem::replace(&mut value, this.temp());
                    this.await_value(value, src);
                }
                this.return_value(Some(value));
            }),
        }
    }

    fn leave(&mut self, exit: Exit, value: Option<Reg>) {
        if !self.code.is_reachable() {
            return;
        }
        let depth = match exit {
            Exit::Jump { depth, .. } => depth,
            Exit::Return => 0,
        };
        let cleanup = self.controls[depth..].iter_mut().rev().find_map(|control| match control {
            Control::Cleanup(cleanup) => Some(cleanup),
            Control::Target { .. } => None,
        });
        let Some(cleanup) = cleanup else {
            return match exit {
                Exit::Jump { label, .. } => self.code.jump(label),
                Exit::Return => self.with_temps(|this| this.leave_function(value)),
            };
        };
        let known = cleanup.exits.iter().find(|(other, _)| *other == exit).map(|(_, label)| *label);
        let label = known.unwrap_or_else(|| {
            let label = self.code.label();
            cleanup.exits.push((exit, label));
            label
        });
        let dst = cleanup.value;
        match (exit, value) {
            (Exit::Return, Some(src)) => self.copy(dst, src),
            (Exit::Return, None) => self.emit(op::LoadUndefined { dst }),
            (Exit::Jump { .. }, _) => {}
        }
        self.code.jump(label);
    }

    fn leave_function(&mut self, value: Option<Reg>) {
        let is_derived = self.info.kind == FunctionKind::DerivedConstructor;
        if !is_derived && !self.settles_promise() {
            return match value {
                Some(src) => self.code.stop(op::Return { src }),
                None => self.code.stop(op::ReturnUndefined {}),
            };
        }
        let (dst, src) =
            (self.temp(), value.unwrap_or_else(|| self.load_temp(Opcode::LoadUndefined)));
        if is_derived {
            let binding = self.tree.find(self.function.scope, Name::THIS);
            let this = self.peek_binding(binding.expect("a constructor has `this`"));
            self.emit(op::DerivedResult { dst, value: src, this });
        } else {
            self.emit(op::AsyncResolve { dst, src });
        }
        self.code.stop(op::Return { src: dst });
    }

    /// Allocates a register, which the caller frees once it has dealt with the result.
    pub(super) fn protect(&mut self, body: impl FnOnce(&mut Self)) -> Protected {
        let value = self.temp();
        self.controls.push(Control::Cleanup(Cleanup { value, exits: Vec::new() }));
        let guarded = self.guard(body);
        let Some(Control::Cleanup(cleanup)) = self.controls.pop() else {
            unreachable!("controls nest");
        };
        Protected { cleanup, guarded }
    }

    pub(super) fn guard(&mut self, body: impl FnOnce(&mut Self)) -> Guarded {
        let guarded = self.code.begin_guard();
        self.with_temps(body);
        self.code.end_guard(guarded)
    }

    /// Emits each early exit from protected code: `cleanup`, then the rest of its way.
    pub(super) fn finish_exits(
        &mut self,
        protected: &Protected,
        mut cleanup: impl FnMut(&mut Self),
    ) {
        for &(exit, label) in &protected.cleanup.exits {
            self.code.bind(label);
            cleanup(self);
            self.leave(exit, Some(protected.cleanup.value));
        }
    }

    /// Emits the ways out of protected code that close an iterator. Control must not fall in.
    pub(super) fn close_on_exit(
        &mut self,
        protected: Protected,
        iterator: Reg,
        is_async: bool,
        subject: Span,
    ) {
        let close = |this: &mut Self, is_quiet| {
            this.site_of(subject);
            match is_async {
                true => this.close_explicit_iterator(iterator, is_quiet),
                false => this.emit(op::IteratorClose { iterator, quiet: flag(is_quiet) }),
            }
        };
        self.finish_exits(&protected, |this| close(this, false));
        let src = protected.cleanup.value;
        self.code.catch(protected.guarded, src);
        close(self, true);
        self.code.stop(op::Rethrow { src });
    }

    /// Emits `body`, then `finalizer` however that ends. The finalizer is given the registers that
    /// hold the reason and its value, and may replace them with an exception.
    pub(super) fn try_finally(
        &mut self,
        body: impl FnOnce(&mut Self),
        finalizer: impl FnOnce(&mut Self, Reg, Reg),
    ) {
        self.with_temps(|this| {
            let reason = this.temp();
            let Protected { cleanup: Cleanup { value, exits }, guarded } = this.protect(body);
            let (start, done) = (this.code.label(), this.code.label());
            let can_finish = this.code.is_reachable();
            let enter = |this: &mut Self, value| {
                this.emit(op::LoadInt { dst: reason, value });
                this.code.jump(start);
            };
            enter(this, FINISHED);
            for (&(_, label), number) in exits.iter().zip(THROWN + 1..) {
                this.code.bind(label);
                enter(this, number);
            }
            this.code.catch(guarded, value);
            enter(this, THROWN);

            this.code.bind(start);
            finalizer(this, reason, value);
            if can_finish {
                this.jump_if_int(reason, FINISHED, true, done);
            }
            for (&(exit, _), number) in exits.iter().zip(THROWN + 1..) {
                let next = this.code.label();
                this.jump_if_int(reason, number, false, next);
                this.leave(exit, Some(value));
                this.code.bind(next);
            }
            this.code.stop(op::Rethrow { src: value });
            this.code.bind(done);
        });
    }

    pub(super) fn try_statement(&mut self, it: &'a TryStatement<'a>) {
        self.reset_completion();
        let Some(finalizer) = &it.finalizer else { return self.try_catch(it) };
        let construct = self.cover_construct();
        let previous_end = it.handler.as_ref().map_or(it.block.span.end, |it| it.span.end);
        self.try_finally(
            |this| {
                let mark = it.handler.as_ref().map(|it| this.claim_mark(it.span.end));
                this.try_catch(it);
                mark.into_iter().for_each(|mark| this.place_mark(mark));
            },
            |this, _, _| {
                this.cover_from_token(construct, previous_end, finalizer.span.end);
                // A finalizer's own value counts only if it jumps.
                let saved = this.completion.map(|completion| (completion, this.temp()));
                saved.into_iter().for_each(|(completion, copy)| this.copy(copy, completion));
                this.reset_completion();
                this.block(finalizer);
                saved.into_iter().for_each(|(completion, copy)| this.copy(completion, copy));
            },
        );
    }

    fn try_catch(&mut self, it: &'a TryStatement<'a>) {
        let Some(handler) = &it.handler else { return self.block(&it.block) };
        let (construct, done) = (self.cover_construct(), self.code.label());
        let guarded = self.guard(|this| this.block(&it.block));
        self.code.jump(done);
        self.with_temps(|this| {
            let exception = this.temp();
            this.code.catch(guarded, exception);
            this.cover_span(construct, handler.span);
            this.reset_completion();
            let pattern = handler.param.as_ref().map(|it| &it.pattern);
            pattern.into_iter().for_each(|it| this.house_parameter(it, exception));
            this.in_scope(scope_of(&handler.scope_id), |this| {
                if let Some(pattern) = pattern {
                    let target = patterns::Target::Binding { pattern, is_var: false };
                    this.assign(target, exception, pattern.span());
                }
                this.block(&handler.body);
            });
        });
        self.code.bind(done);
    }
}
