//! Symbols and BigInts.

use isocov_heap::{Gc, Header, Heap, Layout, Space, Trace, Tracer};
use num_bigint::BigInt;

use super::string::{StringCell, hash_bytes};
use super::{Immortal, Kind, OTHER_PRIMITIVE_CLASS, identity, reference};
use crate::{JsString, Value, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Unique,
    /// From `Symbol.for`.
    Registered,
    /// A private name, or a key of the runtime's own. Programs never get hold of one.
    Private,
}

#[repr(C)]
pub struct SymbolCell {
    cell: StringCell,
    description: Option<JsString>,
    kind: SymbolKind,
}

impl Trace for SymbolCell {
    fn trace(&mut self, tracer: &mut Tracer<'_>) {
        self.description.trace(tracer);
    }
}

impl SymbolCell {
    const fn new(description: Option<JsString>, kind: SymbolKind, hash: u32) -> Self {
        let header = Kind::Symbol.header(Layout::Typed, OTHER_PRIMITIVE_CLASS);
        SymbolCell { cell: StringCell::for_symbol(header, hash), description, kind }
    }
}

impl Immortal<SymbolCell> {
    pub(super) const fn symbol(description: JsString, text: &str, kind: SymbolKind) -> Self {
        Immortal(SymbolCell::new(Some(description), kind, hash_bytes(text.as_bytes())))
    }
}

#[repr(transparent)]
pub struct Symbol(pub(super) Gc<SymbolCell>);

reference!(Symbol);
identity!(Symbol);

impl Symbol {
    pub fn new(vm: &Vm, description: Option<JsString>, kind: SymbolKind) -> Symbol {
        let cell = SymbolCell::new(description, kind, vm.next_identity_hash());
        // SAFETY: the cell starts with a typed header. It is old because property keys never move.
        Symbol(unsafe { vm.allocate_typed(Space::Old, cell) })
    }

    pub fn description(self) -> Option<JsString> {
        self.0.description
    }

    #[inline(always)]
    pub fn kind(self) -> SymbolKind {
        self.0.kind
    }

    pub fn hash(self) -> u32 {
        self.0.cell.stored_hash()
    }
}

#[repr(C)]
pub struct BigIntCell {
    header: Header,
    value: BigInt,
    _charge: Option<isocov_heap::Charge>,
}

isocov_heap::untraced!(BigIntCell);

#[repr(transparent)]
pub struct JsBigInt(Gc<BigIntCell>);

reference!(JsBigInt);

impl JsBigInt {
    /// Five million digits. One operation cannot be interrupted, and on larger numbers takes minutes.
    pub const MAX_BITS: u64 = 1 << 24;

    pub fn new(heap: &Heap, value: impl Into<BigInt>) -> JsBigInt {
        JsBigInt::allocate(heap, Space::Young, value.into())
    }

    /// One that never moves, so that code can hold its address.
    pub(crate) fn fixed(heap: &Heap, value: BigInt) -> JsBigInt {
        JsBigInt::allocate(heap, Space::Old, value)
    }

    fn allocate(heap: &Heap, space: Space, value: BigInt) -> JsBigInt {
        let bytes = (value.bits() / 8) as usize;
        let charge = (bytes > 128).then(|| heap.charge(bytes));
        let header = Kind::BigInt.header(Layout::Typed, OTHER_PRIMITIVE_CLASS);
        // SAFETY: the cell starts with a typed header.
        JsBigInt(unsafe {
            heap.allocate_typed(space, BigIntCell { header, value, _charge: charge })
        })
    }
}

impl std::ops::Deref for JsBigInt {
    type Target = BigInt;

    fn deref(&self) -> &BigInt {
        &self.0.value
    }
}

impl From<Symbol> for Value {
    #[inline(always)]
    fn from(symbol: Symbol) -> Value {
        Value::from_cell(symbol.0)
    }
}

impl From<JsBigInt> for Value {
    #[inline(always)]
    fn from(bigint: JsBigInt) -> Value {
        Value::from_cell(bigint.0)
    }
}

impl Value {
    #[inline(always)]
    pub fn as_symbol(self) -> Option<Symbol> {
        // SAFETY: the kind says so.
        (self.kind()? == Kind::Symbol).then(|| Symbol(unsafe { self.cast() }))
    }

    #[inline(always)]
    pub fn as_bigint(self) -> Option<JsBigInt> {
        // SAFETY: the kind says so.
        (self.kind()? == Kind::BigInt).then(|| JsBigInt(unsafe { self.cast() }))
    }
}
