//! `exec` and `test`, match results, and the protocol through which scripts supply their own.

use isocov_regexp::Flags;
use isocov_vm::{
    Args, Array, ArrayLayout, Instance, IntoKey, JsResult, JsString, Object, Value, Values, Vm,
    atom, traced,
};

use super::search::{Search, advance};
use super::{RegExp, State, get_string, this_object};

traced! {
    pub(super) struct ResultLayouts {
        plain: ArrayLayout,
        with_indices: ArrayLayout,
        indices: ArrayLayout,
    }
}

impl ResultLayouts {
    pub fn new(vm: &Vm) -> Self {
        let names = [atom::INDEX, atom::INPUT, atom::GROUPS, "indices".into_key(vm)];
        ResultLayouts {
            plain: ArrayLayout::new(vm, &names[..3]),
            with_indices: ArrayLayout::new(vm, &names),
            indices: ArrayLayout::new(vm, &[atom::GROUPS]),
        }
    }
}

impl Search {
    /// A value for each group, and the same values by name.
    #[inline]
    fn tabulate(&self, vm: &Vm, value: impl Fn(usize) -> Value) -> (Values, Value) {
        let numbered = Values::new(vm, &[], self.width());
        numbered.iter().enumerate().for_each(|(group, field)| field.set(vm, value(group)));
        (numbered, self.groups(vm, |group| numbered[group].get()))
    }

    fn result(&self, vm: &Vm) -> Object {
        let layouts = &self.state.results;
        let (texts, groups) = self.tabulate(vm, |group| self.text(vm, group));
        let (index, input) = (self.whole().start.into(), self.input.into());
        if !self.has(Flags::HAS_INDICES) {
            return *layouts.plain.create(vm, texts, &[index, input, groups]);
        }
        let pair = |group| {
            self.capture(group)
                .map(|range| Array::new(vm, &[range.start.into(), range.end.into()]))
                .into()
        };
        let (pairs, named_pairs) = self.tabulate(vm, pair);
        let indices = layouts.indices.create(vm, pairs, &[named_pairs]);
        *layouts.with_indices.create(vm, texts, &[index, input, groups, indices.into()])
    }
}

fn builtin_exec(
    vm: &mut Vm,
    state: Instance<State>,
    regexp: Instance<RegExp>,
    input: JsString,
) -> JsResult<Option<Object>> {
    Ok(Search::once(vm, state, regexp, input)?.map(|search| search.result(vm)))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.exec>
pub(super) fn exec(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (regexp, input) = (args.this_instance(vm, "exec")?, args.get(0).to_string(vm)?);
    Ok(builtin_exec(vm, State::of(vm), regexp, input)?.map_or(Value::NULL, Value::from))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.test>
pub(super) fn test(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, input) = (this_object(vm, args, "test")?, args.get(0).to_string(vm)?);
    let state = State::of(vm);
    Ok(Value::from(match state.plain(vm, object) {
        Some(regexp) => Search::once(vm, state, regexp, input)?.is_some(),
        None => regexp_exec(vm, state, object, input)?.is_some(),
    }))
}

/// It polls, so a loop around it can be interrupted.
///
/// <https://tc39.es/ecma262/#sec-regexpexec>
pub(super) fn regexp_exec(
    vm: &mut Vm,
    state: Instance<State>,
    object: Object,
    input: JsString,
) -> JsResult<Option<Object>> {
    vm.poll()?;
    if state.plain(vm, object).is_none()
        && let Some(exec) = object.get(vm, atom::EXEC)?.as_callable()
    {
        let result = vm.call(exec, object, &[input.into()])?;
        if !result.is_object() && !result.is_null() {
            return Err(
                vm.type_error("The result of a RegExp's exec method must be an object or null")
            );
        }
        return Ok(result.as_object());
    }
    let Some(regexp) = object.downcast() else {
        let shown = Value::from(object).describe_plainly(vm);
        return Err(vm.type_error(format!(
            "Method RegExp.prototype.exec called on incompatible receiver {shown}"
        )));
    };
    builtin_exec(vm, state, regexp, input)
}

/// The `flags` property, and those of its letters that the protocol heeds.
pub(super) fn read_flags(vm: &mut Vm, object: Object) -> JsResult<(JsString, Flags)> {
    let letters = get_string(vm, object, atom::FLAGS)?;
    let flags = letters.chars(vm).iter().map(|unit| match u8::try_from(unit) {
        Ok(b'g') => Flags::GLOBAL,
        Ok(b'u' | b'v') => Flags::UNICODE,
        Ok(b'y') => Flags::STICKY,
        _ => Flags::empty(),
    });
    Ok((letters, flags.collect()))
}

/// The next result of a global search and its text, with `lastIndex` moved past an empty match.
pub(super) fn next_match(
    vm: &mut Vm,
    state: Instance<State>,
    object: Object,
    input: JsString,
    flags: Flags,
) -> JsResult<Option<(Object, JsString)>> {
    let Some(result) = regexp_exec(vm, state, object, input)? else { return Ok(None) };
    let text = result.get(vm, 0)?.to_string(vm)?;
    if text.is_empty() {
        let index = state.last_index(vm, object)? as usize;
        state.set_last_index(vm, object, advance(vm, input, index, flags))?;
    }
    Ok(Some((result, text)))
}
