//! Module records. The host finds and parses them; linking and evaluation happen here.
//!
//! <https://tc39.es/ecma262/#sec-modules>

mod dynamic;
mod evaluate;
mod link;
mod namespace;

use std::cell::Cell;
use std::sync::Arc;

pub(crate) use dynamic::{import, import_meta};
pub use evaluate::Obstacle;
use isocov_compiler::{FunctionId, ModuleInfo, Text};
use isocov_heap::{Field, Traced, traced};
pub use namespace::Namespace;
use rustc_hash::FxHashMap;

use crate::layout::scope::Scope;
use crate::{Class, Coroutine, Instance, Object, Promise, Script, Value, Vm};

traced! {
    /// What the slot of an import holds: the exporter's variable.
    pub(crate) struct Binding {
        pub scope: Scope,
        pub slot: u32,
    }
}

impl Class for Binding {
    const NAME: &'static str = "Binding";
}

impl Binding {
    /// The hole while it is uninitialized.
    #[inline(always)]
    pub fn get(&self) -> Value {
        self.scope.slots()[self.slot as usize].get()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    #[default]
    Unlinked,
    Linking,
    Linked,
    Evaluating,
    EvaluatingAsync,
    Evaluated,
}

traced! {
    /// A source text module, or a synthetic one, whose exports the host supplies.
    #[derive(Default)]
    pub struct Module {
        script: Option<Script>,
        /// What a synthetic module calls to be evaluated.
        evaluator: Option<Object>,
        /// Indices into the script's exports, or the slots of a synthetic module.
        exports: Arc<FxHashMap<Text, u32>>,
        status: Cell<Status>,
        /// One for each request that has been loaded, in order.
        dependencies: Traced<Vec<Instance<Module>>>,
        scope: Field<Option<Scope>>,
        body: Field<Option<Instance<Coroutine>>>,
        namespace: Field<Option<Object>>,
        meta: Field<Option<Object>>,

        has_failed: Cell<bool>,
        error: Field<Value>,
        /// The lowest place on the stack of the search that it can reach.
        ancestor_index: Cell<usize>,
        cycle_root: Field<Option<Instance<Module>>>,
        /// Set while it waits, for itself or for a dependency.
        async_order: Cell<Option<u64>>,
        pending_dependencies: Cell<usize>,
        async_parents: Traced<Vec<Instance<Module>>>,
        evaluation: Field<Option<Instance<Promise>>>,
    }
}

impl Class for Module {
    const NAME: &'static str = "Module";
}

impl Module {
    /// The record of a script that was parsed as `Goal::Module`.
    pub fn from_script(vm: &Vm, script: Script) -> Instance<Module> {
        let info = script.tables().module.as_ref().expect("it was parsed as a module");
        let exports = Arc::new(info.exports.iter().map(|it| it.name.clone()).zip(0..).collect());
        let module =
            Instance::new(vm, None, Module { script: Some(script), exports, ..Module::default() });
        script.module.set(vm, Some(module.object()));
        module
    }

    /// A module whose exports start as `undefined`. Evaluating it calls `evaluator` with the record,
    /// for it to use `set_export`.
    pub fn synthetic(
        vm: &Vm,
        names: impl IntoIterator<Item = Text>,
        evaluator: Option<Object>,
    ) -> Instance<Module> {
        let mut exports = FxHashMap::default();
        for name in names {
            let slot = exports.len() as u32;
            exports.entry(name).or_insert(slot);
        }
        let scope = Scope::new(vm, Value::UNDEFINED, exports.len() as u32, |_| Value::UNDEFINED);
        let module = Module { evaluator, exports: Arc::new(exports), ..Module::default() };
        let module = Instance::new(vm, None, module);
        module.scope.set(vm, Some(scope));
        module
    }

    /// <https://tc39.es/ecma262/#sec-create-default-export-synthetic-module>
    pub fn with_default_export(vm: &Vm, value: Value) -> Instance<Module> {
        let module = Module::synthetic(vm, ["default".into()], None);
        module.set_export(vm, &"default".into(), value);
        module
    }

    /// Sets one of the `own_export_names` of a synthetic module.
    pub fn set_export(&self, vm: &Vm, name: &Text, value: Value) {
        assert!(self.is_synthetic(), "only a synthetic module is given its exports");
        self.scope().slots()[self.exports[name] as usize].set(vm, value);
    }

    /// In no particular order, and without those of `export *`.
    pub fn own_export_names(&self) -> Vec<Text> {
        self.exports.keys().cloned().collect()
    }

    pub fn is_synthetic(&self) -> bool {
        self.script.is_none()
    }

    fn info(&self) -> Option<&ModuleInfo> {
        self.script.as_ref()?.tables().module.as_ref()
    }

    fn has_top_level_await(&self) -> bool {
        self.script.is_some_and(|script| script.tables().function(FunctionId::TOP_LEVEL).is_async)
    }

    fn scope(&self) -> Scope {
        self.scope.get().expect("linking gives every module its scope")
    }

    fn dependency(&self, request: usize) -> Option<Instance<Module>> {
        self.dependencies.borrow().get(request).copied()
    }

    /// It holds no borrow between items, so scripts may run meanwhile.
    fn each_dependency(&self) -> impl Iterator<Item = Instance<Module>> {
        (0..).map_while(|request| self.dependency(request))
    }
}
