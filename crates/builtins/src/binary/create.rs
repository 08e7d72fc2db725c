//! The constructors of typed arrays, and the other ways in which one is made.

use isocov_vm::{
    Args, Blueprint, ElementType, Instance, IteratorRecord, JsResult, Member, Object, PropertyKey,
    RootedVec, TypedArray, Value, Vm, atom,
};

use super::copy::copy_elements;
use super::{
    Buffer, View, as_view, base64, buffer, detached, hex, length_for, to_index, typed_array,
};
use crate::array::ArrayLike;

const INVALID_LENGTH: &str = "Invalid typed array length: %";
const LARGEST_LENGTH: usize = PropertyKey::MAX_INDEX as usize + 1;

macro_rules! constructors {
    ($($element:ident $([$($statics:expr),*] [$($methods:expr),*])?),*) => {
        /// The constructor and the prototype.
        const fn blueprints(element: ElementType) -> (&'static Blueprint, &'static Blueprint) {
            match element {$(
                ElementType::$element => {
                    const SIZE: Member = Member::number("BYTES_PER_ELEMENT", ElementType::$element.size() as f64);
                    static CONSTRUCTOR: Blueprint = Blueprint::constructor(
                        ElementType::$element.array_name(),
                        3,
                        |vm, args| construct(vm, args, ElementType::$element),
                        Some(&PROTOTYPE),
                        &[SIZE $($(, $statics)*)?],
                    ).inheriting(&typed_array::CONSTRUCTOR);
                    static PROTOTYPE: Blueprint =
                        Blueprint::object(&[Member::constructor(&CONSTRUCTOR), SIZE $($(, $methods)*)?])
                            .inheriting(&typed_array::PROTOTYPE);
                    (&CONSTRUCTOR, &PROTOTYPE)
                }
            )*}
        }
    };
}

constructors! {
    Int8, Uint8Clamped, Int16, Uint16, Int32, Uint32, Float16, Float32, Float64, BigInt64, BigUint64,
    Uint8 [
        Member::method("fromBase64", 1, base64::from_base64),
        Member::method("fromHex", 1, hex::from_hex)
    ] [
        Member::method("toBase64", 0, base64::to_base64),
        Member::method("setFromBase64", 1, base64::set_from_base64),
        Member::method("toHex", 0, hex::to_hex),
        Member::method("setFromHex", 1, hex::set_from_hex)
    ]
}

pub(super) const fn constructor_of(element: ElementType) -> &'static Blueprint {
    blueprints(element).0
}

/// An element type and a prototype: all that a new array needs besides its bytes.
#[derive(Clone, Copy)]
pub(super) struct Mould {
    element: ElementType,
    prototype: Object,
}

impl Mould {
    pub fn intrinsic(vm: &Vm, element: ElementType) -> Mould {
        Mould { element, prototype: vm.intrinsic(blueprints(element).1) }
    }

    fn view(self, vm: &Vm, buffer: Buffer, byte_offset: usize, byte_end: Option<usize>) -> View {
        Instance::new(
            vm,
            self.prototype,
            TypedArray { buffer, element: self.element, byte_offset, byte_end },
        )
    }

    fn wrap(self, vm: &Vm, bytes: Vec<u8>) -> View {
        let end = bytes.len();
        self.view(vm, buffer::wrap(vm, bytes, None), 0, Some(end))
    }

    pub fn zeroes(self, vm: &mut Vm, length: usize) -> JsResult<View> {
        if length > LARGEST_LENGTH {
            return Err(vm.range_error(INVALID_LENGTH.replace('%', &length.to_string())));
        }
        let bytes = buffer::zeroes(vm, length * self.element.size())?;
        Ok(self.wrap(vm, bytes))
    }

    /// <https://tc39.es/ecma262/#sec-initializetypedarrayfromtypedarray>
    pub fn copy_of(self, vm: &mut Vm, source: View) -> JsResult<View> {
        let length = source.length().ok_or_else(|| detached(vm, "Construct"))?;
        let view = self.zeroes(vm, length)?;
        copy_elements(vm, source, 0..length, view, 0)?;
        Ok(view)
    }

    /// <https://tc39.es/ecma262/#sec-initializetypedarrayfromarraybuffer>
    fn over(self, vm: &mut Vm, buffer: Buffer, offset: Value, length: Value) -> JsResult<View> {
        let (size, name) = (self.element.size(), self.element.array_name());
        let misaligned = |vm: &Vm, what| {
            vm.range_error(format!("{what} of {name} should be a multiple of {size}"))
        };
        let outside = "Start offset % is outside the bounds of the buffer";
        let offset = to_index(vm, offset, outside)?;
        if offset % size != 0 {
            return Err(misaligned(vm, "start offset"));
        }
        let length =
            length.defined().map(|length| to_index(vm, length, INVALID_LENGTH)).transpose()?;
        if buffer.is_detached() {
            return Err(detached(vm, "Construct"));
        }
        let (available, is_fixed) = (buffer.byte_length(), buffer.max_byte_length.is_none());
        let end = match length {
            Some(length) if offset + length * size > available => {
                return Err(vm.range_error(INVALID_LENGTH.replace('%', &length.to_string())));
            }
            Some(length) => Some(offset + length * size),
            None if is_fixed && available % size != 0 => return Err(misaligned(vm, "byte length")),
            None if offset > available => {
                return Err(vm.range_error(outside.replace('%', &offset.to_string())));
            }
            None => is_fixed.then_some(available),
        };
        Ok(self.view(vm, buffer, offset, end))
    }
}

