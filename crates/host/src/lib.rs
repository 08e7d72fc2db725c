//! What lies between the language and a program: module loading, the event loop and Node's globals.
//!
//! This crate knows no protocol, never sleeps and never ends the process. The embedder implements
//! `isocov_vm::Host`, passes on to [`load_module`], [`initialize_import_meta`],
//! [`rejected_unhandled`] and [`enqueue_timeout`], and hears of the console through
//! `Host::console_called`. Then it drives the loop:
//!
//! ```no_run
//! # use isocov_host::*;
//! # fn run(vm: &mut isocov_vm::Vm, entry: Entry) -> Result<i32, Uncaught> {
//! install(vm, vec!["isocov".into(), entry.path().display().to_string()]);
//! run_main(vm, entry)?;
//! while let Some(deadline) = next_deadline(vm) {
//!     std::thread::sleep(deadline.saturating_duration_since(std::time::Instant::now()));
//!     run_due_tasks(vm)?;
//! }
//! report_unsettled_main(vm);
//! Ok(exit_code(vm))
//! # }
//! ```

#![forbid(unsafe_code)]

mod console;
mod encoding;
mod errors;
mod event_loop;
mod inspect;
mod loader;
mod node;
mod output;
mod process;
mod timers;
mod uncaught;

pub use event_loop::{
    checkpoint, discard_microtasks, next_deadline, rejected_unhandled, run_due_tasks,
};
pub use inspect::inspect;
use isocov_vm::{Attributes, Member, Vm};
pub use loader::{Entry, initialize_import_meta, load_module, report_unsettled_main, run_main};
pub use output::flush;
pub use process::exit_code;
pub use timers::enqueue_timeout;
pub use uncaught::Uncaught;

static GLOBALS: &[Member] = &[
    Member::object("console", &console::CONSOLE),
    Member::computed("global", |_, realm| realm.global().into()).with(Attributes::ALL),
    Member::object("performance", &process::PERFORMANCE).with(Attributes::ALL),
    Member::object("process", &process::PROCESS),
    Member::method("queueMicrotask", 1, event_loop::queue_microtask).with(Attributes::ALL),
];

/// Adds the globals to the current realm. Each is built when it is first read.
///
/// `argv` is all of `process.argv`: the executable, the entry's path, and the arguments.
pub fn install(vm: &Vm, argv: Vec<String>) {
    process::start(vm, argv);
    vm.realm().add_globals(vm, GLOBALS);
    vm.realm().add_globals(vm, timers::GLOBALS);
    vm.realm().add_globals(vm, encoding::GLOBALS);
}
