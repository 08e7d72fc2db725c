//! <https://tc39.es/ecma262/#sec-object-constructor>

mod prototype;

use isocov_vm::{
    Args, Array, Blueprint, Descriptor, Integrity, Intrinsic, JsResult, Member, Object, Property,
    PropertyKey, RootedVec, Value, Vm,
};

pub use prototype::PROTOTYPE;
pub(crate) use prototype::to_string;

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "Object",
    1,
    construct,
    Some(&PROTOTYPE),
    &[
        Member::method("assign", 2, assign),
        Member::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
        Member::method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
        Member::method("getOwnPropertyNames", 1, |vm, args| {
            list_own_keys(vm, args.get(0).to_object(vm)?, |key| !key.is_symbol())
        }),
        Member::method("getOwnPropertySymbols", 1, |vm, args| {
            list_own_keys(vm, args.get(0).to_object(vm)?, PropertyKey::is_symbol)
        }),
        Member::method("hasOwn", 2, has_own),
        Member::method("is", 2, |vm, args| Ok(args.get(0).same_value(vm, args.get(1)).into())),
        Member::method("preventExtensions", 1, prevent_extensions),
        Member::method("seal", 1, |vm, args| set_integrity(vm, args.get(0), Integrity::Sealed)),
        Member::method("create", 2, create),
        Member::method("defineProperties", 2, define_properties),
        Member::method("defineProperty", 3, define_property),
        Member::method("freeze", 1, |vm, args| set_integrity(vm, args.get(0), Integrity::Frozen)),
        Member::method("getPrototypeOf", 1, |vm, args| prototype_of(vm, args.get(0))),
        Member::method("setPrototypeOf", 2, set_prototype_of),
        Member::method("isExtensible", 1, is_extensible),
        Member::method("isFrozen", 1, |vm, args| has_integrity(vm, args.get(0), Integrity::Frozen)),
        Member::method("isSealed", 1, |vm, args| has_integrity(vm, args.get(0), Integrity::Sealed)),
        Member::method("keys", 1, keys),
        Member::method("entries", 1, |vm, args| {
            list_enumerable(vm, args, |vm, key, value| {
                Array::new(vm, &[key.to_value(vm), value]).into()
            })
        }),
        Member::method("fromEntries", 1, from_entries),
        Member::method("values", 1, |vm, args| list_enumerable(vm, args, |_, _, value| value)),
        Member::method("groupBy", 2, group_by_key),
    ],
);

/// The object, or V8's TypeError for a function that takes nothing else.
#[inline]
pub(crate) fn require_object(vm: &Vm, value: Value, function: &str) -> JsResult<Object> {
    value.as_object().ok_or_else(|| vm.type_error(format!("{function} called on non-object")))
}

/// <https://tc39.es/ecma262/#sec-requireobjectcoercible>
#[inline]
fn require_coercible(vm: &Vm, value: Value, function: &str) -> JsResult<Value> {
    if value.is_nullish() {
        return Err(vm.type_error(format!("{function} called on null or undefined")));
    }
    Ok(value)
}

/// An object or `null`, or else a TypeError.
pub(crate) fn to_prototype(vm: &Vm, value: Value) -> JsResult<Option<Object>> {
    if value.is_object() || value.is_null() {
        return Ok(value.as_object());
    }
    let shown = value.describe_plainly(vm);
    Err(vm.type_error(format!("Object prototype may only be an Object or null: {shown}")))
}

pub(crate) fn from_prototype(prototype: Option<Object>) -> Value {
    prototype.map_or(Value::NULL, Value::from)
}

/// The descriptor object of an own property, or `undefined`.
pub(crate) fn describe_own(vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<Value> {
    let property = object.get_own_property(vm, key)?;
    Ok(property.map(|property| Descriptor::from(property).to_object(vm)).into())
}

pub(crate) fn list_own_keys(
    vm: &mut Vm,
    object: Object,
    wanted: impl Fn(PropertyKey) -> bool,
) -> JsResult<Value> {
    let keys = object.own_keys(vm)?;
    let mut list = RootedVec::with_capacity(vm, keys.len());
    list.extend(vm, keys.into_iter().filter(|&key| wanted(key)).map(|key| key.to_value(vm)));
    Ok(Array::from_list(vm, list).into())
}

/// <https://tc39.es/ecma262/#sec-object-value>
fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if let Some(subclass) = args.new_target().filter(|&target| target != args.callee()) {
        let prototype = subclass.prototype_for_instance(vm, Intrinsic::ObjectPrototype)?;
        return Ok(Object::with_prototype(vm, prototype).into());
    }
    let value = args.get(0);
    Ok(if value.is_nullish() { Object::new(vm) } else { value.to_object(vm)? }.into())
}

