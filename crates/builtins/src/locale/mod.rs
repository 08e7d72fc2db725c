//! What the locale-sensitive methods share. There is one locale, en-US, and a request that it cannot
//! meet is a RangeError.

mod currency;
pub mod number;

use std::fmt::Display;
use std::ops::RangeInclusive;

use isocov_vm::{Chars, JsResult, Object, Throw, Value, Vm};

/// The `options` argument of a method.
#[derive(Clone, Copy)]
pub struct Options {
    object: Option<Object>,
    method: &'static str,
}

impl Options {
    pub fn new(vm: &mut Vm, options: Value, method: &'static str) -> JsResult<Options> {
        if options.is_null() {
            return Err(vm.type_error(format!("{method} called on null or undefined")));
        }
        let object = options.defined().map(|options| options.to_object(vm)).transpose()?;
        Ok(Options { object, method })
    }

    /// Also checks that the locale is en-US, with its own digits.
    pub fn for_formatting(
        vm: &mut Vm,
        locales: Value,
        options: Value,
        method: &'static str,
    ) -> JsResult<Options> {
        const EN_US: [&str; 3] = ["en", "en-US", DEFAULT];
        let locale = first_locale(vm, locales)?;
        let options = Options::new(vm, options, method)?;
        if let Some(tag) = locale
            && !EN_US.iter().any(|known| known.eq_ignore_ascii_case(&tag))
        {
            return Err(options.unsupported(vm, format!("the locale \"{tag}\", only en-US")));
        }
        options.choice(vm, "localeMatcher", &[("lookup", ()), ("best fit", ())])?;
        options.allow_only(vm, "numberingSystem", &["latn"])?;
        Ok(options)
    }

    pub fn get(self, vm: &mut Vm, name: &str) -> JsResult<Option<Value>> {
        self.object.map_or(Ok(None), |object| Ok(object.get(vm, name)?.defined()))
    }

    pub fn flag(self, vm: &mut Vm, name: &str) -> JsResult<Option<bool>> {
        Ok(self.get(vm, name)?.map(Value::to_boolean))
    }

    pub fn text(self, vm: &mut Vm, name: &str) -> JsResult<Option<String>> {
        self.get(vm, name)?.map(|given| Ok(given.to_string(vm)?.to_text(vm))).transpose()
    }

    /// <https://tc39.es/ecma402/#sec-getoption>
    pub fn choice<T: Copy>(
        self,
        vm: &mut Vm,
        name: &str,
        choices: &[(&str, T)],
    ) -> JsResult<Option<T>> {
        self.get(vm, name)?.map(|given| self.choose(vm, name, given, choices)).transpose()
    }

    fn choose<T: Copy>(
        self,
        vm: &mut Vm,
        name: &str,
        given: Value,
        choices: &[(&str, T)],
    ) -> JsResult<T> {
        let given = given.to_string(vm)?;
        let chars = given.chars(vm);
        match choices.iter().find(|(text, _)| Chars::Latin1(text.as_bytes()) == chars) {
            Some(&(_, chosen)) => Ok(chosen),
            None => Err(vm.range_error(format!(
                "Value {chars} out of range for {} options property {name}",
                self.method
            ))),
        }
    }

    /// <https://tc39.es/ecma402/#sec-getnumberoption>
    pub fn count(
        self,
        vm: &mut Vm,
        name: &str,
        range: RangeInclusive<i16>,
    ) -> JsResult<Option<i16>> {
        let Some(given) = self.get(vm, name)? else { return Ok(None) };
        let count = given.to_number(vm)?;
        if (f64::from(*range.start())..=f64::from(*range.end())).contains(&count) {
            return Ok(Some(count as i16));
        }
        Err(out_of_range(vm, name))
    }

    /// The value of an option of which only some values are implemented.
    pub fn allow_only(
        self,
        vm: &mut Vm,
        name: &str,
        supported: &[&'static str],
    ) -> JsResult<Option<&'static str>> {
        let Some(given) = self.text(vm, name)? else { return Ok(None) };
        match supported.iter().find(|&&value| value == given) {
            Some(value) => Ok(Some(value)),
            None => Err(self.unsupported(vm, format!("the option {name}: \"{given}\""))),
        }
    }

    pub fn unsupported(self, vm: &Vm, what: impl Display) -> Throw {
        vm.range_error(format!("{} does not support {what}", self.method))
    }
}

/// No locale has this name, so asking for it is a common way to get the default one.
pub const DEFAULT: &str = "default";

fn out_of_range(vm: &Vm, name: &str) -> Throw {
    vm.range_error(format!("{name} value is out of range."))
}

/// <https://tc39.es/ecma402/#sec-canonicalizelocalelist>
pub fn first_locale(vm: &mut Vm, locales: Value) -> JsResult<Option<String>> {
    if locales.is_undefined() || locales.as_string().is_some() {
        return Ok(locales.as_string().map(|tag| tag.to_text(vm)));
    }
    let list = locales.to_object(vm)?.list_from_array_like(vm)?;
    if list.iter().any(|tag| tag.as_string().is_none() && !tag.is_object()) {
        return Err(vm.type_error("Language ID should be string or object."));
    }
    list.first().map(|tag| Ok(tag.to_string(vm)?.to_text(vm))).transpose()
}
