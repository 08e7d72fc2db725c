//! One module for each domain of the protocol.

pub mod debugger;
pub mod profiler;
pub mod runtime;

use std::rc::Rc;

use isocov_compiler::Text;
use isocov_protocol::{Command, Empty, JsString, Request, heap_profiler};
use isocov_vm::{Chars, Collection, Vm};

use crate::inspector::{Client, Inspector};

/// There is one execution context.
const CONTEXT_ID: u32 = 1;

pub fn serve(
    inspector: &Inspector,
    vm: &mut Vm,
    client: &Rc<Client>,
    Request { id, command }: Request,
) {
    match command {
        Command::Debugger(command) => debugger::serve(inspector, client, id, command),
        Command::Profiler(command) => profiler::serve(inspector, vm, client, id, command),
        Command::Runtime(command) => runtime::serve(inspector, vm, client, id, command),
        Command::HeapProfiler(command) => {
            if let heap_profiler::Command::CollectGarbage(_) = command {
                collect_garbage(vm);
            }
            client.answer(id, Ok(Empty {}));
        }
    }
}

fn collect_garbage(vm: &mut Vm) {
    let collect = if vm.is_running() { Vm::collect } else { Vm::collect_when_idle };
    // A heap past its limit terminates the script that next allocates, not this request.
    _ = collect(vm, Collection::Compact).map_err(|throw| vm.take_failure(throw));
}

/// Undoes what a client that has gone had asked for.
pub fn forget(inspector: &Inspector, vm: &Vm, client: &Client) {
    profiler::stop(inspector, vm, client);
    inspector.runtime.forget(client);
}

fn wire_string(chars: Chars<'_>) -> JsString {
    match chars {
        Chars::Latin1(bytes) => JsString::from_latin1(bytes),
        Chars::Utf16(units) => JsString::from_utf16(units),
    }
}

fn wire_text(text: &Text) -> JsString {
    wire_string(text.into())
}
