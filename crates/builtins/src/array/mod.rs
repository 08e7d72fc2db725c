//! <https://tc39.es/ecma262/#sec-array-objects>
//!
//! The methods that are generic over a [`Family`] serve typed arrays too.

mod copy;
pub(crate) mod iterator;
pub(crate) mod join;
mod like;
mod mutate;
pub(crate) mod search;
pub(crate) mod sort;
mod timsort;
pub(crate) mod visit;

use isocov_vm::{
    Args, Array, Attributes, Blueprint, Intrinsic, IteratorRecord, JsResult, Member, Object, Realm,
    Value, Vm, atom,
};

pub use self::iterator::PROTOTYPE as ITERATOR_PROTOTYPE;
pub(crate) use self::like::{ArrayLike, Family};
use self::like::{Arrays, define_element, set_length};

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "Array",
    1,
    construct,
    Some(&PROTOTYPE),
    &[
        Member::method("isArray", 1, |vm, args| Ok(args.get(0).is_array(vm)?.into())),
        Member::method("from", 1, from),
        Member::method("fromAsync", 1, crate::from_async::from_async),
        Member::method("of", 0, of),
        Member::species(),
    ],
);

pub static PROTOTYPE: Blueprint = Blueprint::custom(
    |vm, _, parent| *Array::create(vm, 0, parent).expect("an empty array needs no room"),
    &[
        Member::constructor(&CONSTRUCTOR),
        Member::method("at", 1, search::at::<Arrays>),
        Member::method("concat", 1, copy::concat),
        Member::method("copyWithin", 2, mutate::copy_within),
        Member::method("fill", 1, mutate::fill),
        Member::method("find", 1, visit::find::<Arrays>),
        Member::method("findIndex", 1, visit::find_index::<Arrays>),
        Member::method("findLast", 1, visit::find_last::<Arrays>),
        Member::method("findLastIndex", 1, visit::find_last_index::<Arrays>),
        Member::method("lastIndexOf", 1, search::last_index_of::<Arrays>),
        Member::method("pop", 0, mutate::pop),
        Member::method("push", 1, mutate::push),
        Member::method("reverse", 0, mutate::reverse),
        Member::method("shift", 0, mutate::shift),
        Member::method("unshift", 1, mutate::unshift),
        Member::method("slice", 2, copy::slice),
        Member::method("sort", 1, sort::sort),
        Member::method("splice", 2, mutate::splice),
        Member::method("includes", 1, search::includes::<Arrays>),
        Member::method("indexOf", 1, search::index_of::<Arrays>),
        Member::method("join", 1, join::join::<Arrays>),
        Member::method("keys", 0, |vm, args| iterate(vm, args, iterator::Yield::Keys)),
        Member::method("entries", 0, |vm, args| iterate(vm, args, iterator::Yield::Entries)),
        Member::object("values", &VALUES),
        Member::method("forEach", 1, visit::for_each::<Arrays>),
        Member::method("filter", 1, visit::filter),
        Member::method("flat", 0, copy::flat),
        Member::method("flatMap", 1, copy::flat_map),
        Member::method("map", 1, visit::map),
        Member::method("every", 1, visit::every::<Arrays>),
        Member::method("some", 1, visit::some::<Arrays>),
        Member::method("reduce", 1, visit::reduce::<Arrays>),
        Member::method("reduceRight", 1, visit::reduce_right::<Arrays>),
        Member::method("toReversed", 0, copy::to_reversed),
        Member::method("toSorted", 1, sort::to_sorted),
        Member::method("toSpliced", 2, copy::to_spliced),
        Member::method("with", 2, copy::with),
        Member::method("toLocaleString", 0, join::to_locale_string::<Arrays>),
        Member::object("toString", &TO_STRING),
        Member::object("", &VALUES).under(|| atom::SYMBOL_ITERATOR),
        Member::computed("", unscopables)
            .under(|| atom::SYMBOL_UNSCOPABLES)
            .with(Attributes::CONFIGURABLE),
    ],
);

pub static VALUES: Blueprint =
    Blueprint::function("values", 0, |vm, args| iterate(vm, args, iterator::Yield::Values));

/// Typed arrays have this same function.
pub static TO_STRING: Blueprint = Blueprint::function("toString", 0, join::to_string);

fn iterate(vm: &mut Vm, args: Args, yields: iterator::Yield) -> JsResult<Value> {
    Ok(iterator::create(vm, args.this().to_object(vm)?, yields))
}

/// <https://tc39.es/ecma262/#sec-array.prototype-%symbol.unscopables%>
fn unscopables(vm: &Vm, _: Realm) -> Value {
    const NAMES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
                         toReversed toSorted toSpliced values";
    let list = Object::with_prototype(vm, None);
    NAMES.split(' ').for_each(|name| list.init(vm, name, true));
    list.into()
}

