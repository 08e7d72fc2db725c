//! Strings: flat in one or two bytes per code unit, a slice of a flat one, or a rope.

use std::cell::Cell;
use std::ops::Range;

use isocov_heap::{Field, Gc, Header, Heap, Layout, Space, WORD};
use smallvec::SmallVec;

use super::{Immortal, Kind, Number32, STRING_CLASS, reference};
use crate::{Chars, JsResult, Value, Vm};

/// The high bit keeps the collector from taking the word of length and traits for an address.
const ALWAYS: u32 = 1 << 31;
const WIDE: u32 = 1 << 30;
const ATOM: u32 = 1 << 29;
const HASH: u32 = ATOM - 1;

/// Shorter results are copied: that is cheaper than following a pointer later.
const SHORTEST_ROPE: usize = 24;
const SHORTEST_SLICE: usize = 24;

/// The start of every string, and of every symbol.
#[repr(C)]
pub struct StringCell {
    pub(super) header: Header,
    length: u32,
    traits: Cell<u32>,
}

impl StringCell {
    pub(super) const fn for_symbol(header: Header, hash: u32) -> Self {
        StringCell { header, length: 0, traits: Cell::new(ALWAYS | ATOM | hash & HASH) }
    }

    #[inline(always)]
    pub(super) fn stored_hash(&self) -> u32 {
        self.traits.get() & HASH
    }
}

/// A rope, or a slice, whose `second` is its offset in `first`.
#[repr(C)]
struct Composite {
    cell: StringCell,
    first: Field<JsString>,
    second: Field<Value>,
}

#[repr(C)]
pub struct StaticString<const N: usize> {
    cell: StringCell,
    bytes: [u8; N],
}

impl<const N: usize> Immortal<StaticString<N>> {
    pub(super) const fn atom(text: &[u8]) -> Self {
        let cell = StringCell {
            header: Kind::Latin1String.header(Layout::Leaf, STRING_CLASS),
            length: N as u32,
            traits: Cell::new(ALWAYS | ATOM | hash_bytes(text)),
        };
        Immortal(StaticString { cell, bytes: *text.first_chunk().unwrap() })
    }

    pub(super) const fn string(&'static self) -> JsString {
        // SAFETY: it starts with a `StringCell`.
        JsString(unsafe { self.as_cell() })
    }
}

static EMPTY: Immortal<StaticString<0>> = Immortal::atom(b"");
static SINGLE_BYTES: [Immortal<StaticString<1>>; 256] = {
    let mut table = [const { Immortal::atom(&[0]) }; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = Immortal::atom(&[byte as u8]);
        byte += 1;
    }
    table
};

/// Never zero, which means "not computed yet".
#[inline]
pub(crate) const fn hash_bytes(mut bytes: &[u8]) -> u32 {
    const fn mix(state: u64, word: u64) -> u64 {
        let product = (state ^ word) as u128 * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    }
    let mut state = (bytes.len() as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    let last = if let Some(last) = bytes.last_chunk() {
        u64::from_le_bytes(*last)
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u32::from_le_bytes(*first) as u64) << 32 | u32::from_le_bytes(*last) as u64
    } else if let (Some(first), Some(last)) = (bytes.first(), bytes.last()) {
        u32::from_le_bytes([*first, bytes[bytes.len() / 2], *last, 0]) as u64
    } else {
        0
    };
    while let Some((word, rest @ [_, ..])) = bytes.split_first_chunk() {
        state = mix(state, u64::from_le_bytes(*word));
        bytes = rest;
    }
    let hash = (mix(state, last) >> 20) as u32 & HASH;
    if hash == 0 { 1 } else { hash }
}

/// An immutable sequence of UTF-16 code units.
#[repr(transparent)]
pub struct JsString(pub(super) Gc<StringCell>);

reference!(JsString);

impl From<JsString> for Value {
    #[inline(always)]
    fn from(string: JsString) -> Value {
        Value::from_cell(string.0)
    }
}

impl Value {
    #[inline(always)]
    pub fn as_string(self) -> Option<JsString> {
        // SAFETY: the kind says so.
        (self.kind()? <= Kind::RopeString).then(|| JsString(unsafe { self.cast() }))
    }
}

impl JsString {
    /// As in V8.
    pub const MAX_LENGTH: usize = (1 << 29) - 24;
    pub const EMPTY: JsString = EMPTY.string();

    /// Allocates a flat string, whose contents the caller writes through the pointer.
    #[inline(always)]
    fn allocate<Unit>(heap: &Heap, space: Space, length: usize) -> (JsString, *mut Unit) {
        assert!(length <= Self::MAX_LENGTH, "callers check the length of what they build");
        let is_wide = size_of::<Unit>() == 2;
        let kind = if is_wide { Kind::Utf16String } else { Kind::Latin1String };
        let words = (size_of::<StringCell>() + length * size_of::<Unit>()).div_ceil(WORD);
        // SAFETY: a leaf needs only its fixed fields, which are written here.
        unsafe {
            let cell =
                heap.allocate::<StringCell>(space, kind.header(Layout::Leaf, STRING_CLASS), words);
            let raw = cell.as_raw().as_ptr();
            (&raw mut (*raw).length).write(length as u32);
            (&raw mut (*raw).traits).write(Cell::new(if is_wide { ALWAYS | WIDE } else { ALWAYS }));
            (JsString(cell), raw.add(1).cast())
        }
    }

