//! The arguments of `console.log` as one text, as Node's `util.format` makes it.

use isocov_builtins::json;
use isocov_vm::{JsResult, Object, Value, Vm, atom};

use super::naming::chain;
use super::{Options, behind_proxies, inspect};

pub fn format(vm: &mut Vm, arguments: &[Value]) -> JsResult<String> {
    let Some((&first, rest)) = arguments.split_first() else { return Ok(String::new()) };
    let mut rest = rest.iter().copied();
    let mut text = plainly(vm, first)?;
    if first.is_string() && rest.len() > 0 && text.contains('%') {
        text = substitute(vm, &text, &mut rest)?;
    }
    for value in rest {
        text.push(' ');
        text += &plainly(vm, value)?;
    }
    Ok(text)
}

fn plainly(vm: &mut Vm, value: Value) -> JsResult<String> {
    value.as_string().map(|string| string.to_text(vm)).map_or_else(|| inspect(vm, value), Ok)
}

fn substitute(
    vm: &mut Vm,
    template: &str,
    values: &mut impl Iterator<Item = Value>,
) -> JsResult<String> {
    let (mut text, mut characters) = (String::new(), template.chars());
    while let Some(character) = characters.next() {
        let directive = if character == '%' { characters.next() } else { None };
        match directive {
            None | Some('%') => text.push(character),
            Some(directive) => {
                match "sdifjoOc".contains(directive).then(|| values.next()).flatten() {
                    Some(value) => text += &convert(vm, directive, value)?,
                    None => text.extend(['%', directive]),
                }
            }
        }
    }
    Ok(text)
}

fn convert(vm: &mut Vm, directive: char, value: Value) -> JsResult<String> {
    let number = match directive {
        'c' => return Ok(String::new()),
        's' => return as_string(vm, value),
        'j' => return as_json(vm, value),
        'o' => {
            return Options { depth: 4, shows_hidden: true, ..Options::default() }
                .inspect(vm, value);
        }
        'O' => return inspect(vm, value),
        'd' | 'i' if value.as_bigint().is_some() => value,
        _ if value.as_symbol().is_some() => Value::NAN,
        'd' => value.to_number(vm)?.into(),
        _ => {
            let parser = if directive == 'i' { "parseInt" } else { "parseFloat" };
            Value::from(vm.realm().global()).invoke(vm, parser, &[value])?
        }
    };
    inspect(vm, number)
}

fn as_string(vm: &mut Vm, value: Value) -> JsResult<String> {
    match value.as_object() {
        Some(object) if object.is_callable() || has_own_conversion(vm, object) => {
            Ok(value.to_string(vm)?.to_text(vm))
        }
        Some(_) => Options { depth: 0, ..Options::default() }.inspect(vm, value),
        None => plainly(vm, value),
    }
}

/// Whether a script, and not the library, has defined how it becomes a string.
fn has_own_conversion(vm: &Vm, object: Object) -> bool {
    [atom::TO_STRING, atom::SYMBOL_TO_PRIMITIVE].into_iter().any(|key| {
        let mut links = behind_proxies(object).into_iter().flat_map(|object| chain(vm, object));
        let method = links.find_map(|link| link.ordinary_get_own_property(vm, key));
        method.and_then(|method| method.value()?.as_object()?.as_closure()).is_some()
    })
}

fn as_json(vm: &mut Vm, value: Value) -> JsResult<String> {
    let result = json::stringify(vm, value);
    match vm.catch(result)? {
        Ok(text) => Ok(text.map_or_else(|| "undefined".to_owned(), |text| text.to_text(vm))),
        Err(error) if error.describe(vm).starts_with("TypeError: Converting circular") => {
            Ok("[Circular]".to_owned())
        }
        Err(error) => Err(vm.throw(error)),
    }
}
