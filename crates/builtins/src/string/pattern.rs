//! The methods that hand over to a pattern, and what they do with a plain string.

use isocov_vm::{Args, Array, Chars, JsResult, JsString, PropertyKey, RootedVec, Value, Vm, atom};

use super::coercible_this;
use super::replacement::{Replacement, Replacer};
use super::search::find;
use crate::regexp;

/// The result of the first argument's own method, if it has one. Only an object is asked.
#[inline]
fn delegate(
    vm: &mut Vm,
    args: Args,
    name: &str,
    symbol: PropertyKey,
    takes_second: bool,
) -> JsResult<Option<Value>> {
    let (this, pattern) = (coercible_this(vm, args, name)?, args.get(0));
    let method = if pattern.is_object() { pattern.get_method(vm, symbol)? } else { None };
    let arguments = &[this, args.get(1)][..1 + usize::from(takes_second)];
    method.map(|method| vm.call(method, pattern, arguments)).transpose()
}

/// As `delegate`, making a pattern of an argument that is none.
fn delegate_or_compile(
    vm: &mut Vm,
    args: Args,
    name: &str,
    symbol: PropertyKey,
    flags: JsString,
) -> JsResult<Value> {
    if let Some(result) = delegate(vm, args, name, symbol, false)? {
        return Ok(result);
    }
    let string = args.this().to_string(vm)?;
    Value::from(regexp::create(vm, args.get(0), flags.into())?).invoke(vm, symbol, &[string.into()])
}

fn require_global(vm: &mut Vm, args: Args, name: &str) -> JsResult<()> {
    coercible_this(vm, args, name)?;
    if !regexp::is_regexp(vm, args.get(0))? {
        return Ok(());
    }
    // The flags "undefined" and "null" have no `g` either.
    let flags = args.get(0).get(vm, atom::FLAGS)?.to_string(vm)?;
    let refusal = || {
        vm.type_error(format!("String.prototype.{name} called with a non-global RegExp argument"))
    };
    find(flags.chars(vm), Chars::Latin1(b"g"), 0).map(drop).ok_or_else(refusal)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.match>
pub(super) fn match_first(vm: &mut Vm, args: Args) -> JsResult<Value> {
    delegate_or_compile(vm, args, "match", atom::SYMBOL_MATCH, JsString::EMPTY)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.matchall>
pub(super) fn match_all(vm: &mut Vm, args: Args) -> JsResult<Value> {
    require_global(vm, args, "matchAll")?;
    delegate_or_compile(vm, args, "matchAll", atom::SYMBOL_MATCH_ALL, JsString::from_byte(b'g'))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.search>
pub(super) fn search(vm: &mut Vm, args: Args) -> JsResult<Value> {
    delegate_or_compile(vm, args, "search", atom::SYMBOL_SEARCH, JsString::EMPTY)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.replace>
pub(super) fn replace(vm: &mut Vm, args: Args) -> JsResult<Value> {
    replace_some(vm, args, "replace", false)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.replaceall>
pub(super) fn replace_all(vm: &mut Vm, args: Args) -> JsResult<Value> {
    require_global(vm, args, "replaceAll")?;
    replace_some(vm, args, "replaceAll", true)
}

fn replace_some(vm: &mut Vm, args: Args, name: &str, is_global: bool) -> JsResult<Value> {
    if let Some(result) = delegate(vm, args, name, atom::SYMBOL_REPLACE, true)? {
        return Ok(result);
    }
    let (string, needle) = (args.this().to_string(vm)?, args.get(0).to_string(vm)?);
    let mut replacer = Replacer::new(string, Replacement::new(vm, args.get(1))?);
    let mut from = 0;
    while let Some(start) = find(string.chars(vm), needle.chars(vm), from) {
        replacer.replace(vm, start..start + needle.len(), |vm, captures| {
            captures.push(vm, needle.into());
            Value::UNDEFINED
        })?;
        if !is_global {
            break;
        }
        from = start + needle.len().max(1);
    }
    replacer.finish(vm)
}

/// The second argument of `split`.
pub(crate) fn split_limit(vm: &mut Vm, limit: Value) -> JsResult<usize> {
    Ok(limit.defined().map_or(Ok(u32::MAX), |limit| limit.to_uint32(vm))? as usize)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.split>
pub(super) fn split(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if let Some(result) = delegate(vm, args, "split", atom::SYMBOL_SPLIT, true)? {
        return Ok(result);
    }
    let (string, limit) = (args.this().to_string(vm)?, split_limit(vm, args.get(1))?);
    let separator = args.get(0).to_string(vm)?;
    let (chars, separator) = (string.chars(vm), separator.chars(vm));
    let mut parts = RootedVec::new();
    if separator.is_empty() {
        vm.check_room(limit.min(chars.len()) * size_of::<Value>())?;
        parts.extend(vm, chars.iter().take(limit).map(|unit| JsString::from_unit(vm, unit).into()));
    } else {
        let mut from = 0;
        while parts.len() < limit && from <= chars.len() {
            let end = args
                .get(0)
                .defined()
                .and_then(|_| find(chars, separator, from))
                .unwrap_or(chars.len());
            parts.push(vm, string.slice(vm, from..end).into());
            from = end + separator.len();
            vm.poll()?;
        }
    }
    Ok(Array::from_list(vm, parts).into())
}
