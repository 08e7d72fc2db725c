//! The exports of a CommonJS module that can be seen without running it. An `import` of such a
//! module needs their names first. The patterns are those that Node recognizes.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use rustc_hash::FxHashMap;

use crate::Text;
use crate::syntax::nesting;

#[derive(Debug, Default)]
pub struct CommonJsExports {
    /// A name may come more than once.
    pub names: Vec<Text>,
    /// The specifiers of the modules whose exports it passes on.
    pub reexports: Vec<String>,
}

#[derive(Default)]
struct Finder<'a> {
    found: CommonJsExports,
    /// The specifier of each `var name = require("specifier")`.
    required: FxHashMap<&'a str, &'a str>,
}

pub(crate) fn find_exports(program: &Program) -> CommonJsExports {
    let mut finder = Finder::default();
    finder.visit_program(program);
    finder.found
}

fn is_module_exports(member: &MemberExpression) -> bool {
    member.is_specific_member_access("module", "exports")
}

fn is_exports(expression: &Expression) -> bool {
    expression.is_specific_id("exports")
        || expression.as_member_expression().is_some_and(is_module_exports)
}

fn string_of<'a>(argument: &Argument<'a>) -> Option<&'a str> {
    let Argument::StringLiteral(literal) = argument else { return None };
    Some(literal.value.as_str())
}

/// The specifier in `require("specifier")`, which may be wrapped in Babel's helper.
fn required_by<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    let Expression::CallExpression(call) = expression else { return None };
    let first = call.arguments.first()?;
    match call.callee_name()? {
        "require" => string_of(first),
        "_interopRequireWildcard" => required_by(first.as_expression()?),
        _ => None,
    }
}

impl<'a> Finder<'a> {
    fn add_reexport(&mut self, expression: &Expression<'a>) {
        self.found.reexports.extend(required_by(expression).map(str::to_owned));
    }

    fn add_literal(&mut self, object: &ObjectExpression<'a>) {
        for property in &object.properties {
            match property {
                ObjectPropertyKind::SpreadProperty(spread) => self.add_reexport(&spread.argument),
                ObjectPropertyKind::ObjectProperty(property) => {
                    self.found.names.extend(property.key.static_name().as_deref().map(Text::from));
                }
            }
        }
    }

    fn add_call(&mut self, call: &CallExpression<'a>) -> Option<()> {
        let first = call.arguments.first()?.as_expression()?;
        match call.callee_name()? {
            "defineProperty" if is_exports(first) => {
                self.found.names.push(string_of(call.arguments.get(1)?)?.into());
            }
            "__export" | "__exportStar" => self.add_reexport(first),
            // Babel's `export *` is `Object.keys(name).forEach(...)`.
            "forEach" => {
                let receiver = call.callee.as_member_expression()?.object();
                let Expression::CallExpression(keys) = receiver else { return None };
                let name = keys.arguments.first()?.as_expression()?.get_identifier_reference()?;
                if keys.callee.is_specific_member_access("Object", "keys") {
                    self.found.reexports.push((*self.required.get(name.name.as_str())?).to_owned());
                }
            }
            _ => {}
        }
        Some(())
    }
}

impl<'a> Visit<'a> for Finder<'a> {
    fn visit_statement(&mut self, it: &Statement<'a>) {
        nesting::recurse(|| walk::walk_statement(self, it));
    }

    fn visit_expression(&mut self, it: &Expression<'a>) {
        nesting::recurse(|| walk::walk_expression(self, it));
    }

    // Patterns nest without passing through an expression, and export nothing.
    fn visit_binding_pattern(&mut self, _: &BindingPattern<'a>) {}

    fn visit_assignment_target_pattern(&mut self, _: &AssignmentTargetPattern<'a>) {}

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        let name = it.id.get_binding_identifier().map(|id| id.name.as_str());
        self.required.extend(name.zip(it.init.as_ref().and_then(required_by)));
        walk::walk_variable_declarator(self, it);
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        match (it.left.as_member_expression(), &it.right) {
            (Some(member), _) if is_exports(member.object()) => {
                self.found.names.extend(member.static_property_name().map(Text::from));
            }
            (Some(member), Expression::ObjectExpression(object)) if is_module_exports(member) => {
                self.add_literal(object);
            }
            (Some(member), value) if is_module_exports(member) => self.add_reexport(value),
            _ => {}
        }
        walk::walk_assignment_expression(self, it);
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        self.add_call(it);
        walk::walk_call_expression(self, it);
    }
}
