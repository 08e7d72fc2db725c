//! <https://tc39.es/ecma262/#sec-keyed-collections>

mod ancestors;
mod iterator;
pub mod map;
pub mod set;
pub(crate) mod table;

use isocov_vm::{
    Args, Blueprint, Class, Instance, JsResult, NativeFn, Object, PropertyKey, Value, Vm,
};

pub(crate) use self::ancestors::Ancestors;
pub use self::iterator::CollectionIterator;
pub use self::map::Map;
pub use self::set::Set;
pub use self::table::{Cursor, Table};
pub use crate::array::iterator::Yield;

/// A map or a set.
pub trait Collection: Class + Sized {
    const ITERATOR_NAME: &'static str;

    fn table(&self) -> &Table;
    fn iterator_prototype() -> &'static Blueprint;
}

fn has<C: Collection>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(args.this_instance::<C>(vm, "has")?.table().has(vm, args.get(0)).into())
}

fn delete<C: Collection>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(args.this_instance::<C>(vm, "delete")?.table().remove(vm, args.get(0)).into())
}

fn clear<C: Collection>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    args.this_instance::<C>(vm, "clear")?.table().clear(vm);
    Ok(Value::UNDEFINED)
}

fn size<C: Collection>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(args.this_instance::<C>(vm, "size")?.table().size().into())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.foreach>
fn for_each<C: Collection>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (collection, callback) =
        (args.this_instance::<C>(vm, "forEach")?, args.get(0).to_callable(vm)?);
    let cursor = collection.table().cursor(vm);
    while let Some((key, value)) = collection.table().next(vm, &cursor) {
        vm.call(callback, args.get(1), &[value, key, collection.into()])?;
        vm.poll()?;
    }
    Ok(Value::UNDEFINED)
}

/// How the constructor of a collection, weak or not, takes in its iterable.
pub(crate) struct Filling<C> {
    /// The name and code of the method that adds.
    pub adder: (PropertyKey, NativeFn),
    /// What that method does, so that it need not be called while it is the built-in one.
    pub add: fn(&Vm, &C, Value, Value) -> JsResult<()>,
    pub takes_pairs: bool,
}

impl<C: Class> Filling<C> {
    /// <https://tc39.es/ecma262/#sec-map-iterable>
    #[inline]
    pub fn construct(
        self,
        vm: &mut Vm,
        args: Args,
        prototype: &'static Blueprint,
        empty: C,
    ) -> JsResult<Value> {
        let prototype = args.require_new(vm, C::NAME)?.prototype_for_instance(vm, prototype)?;
        let collection = Instance::new(vm, prototype, empty);
        if args.get(0).is_nullish() {
            return Ok(collection.into());
        }
        let adder = adder(vm, collection.object(), self.adder.0)?;
        let is_builtin = adder.as_native().is_some_and(|native| native.runs(self.adder.1));
        let add = |vm: &mut Vm, key, value| {
            if is_builtin {
                return (self.add)(vm, &collection, key, value);
            }
            vm.call(adder, collection, &[key, value][..1 + usize::from(self.takes_pairs)]).map(drop)
        };
        if self.takes_pairs {
            crate::object::add_entries(vm, args.get(0), add)?;
        } else {
            vm.iterate(args.get(0), |vm, element| add(vm, element, element))?;
        }
        Ok(collection.into())
    }
}

fn adder(vm: &mut Vm, collection: Object, name: PropertyKey) -> JsResult<Object> {
    let adder = collection.get(vm, name)?;
    adder.as_callable().ok_or_else(|| {
        let (adder, name, collection) = (
            adder.describe_plainly(vm),
            name.to_text(vm),
            Value::from(collection).describe_plainly(vm),
        );
        vm.type_error(format!(
            "'{adder}' returned for property '{name}' of object '{collection}' is not a function"
        ))
    })
}
