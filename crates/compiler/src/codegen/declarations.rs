//! Declarations, and their hoisting.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::patterns::Target;
use super::statements::unlabelled;
use super::*;
use crate::bytecode::Globals;
use crate::scope::{BindingKind, OuterKind, ScopeKind, function_of};

fn declared_function<'a>(statement: &'a Statement<'a>) -> Option<&'a Function<'a>> {
    match unlabelled(statement) {
        Statement::FunctionDeclaration(it) => Some(it),
        Statement::ExportDeclaration(it) => match &it.declaration {
            Declaration::FunctionDeclaration(it) => Some(it),
            _ => None,
        },
        Statement::ExportDefaultDeclaration(it) => match &it.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(it) => Some(it),
            _ => None,
        },
        _ => None,
    }
}

impl<'a> Generator<'a> {
    /// The name that a function or class declaration binds.
    fn declared_name(&self, id: Option<&BindingIdentifier>) -> Name {
        id.map_or(Name::DEFAULT_EXPORT, |id| self.analysis.declared(id).name)
    }

    fn own_binding(&self, name: Name) -> BindingId {
        self.tree.find(self.scope, name).expect("the analysis has declared it here")
    }

    pub(super) fn hoist_functions(&mut self, statements: &'a [Statement<'a>]) {
        for it in statements.iter().filter_map(declared_function) {
            let (name, function) = (self.declared_name(it.id.as_ref()), function_of(&it.node_id));
            match self.tree.find(self.scope, name) {
                Some(binding) => {
                    self.initialize_with(binding, |this, dst| this.create_closure(dst, function))
                }
                None => self.with_temps(|this| {
                    let src = this.temp();
                    this.create_closure(src, function);
                    this.store_var(name, src, OuterKind::Function);
                }),
            }
        }
    }

    fn is_eval(&self) -> bool {
        self.tree[self.function.scope].kind == ScopeKind::Eval
    }

    /// Assigns a function to its `var`, past any scope in between.
    fn store_var(&mut self, name: Name, src: Reg, kind: OuterKind) {
        let scope = self.tree[self.scope].var_scope;
        if let Some(binding) = self.tree.find(scope, name) {
            return self.initialize(binding, src);
        }
        let name = self.name_constant(name);
        if self.tree[scope].kind != ScopeKind::Global {
            let object = self.hidden_value(scope, Name::OBJECT);
            self.emit(op::SetBinding { object, name, src, strict: Flag::No });
        } else if kind == OuterKind::Function {
            self.emit(op::DeclareGlobalFunction { name, src, deletable: flag(self.is_eval()) });
        } else {
            self.emit(op::SetHoistedGlobal { name, src });
        }
    }

    /// Creates the bindings that a script or a sloppy eval adds to the scope around it.
    pub(super) fn declare_outer(&mut self) {
        let scope = self.tree[self.scope].var_scope;
        if self.tree[scope].kind == ScopeKind::Global {
            return self.declare_globals();
        }
        for declaration in &self.analysis.outer_declarations {
            if self.tree.find(scope, declaration.name).is_some() {
                continue;
            }
            self.with_temps(|this| {
                let object = this.hidden_value(scope, Name::OBJECT);
                let (name, exists) = (this.name_constant(declaration.name), this.code.label());
                this.code.branch(exists, |edge| op::JumpIfBinds { object, name, edge });
                let src = this.load_temp(Opcode::LoadUndefined);
                this.emit(op::SetBinding { object, name, src, strict: Flag::No });
                this.code.bind(exists);
            });
        }
    }

    /// <https://tc39.es/ecma262/#sec-globaldeclarationinstantiation>
    fn declare_globals(&mut self) {
        let tree = self.tree;
        let lexicals = if self.is_eval() { &[] } else { &tree[self.scope].bindings[..] };
        if lexicals.is_empty() && self.analysis.outer_declarations.is_empty() {
            return;
        }
        let mut globals = Globals { deletable: self.is_eval(), ..Globals::default() };
        for declaration in &self.analysis.outer_declarations {
            let list = match declaration.kind {
                OuterKind::Var => &mut globals.vars,
                OuterKind::Function => &mut globals.functions,
                OuterKind::Hoisted => &mut globals.hoisted,
            };
            list.push(self.name_constant(declaration.name));
        }
        for binding in lexicals.iter().map(|binding| tree[*binding]) {
            let is_const = binding.kind == BindingKind::Const;
            let list = if is_const { &mut globals.consts } else { &mut globals.lets };
            list.push(self.name_constant(binding.name));
        }
        let globals = self.constants.add(Constant::Globals(Box::new(globals)));
        self.emit(op::DeclareGlobals { globals });
    }

    pub(super) fn declaration(&mut self, declaration: &'a Declaration<'a>) {
        match declaration {
            Declaration::VariableDeclaration(it) => self.variable_declaration(it),
            Declaration::ClassDeclaration(it) => self.class_declaration(it),
            Declaration::FunctionDeclaration(it) => {
                let name = self.declared_name(it.id.as_ref());
                if let Some(binding) =
                    self.tree.find(self.scope, name).filter(|it| self.tree[*it].is_hoisted)
                {
                    let src = self.binding_value(binding);
                    self.store_var(name, src, OuterKind::Hoisted);
                }
            }
            _ => unreachable!("the analysis refuses TypeScript"),
        }
    }

    fn class_declaration(&mut self, it: &'a Class<'a>) {
        let binding = self.own_binding(self.declared_name(it.id.as_ref()));
        self.initialize_with(binding, |this, dst| this.class(dst, it, None));
    }

    pub(super) fn default_export(&mut self, it: &'a ExportDefaultDeclarationKind<'a>) {
        if let ExportDefaultDeclarationKind::ClassDeclaration(class) = it {
            self.class_declaration(class);
        } else if let Some(value) = it.as_expression() {
            let binding = self.own_binding(Name::DEFAULT_EXPORT);
            self.initialize_with(binding, |this, dst| this.evaluate(value, dst));
        }
    }

    pub(super) fn variable_declaration(&mut self, it: &'a VariableDeclaration<'a>) {
        for declarator in &it.declarations {
            self.with_temps(|this| this.declarator(declarator, it.kind));
        }
    }

    fn declarator(&mut self, it: &'a VariableDeclarator<'a>, kind: VariableDeclarationKind) {
        let target = Target::Binding { pattern: &it.id, is_var: kind.is_var() };
        let Some(init) = &it.init else {
            if !kind.is_var()
                && let Some(place) = self.target_place(target, it.span.end)
            {
                self.store_with(place, |this, dst| this.emit(op::LoadUndefined { dst }));
            }
            return;
        };
        self.cover_as_statement(init);
        if !kind.is_using()
            && let Some(place) = self.target_place(target, it.span.end)
        {
            self.store_expression(place, init);
            return;
        }
        let value = self.value(init);
        let value = self.stable(value, it.id.span());
        self.acquire(it, value);
        self.assign(target, value, init.span());
    }
}
