//! Both sides of a direct eval: what the caller must keep, and how the eval's code finds it.
//!
//! The eval's tree starts with a copy of each scope around the call, holding only the bindings
//! that its code can name. An eval therefore costs nothing for bindings that it does not use.

use super::collect::Collector;
use super::*;
use crate::EvalSite;

/// Stands for the functions that own the scopes around an eval.
const CALLER: FunctionId = FunctionId(u32::MAX);

impl Collector<'_, '_> {
    /// Keeps everything that a direct eval in the current scope could use.
    pub fn expose_to_eval(&mut self) {
        for name in [Name::THIS, Name::NEW_TARGET, Name::CONSTRUCTOR] {
            self.declare_implicit(name);
        }
        self.declare_home();
        self.use_arguments(ArgumentsUse::Any);
        let Scope { var_scope, is_strict, .. } = self.tree[self.scope];
        if !is_strict && !self.is_outer(var_scope) {
            self.tree.declare(var_scope, Name::OBJECT, BindingKind::Implicit);
        }
        let mut next = Some(self.scope);
        while let Some(scope) = next.filter(|it| !self.tree[*it].is_exposed) {
            self.tree[scope].is_exposed = true;
            next = self.tree[scope].parent;
        }
    }

    pub fn add_outer_global(&mut self) -> ScopeId {
        self.tree.add_scope(ScopeKind::Global, None, CALLER, false)
    }

    /// Returns the copy of the site's own scope.
    pub fn copy_outer_scopes(&mut self, site: &EvalSite) -> ScopeId {
        let chain: Vec<_> = site.tree.chain(site.scope).collect();
        let mut parent = None;
        for &scope in chain.iter().rev() {
            let original = &site.tree[scope];
            let id = self.tree.add_scope(original.kind, parent, CALLER, original.is_strict);
            let copy = &mut self.tree[id];
            copy.home = original.home;
            copy.heap_depth = original.heap_depth;
            let here = || EvalSite { tree: site.tree.clone(), scope };
            copy.origin = Some(original.origin.clone().unwrap_or_else(here));
            parent = Some(id);
        }
        parent.expect("a chain includes its own start")
    }

    pub fn copy_outer_bindings(&mut self) {
        for scope in (0..self.functions[0].scope.0).map(ScopeId) {
            let Some(EvalSite { tree, scope: original }) = self.tree[scope].origin.clone() else {
                continue;
            };
            let all = &tree[original].bindings;
            let wanted: Vec<_> = match tree[original].kind {
                // A private name needs its brand and its accessors, which the code does not name.
                ScopeKind::Members => all.to_vec(),
                _ if all.len() <= self.tree.texts.len() => all.to_vec(),
                _ => self.tree.texts.iter().filter_map(|it| tree.find_text(original, it)).collect(),
            };
            for binding in wanted.into_iter().map(|binding| tree[binding]) {
                let name = self.tree.intern(tree.text(binding.name));
                let copy = self.tree.declare(scope, name, binding.kind);
                self.tree[copy].storage = binding.storage;
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-evaldeclarationinstantiation>
    pub fn check_eval_declarations(&self) -> Result<(), CompileError> {
        let root = &self.tree[self.functions[0].scope];
        let Some(site) = root.parent else { return Ok(()) };
        match self.outer_declarations.iter().find(|it| self.blocks_var(site, it.name)) {
            Some(it) => Err(CompileError::redeclaration(self.tree.text(it.name), it.position)),
            None => Ok(()),
        }
    }

    /// Whether a lexical declaration lies in the way of a `var` declared in `scope`.
    pub fn blocks_var(&self, scope: ScopeId, name: Name) -> bool {
        let var_scope = self.tree[scope].var_scope;
        let passed = usize::from(self.tree[scope].depth - self.tree[var_scope].depth) + 1;
        let bindings =
            self.tree.chain(scope).take(passed).filter_map(|it| self.tree.find(it, name));
        bindings.map(|binding| self.tree[binding].kind).any(|kind| {
            use BindingKind::*;
            !matches!(kind, Var | Function | Parameter | CatchParameter)
        })
    }
}
