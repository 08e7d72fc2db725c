//! <https://tc39.es/ecma262/#sec-set-objects>

use isocov_vm::{
    Args, Blueprint, Class, Instance, IteratorRecord, JsResult, Member, Object, Value, Vm, atom,
    builtin_next, traced,
};

use super::{Collection, CollectionIterator, Filling, Table, Yield};

pub static CONSTRUCTOR: Blueprint =
    Blueprint::constructor("Set", 0, construct, Some(&PROTOTYPE), &[Member::species()]);

pub static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::method("has", 1, super::has::<Set>),
    Member::method("add", 1, add),
    Member::method("delete", 1, super::delete::<Set>),
    Member::method("clear", 0, super::clear::<Set>),
    Member::method("entries", 0, |vm, args| {
        SetIterator::create(vm, args, "entries", Yield::Entries)
    }),
    Member::method("forEach", 1, super::for_each::<Set>),
    Member::getter("size", super::size::<Set>),
    Member::object("values", &VALUES),
    Member::object("keys", &VALUES),
    Member::method("union", 1, union),
    Member::method("intersection", 1, intersection),
    Member::method("difference", 1, difference),
    Member::method("symmetricDifference", 1, symmetric_difference),
    Member::method("isSubsetOf", 1, is_subset_of),
    Member::method("isSupersetOf", 1, is_superset_of),
    Member::method("isDisjointFrom", 1, is_disjoint_from),
    Member::to_string_tag(Set::NAME),
    Member::object("", &VALUES).under(|| atom::SYMBOL_ITERATOR),
]);

static VALUES: Blueprint = Blueprint::function("values", 0, |vm, args| {
    SetIterator::create(vm, args, "values", Yield::Values)
});

static ITERATOR_PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::method("next", 0, builtin_next::<SetIterator>),
    Member::to_string_tag(Set::ITERATOR_NAME),
])
.inheriting(&crate::iterator::PROTOTYPE);

pub type SetIterator = CollectionIterator<Set>;

traced! {
    pub struct Set {
        table: Table,
    }
}

impl Class for Set {
    const NAME: &'static str = "Set";
}

impl Collection for Set {
    const ITERATOR_NAME: &'static str = "Set Iterator";

    #[inline(always)]
    fn table(&self) -> &Table {
        &self.table
    }

    fn iterator_prototype() -> &'static Blueprint {
        &ITERATOR_PROTOTYPE
    }
}

impl Set {
    /// `new Set()`
    pub fn create(vm: &Vm) -> Instance<Set> {
        Instance::new(vm, vm.intrinsic(&PROTOTYPE), Set { table: Table::new(false) })
    }

    #[inline]
    pub fn add(&self, vm: &Vm, element: Value) -> JsResult<()> {
        self.table.insert(vm, element, element)
    }

    fn copy(&self, vm: &Vm) -> Instance<Set> {
        Instance::new(vm, vm.intrinsic(&PROTOTYPE), Set { table: self.table.copy(vm) })
    }

    /// Visits the elements until `accept` says no, and tells whether it accepted them all.
    fn all(
        &self,
        vm: &mut Vm,
        mut accept: impl FnMut(&mut Vm, Value) -> JsResult<bool>,
    ) -> JsResult<bool> {
        let cursor = self.table.cursor(vm);
        while let Some((element, _)) = self.table.next(vm, &cursor) {
            if !accept(vm, element)? {
                return Ok(false);
            }
            vm.poll()?;
        }
        Ok(true)
    }
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let filling = Filling::<Set> {
        adder: (atom::ADD, add),
        add: |vm, set, element, _| set.add(vm, element),
        takes_pairs: false,
    };
    filling.construct(vm, args, &PROTOTYPE, Set { table: Table::new(false) })
}

fn add(vm: &mut Vm, args: Args) -> JsResult<Value> {
    args.this_instance::<Set>(vm, "add")?.add(vm, args.get(0))?;
    Ok(args.this())
}

/// The argument of a set operation.
#[derive(Clone, Copy)]
struct SetLike {
    object: Value,
    size: usize,
    has: Object,
    keys: Object,
}

