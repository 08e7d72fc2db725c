use std::process::ExitCode;

use clap::Parser;
use isocov::commands::Command;

/// A DevTools-protocol coverage server on its own JavaScript runtime.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let Err(error) = Cli::parse().command.execute();
    eprintln!("isocov: {error:#}");
    ExitCode::FAILURE
}
