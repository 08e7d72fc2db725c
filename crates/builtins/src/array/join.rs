//! Arrays as text.

use isocov_vm::{Args, Class, JsResult, JsString, StringBuilder, Traced, Value, Vm, atom, traced};

use super::{ArrayLike, Family};
use crate::collection::Ancestors;

traced! {
    /// The arrays that wait for the text of an element. Meeting one again gives "", as in V8.
    #[derive(Default)]
    struct Joining {
        arrays: Traced<Ancestors>,
    }
}

impl Class for Joining {
    const NAME: &'static str = "Joining";
}

fn join_with(
    vm: &mut Vm,
    source: ArrayLike,
    separator: JsString,
    mut append: impl FnMut(&mut Vm, &mut StringBuilder, Value) -> JsResult<()>,
) -> JsResult<Value> {
    if source.length.saturating_sub(1).saturating_mul(separator.len() as u64)
        > JsString::MAX_LENGTH as u64
    {
        return Err(vm.range_error("Invalid string length"));
    }
    let mut text = StringBuilder::with_capacity(source.length.min(512) as usize * 8);
    let separator = separator.chars(vm);
    let mut joining = None;
    let mut append_all = |vm: &mut Vm| {
        for index in 0..source.length {
            match separator.len() {
                1 if index > 0 => text.push_unit(separator.at(0)),
                2.. if index > 0 => text.push_chars(separator),
                _ => {}
            }
            let element = source.get(vm, index)?;
            // Only an object can lead back here, so other arrays skip the bookkeeping.
            if element.is_object() && joining.is_none() {
                let state = vm.state(Joining::default);
                if !state.arrays.borrow_mut(vm).enter(vm, source.object)? {
                    return Ok(JsString::EMPTY);
                }
                joining = Some(state);
            }
            if !element.is_nullish() {
                append(vm, &mut text, element)?;
            }
            if text.is_too_long() {
                break;
            }
        }
        text.finish(vm)
    };
    let joined = append_all(vm);
    if let Some(state) = joining {
        state.arrays.borrow_mut(vm).leave(vm);
    }
    Ok(joined?.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.join>
pub(crate) fn join<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = F::open(vm, args, "join")?;
    let separator = args
        .get(0)
        .defined()
        .map_or(Ok(JsString::from_byte(b',')), |separator| separator.to_string(vm))?;
    join_with(vm, source, separator, |vm, text, element| {
        match element.as_number() {
            Some(number) => text.push_number(number),
            None => text.push_chars(element.to_string(vm)?.chars(vm)),
        }
        Ok(())
    })
}

/// <https://tc39.es/ecma402/#sup-array.prototype.tolocalestring>
pub(crate) fn to_locale_string<F: Family>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = F::open(vm, args, "toLocaleString")?;
    let locales_and_options = &args.all()[..args.len().min(2)];
    join_with(vm, source, JsString::from_byte(b','), |vm, text, element| {
        let localized = element.invoke(vm, "toLocaleString", locales_and_options)?.to_string(vm)?;
        text.push_string(vm, localized);
        Ok(())
    })
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tostring>
pub(super) fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let object = args.this().to_object(vm)?;
    match object.get(vm, atom::JOIN)?.as_callable() {
        Some(join) => vm.call(join, object, &[]),
        None => crate::object::to_string(vm, args),
    }
}
