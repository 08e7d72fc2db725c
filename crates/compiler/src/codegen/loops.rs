//! Loops. The test comes last and is entered by a jump, so an iteration costs one branch.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::control::Jump;
use super::coverage::Construct;
use super::patterns::{Element, Target};
use super::*;
use crate::scope::{extra_scope_of, scope_of};

pub(super) const ITERATOR_REGISTERS: usize = 3;

/// What the kinds of loop have in common.
struct Loop<'a> {
    body: &'a Statement<'a>,
    names: Vec<&'a str>,
    construct: Construct,
}

impl<'a> Generator<'a> {
    fn begin_loop(&mut self, body: &'a Statement<'a>) -> Loop<'a> {
        self.reset_completion();
        Loop {
            body,
            names: std::mem::take(&mut self.loop_labels),
            construct: self.cover_construct(),
        }
    }

    fn loop_body(&mut self, it: Loop<'a>) {
        let next = self.code.label();
        self.cover_span(it.construct, it.body.span());
        self.with_target(Jump::Continue, it.names, next, |this| this.statement(it.body));
        self.code.bind(next);
    }

    fn test_first_loop(
        &mut self,
        it: Loop<'a>,
        test: Option<&'a Expression<'a>>,
        step: impl FnOnce(&mut Self),
    ) {
        let known = test.map_or(Some(true), |test| self.fold(test).map(|it| it.is_truthy()));
        self.breakable(Vec::new(), |this, done| {
            let entry = this.code.label();
            if known == Some(false) {
                this.code.jump(done);
            }
            let head = this.code.loop_head(known.is_none().then_some(entry));
            this.loop_body(it);
            step(this);
            this.code.bind(entry);
            match test {
                Some(test) => this.jump_when(test, true, head),
                None => this.code.jump(head),
            }
        });
    }

    pub(super) fn while_loop(&mut self, it: &'a WhileStatement<'a>) {
        let common = self.begin_loop(&it.body);
        self.test_first_loop(common, Some(&it.test), |_| {});
    }

    pub(super) fn do_while_loop(&mut self, it: &'a DoWhileStatement<'a>) {
        let common = self.begin_loop(&it.body);
        self.breakable(Vec::new(), |this, _| {
            let head = this.code.loop_head(None);
            this.loop_body(common);
            this.jump_when(&it.test, true, head);
        });
    }

    /// <https://tc39.es/ecma262/#sec-forbodyevaluation>
    pub(super) fn for_loop(&mut self, it: &'a ForStatement<'a>) {
        let common = self.begin_loop(&it.body);
        let declaration = match &it.init {
            Some(ForStatementInit::VariableDeclaration(it)) => Some(&**it),
            _ => None,
        };
        let scope = scope_of(&it.scope_id);
        let is_renewed = self.tree[scope].heap.is_some()
            && declaration.is_some_and(|it| it.kind == VariableDeclarationKind::Let);
        let renew_scope = |this: &mut Self| {
            if is_renewed {
                this.emit(op::CloneScope { scope: this.heap_scope() });
            }
        };
        self.in_scope(scope, |this| {
            this.with_resources(declaration.into_iter(), |this| {
                match (declaration, &it.init) {
                    (Some(declaration), _) => this.variable_declaration(declaration),
                    (None, Some(init)) => this.effect(init.to_expression()),
                    (None, None) => {}
                }
                renew_scope(this);
                this.test_first_loop(common, it.test.as_ref(), |this| {
                    renew_scope(this);
                    it.update.iter().for_each(|update| this.effect(update));
                });
            });
        });
    }

    /// Evaluates the subject of a `for in` or `for of`, and opens an iterator on it.
    fn open_subject(
        &mut self,
        subject: &'a Expression<'a>,
        scope: ScopeId,
        open: impl FnOnce(&mut Self, Reg, Reg),
    ) -> Reg {
        let iterator = self.temps(ITERATOR_REGISTERS);
        self.in_scope(scope, |this| {
            let src = this.value(subject);
            this.site_of(subject.span());
            open(this, iterator, src);
        });
        iterator
    }

    /// Emits one iteration, and returns the register in which it expects its value.
    fn iteration(
        &mut self,
        it: Loop<'a>,
        left: &'a ForStatementLeft<'a>,
        scope: ScopeId,
        value: Source,
    ) -> Reg {
        let (target, declaration) = match left {
            ForStatementLeft::VariableDeclaration(it) => {
                let pattern = &it.declarations[0].id;
                (Target::Binding { pattern, is_var: it.kind.is_var() }, Some(&**it))
            }
            _ => (Target::Assignment(left.to_assignment_target()), None),
        };
        let span = Element::plain(target).span;
        let mut register = value.register;
        self.in_scope(scope, |this| {
            this.with_resources(declaration.into_iter(), |this| {
                declaration.into_iter().for_each(|it| this.acquire(&it.declarations[0], register));
                this.with_temps(|this| match this.target_place(target, span.end) {
                    Some(place) => match this.plain_register(place).filter(|_| value.can_move) {
                        Some(own) => register = own,
                        None => this.store(place, register),
                    },
                    None => this.assign(target, register, span),
                });
                this.loop_body(it);
            });
        });
        register
    }

    pub(super) fn for_in_loop(&mut self, it: &'a ForInStatement<'a>) {
        let common = self.begin_loop(&it.body);
        if let ForStatementLeft::VariableDeclaration(declaration) = &it.left
            && declaration.has_init()
        {
            self.variable_declaration(declaration);
        }
        let iterator =
            self.open_subject(&it.right, extra_scope_of(&it.node_id), |this, iterator, src| {
                this.emit(op::ForInOpen { iterator, src });
            });
        let value = Source { register: self.temp(), can_move: true };
        self.breakable(Vec::new(), |this, _| {
            let entry = this.code.label();
            let head = this.code.loop_head(Some(entry));
            let dst = this.iteration(common, &it.left, scope_of(&it.scope_id), value);
            this.code.bind(entry);
            this.site_of(it.right.span());
            this.code.branch(head, |edge| op::ForInNext { dst, iterator, edge });
        });
    }

    /// <https://tc39.es/ecma262/#sec-runtime-semantics-forin-div-ofbodyevaluation-lhs-stmt-iterator-lhskind-labelset>
    pub(super) fn for_of_loop(&mut self, it: &'a ForOfStatement<'a>) {
        let common = self.begin_loop(&it.body);
        let (subject, is_async) = (it.right.span(), it.r#await);
        let iterator =
            self.open_subject(&it.right, extra_scope_of(&it.node_id), |this, iterator, src| {
                match is_async {
                    true => this.emit(op::GetIterator { iterator, src, is_async: Flag::Yes }),
                    false => this.emit(op::IteratorOpen { iterator, src }),
                }
            });
        let is_using =
            matches!(&it.left, ForStatementLeft::VariableDeclaration(it) if it.kind.is_using());
        let mut dst = self.temp();
        let value = Source { register: dst, can_move: !is_async && !is_using };
        self.breakable(Vec::new(), |this, done| {
            let entry = this.code.label();
            let head = this.code.loop_head(Some(entry));
            let protected = this.protect(|this| {
                dst = this.iteration(common, &it.left, scope_of(&it.scope_id), value)
            });
            this.code.bind(entry);
            this.site_of(subject);
            if is_async {
                this.call_registers(dst, above(iterator, 1), Some(iterator), &[]);
                this.branch_on_result(dst, true, done);
                this.get_named(dst, dst, "value");
                this.code.jump(head);
            } else {
                this.code.branch(head, |edge| op::IteratorNext { dst, iterator, edge });
                this.code.jump(done);
            }
            this.close_on_exit(protected, iterator, is_async, subject);
        });
    }
}

/// Where an iteration finds its value.
#[derive(Clone, Copy)]
struct Source {
    register: Reg,
    /// Whether the value can be delivered to the loop variable's own register instead.
    can_move: bool,
}
