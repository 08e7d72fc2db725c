//! The hash table of maps and sets: it keeps insertion order, and may change while it is iterated.
//!
//! One run of values holds the buckets and then the entries. An entry is a link to the next one in
//! its bucket, a key and, in a map, a value. A link is an entry's offset, or a hole at the end of a
//! chain. A removed entry has a hole for its key until the table is rebuilt.

use std::cell::Cell;
use std::hash::BuildHasher;

use isocov_vm::{Boxed, Field, JsResult, Value, Values, Vm, traced};
use rustc_hash::FxBuildHasher;

const LEAST_CAPACITY: usize = 4;
const MOST_CAPACITY: usize = 1 << 26;

const LINK: usize = 0;
const KEY: usize = 1;

/// A key in the one form that all equal keys share, unless it is a string or a BigInt.
///
/// <https://tc39.es/ecma262/#sec-canonicalizekeyedcollectionkey>
#[inline(always)]
pub(super) fn canonical(key: Value) -> Value {
    match key.as_number() {
        // Adding zero turns -0 into +0.
        Some(number) if key.as_int().is_none() => Value::number(number + 0.0),
        _ => key,
    }
}

/// `None` for an object that has never been a key.
#[inline(always)]
fn existing_hash(vm: &Vm, key: Value) -> Option<u32> {
    if let Some(whole) = key.as_int() {
        Some(whole.cast_unsigned())
    } else if let Some(string) = key.as_string() {
        Some(string.hash(vm))
    } else if let Some(object) = key.as_object() {
        object.existing_hash()
    } else {
        Some(hash_of_rare(key))
    }
}

#[inline(never)]
fn hash_of_rare(key: Value) -> u32 {
    match (key.as_number(), key.as_symbol(), key.as_bigint()) {
        (Some(number), ..) => FxBuildHasher.hash_one(number.to_bits()) as u32,
        (_, Some(symbol), _) => symbol.hash(),
        (.., Some(bigint)) => FxBuildHasher.hash_one(&*bigint) as u32,
        _ => key.to_boolean().into(),
    }
}

#[inline(always)]
pub(crate) fn hash_of(vm: &Vm, key: Value) -> u32 {
    existing_hash(vm, key)
        .or_else(|| Some(key.as_object()?.hash(vm)))
        .expect("only objects can lack a hash")
}

/// Spreads hashes over `0..count`.
#[inline(always)]
pub(crate) fn bucket_of(hash: u32, count: usize) -> usize {
    ((u64::from(hash.wrapping_mul(0x9E37_79B9)) * count as u64) >> 32) as usize
}

traced! {
    /// One arrangement of a table's entries. Cursors that knew it learn here what became of it.
    #[derive(Default)]
    struct Era {
        /// Its storage and the offset of its first entry, once it is over.
        slots: Field<Values>,
        first_entry: Cell<u32>,
        next: Field<Option<Boxed<Era>>>,
    }
}

traced! {
    pub struct Table {
        slots: Field<Values>,
        /// The number of buckets and of entries, and so the offset of the first entry.
        capacity: Cell<u32>,
        /// The offsets of the entries that may be live. Removing the oldest entry moves `start`.
        start: Cell<u32>,
        end: Cell<u32>,
        count: Cell<u32>,
        /// The slots per entry. The last is the value, which in a set is the key.
        width: u8,
        /// Made for the first cursor.
        era: Field<Option<Boxed<Era>>>,
    }
}

impl Table {
    pub(super) fn new(has_values: bool) -> Table {
        Table {
            slots: Field::default(),
            capacity: Cell::new(0),
            start: Cell::new(0),
            end: Cell::new(0),
            count: Cell::new(0),
            width: 2 + u8::from(has_values),
            era: Field::default(),
        }
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.count.get() as usize
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.width.into()
    }

