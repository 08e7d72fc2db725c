//! Class definitions, and the functions that the compiler makes up for them.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::places::Key;
use super::*;
use crate::bytecode::MethodKind;
use crate::scope::{BindingKind, field_key_name, function_of, private_name, scope_of};
use crate::syntax::nesting::recurse;

impl<'a> Generator<'a> {
    /// `name` holds the computed key that an anonymous class is named after.
    ///
    /// <https://tc39.es/ecma262/#sec-runtime-semantics-classdefinitionevaluation>
    pub(super) fn class(&mut self, dst: Reg, it: &'a Class<'a>, name: Option<Reg>) {
        let members = scope_of(&it.scope_id);
        let name_scope = self.tree[members].parent.expect("a class has a scope for its name");
        self.in_scope(name_scope, |this| {
            let constructor = this.scratch(dst);
            let parent = match it.heritage_expression() {
                Some(parent) => this.value(parent),
                None => this.load_temp(Opcode::LoadHole),
            };
            recurse(|| {
                this.in_scope(members, |this| this.class_members(it, constructor, parent, name))
            });
            this.copy(dst, constructor);
        });
    }

    fn class_members(
        &mut self,
        it: &'a Class<'a>,
        constructor: Reg,
        parent: Reg,
        name: Option<Reg>,
    ) {
        let functions = self.analysis.class(it);
        self.create_private_names(functions.constructor);
        self.create_closure(constructor, functions.constructor);
        let prototype = self.temp();
        self.site_of(it.heritage_expression().map_or(it.span, GetSpan::span));
        self.emit(op::CreateClass { prototype, constructor, parent });
        if let Some(key) = name {
            self.emit(op::SetFunctionName { function: constructor, key, kind: MethodKind::Method });
        }
        self.initialize_hidden(Name::HOME, prototype);
        self.initialize_hidden(Name::STATIC_HOME, constructor);

        for (index, element) in it.body.body.iter().enumerate() {
            self.with_temps(|this| match element {
                ClassElement::MethodDefinition(it) => {
                    this.method(if it.r#static { constructor } else { prototype }, it);
                }
                ClassElement::PropertyDefinition(it) if it.computed => {
                    let key = this.property_key(&it.key, true);
                    let key = this.key_register(key);
                    this.initialize(this.member_binding(this.scope, &field_key_name(index)), key);
                }
                _ => {}
            });
        }

        let initializer = self.temp();
        if let Some(function) = functions.instance_initializer {
            self.create_closure(initializer, function);
            self.initialize_hidden(Name::FIELDS, initializer);
        }
        let tree = self.tree;
        for &own_name in tree[self.scope].parent.iter().flat_map(|scope| &tree[*scope].bindings) {
            self.initialize(own_name, constructor);
        }
        self.site_of(it.span);
        self.apply_brand(constructor, self.scope, true);
        if let Some(function) = functions.static_initializer {
            self.create_closure(initializer, function);
            self.call_registers(initializer, initializer, Some(constructor), &[]);
        }
    }

    fn member_binding(&self, class: ScopeId, name: &str) -> BindingId {
        self.tree.find_text(class, name).expect("the analysis has declared the member")
    }

    fn create_private_names(&mut self, constructor: FunctionId) {
        let tree = self.tree;
        for &binding in &tree[self.scope].bindings {
            let description = match (tree[binding].name, tree[binding].kind) {
                (name, BindingKind::PrivateField) => self.name_constant(name),
                (Name::BRAND | Name::STATIC_BRAND, _) => {
                    self.constants.text(self.script.function(constructor).name.clone())
                }
                _ => continue,
            };
            self.initialize_with(binding, |this, dst| {
                this.emit(op::CreatePrivateName { dst, description })
            });
        }
    }

    fn method(&mut self, object: Reg, it: &'a MethodDefinition<'a>) {
        let (kind, prefix) = match it.kind {
            MethodDefinitionKind::Constructor => return,
            MethodDefinitionKind::Method => (MethodKind::Method, ""),
            MethodDefinitionKind::Get => (MethodKind::Getter, "get "),
            MethodDefinitionKind::Set => (MethodKind::Setter, "set "),
        };
        let function = function_of(&it.value.node_id);
        if let PropertyKey::PrivateIdentifier(key) = &it.key {
            let binding = self.member_binding(self.scope, &private_name(prefix, &key.name));
            return self.initialize_with(binding, |this, dst| this.create_closure(dst, function));
        }
        let key = self.property_key(&it.key, it.computed);
        let (key, src) = (self.key_register(key), self.temp());
        self.create_closure(src, function);
        if it.computed {
            self.site_of(it.key.span());
            self.emit(op::SetFunctionName { function: src, key, kind });
        }
        self.emit(op::DefineMethod { object, key, src, kind, enumerable: Flag::No });
    }

    fn apply_brand(&mut self, object: Reg, class: ScopeId, is_static: bool) {
        if let Some(brand) = self.tree.find(class, Name::brand(is_static)) {
            let key = self.binding_value(brand);
            self.emit(op::DefinePrivate { object, key, src: key });
        }
    }

    /// <https://tc39.es/ecma262/#sec-initializeinstanceelements>
    pub(super) fn initialize_instance(&mut self, instance: Reg) {
        let class = self.tree.members_scope(self.scope);
        self.with_temps(|this| {
            this.apply_brand(instance, class, false);
            if let Some(fields) = this.tree.find(class, Name::FIELDS) {
                let initializer = this.binding_value(fields);
                this.call_registers(initializer, initializer, Some(instance), &[]);
            }
        });
    }

    /// The whole of a derived class's default constructor, which does not iterate its arguments.
    pub(super) fn forward_to_parent(&mut self) {
        let (arguments, new_target, callee) = (self.temp(), self.temp(), self.temp());
        let (with_arguments, with_rest) = (Flag::No, Flag::Yes);
        self.emit(op::CollectArguments { arguments, with_arguments, rest: arguments, with_rest });
        self.emit(op::LoadNewTarget { dst: new_target });
        self.emit(op::GetPrototype { dst: callee, object: Reg::CALLEE });
        self.emit(op::ConstructSpread { dst: callee, callee, new_target, arguments });
        self.initialize_instance(callee);
        self.code.stop(op::Return { src: callee });
    }

    /// The body of an initializer.
    pub(super) fn initialize_members(&mut self, class: &'a Class<'a>, is_static: bool) {
        for (index, element) in class.body.body.iter().enumerate() {
            match element {
                ClassElement::PropertyDefinition(it) if it.r#static == is_static => {
                    self.with_temps(|this| this.field(it, scope_of(&class.scope_id), index));
                }
                ClassElement::StaticBlock(it) if is_static => {
                    self.in_scope(scope_of(&it.scope_id), |this| this.body(&it.body));
                }
                _ => {}
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-definefield>
    fn field(&mut self, it: &'a PropertyDefinition<'a>, class: ScopeId, index: usize) {
        let key = match &it.key {
            PropertyKey::PrivateIdentifier(key) => Key::Value(
                self.binding_value(self.member_binding(class, &private_name("", &key.name))),
            ),
            _ if it.computed => {
                Key::Value(self.binding_value(self.member_binding(class, &field_key_name(index))))
            }
            key => self.property_key(key, false),
        };
        let src = match &it.value {
            Some(value) => {
                self.cover_as_statement(value);
                self.value_named_by(value, it.computed.then_some(key))
            }
            None => self.load_temp(Opcode::LoadUndefined),
        };
        self.site_of(it.key.span());
        match key {
            Key::Value(key) if it.key.is_private_identifier() => {
                self.emit(op::DefinePrivate { object: Reg::THIS, key, src });
            }
            _ => self.define_property(Reg::THIS, key, src),
        }
    }
}
