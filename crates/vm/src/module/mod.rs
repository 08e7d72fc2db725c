//! Modules.

use isocov_heap::traced;

use crate::layout::scope::Scope;
use crate::{Class, JsResult, Script, Value, Vm};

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

/// `import(specifier, options)` in `script`.
pub(crate) fn import(
    vm: &mut Vm,
    _script: Script,
    _specifier: Value,
    _options: Value,
) -> JsResult<Value> {
    Err(vm.type_error("Modules cannot be loaded here"))
}

/// `import.meta` in `script`.
pub(crate) fn import_meta(vm: &mut Vm, _script: Script) -> JsResult<Value> {
    Err(vm.type_error("Modules cannot be loaded here"))
}
