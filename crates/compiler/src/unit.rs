//! A parsed script whose functions can be compiled one at a time.

use std::sync::Arc;

use crate::bytecode::Bytecode;
use crate::{CompileError, FunctionId, Goal, Script, Source};

/// A source that did not parse, handed back with the reason.
#[derive(Debug)]
pub struct Rejected {
    pub source: Source,
    pub error: CompileError,
}

pub struct Unit {
    script: Arc<Script>,
}

impl Unit {
    /// Parses the source, checks all early errors and resolves its scopes.
    pub fn parse(_source: Source, _goal: Goal) -> Result<Unit, Box<Rejected>> {
        todo!()
    }

    pub fn script(&self) -> &Arc<Script> {
        &self.script
    }

    /// Fails only on a limit.
    pub fn compile(&self, _function: FunctionId) -> Result<Bytecode, CompileError> {
        todo!()
    }

    /// Frees the syntax tree. The next `compile` parses again.
    pub fn release_syntax(&self) {
        todo!()
    }
}