/// <https://tc39.es/ecma262/#sec-object.assign>
fn assign(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = args.get(0).to_object(vm)?;
    for source in args.rest(1).iter().filter(|source| !source.is_nullish()) {
        let source = source.to_object(vm)?;
        source.for_each_enumerable(vm, |_| true, |vm, key, value| target.set(vm, key, value))?;
    }
    Ok(target.into())
}

/// <https://tc39.es/ecma262/#sec-object.create>
fn create(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = Object::with_prototype(vm, to_prototype(vm, args.get(0))?);
    args.get(1).defined().map_or(Ok(object.into()), |properties| define_all(vm, object, properties))
}

fn define_properties(vm: &mut Vm, args: Args) -> JsResult<Value> {
    define_all(vm, require_object(vm, args.get(0), "Object.defineProperties")?, args.get(1))
}

/// <https://tc39.es/ecma262/#sec-objectdefineproperties>
fn define_all(vm: &mut Vm, object: Object, properties: Value) -> JsResult<Value> {
    // Reading a descriptor can collect, so the references of earlier ones wait in a rooted list.
    let (mut flags, mut keys, mut references) = (Vec::new(), RootedVec::new(), RootedVec::new());
    properties.to_object(vm)?.for_each_enumerable(
        vm,
        |_| true,
        |vm, key, source| {
            let Descriptor { value, get, set, writable, enumerable, configurable } =
                Descriptor::from_value(vm, source)?;
            let fields = [value, get.map(Value::from), set.map(Value::from)];
            keys.push(vm, key);
            references.extend(vm, fields.map(|field| field.unwrap_or(Value::HOLE)));
            flags.push([writable, enumerable, configurable]);
            Ok(())
        },
    )?;
    for (index, [writable, enumerable, configurable]) in flags.into_iter().enumerate() {
        let [value, get, set] = references.as_chunks().0[index].map(Value::present);
        let (get, set) = (get.map(Value::as_object), set.map(Value::as_object));
        object.define(
            vm,
            keys[index],
            Descriptor { value, get, set, writable, enumerable, configurable },
        )?;
    }
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.defineproperty>
fn define_property(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = require_object(vm, args.get(0), "Object.defineProperty")?;
    let key = args.get(1).to_property_key(vm)?;
    let descriptor = Descriptor::from_value(vm, args.get(2))?;
    object.define(vm, key, descriptor)?;
    Ok(object.into())
}

fn keys(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let names = args.get(0).to_object(vm)?.enumerable_names(vm)?;
    Ok(Array::from_list(vm, names).into())
}

/// <https://tc39.es/ecma262/#sec-enumerableownproperties>
fn list_enumerable(
    vm: &mut Vm,
    args: Args,
    item: impl Fn(&Vm, PropertyKey, Value) -> Value,
) -> JsResult<Value> {
    let mut list = RootedVec::new();
    args.get(0).to_object(vm)?.for_each_enumerable(
        vm,
        |key| !key.is_symbol(),
        |vm, key, value| {
            list.push(vm, item(vm, key, value));
            Ok(())
        },
    )?;
    Ok(Array::from_list(vm, list).into())
}

/// <https://tc39.es/ecma262/#sec-object.fromentries>
fn from_entries(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = Object::new(vm);
    add_entries(vm, args.get(0), |vm, key, value| {
        let key = key.to_property_key(vm)?;
        object.create_data_property(vm, key, value)
    })?;
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-add-entries-from-iterable>
pub(crate) fn add_entries(
    vm: &mut Vm,
    iterable: Value,
    mut add: impl FnMut(&mut Vm, Value, Value) -> JsResult<()>,
) -> JsResult<()> {
    vm.iterate(iterable, |vm, entry| {
        let Some(entry) = entry.as_object() else {
            let shown = entry.describe_plainly(vm);
            return Err(vm.type_error(format!("Iterator value {shown} is not an entry object")));
        };
        let (key, value) = (entry.get(vm, 0)?, entry.get(vm, 1)?);
        add(vm, key, value)
    })
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertydescriptor>
fn get_own_property_descriptor(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = args.get(0).to_object(vm)?;
    let key = args.get(1).to_property_key(vm)?;
    describe_own(vm, object, key)
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertydescriptors>
fn get_own_property_descriptors(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, descriptors) = (args.get(0).to_object(vm)?, Object::new(vm));
    for key in object.own_keys(vm)? {
        if let Some(descriptor) = describe_own(vm, object, key)?.defined() {
            descriptors.init(vm, key, descriptor);
        }
        vm.poll()?;
    }
    Ok(descriptors.into())
}

/// Calls `add` with what the callback returns for each item, and the item.
///
/// <https://tc39.es/ecma262/#sec-groupby>
pub(crate) fn group_by(
    vm: &mut Vm,
    args: Args,
    function: &str,
    mut add: impl FnMut(&mut Vm, Value, Value) -> JsResult<()>,
) -> JsResult<()> {
    let items = require_coercible(vm, args.get(0), function)?;
    let callback = args.get(1).to_callable(vm)?;
    let mut index = 0_u64;
    vm.iterate(items, |vm, item| {
        let key = vm.call(callback, Value::UNDEFINED, &[item, index.into()])?;
        index += 1;
        add(vm, key, item)
    })
}

/// <https://tc39.es/ecma262/#sec-object.groupby>
fn group_by_key(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let groups = Object::with_prototype(vm, None);
    group_by(vm, args, "Object.groupBy", |vm, key, item| {
        let key = key.to_property_key(vm)?;
        let group = groups.ordinary_get_own_property(vm, key).and_then(Property::value);
        match group.and_then(Value::as_array) {
            Some(group) => group.push(vm, item),
            None => groups.init(vm, key, Array::new(vm, &[item])),
        }
        Ok(())
    })?;
    Ok(groups.into())
}

/// <https://tc39.es/ecma262/#sec-object.hasown>
fn has_own(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = args.get(0).to_object(vm)?;
    let key = args.get(1).to_property_key(vm)?;
    Ok(object.has_own_property(vm, key)?.into())
}

fn is_extensible(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(args.get(0).as_object().map_or(Ok(false), |object| object.is_extensible(vm))?.into())
}

/// <https://tc39.es/ecma262/#sec-object.preventextensions>
fn prevent_extensions(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if let Some(object) = args.get(0).as_object()
        && !object.prevent_extensions(vm)?
    {
        return Err(vm.type_error("Cannot prevent extensions"));
    }
    Ok(args.get(0))
}

fn set_integrity(vm: &mut Vm, value: Value, level: Integrity) -> JsResult<Value> {
    if let Some(object) = value.as_object()
        && !object.set_integrity(vm, level)?
    {
        return Err(vm.type_error(if level == Integrity::Frozen {
            "Cannot freeze"
        } else {
            "Cannot seal"
        }));
    }
    Ok(value)
}

fn has_integrity(vm: &mut Vm, value: Value, level: Integrity) -> JsResult<Value> {
    Ok(value.as_object().map_or(Ok(true), |object| object.test_integrity(vm, level))?.into())
}

fn prototype_of(vm: &mut Vm, value: Value) -> JsResult<Value> {
    value.to_object(vm)?.get_prototype_of(vm).map(from_prototype)
}

/// <https://tc39.es/ecma262/#sec-object.setprototypeof>
fn set_prototype_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = require_coercible(vm, args.get(0), "Object.setPrototypeOf")?;
    change_prototype(vm, target, to_prototype(vm, args.get(1))?)?;
    Ok(target)
}

/// Ignores a primitive, and throws if an object refuses.
fn change_prototype(vm: &mut Vm, target: Value, prototype: Option<Object>) -> JsResult<()> {
    let Some(object) = target.as_object() else { return Ok(()) };
    if object.set_prototype_of(vm, prototype)? {
        return Ok(());
    }
    Err(vm.type_error(if object.downcast::<crate::Proxy>().is_some() {
        "'setPrototypeOf' on proxy: trap returned falsish for property 'undefined'".to_owned()
    } else if object == vm.intrinsic(Intrinsic::ObjectPrototype) {
        "Immutable prototype object 'Object.prototype' cannot have their prototype set".to_owned()
    } else if object.ordinary_is_extensible(vm) {
        "Cyclic __proto__ value".to_owned()
    } else {
        format!("{} is not extensible", target.describe_plainly(vm))
    }))
}
