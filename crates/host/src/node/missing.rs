//! Stand-ins for what Node has and isocov lacks.
//!
//! A missing function throws when it is called, so that a library can load and pick it out of its
//! module. Any other missing member throws when it is read, because `undefined` would pass for its value.

use isocov_vm::{
    Args, Attributes, IntoKey, JsResult, NativeKind, Object, Property, Throw, Value, Vm,
};

pub fn error(vm: &Vm, what: &str) -> Throw {
    crate::errors::error(vm, "ERR_NOT_PROVIDED", format!("isocov does not provide {what}"))
}

fn refuse(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let what = args.captured(0).to_string(vm)?.to_text(vm);
    Err(error(vm, &what))
}

/// A class can extend it.
pub fn function(vm: &Vm, full_name: &str) -> Object {
    let name = vm.string(full_name.rsplit('.').next().unwrap_or(full_name));
    let captures = [vm.string(full_name).into()];
    let function = vm.realm().native(vm, NativeKind::Constructor, name, 0, refuse, &captures);
    function.init_property(vm, "prototype", Property::data(Object::new(vm), Attributes::WRITABLE));
    function
}

pub fn own_object(vm: &Vm, owner: Object, name: &str) -> Option<Object> {
    owner.ordinary_get_own_property(vm, name.into_key(vm))?.value()?.as_object()
}

/// Adds those of `members`, in the notation of `exports.txt`, that `owner` lacks.
pub fn fill_in(vm: &Vm, owner: Object, owner_name: &str, members: &str) {
    for member in members.split_whitespace() {
        let path = member.trim_end_matches("()");
        let (holder, name) = match path.split_once('.') {
            Some((class, name)) => (own_object(vm, owner, class), name),
            None => (Some(owner), path),
        };
        let key = name.into_key(vm);
        let Some(holder) = holder.filter(|it| it.ordinary_get_own_property(vm, key).is_none())
        else {
            continue;
        };
        let stand_in = function(vm, &format!("{owner_name}.{path}"));
        let property = if path == member {
            // Not enumerable, so that copying a module does not throw.
            Property::accessor(vm, Some(stand_in), None, Attributes::CONFIGURABLE)
        } else {
            Property::data(stand_in, Attributes::ALL)
        };
        holder.init_property(vm, key, property);
    }
}