    /// The offsets of the link that leads to a canonical key's entry, and of that entry.
    #[inline(always)]
    fn locate(&self, vm: &Vm, key: Value, hash: u32) -> Option<(usize, usize)> {
        let slots = self.slots.get();
        let (string, bigint) = (key.as_string(), key.as_bigint());
        let mut link = bucket_of(hash, self.capacity.get() as usize);
        loop {
            let entry = slots.get(link)?.get().as_int()? as usize;
            let found = slots[entry + KEY].get();
            if found == key
                || string
                    .zip(found.as_string())
                    .is_some_and(|(key, found)| found.hash(vm) == hash && found.equals(vm, key))
                || (bigint.is_some() && key.strict_equals(vm, found))
            {
                return Some((link, entry));
            }
            link = entry + LINK;
        }
    }

    #[inline(always)]
    fn find(&self, vm: &Vm, key: Value) -> Option<(usize, usize)> {
        let key = canonical(key);
        self.locate(vm, key, existing_hash(vm, key)?)
    }

    #[inline]
    pub fn get(&self, vm: &Vm, key: Value) -> Option<Value> {
        let (_, entry) = self.find(vm, key)?;
        Some(self.slots.get()[entry + self.width() - 1].get())
    }

    #[inline]
    pub fn has(&self, vm: &Vm, key: Value) -> bool {
        self.find(vm, key).is_some()
    }

