//! <https://tc39.es/ecma262/#sec-properties-of-the-object-prototype-object>

use isocov_vm::{
    Args, Blueprint, Descriptor, JsResult, JsString, Member, Object, Property, Unpacked, Value, Vm,
    atom,
};

use super::{CONSTRUCTOR, change_prototype, prototype_of, require_coercible};

pub static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::method("__defineGetter__", 2, |vm, args| define_accessor(vm, args, Half::Getter)),
    Member::method("__defineSetter__", 2, |vm, args| define_accessor(vm, args, Half::Setter)),
    Member::method("hasOwnProperty", 1, |vm, args| Ok(own_property(vm, args)?.is_some().into())),
    Member::method("__lookupGetter__", 1, |vm, args| look_up_accessor(vm, args, Property::getter)),
    Member::method("__lookupSetter__", 1, |vm, args| look_up_accessor(vm, args, Property::setter)),
    Member::method("isPrototypeOf", 1, is_prototype_of),
    Member::method("propertyIsEnumerable", 1, |vm, args| {
        Ok(own_property(vm, args)?.is_some_and(Property::is_enumerable).into())
    }),
    Member::method("toString", 0, to_string),
    Member::method("valueOf", 0, |vm, args| Ok(args.this().to_object(vm)?.into())),
    Member::accessor("__proto__", |vm, args| prototype_of(vm, args.this()), set_proto),
    Member::method("toLocaleString", 0, to_locale_string),
])
.without_parent();

#[inline]
fn own_property(vm: &mut Vm, args: Args) -> JsResult<Option<Property>> {
    let key = args.get(0).to_property_key(vm)?;
    args.this().to_object(vm)?.get_own_property(vm, key)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.isprototypeof>
fn is_prototype_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(object) = args.get(0).as_object() else { return Ok(Value::FALSE) };
    Ok(object.inherits_from(vm, args.this().to_object(vm)?)?.into())
}

fn to_locale_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    require_coercible(vm, args.this(), "Object.prototype.toLocaleString")?.invoke(
        vm,
        atom::TO_STRING,
        &[],
    )
}

/// <https://tc39.es/ecma262/#sec-object.prototype.tostring>
pub(crate) fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let this = args.this();
    let builtin = match this.unwrapped().unpack() {
        Unpacked::Undefined => return Ok(vm.string("[object Undefined]").into()),
        Unpacked::Null => return Ok(vm.string("[object Null]").into()),
        Unpacked::Boolean(_) => "[object Boolean]",
        Unpacked::Number(_) => "[object Number]",
        Unpacked::String(_) => "[object String]",
        Unpacked::Symbol(_) | Unpacked::BigInt(_) => "[object Object]",
        Unpacked::Object(object) => builtin_tag(vm, object)?,
    };
    let tag = match this.as_object().is_none() {
        // Only a getter can tell that the primitive has not been wrapped.
        true if this
            .wrapper_prototype(vm)
            .and_then(|it| it.peek(vm, atom::SYMBOL_TO_STRING_TAG))
            .is_none() =>
        {
            this.to_object(vm)?.get(vm, atom::SYMBOL_TO_STRING_TAG)?
        }
        _ => this.get(vm, atom::SYMBOL_TO_STRING_TAG)?,
    };
    Ok(match tag.as_string() {
        Some(tag) => {
            vm.string("[object ").concat(vm, tag)?.concat(vm, JsString::from_byte(b']'))?
        }
        None => vm.string(builtin),
    }
    .into())
}

fn builtin_tag(vm: &Vm, object: Object) -> JsResult<&'static str> {
    Ok(match object.class_name() {
        _ if Value::from(object).is_array(vm)? => "[object Array]",
        _ if object.is_arguments() => "[object Arguments]",
        _ if object.is_callable() => "[object Function]",
        _ if object.is_error() => "[object Error]",
        Some("Date") => "[object Date]",
        Some("RegExp") => "[object RegExp]",
        _ => "[object Object]",
    })
}

/// <https://tc39.es/ecma262/#sec-set-object.prototype.__proto__>
fn set_proto(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = require_coercible(vm, args.this(), "set Object.prototype.__proto__")?;
    if args.get(0).is_object() || args.get(0).is_null() {
        change_prototype(vm, target, args.get(0).as_object())?;
    }
    Ok(Value::UNDEFINED)
}

#[derive(Clone, Copy, Debug)]
enum Half {
    Getter,
    Setter,
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__defineGetter__>
fn define_accessor(vm: &mut Vm, args: Args, half: Half) -> JsResult<Value> {
    let object = args.this().to_object(vm)?;
    let Some(function) = args.get(1).as_callable() else {
        return Err(
            vm.type_error(format!("Object.prototype.__define{half:?}__: Expecting function"))
        );
    };
    let mut descriptor =
        Descriptor { enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    match half {
        Half::Getter => descriptor.get = Some(Some(function)),
        Half::Setter => descriptor.set = Some(Some(function)),
    }
    let key = args.get(0).to_property_key(vm)?;
    object.define(vm, key, descriptor)?;
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__lookupGetter__>
fn look_up_accessor(
    vm: &mut Vm,
    args: Args,
    half: fn(Property) -> Option<Object>,
) -> JsResult<Value> {
    let mut next = Some(args.this().to_object(vm)?);
    let key = args.get(0).to_property_key(vm)?;
    while let Some(object) = next {
        if let Some(property) = object.get_own_property(vm, key)? {
            return Ok(half(property).into());
        }
        vm.poll()?;
        next = object.get_prototype_of(vm)?;
    }
    Ok(Value::UNDEFINED)
}
