//! Scopes and bindings. These tables outlive the syntax tree wherever a direct eval needs them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{EvalSite, FunctionId, FunctionKind};

/// An interned binding name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name(pub u32);

macro_rules! known_names {
    ($($(#[$doc:meta])* $name:ident = $text:literal,)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "named as constants")]
        enum Known { $($name),* }

        impl Name {
            $($(#[$doc])* pub const $name: Name = Name(Known::$name as u32);)*
            const KNOWN: &[&str] = &[$($text),*];
        }
    };
}

// They have the same number in every tree. All but the first can be no identifier.
known_names! {
    ARGUMENTS = "arguments",
    THIS = "this",
    NEW_TARGET = "new.target",
    DEFAULT_EXPORT = "*default*",
    /// The running constructor, whose prototype `super()` calls.
    CONSTRUCTOR = "%constructor",
    HOME = "%home",
    STATIC_HOME = "%static home",
    BRAND = "%brand",
    STATIC_BRAND = "%static brand",
    /// The closure that initializes a class's instance fields.
    FIELDS = "%fields",
    /// The object of a `with`, or the variables that sloppy direct evals have declared.
    OBJECT = "%object",
}

impl Name {
    pub fn home(is_static: bool) -> Name {
        if is_static { Name::STATIC_HOME } else { Name::HOME }
    }

    pub fn brand(is_static: bool) -> Name {
        if is_static { Name::STATIC_BRAND } else { Name::BRAND }
    }
}

/// The name of the binding for a private member, or with `get ` or `set `, for its accessor.
pub(crate) fn private_name(prefix: &str, identifier: &str) -> String {
    format!("{prefix}#{identifier}")
}

/// The name of the binding for the computed key of the class element at `index`.
pub(crate) fn field_key_name(index: usize) -> String {
    format!("%key {index}")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BindingId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    /// A script's top level, or what surrounds an indirect eval.
    Global,
    Module,
    Eval,
    /// The parameters, and the body too unless they contain expressions.
    Function(FunctionKind),
    /// A function body apart from its parameters, or a static block.
    Body,
    Block,
    With,
    /// Private names and the other hidden bindings of a class, or the home of an object literal.
    Members,
}

#[derive(Debug)]
pub(crate) struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    /// Where a `var` in this scope belongs.
    pub var_scope: ScopeId,
    /// The scope that decides what `this` means here.
    pub this_scope: ScopeId,
    pub function: FunctionId,
    /// For a scope around a direct eval, the original of which it is a partial copy.
    pub origin: Option<EvalSite>,
    pub bindings: SmallVec<[BindingId; 4]>,
    /// For a method, the binding in the parent scope that holds its home object.
    pub home: Option<Name>,
    /// How many ancestors it has.
    pub depth: u16,
    /// Two nested scopes of one function are entered equally often only if this is equal.
    pub loop_depth: u32,
    /// How many heap scopes exist at run time inside it.
    pub heap_depth: u16,
    /// Its own heap scope, if it has one.
    pub heap: Option<HeapLayout>,
    pub is_strict: bool,
    /// Whether a direct eval can see its bindings.
    pub is_exposed: bool,
    /// Whether it or an ancestor has a [`Name::OBJECT`].
    pub is_dynamic: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HeapLayout {
    pub size: u32,
    pub vars: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BindingKind {
    Var,
    /// A function declaration at the top of a function, module or strict eval.
    Function,
    BlockFunction,
    /// A parameter of a list without expressions.
    Parameter,
    /// A parameter of a list with expressions, which may see it uninitialized.
    LateParameter,
    /// A catch parameter that is no pattern, and so lets a `var` have its name.
    CatchParameter,
    Let,
    Const,
    /// The name of a function expression.
    Callee,
    Import,
    DerivedThis,
    /// Set by the compiler before anything can read it.
    Implicit,
    PrivateField,
    PrivateMethod {
        is_static: bool,
    },
    PrivateAccessor {
        is_static: bool,
    },
}

impl BindingKind {
    /// Whether it starts as the hole.
    pub fn has_dead_zone(self) -> bool {
        use BindingKind::*;
        matches!(self, Let | Const | LateParameter | DerivedThis)
    }

    pub fn is_mutable(self) -> bool {
        !matches!(self, BindingKind::Const | BindingKind::Callee | BindingKind::Import)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Register,
    /// In the heap scope that is `heap_depth` deep.
    Slot {
        heap_depth: u16,
        slot: u32,
    },
    /// A lexical declaration at the top of a script.
    Global,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding {
    pub name: Name,
    pub kind: BindingKind,
    pub scope: ScopeId,
    pub storage: Storage,
    pub is_captured: bool,
    /// Whether its own function may use it before its declaration has given it a value.
    pub is_used_early: bool,
    /// Whether a function in a block is also copied to a `var`.
    pub is_hoisted: bool,
}

#[derive(Debug)]
pub(crate) struct ScopeTree {
    /// Parents come before their children.
    pub scopes: Vec<Scope>,
    pub bindings: Vec<Binding>,
    pub texts: Vec<Arc<str>>,
    names: FxHashMap<Arc<str>, Name>,
    declared: FxHashMap<(ScopeId, Name), BindingId>,
}

impl ScopeTree {
    pub fn new() -> Self {
        let mut tree = ScopeTree {
            scopes: Vec::new(),
            bindings: Vec::new(),
            texts: Vec::new(),
            names: FxHashMap::default(),
            declared: FxHashMap::default(),
        };
        for text in Name::KNOWN {
            tree.intern(text);
        }
        tree
    }

    pub fn intern(&mut self, text: &str) -> Name {
        self.name(text).unwrap_or_else(|| {
            let name = Name(self.texts.len() as u32);
            let text = Arc::<str>::from(text);
            self.texts.push(text.clone());
            self.names.insert(text, name);
            name
        })
    }

    pub fn name(&self, text: &str) -> Option<Name> {
        self.names.get(text).copied()
    }

    pub fn text(&self, name: Name) -> &str {
        &self.texts[name.0 as usize]
    }

    pub fn add_scope(
        &mut self,
        kind: ScopeKind,
        parent: Option<ScopeId>,
        function: FunctionId,
        is_strict: bool,
    ) -> ScopeId {
        let id = ScopeId(self.scopes.len() as u32);
        let (holds_vars, holds_this) = match kind {
            ScopeKind::Global | ScopeKind::Module => (true, true),
            ScopeKind::Function(kind) => (true, kind != FunctionKind::Arrow),
            ScopeKind::Body => (true, false),
            ScopeKind::Eval => (is_strict, false),
            ScopeKind::Block | ScopeKind::With | ScopeKind::Members => (false, false),
        };
        let outer = parent.map(|parent| &self[parent]);
        self.scopes.push(Scope {
            kind,
            parent,
            var_scope: outer.filter(|_| !holds_vars).map_or(id, |it| it.var_scope),
            this_scope: outer.filter(|_| !holds_this).map_or(id, |it| it.this_scope),
            function,
            origin: None,
            bindings: SmallVec::new(),
            home: None,
            depth: outer.map_or(0, |it| it.depth.saturating_add(1)),
            loop_depth: 0,
            heap_depth: 0,
            heap: None,
            is_strict,
            is_exposed: false,
            is_dynamic: false,
        });
        id
    }

    /// Returns the binding that is already there, if there is one.
    pub fn declare(&mut self, scope: ScopeId, name: Name, kind: BindingKind) -> BindingId {
        *self.declared.entry((scope, name)).or_insert_with(|| {
            let id = BindingId(self.bindings.len() as u32);
            let owner = &mut self.scopes[scope.0 as usize];
            owner.bindings.push(id);
            let is_global = owner.kind == ScopeKind::Global;
            self.bindings.push(Binding {
                name,
                kind,
                scope,
                storage: if is_global { Storage::Global } else { Storage::Register },
                is_captured: name == Name::OBJECT || owner.kind == ScopeKind::Members,
                is_used_early: false,
                is_hoisted: false,
            });
            id
        })
    }

    /// The binding that `scope` itself declares.
    pub fn find(&self, scope: ScopeId, name: Name) -> Option<BindingId> {
        self.declared.get(&(scope, name)).copied()
    }

    pub fn find_text(&self, scope: ScopeId, text: &str) -> Option<BindingId> {
        self.find(scope, self.name(text)?)
    }

    /// `scope` and its ancestors, innermost first.
    pub fn chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |scope| self[*scope].parent)
    }

    /// The scope that has the hidden bindings for the method around `scope`.
    pub fn members_scope(&self, scope: ScopeId) -> ScopeId {
        self[self[scope].this_scope].parent.expect("a method lies in a class or an object")
    }
}

macro_rules! index_by {
    ($($id:ty => $field:ident: $item:ty),*) => {$(
        impl std::ops::Index<$id> for ScopeTree {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for ScopeTree {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }
    )*};
}

index_by!(ScopeId => scopes: Scope, BindingId => bindings: Binding);

impl EvalSite {
    pub(crate) fn is_strict(&self) -> bool {
        self.tree[self.scope].is_strict
    }
}
