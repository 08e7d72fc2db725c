//! Values to JSON text.

use std::fmt::Write;

use isocov_vm::{
    Chars, IntoKey, JsResult, JsString, Object, PropertyKey, RootedVec, StringBuilder, Throw,
    Unpacked, Value, Vm, atom,
};
use rustc_hash::FxHashSet;

use super::{RawJson, Unit, is_special};
use crate::array::ArrayLike;
use crate::collection::Ancestors;

const LONGEST_GAP: usize = 10;

pub(super) struct Serializer {
    output: StringBuilder,
    replacer: Option<Object>,
    allowed: Option<RootedVec<PropertyKey>>,
    gap: JsString,
    /// The containers that are open, and the key under which each was found.
    ancestors: Ancestors,
    path: RootedVec<PropertyKey>,
}

/// The properties that an array given as the replacer selects.
fn allowed_keys(vm: &mut Vm, list: Object) -> JsResult<RootedVec<PropertyKey>> {
    let list = ArrayLike::of(vm, list)?;
    let (mut keys, mut seen) = (RootedVec::new(), FxHashSet::default());
    for index in 0..list.length {
        let item = list.get(vm, index)?;
        if item.unwrapped().is_string() || item.unwrapped().is_number() {
            let key = item.to_string(vm)?.into_key(vm);
            keys.extend(vm, seen.insert(key).then_some(key));
        }
    }
    Ok(keys)
}

/// The primitive that a wrapper stands for. Numbers and strings go through their methods.
#[inline]
fn unwrap(vm: &mut Vm, value: Value) -> JsResult<Value> {
    let primitive = value.unwrapped();
    Ok(match primitive.unpack() {
        Unpacked::Number(_) => value.to_number(vm)?.into(),
        Unpacked::String(_) => value.to_string(vm)?.into(),
        Unpacked::Symbol(_) => value,
        _ => primitive,
    })
}

impl Serializer {
    /// <https://tc39.es/ecma262/#sec-json.stringify>
    pub fn new(vm: &mut Vm, replacer: Value, space: Value) -> JsResult<Self> {
        let allowed = match replacer.as_object() {
            Some(list) if !list.is_callable() && replacer.is_array(vm)? => {
                Some(allowed_keys(vm, list)?)
            }
            _ => None,
        };
        let gap = match unwrap(vm, space)?.unpack() {
            Unpacked::Number(count) => JsString::new(
                vm,
                Chars::Latin1(&[b' '; LONGEST_GAP][..LONGEST_GAP.min(count as usize)]),
            ),
            Unpacked::String(gap) => gap.slice(vm, 0..LONGEST_GAP.min(gap.len())),
            _ => JsString::EMPTY,
        };
        let (output, replacer) = (StringBuilder::with_capacity(256), replacer.as_callable());
        Ok(Serializer {
            output,
            replacer,
            allowed,
            gap,
            ancestors: Ancestors::default(),
            path: RootedVec::new(),
        })
    }

    pub fn run(mut self, vm: &mut Vm, value: Value) -> JsResult<Option<JsString>> {
        let holder = Object::new(vm);
        if self.replacer.is_some() {
            holder.init(vm, atom::EMPTY, value);
        }
        let Some(value) = self.prepare(vm, holder, atom::EMPTY, value)? else { return Ok(None) };
        self.write(vm, atom::EMPTY, value)?;
        self.output.finish(vm).map(Some)
    }

    /// What is to be written for a property, if anything.
    ///
    /// <https://tc39.es/ecma262/#sec-serializejsonproperty>
    #[inline(always)]
    fn prepare(
        &self,
        vm: &mut Vm,
        holder: Object,
        key: PropertyKey,
        mut value: Value,
    ) -> JsResult<Option<Value>> {
        if (value.is_object() || value.as_bigint().is_some())
            && let Some(to_json) = value.get(vm, atom::TO_JSON)?.as_callable()
        {
            value = vm.call(to_json, value, &[key.to_value(vm)])?;
        }
        if let Some(replacer) = self.replacer {
            value = vm.call(replacer, holder, &[key.to_value(vm), value])?;
        }
        if value.unwrapped() != value {
            value = unwrap(vm, value)?;
        }
        Ok(value.defined().filter(|value| !value.is_callable() && value.as_symbol().is_none()))
    }

    #[inline]
    fn write(&mut self, vm: &mut Vm, key: PropertyKey, value: Value) -> JsResult<()> {
        match value.unpack() {
            Unpacked::Number(number) if number.is_finite() => self.output.push_number(number),
            Unpacked::String(string) => self.write_quoted(string.chars(vm)),
            Unpacked::Boolean(boolean) => {
                self.write_ascii(if boolean { b"true" } else { b"false" })
            }
            Unpacked::Object(object) => return self.write_container(vm, key, object),
            Unpacked::BigInt(_) => {
                return Err(vm.type_error("Do not know how to serialize a BigInt"));
            }
            _ => self.write_ascii(b"null"),
        }
        Ok(())
    }

    #[inline(always)]
    fn write_ascii(&mut self, text: &[u8]) {
        self.output.push_chars(Chars::Latin1(text));
    }

    #[inline(always)]
    fn write_byte(&mut self, byte: u8) {
        self.output.push_unit(byte.into());
    }

