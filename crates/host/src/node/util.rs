//! The parts of `util` and `tty` that libraries call as they load.

use std::io::{self, IsTerminal};

use isocov_vm::{Args, Attributes, Blueprint, JsResult, NativeKind, Object, Property, Value, Vm};

use super::method;
use crate::errors::invalid_argument;
use crate::output::{self, Stream};

pub static UTIL: Blueprint =
    Blueprint::object(&[method("deprecate", 3, deprecate), method("inherits", 2, inherits)]);

pub static TTY: Blueprint = Blueprint::object(&[method("isatty", 1, is_tty)]);

fn expect_function(vm: &Vm, name: &str, value: Value) -> JsResult<Object> {
    value.as_callable().ok_or_else(|| invalid_argument(vm, name, "of type function", value))
}

/// <https://nodejs.org/api/util.html#utildeprecatefn-msg-code>
fn deprecate(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = expect_function(vm, "fn", args.get(0))?;
    let (length, prototype) = (target.get(vm, "length")?, target.get(vm, "prototype")?);
    let unsaid = Object::with_prototype(vm, None);
    unsaid.init(vm, "warning", args.get(1));
    let (name, captures) = (vm.string("deprecated"), [target.into(), unsaid.into()]);
    let wrapper =
        vm.realm().native(vm, NativeKind::Constructor, name, length, call_deprecated, &captures);
    wrapper.ordinary_set_prototype_of(vm, Some(target));
    wrapper.init_property(vm, "prototype", Property::data(prototype, Attributes::WRITABLE));
    Ok(wrapper.into())
}

fn call_deprecated(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (target, unsaid) = (args.captured(0).to_callable(vm)?, args.captured(1).to_object(vm)?);
    if let Some(warning) = unsaid.get(vm, "warning")?.as_string() {
        unsaid.delete(vm, "warning")?;
        let line = format!("DeprecationWarning: {}\n", warning.to_text(vm));
        output::write(Stream::Error, line.as_bytes());
    }
    match args.new_target() {
        Some(new_target) => Ok(vm.construct_for(target, args.all(), new_target)?.into()),
        None => vm.call(target, args.this(), args.all()),
    }
}

/// <https://nodejs.org/api/util.html#utilinheritsconstructor-superconstructor>
fn inherits(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let child = expect_function(vm, "ctor", args.get(0))?;
    let parent = expect_function(vm, "superCtor", args.get(1))?;
    let inherited = parent.get(vm, "prototype")?.to_object(vm)?;
    child.define(vm, "super_", Property::data(parent, Attributes::HIDDEN))?;
    if !child.get(vm, "prototype")?.to_object(vm)?.set_prototype_of(vm, Some(inherited))? {
        return Err(
            vm.type_error("The prototype of \"ctor\" cannot inherit from that of \"superCtor\"")
        );
    }
    Ok(Value::UNDEFINED)
}

fn is_tty(_: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(Value::from(match args.get(0).as_int() {
        Some(0) => io::stdin().is_terminal(),
        Some(1) => io::stdout().is_terminal(),
        Some(2) => io::stderr().is_terminal(),
        _ => false,
    }))
}
