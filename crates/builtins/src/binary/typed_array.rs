//! `%TypedArray%` and its prototype.

use isocov_vm::{
    Args, Blueprint, JsResult, Member, RootedVec, TypedArray, Value, Vm, atom, typed_array_length,
};

use super::create::{self, create_species, listed, store_all};
use super::{copy, order, this_view};
use crate::array::iterator::{self, Yield};
use crate::array::visit::{self, Visit};
use crate::array::{self, ArrayLike, Family, join, search};

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "TypedArray",
    0,
    |vm, _| Err(vm.type_error("Abstract class TypedArray not directly constructable")),
    Some(&PROTOTYPE),
    &[
        Member::method("of", 0, create::of),
        Member::method("from", 1, create::from),
        Member::species(),
    ],
);

pub static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::getter("buffer", |vm, args| {
        Ok(args.this_instance::<TypedArray>(vm, "buffer")?.buffer.into())
    }),
    Member::getter("byteLength", |vm, args| {
        Ok(args.this_instance::<TypedArray>(vm, "byteLength")?.byte_range().len().into())
    }),
    Member::getter("byteOffset", |vm, args| {
        Ok(args.this_instance::<TypedArray>(vm, "byteOffset")?.byte_range().start.into())
    }),
    Member::getter("length", typed_array_length),
    Member::method("entries", 0, |vm, args| iterate(vm, args, "entries", Yield::Entries)),
    Member::method("keys", 0, |vm, args| iterate(vm, args, "keys", Yield::Keys)),
    Member::object("values", &VALUES),
    Member::method("at", 1, search::at::<TypedArrays>),
    Member::method("copyWithin", 2, copy::copy_within),
    Member::method("every", 1, visit::every::<TypedArrays>),
    Member::method("fill", 1, copy::fill),
    Member::method("find", 1, visit::find::<TypedArrays>),
    Member::method("findIndex", 1, visit::find_index::<TypedArrays>),
    Member::method("findLast", 1, visit::find_last::<TypedArrays>),
    Member::method("findLastIndex", 1, visit::find_last_index::<TypedArrays>),
    Member::method("includes", 1, includes),
    Member::method("indexOf", 1, index_of),
    Member::method("join", 1, join::join::<TypedArrays>),
    Member::method("lastIndexOf", 1, search::last_index_of::<TypedArrays>),
    Member::method("reverse", 0, order::reverse),
    Member::method("set", 1, copy::set),
    Member::method("slice", 2, copy::slice),
    Member::method("some", 1, visit::some::<TypedArrays>),
    Member::method("sort", 1, order::sort),
    Member::method("subarray", 2, copy::subarray),
    Member::method("toReversed", 0, order::to_reversed),
    Member::method("toSorted", 1, order::to_sorted),
    Member::method("with", 2, copy::with),
    Member::method("filter", 1, filter),
    Member::method("forEach", 1, visit::for_each::<TypedArrays>),
    Member::method("map", 1, map),
    Member::method("reduce", 1, visit::reduce::<TypedArrays>),
    Member::method("reduceRight", 1, visit::reduce_right::<TypedArrays>),
    Member::method("toLocaleString", 0, join::to_locale_string::<TypedArrays>),
    Member::object("toString", &array::TO_STRING),
    Member::getter("", tag).under(|| atom::SYMBOL_TO_STRING_TAG),
    Member::object("", &VALUES).under(|| atom::SYMBOL_ITERATOR),
]);

static VALUES: Blueprint =
    Blueprint::function("values", 0, |vm, args| iterate(vm, args, "values", Yield::Values));

struct TypedArrays;

impl Family for TypedArrays {
    const SKIPS_HOLES: bool = false;

    #[inline]
    fn open(vm: &mut Vm, args: Args, method: &'static str) -> JsResult<ArrayLike> {
        let (view, length) = this_view(vm, args, method)?;
        Ok(ArrayLike { object: view.object(), length: length as u64 })
    }
}

fn iterate(vm: &mut Vm, args: Args, method: &str, yields: Yield) -> JsResult<Value> {
    Ok(iterator::create(vm, this_view(vm, args, method)?.0.object(), yields))
}

fn tag(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(args.this().downcast::<TypedArray>().map(|view| vm.string(view.element.array_name())).into())
}

/// Looks for an integer by its bytes, if the arguments are such that nothing else could happen.
fn find_integer(vm: &Vm, args: Args) -> Option<Option<usize>> {
    let view = args.this().downcast::<TypedArray>().filter(|view| !view.element.is_bigint())?;
    let (length, size) = (view.length()?, view.element.size());
    let from =
        usize::try_from(args.get(1).defined().map_or(Some(0), Value::as_int)?).ok()?.min(length);
    // A float has two zeroes.
    let wanted = args.get(0).as_int().filter(|&wanted| wanted != 0 || !view.element.is_float())?;
    let mut pattern = [0; 8];
    view.element.store(&mut pattern, wanted.into());
    if view.element.load(vm, &pattern).as_number() != Some(wanted.into()) {
        return Some(None);
    }
    let bytes = &view.buffer.bytes(vm)[view.byte_range()][from * size..];
    fn position<const N: usize>(bytes: &[u8], pattern: [u8; 8]) -> Option<usize> {
        bytes.as_chunks::<N>().0.iter().position(|element| Some(element) == pattern.first_chunk())
    }
    let found = match size {
        1 => memchr::memchr(pattern[0], bytes),
        2 => position::<2>(bytes, pattern),
        4 => position::<4>(bytes, pattern),
        _ => position::<8>(bytes, pattern),
    };
    Some(found.map(|index| from + index))
}

fn includes(vm: &mut Vm, args: Args) -> JsResult<Value> {
    match find_integer(vm, args) {
        Some(found) => Ok(found.is_some().into()),
        None => search::includes::<TypedArrays>(vm, args),
    }
}

fn index_of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    match find_integer(vm, args) {
        Some(found) => Ok(found.map_or(Value::int(-1), Value::from)),
        None => search::index_of::<TypedArrays>(vm, args),
    }
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.map>
fn map(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, length) = this_view(vm, args, "map")?;
    let visit = Visit::open::<TypedArrays>(vm, args, "map")?;
    let target = create_species(vm, source, &[length.into()], "map")?;
    visit.all::<TypedArrays>(vm, |vm, index, _, mapped| {
        target.set_element(vm, index as usize, mapped).map(|()| true)
    })?;
    Ok(target.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.filter>
fn filter(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (source, _) = this_view(vm, args, "filter")?;
    let mut kept = RootedVec::new();
    Visit::open::<TypedArrays>(vm, args, "filter")?.all::<TypedArrays>(
        vm,
        |vm, _, element, verdict| {
            kept.extend(vm, verdict.to_boolean().then_some(element));
            Ok(true)
        },
    )?;
    let target = create_species(vm, source, &[kept.len().into()], "filter")?;
    store_all(vm, target, 0, listed(vm, kept))?;
    Ok(target.into())
}
