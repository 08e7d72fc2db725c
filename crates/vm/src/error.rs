//! Throwing, catching, and error objects.

use isocov_heap::Space;

use crate::layout::Kind;
use crate::shape::{Room, Shape};
use crate::{
    Attributes, CallSite, Intrinsic, JsString, Object, Property, StackTrace, Unpacked, Value, Vm,
    atom,
};

/// Says that the VM holds an exception, or is terminating the script.
#[derive(Debug)]
#[must_use]
pub struct Throw(pub(crate) ());

pub type JsResult<T> = Result<T, Throw>;

/// Why a script is being unwound with no chance to catch it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    Requested,
    OutOfMemory,
}

/// How a call from the host ended badly.
#[derive(Clone, Copy)]
pub enum Failure {
    Exception { value: Value, thrown_at: Option<CallSite> },
    Terminated(Termination),
}

macro_rules! error_throwers {
    ($($method:ident: $prototype:ident),*) => {$(
        #[cold]
        pub fn $method(&self, message: impl AsRef<str>) -> Throw {
            self.throw(self.new_error(Intrinsic::$prototype, message.as_ref()))
        }
    )*};
}

impl Vm {
    error_throwers! {
        error: ErrorPrototype,
        type_error: TypeErrorPrototype,
        range_error: RangeErrorPrototype,
        reference_error: ReferenceErrorPrototype,
        syntax_error: SyntaxErrorPrototype,
        uri_error: UriErrorPrototype
    }

    #[cold]
    pub fn not_callable(&self, value: Value) -> Throw {
        self.type_error(format!("{} is not a function", value.describe_by_type(self)))
    }

    pub fn throw(&self, value: impl Into<Value>) -> Throw {
        self.held.thrown_at.set(None);
        self.held.exception.set(value.into());
        Throw(())
    }

    /// Takes the exception out of a result. Termination cannot be caught, and stays an `Err`.
    #[inline]
    pub fn catch<T>(&self, result: JsResult<T>) -> JsResult<Result<T, Value>> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(throw) if self.termination.get().is_some() => Err(throw),
            Err(_) => Ok(Err(self.held.exception.take())),
        }
    }

    /// Unwinds all scripts, up to the host's call of `take_failure`.
    pub fn terminate(&self, reason: Termination) -> Throw {
        self.termination.set(Some(reason));
        Throw(())
    }

    /// For the host: ends the unwinding, and says why it happened.
    pub fn take_failure(&self, _: Throw) -> Failure {
        let (value, thrown_at) = (self.held.exception.take(), self.held.thrown_at.take());
        self.termination.take().map_or(Failure::Exception { value, thrown_at }, Failure::Terminated)
    }

    #[cold]
    #[inline(never)]
    pub fn new_error(&self, prototype: Intrinsic, message: &str) -> Object {
        self.create_error(self.intrinsic(prototype), Some(self.string(message)), None)
    }

    /// An object with [[ErrorData]] and a `stack`, which starts below the call of `skip_through`.
    pub fn create_error(
        &self,
        prototype: Object,
        message: Option<JsString>,
        skip_through: Option<Object>,
    ) -> Object {
        let error = Object::with_shape(
            self,
            Space::Young,
            Shape::root(self, Some(prototype), Kind::Error, Room::Fixed(5)),
            &[],
        );
        error.add(self, atom::STACK, self.stack_property());
        if let Some(message) = message {
            error.add(self, atom::MESSAGE, Property::data(message, Attributes::HIDDEN));
        }
        error.set_private(self, atom::PRIVATE_STACK, StackTrace::capture(self, skip_through));
        error
    }

    /// The `stack` accessor. Its functions read and write `atom::PRIVATE_STACK`.
    pub fn stack_property(&self) -> Property {
        let (get, set) = (
            self.intrinsic(Intrinsic::ErrorStackGetter),
            self.intrinsic(Intrinsic::ErrorStackSetter),
        );
        Property::accessor(self, Some(get), Some(set), Attributes::CONFIGURABLE)
    }
}

/// Messages quote no more than this of a value.
const LONGEST_QUOTE: usize = 1000;

impl Value {
    /// As V8's messages name a value, with a string in quotes. No code runs.
    pub fn describe(self, vm: &Vm) -> String {
        let text = self.describe_plainly(vm);
        if self.is_string() { format!("\"{text}\"") } else { text }
    }

    /// Its type, and for the simplest ones also the value.
    pub(crate) fn describe_by_type(self, vm: &Vm) -> String {
        let kind = self.type_of().to_text(vm);
        match self.unpack() {
            Unpacked::Null | Unpacked::Boolean(_) | Unpacked::Number(_) | Unpacked::String(_) => {
                format!("{kind} {}", self.describe(vm))
            }
            _ => kind,
        }
    }

    /// As `describe`, without quotes.
    pub fn describe_plainly(self, vm: &Vm) -> String {
        let quote = |string: JsString| {
            string.chars(vm).slice(0..string.len().min(LONGEST_QUOTE)).to_string()
        };
        match self.unpack() {
            Unpacked::Symbol(symbol) => {
                format!("Symbol({})", symbol.description().map(quote).unwrap_or_default())
            }
            Unpacked::Object(object) if object.is_callable() => quote(object.function_text(vm)),
            Unpacked::Object(object) if object.as_array().is_some() => "[object Array]".to_owned(),
            Unpacked::Object(object) => {
                let text = |key| {
                    object
                        .peek(vm, key)
                        .and_then(Value::as_string)
                        .map(quote)
                        .filter(|it| !it.is_empty())
                };
                match (text(atom::NAME), text(atom::MESSAGE), object.constructor_name(vm)) {
                    (Some(name), Some(message), _) if object.is_error() => {
                        format!("{name}: {message}")
                    }
                    (Some(name), None, _) if object.is_error() => name,
                    (.., Some(constructor)) => format!("#<{}>", quote(constructor)),
                    _ => "[object Object]".to_owned(),
                }
            }
            _ => self.primitive_to_string(vm).map(quote).unwrap_or_default(),
        }
    }
}

impl Object {
    /// The name of its `constructor`, if that can be read without running code.
    pub fn constructor_name(self, vm: &Vm) -> Option<JsString> {
        let constructor = self.peek(vm, atom::CONSTRUCTOR)?.as_callable()?;
        constructor.peek(vm, atom::NAME)?.as_string().filter(|name| !name.is_empty())
    }
}
