//! The walk over everything that makes functions: programs, functions, classes and methods.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;
use oxc_syntax::node::NodeId;

use super::collect::{Access, Collector, number_scope};
use super::naming::NamePart;
use super::*;
use crate::syntax::{byte_range, literal, trivia};
use crate::{FunctionKind, Text};

const MAX_PARAMETERS: usize = 30_000;

pub(crate) fn has_methods(object: &ObjectExpression) -> bool {
    let mut properties = object.properties.iter().filter_map(ObjectPropertyKind::as_property);
    properties.any(|it| it.method || it.kind != PropertyKind::Init)
}

fn info(kind: FunctionKind, name: Text, span: Span) -> FunctionInfo {
    FunctionInfo {
        kind,
        is_async: false,
        is_generator: false,
        is_strict: false,
        is_eager: false,
        is_synthetic: false,
        parent: None,
        name,
        display_name: None,
        length: 0,
        parameter_count: 0,
        range: byte_range(span),
        text: byte_range(span),
    }
}

/// <https://tc39.es/ecma262/#sec-static-semantics-containsexpression>
fn contains_expression(pattern: &BindingPattern) -> bool {
    match pattern {
        BindingPattern::BindingIdentifier(_) => false,
        BindingPattern::AssignmentPattern(_) => true,
        BindingPattern::ObjectPattern(it) => {
            it.properties.iter().any(|it| it.computed || contains_expression(&it.value))
        }
        BindingPattern::ArrayPattern(it) => {
            let rest = it.rest.iter().map(|rest| &rest.argument);
            it.elements.iter().flatten().chain(rest).any(contains_expression)
        }
    }
}

/// oxc lets these pass in JavaScript.
fn has_typescript_modifier(element: &ClassElement) -> bool {
    element.accessibility().is_some()
        || element.is_abstract()
        || match element {
            ClassElement::MethodDefinition(it) => it.r#override || it.optional,
            ClassElement::PropertyDefinition(it) => {
                it.r#override || it.optional || it.declare || it.readonly || it.definite
            }
            _ => false,
        }
}

