//! Sorting. Values stay in a rooted list while their positions are sorted.

use isocov_vm::{Args, Array, Chars, JsResult, JsString, Object, RootedVec, Value, Vm};

use super::like::Arrays;
use super::{Family, timsort};

/// The first argument of a sorting method.
pub(crate) fn comparator(vm: &Vm, argument: Value) -> JsResult<Option<Object>> {
    if argument.is_undefined() || argument.is_callable() {
        return Ok(argument.as_object());
    }
    let shown = argument.describe_plainly(vm);
    Err(vm.type_error(format!(
        "The comparison function must be either a function or undefined: {shown}"
    )))
}

/// The values in the comparator's order, or else in that of their strings, with `undefined` last.
///
/// <https://tc39.es/ecma262/#sec-comparearrayelements>
pub(crate) fn sorted(
    vm: &mut Vm,
    values: &[Value],
    comparator: Option<Object>,
) -> JsResult<RootedVec> {
    let mut order: Vec<u32> = (0..values.len() as u32).collect();
    order.retain(|&position| !values[position as usize].is_undefined());
    match comparator {
        _ if order.len() < 2 => {}
        Some(comparator) => timsort::sort(&mut order, |left, right| {
            let verdict = vm.call(
                comparator,
                Value::UNDEFINED,
                &[values[left as usize], values[right as usize]],
            )?;
            Ok(verdict.to_number(vm)? < 0.0)
        })?,
        None => sort_as_strings(vm, values, &mut order)?,
    }
    let mut result = RootedVec::with_capacity(vm, values.len());
    result.extend(vm, order.iter().map(|&position| values[position as usize]));
    result.extend(vm, std::iter::repeat_n(Value::UNDEFINED, values.len() - order.len()));
    Ok(result)
}

fn sort_as_strings(vm: &mut Vm, values: &[Value], order: &mut [u32]) -> JsResult<()> {
    let mut strings = RootedVec::<JsString>::with_capacity(vm, values.len());
    for value in values {
        let string = value.to_string(vm)?;
        strings.push(vm, string);
        vm.poll()?;
    }
    // Most comparisons are settled by the first units, packed into a number.
    let chars = |position: u32| strings[position as usize].chars(vm);
    let width = if order.iter().all(|&position| matches!(chars(position), Chars::Latin1(_))) {
        8
    } else {
        16
    };
    let head = |chars: Chars<'_>| {
        (0..64 / width)
            .fold(0, |head, index| head << width | u64::from(chars.get(index).unwrap_or(0)))
    };
    let mut keyed: Vec<(u64, u32)> =
        order.iter().map(|&position| (head(chars(position)), position)).collect();
    keyed.sort_unstable();
    for tied in keyed.chunk_by_mut(|left, right| left.0 == right.0) {
        tied.sort_by_key(|&(_, position)| chars(position));
    }
    order.iter_mut().zip(keyed).for_each(|(slot, (_, position))| *slot = position);
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.sort>
pub(super) fn sort(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let comparator = comparator(vm, args.get(0))?;
    let target = Arrays::open(vm, args, "sort")?;
    let mut values = RootedVec::with_capacity(vm, target.length.min(1024) as usize);
    for index in 0..target.length {
        if let Some(element) = target.present(vm, index)? {
            values.push(vm, element);
        }
    }
    let values = sorted(vm, &values, comparator)?;
    for index in 0..target.length {
        target.put(vm, index, values.get(index as usize).copied())?;
    }
    Ok(target.object.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tosorted>
pub(super) fn to_sorted(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let comparator = comparator(vm, args.get(0))?;
    let source = Arrays::open(vm, args, "toSorted")?;
    let length =
        u32::try_from(source.length).map_err(|_| vm.range_error("Invalid array length"))?;
    vm.check_room(length as usize * size_of::<Value>())?;
    let mut values = RootedVec::with_capacity(vm, length as usize);
    for index in 0..source.length {
        let element = source.get(vm, index)?;
        values.push(vm, element);
    }
    let values = sorted(vm, &values, comparator)?;
    Ok(Array::from_list(vm, values).into())
}
