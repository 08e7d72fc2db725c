//! Instructions for operators and conversions.

use isocov_compiler::bytecode::Reg;

use super::{Frame, producers};
use crate::operators::{self, Arithmetic};
use crate::{JsResult, JsString, Value, Vm};

#[inline(always)]
fn on_numbers(operator: Arithmetic, left: Value, right: Value) -> Option<Value> {
    if let Some(result) =
        left.both_ints(right).and_then(|(left, right)| operator.on_ints(left, right))
    {
        return Some(Value::int(result));
    }
    // These call the C library, which would cost the dispatch loop its registers.
    if matches!(operator, Arithmetic::Rem | Arithmetic::Pow) {
        return None;
    }
    Some(operator.on_numbers(left.as_number()?, right.as_number()?))
}

#[inline(always)]
fn in_full(vm: &mut Vm, operator: Arithmetic, left: Value, right: Value) -> JsResult<Value> {
    match (operator, left.as_string(), right.as_string()) {
        (Arithmetic::Add, Some(left), Some(right)) => left.concat(vm, right).map(Value::from),
        (Arithmetic::Rem | Arithmetic::Pow, ..) if left.is_number() && right.is_number() => {
            Ok(operator.on_numbers(left.to_number(vm)?, right.to_number(vm)?))
        }
        _ => operator.apply(vm, left, right),
    }
}

macro_rules! binary {
    ($($name:ident $($with_int:ident)?,)*) => {
        producers! { |op, vm, frame| $(
            $name {
                fast: on_numbers(Arithmetic::$name, frame.get(op.left), frame.get(op.right));
                slow: in_full(vm, Arithmetic::$name, frame.get(op.left), frame.get(op.right));
            }
            $($with_int {
                fast: on_numbers(Arithmetic::$name, frame.get(op.left), Value::int(op.right));
                slow: in_full(vm, Arithmetic::$name, frame.get(op.left), Value::int(op.right));
            })?
        )*}
    };
}

binary! {
    Add AddInt, Sub SubInt, Mul MulInt, Div DivInt, Rem RemInt, Pow,
    BitAnd BitAndInt, BitOr BitOrInt, BitXor BitXorInt, Shl ShlInt, Shr ShrInt, UShr UShrInt,
}

#[inline(always)]
fn try_step(frame: Frame, variable: Reg, step: i32) -> Option<Value> {
    let old = frame.get(variable);
    frame.set(variable, Value::int(old.as_int()?.checked_add(step)?));
    Some(old)
}

fn step_in_full(
    vm: &mut Vm,
    frame: Frame,
    variable: Reg,
    step: fn(&mut Vm, Value) -> JsResult<Value>,
) -> JsResult<Value> {
    let old = frame.get(variable).to_numeric(vm)?;
    frame.set(variable, step(vm, old)?);
    Ok(old)
}

fn concat(vm: &mut Vm, parts: &[Value]) -> JsResult<JsString> {
    parts.iter().try_fold(JsString::EMPTY, |joined, part| {
        let part = part.to_string(vm)?;
        joined.concat(vm, part)
    })
}

producers! { |op, vm, frame|
    Not { fast: Some(!frame.get(op.src).to_boolean()); }
    Negate {
        fast: frame.get(op.src).as_number().map(|number| -number);
        slow: operators::negate(vm, frame.get(op.src));
    }
    BitNot {
        fast: frame.get(op.src).as_int().map(|number| !number);
        slow: operators::bit_not(vm, frame.get(op.src));
    }
    Inc {
        fast: frame.get(op.src).as_int()?.checked_add(1);
        slow: operators::increment(vm, frame.get(op.src));
    }
    Dec {
        fast: frame.get(op.src).as_int()?.checked_sub(1);
        slow: operators::decrement(vm, frame.get(op.src));
    }
    PostInc {
        fast: try_step(frame, op.variable, 1);
        slow: step_in_full(vm, frame, op.variable, operators::increment);
    }
    PostDec {
        fast: try_step(frame, op.variable, -1);
        slow: step_in_full(vm, frame, op.variable, operators::decrement);
    }
    TypeOf { slow: Ok(frame.get(op.src).type_of()); }
    ToNumber {
        fast: Some(frame.get(op.src)).filter(|value| value.is_number());
        slow: frame.get(op.src).to_number(vm);
    }
    ToNumeric {
        fast: Some(frame.get(op.src)).filter(|value| value.is_number());
        slow: frame.get(op.src).to_numeric(vm);
    }
    ToString {
        fast: frame.get(op.src).as_string();
        slow: frame.get(op.src).to_string(vm);
    }
    ToPropertyKey { slow: frame.get(op.src).to_property_key(vm).map(|key| key.to_primitive()); }
    ToObject { slow: frame.get(op.src).to_object(vm); }
    Concat { slow: concat(vm, frame.run(op.first, op.count.into())); }
    In { slow: operators::has_in(vm, frame.get(op.left), frame.get(op.right)); }
    InstanceOf { slow: frame.get(op.left).instance_of(vm, frame.get(op.right)); }
}
