//! Exceptions and stacks as the protocol describes them.

use isocov_protocol::runtime::{CallFrame, ExceptionDetails, StackTrace};
use isocov_vm::{CallSite, ParseFailure, Value, Vm, atom};

use super::remote::Mirror;
use crate::domains::{CONTEXT_ID, wire_text};
use crate::inspector::Inspector;

/// As in V8.
const MOST_FRAMES: usize = 200;

fn call_frame(site: CallSite) -> Option<CallFrame> {
    let (script, position) = site.position()?;
    let location = script.source().location(position);
    Some(CallFrame {
        function_name: wire_text(site.function.as_closure()?.info().display_name()),
        script_id: script.id.to_string(),
        url: script.url.to_string(),
        line_number: location.line,
        column_number: location.column,
    })
}

pub fn stack_trace(sites: impl Iterator<Item = CallSite>) -> Option<StackTrace> {
    let call_frames: Vec<_> = sites.filter_map(call_frame).take(MOST_FRAMES).collect();
    (!call_frames.is_empty()).then_some(StackTrace { call_frames })
}

/// Where an exception came from.
#[derive(Default)]
pub struct Place {
    thrown_at: Option<CallFrame>,
    created_at: Option<StackTrace>,
}

impl Place {
    /// Ask before anything reads the error's `stack`, which turns its frames into text.
    pub fn of(vm: &Vm, exception: Value, thrown_at: Option<CallSite>) -> Place {
        let stack =
            exception.as_object().and_then(|error| error.get_private(vm, atom::PRIVATE_STACK));
        let created_at = stack
            .and_then(Value::downcast::<isocov_vm::StackTrace>)
            .and_then(|stack| stack_trace(stack.sites()));
        let thrown_at = thrown_at
            .and_then(call_frame)
            .or_else(|| created_at.as_ref()?.call_frames.first().cloned());
        Place { thrown_at, created_at }
    }

    pub fn of_syntax(failure: &ParseFailure) -> Place {
        let location = failure.source.location(failure.error.position);
        let frame = CallFrame {
            script_id: failure.id.to_string(),
            url: failure.url.to_string(),
            line_number: location.line,
            column_number: location.column,
            ..CallFrame::default()
        };
        Place { thrown_at: Some(frame), created_at: None }
    }
}

pub fn of_value(
    inspector: &Inspector,
    vm: &mut Vm,
    mirror: Mirror<'_>,
    heading: &str,
    exception: Value,
    place: &Place,
) -> ExceptionDetails {
    let at = place.thrown_at.clone().unwrap_or_default();
    ExceptionDetails {
        exception_id: inspector.runtime.next_exception_id(),
        text: heading.into(),
        line_number: at.line_number,
        column_number: at.column_number,
        script_id: Some(at.script_id).filter(|id| !id.is_empty()),
        url: Some(at.url).filter(|url| !url.is_empty()),
        stack_trace: place.created_at.clone(),
        exception: Some(mirror.reflect(vm, exception)),
        execution_context_id: Some(CONTEXT_ID),
    }
}

pub fn of_syntax(
    inspector: &Inspector,
    vm: &mut Vm,
    mirror: Mirror<'_>,
    failure: &ParseFailure,
) -> ExceptionDetails {
    let error = vm.new_compile_error(&failure.error);
    of_value(inspector, vm, mirror, "Uncaught", error.into(), &Place::of_syntax(failure))
}
