//! Finding, adding, changing and removing own properties. No checks, and no script runs.

use isocov_heap::Space;

use crate::layout::Kind;
use crate::layout::object::Slot;
use crate::property_table::Entry;
use crate::shape::{Flags, Room, Shape};
use crate::{Attributes, IntoKey, Object, Property, PropertyKey, RootedVec, Value, Vm, atom};

/// The inline capacity of an object whose size nobody knows.
pub(crate) const USUAL_ROOM: Room = Room::Fixed(4);
pub(crate) const LARGEST_ROOM: usize = 64;

impl Object {
    /// `{}`
    #[inline]
    pub fn new(vm: &Vm) -> Object {
        Object::with_shape(vm, Space::Young, vm.realm().object_shape(vm), &[])
    }

    /// <https://tc39.es/ecma262/#sec-ordinaryobjectcreate>
    #[inline]
    pub fn with_prototype(vm: &Vm, prototype: impl Into<Option<Object>>) -> Object {
        Object::with_shape(
            vm,
            Space::Young,
            Shape::root(vm, prototype.into(), Kind::Object, USUAL_ROOM),
            &[],
        )
    }

    /// As `with_prototype`, for an object that is about to get `count` properties.
    pub fn with_capacity(vm: &Vm, prototype: impl Into<Option<Object>>, count: usize) -> Object {
        let room = Room::Fixed(count.min(LARGEST_ROOM) as u8);
        Object::with_shape(
            vm,
            Space::Young,
            Shape::root(vm, prototype.into(), Kind::Object, room),
            &[],
        )
    }

    /// The prototype in its shape. A proxy has none there.
    #[inline]
    pub fn stored_prototype(self, vm: &Vm) -> Option<Object> {
        self.shape(vm).prototype
    }

    #[inline]
    pub(crate) fn set_shape(self, vm: &Vm, shape: Shape) -> Shape {
        self.set_shape_id(shape.id(vm));
        shape
    }

    /// The shape, once it lists all of the object's properties.
    #[inline]
    pub(crate) fn full_shape(self, vm: &Vm) -> Shape {
        let shape = self.shape(vm);
        if shape.has(Flags::UNFURNISHED) { self.furnish(vm) } else { shape }
    }

    /// A shape that this object owns, and on which no cache relies in the given ways.
    pub(crate) fn owned_shape(self, vm: &Vm, relied_on: Flags) -> Shape {
        let shape = self.full_shape(vm);
        if shape.has(Flags::OWNED) && !shape.has(relied_on) {
            return shape;
        }
        self.set_shape(vm, shape.renewed(vm))
    }

    /// From now on, caches hear of every change to this object.
    pub(crate) fn watch(self, vm: &Vm) -> Shape {
        if !self.shape(vm).has(Flags::WATCHED) {
            self.owned_shape(vm, Flags::CACHED_PRESENT).mark(Flags::WATCHED);
        }
        self.shape(vm)
    }

    /// Whether this is an intrinsic that has neither lost nor changed a property, nor its prototype.
    #[inline]
    pub fn is_pristine(self, vm: &Vm) -> bool {
        self.shape(vm).has(Flags::PRISTINE)
    }

    /// Where the shape has the key.
    #[inline]
    pub(crate) fn find_entry(self, vm: &Vm, key: PropertyKey) -> Option<Entry> {
        let mut shape = self.shape(vm);
        if shape.has(Flags::UNFURNISHED)
            && [atom::LENGTH, atom::NAME, atom::PROTOTYPE].contains(&key)
        {
            shape = self.furnish(vm);
        }
        let entry = shape.find(key)?;
        Some(if entry.attributes.contains(Attributes::DEFERRED) {
            self.create_deferred(vm, entry)
        } else {
            entry
        })
    }

    #[inline]
    pub(crate) fn property_at(self, entry: Entry) -> Property {
        Property { stored: self.field(entry.slot).get(), attributes: entry.attributes }
    }

