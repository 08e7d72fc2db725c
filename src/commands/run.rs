//! `isocov run`

use std::convert::Infallible;
use std::path::Path;
use std::time::Instant;

use isocov_host::{Entry, Uncaught};
use isocov_vm::Vm;

use super::RuntimeOptions;
use crate::embedder::Embedder;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    runtime: RuntimeOptions,

    /// The program, and the arguments to give it
    #[arg(required = true, trailing_var_arg = true, value_names = ["FILE", "ARGS"], num_args = 1..)]
    command: Vec<String>,
}

pub fn execute(Options { runtime, mut command }: Options) -> anyhow::Result<Infallible> {
    let entry = Entry::open(Path::new(&command.remove(0)))?;
    Embedder { inspector: None }.run(runtime.heap(), Some(entry), command, |vm, entry| {
        let code = match entry.map_or(Ok(()), |entry| run_to_end(vm, entry)) {
            Ok(()) | Err(Uncaught::Exit) => isocov_host::exit_code(vm),
            Err(uncaught) => {
                uncaught.report(vm);
                1
            }
        };
        std::process::exit(code)
    })
}

fn run_to_end(vm: &mut Vm, entry: Entry) -> Result<(), Uncaught> {
    isocov_host::run_main(vm, entry)?;
    while let Some(deadline) = isocov_host::next_deadline(vm) {
        std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
        isocov_host::run_due_tasks(vm)?;
    }
    isocov_host::report_unsettled_main(vm);
    Ok(())
}
