//! Property keys.

use super::string::StringCell;
use super::{identity, reference};
use crate::{JsString, Symbol, SymbolKind, Value};

/// An array index, a symbol, or an interned string that is no array index. Keys never move.
#[repr(transparent)]
pub struct PropertyKey(pub(super) Value);

reference!(PropertyKey);
identity!(PropertyKey);

impl PropertyKey {
    pub const MAX_INDEX: u32 = u32::MAX - 1;

    #[inline(always)]
    pub const fn index(index: u32) -> PropertyKey {
        debug_assert!(index <= Self::MAX_INDEX);
        PropertyKey(Value::int(index.cast_signed()))
    }

    /// The string must be interned, and no array index.
    #[inline(always)]
    pub(crate) const fn from_atom(atom: JsString) -> PropertyKey {
        PropertyKey(Value::from_cell(atom.0))
    }

    #[inline(always)]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int().map(i32::cast_unsigned)
    }

    /// The string of a key that is neither a symbol nor an array index.
    #[inline(always)]
    pub fn as_name(self) -> Option<JsString> {
        self.0.as_string()
    }

    #[inline(always)]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.0.as_symbol()
    }

    #[inline(always)]
    pub fn is_symbol(self) -> bool {
        self.as_symbol().is_some()
    }

    #[inline(always)]
    pub(crate) fn is_private(self) -> bool {
        self.as_symbol().is_some_and(|symbol| symbol.kind() == SymbolKind::Private)
    }

    /// A value that converts back to this key without running any code. An index is a number.
    #[inline(always)]
    pub(crate) fn to_primitive(self) -> Value {
        self.as_index().map_or(self.0, Value::from)
    }

    #[inline(always)]
    pub(crate) fn hash(self) -> u32 {
        match self.as_index() {
            Some(index) => index,
            // SAFETY: strings and symbols start alike, and a key's hash is always filled in.
            None => unsafe { self.0.cast::<StringCell>() }.stored_hash(),
        }
    }
}

impl Value {
    /// A symbol or an interned string, for probing a cache. It may spell an index, and then misses.
    #[inline(always)]
    pub(crate) fn as_ready_key(self) -> Option<PropertyKey> {
        self.as_string()
            .map_or(self.as_symbol().is_some(), JsString::is_atom)
            .then_some(PropertyKey(self))
    }
}

impl From<Symbol> for PropertyKey {
    #[inline(always)]
    fn from(symbol: Symbol) -> PropertyKey {
        PropertyKey(symbol.into())
    }
}

impl std::hash::Hash for PropertyKey {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u32(PropertyKey::hash(*self));
    }
}
