//! The global environment.
//!
//! <https://tc39.es/ecma262/#sec-global-environment-records>

use isocov_compiler::bytecode::{ConstantId, Globals};

use crate::feedback::FeedbackVector;
use crate::shape::Flags;
use crate::{
    Attributes, Descriptor, JsResult, Object, Property, PropertyKey, Realm, Throw, Value, Vm,
};

pub(crate) fn not_defined(vm: &Vm, name: PropertyKey) -> Throw {
    vm.reference_error(format!("{} is not defined", name.to_text(vm)))
}

pub(crate) const MISSING_SUPER_CALL: &str = "Must call super constructor in derived class before \
    accessing 'this' or returning from derived constructor";

pub(crate) fn uninitialized(vm: &Vm, name: &str) -> Throw {
    vm.reference_error(match name {
        "this" | "super" => MISSING_SUPER_CALL.to_owned(),
        _ => format!("Cannot access '{name}' before initialization"),
    })
}

fn declared_attributes(deletable: bool) -> Attributes {
    if deletable { Attributes::ALL } else { Attributes::WRITABLE | Attributes::ENUMERABLE }
}

impl Realm {
    fn lexical(self, vm: &Vm, name: PropertyKey) -> Option<Property> {
        self.lexicals().ordinary_get_own_property(vm, name)
    }

    /// The object on which a global would be an own property.
    pub(crate) fn holder_of(self, vm: &Vm, name: PropertyKey) -> Object {
        if self.lexical(vm, name).is_some() { self.lexicals() } else { self.global() }
    }

    /// `None` if it is not defined.
    pub(crate) fn get_global(self, vm: &mut Vm, name: PropertyKey) -> JsResult<Option<Value>> {
        if let Some(lexical) = self.lexical(vm, name) {
            return lexical
                .stored
                .present()
                .map(Some)
                .ok_or_else(|| uninitialized(vm, &name.to_text(vm)));
        }
        self.global().has_property(vm, name)?.then(|| self.global().get(vm, name)).transpose()
    }

    pub(crate) fn set_global(
        self,
        vm: &mut Vm,
        name: PropertyKey,
        value: Value,
        is_strict: bool,
    ) -> JsResult<()> {
        match self.lexical(vm, name) {
            Some(lexical) if lexical.stored.is_hole() => Err(uninitialized(vm, &name.to_text(vm))),
            Some(lexical) if !lexical.is_writable() => {
                Err(vm.type_error("Assignment to constant variable."))
            }
            Some(_) => {
                self.initialize_lexical(vm, name, value);
                Ok(())
            }
            None => self.global().set_binding(vm, name, value, is_strict),
        }
    }

    pub(crate) fn initialize_lexical(self, vm: &Vm, name: PropertyKey, value: Value) {
        self.lexicals().set_private(vm, name, value);
    }

    pub(crate) fn delete_global(self, vm: &mut Vm, name: PropertyKey) -> JsResult<bool> {
        Ok(self.lexical(vm, name).is_none() && self.global().try_delete(vm, name)?)
    }

    pub(crate) fn set_hoisted(
        self,
        vm: &mut Vm,
        name: PropertyKey,
        function: Value,
    ) -> JsResult<()> {
        if self.lexical(vm, name).is_some() {
            Ok(())
        } else {
            self.global().set_binding(vm, name, function, false)
        }
    }

    /// <https://tc39.es/ecma262/#sec-globaldeclarationinstantiation>
    pub(crate) fn declare_globals(
        self,
        vm: &Vm,
        vector: FeedbackVector,
        globals: &Globals,
    ) -> JsResult<()> {
        let global = self.global();
        let key = |id: &ConstantId| vector.key(*id);
        let own = |name| global.ordinary_get_own_property(vm, name);
        let is_extensible = global.ordinary_is_extensible(vm);
        let lexical_names = || globals.lets.iter().chain(&globals.consts).map(key);
        let mut all_names =
            lexical_names().chain(globals.vars.iter().chain(&globals.functions).map(key));
        let restricted =
            lexical_names().find(|&name| own(name).is_some_and(|own| !own.is_configurable()));
        if let Some(name) =
            restricted.or_else(|| all_names.find(|&name| self.lexical(vm, name).is_some()))
        {
            return Err(vm.syntax_error(format!(
                "Identifier '{}' has already been declared",
                name.to_text(vm)
            )));
        }
        let is_replaceable = |own: Property| {
            own.is_configurable() || own.attributes.contains(declared_attributes(false))
        };
        let refused_function = globals
            .functions
            .iter()
            .map(key)
            .find(|&name| !own(name).map_or(is_extensible, is_replaceable));
        let refused_var =
            || globals.vars.iter().map(key).find(|&name| !is_extensible && own(name).is_none());
        if let Some(name) = refused_function.or_else(refused_var) {
            return Err(vm.type_error(format!("Cannot redefine property: {}", name.to_text(vm))));
        }

        for name in globals.hoisted.iter().chain(&globals.vars).map(key) {
            if is_extensible && own(name).is_none() && self.lexical(vm, name).is_none() {
                global.add(
                    vm,
                    name,
                    Property::data(Value::UNDEFINED, declared_attributes(globals.deletable)),
                );
            }
        }
        for (names, attributes) in
            [(&globals.lets, Attributes::WRITABLE), (&globals.consts, Attributes::NONE)]
        {
            for name in names.iter().map(key) {
                self.lexicals().add(vm, name, Property::data(Value::HOLE, attributes));
                if own(name).is_some() {
                    // Caches that found the name on the global object must look again.
                    global.owned_shape(vm, Flags::CACHED_PRESENT);
                }
            }
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-createglobalfunctionbinding>
    pub(crate) fn declare_function(
        self,
        vm: &mut Vm,
        name: PropertyKey,
        function: Value,
        deletable: bool,
    ) -> JsResult<()> {
        let descriptor = match self.global().ordinary_get_own_property(vm, name) {
            Some(own) if !own.is_configurable() => {
                Descriptor { value: Some(function), ..Descriptor::default() }
            }
            _ => Property::data(function, declared_attributes(deletable)).into(),
        };
        self.global().define(vm, name, descriptor)
    }
}

impl Object {
    /// <https://tc39.es/ecma262/#sec-object-environment-records-setmutablebinding-n-v-s>
    pub(crate) fn set_binding(
        self,
        vm: &mut Vm,
        name: PropertyKey,
        value: Value,
        is_strict: bool,
    ) -> JsResult<()> {
        match (self.has_property(vm, name)?, is_strict) {
            (false, true) => Err(not_defined(vm, name)),
            (true, true) => self.set(vm, name, value),
            (_, false) => self.try_set(vm, name, value, self.into()).map(drop),
        }
    }
}
