//! The ways to ask for an expression: into a register, in any register, or for its effects.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::*;
use crate::scope::function_of;
use crate::syntax::nesting::recurse;

impl<'a> Generator<'a> {
    /// Evaluates into a register that the caller must not write, since it may be a variable's.
    pub(super) fn value(&mut self, expression: &'a Expression<'a>) -> Reg {
        self.own_register(expression).unwrap_or_else(|| self.value_in_temp(expression))
    }

    /// As `value`, for a result that must survive the code from the expression's end to `until`.
    pub(super) fn operand(&mut self, expression: &'a Expression<'a>, until: u32) -> Reg {
        let register = self.value(expression);
        self.stable(register, Span::new(expression.span().end, until))
    }

    /// As `value`, but uses `hint` if it can, so that a long chain needs only one register.
    pub(super) fn value_in(&mut self, expression: &'a Expression<'a>, hint: Reg) -> Reg {
        self.own_register(expression).unwrap_or_else(|| {
            let dst = self.scratch(hint);
            self.evaluate(expression, dst);
            dst
        })
    }

    pub(super) fn value_in_temp(&mut self, expression: &'a Expression<'a>) -> Reg {
        let dst = self.temp();
        self.evaluate(expression, dst);
        dst
    }

    /// Evaluates an expression that has a register of its own for its result, and no other.
    fn own_register(&mut self, expression: &'a Expression<'a>) -> Option<Reg> {
        match expression.without_parentheses() {
            Expression::Identifier(it) => {
                let reference = self.analysis.reference(it);
                if self.is_dynamic(reference) {
                    None
                } else {
                    self.checked_register(reference, it.span)
                }
            }
            Expression::ThisExpression(it) => {
                self.checked_register(self.analysis.implicit(&it.node_id), it.span)
            }
            Expression::AssignmentExpression(it) => Some(recurse(|| self.assignment(it))),
            Expression::UpdateExpression(it) if it.prefix => Some(recurse(|| self.step(it))),
            _ => None,
        }
    }

    pub(super) fn effect(&mut self, expression: &'a Expression<'a>) {
        let expression = expression.without_parentheses();
        if self.fold(expression).is_some() {
            return;
        }
        recurse(|| {
            self.with_temps(|this| match expression {
                Expression::UpdateExpression(it) => _ = this.step(it),
                Expression::SequenceExpression(it) => {
                    it.expressions.iter().for_each(|it| this.effect(it))
                }
                Expression::LogicalExpression(it) => this.logical_effect(it),
                Expression::ConditionalExpression(it) => this.conditional(it, Self::effect),
                Expression::UnaryExpression(it)
                    if it.operator.is_not() || it.operator.is_void() =>
                {
                    this.effect(&it.argument);
                }
                _ => _ = this.value(expression),
            });
        });
    }

    pub(super) fn evaluate(&mut self, expression: &'a Expression<'a>, dst: Reg) {
        let expression = expression.without_parentheses();
        match self.fold(expression) {
            Some(known) => self.load_known(dst, known),
            None => recurse(|| self.with_temps(|this| this.compute(expression, dst))),
        }
    }

