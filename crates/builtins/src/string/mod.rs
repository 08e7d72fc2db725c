//! <https://tc39.es/ecma262/#sec-string-objects>

mod access;
mod build;
mod collate;
mod html;
mod iterator;
pub(crate) mod pattern;
pub(crate) mod replacement;
pub(crate) mod search;
mod unicode;

use isocov_vm::{Args, Blueprint, Intrinsic, JsResult, JsString, Member, Object, Value, Vm, atom};

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "String",
    1,
    construct,
    Some(&PROTOTYPE),
    &[
        Member::method("fromCharCode", 1, build::from_char_code),
        Member::method("fromCodePoint", 1, build::from_code_point),
        Member::method("raw", 1, build::raw),
    ],
);

pub static PROTOTYPE: Blueprint = Blueprint::custom(
    |vm, realm, _| {
        Object::wrap(vm, realm.intrinsic(vm, Intrinsic::ObjectPrototype), JsString::EMPTY.into())
    },
    &[
        Member::constructor(&CONSTRUCTOR),
        Member::method("at", 1, access::at),
        Member::method("charAt", 1, access::char_at),
        Member::method("charCodeAt", 1, access::char_code_at),
        Member::method("codePointAt", 1, access::code_point_at),
        Member::method("concat", 1, build::concat),
        Member::method("endsWith", 1, search::ends_with),
        Member::method("includes", 1, search::includes),
        Member::method("indexOf", 1, search::index_of),
        Member::method("isWellFormed", 0, unicode::is_well_formed),
        Member::method("lastIndexOf", 1, search::last_index_of),
        Member::method("localeCompare", 1, collate::locale_compare),
        Member::method("match", 1, pattern::match_first),
        Member::method("matchAll", 1, pattern::match_all),
        Member::method("normalize", 0, unicode::normalize),
        Member::method("padEnd", 1, build::pad_end),
        Member::method("padStart", 1, build::pad_start),
        Member::method("repeat", 1, build::repeat),
        Member::method("replace", 2, pattern::replace),
        Member::method("replaceAll", 2, pattern::replace_all),
        Member::method("search", 1, pattern::search),
        Member::method("slice", 2, access::slice),
        Member::method("split", 2, pattern::split),
        Member::method("substr", 2, access::substr),
        Member::method("substring", 2, access::substring),
        Member::method("startsWith", 1, search::starts_with),
        Member::method("toString", 0, |vm, args| this_string_value(vm, args, "toString")),
        Member::method("toWellFormed", 0, unicode::to_well_formed),
        Member::method("trim", 0, |vm, args| access::trim(vm, args, "trim", true, true)),
        Member::object("trimStart", &TRIM_START),
        Member::object("trimLeft", &TRIM_START),
        Member::object("trimEnd", &TRIM_END),
        Member::object("trimRight", &TRIM_END),
        Member::method("toLocaleLowerCase", 0, |vm, args| {
            unicode::lower(vm, args, "toLocaleLowerCase")
        }),
        Member::method("toLocaleUpperCase", 0, |vm, args| {
            unicode::upper(vm, args, "toLocaleUpperCase")
        }),
        Member::method("toLowerCase", 0, |vm, args| unicode::lower(vm, args, "toLowerCase")),
        Member::method("toUpperCase", 0, |vm, args| unicode::upper(vm, args, "toUpperCase")),
        Member::method("valueOf", 0, |vm, args| this_string_value(vm, args, "valueOf")),
        Member::method("", 0, iterator::create).under(|| atom::SYMBOL_ITERATOR),
    ],
)
.finished_by(|vm, realm, prototype| realm.install(vm, prototype, html::METHODS));

static TRIM_START: Blueprint = Blueprint::function("trimStart", 0, |vm, args| {
    access::trim(vm, args, "trimStart", true, false)
});
static TRIM_END: Blueprint =
    Blueprint::function("trimEnd", 0, |vm, args| access::trim(vm, args, "trimEnd", false, true));

/// <https://tc39.es/ecma262/#sec-string-constructor-string-value>
fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let string = match (args.get(0).as_symbol(), args.new_target()) {
        _ if args.all().is_empty() => JsString::EMPTY,
        (Some(symbol), None) => crate::symbol::descriptive_string(vm, symbol)?,
        _ => args.get(0).to_string(vm)?,
    };
    let Some(new_target) = args.new_target() else { return Ok(string.into()) };
    let prototype = new_target.prototype_for_instance(vm, Intrinsic::StringPrototype)?;
    Ok(Object::wrap(vm, prototype, string.into()).into())
}

/// <https://tc39.es/ecma262/#sec-thisstringvalue>
fn this_string_value(vm: &Vm, args: Args, method: &str) -> JsResult<Value> {
    let refusal =
        || vm.type_error(format!("String.prototype.{method} requires that 'this' be a String"));
    Some(args.this().unwrapped()).filter(|this| this.is_string()).ok_or_else(refusal)
}

/// <https://tc39.es/ecma262/#sec-requireobjectcoercible>
#[inline]
fn coercible_this(vm: &Vm, args: Args, method: &str) -> JsResult<Value> {
    let refusal =
        || vm.type_error(format!("String.prototype.{method} called on null or undefined"));
    Some(args.this()).filter(|this| !this.is_nullish()).ok_or_else(refusal)
}

/// The receiver of a generic method, as a string.
#[inline(always)]
fn this_string(vm: &mut Vm, args: Args, method: &str) -> JsResult<JsString> {
    #[cold]
    #[inline(never)]
    fn convert(vm: &mut Vm, args: Args, method: &str) -> JsResult<JsString> {
        coercible_this(vm, args, method)?.to_string(vm)
    }
    args.this().as_string().map_or_else(|| convert(vm, args, method), Ok)
}

/// A position in `0..=length`, where negative numbers mean zero.
#[inline(always)]
fn clamped(vm: &mut Vm, position: Value, length: usize, if_undefined: usize) -> JsResult<usize> {
    if position.is_undefined() {
        return Ok(if_undefined);
    }
    Ok((position.to_saturated(vm)?.max(0) as usize).min(length))
}
