//! `await`, `yield` and `yield*`, and iterators that bytecode drives itself.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::*;
use crate::bytecode::{Counter, ResumeMode};

impl<'a> Generator<'a> {
    /// Whether the function hands its result to a promise of its own.
    pub(super) fn settles_promise(&self) -> bool {
        self.info.is_async && !self.info.is_generator
    }

    pub(super) fn await_value(&mut self, dst: Reg, src: Reg) {
        self.code.suspend(op::Await {
            dst,
            src,
            live: self.first_free(),
            resumed: Counter::default(),
        });
    }

    pub(super) fn await_expression(&mut self, dst: Reg, it: &'a AwaitExpression<'a>) {
        let mark = self.claim_resumption_mark(it.span);
        let src = self.value_in(&it.argument, dst);
        self.site_of(it.span);
        self.await_value(dst, src);
        self.place_mark(mark);
    }

    fn yield_value(&mut self, dst: Reg, mode: Reg, src: Reg, raw: Flag) {
        let (live, resumed) = (self.first_free(), Counter::default());
        self.code.suspend(op::Yield { dst, mode, src, raw, live, resumed });
    }

    fn jump_if_mode(&mut self, mode: Reg, wanted: ResumeMode, sense: bool, label: Label) {
        self.jump_if_int(mode, wanted as i32, sense, label);
    }

    fn await_if_async(&mut self, value: Reg) {
        if self.info.is_async {
            self.await_value(value, value);
        }
    }

    pub(super) fn yield_expression(&mut self, dst: Reg, it: &'a YieldExpression<'a>) {
        let mark = self.claim_resumption_mark(it.span);
        let (received, mode) = (self.scratch(dst), self.temp());
        let src = match &it.argument {
            Some(argument) => self.value_in(argument, received),
            None => self.load_temp(Opcode::LoadUndefined),
        };
        match &it.argument {
            Some(iterable) if it.delegate => self.delegate(received, mode, src, iterable.span()),
            _ => {
                self.site_of(it.span);
                self.yield_once(received, mode, src);
            }
        }
        self.copy(dst, received);
        self.place_mark(mark);
    }

    /// <https://tc39.es/ecma262/#sec-yield>
    fn yield_once(&mut self, received: Reg, mode: Reg, mut src: Reg) {
        if self.info.is_async {
            self.await_value(received, src);
            src = received;
        }
        let (resumed, returning) = (self.code.label(), self.code.label());
        self.yield_value(received, mode, src, Flag::No);
        self.jump_if_mode(mode, ResumeMode::Next, true, resumed);
        self.jump_if_mode(mode, ResumeMode::Return, true, returning);
        self.code.stop(op::Throw { src: received });
        self.code.bind(returning);
        self.await_if_async(received);
        self.return_value(Some(received));
        self.code.bind(resumed);
    }

    /// <https://tc39.es/ecma262/#sec-generator-function-definitions-runtime-semantics-evaluation>
    fn delegate(&mut self, received: Reg, mode: Reg, src: Reg, subject: Span) {
        let is_async = self.info.is_async;
        let (iterator, method) = (self.temps(loops::ITERATOR_REGISTERS), self.temp());
        let [call, finished, done] = [(); 3].map(|()| self.code.label());
        self.site_of(subject);
        self.emit(op::GetIterator { iterator, src, is_async: flag(is_async) });
        self.emit(op::LoadUndefined { dst: received });
        self.emit(op::LoadInt { dst: mode, value: ResumeMode::Next as i32 });

        let head = self.code.loop_head(None);
        self.copy(method, above(iterator, 1));
        self.jump_if_mode(mode, ResumeMode::Next, true, call);
        self.find_abrupt_method(method, iterator, received, mode, call);
        self.code.bind(call);
        self.call_registers(received, method, Some(iterator), &[received]);
        self.branch_on_result(received, is_async, finished);
        if is_async {
            self.get_named(received, received, "value");
        }
        self.yield_value(received, mode, received, flag(!is_async));
        self.code.jump(head);

        self.code.bind(finished);
        self.get_named(received, received, "value");
        self.jump_if_mode(mode, ResumeMode::Return, false, done);
        self.return_value(Some(received));
        self.code.bind(done);
    }

    /// Jumps to `found` with the iterator's `return` or `throw`, or does without it and leaves.
    fn find_abrupt_method(
        &mut self,
        method: Reg,
        iterator: Reg,
        received: Reg,
        mode: Reg,
        found: Label,
    ) {
        let throwing = self.code.label();
        self.jump_if_mode(mode, ResumeMode::Throw, true, throwing);
        let awaiting = self.guard(|this| this.await_if_async(received));
        self.get_named(method, iterator, "return");
        self.jump_if(Opcode::JumpIfNotNullish, method, found);
        self.await_if_async(received);
        self.return_value(Some(received));
        if self.info.is_async {
            self.code.catch(awaiting, received);
            self.emit(op::LoadInt { dst: mode, value: ResumeMode::Throw as i32 });
        }

        self.code.bind(throwing);
        self.get_named(method, iterator, "throw");
        self.jump_if(Opcode::JumpIfNotNullish, method, found);
        self.call_return(iterator);
        self.throw_error(ErrorType::Type, "The iterator does not provide a 'throw' method");
    }

    /// Jumps to `finished` if the iterator result in `result` is done.
    pub(super) fn branch_on_result(&mut self, result: Reg, is_async: bool, finished: Label) {
        if is_async {
            self.await_value(result, result);
        }
        self.emit(op::CheckIteratorResult { src: result });
        self.with_temps(|this| {
            let done = this.temp();
            this.get_named(done, result, "done");
            this.jump_if(Opcode::JumpIfTrue, done, finished);
        });
    }

    /// <https://tc39.es/ecma262/#sec-asynciteratorclose>
    pub(super) fn close_explicit_iterator(&mut self, iterator: Reg, is_quiet: bool) {
        let guarded = self.guard(|this| this.call_return(iterator));
        if is_quiet {
            let done = self.code.label();
            self.code.jump(done);
            let ignored = self.with_temps(Self::temp);
            self.code.catch(guarded, ignored);
            self.code.bind(done);
        }
    }

    fn call_return(&mut self, iterator: Reg) {
        let method = self.temp();
        self.get_named(method, iterator, "return");
        self.unless(Opcode::JumpIfNullish, method, |this| {
            this.call_registers(method, method, Some(iterator), &[]);
            this.await_if_async(method);
            this.emit(op::CheckIteratorResult { src: method });
        });
    }
}
