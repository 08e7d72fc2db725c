//! The constructors and prototypes of generators and async functions.

use isocov_vm::{Attributes, Blueprint, Coroutine, Intrinsic, Member, ResumeMode, generator_next};

use super::dynamic::create;
use crate::iterator;

const fn link(name: &'static str, blueprint: &'static Blueprint) -> Member {
    Member::object(name, blueprint).with(Attributes::CONFIGURABLE)
}

static GENERATOR_FUNCTION: Blueprint = Blueprint::constructor(
    "GeneratorFunction",
    1,
    |vm, args| create(vm, args, "function*", Intrinsic::GeneratorFunctionPrototype),
    Some(&GENERATOR_FUNCTION_PROTOTYPE),
    &[],
)
.inheriting(&super::CONSTRUCTOR);

/// <https://tc39.es/ecma262/#sec-properties-of-the-generatorfunction-prototype-object>
pub static GENERATOR_FUNCTION_PROTOTYPE: Blueprint = Blueprint::object(&[
    link("prototype", &GENERATOR_PROTOTYPE),
    link("constructor", &GENERATOR_FUNCTION),
    Member::to_string_tag("GeneratorFunction"),
])
.inheriting(&super::PROTOTYPE);

/// <https://tc39.es/ecma262/#sec-properties-of-generator-prototype>
pub static GENERATOR_PROTOTYPE: Blueprint = Blueprint::object(&[
    link("constructor", &GENERATOR_FUNCTION_PROTOTYPE),
    Member::method("next", 1, generator_next),
    Member::method("return", 1, |vm, args| {
        Coroutine::resume_generator(vm, args.this(), ResumeMode::Return, args.get(0))
    }),
    Member::method("throw", 1, |vm, args| {
        Coroutine::resume_generator(vm, args.this(), ResumeMode::Throw, args.get(0))
    }),
    Member::to_string_tag("Generator"),
])
.inheriting(&iterator::PROTOTYPE);

static ASYNC_GENERATOR_FUNCTION: Blueprint = Blueprint::constructor(
    "AsyncGeneratorFunction",
    1,
    |vm, args| create(vm, args, "async function*", Intrinsic::AsyncGeneratorFunctionPrototype),
    Some(&ASYNC_GENERATOR_FUNCTION_PROTOTYPE),
    &[],
)
.inheriting(&super::CONSTRUCTOR);

/// <https://tc39.es/ecma262/#sec-properties-of-asyncgeneratorfunction-prototype>
pub static ASYNC_GENERATOR_FUNCTION_PROTOTYPE: Blueprint = Blueprint::object(&[
    link("prototype", &ASYNC_GENERATOR_PROTOTYPE),
    link("constructor", &ASYNC_GENERATOR_FUNCTION),
    Member::to_string_tag("AsyncGeneratorFunction"),
])
.inheriting(&super::PROTOTYPE);

/// <https://tc39.es/ecma262/#sec-properties-of-asyncgenerator-prototype>
pub static ASYNC_GENERATOR_PROTOTYPE: Blueprint = Blueprint::object(&[
    link("constructor", &ASYNC_GENERATOR_FUNCTION_PROTOTYPE),
    Member::method("next", 1, |vm, args| {
        Coroutine::enqueue(vm, args.this(), ResumeMode::Next, args.get(0))
    }),
    Member::method("return", 1, |vm, args| {
        Coroutine::enqueue(vm, args.this(), ResumeMode::Return, args.get(0))
    }),
    Member::method("throw", 1, |vm, args| {
        Coroutine::enqueue(vm, args.this(), ResumeMode::Throw, args.get(0))
    }),
    Member::to_string_tag("AsyncGenerator"),
])
.inheriting(&iterator::ASYNC_PROTOTYPE);

static ASYNC_FUNCTION: Blueprint = Blueprint::constructor(
    "AsyncFunction",
    1,
    |vm, args| create(vm, args, "async function", Intrinsic::AsyncFunctionPrototype),
    Some(&ASYNC_FUNCTION_PROTOTYPE),
    &[],
)
.inheriting(&super::CONSTRUCTOR);

/// <https://tc39.es/ecma262/#sec-async-function-prototype-properties>
pub static ASYNC_FUNCTION_PROTOTYPE: Blueprint = Blueprint::object(&[
    link("constructor", &ASYNC_FUNCTION),
    Member::to_string_tag("AsyncFunction"),
])
.inheriting(&super::PROTOTYPE);
