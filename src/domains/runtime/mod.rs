//! Running code, looking at its values, and hearing from it.

mod by_value;
mod evaluation;
pub mod events;
mod exceptions;
mod properties;
mod remote;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use evaluation::answer_settled;
pub use exceptions::Place;
use isocov_protocol::runtime::{
    Command, ExecutionContextCreated, ExecutionContextDescription, HeapUsage, IsolateId,
    LexicalNames,
};
use isocov_protocol::{Empty, Error, JsonObject, RequestId};
use isocov_vm::Vm;

use super::{CONTEXT_ID, wire_string};
use crate::inspector::{Client, Inspector};

#[derive(Default)]
pub struct State {
    awaited: RefCell<Vec<evaluation::Awaited>>,
    history: RefCell<events::History>,
    last_exception_id: Cell<u32>,
}

impl State {
    fn next_exception_id(&self) -> u32 {
        self.last_exception_id.update(|id| id.wrapping_add(1));
        self.last_exception_id.get()
    }

    pub fn forget(&self, client: &Client) {
        self.awaited.borrow_mut().retain(|awaited| awaited.asker.client.id != client.id);
    }
}

pub fn context_aux_data() -> JsonObject {
    [("isDefault".to_owned(), true.into())].into_iter().collect()
}

fn check_context(
    inspector: &Inspector,
    id: Option<u32>,
    unique_id: Option<&str>,
) -> Result<(), Error> {
    let is_ours = id.is_none_or(|id| id == CONTEXT_ID)
        && unique_id.is_none_or(|id| id == inspector.isolate_id);
    is_ours.then_some(()).ok_or_else(|| Error::server("Cannot find context with specified id"))
}

fn enable(inspector: &Inspector, vm: &mut Vm, client: &Client) {
    if client.has_runtime.replace(true) {
        return;
    }
    let context = ExecutionContextDescription {
        id: CONTEXT_ID,
        origin: String::new(),
        name: format!("isocov[{}]", std::process::id()),
        unique_id: inspector.isolate_id.clone(),
        aux_data: Some(context_aux_data()),
    };
    client.notify(&ExecutionContextCreated { context });
    inspector.run_task(vm, None, |vm| events::replay(inspector, vm, client));
}

pub fn serve(
    inspector: &Inspector,
    vm: &mut Vm,
    client: &Rc<Client>,
    id: RequestId,
    command: Command,
) {
    match command {
        Command::Evaluate(params) => {
            return evaluation::evaluate(inspector, vm, client, id, params);
        }
        Command::AwaitPromise(params) => {
            return evaluation::await_promise(inspector, vm, client, id, params);
        }
        Command::RunScript(params) => {
            return evaluation::run_script(inspector, vm, client, id, params);
        }
        Command::CallFunctionOn(params) => {
            return evaluation::call_function_on(inspector, vm, client, id, params);
        }
        Command::CompileScript(params) => {
            return client.answer(id, evaluation::compile_script(inspector, vm, client, params));
        }
        Command::GetProperties(params) => {
            // Describing an error reads its stack, which can run script.
            return client.answer(
                id,
                inspector.run_task(vm, None, |vm| properties::get_properties(vm, client, params)),
            );
        }
        Command::ReleaseObject(params) => {
            return client.answer(
                id,
                client.handles.borrow_mut().release(&params.object_id).map(|()| Empty {}),
            );
        }
        Command::GlobalLexicalScopeNames(params) => {
            let keys = vm.realm().lexicals().ordinary_own_keys(vm);
            let names =
                keys.iter().filter_map(|key| Some(wire_string(key.as_name()?.chars(vm)))).collect();
            return client.answer(
                id,
                check_context(inspector, params.execution_context_id, None)
                    .map(|()| LexicalNames { names }),
            );
        }
        Command::GetIsolateId(_) => {
            return client.answer(id, Ok(IsolateId { id: inspector.isolate_id.clone() }));
        }
        Command::GetHeapUsage(_) => {
            let outside = vm.charged_bytes();
            let usage = HeapUsage {
                used_size: (vm.used_bytes() - outside) as f64,
                total_size: (vm.committed_bytes() - outside) as f64,
                embedder_heap_used_size: 0.0,
                backing_storage_size: outside as f64,
            };
            return client.answer(id, Ok(usage));
        }

        Command::Enable(_) => enable(inspector, vm, client),
        Command::Disable(_) => {
            client.has_runtime.set(false);
            client.compiled.take();
        }
        Command::ReleaseObjectGroup(params) => {
            client.handles.borrow_mut().release_group(&params.object_group)
        }
        Command::RunIfWaitingForDebugger(_) => inspector.is_waiting_for_debugger.set(false),
        Command::DiscardConsoleEntries(_) => events::discard(inspector),
        // It gets this far only when no script is running.
        Command::TerminateExecution(_) => {}
    }
    client.answer(id, Ok(Empty {}));
}
