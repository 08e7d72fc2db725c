//! What the compiler hands to the VM for one function.

mod display;
pub mod op;
mod operand;

use std::sync::Arc;

pub use op::{Instruction, Opcode};
pub use operand::*;

use crate::{ByteOffset, ByteRange, CounterMap, EvalSite, FlowMap, FunctionId, Text};

/// A compiled function. Compiling the same function again gives the same bytecode.
#[derive(Debug)]
pub struct Bytecode {
    pub code: Box<[u8]>,
    pub constants: Box<[Constant]>,
    /// One more than the highest register that any instruction touches.
    pub register_count: u16,
    /// Innermost first.
    pub handlers: Box<[Handler]>,
    /// In order of `pc`.
    pub sites: Box<[Site]>,
    pub flow: FlowMap,
    pub counters: Arc<CounterMap>,
}

impl Bytecode {
    /// Each instruction's offset and opcode.
    pub fn instructions(&self) -> impl Iterator<Item = (usize, Opcode)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let pc = next;
            let encoded = u16::from_ne_bytes(*self.code[pc..].first_chunk()?);
            let opcode = Opcode::ALL[usize::from(encoded)];
            next += opcode.size();
            Some((pc, opcode))
        })
    }

    /// The site of the instruction that covers `pc`.
    pub fn site_at(&self, pc: u32) -> Option<&Site> {
        self.sites[..self.sites.partition_point(|site| site.pc <= pc)].last()
    }

    /// Where an exception thrown at `pc` is caught.
    pub fn handler_at(&self, pc: u32) -> Option<u32> {
        let handler = self.handlers.iter().find(|it| (it.start..it.end).contains(&pc))?;
        Some(handler.target)
    }
}

#[derive(Debug)]
pub enum Constant {
    Number(f64),
    /// A string value or a property name.
    String(Text),
    /// Decimal digits.
    BigInt(Box<str>),
    Function(FunctionId),
    /// Distinct `String` constants, none of them an array index.
    Keys(Box<[ConstantId]>),
    /// The labels of a `Switch`.
    Switch(Box<[CaseLabel]>),
    Template(Box<[TemplatePart]>),
    Globals(Box<Globals>),
    /// For each parameter, its scope slot, unless a later parameter has the same name.
    ParameterSlots(Box<[Option<u32>]>),
    EvalSite(EvalSite),
}

#[derive(Debug)]
pub enum CaseLabel {
    Int(i32),
    String(ConstantId),
}

#[derive(Debug)]
pub struct TemplatePart {
    pub cooked: Option<Text>,
    pub raw: Text,
}

/// The global declarations of a script or an eval, as `String` constants.
#[derive(Debug, Default)]
pub struct Globals {
    pub vars: Vec<ConstantId>,
    pub functions: Vec<ConstantId>,
    /// The `var`s of functions in blocks, which give way to a global lexical without an error.
    pub hoisted: Vec<ConstantId>,
    pub lets: Vec<ConstantId>,
    pub consts: Vec<ConstantId>,
    /// Whether the `var`s come from an eval.
    pub deletable: bool,
}

/// Sends exceptions from `start..end` to the `Catch` at `target`.
#[derive(Clone, Copy, Debug)]
pub struct Handler {
    pub start: u32,
    pub end: u32,
    pub target: u32,
}

/// Ties the instructions from `pc` up to the next site to the source.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub pc: u32,
    /// Where a stack trace points, as V8 would have it.
    pub position: ByteOffset,
    /// What an error message names: the callee, the iterable, the uninitialized binding.
    pub subject: ByteRange,
}
