//! <https://tc39.es/ecma262/#sec-finalization-registry-objects>

use std::cell::Cell;

use isocov_vm::{Args, Blueprint, Class, Instance, JsResult, Member, Object, Value, Vm, traced};

use super::{WeakRef, WeakTable, held_weakly};
use crate::collection::{Collection, Set};

pub static CONSTRUCTOR: Blueprint =
    Blueprint::constructor("FinalizationRegistry", 1, construct, Some(&PROTOTYPE), &[]);

static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::method("register", 2, register),
    Member::method("unregister", 1, unregister),
    Member::to_string_tag(FinalizationRegistry::NAME),
]);

traced! {
    pub struct FinalizationRegistry {
        callback: Object,
        /// Every `Registration` that has been neither reported nor withdrawn.
        pending: Instance<Set>,
        /// For each token, the set of those among them that were made with it.
        tokens: WeakTable,
        is_cleanup_queued: Cell<bool>,
    }
}

impl Class for FinalizationRegistry {
    const NAME: &'static str = "FinalizationRegistry";
}

traced! {
    struct Registration {
        target: WeakRef,
        held: Value,
        /// Its token's set.
        siblings: Option<Instance<Set>>,
    }
}

impl Class for Registration {
    const NAME: &'static str = "Registration";
}

traced! {
    /// All registries of the isolate.
    #[derive(Default)]
    struct Registries {
        keys: WeakTable,
    }
}

impl Class for Registries {
    const NAME: &'static str = "Registries";
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let new_target = args.require_new(vm, FinalizationRegistry::NAME)?;
    let callback = args
        .get(0)
        .as_callable()
        .ok_or_else(|| vm.type_error("FinalizationRegistry: cleanup must be callable"))?;
    let prototype = new_target.prototype_for_instance(vm, &PROTOTYPE)?;
    let (pending, tokens) = (Set::create(vm), WeakTable::default());
    let registry =
        FinalizationRegistry { callback, pending, tokens, is_cleanup_queued: Cell::new(false) };
    let registry = Instance::new(vm, prototype, registry).into();
    vm.state(Registries::default).keys.insert(vm, registry, Value::UNDEFINED);
    Ok(registry)
}

fn token(vm: &Vm, token: Value) -> JsResult<Value> {
    held_weakly(vm, token, |shown| format!("Invalid unregisterToken ('{shown}')"))
}

/// <https://tc39.es/ecma262/#sec-finalization-registry.prototype.register>
fn register(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (registry, held) =
        (args.this_instance::<FinalizationRegistry>(vm, "register")?, args.get(1));
    let target = held_weakly(vm, args.get(0), |_| {
        "FinalizationRegistry.prototype.register: invalid target".to_owned()
    })?;
    if target == held {
        return Err(vm.type_error(
            "FinalizationRegistry.prototype.register: target and holdings must not be same",
        ));
    }
    let siblings = args.get(2).defined().map(|given| token(vm, given)).transpose()?.map(|token| {
        let siblings =
            registry.tokens.get(token).and_then(Value::downcast).unwrap_or_else(|| Set::create(vm));
        registry.tokens.insert(vm, token, siblings.into());
        siblings
    });
    let registration =
        Instance::new(vm, None, Registration { target: WeakRef::new(vm, target), held, siblings });
    siblings
        .into_iter()
        .chain([registry.pending])
        .try_for_each(|set| set.add(vm, registration.into()))?;
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-finalization-registry.prototype.unregister>
fn unregister(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let registry = args.this_instance::<FinalizationRegistry>(vm, "unregister")?;
    let Some(siblings) =
        registry.tokens.remove(vm, token(vm, args.get(0))?).and_then(Value::downcast::<Set>)
    else {
        return Ok(Value::FALSE);
    };
    for (registration, _) in siblings.table().entries(vm) {
        registry.pending.table().remove(vm, registration);
    }
    Ok((siblings.table().size() > 0).into())
}

/// The registration, if its target is gone.
fn due(registration: Value) -> Option<Instance<Registration>> {
    registration
        .downcast::<Registration>()
        .filter(|registration| registration.target.target().is_none())
}

/// Queues a cleanup job for each registry that has lost a target.
pub fn after_full_collection(vm: &Vm) {
    for (registry, _) in vm.state(Registries::default).keys.entries() {
        let registry =
            registry.downcast::<FinalizationRegistry>().expect("only registries are listed");
        if registry.pending.table().entries(vm).any(|(registration, _)| due(registration).is_some())
            && !registry.is_cleanup_queued.replace(true)
        {
            vm.enqueue_call(vm.native_closure(1, clean_up, &[]), registry.into());
        }
    }
}

/// <https://tc39.es/ecma262/#sec-cleanup-finalization-registry>
fn clean_up(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let registry =
        args.get(0).downcast::<FinalizationRegistry>().expect("the job is given its registry");
    registry.is_cleanup_queued.set(false);
    let cursor = registry.pending.table().cursor(vm);
    while let Some((registration, _)) = registry.pending.table().next(vm, &cursor) {
        let Some(due) = due(registration) else { continue };
        for set in due.siblings.into_iter().chain([registry.pending]) {
            set.table().remove(vm, registration);
        }
        vm.call(registry.callback, Value::UNDEFINED, &[due.held])?;
    }
    Ok(Value::UNDEFINED)
}
