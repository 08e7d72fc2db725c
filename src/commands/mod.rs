//! The command line: one module for each command.

mod run;
mod serve;

use std::convert::Infallible;

use isocov_vm::HeapOptions;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Serve the DevTools protocol, and run a program if one is given
    Serve(serve::Options),
    /// Run a program with no server
    Run(run::Options),
}

impl Command {
    /// A command that works ends the process itself, which spares it tearing down the heap.
    pub fn execute(self) -> anyhow::Result<Infallible> {
        match self {
            Command::Serve(options) => serve::execute(options),
            Command::Run(options) => run::execute(options),
        }
    }
}

/// The options of every command that runs code.
#[derive(clap::Args)]
struct RuntimeOptions {
    /// Terminate a script that keeps more than this alive
    #[arg(
        long,
        value_name = "MB",
        default_value_t = HeapOptions::default().limit as u64 >> 20,
        value_parser = clap::value_parser!(u64).range(1..=HeapOptions::LARGEST_LIMIT as u64 >> 20),
    )]
    max_heap_size: u64,

    /// Test the runtime by collecting garbage at every safepoint, or at every Nth
    #[arg(
        long,
        value_name = "N",
        num_args = 0..=1,
        require_equals = true,
        default_missing_value = "1",
        value_parser = clap::value_parser!(u32).range(1..),
    )]
    stress_gc: Option<u32>,
}

impl RuntimeOptions {
    fn heap(&self) -> HeapOptions {
        HeapOptions { limit: (self.max_heap_size as usize) << 20, stress: self.stress_gc }
    }
}
