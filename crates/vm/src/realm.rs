//! Realms: a global object, and built-in objects that are made when they are first needed.

use std::any::TypeId;
use std::cell::{Cell, RefCell};

use isocov_heap::{Field, Space, Traced, traced};
use rustc_hash::FxHashMap;

use crate::layout::Kind;
use crate::object::arguments::arguments_shape;
use crate::property_table::Entry;
use crate::shape::{Flags, Room, Shape};
use crate::{
    Attributes, Blueprint, Boxed, Builtin, Class, Instance, Intrinsic, JsString, Member, Native,
    NativeFn, NativeKind, Object, Property, Value, Vm, atom,
};

pub type Realm = Boxed<RealmData>;

macro_rules! known_shapes {
    ($($name:ident: |$vm:ident, $realm:ident| $create:expr;)*) => {
        traced! {
            #[derive(Default)]
            struct KnownShapes { $($name: Field<Option<Shape>>,)* }
        }

        impl Realm {$(
            #[inline(always)]
            pub(crate) fn $name(self, vm: &Vm) -> Shape {
                #[cold]
                fn create($vm: &Vm, $realm: Realm) -> Shape {
                    let shape = $create;
                    $realm.shapes.$name.set($vm, Some(shape));
                    shape
                }
                self.shapes.$name.get().unwrap_or_else(|| create(vm, self))
            }
        )*}
    };
}

known_shapes! {
    object_shape: |vm, realm| realm.root_shape(vm, Intrinsic::ObjectPrototype, Kind::Object, 4);
    array_shape: |vm, realm| realm.root_shape(vm, Intrinsic::ArrayPrototype, Kind::Array, 0);
    iterator_result_shape: |vm, realm| realm
        .root_shape(vm, Intrinsic::ObjectPrototype, Kind::Object, 2)
        .extended(vm, &[(atom::VALUE, Attributes::ALL), (atom::DONE, Attributes::ALL)]);
    // It stands for all strings in the caches.
    string_shape: |vm, realm| realm.root_shape(vm, Intrinsic::StringPrototype, Kind::Object, 0);
    strict_arguments_shape: |vm, realm| arguments_shape(vm, realm, true);
    sloppy_arguments_shape: |vm, realm| arguments_shape(vm, realm, false);
    native_shape: |vm, realm| native_shape(vm, realm.intrinsic(vm, Intrinsic::FunctionPrototype));
    function_shape: |vm, realm| realm.unfurnished(vm, Intrinsic::FunctionPrototype, Kind::Closure);
    class_shape: |vm, realm| realm.unfurnished(vm, Intrinsic::FunctionPrototype, Kind::ClassConstructor);
    async_function_shape: |vm, realm| realm.unfurnished(vm, Intrinsic::AsyncFunctionPrototype, Kind::Closure);
    generator_function_shape: |vm, realm| realm.unfurnished(vm, Intrinsic::GeneratorFunctionPrototype, Kind::Closure);
    async_generator_function_shape: |vm, realm| realm.unfurnished(vm, Intrinsic::AsyncGeneratorFunctionPrototype, Kind::Closure);
}

fn native_shape(vm: &Vm, prototype: Object) -> Shape {
    let properties =
        [(atom::LENGTH, Attributes::CONFIGURABLE), (atom::NAME, Attributes::CONFIGURABLE)];
    Shape::root(vm, Some(prototype), Kind::Native, Room::Fixed(2)).extended(vm, &properties)
}

traced! {
    pub struct RealmData {
        known: [Field<Option<Object>>; Intrinsic::ALL.len()],
        shapes: KnownShapes,
        global: Field<Option<Object>>,
        /// Holds the `let`, `const` and `class` declarations of scripts.
        lexicals: Field<Option<Object>>,
        /// Every built-in object so far, by the address of its blueprint.
        built: Traced<FxHashMap<usize, Object>>,
        /// Those that still lack their members.
        bare: RefCell<Vec<&'static Blueprint>>,
        is_building: Cell<bool>,
        deferred_globals: RefCell<Vec<&'static Member>>,
        states: Traced<FxHashMap<TypeId, Object>>,
    }
}

