//! Global handles: how Rust data outside the heap keeps a cell alive.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use crate::{Heap, Word};

type Released = Arc<Mutex<Vec<u32>>>;

/// A root that lasts until it is dropped.
pub struct Global<T> {
    index: u32,
    released: Released,
    target: PhantomData<fn() -> T>,
}

impl<T: Word> Global<T> {
    pub fn new(heap: &Heap, value: T) -> Self {
        let mut handles = heap.handles.borrow_mut();
        if handles.free.is_empty() {
            handles.reclaim();
        }
        let index = handles.free.pop().unwrap_or_else(|| {
            handles.slots.push(Slot::default());
            handles.slots.len() as u32 - 1
        });
        let slot = &mut handles.slots[index as usize];
        slot.word = value.to_word();
        if heap.is_young(slot.word) && !std::mem::replace(&mut slot.listed_young, true) {
            handles.young.push(index);
        }
        Global { index, released: handles.released.clone(), target: PhantomData }
    }

    pub fn get(&self, heap: &Heap) -> T {
        let handles = heap.handles.borrow();
        assert!(Arc::ptr_eq(&self.released, &handles.released), "a handle belongs to one heap");
        // SAFETY: the slot was filled from a `T`, and the collector keeps it current.
        unsafe { std::mem::transmute_copy(&handles.slots[self.index as usize].word) }
    }
}

impl<T> Drop for Global<T> {
    fn drop(&mut self) {
        self.released.lock().expect("no holder of this lock panics").push(self.index);
    }
}

#[derive(Default)]
pub(crate) struct Slot {
    pub word: usize,
    pub listed_young: bool,
}

#[derive(Default)]
pub(crate) struct Handles {
    pub slots: Vec<Slot>,
    /// The slots that may point into the nursery: all that a scavenge needs to see.
    pub young: Vec<u32>,
    free: Vec<u32>,
    released: Released,
}

impl Handles {
    pub fn reclaim(&mut self) {
        for index in self.released.lock().expect("no holder of this lock panics").drain(..) {
            self.slots[index as usize].word = 0;
            self.free.push(index);
        }
    }
}
