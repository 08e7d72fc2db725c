//! One module for each domain of the protocol.

pub mod debugger;
pub mod heap_profiler;
pub mod profiler;
pub mod runtime;

use std::rc::Rc;

use isocov_compiler::Text;
use isocov_protocol::{Command, JsString, Request};
use isocov_vm::{Chars, Vm};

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
        Command::HeapProfiler(command) => heap_profiler::serve(vm, client, id, command),
    }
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
