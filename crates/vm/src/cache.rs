//! Finding handlers for property accesses, and the caches that all sites share.

use std::cell::RefCell;

use isocov_heap::{Field, Word};
use rustc_hash::FxHashMap;

use crate::layout::Kind;
use crate::layout::handler::{Assumption, AssumptionData, Handler, Stub};
use crate::layout::object::{Accessor, Slot};
use crate::object::methods::Lookup;
use crate::shape::{Flags, Shape};
use crate::{Attributes, Boxed, Object, PropertyKey, Value, Vm, atom};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    Load,
    Set,
    Define,
}

/// A key and an access, as the stub cache files them. A megamorphic site holds one ready made.
#[derive(Clone, Copy)]
pub(crate) struct Selector {
    pub word: u64,
    pub hash: u32,
}

impl Selector {
    #[inline(always)]
    pub fn new(key: PropertyKey, access: Access) -> Self {
        // Only names and symbols are ever filed, and their addresses leave the low bits free.
        Selector { word: key.to_word() as u64 | access as u64, hash: key.hash() ^ access as u32 }
    }
}

const STUBS: usize = 1 << 14;

pub(crate) struct Caches {
    /// The megamorphic stub cache.
    stubs: Box<[Stub; STUBS]>,
    /// The per-shape handler cache, filed by key so that a prototype can revoke its entries.
    assumptions: RefCell<FxHashMap<PropertyKey, ByShape>>,
}

type ByShape = FxHashMap<(u32, Access), Assumption>;

impl Caches {
    pub fn new() -> Self {
        Caches { stubs: Stub::table(), assumptions: RefCell::default() }
    }

    /// Comes with each full collection, after which shapes and keys may reuse addresses.
    pub fn clear(&mut self) {
        *self = Caches::new();
    }

    pub fn invalidate(&self, vm: &Vm, key: PropertyKey) {
        if let Some(revoked) = self.assumptions.borrow_mut().remove(&key) {
            revoked.values().for_each(|assumption| assumption.value.set(vm, Value::HOLE));
        }
    }

    pub fn invalidate_all(&self, vm: &Vm) {
        for revoked in self.assumptions.take().values() {
            revoked.values().for_each(|assumption| assumption.value.set(vm, Value::HOLE));
        }
    }

    #[inline(always)]
    fn stub(&self, shape: u32, selector: Selector) -> &Stub {
        &self.stubs[shape.wrapping_add(selector.hash) as usize % STUBS]
    }

    #[inline(always)]
    pub fn probe(&self, vm: &Vm, shape: u32, selector: Selector) -> Option<Handler> {
        let stub = self.stub(shape, selector);
        (stub.selector.get() == selector.word && stub.shape.get() == shape)
            .then(|| stub.handler.get().unpack(vm))
    }

    fn file(&self, vm: &Vm, shape: Shape, selector: Selector, handler: Handler) {
        if let Some(packed) = handler.pack(vm) {
            let stub = self.stub(shape.id(vm), selector);
            stub.selector.set(selector.word);
            stub.shape.set(shape.id(vm));
            stub.handler.set(packed);
        }
    }

    #[inline(always)]
    pub fn try_load(&self, vm: &Vm, object: Object, key: PropertyKey) -> Option<Value> {
        self.probe(vm, object.shape_id(), Selector::new(key, Access::Load))?.load(object)
    }

    /// Does the assignment if that runs no code and is not refused.
    #[inline]
    pub fn try_set(&self, vm: &Vm, object: Object, key: PropertyKey, value: Value) -> bool {
        self.try_store(vm, object, key, value, Access::Set)
    }

    /// As `try_set`, for CreateDataProperty.
    #[inline]
    pub fn try_define(&self, vm: &Vm, object: Object, key: PropertyKey, value: Value) -> bool {
        self.try_store(vm, object, key, value, Access::Define)
    }

    #[inline(always)]
    fn try_store(
        &self,
        vm: &Vm,
        object: Object,
        key: PropertyKey,
        value: Value,
        access: Access,
    ) -> bool {
        if let Some(index) = key.as_index() {
            return object.try_store_element(vm, index as usize, value).is_some();
        }
        let store = |handler: Handler| handler.store(vm, object, value);
        let cached = self.probe(vm, object.shape_id(), Selector::new(key, access));
        cached
            .and_then(store)
            .or_else(|| self.find_uncached_store(vm, object, key, access).and_then(store))
            .is_some()
    }

