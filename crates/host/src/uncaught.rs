//! What ends a task badly, and how it is shown.

use isocov_compiler::{ByteOffset, Source};
use isocov_vm::{CallSite, Failure, Instance, JsResult, Promise, Termination, Value, Vm};

use crate::output::{self, Stream};
use crate::{inspect, process};

/// The loop can be used again after any of these. Its references obey the rules of the VM.
#[derive(Clone, Copy)]
pub enum Uncaught {
    Exception {
        value: Value,
        thrown_at: Option<CallSite>,
    },
    /// A promise was rejected, and no microtask gave it a handler.
    Rejection {
        promise: Instance<Promise>,
    },
    /// `process.exit` was called. All pending tasks have been dropped.
    Exit,
    Terminated(Termination),
}

impl Uncaught {
    /// Ends the unwinding of a call into the VM.
    pub fn catch<T>(vm: &Vm, result: JsResult<T>) -> Result<T, Uncaught> {
        output::flush();
        result.map_err(|throw| match vm.take_failure(throw) {
            Failure::Exception { value, thrown_at } => Uncaught::Exception { value, thrown_at },
            Failure::Terminated(_) if process::take_exit_request(vm) => Uncaught::Exit,
            Failure::Terminated(reason) => Uncaught::Terminated(reason),
        })
    }

    /// Prints it on stderr. An exit or a requested termination prints nothing.
    pub fn report(self, vm: &mut Vm) {
        let (value, site, heading) = match self {
            Uncaught::Exception { value, thrown_at } => (value, thrown_at, "Uncaught "),
            Uncaught::Rejection { promise } => (promise.result(), None, "Uncaught (in promise) "),
            Uncaught::Terminated(Termination::OutOfMemory) => {
                return output::write(
                    Stream::Error,
                    b"JavaScript heap out of memory: raise --max-heap-size\n",
                );
            }
            Uncaught::Exit | Uncaught::Terminated(Termination::Requested) => return,
        };
        let position = site.and_then(|site| site.position());
        let place = position.map(|(script, at)| excerpt(&script.url, script.source(), at));
        let is_error = value.as_object().is_some_and(|object| object.is_error());
        let inspected = inspect(vm, value);
        let text = Uncaught::catch(vm, inspected).unwrap_or_else(|_| value.describe(vm));
        let (place, heading) = (place.unwrap_or_default(), if is_error { "" } else { heading });
        output::write(Stream::Error, format!("{place}{heading}{text}\n").as_bytes());
    }
}

/// The name and number of a line, the line itself, a caret under the position, and a blank line.
pub(crate) fn excerpt(url: &str, source: &Source, position: ByteOffset) -> String {
    // A minified file is one long line.
    const REACH: usize = 100;
    let is_in_line = |character: &char| !matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}');
    let text = source.as_str();
    let (before, after) = text.split_at(text.floor_char_boundary(position.0 as usize));
    let mut before: Vec<_> = before.chars().rev().take_while(is_in_line).take(REACH).collect();
    before.reverse();
    let after = after.chars().take_while(is_in_line).take(REACH);
    let line: String = before.iter().copied().chain(after).collect();
    let gap: String = before.iter().map(|&it| if it == '\t' { it } else { ' ' }).collect();
    format!("{url}:{}\n{line}\n{gap}^\n\n", source.location(position).line + 1)
}