    #[inline(never)]
    fn write_container(&mut self, vm: &mut Vm, key: PropertyKey, object: Object) -> JsResult<()> {
        if let Some(raw) = object.downcast::<RawJson>() {
            self.output.push_string(vm, raw.text);
            return Ok(());
        }
        vm.check_stack()?;
        if !self.ancestors.enter(vm, object)? {
            return Err(self.circular(vm, object, key));
        }
        let is_array = Value::from(object).is_array(vm)?;
        self.path.push(vm, key);
        self.write_byte(if is_array { b'[' } else { b'{' });
        let opened = self.output.len();
        if is_array {
            self.write_elements(vm, object, opened)?
        } else {
            self.write_properties(vm, object, opened)?
        }
        self.ancestors.leave(vm);
        self.path.pop(vm);
        if self.output.len() > opened {
            self.break_line(vm);
        }
        self.write_byte(if is_array { b']' } else { b'}' });
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonarray>
    fn write_elements(&mut self, vm: &mut Vm, array: Object, opened: usize) -> JsResult<()> {
        let source = ArrayLike::of(vm, array)?;
        if source.length > JsString::MAX_LENGTH as u64 / 2 {
            return Err(vm.range_error("Invalid string length"));
        }
        for index in 0..source.length {
            let (key, element) = (PropertyKey::index(index as u32), source.get(vm, index)?);
            let element = self.prepare(vm, array, key, element)?;
            self.start_member(vm, opened)?;
            self.write(vm, key, element.unwrap_or(Value::NULL))?;
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonobject>
    fn write_properties(&mut self, vm: &mut Vm, object: Object, opened: usize) -> JsResult<()> {
        if let Some(allowed) = &self.allowed {
            let mut keys = RootedVec::collect(vm, allowed.iter().copied()).into_iter();
            return keys.try_for_each(|key| self.write_property(vm, object, key, opened));
        }
        for name in object.enumerable_names(vm)? {
            let key = name.as_string().expect("names are strings").into_key(vm);
            self.write_property(vm, object, key, opened)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn write_property(
        &mut self,
        vm: &mut Vm,
        object: Object,
        key: PropertyKey,
        opened: usize,
    ) -> JsResult<()> {
        let value = object.get(vm, key)?;
        let Some(value) = self.prepare(vm, object, key, value)? else { return Ok(()) };
        self.start_member(vm, opened)?;
        self.write_quoted(key.to_value(vm).to_string(vm)?.chars(vm));
        self.write_byte(b':');
        if !self.gap.is_empty() {
            self.write_byte(b' ');
        }
        self.write(vm, key, value)
    }

    #[inline(always)]
    fn start_member(&mut self, vm: &mut Vm, opened: usize) -> JsResult<()> {
        if self.output.len() > opened {
            self.write_byte(b',');
        }
        self.break_line(vm);
        if self.output.is_too_long() {
            Err(vm.range_error("Invalid string length"))
        } else {
            vm.poll()
        }
    }

    #[inline(always)]
    fn break_line(&mut self, vm: &Vm) {
        if !self.gap.is_empty() {
            self.write_byte(b'\n');
            (0..self.ancestors.len()).for_each(|_| self.output.push_string(vm, self.gap));
        }
    }

    /// <https://tc39.es/ecma262/#sec-quotejsonstring>
    fn write_quoted(&mut self, mut chars: Chars<'_>) {
        self.write_byte(b'"');
        loop {
            let plain = match chars {
                Chars::Latin1(bytes) => u8::plain_prefix(bytes),
                Chars::Utf16(units) => units
                    .iter()
                    .take_while(|&&unit| !is_special(unit) && !(0xD800..0xE000).contains(&unit))
                    .count(),
            };
            self.output.push_chars(chars.slice(0..plain));
            if plain == chars.len() {
                return self.write_byte(b'"');
            }
            let (code_point, width) = chars.code_point_at(plain);
            self.write_escaped(code_point);
            chars = chars.slice(plain + width..chars.len());
        }
    }

    fn write_escaped(&mut self, code_point: u32) {
        match code_point {
            0x08 => self.write_ascii(b"\\b"),
            0x09 => self.write_ascii(b"\\t"),
            0x0A => self.write_ascii(b"\\n"),
            0x0C => self.write_ascii(b"\\f"),
            0x0D => self.write_ascii(b"\\r"),
            0x22 => self.write_ascii(b"\\\""),
            0x5C => self.write_ascii(b"\\\\"),
            0x10000.. => self.output.push_code_point(code_point),
            _ => _ = write!(self.output, "\\u{code_point:04x}"),
        }
    }

    /// V8's account of a circle that runs from an ancestor back to it through `closing`.
    #[cold]
    fn circular(&self, vm: &Vm, repeated: Object, closing: PropertyKey) -> Throw {
        let start = self.ancestors.iter().take_while(|&&ancestor| ancestor != repeated).count();
        let object = |depth: usize| {
            let name = self.ancestors[depth]
                .constructor_name(vm)
                .map_or("Object".to_owned(), |name| name.to_text(vm));
            format!("object with constructor '{name}'")
        };
        let property = |key: PropertyKey| match key.as_index() {
            Some(index) => format!("index {index}"),
            None if key == atom::EMPTY => "<anonymous>".to_owned(),
            None => format!("property '{}'", key.to_text(vm)),
        };
        let mut lines = vec![
            "Converting circular structure to JSON".to_owned(),
            format!("--> starting at {}", object(start)),
        ];
        for depth in start + 1..self.ancestors.len() {
            if depth <= start + 2 || depth + 1 == self.ancestors.len() {
                lines.push(format!("|     {} -> {}", property(self.path[depth]), object(depth)));
            } else if depth == start + 3 {
                lines.push("|     ...".to_owned());
            }
        }
        lines.push(format!("--- {} closes the circle", property(closing)));
        vm.type_error(lines.join("\n    "))
    }
}