    #[inline(never)]
    fn find_uncached_store(
        &self,
        vm: &Vm,
        object: Object,
        key: PropertyKey,
        access: Access,
    ) -> Option<Handler> {
        // A dictionary's keys would only push others out of the cache.
        if object.shape(vm).has(Flags::OWNED) {
            None
        } else {
            self.store_handler(vm, object, key, access)
        }
    }

    fn assume(
        &self,
        vm: &Vm,
        shape: Shape,
        key: PropertyKey,
        access: Access,
        finding: AssumptionData,
    ) -> Assumption {
        let mut assumptions = self.assumptions.borrow_mut();
        *assumptions
            .entry(key)
            .or_default()
            .entry((shape.id(vm), access))
            .or_insert_with(|| Boxed::fixed(vm, finding))
    }

    /// The handler for loading a name or symbol, unless that cannot be cached.
    pub fn load_handler(&self, vm: &Vm, object: Object, key: PropertyKey) -> Option<Handler> {
        if !object.keeps_in_shape(vm, key) {
            return None;
        }
        let own = object.find_entry(vm, key);
        let shape = object.shape(vm);
        let Some(entry) = own else {
            // Each addition to a dictionary would undo this.
            return if shape.is_dictionary() {
                None
            } else {
                self.inherited_handler(vm, shape, key)
            };
        };
        Some(self.own_handler(vm, shape, key, Access::Load, entry.attributes, entry.slot))
    }

    fn own_handler(
        &self,
        vm: &Vm,
        shape: Shape,
        key: PropertyKey,
        access: Access,
        attributes: Attributes,
        slot: Slot,
    ) -> Handler {
        shape.mark(Flags::CACHED_PRESENT);
        let mut handler = Handler::Own(slot);
        if attributes.contains(Attributes::ACCESSOR) {
            let finding =
                AssumptionData { value: Field::default(), next_shape: 0, slot: Some(slot) };
            handler = Handler::Accessor(self.assume(vm, shape, key, access, finding));
        }
        self.file(vm, shape, Selector::new(key, access), handler);
        handler
    }

    /// The handler of a private name, which serves loads and stores alike, if the object has it.
    pub fn private_handler(&self, vm: &Vm, object: Object, key: PropertyKey) -> Option<Handler> {
        let shape = object.shape(vm);
        let entry = shape.find(key)?;
        Some(self.own_handler(vm, shape, key, Access::Load, entry.attributes, entry.slot))
    }

    /// The handler for loading a key that objects of this shape do not have themselves.
    pub fn inherited_handler(&self, vm: &Vm, shape: Shape, key: PropertyKey) -> Option<Handler> {
        let (value, attributes) = inherited(vm, shape, key)?;
        shape.mark(Flags::CACHED_ABSENT);
        let finding = AssumptionData { value: Field::new(value), next_shape: 0, slot: None };
        let assumption = self.assume(vm, shape, key, Access::Load, finding);
        let is_accessor = attributes.contains(Attributes::ACCESSOR);
        let handler =
            if is_accessor { Handler::Accessor(assumption) } else { Handler::Assumed(assumption) };
        self.file(vm, shape, Selector::new(key, Access::Load), handler);
        Some(handler)
    }

