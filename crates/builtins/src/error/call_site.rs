//! The objects that `Error.prepareStackTrace` is given.

use isocov_compiler::{ByteOffset, FunctionKind, Location};
use isocov_vm::{
    Args, Array, Attributes, Blueprint, CallSite, Class, Instance, JsResult, Member, NativeFn,
    RootedVec, StackTrace, Value, Vm, traced,
};

use super::frame::{Frame, eval_origin, script_name};

traced! {
    struct CallSiteObject {
        site: CallSite,
        /// Strict code hides its function and receiver, and those of its callers.
        is_hidden: bool,
    }
}

impl Class for CallSiteObject {
    const NAME: &'static str = "CallSite";
}

pub(super) fn list(vm: &Vm, trace: &StackTrace) -> Array {
    let (prototype, mut is_hidden) = (vm.intrinsic(&PROTOTYPE), false);
    let objects = trace.sites().map(|site| {
        is_hidden |= site.function.as_closure().is_none_or(|closure| closure.info().is_strict);
        Instance::new(vm, prototype, CallSiteObject { site, is_hidden }).into()
    });
    Array::from_list(vm, RootedVec::collect(vm, objects))
}

static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "CallSite",
    0,
    |vm, _| Err(vm.type_error("Not supported")),
    Some(&PROTOTYPE),
    &[],
);

const fn method(name: &'static str, code: NativeFn) -> Member {
    Member::method(name, 0, code).with(Attributes::NONE)
}

macro_rules! queries {
    ($($name:literal: |$vm:pat_param, $frame:pat_param| $answer:expr,)*) => {
        static PROTOTYPE: Blueprint = Blueprint::object(&[
            Member::constructor(&CONSTRUCTOR),
            method("getFunction", get_function),
            method("getThis", get_this),
            $(method($name, |vm, args| {
                let ($vm, $frame) = (&*vm, Frame(args.this_instance::<CallSiteObject>(vm, $name)?.site));
                Ok(Value::from($answer))
            }),)*
        ]);
    };
}

queries! {
    "getColumnNumber": |_, frame| coordinate(frame, call_offset(frame), |it| it.column),
    "getEnclosingColumnNumber": |_, frame| coordinate(frame, function_offset(frame), |it| it.column),
    "getEnclosingLineNumber": |_, frame| coordinate(frame, function_offset(frame), |it| it.line),
    "getEvalOrigin": |vm, frame| frame.script().and_then(|it| eval_origin(vm, it)).map(|it| vm.string(&it)),
    "getFileName": |vm, frame| if frame.is_eval() { Value::UNDEFINED } else { file_name(vm, frame) },
    "getFunctionName": |vm, frame| text_or_null(vm, frame.function_name(vm)),
    "getLineNumber": |_, frame| coordinate(frame, call_offset(frame), |it| it.line),
    "getMethodName": |vm, frame| text_or_null(vm, frame.method_name(vm)),
    "getPosition": |_, frame| frame.0.position().map_or(0, |(script, at)| script.source().utf16_offset(at).0),
    "getPromiseIndex": |_, _| Value::NULL,
    "getScriptNameOrSourceURL": |vm, frame| file_name(vm, frame),
    "getTypeName": |vm, frame| text_or_null(vm, frame.type_name(vm)),
    "isAsync": |_, frame| frame.0.is_async,
    "isConstructor": |_, frame| frame.0.is_construct,
    "isEval": |_, frame| frame.is_eval(),
    "isNative": |_, _| false,
    "isPromiseAll": |_, _| false,
    "isToplevel": |vm, frame| frame.is_top_level(vm),
    "toString": |vm, frame| vm.string(&frame.to_text(vm)),
}

fn get_function(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = args.this_instance::<CallSiteObject>(vm, "getFunction")?;
    // The top level of a script is no function that a program may call.
    let closure =
        object.site.function.as_closure().filter(|it| it.info().kind != FunctionKind::TopLevel);
    Ok(closure.filter(|_| !object.is_hidden).into())
}

fn get_this(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = args.this_instance::<CallSiteObject>(vm, "getThis")?;
    let this = if Frame(object.site).is_top_level(vm) {
        vm.realm().global().into()
    } else {
        object.site.this
    };
    Ok((!object.is_hidden).then_some(this).into())
}

fn text_or_null(vm: &Vm, text: Option<String>) -> Value {
    text.map_or(Value::NULL, |text| vm.string(&text).into())
}

fn file_name(vm: &Vm, frame: Frame) -> Value {
    frame
        .script()
        .map_or(Value::NULL, |script| script_name(&script).map(|name| vm.string(&name)).into())
}

fn call_offset(frame: Frame) -> Option<ByteOffset> {
    Some(frame.0.position()?.1)
}

fn function_offset(frame: Frame) -> Option<ByteOffset> {
    Some(frame.0.function.as_closure()?.info().range.start)
}

/// A line or column that counts from one, or `null` for a native function.
fn coordinate(frame: Frame, offset: Option<ByteOffset>, part: fn(Location) -> u32) -> Value {
    let location =
        frame.script().zip(offset).map(|(script, offset)| script.source().location(offset));
    location.map_or(Value::NULL, |location| (part(location) + 1).into())
}
