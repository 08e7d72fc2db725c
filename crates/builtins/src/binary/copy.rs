//! The methods of typed arrays that move runs of bytes.

use std::ops::Range;

use isocov_vm::{Args, ElementType, JsResult, TypedArray, Value, Vm};

use super::create::{Mould, create_species, store_all};
use super::{Buffer, View, as_view, length_for, relative_index, this_view};
use crate::array::ArrayLike;

/// Copies between places, each a buffer and an offset. They may overlap.
pub(super) fn copy_bytes(
    vm: &Vm,
    (source, from): (Buffer, usize),
    (target, to): (Buffer, usize),
    count: usize,
) {
    if count == 0 {
        return;
    }
    if source == target {
        target.bytes_mut(vm).copy_within(from..from + count, to);
    } else {
        target.bytes_mut(vm)[to..to + count].copy_from_slice(&source.bytes(vm)[from..from + count]);
    }
}

fn place(view: View, index: usize) -> (Buffer, usize) {
    (view.buffer, view.byte_offset + index * view.element.size())
}

/// Whether converting an element leaves its bytes as they are.
fn keeps_bits(from: ElementType, to: ElementType) -> bool {
    let wraps = from.size() == to.size() && !from.is_float() && !to.is_float();
    from == to || (wraps && (from, to) != (ElementType::Int8, ElementType::Uint8Clamped))
}

/// Copies and converts as many of `indices` as both views have room for. They may overlap.
pub(super) fn copy_elements(
    vm: &Vm,
    source: View,
    indices: Range<usize>,
    target: View,
    to: usize,
) -> JsResult<()> {
    let (from_type, to_type) = (source.element, target.element);
    if from_type.is_bigint() != to_type.is_bigint() {
        return Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions"));
    }
    let room = |view: View, start| view.length().unwrap_or(0).saturating_sub(start);
    let count = indices.len().min(room(source, indices.start)).min(room(target, to));
    let (from, to) = (place(source, indices.start), place(target, to));
    if count == 0 || keeps_bits(from_type, to_type) {
        copy_bytes(vm, from, to, count * from_type.size());
        return Ok(());
    }
    let convert = |bytes: &[u8]| {
        let mut written = target.buffer.bytes_mut(vm);
        let slots = written[to.1..].chunks_exact_mut(to_type.size());
        for (element, slot) in bytes.chunks_exact(from_type.size()).zip(slots) {
            to_type.store(slot, from_type.load(vm, element));
        }
    };
    let (bytes, range) = (source.buffer.bytes(vm), from.1..from.1 + count * from_type.size());
    if source.buffer == target.buffer {
        let snapshot = bytes[range].to_vec();
        drop(bytes);
        convert(&snapshot);
    } else {
        convert(&bytes[range]);
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.set>
pub(super) fn set(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let target = as_view(vm, args.this())?;
    let out_of_bounds = |vm: &Vm| vm.range_error("offset is out of bounds");
    let offset = usize::try_from(args.get(1).to_saturated(vm)?).map_err(|_| out_of_bounds(vm))?;
    let room = length_for(vm, target, "set")?;
    let check_fit = |vm: &Vm, length: usize| {
        if offset.saturating_add(length) > room { Err(out_of_bounds(vm)) } else { Ok(()) }
    };
    if let Some(source) = args.get(0).downcast() {
        let length = length_for(vm, source, "set")?;
        check_fit(vm, length)?;
        copy_elements(vm, source, 0..length, target, offset)?;
    } else {
        let object = args.get(0).to_object(vm)?;
        let source = ArrayLike::of(vm, object)?;
        check_fit(vm, source.length as usize)?;
        store_all(vm, target, offset, source)?;
    }
    Ok(Value::UNDEFINED)
}

/// The indices that a start and an end in the arguments, from `first` on, select.
fn selected(vm: &mut Vm, args: Args, first: usize, length: usize) -> JsResult<Range<usize>> {
    let start = relative_index(vm, args.get(first), length, 0)?;
    Ok(start..relative_index(vm, args.get(first + 1), length, length)?.max(start))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.subarray>
pub(super) fn subarray(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let view = args.this_instance::<TypedArray>(vm, "subarray")?;
    let indices = selected(vm, args, 0, view.length().unwrap_or(0))?;
    let arguments = [view.buffer.into(), place(view, indices.start).1.into(), indices.len().into()];
    let tracks_length = view.byte_end.is_none() && args.get(1).is_undefined();
    Ok(create_species(vm, view, &arguments[..if tracks_length { 2 } else { 3 }], "subarray")?
        .into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.slice>
pub(super) fn slice(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, length) = this_view(vm, args, "slice")?;
    let indices = selected(vm, args, 0, length)?;
    let target = create_species(vm, source, &[indices.len().into()], "slice")?;
    if indices.is_empty() {
        return Ok(target.into());
    }
    length_for(vm, source, "slice")?;
    if source.buffer == target.buffer {
        // The copy goes forwards, and so reads what it has just written.
        (indices.zip(0..))
            .try_for_each(|(from, to)| copy_elements(vm, source, from..from + 1, target, to))?;
    } else {
        copy_elements(vm, source, indices, target, 0)?;
    }
    Ok(target.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.copywithin>
pub(super) fn copy_within(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (view, length) = this_view(vm, args, "copyWithin")?;
    let to = relative_index(vm, args.get(0), length, 0)?;
    let indices = selected(vm, args, 1, length)?;
    let count = indices.len().min(length - to);
    if count > 0 {
        length_for(vm, view, "copyWithin")?;
        copy_elements(vm, view, indices.start..indices.start + count, view, to)?;
    }
    Ok(view.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.fill>
pub(super) fn fill(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (view, length) = this_view(vm, args, "fill")?;
    let value = view.element.coerce(vm, args.get(0))?;
    let indices = selected(vm, args, 1, length)?;
    let (end, size) = (indices.end.min(length_for(vm, view, "fill")?), view.element.size());
    let mut pattern = [0; 8];
    view.element.store(&mut pattern, value);
    let mut bytes = view.buffer.bytes_mut(vm);
    let bytes = &mut bytes[view.byte_range()][indices.start.min(end) * size..end * size];
    let word: [u8; 8] = std::array::from_fn(|index| pattern[index & (size - 1)]);
    let (words, rest) = bytes.as_chunks_mut();
    words.fill(word);
    rest.copy_from_slice(&word[..rest.len()]);
    Ok(view.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.with>
pub(super) fn with(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, length) = this_view(vm, args, "with")?;
    let index = args.get(0).to_saturated(vm)?;
    let index =
        if index < 0 { length.checked_add_signed(index as isize) } else { Some(index as usize) };
    let value = source.element.coerce(vm, args.get(1))?;
    let remaining = source.length().unwrap_or(0);
    let index = (index.filter(|&index| index < remaining))
        .ok_or_else(|| vm.range_error("Invalid typed array index"))?;
    let target = Mould::intrinsic(vm, source.element).zeroes(vm, length)?;
    copy_elements(vm, source, 0..length, target, 0)?;
    (remaining..length).try_for_each(|lost| target.set_element(vm, lost, Value::UNDEFINED))?;
    target.set_element(vm, index, value)?;
    Ok(target.into())
}
