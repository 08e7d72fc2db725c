//! Feedback vectors.
//!
//! A vector is a function's bytecode, copied and linked: its counters and inline caches lie in the
//! instructions that use them. All closures of the function share it, and it dies with them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use isocov_compiler::bytecode::{Bytecode, Constant, ConstantId, Opcode, OperandKind};
use isocov_heap::{Charge, Field, Liveness, Trace, Tracer, Word, traced};
use rustc_hash::FxHashMap;

use crate::layout::boxed::Walkable;
use crate::script::Template;
use crate::shape::Shape;
use crate::switch::SwitchTable;
use crate::{Boxed, Closure, JsBigInt, JsResult, JsString, PropertyKey, Value, Vm};

pub(crate) type FeedbackVector = Boxed<FeedbackData>;

#[repr(C)]
pub(crate) struct FeedbackData {
    /// Since counts were last drained. Zero sends a call through the slow path.
    pub calls: Cell<u64>,
    pub code: Box<[Cell<u8>]>,
    pub register_count: u16,
    pub parameter_count: u16,
    /// Whether it is on the list of vectors with unreported counts.
    pub is_rooted: Cell<bool>,
    pub has_run: Cell<bool>,
    /// The first shape of what `new` last made with one of its closures as the target.
    pub instance_shape: Field<Option<Shape>>,
    pub template: Template,
    pub bytecode: Rc<Bytecode>,
    /// For each instruction, how many frames stopped inside it. See `FlowMap::solve`.
    pub departures: RefCell<FxHashMap<u32, i64>>,
    constants: Box<[LinkedConstant]>,
    _charge: Charge,
}

traced! {
    enum LinkedConstant {
        Value { value: Value },
        Function { template: Template },
        Switch { table: Box<SwitchTable> },
        /// Read from the bytecode when it is needed.
        Other,
    }
}

isocov_heap::untraced!(SwitchTable);

impl Trace for FeedbackData {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.template.trace(tracer);
        self.instance_shape.trace(tracer);
        self.constants.trace(tracer);
    }
}

fn link_constant(
    vm: &Vm,
    template: Template,
    constants: &[Constant],
    constant: &Constant,
) -> LinkedConstant {
    let string = |id: ConstantId| match &constants[id.0 as usize] {
        Constant::String(text) => vm.intern(text.into()),
        _ => panic!("a label names a string constant"),
    };
    let value = match constant {
        Constant::Number(number) => Value::number(*number),
        Constant::String(text) => vm.intern(text.into()).into(),
        Constant::BigInt(digits) => {
            JsBigInt::fixed(vm, digits.parse().expect("the compiler gives digits")).into()
        }
        Constant::Function(function) => {
            return LinkedConstant::Function { template: template.script.template(vm, *function) };
        }
        Constant::Switch(labels) => {
            return LinkedConstant::Switch {
                table: Box::new(SwitchTable::new(vm, labels, string)),
            };
        }
        _ => return LinkedConstant::Other,
    };
    LinkedConstant::Value { value }
}

/// The offset of an opcode's operand of one kind.
fn operand_offset(opcode: Opcode, kind: OperandKind) -> Option<usize> {
    opcode.operands().iter().find(|operand| operand.kind == kind).map(|operand| operand.offset)
}

impl Closure {
    /// Finds or makes the vector, compiling the function if need be.
    pub(crate) fn ensure_vector(self, vm: &Vm) -> JsResult<FeedbackVector> {
        let vector =
            self.template.vector().map_or_else(|| FeedbackData::link(vm, self.template), Ok)?;
        self.vector.set(vm, Some(vector));
        Ok(vector)
    }
}

impl FeedbackData {
    #[cold]
    fn link(vm: &Vm, template: Template) -> JsResult<FeedbackVector> {
        let bytecode = template.bytecode(vm)?;
        let link = |constant| link_constant(vm, template, &bytecode.constants, constant);
        let data = FeedbackData {
            calls: Cell::new(0),
            code: bytecode.code.iter().copied().map(Cell::new).collect(),
            register_count: bytecode.register_count,
            parameter_count: template.info().parameter_count,
            is_rooted: Cell::new(false),
            has_run: Cell::new(false),
            instance_shape: Field::default(),
            template,
            departures: RefCell::default(),
            constants: bytecode.constants.iter().map(link).collect(),
            _charge: vm.charge(bytecode.code.len()),
            bytecode,
        };
        for (pc, opcode) in data.bytecode.instructions() {
            let Some(at) = operand_offset(opcode, OperandKind::Linked).map(|offset| pc + offset)
            else {
                continue;
            };
            let word = match &data.constants[u64::from_ne_bytes(data.read(at)) as usize] {
                LinkedConstant::Value { value } => value.to_word(),
                LinkedConstant::Function { template } => template.to_word(),
                LinkedConstant::Switch { table } => (&raw const **table).expose_provenance(),
                LinkedConstant::Other => panic!("only values, functions and labels are linked"),
            };
            data.write(at, word.to_ne_bytes());
        }
        let vector = data.into_cell(vm);
        template.vector.set(Some(vector));
        Ok(vector)
    }

    pub fn read<const N: usize>(&self, at: usize) -> [u8; N] {
        self.code[at..].first_chunk().expect("the operand is in the code").each_ref().map(Cell::get)
    }

    pub fn write<const N: usize>(&self, at: usize, bytes: [u8; N]) {
        self.code[at..at + N].iter().zip(bytes).for_each(|(cell, byte)| cell.set(byte));
    }

    pub fn constant(&self, id: ConstantId) -> &Constant {
        &self.bytecode.constants[id.0 as usize]
    }

    #[inline]
    pub fn string(&self, id: ConstantId) -> JsString {
        match &self.constants[id.0 as usize] {
            LinkedConstant::Value { value } => value.as_string(),
            _ => None,
        }
        .expect("the constant is a string")
    }

    #[inline]
    pub fn key(&self, id: ConstantId) -> PropertyKey {
        PropertyKey::from_atom(self.string(id))
    }

    /// Unlinks dead vectors, and empties the inline caches that a full collection invalidates.
    pub fn sweep(liveness: &Liveness<'_>) {
        for vector in FeedbackData::all(liveness.heap()) {
            if liveness.is_live(vector) {
                vector.sweep_caches(liveness);
            } else {
                vector.template.vector.set(None);
            }
        }
    }

    fn sweep_caches(&self, liveness: &Liveness<'_>) {
        for (pc, compiled) in self.bytecode.instructions() {
            let Some(cache) = cache_offset(compiled).map(|offset| pc + offset) else { continue };
            let shape_at = cache + std::mem::offset_of!(isocov_compiler::bytecode::Cache, shape);
            let is_stale = match Opcode::ALL[usize::from(u16::from_ne_bytes(self.read(pc)))] {
                Opcode::GetMegamorphic | Opcode::SetMegamorphic => false,
                Opcode::GetInherited | Opcode::SetAdding => true,
                _ => !liveness.is_live_class(u32::from_ne_bytes(self.read(shape_at))),
            };
            if is_stale {
                self.write(pc, (compiled as u16).to_ne_bytes());
                self.write(shape_at, [0; 4]);
            }
        }
    }
}

pub(crate) fn cache_offset(opcode: Opcode) -> Option<usize> {
    operand_offset(opcode, OperandKind::Cache)
}
