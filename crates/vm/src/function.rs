//! What all functions have in common, and the properties of closures.

use isocov_compiler::{FunctionInfo, FunctionKind};
use smallvec::SmallVec;

use crate::layout::Kind;
use crate::layout::object::Slot;
use crate::shape::{Flags, Room, Shape};
use crate::{
    Args, Attributes, Builtin, Chars, Closure, Intrinsic, JsResult, JsString, NativeFn, NativeKind,
    Object, Property, PropertyKey, Realm, RootedVec, Script, Value, Vm, atom,
};

/// Where every closure that is a constructor keeps `prototype`, which cannot be deleted.
pub(crate) const PROTOTYPE_SLOT: Slot = Slot::Overflow(3);

impl Closure {
    pub fn script(self) -> Script {
        self.template.script
    }

    pub fn info(&self) -> &FunctionInfo {
        self.template.info()
    }
}

impl Object {
    /// Gives a closure its properties. Most closures are only ever called, and never get them.
    #[cold]
    pub(crate) fn furnish(self, vm: &Vm) -> Shape {
        let closure = self.as_closure().expect("only closures are unfurnished");
        let (info, realm) = (closure.info(), closure.template.realm);
        self.set_shape(vm, Shape::root(vm, self.stored_prototype(vm), self.kind(), Room::Fixed(0)));
        self.add(vm, atom::LENGTH, Property::data(info.length, Attributes::CONFIGURABLE));
        self.add(
            vm,
            atom::NAME,
            Property::data(JsString::new(vm, (&info.name).into()), Attributes::CONFIGURABLE),
        );
        let parent = match (info.is_generator, info.is_async) {
            (true, true) => Intrinsic::AsyncGeneratorPrototype,
            (true, false) => Intrinsic::GeneratorPrototype,
            (false, false) if info.kind == FunctionKind::Normal => Intrinsic::ObjectPrototype,
            _ => return self.shape(vm),
        };
        let prototype = Object::with_prototype(vm, realm.intrinsic(vm, parent));
        if !info.is_generator {
            prototype.add(vm, atom::CONSTRUCTOR, Property::data(self, Attributes::HIDDEN));
        }
        self.add(vm, atom::PROTOTYPE, Property::data(prototype, Attributes::WRITABLE));
        self.shape(vm)
    }

    /// The `length` and `name` of a closure that has not been given its properties yet.
    #[inline]
    pub fn unfurnished_length_and_name(self, vm: &Vm) -> Option<(u16, JsString)> {
        let closure = self.as_closure().filter(|_| self.shape(vm).has(Flags::UNFURNISHED))?;
        Some((closure.info().length, JsString::new(vm, (&closure.info().name).into())))
    }

    /// <https://tc39.es/ecma262/#sec-isconstructor>
    #[inline]
    pub fn is_constructor(mut self) -> bool {
        while let Some(native) = self.as_native() {
            match native.captures().first().and_then(|target| target.get().as_object()) {
                Some(target) if native.kind() == NativeKind::Bound => self = target,
                _ => return native.kind() == NativeKind::Constructor,
            }
        }
        match self.as_closure() {
            Some(closure) => closure.template.is_constructor,
            None => self.exotic().is_some_and(|exotic| exotic.is_constructor(self)),
        }
    }

    pub fn is_class_constructor(self) -> bool {
        self.kind() == Kind::ClassConstructor
    }

    /// <https://tc39.es/ecma262/#sec-getfunctionrealm>
    pub fn function_realm(mut self, vm: &Vm) -> JsResult<Realm> {
        loop {
            self = match (self.as_closure(), self.as_native()) {
                (Some(closure), _) => return Ok(closure.template.realm),
                (_, Some(native)) if native.kind() != NativeKind::Bound => return Ok(native.realm),
                (_, Some(bound)) => bound.captures()[0].get().to_object(vm)?,
                _ => match self.proxy_target(vm, "GetFunctionRealm")? {
                    Some(target) => target,
                    None => return Ok(vm.realm()),
                },
            };
        }
    }

