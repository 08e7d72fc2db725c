//! A parsed script whose functions can be compiled one at a time.

use std::cell::RefCell;
use std::sync::Arc;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;

use crate::bytecode::Bytecode;
use crate::scope::{self, Analysis, FunctionNode, Summary};
use crate::syntax::{self, Pass, nesting};
use crate::{CommonJsExports, CompileError, FunctionId, Goal, Script, Source, codegen, commonjs};

/// A source that did not parse, handed back with the reason.
#[derive(Debug)]
pub struct Rejected {
    pub source: Source,
    pub error: CompileError,
}

self_cell::self_cell! {
    /// The syntax tree and its analysis. Both come out the same each time they are made.
    struct Syntax {
        owner: Allocator,
        #[covariant]
        dependent: Analysis,
    }
}

impl Syntax {
    fn read(source: &Source, goal: &Goal, pass: Pass) -> Result<(Syntax, Summary), CompileError> {
        nesting::with_stack_for(source.as_str(), || {
            let mut summary = None;
            // The default of 16 KiB is far too much for the many scripts of a few bytes.
            let arena = Allocator::with_capacity(source.as_str().len() * 4 + 512);
            let syntax = Syntax::try_new(arena, |allocator| {
                let program = syntax::parse(allocator, source.as_str(), goal, pass)?;
                let (analysis, found) = scope::analyze(program, source, goal)?;
                summary = Some(found);
                Ok(analysis)
            })?;
            Ok((syntax, summary.expect("the analysis has succeeded")))
        })
    }

    fn program(&self) -> &Program<'_> {
        match self.borrow_dependent().functions[0].node {
            FunctionNode::Program(program) => program,
            _ => unreachable!("the first function is the top level"),
        }
    }

    fn magic_comment(&self, name: &str) -> Option<Box<str>> {
        syntax::magic_comment(self.program(), name)
    }
}

pub struct Unit {
    script: Arc<Script>,
    goal: Goal,
    syntax: RefCell<Option<Syntax>>,
}

impl Unit {
    /// Parses the source, checks all early errors and resolves its scopes.
    pub fn parse(source: Source, goal: Goal) -> Result<Unit, Box<Rejected>> {
        let (syntax, Summary { functions, module }) =
            match Syntax::read(&source, &goal, Pass::First) {
                Ok(read) => read,
                Err(error) => return Err(Box::new(Rejected { source, error })),
            };
        let source_url = syntax.magic_comment("sourceURL");
        let source_map_url = syntax.magic_comment("sourceMappingURL");
        let script = Arc::new(Script { source, functions, module, source_url, source_map_url });
        Ok(Unit { script, goal, syntax: RefCell::new(Some(syntax)) })
    }

    pub fn script(&self) -> &Arc<Script> {
        &self.script
    }

    fn with_syntax<R>(&self, read: impl FnOnce(&Syntax) -> R) -> Result<R, CompileError> {
        let mut cache = self.syntax.borrow_mut();
        let syntax = match &mut *cache {
            Some(syntax) => syntax,
            empty => empty.insert(Syntax::read(&self.script.source, &self.goal, Pass::Repeat)?.0),
        };
        Ok(nesting::recurse(|| read(syntax)))
    }

    /// Fails only on a limit.
    pub fn compile(&self, function: FunctionId) -> Result<Bytecode, CompileError> {
        self.with_syntax(|syntax| {
            codegen::compile(&self.script, &self.goal, syntax.borrow_dependent(), function)
        })?
    }

    pub fn commonjs_exports(&self) -> CommonJsExports {
        self.with_syntax(|syntax| commonjs::find_exports(syntax.program())).unwrap_or_default()
    }

    /// Frees the syntax tree. The next `compile` parses again.
    pub fn release_syntax(&self) {
        self.syntax.take();
    }
}
