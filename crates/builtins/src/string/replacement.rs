//! Putting replacements in place of matches, for strings and patterns alike.

use std::ops::Range;

use isocov_vm::{Chars, JsResult, JsString, Object, RootedVec, StringBuilder, Value, Vm};

use super::search::find;

/// The second argument of `replace`.
#[derive(Clone, Copy)]
pub(crate) enum Replacement {
    Function(Object),
    /// Text without a `$`.
    Literal(JsString),
    Template(JsString),
}

impl Replacement {
    pub fn new(vm: &mut Vm, argument: Value) -> JsResult<Replacement> {
        if let Some(function) = argument.as_callable() {
            return Ok(Replacement::Function(function));
        }
        let text = argument.to_string(vm)?;
        let is_template = find(text.chars(vm), Chars::Latin1(b"$"), 0).is_some();
        Ok(if is_template { Replacement::Template(text) } else { Replacement::Literal(text) })
    }
}

/// The result of a `replace`, as it is built from left to right.
pub(crate) struct Replacer {
    input: JsString,
    replacement: Replacement,
    output: StringBuilder,
    /// How much of the input has been copied or replaced, once there has been a match.
    consumed: Option<usize>,
    /// The matched text and the captures, and in a call the other arguments.
    captures: RootedVec,
}

impl Replacer {
    pub fn new(input: JsString, replacement: Replacement) -> Self {
        Replacer {
            input,
            replacement,
            output: StringBuilder::default(),
            consumed: None,
            captures: RootedVec::new(),
        }
    }

    pub fn calls_function(&self) -> bool {
        matches!(self.replacement, Replacement::Function(_))
    }

    /// Replaces `range`. `describe` lists the matched text and the captures and gives the `groups`
    /// object, and runs only if they are needed. A match that goes backwards has its effects, but no result.
    #[inline]
    pub fn replace(
        &mut self,
        vm: &mut Vm,
        range: Range<usize>,
        describe: impl FnOnce(&Vm, &mut RootedVec) -> Value,
    ) -> JsResult<()> {
        let consumed = self.consumed.unwrap_or_else(|| {
            self.output = StringBuilder::with_capacity(self.input.len() + 32);
            0
        });
        let length_before = self.output.len();
        self.output.push_chars(self.input.chars(vm).slice(consumed..range.start.max(consumed)));
        if let Replacement::Literal(text) = self.replacement {
            self.output.push_string(vm, text);
        } else {
            self.captures.truncate(vm, 0);
            let groups = describe(vm, &mut self.captures);
            self.push_computed(vm, range.clone(), groups)?;
        }
        if range.start < consumed {
            self.output.truncate(length_before);
        } else {
            self.consumed = Some(range.end);
        }
        if self.output.is_too_long() {
            Err(vm.range_error("Invalid string length"))
        } else {
            vm.poll()
        }
    }

    fn push_computed(&mut self, vm: &mut Vm, range: Range<usize>, groups: Value) -> JsResult<()> {
        match self.replacement {
            Replacement::Function(function) => {
                self.captures.push(vm, range.start.into());
                self.captures.push(vm, self.input.into());
                self.captures.extend(vm, groups.defined());
                let text = vm.call(function, Value::UNDEFINED, &self.captures)?.to_string(vm)?;
                self.output.push_string(vm, text);
                Ok(())
            }
            Replacement::Template(template) | Replacement::Literal(template) => {
                let groups = groups.defined().map(|groups| groups.to_object(vm)).transpose()?;
                self.push_substitution(vm, template, range, groups)
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-getsubstitution>
    fn push_substitution(
        &mut self,
        vm: &mut Vm,
        template: JsString,
        range: Range<usize>,
        groups: Option<Object>,
    ) -> JsResult<()> {
        let Replacer { input, output, captures, .. } = self;
        let (input, template) = (input.chars(vm), template.chars(vm));
        let byte = |index| template.get(index).and_then(|unit| u8::try_from(unit).ok());
        let digit =
            |index| byte(index).filter(u8::is_ascii_digit).map(|digit| usize::from(digit - b'0'));
        // Beyond the last `>`, looking for one at every `$<` would take quadratic time.
        let names_end =
            groups.and_then(|_| template.iter().rposition(|unit| unit == b'>'.into())).unwrap_or(0);
        let mut index = 0;
        while let Some(unit) = template.get(index) {
            let mut capture = Value::UNDEFINED;
            let mut width = 2;
            match byte(index + 1).filter(|_| unit == b'$'.into()) {
                Some(b'$') => output.push_unit(unit),
                Some(b'&') => capture = captures[0],
                Some(b'`') => output.push_chars(input.slice(0..range.start)),
                Some(b'\'') => output.push_chars(input.slice(range.end..input.len())),
                Some(first @ b'0'..=b'9') => {
                    let first = usize::from(first - b'0');
                    let both = digit(index + 2)
                        .map(|second| first * 10 + second)
                        .filter(|&both| both < captures.len());
                    width += usize::from(both.is_some());
                    match both.unwrap_or(first) {
                        group if (1..captures.len()).contains(&group) => capture = captures[group],
                        _ => output.push_chars(template.slice(index..index + width)),
                    }
                }
                Some(b'<')
                    if let Some(groups) = groups.filter(|_| index < names_end)
                        && let Some(close) = find(template, Chars::Latin1(b">"), index) =>
                {
                    capture = groups.get(vm, template.slice(index + 2..close))?;
                    width = close + 1 - index;
                }
                _ => {
                    output.push_unit(unit);
                    width = 1;
                }
            }
            if !capture.is_undefined() {
                output.push_chars(capture.to_string(vm)?.chars(vm));
            }
            index += width;
        }
        Ok(())
    }

    pub fn finish(mut self, vm: &Vm) -> JsResult<Value> {
        let Some(consumed) = self.consumed else { return Ok(self.input.into()) };
        self.output.push_chars(self.input.chars(vm).slice(consumed..self.input.len()));
        Ok(self.output.finish(vm)?.into())
    }
}