    fn compute(&mut self, expression: &'a Expression<'a>, dst: Reg) {
        if let Some(src) = self.own_register(expression) {
            return self.copy(dst, src);
        }
        match expression {
            Expression::Identifier(it) => {
                let variable = self.variable(it);
                self.load_variable(dst, variable, Opcode::GetGlobal);
            }
            Expression::ThisExpression(it) => {
                self.load_implicit(dst, self.analysis.implicit(&it.node_id), it.span);
            }
            Expression::NewTarget(it) => {
                self.load_implicit(dst, self.analysis.implicit(&it.node_id), it.span);
            }
            Expression::ImportMeta(_) => self.emit(op::LoadImportMeta { dst }),
            Expression::BigIntLiteral(it) => {
                let constant = self.constants.add(Constant::BigInt(it.value.as_str().into()));
                self.load_constant(dst, constant);
            }
            Expression::RegExpLiteral(it) => self.regexp(dst, it),
            Expression::TemplateLiteral(it) => self.template(dst, it),
            Expression::ArrayExpression(it) => self.array_literal(dst, it),
            Expression::ObjectExpression(it) => self.object_literal(dst, it),
            Expression::FunctionExpression(it) => {
                self.create_closure(dst, function_of(&it.node_id))
            }
            Expression::ArrowFunctionExpression(it) => {
                self.create_closure(dst, function_of(&it.node_id))
            }
            Expression::ClassExpression(it) => self.class(dst, it, None),
            Expression::CallExpression(it) => self.call(dst, it),
            Expression::NewExpression(it) => self.construct(dst, it),
            Expression::TaggedTemplateExpression(it) => self.tagged_template(dst, it),
            Expression::ImportExpression(it) => self.import(dst, it),
            Expression::ChainExpression(it) => self.chain(dst, it),
            Expression::UnaryExpression(it) => self.unary(dst, it),
            Expression::UpdateExpression(it) => self.postfix(dst, it),
            Expression::BinaryExpression(it) => self.binary(dst, it),
            Expression::LogicalExpression(it) => self.logical(dst, it),
            Expression::ConditionalExpression(it) => {
                self.conditional(it, |this, arm| this.evaluate(arm, dst));
            }
            Expression::SequenceExpression(it) => {
                let last = self.all_but_last(it);
                self.evaluate(last, dst);
            }
            Expression::PrivateInExpression(it) => {
                let object = self.value_in(&it.right, dst);
                let key = self.private_key(&it.left);
                self.site_of(it.left.span);
                self.emit(op::HasPrivate { dst, object, key });
            }
            Expression::AwaitExpression(it) => self.await_expression(dst, it),
            Expression::YieldExpression(it) => self.yield_expression(dst, it),
            _ => self.member_value(dst, expression.to_member_expression()),
        }
    }

    /// Evaluates all operands of a comma but the last, which it returns.
    pub(super) fn all_but_last(&mut self, it: &'a SequenceExpression<'a>) -> &'a Expression<'a> {
        let (last, others) = it.expressions.split_last().expect("a sequence has two operands");
        others.iter().for_each(|it| self.effect(it));
        last
    }

    fn member_value(&mut self, dst: Reg, it: &'a MemberExpression<'a>) {
        let member = self.member(it, Some(dst), it.span().end);
        self.load_member(dst, member);
    }

    /// Emits the links of an optional chain, and what happens instead if it is cut short.
    pub(super) fn in_chain(&mut self, links: impl FnOnce(&mut Self), cut: impl FnOnce(&mut Self)) {
        let (exit, done) = (self.code.label(), self.code.label());
        let outer = self.chain_exit.replace(exit);
        links(self);
        self.chain_exit = outer;
        self.code.jump(done);
        self.code.bind(exit);
        cut(self);
        self.code.bind(done);
    }

    fn chain(&mut self, dst: Reg, it: &'a ChainExpression<'a>) {
        self.in_chain(
            |this| this.chain_links(dst, it),
            |this| this.emit(op::LoadUndefined { dst }),
        );
    }

    pub(super) fn chain_links(&mut self, dst: Reg, it: &'a ChainExpression<'a>) {
        match &it.expression {
            ChainElement::CallExpression(call) => self.call(dst, call),
            element => self.member_value(dst, element.to_member_expression()),
        }
    }

    fn import(&mut self, dst: Reg, it: &'a ImportExpression<'a>) {
        let specifier = self.operand(&it.source, it.span.end);
        let options = match &it.options {
            Some(options) => self.value(options),
            None => self.load_temp(Opcode::LoadUndefined),
        };
        self.site_of(it.span);
        self.emit(op::Import { dst, specifier, options });
    }
}
