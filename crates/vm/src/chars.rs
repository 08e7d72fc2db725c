//! Borrowed string contents, and building new strings.

use std::cmp::Ordering;
use std::ops::Range;

use isocov_compiler::Text;
use smallvec::SmallVec;

use crate::convert::with_number_chars;
use crate::layout::string::hash_bytes;
use crate::{JsResult, JsString, PropertyKey, Vm};

/// Code units. Text that would fit in Latin-1 may still be `Utf16`.
#[derive(Clone, Copy)]
pub enum Chars<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

/// Runs the same code on either width, with `$units` bound to the slice.
#[macro_export]
macro_rules! with_units {
    ($chars:expr, |$units:ident| $body:expr) => {
        match $chars {
            $crate::Chars::Latin1($units) => $body,
            $crate::Chars::Utf16($units) => $body,
        }
    };
}

impl<'a> Chars<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        with_units!(self, |units| units.len())
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Chars::Latin1(bytes) => bytes.get(index).copied().map(u16::from),
            Chars::Utf16(units) => units.get(index).copied(),
        }
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> u16 {
        self.get(index).expect("the index is within the string")
    }

    /// The code point at `index`, or a lone surrogate, and how many units it takes.
    #[inline]
    pub fn code_point_at(self, index: usize) -> (u32, usize) {
        match (self.at(index), self.get(index + 1)) {
            (lead @ 0xD800..0xDC00, Some(trail @ 0xDC00..0xE000)) => {
                (0x10000 + (u32::from(lead - 0xD800) << 10) + u32::from(trail - 0xDC00), 2)
            }
            (unit, _) => (unit.into(), 1),
        }
    }

    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Chars<'a> {
        match self {
            Chars::Latin1(bytes) => Chars::Latin1(&bytes[range]),
            Chars::Utf16(units) => Chars::Utf16(&units[range]),
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    #[inline(always)]
    pub fn fits_latin1(self) -> bool {
        match self {
            Chars::Latin1(_) => true,
            Chars::Utf16(units) => units.iter().fold(0, |all, unit| all | unit) < 256,
        }
    }

    /// Without the white space and line terminators at its start.
    pub fn trim_start(self) -> Chars<'a> {
        self.slice(self.iter().take_while(|&unit| is_space(unit)).count()..self.len())
    }

    pub fn trim_end(self) -> Chars<'a> {
        self.slice(0..self.len() - self.iter().rev().take_while(|&unit| is_space(unit)).count())
    }

    #[inline]
    pub(crate) fn hash(self) -> u32 {
        match self {
            Chars::Latin1(bytes) => hash_bytes(bytes),
            Chars::Utf16(units) => {
                let bytes: SmallVec<[u8; 128]> = if self.fits_latin1() {
                    units.iter().map(|&unit| unit as u8).collect()
                } else {
                    units.iter().flat_map(|unit| unit.to_le_bytes()).collect()
                };
                hash_bytes(&bytes)
            }
        }
    }

    /// The array index that this is the canonical spelling of.
    #[inline(always)]
    pub(crate) fn as_index(self) -> Option<u32> {
        let digit = |unit: u16| char::from_u32(unit.into())?.to_digit(10);
        let first = digit(self.get(0)?)?;
        if first == 0 && self.len() > 1 {
            return None;
        }
        let index = self
            .iter()
            .skip(1)
            .try_fold(first, |index, unit| index.checked_mul(10)?.checked_add(digit(unit)?));
        index.filter(|&index| index <= PropertyKey::MAX_INDEX)
    }
}

/// WhiteSpace or LineTerminator.
pub fn is_space(unit: u16) -> bool {
    matches!(
        unit,
        0x09..=0x0D | 0x20 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF
    )
}

impl PartialEq for Chars<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Chars::Latin1(left), Chars::Latin1(right)) => left == right,
            (Chars::Utf16(left), Chars::Utf16(right)) => left == right,
            _ => self.len() == other.len() && self.iter().eq(other.iter()),
        }
    }
}

impl Eq for Chars<'_> {}

impl Ord for Chars<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (*self, *other) {
            (Chars::Latin1(left), Chars::Latin1(right)) => left.cmp(right),
            (Chars::Utf16(left), Chars::Utf16(right)) => left.cmp(right),
            _ => self.iter().cmp(other.iter()),
        }
    }
}

impl PartialOrd for Chars<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<'a> From<&'a Text> for Chars<'a> {
    fn from(text: &'a Text) -> Self {
        match text {
            Text::Latin1(bytes) => Chars::Latin1(bytes),
            Text::Utf16(units) => Chars::Utf16(units),
        }
    }
}