    /// The handler for storing under a name or symbol, unless that cannot be cached.
    pub fn store_handler(
        &self,
        vm: &Vm,
        object: Object,
        key: PropertyKey,
        access: Access,
    ) -> Option<Handler> {
        let shape = object.full_shape(vm);
        if shape.has(Flags::WATCHED) || !object.keeps_in_shape(vm, key) {
            return None;
        }
        if let Some(entry) = object.find_entry(vm, key) {
            let is_plain = match access {
                Access::Define => entry.attributes == Attributes::ALL,
                _ => entry.attributes.intersects(Attributes::WRITABLE | Attributes::ACCESSOR),
            };
            return is_plain
                .then(|| self.own_handler(vm, shape, key, access, entry.attributes, entry.slot));
        }
        if shape.has(Flags::OWNED | Flags::NOT_EXTENSIBLE) {
            return None;
        }
        let (value, attributes) =
            if access == Access::Set { inherited(vm, shape, key)? } else { MISSING };
        let handler = if attributes.contains(Attributes::ACCESSOR) {
            let finding = AssumptionData { value: Field::new(value), next_shape: 0, slot: None };
            Handler::Accessor(self.assume(vm, shape, key, access, finding))
        } else if attributes.contains(Attributes::WRITABLE) {
            let (next, slot) = shape.adding(vm, key, Attributes::ALL)?;
            let finding = AssumptionData {
                value: Field::default(),
                next_shape: next.id(vm),
                slot: Some(slot),
            };
            Handler::Assumed(self.assume(vm, shape, key, access, finding))
        } else {
            return None;
        };
        self.file(vm, shape, Selector::new(key, access), handler);
        Some(handler)
    }
}

/// For loads and stores alike, a missing property acts as a writable `undefined` would.
const MISSING: (Value, Attributes) = (Value::UNDEFINED, Attributes::ALL);

/// What the prototype chain holds under a key, unless an exotic object has a say.
fn inherited(vm: &Vm, shape: Shape, key: PropertyKey) -> Option<(Value, Attributes)> {
    for holder in std::iter::successors(shape.prototype, |link| link.stored_prototype(vm)) {
        if !holder.keeps_in_shape(vm, key) {
            return None;
        }
        holder.shape(vm).mark(Flags::CACHED_CHAIN);
        if let Some(entry) = holder.find_entry(vm, key) {
            return Some((holder.field(entry.slot).get(), entry.attributes));
        }
    }
    Some(MISSING)
}

impl Handler {
    /// Whether it has not been revoked.
    #[inline(always)]
    pub fn holds(self) -> bool {
        match self {
            Handler::Own(_) => true,
            Handler::Assumed(assumption) | Handler::Accessor(assumption) => {
                !assumption.value.get().is_hole()
            }
        }
    }

    /// The value, unless it takes a getter or the handler has been revoked.
    #[inline(always)]
    pub fn load(self, object: Object) -> Option<Value> {
        match self {
            Handler::Own(slot) => Some(object.field(slot).get()),
            Handler::Assumed(assumption) => assumption.value.get().present(),
            Handler::Accessor(_) => None,
        }
    }

    #[inline(always)]
    pub fn store(self, vm: &Vm, object: Object, value: Value) -> Option<()> {
        match self {
            Handler::Own(slot) => object.field(slot).set(vm, value),
            Handler::Assumed(assumption) => {
                assumption.value.get().present()?;
                object.fill_new_slot(vm, assumption.next_shape, assumption.slot?, value);
            }
            Handler::Accessor(_) => return None,
        }
        Some(())
    }

    #[inline(always)]
    pub fn accessor(self, object: Object) -> Option<Accessor> {
        let Handler::Accessor(assumption) = self else { return None };
        Accessor::from_internal(
            assumption.slot.map_or(assumption.value.get(), |slot| object.field(slot).get()),
        )
    }
}

impl Object {
    /// Whether the shape alone decides what this object has under a name or symbol.
    #[inline]
    fn keeps_in_shape(self, vm: &Vm, key: PropertyKey) -> bool {
        !(key == atom::LENGTH && self.kind() == Kind::Array) && self.interceptor(vm, key).is_none()
    }

    /// As `lookup`, leaving the way in the stub cache where that is likely to pay.
    pub(crate) fn lookup_and_cache(self, vm: &Vm, key: PropertyKey) -> Lookup {
        let shape = self.shape(vm);
        if key.as_index().is_some() || (shape.has(Flags::OWNED) && !shape.has(Flags::WATCHED)) {
            return self.lookup(vm, key);
        }
        let cached = vm.caches.probe(vm, self.shape_id(), Selector::new(key, Access::Load));
        if cached.and_then(|handler| handler.accessor(self)).is_none() {
            vm.caches.load_handler(vm, self, key);
        }
        self.lookup(vm, key)
    }
}
