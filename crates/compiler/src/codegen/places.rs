//! References: what can be read, assigned to and deleted.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::fold::Known;
use super::variables::Variable;
use super::*;
use crate::Text;
use crate::scope::{BindingKind, private_name};
use crate::syntax::literal;

#[derive(Clone, Copy)]
pub(super) enum Key {
    /// A string that is no array index.
    Named(ConstantId),
    Index(u16),
    Value(Reg),
}

#[derive(Clone, Copy)]
pub(super) enum Access<'a> {
    Property(Key),
    Super { base: Reg, key: Reg },
    Private(&'a PrivateIdentifier<'a>),
}

/// A member expression whose parts have been evaluated.
#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    /// For `super`, this is `this`.
    pub object: Reg,
    pub access: Access<'a>,
    pub position: u32,
    subject: Span,
}

#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Variable(Variable),
    Member(Member<'a>),
    /// A lexical declaration that is getting its first value.
    Fresh(BindingId),
}

impl<'a> Generator<'a> {
    pub(super) fn text_key(&mut self, text: Text) -> Key {
        let constant = self.constants.text(text);
        self.constant_key(constant)
    }

    fn constant_key(&mut self, constant: ConstantId) -> Key {
        if !literal::is_array_index(self.constants.text_of(constant)) {
            return Key::Named(constant);
        }
        let dst = self.temp();
        self.load_constant(dst, constant);
        self.emit(op::ToPropertyKey { dst, src: dst });
        Key::Value(dst)
    }

    /// The key of a literal, a class or a pattern, as a property key.
    pub(super) fn property_key(&mut self, key: &'a PropertyKey<'a>, is_computed: bool) -> Key {
        match (key, key.as_expression()) {
            (PropertyKey::StaticIdentifier(it), _) => {
                Key::Named(self.constants.str(it.name.as_str()))
            }
            (_, Some(expression)) if is_computed => {
                let dst = self.temp();
                let src = self.value_in(expression, dst);
                self.site_of(expression.span());
                self.emit(op::ToPropertyKey { dst, src });
                Key::Value(dst)
            }
            _ => self.text_key(literal::key(&self.script.source, key)),
        }
    }

    pub(super) fn key_register(&mut self, key: Key) -> Reg {
        if let Key::Value(register) = key {
            return register;
        }
        let dst = self.temp();
        self.load_key(dst, key);
        dst
    }

    pub(super) fn load_key(&mut self, dst: Reg, key: Key) {
        match key {
            Key::Named(name) => self.load_constant(dst, name),
            Key::Index(index) => self.emit(op::LoadInt { dst, value: index.into() }),
            Key::Value(src) => self.copy(dst, src),
        }
    }

    pub(super) fn get_property(&mut self, dst: Reg, object: Reg, key: Key) {
        match key {
            Key::Named(name) => self.get_constant(dst, object, name),
            Key::Index(index) => self.emit(op::GetIndex { dst, object, index }),
            Key::Value(key) => self.emit(op::GetKeyed { dst, object, key }),
        }
    }

    pub(super) fn define_property(&mut self, object: Reg, key: Key, src: Reg) {
        if let Key::Named(name) = key {
            return self.emit(op::DefineNamed { object, src, cache: Cache::default(), name });
        }
        let key = self.key_register(key);
        self.emit(op::DefineKeyed { object, key, src });
    }

