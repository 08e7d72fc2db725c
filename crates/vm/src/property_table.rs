//! The properties of a shape, in order of creation.

use hashbrown::HashTable;
use isocov_heap::{Charge, Heap};

use crate::intern::spread;
use crate::layout::object::Slot;
use crate::{Attributes, PropertyKey};

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub key: PropertyKey,
    pub attributes: Attributes,
    pub slot: Slot,
    /// Kept here because the key of an entry that only dead shapes count may be gone.
    hash: u32,
}

/// A chain of shared shapes uses one table, and each sees the first `count` entries.
#[derive(Default)]
pub(crate) struct PropertyTable {
    entries: Vec<Option<Entry>>,
    /// Positions in `entries`, once there are too many to scan.
    index: HashTable<u32>,
    free_slots: Vec<Slot>,
    charge: Option<Charge>,
    removed: usize,
    /// How many keys are array indices.
    element_count: usize,
    /// What `grown_element_count` last gave, or less if that many have gone since.
    reported_element_count: usize,
}

const MOST_SCANNED: usize = 8;

impl PropertyTable {
    pub fn len(&self) -> usize {
        self.entries.len() - self.removed
    }

    pub fn at(&self, position: u32) -> Entry {
        self.entries[position as usize].expect("shared tables have no gaps")
    }

    pub fn entries(&self, count: u32) -> impl Iterator<Item = Entry> {
        self.entries.iter().take(count as usize).flatten().copied()
    }

    pub fn prefix(&self, count: u32) -> PropertyTable {
        let mut table =
            PropertyTable { entries: self.entries(count).map(Some).collect(), ..Self::default() };
        table.rebuild_index();
        table
    }

    #[inline]
    fn position(&self, key: PropertyKey) -> Option<usize> {
        let has_key = |entry: &Option<Entry>| entry.is_some_and(|entry| entry.key == key);
        if self.entries.len() <= MOST_SCANNED {
            return self.entries.iter().position(has_key);
        }
        let found = self
            .index
            .find(spread(key.hash()), |&position| has_key(&self.entries[position as usize]));
        found.map(|&position| position as usize)
    }

    #[inline]
    pub fn find(&self, key: PropertyKey, count: u32) -> Option<Entry> {
        self.entries[self.position(key).filter(|&position| position < count as usize)?]
    }

    pub fn push(&mut self, heap: &Heap, key: PropertyKey, attributes: Attributes, slot: Slot) {
        if self.entries.len() == self.entries.capacity() && self.entries.len() > MOST_SCANNED {
            self.charge = Some(heap.charge(2 * self.entries.len() * (size_of::<Entry>() + 8)));
        }
        self.entries.push(Some(Entry { key, attributes, slot, hash: key.hash() }));
        self.element_count += usize::from(key.as_index().is_some());
        if self.entries.len() == MOST_SCANNED + 1 {
            self.rebuild_index();
        } else if self.entries.len() > MOST_SCANNED {
            self.add_to_index(self.entries.len() - 1);
        }
    }

    fn add_to_index(&mut self, position: usize) {
        let hash_at =
            |position: &u32| spread(self.entries[*position as usize].map_or(0, |entry| entry.hash));
        self.index.insert_unique(hash_at(&(position as u32)), position as u32, hash_at);
    }

    fn rebuild_index(&mut self) {
        self.entries.retain(Option::is_some);
        self.removed = 0;
        self.index = HashTable::new();
        if self.entries.len() > MOST_SCANNED {
            self.index = HashTable::with_capacity(self.entries.len());
            (0..self.entries.len()).for_each(|position| self.add_to_index(position));
        }
    }

    pub fn remove(&mut self, key: PropertyKey) {
        let Some(position) = self.position(key) else { return };
        if let Ok(indexed) =
            self.index.find_entry(spread(key.hash()), |&it| it as usize == position)
        {
            indexed.remove();
        }
        self.free_slots.extend(self.entries[position].take().map(|entry| entry.slot));
        self.element_count -= usize::from(key.as_index().is_some());
        self.reported_element_count = self.reported_element_count.min(self.element_count);
        self.removed += 1;
        if self.removed > self.len() {
            self.rebuild_index();
        }
    }

    /// The number of keys that are array indices, each time that it has doubled.
    pub fn grown_element_count(&mut self) -> Option<usize> {
        (self.element_count >= 2 * self.reported_element_count).then(|| {
            self.reported_element_count = self.element_count;
            self.element_count
        })
    }

    pub fn reuse_slot(&mut self) -> Option<Slot> {
        self.free_slots.pop()
    }

    pub fn set_attributes(&mut self, key: PropertyKey, attributes: Attributes) {
        if let Some(Some(entry)) = self.position(key).map(|position| &mut self.entries[position]) {
            entry.attributes = attributes;
        }
    }

    /// Private names are not properties, and keep theirs.
    pub fn remove_attributes(&mut self, removed: Attributes) {
        let properties = self.entries.iter_mut().flatten().filter(|entry| !entry.key.is_private());
        properties.for_each(|entry| entry.attributes -= removed);
    }
}
