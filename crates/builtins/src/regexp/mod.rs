//! <https://tc39.es/ecma262/#sec-regexp-regular-expression-objects>
//!
//! A *plain* regular expression is one whose use no script can observe: see [`State::plain`].
//! Methods search with those directly, and follow the specification's protocol with all others.

mod escape;
mod exec;
mod iterator;
mod legacy;
mod pattern;
mod search;
mod symbols;

use std::cell::Cell;

pub use isocov_regexp::Flags;
use isocov_regexp::Scratch;
use isocov_vm::{
    Args, Attributes, Blueprint, Boxed, Class, Field, Instance, InstanceLayout, JsResult, JsString,
    Member, Object, Property, PropertyKey, StringBuilder, Throw, Value, Vm, atom, traced, untraced,
};

use self::exec::ResultLayouts;
use self::legacy::LastMatch;
use self::pattern::{Cache, Pattern};

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "RegExp",
    2,
    construct,
    Some(&PROTOTYPE),
    &[Member::method("escape", 1, escape::escape), Member::species()],
)
.finished_by(|vm, realm, constructor| realm.install(vm, constructor, legacy::PROPERTIES));

macro_rules! flag_getter {
    ($name:literal, $flag:ident) => {
        Member::getter($name, |vm, args| {
            Ok(this_or_prototype(vm, args, $name)?
                .map(|regexp| regexp.flags().contains(Flags::$flag))
                .into())
        })
    };
}

pub static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::method("exec", 1, exec::exec),
    flag_getter!("dotAll", DOT_ALL),
    Member::getter("flags", flags),
    flag_getter!("global", GLOBAL),
    flag_getter!("hasIndices", HAS_INDICES),
    flag_getter!("ignoreCase", IGNORE_CASE),
    flag_getter!("multiline", MULTILINE),
    Member::getter("source", source),
    flag_getter!("sticky", STICKY),
    flag_getter!("unicode", UNICODE),
    flag_getter!("unicodeSets", UNICODE_SETS),
    Member::method("compile", 2, compile),
    Member::method("toString", 0, to_string),
    Member::method("test", 1, exec::test),
    Member::method("", 1, symbols::match_in).under(|| atom::SYMBOL_MATCH),
    Member::method("", 1, iterator::match_all).under(|| atom::SYMBOL_MATCH_ALL),
    Member::method("", 2, symbols::replace).under(|| atom::SYMBOL_REPLACE),
    Member::method("", 1, symbols::search).under(|| atom::SYMBOL_SEARCH),
    Member::method("", 2, symbols::split).under(|| atom::SYMBOL_SPLIT),
]);

traced! {
    pub struct RegExp {
        pattern: Field<Boxed<Pattern>>,
    }
}

impl Class for RegExp {
    const NAME: &'static str = "RegExp";
}

impl RegExp {
    /// The pattern as it would be written between slashes.
    pub fn source(&self, vm: &Vm) -> JsResult<JsString> {
        escape::for_literal(vm, self.pattern.get().source)
    }

    pub fn flags(&self) -> Flags {
        self.pattern.get().flags()
    }
}

/// The matcher's memory between searches. A search that interrupts another finds it taken.
#[derive(Default)]
struct SpareScratch(Cell<Option<Box<Scratch>>>);

untraced!(SpareScratch);

traced! {
    /// What a realm keeps for its regular expressions.
    struct State {
        constructor: Object,
        prototype: Object,
        layout: InstanceLayout,
        results: ResultLayouts,
        cache: Instance<Cache>,
        scratch: SpareScratch,
        last_match: LastMatch,
    }
}

impl Class for State {
    const NAME: &'static str = "RegExp State";
}

impl State {
    #[inline]
    fn of(vm: &Vm) -> Instance<State> {
        vm.realm().state(vm, || State::new(vm))
    }