    /// Copies flat parts whose lengths add up to `length` into a new string.
    #[inline(always)]
    fn join<'a>(
        heap: &Heap,
        space: Space,
        length: usize,
        is_wide: bool,
        parts_from_last: impl Iterator<Item = Chars<'a>>,
    ) -> JsString {
        let mut end = length;
        let mut claim = |count: usize| {
            end = end.checked_sub(count).expect("the parts add up to the length");
            end
        };
        if !is_wide {
            let (string, bytes) = JsString::allocate::<u8>(heap, space, length);
            for part in parts_from_last {
                // SAFETY: `claim` keeps the part inside the new string.
                let to = unsafe {
                    std::slice::from_raw_parts_mut(bytes.add(claim(part.len())), part.len())
                };
                match part {
                    Chars::Latin1(part) => copy_bytes(to, part),
                    Chars::Utf16(part) => {
                        to.iter_mut().zip(part).for_each(|(to, unit)| *to = *unit as u8)
                    }
                }
            }
            return string;
        }
        let (string, units) = JsString::allocate::<u16>(heap, space, length);
        for part in parts_from_last {
            // SAFETY: as above.
            let to =
                unsafe { std::slice::from_raw_parts_mut(units.add(claim(part.len())), part.len()) };
            match part {
                Chars::Latin1(part) => {
                    to.iter_mut().zip(part).for_each(|(to, byte)| *to = (*byte).into())
                }
                Chars::Utf16(part) => to.copy_from_slice(part),
            }
        }
        string
    }

    /// Copies at most `MAX_LENGTH` code units. Use a `StringBuilder` for what may be longer.
    #[inline]
    pub fn new(heap: &Heap, chars: Chars<'_>) -> JsString {
        match chars.len() {
            0 => JsString::EMPTY,
            1 if chars.at(0) < 256 => JsString::from_byte(chars.at(0) as u8),
            length => JsString::join(
                heap,
                Space::Young,
                length,
                !chars.fits_latin1(),
                [chars].into_iter(),
            ),
        }
    }

    #[inline(always)]
    pub fn from_byte(byte: u8) -> JsString {
        SINGLE_BYTES[usize::from(byte)].string()
    }

    #[inline(always)]
    pub fn from_unit(heap: &Heap, unit: u16) -> JsString {
        u8::try_from(unit)
            .map_or_else(|_| JsString::new(heap, Chars::Utf16(&[unit])), JsString::from_byte)
    }

    /// An atom never moves, so that shapes and code can hold it without a barrier.
    pub(crate) fn new_atom(heap: &Heap, chars: Chars<'_>, hash: u32) -> JsString {
        let atom = JsString::join(
            heap,
            Space::Old,
            chars.len(),
            !chars.fits_latin1(),
            [chars].into_iter(),
        );
        atom.0.traits.set(atom.0.traits.get() | ATOM | hash);
        atom
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.length as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Whether it is the one interned string with its contents.
    #[inline(always)]
    pub(crate) fn is_atom(self) -> bool {
        self.0.traits.get() & ATOM != 0
    }

    #[inline(always)]
    fn is_wide(self) -> bool {
        self.0.traits.get() & WIDE != 0
    }

    #[inline(always)]
    fn kind(self) -> Kind {
        Kind::of(&self.0.header)
    }

    #[inline(always)]
    fn composite(self) -> Gc<Composite> {
        debug_assert!(self.kind() >= Kind::SlicedString);
        // SAFETY: callers have checked the kind.
        unsafe { self.0.cast() }
    }

    /// The flat string that holds the contents of this one, which is no rope, and where they start.
    #[inline(always)]
    fn base(self) -> (JsString, usize) {
        if self.kind() != Kind::SlicedString {
            return (self, 0);
        }
        let slice = self.composite();
        (slice.first.get(), slice.second.get().bits() as u32 as usize)
    }

    /// The contents of a string that is no rope. The borrow pins them.
    #[inline(always)]
    pub(crate) fn flat_chars<'a>(self) -> Chars<'a> {
        debug_assert!(self.kind() != Kind::RopeString);
        let (base, offset) = self.base();
        // SAFETY: the units follow the cell, and a slice lies within its base.
        unsafe {
            let data = base.0.as_raw().add(1).as_ptr();
            if base.kind() == Kind::Latin1String {
                Chars::Latin1(std::slice::from_raw_parts(data.cast::<u8>().add(offset), self.len()))
            } else {
                Chars::Utf16(std::slice::from_raw_parts(data.cast::<u16>().add(offset), self.len()))
            }
        }
    }

    /// The contents. The borrow pins them, so it stays valid across a collection.
    #[inline(always)]
    pub fn chars(&self, heap: &Heap) -> Chars<'_> {
        if self.kind() == Kind::RopeString {
            self.flatten(heap);
        }
        self.flat_chars()
    }

    /// Turns a rope into a slice of a flat copy.
    #[inline(never)]
    fn flatten(self, heap: &Heap) {
        // Ropes lean left, so walking from the right keeps this stack shallow.
        let mut pending: SmallVec<[JsString; 16]> = SmallVec::from_slice(&[self]);
        let leaves = std::iter::from_fn(|| {
            let mut string = pending.pop()?;
            while string.kind() == Kind::RopeString {
                let rope = string.composite();
                pending.push(rope.first.get());
                // SAFETY: a rope's second half is a string.
                string = JsString(unsafe { rope.second.get().cast() });
            }
            Some(string.flat_chars())
        });
        let flat = JsString::join(heap, Space::Young, self.len(), self.is_wide(), leaves);
        self.0.header.kind.set(Kind::SlicedString as u8);
        self.composite().first.set(heap, flat);
        self.composite().second.set(heap, Value::int(0));
    }

    #[inline(always)]
    fn new_composite(
        heap: &Heap,
        kind: Kind,
        length: usize,
        wide: u32,
        first: JsString,
        second: Value,
    ) -> JsString {
        const { assert!(size_of::<Composite>() == 4 * WORD && size_of::<Number32>() == WORD) };
        // SAFETY: all four words are written.
        unsafe {
            let cell = heap.allocate::<Composite>(
                Space::Young,
                kind.header(Layout::Words, STRING_CLASS),
                4,
            );
            let raw = cell.as_raw().as_ptr();
            (&raw mut (*raw).cell.length).write(length as u32);
            (&raw mut (*raw).cell.traits).write(Cell::new(ALWAYS | wide & WIDE));
            (&raw mut (*raw).first).write(Field::new(first));
            (&raw mut (*raw).second).write(Field::new(second));
            JsString(cell.cast())
        }
    }

    #[inline]
    pub fn concat(self, vm: &Vm, right: JsString) -> JsResult<JsString> {
        let length = self.len() + right.len();
        let traits = self.0.traits.get() | right.0.traits.get();
        Ok(if self.is_empty() {
            right
        } else if right.is_empty() {
            self
        } else if length < SHORTEST_ROPE {
            let parts = [right.flat_chars(), self.flat_chars()];
            JsString::join(vm, Space::Young, length, traits & WIDE != 0, parts.into_iter())
        } else if length <= Self::MAX_LENGTH {
            JsString::new_composite(vm, Kind::RopeString, length, traits, self, right.into())
        } else {
            return Err(vm.range_error("Invalid string length"));
        })
    }

    /// The code units in `range`, which must lie within the string.
    #[inline]
    pub fn slice(self, heap: &Heap, range: Range<usize>) -> JsString {
        let chars = self.chars(heap).slice(range.clone());
        if chars.len() == self.len() {
            return self;
        }
        if chars.len() < SHORTEST_SLICE {
            return JsString::new(heap, chars);
        }
        let (base, offset) = self.base();
        let offset = Value::int((offset + range.start) as i32);
        JsString::new_composite(
            heap,
            Kind::SlicedString,
            chars.len(),
            base.0.traits.get(),
            base,
            offset,
        )
    }

    /// Equal contents give equal hashes.
    #[inline(always)]
    pub fn hash(self, heap: &Heap) -> u32 {
        if self.0.stored_hash() == 0 {
            self.0.traits.set(self.0.traits.get() | self.chars(heap).hash());
        }
        self.0.stored_hash()
    }

    #[inline(always)]
    pub fn equals(self, heap: &Heap, other: JsString) -> bool {
        self.0 == other.0
            || (self.len() == other.len()
                && !(self.is_atom() && other.is_atom())
                && self.has_contents_of(heap, other))
    }

    #[inline(never)]
    fn has_contents_of(self, heap: &Heap, other: JsString) -> bool {
        self.chars(heap) == other.chars(heap)
    }

    /// As Rust text, with U+FFFD for each lone surrogate.
    pub fn to_text(self, heap: &Heap) -> String {
        self.chars(heap).to_string()
    }
}

/// Most parts are a few bytes, for which a call to `memcpy` costs more than the copy.
#[inline(always)]
fn copy_bytes(to: &mut [u8], from: &[u8]) {
    let length = from.len();
    let mut both_ends = |half: usize| {
        to[..half].copy_from_slice(&from[..half]);
        to[length - half..length].copy_from_slice(&from[length - half..]);
    };
    match length {
        1 => both_ends(1),
        2..4 => both_ends(2),
        4..8 => both_ends(4),
        8..16 => both_ends(8),
        16..=32 => both_ends(16),
        _ => to.copy_from_slice(from),
    }
}
