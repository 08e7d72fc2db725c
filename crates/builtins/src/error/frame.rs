//! How V8 names a stack frame. Nothing here runs a script.

use std::borrow::Cow;
use std::fmt::Write;

use isocov_compiler::{ByteOffset, FunctionId, FunctionKind};
use isocov_vm::{CallSite, Chars, IntoKey, Object, Property, PropertyKey, Script, Value, Vm, atom};
use percent_encoding::percent_decode_str;

const ANONYMOUS: &str = "<anonymous>";

#[derive(Clone, Copy)]
pub(super) struct Frame(pub CallSite);

impl Frame {
    pub fn script(self) -> Option<Script> {
        Some(self.0.function.as_closure()?.script())
    }

    pub fn is_eval(self) -> bool {
        self.script().is_some_and(|script| script.eval_origin.is_some())
    }

    pub fn is_top_level(self, vm: &Vm) -> bool {
        let global = self.script().map_or(vm.realm(), |script| script.realm).global();
        !self.0.is_construct && (self.0.this.is_nullish() || self.0.this == global.into())
    }

    fn is_method_call(self, vm: &Vm) -> bool {
        !self.0.is_construct && !self.is_top_level(vm)
    }

    pub fn function_name(self, vm: &Vm) -> Option<String> {
        let name = debug_name(vm, self.0.function);
        // `new Function` gives its result this name, which its frames do not show.
        let is_outermost = || {
            self.0
                .function
                .as_closure()
                .is_some_and(|it| it.info().parent == Some(FunctionId::TOP_LEVEL))
        };
        let is_nameless = name.as_deref().is_none_or(|name| name == "anonymous" && is_outermost());
        if is_nameless && self.is_eval() { Some("eval".to_owned()) } else { name }
    }

    /// The receiver, or for a primitive, where its methods come from.
    fn holder(self, vm: &Vm) -> Option<Object> {
        self.is_method_call(vm)
            .then(|| self.0.this.as_object().or_else(|| self.0.this.wrapper_prototype(vm)))?
    }

    pub fn type_name(self, vm: &Vm) -> Option<String> {
        let holder = self.holder(vm)?;
        if holder.downcast::<crate::Proxy>().is_some() {
            return Some("Proxy".to_owned());
        }
        let own_name = holder.is_callable().then(|| debug_name(vm, holder)).flatten();
        let class_name = |link: Object| {
            let tag = own_value(vm, link, atom::SYMBOL_TO_STRING_TAG).and_then(Value::as_string);
            // A prototype is not an instance of its own constructor.
            let constructor =
                own_value(vm, link, atom::CONSTRUCTOR).filter(|_| self.0.this != link.into());
            tag.map(|tag| tag.to_text(vm)).or_else(|| debug_name(vm, constructor?.as_callable()?))
        };
        own_name
            .or_else(|| chain(vm, holder).find_map(class_name))
            .or_else(|| Some("Object".to_owned()))
    }

    /// The name under which the receiver has the function, if there is no doubt about it.
    pub fn method_name(self, vm: &Vm) -> Option<String> {
        let (holder, function) = (self.holder(vm)?, self.0.function);
        let is_it = |property: Property| {
            [property.value().and_then(Value::as_object), property.getter(), property.setter()]
                .contains(&Some(function))
        };
        if let Some(name) = debug_name(vm, function) {
            let name = name.strip_prefix("get ").or(name.strip_prefix("set ")).unwrap_or(&name);
            let key = name.into_key(vm);
            if chain(vm, holder)
                .find_map(|link| link.ordinary_get_own_property(vm, key))
                .is_some_and(is_it)
            {
                return Some(name.to_owned());
            }
        }
        // Listing the keys of an array would list all its indices.
        let mut keys =
            chain(vm, holder).filter(|link| link.as_array().is_none()).flat_map(|link| {
                let names =
                    link.ordinary_own_keys(vm).into_iter().filter(|key| key.as_name().is_some());
                names.filter(move |&key| {
                    link.ordinary_get_own_property(vm, key)
                        .is_some_and(|it| it.is_enumerable() && is_it(it))
                })
            });
        let key = keys.next()?;
        keys.all(|other| other == key).then(|| key.to_text(vm))
    }

