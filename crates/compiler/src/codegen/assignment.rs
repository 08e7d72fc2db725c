//! Assignment and update operators.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::conditions::short_circuit;
use super::patterns::Target;
use super::places::Place;
use super::*;

impl<'a> Generator<'a> {
    /// Returns the register that holds the assigned value.
    pub(super) fn assignment(&mut self, it: &'a AssignmentExpression<'a>) -> Reg {
        let Some(target) = it.left.as_simple_assignment_target() else {
            let value = self.value(&it.right);
            let value = self.stable(value, it.left.span());
            self.assign(Target::Assignment(&it.left), value, it.right.span());
            return value;
        };
        let mut place = self.place(target, it.span.end);
        if it.operator == AssignmentOperator::Assign {
            if let Place::Member(member) = &mut place {
                // V8 blames a failed store on the operator.
                member.position = self.token_after(it.left.span().end);
            }
            return self.store_expression(place, &it.right);
        }
        let dst = self.read_for_update(&mut place);
        let finish = |this: &mut Self| {
            match it.operator.to_binary_operator() {
                Some(operator) => this.apply(dst, operator, dst, &it.right, target.span()),
                None => this.evaluate(&it.right, dst),
            }
            this.store(place, dst);
        };
        match it.operator.to_logical_operator() {
            Some(operator) => self.unless(short_circuit(operator), dst, finish),
            None => finish(self),
        }
        dst
    }

    /// Returns the register that holds the stored value.
    pub(super) fn store_expression(&mut self, place: Place<'a>, value: &'a Expression<'a>) -> Reg {
        if let Some(dst) = self.plain_register(place) {
            self.store_with(place, |this, dst| this.evaluate(value, dst));
            return dst;
        }
        let src = self.value(value);
        self.store(place, src);
        src
    }

    /// Returns a register with the place's value, which may be changed and then stored.
    fn read_for_update(&mut self, place: &mut Place<'a>) -> Reg {
        self.plain_register(*place).unwrap_or_else(|| {
            self.settle_key(place);
            let dst = self.temp();
            self.load_place(dst, *place);
            dst
        })
    }

    /// Applies `++` or `--`. `old` gets the value from before. Returns the register of the new one.
    fn update(&mut self, it: &'a UpdateExpression<'a>, old: Option<Reg>) -> Reg {
        let mut place = self.place(&it.argument, it.span.end);
        let variable = self.read_for_update(&mut place);
        let is_increment = it.operator == UpdateOperator::Increment;
        self.site_of(it.span);
        let Some(old) = old else {
            let opcode = if is_increment { Opcode::Inc } else { Opcode::Dec };
            self.code.emit_as(opcode, op::Inc { dst: variable, src: variable });
            self.store(place, variable);
            return variable;
        };
        let is_last_write = old != variable && self.plain_register(place).is_some();
        let dst = if is_last_write { old } else { self.scratch(old) };
        let opcode = if is_increment { Opcode::PostInc } else { Opcode::PostDec };
        self.code.emit_as(opcode, op::PostInc { dst, variable });
        self.store(place, variable);
        self.copy(old, dst);
        variable
    }

    /// Returns the register that holds the new value.
    pub(super) fn step(&mut self, it: &'a UpdateExpression<'a>) -> Reg {
        self.update(it, None)
    }

    pub(super) fn postfix(&mut self, dst: Reg, it: &'a UpdateExpression<'a>) {
        self.update(it, Some(dst));
    }
}
