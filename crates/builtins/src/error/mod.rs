//! <https://tc39.es/ecma262/#sec-error-objects>

mod call_site;
mod frame;
pub mod stack;

use isocov_vm::{
    Args, Array, Attributes, Blueprint, Builtin, Intrinsic, JsResult, JsString, Member, Object,
    Property, Value, Vm, atom,
};

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "Error",
    1,
    |vm, args| construct(vm, args, &PROTOTYPE),
    Some(&PROTOTYPE),
    &[
        Member::method("captureStackTrace", 2, stack::capture),
        Member::method("isError", 1, |_, args| {
            Ok(args.get(0).as_object().is_some_and(Object::is_error).into())
        }),
        Member::number("stackTraceLimit", 10.0).with(Attributes::ALL),
        Member::object("prepareStackTrace", &stack::DEFAULT_PREPARE),
    ],
);

pub static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::text("name", "Error"),
    Member::text("message", ""),
    Member::method("toString", 0, to_string),
]);

macro_rules! error_classes {
    ($($name:literal($length:literal): $constructor:ident, $prototype:ident, $construct:ident;)*) => {
        $(
            static $constructor: Blueprint =
                Blueprint::constructor($name, $length, |vm, args| $construct(vm, args, &$prototype), Some(&$prototype), &[])
                    .inheriting(&CONSTRUCTOR);

            pub static $prototype: Blueprint = Blueprint::object(&[
                Member::constructor(&$constructor),
                Member::text("name", $name),
                Member::text("message", ""),
            ])
            .inheriting(&PROTOTYPE);
        )*

        pub static GLOBALS: &[Member] = &[Member::object("Error", &CONSTRUCTOR), $(Member::object($name, &$constructor)),*];
    };
}

error_classes! {
    "AggregateError"(2): AGGREGATE, AGGREGATE_PROTOTYPE, construct_aggregate;
    "EvalError"(1): EVAL, EVAL_PROTOTYPE, construct;
    "RangeError"(1): RANGE, RANGE_PROTOTYPE, construct;
    "ReferenceError"(1): REFERENCE, REFERENCE_PROTOTYPE, construct;
    "SuppressedError"(3): SUPPRESSED, SUPPRESSED_PROTOTYPE, construct_suppressed;
    "SyntaxError"(1): SYNTAX, SYNTAX_PROTOTYPE, construct;
    "TypeError"(1): TYPE, TYPE_PROTOTYPE, construct;
    "URIError"(1): URI, URI_PROTOTYPE, construct;
}

fn hidden(value: impl Into<Value>) -> Property {
    Property::data(value, Attributes::HIDDEN)
}

/// What all error constructors do first.
fn create(
    vm: &mut Vm,
    args: Args,
    default: impl Into<Builtin>,
    message: Value,
    options: Value,
) -> JsResult<Object> {
    let constructor = args.new_target().unwrap_or(args.callee());
    let prototype = constructor.prototype_for_instance(vm, default)?;
    let message = message.defined().map(|message| message.to_string(vm)).transpose()?;
    let error = vm.create_error(prototype, message, Some(constructor));
    if let Some(options) = options.as_object()
        && options.has_property(vm, atom::CAUSE)?
    {
        let cause = options.get(vm, atom::CAUSE)?;
        error.init_property(vm, atom::CAUSE, hidden(cause));
    }
    Ok(error)
}

/// <https://tc39.es/ecma262/#sec-error-message>
fn construct(vm: &mut Vm, args: Args, default: &'static Blueprint) -> JsResult<Value> {
    Ok(create(vm, args, default, args.get(0), args.get(1))?.into())
}

/// <https://tc39.es/ecma262/#sec-aggregate-error>
fn construct_aggregate(vm: &mut Vm, args: Args, default: &'static Blueprint) -> JsResult<Value> {
    let error = create(vm, args, default, args.get(1), args.get(2))?;
    let errors = vm.iterable_to_list(args.get(0))?;
    Ok(with_errors(vm, error, Array::from_list(vm, errors)))
}

fn with_errors(vm: &Vm, error: Object, errors: Array) -> Value {
    error.init_property(vm, "errors", hidden(errors));
    error.into()
}

pub(crate) fn new_aggregate(vm: &Vm, message: &str, errors: Array) -> Value {
    with_errors(
        vm,
        vm.create_error(vm.intrinsic(&AGGREGATE_PROTOTYPE), Some(vm.string(message)), None),
        errors,
    )
}

/// <https://tc39.es/proposal-explicit-resource-management/#sec-suppressederror>
fn construct_suppressed(vm: &mut Vm, args: Args, default: &'static Blueprint) -> JsResult<Value> {
    let error = create(vm, args, default, args.get(2), Value::UNDEFINED)?;
    Ok(with_suppressed(vm, error, args.get(0), args.get(1)))
}

fn with_suppressed(vm: &Vm, error: Object, latest: Value, suppressed: Value) -> Value {
    error.init_property(vm, "error", hidden(latest));
    error.init_property(vm, "suppressed", hidden(suppressed));
    error.into()
}

pub(crate) fn new_suppressed(vm: &Vm, latest: Value, suppressed: Value) -> Value {
    let error = vm
        .new_error(Intrinsic::SuppressedErrorPrototype, "An error was suppressed during disposal");
    with_suppressed(vm, error, latest, suppressed)
}

fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(summarize(vm, args.this())?.into())
}

/// <https://tc39.es/ecma262/#sec-error.prototype.tostring>
fn summarize(vm: &mut Vm, error: Value) -> JsResult<JsString> {
    let Some(error) = error.as_object() else {
        let shown = error.describe_plainly(vm);
        return Err(vm.type_error(format!(
            "Method Error.prototype.toString called on incompatible receiver {shown}"
        )));
    };
    let mut field = |key, default| match error.get(vm, key)?.defined() {
        Some(value) => value.to_string(vm),
        None => Ok(vm.string(default)),
    };
    let (name, message) = (field(atom::NAME, "Error")?, field(atom::MESSAGE, "")?);
    let separator = if name.is_empty() || message.is_empty() { "" } else { ": " };
    name.concat(vm, vm.string(separator))?.concat(vm, message)
}
