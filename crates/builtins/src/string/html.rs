//! The methods of Annex B that wrap a string in an HTML element.

use isocov_vm::{Args, JsResult, Member, StringBuilder, Value, Vm};

use super::this_string;

macro_rules! methods {
    ($($name:literal: $tag:literal $attribute:literal,)*) => {
        &[$(Member::method($name, !$attribute.is_empty() as u8, |vm, args| wrap(vm, args, $name, $tag, $attribute)),)*]
    };
}

pub(super) static METHODS: &[Member] = methods! {
    "anchor": "a" "name",
    "big": "big" "",
    "blink": "blink" "",
    "bold": "b" "",
    "fixed": "tt" "",
    "fontcolor": "font" "color",
    "fontsize": "font" "size",
    "italics": "i" "",
    "link": "a" "href",
    "small": "small" "",
    "strike": "strike" "",
    "sub": "sub" "",
    "sup": "sup" "",
};

/// <https://tc39.es/ecma262/#sec-createhtml>
fn wrap(vm: &mut Vm, args: Args, method: &str, tag: &str, attribute: &str) -> JsResult<Value> {
    let content = this_string(vm, args, method)?;
    let mut html = StringBuilder::default();
    html.push_str(&format!("<{tag}"));
    if !attribute.is_empty() {
        html.push_str(&format!(" {attribute}=\""));
        for unit in args.get(0).to_string(vm)?.chars(vm).iter() {
            if unit == b'"'.into() { html.push_str("&quot;") } else { html.push_unit(unit) }
        }
        html.push_str("\"");
    }
    html.push_str(">");
    html.push_string(vm, content);
    html.push_str(&format!("</{tag}>"));
    Ok(html.finish(vm)?.into())
}
