//! Loading a graph of modules, and binding its imports to its exports.

use isocov_compiler::{ExportedBinding, ForeignName, ModuleRequest, Text};
use rustc_hash::FxHashSet;

use super::{Binding, Module, Status};
use crate::layout::scope::Scope;
use crate::{Instance, JsResult, RootedVec, ScriptId, Value, Vm};

/// What a name stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Resolution {
    Slot(Instance<Module>, u32),
    Namespace(Instance<Module>),
    Missing,
    Ambiguous,
}

type Asked = FxHashSet<(ScriptId, Text)>;

/// The first attribute that means nothing here, as an error message.
pub(super) fn unsupported_attribute(request: &ModuleRequest) -> Option<String> {
    let (key, value) = request.attributes.iter().find(|(key, _)| *key != "type".into())?;
    Some(format!("Import attribute \"{key}\" with value \"{value}\" is not supported"))
}

impl Instance<Module> {
    /// Loads all that it depends on, and links it. After a failure it can be tried again.
    ///
    /// <https://tc39.es/ecma262/#sec-moduledeclarationlinking>
    pub fn link(self, vm: &mut Vm) -> JsResult<()> {
        let mut graph = RootedVec::new();
        // An import may reach any scope of the graph, so all exist before the first is bound.
        let linked = self
            .load(vm, &mut graph)
            .and_then(|()| graph.iter().try_for_each(|module| module.create_scope(vm)))
            .and_then(|()| graph.iter().try_for_each(|module| module.bind_imports(vm)));
        let status = if linked.is_ok() { Status::Linked } else { Status::Unlinked };
        graph.iter().for_each(|module| module.status.set(status));
        linked
    }

    /// Adds the unlinked part of its graph to `graph`, dependencies first, even if it fails.
    fn load(self, vm: &mut Vm, graph: &mut RootedVec<Instance<Module>>) -> JsResult<()> {
        if self.status.get() != Status::Unlinked {
            return Ok(());
        }
        vm.check_stack()?;
        self.status.set(Status::Linking);
        let loaded = self
            .load_requests(vm)
            .and_then(|()| self.each_dependency().try_for_each(|module| module.load(vm, graph)));
        graph.push(vm, self);
        loaded
    }

    fn load_requests(self, vm: &mut Vm) -> JsResult<()> {
        let Some((script, info)) = self.script.zip(self.info()) else { return Ok(()) };
        let already_loaded = self.dependencies.borrow().len();
        for request in &info.requests[already_loaded..] {
            if let Some(message) = unsupported_attribute(request) {
                return Err(vm.syntax_error(message));
            }
            let module = vm.host.clone().load_module(vm, &script.referrer, request)?;
            self.dependencies.borrow_mut(vm).push(module);
        }
        Ok(())
    }

    /// Runs the top level as far as `StartModule`.
    fn create_scope(self, vm: &mut Vm) -> JsResult<()> {
        if let (Some(script), None) = (self.script, self.scope.get()) {
            let started = vm.call(script.top_level(vm), Value::UNDEFINED, &[])?.to_object(vm)?;
            self.scope.set(vm, started.dense_element(0).and_then(Scope::from_value));
            self.body.set(vm, started.dense_element(1).and_then(Value::downcast));
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-source-text-module-record-initialize-environment>
    fn bind_imports(self, vm: &Vm) -> JsResult<()> {
        let Some(info) = self.info() else { return Ok(()) };
        for export in &info.exports {
            if let ExportedBinding::Foreign(from) = &export.binding {
                self.resolve_or_throw(vm, from)?;
            }
        }
        for import in &info.imports {
            let binding = match self.resolve_or_throw(vm, &import.from)? {
                Resolution::Slot(module, slot) => Binding { scope: module.scope(), slot },
                Resolution::Namespace(module) => {
                    let namespace = module.namespace(vm)?.into();
                    Binding { scope: Scope::new(vm, Value::UNDEFINED, 1, |_| namespace), slot: 0 }
                }
                Resolution::Missing | Resolution::Ambiguous => unreachable!("these have thrown"),
            };
            let binding = Instance::new(vm, None, binding);
            self.scope().slots()[import.slot as usize].set(vm, binding.into());
        }
        Ok(())
    }

    fn resolve_or_throw(self, vm: &Vm, from: &ForeignName) -> JsResult<Resolution> {
        let resolution = self.resolve_foreign(vm, from, &mut Asked::default())?;
        let (problem, name) = match (resolution, &from.name) {
            (Resolution::Missing, Some(name)) => ("does not provide an export named", name),
            (Resolution::Ambiguous, Some(name)) => {
                ("contains conflicting star exports for name", name)
            }
            _ => return Ok(resolution),
        };
        let specifier = &self.info().expect("it has imports").requests[from.request].specifier;
        Err(vm.syntax_error(format!("The requested module '{specifier}' {problem} '{name}'")))
    }

    fn resolve_foreign(
        self,
        vm: &Vm,
        from: &ForeignName,
        asked: &mut Asked,
    ) -> JsResult<Resolution> {
        let module = self.dependency(from.request).expect("the graph has been loaded");
        match &from.name {
            Some(name) => module.resolve_export(vm, name, asked),
            None => Ok(Resolution::Namespace(module)),
        }
    }

    /// <https://tc39.es/ecma262/#sec-resolveexport>
    pub(super) fn resolve_export(
        self,
        vm: &Vm,
        name: &Text,
        asked: &mut Asked,
    ) -> JsResult<Resolution> {
        let index = self.exports.get(name).copied();
        let Some((script, info)) = self.script.zip(self.info()) else {
            return Ok(index.map_or(Resolution::Missing, |slot| Resolution::Slot(self, slot)));
        };
        vm.check_stack()?;
        let mut is_first_time = || asked.insert((script.id, name.clone()));
        match index.map(|index| &info.exports[index as usize].binding) {
            Some(&ExportedBinding::Local { slot }) => Ok(Resolution::Slot(self, slot)),
            Some(ExportedBinding::Foreign(from)) if is_first_time() => {
                self.resolve_foreign(vm, from, asked)
            }
            None if !info.star_exports.is_empty()
                && *name != "default".into()
                && is_first_time() =>
            {
                self.resolve_through_stars(vm, name, asked)
            }
            _ => Ok(Resolution::Missing),
        }
    }

    fn resolve_through_stars(
        self,
        vm: &Vm,
        name: &Text,
        asked: &mut Asked,
    ) -> JsResult<Resolution> {
        let mut found = Resolution::Missing;
        for module in self.star_exporters() {
            match module.resolve_export(vm, name, asked)? {
                Resolution::Missing => {}
                other if found == Resolution::Missing || found == other => found = other,
                _ => return Ok(Resolution::Ambiguous),
            }
        }
        Ok(found)
    }
}

impl Module {
    /// The modules of its `export * from`.
    pub(super) fn star_exporters(&self) -> impl Iterator<Item = Instance<Module>> {
        let requests = self.info().into_iter().flat_map(|info| &info.star_exports);
        requests.filter_map(|&request| self.dependency(request))
    }
}
