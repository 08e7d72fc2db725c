//! Unary and binary operators, for their value.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::*;

/// The instruction on two registers, and the one whose right operand is an integer.
fn opcodes(operator: BinaryOperator) -> (Opcode, Option<Opcode>) {
    use BinaryOperator::*;
    match operator {
        Addition => (Opcode::Add, Some(Opcode::AddInt)),
        Subtraction => (Opcode::Sub, Some(Opcode::SubInt)),
        Multiplication => (Opcode::Mul, Some(Opcode::MulInt)),
        Division => (Opcode::Div, Some(Opcode::DivInt)),
        Remainder => (Opcode::Rem, Some(Opcode::RemInt)),
        BitwiseAnd => (Opcode::BitAnd, Some(Opcode::BitAndInt)),
        BitwiseOR => (Opcode::BitOr, Some(Opcode::BitOrInt)),
        BitwiseXOR => (Opcode::BitXor, Some(Opcode::BitXorInt)),
        ShiftLeft => (Opcode::Shl, Some(Opcode::ShlInt)),
        ShiftRight => (Opcode::Shr, Some(Opcode::ShrInt)),
        ShiftRightZeroFill => (Opcode::UShr, Some(Opcode::UShrInt)),
        Exponential => (Opcode::Pow, None),
        Equality => (Opcode::Eq, None),
        Inequality => (Opcode::NotEq, None),
        StrictEquality => (Opcode::StrictEq, None),
        StrictInequality => (Opcode::StrictNotEq, None),
        LessThan => (Opcode::Lt, None),
        LessEqualThan => (Opcode::Le, None),
        GreaterThan => (Opcode::Gt, None),
        GreaterEqualThan => (Opcode::Ge, None),
        In => (Opcode::In, None),
        Instanceof => (Opcode::InstanceOf, None),
    }
}

impl<'a> Generator<'a> {
    pub(super) fn binary(&mut self, dst: Reg, it: &'a BinaryExpression<'a>) {
        use BinaryOperator::{BitwiseAnd, BitwiseOR, BitwiseXOR, Multiplication};
        let commutes = matches!(it.operator, Multiplication | BitwiseAnd | BitwiseOR | BitwiseXOR);
        let (first, second) = match commutes && self.fold_int(&it.left).is_some() {
            true => (&it.right, &it.left),
            false => (&it.left, &it.right),
        };
        let left = self.value_in(first, dst);
        self.apply(dst, it.operator, left, second, it.left.span());
    }

    /// Evaluates the right operand and applies the operator, which follows `left_span`.
    pub(super) fn apply(
        &mut self,
        dst: Reg,
        operator: BinaryOperator,
        left: Reg,
        right: &'a Expression<'a>,
        left_span: Span,
    ) {
        let (general, with_int) = opcodes(operator);
        let subject = right.span();
        if let Some(opcode) = with_int
            && let Some(right) = self.fold_int(right)
        {
            self.site(self.token_after(left_span.end), subject);
            return self.code.emit_as(opcode, op::AddInt { dst, left, right });
        }
        let left = self.stable(left, subject);
        let right = self.value(right);
        self.site(self.token_after(left_span.end), subject);
        self.code.emit_as(general, op::Add { dst, left, right });
    }

    pub(super) fn unary(&mut self, dst: Reg, it: &'a UnaryExpression<'a>) {
        let opcode = match it.operator {
            UnaryOperator::UnaryPlus => Opcode::ToNumber,
            UnaryOperator::UnaryNegation => Opcode::Negate,
            UnaryOperator::LogicalNot => Opcode::Not,
            UnaryOperator::BitwiseNot => Opcode::BitNot,
            UnaryOperator::Typeof => {
                let src = self.typeof_operand(&it.argument);
                return self.emit(op::TypeOf { dst, src });
            }
            UnaryOperator::Void => {
                self.effect(&it.argument);
                return self.emit(op::LoadUndefined { dst });
            }
            UnaryOperator::Delete => return self.delete(dst, &it.argument),
        };
        let src = self.value_in(&it.argument, dst);
        self.site_of(it.span);
        self.code.emit_as(opcode, op::Not { dst, src });
    }

    pub(super) fn typeof_operand(&mut self, operand: &'a Expression<'a>) -> Reg {
        match operand.without_parentheses() {
            Expression::Identifier(it) if self.analysis.reference(it).binding.is_none() => {
                let (dst, variable) = (self.temp(), self.variable(it));
                self.load_variable(dst, variable, Opcode::GetGlobalOrUndefined);
                dst
            }
            _ => self.value(operand),
        }
    }

    /// <https://tc39.es/ecma262/#sec-delete-operator-runtime-semantics-evaluation>
    fn delete(&mut self, dst: Reg, operand: &'a Expression<'a>) {
        match operand.without_parentheses() {
            Expression::Identifier(it) => {
                let variable = self.variable(it);
                self.delete_variable(dst, variable);
            }
            Expression::ChainExpression(it)
                if let Some(member) = it.expression.as_member_expression() =>
            {
                self.in_chain(
                    |this| this.delete_member(dst, member),
                    |this| this.emit(op::LoadTrue { dst }),
                );
            }
            operand if let Some(member) = operand.as_member_expression() => {
                self.delete_member(dst, member)
            }
            _ => {
                self.effect(operand);
                self.emit(op::LoadTrue { dst });
            }
        }
    }
}
