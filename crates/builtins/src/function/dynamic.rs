//! Functions made from strings.

use isocov_compiler::{ByteOffset, Goal};
use isocov_vm::{Args, Intrinsic, JsResult, Script, StringBuilder, Value, Vm};

/// <https://tc39.es/ecma262/#sec-createdynamicfunction>
pub(super) fn create(
    vm: &mut Vm,
    args: Args,
    keywords: &str,
    default_prototype: Intrinsic,
) -> JsResult<Value> {
    let mut text = StringBuilder::default();
    text.push_str(&format!("({keywords} anonymous("));
    let last = args.len().checked_sub(1);
    for index in 0..last.unwrap_or(0) {
        let parameter = args.get(index).to_string(vm)?;
        text.push_str(if index == 0 { "" } else { "," });
        text.push_string(vm, parameter);
    }
    text.push_str("\n) ");
    let body_start = ByteOffset(text.chars().to_string().len() as u32);
    text.push_str("{\n");
    if let Some(last) = last {
        let body = args.get(last).to_string(vm)?;
        text.push_string(vm, body);
    }
    text.push_str("\n})");

    let source = text.finish(vm)?.to_source(vm);
    let script = Script::parse_or_throw(vm, source, "", Goal::DynamicFunction { body_start })?;
    let function = script.run(vm)?.to_object(vm)?;
    if let Some(new_target) = args.new_target() {
        let prototype = new_target.prototype_for_instance(vm, default_prototype)?;
        function.ordinary_set_prototype_of(vm, Some(prototype));
    }
    Ok(function.into())
}
