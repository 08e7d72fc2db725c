//! <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots>

use isocov_vm::{
    Args, Array, Blueprint, Class, Descriptor, Exotic, Field, Instance, IntoKey, JsResult, Member,
    Object, Property, PropertyKey, RootedVec, Throw, Value, Vm, atom, traced,
};
use rustc_hash::FxHashSet;

use crate::function::to_list;
use crate::object::from_prototype;

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "Proxy",
    2,
    construct,
    None,
    &[Member::method("revocable", 2, revocable)],
);

traced! {
    pub struct Proxy {
        target: Field<Option<Object>>,
        handler: Field<Option<Object>>,
        is_callable: bool,
        is_constructor: bool,
    }
}

impl Class for Proxy {
    const NAME: &'static str = "Proxy";
    const EXOTIC: Option<&'static dyn Exotic> = Some(&ProxyMethods);

    fn is_callable(&self) -> bool {
        self.is_callable
    }
}

impl Proxy {
    /// `None` once it has been revoked.
    pub fn target(&self) -> Option<Object> {
        self.target.get()
    }

    /// `None` once it has been revoked.
    pub fn handler(&self) -> Option<Object> {
        self.handler.get()
    }
}

/// <https://tc39.es/ecma262/#sec-proxycreate>
fn create(vm: &Vm, args: Args) -> JsResult<Value> {
    let (Some(target), handler @ Some(_)) = (args.get(0).as_object(), args.get(1).as_object())
    else {
        return Err(vm.type_error("Cannot create proxy with a non-object as target or handler"));
    };
    let (is_callable, is_constructor) = (target.is_callable(), target.is_constructor());
    let proxy = Proxy {
        target: Field::new(Some(target)),
        handler: Field::new(handler),
        is_callable,
        is_constructor,
    };
    Ok(Instance::new(vm, None, proxy).into())
}

fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    args.require_new(vm, "Proxy")?;
    create(vm, args)
}

/// <https://tc39.es/ecma262/#sec-proxy.revocable>
fn revocable(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (proxy, result) = (create(vm, args)?, Object::new(vm));
    result.init(vm, "proxy", proxy);
    result.init(vm, "revoke", vm.native_closure(0, revoke, &[proxy]));
    Ok(result.into())
}

fn revoke(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let proxy = args.captured(0).downcast::<Proxy>().expect("it captures its proxy");
    proxy.target.set(vm, None);
    proxy.handler.set(vm, None);
    Ok(Value::UNDEFINED)
}

/// One operation on a proxy. A trap may revoke the proxy, so this keeps what it needs.
struct Trap {
    name: &'static str,
    target: Object,
    handler: Object,
    function: Option<Object>,
}

#[inline]
fn target_and_handler(vm: &Vm, object: Object, operation: &str) -> JsResult<(Object, Object)> {
    let proxy = object.downcast::<Proxy>().expect("these are its methods");
    let parts = proxy.target().zip(proxy.handler());
    parts.ok_or_else(|| {
        vm.type_error(format!("Cannot perform '{operation}' on a proxy that has been revoked"))
    })
}

impl Trap {
    fn find(vm: &mut Vm, object: Object, name: &'static str) -> JsResult<Trap> {
        Trap::find_by_key(vm, object, name, name.into_key(vm))
    }

    #[inline]
    fn find_by_key(
        vm: &mut Vm,
        object: Object,
        name: &'static str,
        key: PropertyKey,
    ) -> JsResult<Trap> {
        let (target, handler) = target_and_handler(vm, object, name)?;
        Ok(Trap { name, target, handler, function: Value::from(handler).get_method(vm, key)? })
    }

    /// Calls it with the target and `rest`, if the handler has it.
    #[inline]
    fn call<const N: usize>(
        &self,
        vm: &mut Vm,
        rest: impl FnOnce(&Vm) -> [Value; N],
    ) -> JsResult<Option<Value>> {
        let Some(function) = self.function else { return Ok(None) };
        let mut arguments = [self.target.into(); 4];
        arguments[1..=N].copy_from_slice(&rest(vm));
        vm.call(function, self.handler, &arguments[..=N]).map(Some)
    }

