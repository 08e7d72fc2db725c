//! Cheap, conservative sets of what may come next in the input.

use std::ops::{BitAnd, BitOr, Sub};

use crate::text::Unit;

/// The key of every code unit above Latin-1.
pub(crate) const WIDE: usize = 256;
/// The key of the end of the input.
pub(crate) const END: usize = 257;

/// What is at `index`: a Latin-1 unit, [`WIDE`] or [`END`].
#[inline(always)]
pub(crate) fn key_at<U: Unit>(text: &[U], index: usize) -> usize {
    text.get(index).map_or(END, |&unit| key_of(unit.into()))
}

#[inline(always)]
pub(crate) fn key_of(code: u32) -> usize {
    (code as usize).min(WIDE)
}

/// A bitmap of keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NextSet([u64; 5]);

impl NextSet {
    pub const NONE: NextSet = NextSet([0; 5]);
    pub const LATIN1: NextSet = NextSet([!0, !0, !0, !0, 0]);
    pub const ALL: NextSet = NextSet([!0, !0, !0, !0, 0b11]);

    pub fn of(ranges: &[(u32, u32)]) -> NextSet {
        let mut set = NextSet::NONE;
        for &(low, high) in ranges {
            let (low, high) = (key_of(low), key_of(high));
            for word in low / 64..=high / 64 {
                let (from, to) = (low.saturating_sub(word * 64), (high - word * 64).min(63));
                set.0[word] |= (!0 << from) & (!0 >> (63 - to));
            }
            if high == WIDE {
                break;
            }
        }
        set
    }

    pub fn with(mut self, key: usize) -> NextSet {
        self.0[key / 64] |= 1 << (key % 64);
        self
    }

    #[inline(always)]
    pub fn contains(&self, key: usize) -> bool {
        self.0[key / 64] >> (key % 64) & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self == NextSet::NONE
    }

    pub fn keys(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(word, bits)| {
            std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)))
                .take_while(|&bits| bits != 0)
                .map(move |bits| word * 64 + bits.trailing_zeros() as usize)
        })
    }

    /// The Latin-1 members, if they are few enough for `memchr`.
    pub fn needles(self) -> Option<Needles> {
        let mut bytes = (self & NextSet::LATIN1).keys().map(|key| key as u8);
        match [bytes.next(), bytes.next(), bytes.next(), bytes.next()] {
            [None, ..] => Some(Needles::Zero),
            [Some(a), None, ..] => Some(Needles::One(a)),
            [Some(a), Some(b), None, _] => Some(Needles::Two(a, b)),
            [Some(a), Some(b), Some(c), None] => Some(Needles::Three(a, b, c)),
            _ => None,
        }
    }

    fn zip(self, other: NextSet, combine: impl Fn(u64, u64) -> u64) -> NextSet {
        NextSet(std::array::from_fn(|word| combine(self.0[word], other.0[word])))
    }
}

impl BitOr for NextSet {
    type Output = NextSet;

    fn bitor(self, other: NextSet) -> NextSet {
        self.zip(other, |a, b| a | b)
    }
}

impl BitAnd for NextSet {
    type Output = NextSet;

    fn bitand(self, other: NextSet) -> NextSet {
        self.zip(other, |a, b| a & b)
    }
}

impl Sub for NextSet {
    type Output = NextSet;

    fn sub(self, other: NextSet) -> NextSet {
        self.zip(other, |a, b| a & !b)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Needles {
    Zero,
    One(u8),
    Two(u8, u8),
    Three(u8, u8, u8),
}

impl Needles {
    #[inline]
    pub fn find(self, bytes: &[u8]) -> Option<usize> {
        match self {
            Needles::Zero => None,
            Needles::One(a) => memchr::memchr(a, bytes),
            Needles::Two(a, b) => memchr::memchr2(a, b, bytes),
            Needles::Three(a, b, c) => memchr::memchr3(a, b, c, bytes),
        }
    }
}