    /// Adds an entry, or changes its value. A set ignores the value.
    #[inline]
    pub fn insert(&self, vm: &Vm, key: Value, value: Value) -> JsResult<()> {
        let key = canonical(key);
        let hash = hash_of(vm, key);
        match self.locate(vm, key, hash) {
            Some((_, entry)) if self.width() > KEY + 1 => {
                self.slots.get()[entry + KEY + 1].set(vm, value)
            }
            Some(_) => {}
            None => {
                if self.end.get() as usize == self.slots.get().len() {
                    self.make_room(vm)?;
                }
                self.append(vm, key, hash, value);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn append(&self, vm: &Vm, key: Value, hash: u32, value: Value) {
        let (slots, offset) = (self.slots.get(), self.end.get() as usize);
        let bucket = &slots[bucket_of(hash, self.capacity.get() as usize)];
        let entry = &slots[offset..offset + self.width()];
        entry[LINK].set(vm, bucket.get());
        entry[KEY].set(vm, key);
        if let Some(field) = entry.get(KEY + 1) {
            field.set(vm, value);
        }
        bucket.set(vm, Value::int(offset as i32));
        self.end.set((offset + entry.len()) as u32);
        self.count.update(|count| count + 1);
    }

    #[cold]
    fn make_room(&self, vm: &Vm) -> JsResult<()> {
        let capacity = (self.size() * 2).next_power_of_two().max(LEAST_CAPACITY);
        if capacity > MOST_CAPACITY {
            return Err(vm.range_error("Collection maximum size exceeded"));
        }
        vm.check_room(capacity * (1 + self.width()) * size_of::<Value>())?;
        self.rebuild(vm, capacity);
        Ok(())
    }

    fn rebuild(&self, vm: &Vm, capacity: usize) {
        let (old, live) = (self.slots.get(), self.start.get() as usize..self.end.get() as usize);
        self.restart(vm, old, capacity);
        for entry in old[live].chunks_exact(self.width()) {
            if let Some(key) = entry[KEY].get().present() {
                self.append(vm, key, hash_of(vm, key), entry[entry.len() - 1].get());
            }
        }
    }

    /// Begins an era with empty storage, into which the live entries of `carried` are about to move.
    fn restart(&self, vm: &Vm, carried: Values, capacity: usize) {
        if let Some(era) = self.era.get() {
            era.slots.set(vm, carried);
            era.first_entry.set(self.capacity.get());
            self.era.set(vm, Some(Boxed::new(vm, Era::default())));
            era.next.set(vm, self.era.get());
        }
        self.slots.set(vm, Values::new(vm, &[], capacity * (1 + self.width())));
        [&self.capacity, &self.start, &self.end]
            .iter()
            .for_each(|offset| offset.set(capacity as u32));
        self.count.set(0);
    }

    pub fn remove(&self, vm: &Vm, key: Value) -> bool {
        let Some((link, entry)) = self.find(vm, key) else { return false };
        let slots = self.slots.get();
        slots[link].set(vm, slots[entry + LINK].get());
        slots[entry + KEY..entry + self.width()]
            .iter()
            .for_each(|field| field.set(vm, Value::HOLE));
        self.count.update(|count| count - 1);
        while self.start.get() < self.end.get()
            && slots[self.start.get() as usize + KEY].get().is_hole()
        {
            self.start.update(|start| start + u32::from(self.width));
        }
        let capacity = self.capacity.get() as usize;
        if capacity > 16 * LEAST_CAPACITY && self.size() < capacity / 8 {
            self.rebuild(vm, capacity / 4);
        }
        true
    }

    pub fn clear(&self, vm: &Vm) {
        self.restart(vm, Values::EMPTY, 0);
    }

    /// A table with the same entries.
    pub(super) fn copy(&self, vm: &Vm) -> Table {
        let slots = self.slots.get();
        Table {
            slots: Field::new(Values::copied(vm, &slots, slots.len())),
            capacity: self.capacity.clone(),
            start: self.start.clone(),
            end: self.end.clone(),
            count: self.count.clone(),
            width: self.width,
            era: Field::default(),
        }
    }

    /// A cursor before the first entry.
    pub fn cursor(&self, vm: &Vm) -> Cursor {
        let era = self.era.get().unwrap_or_else(|| Boxed::new(vm, Era::default()));
        self.era.set(vm, Some(era));
        Cursor { era: Field::new(era), offset: self.start.clone() }
    }

    /// The next key and value. Entries that were added since the last step are seen too.
    #[inline]
    pub fn next(&self, vm: &Vm, cursor: &Cursor) -> Option<(Value, Value)> {
        if cursor.era.get().next.get().is_some() {
            self.catch_up(vm, cursor);
        }
        let slots = self.slots.get();
        let mut offset = cursor.offset.get().max(self.start.get()) as usize;
        while offset < self.end.get() as usize {
            let key = slots[offset + KEY].get();
            offset += self.width();
            if !key.is_hole() {
                cursor.offset.set(offset as u32);
                return Some((key, slots[offset - 1].get()));
            }
        }
        None
    }

    /// Moves a cursor to the present era, past as many entries as it had passed and were carried over.
    #[cold]
    fn catch_up(&self, vm: &Vm, cursor: &Cursor) {
        let mut era = cursor.era.get();
        let mut passed = cursor.offset.get() - era.first_entry.get();
        while let Some(next) = era.next.get() {
            let slots = era.slots.get();
            let entries = slots
                .get(era.first_entry.get() as usize..)
                .unwrap_or_default()
                .chunks_exact(self.width());
            let carried = entries
                .take(passed as usize / self.width())
                .filter(|entry| !entry[KEY].get().is_hole());
            passed = (carried.count() * self.width()) as u32;
            era = next;
        }
        cursor.era.set(vm, era);
        cursor.offset.set(self.capacity.get() + passed);
    }

    /// The keys and values in order. A set's values are its keys.
    pub fn entries<'a>(&'a self, vm: &'a Vm) -> impl Iterator<Item = (Value, Value)> + 'a {
        let cursor = self.cursor(vm);
        std::iter::from_fn(move || self.next(vm, &cursor))
    }
}

traced! {
    /// A position in one [`Table`].
    pub struct Cursor {
        era: Field<Boxed<Era>>,
        offset: Cell<u32>,
    }
}

impl Clone for Cursor {
    fn clone(&self) -> Self {
        Cursor { era: Field::new(self.era.get()), offset: self.offset.clone() }
    }
}