/// Lone surrogates show as U+FFFD.
impl std::fmt::Display for Chars<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Chars::Latin1(bytes) if bytes.is_ascii() => f.pad(&String::from_utf8_lossy(bytes)),
            Chars::Latin1(bytes) => {
                f.pad(&bytes.iter().copied().map(char::from).collect::<String>())
            }
            Chars::Utf16(units) => f.pad(&String::from_utf16_lossy(units)),
        }
    }
}

/// Builds a string in one byte per unit for as long as it can.
/// Past the longest string it stops growing, and `finish` fails.
#[derive(Default)]
pub struct StringBuilder {
    bytes: Vec<u8>,
    /// Takes over from `bytes` at the first wide unit.
    units: Vec<u16>,
}

impl StringBuilder {
    pub fn with_capacity(capacity: usize) -> Self {
        StringBuilder {
            bytes: Vec::with_capacity(capacity.min(JsString::MAX_LENGTH)),
            units: Vec::new(),
        }
    }

    #[inline]
    pub fn chars(&self) -> Chars<'_> {
        if self.units.is_empty() { Chars::Latin1(&self.bytes) } else { Chars::Utf16(&self.units) }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.bytes.len() + self.units.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn is_too_long(&self) -> bool {
        self.len() > JsString::MAX_LENGTH
    }

    pub fn truncate(&mut self, length: usize) {
        self.bytes.truncate(length);
        self.units.truncate(length);
    }

    #[inline]
    pub fn push_chars(&mut self, chars: Chars<'_>) {
        match chars {
            _ if self.is_too_long() => {}
            Chars::Latin1(bytes) if self.units.is_empty() => self.bytes.extend_from_slice(bytes),
            _ => self.push_other_width(chars),
        }
    }

    fn push_other_width(&mut self, chars: Chars<'_>) {
        match chars {
            Chars::Latin1(bytes) => self.units.extend(bytes.iter().copied().map(u16::from)),
            Chars::Utf16(units) if self.units.is_empty() && chars.fits_latin1() => {
                self.bytes.extend(units.iter().map(|&unit| unit as u8));
            }
            Chars::Utf16(units) => {
                self.units.extend(std::mem::take(&mut self.bytes).into_iter().map(u16::from));
                self.units.extend_from_slice(units);
            }
        }
    }

    #[inline]
    pub fn push_string(&mut self, vm: &Vm, string: JsString) {
        self.push_chars(string.chars(vm));
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            _ if self.is_too_long() => {}
            Ok(byte) if self.units.is_empty() => self.bytes.push(byte),
            _ => self.push_other_width(Chars::Utf16(&[unit])),
        }
    }

    /// A code point up to U+10FFFF, or a lone surrogate.
    #[inline]
    pub fn push_code_point(&mut self, code_point: u32) {
        match code_point.checked_sub(0x10000) {
            None => self.push_unit(code_point as u16),
            Some(offset) => {
                self.push_chars(Chars::Utf16(&[
                    0xD800 + (offset >> 10) as u16,
                    0xDC00 + (offset & 0x3FF) as u16,
                ]));
            }
        }
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        if text.is_ascii() {
            self.push_chars(Chars::Latin1(text.as_bytes()));
        } else {
            text.encode_utf16().for_each(|unit| self.push_unit(unit));
        }
    }

    /// As `Number.prototype.toString` writes it.
    #[inline]
    pub fn push_number(&mut self, number: f64) {
        with_number_chars(number, |chars| self.push_chars(chars));
    }

    pub fn finish(&self, vm: &Vm) -> JsResult<JsString> {
        if self.is_too_long() {
            return Err(vm.range_error("Invalid string length"));
        }
        vm.check_room(self.len())?;
        Ok(JsString::new(vm, self.chars()))
    }
}

impl std::fmt::Write for StringBuilder {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.push_str(text);
        Ok(())
    }
}

impl Vm {
    /// A string from Rust text. What lies past `JsString::MAX_LENGTH` is cut off.
    pub fn string(&self, text: &str) -> JsString {
        with_chars_of(text, |chars| {
            JsString::new(self, chars.slice(0..chars.len().min(JsString::MAX_LENGTH)))
        })
    }
}

#[inline]
pub(crate) fn with_chars_of<R>(text: &str, use_chars: impl FnOnce(Chars<'_>) -> R) -> R {
    if text.is_ascii() {
        use_chars(Chars::Latin1(text.as_bytes()))
    } else {
        use_chars(Chars::Utf16(&text.encode_utf16().collect::<Vec<_>>()))
    }
}
