//! Built-in objects as static data. A realm builds each when it is first touched.

use crate::{
    Attributes, IntoKey, JsString, NativeFn, NativeKind, Object, Property, PropertyKey, Realm,
    Value, Vm, atom,
};

macro_rules! intrinsics {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The built-in objects that the VM itself needs. The `Library` says how to build them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Intrinsic { $($(#[$doc])* $name,)* }

        impl Intrinsic {
            pub const ALL: &[Intrinsic] = &[$(Intrinsic::$name,)*];
        }
    };
}

intrinsics! {
    ArrayIteratorPrototype,
    ArrayPrototype,
    /// `Array.prototype.values`
    ArrayValues,
    AsyncFunctionPrototype,
    AsyncGeneratorFunctionPrototype,
    AsyncGeneratorPrototype,
    BigIntPrototype,
    BooleanPrototype,
    Error,
    ErrorPrototype,
    ErrorStackGetter,
    ErrorStackSetter,
    Eval,
    /// `Function.prototype[Symbol.hasInstance]`
    FunctionHasInstance,
    FunctionPrototype,
    GeneratorFunctionPrototype,
    GeneratorPrototype,
    NumberPrototype,
    ObjectPrototype,
    Promise,
    PromisePrototype,
    RangeErrorPrototype,
    ReferenceErrorPrototype,
    StringPrototype,
    SuppressedErrorPrototype,
    SymbolPrototype,
    SyntaxErrorPrototype,
    ThrowTypeError,
    TypeErrorPrototype,
    UriErrorPrototype,
}

/// Names a built-in object: either an `Intrinsic` or a `&'static Blueprint`.
#[derive(Clone, Copy)]
pub enum Builtin {
    Known(Intrinsic),
    Other(&'static Blueprint),
}

impl From<Intrinsic> for Builtin {
    #[inline(always)]
    fn from(intrinsic: Intrinsic) -> Self {
        Builtin::Known(intrinsic)
    }
}

impl From<&'static Blueprint> for Builtin {
    #[inline(always)]
    fn from(blueprint: &'static Blueprint) -> Self {
        Builtin::Other(blueprint)
    }
}

#[derive(Clone, Copy)]
enum Shell {
    Object,
    Function { name: &'static str, length: u8, code: NativeFn, kind: NativeKind },
    Custom(fn(&Vm, Realm, Option<Object>) -> Object),
}

/// How to build one object. It must be a `static`: its address is its identity.
pub struct Blueprint {
    shell: Shell,
    parent: Option<Builtin>,
    prototype: Option<&'static Blueprint>,
    members: &'static [Member],
    finish: Option<fn(&Vm, Realm, Object)>,
}

impl Blueprint {
    const fn new(shell: Shell, parent: Intrinsic, members: &'static [Member]) -> Self {
        Blueprint {
            shell,
            parent: Some(Builtin::Known(parent)),
            prototype: None,
            members,
            finish: None,
        }
    }

    /// An object that inherits from `Object.prototype`.
    pub const fn object(members: &'static [Member]) -> Self {
        Blueprint::new(Shell::Object, Intrinsic::ObjectPrototype, members)
    }

    /// An object with internal slots, which `create` makes from its prototype.
    pub const fn custom(
        create: fn(&Vm, Realm, Option<Object>) -> Object,
        members: &'static [Member],
    ) -> Self {
        Blueprint::new(Shell::Custom(create), Intrinsic::ObjectPrototype, members)
    }

    /// A function that must be known by identity, or that has several names.
    pub const fn function(name: &'static str, length: u8, code: NativeFn) -> Self {
        Blueprint::new(
            Shell::Function { name, length, code, kind: NativeKind::Function },
            Intrinsic::FunctionPrototype,
            &[],
        )
    }

    /// The prototype lists its own `Member::constructor`.
    pub const fn constructor(
        name: &'static str,
        length: u8,
        code: NativeFn,
        prototype: Option<&'static Blueprint>,
        members: &'static [Member],
    ) -> Self {
        let shell = Shell::Function { name, length, code, kind: NativeKind::Constructor };
        Blueprint { prototype, ..Blueprint::new(shell, Intrinsic::FunctionPrototype, members) }
    }

    pub const fn inheriting(self, parent: &'static Blueprint) -> Self {
        Blueprint { parent: Some(Builtin::Other(parent)), ..self }
    }

    pub const fn without_parent(self) -> Self {
        Blueprint { parent: None, ..self }
    }

    /// Runs `finish` on the object once it has its members.
    pub const fn finished_by(self, finish: fn(&Vm, Realm, Object)) -> Self {
        Blueprint { finish: Some(finish), ..self }
    }

    /// Objects refer to each other, so all are registered bare before any gets its members.
    pub(crate) fn create_bare(&self, vm: &Vm, realm: Realm) -> Object {
        let parent = self.parent.map(|parent| realm.intrinsic(vm, parent));
        let object = match self.shell {
            Shell::Object => Object::with_capacity(vm, parent, 0),
            Shell::Custom(create) => create(vm, realm, parent),
            Shell::Function { name, length, code, kind } => {
                realm.native(vm, kind, vm.string(name), length, code, &[])
            }
        };
        if object.stored_prototype(vm) != parent {
            object.store_prototype(vm, parent);
        }
        object
    }

    pub(crate) fn populate(&self, vm: &Vm, realm: Realm, object: Object) {
        if let Some(prototype) = self.prototype {
            object.add(
                vm,
                atom::PROTOTYPE,
                Property::data(realm.intrinsic(vm, prototype), Attributes::NONE),
            );
        }
        realm.install(vm, object, self.members);
        if let Some(finish) = self.finish {
            finish(vm, realm, object);
        }
    }
}

/// The key of a member: a `&'static str`, or a key from `atom`.
#[derive(Clone, Copy)]
enum Key {
    Name(&'static str),
    Symbol(fn() -> PropertyKey),
}

#[derive(Clone, Copy)]
enum Content {
    Method { length: u8, code: NativeFn },
    Accessor { get: Option<NativeFn>, set: Option<NativeFn> },
    Object(&'static Blueprint),
    Number(f64),
    Text(&'static str),
    Computed(fn(&Vm, Realm) -> Value),
}

/// One property of a built-in object.
#[derive(Clone, Copy)]
pub struct Member {
    key: Key,
    content: Content,
    attributes: Attributes,
}

impl Member {
    const fn new(name: &'static str, content: Content, attributes: Attributes) -> Self {
        Member { key: Key::Name(name), content, attributes }
    }

    pub const fn method(name: &'static str, length: u8, code: NativeFn) -> Self {
        Member::new(name, Content::Method { length, code }, Attributes::HIDDEN)
    }

    pub const fn getter(name: &'static str, get: NativeFn) -> Self {
        Member::new(name, Content::Accessor { get: Some(get), set: None }, Attributes::CONFIGURABLE)
    }

    pub const fn accessor(name: &'static str, get: NativeFn, set: NativeFn) -> Self {
        Member::new(
            name,
            Content::Accessor { get: Some(get), set: Some(set) },
            Attributes::CONFIGURABLE,
        )
    }

    /// Another built-in object, with the attributes of a method.
    pub const fn object(name: &'static str, blueprint: &'static Blueprint) -> Self {
        Member::new(name, Content::Object(blueprint), Attributes::HIDDEN)
    }

    pub const fn constructor(blueprint: &'static Blueprint) -> Self {
        Member::object("constructor", blueprint)
    }

    /// A constant, such as `Math.PI`.
    pub const fn number(name: &'static str, number: f64) -> Self {
        Member::new(name, Content::Number(number), Attributes::NONE)
    }

    /// A string with the attributes of a method, such as `Error.prototype.name`.
    pub const fn text(name: &'static str, text: &'static str) -> Self {
        Member::new(name, Content::Text(text), Attributes::HIDDEN)
    }

    /// Any other constant.
    pub const fn computed(name: &'static str, compute: fn(&Vm, Realm) -> Value) -> Self {
        Member::new(name, Content::Computed(compute), Attributes::NONE)
    }

    pub const fn to_string_tag(tag: &'static str) -> Self {
        Member::text("", tag).under(|| atom::SYMBOL_TO_STRING_TAG).with(Attributes::CONFIGURABLE)
    }

    /// `get [Symbol.species]() { return this; }`
    pub const fn species() -> Self {
        Member::getter("", |_, args| Ok(args.this())).under(|| atom::SYMBOL_SPECIES)
    }

    /// Puts it under a symbol, such as `|| atom::SYMBOL_ITERATOR`, which also gives it its name.
    pub const fn under(self, symbol: fn() -> PropertyKey) -> Self {
        Member { key: Key::Symbol(symbol), ..self }
    }

    pub const fn with(self, attributes: Attributes) -> Self {
        Member { attributes, ..self }
    }

    pub(crate) fn key(&self, vm: &Vm) -> PropertyKey {
        match self.key {
            Key::Name(name) => name.into_key(vm),
            Key::Symbol(symbol) => symbol(),
        }
    }

    /// The attributes of a member that is worth creating only when it is first read.
    pub(crate) fn deferrable(&self) -> Option<Attributes> {
        matches!(self.content, Content::Object(_) | Content::Method { .. } | Content::Computed(_))
            .then_some(self.attributes)
    }

    pub(crate) fn create(&self, vm: &Vm, realm: Realm, key: PropertyKey) -> Property {
        let function = |prefix, length, code| {
            let name = key.function_name(vm, prefix).unwrap_or(JsString::EMPTY);
            realm.native(vm, NativeKind::Function, name, length, code, &[])
        };
        let value = match self.content {
            Content::Accessor { get, set } => {
                let (get, set) = (
                    get.map(|get| function("get ", 0, get)),
                    set.map(|set| function("set ", 1, set)),
                );
                return Property::accessor(vm, get, set, self.attributes);
            }
            Content::Method { length, code } => function("", length, code).into(),
            Content::Object(blueprint) => realm.intrinsic(vm, blueprint).into(),
            Content::Number(number) => number.into(),
            Content::Text(text) => vm.string(text).into(),
            Content::Computed(compute) => compute(vm, realm),
        };
        Property::data(value, self.attributes)
    }
}
