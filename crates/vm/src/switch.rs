//! The labels of a `switch`, arranged for lookup.

use hashbrown::HashTable;
use isocov_compiler::bytecode::{CaseLabel, ConstantId};
use rustc_hash::FxHashMap;

use crate::intern::spread;
use crate::{JsString, Value, Vm};

/// Integer labels that span no more than this get a directly indexed table.
const WIDEST_SPAN: i64 = 2048;

/// Its strings are constants of the same function, which keeps them alive.
pub(crate) struct SwitchTable {
    lowest: i32,
    dense: Box<[u16]>,
    sparse: FxHashMap<i32, u16>,
    strings: HashTable<(JsString, u16)>,
    /// The number of labels, which stands for "none of them".
    default: u16,
}

impl SwitchTable {
    pub fn new(vm: &Vm, labels: &[CaseLabel], string: impl Fn(ConstantId) -> JsString) -> Self {
        let default = labels.len() as u16;
        let mut table = SwitchTable {
            lowest: 0,
            dense: [].into(),
            sparse: FxHashMap::default(),
            strings: HashTable::new(),
            default,
        };
        for (label, case) in labels.iter().zip(0..) {
            match *label {
                CaseLabel::Int(number) => _ = table.sparse.entry(number).or_insert(case),
                CaseLabel::String(id) if table.find_slowly(vm, string(id).into()) == default => {
                    table.strings.insert_unique(
                        spread(string(id).hash(vm)),
                        (string(id), case),
                        |it| spread(it.0.hash(vm)),
                    );
                }
                CaseLabel::String(_) => {}
            }
        }
        let bounds = table.sparse.keys().copied().min().zip(table.sparse.keys().copied().max());
        if let Some((lowest, highest)) =
            bounds.filter(|&(lowest, highest)| i64::from(highest) - i64::from(lowest) < WIDEST_SPAN)
        {
            table.lowest = lowest;
            table.dense = (lowest..=highest)
                .map(|number| table.sparse.get(&number).copied().unwrap_or(default))
                .collect();
            table.sparse = FxHashMap::default();
        }
        table
    }

    #[inline(always)]
    fn find_dense(&self, number: i32) -> u16 {
        self.dense
            .get(number.wrapping_sub(self.lowest) as u32 as usize)
            .copied()
            .unwrap_or(self.default)
    }

    /// The position of the first label that strictly equals the value, or the number of labels.
    #[inline(always)]
    pub fn find(&self, vm: &Vm, value: Value) -> u16 {
        match value.as_int() {
            Some(number) if !self.dense.is_empty() => self.find_dense(number),
            _ => self.find_slowly(vm, value),
        }
    }

    #[inline(never)]
    fn find_slowly(&self, vm: &Vm, value: Value) -> u16 {
        if let Some(string) = value.as_string() {
            let found =
                self.strings.find(spread(string.hash(vm)), |(label, _)| label.equals(vm, string));
            return found.map_or(self.default, |(_, case)| *case);
        }
        // Adding zero turns -0 into 0.
        let number = value.as_number().and_then(|number| Value::number(number + 0.0).as_int());
        number.map_or(self.default, |number| {
            self.sparse.get(&number).copied().unwrap_or_else(|| self.find_dense(number))
        })
    }
}
