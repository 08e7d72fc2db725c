//! The walk over statements and expressions.
//!
//! Invariant: within a declaration, uses are recorded in the order of evaluation. Resolution relies
//! on it to tell which uses come after the initialization.

use std::cell::Cell;

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;
use oxc_syntax::node::NodeId;
use oxc_syntax::reference::ReferenceId;
use oxc_syntax::scope::ScopeFlags;
use oxc_syntax::symbol::SymbolId;

use super::naming::{NamePart, Naming};
use super::*;
use crate::FunctionKind;
use crate::syntax::nesting::TOO_DEEP;

/// Bounds every walk up the scope chain, and fits the operand that counts heap scopes.
const MAX_SCOPE_DEPTH: u16 = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    /// Later uses that start before `until` can only run after this one.
    Initialize {
        until: u32,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Use {
    pub scope: ScopeId,
    pub name: Name,
    pub position: u32,
    pub access: Access,
}

pub(super) struct Collector<'a, 's> {
    pub source: &'s Source,
    pub goal: &'s Goal,
    pub tree: ScopeTree,
    pub uses: Vec<Use>,
    pub functions: Vec<FunctionSyntax<'a>>,
    pub infos: Vec<FunctionInfo>,
    pub classes: Vec<ClassFunctions>,
    pub outer_declarations: Vec<OuterDeclaration>,
    /// The functions in blocks of sloppy code, with their positions.
    pub block_functions: Vec<(BindingId, u32)>,
    pub error: Option<CompileError>,
    pub scope: ScopeId,
    pub loop_depth: u32,
    /// The end of the statements that cannot run without the current one.
    pub dominated_end: u32,
    pub naming: Naming<'a>,
}

impl<'a, 's> Collector<'a, 's> {
    pub fn new(source: &'s Source, goal: &'s Goal) -> Self {
        Collector {
            source,
            goal,
            tree: ScopeTree::new(),
            uses: Vec::new(),
            functions: Vec::new(),
            infos: Vec::new(),
            classes: Vec::new(),
            outer_declarations: Vec::new(),
            block_functions: Vec::new(),
            error: None,
            scope: ScopeId(0),
            loop_depth: 0,
            dominated_end: u32::MAX,
            naming: Naming::default(),
        }
    }

    pub fn fail(&mut self, error: CompileError) {
        self.error.get_or_insert(error);
    }

    pub fn reject(&mut self, message: &str, span: Span) {
        self.fail(CompileError::syntax(message, span.start));
    }

    pub fn function_id(&self) -> FunctionId {
        self.tree[self.scope].function
    }

    /// Creates a child of the current scope, and makes it current.
    pub fn open_scope(&mut self, kind: ScopeKind) -> ScopeId {
        let is_strict = self.tree[self.scope].is_strict;
        self.open_scope_of(self.function_id(), kind, is_strict)
    }

    pub fn open_scope_of(&mut self, owner: FunctionId, kind: ScopeKind, strict: bool) -> ScopeId {
        self.scope = self.tree.add_scope(kind, Some(self.scope), owner, strict);
        self.tree[self.scope].loop_depth = self.loop_depth;
        if self.tree[self.scope].depth == MAX_SCOPE_DEPTH {
            let position = self.uses.last().map_or(0, |it| it.position);
            self.fail(CompileError::limit(TOO_DEEP, position));
        }
        self.scope
    }

    pub fn in_scope(&mut self, kind: ScopeKind, body: impl FnOnce(&mut Self)) -> ScopeId {
        let outer = self.scope;
        let scope = self.open_scope(kind);
        body(self);
        self.scope = outer;
        scope
    }

    fn in_loop(&mut self, body: impl FnOnce(&mut Self)) {
        self.loop_depth += 1;
        body(self);
        self.loop_depth -= 1;
    }

    pub fn dominating(&mut self, end: u32, body: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.dominated_end, end);
        body(self);
        self.dominated_end = outer;
    }

    /// Returns the index of the reference that the use will resolve to.
    pub fn record(&mut self, name: Name, position: u32, access: Access) -> usize {
        self.uses.push(Use { scope: self.scope, name, position, access });
        self.uses.len() - 1
    }

    pub fn initialization(&self) -> Access {
        Access::Initialize { until: self.dominated_end }
    }

    fn identifier(&mut self, it: &IdentifierReference, access: Access, arguments: ArgumentsUse) {
        let name = self.tree.intern(&it.name);
        if name == Name::ARGUMENTS {
            if self.this_kind() == Some(FunctionKind::Initializer) {
                let message = "'arguments' is not allowed in class field initializer or static initialization block";
                self.reject(message, it.span);
            }
            self.use_arguments(arguments);
        }
        it.set_reference_id(ReferenceId::from_usize(self.record(name, it.span.start, access)));
    }

    pub fn declare(&mut self, name: Name, kind: BindingKind, position: u32) -> Option<BindingId> {
        if !matches!(kind, BindingKind::Var | BindingKind::Function) {
            let binding = self.tree.declare(self.scope, name, kind);
            // oxc has never seen the parameters of a `Goal::FunctionBody`.
            if self.tree[binding].kind != kind {
                self.fail(CompileError::redeclaration(self.tree.text(name), position));
            }
            return Some(binding);
        }
        let scope = self.tree[self.scope].var_scope;
        if self.is_outer(scope) {
            let kind = if kind == BindingKind::Var { OuterKind::Var } else { OuterKind::Function };
            self.outer_declarations.push(OuterDeclaration { name, kind, position });
            return None;
        }
        let binding = self.tree.declare(scope, name, kind);
        if self.tree[binding].kind == BindingKind::Var {
            self.tree[binding].kind = kind;
        }
        Some(binding)
    }

    /// Whether the `var`s of a scope are created by name, at run time.
    pub fn is_outer(&self, var_scope: ScopeId) -> bool {
        self.tree[var_scope].kind == ScopeKind::Global || self.tree[var_scope].origin.is_some()
    }

    pub fn bind(
        &mut self,
        it: &BindingIdentifier,
        kind: BindingKind,
        access: Access,
    ) -> Option<BindingId> {
        let name = self.tree.intern(&it.name);
        it.set_symbol_id(SymbolId::from_usize(self.record(name, it.span.start, access)));
        self.declare(name, kind, it.span.start)
    }

    pub fn pattern(&mut self, pattern: &BindingPattern<'a>, kind: BindingKind) {
        let rest = match pattern {
            BindingPattern::BindingIdentifier(it) => {
                self.bind(it, kind, self.initialization());
                return;
            }
            BindingPattern::AssignmentPattern(it) => {
                self.initializer(&it.left, &it.right);
                return self.pattern(&it.left, kind);
            }
            BindingPattern::ObjectPattern(it) => {
                for property in &it.properties {
                    self.visit_property_key(&property.key);
                    self.pattern(&property.value, kind);
                }
                &it.rest
            }
            BindingPattern::ArrayPattern(it) => {
                it.elements.iter().flatten().for_each(|element| self.pattern(element, kind));
                &it.rest
            }
        };
        if let Some(rest) = rest {
            self.pattern(&rest.argument, kind);
        }
    }

    pub fn initializer(&mut self, target: &BindingPattern<'a>, value: &Expression<'a>) {
        match target {
            BindingPattern::BindingIdentifier(it) => self.named_after(it.name.as_str(), value),
            _ => self.visit_expression(value),
        }
    }

    /// Visits a statement that may be left out or left early.
    fn substatement(&mut self, statement: &Statement<'a>) {
        self.dominating(statement.span().end, |this| this.visit_statement(statement));
    }

    /// <https://tc39.es/ecma262/#sec-functiondeclarations-in-ifstatement-statement-clauses>
    fn if_arm(&mut self, arm: &Statement<'a>) {
        if matches!(arm, Statement::FunctionDeclaration(_)) {
            self.in_scope(ScopeKind::Block, |this| this.substatement(arm));
        } else {
            self.substatement(arm);
        }
    }

    /// Returns the scope of the subject, where the loop's bindings stay uninitialized, and the
    /// scope of an iteration.
    fn for_each(
        &mut self,
        left: &ForStatementLeft<'a>,
        subject: &Expression<'a>,
        body: &Statement<'a>,
    ) -> (NodeId, ScopeId) {
        let declaration = match left {
            ForStatementLeft::VariableDeclaration(it) => Some((&it.declarations[0], it.kind)),
            _ => None,
        };
        if let Some((declarator, kind)) = declaration.filter(|(it, _)| it.init.is_some()) {
            self.declarator(declarator, binding_kind(kind));
        }
        let subject_scope = self.in_scope(ScopeKind::Block, |this| this.visit_expression(subject));
        self.loop_depth += 1;
        let scope = self.in_scope(ScopeKind::Block, |this| {
            this.dominating(body.span().end, |this| match declaration {
                Some((declarator, kind)) => this.pattern(&declarator.id, binding_kind(kind)),
                None => this.visit_for_statement_left(left),
            });
            this.substatement(body);
        });
        self.loop_depth -= 1;
        for binding in self.tree[scope].bindings.clone() {
            let name = self.tree[binding].name;
            self.tree.declare(subject_scope, name, BindingKind::Let);
        }
        (NodeId::from_usize(subject_scope.0 as usize), scope)
    }

    fn declarator(&mut self, it: &VariableDeclarator<'a>, kind: BindingKind) {
        match (&it.init, &it.id) {
            (Some(value), target) => self.initializer(target, value),
            (None, BindingPattern::BindingIdentifier(id)) if kind == BindingKind::Var => {
                let name = self.tree.intern(&id.name);
                self.declare(name, kind, id.span.start);
                return;
            }
            (None, _) => {}
        }
        self.pattern(&it.id, kind);
    }

    /// Visits a callee or the operand of `delete`, either of which can change its object.
    fn exposing_object(&mut self, expression: &Expression<'a>) {
        match expression.without_parentheses().as_member_expression() {
            Some(member) => self.visit_member_expression(member),
            None => self.visit_expression(expression),
        }
    }

    fn this(&mut self, node: &Cell<NodeId>, span: Span) {
        self.declare_implicit(Name::THIS);
        node.set(NodeId::from_usize(self.record(Name::THIS, span.start, Access::Read)));
    }

    fn super_call(&mut self, callee: &Super) {
        if self.this_kind() != Some(FunctionKind::DerivedConstructor) {
            return self.reject("'super' keyword unexpected here", callee.span);
        }
        self.this(&callee.node_id, callee.span);
        for name in [Name::NEW_TARGET, Name::CONSTRUCTOR] {
            self.declare_implicit(name);
            self.record(name, callee.span.start, Access::Read);
        }
    }

    fn note_await(&mut self) {
        if self.function_id() == FunctionId::TOP_LEVEL {
            self.infos[0].is_async = true;
        }
    }

    fn reject_phase(&mut self, phase: Option<ImportPhase>, span: Span) {
        if let Some(phase) = phase {
            self.reject(&format!("'import {}' is not supported", phase.as_str()), span);
        }
    }
}

