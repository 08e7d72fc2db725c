//! Instructions that compare, for a value or for a jump.

use std::cmp::Ordering;

use super::frame::Embedded;
use super::{branches, producers};
use crate::layout::Kind;
use crate::{JsResult, JsString, Value, Vm, atom};

macro_rules! relations {
    ($($operator:tt $holds:ident: $name:ident, $jump:ident / $not:ident, $jump_int:ident / $not_int:ident;)*) => {$(
        const _: () = {
            #[inline(always)]
            fn on_numbers(left: Value, right: Value) -> Option<bool> {
                match left.both_ints(right) {
                    Some((left, right)) => Some(left $operator right),
                    None => Some(left.as_number()? $operator right.as_number()?),
                }
            }

            fn in_full(vm: &mut Vm, left: Value, right: Value) -> JsResult<bool> {
                Ok(left.compare(vm, right)?.is_some_and(Ordering::$holds))
            }

            producers! { |op, vm, frame|
                $name {
                    fast: on_numbers(frame.get(op.left), frame.get(op.right));
                    slow: in_full(vm, frame.get(op.left), frame.get(op.right));
                }
            }

            branches! { |op, vm, frame|
                $jump / $not {
                    fast: on_numbers(frame.get(op.left), frame.get(op.right));
                    slow: in_full(vm, frame.get(op.left), frame.get(op.right));
                }
                $jump_int / $not_int {
                    fast: on_numbers(frame.get(op.left), Value::int(op.right));
                    slow: in_full(vm, frame.get(op.left), Value::int(op.right));
                }
            }
        };
    )*};
}

relations! {
    < is_lt: Lt, JumpIfLt / JumpIfNotLt, JumpIfLtInt / JumpIfNotLtInt;
    <= is_le: Le, JumpIfLe / JumpIfNotLe, JumpIfLeInt / JumpIfNotLeInt;
    > is_gt: Gt, JumpIfGt / JumpIfNotGt, JumpIfGtInt / JumpIfNotGtInt;
    >= is_ge: Ge, JumpIfGe / JumpIfNotGe, JumpIfGeInt / JumpIfNotGeInt;
}

/// `==` where no conversion is needed.
#[inline(always)]
fn try_loose_equals(vm: &Vm, left: Value, right: Value) -> Option<bool> {
    if let Some((left, right)) = left.both_ints(right) {
        return Some(left == right);
    }
    match (left.kind(), right.kind()) {
        (Some(left_kind), Some(right_kind)) if left_kind.min(right_kind) >= Kind::Object => {
            Some(left == right)
        }
        (None, None) => Some(left.as_number()? == right.as_number()?),
        _ => Some(left.as_string()?.equals(vm, right.as_string()?)),
    }
}

#[inline(always)]
fn equals_int(value: Value, number: i32) -> bool {
    match value.as_int() {
        Some(whole) => whole == number,
        None => value.as_number() == Some(number.into()),
    }
}

/// <https://tc39.es/ecma262/#sec-object-environment-records-hasbinding-n>
fn binds(vm: &mut Vm, object: Value, name: crate::PropertyKey) -> JsResult<bool> {
    if !object.to_object(vm)?.has_property(vm, name)? {
        return Ok(false);
    }
    let unscopables = object.get(vm, atom::SYMBOL_UNSCOPABLES)?;
    Ok(!(unscopables.is_object() && unscopables.get(vm, name)?.to_boolean()))
}

producers! { |op, vm, frame|
    StrictEq { fast: Some(frame.get(op.left).strict_equals(vm, frame.get(op.right))); }
    StrictNotEq { fast: Some(!frame.get(op.left).strict_equals(vm, frame.get(op.right))); }
    Eq {
        fast: try_loose_equals(vm, frame.get(op.left), frame.get(op.right));
        slow: frame.get(op.left).loose_equals(vm, frame.get(op.right));
    }
    NotEq {
        fast: try_loose_equals(vm, frame.get(op.left), frame.get(op.right)).map(|equal| !equal);
        slow: frame.get(op.left).loose_equals(vm, frame.get(op.right)).map(|equal| !equal);
    }
}

branches! { |op, vm, frame|
    Loop { fast: Some(true); }
    JumpIfTrue / JumpIfFalse { fast: Some(frame.get(op.src).to_boolean()); }
    JumpIfNullish / JumpIfNotNullish { fast: Some(frame.get(op.src).is_nullish()); }
    JumpIfUndefined / JumpIfNotUndefined { fast: Some(frame.get(op.src).is_undefined()); }
    JumpIfNull / JumpIfNotNull { fast: Some(frame.get(op.src).is_null()); }
    JumpIfHole / JumpIfNotHole { fast: Some(frame.get(op.src).is_hole()); }
    JumpIfTypeOf / JumpIfNotTypeOf { fast: Some(frame.get(op.src).has_type(op.name)); }
    JumpIfStrictEq / JumpIfStrictNotEq { fast: Some(frame.get(op.left).strict_equals(vm, frame.get(op.right))); }
    JumpIfStrictEqInt / JumpIfStrictNotEqInt { fast: Some(equals_int(frame.get(op.left), op.right)); }
    JumpIfString / JumpIfNotString {
        fast: Some(frame.get(op.left).as_string().is_some_and(|left| left.equals(vm, JsString::from_code(op.right.0))));
    }
    JumpIfEq / JumpIfNotEq {
        fast: try_loose_equals(vm, frame.get(op.left), frame.get(op.right));
        slow: frame.get(op.left).loose_equals(vm, frame.get(op.right));
    }
    JumpIfEqInt / JumpIfNotEqInt {
        fast: frame.get(op.left).as_int().map(|left| left == op.right);
        slow: frame.get(op.left).loose_equals(vm, Value::int(op.right));
    }
    JumpIfBitsSet / JumpIfBitsClear {
        fast: frame.get(op.left).as_int().map(|left| left & op.right != 0);
        slow: crate::operators::Arithmetic::BitAnd.apply(vm, frame.get(op.left), Value::int(op.right)).map(Value::to_boolean);
    }
    JumpIfBinds {
        fast: None;
        slow: binds(vm, frame.get(op.object), frame.vector().key(op.name));
    }
}
