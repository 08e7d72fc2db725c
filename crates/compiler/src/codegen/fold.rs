//! Expressions whose value is known. None of them has an effect or a counter.

use oxc_ast::ast::*;

use super::Generator;
use crate::bytecode::{ConstantId, Reg, op};
use crate::syntax::literal;

/// Keeps the work on a long chain of operators linear.
const MAX_DEPTH: u32 = 12;

#[derive(Clone, Copy)]
pub(super) enum Known<'a> {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(&'a StringLiteral<'a>),
}

impl Known<'_> {
    pub fn is_truthy(self) -> bool {
        match self {
            Known::Undefined | Known::Null => false,
            Known::Boolean(value) => value,
            Known::Number(value) => value != 0.0 && !value.is_nan(),
            Known::String(literal) => !literal.value.is_empty(),
        }
    }

    pub fn is_nullish(self) -> bool {
        matches!(self, Known::Undefined | Known::Null)
    }

    pub fn as_int(self) -> Option<i32> {
        let value = self.as_number()?;
        (f64::from(value as i32).to_bits() == value.to_bits()).then_some(value as i32)
    }

    fn as_number(self) -> Option<f64> {
        match self {
            Known::Number(value) => Some(value),
            _ => None,
        }
    }
}

/// <https://tc39.es/ecma262/#sec-toint32>
fn to_int32(value: f64) -> i32 {
    (value % 4_294_967_296.0) as i64 as i32
}

fn arithmetic(operator: BinaryOperator, left: f64, right: f64) -> Option<f64> {
    let (bits, other) = (to_int32(left), to_int32(right));
    Some(match operator {
        BinaryOperator::Addition => left + right,
        BinaryOperator::Subtraction => left - right,
        BinaryOperator::Multiplication => left * right,
        BinaryOperator::Division => left / right,
        BinaryOperator::Remainder => left % right,
        BinaryOperator::BitwiseAnd => (bits & other).into(),
        BinaryOperator::BitwiseOR => (bits | other).into(),
        BinaryOperator::BitwiseXOR => (bits ^ other).into(),
        BinaryOperator::ShiftLeft => bits.wrapping_shl(other as u32).into(),
        BinaryOperator::ShiftRight => bits.wrapping_shr(other as u32).into(),
        BinaryOperator::ShiftRightZeroFill => (bits as u32).wrapping_shr(other as u32).into(),
        // Only exact powers, so that the result cannot differ from the VM's.
        BinaryOperator::Exponential if f64::from(bits) == left && f64::from(other) == right => {
            let power = i64::from(bits).checked_pow(other.try_into().ok()?)?;
            (power.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS && bits != 0)
                .then_some(power as f64)?
        }
        _ => return None,
    })
}

impl<'a> Generator<'a> {
    pub(super) fn fold(&self, expression: &'a Expression<'a>) -> Option<Known<'a>> {
        self.fold_within(expression, MAX_DEPTH)
    }

    pub(super) fn fold_int(&self, expression: &'a Expression<'a>) -> Option<i32> {
        self.fold(expression)?.as_int()
    }

    fn fold_within(&self, expression: &'a Expression<'a>, depth: u32) -> Option<Known<'a>> {
        let inner = |operand| self.fold_within(operand, depth.checked_sub(1)?);
        Some(match expression {
            Expression::NullLiteral(_) => Known::Null,
            Expression::BooleanLiteral(it) => Known::Boolean(it.value),
            Expression::NumericLiteral(it) => Known::Number(it.value),
            Expression::StringLiteral(it) => Known::String(it),
            Expression::ParenthesizedExpression(it) => inner(&it.expression)?,
            Expression::Identifier(it) => {
                let known = match it.name.as_str() {
                    "undefined" => Known::Undefined,
                    "NaN" => Known::Number(f64::NAN),
                    "Infinity" => Known::Number(f64::INFINITY),
                    _ => return None,
                };
                let is_global = self.analysis.reference(it).binding.is_none();
                (is_global && !self.tree[self.scope].is_dynamic).then_some(known)?
            }
            Expression::UnaryExpression(it) => {
                let operand = inner(&it.argument)?;
                match it.operator {
                    UnaryOperator::Void => Known::Undefined,
                    UnaryOperator::LogicalNot => Known::Boolean(!operand.is_truthy()),
                    UnaryOperator::UnaryPlus => Known::Number(operand.as_number()?),
                    UnaryOperator::UnaryNegation => Known::Number(-operand.as_number()?),
                    UnaryOperator::BitwiseNot => {
                        Known::Number((!to_int32(operand.as_number()?)).into())
                    }
                    UnaryOperator::Typeof | UnaryOperator::Delete => return None,
                }
            }
            Expression::BinaryExpression(it) => {
                let right = inner(&it.right)?.as_number()?;
                Known::Number(arithmetic(it.operator, inner(&it.left)?.as_number()?, right)?)
            }
            _ => return None,
        })
    }

    pub(super) fn string_constant(&mut self, it: &'a StringLiteral<'a>) -> ConstantId {
        if it.value.is_ascii() {
            return self.constants.str(it.value.as_str());
        }
        self.constants.text(literal::string(&self.script.source, it))
    }

    pub(super) fn load_known(&mut self, dst: Reg, known: Known<'a>) {
        let constant = match known {
            Known::Undefined => return self.emit(op::LoadUndefined { dst }),
            Known::Null => return self.emit(op::LoadNull { dst }),
            Known::Boolean(true) => return self.emit(op::LoadTrue { dst }),
            Known::Boolean(false) => return self.emit(op::LoadFalse { dst }),
            _ if let Some(value) = known.as_int() => return self.emit(op::LoadInt { dst, value }),
            Known::Number(value) if value.is_nan() => self.constants.number(f64::NAN),
            Known::Number(value) => self.constants.number(value),
            Known::String(literal) => self.string_constant(literal),
        };
        self.load_constant(dst, constant);
    }
}
