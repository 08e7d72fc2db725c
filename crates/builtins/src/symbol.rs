//! <https://tc39.es/ecma262/#sec-symbol-objects>

use isocov_vm::{
    Args, Attributes, Blueprint, Class, IntoKey, JsResult, JsString, Member, Object, Property,
    Symbol, SymbolKind, Value, Vm, atom, traced,
};

use crate::primitive::this_primitive;

macro_rules! well_known {
    ($name:literal, $key:ident) => {
        Member::computed($name, |vm, _| atom::$key.to_value(vm))
    };
}

pub static CONSTRUCTOR: Blueprint = Blueprint::constructor(
    "Symbol",
    0,
    construct,
    Some(&PROTOTYPE),
    &[
        Member::method("for", 1, registered),
        Member::method("keyFor", 1, key_for),
        well_known!("asyncDispose", SYMBOL_ASYNC_DISPOSE),
        well_known!("asyncIterator", SYMBOL_ASYNC_ITERATOR),
        well_known!("dispose", SYMBOL_DISPOSE),
        well_known!("hasInstance", SYMBOL_HAS_INSTANCE),
        well_known!("isConcatSpreadable", SYMBOL_IS_CONCAT_SPREADABLE),
        well_known!("iterator", SYMBOL_ITERATOR),
        well_known!("match", SYMBOL_MATCH),
        well_known!("matchAll", SYMBOL_MATCH_ALL),
        well_known!("replace", SYMBOL_REPLACE),
        well_known!("search", SYMBOL_SEARCH),
        well_known!("species", SYMBOL_SPECIES),
        well_known!("split", SYMBOL_SPLIT),
        well_known!("toPrimitive", SYMBOL_TO_PRIMITIVE),
        well_known!("toStringTag", SYMBOL_TO_STRING_TAG),
        well_known!("unscopables", SYMBOL_UNSCOPABLES),
    ],
);

pub static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::constructor(&CONSTRUCTOR),
    Member::method("toString", 0, |vm, args| {
        Ok(descriptive_string(vm, this_symbol(vm, args, "toString")?)?.into())
    }),
    Member::method("valueOf", 0, |vm, args| Ok(this_symbol(vm, args, "valueOf")?.into())),
    Member::getter("description", |vm, args| {
        Ok(this_symbol(vm, args, "description")?.description().into())
    }),
    Member::to_string_tag("Symbol"),
    Member::method("", 1, |vm, args| Ok(this_symbol(vm, args, "[@@toPrimitive]")?.into()))
        .under(|| atom::SYMBOL_TO_PRIMITIVE)
        .with(Attributes::CONFIGURABLE),
]);

fn this_symbol(vm: &Vm, args: Args, method: &str) -> JsResult<Symbol> {
    this_primitive(vm, args, "Symbol", method, Value::as_symbol)
}

/// <https://tc39.es/ecma262/#sec-symbol-description>
fn construct(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if args.new_target().is_some() {
        return Err(vm.type_error("Symbol is not a constructor"));
    }
    let description = args.get(0).defined().map(|value| value.to_string(vm)).transpose()?;
    Ok(Symbol::new(vm, description, SymbolKind::Unique).into())
}

/// <https://tc39.es/ecma262/#sec-symboldescriptivestring>
pub(crate) fn descriptive_string(vm: &Vm, symbol: Symbol) -> JsResult<JsString> {
    let description = symbol.description().unwrap_or(JsString::EMPTY);
    vm.string("Symbol(").concat(vm, description)?.concat(vm, JsString::from_byte(b')'))
}

traced! {
    struct Registry {
        by_description: Object,
    }
}

impl Class for Registry {
    const NAME: &'static str = "SymbolRegistry";
}

/// What `Symbol.for` returns. All realms share the registry of the first.
pub fn registered_symbol(vm: &Vm, description: JsString) -> Symbol {
    let registry = vm
        .default_realm()
        .state(vm, || Registry { by_description: Object::with_prototype(vm, None) });
    let key = description.into_key(vm);
    let known =
        registry.by_description.ordinary_get_own_property(vm, key).and_then(Property::value);
    known.and_then(Value::as_symbol).unwrap_or_else(|| {
        let symbol = Symbol::new(vm, Some(description), SymbolKind::Registered);
        registry.by_description.init(vm, key, symbol);
        symbol
    })
}

fn registered(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let description = args.get(0).to_string(vm)?;
    Ok(registered_symbol(vm, description).into())
}

/// <https://tc39.es/ecma262/#sec-symbol.keyfor>
fn key_for(vm: &mut Vm, args: Args) -> JsResult<Value> {
    match args.get(0).as_symbol() {
        Some(symbol) => {
            Ok(symbol.description().filter(|_| symbol.kind() == SymbolKind::Registered).into())
        }
        None => Err(vm.type_error(format!("{} is not a symbol", args.get(0).describe_plainly(vm)))),
    }
}
