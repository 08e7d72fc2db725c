//! Console calls and uncaught exceptions. The latest are kept for clients that come later.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{SystemTime, UNIX_EPOCH};

use isocov_protocol::runtime::{ConsoleApiCalled, ConsoleCall, ExceptionThrown, StackTrace};
use isocov_vm::{Global, RootedVec, Value, Vm};

use super::exceptions::{self, Place, stack_trace};
use super::remote::Mirror;
use crate::domains::CONTEXT_ID;
use crate::inspector::{Client, Inspector};

/// Both as in V8.
const MOST_KEPT: usize = 1000;
const MOST_KEPT_TEXT: usize = 10 << 20;
const GROUP: &str = "console";

enum Content {
    Console { kind: ConsoleCall, arguments: Vec<Global<Value>>, stack: Option<StackTrace> },
    Exception { heading: &'static str, exception: Global<Value>, place: Place },
}

struct Entry {
    content: Content,
    timestamp: f64,
    text_length: usize,
}

#[derive(Default)]
pub(super) struct History {
    entries: VecDeque<Rc<Entry>>,
    text_length: usize,
}

pub fn console_called(inspector: &Inspector, vm: &mut Vm, kind: &str, values: &[Value]) {
    let kind = serde_json::from_value(kind.into()).expect("the host names a type of the protocol");
    if kind == ConsoleCall::Clear {
        discard(inspector);
    }
    let arguments = values.iter().map(|&value| Global::new(vm, value)).collect();
    let text_length = values.iter().filter_map(|value| Some(value.as_string()?.len())).sum();
    publish(
        inspector,
        vm,
        Content::Console { kind, arguments, stack: stack_trace(vm.call_sites()) },
        text_length,
    );
}

pub fn exception_thrown(
    inspector: &Inspector,
    vm: &mut Vm,
    heading: &'static str,
    exception: Value,
    place: Place,
) {
    publish(
        inspector,
        vm,
        Content::Exception { heading, exception: Global::new(vm, exception), place },
        0,
    );
}

fn publish(inspector: &Inspector, vm: &mut Vm, content: Content, text_length: usize) {
    let timestamp =
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1000.0;
    let entry = Rc::new(Entry { content, timestamp, text_length });
    {
        let history = &mut *inspector.runtime.history.borrow_mut();
        history.text_length += text_length;
        while (history.entries.len() >= MOST_KEPT || history.text_length > MOST_KEPT_TEXT)
            && let Some(oldest) = history.entries.pop_front()
        {
            history.text_length -= oldest.text_length;
        }
        history.entries.push_back(entry.clone());
    }
    for client in inspector.clients().iter().filter(|client| client.has_runtime.get()) {
        send(inspector, vm, client, &entry);
    }
}

pub(super) fn replay(inspector: &Inspector, vm: &mut Vm, client: &Client) {
    let entries = inspector.runtime.history.borrow().entries.clone();
    entries.iter().for_each(|entry| send(inspector, vm, client, entry));
}

pub(super) fn discard(inspector: &Inspector) {
    inspector.runtime.history.take();
    inspector.clients().iter().for_each(|client| client.handles.borrow_mut().release_group(GROUP));
}

fn send(inspector: &Inspector, vm: &mut Vm, client: &Client, entry: &Entry) {
    let (mirror, timestamp) = (Mirror { client, group: &Some(GROUP.into()) }, entry.timestamp);
    match &entry.content {
        Content::Console { kind, arguments, stack } => {
            let values = RootedVec::collect(vm, arguments.iter().map(|argument| argument.get(vm)));
            client.notify(&ConsoleApiCalled {
                kind: *kind,
                args: values.into_iter().map(|value| mirror.reflect(vm, value)).collect(),
                execution_context_id: CONTEXT_ID,
                timestamp,
                stack_trace: stack.clone(),
            });
        }
        Content::Exception { heading, exception, place } => {
            let exception = exception.get(vm);
            let exception_details =
                exceptions::of_value(inspector, vm, mirror, heading, exception, place);
            client.notify(&ExceptionThrown { timestamp, exception_details });
        }
    }
}
