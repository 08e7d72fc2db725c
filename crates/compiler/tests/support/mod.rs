//! Compiles whole scripts, and checks what the VM takes on trust.

use isocov_compiler::bytecode::{Bytecode, Opcode, OperandKind};
use isocov_compiler::{CompileError, FlowStep, FunctionId, Unit};

/// The verified bytecode of every function.
pub fn compile_all(unit: &Unit) -> Result<Vec<Bytecode>, CompileError> {
    let ids = (0..unit.script().functions.len() as u32).map(FunctionId);
    ids.map(|id| unit.compile(id).inspect(verify)).collect()
}

fn verify(bytecode: &Bytecode) {
    let mut opcodes = vec![None; bytecode.code.len()];
    bytecode.instructions().for_each(|(pc, opcode)| opcodes[pc] = Some(opcode));
    let mut counters = Vec::new();
    for (pc, opcode) in bytecode.instructions() {
        for layout in opcode.operands() {
            if matches!(layout.kind, OperandKind::Edge | OperandKind::Counter) {
                counters.push((pc + opcode.size() - size_of::<u64>()) as u32);
            }
            let Some(value) = bytecode.operand(pc, layout).map(|it| it as usize) else { continue };
            let is_valid = match layout.kind {
                OperandKind::Reg if layout.name == "live" => {
                    value <= usize::from(bytecode.register_count)
                }
                OperandKind::Reg => value < usize::from(bytecode.register_count),
                OperandKind::ConstantId | OperandKind::Linked => value < bytecode.constants.len(),
                OperandKind::Target => value > pc && opcodes[value].is_some(),
                OperandKind::Edge => opcodes[value].is_some_and(|it| it != Opcode::Catch),
                _ => true,
            };
            assert!(is_valid, "bad `{}` at {pc} in\n{bytecode}", layout.name);
        }
        assert!(opcode != Opcode::CollectArguments || pc == 0);
    }

    use Opcode::{Loop, Rethrow, Return, ReturnUndefined, Throw};
    let last = opcodes.iter().flatten().last();
    assert!(matches!(last, Some(Return | ReturnUndefined | Throw | Rethrow | Loop)), "{bytecode}");
    assert!(bytecode.handlers.iter().all(|it| opcodes[it.target as usize] == Some(Opcode::Catch)));
    assert!(bytecode.sites.is_sorted_by(|a, b| a.pc < b.pc));
    verify_flow(bytecode, counters);
}

/// The flow must know every counter, and reach each label before it passes it.
fn verify_flow(bytecode: &Bytecode, counters: Vec<u32>) {
    let flow = &bytecode.flow;
    let mut known: Vec<_> = flow.counters().collect();
    known.sort_unstable();
    known.dedup();
    assert_eq!(known, counters, "{bytecode}");
    assert!(flow.steps.is_sorted_by_key(|(pc, _)| *pc));

    let mut is_passed = vec![false; flow.label_count as usize];
    for (_, step) in &flow.steps {
        match *step {
            FlowStep::Label(label) => is_passed[label.0 as usize] = true,
            FlowStep::Jump(target) | FlowStep::Branch { target, .. } => {
                assert!(!is_passed[target.0 as usize]);
            }
            _ => {}
        }
    }
    assert!(is_passed.iter().all(|it| *it));
}