    /// <https://tc39.es/ecma262/#sec-ordinarygetownproperty>
    #[inline]
    pub fn ordinary_get_own_property(self, vm: &Vm, key: PropertyKey) -> Option<Property> {
        if let Some(index) = key.as_index() {
            if let Some(value) = self.dense_element(index as usize) {
                return Some(Property::data(value, self.elements().attributes()));
            }
            if !self.shape(vm).has(Flags::SPARSE) {
                return None;
            }
        } else if key == atom::LENGTH
            && let Some(array) = self.as_array()
        {
            return Some(array.length_property(vm));
        }
        Some(self.property_at(self.find_entry(vm, key)?))
    }

    /// Creates or replaces a property of an ordinary object that no script has seen yet.
    #[inline]
    pub fn init(self, vm: &Vm, key: impl IntoKey, value: impl Into<Value>) {
        let (key, value) = (key.into_key(vm), value.into());
        if !vm.caches.try_define(vm, self, key, value) {
            self.init_property(vm, key, Property::data(value, Attributes::ALL));
        }
    }

    /// As `init`, with any attributes.
    pub fn init_property(self, vm: &Vm, key: impl IntoKey, property: Property) {
        let key = key.into_key(vm);
        match self.ordinary_get_own_property(vm, key) {
            Some(_) => self.replace(vm, key, property),
            None => self.add(vm, key, property),
        }
    }

    /// The key must be absent.
    pub(crate) fn add(self, vm: &Vm, key: PropertyKey, property: Property) {
        if let Some(index) = key.as_index() {
            return self.add_element(vm, index, property);
        }
        let shape = self.full_shape(vm);
        let shared = (!shape.has(Flags::OWNED))
            .then(|| shape.adding(vm, key, property.attributes))
            .flatten();
        match shared {
            Some((shape, slot)) => self.fill_new_slot(vm, shape.id(vm), slot, property.stored),
            None => self.add_to_owned_shape(vm, key, property),
        }
    }

    pub(crate) fn add_to_owned_shape(self, vm: &Vm, key: PropertyKey, property: Property) {
        let shape = self.owned_shape(vm, Flags::CACHED_ABSENT);
        if shape.has(Flags::WATCHED) {
            vm.caches.invalidate(vm, key);
        }
        self.fill_new_slot(
            vm,
            shape.id(vm),
            shape.insert(vm, key, property.attributes),
            property.stored,
        );
    }

    #[inline(always)]
    pub(crate) fn fill_new_slot(self, vm: &Vm, shape: u32, slot: Slot, value: Value) {
        self.make_room(vm, slot);
        self.set_shape_id(shape);
        self.field(slot).set(vm, value);
    }

    /// The key must be present, and not an array's length.
    pub(crate) fn replace(self, vm: &Vm, key: PropertyKey, property: Property) {
        if let Some(index) =
            key.as_index().filter(|&index| self.dense_element(index as usize).is_some())
        {
            if property.attributes == self.elements().attributes() {
                return self.elements()[index as usize].set(vm, property.stored);
            }
            self.elements()[index as usize].set(vm, Value::HOLE);
            return self.add_sparse_element(vm, index, property);
        }
        let entry = self.find_entry(vm, key).expect("the property exists");
        if entry.attributes != property.attributes {
            let shape = self.owned_shape(vm, Flags::CACHED_PRESENT | Flags::CACHED_ABSENT);
            shape.owned_table().set_attributes(key, property.attributes);
        }
        self.note_change(vm, key);
        self.field(entry.slot).set(vm, property.stored);
    }

    #[inline]
    fn note_change(self, vm: &Vm, key: PropertyKey) {
        let shape = self.shape(vm);
        if shape.has(Flags::WATCHED) {
            shape.unmark(Flags::PRISTINE);
            vm.caches.invalidate(vm, key);
        }
    }

