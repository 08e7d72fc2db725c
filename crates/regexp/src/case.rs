//! Case-insensitive equivalence. ASCII never reaches a Unicode table.

use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_properties::CodePointSetData;
use icu_properties::props::ChangesWhenCasemapped;

use crate::char_set::CharSet;

/// The only characters outside ASCII that fold into it, with `u` or `v`.
pub(crate) const LONG_S: u32 = 0x17F;
pub(crate) const KELVIN: u32 = 0x212A;

/// <https://tc39.es/ecma262/#sec-runtime-semantics-canonicalize-ch>
pub(crate) fn canonicalize(code: u32, unicode: bool) -> u32 {
    let Some(character) = char::from_u32(code) else { return code };
    match (character.is_ascii(), unicode) {
        (true, true) => character.to_ascii_lowercase().into(),
        (true, false) => character.to_ascii_uppercase().into(),
        (false, true) => CaseMapper::new().simple_fold(character).into(),
        (false, false) => {
            let mut upper = character.to_uppercase().map(u32::from);
            match (upper.next(), upper.next()) {
                (Some(upper @ 0x80..=0xFFFF), None) => upper,
                _ => code,
            }
        }
    }
}

/// Every ordered pair of distinct characters with one canonical form, sorted.
fn equivalent_pairs(unicode: bool) -> Vec<(u32, u32)> {
    let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
    let mut by_form: Vec<_> = cased.map(|code| (canonicalize(code, unicode), code)).collect();
    by_form.sort_unstable();
    let mut pairs = Vec::new();
    for class in by_form.chunk_by(|a, b| a.0 == b.0) {
        for &(_, code) in class {
            pairs.extend(class.iter().map(|other| (code, other.1)).filter(|(a, b)| a != b));
        }
    }
    pairs.sort_unstable();
    pairs
}

static LEGACY_PAIRS: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| equivalent_pairs(false));
static UNICODE_PAIRS: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| equivalent_pairs(true));

/// Adds every character that is equivalent to a member of `set`.
pub(crate) fn close(set: &CharSet, unicode: bool) -> CharSet {
    let mut ranges = set.ranges().to_vec();
    for &(low, high) in set.ranges() {
        if high < 0x80 {
            close_ascii(low, high, unicode, &mut ranges);
            continue;
        }
        let pairs = if unicode { &UNICODE_PAIRS } else { &LEGACY_PAIRS };
        let inside = pairs[pairs.partition_point(|pair| pair.0 < low)..].iter();
        let partners = inside.take_while(|pair| pair.0 <= high).map(|pair| pair.1);
        ranges.extend(partners.filter(|code| !(low..=high).contains(code)).map(|c| (c, c)));
    }
    CharSet::new(ranges)
}

fn close_ascii(low: u32, high: u32, unicode: bool, ranges: &mut Vec<(u32, u32)>) {
    const CASE_BIT: u32 = 0x20;
    for (a, z) in [('A', 'Z'), ('a', 'z')] {
        let (low, high) = (low.max(a.into()), high.min(z.into()));
        if low > high {
            continue;
        }
        ranges.push((low ^ CASE_BIT, high ^ CASE_BIT));
        for (letter, partner) in [('s', LONG_S), ('k', KELVIN)] {
            if unicode && (low | CASE_BIT..=high | CASE_BIT).contains(&letter.into()) {
                ranges.push((partner, partner));
            }
        }
    }
}
