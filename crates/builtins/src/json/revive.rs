//! `JSON.parse` with a reviver, which may see the source text of each primitive.

use std::ops::Range;

use isocov_vm::{
    Attributes, IntoKey, JsResult, JsString, Object, Property, PropertyKey, RootedVec, Value, Vm,
    atom,
};
use rustc_hash::FxHashMap;

/// What was parsed, and from where. Values are numbered in the order in which they end.
///
/// <https://tc39.es/ecma262/#sec-json-parse-record>
#[derive(Default)]
pub(super) struct Records {
    values: RootedVec,
    spans: Vec<Range<usize>>,
    /// A value's number, by the start of its container and its key there.
    members: FxHashMap<(usize, PropertyKey), usize>,
    /// Keeps the keys of `members` alive. Keys never move.
    keys: RootedVec<PropertyKey>,
}

impl Records {
    pub fn note_value(&mut self, vm: &Vm, value: Value, span: Range<usize>) {
        self.values.push(vm, value);
        self.spans.push(span);
    }

    /// Says where the latest value belongs.
    pub fn note_member(&mut self, vm: &Vm, container: usize, key: PropertyKey) {
        self.keys.push(vm, key);
        self.members.insert((container, key), self.spans.len() - 1);
    }
}

pub(super) fn parse(vm: &mut Vm, text: JsString, function: Object) -> JsResult<Value> {
    let mut records = Records::default();
    let value = super::parser::parse(vm, text, Some(&mut records))?;
    let root = Object::new(vm);
    root.init(vm, atom::EMPTY, value);
    let last = records.spans.len() - 1;
    Reviver { text, function, records }.revive(vm, root, atom::EMPTY, Some(last))
}

struct Reviver {
    text: JsString,
    function: Object,
    records: Records,
}

impl Reviver {
    /// <https://tc39.es/ecma262/#sec-internalizejsonproperty>
    fn revive(
        &self,
        vm: &mut Vm,
        holder: Object,
        key: PropertyKey,
        record: Option<usize>,
    ) -> JsResult<Value> {
        vm.check_stack()?;
        let value = holder.get(vm, key)?;
        let unchanged = record.filter(|&record| self.records.values[record].same_value(vm, value));
        let span = unchanged.map(|record| self.records.spans[record].clone());
        let context = Object::new(vm);
        match (value.as_object(), span) {
            (Some(array), span) if value.is_array(vm)? => {
                for index in 0..array.length_of_array_like(vm)? {
                    self.revive_member(vm, array, index.into_key(vm), span.as_ref())?;
                }
            }
            (Some(object), span) => {
                for name in object.enumerable_names(vm)? {
                    let key = name.to_property_key(vm)?;
                    self.revive_member(vm, object, key, span.as_ref())?;
                }
            }
            (None, Some(span)) => context.init(vm, atom::SOURCE, self.text.slice(vm, span)),
            (None, None) => {}
        }
        vm.call(self.function, holder, &[key.to_value(vm), value, context.into()])
    }

    fn revive_member(
        &self,
        vm: &mut Vm,
        holder: Object,
        key: PropertyKey,
        span: Option<&Range<usize>>,
    ) -> JsResult<()> {
        let record = span.and_then(|span| self.records.members.get(&(span.start, key)).copied());
        match self.revive(vm, holder, key, record)?.defined() {
            Some(value) => {
                holder.define_own_property(vm, key, Property::data(value, Attributes::ALL))?
            }
            None => holder.try_delete(vm, key)?,
        };
        vm.poll()
    }
}
