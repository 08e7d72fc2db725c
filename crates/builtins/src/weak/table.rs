//! A hash table whose entries go when their keys do.

use std::cell::Cell;

use isocov_vm::{Field, Value, Vm, WeakEntries, WeakEntry, traced};

use crate::collection::table::{bucket_of, hash_of};

const LEAST_CAPACITY: usize = 4;

traced! {
    /// It probes linearly, and an entry that the collector has cleared is a tombstone.
    #[derive(Default)]
    pub struct WeakTable {
        entries: Field<Option<WeakEntries>>,
        /// How many entries are not vacant. It stays below their number, so that probing ends.
        used: Cell<usize>,
    }
}

impl WeakTable {
    /// The position and value of a key, or else the first free position on its way.
    #[inline]
    fn probe(entries: WeakEntries, wanted: Value, hash: u32) -> Result<(usize, Value), usize> {
        let (mut index, mut free) = (bucket_of(hash, entries.count()), None);
        loop {
            match entries.get(index) {
                WeakEntry::Live { key, value } if key == wanted => return Ok((index, value)),
                WeakEntry::Live { .. } => {}
                WeakEntry::Cleared => free = free.or(Some(index)),
                WeakEntry::Vacant => return Err(free.unwrap_or(index)),
            }
            index = (index + 1) & (entries.count() - 1);
        }
    }

    #[inline]
    fn find(&self, key: Value) -> Option<(usize, Value)> {
        let hash = key
            .as_object()
            .map_or_else(|| Some(key.as_symbol()?.hash()), |object| object.existing_hash())?;
        WeakTable::probe(self.entries.get()?, key, hash).ok()
    }

    #[inline]
    pub fn get(&self, key: Value) -> Option<Value> {
        Some(self.find(key)?.1)
    }

    /// The key must be one that can be held weakly.
    pub(super) fn insert(&self, vm: &Vm, key: Value, value: Value) {
        let roomy = self.entries.get().filter(|entries| self.used.get() < entries.count() / 4 * 3);
        let entries = roomy.unwrap_or_else(|| self.rebuild(vm));
        let (Ok((index, _)) | Err(index)) = WeakTable::probe(entries, key, hash_of(vm, key));
        self.used
            .update(|used| used + usize::from(matches!(entries.get(index), WeakEntry::Vacant)));
        entries.set(vm, index, key, value);
    }

    #[cold]
    fn rebuild(&self, vm: &Vm) -> WeakEntries {
        let live = self.entries();
        let capacity = (self.entries().count() * 2).next_power_of_two().max(LEAST_CAPACITY);
        let entries = WeakEntries::new(vm, capacity);
        self.entries.set(vm, Some(entries));
        self.used.set(0);
        live.for_each(|(key, value)| self.insert(vm, key, value));
        entries
    }

    pub(super) fn remove(&self, vm: &Vm, key: Value) -> Option<Value> {
        let (index, value) = self.find(key)?;
        self.entries.get()?.clear(vm, index);
        Some(value)
    }

    /// The entries that the collector has not yet found dead, in no particular order.
    pub fn entries(&self) -> impl Iterator<Item = (Value, Value)> + use<> {
        let entries = self.entries.get();
        (0..entries.map_or(0, WeakEntries::count)).filter_map(move |index| {
            match entries?.get(index) {
                WeakEntry::Live { key, value } => Some((key, value)),
                WeakEntry::Vacant | WeakEntry::Cleared => None,
            }
        })
    }
}