/// <https://tc39.es/ecma262/#sec-array>
fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let subclass = args.new_target().filter(|&target| target != args.callee());
    let prototype = subclass
        .map(|target| target.prototype_for_instance(vm, Intrinsic::ArrayPrototype))
        .transpose()?;
    if let (1, Some(length)) = (args.len(), args.get(0).as_number()) {
        if f64::from(length as u32) != length {
            return Err(vm.range_error("Invalid array length"));
        }
        return Ok(Array::create(vm, length as u64, prototype)?.into());
    }
    let array = Array::create(vm, 0, prototype)?;
    args.all().iter().for_each(|&item| array.push(vm, item));
    Ok(array.into())
}

/// What makes the result of a method: a constructor of the program's, or `None` for a plain array.
#[derive(Clone, Copy)]
struct Maker(Option<Object>);

impl Maker {
    /// For the static methods, whose receiver may be a constructor.
    fn from_receiver(vm: &Vm, this: Value) -> Maker {
        Maker(
            this.as_constructor().filter(|&constructor| constructor != vm.intrinsic(&CONSTRUCTOR)),
        )
    }

    /// <https://tc39.es/ecma262/#sec-arrayspeciescreate>
    #[inline]
    fn species(vm: &mut Vm, original: Object) -> JsResult<Maker> {
        if !Value::from(original).is_array(vm)? {
            return Ok(Maker(None));
        }
        let mut constructor = original.get(vm, atom::CONSTRUCTOR)?;
        if let Some(object) = constructor.as_object() {
            let is_array = object.as_native().is_some_and(|native| native.runs(construct));
            if is_array && (object.is_pristine(vm) || object != vm.intrinsic(&CONSTRUCTOR)) {
                return Ok(Maker(None));
            }
            constructor = Some(object.get(vm, atom::SYMBOL_SPECIES)?)
                .filter(|species| !species.is_null())
                .into();
        }
        if !constructor.is_undefined() && constructor.as_constructor().is_none() {
            return Err(vm.type_error("object.constructor[Symbol.species] is not a constructor"));
        }
        Ok(Maker::from_receiver(vm, constructor))
    }

    fn is_plain(self) -> bool {
        self.0.is_none()
    }

    /// A constructor is given the length, if there is one.
    #[inline]
    fn create(self, vm: &mut Vm, length: Option<u64>) -> JsResult<Object> {
        match self.0 {
            Some(constructor) => vm.construct(constructor, length.map(Value::from).as_slice()),
            None => Ok(*Array::create(vm, length.unwrap_or(0), None)?),
        }
    }
}

/// <https://tc39.es/ecma262/#sec-array.from>
fn from(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (items, maker) = (args.get(0), Maker::from_receiver(vm, args.this()));
    let mapper = args.get(1).defined().map(|mapper| mapper.to_callable(vm)).transpose()?;
    if items.is_nullish() {
        // It fails, with the wording of any other iteration.
        IteratorRecord::open(vm, items)?;
    }
    let mut count = 0_u64;
    let mut add = |vm: &mut Vm, result: Object, item: Value| {
        let item = mapper
            .map_or(Ok(item), |mapper| vm.call(mapper, args.get(2), &[item, count.into()]))?;
        count += 1;
        define_element(vm, result, count - 1, item)
    };
    let result;
    if maker.is_plain() && items.as_plainly_iterable(vm).is_some() {
        result = maker.create(vm, None)?;
        vm.iterate(items, |vm, item| add(vm, result, item))?;
    } else if let Some(method) = items.get_method(vm, atom::SYMBOL_ITERATOR)? {
        result = maker.create(vm, None)?;
        let record = IteratorRecord::from_method(vm, items, method)?;
        while let Some(item) = record.step(vm)? {
            let added = add(vm, result, item);
            record.close_on_throw(vm, added)?;
        }
    } else {
        let object = items.to_object(vm)?;
        let source = ArrayLike::of(vm, object)?;
        result = maker.create(vm, Some(source.length))?;
        for index in 0..source.length {
            let item = source.get(vm, index)?;
            add(vm, result, item)?;
        }
    }
    set_length(vm, result, count)?;
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-array.of>
fn of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let length = args.len() as u64;
    let result = Maker::from_receiver(vm, args.this()).create(vm, Some(length))?;
    for (index, &item) in (0..).zip(args.all()) {
        define_element(vm, result, index, item)?;
    }
    set_length(vm, result, length)?;
    Ok(result.into())
}
