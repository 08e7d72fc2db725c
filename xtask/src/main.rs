//! Development tasks, run as `cargo xtask TASK`.

mod test262;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Run the test262 checkout at TEST262_DIR, and compare with the committed list of failures.
    Test262(test262::Options),
    #[command(hide = true)]
    Test262Worker {
        #[arg(long)]
        stress_gc: Option<u32>,
    },
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Test262(options) => test262::run(&options),
        Task::Test262Worker { stress_gc } => test262::serve(stress_gc),
    };
    result
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
