//! Entering scopes, and reading and writing their bindings.

use super::*;
use crate::scope::{Binding, BindingKind, HeapLayout, Reference, ScopeKind, Storage};

/// A name that has been resolved, at run time too if a `with` or an eval can interfere.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub reference: Reference,
    pub span: Span,
    /// The object that binds the name, or the hole if `reference` applies.
    pub holder: Option<Reg>,
}

impl Generator<'_> {
    /// The innermost heap scope.
    pub(super) fn heap_scope(&self) -> Reg {
        self.heap_scopes[self.heap_scopes.len() - 1]
    }

    /// A register that holds a heap scope, and how far out from it the given one is.
    fn reach(&self, heap_depth: u16) -> (Reg, u16) {
        match heap_depth.checked_sub(self.outer_heap_depth) {
            Some(index) => (self.heap_scopes[usize::from(index)], 0),
            None => (Reg::SCOPE, self.outer_heap_depth - heap_depth),
        }
    }

    /// Lets a binding live where its value already is, unless it is captured.
    pub(super) fn house(&mut self, binding: BindingId, register: Reg) {
        if self.tree[binding].storage == Storage::Register {
            self.registers.insert(binding, register);
            self.owners[usize::from(register.0)] = Some(binding);
        }
    }

    pub(super) fn in_scope<T>(&mut self, scope: ScopeId, body: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, heap_scopes) = (self.scope, self.heap_scopes.len());
        let result = self.with_temps(|this| {
            this.enter_scope(scope);
            body(this)
        });
        self.scope = outer;
        self.heap_scopes.truncate(heap_scopes);
        result
    }

    pub(super) fn enter_scope(&mut self, id: ScopeId) {
        let tree = self.tree;
        self.scope = id;
        if let Some(HeapLayout { size, vars }) = tree[id].heap {
            let dst = self.temp();
            self.emit(op::CreateScope { dst, parent: self.heap_scope(), size, vars });
            self.heap_scopes.push(dst);
        }
        let first = self.first_free();
        let mut undefined = 0;
        for &binding in &tree[id].bindings {
            if tree[binding].kind == BindingKind::Var && tree[binding].is_used_early {
                undefined += u16::from(self.allocate(binding));
            }
        }
        for &binding in &tree[id].bindings {
            self.allocate(binding);
        }
        match undefined {
            0 => {}
            1 => self.emit(op::LoadUndefined { dst: first }),
            count => self.emit(op::ClearRegisters { first, count }),
        }
        if tree[id].is_dynamic
            && tree[id].kind != ScopeKind::With
            && let Some(variables) = tree.find(id, Name::OBJECT)
        {
            self.initialize_with(variables, |this, dst| this.emit(op::CreateEvalVariables { dst }));
        }
    }

    /// Returns whether the binding needed a new register.
    fn allocate(&mut self, binding: BindingId) -> bool {
        let Binding { storage, kind, is_used_early, .. } = self.tree[binding];
        if storage != Storage::Register || self.registers.contains_key(&binding) {
            return false;
        }
        let dst = self.temp();
        self.house(binding, dst);
        if is_used_early && kind.has_dead_zone() {
            self.emit(op::LoadHole { dst });
        }
        true
    }

    pub(super) fn register_of(&self, binding: BindingId) -> Option<Reg> {
        (self.tree[binding].storage == Storage::Register).then(|| self.registers[&binding])
    }

    /// Reads a binding. Only a register can yield the hole.
    pub(super) fn load_binding(&mut self, dst: Reg, binding: BindingId) {
        let Binding { storage, kind, name, .. } = self.tree[binding];
        match storage {
            Storage::Register => self.copy(dst, self.registers[&binding]),
            Storage::Global => self.load_global(dst, name, Opcode::GetGlobal),
            Storage::Slot { heap_depth, slot } => match self.reach(heap_depth) {
                (scope, depth) if kind == BindingKind::Import => {
                    self.emit(op::GetImport { dst, scope, depth, slot });
                }
                (scope, 0) => self.emit(op::GetScoped0 { dst, scope, slot }),
                (scope, 1) => self.emit(op::GetScoped1 { dst, scope, slot }),
                (scope, 2) => self.emit(op::GetScoped2 { dst, scope, slot }),
                (scope, depth) => self.emit(op::GetScoped { dst, scope, depth, slot }),
            },
        }
    }

    fn load_global(&mut self, dst: Reg, name: Name, opcode: Opcode) {
        let name = self.name_constant(name);
        self.code.emit_as(opcode, op::GetGlobal { dst, cache: Cache::default(), name });
    }

    pub(super) fn binding_value(&mut self, binding: BindingId) -> Reg {
        let register = self.register_of(binding).unwrap_or_else(|| self.temp());
        self.load_binding(register, binding);
        register
    }

    /// The binding's value, or the hole.
    pub(super) fn peek_binding(&mut self, binding: BindingId) -> Reg {
        let Storage::Slot { heap_depth, slot } = self.tree[binding].storage else {
            return self.binding_value(binding);
        };
        let ((scope, depth), dst) = (self.reach(heap_depth), self.temp());
        self.emit(op::PeekScoped { dst, scope, depth, slot });
        dst
    }

    /// The value of a binding that the analysis has put in `scope` for the compiler's own use.
    pub(super) fn hidden_value(&mut self, scope: ScopeId, name: Name) -> Reg {
        self.binding_value(self.tree.find(scope, name).expect("the analysis has declared it"))
    }

    /// Writes a binding without any check.
    pub(super) fn initialize(&mut self, binding: BindingId, src: Reg) {
        match self.tree[binding].storage {
            Storage::Register => self.copy(self.registers[&binding], src),
            Storage::Slot { heap_depth, slot } => {
                let (scope, depth) = self.reach(heap_depth);
                self.emit(op::InitScoped { scope, depth, slot, src });
            }
            Storage::Global => {
                let name = self.name_constant(self.tree[binding].name);
                self.emit(op::InitGlobalLexical { name, src });
            }
        }
    }

    pub(super) fn initialize_with(
        &mut self,
        binding: BindingId,
        load: impl FnOnce(&mut Self, Reg),
    ) {
        self.with_temps(|this| {
            let Binding { kind, is_used_early, .. } = this.tree[binding];
            let dst = this.register_of(binding).unwrap_or_else(|| this.temp());
            // Where nothing can see the variable yet, it may as well hold partial results.
            let is_hidden = !is_used_early && kind != BindingKind::Var;
            let owner = this.owners[usize::from(dst.0)].take_if(|_| is_hidden);
            load(this, dst);
            if owner.is_some() {
                this.owners[usize::from(dst.0)] = owner;
            }
            this.initialize(binding, dst);
        });
    }

    /// Initializes the binding called `name` in the current scope, if anything uses it.
    pub(super) fn initialize_hidden(&mut self, name: Name, src: Reg) {
        if let Some(binding) = self.tree.find(self.scope, name) {
            self.initialize(binding, src);
        }
    }

    /// The scopes whose objects come before the reference's own binding.
    fn object_scopes(&self, reference: Reference) -> impl Iterator<Item = ScopeId> + use<'_> {
        let tree = self.tree;
        let own = reference.binding.map(|binding| tree[binding].scope);
        let passed =
            tree.chain(self.scope).take_while(move |it| tree[*it].is_dynamic && Some(*it) != own);
        passed.filter(|scope| tree.find(*scope, Name::OBJECT).is_some())
    }

    pub(super) fn is_dynamic(&self, reference: Reference) -> bool {
        self.object_scopes(reference).next().is_some()
    }

    /// Looks the name up in any objects around it. `receiver` gets the `this` of a call.
    pub(super) fn resolve(
        &mut self,
        reference: Reference,
        span: Span,
        receiver: Option<Reg>,
    ) -> Variable {
        if !self.is_dynamic(reference) {
            return Variable { reference, span, holder: None };
        }
        let (object, found) = (self.temp(), self.code.label());
        let name = self.name_constant(reference.name);
        self.site_of(span);
        for scope in self.object_scopes(reference).collect::<Vec<_>>() {
            let binding = self.tree.find(scope, Name::OBJECT).expect("the scope has an object");
            self.load_binding(object, binding);
            match receiver {
                Some(dst) if self.tree[scope].kind == ScopeKind::With => self.copy(dst, object),
                Some(dst) => self.emit(op::LoadUndefined { dst }),
                None => {}
            }
            self.code.branch(found, |edge| op::JumpIfBinds { object, name, edge });
        }
        self.emit(op::LoadHole { dst: object });
        if let Some(dst) = receiver {
            self.emit(op::LoadUndefined { dst });
        }
        self.code.bind(found);
        Variable { reference, span, holder: Some(object) }
    }

    /// Emits the access to an object that binds the name, and the one for when none does.
    fn access(
        &mut self,
        variable: Variable,
        on_object: impl FnOnce(&mut Self, Reg, ConstantId),
        on_binding: impl FnOnce(&mut Self),
    ) {
        self.site_of(variable.span);
        let Some(object) = variable.holder else { return on_binding(self) };
        let (done, name) = (self.code.label(), self.name_constant(variable.reference.name));
        self.unless(Opcode::JumpIfHole, object, |this| {
            on_object(this, object, name);
            this.code.jump(done);
        });
        on_binding(self);
        self.code.bind(done);
    }

    /// The register of a variable that lives in one, after any check that it is initialized.
    pub(super) fn checked_register(&mut self, reference: Reference, span: Span) -> Option<Reg> {
        let src = self.register_of(reference.binding?)?;
        if reference.needs_check {
            self.site_of(span);
            self.emit(op::CheckInitialized { src });
        }
        Some(src)
    }

    /// `global` is the instruction for a name that has no binding.
    pub(super) fn load_variable(&mut self, dst: Reg, variable: Variable, global: Opcode) {
        let Variable { reference, span, .. } = variable;
        let strict = flag(self.tree[self.scope].is_strict);
        self.access(
            variable,
            |this, object, name| this.emit(op::GetBinding { dst, object, name, strict }),
            |this| match (this.checked_register(reference, span), reference.binding) {
                (Some(src), _) => this.copy(dst, src),
                (None, Some(binding)) => this.load_binding(dst, binding),
                (None, None) => this.load_global(dst, reference.name, global),
            },
        );
    }

    pub(super) fn store_variable(&mut self, variable: Variable, src: Reg) {
        let strict = flag(self.tree[self.scope].is_strict);
        self.access(
            variable,
            |this, object, name| this.emit(op::SetBinding { object, name, src, strict }),
            |this| this.with_temps(|this| this.store_binding(variable, src)),
        );
    }

    fn store_binding(&mut self, Variable { reference, span, .. }: Variable, src: Reg) {
        let Some(binding) =
            reference.binding.filter(|it| self.tree[*it].storage != Storage::Global)
        else {
            let name = self.name_constant(reference.name);
            return self.emit(op::SetGlobal { src, cache: Cache::default(), name });
        };
        let Binding { kind, storage, .. } = self.tree[binding];
        self.checked_register(reference, span);
        match storage {
            _ if kind == BindingKind::Callee && !self.tree[self.scope].is_strict => {}
            _ if !kind.is_mutable() => {
                if reference.needs_check {
                    self.binding_value(binding);
                }
                self.throw_error(ErrorType::Type, "Assignment to constant variable.");
            }
            Storage::Slot { heap_depth, slot } if reference.needs_check => {
                let (scope, depth) = self.reach(heap_depth);
                self.emit(op::SetScoped { scope, depth, slot, src });
            }
            _ => self.initialize(binding, src),
        }
    }

    pub(super) fn delete_variable(&mut self, dst: Reg, variable: Variable) {
        self.access(
            variable,
            |this, object, name| {
                let key = this.temp();
                this.load_constant(key, name);
                this.emit(op::Delete { dst, object, key });
            },
            |this| match variable.reference.binding {
                Some(_) => this.emit(op::LoadFalse { dst }),
                None => {
                    let name = this.name_constant(variable.reference.name);
                    this.emit(op::DeleteGlobal { dst, name });
                }
            },
        );
    }

    /// Reads `this` or `new.target`, which no object can bind.
    pub(super) fn load_implicit(&mut self, dst: Reg, reference: Reference, span: Span) {
        if reference.binding.is_some() {
            self.load_variable(dst, Variable { reference, span, holder: None }, Opcode::GetGlobal);
        } else if self.tree[self.tree[self.scope].this_scope].kind == ScopeKind::Module {
            self.emit(op::LoadUndefined { dst });
        } else {
            self.emit(op::LoadGlobalThis { dst });
        }
    }

    pub(super) fn implicit_value(&mut self, reference: Reference, span: Span) -> Reg {
        self.checked_register(reference, span).unwrap_or_else(|| {
            let dst = self.temp();
            self.load_implicit(dst, reference, span);
            dst
        })
    }
}
