//! After the walk: implicit declarations, name resolution, and the layout of heap scopes.

use rustc_hash::FxHashSet;

use super::collect::{Access, Collector, Use};
use super::*;

/// A function's further bindings go to its heap scopes, which leaves room for temporaries.
const MAX_REGISTER_BINDINGS: u32 = 30_000;

/// The binding that each name has in one scope. Moving to a nearby scope is cheap.
struct Visibility {
    scope: Option<ScopeId>,
    by_name: Vec<Option<BindingId>>,
    /// What each visible binding hides.
    shadowed: Vec<Option<BindingId>>,
    entering: Vec<ScopeId>,
}

impl Visibility {
    fn move_to(&mut self, tree: &ScopeTree, target: ScopeId) {
        let mut goal = Some(target);
        let depth = |scope: Option<ScopeId>| scope.map(|it| tree[it].depth);
        while self.scope != goal {
            if let Some(scope) = goal.filter(|_| depth(goal) > depth(self.scope)) {
                self.entering.push(scope);
                goal = tree[scope].parent;
            } else if let Some(scope) = self.scope {
                for &binding in &tree[scope].bindings {
                    self.by_name[tree[binding].name.0 as usize] = self.shadowed[binding.0 as usize];
                }
                self.scope = tree[scope].parent;
            }
        }
        while let Some(scope) = self.entering.pop() {
            for &binding in &tree[scope].bindings {
                let visible = &mut self.by_name[tree[binding].name.0 as usize];
                self.shadowed[binding.0 as usize] = visible.replace(binding);
            }
        }
        self.scope = Some(target);
    }
}

