//! Objects: a shape in the header, two pointers to storage, then the fields of their kind, then
//! as many properties as their shape has room for.

use isocov_heap::{Field, Gc, Header, Heap, Layout, Space, WORD};

use super::{Kind, Number32, identity, reference};
use crate::shape::Shape;
use crate::{Value, Values};

#[repr(C)]
pub struct ObjectCell {
    pub(super) header: Header,
    /// The identity hash, then the properties that did not fit inline.
    pub(super) overflow: Field<Values>,
    /// Dense elements, with holes up to their capacity.
    pub(super) elements: Field<Values>,
}

pub(crate) const OBJECT_WORDS: u8 = (size_of::<ObjectCell>() / WORD) as u8;

impl ObjectCell {
    #[inline(always)]
    pub(super) fn new(kind: Kind, layout: Layout, shape: u32) -> Self {
        ObjectCell {
            header: Header::with_class(kind as u8, layout, shape),
            overflow: Field::default(),
            elements: Field::default(),
        }
    }
}

/// Where an object keeps a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    /// A word of the object itself.
    Inline(u32),
    Overflow(u32),
}

#[repr(transparent)]
pub struct Object(pub(super) Gc<ObjectCell>);

reference!(Object);
identity!(Object);

impl From<Object> for Value {
    #[inline(always)]
    fn from(object: Object) -> Value {
        Value::from_cell(object.0)
    }
}

impl Value {
    /// The object, if it has this shape. `id` must be zero or a shape's, and no primitive's class.
    #[inline(always)]
    pub(crate) fn with_shape_id(self, id: u32) -> Option<Object> {
        // SAFETY: among the cells that programs see, only objects have a shape.
        (self.as_cell()?.aux.get() == id).then(|| Object(unsafe { self.cast() }))
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        // SAFETY: the kind says so.
        (self.kind()? >= Kind::Object).then(|| Object(unsafe { self.cast() }))
    }
}

impl Object {
    /// Allocates an object whose words after the common ones come from `word`.
    ///
    /// # Safety
    ///
    /// They must suit the kind, and cover the shape's inline slots.
    #[inline(always)]
    pub(super) unsafe fn allocate(
        heap: &Heap,
        space: Space,
        kind: Kind,
        shape: u32,
        extra_words: usize,
        word: impl Fn(usize) -> usize,
    ) -> Object {
        let header = Header::with_class(kind as u8, Layout::Words, shape);
        // SAFETY: every word is written.
        unsafe {
            let cell =
                heap.allocate::<ObjectCell>(space, header, usize::from(OBJECT_WORDS) + extra_words);
            let raw = cell.as_raw().as_ptr();
            (&raw mut (*raw).overflow).write(Field::default());
            (&raw mut (*raw).elements).write(Field::default());
            // Volatile, or a few stores become a call to `memcpy`.
            (0..extra_words).for_each(|index| {
                raw.add(1).cast::<usize>().add(index).write_volatile(word(index))
            });
            Object(cell)
        }
    }

    /// An object with no fields of its own kind. `values` fill the first inline slots.
    #[inline(always)]
    pub(crate) fn with_shape(heap: &Heap, space: Space, shape: Shape, values: &[Value]) -> Object {
        let (kind, capacity) = (shape.kind(), shape.inline_capacity());
        debug_assert!(matches!(kind, Kind::Object | Kind::Arguments | Kind::Error));
        debug_assert!(values.len() <= capacity);
        let word = |index: usize| values.get(index).copied().unwrap_or_default().bits() as usize;
        // SAFETY: these kinds have only inline slots.
        unsafe { Object::allocate(heap, space, kind, shape.id(heap), capacity, word) }
    }

    #[inline(always)]
    pub(crate) fn kind(self) -> Kind {
        Kind::of(&self.0.header)
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.kind() >= Kind::CallableExotic
    }

    /// Whether it has an [[ErrorData]] slot.
    pub fn is_error(self) -> bool {
        self.kind() == Kind::Error
    }

    #[inline(always)]
    pub(crate) fn shape_id(self) -> u32 {
        self.0.header.aux.get()
    }

    #[inline(always)]
    pub(crate) fn shape(self, heap: &Heap) -> Shape {
        // SAFETY: an object keeps its shape alive.
        unsafe { Shape::from_id(heap, self.shape_id()) }
    }

    /// The shape must descend from the same root as the current one, or have the same slots.
    #[inline(always)]
    pub(crate) fn set_shape_id(self, id: u32) {
        self.0.header.aux.set(id);
    }

    /// The slot must come from this object's shape.
    #[inline(always)]
    pub(crate) fn field(&self, slot: Slot) -> &Field<Value> {
        // SAFETY: an object always has storage for the slots of its shape.
        unsafe {
            let (base, index) = match slot {
                Slot::Inline(word) => {
                    (self.0.as_raw().cast::<Field<Value>>().as_ptr().cast_const(), word)
                }
                Slot::Overflow(index) => {
                    debug_assert!((index as usize) < self.0.overflow.get().len());
                    (self.0.overflow.get().as_ptr(), index)
                }
            };
            &*base.add(index as usize)
        }
    }

