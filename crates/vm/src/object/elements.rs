//! Properties with integer keys. They are dense where that wastes little, and otherwise in the shape.

use crate::layout::Kind;
use crate::shape::Flags;
use crate::{Attributes, Object, Property, PropertyKey, Value, Values, Vm};

/// Sparse elements become dense once one index in this many is taken.
const DENSITY: usize = 32;
/// 1 GiB of values.
pub(crate) const MOST_DENSE_ELEMENTS: usize = 1 << 27;

impl Object {
    /// An own data element from dense storage. `None` says nothing of whether the property exists.
    #[inline(always)]
    pub fn dense_element(self, index: usize) -> Option<Value> {
        self.elements().get(index)?.get().present()
    }

    /// Whether an element that dense storage lacks is missing from the whole prototype chain.
    #[inline(always)]
    pub(crate) fn has_only_dense_elements(self, vm: &Vm) -> bool {
        self.lacks(vm, Flags::SPARSE)
    }

    /// Whether, beyond that, any missing element can be created by storing it.
    #[inline(always)]
    pub(crate) fn accepts_dense_elements(self, vm: &Vm) -> bool {
        self.lacks(vm, Flags::SPARSE | Flags::NOT_EXTENSIBLE | Flags::FIXED_LENGTH | Flags::WATCHED)
    }

    #[inline(always)]
    fn lacks(self, vm: &Vm, flags: Flags) -> bool {
        self.kind() <= Kind::Arguments
            && !self.shape(vm).has(flags | Flags::MAY_INHERIT_ELEMENTS)
            && vm.vouches_for_elements.get()
    }

    /// Sets or defines an element that fits in dense storage as it is, if nothing stands in the way.
    #[inline(always)]
    pub(crate) fn try_store_element(self, vm: &Vm, index: usize, value: Value) -> Option<()> {
        let elements = self.elements();
        let field = elements.get(index).filter(|_| elements.is_unrestricted())?;
        if field.get().is_hole() {
            self.accepts_dense_elements(vm).then_some(())?;
            if let Some(array) = self.as_array().filter(|array| index >= array.length() as usize) {
                array.store_length(index as u32 + 1);
            }
        }
        field.set(vm, value);
        Some(())
    }

    pub(crate) fn add_element(self, vm: &Vm, index: u32, property: Property) {
        if self.shape(vm).has(Flags::VOUCHED) {
            vm.vouches_for_elements.set(false);
        }
        if let Some(array) = self.as_array().filter(|array| index >= array.length()) {
            array.store_length(index + 1);
        }
        let position = index as usize;
        if property.attributes != Attributes::ALL || !self.stays_dense_with(vm, position) {
            self.add_sparse_element(vm, index, property);
            return self.densify_if_worthwhile(vm);
        }
        self.reserve_elements(vm, position + 1);
        self.elements()[position].set(vm, property.stored);
    }

    fn stays_dense_with(self, vm: &Vm, position: usize) -> bool {
        let elements = self.elements();
        let gap = if self.kind() == Kind::Array { 1024 } else { 32 };
        // Counting costs no more than the copy that follows, and a sparse object does not count.
        let reach =
            || elements.iter().filter(|element| !element.get().is_hole()).count() * DENSITY + gap;
        position < elements.len()
            || (!self.shape(vm).has(Flags::SPARSE) && position < reach().min(MOST_DENSE_ELEMENTS))
    }

    #[inline(always)]
    pub(crate) fn reserve_elements(self, vm: &Vm, needed: usize) {
        if needed > self.elements().len() {
            self.grow_elements(vm, needed);
        }
    }

    #[inline(never)]
    fn grow_elements(self, vm: &Vm, needed: usize) {
        let elements = self.elements();
        let capacity =
            if elements.len() < 1024 { elements.len() * 2 + 4 } else { elements.len() / 2 * 3 };
        self.set_elements(vm, Values::copied(vm, &elements, capacity.max(needed)));
    }

    pub(crate) fn add_sparse_element(self, vm: &Vm, index: u32, property: Property) {
        self.add_to_owned_shape(vm, PropertyKey::index(index), property);
        self.shape(vm).mark(Flags::SPARSE);
    }

    fn densify_if_worthwhile(self, vm: &Vm) {
        let shape = self.shape(vm);
        let Some(count) = shape.owned_table().grown_element_count().filter(|_| !self.is_exotic())
        else {
            return;
        };
        let is_plain = |entry: &crate::property_table::Entry| entry.attributes == Attributes::ALL;
        let plain: Vec<u32> = shape.with_entries(|entries| {
            entries.filter(is_plain).filter_map(|it| it.key.as_index()).collect()
        });
        let Some(needed) = plain.iter().max().map(|&last| last as usize + 1) else { return };
        if needed > (plain.len() * DENSITY + self.elements().len()).min(MOST_DENSE_ELEMENTS) {
            return;
        }
        self.reserve_elements(vm, needed);
        for &index in &plain {
            let key = PropertyKey::index(index);
            let value = self.get_private(vm, key).expect("it was just listed");
            self.remove(vm, key);
            self.elements()[index as usize].set(vm, value);
        }
        if plain.len() == count {
            self.shape(vm).unmark(Flags::SPARSE);
        }
    }

    fn make_sparse(self, vm: &Vm) {
        let elements = self.elements();
        self.set_elements(vm, Values::EMPTY);
        for (element, index) in
            elements.iter().zip(0..).filter(|(element, _)| !element.get().is_hole())
        {
            self.add_sparse_element(
                vm,
                index,
                Property::data(element.get(), elements.attributes()),
            );
        }
    }

    pub(crate) fn sparse_indices(self, vm: &Vm) -> Vec<u32> {
        let shape = self.shape(vm);
        if !shape.has(Flags::SPARSE) {
            return Vec::new();
        }
        shape.with_entries(|entries| entries.filter_map(|entry| entry.key.as_index()).collect())
    }

    /// The indices of the elements that it stores, in ascending order.
    pub fn element_indices(self, vm: &Vm) -> Vec<u32> {
        let mut indices = self.sparse_indices(vm);
        let is_sparse = !indices.is_empty();
        let capacity = self.elements().len() as u32;
        let end = self.as_array().map_or(capacity, |array| array.length().min(capacity));
        indices.extend((0..end).filter(|&index| self.dense_element(index as usize).is_some()));
        if is_sparse {
            indices.sort_unstable();
        }
        // An object used as a queue leaves ever more holes behind, which each listing would walk.
        if self.kind() == Kind::Object && end as usize > (indices.len() + DENSITY) * DENSITY * 2 {
            self.make_sparse(vm);
        }
        indices
    }
}
