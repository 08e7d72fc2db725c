//! Expressions as jumps, and the operators that are built from them.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::fold::Known;
use super::*;
use crate::BranchKind;
use crate::bytecode::TypeName;
use crate::syntax::nesting::recurse;

/// The branch on the left operand that skips the right one.
pub(super) fn short_circuit(operator: LogicalOperator) -> Opcode {
    match operator {
        LogicalOperator::And => Opcode::JumpIfFalse,
        LogicalOperator::Or => Opcode::JumpIfTrue,
        LogicalOperator::Coalesce => Opcode::JumpIfNotNullish,
    }
}

/// The branches on two registers and on an integer that are taken if the comparison holds.
fn comparison_opcodes(operator: BinaryOperator) -> Option<(Opcode, Opcode)> {
    use BinaryOperator::*;
    Some(match operator {
        Equality => (Opcode::JumpIfEq, Opcode::JumpIfEqInt),
        Inequality => (Opcode::JumpIfNotEq, Opcode::JumpIfNotEqInt),
        StrictEquality => (Opcode::JumpIfStrictEq, Opcode::JumpIfStrictEqInt),
        StrictInequality => (Opcode::JumpIfStrictNotEq, Opcode::JumpIfStrictNotEqInt),
        LessThan => (Opcode::JumpIfLt, Opcode::JumpIfLtInt),
        LessEqualThan => (Opcode::JumpIfLe, Opcode::JumpIfLeInt),
        GreaterThan => (Opcode::JumpIfGt, Opcode::JumpIfGtInt),
        GreaterEqualThan => (Opcode::JumpIfGe, Opcode::JumpIfGeInt),
        _ => return None,
    })
}

fn type_name(text: &str) -> Option<TypeName> {
    Some(match text {
        "undefined" => TypeName::Undefined,
        "object" => TypeName::Object,
        "boolean" => TypeName::Boolean,
        "number" => TypeName::Number,
        "string" => TypeName::String,
        "symbol" => TypeName::Symbol,
        "bigint" => TypeName::BigInt,
        "function" => TypeName::Function,
        _ => return None,
    })
}

/// Where to go if a condition's truth equals `sense`. Otherwise control falls through.
#[derive(Clone, Copy)]
pub(super) struct When {
    pub sense: bool,
    pub label: Label,
}

impl When {
    fn negated_if(self, negate: bool) -> When {
        When { sense: self.sense != negate, ..self }
    }
}

impl<'a> Generator<'a> {
    pub(super) fn jump_when(&mut self, condition: &'a Expression<'a>, sense: bool, label: Label) {
        self.test(condition, When { sense, label });
    }

    fn test(&mut self, condition: &'a Expression<'a>, when: When) {
        let condition = condition.without_parentheses();
        match self.fold(condition) {
            Some(known) if known.is_truthy() == when.sense => self.code.jump(when.label),
            Some(_) => {}
            None => recurse(|| self.with_temps(|this| this.test_unknown(condition, when))),
        }
    }

    fn test_unknown(&mut self, condition: &'a Expression<'a>, when: When) {
        match condition {
            Expression::UnaryExpression(it) if it.operator.is_not() => {
                self.test(&it.argument, when.negated_if(true));
            }
            Expression::LogicalExpression(it) if !it.operator.is_coalesce() => {
                let choice = self.cover_logical(it);
                let (sense, skip) = (it.operator.is_or(), self.code.label());
                self.jump_when(
                    &it.left,
                    sense,
                    if sense == when.sense { when.label } else { skip },
                );
                self.cover_right_operand(choice, it);
                self.test(&it.right, when);
                self.code.bind(skip);
            }
            Expression::ConditionalExpression(it) => {
                self.conditional(it, |this, arm| this.test(arm, when))
            }
            Expression::SequenceExpression(it) => {
                let last = self.all_but_last(it);
                self.test(last, when);
            }
            Expression::BinaryExpression(it) if comparison_opcodes(it.operator).is_some() => {
                self.test_comparison(it, when);
            }
            _ if let Some(mask) = self.as_mask(condition) => self.test_bits(mask, when),
            _ => {
                let src = self.value(condition);
                self.test_register(Opcode::JumpIfTrue, src, when);
            }
        }
    }

    fn test_register(&mut self, opcode: Opcode, src: Reg, When { sense, label }: When) {
        self.code.branch_as(opcode, sense, label, |edge| op::JumpIfTrue { src, edge });
    }

    /// Takes `operand & bits` apart.
    fn as_mask(&self, expression: &'a Expression<'a>) -> Option<(&'a Expression<'a>, i32)> {
        match expression.without_parentheses() {
            Expression::BinaryExpression(it) if it.operator == BinaryOperator::BitwiseAnd => {
                let with_bits = |operand, bits| Some((operand, self.fold_int(bits)?));
                with_bits(&it.left, &it.right).or_else(|| with_bits(&it.right, &it.left))
            }
            _ => None,
        }
    }

    fn test_bits(&mut self, (operand, right): (&'a Expression<'a>, i32), when: When) {
        let left = self.value(operand);
        self.site_of(operand.span());
        let make = |edge| op::JumpIfBitsSet { left, right, edge };
        self.code.branch_as(Opcode::JumpIfBitsSet, when.sense, when.label, make);
    }

