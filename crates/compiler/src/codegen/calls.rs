//! Calls, `new`, `super()` and tagged templates.

use oxc_ast::ast::*;
use oxc_span::GetSpan;
use smallvec::SmallVec;

use super::literals::Item;
use super::*;
use crate::EvalSite;
use crate::scope::may_be_direct_eval;

/// How many arguments a call can name as operands.
const MAX_OPERAND_ARGUMENTS: usize = 3;

/// A function, its receiver, and where a stack trace shows the call.
#[derive(Clone, Copy)]
struct Callee {
    function: Reg,
    this: Option<Reg>,
    position: u32,
    span: Span,
}

fn items<'a>(arguments: &'a [Argument<'a>]) -> SmallVec<[Item<'a>; 8]> {
    let item = |argument: &'a Argument<'a>| match argument {
        Argument::SpreadElement(it) => Item::Spread(&it.argument),
        _ => Item::Value(argument.to_expression()),
    };
    arguments.iter().map(item).collect()
}

fn needs_array(arguments: &[Item]) -> bool {
    arguments.len() > MAX_RUN || arguments.iter().any(|it| matches!(it, Item::Spread(_)))
}

impl<'a> Generator<'a> {
    /// Evaluates a callee that stays valid up to `until`. It may use `hint`.
    fn callee(&mut self, expression: &'a Expression<'a>, hint: Reg, until: u32) -> Callee {
        let span = expression.span();
        let mut position = span.start;
        let (function, this) = match expression.without_parentheses() {
            Expression::Identifier(it) if self.is_dynamic(self.analysis.reference(it)) => {
                let (function, this) = (self.temp(), self.temp());
                let variable = self.resolve(self.analysis.reference(it), it.span, Some(this));
                self.load_variable(function, variable, Opcode::GetGlobal);
                (function, Some(this))
            }
            Expression::ChainExpression(it)
                if let Some(member) = it.expression.as_member_expression() =>
            {
                let (function, receiver) = (self.temp(), self.temp());
                self.in_chain(
                    |this| {
                        let member = this.member(member, Some(receiver), member.span().end);
                        this.copy(receiver, member.object);
                        this.load_member(function, member);
                    },
                    |this| this.emit(op::ClearRegisters { first: function, count: 2 }),
                );
                (function, Some(receiver))
            }
            callee if let Some(it) = callee.as_member_expression() => {
                let member = self.member(it, Some(hint), until);
                let function = self.temp();
                self.load_member(function, member);
                position = match it {
                    MemberExpression::StaticMemberExpression(it) => it.property.span.start,
                    _ => self.token_after(span.end),
                };
                (function, Some(member.object))
            }
            callee => {
                if !matches!(callee, Expression::Identifier(_)) {
                    position = self.token_after(span.end);
                }
                let function = self.value_in(callee, hint);
                (self.stable(function, Span::new(span.end, until)), None)
            }
        };
        Callee { function, this, position, span }
    }

    pub(super) fn call(&mut self, dst: Reg, it: &'a CallExpression<'a>) {
        let arguments = items(&it.arguments);
        if let Expression::Super(callee) = &it.callee {
            return self.super_call(dst, callee, &arguments);
        }
        let callee = self.callee(&it.callee, dst, it.span.end);
        if it.optional {
            self.optional_link(callee.function, callee.span, it.span);
        }
        if !may_be_direct_eval(it) {
            return self.finish_call(dst, callee, &arguments, it.span.end);
        }
        let (this, arguments) = self.spread_operands(callee, &arguments);
        let site = EvalSite { tree: self.analysis.tree.clone(), scope: self.scope };
        let site = self.constants.add(Constant::EvalSite(site));
        let (callee, scope) = (callee.function, self.heap_scope());
        self.emit(op::CallEval { dst, callee, this, arguments, scope, site });
    }

    pub(super) fn tagged_template(&mut self, dst: Reg, it: &'a TaggedTemplateExpression<'a>) {
        let callee = self.callee(&it.tag, dst, it.span.end);
        let substitutions = it.quasi.expressions.iter().map(Item::Value);
        let arguments: Vec<_> =
            [Item::Strings(&it.quasi)].into_iter().chain(substitutions).collect();
        self.finish_call(dst, callee, &arguments, it.span.end);
    }

