//! Values, shapes, feedback, inline caches, the interpreter and coverage modes.
//!
//! This crate defines no built-in function and knows no wire format: a [`Library`] supplies the
//! first, and a [`Host`] everything that lies outside the language.
//!
//! References (`Value`, `Object`, `JsString` and the rest) are `Copy`. They are safe in local
//! variables, in a [`RootedVec`], in `traced!` data and in a [`Global`]. Anywhere else, such as a
//! plain `Vec`, they are good only until the next call that takes `&mut Vm`.

mod blueprint;
mod cache;
mod chars;
mod compare;
mod convert;
mod coroutine;
mod coverage;
mod error;
mod feedback;
mod function;
mod globals;
mod intern;
mod interpreter;
mod iteration;
mod layout;
mod module;
mod object;
mod operators;
mod promise;
mod property_table;
mod realm;
mod script;
mod shape;
mod stack_trace;
mod switch;
mod vm;

pub use blueprint::{Blueprint, Builtin, Intrinsic, Member};
pub use chars::{Chars, StringBuilder, is_space};
pub use convert::{Hint, MAX_SAFE_INTEGER, number_to_text, parse_bigint, parse_number, to_int32};
pub use coroutine::{Coroutine, CoroutineKind, generator_next};
pub use error::{Failure, JsResult, Termination, Throw};
pub use intern::IntoKey;
pub use interpreter::Args;
pub use isocov_compiler::bytecode::ResumeMode;
pub use isocov_heap::{
    Charge, Collection, Field, Global, Heap, HeapOptions, Interrupts, Trace, Traced, Tracer,
    traced, untraced,
};
pub use iteration::{BuiltinIterator, IteratorRecord, Stepper, builtin_next};
pub use layout::atom;
pub use layout::boxed::Boxed;
pub use layout::function::{Closure, Native, NativeFn, NativeKind};
pub use layout::instance::{Class, Instance, InstanceLayout};
pub use layout::key::PropertyKey;
pub use layout::object::{Array, Object};
pub use layout::string::JsString;
pub use layout::symbol::{JsBigInt, Symbol, SymbolKind};
pub use layout::typed_array::{ArrayBuffer, ElementType, TypedArray};
pub use layout::value::{Unpacked, Value};
pub use layout::values::{RootedVec, Values};
pub use layout::weak::{WeakEntries, WeakEntry};
pub use module::{Module, Namespace, Obstacle};
pub use object::array::ArrayLayout;
pub use object::descriptor::{Attributes, Descriptor, Property};
pub use object::exotic::Exotic;
pub use object::operations::Integrity;
pub use object::typed_array::typed_array_length;
pub use operators::power;
pub use promise::{Capability, Promise, PromiseState};
pub use realm::Realm;
pub use script::{ParseFailure, Script, ScriptId};
pub use stack_trace::{CallSite, StackTrace};
pub use vm::{Host, Library, Vm};
