//! Scope analysis: what every name refers to, and where every binding lives.
//!
//! One walk collects scopes, declarations and uses. Names are resolved afterwards, since a
//! declaration may follow its uses. The walk numbers nodes through the cells that oxc provides.

mod collect;
mod eval;
mod functions;
mod module;
mod naming;
mod resolve;
mod tree;

use std::cell::Cell;
use std::sync::Arc;

use oxc_ast::ast::*;
use oxc_span::Span;
use oxc_syntax::node::NodeId;

pub(crate) use functions::has_methods;
pub(crate) use naming::{is_anonymous_function, is_prototype_setter};
pub(crate) use tree::*;

use crate::{CompileError, FunctionId, FunctionInfo, Goal, ModuleInfo, Source};

/// The result of the analysis that only code generation needs.
pub(crate) struct Analysis<'a> {
    pub tree: Arc<ScopeTree>,
    pub functions: Vec<FunctionSyntax<'a>>,
    /// The `var`s and functions of a script or sloppy eval, which are not its own bindings.
    pub outer_declarations: Vec<OuterDeclaration>,
    classes: Vec<ClassFunctions>,
    references: Vec<Reference>,
    /// Each assignment to a binding by its own function, with its position. Sorted.
    writes: Vec<(BindingId, u32)>,
}

/// The result of the analysis that becomes part of the `Script`.
pub(crate) struct Summary {
    pub functions: Vec<FunctionInfo>,
    pub module: Option<ModuleInfo>,
}

#[derive(Clone, Copy)]
pub(crate) enum FunctionNode<'a> {
    Program(&'a Program<'a>),
    Function(&'a Function<'a>),
    Arrow(&'a ArrowFunctionExpression<'a>),
    DefaultConstructor,
    Initializer { class: &'a Class<'a>, is_static: bool },
}

pub(crate) struct FunctionSyntax<'a> {
    pub node: FunctionNode<'a>,
    /// The scope of a function expression's own name.
    pub name_scope: Option<ScopeId>,
    pub scope: ScopeId,
    /// The same as `scope`, unless the parameters contain expressions.
    pub body_scope: ScopeId,
    pub arguments: ArgumentsUse,
    /// Whether `arguments` is of the sloppy kind.
    pub has_sloppy_arguments: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ArgumentsUse {
    None,
    /// Its properties are read and no parameter changes, so aliasing them could not show.
    ReadOnly,
    Any,
}

#[derive(Clone, Copy)]
pub(crate) struct ClassFunctions {
    pub constructor: FunctionId,
    pub instance_initializer: Option<FunctionId>,
    pub static_initializer: Option<FunctionId>,
}

#[derive(Clone, Copy)]
pub(crate) struct OuterDeclaration {
    pub name: Name,
    pub kind: OuterKind,
    pub position: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum OuterKind {
    Var,
    Function,
    /// The `var` of a function in a block.
    Hoisted,
}

#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub name: Name,
    /// A global has none, unless it is a lexical declaration of this script.
    pub binding: Option<BindingId>,
    /// Whether the binding may still be the hole.
    pub needs_check: bool,
}

pub(crate) fn analyze<'a>(
    program: &'a Program<'a>,
    source: &Source,
    goal: &Goal,
) -> Result<(Analysis<'a>, Summary), CompileError> {
    let mut collector = collect::Collector::new(source, goal);
    collector.program(program);
    collector.finish(program)
}

impl Analysis<'_> {
    pub fn reference(&self, identifier: &IdentifierReference) -> Reference {
        self.references[identifier.reference_id().index()]
    }

    /// What a declaration assigns to. For a `var`, that need not be what it declares.
    pub fn declared(&self, identifier: &BindingIdentifier) -> Reference {
        self.references[identifier.symbol_id().index()]
    }

    /// The binding of a private name, or the `this` of a `this` or `super`.
    pub fn implicit(&self, node: &Cell<NodeId>) -> Reference {
        self.references[node.get().index()]
    }

    pub fn class(&self, class: &Class) -> ClassFunctions {
        self.classes[class.node_id.get().index()]
    }

    pub fn is_assigned_in(&self, binding: BindingId, span: Span) -> bool {
        let first = self.writes.partition_point(|write| *write < (binding, span.start));
        self.writes.get(first).is_some_and(|write| *write < (binding, span.end))
    }
}

pub(crate) fn function_of(node: &Cell<NodeId>) -> FunctionId {
    FunctionId(node.get().index() as u32)
}

pub(crate) fn scope_of(node: &Cell<Option<oxc_syntax::scope::ScopeId>>) -> ScopeId {
    ScopeId(node.get().expect("the analysis has numbered every scope").index() as u32)
}

/// The scope of an object literal with methods, or of the subject of a `for in` or `for of`.
pub(crate) fn extra_scope_of(node: &Cell<NodeId>) -> ScopeId {
    ScopeId(node.get().index() as u32)
}

/// <https://tc39.es/ecma262/#sec-function-calls-runtime-semantics-evaluation>
pub(crate) fn may_be_direct_eval(call: &CallExpression) -> bool {
    !call.optional
        && matches!(call.callee.without_parentheses(), Expression::Identifier(it) if it.name == "eval")
}
