//! The disassembler.

use std::fmt::{Display, Formatter, Result};

use super::op::OperandLayout;
use super::{Bytecode, CaseLabel, Constant, ConstantId, OperandKind};

impl Bytecode {
    /// An operand of the instruction at `pc` as a number: for a jump, the offset of its target.
    /// Counters and caches have none.
    pub fn operand(&self, pc: usize, layout: &OperandLayout) -> Option<i64> {
        let bytes = &self.code[pc + layout.offset..];
        Some(match layout.kind {
            OperandKind::Reg | OperandKind::U16 => u16::from_ne_bytes(*bytes.first_chunk()?).into(),
            OperandKind::U32 | OperandKind::ConstantId => {
                u32::from_ne_bytes(*bytes.first_chunk()?).into()
            }
            OperandKind::I32 => i32::from_ne_bytes(*bytes.first_chunk()?).into(),
            OperandKind::Linked => i64::from_ne_bytes(*bytes.first_chunk()?),
            OperandKind::Target | OperandKind::Edge => {
                pc as i64 + i64::from(i32::from_ne_bytes(*bytes.first_chunk()?))
            }
            OperandKind::Counter | OperandKind::Cache => return None,
        })
    }

    fn describe(&self, id: ConstantId) -> String {
        let list = |items: Vec<String>| format!("[{}]", items.join(", "));
        let names = |ids: &[ConstantId]| list(ids.iter().map(|id| self.describe(*id)).collect());
        match &self.constants[id.0 as usize] {
            Constant::Number(number) => format!("{number:?}"),
            Constant::String(text) => format!("{:?}", text.to_string()),
            Constant::BigInt(digits) => format!("{digits}n"),
            Constant::Function(function) => format!("function#{}", function.0),
            Constant::Keys(keys) => names(keys),
            Constant::Switch(labels) => list(
                labels
                    .iter()
                    .map(|label| match label {
                        CaseLabel::Int(value) => value.to_string(),
                        CaseLabel::String(id) => self.describe(*id),
                    })
                    .collect(),
            ),
            Constant::Template(parts) => {
                list(parts.iter().map(|it| format!("`{}`", it.raw)).collect())
            }
            Constant::Globals(it) => {
                let kinds = ["var", "function", "hoisted", "let", "const"];
                let groups =
                    kinds.iter().zip([&it.vars, &it.functions, &it.hoisted, &it.lets, &it.consts]);
                let groups = groups.filter(|(_, ids)| !ids.is_empty());
                list(groups.map(|(kind, ids)| format!("{kind} {}", names(ids))).collect())
            }
            Constant::ParameterSlots(slots) => format!("{slots:?}"),
            Constant::EvalSite(site) => format!("({site:?})"),
        }
    }
}

impl Display for Bytecode {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for (pc, opcode) in self.instructions() {
            write!(f, "{pc:<4} {opcode:?}")?;
            for layout in opcode.operands() {
                let Some(value) = self.operand(pc, layout) else { continue };
                match layout.kind {
                    OperandKind::Reg => write!(f, " r{value}"),
                    OperandKind::ConstantId | OperandKind::Linked => {
                        write!(f, " {}", self.describe(ConstantId(value as u32)))
                    }
                    OperandKind::Target | OperandKind::Edge => write!(f, " -> {value}"),
                    _ => write!(f, " {}={value}", layout.name),
                }?;
            }
            writeln!(f)?;
        }
        self.handlers
            .iter()
            .try_for_each(|it| writeln!(f, "catch {}..{} -> {}", it.start, it.end, it.target))
    }
}
