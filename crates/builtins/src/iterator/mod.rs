//! <https://tc39.es/ecma262/#sec-iterator-objects>

pub(crate) mod async_from_sync;
mod consumers;
mod helper;
mod transforms;
mod zip;

use isocov_vm::{
    Args, Blueprint, Capability, Class, Instance, IntoKey, IteratorRecord, JsResult, Member,
    Object, Promise, PropertyKey, Value, Vm, atom, traced,
};

use crate::object::require_object;

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "Iterator",
    0,
    construct,
    Some(&PROTOTYPE),
    &[
        Member::method("concat", 0, transforms::concat),
        Member::method("from", 1, from),
        Member::method("zip", 1, zip::zip),
        Member::method("zipKeyed", 1, zip::zip_keyed),
    ],
);

pub static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::accessor(
        "constructor",
        |vm, _| Ok(vm.intrinsic(&CONSTRUCTOR).into()),
        |vm, args| set_on_heir(vm, args, atom::CONSTRUCTOR),
    ),
    Member::method("reduce", 1, consumers::reduce),
    Member::method("toArray", 0, consumers::to_array),
    Member::method("forEach", 1, consumers::for_each),
    Member::method("some", 1, consumers::some),
    Member::method("every", 1, consumers::every),
    Member::method("find", 1, consumers::find),
    Member::method("includes", 1, consumers::includes),
    Member::method("map", 1, transforms::map),
    Member::method("filter", 1, transforms::filter),
    Member::method("take", 1, transforms::take),
    Member::method("drop", 1, transforms::drop),
    Member::method("flatMap", 1, transforms::flat_map),
    Member::method("chunks", 1, transforms::chunks),
    Member::method("windows", 1, transforms::windows),
    Member::method("", 0, |_, args| Ok(args.this())).under(|| atom::SYMBOL_ITERATOR),
    Member::method("", 0, dispose).under(|| atom::SYMBOL_DISPOSE),
    Member::accessor(
        "",
        |vm, _| Ok(vm.string("Iterator").into()),
        |vm, args| set_on_heir(vm, args, atom::SYMBOL_TO_STRING_TAG),
    )
    .under(|| atom::SYMBOL_TO_STRING_TAG),
]);

/// <https://tc39.es/ecma262/#sec-asynciteratorprototype>
pub static ASYNC_PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::method("", 0, |_, args| Ok(args.this())).under(|| atom::SYMBOL_ASYNC_ITERATOR),
    Member::method("", 0, dispose_async).under(|| atom::SYMBOL_ASYNC_DISPOSE),
]);

/// <https://tc39.es/ecma262/#sec-iterator>
fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let new_target = args.require_new(vm, "Iterator")?;
    if new_target == args.callee() {
        return Err(vm.type_error("Abstract class Iterator not directly constructable"));
    }
    let prototype = new_target.prototype_for_instance(vm, &PROTOTYPE)?;
    Ok(Object::with_prototype(vm, prototype).into())
}

/// <https://tc39.es/ecma262/#sec-SetterThatIgnoresPrototypeProperties>
fn set_on_heir(vm: &mut Vm, args: Args, key: PropertyKey) -> JsResult<Value> {
    let object = require_object(vm, args.this(), "A setter of Iterator.prototype")?;
    if object == vm.intrinsic(&PROTOTYPE) {
        let name = key.to_text(vm);
        return Err(vm.type_error(format!(
            "Cannot assign to read only property '{name}' of object '#<Iterator>'"
        )));
    }
    match object.has_own_property(vm, key)? {
        true => object.set(vm, key, args.get(0))?,
        false => object.create_data_property(vm, key, args.get(0))?,
    }
    Ok(Value::UNDEFINED)
}

/// The result of the iterator's method, if it has one.
fn call_optional(
    vm: &mut Vm,
    iterator: Value,
    key: impl IntoKey,
    arguments: &[Value],
) -> JsResult<Option<Value>> {
    iterator.get_method(vm, key)?.map(|method| vm.call(method, iterator, arguments)).transpose()
}

/// <https://tc39.es/proposal-explicit-resource-management/#sec-%iteratorprototype%-@@dispose>
fn dispose(vm: &mut Vm, args: Args) -> JsResult<Value> {
    call_optional(vm, args.this(), atom::RETURN, &[]).map(|_| Value::UNDEFINED)
}

