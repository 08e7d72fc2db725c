//! The ECMAScript library: every built-in object, as static tables of safe Rust functions.
//!
//! This crate knows no host. It does no I/O, and defines no global beyond those of the language.

#![forbid(unsafe_code)]

mod array;
mod bigint;
pub mod binary;
mod boolean;
pub mod collection;
mod date;
mod disposable;
mod error;
mod from_async;
mod function;
mod global;
mod iterator;
pub mod json;
mod locale;
mod math;
mod number;
mod object;
mod primitive;
mod promise;
mod proxy;
mod reflect;
pub mod regexp;
mod string;
mod symbol;
pub mod weak;

use isocov_vm::{Blueprint, Intrinsic, Library, Member};

pub use date::Date;
pub use error::EVAL_PROTOTYPE as EVAL_ERROR_PROTOTYPE;
use function::coroutine;
pub use proxy::Proxy;
pub use symbol::registered_symbol;

pub static LIBRARY: Library = Library {
    blueprint,
    globals: &[global::MEMBERS, GLOBALS, error::GLOBALS, binary::GLOBALS],
    create_regexp: regexp::create_literal,
    async_from_sync: iterator::async_from_sync::create,
    after_full_collection: weak::after_full_collection,
    forwarders: &[function::apply, function::call, reflect::apply, reflect::construct],
};

static GLOBALS: &[Member] = &[
    Member::object("Array", &array::CONSTRUCTOR),
    Member::object("AsyncDisposableStack", &disposable::ASYNC_CONSTRUCTOR),
    Member::object("BigInt", &bigint::CONSTRUCTOR),
    Member::object("Boolean", &boolean::CONSTRUCTOR),
    Member::object("Date", &date::CONSTRUCTOR),
    Member::object("DisposableStack", &disposable::CONSTRUCTOR),
    Member::object("FinalizationRegistry", &weak::REGISTRY_CONSTRUCTOR),
    Member::object("Function", &function::CONSTRUCTOR),
    Member::object("Iterator", &iterator::CONSTRUCTOR),
    Member::object("JSON", &json::JSON),
    Member::object("Map", &collection::map::CONSTRUCTOR),
    Member::object("Math", &math::MATH),
    Member::object("Number", &number::CONSTRUCTOR),
    Member::object("Object", &object::CONSTRUCTOR),
    Member::object("Promise", &promise::CONSTRUCTOR),
    Member::object("Proxy", &proxy::CONSTRUCTOR),
    Member::object("Reflect", &reflect::REFLECT),
    Member::object("RegExp", &regexp::CONSTRUCTOR),
    Member::object("Set", &collection::set::CONSTRUCTOR),
    Member::object("String", &string::CONSTRUCTOR),
    Member::object("Symbol", &symbol::CONSTRUCTOR),
    Member::object("WeakMap", &weak::MAP_CONSTRUCTOR),
    Member::object("WeakRef", &weak::REF_CONSTRUCTOR),
    Member::object("WeakSet", &weak::SET_CONSTRUCTOR),
];

fn blueprint(intrinsic: Intrinsic) -> &'static Blueprint {
    match intrinsic {
        Intrinsic::ArrayIteratorPrototype => &array::ITERATOR_PROTOTYPE,
        Intrinsic::ArrayPrototype => &array::PROTOTYPE,
        Intrinsic::ArrayValues => &array::VALUES,
        Intrinsic::AsyncFunctionPrototype => &coroutine::ASYNC_FUNCTION_PROTOTYPE,
        Intrinsic::AsyncGeneratorFunctionPrototype => {
            &coroutine::ASYNC_GENERATOR_FUNCTION_PROTOTYPE
        }
        Intrinsic::AsyncGeneratorPrototype => &coroutine::ASYNC_GENERATOR_PROTOTYPE,
        Intrinsic::BigIntPrototype => &bigint::PROTOTYPE,
        Intrinsic::BooleanPrototype => &boolean::PROTOTYPE,
        Intrinsic::Error => &error::CONSTRUCTOR,
        Intrinsic::ErrorPrototype => &error::PROTOTYPE,
        Intrinsic::ErrorStackGetter => &error::stack::GETTER,
        Intrinsic::ErrorStackSetter => &error::stack::SETTER,
        Intrinsic::Eval => &global::EVAL,
        Intrinsic::FunctionHasInstance => &function::HAS_INSTANCE,
        Intrinsic::FunctionPrototype => &function::PROTOTYPE,
        Intrinsic::GeneratorFunctionPrototype => &coroutine::GENERATOR_FUNCTION_PROTOTYPE,
        Intrinsic::GeneratorPrototype => &coroutine::GENERATOR_PROTOTYPE,
        Intrinsic::NumberPrototype => &number::PROTOTYPE,
        Intrinsic::ObjectPrototype => &object::PROTOTYPE,
        Intrinsic::Promise => &promise::CONSTRUCTOR,
        Intrinsic::PromisePrototype => &promise::PROTOTYPE,
        Intrinsic::RangeErrorPrototype => &error::RANGE_PROTOTYPE,
        Intrinsic::ReferenceErrorPrototype => &error::REFERENCE_PROTOTYPE,
        Intrinsic::StringPrototype => &string::PROTOTYPE,
        Intrinsic::SuppressedErrorPrototype => &error::SUPPRESSED_PROTOTYPE,
        Intrinsic::SymbolPrototype => &symbol::PROTOTYPE,
        Intrinsic::SyntaxErrorPrototype => &error::SYNTAX_PROTOTYPE,
        Intrinsic::ThrowTypeError => &function::THROW_TYPE_ERROR,
        Intrinsic::TypeErrorPrototype => &error::TYPE_PROTOTYPE,
        Intrinsic::UriErrorPrototype => &error::URI_PROTOTYPE,
    }
}