    fn test_comparison(&mut self, it: &'a BinaryExpression<'a>, when: When) {
        use BinaryOperator::{Inequality, StrictInequality};
        let (mut operator, mut left, mut right) = (it.operator, &it.left, &it.right);
        if self.fold(left).is_some() {
            (left, right) = (right, left);
            operator = operator.compare_inverse_operator().unwrap_or(operator);
        }
        if operator.is_equality() {
            let if_equal = when.negated_if(matches!(operator, Inequality | StrictInequality));
            match (left.without_parentheses(), self.fold(right)) {
                (Expression::UnaryExpression(unary), Some(Known::String(text)))
                    if unary.operator.is_typeof()
                        && let Some(name) = type_name(&text.value) =>
                {
                    let src = self.typeof_operand(&unary.argument);
                    let make = |edge| op::JumpIfTypeOf { src, name, edge };
                    return self.code.branch_as(
                        Opcode::JumpIfTypeOf,
                        if_equal.sense,
                        when.label,
                        make,
                    );
                }
                (_, Some(Known::Number(0.0))) if let Some(mask) = self.as_mask(left) => {
                    return self.test_bits(mask, if_equal.negated_if(true));
                }
                _ => {}
            }
        }
        let left = self.value(left);
        self.compare(left, operator, right, self.token_after(it.left.span().end), when);
    }

    /// Evaluates the right operand of a comparison, if it has to, and branches on the outcome.
    pub(super) fn compare(
        &mut self,
        left: Reg,
        operator: BinaryOperator,
        right: &'a Expression<'a>,
        position: u32,
        when: When,
    ) {
        use BinaryOperator::{Inequality, StrictEquality, StrictInequality};
        let (general, with_int) = comparison_opcodes(operator).expect("the operator compares");
        let is_strict = matches!(operator, StrictEquality | StrictInequality);
        let if_equal = when.negated_if(matches!(operator, Inequality | StrictInequality));
        let subject = right.span();
        match self.fold(right) {
            Some(Known::Undefined) if is_strict => {
                self.test_register(Opcode::JumpIfUndefined, left, if_equal)
            }
            Some(Known::Null) if is_strict => {
                self.test_register(Opcode::JumpIfNull, left, if_equal)
            }
            Some(known) if known.is_nullish() && operator.is_equality() => {
                self.test_register(Opcode::JumpIfNullish, left, if_equal);
            }
            Some(Known::String(text)) if is_strict => {
                let right = linked(self.string_constant(text));
                let make = |edge| op::JumpIfString { left, right, edge };
                self.code.branch_as(Opcode::JumpIfString, if_equal.sense, when.label, make);
            }
            Some(known) if let Some(right) = known.as_int() => {
                self.site(position, subject);
                let make = |edge| op::JumpIfEqInt { left, right, edge };
                self.code.branch_as(with_int, when.sense, when.label, make);
            }
            _ => {
                let (left, right) = (self.stable(left, subject), self.value(right));
                self.site(position, subject);
                let make = |edge| op::JumpIfEq { left, right, edge };
                self.code.branch_as(general, when.sense, when.label, make);
            }
        }
    }

    pub(super) fn conditional(
        &mut self,
        it: &'a ConditionalExpression<'a>,
        mut arm: impl FnMut(&mut Self, &'a Expression<'a>),
    ) {
        let choice = self.cover_choice(BranchKind::Conditional, it.span);
        let (otherwise, done) = (self.code.label(), self.code.label());
        self.jump_when(&it.test, false, otherwise);
        self.cover_arm(choice, &it.test, &it.consequent);
        arm(self, &it.consequent);
        self.code.jump(done);
        self.code.bind(otherwise);
        self.cover_arm(choice, &it.consequent, &it.alternate);
        arm(self, &it.alternate);
        self.code.bind(done);
    }

    pub(super) fn logical(&mut self, dst: Reg, it: &'a LogicalExpression<'a>) {
        let done = self.code.label();
        // `x = x || y` needs no partial result.
        let is_in_place = matches!(&it.left, Expression::Identifier(left)
            if self.analysis.reference(left).binding == self.owner(dst));
        let result =
            if is_in_place && !self.tree[self.scope].is_dynamic { dst } else { self.scratch(dst) };
        self.logical_operands(result, it, done, true);
        self.code.bind(done);
        self.copy(dst, result);
    }

    /// Leaves the value in `dst`, at `done` or by falling through. Unless `is_needed`, it is only
    /// needed at `done`.
    fn logical_operands(
        &mut self,
        dst: Reg,
        it: &'a LogicalExpression<'a>,
        done: Label,
        is_needed: bool,
    ) {
        let choice = self.cover_logical(it);
        match it.left.without_parentheses() {
            // In `a || b || c`, a true `a` need not be tested again after `b`.
            Expression::LogicalExpression(left) if left.operator == it.operator => {
                recurse(|| self.logical_operands(dst, left, done, false));
            }
            left => self.short_circuiting_operand(dst, left, it.operator, done),
        }
        self.cover_right_operand(choice, it);
        if is_needed {
            self.evaluate(&it.right, dst);
        } else {
            self.short_circuiting_operand(dst, &it.right, it.operator, done);
        }
    }

    fn short_circuiting_operand(
        &mut self,
        dst: Reg,
        operand: &'a Expression<'a>,
        operator: LogicalOperator,
        done: Label,
    ) {
        let Some(known) = self.fold(operand) else {
            self.evaluate(operand, dst);
            return self.jump_if(short_circuit(operator), dst, done);
        };
        let decides = match operator {
            LogicalOperator::Coalesce => !known.is_nullish(),
            _ => known.is_truthy() == operator.is_or(),
        };
        if decides {
            self.load_known(dst, known);
            self.code.jump(done);
        }
    }

    pub(super) fn logical_effect(&mut self, it: &'a LogicalExpression<'a>) {
        let (choice, done) = (self.cover_logical(it), self.code.label());
        if it.operator.is_coalesce() {
            let left = self.temp();
            self.short_circuiting_operand(left, &it.left, it.operator, done);
        } else {
            self.jump_when(&it.left, it.operator.is_or(), done);
        }
        self.cover_right_operand(choice, it);
        self.effect(&it.right);
        self.code.bind(done);
    }
}
