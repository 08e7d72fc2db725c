//! Runs of values on the heap: property storage, elements, and the rooted vector.

use std::marker::PhantomData;

use isocov_heap::{Field, Gc, Header, Heap, Layout, Space, Trace, Tracer, Word};

use super::{Immortal, Kind, identity, reference};
use crate::{Attributes, Value};

/// A fixed number of mutable values. It derefs to its fields.
#[repr(transparent)]
pub struct Values(Gc<Header>);

reference!(Values);
identity!(Values);

static EMPTY: Immortal<Header> = Immortal(Kind::Values.header(Layout::Leaf, 0));

impl Values {
    // SAFETY: a run of no values is only a header.
    pub const EMPTY: Values = Values(unsafe { EMPTY.as_cell() });

    /// `initial` and then holes, `capacity` in all. Use `Vm::check_room` first if that may be large.
    #[inline(always)]
    pub fn new(heap: &Heap, initial: &[Value], capacity: usize) -> Values {
        // SAFETY: a value is a word.
        unsafe { Values::from_words(heap, initial.as_ptr(), initial.len(), capacity) }
    }

    /// As `new`, from other fields.
    #[inline(always)]
    pub fn copied(heap: &Heap, initial: &[Field<Value>], capacity: usize) -> Values {
        // SAFETY: a field is a transparent wrapper of a value.
        unsafe { Values::from_words(heap, initial.as_ptr().cast(), initial.len(), capacity) }
    }

    /// # Safety
    ///
    /// `initial` must point at `count` words.
    #[inline(always)]
    unsafe fn from_words(
        heap: &Heap,
        initial: *const Value,
        count: usize,
        capacity: usize,
    ) -> Values {
        assert!(count <= capacity && capacity <= u32::MAX as usize);
        if capacity == 0 {
            return Values::EMPTY;
        }
        let header = Kind::Values.header(Layout::Words, capacity as u32);
        // SAFETY: every word is written.
        unsafe {
            let cell = heap.allocate::<Header>(Space::Young, header, capacity + 1);
            let first = cell.as_raw().add(1).cast::<Value>().as_ptr();
            if capacity <= 8 {
                for index in 0..capacity {
                    // Volatile, or this becomes a call to `memcpy` and one to `memset`.
                    let value = if index < count { *initial.add(index) } else { Value::HOLE };
                    first.add(index).write_volatile(value);
                }
            } else {
                first.copy_from_nonoverlapping(initial, count);
                (count..capacity).for_each(|index| first.add(index).write(Value::HOLE));
            }
            Values(cell)
        }
    }

    /// The same storage without its first values. `self` must not be used again, and at least one
    /// value must remain. Only an array's elements, to which nothing else refers, may be trimmed.
    pub(crate) fn trim_front(self, heap: &Heap, count: usize) -> Values {
        let remaining = self.len().saturating_sub(count);
        assert!(count > 0 && remaining > 0, "some values go and some remain");
        // SAFETY: as stated and checked.
        let trimmed = unsafe { heap.trim_front(self.0, count) };
        trimmed.aux.set(remaining as u32);
        Values(trimmed)
    }

    /// An array's elements after `count` new holes. `self` must not be used again.
    pub(crate) fn extend_front(self, heap: &Heap, count: usize) -> Values {
        let length = self.len() + count;
        // SAFETY: as stated, and the new words are written.
        if let Some(extended) = unsafe { heap.extend_front(self.0, count) } {
            extended.aux.set(length as u32);
            // SAFETY: as above.
            (1..=count)
                .for_each(|word| unsafe { extended.as_raw().add(word).cast().write(Value::HOLE) });
            return Values(extended);
        }
        let room = length / 2;
        let copy = Values::new(heap, &[], room + length);
        Field::copy(heap, &copy[room + count..], &self);
        copy.trim_front(heap, room)
    }

    /// The values, which must not be changed while the borrow lasts.
    #[inline(always)]
    pub(crate) fn as_slice(&self) -> &[Value] {
        // SAFETY: a field is a transparent wrapper of a value.
        unsafe { std::slice::from_raw_parts(self.as_ptr().cast(), self.len()) }
    }

    /// The attributes that all of an object's dense elements share.
    #[inline(always)]
    pub(crate) fn attributes(self) -> Attributes {
        match Kind::of(&self.0) {
            Kind::Values => Attributes::ALL,
            Kind::SealedValues => Attributes::WRITABLE | Attributes::ENUMERABLE,
            _ => Attributes::ENUMERABLE,
        }
    }

    #[inline(always)]
    pub(crate) fn is_unrestricted(self) -> bool {
        Kind::of(&self.0) == Kind::Values
    }

