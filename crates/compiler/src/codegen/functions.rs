//! What a function does before and after its statements.

use oxc_ast::ast::*;
use oxc_span::GetSpan;
use rustc_hash::FxHashSet;

use super::patterns::{Element, Target};
use super::*;
use crate::FunctionKind;
use crate::bytecode::Counter;
use crate::scope::{ArgumentsUse, BindingKind, FunctionNode, ScopeKind, Storage};

fn argument(index: usize) -> Reg {
    above(Reg::FIRST_ARGUMENT, index)
}

impl<'a> Generator<'a> {
    pub(super) fn whole_function(&mut self) {
        self.site_of(Span::empty(self.info.range.start.0));
        match self.function.node {
            FunctionNode::Program(program) if self.info.kind == FunctionKind::TopLevel => {
                self.top_level(program)
            }
            FunctionNode::DefaultConstructor
                if self.info.kind == FunctionKind::DerivedConstructor =>
            {
                self.forward_to_parent();
            }
            _ => self.rejecting_on_exception(Self::called_function),
        }
    }

    /// In an async function, turns what `body` throws into a rejection. `body` must not finish.
    fn rejecting_on_exception(&mut self, body: impl FnOnce(&mut Self)) {
        let guarded = self.guard(body);
        if self.settles_promise() {
            let src = self.temp();
            self.code.catch(guarded, src);
            self.emit(op::AsyncReject { dst: src, src });
            self.code.stop(op::Return { src });
        }
    }

    fn top_level(&mut self, program: &'a Program<'a>) {
        self.enter_scope(self.function.scope);
        if self.tree[self.scope].kind == ScopeKind::Module {
            self.hoist_functions(&program.body);
            let (scope, live, resumed) = (self.heap_scope(), self.first_free(), Counter::default());
            self.code.suspend(op::StartModule { scope, live, resumed });
            return self.rejecting_on_exception(|this| {
                this.statements(&program.body);
                this.return_value(None);
            });
        }
        self.declare_outer();
        let completion = self.temp();
        self.completion = Some(completion);
        // The directive that marks a strict eval has no place in the source.
        match program.directives.iter().rfind(|it| !it.span.is_empty()) {
            Some(directive) => {
                self.load_known(completion, fold::Known::String(&directive.expression))
            }
            None => self.reset_completion(),
        }
        self.body(&program.body);
        self.return_value(self.completion);
    }

    fn called_function(&mut self) {
        let parameters = match self.function.node {
            FunctionNode::Function(it) => Some(&*it.params),
            FunctionNode::Arrow(it) => Some(&*it.params),
            _ => None,
        };
        self.prologue(parameters);
        if self.info.kind != FunctionKind::DerivedConstructor {
            return self.function_body();
        }
        // No handler in the body may see the error for a bad result.
        let protected = self.protect(Self::function_body);
        self.site_of(Span::empty(self.info.range.start.0));
        self.finish_exits(&protected, |_| {});
    }

    fn function_body(&mut self) {
        let statements: &[Statement] = match self.function.node {
            FunctionNode::Program(it) => &it.body,
            FunctionNode::Function(it) => it.body.as_ref().map_or(&[], |body| &body.statements),
            FunctionNode::Arrow(it) => match &it.body {
                ArrowFunctionBody::FunctionBody(body) => &body.statements,
                body => {
                    self.cover_as_statement(body.to_expression());
                    return self.return_expression(body.to_expression());
                }
            },
            FunctionNode::Initializer { class, is_static } => {
                self.initialize_members(class, is_static);
                &[]
            }
            FunctionNode::DefaultConstructor => &[],
        };
        self.hoist_functions(statements);
        if self.info.is_generator {
            self.code.suspend(op::StartGenerator {
                live: self.first_free(),
                resumed: Counter::default(),
            });
        }
        self.statements(statements);
        self.return_value(None);
    }

    /// <https://tc39.es/ecma262/#sec-functiondeclarationinstantiation>
    fn prologue(&mut self, parameters: Option<&'a FormalParameters<'a>>) {
        let (tree, function) = (self.tree, self.function);
        let rest =
            parameters.and_then(|it| it.rest.as_ref()).map(|it| (&it.rest.argument, self.temp()));
        let arguments = (function.arguments != ArgumentsUse::None).then(|| self.temp());
        if let Some(either) = arguments.or(rest.map(|(_, register)| register)) {
            self.emit(op::CollectArguments {
                arguments: either,
                with_arguments: flag(arguments.is_some()),
                rest: rest.map_or(either, |(_, register)| register),
                with_rest: flag(rest.is_some()),
            });
        }
        if let Some(scope) = function.name_scope {
            let own_name = tree[scope].bindings[0];
            self.house(own_name, Reg::CALLEE);
            self.enter_scope(scope);
            self.initialize(own_name, Reg::CALLEE);
        }

        let given = self.given_bindings(arguments);
        given.iter().for_each(|&(binding, register)| self.house(binding, register));
        let items = parameters.map_or(&[][..], |it| &it.items);
        for (index, item) in items.iter().enumerate() {
            self.house_parameter(&item.pattern, argument(index));
        }
        rest.into_iter().for_each(|(pattern, register)| self.house_parameter(pattern, register));
        self.enter_scope(function.scope);
        if let Some(arguments) = arguments.filter(|_| function.has_sloppy_arguments) {
            self.map_arguments(arguments, items);
        }
        given.iter().for_each(|&(binding, register)| self.initialize(binding, register));
        if self.info.kind == FunctionKind::BaseConstructor {
            parameters.inspect(|it| self.site_of(it.span));
            self.initialize_instance(Reg::THIS);
        }

        for (index, item) in items.iter().enumerate() {
            self.parameter(item, argument(index));
        }
        if let Some((pattern, register)) = rest {
            self.assign(Target::Binding { pattern, is_var: false }, register, pattern.span());
        }
        if function.body_scope != function.scope {
            self.enter_separate_body();
        }
    }

