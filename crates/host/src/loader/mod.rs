//! Finding, reading and running the files of a program, as Node does.

mod commonjs;
mod esm;
mod file;
mod resolve;

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};

pub(crate) use commonjs::create_require;
pub use esm::{initialize_import_meta, load_module};
use file::{Asker, File};
use isocov_vm::{Global, Instance, JsResult, Promise, PromiseState, Vm};
use url::Url;

use crate::Uncaught;
use crate::output::{self, Stream};

/// The first file of a program, already read.
pub struct Entry {
    path: PathBuf,
    text: String,
}

impl Entry {
    /// The error is one line that names the file.
    pub fn open(path: &Path) -> io::Result<Entry> {
        let read = |path: PathBuf| Ok(Entry { text: file::read(&path)?, path });
        path.canonicalize().and_then(read).map_err(|error: io::Error| {
            io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()))
        })
    }

    /// Absolute, with links followed.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn url(&self) -> String {
        file_url(&self.path).into()
    }
}

fn file_url(path: &Path) -> Url {
    Url::from_file_path(path).expect("resolved paths are absolute")
}

/// The entry, if it is an ES module.
#[derive(Default)]
struct Main {
    url: RefCell<String>,
    /// Only if it awaits.
    evaluation: RefCell<Option<Global<Instance<Promise>>>>,
}

/// Runs the entry until it ends or first awaits. The tasks that it has queued are left to the loop.
pub fn run_main(vm: &mut Vm, entry: Entry) -> Result<(), Uncaught> {
    let started = start(vm, entry);
    Uncaught::catch(vm, started)
}

fn start(vm: &mut Vm, Entry { path, text }: Entry) -> JsResult<()> {
    let url = file_url(&path);
    let script = match File::parse(vm, &path, &url, text, Asker::Require)? {
        File::Module(script) => script,
        other => return commonjs::run_main(vm, &path, other),
    };
    let module = esm::register(vm, &url, script);
    let main = vm.local::<Main>();
    main.url.replace(url.into());
    module.link(vm)?;
    if module.evaluate_now(vm)?.is_err() {
        let evaluation = module.evaluate(vm)?;
        main.evaluation.replace(Some(Global::new(vm, evaluation)));
    }
    // Node evaluates a module inside a microtask, so its microtasks come before its ticks.
    vm.run_jobs()
}

fn is_main(vm: &Vm, url: &str) -> bool {
    *vm.local::<Main>().url.borrow() == url
}

pub(crate) fn is_main_unsettled(vm: &Vm) -> bool {
    let is_pending =
        |promise: &Global<Instance<Promise>>| promise.get(vm).state() == PromiseState::Pending;
    vm.local::<Main>().evaluation.borrow().as_ref().is_some_and(is_pending)
}

pub(crate) fn forget_main(vm: &Vm) {
    vm.local::<Main>().evaluation.take();
}

/// For when the loop has run dry: warns on stderr if the entry module is still waiting.
pub fn report_unsettled_main(vm: &Vm) {
    if is_main_unsettled(vm) {
        let url = vm.local::<Main>().url.borrow().clone();
        let warning = format!("Warning: Detected unsettled top-level await at {url}\n");
        output::write(Stream::Error, warning.as_bytes());
    }
}