/// A `Uint8Array` of the current realm.
pub fn uint8_array(vm: &Vm, bytes: Vec<u8>) -> Instance<TypedArray> {
    Mould::intrinsic(vm, ElementType::Uint8).wrap(vm, bytes)
}

/// <https://tc39.es/ecma262/#sec-typedarray>
fn construct(vm: &mut Vm, args: Args, element: ElementType) -> JsResult<Value> {
    let new_target = args.require_new(vm, element.array_name())?;
    let mould = |vm: &mut Vm| -> JsResult<_> {
        Ok(Mould {
            element,
            prototype: new_target.prototype_for_instance(vm, blueprints(element).1)?,
        })
    };
    let Some(source) = args.get(0).as_object() else {
        let length = to_index(vm, args.get(0), INVALID_LENGTH)?;
        return Ok(mould(vm)?.zeroes(vm, length)?.into());
    };
    let mould = mould(vm)?;
    if let Some(buffer) = source.downcast() {
        return Ok(mould.over(vm, buffer, args.get(1), args.get(2))?.into());
    }
    if let Some(source) = source.downcast() {
        return Ok(mould.copy_of(vm, source)?.into());
    }
    let source = items_of(vm, source.into())?;
    let view = mould.zeroes(vm, source.length as usize)?;
    store_all(vm, view, 0, source)?;
    Ok(view.into())
}

/// What an iterable yields, or else the array-like itself.
fn items_of(vm: &mut Vm, source: Value) -> JsResult<ArrayLike> {
    if let Some(array) = source.as_plainly_iterable(vm).and_then(Object::as_array)
        && let Some(fields) = array.dense(vm)
    {
        let list = RootedVec::collect(vm, fields.iter().map(|it| it.get().present().into()));
        return Ok(listed(vm, list));
    }
    let Some(method) = source.get_method(vm, atom::SYMBOL_ITERATOR)? else {
        let object = source.to_object(vm)?;
        return ArrayLike::of(vm, object);
    };
    let (iterator, mut list) = (IteratorRecord::from_method(vm, source, method)?, RootedVec::new());
    while let Some(item) = iterator.step(vm)? {
        list.push(vm, item);
        vm.poll()?;
    }
    Ok(listed(vm, list))
}

pub(super) fn listed(vm: &Vm, list: RootedVec) -> ArrayLike {
    ArrayLike { length: list.len() as u64, object: *isocov_vm::Array::from_list(vm, list) }
}

pub(super) fn store_all(vm: &mut Vm, view: View, offset: usize, source: ArrayLike) -> JsResult<()> {
    (0..source.length).try_for_each(|index| {
        let value = source.get(vm, index)?;
        view.set_element(vm, offset + index as usize, value)
    })
}

/// <https://tc39.es/ecma262/#sec-typedarraycreatefromctor>
fn create_with(
    vm: &mut Vm,
    constructor: Object,
    arguments: &[Value],
    method: &str,
) -> JsResult<View> {
    let created = vm.construct(constructor, arguments)?;
    let view = as_view(vm, created.into())?;
    let length = length_for(vm, view, method)?;
    match arguments {
        [wanted] if wanted.as_number() > Some(length as f64) => {
            Err(vm
                .type_error("Derived TypedArray constructor created an array which was too small"))
        }
        _ => Ok(view),
    }
}

/// The constructor for the results of a view's methods, unless it is the intrinsic one.
fn custom_species(vm: &mut Vm, view: View) -> JsResult<Option<Object>> {
    let default = vm.intrinsic(constructor_of(view.element));
    Ok(Some(view.object().species_constructor(vm, default)?).filter(|it| *it != default))
}

/// `arguments` are a length, or a buffer, an offset and perhaps a length.
///
/// <https://tc39.es/ecma262/#typedarray-species-create>
pub(super) fn create_species(
    vm: &mut Vm,
    view: View,
    arguments: &[Value],
    method: &str,
) -> JsResult<View> {
    let Some(constructor) = custom_species(vm, view)? else {
        let mould = Mould::intrinsic(vm, view.element);
        return match arguments[0].as_number() {
            Some(length) => mould.zeroes(vm, length as usize),
            None => mould.over(vm, view.buffer, arguments[1], arguments.get(2).copied().into()),
        };
    };
    let created = create_with(vm, constructor, arguments, method)?;
    if created.element.is_bigint() != view.element.is_bigint() {
        return Err(vm.type_error("Content type mismatch"));
    }
    Ok(created)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.from>
pub(super) fn from(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let constructor = args.this().to_constructor(vm)?;
    let mapper = args.get(1).defined().map(|mapper| mapper.to_callable(vm)).transpose()?;
    let source = items_of(vm, args.get(0))?;
    let view = create_with(vm, constructor, &[source.length.into()], "from")?;
    for index in 0..source.length {
        let item = source.get(vm, index)?;
        let value = mapper
            .map_or(Ok(item), |mapper| vm.call(mapper, args.get(2), &[item, index.into()]))?;
        view.set_element(vm, index as usize, value)?;
    }
    Ok(view.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.of>
pub(super) fn of(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let constructor = args.this().to_constructor(vm)?;
    let view = create_with(vm, constructor, &[args.len().into()], "of")?;
    (0..args.len()).try_for_each(|index| view.set_element(vm, index, args.get(index)))?;
    Ok(view.into())
}
