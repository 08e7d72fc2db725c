//! <https://tc39.es/ecma262/#sec-bigint-objects>

use isocov_vm::{Args, Blueprint, Hint, JsBigInt, JsResult, Member, Value, Vm, number_to_text};
use num_bigint::{BigInt, Sign};
use num_traits::FromPrimitive;

use crate::number::is_integer;
use crate::primitive::{this_primitive, to_radix};

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "BigInt",
    1,
    construct,
    Some(&PROTOTYPE),
    &[Member::method("asUintN", 2, as_uint_n), Member::method("asIntN", 2, as_int_n)],
);

pub static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::method("toLocaleString", 0, crate::locale::number::format_bigint),
    Member::method("toString", 0, to_string),
    Member::method("valueOf", 0, |vm, args| Ok(this_bigint(vm, args, "valueOf")?.into())),
    Member::to_string_tag("BigInt"),
]);

pub(crate) fn this_bigint(vm: &Vm, args: Args, method: &str) -> JsResult<JsBigInt> {
    this_primitive(vm, args, "BigInt", method, Value::as_bigint)
}

/// <https://tc39.es/ecma262/#sec-bigint-constructor-number-value>
fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if args.new_target().is_some() {
        return Err(vm.type_error("BigInt is not a constructor"));
    }
    let primitive = args.get(0).to_primitive(vm, Hint::Number)?;
    let Some(number) = primitive.as_number() else { return Ok(primitive.to_bigint(vm)?.into()) };
    match BigInt::from_f64(number).filter(|_| is_integer(number)) {
        Some(whole) => Ok(JsBigInt::new(vm, whole).into()),
        None => Err(vm.range_error(format!(
            "The number {} cannot be converted to a BigInt because it is not an integer",
            number_to_text(number)
        ))),
    }
}

fn width_and_value(vm: &mut Vm, args: Args) -> JsResult<(u64, JsBigInt)> {
    let width = args.get(0).to_index(vm)?;
    let width = width
        .ok_or_else(|| vm.range_error("Invalid value: not (convertible to) a safe integer"))?;
    Ok((width as u64, args.get(1).to_bigint(vm)?))
}

/// The value modulo two to the power `width`.
fn low_bits(vm: &Vm, value: &BigInt, width: u64) -> JsResult<BigInt> {
    if width > JsBigInt::MAX_BITS {
        return Err(vm.range_error("Maximum BigInt size exceeded"));
    }
    vm.check_room(width as usize / 8)?;
    Ok(((BigInt::from(1) << width) - 1) & value)
}

/// <https://tc39.es/ecma262/#sec-bigint.asuintn>
fn as_uint_n(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (width, value) = width_and_value(vm, args)?;
    if value.sign() != Sign::Minus && value.bits() <= width {
        return Ok(value.into());
    }
    Ok(JsBigInt::new(vm, low_bits(vm, &value, width)?).into())
}

/// <https://tc39.es/ecma262/#sec-bigint.asintn>
fn as_int_n(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (width, value) = width_and_value(vm, args)?;
    if value.bits() < width {
        return Ok(value.into());
    }
    let low = low_bits(vm, &value, width)?;
    let is_negative = width > 0 && low.bit(width - 1);
    Ok(JsBigInt::new(vm, if is_negative { low - (BigInt::from(1) << width) } else { low }).into())
}

/// <https://tc39.es/ecma262/#sec-bigint.prototype.tostring>
fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let value = this_bigint(vm, args, "toString")?;
    let radix = to_radix(vm, args.get(0))?;
    let most_digits = (value.bits() / u64::from(radix.ilog2())) as usize + 2;
    if most_digits > isocov_vm::JsString::MAX_LENGTH {
        return Err(vm.range_error("Invalid string length"));
    }
    vm.check_room(most_digits)?;
    Ok(vm.string(&value.to_str_radix(radix)).into())
}
