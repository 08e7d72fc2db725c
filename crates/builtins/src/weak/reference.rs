//! <https://tc39.es/ecma262/#sec-weak-ref-objects>

use isocov_vm::{
    Args, Blueprint, Class, Instance, JsResult, Member, Value, Vm, WeakEntries, WeakEntry, traced,
};

use super::held_weakly;

pub static CONSTRUCTOR: Blueprint =
    Blueprint::constructor("WeakRef", 1, construct, Some(&PROTOTYPE), &[]);

static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::method("deref", 0, deref),
    Member::to_string_tag(WeakRef::NAME),
]);

traced! {
    pub struct WeakRef {
        entry: WeakEntries,
    }
}

impl Class for WeakRef {
    const NAME: &'static str = "WeakRef";
}

impl WeakRef {
    pub(super) fn new(vm: &Vm, target: Value) -> WeakRef {
        let entry = WeakEntries::new(vm, 1);
        entry.set(vm, 0, target, Value::UNDEFINED);
        WeakRef { entry }
    }

    /// The target, unless it has been collected. Unlike `deref`, this does not keep it alive.
    pub fn target(&self) -> Option<Value> {
        match self.entry.get(0) {
            WeakEntry::Live { key, .. } => Some(key),
            WeakEntry::Vacant | WeakEntry::Cleared => None,
        }
    }
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let new_target = args.require_new(vm, WeakRef::NAME)?;
    let target = held_weakly(vm, args.get(0), |_| "WeakRef: invalid target".to_owned())?;
    let prototype = new_target.prototype_for_instance(vm, &PROTOTYPE)?;
    vm.keep_alive(target);
    Ok(Instance::new(vm, prototype, WeakRef::new(vm, target)).into())
}

fn deref(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(args
        .this_instance::<WeakRef>(vm, "deref")?
        .target()
        .inspect(|&target| vm.keep_alive(target))
        .into())
}
