//! Array, object, template and regular expression literals.

use oxc_ast::ast::*;
use oxc_span::GetSpan;
use rustc_hash::FxHashSet;

use super::places::Key;
use super::*;
use crate::bytecode::{MethodKind, TemplatePart};
use crate::scope::{extra_scope_of, has_methods, is_anonymous_function, is_prototype_setter};
use crate::syntax::literal;

/// An element of an array, or an argument.
#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Value(&'a Expression<'a>),
    Spread(&'a Expression<'a>),
    Hole,
    /// The first argument of a tagged template.
    Strings(&'a TemplateLiteral<'a>),
}

impl<'a> Generator<'a> {
    /// Evaluates items into consecutive new registers, and returns the first.
    pub(super) fn item_run(&mut self, items: &[Item<'a>]) -> Reg {
        let first = self.first_free();
        for item in items {
            let dst = self.temp();
            match *item {
                Item::Value(expression) | Item::Spread(expression) => {
                    self.evaluate(expression, dst)
                }
                Item::Hole => self.emit(op::LoadHole { dst }),
                Item::Strings(template) => self.template_object(dst, template),
            }
        }
        if items.is_empty() { Reg::CALLEE } else { first }
    }

    pub(super) fn array_literal(&mut self, dst: Reg, it: &'a ArrayExpression<'a>) {
        let item = |element: &'a ArrayExpressionElement<'a>| match element {
            ArrayExpressionElement::SpreadElement(it) => Item::Spread(&it.argument),
            ArrayExpressionElement::Elision(_) => Item::Hole,
            _ => Item::Value(element.to_expression()),
        };
        self.array(dst, &it.elements.iter().map(item).collect::<Vec<_>>());
    }

    pub(super) fn array(&mut self, dst: Reg, items: &[Item<'a>]) {
        let count =
            items.iter().take(MAX_RUN).take_while(|it| !matches!(it, Item::Spread(_))).count();
        let (leading, others) = items.split_at(count);
        let array = if others.is_empty() { dst } else { self.scratch(dst) };
        self.with_temps(|this| {
            let first = match leading {
                [Item::Value(only)] => this.value(only),
                _ => this.item_run(leading),
            };
            this.emit(op::CreateArray { dst: array, first, count: count as u16 });
        });
        for item in others {
            self.with_temps(|this| match *item {
                Item::Spread(iterable) => {
                    let src = this.value(iterable);
                    this.site_of(iterable.span());
                    this.emit(op::ArraySpread { array, src });
                }
                Item::Value(expression) => {
                    let src = this.value(expression);
                    this.emit(op::ArrayPush { array, src });
                }
                _ => {
                    let src = this.item_run(&[*item]);
                    this.emit(op::ArrayPush { array, src });
                }
            });
        }
        self.copy(dst, array);
    }

    pub(super) fn object_literal(&mut self, dst: Reg, it: &'a ObjectExpression<'a>) {
        if has_methods(it) {
            self.in_scope(extra_scope_of(&it.node_id), |this| this.object(dst, it, true));
        } else {
            self.object(dst, it, false);
        }
    }

    fn object(&mut self, dst: Reg, it: &'a ObjectExpression<'a>, has_scope: bool) {
        let keys = self.leading_keys(it);
        let (leading, others) = it.properties.split_at(keys.len());
        let object = if others.is_empty() { dst } else { self.scratch(dst) };
        self.with_temps(|this| {
            let values =
                leading.iter().filter_map(|it| Some(Item::Value(&it.as_property()?.value)));
            let first = this.item_run(&values.collect::<Vec<_>>());
            let keys = this.constants.add(Constant::Keys(keys.into()));
            this.emit(op::CreateObject { dst: object, first, cache: Cache::default(), keys });
        });
        if has_scope {
            self.initialize_hidden(Name::HOME, object);
        }
        for property in others {
            self.with_temps(|this| match property {
                ObjectPropertyKind::ObjectProperty(it) => this.property(object, it),
                ObjectPropertyKind::SpreadProperty(it) => {
                    let src = this.value(&it.argument);
                    this.site_of(it.argument.span());
                    this.emit(op::CopyProperties { object, src, excluded: src, count: 0 });
                }
            });
        }
        self.copy(dst, object);
    }

    /// The names of the first properties, as far as they are plain, named and distinct.
    fn leading_keys(&mut self, it: &'a ObjectExpression<'a>) -> Vec<ConstantId> {
        let mut seen = FxHashSet::default();
        let name_of = |property: &'a ObjectPropertyKind<'a>| {
            let it = property.as_property()?;
            let name = match &it.key {
                _ if it.computed || it.kind != PropertyKind::Init || is_prototype_setter(it) => {
                    return None;
                }
                PropertyKey::StaticIdentifier(key) => self.constants.str(key.name.as_str()),
                PropertyKey::StringLiteral(key) => self.string_constant(key),
                _ => return None,
            };
            (!literal::is_array_index(self.constants.text_of(name)) && seen.insert(name))
                .then_some(name)
        };
        it.properties.iter().take(MAX_RUN).map_while(name_of).collect()
    }

    fn property(&mut self, object: Reg, it: &'a ObjectProperty<'a>) {
        if is_prototype_setter(it) {
            let src = self.value(&it.value);
            return self.emit(op::SetLiteralPrototype { object, src });
        }
        let key = self.property_key(&it.key, it.computed);
        let kind = match it.kind {
            PropertyKind::Get => MethodKind::Getter,
            PropertyKind::Set => MethodKind::Setter,
            PropertyKind::Init => {
                let src = self.value_named_by(&it.value, it.computed.then_some(key));
                return self.define_property(object, key, src);
            }
        };
        let (key, src) = (self.key_register(key), self.value_in_temp(&it.value));
        if it.computed {
            self.emit(op::SetFunctionName { function: src, key, kind });
        }
        self.emit(op::DefineMethod { object, key, src, kind, enumerable: Flag::Yes });
    }

    /// Evaluates an expression. An anonymous function takes its name from a computed `key`.
    pub(super) fn value_named_by(&mut self, value: &'a Expression<'a>, key: Option<Key>) -> Reg {
        let Some(key) = key.filter(|_| is_anonymous_function(value)) else {
            return self.value(value);
        };
        let (key, function) = (self.key_register(key), self.temp());
        if let Expression::ClassExpression(class) = value.without_parentheses() {
            self.class(function, class, Some(key));
        } else {
            self.evaluate(value, function);
            self.emit(op::SetFunctionName { function, key, kind: MethodKind::Method });
        }
        function
    }

    pub(super) fn template(&mut self, dst: Reg, it: &'a TemplateLiteral<'a>) {
        let in_use = self.owners.len();
        let first = self.first_free();
        for (index, quasi) in it.quasis.iter().enumerate() {
            if self.owners.len() - in_use >= MAX_RUN {
                let count = (self.owners.len() - in_use) as u16;
                self.emit(op::Concat { dst: first, first, count });
                self.owners.truncate(in_use + 1);
            }
            let text = literal::cooked(&self.script.source, quasi);
            let text = text.expect("a bad escape in an untagged template is an early error");
            if it.expressions.is_empty() {
                let constant = self.constants.text(text);
                return self.load_constant(dst, constant);
            }
            if text != "".into() {
                let (part, constant) = (self.temp(), self.constants.text(text));
                self.load_constant(part, constant);
            }
            if let Some(expression) = it.expressions.get(index) {
                let part = self.temp();
                self.with_temps(|this| {
                    let src = this.value_in(expression, part);
                    this.site_of(expression.span());
                    this.emit(op::ToString { dst: part, src });
                });
            }
        }
        match self.owners.len() - in_use {
            1 => self.copy(dst, first),
            count => self.emit(op::Concat { dst, first, count: count as u16 }),
        }
    }

    fn template_object(&mut self, dst: Reg, it: &TemplateLiteral) {
        let source = &self.script.source;
        let part = |quasi| TemplatePart {
            cooked: literal::cooked(source, quasi),
            raw: literal::raw(source, quasi),
        };
        let template = self.constants.add(Constant::Template(it.quasis.iter().map(part).collect()));
        self.emit(op::GetTemplate { dst, template });
    }

    pub(super) fn regexp(&mut self, dst: Reg, it: &'a RegExpLiteral<'a>) {
        let body = Span::sized(it.span.start + 1, it.regex.pattern.text.len() as u32);
        let source = &self.script.source;
        let pattern = self.constants.text(source.original(byte_range(body)));
        let flags =
            self.constants.str(source.slice(byte_range(Span::new(body.end + 1, it.span.end))));
        self.site_of(it.span);
        self.emit(op::CreateRegExp { dst, pattern, flags });
    }
}
