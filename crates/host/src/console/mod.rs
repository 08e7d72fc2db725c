//! `console`.

use isocov_vm::{Args, Blueprint, JsResult, Member, Value, Vm};

use crate::output::{self, Stream};

pub static CONSOLE: Blueprint = Blueprint::object(&[
    Member::method("log", 0, |vm, args| log(vm, args, "log", Stream::Output)),
    Member::method("info", 0, |vm, args| log(vm, args, "info", Stream::Output)),
    Member::method("debug", 0, |vm, args| log(vm, args, "debug", Stream::Output)),
    Member::method("warn", 0, |vm, args| log(vm, args, "warning", Stream::Error)),
    Member::method("error", 0, |vm, args| log(vm, args, "error", Stream::Error)),
]);

fn log(vm: &mut Vm, args: Args, kind: &'static str, stream: Stream) -> JsResult<Value> {
    vm.host().console_called(vm, kind, args.all());
    let mut parts = Vec::new();
    for &value in args.all() {
        parts.push(
            value
                .as_string()
                .map(|it| it.to_text(vm))
                .map_or_else(|| crate::inspect(vm, value), Ok)?,
        );
    }
    output::write(stream, (parts.join(" ") + "\n").as_bytes());
    Ok(Value::UNDEFINED)
}