    /// Evaluates the object and the key. They stay valid through the code up to `until`.
    /// The object may be put in `hint`.
    pub(super) fn member(
        &mut self,
        it: &'a MemberExpression<'a>,
        hint: Option<Reg>,
        until: u32,
    ) -> Member<'a> {
        let subject = it.object().span();
        let object = match (it.object(), hint) {
            (Expression::Super(it), _) => {
                self.implicit_value(self.analysis.implicit(&it.node_id), it.span)
            }
            (object, Some(hint)) => self.value_in(object, hint),
            (object, None) => self.value(object),
        };
        let object = self.stable(object, Span::new(subject.end, until));
        if it.optional() {
            self.optional_link(object, subject, it.span());
        }
        let (position, key) = match it {
            MemberExpression::StaticMemberExpression(it) => {
                (it.property.span.start, Key::Named(self.constants.str(it.property.name.as_str())))
            }
            MemberExpression::ComputedMemberExpression(it) => {
                (self.token_after(subject.end), self.computed_key(&it.expression, until))
            }
            MemberExpression::PrivateFieldExpression(it) => {
                let access = Access::Private(&it.field);
                return Member { object, access, position: it.field.span.start, subject };
            }
        };
        let access = match it.object() {
            Expression::Super(_) => {
                Access::Super { key: self.key_register(key), base: self.super_base() }
            }
            _ => Access::Property(key),
        };
        Member { object, access, position, subject }
    }

    fn computed_key(&mut self, key: &'a Expression<'a>, until: u32) -> Key {
        match self.fold(key) {
            Some(Known::String(literal)) => {
                let constant = self.string_constant(literal);
                self.constant_key(constant)
            }
            Some(known) if let Some(index) = known.as_int().and_then(|it| it.try_into().ok()) => {
                Key::Index(index)
            }
            _ => Key::Value(self.operand(key, until)),
        }
    }

    fn super_base(&mut self) -> Reg {
        let home = self.tree[self.tree[self.scope].this_scope].home;
        let home = home.expect("`super` outside a method is an early error");
        let dst = self.hidden_value(self.tree.members_scope(self.scope), home);
        self.emit(op::GetPrototype { dst, object: dst });
        dst
    }

    /// Leaves the optional chain if `base` is `null` or `undefined`.
    pub(super) fn optional_link(&mut self, base: Reg, base_span: Span, link: Span) {
        let construct = self.cover_construct();
        let exit = self.chain_exit.expect("an optional link lies in a chain");
        self.jump_if(Opcode::JumpIfNullish, base, exit);
        self.cover_from_token(construct, base_span.end, link.end);
    }

    pub(super) fn variable(&mut self, it: &IdentifierReference) -> Variable {
        self.resolve(self.analysis.reference(it), it.span, None)
    }

    pub(super) fn place(&mut self, it: &'a SimpleAssignmentTarget<'a>, until: u32) -> Place<'a> {
        match it {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(it) => {
                Place::Variable(self.variable(it))
            }
            _ => Place::Member(self.member(it.to_member_expression(), None, until)),
        }
    }

    /// Converts a computed key once, for a place that is read and then written.
    pub(super) fn settle_key(&mut self, place: &mut Place<'a>) {
        let Place::Member(member) = place else { return };
        self.site(member.position, member.subject);
        match &mut member.access {
            Access::Property(Key::Value(key)) => {
                let dst = self.temp();
                self.emit(op::ToKeyOf { dst, object: member.object, key: *key });
                *key = dst;
            }
            Access::Super { base, key } => {
                let dst = self.temp();
                self.emit(op::ToKeyOf { dst, object: *base, key: *key });
                *key = dst;
            }
            _ => {}
        }
    }

    /// The register of a place that can simply be overwritten.
    pub(super) fn plain_register(&self, place: Place) -> Option<Reg> {
        match place {
            Place::Fresh(binding) => self.register_of(binding),
            Place::Variable(Variable { reference, holder: None, .. }) if !reference.needs_check => {
                self.register_of(reference.binding.filter(|it| self.tree[*it].kind.is_mutable())?)
            }
            _ => None,
        }
    }

    pub(super) fn load_place(&mut self, dst: Reg, place: Place<'a>) {
        match place {
            Place::Variable(variable) => self.load_variable(dst, variable, Opcode::GetGlobal),
            Place::Member(member) => self.load_member(dst, member),
            Place::Fresh(binding) => self.load_binding(dst, binding),
        }
    }

    pub(super) fn load_member(&mut self, dst: Reg, member: Member<'a>) {
        let object = member.object;
        self.site(member.position, member.subject);
        match member.access {
            Access::Property(key) => self.get_property(dst, object, key),
            Access::Super { base, key } => self.emit(op::GetSuper { dst, base, key, this: object }),
            Access::Private(name) => self.with_temps(|this| this.get_private(dst, object, name)),
        }
    }

    pub(super) fn store(&mut self, place: Place<'a>, src: Reg) {
        let Member { object, access, position, subject } = match place {
            Place::Variable(variable) => return self.store_variable(variable, src),
            Place::Fresh(binding) => return self.initialize(binding, src),
            Place::Member(member) => member,
        };
        self.site(position, subject);
        self.with_temps(|this| match access {
            Access::Property(Key::Named(name)) => {
                this.emit(op::SetNamed { object, src, cache: Cache::default(), name });
            }
            Access::Property(key) => {
                let key = this.key_register(key);
                this.emit(op::SetKeyed { object, key, src });
            }
            Access::Super { base, key } => this.emit(op::SetSuper { base, key, this: object, src }),
            Access::Private(name) => this.set_private(object, name, src),
        });
    }

    /// Stores what `load` produces, which goes straight to the place if that is a register.
    pub(super) fn store_with(&mut self, place: Place<'a>, load: impl FnOnce(&mut Self, Reg)) {
        if let Place::Fresh(binding) = place {
            return self.initialize_with(binding, load);
        }
        let value = self.plain_register(place).unwrap_or_else(|| self.temp());
        load(self, value);
        self.store(place, value);
    }

    pub(super) fn delete_member(&mut self, dst: Reg, it: &'a MemberExpression<'a>) {
        let member = self.member(it, None, it.span().end);
        self.site(member.position, member.subject);
        match member.access {
            Access::Property(key) => {
                let key = self.key_register(key);
                self.emit(op::Delete { dst, object: member.object, key });
            }
            _ => self.throw_error(ErrorType::Reference, "Unsupported reference to 'super'"),
        }
    }

    fn private_binding(&self, name: &PrivateIdentifier) -> BindingId {
        let binding = self.analysis.implicit(&name.node_id).binding;
        binding.expect("an undeclared private name is an early error")
    }

    /// What an object must have for the name to apply: the field's own name, or a brand.
    pub(super) fn private_key(&mut self, name: &PrivateIdentifier) -> Reg {
        let binding = self.private_binding(name);
        match self.tree[binding].kind {
            BindingKind::PrivateMethod { is_static }
            | BindingKind::PrivateAccessor { is_static } => {
                self.hidden_value(self.tree[binding].scope, Name::brand(is_static))
            }
            _ => self.binding_value(binding),
        }
    }

    /// <https://tc39.es/ecma262/#sec-privateget>
    fn get_private(&mut self, dst: Reg, object: Reg, name: &PrivateIdentifier) {
        let (binding, key) = (self.private_binding(name), self.private_key(name));
        let kind = self.tree[binding].kind;
        if kind == BindingKind::PrivateField {
            return self.emit(op::GetPrivate { dst, object, key });
        }
        self.emit(op::GetPrivate { dst: key, object, key });
        match kind {
            BindingKind::PrivateMethod { .. } => self.load_binding(dst, binding),
            _ => self.call_private_accessor(dst, object, name, None),
        }
    }

    /// <https://tc39.es/ecma262/#sec-privateset>
    fn set_private(&mut self, object: Reg, name: &PrivateIdentifier, src: Reg) {
        let (binding, key) = (self.private_binding(name), self.private_key(name));
        let kind = self.tree[binding].kind;
        if kind == BindingKind::PrivateField {
            return self.emit(op::SetPrivate { object, key, src });
        }
        self.emit(op::GetPrivate { dst: key, object, key });
        match kind {
            BindingKind::PrivateMethod { .. } => {
                let message = format!("Private method '#{}' is not writable", name.name);
                self.throw_error(ErrorType::Type, &message);
            }
            _ => self.call_private_accessor(key, object, name, Some(src)),
        }
    }

    /// Calls the setter if there is a `value`, and otherwise the getter.
    fn call_private_accessor(
        &mut self,
        dst: Reg,
        object: Reg,
        name: &PrivateIdentifier,
        value: Option<Reg>,
    ) {
        let (prefix, role) = if value.is_some() { ("set ", "setter") } else { ("get ", "getter") };
        let class = self.tree[self.private_binding(name)].scope;
        match self.tree.find_text(class, &private_name(prefix, &name.name)) {
            Some(accessor) => {
                let callee = self.binding_value(accessor);
                self.call_registers(dst, callee, Some(object), value.as_slice());
            }
            None => {
                let message = format!("'#{}' was defined without a {role}", name.name);
                self.throw_error(ErrorType::Type, &message);
            }
        }
    }
}
