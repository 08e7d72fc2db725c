//! Turns one function of the syntax tree into bytecode.
//!
//! Registers are allocated as a stack. A register that holds a variable is used directly as an
//! operand and as a destination, under two rules:
//!
//! - An operand that is read later than it was evaluated goes through [`Generator::stable`].
//! - A destination is written only by the last instruction of an expression, since the variable
//!   may be read before then, or after an exception. Anything else uses [`Generator::scratch`].

mod assignment;
mod calls;
mod classes;
mod conditions;
mod constants;
mod control;
mod coroutines;
mod coverage;
mod declarations;
mod emitter;
mod expressions;
mod fold;
mod functions;
mod literals;
mod loops;
mod operators;
mod patterns;
mod places;
mod resources;
mod statements;
mod variables;

use std::sync::Arc;

use oxc_span::Span;
use rustc_hash::FxHashMap;

use self::constants::{Constants, linked};
use self::control::Control;
use self::coverage::Coverage;
use self::emitter::{Emitter, Label};
use self::resources::Resource;
use crate::bytecode::{
    Bytecode, Cache, Constant, ConstantId, ErrorType, Flag, Instruction, Opcode, Reg, op,
};
use crate::scope::{Analysis, BindingId, FunctionSyntax, Name, ScopeId, ScopeTree};
use crate::syntax::{byte_range, trivia};
use crate::{ByteOffset, CompileError, FunctionId, FunctionInfo, Goal, Script};

/// The most values that one instruction takes from consecutive registers.
const MAX_RUN: usize = 128;

struct Generator<'a> {
    script: &'a Script,
    goal: &'a Goal,
    analysis: &'a Analysis<'a>,
    tree: &'a ScopeTree,
    info: &'a FunctionInfo,
    function: &'a FunctionSyntax<'a>,
    code: Emitter,
    constants: Constants<'a>,
    coverage: Coverage,

    /// The variable in each allocated register. A temporary has none.
    owners: Vec<Option<BindingId>>,
    register_count: usize,
    registers: FxHashMap<BindingId, Reg>,
    scope: ScopeId,
    /// The heap scope that the function closed over, then those that it is in of its own.
    heap_scopes: Vec<Reg>,
    /// The heap depth of the first of them.
    outer_heap_depth: u16,

    controls: Vec<Control<'a>>,
    /// The labels of the loop that is compiled next.
    loop_labels: Vec<&'a str>,
    /// Where the current optional chain goes when it meets `null` or `undefined`.
    chain_exit: Option<Label>,
    /// The completion value of a script or an eval.
    completion: Option<Reg>,
    /// By the start of their declarators.
    resources: FxHashMap<u32, Resource>,
}

pub(crate) fn compile<'a>(
    script: &'a Script,
    goal: &'a Goal,
    analysis: &'a Analysis<'a>,
    id: FunctionId,
) -> Result<Bytecode, CompileError> {
    let (info, function) = (script.function(id), &analysis.functions[id.0 as usize]);
    let tree = &*analysis.tree;
    let scope = function.name_scope.unwrap_or(function.scope);
    let fixed_registers = usize::from(Reg::FIRST_ARGUMENT.0 + info.parameter_count);
    let mut generator = Generator {
        script,
        goal,
        analysis,
        tree,
        info,
        function,
        code: Emitter::default(),
        constants: Constants::default(),
        coverage: Coverage::default(),
        owners: vec![None; fixed_registers],
        register_count: fixed_registers,
        registers: FxHashMap::default(),
        scope,
        heap_scopes: vec![Reg::SCOPE],
        outer_heap_depth: tree[scope].parent.map_or(0, |parent| tree[parent].heap_depth),
        controls: Vec::new(),
        loop_labels: Vec::new(),
        chain_exit: None,
        completion: None,
        resources: FxHashMap::default(),
    };
    generator.whole_function();

    let too_large =
        || CompileError::limit("Function is too large or too deeply nested", info.range.start.0);
    let register_count = u16::try_from(generator.register_count).map_err(|_| too_large())?;
    let emitted = generator.code.finish().ok_or_else(too_large)?;
    Ok(Bytecode {
        code: emitted.code.into(),
        constants: generator.constants.finish(),
        register_count,
        handlers: emitted.handlers.into(),
        sites: emitted.sites.into(),
        flow: emitted.flow,
        counters: Arc::new(generator.coverage.finish()),
    })
}

fn flag(value: bool) -> Flag {
    if value { Flag::Yes } else { Flag::No }
}

/// The register `distance` above `first`. A frame that overflows is refused at the end.
fn above(first: Reg, distance: usize) -> Reg {
    Reg(first.0.saturating_add(distance as u16))
}

