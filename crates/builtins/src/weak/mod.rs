//! Weak collections, weak references and finalization.

mod collections;
mod reference;
mod registry;
mod table;

use isocov_vm::{JsResult, SymbolKind, Value, Vm};

pub use self::collections::{MAP_CONSTRUCTOR, SET_CONSTRUCTOR, WeakMap, WeakSet};
pub use self::reference::{CONSTRUCTOR as REF_CONSTRUCTOR, WeakRef};
pub use self::registry::{
    CONSTRUCTOR as REGISTRY_CONSTRUCTOR, FinalizationRegistry, after_full_collection,
};
pub use self::table::WeakTable;

/// The value, or a TypeError with the message that `complain` makes of its description.
///
/// <https://tc39.es/ecma262/#sec-canbeheldweakly>
#[inline]
fn held_weakly(vm: &Vm, value: Value, complain: impl FnOnce(String) -> String) -> JsResult<Value> {
    if value.is_object()
        || value.as_symbol().is_some_and(|symbol| symbol.kind() != SymbolKind::Registered)
    {
        return Ok(value);
    }
    Err(vm.type_error(complain(value.describe_plainly(vm))))
}