    #[cold]
    fn broke(&self, vm: &Vm, complaint: &str) -> Throw {
        vm.type_error(format!("'{}' on proxy: {complaint}", self.name))
    }

    /// As `broke`, with the key in place of each `%`.
    #[cold]
    fn broke_for(&self, vm: &Vm, key: PropertyKey, complaint: &str) -> Throw {
        self.broke(vm, &complaint.replace('%', &key.to_text(vm)))
    }

    /// The target's property, if it can never be removed.
    #[inline]
    fn permanent(&self, vm: &mut Vm, key: PropertyKey) -> JsResult<Option<Property>> {
        Ok(self.target.get_own_property(vm, key)?.filter(|property| !property.is_configurable()))
    }

    /// Throws unless the trap may `claim` that the target has no such property.
    fn check_absence(&self, vm: &mut Vm, key: PropertyKey, claim: &str) -> JsResult<()> {
        let reason = match self.target.get_own_property(vm, key)? {
            Some(property) if !property.is_configurable() => {
                "which is non-configurable in the proxy target"
            }
            Some(_) if !self.target.is_extensible(vm)? => "but the proxy target is not extensible",
            _ => return Ok(()),
        };
        Err(self.broke_for(vm, key, &format!("trap returned {claim} for property '%' {reason}")))
    }

    /// Throws unless the trap may `claim` that the target's property, now `current`, is as described.
    fn check_description(
        &self,
        vm: &Vm,
        key: PropertyKey,
        descriptor: Descriptor,
        current: Option<Property>,
        is_extensible: bool,
        claim: &str,
    ) -> JsResult<()> {
        let is_permanent = current.is_some_and(|property| !property.is_configurable());
        let reason = match current {
            None if !is_extensible => "that the non-extensible proxy target does not have",
            Some(current) if !descriptor.is_compatible_with(vm, current) => {
                "that is incompatible with the existing property in the proxy target"
            }
            _ if descriptor.configurable == Some(false) && !is_permanent => {
                "which is either non-existent or configurable in the proxy target"
            }
            Some(current)
                if is_permanent && current.is_writable() && descriptor.writable == Some(false) =>
            {
                "which is non-configurable and writable in the proxy target"
            }
            _ => return Ok(()),
        };
        Err(self.broke_for(vm, key, &format!("trap returned {claim} for property '%' {reason}")))
    }

    /// Throws unless the target may be said to have this prototype.
    fn check_prototype(
        &self,
        vm: &mut Vm,
        prototype: Option<Object>,
        complaint: &str,
    ) -> JsResult<()> {
        if self.target.is_extensible(vm)? {
            return Ok(());
        }
        if self.target.get_prototype_of(vm)? == prototype {
            Ok(())
        } else {
            Err(self.broke(vm, complaint))
        }
    }

    /// Throws unless the keys are distinct and have all that the target must be said to have.
    fn check_keys(&self, vm: &mut Vm, keys: &[PropertyKey]) -> JsResult<()> {
        // The caller's list keeps the keys alive, and keys never move.
        let mut unmatched = FxHashSet::default();
        if let Some(&repeated) = keys.iter().find(|&&key| !unmatched.insert(key)) {
            return Err(self.broke_for(vm, repeated, "trap returned duplicate entries for '%'"));
        }
        let (is_extensible, mut missing) = (self.target.is_extensible(vm)?, None);
        for key in self.target.own_keys(vm)? {
            let is_required = self.permanent(vm, key)?.is_some() || !is_extensible;
            if is_required && !unmatched.remove(&key) {
                missing.get_or_insert(key);
            }
        }
        match missing {
            Some(key) => Err(self.broke_for(vm, key, "trap result did not include '%'")),
            None if is_extensible || unmatched.is_empty() => Ok(()),
            None => {
                Err(self.broke(vm, "trap returned extra keys but proxy target is non-extensible"))
            }
        }
    }
}