/// <https://tc39.es/proposal-explicit-resource-management/#sec-%asynciteratorprototype%-@@asyncDispose>
fn dispose_async(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let promise = Promise::new(vm);
    let result = call_optional(vm, args.this(), atom::RETURN, &[]);
    let closing =
        result.and_then(|result| result.map(|result| Promise::of(vm, result)).transpose());
    match closing {
        Ok(Some(closing)) => {
            let discard = vm.native_closure(1, |_, _| Ok(Value::UNDEFINED), &[]);
            closing.then(vm, Some(discard), None, Some(Capability::Direct { promise }));
        }
        other => promise.settle_with(vm, other.map(|_| Value::UNDEFINED))?,
    }
    Ok(promise.into())
}

/// A record that is only good for closing.
fn unopened(iterator: Object) -> IteratorRecord {
    IteratorRecord { iterator, next: Value::UNDEFINED }
}

/// The receiver of a helper method and what `validate` makes of the arguments. If that throws,
/// the receiver is closed.
fn open_receiver<T>(
    vm: &mut Vm,
    args: Args,
    method: &str,
    validate: impl FnOnce(&mut Vm) -> JsResult<T>,
) -> JsResult<(IteratorRecord, T)> {
    let iterator = args.this().as_object();
    let iterator = iterator.ok_or_else(|| {
        vm.type_error(format!("Iterator.prototype.{method} called on non-object"))
    })?;
    let validated = validate(vm);
    let validated = unopened(iterator).close_on_throw(vm, validated)?;
    Ok((IteratorRecord::direct(vm, iterator)?, validated))
}

fn open_with_callback(vm: &mut Vm, args: Args, method: &str) -> JsResult<(IteratorRecord, Object)> {
    open_receiver(vm, args, method, |vm| args.get(0).to_callable(vm))
}

/// Calls a helper's callback, and closes the iterator if it throws.
#[inline]
fn call_back(
    vm: &mut Vm,
    source: IteratorRecord,
    callback: Object,
    arguments: &[Value],
) -> JsResult<Value> {
    vm.call(callback, Value::UNDEFINED, arguments)
        .or_else(|throw| source.close_on_throw(vm, Err(throw)))
}

/// The caller has refused the primitives that it does not want.
///
/// <https://tc39.es/ecma262/#sec-getiteratorflattenable>
fn open_flattenable(vm: &mut Vm, source: Value, function: &str) -> JsResult<IteratorRecord> {
    let iterator = call_optional(vm, source, atom::SYMBOL_ITERATOR, &[])?.unwrap_or(source);
    IteratorRecord::direct(vm, require_object(vm, iterator, function)?)
}

fn open_flattenable_object(vm: &mut Vm, source: Value, function: &str) -> JsResult<IteratorRecord> {
    open_flattenable(vm, require_object(vm, source, function)?.into(), function)
}

traced! {
    struct Wrapped {
        record: IteratorRecord,
    }
}

impl Class for Wrapped {
    const NAME: &'static str = "%WrapForValidIteratorPrototype%";
}

static WRAPPED_PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::method("next", 0, |vm, args| {
        let record = args.this_instance::<Wrapped>(vm, "next")?.record;
        vm.call(record.next, record.iterator, &[])
    }),
    Member::method("return", 0, |vm, args| {
        let iterator = args.this_instance::<Wrapped>(vm, "return")?.record.iterator;
        let result = call_optional(vm, iterator.into(), atom::RETURN, &[])?;
        Ok(result.unwrap_or_else(|| vm.iterator_result(Value::UNDEFINED, true).into()))
    }),
])
.inheriting(&PROTOTYPE);

/// <https://tc39.es/ecma262/#sec-iterator.from>
fn from(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let open = if args.get(0).is_string() { open_flattenable } else { open_flattenable_object };
    let record = open(vm, args.get(0), "Iterator.from")?;
    if record.iterator.inherits_from(vm, vm.intrinsic(&PROTOTYPE))? {
        return Ok(record.iterator.into());
    }
    Ok(Instance::new(vm, vm.intrinsic(&WRAPPED_PROTOTYPE), Wrapped { record }).into())
}
