//! The keys that hot paths need, and the well-known symbols. They are static, and cost no lookup.
//! Any other name can be given as a `&str`.

use super::Immortal;
use super::key::PropertyKey;
use super::string::StaticString;
use super::symbol::SymbolCell;
use crate::{JsString, SymbolKind, Value};

macro_rules! static_string {
    ($text:literal) => {{
        static CELL: Immortal<StaticString<{ $text.len() }>> = Immortal::atom($text.as_bytes());
        CELL.string()
    }};
}

macro_rules! names {
    ($($name:ident = $text:literal,)*) => {
        $(pub const $name: PropertyKey = PropertyKey::from_atom(static_string!($text));)*
        pub(crate) const NAMES: &[PropertyKey] = &[$($name),*];
    };
}

macro_rules! symbols {
    ($kind:ident: $($name:ident = $text:literal,)*) => {$(
        pub const $name: PropertyKey = {
            static CELL: Immortal<SymbolCell> =
                Immortal::symbol(static_string!($text), $text, SymbolKind::$kind);
            // SAFETY: the cell is a symbol.
            PropertyKey(Value::from_cell(unsafe { CELL.as_cell::<SymbolCell>() }))
        };
    )*};
}

pub const EMPTY: PropertyKey = PropertyKey::from_atom(JsString::EMPTY);

names! {
    ADD = "add",
    BIGINT = "bigint",
    BOOLEAN = "boolean",
    CALLEE = "callee",
    CAUSE = "cause",
    CONFIGURABLE = "configurable",
    CONSTRUCTOR = "constructor",
    DEFAULT = "default",
    DONE = "done",
    ENUMERABLE = "enumerable",
    EXEC = "exec",
    FALSE = "false",
    FLAGS = "flags",
    FUNCTION = "function",
    GET = "get",
    GROUPS = "groups",
    HAS = "has",
    INDEX = "index",
    INPUT = "input",
    JOIN = "join",
    LAST_INDEX = "lastIndex",
    LENGTH = "length",
    MESSAGE = "message",
    NAME = "name",
    NEXT = "next",
    NULL = "null",
    NUMBER = "number",
    OBJECT = "object",
    PROTOTYPE = "prototype",
    RAW = "raw",
    RESOLVE = "resolve",
    RETURN = "return",
    SET = "set",
    SIZE = "size",
    SOURCE = "source",
    STACK = "stack",
    STACK_TRACE_LIMIT = "stackTraceLimit",
    STRING = "string",
    SYMBOL = "symbol",
    THEN = "then",
    THROW = "throw",
    TO_JSON = "toJSON",
    TO_STRING = "toString",
    TRUE = "true",
    UNDEFINED = "undefined",
    VALUE = "value",
    VALUE_OF = "valueOf",
    WRITABLE = "writable",
}

symbols! { Unique:
    SYMBOL_ASYNC_DISPOSE = "Symbol.asyncDispose",
    SYMBOL_ASYNC_ITERATOR = "Symbol.asyncIterator",
    SYMBOL_DISPOSE = "Symbol.dispose",
    SYMBOL_HAS_INSTANCE = "Symbol.hasInstance",
    SYMBOL_IS_CONCAT_SPREADABLE = "Symbol.isConcatSpreadable",
    SYMBOL_ITERATOR = "Symbol.iterator",
    SYMBOL_MATCH = "Symbol.match",
    SYMBOL_MATCH_ALL = "Symbol.matchAll",
    SYMBOL_REPLACE = "Symbol.replace",
    SYMBOL_SEARCH = "Symbol.search",
    SYMBOL_SPECIES = "Symbol.species",
    SYMBOL_SPLIT = "Symbol.split",
    SYMBOL_TO_PRIMITIVE = "Symbol.toPrimitive",
    SYMBOL_TO_STRING_TAG = "Symbol.toStringTag",
    SYMBOL_UNSCOPABLES = "Symbol.unscopables",
}

symbols! { Private:
    PRIVATE_REALM = "realm",
    PRIVATE_STACK = "stack",
}
