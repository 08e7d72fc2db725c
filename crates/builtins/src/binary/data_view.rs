//! <https://tc39.es/ecma262/#sec-dataview-objects>

use std::ops::Range;

use isocov_vm::{
    Args, ArrayBuffer, Blueprint, Class, ElementType, Instance, JsResult, Member, Value, Vm, traced,
};

use super::{detached, to_index};

const OUTSIDE: &str = "Offset is outside the bounds of the DataView";

pub(super) static CONSTRUCTOR: Blueprint =
    Blueprint::constructor("DataView", 1, construct, Some(&PROTOTYPE), &[]);

macro_rules! prototype {
    ($($element:ident),*) => {
        static PROTOTYPE: Blueprint = Blueprint::object(&[
            Member::constructor(&CONSTRUCTOR),
            Member::getter("buffer", |vm, args| Ok(args.this_instance::<DataView>(vm, "buffer")?.buffer.into())),
            Member::getter("byteLength", |vm, args| Ok(this_range(vm, args, "byteLength")?.len().into())),
            Member::getter("byteOffset", |vm, args| Ok(this_range(vm, args, "byteOffset")?.start.into())),
            $(
                Member::method(concat!("get", stringify!($element)), 1, |vm, args| {
                    get(vm, args, ElementType::$element, concat!("get", stringify!($element)))
                }),
                Member::method(concat!("set", stringify!($element)), 2, |vm, args| {
                    set(vm, args, ElementType::$element, concat!("set", stringify!($element)))
                }),
            )*
            Member::to_string_tag(DataView::NAME),
        ]);
    };
}

prototype!(
    Int8, Uint8, Int16, Uint16, Int32, Uint32, Float16, Float32, Float64, BigInt64, BigUint64
);

traced! {
    pub struct DataView {
        pub buffer: Instance<ArrayBuffer>,
        byte_offset: usize,
        /// Where it ends in the buffer, unless it tracks the buffer's length.
        byte_end: Option<usize>,
    }
}

impl Class for DataView {
    const NAME: &'static str = "DataView";
}

impl DataView {
    /// Its bytes in the buffer, or `None` if it is detached or out of bounds.
    #[inline]
    pub fn byte_range(&self) -> Option<Range<usize>> {
        let available = self.buffer.byte_length();
        let end = self.byte_end.unwrap_or(available);
        let is_valid = !self.buffer.is_detached() && self.byte_offset <= end && end <= available;
        is_valid.then_some(self.byte_offset..end)
    }

    #[inline]
    fn range_for(&self, vm: &Vm, method: &str) -> JsResult<Range<usize>> {
        self.byte_range().ok_or_else(|| detached(vm, &format!("DataView.prototype.{method}")))
    }

    #[inline]
    fn locate(&self, vm: &Vm, index: usize, size: usize, method: &str) -> JsResult<Range<usize>> {
        let range = self.range_for(vm, method)?;
        let start = range.start + index;
        if start + size > range.end {
            Err(vm.range_error(OUTSIDE))
        } else {
            Ok(start..start + size)
        }
    }

    fn check_bounds(&self, vm: &Vm) -> JsResult<()> {
        match self.byte_range() {
            Some(_) => Ok(()),
            None if self.buffer.is_detached() => Err(detached(vm, "DataView")),
            None => Err(vm.range_error(match self.byte_end {
                Some(end) if self.byte_offset <= self.buffer.byte_length() => {
                    format!("Invalid DataView length {}", end - self.byte_offset)
                }
                _ => {
                    format!("Start offset {} is outside the bounds of the buffer", self.byte_offset)
                }
            })),
        }
    }
}

/// <https://tc39.es/ecma262/#sec-dataview-buffer-byteoffset-bytelength>
fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let new_target = args.require_new(vm, "DataView")?;
    let buffer = (args.get(0).downcast::<ArrayBuffer>()).ok_or_else(|| {
        vm.type_error("First argument to DataView constructor must be an ArrayBuffer")
    })?;
    let byte_offset =
        to_index(vm, args.get(1), "Start offset % is outside the bounds of the buffer")?;
    let mut view = DataView { buffer, byte_offset, byte_end: None };
    view.check_bounds(vm)?;
    let available = buffer.byte_length();
    view.byte_end = match args.get(2).defined() {
        Some(length) => Some(byte_offset + to_index(vm, length, "Invalid DataView length %")?),
        None => buffer.max_byte_length.is_none().then_some(available),
    };
    if let Some(end) = view.byte_end.filter(|&end| end > available) {
        return Err(vm.range_error(format!("Invalid DataView length {}", end - byte_offset)));
    }
    let prototype = new_target.prototype_for_instance(vm, &PROTOTYPE)?;
    view.check_bounds(vm)?;
    Ok(Instance::new(vm, prototype, view).into())
}

fn this_range(vm: &Vm, args: Args, getter: &str) -> JsResult<Range<usize>> {
    args.this_instance::<DataView>(vm, getter)?.range_for(vm, getter)
}

#[inline(always)]
fn swap_unless_native(bytes: &mut [u8], is_little_endian: Value) {
    if is_little_endian.to_boolean() != cfg!(target_endian = "little") {
        bytes.reverse();
    }
}

/// <https://tc39.es/ecma262/#sec-getviewvalue>
#[inline(always)]
fn get(vm: &mut Vm, args: Args, element: ElementType, method: &str) -> JsResult<Value> {
    let view = args.this_instance::<DataView>(vm, method)?;
    let index = to_index(vm, args.get(0), OUTSIDE)?;
    let bytes = &mut [0; 8][..element.size()];
    bytes.copy_from_slice(&view.buffer.bytes(vm)[view.locate(vm, index, element.size(), method)?]);
    swap_unless_native(bytes, args.get(1));
    Ok(element.load(vm, bytes))
}

/// <https://tc39.es/ecma262/#sec-setviewvalue>
#[inline(always)]
fn set(vm: &mut Vm, args: Args, element: ElementType, method: &str) -> JsResult<Value> {
    let view = args.this_instance::<DataView>(vm, method)?;
    let index = to_index(vm, args.get(0), OUTSIDE)?;
    let value = element.coerce(vm, args.get(1))?;
    let range = view.locate(vm, index, element.size(), method)?;
    let bytes = &mut view.buffer.bytes_mut(vm)[range];
    element.store(bytes, value);
    swap_unless_native(bytes, args.get(2));
    Ok(Value::UNDEFINED)
}
