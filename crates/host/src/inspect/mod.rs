//! Values as text, as Node's `util.inspect` shows them without colours.

mod error;
mod format;
mod kinds;
mod layout;
mod naming;
mod quote;

pub(crate) use format::format;
use isocov_builtins::{Proxy, registered_symbol};
use isocov_vm::{
    Args, JsResult, JsString, NativeKind, Object, Property, PropertyKey, RootedVec, Unpacked,
    Value, Vm, atom, number_to_text,
};
use layout::Block;
use naming::Names;

/// Past this many bytes of text, no more objects are opened.
const BUDGET: usize = 1 << 27;

#[derive(Clone, Copy)]
pub(crate) struct Options {
    /// How many levels below the first are opened.
    pub depth: i64,
    pub line_width: usize,
    /// How many items of an array or a collection are listed.
    pub most_items: usize,
    pub shows_hidden: bool,
    pub calls_hooks: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            depth: 2,
            line_width: 80,
            most_items: 100,
            shows_hidden: false,
            calls_hooks: true,
        }
    }
}

impl Options {
    /// With what a script's options object says, under Node's names.
    pub fn overridden(mut self, vm: &mut Vm, given: Value) -> JsResult<Options> {
        let Some(given) = given.as_object() else { return Ok(self) };
        let limit = |vm: &mut Vm, key| {
            let value = given.get(vm, key)?.defined();
            value
                .map(|it| if it.is_null() { Ok(i64::MAX) } else { it.to_saturated(vm) })
                .transpose()
        };
        let size = |limit: i64| limit.max(0) as usize;
        self.depth = limit(vm, "depth")?.unwrap_or(self.depth);
        self.line_width = limit(vm, "breakLength")?.map_or(self.line_width, size);
        self.most_items = limit(vm, "maxArrayLength")?.map_or(self.most_items, size);
        for (key, flag) in
            [("showHidden", &mut self.shows_hidden), ("customInspect", &mut self.calls_hooks)]
        {
            *flag = given.get(vm, key)?.defined().map_or(*flag, Value::to_boolean);
        }
        Ok(self)
    }

    pub fn inspect(self, vm: &mut Vm, value: Value) -> JsResult<String> {
        let mut inspector = Inspector {
            options: self,
            open: RootedVec::new(),
            circular: RootedVec::new(),
            indentation: 0,
            latest_level: 0,
            spent: 0,
        };
        inspector.value(vm, value)
    }
}

/// A value as `util.inspect` shows it. The value's own hooks may run, and throw.
pub fn inspect(vm: &mut Vm, value: Value) -> JsResult<String> {
    Options::default().inspect(vm, value)
}

struct Inspector {
    options: Options,
    /// The objects around the one in hand, outermost first.
    open: RootedVec<Object>,
    /// Those that turned out to contain themselves.
    circular: RootedVec<Object>,
    indentation: usize,
    /// The level of the object that was opened last.
    latest_level: usize,
    spent: usize,
}

fn number(number: f64) -> String {
    if number == 0.0 && number.is_sign_negative() {
        "-0".to_owned()
    } else {
        number_to_text(number)
    }
}

/// As in "... 2 more items".
fn more(count: usize, noun: &str) -> String {
    format!("... {count} more {noun}{}", plural(count))
}

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

/// The innermost target of a proxy, whose traps are never run. `None` if it has been revoked.
fn behind_proxies(mut object: Object) -> Option<Object> {
    while let Some(proxy) = object.downcast::<Proxy>() {
        object = proxy.target()?;
    }
    Some(object)
}

impl Inspector {
    fn value(&mut self, vm: &mut Vm, value: Value) -> JsResult<String> {
        vm.poll()?;
        Ok(match value.unpack() {
            Unpacked::Object(object) => self.object(vm, object)?,
            Unpacked::String(string) => self.string(vm, string),
            Unpacked::Number(value) => number(value),
            Unpacked::BigInt(bigint) => format!("{}n", *bigint),
            _ => value.describe_plainly(vm),
        })
    }

    /// A value that lies inside the one in hand.
    fn nested(&mut self, vm: &mut Vm, value: Value) -> JsResult<String> {
        self.indentation += 2;
        let text = self.value(vm, value);
        self.indentation -= 2;
        text.inspect(|text| self.spent += text.len())
    }

    fn string(&self, vm: &Vm, string: JsString) -> String {
        let room = self.options.line_width.saturating_sub(self.indentation + 4);
        quote::long_string(string.chars(vm), room, self.indentation + 2)
    }

    fn remaining_depth(&self) -> i64 {
        if self.spent > BUDGET {
            -1
        } else {
            self.options.depth.saturating_sub(self.open.len() as i64)
        }
    }

