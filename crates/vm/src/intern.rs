//! The table of interned strings, and what can serve as a property key.

use hashbrown::HashTable;
use isocov_heap::Liveness;

use crate::chars::with_chars_of;
use crate::{Chars, JsString, PropertyKey, Symbol, Value, Vm, atom};

/// Holds its atoms weakly.
pub(crate) struct Atoms(HashTable<PropertyKey>);

/// Hash tables look at both ends of a hash.
#[inline(always)]
pub(crate) fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Atoms {
    pub fn new() -> Self {
        let mut atoms = Atoms(HashTable::with_capacity(400));
        atom::NAMES.iter().for_each(|&name| atoms.insert(name));
        atoms
    }

    fn insert(&mut self, atom: PropertyKey) {
        self.0.insert_unique(spread(atom.hash()), atom, |atom| spread(atom.hash()));
    }

    pub fn sweep(&mut self, liveness: &Liveness<'_>) {
        self.0.retain(|atom| liveness.is_live(*atom));
    }
}

impl Vm {
    /// The one interned string with these contents, even if they spell an array index.
    #[inline]
    pub(crate) fn intern(&self, chars: Chars<'_>) -> JsString {
        self.intern_hashed(chars, chars.hash())
    }

    fn intern_hashed(&self, chars: Chars<'_>, hash: u32) -> JsString {
        if chars.len() <= 1 && chars.fits_latin1() {
            return JsString::new(self, chars);
        }
        let mut atoms = self.atoms.borrow_mut();
        let is_same =
            |atom: &PropertyKey| atom.as_name().is_some_and(|name| name.flat_chars() == chars);
        atoms.0.find(spread(hash), is_same).and_then(|atom| atom.as_name()).unwrap_or_else(|| {
            let atom = JsString::new_atom(self, chars, hash);
            atoms.insert(PropertyKey::from_atom(atom));
            atom
        })
    }
}

/// Something that names a property without running any code.
pub trait IntoKey {
    fn into_key(self, vm: &Vm) -> PropertyKey;
}

impl IntoKey for PropertyKey {
    #[inline(always)]
    fn into_key(self, _: &Vm) -> PropertyKey {
        self
    }
}

impl IntoKey for Symbol {
    #[inline(always)]
    fn into_key(self, _: &Vm) -> PropertyKey {
        self.into()
    }
}

impl IntoKey for Chars<'_> {
    #[inline]
    fn into_key(self, vm: &Vm) -> PropertyKey {
        self.as_index().map_or_else(|| PropertyKey::from_atom(vm.intern(self)), PropertyKey::index)
    }
}

impl IntoKey for &str {
    fn into_key(self, vm: &Vm) -> PropertyKey {
        with_chars_of(self, |chars| chars.into_key(vm))
    }
}

impl IntoKey for JsString {
    #[inline]
    fn into_key(self, vm: &Vm) -> PropertyKey {
        let chars = self.chars(vm);
        match chars.as_index() {
            Some(index) => PropertyKey::index(index),
            None if self.is_atom() => PropertyKey::from_atom(self),
            None => PropertyKey::from_atom(vm.intern_hashed(chars, self.hash(vm))),
        }
    }
}

macro_rules! integer_keys {
    ($($type:ty),*) => {$(
        impl IntoKey for $type {
            #[inline(always)]
            fn into_key(self, vm: &Vm) -> PropertyKey {
                match u32::try_from(self) {
                    Ok(index @ ..=PropertyKey::MAX_INDEX) => PropertyKey::index(index),
                    _ => itoa::Buffer::new().format(self).into_key(vm),
                }
            }
        }
    )*};
}

integer_keys!(i32, u32, u64, usize);

impl PropertyKey {
    /// The string or symbol that programs see.
    #[inline]
    pub fn to_value(self, vm: &Vm) -> Value {
        self.as_index()
            .map_or(self.to_primitive(), |index| vm.number_to_string(index.into()).into())
    }

    /// As an error message shows it.
    pub fn to_text(self, vm: &Vm) -> String {
        match self.as_symbol() {
            Some(name) if self.is_private() => {
                name.description().unwrap_or(JsString::EMPTY).to_text(vm)
            }
            _ => self.to_primitive().describe_plainly(vm),
        }
    }
}
