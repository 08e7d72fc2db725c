//! Finding one string in another.

use bytemuck::NoUninit;
use isocov_vm::{Args, Chars, JsResult, JsString, Value, Vm};
use memchr::memmem;
use smallvec::SmallVec;

use super::{clamped, this_string};
use crate::regexp::is_regexp;

/// Setting up a substring searcher costs about as much as this many false starts.
const FALSE_STARTS: usize = 8;

trait Unit: NoUninit + Eq {
    fn first_in(self, units: &[Self]) -> Option<usize>;
    fn last_in(self, units: &[Self]) -> Option<usize>;
}

impl Unit for u8 {
    #[inline]
    fn first_in(self, units: &[u8]) -> Option<usize> {
        memchr::memchr(self, units)
    }

    #[inline]
    fn last_in(self, units: &[u8]) -> Option<usize> {
        memchr::memrchr(self, units)
    }
}

impl Unit for u16 {
    fn first_in(self, units: &[u16]) -> Option<usize> {
        // `contains` is vectorized and `position` is not.
        let start = units.chunks(32).position(|chunk| chunk.contains(&self))? * 32;
        Some(start + units[start..].iter().position(|&unit| unit == self)?)
    }

    fn last_in(self, units: &[u16]) -> Option<usize> {
        units.iter().rposition(|&unit| unit == self)
    }
}

#[inline]
fn first_occurrence<U: Unit>(text: &[U], needle: &[U]) -> Option<usize> {
    let Some((first, rest)) = needle.split_first() else { return Some(0) };
    let starts = &text[..text.len().checked_sub(rest.len())?];
    let mut from = 0;
    for _ in 0..FALSE_STARTS {
        from += first.first_in(&starts[from..])? + 1;
        if rest.is_empty() || text[from..].starts_with(rest) {
            return Some(from - 1);
        }
    }
    let finder = memmem::Finder::new(bytemuck::cast_slice::<U, u8>(needle));
    loop {
        // Bytes can also match across the boundaries of wide units.
        let offset = finder.find(bytemuck::cast_slice(&text[from..]))?;
        from += offset.div_ceil(size_of::<U>());
        if offset.is_multiple_of(size_of::<U>()) {
            return Some(from);
        }
    }
}

fn last_occurrence<U: Unit>(mut text: &[U], needle: &[U]) -> Option<usize> {
    match needle {
        [] => return Some(text.len()),
        [only] => return only.last_in(text),
        _ => {}
    }
    let finder = memmem::FinderRev::new(bytemuck::cast_slice::<U, u8>(needle));
    loop {
        let offset = finder.rfind(bytemuck::cast_slice::<U, u8>(text))?;
        let start = offset / size_of::<U>();
        if offset.is_multiple_of(size_of::<U>()) {
            return Some(start);
        }
        text = &text[..start + needle.len()];
    }
}

type Searcher<U> = fn(&[U], &[U]) -> Option<usize>;

/// Searches with the needle in the width of the text.
#[inline(always)]
fn in_one_width(
    text: Chars<'_>,
    needle: Chars<'_>,
    narrow: Searcher<u8>,
    wide: Searcher<u16>,
) -> Option<usize> {
    match (text, needle) {
        (Chars::Latin1(text), Chars::Latin1(needle)) => narrow(text, needle),
        (Chars::Utf16(text), Chars::Utf16(needle)) => wide(text, needle),
        (Chars::Utf16(text), _) => wide(text, &needle.iter().collect::<SmallVec<[u16; 32]>>()),
        (Chars::Latin1(text), _) => narrow(
            text,
            &needle
                .iter()
                .map(|unit| unit.try_into().ok())
                .collect::<Option<SmallVec<[u8; 32]>>>()?,
        ),
    }
}

/// <https://tc39.es/ecma262/#sec-stringindexof>
pub(crate) fn find(text: Chars<'_>, needle: Chars<'_>, from: usize) -> Option<usize> {
    let rest = (from <= text.len()).then(|| text.slice(from..text.len()))?;
    Some(from + in_one_width(rest, needle, first_occurrence, first_occurrence)?)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.indexof>
pub(super) fn index_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (string, needle) = (this_string(vm, args, "indexOf")?, args.get(0).to_string(vm)?);
    let from = clamped(vm, args.get(1), string.len(), 0)?;
    Ok(find(string.chars(vm), needle.chars(vm), from).map_or(Value::int(-1), Value::from))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.lastindexof>
pub(super) fn last_index_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (string, needle) = (this_string(vm, args, "lastIndexOf")?, args.get(0).to_string(vm)?);
    let latest = args.get(1).to_number(vm)?;
    let latest = if latest.is_nan() { usize::MAX } else { latest as usize };
    let text = string.chars(vm).slice(0..latest.saturating_add(needle.len()).min(string.len()));
    Ok(in_one_width(text, needle.chars(vm), last_occurrence, last_occurrence)
        .map_or(Value::int(-1), Value::from))
}

/// The receiver, and a first argument that must not be a pattern.
#[inline(always)]
fn with_needle(vm: &mut Vm, args: Args, method: &str) -> JsResult<(JsString, JsString)> {
    let string = this_string(vm, args, method)?;
    if is_regexp(vm, args.get(0))? {
        return Err(vm.type_error(format!(
            "First argument to String.prototype.{method} must not be a regular expression"
        )));
    }
    Ok((string, args.get(0).to_string(vm)?))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.includes>
pub(super) fn includes(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (string, needle) = with_needle(vm, args, "includes")?;
    let from = clamped(vm, args.get(1), string.len(), 0)?;
    Ok(find(string.chars(vm), needle.chars(vm), from).is_some().into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.startswith>
pub(super) fn starts_with(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (string, needle) = with_needle(vm, args, "startsWith")?;
    let start = clamped(vm, args.get(1), string.len(), 0)?;
    let end = start + needle.len();
    Ok((end <= string.len() && string.chars(vm).slice(start..end) == needle.chars(vm)).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.endswith>
pub(super) fn ends_with(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (string, needle) = with_needle(vm, args, "endsWith")?;
    let end = clamped(vm, args.get(1), string.len(), string.len())?;
    let start = end.checked_sub(needle.len());
    Ok(start.is_some_and(|start| string.chars(vm).slice(start..end) == needle.chars(vm)).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_searches_agree_with_a_plain_scan() {
        let mut random = fastrand::Rng::with_seed(1);
        // These units share bytes, so that there are matches across their boundaries.
        let mut text = |most| {
            (0..random.usize(1..most))
                .map(|_| [1, 0x100, 0x101][random.usize(..3)])
                .collect::<Vec<u16>>()
        };
        for _ in 0..2000 {
            let (text, needle) = (text(200), text(7));
            let windows = || text.windows(needle.len());
            assert_eq!(
                first_occurrence(&text, &needle),
                windows().position(|window| window == needle)
            );
            assert_eq!(
                last_occurrence(&text, &needle),
                windows().rposition(|window| window == needle)
            );
        }
    }
}