    /// The receiver, and an array of the arguments.
    fn spread_operands(&mut self, callee: Callee, arguments: &[Item<'a>]) -> (Reg, Reg) {
        let this = callee.this.unwrap_or_else(|| self.load_temp(Opcode::LoadUndefined));
        let array = self.temp();
        self.array(array, arguments);
        self.site(callee.position, callee.span);
        (this, array)
    }

    fn finish_call(&mut self, dst: Reg, target: Callee, arguments: &[Item<'a>], until: u32) {
        let callee = target.function;
        if needs_array(arguments) {
            let (this, arguments) = self.spread_operands(target, arguments);
            self.emit(op::CallSpread { dst, callee, this, arguments });
        } else if arguments.len() <= MAX_OPERAND_ARGUMENTS {
            let operands: SmallVec<[Reg; MAX_OPERAND_ARGUMENTS]> = arguments
                .iter()
                .map(|argument| match *argument {
                    Item::Value(expression) => self.operand(expression, until),
                    _ => self.item_run(&[*argument]),
                })
                .collect();
            self.site(target.position, target.span);
            self.call_registers(dst, callee, target.this, &operands);
        } else {
            let (base, count) = (self.callee_frame(arguments), arguments.len() as u16);
            self.site(target.position, target.span);
            match target.this {
                Some(this) => self.emit(op::CallMethod { dst, base, callee, this, count }),
                None => self.emit(op::Call { dst, base, callee, count }),
            }
        }
    }

    /// Puts the arguments where the callee expects them, and returns the base of its frame.
    fn callee_frame(&mut self, arguments: &[Item<'a>]) -> Reg {
        let base = self.temps(Reg::ARGUMENTS_FROM_BASE.into());
        self.item_run(arguments);
        base
    }

    pub(super) fn call_registers(
        &mut self,
        dst: Reg,
        callee: Reg,
        this: Option<Reg>,
        arguments: &[Reg],
    ) {
        let frame_size = usize::from(Reg::ARGUMENTS_FROM_BASE) + arguments.len();
        let base = self.with_temps(|this| this.temps(frame_size));
        match (this, arguments) {
            (None, []) => self.emit(op::Call0 { dst, base, callee }),
            (None, &[a]) => self.emit(op::Call1 { dst, base, callee, a }),
            (None, &[a, b]) => self.emit(op::Call2 { dst, base, callee, a, b }),
            (None, &[a, b, c]) => self.emit(op::Call3 { dst, base, callee, a, b, c }),
            (Some(this), []) => self.emit(op::CallMethod0 { dst, base, callee, this }),
            (Some(this), &[a]) => self.emit(op::CallMethod1 { dst, base, callee, this, a }),
            (Some(this), &[a, b]) => self.emit(op::CallMethod2 { dst, base, callee, this, a, b }),
            (Some(this), &[a, b, c]) => {
                self.emit(op::CallMethod3 { dst, base, callee, this, a, b, c })
            }
            _ => unreachable!("more arguments go in the callee's frame"),
        }
    }

    pub(super) fn construct(&mut self, dst: Reg, it: &'a NewExpression<'a>) {
        let span = it.callee.span();
        let function = self.value_in(&it.callee, dst);
        let function = self.stable(function, Span::new(span.end, it.span.end));
        let callee = Callee { function, this: None, position: it.span.start, span };
        self.finish_construct(dst, callee, function, &items(&it.arguments));
    }

    fn finish_construct(
        &mut self,
        dst: Reg,
        target: Callee,
        new_target: Reg,
        arguments: &[Item<'a>],
    ) {
        let callee = target.function;
        if needs_array(arguments) {
            let array = self.temp();
            self.array(array, arguments);
            self.site(target.position, target.span);
            self.emit(op::ConstructSpread { dst, callee, new_target, arguments: array });
        } else {
            let (base, count) = (self.callee_frame(arguments), arguments.len() as u16);
            self.site(target.position, target.span);
            self.emit(op::Construct { dst, base, callee, new_target, count });
        }
    }

    /// <https://tc39.es/ecma262/#sec-super-keyword-runtime-semantics-evaluation>
    fn super_call(&mut self, dst: Reg, it: &Super, arguments: &[Item<'a>]) {
        let scope = self.tree[self.scope].this_scope;
        let (instance, function) = (self.scratch(dst), self.temp());
        let object = self.hidden_value(scope, Name::CONSTRUCTOR);
        self.emit(op::GetPrototype { dst: function, object });
        let new_target = self.hidden_value(scope, Name::NEW_TARGET);
        let callee = Callee { function, this: None, position: it.span.start, span: it.span };
        self.with_temps(|this| this.finish_construct(instance, callee, new_target, arguments));

        let binding = self.tree.find(scope, Name::THIS).expect("a constructor has `this`");
        let previous = self.peek_binding(binding);
        self.unless(Opcode::JumpIfHole, previous, |this| {
            this.throw_error(ErrorType::Reference, "Super constructor may only be called once");
        });
        self.initialize(binding, instance);
        self.initialize_instance(instance);
        self.copy(dst, instance);
    }
}
