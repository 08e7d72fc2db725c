//! The names of anonymous functions: those that the language gives, and those that V8 guesses.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;

use super::collect::Collector;
use crate::Text;
use crate::syntax::literal;

/// A guess looks no further than this, so that long chains stay linear.
const MAX_PARTS: usize = 16;

#[derive(Default)]
pub(super) struct Naming<'a> {
    /// The name for the function or class that is visited next.
    given: Option<Text>,
    /// What the current expression is being assigned to, outermost first.
    path: Vec<NamePart<'a>>,
    /// Where a function would have to start for V8 to expect that it is called at once.
    pub eager_start: Option<u32>,
}

#[derive(Clone, Copy)]
pub(super) enum NamePart<'a> {
    /// A call or a function body, which hides what lies outside it.
    Barrier,
    Variable(&'a str),
    Key(&'a PropertyKey<'a>),
    Member(&'a MemberExpression<'a>),
}

/// <https://tc39.es/ecma262/#sec-isanonymousfunctiondefinition>
pub(crate) fn is_anonymous_function(expression: &Expression) -> bool {
    match expression.without_parentheses() {
        Expression::ArrowFunctionExpression(_) => true,
        Expression::FunctionExpression(it) => it.id.is_none(),
        Expression::ClassExpression(it) => it.id.is_none(),
        _ => false,
    }
}

/// Whether it is `__proto__: value`.
pub(crate) fn is_prototype_setter(it: &ObjectProperty) -> bool {
    !(it.computed || it.shorthand || it.method)
        && it.kind == PropertyKind::Init
        && (it.key.is_specific_id("__proto__") || it.key.is_specific_string_literal("__proto__"))
}

impl<'a> Collector<'a, '_> {
    pub fn with_name_part(&mut self, part: NamePart<'a>, body: impl FnOnce(&mut Self)) {
        self.naming.path.push(part);
        body(self);
        self.naming.path.pop();
    }

    pub fn named_after(&mut self, variable: &'a str, value: &Expression<'a>) {
        if is_anonymous_function(value) {
            self.naming.given = Some(variable.into());
        }
        self.with_name_part(NamePart::Variable(variable), |this| this.visit_expression(value));
    }

    pub fn named_by_key(&mut self, key: Option<&'a PropertyKey<'a>>, value: &Expression<'a>) {
        let Some(key) = key else { return self.visit_expression(value) };
        if is_anonymous_function(value) {
            self.naming.given = Some(literal::key(self.source, key));
        }
        self.with_name_part(NamePart::Key(key), |this| this.visit_expression(value));
    }

    pub fn assignment(
        &mut self,
        span: Span,
        target: &AssignmentTarget<'a>,
        value: &Expression<'a>,
    ) {
        self.visit_assignment_target(target);
        let target = self.alloc(target);
        match target {
            // A target in parentheses starts after the assignment does, and names nothing.
            AssignmentTarget::AssignmentTargetIdentifier(it) if it.span.start == span.start => {
                self.named_after(it.name.as_str(), value);
            }
            _ if let Some(member) = target.as_member_expression() => {
                self.with_name_part(NamePart::Member(member), |this| this.visit_expression(value));
            }
            _ => self.visit_expression(value),
        }
    }

    /// The name and the display name of the function or class that is being visited.
    pub fn function_names(
        &mut self,
        id: Option<&BindingIdentifier>,
        is_declaration: bool,
    ) -> (Text, Option<Text>) {
        match (id, self.naming.given.take()) {
            (Some(id), _) => (id.name.as_str().into(), None),
            (None, Some(given)) => (given, None),
            (None, None) if is_declaration => ("default".into(), None),
            (None, None) => ("".into(), self.guess()),
        }
    }

    fn guess(&self) -> Option<Text> {
        // The words are gathered from the last to the first.
        let mut words = Vec::new();
        let mut before_variable = false;
        for part in self.naming.path.iter().rev().take(MAX_PARTS) {
            match *part {
                NamePart::Barrier => break,
                NamePart::Variable(_) if before_variable => {}
                NamePart::Variable(name) => words.push(name),
                NamePart::Key(PropertyKey::StaticIdentifier(key)) => words.push(key.name.as_str()),
                NamePart::Key(PropertyKey::StringLiteral(key)) => words.push(key.value.as_str()),
                NamePart::Key(_) => {}
                NamePart::Member(member) => push_member_words(member, &mut words),
            }
            before_variable = matches!(part, NamePart::Variable(_));
        }
        words.retain(|word| *word != "prototype");
        if words.is_empty() {
            return None;
        }
        let enclosing = self.infos[self.function_id().0 as usize].name.to_string();
        if enclosing.starts_with(char::is_uppercase) {
            words.push(&enclosing);
        }
        words.reverse();
        Some(words.join(".").as_str().into())
    }
}

fn push_member_words<'a>(mut member: &'a MemberExpression<'a>, words: &mut Vec<&'a str>) {
    for _ in 0..MAX_PARTS {
        words.push(match member {
            MemberExpression::StaticMemberExpression(it) => it.property.name.as_str(),
            MemberExpression::PrivateFieldExpression(it) => it.field.name.as_str(),
            MemberExpression::ComputedMemberExpression(it) => match &it.expression {
                Expression::StringLiteral(key) => key.value.as_str(),
                _ => "<computed>",
            },
        });
        match member.object() {
            Expression::Identifier(object) => return words.push(object.name.as_str()),
            object if let Some(inner) = object.as_member_expression() => member = inner,
            _ => return,
        }
    }
}