/// <https://tc39.es/ecma262/#sec-createlistfromarraylike>
fn to_keys(vm: &mut Vm, list: Value) -> JsResult<RootedVec<PropertyKey>> {
    let mut keys = RootedVec::new();
    for value in to_list(vm, list)? {
        if !value.is_string() && value.as_symbol().is_none() {
            return Err(vm.type_error(format!(
                "{} is not a valid property name",
                value.describe_plainly(vm)
            )));
        }
        let key = value.to_property_key(vm)?;
        keys.push(vm, key);
    }
    Ok(keys)
}

struct ProxyMethods;

impl Exotic for ProxyMethods {
    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
    ) -> JsResult<Option<Property>> {
        let trap = Trap::find(vm, object, "getOwnPropertyDescriptor")?;
        let Some(result) = trap.call(vm, |vm| [key.to_value(vm)])? else {
            return trap.target.get_own_property(vm, key);
        };
        if result.is_undefined() {
            return trap.check_absence(vm, key, "undefined").map(|()| None);
        }
        if !result.is_object() {
            return Err(trap.broke_for(
                vm,
                key,
                "trap returned neither object nor undefined for property '%'",
            ));
        }
        let (current, is_extensible) =
            (trap.target.get_own_property(vm, key)?, trap.target.is_extensible(vm)?);
        let property = Descriptor::from_value(vm, result)?.applied_to(vm, None);
        trap.check_description(vm, key, property.into(), current, is_extensible, "descriptor")?;
        Ok(Some(property))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> JsResult<bool> {
        let trap = Trap::find(vm, object, "defineProperty")?;
        let Some(result) =
            trap.call(vm, |vm| [key.to_value(vm), descriptor.to_object(vm).into()])?
        else {
            return trap.target.define_own_property(vm, key, descriptor);
        };
        if result.to_boolean() {
            let (current, is_extensible) =
                (trap.target.get_own_property(vm, key)?, trap.target.is_extensible(vm)?);
            trap.check_description(vm, key, descriptor, current, is_extensible, "truish")?;
        }
        Ok(result.to_boolean())
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        let trap = Trap::find_by_key(vm, object, "has", atom::HAS)?;
        let Some(result) = trap.call(vm, |vm| [key.to_value(vm)])? else {
            return trap.target.has_property(vm, key);
        };
        if !result.to_boolean() {
            trap.check_absence(vm, key, "falsish")?;
        }
        Ok(result.to_boolean())
    }

    fn get(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        receiver: Value,
    ) -> JsResult<Value> {
        let trap = Trap::find_by_key(vm, object, "get", atom::GET)?;
        let Some(result) = trap.call(vm, |vm| [key.to_value(vm), receiver])? else {
            return trap.target.get_for(vm, key, receiver);
        };
        let Some(fixed) = trap.permanent(vm, key)?.filter(|property| !property.is_writable())
        else {
            return Ok(result);
        };
        let complaint = match fixed.value() {
            Some(value) if !value.same_value(vm, result) => format!(
                "is a read-only and non-configurable data property on the proxy target but the proxy did not \
                 return its actual value (expected '{}' but got '{}')",
                value.describe_plainly(vm),
                result.describe_plainly(vm)
            ),
            None if fixed.getter().is_none() && !result.is_undefined() => format!(
                "is a non-configurable accessor property on the proxy target and does not have a getter \
                 function, but the trap did not return 'undefined' (got '{}')",
                result.describe_plainly(vm)
            ),
            _ => return Ok(result),
        };
        Err(trap.broke(vm, &format!("property '{}' {complaint}", key.to_text(vm))))
    }

    fn set(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        let trap = Trap::find_by_key(vm, object, "set", atom::SET)?;
        let Some(result) = trap.call(vm, |vm| [key.to_value(vm), value, receiver])? else {
            return trap.target.try_set(vm, key, value, receiver);
        };
        if !result.to_boolean() {
            return Ok(false);
        }
        let Some(fixed) = trap.permanent(vm, key)?.filter(|property| !property.is_writable())
        else {
            return Ok(true);
        };
        let kind = match fixed.value() {
            Some(current) if !current.same_value(vm, value) => {
                "data property with a different value"
            }
            None if fixed.setter().is_none() => "accessor property without a setter",
            _ => return Ok(true),
        };
        let complaint =
            "trap returned truish for property '%' which exists in the proxy target as a";
        Err(trap.broke_for(
            vm,
            key,
            &format!("{complaint} non-configurable and non-writable {kind}"),
        ))
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        let trap = Trap::find(vm, object, "deleteProperty")?;
        let Some(result) = trap.call(vm, |vm| [key.to_value(vm)])? else {
            return trap.target.try_delete(vm, key);
        };
        if result.to_boolean() {
            trap.check_absence(vm, key, "truish")?;
        }
        Ok(result.to_boolean())
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<RootedVec<PropertyKey>> {
        let trap = Trap::find(vm, object, "ownKeys")?;
        let Some(result) = trap.call(vm, |_| [])? else { return trap.target.own_keys(vm) };
        let keys = to_keys(vm, result)?;
        trap.check_keys(vm, &keys)?;
        Ok(keys)
    }

    fn get_prototype_of(&self, vm: &mut Vm, object: Object) -> JsResult<Option<Object>> {
        let trap = Trap::find(vm, object, "getPrototypeOf")?;
        let Some(result) = trap.call(vm, |_| [])? else { return trap.target.get_prototype_of(vm) };
        if !result.is_object() && !result.is_null() {
            return Err(trap.broke(vm, "trap returned neither object nor null"));
        }
        let complaint =
            "proxy target is non-extensible but the trap did not return its actual prototype";
        trap.check_prototype(vm, result.as_object(), complaint)?;
        Ok(result.as_object())
    }

    fn set_prototype_of(
        &self,
        vm: &mut Vm,
        object: Object,
        prototype: Option<Object>,
    ) -> JsResult<bool> {
        let trap = Trap::find(vm, object, "setPrototypeOf")?;
        let Some(result) = trap.call(vm, |_| [from_prototype(prototype)])? else {
            return trap.target.set_prototype_of(vm, prototype);
        };
        if result.to_boolean() {
            let complaint = "trap returned truish for setting a new prototype on the non-extensible proxy target";
            trap.check_prototype(vm, prototype, complaint)?;
        }
        Ok(result.to_boolean())
    }

    fn is_extensible(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        let trap = Trap::find(vm, object, "isExtensible")?;
        let (claimed, actual) = (trap.call(vm, |_| [])?, trap.target.is_extensible(vm)?);
        if claimed.is_some_and(|claimed| claimed.to_boolean() != actual) {
            let complaint = format!(
                "trap result does not reflect extensibility of proxy target (which is '{actual}')"
            );
            return Err(trap.broke(vm, &complaint));
        }
        Ok(actual)
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        let trap = Trap::find(vm, object, "preventExtensions")?;
        let Some(result) = trap.call(vm, |_| [])? else {
            return trap.target.prevent_extensions(vm);
        };
        if result.to_boolean() && trap.target.is_extensible(vm)? {
            return Err(trap.broke(vm, "trap returned truish but the proxy target is extensible"));
        }
        Ok(result.to_boolean())
    }

    fn call(&self, vm: &mut Vm, args: Args) -> JsResult<Value> {
        let list = |vm: &Vm| Array::new(vm, args.all()).into();
        let Some(new_target) = args.new_target() else {
            let trap = Trap::find(vm, args.callee(), "apply")?;
            let result = trap.call(vm, |vm| [args.this(), list(vm)])?;
            return result.map_or_else(|| vm.call(trap.target, args.this(), args.all()), Ok);
        };
        let trap = Trap::find(vm, args.callee(), "construct")?;
        match trap.call(vm, |vm| [list(vm), new_target.into()])? {
            None => Ok(vm.construct_for(trap.target, args.all(), new_target)?.into()),
            Some(result) if result.is_object() => Ok(result),
            Some(_) => Err(vm.type_error("proxy [[Construct]] must return an object")),
        }
    }

    fn is_constructor(&self, object: Object) -> bool {
        object.downcast::<Proxy>().is_some_and(|proxy| proxy.is_constructor)
    }

    fn proxy_target(&self, vm: &Vm, object: Object, operation: &str) -> JsResult<Option<Object>> {
        Ok(Some(target_and_handler(vm, object, operation)?.0))
    }
}
