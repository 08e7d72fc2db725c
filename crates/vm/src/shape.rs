//! Shapes: an object's prototype, and where it keeps each property.
//!
//! Objects that gained the same properties in the same order share a shape, which never changes.
//! Other objects own theirs and change it in place. An owned shape that a cache relies on is first
//! replaced by a new cell, so for a cache, equal shapes always mean equal layouts.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use isocov_heap::{Field, Liveness, Trace, Tracer};
use rustc_hash::FxHashMap;

use crate::layout::Kind;
use crate::layout::boxed::Walkable;
use crate::layout::object::{OBJECT_WORDS, Slot};
use crate::property_table::{Entry, PropertyTable};
use crate::{Array, Attributes, Boxed, Native, Object, PropertyKey, Values, Vm};

pub(crate) type Shape = Boxed<ShapeData>;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub(crate) struct Flags: u16 {
        const OWNED = 1 << 0;
        const NOT_EXTENSIBLE = 1 << 1;
        /// An array whose length is not writable.
        const FIXED_LENGTH = 1 << 2;
        /// Some elements are in the table.
        const SPARSE = 1 << 3;
        /// The prototype is not one whose lack of elements the VM vouches for.
        const MAY_INHERIT_ELEMENTS = 1 << 4;
        /// A closure that has not been given `length`, `name` and `prototype` yet.
        const UNFURNISHED = 1 << 5;
        /// A prototype or an intrinsic: caches hold its values, so they hear of every change.
        const WATCHED = 1 << 6;
        /// An intrinsic whose own properties have not been changed or removed.
        const PRISTINE = 1 << 7;
        /// `Object.prototype` or `Array.prototype`.
        const VOUCHED = 1 << 8;
        /// A cache relies on where a property is.
        const CACHED_PRESENT = 1 << 9;
        /// A cache relies on a property not being here.
        const CACHED_ABSENT = 1 << 10;
        /// A cache relies on the prototype of this prototype.
        const CACHED_CHAIN = 1 << 11;
        /// A shared shape with a symbol among its keys.
        const SYMBOLS = 1 << 12;
    }
}

/// How many properties the objects of a root shape keep inline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Room {
    Fixed(u8),
    /// As many as the first few objects turn out to need.
    Learned,
    /// None, for an exotic class.
    NoneFor(TypeId),
}

/// What all shapes that descend from one root have in common.
struct Family {
    capacity: Cell<u8>,
    most_used: Cell<u8>,
    samples_left: Cell<u8>,
}

const LEARNING_CAPACITY: u8 = 32;
const LEARNING_SAMPLES: u8 = 16;
const MOST_SHARED_PROPERTIES: u32 = 128;
const MOST_COMPUTED_PROPERTIES: u32 = 24;
const MOST_TRANSITIONS: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Transition {
    Add(PropertyKey, Attributes),
    /// Sets flags and removes attributes from every property.
    Restrict(Flags, Attributes),
}

pub(crate) struct ShapeData {
    pub prototype: Option<Object>,
    pub flags: Cell<Flags>,
    kind: Kind,
    inline_used: u8,
    overflow_used: Cell<u32>,
    /// How many entries of the table are this shape's. Its descendants may have added more.
    count: u32,
    table: Rc<RefCell<PropertyTable>>,
    family: Rc<Family>,
    /// The shape that this one was made from, and how.
    origin: Option<(Shape, Transition)>,
    /// Weak.
    transitions: RefCell<FxHashMap<Transition, Shape>>,
    /// For a prototype's shape: the shapes that the objects which inherit from it start with.
    roots: RefCell<Vec<(Kind, Room, Shape)>>,
    /// The enumerable names, once somebody has listed them.
    pub enumerable: Field<Option<Values>>,
}

impl Trace for ShapeData {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.prototype.trace(tracer);
        self.enumerable.trace(tracer);
        if !tracer.is_marking() {
            return;
        }
        if let Some((parent, transition)) = &mut self.origin {
            parent.trace(tracer);
            if let Transition::Add(key, _) = transition {
                key.trace(tracer);
            }
        }
        if self.has(Flags::OWNED) {
            self.table.borrow().entries(u32::MAX).for_each(|mut entry| entry.key.trace(tracer));
        }
        self.roots.get_mut().iter_mut().for_each(|(_, _, root)| root.trace(tracer));
    }
}

impl ShapeData {
    #[inline(always)]
    pub fn has(&self, any_of: Flags) -> bool {
        self.flags.get().intersects(any_of)
    }

    #[inline(always)]
    pub fn mark(&self, flags: Flags) {
        self.flags.set(self.flags.get() | flags);
    }

    pub fn unmark(&self, flags: Flags) {
        self.flags.set(self.flags.get() - flags);
    }

    #[inline(always)]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    #[inline(always)]
    pub fn inline_capacity(&self) -> usize {
        self.family.capacity.get().into()
    }

    #[inline]
    pub fn find(&self, key: PropertyKey) -> Option<Entry> {
        self.table.borrow().find(key, self.count)
    }

