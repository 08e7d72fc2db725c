//! <https://tc39.es/ecma262/#sec-module-namespace-exotic-objects>

use isocov_compiler::Text;
use isocov_heap::traced;
use rustc_hash::{FxHashMap, FxHashSet};

use super::link::Resolution;
use super::{Binding, Module};
use crate::{
    Attributes, Chars, Class, Descriptor, Exotic, Instance, IntoKey, JsResult, Object, Property,
    PropertyKey, RootedVec, Value, Vm, atom,
};

traced! {
    pub struct Namespace {
        /// Sorted by code units.
        names: RootedVec<PropertyKey>,
        /// Has a `Binding` under each name, or the `Module` whose namespace is exported.
        targets: Object,
    }
}

impl Class for Namespace {
    const NAME: &'static str = "Module";
    const EXOTIC: Option<&'static dyn Exotic> = Some(&NamespaceMethods);
}

impl Instance<Module> {
    /// The module must be linked.
    ///
    /// <https://tc39.es/ecma262/#sec-getmodulenamespace>
    pub fn namespace(self, vm: &Vm) -> JsResult<Object> {
        if let Some(namespace) = self.namespace.get() {
            return Ok(namespace);
        }
        let namespace = Namespace::create(vm, self.exported_names())?;
        self.namespace.set(vm, Some(namespace));
        Ok(namespace)
    }

    /// A new namespace, with one more export than the module has.
    pub fn namespace_with(self, vm: &Vm, name: Text, value: Value) -> JsResult<Object> {
        let extra = Module::synthetic(vm, [name.clone()], None);
        extra.set_export(vm, &name, value);
        let mut providers = self.exported_names();
        providers.insert(name, extra);
        Namespace::create(vm, providers)
    }

    /// The names, each with the module to resolve it from. Where only one module has a name,
    /// starting there saves a search of every `export *`.
    ///
    /// <https://tc39.es/ecma262/#sec-getexportednames>
    fn exported_names(self) -> FxHashMap<Text, Instance<Module>> {
        let default = Text::from("default");
        let mut providers = FxHashMap::default();
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        while let Some(module) = pending.pop() {
            if module.script.is_some_and(|script| !seen.insert(script.id)) {
                continue;
            }
            for name in module.exports.keys().filter(|name| module == self || **name != default) {
                providers.entry(name.clone()).and_modify(|it| *it = self).or_insert(module);
            }
            pending.extend(module.star_exporters());
        }
        providers
    }
}

impl Namespace {
    fn create(vm: &Vm, providers: FxHashMap<Text, Instance<Module>>) -> JsResult<Object> {
        let mut providers: Vec<_> = providers.into_iter().collect();
        providers.sort_unstable_by(|(a, _), (b, _)| Chars::from(a).cmp(&b.into()));
        let (mut names, targets) = (RootedVec::new(), Object::with_prototype(vm, None));
        for (name, provider) in providers {
            let target: Value = match provider.resolve_export(vm, &name, &mut Default::default())? {
                Resolution::Slot(module, slot) => {
                    Instance::new(vm, None, Binding { scope: module.scope(), slot }).into()
                }
                Resolution::Namespace(module) => module.into(),
                Resolution::Missing | Resolution::Ambiguous => continue,
            };
            let key = Chars::from(&name).into_key(vm);
            names.push(vm, key);
            targets.init(vm, key, target);
        }
        let namespace = Instance::new(vm, None, Namespace { names, targets }).object();
        let tag = Property::data(vm.string("Module"), Attributes::NONE);
        namespace.init_property(vm, atom::SYMBOL_TO_STRING_TAG, tag);
        namespace.ordinary_prevent_extensions(vm);
        Ok(namespace)
    }
}

struct NamespaceMethods;

fn slots(object: Object) -> Instance<Namespace> {
    object.downcast().expect("these are its methods")
}

fn target(vm: &Vm, object: Object, key: PropertyKey) -> Option<Value> {
    slots(object).targets.peek(vm, key)?.defined()
}

impl Exotic for NamespaceMethods {
    fn intercepts(&self, _: &Vm, key: PropertyKey) -> bool {
        !key.is_symbol()
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
    ) -> JsResult<Option<Property>> {
        let Some(target) = target(vm, object, key) else { return Ok(None) };
        let value = match target.downcast::<Binding>() {
            Some(binding) => binding.get().present().ok_or_else(|| {
                let name = key.to_text(vm);
                vm.reference_error(format!("Cannot access '{name}' before initialization"))
            })?,
            None => {
                target.downcast::<Module>().expect("it is one or the other").namespace(vm)?.into()
            }
        };
        Ok(Some(Property::data(value, Attributes::WRITABLE | Attributes::ENUMERABLE)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        descriptor: Descriptor,
    ) -> JsResult<bool> {
        let Some(current) = self.get_own_property(vm, object, key)? else { return Ok(false) };
        let keeps_value =
            descriptor.value.zip(current.value()).is_none_or(|(a, b)| a.same_value(vm, b));
        Ok(keeps_value
            && descriptor.writable != Some(false)
            && descriptor.is_compatible_with(vm, current))
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        Ok(target(vm, object, key).is_some())
    }

    fn set(&self, _: &mut Vm, _: Object, _: PropertyKey, _: Value, _: Value) -> JsResult<bool> {
        Ok(false)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<bool> {
        Ok(target(vm, object, key).is_none())
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<RootedVec<PropertyKey>> {
        let namespace = slots(object);
        Ok(RootedVec::collect(
            vm,
            namespace.names.iter().copied().chain([atom::SYMBOL_TO_STRING_TAG]),
        ))
    }
}
