//! `isocov serve`

use std::convert::Infallible;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use isocov_host::Entry;
use isocov_vm::{Interrupts, Vm};

use super::RuntimeOptions;
use crate::embedder::Embedder;
use crate::inspector::Inspector;
use crate::transport::{Config, Server};

#[derive(clap::Args)]
pub struct Options {
    /// The program to run. The server stays up after it ends
    file: Option<PathBuf>,

    /// The address to listen on. Whoever can connect can run code as you
    #[arg(long, value_name = "H", default_value_t = Config::default().host)]
    host: String,

    /// The port to listen on, or 0 for any free one
    #[arg(long, value_name = "N", default_value_t = Config::default().port)]
    port: u16,

    /// Hold the program until a client sends Runtime.runIfWaitingForDebugger
    #[arg(long)]
    wait: bool,

    /// Count from launch, so that each client's first take includes everything since
    #[arg(long)]
    coverage: bool,

    /// Let the pages of this origin connect. May be repeated
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,

    #[command(flatten)]
    runtime: RuntimeOptions,

    /// Arguments for the program
    #[arg(last = true, value_name = "ARGS", requires = "file")]
    arguments: Vec<String>,
}

pub fn execute(options: Options) -> anyhow::Result<Infallible> {
    let entry = options.file.as_deref().map(Entry::open).transpose()?;
    let mut config = Config {
        host: options.host,
        port: options.port,
        allowed_origins: options.allow_origin,
        ..Config::default()
    };
    if let Some(entry) = &entry {
        (config.title, config.url) = (entry.path().display().to_string(), entry.url());
    }
    // The isolate starts while the first client connects, and looks at its inbox once it has.
    let interrupts = Arc::new(OnceLock::<Arc<Interrupts>>::new());
    let to_raise = interrupts.clone();
    let wake =
        move || _ = to_raise.get().inspect(|interrupts| interrupts.raise(Vm::HOST_INTERRUPT));
    let (server, inbox) = Server::start(config, Arc::new(wake))?;
    // One write, so that a tool that is watching never sees half of the line.
    let announcement = format!("Debugger listening on {}\n", server.websocket_url());
    eprint!("{announcement}");
    if !server.address().ip().is_loopback() {
        eprintln!("Warning: whoever can reach {} can run code as you", server.address());
    }
    let inspector = Rc::new(Inspector::new(inbox, options.wait, options.coverage));
    let embedder = Embedder { inspector: Some(inspector.clone()) };
    embedder.run(options.runtime.heap(), entry, options.arguments, |vm, entry| {
        interrupts.get_or_init(|| vm.interrupts().clone()).raise(Vm::HOST_INTERRUPT);
        inspector.run(vm, entry)
    })
}