    /// The properties in order of creation. The callback must not change the shape.
    pub fn with_entries<R>(&self, read: impl FnOnce(&mut dyn Iterator<Item = Entry>) -> R) -> R {
        read(&mut self.table.borrow().entries(self.count))
    }

    /// Whether its object is a plain one with too many or too changeable keys to cache.
    #[inline(always)]
    pub fn is_dictionary(&self) -> bool {
        self.flags.get() & (Flags::OWNED | Flags::WATCHED) == Flags::OWNED
            && self.kind == Kind::Object
    }

    /// Whether `entry_at` lists the properties in the order that programs see.
    pub fn is_shared_without_symbols(&self) -> bool {
        !self.has(Flags::OWNED | Flags::SYMBOLS)
    }

    #[inline]
    pub fn entry_at(&self, position: usize) -> Entry {
        self.table.borrow().at(position as u32)
    }

    pub fn property_count(&self) -> usize {
        self.table.borrow().len().min(self.count as usize)
    }

    /// Counts an object made by `new`, and settles the inline capacity after the first few.
    #[inline(always)]
    pub fn note_construction(&self) {
        let family = &self.family;
        if let Some(left) = family.samples_left.get().checked_sub(1) {
            family.samples_left.set(left);
            if left == 0 {
                family.capacity.set(family.most_used.get().max(2));
            }
        }
    }

    fn successor(&self) -> ShapeData {
        ShapeData {
            flags: Cell::new(self.flags.get() - Flags::CACHED_PRESENT - Flags::CACHED_ABSENT),
            overflow_used: self.overflow_used.clone(),
            table: self.table.clone(),
            family: self.family.clone(),
            origin: None,
            transitions: RefCell::default(),
            roots: RefCell::default(),
            enumerable: Field::default(),
            ..*self
        }
    }

    fn own_table(&self) -> Rc<RefCell<PropertyTable>> {
        Rc::new(self.table.borrow().prefix(self.count).into())
    }

    fn next_overflow_slot(&self) -> Slot {
        // Index 0 is the identity hash.
        self.overflow_used.set(self.overflow_used.get() + 1);
        Slot::Overflow(self.overflow_used.get())
    }

    pub fn sweep_transitions(liveness: &Liveness<'_>) {
        for shape in ShapeData::all(liveness.heap()).filter(|shape| liveness.is_live(*shape)) {
            shape.transitions.borrow_mut().retain(|_, child| liveness.is_live(*child));
        }
    }
}

fn prototype_flags(vm: &Vm, prototype: Option<Object>) -> Flags {
    let is_vouched = prototype.is_none_or(|prototype| prototype.watch(vm).has(Flags::VOUCHED));
    if is_vouched { Flags::empty() } else { Flags::MAY_INHERIT_ELEMENTS }
}

impl Shape {
    /// The shape that objects start with.
    #[inline]
    pub(crate) fn root(vm: &Vm, prototype: Option<Object>, kind: Kind, room: Room) -> Shape {
        let find = |roots: &[(Kind, Room, Shape)]| {
            roots.iter().find(|it| it.0 == kind && it.1 == room).map(|it| it.2)
        };
        let found = match prototype {
            Some(prototype) => find(&prototype.shape(vm).roots.borrow()),
            None => find(&vm.held.orphan_roots.borrow()),
        };
        found.unwrap_or_else(|| {
            let root = Shape::unlisted_root(vm, prototype, kind, room);
            match prototype {
                Some(prototype) => prototype.shape(vm).roots.borrow_mut().push((kind, room, root)),
                None => vm.held.orphan_roots.borrow_mut().push((kind, room, root)),
            }
            root
        })
    }

    #[cold]
    pub(crate) fn unlisted_root(
        vm: &Vm,
        prototype: Option<Object>,
        kind: Kind,
        room: Room,
    ) -> Shape {
        let (capacity, samples) = match room {
            Room::Fixed(capacity) => (capacity, 0),
            Room::Learned => (LEARNING_CAPACITY, LEARNING_SAMPLES),
            Room::NoneFor(_) => (0, 0),
        };
        let family =
            Family { capacity: capacity.into(), most_used: 0.into(), samples_left: samples.into() };
        let shape = ShapeData {
            prototype,
            flags: prototype_flags(vm, prototype).into(),
            kind,
            inline_used: 0,
            overflow_used: 0.into(),
            count: 0,
            table: Rc::default(),
            family: Rc::new(family),
            origin: None,
            transitions: RefCell::default(),
            roots: RefCell::default(),
            enumerable: Field::default(),
        };
        shape.into_cell(vm)
    }