    pub(crate) fn remove(self, vm: &Vm, key: PropertyKey) {
        if let Some(index) =
            key.as_index().filter(|&index| self.dense_element(index as usize).is_some())
        {
            return self.elements()[index as usize].set(vm, Value::HOLE);
        }
        let Some(entry) = self.find_entry(vm, key) else { return };
        self.field(entry.slot).set(vm, Value::UNDEFINED);
        self.note_change(vm, key);
        match self.shape(vm).without_last(key) {
            Some(parent) => _ = self.set_shape(vm, parent),
            None => self
                .owned_shape(vm, Flags::CACHED_PRESENT | Flags::CACHED_ABSENT)
                .owned_table()
                .remove(key),
        }
    }

    /// Changes the prototype without any check.
    pub(crate) fn store_prototype(self, vm: &Vm, prototype: Option<Object>) {
        let shape = self.full_shape(vm);
        if shape.has(Flags::CACHED_CHAIN) {
            vm.caches.invalidate_all(vm);
        }
        if shape.has(Flags::VOUCHED) {
            vm.vouches_for_elements.set(false);
        }
        let changed =
            shape.rebased(vm, prototype).unwrap_or_else(|| shape.renewed_with(vm, prototype));
        self.set_shape(vm, changed).unmark(Flags::PRISTINE | Flags::CACHED_CHAIN);
    }

    /// Sets shape flags, and takes `removed` from the attributes of every property.
    pub(crate) fn restrict(self, vm: &Vm, flags: Flags, removed: Attributes) {
        let shape = self.full_shape(vm);
        if shape.has(Flags::CACHED_CHAIN) && removed.contains(Attributes::WRITABLE) {
            vm.caches.invalidate_all(vm);
        }
        self.set_shape(vm, shape.restricted(vm, flags, removed));
        if removed.contains(Attributes::CONFIGURABLE) {
            self.elements().restrict(removed.contains(Attributes::WRITABLE));
        }
    }

    /// <https://tc39.es/ecma262/#sec-ordinaryownpropertykeys>
    pub fn ordinary_own_keys(self, vm: &Vm) -> RootedVec<PropertyKey> {
        self.named_keys_after(vm, self.element_indices(vm))
    }

    /// Its ordinary keys that are not indices.
    pub fn ordinary_named_keys(self, vm: &Vm) -> RootedVec<PropertyKey> {
        self.named_keys_after(vm, Vec::new())
    }

    fn named_keys_after(self, vm: &Vm, indices: Vec<u32>) -> RootedVec<PropertyKey> {
        let shape = self.full_shape(vm);
        let mut keys = RootedVec::with_capacity(vm, shape.property_count());
        keys.extend(vm, indices.into_iter().map(PropertyKey::index));
        if self.kind() == Kind::Array {
            keys.push(vm, atom::LENGTH);
        }
        let mut has_symbols = false;
        shape.with_entries(|entries| {
            let listed =
                entries.map(|entry| entry.key).inspect(|key| has_symbols |= key.is_symbol());
            keys.extend(vm, listed.filter(|key| key.as_name().is_some()));
        });
        if has_symbols {
            shape.with_entries(|entries| {
                keys.extend(
                    vm,
                    entries
                        .map(|entry| entry.key)
                        .filter(|key| key.is_symbol() && !key.is_private()),
                );
            });
        }
        keys
    }

    /// The value under a private key. Private keys are never inherited, and bypass proxies.
    #[inline]
    pub fn get_private(self, vm: &Vm, key: PropertyKey) -> Option<Value> {
        Some(self.field(self.shape(vm).find(key)?.slot).get())
    }

    pub fn set_private(self, vm: &Vm, key: PropertyKey, value: Value) {
        match self.shape(vm).find(key) {
            Some(entry) => self.field(entry.slot).set(vm, value),
            None => self.add(vm, key, Property::data(value, Attributes::WRITABLE)),
        }
    }
}
