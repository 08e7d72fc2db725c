//! Starts an isolate with Node's environment, and with an inspector if there is a server.

use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Context;
use isocov_compiler::ModuleRequest;
use isocov_host::Entry;
use isocov_vm::{
    HeapOptions, Host, Instance, JsResult, Module, Object, ParseFailure, Promise, Script, Value, Vm,
};

use crate::domains::{debugger, runtime};
use crate::inspector::Inspector;

pub struct Embedder {
    pub inspector: Option<Rc<Inspector>>,
}

impl Embedder {
    /// `body` ends the process, or fails.
    pub fn run(
        self,
        heap: HeapOptions,
        entry: Option<Entry>,
        arguments: Vec<String>,
        body: impl FnOnce(&mut Vm, Option<Entry>) -> anyhow::Result<Infallible>,
    ) -> anyhow::Result<Infallible> {
        let executable = std::env::current_exe().unwrap_or_default();
        let paths = [Some(executable.as_path()), entry.as_ref().map(Entry::path)];
        let argv = paths
            .into_iter()
            .flatten()
            .map(|path| path.display().to_string())
            .chain(arguments)
            .collect();
        let start = |vm: &mut Vm| {
            isocov_host::install(vm, argv);
            body(vm, entry)
        };
        Vm::run(heap, &isocov_builtins::LIBRARY, Rc::new(self), start)
            .context("cannot reserve the heap")?
    }

    fn listening(&self) -> Option<&Inspector> {
        self.inspector.as_deref().filter(|inspector| !inspector.is_muted.get())
    }
}

impl Host for Embedder {
    fn interrupt(&self, vm: &mut Vm) -> JsResult<()> {
        self.inspector.as_ref().map_or(Ok(()), |inspector| inspector.serve_interrupt(vm))
    }

    fn parsed(&self, _: &Vm, script: Script) {
        self.listening().inspect(|inspector| debugger::parsed(inspector, script));
    }

    fn failed_to_parse(&self, _: &Vm, failure: &ParseFailure) {
        self.listening().inspect(|inspector| debugger::failed_to_parse(inspector, failure));
    }

    fn console_called(&self, vm: &mut Vm, kind: &'static str, arguments: &[Value]) {
        self.listening()
            .inspect(|inspector| runtime::events::console_called(inspector, vm, kind, arguments));
    }

    fn rejected_unhandled(&self, vm: &Vm, promise: Instance<Promise>) {
        isocov_host::rejected_unhandled(vm, promise);
    }

    fn load_module(
        &self,
        vm: &mut Vm,
        referrer: &str,
        request: &ModuleRequest,
    ) -> JsResult<Instance<Module>> {
        isocov_host::load_module(vm, referrer, request)
    }

    fn initialize_import_meta(&self, vm: &mut Vm, script: Script, meta: Object) -> JsResult<()> {
        isocov_host::initialize_import_meta(vm, script, meta)
    }

    fn enqueue_timeout(&self, vm: &Vm, callback: Object, delay: Duration) {
        isocov_host::enqueue_timeout(vm, callback, delay);
    }
}
