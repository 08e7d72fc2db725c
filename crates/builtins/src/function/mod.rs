//! <https://tc39.es/ecma262/#sec-function-objects>

pub mod coroutine;
mod dynamic;

use isocov_compiler::FunctionKind;
use isocov_vm::{
    Args, Attributes, Blueprint, Intrinsic, JsResult, JsString, Member, NativeKind, Object,
    Property, Realm, RootedVec, Value, Vm, atom,
};

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "Function",
    1,
    |vm, args| dynamic::create(vm, args, "function", Intrinsic::FunctionPrototype),
    Some(&PROTOTYPE),
    &[],
);

pub static PROTOTYPE: Blueprint = Blueprint::custom(
    |vm, realm, _| {
        realm.native(vm, NativeKind::Function, JsString::EMPTY, 0, |_, _| Ok(Value::UNDEFINED), &[])
    },
    &[
        Member::constructor(&CONSTRUCTOR),
        Member::method("apply", 2, apply),
        Member::method("bind", 1, bind),
        Member::method("call", 1, call),
        Member::method("toString", 0, to_string),
        Member::object("", &HAS_INSTANCE)
            .under(|| atom::SYMBOL_HAS_INSTANCE)
            .with(Attributes::NONE),
    ],
)
.finished_by(add_restricted_properties);

pub static HAS_INSTANCE: Blueprint = Blueprint::function("[Symbol.hasInstance]", 1, has_instance);

/// <https://tc39.es/ecma262/#sec-%throwtypeerror%>
pub static THROW_TYPE_ERROR: Blueprint =
    Blueprint::function("", 0, throw_type_error).finished_by(|vm, _, function| {
        function.init_property(vm, atom::LENGTH, Property::data(0, Attributes::NONE));
        function.init_property(vm, atom::NAME, Property::data(JsString::EMPTY, Attributes::NONE));
        function.ordinary_prevent_extensions(vm);
    });

/// <https://tc39.es/ecma262/#sec-addrestrictedfunctionproperties>
fn add_restricted_properties(vm: &Vm, realm: Realm, prototype: Object) {
    let thrower = Some(realm.intrinsic(vm, &THROW_TYPE_ERROR));
    let property = Property::accessor(vm, thrower, thrower, Attributes::CONFIGURABLE);
    prototype.init_property(vm, "arguments", property);
    prototype.init_property(vm, "caller", property);
}

fn throw_type_error(vm: &mut Vm, args: Args) -> JsResult<Value> {
    // Old code reads `caller` and `arguments` of sloppy functions, and no engine throws at that.
    let is_sloppy = args.this().as_object().and_then(Object::as_closure).is_some_and(|closure| {
        let info = closure.info();
        info.kind == FunctionKind::Normal && !(info.is_strict || info.is_async || info.is_generator)
    });
    if is_sloppy {
        // Code that walks the stack takes `undefined` to mean that the engine will not tell.
        let is_running = vm.call_sites().any(|site| args.this() == site.function.into());
        return Ok(if is_running { Value::UNDEFINED } else { Value::NULL });
    }
    Err(vm.type_error(
        "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or \
         the arguments objects for calls to them",
    ))
}

/// <https://tc39.es/ecma262/#sec-createlistfromarraylike>
#[inline]
pub(crate) fn to_list(vm: &mut Vm, value: Value) -> JsResult<RootedVec> {
    crate::object::require_object(vm, value, "CreateListFromArrayLike")?.list_from_array_like(vm)
}

/// The function that `apply` was asked to call.
#[inline]
pub(crate) fn to_applicable(vm: &Vm, value: Value) -> JsResult<Object> {
    value.as_callable().ok_or_else(|| {
        let (shown, kind) = (value.describe_plainly(vm), value.type_of().to_text(vm));
        let article = if kind == "object" { "an" } else { "a" };
        vm.type_error(format!(
            "Function.prototype.apply was called on {shown}, which is {article} {kind} and not a function"
        ))
    })
}

/// <https://tc39.es/ecma262/#sec-function.prototype.apply>
pub(crate) fn apply(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let function = to_applicable(vm, args.this())?;
    let arguments =
        if args.get(1).is_nullish() { RootedVec::new() } else { to_list(vm, args.get(1))? };
    vm.call(function, args.get(0), &arguments)
}

/// <https://tc39.es/ecma262/#sec-function.prototype.call>
pub(crate) fn call(vm: &mut Vm, args: Args) -> JsResult<Value> {
    vm.call(args.this(), args.get(0), args.rest(1))
}

/// <https://tc39.es/ecma262/#sec-function.prototype.bind>
fn bind(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = args
        .this()
        .as_callable()
        .ok_or_else(|| vm.type_error("Bind must be called on a function"))?;
    let prototype = target.get_prototype_of(vm)?;
    let (length, name) = length_and_name(vm, target)?;
    let length = (length - args.rest(1).len() as f64).max(0.0);
    Ok(target.bind(vm, prototype, vm.string("bound ").concat(vm, name)?, length, args.all()).into())
}

fn length_and_name(vm: &mut Vm, function: Object) -> JsResult<(f64, JsString)> {
    if let Some((length, name)) = function.unfurnished_length_and_name(vm) {
        return Ok((length.into(), name));
    }
    let length =
        function.has_own_property(vm, atom::LENGTH)?.then(|| function.get(vm, atom::LENGTH));
    let length = length.transpose()?.filter(|length| length.is_number());
    let length = length.map_or(Ok(0.0), |length| length.to_integer(vm))?;
    Ok((length, function.get(vm, atom::NAME)?.as_string().unwrap_or(JsString::EMPTY)))
}

fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    match args.this().as_callable() {
        Some(function) => Ok(function.function_text(vm).into()),
        None => {
            Err(vm.type_error("Function.prototype.toString requires that 'this' be a Function"))
        }
    }
}

/// <https://tc39.es/ecma262/#sec-function.prototype-%symbol.hasinstance%>
fn has_instance(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let function = args.this().as_object();
    Ok(function
        .map_or(Ok(false), |function| function.ordinary_has_instance(vm, args.get(0)))?
        .into())
}