    #[cold]
    fn new(vm: &Vm) -> State {
        let prototype = vm.intrinsic(&PROTOTYPE);
        State {
            constructor: vm.intrinsic(&CONSTRUCTOR),
            prototype,
            layout: InstanceLayout::new(vm, prototype, atom::LAST_INDEX, Attributes::WRITABLE),
            results: ResultLayouts::new(vm),
            cache: vm.state(Cache::default),
            scratch: SpareScratch::default(),
            last_match: LastMatch::new(),
        }
    }

    #[inline]
    fn instantiate(&self, vm: &Vm, pattern: Boxed<Pattern>) -> Object {
        self.layout.create(vm, RegExp { pattern: Field::new(pattern) }, Value::int(0)).object()
    }

    /// The object, if it has the built-in methods and accessors, and an integer in a writable `lastIndex`.
    #[inline]
    fn plain(&self, vm: &Vm, object: Object) -> Option<Instance<RegExp>> {
        self.layout.field(vm, &object)?.get().as_int()?;
        object.downcast().filter(|_| self.prototype.is_pristine(vm))
    }

    /// As `plain`, if its species is `RegExp` too.
    #[inline]
    fn plain_species(&self, vm: &Vm, object: Object) -> Option<Instance<RegExp>> {
        self.plain(vm, object).filter(|_| self.constructor.is_pristine(vm))
    }

    #[inline]
    fn last_index(&self, vm: &mut Vm, regexp: Object) -> JsResult<u64> {
        match self.layout.field(vm, &regexp) {
            Some(field) => field.get(),
            None => regexp.get(vm, atom::LAST_INDEX)?,
        }
        .to_length(vm)
    }

    #[inline]
    fn set_last_index(&self, vm: &mut Vm, regexp: Object, index: impl Into<Value>) -> JsResult<()> {
        let Some(field) = self.layout.field(vm, &regexp) else {
            return regexp.set(vm, atom::LAST_INDEX, index);
        };
        field.set(vm, index.into());
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-regexpinitialize>
    fn compile(&self, vm: &mut Vm, source: Value, flags: Value) -> JsResult<Boxed<Pattern>> {
        let mut text =
            |value: Value| value.defined().map_or(Ok(JsString::EMPTY), |value| value.to_string(vm));
        let (source, flags) = (text(source)?, text(flags)?);
        self.cache.pattern(vm, source, flags)
    }
}

/// Evaluates a regular expression literal.
pub fn create_literal(vm: &mut Vm, source: JsString, flags: JsString) -> JsResult<Object> {
    let state = State::of(vm);
    Ok(state.instantiate(vm, state.cache.pattern(vm, source, flags)?))
}

/// <https://tc39.es/ecma262/#sec-regexpcreate>
pub(crate) fn create(vm: &mut Vm, source: Value, flags: Value) -> JsResult<Object> {
    let state = State::of(vm);
    let pattern = state.compile(vm, source, flags)?;
    Ok(state.instantiate(vm, pattern))
}

/// <https://tc39.es/ecma262/#sec-isregexp>
#[inline]
pub(crate) fn is_regexp(vm: &mut Vm, value: Value) -> JsResult<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let matcher = object.get(vm, atom::SYMBOL_MATCH)?.defined();
    Ok(matcher.map_or(object.downcast::<RegExp>().is_some(), Value::to_boolean))
}