/// The receiver and the argument.
///
/// <https://tc39.es/ecma262/#sec-getsetrecord>
fn operands(vm: &mut Vm, args: Args, method: &str) -> JsResult<(Instance<Set>, SetLike)> {
    let (set, object) = (args.this_instance(vm, method)?, args.get(0));
    if !object.is_object() {
        return Err(vm.type_error(format!("Set.prototype.{method} argument must be an object")));
    }
    let size = object.get(vm, atom::SIZE)?.to_number(vm)?;
    if size.is_nan() {
        return Err(vm.type_error("The .size property is NaN"));
    }
    if size <= -1.0 {
        return Err(
            vm.range_error(format!("'{}' is an invalid size", Value::from(size).describe(vm)))
        );
    }
    let (has, keys) =
        (object.get(vm, atom::HAS)?.to_callable(vm)?, object.get(vm, "keys")?.to_callable(vm)?);
    Ok((set, SetLike { object, size: size as usize, has, keys }))
}

impl SetLike {
    fn has(self, vm: &mut Vm, element: Value) -> JsResult<bool> {
        Ok(vm.call(self.has, self.object, &[element])?.to_boolean())
    }

    fn keys(self, vm: &mut Vm) -> JsResult<IteratorRecord> {
        IteratorRecord::from_method(vm, self.object, self.keys)
    }

    /// As `Set::all`. Stopping early closes the iterator.
    fn all(self, vm: &mut Vm, accept: impl Fn(&Vm, Value) -> bool) -> JsResult<bool> {
        let keys = self.keys(vm)?;
        while let Some(element) = keys.step(vm)? {
            if !accept(vm, element) {
                return keys.close(vm).map(|()| false);
            }
        }
        Ok(true)
    }
}

/// <https://tc39.es/ecma262/#sec-set.prototype.union>
fn union(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (set, other) = operands(vm, args, "union")?;
    let (keys, result) = (other.keys(vm)?, set.copy(vm));
    while let Some(element) = keys.step(vm)? {
        result.add(vm, element)?;
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.intersection>
fn intersection(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (set, other) = operands(vm, args, "intersection")?;
    let result = Set::create(vm);
    if set.table.size() <= other.size {
        set.all(vm, |vm, element| {
            if other.has(vm, element)? { result.add(vm, element) } else { Ok(()) }.map(|()| true)
        })?;
    } else {
        let keys = other.keys(vm)?;
        while let Some(element) = keys.step(vm)? {
            if set.table.has(vm, element) {
                result.add(vm, element)?;
            }
        }
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.difference>
fn difference(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (set, other) = operands(vm, args, "difference")?;
    let result = set.copy(vm);
    if set.table.size() <= other.size {
        result.all(vm, |vm, element| {
            Ok(!other.has(vm, element)? || result.table.remove(vm, element))
        })?;
    } else {
        let keys = other.keys(vm)?;
        while let Some(element) = keys.step(vm)? {
            result.table.remove(vm, element);
        }
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.symmetricdifference>
fn symmetric_difference(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (set, other) = operands(vm, args, "symmetricDifference")?;
    let (keys, result) = (other.keys(vm)?, set.copy(vm));
    while let Some(element) = keys.step(vm)? {
        if set.table.has(vm, element) {
            result.table.remove(vm, element);
        } else {
            result.add(vm, element)?;
        }
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.issubsetof>
fn is_subset_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (set, other) = operands(vm, args, "isSubsetOf")?;
    Ok((set.table.size() <= other.size && set.all(vm, |vm, element| other.has(vm, element))?)
        .into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.issupersetof>
fn is_superset_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (set, other) = operands(vm, args, "isSupersetOf")?;
    Ok((set.table.size() >= other.size
        && other.all(vm, |vm, element| set.table.has(vm, element))?)
    .into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.isdisjointfrom>
fn is_disjoint_from(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (set, other) = operands(vm, args, "isDisjointFrom")?;
    Ok(Value::from(if set.table.size() <= other.size {
        set.all(vm, |vm, element| Ok(!other.has(vm, element)?))?
    } else {
        other.all(vm, |vm, element| !set.table.has(vm, element))?
    }))
}
