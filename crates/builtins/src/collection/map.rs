//! <https://tc39.es/ecma262/#sec-map-objects>

use isocov_vm::{
    Args, Array, Blueprint, Class, Instance, JsResult, Member, Value, Vm, atom, builtin_next,
    traced,
};

use super::table::canonical;
use super::{Collection, CollectionIterator, Filling, Table, Yield};

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "Map",
    0,
    construct,
    Some(&PROTOTYPE),
    &[Member::method("groupBy", 2, group_by), Member::species()],
);

pub static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::method("get", 1, |vm, args| {
        Ok(args.this_instance::<Map>(vm, "get")?.table.get(vm, args.get(0)).into())
    }),
    Member::method("set", 2, set),
    Member::method("has", 1, super::has::<Map>),
    Member::method("delete", 1, super::delete::<Map>),
    Member::method("clear", 0, super::clear::<Map>),
    Member::object("entries", &ENTRIES),
    Member::method("forEach", 1, super::for_each::<Map>),
    Member::method("keys", 0, |vm, args| MapIterator::create(vm, args, "keys", Yield::Keys)),
    Member::getter("size", super::size::<Map>),
    Member::method("values", 0, |vm, args| MapIterator::create(vm, args, "values", Yield::Values)),
    Member::method("getOrInsert", 2, get_or_insert),
    Member::method("getOrInsertComputed", 2, get_or_insert_computed),
    Member::to_string_tag(Map::NAME),
    Member::object("", &ENTRIES).under(|| atom::SYMBOL_ITERATOR),
]);

static ENTRIES: Blueprint = Blueprint::function("entries", 0, |vm, args| {
    MapIterator::create(vm, args, "entries", Yield::Entries)
});

static ITERATOR_PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::method("next", 0, builtin_next::<MapIterator>),
    Member::to_string_tag(Map::ITERATOR_NAME),
])
.inheriting(&crate::iterator::PROTOTYPE);

pub type MapIterator = CollectionIterator<Map>;

traced! {
    pub struct Map {
        table: Table,
    }
}

impl Class for Map {
    const NAME: &'static str = "Map";
}

impl Collection for Map {
    const ITERATOR_NAME: &'static str = "Map Iterator";

    #[inline(always)]
    fn table(&self) -> &Table {
        &self.table
    }

    fn iterator_prototype() -> &'static Blueprint {
        &ITERATOR_PROTOTYPE
    }
}

impl Map {
    /// `new Map()`
    pub fn create(vm: &Vm) -> Instance<Map> {
        Instance::new(vm, vm.intrinsic(&PROTOTYPE), Map { table: Table::new(true) })
    }
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let filling = Filling::<Map> {
        adder: (atom::SET, set),
        add: |vm, map, key, value| map.table.insert(vm, key, value),
        takes_pairs: true,
    };
    filling.construct(vm, args, &PROTOTYPE, Map { table: Table::new(true) })
}

/// <https://tc39.es/ecma262/#sec-map.groupby>
fn group_by(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let groups = Map::create(vm);
    crate::object::group_by(vm, args, "Map.groupBy", |vm, key, item| {
        let Some(group) = groups.table.get(vm, key).and_then(Value::as_array) else {
            return groups.table.insert(vm, key, Array::new(vm, &[item]).into());
        };
        group.push(vm, item);
        Ok(())
    })?;
    Ok(groups.into())
}

fn set(vm: &mut Vm, args: Args) -> JsResult<Value> {
    args.this_instance::<Map>(vm, "set")?.table.insert(vm, args.get(0), args.get(1))?;
    Ok(args.this())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.getorinsert>
fn get_or_insert(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (map, key, value) =
        (args.this_instance::<Map>(vm, "getOrInsert")?, args.get(0), args.get(1));
    map.table.get(vm, key).map_or_else(|| map.table.insert(vm, key, value).map(|()| value), Ok)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.getorinsertcomputed>
fn get_or_insert_computed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (map, compute) =
        (args.this_instance::<Map>(vm, "getOrInsertComputed")?, args.get(1).to_callable(vm)?);
    let key = canonical(args.get(0));
    if let Some(value) = map.table.get(vm, key) {
        return Ok(value);
    }
    let value = vm.call(compute, Value::UNDEFINED, &[key])?;
    map.table.insert(vm, key, value)?;
    Ok(value)
}
