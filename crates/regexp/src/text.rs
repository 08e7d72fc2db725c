//! Reading Latin-1 and UTF-16 text through one interface.

pub(crate) trait Unit: Copy + Eq + Into<u32> {
    /// Whether a unit can be a surrogate.
    const WIDE: bool;

    /// The text as bytes, for `memchr`, if it is Latin-1.
    fn as_bytes(text: &[Self]) -> Option<&[u8]>;
}

impl Unit for u8 {
    const WIDE: bool = false;

    fn as_bytes(text: &[u8]) -> Option<&[u8]> {
        Some(text)
    }
}

impl Unit for u16 {
    const WIDE: bool = true;

    fn as_bytes(_: &[u16]) -> Option<&[u8]> {
        None
    }
}

pub(crate) fn is_lead(code: u32) -> bool {
    (0xD800..0xDC00).contains(&code)
}

pub(crate) fn is_trail(code: u32) -> bool {
    (0xDC00..0xE000).contains(&code)
}

pub(crate) fn combine(lead: u32, trail: u32) -> u32 {
    0x10000 + ((lead - 0xD800) << 10) + (trail - 0xDC00)
}

/// A character is a code point if `unicode`, and otherwise a code unit.
pub(crate) trait Text {
    /// Whether `index` lies between the halves of a surrogate pair.
    fn splits_pair(&self, index: usize) -> bool;
    /// The character that starts at `index`, and where it ends.
    fn char_at(&self, index: usize, unicode: bool) -> Option<(u32, usize)>;
    /// The character that ends at `index`, and where it starts.
    fn char_before(&self, index: usize, unicode: bool) -> Option<(u32, usize)>;

    /// The character beside `index`, and the index beyond it.
    #[inline(always)]
    fn step(&self, index: usize, backward: bool, unicode: bool) -> Option<(u32, usize)> {
        if backward { self.char_before(index, unicode) } else { self.char_at(index, unicode) }
    }
}

impl<U: Unit> Text for [U] {
    #[inline(always)]
    fn splits_pair(&self, index: usize) -> bool {
        U::WIDE
            && self.get(index.wrapping_sub(1)).is_some_and(|&unit| is_lead(unit.into()))
            && self.get(index).is_some_and(|&unit| is_trail(unit.into()))
    }

    #[inline(always)]
    fn char_at(&self, index: usize, unicode: bool) -> Option<(u32, usize)> {
        let unit = (*self.get(index)?).into();
        if unicode && self.splits_pair(index + 1) {
            return Some((combine(unit, self[index + 1].into()), index + 2));
        }
        Some((unit, index + 1))
    }

    #[inline(always)]
    fn char_before(&self, index: usize, unicode: bool) -> Option<(u32, usize)> {
        let unit = (*self.get(index.wrapping_sub(1))?).into();
        if unicode && self.splits_pair(index - 1) {
            return Some((combine(self[index - 2].into(), unit), index - 2));
        }
        Some((unit, index - 1))
    }
}