impl<'a> Generator<'a> {
    #[inline]
    fn emit(&mut self, instruction: impl Instruction) {
        self.code.emit(instruction);
    }

    /// The lowest register that is not in use.
    fn first_free(&self) -> Reg {
        Reg(self.owners.len().try_into().unwrap_or(u16::MAX))
    }

    fn temps(&mut self, count: usize) -> Reg {
        let first = self.first_free();
        self.owners.resize(self.owners.len() + count, None);
        self.register_count = self.register_count.max(self.owners.len());
        first
    }

    fn temp(&mut self) -> Reg {
        self.temps(1)
    }

    /// Frees the registers that `body` allocates.
    fn with_temps<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let in_use = self.owners.len();
        let result = body(self);
        self.owners.truncate(in_use);
        result
    }

    fn owner(&self, register: Reg) -> Option<BindingId> {
        self.owners[usize::from(register.0)]
    }

    /// A register for partial results: `dst` itself, unless it holds a variable.
    fn scratch(&mut self, dst: Reg) -> Reg {
        if self.owner(dst).is_some() { self.temp() } else { dst }
    }

    /// A register that keeps the value of `src` while the code in `during` runs.
    fn stable(&mut self, src: Reg, during: Span) -> Reg {
        if !self.owner(src).is_some_and(|binding| self.analysis.is_assigned_in(binding, during)) {
            return src;
        }
        let dst = self.temp();
        self.copy(dst, src);
        dst
    }

    fn copy(&mut self, dst: Reg, src: Reg) {
        if dst != src {
            self.emit(op::Move { dst, src });
        }
    }

    /// Runs an instruction of the `LoadUndefined` family into a new temporary.
    fn load_temp(&mut self, opcode: Opcode) -> Reg {
        let dst = self.temp();
        self.code.emit_as(opcode, op::LoadUndefined { dst });
        dst
    }

    fn load_constant(&mut self, dst: Reg, constant: ConstantId) {
        self.emit(op::LoadConstant { dst, value: linked(constant) });
    }

    fn name_constant(&mut self, name: Name) -> ConstantId {
        self.constants.str(self.tree.text(name))
    }

    fn get_named(&mut self, dst: Reg, object: Reg, name: &'a str) {
        let name = self.constants.str(name);
        self.get_constant(dst, object, name);
    }

    fn get_constant(&mut self, dst: Reg, object: Reg, name: ConstantId) {
        let is_length =
            matches!(self.constants.text_of(name), crate::Text::Latin1(it) if **it == *b"length");
        let opcode = if is_length { Opcode::GetLength } else { Opcode::GetNamed };
        self.code.emit_as(opcode, op::GetNamed { dst, object, cache: Cache::default(), name });
    }

    /// Emits a branch of the `JumpIfTrue` family.
    fn jump_if(&mut self, opcode: Opcode, src: Reg, label: Label) {
        self.code.branch_as(opcode, true, label, |edge| op::JumpIfTrue { src, edge });
    }

    /// Jumps if whether `left` is the integer `right` equals `sense`.
    fn jump_if_int(&mut self, left: Reg, right: i32, sense: bool, label: Label) {
        let opcode = Opcode::JumpIfStrictEqInt;
        self.code.branch_as(opcode, sense, label, |edge| op::JumpIfEqInt { left, right, edge });
    }

    /// Emits `body`, to be skipped if the branch `opcode` is taken on `src`.
    fn unless(&mut self, opcode: Opcode, src: Reg, body: impl FnOnce(&mut Self)) {
        let skip = self.code.label();
        self.jump_if(opcode, src, skip);
        body(self);
        self.code.bind(skip);
    }

    /// What follows stays reachable, as it does in V8's coverage.
    fn throw_error(&mut self, error: ErrorType, message: &str) {
        let message = self.constants.text(message.into());
        self.emit(op::ThrowError { error, message });
    }

    fn create_closure(&mut self, dst: Reg, function: FunctionId) {
        self.cover_child(function);
        let function = linked(self.constants.add(Constant::Function(function)));
        self.emit(op::CreateClosure { dst, scope: self.heap_scope(), function });
    }

    fn site(&mut self, position: u32, subject: Span) {
        self.code.site(ByteOffset(position), byte_range(subject));
    }

    fn site_of(&mut self, subject: Span) {
        self.site(subject.start, subject);
    }

    /// The start of the next token from `position` on.
    fn token_after(&self, position: u32) -> u32 {
        trivia::skip(self.script.source.as_str(), position)
    }
}