    pub(crate) fn restrict(self, freeze: bool) {
        let kind = if freeze { Kind::FrozenValues } else { Kind::SealedValues };
        if self != Values::EMPTY {
            self.0.kind.set(kind.max(Kind::of(&self.0)) as u8);
        }
    }

    /// As a value for a register. Programs never see it.
    pub(crate) fn to_internal(self) -> Value {
        Value::from_cell(self.0)
    }

    #[inline(always)]
    pub(crate) fn from_internal(value: Value) -> Option<Values> {
        // SAFETY: the kind says so.
        (value.kind()? == Kind::Values).then(|| Values(unsafe { value.cast() }))
    }
}

impl Default for Values {
    fn default() -> Self {
        Values::EMPTY
    }
}

impl std::ops::Deref for Values {
    type Target = [Field<Value>];

    #[inline(always)]
    fn deref(&self) -> &[Field<Value>] {
        // SAFETY: `aux` counts the fields that follow the header.
        unsafe {
            std::slice::from_raw_parts(
                self.0.as_raw().add(1).cast().as_ptr(),
                self.0.aux.get() as usize,
            )
        }
    }
}

/// A vector of references that the collector can see: its storage is in the heap.
///
/// Keep the vector itself in a local variable or in traced data.
pub struct RootedVec<T = Value> {
    storage: Values,
    length: usize,
    items: PhantomData<T>,
}

impl<T: Word> RootedVec<T> {
    pub const fn new() -> Self {
        RootedVec { storage: Values::EMPTY, length: 0, items: PhantomData }
    }

    pub fn with_capacity(heap: &Heap, capacity: usize) -> Self {
        RootedVec { storage: Values::new(heap, &[], capacity), ..Self::new() }
    }

    /// The iterator cannot collect, since the heap is borrowed.
    pub fn collect(heap: &Heap, items: impl IntoIterator<Item = T>) -> Self {
        let mut list = Self::new();
        list.extend(heap, items);
        list
    }

    #[inline(always)]
    fn fields(&self) -> &[Field<T>] {
        // SAFETY: `T` is a word. Holes are only ever overwritten, never read as a `T`.
        unsafe { std::slice::from_raw_parts(self.storage.as_ptr().cast(), self.storage.len()) }
    }

    #[inline(always)]
    pub fn push(&mut self, heap: &Heap, item: T) {
        if self.length == self.storage.len() {
            self.reserve(heap, 1);
        }
        self.fields()[self.length].set(heap, item);
        self.length += 1;
    }

    pub fn extend(&mut self, heap: &Heap, items: impl IntoIterator<Item = T>) {
        let items = items.into_iter();
        self.reserve(heap, items.size_hint().0);
        items.for_each(|item| self.push(heap, item));
    }

    #[inline(never)]
    pub fn reserve(&mut self, heap: &Heap, additional: usize) {
        let needed = self.length + additional;
        if needed > self.storage.len() {
            let capacity = needed.max(self.storage.len() * 2).max(4);
            self.storage = Values::copied(heap, &self.storage[..self.length], capacity);
        }
    }

    #[inline(always)]
    pub fn set(&mut self, heap: &Heap, index: usize, item: T) {
        self.fields()[..self.length][index].set(heap, item);
    }

    pub fn pop(&mut self, heap: &Heap) -> Option<T> {
        let last = *self.last()?;
        self.truncate(heap, self.length - 1);
        Some(last)
    }

    pub fn truncate(&mut self, heap: &Heap, length: usize) {
        let length = length.min(self.length);
        self.storage[length..self.length].iter().for_each(|field| field.set(heap, Value::HOLE));
        self.length = length;
    }
}

impl RootedVec<Value> {
    /// The items followed by holes.
    pub(crate) fn into_storage(self) -> Values {
        self.storage
    }
}

impl<T: Word> Default for RootedVec<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Word> std::ops::Deref for RootedVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `length` words are items, and changing one takes `&mut self`.
        unsafe { std::slice::from_raw_parts(self.storage.as_ptr().cast(), self.length) }
    }
}

impl<T: Word> IntoIterator for RootedVec<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    fn into_iter(self) -> IntoIter<T> {
        IntoIter { list: self, next: 0 }
    }
}

pub struct IntoIter<T> {
    list: RootedVec<T>,
    next: usize,
}

impl<T: Word> Iterator for IntoIter<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let item = *self.list.get(self.next)?;
        self.next += 1;
        Some(item)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.list.len() - self.next;
        (left, Some(left))
    }
}

impl<T> Trace for RootedVec<T> {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.storage.trace(tracer);
    }
}