    /// Indents all lines but the first.
    fn indented(&self, text: &str) -> String {
        text.replace('\n', &format!("\n{}", " ".repeat(self.indentation)))
    }

    fn object(&mut self, vm: &mut Vm, given: Object) -> JsResult<String> {
        vm.check_stack()?;
        let Some(object) = behind_proxies(given) else { return Ok("<Revoked Proxy>".to_owned()) };
        if let Some(text) = self.through_hook(vm, object, given)? {
            return Ok(text);
        }
        if self.open.contains(&object) {
            if !self.circular.contains(&object) {
                self.circular.push(vm, object);
            }
            return Ok(format!(
                "[Circular *{}]",
                self.reference_number(object).unwrap_or_default()
            ));
        }
        let names = Names::of(vm, object)?;
        let mut outline = self.outline(vm, object, &names)?;
        if outline.is_empty() {
            return Ok(outline.into_empty_text());
        }
        if self.remaining_depth() < 0 {
            return Ok(names.abbreviation(object));
        }
        self.open.push(vm, object);
        let level = self.open.len();
        self.latest_level = level;
        let mut entries = self.contents(vm, outline.contents)?;
        for key in std::mem::take(&mut outline.keys) {
            entries.extend(self.property(vm, object, key)?);
        }
        self.open.pop(vm);
        let reference = self.reference_number(object).map(|number| format!("<ref *{number}>"));
        let base: Vec<_> = reference.into_iter().chain(outline.base).collect();
        let block = Block {
            base: base.join(" "),
            opening: outline.opening,
            columns: outline.contents.alignment(vm, object, entries.len()),
            entries,
            is_shallow: self.latest_level < level + 3,
        };
        Ok(block.lay_out(self.indentation, self.options))
    }

    fn reference_number(&self, object: Object) -> Option<usize> {
        self.circular.iter().position(|known| *known == object).map(|index| index + 1)
    }

    /// What the object's `nodejs.util.inspect.custom` method makes of it.
    fn through_hook(
        &mut self,
        vm: &mut Vm,
        object: Object,
        this: Object,
    ) -> JsResult<Option<String>> {
        let key = registered_symbol(vm, vm.string("nodejs.util.inspect.custom"));
        let hook = self.options.calls_hooks.then(|| object.get(vm, key)).transpose()?;
        let Some(hook) = hook.and_then(Value::as_callable) else { return Ok(None) };
        let constructor = object.get(vm, atom::CONSTRUCTOR)?;
        if !constructor.is_nullish() && constructor.get(vm, atom::PROTOTYPE)? == object.into() {
            return Ok(None);
        }
        let depth = Value::from(self.remaining_depth());
        let native =
            |name, code| vm.realm().native(vm, NativeKind::Function, vm.string(name), 2, code, &[]);
        let options = Object::new(vm);
        options.init(vm, "depth", depth);
        options.init(vm, "colors", false);
        options.init(vm, "breakLength", self.options.line_width);
        options.init(vm, "stylize", native("stylize", |_, args| Ok(args.get(0))));
        let arguments = [depth, options.into(), native("inspect", inspect_for_hook).into()];
        let result = vm.call(hook, this, &arguments)?;
        Ok(match result.as_object() {
            Some(same) if same == this => None,
            Some(other) => Some(self.object(vm, other)?),
            None => Some(self.indented(&result.to_string(vm)?.to_text(vm))),
        })
    }

    fn property(
        &mut self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
    ) -> JsResult<Option<String>> {
        let found = object.get_own_property(vm, key);
        // Only an export in its dead zone throws.
        let Ok(found) = vm.catch(found)? else {
            return Ok(Some(format!("{}: <uninitialized>", quote::key(vm, key))));
        };
        let Some(property) = found else { return Ok(None) };
        let (name, value) = (quote::key(vm, key), self.property_value(vm, property)?);
        Ok(Some(if property.is_enumerable() {
            format!("{name}: {value}")
        } else {
            format!("[{name}]: {value}")
        }))
    }

    fn property_value(&mut self, vm: &mut Vm, property: Property) -> JsResult<String> {
        Ok(match (property.value(), property.getter(), property.setter()) {
            (Some(value), ..) => return self.nested(vm, value),
            (_, Some(_), Some(_)) => "[Getter/Setter]",
            (_, Some(_), None) => "[Getter]",
            (_, None, Some(_)) => "[Setter]",
            (_, None, None) => "undefined",
        }
        .to_owned())
    }
}

fn inspect_for_hook(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let text = Options::default().overridden(vm, args.get(1))?.inspect(vm, args.get(0))?;
    Ok(vm.string(&text).into())
}