    fn describe_call(self, vm: &Vm) -> Option<String> {
        let name = self.function_name(vm);
        if self.0.is_construct {
            return Some(format!("new {}", name.as_deref().unwrap_or(ANONYMOUS)));
        }
        let Some(type_name) = self.type_name(vm) else { return name };
        let method = self.method_name(vm);
        let Some(name) = name else {
            return Some(format!("{type_name}.{}", method.as_deref().unwrap_or(ANONYMOUS)));
        };
        let is_identifier = name.chars().all(|it| it.is_alphanumeric() || matches!(it, '$' | '_'));
        let alias = method.filter(|method| {
            !name
                .strip_suffix(method.as_str())
                .is_some_and(|start| start.is_empty() || start.ends_with(['.', ' ']))
        });
        let mut call =
            if is_identifier && name != type_name { format!("{type_name}.{name}") } else { name };
        alias.inspect(|alias| _ = write!(call, " [as {alias}]"));
        Some(call)
    }

    fn describe_place(self, vm: &Vm) -> String {
        let Some((script, offset)) = self.0.position() else { return ANONYMOUS.to_owned() };
        let origin = eval_origin(vm, script).filter(|_| script.url.is_empty());
        origin.map(|origin| origin + ", ").unwrap_or_default() + &describe_position(script, offset)
    }

    /// One line of a stack trace, after its `at`.
    pub fn to_text(self, vm: &Vm) -> String {
        let place = self.describe_place(vm);
        let prefix = if self.0.is_async { "async " } else { "" };
        match self.describe_call(vm) {
            Some(call) => format!("{prefix}{call} ({place})"),
            None => format!("{prefix}{place}"),
        }
    }
}

fn chain(vm: &Vm, object: Object) -> impl Iterator<Item = Object> {
    std::iter::successors(Some(object), |link| link.stored_prototype(vm))
}

fn own_value(vm: &Vm, object: Object, key: PropertyKey) -> Option<Value> {
    object.ordinary_get_own_property(vm, key)?.value()
}

/// A function's `name`, or else what the compiler guessed from where it was assigned.
fn debug_name(vm: &Vm, function: Object) -> Option<String> {
    let name = match own_value(vm, function, atom::NAME).and_then(Value::as_string) {
        Some(name) if !name.is_empty() => name.to_text(vm),
        _ => Chars::from(function.as_closure()?.info().display_name()).to_string(),
    };
    (!name.is_empty()).then_some(name)
}

/// Node knows a CommonJS module by its URL in the protocol, but by its path in a stack trace.
pub(super) fn script_name(script: &Script) -> Option<Cow<'_, str>> {
    let tables = script.tables();
    let is_common_js = tables.function(FunctionId::TOP_LEVEL).kind == FunctionKind::Normal;
    match script.url.strip_prefix("file://").filter(|_| is_common_js && tables.source_url.is_none())
    {
        Some(path) => Some(percent_decode_str(path).decode_utf8_lossy()),
        None => (!script.url.is_empty()).then(|| Cow::Borrowed(&*script.url)),
    }
}

fn describe_position(script: Script, offset: ByteOffset) -> String {
    let location = script.source().location(offset);
    let name = script_name(&script).unwrap_or(ANONYMOUS.into());
    format!("{name}:{}:{}", location.line + 1, location.column + 1)
}

/// For eval code, the calls that led to it, such as `eval at f (main.js:1:2)`.
pub(super) fn eval_origin(vm: &Vm, mut script: Script) -> Option<String> {
    script.eval_origin?;
    let (mut text, mut depth, mut place) = (String::new(), 0, ByteOffset(0));
    while let Some((caller, offset)) = script.eval_position().filter(|_| script.url.is_empty()) {
        _ = write!(
            text,
            "eval at {} (",
            debug_name(vm, caller.object()).as_deref().unwrap_or(ANONYMOUS)
        );
        (script, place, depth) = (caller.script(), offset, depth + 1);
    }
    match script.eval_origin {
        Some(_) => text.push_str(&script.url),
        None if script.url.is_empty() => text.push_str("unknown source"),
        None => text.push_str(&describe_position(script, place)),
    }
    Some(text + &")".repeat(depth))
}
