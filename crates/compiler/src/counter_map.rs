//! What a function's probes mean in its source.

use crate::{ByteOffset, ByteRange, FunctionId, Probe};

/// One set of probes, two views: V8's blocks, and Istanbul's statements and branches.
#[derive(Debug, Default)]
pub struct CounterMap {
    /// V8's spans and marks, without the marks that V8 drops and the code that it skips.
    pub blocks: Vec<Block>,
    /// The statements as Istanbul defines them, unreachable ones too, in order of their start.
    pub statements: Vec<Statement>,
    pub branches: Vec<Branch>,
    /// The functions directly inside this one that V8 knows once it has compiled this one.
    pub children: Vec<FunctionId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub start: ByteOffset,
    /// A mark has no end.
    pub end: Option<ByteOffset>,
    pub probe: Probe,
}

#[derive(Clone, Copy, Debug)]
pub struct Statement {
    pub range: ByteRange,
    pub probe: Probe,
}

#[derive(Debug)]
pub struct Branch {
    pub kind: BranchKind,
    pub range: ByteRange,
    pub arms: Vec<Arm>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchKind {
    If,
    Conditional,
    Logical,
    Switch,
    DefaultValue,
}

#[derive(Clone, Copy, Debug)]
pub struct Arm {
    /// A missing `else` has no range.
    pub range: Option<ByteRange>,
    pub probe: Probe,
}