impl<'a> Collector<'a, '_> {
    pub fn finish(mut self, program: &Program) -> Result<(Analysis<'a>, Summary), CompileError> {
        if let Some(error) = self.error {
            return Err(error);
        }
        self.copy_outer_bindings();
        self.check_eval_declarations()?;
        self.declare_arguments();
        self.hoist_block_functions();
        self.deduplicate_outer_declarations();
        self.mark_dynamic_scopes();
        let (references, writes) = self.resolve()?;
        self.capture_aliased_parameters(&writes);
        let is_module = matches!(self.goal, Goal::Module);
        let links = is_module.then(|| self.collect_links(program));
        self.lay_out();

        let module = links.map(|links| links.into_info(&self.tree));
        let analysis = Analysis {
            tree: Arc::new(self.tree),
            functions: self.functions,
            outer_declarations: self.outer_declarations,
            classes: self.classes,
            references,
            writes,
        };
        Ok((analysis, Summary { functions: self.infos, module }))
    }

    fn declare_arguments(&mut self) {
        for function in self.functions.iter_mut().filter(|it| it.arguments != ArgumentsUse::None) {
            // An eval among the parameters may not declare it, just as if it were one of them.
            let is_separate = function.scope != function.body_scope;
            let kind = if is_separate { BindingKind::Implicit } else { BindingKind::Var };
            let binding = self.tree.declare(function.scope, Name::ARGUMENTS, kind);
            if self.tree[binding].kind != kind {
                function.arguments = ArgumentsUse::None;
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-block-level-function-declarations-web-legacy-compatibility-semantics>
    fn hoist_block_functions(&mut self) {
        for (binding, position) in std::mem::take(&mut self.block_functions) {
            let Binding { name, scope, .. } = self.tree[binding];
            let Scope { parent, var_scope, function, .. } = self.tree[scope];
            if parent.is_some_and(|parent| self.blocks_var(parent, name)) {
                continue;
            }
            if self.is_outer(var_scope) {
                let kind = OuterKind::Hoisted;
                self.outer_declarations.push(OuterDeclaration { name, kind, position });
            } else {
                let function = &self.functions[function.0 as usize];
                let is_parameter = self.tree.find(function.scope, name).is_some_and(|it| {
                    matches!(
                        self.tree[it].kind,
                        BindingKind::Parameter | BindingKind::LateParameter
                    )
                });
                if is_parameter
                    || (name == Name::ARGUMENTS && function.arguments != ArgumentsUse::None)
                {
                    continue;
                }
                self.tree.declare(var_scope, name, BindingKind::Var);
            }
            self.tree[binding].is_hoisted = true;
        }
    }

    /// Keeps one declaration for each name: a function if there is one, or else the first.
    fn deduplicate_outer_declarations(&mut self) {
        self.outer_declarations.sort_by_key(|it| it.kind != OuterKind::Function);
        let mut seen = FxHashSet::default();
        self.outer_declarations.retain(|it| seen.insert(it.name));
    }

    fn mark_dynamic_scopes(&mut self) {
        for binding in self.tree.bindings.iter().filter(|it| it.name == Name::OBJECT) {
            self.tree.scopes[binding.scope.0 as usize].is_dynamic = true;
        }
        for scope in (0..self.tree.scopes.len() as u32).map(ScopeId) {
            let inherited = self.tree[scope].parent.is_some_and(|it| self.tree[it].is_dynamic);
            self.tree[scope].is_dynamic |= inherited;
        }
    }

    #[expect(clippy::type_complexity, reason = "two fields of `Analysis`")]
    fn resolve(&mut self) -> Result<(Vec<Reference>, Vec<(BindingId, u32)>), CompileError> {
        let tree = &mut self.tree;
        let mut visibility = Visibility {
            scope: None,
            by_name: vec![None; tree.texts.len()],
            shadowed: vec![None; tree.bindings.len()],
            entering: Vec::new(),
        };
        let mut initialized_until = vec![0; tree.bindings.len()];
        let mut references = Vec::with_capacity(self.uses.len());
        let mut writes = Vec::new();
        for &Use { scope, name, position, access } in &self.uses {
            visibility.move_to(tree, scope);
            let Some(id) = visibility.by_name[name.0 as usize] else {
                let text = tree.text(name);
                if text.starts_with('#') {
                    let message =
                        format!("Private field '{text}' must be declared in an enclosing class");
                    return Err(CompileError::syntax(message, position));
                }
                references.push(Reference { name, binding: None, needs_check: false });
                continue;
            };
            let Scope { function, is_dynamic, .. } = tree[scope];
            let is_local = tree[tree[id].scope].function == function;
            let binding = &mut tree[id];
            let until = &mut initialized_until[id.0 as usize];
            let is_early = match access {
                _ if !is_local => true,
                // Inside a `with`, the initializer of a `var` may go to the object.
                Access::Initialize { until: end }
                    if !is_dynamic || binding.kind != BindingKind::Var =>
                {
                    *until = end.max(*until);
                    false
                }
                _ => position >= *until,
            };
            binding.is_captured |= !is_local;
            binding.is_used_early |= is_local && is_early;
            if access != Access::Read {
                writes.push((id, position));
            }
            let needs_check = is_early && binding.kind.has_dead_zone();
            references.push(Reference { name, binding: Some(id), needs_check });
        }
        writes.sort_unstable();
        Ok((references, writes))
    }

    /// Moves parameters to the heap where `arguments` can be seen to alias them.
    fn capture_aliased_parameters(&mut self, writes: &[(BindingId, u32)]) {
        // The first write is that of the parameter itself.
        let is_reassigned = |binding: BindingId| {
            let first = writes.partition_point(|(written, _)| *written < binding);
            writes.get(first + 1).is_some_and(|(written, _)| *written == binding)
        };
        for function in &mut self.functions {
            if !function.has_sloppy_arguments || function.arguments == ArgumentsUse::None {
                continue;
            }
            let mut parameters = self.tree[function.scope].bindings.clone();
            parameters.retain(|it| self.tree[*it].kind == BindingKind::Parameter);
            if function.arguments == ArgumentsUse::Any
                || parameters.iter().any(|it| is_reassigned(*it))
            {
                function.arguments = ArgumentsUse::Any;
                parameters.into_iter().for_each(|it| self.tree[it].is_captured = true);
            }
        }
    }

    /// Gives each captured binding a slot. A scope borrows the nearest heap scope around it if that
    /// is created anew for each of its own runs.
    fn lay_out(&mut self) {
        let tree = &mut self.tree;
        let mut registers_used = vec![0; self.functions.len()];
        let mut hosts: Vec<Option<ScopeId>> = vec![None; tree.scopes.len()];
        let mut captured = Vec::new();
        for id in (self.functions[0].scope.0..tree.scopes.len() as u32).map(ScopeId) {
            let Scope { kind, parent, function, loop_depth, is_exposed, .. } = tree[id];
            let already_captured = captured.len();
            let used = &mut registers_used[function.0 as usize];
            for &binding in tree[id].bindings.iter().filter(|_| kind != ScopeKind::Global) {
                if is_exposed || tree[binding].is_captured || *used == MAX_REGISTER_BINDINGS {
                    captured.push(binding);
                } else {
                    *used += 1;
                }
            }
            let mut host = parent.and_then(|it| hosts[it.0 as usize]);
            tree[id].heap_depth = parent.map_or(0, |it| tree[it].heap_depth);
            let can_borrow = host.is_some_and(|it| {
                tree[it].function == function && tree[it].loop_depth == loop_depth
            });
            if kind == ScopeKind::Module || (captured.len() > already_captured && !can_borrow) {
                tree[id].heap = Some(HeapLayout::default());
                tree[id].heap_depth += 1;
                host = Some(id);
            }
            hosts[id.0 as usize] = host;
        }

        captured.sort_by_key(|it| tree[*it].kind.has_dead_zone());
        for binding in captured {
            let Binding { scope, kind, .. } = tree[binding];
            let host = &mut tree[hosts[scope.0 as usize].expect("a captured binding has a host")];
            let layout = host.heap.get_or_insert_default();
            let slot = layout.size;
            layout.size += 1;
            layout.vars += u32::from(!kind.has_dead_zone());
            tree[binding].storage = Storage::Slot { heap_depth: host.heap_depth, slot };
        }
    }
}