traced! {
    struct RealmHolder {
        realm: Realm,
    }
}

impl Class for RealmHolder {
    const NAME: &'static str = "Realm";
}

impl Realm {
    /// A realm with the globals of the VM's library.
    pub fn create(vm: &Vm) -> Realm {
        let data = RealmData {
            known: std::array::from_fn(|_| Field::default()),
            shapes: KnownShapes::default(),
            global: Field::default(),
            lexicals: Field::default(),
            built: Traced::default(),
            bare: RefCell::default(),
            is_building: Cell::new(false),
            deferred_globals: RefCell::default(),
            states: Traced::default(),
        };
        let realm = Boxed::fixed(vm, data);
        if vm.held.default_realm.get().is_none() {
            vm.held.default_realm.set(Some(realm));
        }
        // Caches hold the addresses of these two, so they are old from the start.
        let fixed = |prototype| {
            let object = Object::with_shape(
                vm,
                Space::Old,
                Shape::root(vm, prototype, Kind::Object, Room::Fixed(0)),
                &[],
            );
            object.owned_shape(vm, Flags::empty());
            Some(object)
        };
        realm.lexicals.set(vm, fixed(None));
        realm.global.set(vm, fixed(Some(realm.intrinsic(vm, Intrinsic::ObjectPrototype))));
        realm.global().set_private(
            vm,
            atom::PRIVATE_REALM,
            Instance::new(vm, None, RealmHolder { realm }).into(),
        );
        vm.library.globals.iter().for_each(|members| realm.add_globals(vm, members));
        realm
    }

    #[inline]
    pub fn global(self) -> Object {
        self.global.get().expect("a realm has a global object")
    }

    /// Its keys are the names of the global `let`, `const` and `class` declarations.
    #[inline]
    pub fn lexicals(self) -> Object {
        self.lexicals.get().expect("a realm has a place for lexical declarations")
    }

    /// Adds globals, each to be created when it is first read.
    pub fn add_globals(self, vm: &Vm, members: &'static [Member]) {
        for member in members {
            let key = member.key(vm);
            let property = member.deferrable().map_or_else(
                || member.create(vm, self, key),
                |attributes| {
                    let mut deferred = self.deferred_globals.borrow_mut();
                    deferred.push(member);
                    Property::data(deferred.len() - 1, attributes | Attributes::DEFERRED)
                },
            );
            self.global().init_property(vm, key, property);
        }
    }

    /// Adds members to an object that no script has seen yet.
    pub fn install(self, vm: &Vm, object: Object, members: &[Member]) {
        for member in members {
            let key = member.key(vm);
            object.init_property(vm, key, member.create(vm, self, key));
        }
    }

    #[inline(always)]
    pub fn intrinsic(self, vm: &Vm, builtin: impl Into<Builtin>) -> Object {
        match builtin.into() {
            Builtin::Known(intrinsic) => {
                self.existing(intrinsic).unwrap_or_else(|| self.build_known(vm, intrinsic))
            }
            Builtin::Other(blueprint) => self.build(vm, blueprint),
        }
    }

    /// `None` if the VM has not needed it yet.
    #[inline(always)]
    pub(crate) fn existing(self, intrinsic: Intrinsic) -> Option<Object> {
        self.known[intrinsic as usize].get()
    }

    #[cold]
    fn build_known(self, vm: &Vm, intrinsic: Intrinsic) -> Object {
        let object = self.build(vm, (vm.library.blueprint)(intrinsic));
        self.known[intrinsic as usize].set(vm, Some(object));
        object
    }

    #[inline]
    fn build(self, vm: &Vm, blueprint: &'static Blueprint) -> Object {
        let built = self.built.borrow().get(&std::ptr::from_ref(blueprint).addr()).copied();
        built.unwrap_or_else(|| self.build_first_time(vm, blueprint))
    }