    /// The shared shape with one more property, unless sharing has stopped paying.
    pub(crate) fn adding(
        self,
        vm: &Vm,
        key: PropertyKey,
        attributes: Attributes,
    ) -> Option<(Shape, Slot)> {
        debug_assert!(!self.has(Flags::OWNED));
        let transition = Transition::Add(key, attributes);
        if let Some(&child) = self.transitions.borrow().get(&transition) {
            return Some((child, child.table.borrow().at(self.count).slot));
        }
        if self.count >= MOST_SHARED_PROPERTIES
            || self.transitions.borrow().len() >= MOST_TRANSITIONS
        {
            return None;
        }
        let mut child = ShapeData {
            count: self.count + 1,
            origin: Some((self, transition)),
            ..self.successor()
        };
        if self.table.borrow().len() != self.count as usize {
            child.table = self.own_table();
        }
        let slot = if usize::from(self.inline_used) < self.inline_capacity() {
            let first = match self.kind {
                Kind::Array => Array::WORDS,
                Kind::Native => Native::FIRST_INLINE_SLOT,
                _ => OBJECT_WORDS,
            };
            child.inline_used += 1;
            self.family.most_used.set(self.family.most_used.get().max(child.inline_used));
            Slot::Inline(u32::from(first) + u32::from(self.inline_used))
        } else {
            child.next_overflow_slot()
        };
        if key.is_symbol() {
            child.mark(Flags::SYMBOLS);
        }
        child.table.borrow_mut().push(vm, key, attributes, slot);
        let child = child.into_cell(vm);
        self.transitions.borrow_mut().insert(transition, child);
        Some((child, slot))
    }

    /// Whether a store under a computed key should give up sharing rather than add this key.
    pub(crate) fn looks_like_dictionary(self, key: PropertyKey) -> bool {
        (MOST_COMPUTED_PROPERTIES..u32::MAX).contains(&self.count)
            && !self.transitions.borrow().contains_key(&Transition::Add(key, Attributes::ALL))
            && self.find(key).is_none()
    }

    /// The shared shape of a fixed list of properties, for the runtime's own objects.
    pub(crate) fn extended(self, vm: &Vm, properties: &[(PropertyKey, Attributes)]) -> Shape {
        properties.iter().fold(self, |shape, &(key, attributes)| {
            shape.adding(vm, key, attributes).expect("the runtime's own shapes are small").0
        })
    }

    /// The shared shape that this one was made from by adding `key`.
    pub(crate) fn without_last(self, key: PropertyKey) -> Option<Shape> {
        let (parent, transition) = self.origin?;
        matches!(transition, Transition::Add(added, _) if added == key).then_some(parent)
    }

    /// The shape with `flags` set and `removed` taken from the attributes of every property.
    pub(crate) fn restricted(self, vm: &Vm, flags: Flags, removed: Attributes) -> Shape {
        let transition = Transition::Restrict(flags, removed);
        if let Some(&child) = self.transitions.borrow().get(&transition) {
            return child;
        }
        let child = if self.has(Flags::OWNED) {
            self.renewed(vm)
        } else {
            let origin = Some((self, transition));
            let child =
                ShapeData { table: self.own_table(), origin, ..self.successor() }.into_cell(vm);
            self.transitions.borrow_mut().insert(transition, child);
            child
        };
        child.mark(flags);
        child.table.borrow_mut().remove_attributes(removed);
        child
    }

    /// The shared shape that has the same properties in the same slots, and another prototype.
    /// Code that gives each of many objects a prototype would otherwise defeat every cache.
    pub(crate) fn rebased(self, vm: &Vm, prototype: Option<Object>) -> Option<Shape> {
        let is_special = self.has(Flags::OWNED | Flags::NOT_EXTENSIBLE | Flags::SPARSE);
        if is_special || !matches!(self.kind, Kind::Object | Kind::Error) {
            return None;
        }
        let root = Shape::root(vm, prototype, self.kind, Room::Fixed(self.inline_capacity() as u8));
        (0..self.property_count()).try_fold(root, |shape, position| {
            let entry = self.entry_at(position);
            let (next, slot) = shape.adding(vm, entry.key, entry.attributes)?;
            (slot == entry.slot).then_some(next)
        })
    }

    /// A shape like this one for one object to own. No cache knows it.
    pub(crate) fn renewed(self, vm: &Vm) -> Shape {
        self.renewed_with(vm, self.prototype)
    }

    pub(crate) fn renewed_with(self, vm: &Vm, prototype: Option<Object>) -> Shape {
        let inherited = prototype_flags(vm, prototype);
        let mut shape = ShapeData {
            prototype,
            count: u32::MAX,
            roots: self.roots.take().into(),
            ..self.successor()
        };
        if !self.has(Flags::OWNED) {
            shape.table = self.own_table();
        }
        shape.unmark(Flags::MAY_INHERIT_ELEMENTS);
        shape.mark(Flags::OWNED | inherited);
        shape.into_cell(vm)
    }

    /// Adds a property to an owned shape.
    pub(crate) fn insert(self, vm: &Vm, key: PropertyKey, attributes: Attributes) -> Slot {
        let mut table = self.owned_table();
        let slot = table.reuse_slot().unwrap_or_else(|| self.next_overflow_slot());
        table.push(vm, key, attributes, slot);
        slot
    }

    pub(crate) fn owned_table(&self) -> std::cell::RefMut<'_, PropertyTable> {
        debug_assert!(self.has(Flags::OWNED));
        self.table.borrow_mut()
    }
}