impl<'a> Collector<'a, '_> {
    pub fn reject_typescript(&mut self, span: Span) {
        self.reject("TypeScript syntax is not supported", span);
    }

    pub fn program(&mut self, program: &'a Program<'a>) {
        let (kind, parent) = match self.goal {
            Goal::Script | Goal::DynamicFunction { .. } => (ScopeKind::Global, None),
            Goal::Module => (ScopeKind::Module, None),
            Goal::FunctionBody(_) => (ScopeKind::Function(FunctionKind::Normal), None),
            Goal::IndirectEval => (ScopeKind::Eval, Some(self.add_outer_global())),
            Goal::DirectEval(site) => (ScopeKind::Eval, Some(self.copy_outer_scopes(site))),
        };
        let is_strict = kind == ScopeKind::Module || program.has_use_strict_directive();
        self.scope = self.tree.add_scope(kind, parent, FunctionId::TOP_LEVEL, is_strict);
        let whole = Span::new(0, self.source.end().0);
        let mut info = FunctionInfo { is_strict, ..info(FunctionKind::TopLevel, "".into(), whole) };
        if let Goal::FunctionBody(parameters) = self.goal {
            info.kind = FunctionKind::Normal;
            info.length = parameters.len() as u16;
            info.parameter_count = info.length;
            for parameter in *parameters {
                let name = self.tree.intern(parameter);
                self.declare(name, BindingKind::Parameter, 0);
                self.record(name, 0, self.initialization());
            }
        }
        self.add_function(FunctionNode::Program(program), info, None);
        self.functions[0].has_sloppy_arguments = !is_strict;
        self.visit_statements(&program.body);
    }

    /// Registers the function whose scope is current.
    fn add_function(&mut self, node: FunctionNode<'a>, info: FunctionInfo, name: Option<ScopeId>) {
        self.infos.push(info);
        self.functions.push(FunctionSyntax {
            node,
            name_scope: name,
            scope: self.scope,
            body_scope: self.scope,
            arguments: ArgumentsUse::None,
            has_sloppy_arguments: false,
        });
    }

    /// Creates a function and its scopes, and leaves the current scope as it was.
    fn create_function(
        &mut self,
        node: FunctionNode<'a>,
        mut info: FunctionInfo,
        own_name: Option<&BindingIdentifier>,
        home: Option<Name>,
    ) -> FunctionId {
        let id = FunctionId(self.infos.len() as u32);
        let outer = self.scope;
        info.parent = Some(self.function_id());
        info.is_strict |= self.tree[outer].is_strict;
        let name_scope = own_name.map(|own_name| {
            let scope = self.open_scope_of(id, ScopeKind::Block, info.is_strict);
            self.bind(own_name, BindingKind::Callee, Access::Read);
            scope
        });
        let scope = self.open_scope_of(id, ScopeKind::Function(info.kind), info.is_strict);
        self.tree[scope].home = home;
        if !matches!(info.kind, FunctionKind::Normal | FunctionKind::Arrow | FunctionKind::Method) {
            self.declare_implicit(Name::THIS);
        }
        self.add_function(node, info, name_scope);
        self.scope = outer;
        id
    }

    fn in_function(&mut self, id: FunctionId, body: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope, self.functions[id.0 as usize].scope);
        self.with_name_part(NamePart::Barrier, |this| this.dominating(u32::MAX, body));
        self.scope = outer;
    }

    fn parameters(&mut self, list: &FormalParameters<'a>) {
        let index = self.function_id().0 as usize;
        let rest = list.rest.as_ref().map(|it| &it.rest.argument);
        if list.items.len() > MAX_PARAMETERS {
            self.fail(CompileError::limit("Too many parameters", list.span.start));
        }
        let required = list.items.iter().take_while(|it| it.initializer.is_none()).count();
        self.infos[index].length = required as u16;
        self.infos[index].parameter_count = list.items.len() as u16;

        let mut patterns = list.items.iter().map(|it| &it.pattern).chain(rest);
        let has_expressions =
            required < list.items.len() || patterns.clone().any(contains_expression);
        let is_simple = !has_expressions
            && rest.is_none()
            && patterns.all(BindingPattern::is_binding_identifier);
        self.functions[index].has_sloppy_arguments = is_simple && !self.infos[index].is_strict;

        let kind =
            if has_expressions { BindingKind::LateParameter } else { BindingKind::Parameter };
        for parameter in &list.items {
            self.visit_decorators(&parameter.decorators);
            if let Some(default) = &parameter.initializer {
                self.initializer(&parameter.pattern, default);
            }
            self.pattern(&parameter.pattern, kind);
        }
        if let Some(rest) = rest {
            self.pattern(rest, kind);
        }
        if has_expressions {
            self.functions[index].body_scope = self.open_scope(ScopeKind::Body);
        }
    }

    fn function_with(
        &mut self,
        it: &'a Function<'a>,
        mut info: FunctionInfo,
        own_name: Option<&BindingIdentifier>,
        home: Option<Name>,
    ) -> FunctionId {
        info.is_async = it.r#async;
        info.is_generator = it.generator;
        info.is_strict = it.has_use_strict_directive();
        let id = self.create_function(FunctionNode::Function(it), info, own_name, home);
        it.node_id.set(NodeId::from_usize(id.0 as usize));
        self.in_function(id, |this| {
            this.parameters(&it.params);
            match &it.body {
                Some(body) => this.visit_statements(&body.statements),
                None => this.reject_typescript(it.span),
            }
        });
        id
    }

    pub fn function(&mut self, it: &'a Function<'a>) {
        let (name, display_name) = self.function_names(it.id.as_ref(), it.is_declaration());
        let mut info = FunctionInfo { display_name, ..info(FunctionKind::Normal, name, it.span) };
        let mut own_name = None;
        if it.is_declaration() {
            self.declare_function(it);
        } else {
            self.note_if_eager(&mut info);
            if matches!(self.goal, Goal::DynamicFunction { .. }) && self.infos.len() == 1 {
                info.display_name = Some("".into());
            } else {
                own_name = it.id.as_ref();
            }
        }
        self.function_with(it, info, own_name, None);
    }

    /// V8 compiles such a function before it has guessed a name for it.
    fn note_if_eager(&self, info: &mut FunctionInfo) {
        if self.naming.eager_start == Some(info.range.start.0) {
            info.is_eager = true;
            info.display_name = None;
        }
    }

    fn declare_function(&mut self, it: &Function) {
        let Some(id) = &it.id else {
            self.declare(Name::DEFAULT_EXPORT, BindingKind::Function, it.span.start);
            return;
        };
        let Scope { kind, is_strict, .. } = self.tree[self.scope];
        if kind != ScopeKind::Block {
            self.bind(id, BindingKind::Function, Access::Write);
        } else if let Some(binding) = self.bind(id, BindingKind::BlockFunction, Access::Write)
            && !(is_strict || it.r#async || it.generator)
        {
            self.block_functions.push((binding, id.span.start));
        }
    }

    pub fn arrow(&mut self, it: &'a ArrowFunctionExpression<'a>) {
        let (name, display_name) = self.function_names(None, false);
        let mut info = FunctionInfo {
            display_name,
            is_async: it.r#async,
            is_strict: it.has_use_strict_directive(),
            ..info(FunctionKind::Arrow, name, it.span)
        };
        self.note_if_eager(&mut info);
        let id = self.create_function(FunctionNode::Arrow(it), info, None, None);
        it.node_id.set(NodeId::from_usize(id.0 as usize));
        self.in_function(id, |this| {
            this.parameters(&it.params);
            this.visit_arrow_function_body(&it.body);
        });
    }

    /// `key` is `None` if it is computed. `prefix` is that of an accessor's name.
    fn method(
        &mut self,
        it: &'a Function<'a>,
        key: Option<&PropertyKey>,
        prefix: &str,
        span: Span,
        is_static: bool,
    ) {
        if let Some(rest) = it.params.rest.as_ref().filter(|_| !prefix.is_empty()) {
            self.reject("An accessor cannot have a rest parameter", rest.span);
        }
        let (name, display_name) = match key {
            Some(key) => (literal::prefixed(prefix, &literal::key(self.source, key)), None),
            None => self.function_names(None, false),
        };
        let info = FunctionInfo { display_name, ..info(FunctionKind::Method, name, span) };
        self.function_with(it, info, None, Some(Name::home(is_static)));
    }

    pub fn object(&mut self, it: &ObjectExpression<'a>) {
        let outer = self.scope;
        if has_methods(it) {
            it.node_id.set(NodeId::from_usize(self.open_scope(ScopeKind::Members).0 as usize));
        }
        for property in &it.properties {
            match property {
                ObjectPropertyKind::SpreadProperty(it) => self.visit_expression(&it.argument),
                ObjectPropertyKind::ObjectProperty(it) => self.property(self.alloc(&**it)),
            }
        }
        self.scope = outer;
    }

    fn property(&mut self, it: &'a ObjectProperty<'a>) {
        self.visit_property_key(&it.key);
        let key = Some(&it.key).filter(|_| !it.computed);
        match (&it.value, it.kind) {
            (Expression::FunctionExpression(value), PropertyKind::Get) => {
                self.method(value, key, "get ", it.span, false);
            }
            (Expression::FunctionExpression(value), PropertyKind::Set) => {
                self.method(value, key, "set ", it.span, false);
            }
            (Expression::FunctionExpression(value), _) if it.method => {
                self.method(value, key, "", it.span, false);
            }
            (value, _) => self.named_by_key(key.filter(|_| !is_prototype_setter(it)), value),
        }
    }

    /// <https://tc39.es/ecma262/#sec-runtime-semantics-classdefinitionevaluation>
    pub fn class(&mut self, it: &'a Class<'a>) {
        let (name, display_name) = self.function_names(it.id.as_ref(), it.is_declaration());
        self.visit_decorators(&it.decorators);
        let outer = self.scope;
        let name_scope = self.open_scope_of(self.function_id(), ScopeKind::Block, true);
        if let Some(parent) = it.heritage_expression() {
            self.with_name_part(NamePart::Barrier, |this| this.visit_expression(parent));
        }
        number_scope(&it.scope_id, self.open_scope(ScopeKind::Members));

        let kind = match it.heritage {
            Some(_) => FunctionKind::DerivedConstructor,
            None => FunctionKind::BaseConstructor,
        };
        let info = FunctionInfo { display_name, ..info(kind, name, it.span) };
        let functions = ClassFunctions {
            constructor: self.constructor(it, info),
            instance_initializer: self.create_initializer(it, false),
            static_initializer: self.create_initializer(it, true),
        };
        it.node_id.set(NodeId::from_usize(self.classes.len()));
        self.classes.push(functions);
        if functions.instance_initializer.is_some() {
            self.tree.declare(self.scope, Name::FIELDS, BindingKind::Implicit);
        }
        for (index, element) in it.body.body.iter().enumerate() {
            let initializer = match element.r#static() || element.is_static_block() {
                true => functions.static_initializer,
                false => functions.instance_initializer,
            };
            self.class_element(element, index, initializer);
        }

        self.scope = outer;
        if let Some(id) = &it.id {
            let name = self.tree.intern(&id.name);
            self.tree.declare(name_scope, name, BindingKind::Const);
        }
        match &it.id {
            _ if it.is_expression() => None,
            Some(id) => self.bind(id, BindingKind::Let, self.initialization()),
            None => self.declare(Name::DEFAULT_EXPORT, BindingKind::Let, it.span.start),
        };
    }

    fn constructor(&mut self, class: &'a Class<'a>, info: FunctionInfo) -> FunctionId {
        let explicit = class.body.body.iter().find_map(|element| match element {
            ClassElement::MethodDefinition(it) if it.kind.is_constructor() => Some(it),
            _ => None,
        });
        match explicit {
            Some(it) => {
                let info = FunctionInfo { range: byte_range(it.span), ..info };
                self.function_with(&it.value, info, None, Some(Name::HOME))
            }
            None => {
                let range = byte_range(Span::empty(class.span.start));
                let info = FunctionInfo { is_synthetic: true, range, ..info };
                self.create_function(FunctionNode::DefaultConstructor, info, None, None)
            }
        }
    }

    fn create_initializer(&mut self, class: &'a Class<'a>, is_static: bool) -> Option<FunctionId> {
        let spans = class.body.body.iter().filter_map(|element| match element {
            ClassElement::StaticBlock(it) if is_static => Some(it.span),
            ClassElement::PropertyDefinition(it) if it.r#static == is_static => {
                let end = match &it.value {
                    Some(value) => value.span().end,
                    None if it.computed => {
                        trivia::skip(self.source.as_str(), it.key.span().end) + 1
                    }
                    None => it.key.span().end,
                };
                Some(Span::new(it.span.start, end))
            }
            _ => None,
        });
        let span = spans.reduce(Span::merge)?;
        let name =
            if is_static { "<static_initializer>" } else { "<instance_members_initializer>" };
        let info = FunctionInfo {
            display_name: Some(name.into()),
            is_eager: true,
            ..info(FunctionKind::Initializer, "".into(), span)
        };
        let node = FunctionNode::Initializer { class, is_static };
        Some(self.create_function(node, info, None, Some(Name::home(is_static))))
    }

    fn class_element(
        &mut self,
        element: &'a ClassElement<'a>,
        index: usize,
        initializer: Option<FunctionId>,
    ) {
        if let Some(key) = element.property_key().and_then(PropertyKey::as_expression) {
            self.visit_expression(key);
        }
        match (element, initializer) {
            _ if has_typescript_modifier(element) => self.reject_typescript(element.span()),
            (ClassElement::MethodDefinition(it), _) => self.class_method(it),
            (ClassElement::PropertyDefinition(it), Some(initializer)) => {
                self.visit_decorators(&it.decorators);
                if let PropertyKey::PrivateIdentifier(key) = &it.key {
                    self.declare_member(&private_name("", &key.name), BindingKind::PrivateField);
                } else if it.computed {
                    self.declare_member(&field_key_name(index), BindingKind::Implicit);
                }
                if let Some(value) = &it.value {
                    let key = Some(&it.key).filter(|_| !it.computed);
                    self.in_function(initializer, |this| this.named_by_key(key, value));
                }
            }
            (ClassElement::StaticBlock(it), Some(initializer)) => {
                self.in_function(initializer, |this| {
                    number_scope(&it.scope_id, this.open_scope(ScopeKind::Body));
                    this.visit_statements(&it.body);
                });
            }
            (ClassElement::AccessorProperty(it), _) => {
                self.reject("Auto-accessors are not supported", it.span);
            }
            _ => self.reject_typescript(element.span()),
        }
    }

    fn class_method(&mut self, it: &'a MethodDefinition<'a>) {
        self.visit_decorators(&it.decorators);
        let prefix = match it.kind {
            MethodDefinitionKind::Constructor => return,
            MethodDefinitionKind::Method => "",
            MethodDefinitionKind::Get => "get ",
            MethodDefinitionKind::Set => "set ",
        };
        let is_static = it.r#static;
        if let PropertyKey::PrivateIdentifier(key) = &it.key {
            let kind = match it.kind {
                MethodDefinitionKind::Method => BindingKind::PrivateMethod { is_static },
                _ => BindingKind::PrivateAccessor { is_static },
            };
            self.declare_member(&private_name("", &key.name), kind);
            self.declare_member(&private_name(prefix, &key.name), BindingKind::Implicit);
            self.tree.declare(self.scope, Name::brand(is_static), BindingKind::Implicit);
        }
        let mut span = it.span;
        if is_static && it.decorators.is_empty() {
            span.start = trivia::skip(self.source.as_str(), span.start + "static".len() as u32);
        }
        self.method(&it.value, Some(&it.key).filter(|_| !it.computed), prefix, span, is_static);
    }

    fn declare_member(&mut self, name: &str, kind: BindingKind) {
        let name = self.tree.intern(name);
        self.tree.declare(self.scope, name, kind);
    }

    /// The kind of the function that `this` belongs to, unless it is a top level.
    pub fn this_kind(&self) -> Option<FunctionKind> {
        match self.tree[self.tree[self.scope].this_scope].kind {
            ScopeKind::Function(kind) => Some(kind),
            _ => None,
        }
    }

    /// The scope of the function that `this` belongs to, if it is part of this source.
    fn own_this_scope(&self) -> Option<ScopeId> {
        let scope = self.tree[self.scope].this_scope;
        (self.this_kind().is_some() && self.tree[scope].origin.is_none()).then_some(scope)
    }

    /// Gives the function that `this` belongs to a binding for `this`, `new.target` or the like.
    pub fn declare_implicit(&mut self, name: Name) {
        let Some(scope) = self.own_this_scope() else { return };
        let kind = match (name, self.this_kind()) {
            (Name::THIS, Some(FunctionKind::DerivedConstructor)) => BindingKind::DerivedThis,
            _ => BindingKind::Implicit,
        };
        self.tree.declare(scope, name, kind);
    }

    /// Returns whether there is a home object to declare.
    pub fn declare_home(&mut self) -> bool {
        let Some(home) = self.tree[self.tree[self.scope].this_scope].home else { return false };
        if self.own_this_scope().is_some() {
            self.tree.declare(self.tree.members_scope(self.scope), home, BindingKind::Implicit);
        }
        true
    }

    pub fn use_arguments(&mut self, usage: ArgumentsUse) {
        if self.this_kind() != Some(FunctionKind::Initializer)
            && let Some(scope) = self.own_this_scope()
        {
            let function = &mut self.functions[self.tree[scope].function.0 as usize];
            function.arguments = function.arguments.max(usage);
        }
    }
}
