//! Function objects: closures over bytecode, and functions written in Rust.

use isocov_heap::{Field, Gc, Heap, Space, WORD, Word};

use super::object::{OBJECT_WORDS, Object, ObjectCell};
use super::{Kind, Number32, identity, reference};
use crate::feedback::FeedbackVector;
use crate::script::Template;
use crate::{Args, JsResult, JsString, Realm, Value, Vm};

#[repr(C)]
pub struct ClosureCell {
    object: ObjectCell,
    pub(crate) template: Template,
    pub(crate) scope: Value,
    /// Shared by all closures of the template. It is looked up at this one's first call.
    pub(crate) vector: Field<Option<FeedbackVector>>,
}

/// A function defined by source text.
#[repr(transparent)]
pub struct Closure(Gc<ClosureCell>);

reference!(Closure);
identity!(Closure);

impl Closure {
    #[inline(always)]
    pub(crate) fn new(heap: &Heap, template: Template, scope: Value) -> Closure {
        let words = [template.to_word(), scope.to_word(), template.vector().to_word()];
        let (kind, shape) = template.closure_shape();
        // SAFETY: these are a closure's fields, and its shapes have no inline slots.
        unsafe {
            Closure(
                Object::allocate(heap, Space::Young, kind, shape, 3, |index| words[index]).0.cast(),
            )
        }
    }

    /// # Safety
    ///
    /// The value must be a closure.
    #[inline(always)]
    pub(crate) unsafe fn from_value_unchecked(value: Value) -> Closure {
        debug_assert!(value.kind() >= Some(Kind::ClassConstructor));
        // SAFETY: the caller vouches for it.
        Closure(unsafe { value.cast() })
    }

    #[inline(always)]
    pub fn object(self) -> Object {
        // SAFETY: the cell starts with an `ObjectCell`.
        Object(unsafe { self.0.cast() })
    }
}

impl std::ops::Deref for Closure {
    type Target = ClosureCell;

    #[inline(always)]
    fn deref(&self) -> &ClosureCell {
        &self.0
    }
}

impl From<Closure> for Value {
    #[inline(always)]
    fn from(closure: Closure) -> Value {
        Value::from_cell(closure.0)
    }
}

pub type NativeFn = fn(&mut Vm, Args) -> JsResult<Value>;

/// What the VM knows of a native function beyond its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NativeKind {
    Function,
    /// It can be called with `new`, which `Args::new_target` tells it.
    Constructor,
    /// Its captures are the target, the receiver and the first arguments.
    Bound,
}

#[repr(C)]
pub struct NativeCell {
    object: ObjectCell,
    pub(crate) code: NativeFn,
    pub(crate) realm: Realm,
    /// The kind in the low byte, and the number of captures above it.
    traits: Number32,
    /// The name that it was created with.
    pub(crate) name: JsString,
    /// The inline slots of `length` and `name`. The captures follow.
    properties: [Field<Value>; 2],
}

/// A function written in Rust.
#[repr(transparent)]
pub struct Native(Gc<NativeCell>);

reference!(Native);
identity!(Native);

impl Native {
    pub(crate) const FIRST_INLINE_SLOT: u8 =
        (std::mem::offset_of!(NativeCell, properties) / WORD) as u8;

    #[inline]
    pub(crate) fn allocate(
        vm: &Vm,
        realm: Realm,
        kind: NativeKind,
        name: JsString,
        length: Value,
        code: NativeFn,
        captures: &[Value],
    ) -> Native {
        let traits = Number32::new((captures.len() as u32) << 8 | kind as u32).0.get() as usize;
        let fixed = [
            code as usize,
            realm.to_word(),
            traits,
            name.to_word(),
            length.to_word(),
            name.to_word(),
        ];
        const { assert!(size_of::<NativeCell>() == (OBJECT_WORDS as usize + 6) * WORD) };
        let word = |index: usize| {
            fixed.get(index).copied().unwrap_or_else(|| captures[index - fixed.len()].to_word())
        };
        let (shape, words) = (realm.native_shape(vm).id(vm), fixed.len() + captures.len());
        // SAFETY: these are a native function's fields, slots and captures.
        unsafe {
            Native(Object::allocate(vm, Space::Young, Kind::Native, shape, words, word).0.cast())
        }
    }

    #[inline(always)]
    pub fn kind(self) -> NativeKind {
        match self.0.traits.get() & 0xFF {
            0 => NativeKind::Function,
            1 => NativeKind::Constructor,
            _ => NativeKind::Bound,
        }
    }

    /// The name that it was created with, whatever has become of the property.
    pub fn initial_name(self) -> JsString {
        self.0.name
    }

    /// Whether this is its code. The linker may merge functions whose code is the same.
    #[inline(always)]
    pub fn runs(self, code: NativeFn) -> bool {
        std::ptr::fn_addr_eq(self.0.code, code)
    }

    #[inline(always)]
    pub fn captures(&self) -> &[Field<Value>] {
        let count = (self.0.traits.get() >> 8) as usize;
        // SAFETY: that many fields follow the cell.
        unsafe { std::slice::from_raw_parts(self.0.as_raw().add(1).cast().as_ptr(), count) }
    }

    #[inline(always)]
    pub fn object(self) -> Object {
        // SAFETY: the cell starts with an `ObjectCell`.
        Object(unsafe { self.0.cast() })
    }
}

impl std::ops::Deref for Native {
    type Target = NativeCell;

    #[inline(always)]
    fn deref(&self) -> &NativeCell {
        &self.0
    }
}

impl Object {
    #[inline(always)]
    pub fn as_closure(self) -> Option<Closure> {
        // SAFETY: the kind says so.
        (self.kind() >= Kind::ClassConstructor).then(|| Closure(unsafe { self.0.cast() }))
    }

    #[inline(always)]
    pub fn as_native(self) -> Option<Native> {
        // SAFETY: the kind says so.
        (self.kind() == Kind::Native).then(|| Native(unsafe { self.0.cast() }))
    }
}
