//! <https://tc39.es/ecma262/#sec-global-object>

mod escape;

use isocov_compiler::Goal;
use isocov_vm::{Args, Attributes, Blueprint, JsResult, Member, Script, Value, Vm};

use crate::number;

pub static MEMBERS: &[Member] = &[
    Member::computed("globalThis", |_, realm| realm.global().into()).with(Attributes::HIDDEN),
    Member::number("Infinity", f64::INFINITY),
    Member::number("NaN", f64::NAN),
    Member::computed("undefined", |_, _| Value::UNDEFINED),
    Member::object("eval", &EVAL),
    Member::method("isFinite", 1, |vm, args| Ok(args.get(0).to_number(vm)?.is_finite().into())),
    Member::method("isNaN", 1, |vm, args| Ok(args.get(0).to_number(vm)?.is_nan().into())),
    Member::object("parseFloat", &number::PARSE_FLOAT),
    Member::object("parseInt", &number::PARSE_INT),
    Member::method("decodeURI", 1, escape::decode_uri),
    Member::method("decodeURIComponent", 1, escape::decode_uri_component),
    Member::method("encodeURI", 1, escape::encode_uri),
    Member::method("encodeURIComponent", 1, escape::encode_uri_component),
    Member::method("escape", 1, escape::escape),
    Member::method("unescape", 1, escape::unescape),
];

pub static EVAL: Blueprint = Blueprint::function("eval", 1, indirect_eval);

/// <https://tc39.es/ecma262/#sec-eval-x>
fn indirect_eval(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(text) = args.get(0).as_string() else { return Ok(args.get(0)) };
    Script::parse_or_throw(vm, text.to_source(vm), "", Goal::IndirectEval)?.run(vm)
}