    #[cold]
    fn build_first_time(self, vm: &Vm, blueprint: &'static Blueprint) -> Object {
        let is = |intrinsic| std::ptr::eq(blueprint, (vm.library.blueprint)(intrinsic));
        let is_outermost = !self.is_building.replace(true);
        if is(Intrinsic::FunctionPrototype) {
            // It is a function itself, and cannot inherit from itself.
            self.shapes
                .native_shape
                .set(vm, Some(native_shape(vm, self.intrinsic(vm, Intrinsic::ObjectPrototype))));
        }
        let object = blueprint.create_bare(vm, self);
        if is(Intrinsic::FunctionPrototype) {
            self.shapes.native_shape.set(vm, None);
        }
        let shape = object.watch(vm);
        if is(Intrinsic::ObjectPrototype) || is(Intrinsic::ArrayPrototype) {
            shape.mark(Flags::VOUCHED);
        }
        self.built.borrow_mut(vm).insert(std::ptr::from_ref(blueprint).addr(), object);
        self.bare.borrow_mut().push(blueprint);
        if is_outermost {
            while let Some(next) = { self.bare.borrow_mut().pop() } {
                let object = self.build(vm, next);
                next.populate(vm, self, object);
                object.shape(vm).mark(Flags::PRISTINE);
            }
            self.is_building.set(false);
        }
        object
    }

    fn root_shape(self, vm: &Vm, prototype: Intrinsic, kind: Kind, room: u8) -> Shape {
        Shape::root(vm, Some(self.intrinsic(vm, prototype)), kind, Room::Fixed(room))
    }

    fn unfurnished(self, vm: &Vm, prototype: Intrinsic, kind: Kind) -> Shape {
        let shape =
            Shape::unlisted_root(vm, Some(self.intrinsic(vm, prototype)), kind, Room::Fixed(0));
        shape.mark(Flags::UNFURNISHED);
        shape
    }

    /// A function of this realm, whose code reads `captures` with `Args::captured`.
    #[inline]
    pub fn native(
        self,
        vm: &Vm,
        kind: NativeKind,
        name: JsString,
        length: impl Into<Value>,
        code: NativeFn,
        captures: &[Value],
    ) -> Object {
        Native::allocate(vm, self, kind, name, length.into(), code, captures).object()
    }

    /// This realm's one instance of a class, for state that holds references.
    pub fn state<T: Class>(self, vm: &Vm, create: impl FnOnce() -> T) -> Instance<T> {
        let existing =
            self.states.borrow().get(&TypeId::of::<T>()).and_then(|state| state.downcast());
        existing.unwrap_or_else(|| {
            let state = Instance::new(vm, None, create());
            self.states.borrow_mut(vm).insert(TypeId::of::<T>(), state.object());
            state
        })
    }
}

impl Object {
    /// Creates a global that `Realm::add_globals` put off.
    #[cold]
    pub(crate) fn create_deferred(self, vm: &Vm, mut entry: Entry) -> Entry {
        let holder =
            self.get_private(vm, atom::PRIVATE_REALM).and_then(Value::downcast::<RealmHolder>);
        let realm = holder.expect("only a global object defers properties").realm;
        let index =
            self.field(entry.slot).get().as_int().expect("the slot holds the member's index");
        let member = realm.deferred_globals.borrow()[index as usize];
        self.field(entry.slot).set(vm, member.create(vm, realm, entry.key).stored);
        // No cache can have seen the property, so the shape keeps its identity.
        entry.attributes -= Attributes::DEFERRED;
        self.shape(vm).owned_table().set_attributes(entry.key, entry.attributes);
        entry
    }
}

impl Vm {
    /// This isolate's one instance of a class, for state that holds references.
    pub fn state<T: Class>(&self, create: impl FnOnce() -> T) -> Instance<T> {
        self.held.default_realm.get().expect("an isolate has a realm").state(self, create)
    }

    /// The realm that the isolate started with.
    pub fn default_realm(&self) -> Realm {
        self.held.default_realm.get().expect("a VM has a realm")
    }

    /// A built-in object of the current realm.
    #[inline(always)]
    pub fn intrinsic(&self, builtin: impl Into<Builtin>) -> Object {
        self.realm().intrinsic(self, builtin)
    }
}