/// <https://tc39.es/ecma262/#sec-regexp-pattern-flags>
fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (given, flags) = (args.get(0), args.get(1).defined());
    let is_regexp = is_regexp(vm, given)?;
    if args.new_target().is_none()
        && is_regexp
        && flags.is_none()
        && given.get(vm, atom::CONSTRUCTOR)? == args.callee().into()
    {
        return Ok(given);
    }
    let (source, flags) = match given.downcast::<RegExp>().map(|regexp| regexp.pattern.get()) {
        Some(pattern) => (pattern.source.into(), flags.unwrap_or(pattern.letters.into())),
        None if is_regexp => {
            (given.get(vm, atom::SOURCE)?, flags.map_or_else(|| given.get(vm, atom::FLAGS), Ok)?)
        }
        None => (given, flags.into()),
    };
    let Some(subclass) = args.new_target().filter(|&target| target != args.callee()) else {
        return Ok(create(vm, source, flags)?.into());
    };
    let prototype = subclass.prototype_for_instance(vm, &PROTOTYPE)?;
    let pattern = Field::new(State::of(vm).compile(vm, source, flags)?);
    let regexp = Instance::new(vm, prototype, RegExp { pattern }).object();
    regexp.init_property(vm, atom::LAST_INDEX, Property::data(0, Attributes::WRITABLE));
    Ok(regexp.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.compile>
fn compile(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (regexp, state) = (args.this_instance::<RegExp>(vm, "compile")?, State::of(vm));
    let pattern = match args.get(0).downcast::<RegExp>() {
        Some(other) if args.get(1).is_undefined() => other.pattern.get(),
        Some(_) => {
            return Err(
                vm.type_error("Cannot supply flags when constructing one RegExp from another")
            );
        }
        None => state.compile(vm, args.get(0), args.get(1))?,
    };
    regexp.pattern.set(vm, pattern);
    state.set_last_index(vm, regexp.object(), 0)?;
    Ok(regexp.into())
}

/// The receiver of a method that works on any object.
#[inline]
fn this_object(vm: &Vm, args: Args, method: &str) -> JsResult<Object> {
    #[cold]
    fn refusal(vm: &Vm, this: Value, method: &str) -> Throw {
        let this = this.describe_plainly(vm);
        vm.type_error(format!(
            "Method RegExp.prototype.{method} called on incompatible receiver {this}"
        ))
    }
    args.this().as_object().ok_or_else(|| refusal(vm, args.this(), method))
}

/// The receiver of a getter, or `None` for `RegExp.prototype` itself.
fn this_or_prototype(vm: &Vm, args: Args, name: &str) -> JsResult<Option<Instance<RegExp>>> {
    let regexp = args.this().downcast();
    if regexp.is_none() && args.this() != vm.intrinsic(&PROTOTYPE).into() {
        return Err(
            vm.type_error(format!("RegExp.prototype.{name} getter called on non-RegExp object"))
        );
    }
    Ok(regexp)
}

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.source>
fn source(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = this_or_prototype(vm, args, "source")?
        .map_or(JsString::EMPTY, |regexp| regexp.pattern.get().source);
    Ok(escape::for_literal(vm, source)?.into())
}

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.flags>
fn flags(vm: &mut Vm, args: Args) -> JsResult<Value> {
    /// In the order of the bits of `Flags`.
    const NAMES: [&str; 8] = [
        "hasIndices",
        "global",
        "ignoreCase",
        "multiline",
        "dotAll",
        "unicode",
        "unicodeSets",
        "sticky",
    ];
    let object = this_object(vm, args, "flags")?;
    if let Some(regexp) = State::of(vm).plain(vm, object) {
        return Ok(regexp.pattern.get().letters.into());
    }
    let mut flags = Flags::empty();
    for (flag, name) in Flags::all().iter().zip(NAMES) {
        flags.set(flag, object.get(vm, name)?.to_boolean());
    }
    Ok(vm.string(&flags.to_string()).into())
}

fn get_string(vm: &mut Vm, object: Object, key: PropertyKey) -> JsResult<JsString> {
    object.get(vm, key)?.to_string(vm)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.tostring>
fn to_string(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (object, mut text) = (this_object(vm, args, "toString")?, StringBuilder::default());
    for key in [atom::SOURCE, atom::FLAGS] {
        text.push_str("/");
        text.push_chars(get_string(vm, object, key)?.chars(vm));
    }
    Ok(text.finish(vm)?.into())
}