    /// The bindings other than written parameters that start with a value, and where that is.
    fn given_bindings(&mut self, arguments: Option<Reg>) -> Vec<(BindingId, Reg)> {
        let (tree, scope) = (self.tree, self.function.scope);
        let mut given = Vec::new();
        if let Some(this) = tree.find(scope, Name::THIS) {
            if !self.info.is_strict {
                self.emit(op::CoerceThis {});
            }
            given.push((this, Reg::THIS));
        }
        if let Some(new_target) = tree.find(scope, Name::NEW_TARGET) {
            given.push((new_target, self.load_temp(Opcode::LoadNewTarget)));
        }
        given.extend(tree.find(scope, Name::CONSTRUCTOR).map(|it| (it, Reg::CALLEE)));
        given.extend(
            arguments.and_then(|register| Some((tree.find(scope, Name::ARGUMENTS)?, register))),
        );
        given.extend(self.host_parameters().enumerate().map(|(index, it)| (it, argument(index))));
        given
    }

    /// The parameters of a `Goal::FunctionBody`.
    fn host_parameters(&self) -> impl Iterator<Item = BindingId> {
        let names = match (self.goal, self.function.node) {
            (Goal::FunctionBody(names), FunctionNode::Program(_)) => *names,
            _ => &[],
        };
        names.iter().filter_map(|name| self.tree.find_text(self.function.scope, name))
    }

    fn parameter_binding(&self, pattern: &BindingPattern) -> Option<BindingId> {
        match pattern {
            BindingPattern::BindingIdentifier(it) => self.analysis.declared(it).binding,
            _ => None,
        }
    }

    /// Leaves a plain parameter in the register it arrives in, unless it must start as the hole.
    pub(super) fn house_parameter(&mut self, pattern: &BindingPattern, register: Reg) {
        if let Some(binding) = self.parameter_binding(pattern)
            && !(self.tree[binding].is_used_early && self.tree[binding].kind.has_dead_zone())
        {
            self.house(binding, register);
        }
    }

    fn parameter(&mut self, it: &'a FormalParameter<'a>, value: Reg) {
        // Of two parameters with one name, the register of the second has become the variable.
        if self
            .owner(value)
            .and_then(|binding| self.register_of(binding))
            .is_some_and(|it| it != value)
        {
            return;
        }
        let target = Target::Binding { pattern: &it.pattern, is_var: false };
        self.apply_default(
            Element { target, default: it.initializer.as_deref(), span: it.span },
            value,
        );
        self.assign(target, value, it.span);
    }

    /// <https://tc39.es/ecma262/#sec-createmappedargumentsobject>
    fn map_arguments(&mut self, arguments: Reg, items: &[FormalParameter]) {
        let written = items.iter().filter_map(|it| self.parameter_binding(&it.pattern));
        let mut parameters: Vec<_> = self.host_parameters().chain(written).collect();
        if self.function.arguments == ArgumentsUse::ReadOnly {
            parameters.clear();
        }
        let mut seen = FxHashSet::default();
        let slot_of = |binding: BindingId| match self.tree[binding].storage {
            Storage::Slot { slot, .. } if seen.insert(binding) => Some(slot),
            _ => None,
        };
        let mut slots: Vec<_> = parameters.into_iter().rev().map(slot_of).collect();
        slots.reverse();
        let slots = self.constants.add(Constant::ParameterSlots(slots.into()));
        self.emit(op::MapArguments { arguments, scope: self.heap_scope(), slots });
    }

    /// A `var` of the body starts with the value of the parameter that has its name.
    fn enter_separate_body(&mut self) {
        let (tree, function) = (self.tree, self.function);
        self.enter_scope(function.body_scope);
        for &binding in &tree[function.body_scope].bindings {
            if tree[binding].kind == BindingKind::Var
                && let Some(parameter) = tree.find(function.scope, tree[binding].name)
            {
                self.initialize_with(binding, |this, dst| this.load_binding(dst, parameter));
            }
        }
    }
}
