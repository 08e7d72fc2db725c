//! The methods that make a new array from the elements of others.

use isocov_vm::{Args, Array, Field, JsResult, MAX_SAFE_INTEGER, Object, Value, Values, Vm, atom};

use super::like::{Arrays, define_element, set_length, too_long};
use super::mutate::splice_bounds;
use super::search::position;
use super::visit::Visit;
use super::{ArrayLike, Family, Maker};

/// Defines on `result`, from index `to` on, those of `count` elements that exist.
fn copy_run(
    vm: &mut Vm,
    source: ArrayLike,
    from: u64,
    count: u64,
    result: Object,
    to: u64,
) -> JsResult<()> {
    for offset in 0..count {
        if let Some(element) = source.present(vm, from + offset)? {
            define_element(vm, result, to + offset, element)?;
        }
    }
    Ok(())
}

/// A new array of the receiver's species, with `count` of its elements.
#[inline]
pub(super) fn copy_out(vm: &mut Vm, source: ArrayLike, start: u64, count: u64) -> JsResult<Value> {
    let maker = Maker::species(vm, source.object)?;
    if let Some(array) = source.unchanged().filter(|_| maker.is_plain())
        && let Some(fields) = array.dense(vm)
    {
        let fields = &fields[start as usize..][..count as usize];
        vm.check_room(size_of_val(fields))?;
        return Ok(
            Array::from_storage(vm, Values::copied(vm, fields, fields.len()), fields.len()).into()
        );
    }
    let result = maker.create(vm, Some(count))?;
    copy_run(vm, source, start, count, result, 0)?;
    set_length(vm, result, count)?;
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.slice>
pub(super) fn slice(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = Arrays::open(vm, args, "slice")?;
    let start = args.get(0).to_relative_index(vm, source.length, 0)?;
    let end = args.get(1).to_relative_index(vm, source.length, source.length)?;
    copy_out(vm, source, start, end.saturating_sub(start))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.concat>
pub(super) fn concat(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let first = args.this().to_object(vm)?;
    let maker = Maker::species(vm, first)?;
    let items = std::iter::once(first.into()).chain(args.all().iter().copied());
    if maker.is_plain()
        && let Some(length) =
            items.clone().map(|item| dense_contribution(vm, item)).sum::<Option<usize>>()
        && u32::try_from(length).is_ok()
    {
        return concat_dense(vm, items, length);
    }
    let result = maker.create(vm, Some(0))?;
    let mut length = 0;
    for item in items {
        let spread = spreadable(vm, item)?;
        let count = spread.map_or(1, |source| source.length);
        if length + count > MAX_SAFE_INTEGER {
            return Err(too_long(vm));
        }
        match spread {
            Some(source) => copy_run(vm, source, 0, count, result, length)?,
            None => define_element(vm, result, length, item)?,
        }
        length += count;
    }
    set_length(vm, result, length)?;
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-isconcatspreadable>
fn spreadable(vm: &mut Vm, item: Value) -> JsResult<Option<ArrayLike>> {
    let Some(object) = item.as_object() else { return Ok(None) };
    let wish = object.get(vm, atom::SYMBOL_IS_CONCAT_SPREADABLE)?.defined();
    let spreads = wish.map_or_else(|| item.is_array(vm), |wish| Ok(wish.to_boolean()))?;
    spreads.then(|| ArrayLike::of(vm, object)).transpose()
}

/// How many elements an item adds, if it is a dense array or a plain single element.
#[inline]
fn dense_contribution(vm: &Vm, item: Value) -> Option<usize> {
    let Some(object) = item.as_object() else { return Some(1) };
    if object.is_exotic() || !object.peek(vm, atom::SYMBOL_IS_CONCAT_SPREADABLE)?.is_undefined() {
        return None;
    }
    object.as_array().map_or(Some(1), |array| Some(array.dense(vm)?.len()))
}

fn concat_dense(vm: &Vm, items: impl Iterator<Item = Value>, length: usize) -> JsResult<Value> {
    vm.check_room(length * size_of::<Value>())?;
    let storage = Values::new(vm, &[], length);
    let mut rest = &storage[..];
    for item in items {
        let (array, single) = (item.as_array(), [Field::new(item)]);
        let fields = array.as_ref().and_then(|array| array.dense(vm)).unwrap_or(&single);
        Field::copy(vm, rest.split_off(..fields.len()).expect("the items were counted"), fields);
    }
    Ok(Array::from_storage(vm, storage, length).into())
}

/// Appends an element, or to `depth` levels what it contains.
///
/// <https://tc39.es/ecma262/#sec-flattenintoarray>
#[inline]
fn append_flat(
    vm: &mut Vm,
    result: Object,
    count: &mut u64,
    element: Value,
    depth: u64,
) -> JsResult<()> {
    if let Some(inner) = element.as_object().filter(|_| depth > 0)
        && element.is_array(vm)?
    {
        let inner = ArrayLike::of(vm, inner)?;
        return append_all_flat(vm, result, count, inner, depth - 1);
    }
    *count += 1;
    define_element(vm, result, *count - 1, element)
}

fn append_all_flat(
    vm: &mut Vm,
    result: Object,
    count: &mut u64,
    source: ArrayLike,
    depth: u64,
) -> JsResult<()> {
    vm.check_stack()?;
    vm.poll()?;
    for index in 0..source.length {
        if let Some(element) = source.present(vm, index)? {
            append_flat(vm, result, count, element, depth)?;
        }
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.flat>
pub(super) fn flat(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = Arrays::open(vm, args, "flat")?;
    let depth = args.get(0).defined().map_or(Ok(1), |depth| depth.to_length(vm))?;
    let result = Maker::species(vm, source.object)?.create(vm, Some(0))?;
    append_all_flat(vm, result, &mut 0, source, depth)?;
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.flatmap>
pub(super) fn flat_map(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let visit = Visit::open::<Arrays>(vm, args, "flatMap")?;
    let result = Maker::species(vm, visit.source.object)?.create(vm, Some(0))?;
    let mut count = 0;
    visit.all::<Arrays>(vm, |vm, _, _, mapped| {
        append_flat(vm, result, &mut count, mapped, 1).map(|()| true)
    })?;
    Ok(result.into())
}

/// A plain array whose elements `element` gives in ascending order.
#[inline]
fn tabulate(
    vm: &mut Vm,
    length: u64,
    mut element: impl FnMut(&mut Vm, u64) -> JsResult<Value>,
) -> JsResult<Value> {
    let result = Array::create(vm, length, None)?;
    for index in 0..length {
        let value = element(vm, index)?;
        define_element(vm, *result, index, value)?;
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.toreversed>
pub(super) fn to_reversed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = Arrays::open(vm, args, "toReversed")?;
    tabulate(vm, source.length, |vm, index| source.get(vm, source.length - 1 - index))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tospliced>
pub(super) fn to_spliced(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = Arrays::open(vm, args, "toSpliced")?;
    let (start, removed, length) = splice_bounds(vm, args, source.length)?;
    let items = args.rest(2);
    tabulate(vm, length, |vm, index| match index.checked_sub(start) {
        None => source.get(vm, index),
        Some(offset) if offset < items.len() as u64 => Ok(items[offset as usize]),
        Some(_) => source.get(vm, index - items.len() as u64 + removed),
    })
}

/// <https://tc39.es/ecma262/#sec-array.prototype.with>
pub(super) fn with(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = Arrays::open(vm, args, "with")?;
    let Some(replaced) = position(vm, args.get(0), source.length)? else {
        return Err(vm.range_error(format!("Invalid index : {}", args.get(0).describe_plainly(vm))));
    };
    tabulate(vm, source.length, |vm, index| {
        if index == replaced { Ok(args.get(1)) } else { source.get(vm, index) }
    })
}
