//! Sorting and reversing typed arrays.

use isocov_vm::{Args, ElementType, JsResult, Object, RootedVec, Value, Vm};

use super::create::{Mould, listed, store_all};
use super::{View, this_view};
use crate::array::sort::{comparator, sorted};

fn this_copy(vm: &mut Vm, args: Args, method: &str) -> JsResult<View> {
    let (source, _) = this_view(vm, args, method)?;
    Mould::intrinsic(vm, source.element).copy_of(vm, source)
}

pub(super) fn reverse(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(reverse_in_place(vm, this_view(vm, args, "reverse")?.0))
}

pub(super) fn to_reversed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let copy = this_copy(vm, args, "toReversed")?;
    Ok(reverse_in_place(vm, copy))
}

fn reverse_in_place(vm: &Vm, view: View) -> Value {
    let bytes = &mut view.buffer.bytes_mut(vm)[view.byte_range()];
    match view.element.size() {
        1 => bytes.reverse(),
        2 => bytes.as_chunks_mut::<2>().0.reverse(),
        4 => bytes.as_chunks_mut::<4>().0.reverse(),
        _ => bytes.as_chunks_mut::<8>().0.reverse(),
    }
    view.into()
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.sort>
pub(super) fn sort(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let comparator = comparator(vm, args.get(0))?;
    sort_in_place(vm, this_view(vm, args, "sort")?.0, comparator)
}

pub(super) fn to_sorted(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let comparator = comparator(vm, args.get(0))?;
    let copy = this_copy(vm, args, "toSorted")?;
    sort_in_place(vm, copy, comparator)
}

fn sort_in_place(vm: &mut Vm, view: View, comparator: Option<Object>) -> JsResult<Value> {
    if comparator.is_some() {
        vm.check_room(view.length().unwrap_or(0) * size_of::<Value>())?;
        let values = RootedVec::collect(vm, (0..).map_while(|index| view.get_element(vm, index)));
        let values = sorted(vm, &values, comparator)?;
        store_all(vm, view, 0, listed(vm, values))?;
    } else {
        sort_numerically(&mut view.buffer.bytes_mut(vm)[view.byte_range()], view.element);
    }
    Ok(view.into())
}

/// Sorts elements as unsigned integers, turning each into a key that has its order, and back.
macro_rules! sort_as {
    ($bits:ty, $bytes:ident, $to_key:expr, $from_key:expr) => {{
        const SIGN: $bits = 1 << (<$bits>::BITS - 1);
        let elements = $bytes.as_chunks_mut().0;
        for element in &mut *elements {
            *element = $to_key(<$bits>::from_ne_bytes(*element), SIGN).to_ne_bytes();
        }
        elements.sort_unstable_by_key(|element| <$bits>::from_ne_bytes(*element));
        for element in elements {
            *element = $from_key(<$bits>::from_ne_bytes(*element), SIGN).to_ne_bytes();
        }
    }};
}

macro_rules! sort_integers {
    ($bits:ty, $bytes:ident, $is_signed:ident) => {{
        let flip = |bits: $bits, sign: $bits| if $is_signed { bits ^ sign } else { bits };
        sort_as!($bits, $bytes, flip, flip)
    }};
}

macro_rules! sort_floats {
    ($bits:ty, $bytes:ident, $infinity:expr) => {{
        // A NaN loses its sign, so that all of them come last.
        let to_key = |bits: $bits, sign: $bits| {
            if (sign..=sign | $infinity).contains(&bits) { !bits } else { bits | sign }
        };
        let from_key = |key: $bits, sign: $bits| if key < sign { !key } else { key ^ sign };
        sort_as!($bits, $bytes, to_key, from_key)
    }};
}

fn sort_numerically(bytes: &mut [u8], element: ElementType) {
    use ElementType::*;
    let is_signed = matches!(element, Int8 | Int16 | Int32 | BigInt64);
    match element {
        Int8 | Uint8 | Uint8Clamped => sort_integers!(u8, bytes, is_signed),
        Int16 | Uint16 => sort_integers!(u16, bytes, is_signed),
        Int32 | Uint32 => sort_integers!(u32, bytes, is_signed),
        BigInt64 | BigUint64 => sort_integers!(u64, bytes, is_signed),
        Float16 => sort_floats!(u16, bytes, 0x7C00),
        Float32 => sort_floats!(u32, bytes, f32::INFINITY.to_bits()),
        Float64 => sort_floats!(u64, bytes, f64::INFINITY.to_bits()),
    }
}