    /// <https://tc39.es/ecma262/#sec-getprototypefromconstructor>
    #[inline]
    pub fn prototype_for_instance(
        self,
        vm: &mut Vm,
        default: impl Into<Builtin>,
    ) -> JsResult<Object> {
        match self.get(vm, atom::PROTOTYPE)?.as_object() {
            Some(prototype) => Ok(prototype),
            None => Ok(self.function_realm(vm)?.intrinsic(vm, default)),
        }
    }

    /// What `Function.prototype.toString` returns.
    pub fn function_text(self, vm: &Vm) -> JsString {
        if let Some(closure) = self.as_closure() {
            return JsString::new(
                vm,
                (&closure.script().source().original(closure.info().text)).into(),
            );
        }
        let named = self.as_native().filter(|native| native.kind() != NativeKind::Bound);
        // The text must parse, which it would not with a name such as `get $&`.
        let is_printable = |name: &String| !name.contains(['&', '+', '`', '\'']);
        let name =
            named.map(|native| native.name.to_text(vm)).filter(is_printable).unwrap_or_default();
        vm.string(&format!("function {name}() {{ [native code] }}"))
    }

    /// A function that calls this one. `bound` is the receiver and then the first arguments.
    ///
    /// <https://tc39.es/ecma262/#sec-boundfunctioncreate>
    pub fn bind(
        self,
        vm: &Vm,
        prototype: Option<Object>,
        name: JsString,
        length: f64,
        bound: &[Value],
    ) -> Object {
        let receiver = bound.first().copied().unwrap_or_default();
        let captures: SmallVec<[Value; 4]> =
            [self.into(), receiver].into_iter().chain(bound.iter().skip(1).copied()).collect();
        let function =
            vm.realm().native(vm, NativeKind::Bound, name, length, call_bound, &captures);
        if function.stored_prototype(vm) != prototype {
            function.store_prototype(vm, prototype);
        }
        function
    }
}

fn call_bound(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let callee = args.callee().as_native().expect("a bound function is native");
    let (target, this) = (args.captured(0), args.captured(1));
    let mut joined = RootedVec::new();
    let arguments = match &callee.captures()[2..] {
        [] => args.all(),
        bound => {
            joined.extend(
                vm,
                bound.iter().map(|value| value.get()).chain(args.all().iter().copied()),
            );
            &joined
        }
    };
    let Some(new_target) = args.new_target() else { return vm.call(target, this, arguments) };
    let target = target.to_object(vm)?;
    Ok(vm
        .construct_for(
            target,
            arguments,
            if new_target == args.callee() { target } else { new_target },
        )?
        .into())
}

impl Value {
    pub fn as_constructor(self) -> Option<Object> {
        self.as_object().filter(|object| object.is_constructor())
    }

    /// The constructor, or a TypeError.
    pub fn to_constructor(self, vm: &Vm) -> JsResult<Object> {
        self.as_constructor()
            .ok_or_else(|| vm.type_error(format!("{} is not a constructor", self.describe(vm))))
    }
}

impl PropertyKey {
    /// The name of a function that is defined under this key.
    ///
    /// <https://tc39.es/ecma262/#sec-setfunctionname>
    pub fn function_name(self, vm: &Vm, prefix: &str) -> JsResult<JsString> {
        let name = match self.as_symbol().map(crate::Symbol::description) {
            None => self.to_value(vm).as_string().unwrap_or(JsString::EMPTY),
            Some(None) => JsString::EMPTY,
            Some(Some(description)) if self.is_private() => description,
            Some(Some(description)) => JsString::from_byte(b'[')
                .concat(vm, description)?
                .concat(vm, JsString::from_byte(b']'))?,
        };
        JsString::new(vm, Chars::Latin1(prefix.as_bytes())).concat(vm, name)
    }
}

impl Vm {
    /// An anonymous function, whose code reads `captures` with `Args::captured`.
    #[inline]
    pub fn native_closure(&self, length: u8, code: NativeFn, captures: &[Value]) -> Object {
        self.realm().native(self, NativeKind::Function, JsString::EMPTY, length, code, captures)
    }
}
