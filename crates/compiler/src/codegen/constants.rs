//! A function's constant pool.

use rustc_hash::FxHashMap;

use crate::Text;
use crate::bytecode::{Constant, ConstantId, Linked};

#[derive(Default)]
pub(super) struct Constants<'a> {
    list: Vec<Constant>,
    /// Spares most lookups of a name its conversion to `Text`.
    by_str: FxHashMap<&'a str, ConstantId>,
    by_text: FxHashMap<Text, ConstantId>,
    by_number_bits: FxHashMap<u64, ConstantId>,
}

pub(super) fn linked(id: ConstantId) -> Linked {
    Linked(id.0.into())
}

fn push(list: &mut Vec<Constant>, constant: Constant) -> ConstantId {
    list.push(constant);
    ConstantId(list.len() as u32 - 1)
}

impl<'a> Constants<'a> {
    pub fn add(&mut self, constant: Constant) -> ConstantId {
        push(&mut self.list, constant)
    }

    pub fn str(&mut self, text: &'a str) -> ConstantId {
        if let Some(&id) = self.by_str.get(text) {
            return id;
        }
        let id = self.text(text.into());
        self.by_str.insert(text, id);
        id
    }

    pub fn text(&mut self, text: Text) -> ConstantId {
        let entry = self.by_text.entry(text);
        *entry.or_insert_with_key(|text| push(&mut self.list, Constant::String(text.clone())))
    }

    pub fn number(&mut self, number: f64) -> ConstantId {
        let entry = self.by_number_bits.entry(number.to_bits());
        *entry.or_insert_with(|| push(&mut self.list, Constant::Number(number)))
    }

    pub fn text_of(&self, id: ConstantId) -> &Text {
        match &self.list[id.0 as usize] {
            Constant::String(text) => text,
            _ => unreachable!("the constant was added as a string"),
        }
    }

    pub fn finish(self) -> Box<[Constant]> {
        self.list.into()
    }
}