    /// Makes sure that there is storage for a slot that is about to be added.
    #[inline(always)]
    pub(crate) fn make_room(self, heap: &Heap, slot: Slot) {
        if let Slot::Overflow(index) = slot
            && index as usize >= self.0.overflow.get().len()
        {
            self.grow_overflow(heap, index as usize);
        }
    }

    #[inline(never)]
    fn grow_overflow(self, heap: &Heap, index: usize) {
        let grown = Values::copied(heap, &self.0.overflow.get(), (index * 2).max(5));
        self.0.overflow.set(heap, grown);
    }

    /// A hash that stays with the object when it moves, if it has been given one.
    #[inline(always)]
    pub fn existing_hash(self) -> Option<u32> {
        self.0.overflow.get().first()?.get().as_int().map(i32::cast_unsigned)
    }

    #[inline]
    pub fn hash(self, vm: &crate::Vm) -> u32 {
        self.existing_hash().unwrap_or_else(|| {
            let hash = vm.next_identity_hash();
            if self.0.overflow.get().is_empty() {
                self.0.overflow.set(vm, Values::new(vm, &[], 1));
            }
            self.0.overflow.get()[0].set(vm, Value::int(hash.cast_signed()));
            hash
        })
    }

    #[inline(always)]
    pub(crate) fn elements(self) -> Values {
        self.0.elements.get()
    }

    /// The current elements. The borrow pins them.
    #[inline(always)]
    pub(crate) fn element_fields(&self) -> &[Field<Value>] {
        let elements = self.elements();
        // SAFETY: the fields are in the heap, not in the local handle.
        unsafe { std::slice::from_raw_parts(elements.as_ptr(), elements.len()) }
    }

    #[inline(always)]
    pub(crate) fn set_elements(self, heap: &Heap, elements: Values) {
        self.0.elements.set(heap, elements);
    }

    #[inline(always)]
    pub fn as_array(self) -> Option<Array> {
        (self.kind() == Kind::Array).then_some(Array(self))
    }
}

/// An Array exotic object. It derefs to the object.
#[repr(transparent)]
pub struct Array(Object);

reference!(Array);
identity!(Array);

impl Array {
    pub(crate) const WORDS: u8 = OBJECT_WORDS + 1;

    /// `values` fill the first inline slots. Elements from `length` on must be holes.
    #[inline(always)]
    pub(crate) fn with_shape(
        heap: &Heap,
        shape: Shape,
        elements: Values,
        length: u32,
        values: &[Value],
    ) -> Array {
        debug_assert_eq!(shape.kind(), Kind::Array);
        let word = |index: usize| match index.checked_sub(1) {
            None => Number32::new(length).0.get() as usize,
            Some(slot) => values.get(slot).copied().unwrap_or_default().bits() as usize,
        };
        let words = 1 + shape.inline_capacity();
        // SAFETY: an array has its length and then inline slots. A fresh cell needs no barrier.
        unsafe {
            let object =
                Object::allocate(heap, Space::Young, Kind::Array, shape.id(heap), words, word);
            (&raw mut (*object.0.as_raw().as_ptr()).elements).write(Field::new(elements));
            Array(object)
        }
    }

    #[inline(always)]
    fn length_field(&self) -> &Number32 {
        // SAFETY: the length follows the common fields.
        unsafe { self.0.0.as_raw().add(1).cast().as_ref() }
    }

    #[inline(always)]
    pub fn length(self) -> u32 {
        self.length_field().get()
    }

    #[inline(always)]
    pub(crate) fn store_length(self, length: u32) {
        self.length_field().set(length);
    }
}

impl std::ops::Deref for Array {
    type Target = Object;

    #[inline(always)]
    fn deref(&self) -> &Object {
        &self.0
    }
}

impl From<Array> for Value {
    #[inline(always)]
    fn from(array: Array) -> Value {
        array.0.into()
    }
}

impl Value {
    /// An actual array. IsArray, which sees through proxies, is `Value::is_array`.
    #[inline(always)]
    pub fn as_array(self) -> Option<Array> {
        // SAFETY: the kind says so.
        (self.kind()? == Kind::Array).then(|| Array(Object(unsafe { self.cast() })))
    }
}

/// What the slot of an accessor property holds. It is replaced, never changed.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Accessor {
    pub get: Option<Object>,
    pub set: Option<Object>,
}

impl Accessor {
    pub fn to_internal(self, heap: &Heap) -> Value {
        // SAFETY: both words are written.
        unsafe {
            let cell =
                heap.allocate::<Header>(Space::Young, Kind::Accessor.header(Layout::Words, 0), 3);
            cell.as_raw().add(1).cast().write(self);
            Value::from_cell(cell)
        }
    }

    #[inline(always)]
    pub fn from_internal(value: Value) -> Option<Accessor> {
        // SAFETY: the kind says so.
        (value.kind()? == Kind::Accessor)
            .then(|| unsafe { value.cast::<Header>().as_raw().add(1).cast().read() })
    }
}