fn binding_kind(kind: VariableDeclarationKind) -> BindingKind {
    match kind {
        VariableDeclarationKind::Var => BindingKind::Var,
        VariableDeclarationKind::Let => BindingKind::Let,
        _ => BindingKind::Const,
    }
}

pub(super) fn number_scope(node: &Cell<Option<oxc_syntax::scope::ScopeId>>, scope: ScopeId) {
    node.set(Some(oxc_syntax::scope::ScopeId::from_usize(scope.0 as usize)));
}

fn as_arguments<'e, 'a>(object: &'e Expression<'a>) -> Option<&'e IdentifierReference<'a>> {
    match object {
        Expression::Identifier(it) if it.name == "arguments" => Some(it),
        _ => None,
    }
}

impl<'a> Visit<'a> for Collector<'a, '_> {
    fn visit_expression(&mut self, it: &Expression<'a>) {
        match it {
            Expression::StaticMemberExpression(member)
                if let Some(object) = as_arguments(&member.object) =>
            {
                self.identifier(object, Access::Read, ArgumentsUse::ReadOnly);
            }
            Expression::ComputedMemberExpression(member)
                if let Some(object) = as_arguments(&member.object) =>
            {
                self.identifier(object, Access::Read, ArgumentsUse::ReadOnly);
                self.visit_expression(&member.expression);
            }
            _ => walk::walk_expression(self, it),
        }
    }

    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        self.identifier(it, Access::Read, ArgumentsUse::Any);
    }

    fn visit_simple_assignment_target(&mut self, it: &SimpleAssignmentTarget<'a>) {
        match it {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(it) => {
                self.identifier(it, Access::Write, ArgumentsUse::Any);
            }
            _ => walk::walk_simple_assignment_target(self, it),
        }
    }

    fn visit_assignment_target_property_identifier(
        &mut self,
        it: &AssignmentTargetPropertyIdentifier<'a>,
    ) {
        self.identifier(&it.binding, Access::Write, ArgumentsUse::Any);
        if let Some(default) = &it.init {
            self.named_after(it.binding.name.as_str(), default);
        }
    }

    fn visit_assignment_target_with_default(&mut self, it: &AssignmentTargetWithDefault<'a>) {
        self.assignment(it.span, &it.binding, &it.init);
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        if it.operator.is_assign() || it.operator.is_logical() {
            self.assignment(it.span, &it.left, &it.right);
        } else {
            self.with_name_part(NamePart::Barrier, |this| {
                walk::walk_assignment_expression(this, it)
            });
        }
    }

    fn visit_this_expression(&mut self, it: &ThisExpression) {
        self.this(&it.node_id, it.span);
    }

    fn visit_super(&mut self, it: &Super) {
        if !self.declare_home() {
            self.reject("'super' keyword unexpected here", it.span);
        }
        self.this(&it.node_id, it.span);
    }

    fn visit_new_target(&mut self, it: &NewTarget) {
        if self.this_kind().is_none() {
            self.reject("new.target expression is not allowed here", it.span);
        }
        self.declare_implicit(Name::NEW_TARGET);
        it.node_id.set(NodeId::from_usize(self.record(
            Name::NEW_TARGET,
            it.span.start,
            Access::Read,
        )));
    }

    fn visit_private_identifier(&mut self, it: &PrivateIdentifier<'a>) {
        let name = self.tree.intern(&private_name("", &it.name));
        it.node_id.set(NodeId::from_usize(self.record(name, it.span.start, Access::Read)));
    }

    /// The keys of class elements do not come here.
    fn visit_property_key(&mut self, it: &PropertyKey<'a>) {
        match it {
            PropertyKey::PrivateIdentifier(key) => {
                self.reject(&format!("Unexpected identifier '#{}'", key.name), key.span);
            }
            _ => walk::walk_property_key(self, it),
        }
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        if may_be_direct_eval(it) {
            self.expose_to_eval();
        }
        self.with_name_part(NamePart::Barrier, |this| {
            match &it.callee {
                Expression::Super(callee) => this.super_call(callee),
                callee => this.exposing_object(callee),
            }
            this.visit_arguments(&it.arguments);
        });
    }

    fn visit_new_expression(&mut self, it: &NewExpression<'a>) {
        if it.callee.is_super() {
            self.reject("'super' keyword unexpected here", it.callee.span());
        }
        self.with_name_part(NamePart::Barrier, |this| walk::walk_new_expression(this, it));
    }

    fn visit_tagged_template_expression(&mut self, it: &TaggedTemplateExpression<'a>) {
        self.exposing_object(&it.tag);
        self.visit_template_literal(&it.quasi);
    }

    fn visit_unary_expression(&mut self, it: &UnaryExpression<'a>) {
        match it.operator {
            UnaryOperator::Delete => return self.exposing_object(&it.argument),
            UnaryOperator::LogicalNot => self.naming.eager_start = Some(it.argument.span().start),
            _ => {}
        }
        self.visit_expression(&it.argument);
    }

    fn visit_parenthesized_expression(&mut self, it: &ParenthesizedExpression<'a>) {
        self.naming.eager_start = Some(it.expression.span().start);
        self.visit_expression(&it.expression);
    }

    fn visit_sequence_expression(&mut self, it: &SequenceExpression<'a>) {
        let mut follows_eager = false;
        for expression in &it.expressions {
            if follows_eager {
                self.naming.eager_start = Some(expression.span().start);
            }
            let next_function = self.infos.len();
            self.visit_expression(expression);
            follows_eager = self.infos.get(next_function).is_some_and(|info| info.is_eager);
        }
    }

    fn visit_await_expression(&mut self, it: &AwaitExpression<'a>) {
        self.note_await();
        self.visit_expression(&it.argument);
    }

    fn visit_import_expression(&mut self, it: &ImportExpression<'a>) {
        self.reject_phase(it.phase, it.span);
        walk::walk_import_expression(self, it);
    }

    fn visit_object_expression(&mut self, it: &ObjectExpression<'a>) {
        self.object(it);
    }

    fn visit_function(&mut self, it: &Function<'a>, _: ScopeFlags) {
        self.function(self.alloc(it));
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.arrow(self.alloc(it));
    }

    fn visit_class(&mut self, it: &Class<'a>) {
        self.class(self.alloc(it));
    }

    fn visit_expression_statement(&mut self, it: &ExpressionStatement<'a>) {
        self.visit_expression(&it.expression);
        if it.expression.is_super_call_expression() {
            self.record(Name::THIS, it.span.end, self.initialization());
        }
    }

    fn visit_variable_declaration(&mut self, it: &VariableDeclaration<'a>) {
        if it.kind == VariableDeclarationKind::AwaitUsing {
            self.note_await();
        }
        for declarator in &it.declarations {
            self.declarator(declarator, binding_kind(it.kind));
        }
    }

    fn visit_block_statement(&mut self, it: &BlockStatement<'a>) {
        let scope = self.in_scope(ScopeKind::Block, |this| {
            this.dominating(it.span.end, |this| this.visit_statements(&it.body));
        });
        number_scope(&it.scope_id, scope);
    }

    fn visit_if_statement(&mut self, it: &IfStatement<'a>) {
        self.visit_expression(&it.test);
        self.if_arm(&it.consequent);
        if let Some(alternate) = &it.alternate {
            self.if_arm(alternate);
        }
    }

    fn visit_labeled_statement(&mut self, it: &LabeledStatement<'a>) {
        self.substatement(&it.body);
    }

    fn visit_while_statement(&mut self, it: &WhileStatement<'a>) {
        self.in_loop(|this| {
            this.visit_expression(&it.test);
            this.substatement(&it.body);
        });
    }

    fn visit_do_while_statement(&mut self, it: &DoWhileStatement<'a>) {
        self.in_loop(|this| {
            this.substatement(&it.body);
            this.visit_expression(&it.test);
        });
    }

    fn visit_for_statement(&mut self, it: &ForStatement<'a>) {
        // The head's scope is cloned for each iteration, so it shares with neither neighbour.
        self.in_loop(|this| {
            let scope = this.in_scope(ScopeKind::Block, |this| {
                if let Some(init) = &it.init {
                    this.visit_for_statement_init(init);
                }
                this.in_loop(|this| {
                    it.test.iter().chain(&it.update).for_each(|it| this.visit_expression(it));
                    this.substatement(&it.body);
                });
            });
            number_scope(&it.scope_id, scope);
        });
    }

    fn visit_for_in_statement(&mut self, it: &ForInStatement<'a>) {
        let (subject_scope, scope) = self.for_each(&it.left, &it.right, &it.body);
        it.node_id.set(subject_scope);
        number_scope(&it.scope_id, scope);
    }

    fn visit_for_of_statement(&mut self, it: &ForOfStatement<'a>) {
        if it.r#await
            || matches!(&it.left, ForStatementLeft::VariableDeclaration(it) if it.kind.is_await())
        {
            self.note_await();
        }
        let (subject_scope, scope) = self.for_each(&it.left, &it.right, &it.body);
        it.node_id.set(subject_scope);
        number_scope(&it.scope_id, scope);
    }

    fn visit_switch_statement(&mut self, it: &SwitchStatement<'a>) {
        self.visit_expression(&it.discriminant);
        let scope = self.in_scope(ScopeKind::Block, |this| {
            for case in &it.cases {
                this.dominating(case.span.end, |this| this.visit_switch_case(case));
            }
        });
        number_scope(&it.scope_id, scope);
    }

    fn visit_catch_clause(&mut self, it: &CatchClause<'a>) {
        let scope = self.in_scope(ScopeKind::Block, |this| {
            if let Some(CatchParameter { pattern, .. }) = &it.param {
                let is_simple = pattern.is_binding_identifier();
                let kind = if is_simple { BindingKind::CatchParameter } else { BindingKind::Let };
                this.pattern(pattern, kind);
            }
            this.visit_block_statement(&it.body);
        });
        number_scope(&it.scope_id, scope);
    }

    fn visit_with_statement(&mut self, it: &WithStatement<'a>) {
        self.visit_expression(&it.object);
        let scope = self.in_scope(ScopeKind::With, |this| this.substatement(&it.body));
        self.tree.declare(scope, Name::OBJECT, BindingKind::Implicit);
        number_scope(&it.scope_id, scope);
    }

    fn visit_import_declaration(&mut self, it: &ImportDeclaration<'a>) {
        self.reject_phase(it.phase, it.span);
        for specifier in it.specifiers.iter().flatten() {
            self.bind(specifier.local(), BindingKind::Import, Access::Read);
        }
    }

    fn visit_export_specifier(&mut self, _: &ExportSpecifier<'a>) {}

    fn visit_export_default_declaration(&mut self, it: &ExportDefaultDeclaration<'a>) {
        match it.declaration.as_expression() {
            Some(value) => {
                self.named_after("default", value);
                self.declare(Name::DEFAULT_EXPORT, BindingKind::Let, it.span.start);
            }
            None if it.is_typescript_syntax() => self.reject_typescript(it.span),
            None => walk::walk_export_default_declaration(self, it),
        }
    }

    fn visit_decorator(&mut self, it: &Decorator<'a>) {
        self.reject("Decorators are not supported", it.span);
    }

    fn visit_ts_type(&mut self, it: &TSType<'a>) {
        self.reject_typescript(it.span());
    }

    fn visit_declaration(&mut self, it: &Declaration<'a>) {
        if it.is_typescript_syntax() {
            return self.reject_typescript(it.span());
        }
        walk::walk_declaration(self, it);
    }

    fn visit_module_declaration(&mut self, it: &ModuleDeclaration<'a>) {
        use ModuleDeclaration::{TSExportAssignment, TSNamespaceExportDeclaration};
        if matches!(it, TSExportAssignment(_) | TSNamespaceExportDeclaration(_)) {
            return self.reject_typescript(it.span());
        }
        walk::walk_module_declaration(self, it);
    }

    fn visit_ts_non_null_expression(&mut self, it: &TSNonNullExpression<'a>) {
        self.reject_typescript(it.span);
    }
}
