//! What is known of a script once it has been parsed, before any function is compiled.

use std::sync::Arc;

use crate::scope::{ScopeId, ScopeTree};
use crate::{ByteOffset, ByteRange, Source, Text};

/// An index into [`Script::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub u32);

impl FunctionId {
    pub const TOP_LEVEL: FunctionId = FunctionId(0);
}

/// The lasting tables of a script. They can be shared between threads.
#[derive(Debug)]
pub struct Script {
    pub source: Source,
    /// Parents come before their children.
    pub functions: Vec<FunctionInfo>,
    pub module: Option<ModuleInfo>,
    /// The value of the last `//# sourceURL=` comment.
    pub source_url: Option<Box<str>>,
    /// The value of the last `//# sourceMappingURL=` comment.
    pub source_map_url: Option<Box<str>>,
}

impl Script {
    pub fn function(&self, id: FunctionId) -> &FunctionInfo {
        &self.functions[id.0 as usize]
    }
}

/// How to read a source.
#[derive(Clone, Debug)]
pub enum Goal {
    /// The top level returns its completion value, as it does for an eval.
    Script,
    Module,
    /// The top level is a plain function with these parameters, as for CommonJS.
    FunctionBody(&'static [&'static str]),
    IndirectEval,
    /// The top level closes over the `scope` of the `CallEval`, and reads `this`, `new.target`
    /// and the like from there.
    DirectEval(EvalSite),
    /// `(function anonymous(a,b\n) {\nbody\n})` or its generator and async forms. It is an error
    /// unless the source is one function whose body opens at `body_start`. The top level returns
    /// the function, which has no binding for its own name.
    DynamicFunction {
        body_start: ByteOffset,
    },
}

/// The static scopes around a direct eval.
#[derive(Clone)]
pub struct EvalSite {
    pub(crate) tree: Arc<ScopeTree>,
    pub(crate) scope: ScopeId,
}

impl std::fmt::Debug for EvalSite {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "scope {}", self.scope.0)
    }
}

#[derive(Debug)]
pub struct FunctionInfo {
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_strict: bool,
    /// Whether V8 compiles it together with its parent.
    pub is_eager: bool,
    /// Whether the compiler made it up, as it does default constructors. It is never reported.
    pub is_synthetic: bool,
    pub parent: Option<FunctionId>,
    /// The `name` property, unless a computed key sets it.
    pub name: Text,
    /// The name in coverage and stack traces where it differs from `name`: guessed or made up.
    pub display_name: Option<Text>,
    /// The `length` property.
    pub length: u16,
    /// The parameters before the rest parameter. Each has a register.
    pub parameter_count: u16,
    /// Its range in coverage.
    pub range: ByteRange,
    /// What `toString` returns: for a constructor, the whole class.
    pub text: ByteRange,
}

impl FunctionInfo {
    pub fn display_name(&self) -> &Text {
        self.display_name.as_ref().unwrap_or(&self.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// The top level of a script, module or eval.
    TopLevel,
    /// A `function`, or the top level of a `Goal::FunctionBody`.
    Normal,
    Arrow,
    /// A method or an accessor.
    Method,
    /// The VM creates `this` before the call, and returns it unless the result is an object.
    BaseConstructor,
    DerivedConstructor,
    /// All instance fields of a class, or all its static fields and blocks.
    Initializer,
}

/// What linking a module needs. Slots are those of the scope that `StartModule` hands over.
/// The top level `is_async` if it has a top-level await.
#[derive(Debug, Default)]
pub struct ModuleInfo {
    pub requests: Vec<ModuleRequest>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    /// The requests of `export * from`.
    pub star_exports: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ModuleRequest {
    pub specifier: Text,
    /// Sorted by key.
    pub attributes: Vec<(Text, Text)>,
}

/// A name that another module exports, or with no `name`, its namespace.
#[derive(Clone, Debug)]
pub struct ForeignName {
    pub request: usize,
    pub name: Option<Text>,
    pub position: ByteOffset,
}

/// The linker fills `slot` with a binding, which only `GetImport` reads.
#[derive(Debug)]
pub struct Import {
    pub from: ForeignName,
    pub slot: u32,
}

#[derive(Debug)]
pub struct Export {
    pub name: Text,
    pub binding: ExportedBinding,
}

#[derive(Debug)]
pub enum ExportedBinding {
    Local { slot: u32 },
    Foreign(ForeignName),
}

/// Why a source was refused.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct CompileError {
    pub kind: CompileErrorKind,
    pub message: String,
    pub position: ByteOffset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompileErrorKind {
    /// A SyntaxError.
    Syntax,
    /// The source is valid but past a limit: a RangeError.
    Limit,
}
