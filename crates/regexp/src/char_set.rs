//! Exact sets of characters, for use while compiling.

use std::ops::RangeInclusive;

pub(crate) const MAX_CODE_POINT: u32 = 0x10FFFF;

/// Inclusive ranges that are sorted and neither overlap nor touch.
#[derive(Clone, Debug, Default)]
pub(crate) struct CharSet(Vec<(u32, u32)>);

impl CharSet {
    pub fn new(ranges: impl Into<Vec<(u32, u32)>>) -> CharSet {
        let mut ranges = ranges.into();
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        CharSet(ranges)
    }

    pub fn single(code: u32) -> CharSet {
        CharSet(vec![(code, code)])
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    pub fn complement(&self) -> CharSet {
        let mut gaps = Vec::with_capacity(self.0.len() + 1);
        let mut next = 0;
        for &(low, high) in &self.0 {
            if low > next {
                gaps.push((next, low - 1));
            }
            next = high + 1;
        }
        if next <= MAX_CODE_POINT {
            gaps.push((next, MAX_CODE_POINT));
        }
        CharSet(gaps)
    }
}

/// A union of many sets, in time and space that follow their total size.
#[derive(Default)]
pub(crate) struct Union(Vec<(u32, u32)>);

impl Union {
    pub fn add(&mut self, set: &CharSet) {
        if self.0.len() + set.0.len() > self.0.capacity() {
            self.0 = CharSet::new(std::mem::take(&mut self.0)).0;
            self.0.reserve(self.0.len() + set.0.len());
        }
        self.0.extend(&set.0);
    }

    pub fn finish(self) -> CharSet {
        CharSet::new(self.0)
    }
}

impl FromIterator<RangeInclusive<u32>> for CharSet {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<u32>>>(ranges: I) -> CharSet {
        CharSet::new(ranges.into_iter().map(RangeInclusive::into_inner).collect::<Vec<_>>())
    }
}
