//! <https://tc39.es/ecma262/#sec-weakmap-objects> and <https://tc39.es/ecma262/#sec-weakset-objects>

use isocov_vm::{Args, Blueprint, Class, JsResult, Member, Value, Vm, atom, traced};

use super::{WeakTable, held_weakly};
use crate::collection::Filling;

pub static MAP_CONSTRUCTOR: Blueprint =
    Blueprint::constructor("WeakMap", 0, construct_map, Some(&MAP_PROTOTYPE), &[]);

static MAP_PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&MAP_CONSTRUCTOR),
    Member::method("delete", 1, |vm, args| {
        Ok(args
            .this_instance::<WeakMap>(vm, "delete")?
            .table
            .remove(vm, args.get(0))
            .is_some()
            .into())
    }),
    Member::method("get", 1, |vm, args| {
        Ok(args.this_instance::<WeakMap>(vm, "get")?.table.get(args.get(0)).into())
    }),
    Member::method("set", 2, set),
    Member::method("has", 1, |vm, args| {
        Ok(args.this_instance::<WeakMap>(vm, "has")?.table.get(args.get(0)).is_some().into())
    }),
    Member::method("getOrInsert", 2, get_or_insert),
    Member::method("getOrInsertComputed", 2, get_or_insert_computed),
    Member::to_string_tag(WeakMap::NAME),
]);

pub static SET_CONSTRUCTOR: Blueprint =
    Blueprint::constructor("WeakSet", 0, construct_set, Some(&SET_PROTOTYPE), &[]);

static SET_PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&SET_CONSTRUCTOR),
    Member::method("delete", 1, |vm, args| {
        Ok(args
            .this_instance::<WeakSet>(vm, "delete")?
            .table
            .remove(vm, args.get(0))
            .is_some()
            .into())
    }),
    Member::method("has", 1, |vm, args| {
        Ok(args.this_instance::<WeakSet>(vm, "has")?.table.get(args.get(0)).is_some().into())
    }),
    Member::method("add", 1, add),
    Member::to_string_tag(WeakSet::NAME),
]);

traced! {
    #[derive(Default)]
    pub struct WeakMap {
        pub table: WeakTable,
    }
}

impl Class for WeakMap {
    const NAME: &'static str = "WeakMap";
}

traced! {
    #[derive(Default)]
    pub struct WeakSet {
        pub table: WeakTable,
    }
}

impl Class for WeakSet {
    const NAME: &'static str = "WeakSet";
}

fn map_key(vm: &Vm, key: Value) -> JsResult<Value> {
    held_weakly(vm, key, |_| "Invalid value used as weak map key".to_owned())
}

fn insert_entry(vm: &Vm, map: &WeakMap, key: Value, value: Value) -> JsResult<()> {
    map.table.insert(vm, map_key(vm, key)?, value);
    Ok(())
}

fn insert_element(vm: &Vm, set: &WeakSet, element: Value, _: Value) -> JsResult<()> {
    set.table.insert(
        vm,
        held_weakly(vm, element, |_| "Invalid value used in weak set".to_owned())?,
        Value::TRUE,
    );
    Ok(())
}

fn construct_map(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let filling = Filling { adder: (atom::SET, set), add: insert_entry, takes_pairs: true };
    filling.construct(vm, args, &MAP_PROTOTYPE, WeakMap::default())
}

fn construct_set(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let filling = Filling { adder: (atom::ADD, add), add: insert_element, takes_pairs: false };
    filling.construct(vm, args, &SET_PROTOTYPE, WeakSet::default())
}

fn set(vm: &mut Vm, args: Args) -> JsResult<Value> {
    insert_entry(vm, &*args.this_instance(vm, "set")?, args.get(0), args.get(1))?;
    Ok(args.this())
}

fn add(vm: &mut Vm, args: Args) -> JsResult<Value> {
    insert_element(vm, &*args.this_instance(vm, "add")?, args.get(0), Value::UNDEFINED)?;
    Ok(args.this())
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.getorinsert>
fn get_or_insert(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (map, key, value) =
        (args.this_instance::<WeakMap>(vm, "getOrInsert")?, args.get(0), args.get(1));
    map.table.get(key).map_or_else(|| insert_entry(vm, &map, key, value).map(|()| value), Ok)
}

/// <https://tc39.es/ecma262/#sec-weakmap.prototype.getorinsertcomputed>
fn get_or_insert_computed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let map = args.this_instance::<WeakMap>(vm, "getOrInsertComputed")?;
    let (key, compute) = (map_key(vm, args.get(0))?, args.get(1).to_callable(vm)?);
    if let Some(value) = map.table.get(key) {
        return Ok(value);
    }
    let value = vm.call(compute, Value::UNDEFINED, &[key])?;
    map.table.insert(vm, key, value);
    Ok(value)
}
