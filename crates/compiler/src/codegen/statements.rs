//! Statement lists, and the statements that are neither loops nor declarations.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::conditions::When;
use super::control::Jump;
use super::coverage::is_blank;
use super::fold::Known;
use super::*;
use crate::BranchKind;
use crate::bytecode::CaseLabel;
use crate::scope::{function_of, scope_of};
use crate::syntax::nesting::recurse;

/// Fewer literal labels than this are compared one by one.
const MIN_TABLE_CASES: usize = 3;

pub(super) fn unlabelled<'s, 'a>(mut statement: &'s Statement<'a>) -> &'s Statement<'a> {
    while let Statement::LabeledStatement(it) = statement {
        statement = &it.body;
    }
    statement
}

impl<'a> Generator<'a> {
    pub(super) fn block(&mut self, it: &'a BlockStatement<'a>) {
        self.in_scope(scope_of(&it.scope_id), |this| this.body(&it.body));
    }

    /// Emits all the statements of the current scope.
    pub(super) fn body(&mut self, statements: &'a [Statement<'a>]) {
        self.hoist_functions(statements);
        self.statements(statements);
    }

    pub(super) fn statements(&mut self, statements: &'a [Statement<'a>]) {
        let last = statements.iter().rposition(|it| !is_blank(it));
        let declarations = statements.iter().filter_map(|statement| match statement {
            Statement::VariableDeclaration(it) => Some(&**it),
            _ => None,
        });
        self.with_resources(declarations, |this| {
            for (index, statement) in statements.iter().enumerate() {
                this.listed_statement(statement, Some(index) == last);
            }
        });
    }

    pub(super) fn statement(&mut self, statement: &'a Statement<'a>) {
        self.listed_statement(statement, false);
    }

    fn listed_statement(&mut self, statement: &'a Statement<'a>, is_last: bool) {
        let mark = self.cover_statement(statement, is_last);
        self.site_of(statement.span());
        recurse(|| self.with_temps(|this| this.dispatch(statement)));
        self.place_mark(mark);
    }

    fn dispatch(&mut self, statement: &'a Statement<'a>) {
        match statement {
            Statement::ExpressionStatement(it) => match self.completion {
                Some(completion) => self.evaluate(&it.expression, completion),
                None => self.effect(&it.expression),
            },
            Statement::BlockStatement(it) => self.block(it),
            Statement::IfStatement(it) => self.if_statement(it),
            Statement::SwitchStatement(it) => self.switch(it),
            Statement::TryStatement(it) => self.try_statement(it),
            Statement::WithStatement(it) => self.with(it),
            Statement::LabeledStatement(it) => self.labelled(it),
            Statement::WhileStatement(it) => self.while_loop(it),
            Statement::DoWhileStatement(it) => self.do_while_loop(it),
            Statement::ForStatement(it) => self.for_loop(it),
            Statement::ForInStatement(it) => self.for_in_loop(it),
            Statement::ForOfStatement(it) => self.for_of_loop(it),
            Statement::BreakStatement(it) => self.jump_statement(Jump::Break, it.label.as_ref()),
            Statement::ContinueStatement(it) => {
                self.jump_statement(Jump::Continue, it.label.as_ref())
            }
            Statement::ReturnStatement(it) => match &it.argument {
                Some(value) => self.return_expression(value),
                None => self.return_value(None),
            },
            Statement::ThrowStatement(it) => {
                let src = self.value(&it.argument);
                self.site(it.span.start, it.argument.span());
                self.code.stop(op::Throw { src });
            }
            Statement::DebuggerStatement(_) => self.emit(op::Debugger {}),
            Statement::ExportDeclaration(it) => self.declaration(&it.declaration),
            Statement::ExportDefaultDeclaration(it) => self.default_export(&it.declaration),
            _ if let Some(it) = statement.as_declaration() => self.declaration(it),
            _ => {}
        }
    }

    /// Gives a statement the value `undefined`, for when its parts give it none.
    pub(super) fn reset_completion(&mut self) {
        if let Some(dst) = self.completion {
            self.emit(op::LoadUndefined { dst });
        }
    }

    fn labelled(&mut self, it: &'a LabeledStatement<'a>) {
        let name = it.label.name.as_str();
        if it.body.is_iteration_statement() || matches!(it.body, Statement::LabeledStatement(_)) {
            self.loop_labels.push(name);
        } else {
            self.loop_labels.clear();
        }
        self.breakable(vec![name], |this, _| this.statement(&it.body));
    }

    fn if_statement(&mut self, it: &'a IfStatement<'a>) {
        let choice = self.cover_choice(BranchKind::If, it.span);
        let (otherwise, done) = (self.code.label(), self.code.label());
        self.reset_completion();
        self.jump_when(&it.test, false, otherwise);
        self.cover_then(choice, it);
        self.if_arm(&it.consequent);
        self.code.jump(done);
        self.code.bind(otherwise);
        self.cover_else(choice, it);
        if let Some(alternate) = &it.alternate {
            self.if_arm(alternate);
        }
        self.code.bind(done);
    }

    fn if_arm(&mut self, arm: &'a Statement<'a>) {
        let Statement::FunctionDeclaration(it) = arm else { return self.statement(arm) };
        let function = &self.analysis.functions[function_of(&it.node_id).0 as usize];
        let block = self.tree[function.scope].parent.expect("the function has a block around it");
        self.in_scope(block, |this| this.body(std::slice::from_ref(arm)));
    }

    fn with(&mut self, it: &'a WithStatement<'a>) {
        let (src, dst) = (self.value(&it.object), self.temp());
        self.site_of(it.span);
        self.emit(op::ToObject { dst, src });
        self.reset_completion();
        self.in_scope(scope_of(&it.scope_id), |this| {
            this.initialize_hidden(Name::OBJECT, dst);
            this.statement(&it.body);
        });
    }

    fn switch(&mut self, it: &'a SwitchStatement<'a>) {
        let choice = self.cover_choice(BranchKind::Switch, it.span);
        let mut subject = self.value(&it.discriminant);
        for test in it.cases.iter().filter_map(|case| case.test.as_ref()) {
            subject = self.stable(subject, test.span());
        }
        self.reset_completion();
        self.in_scope(scope_of(&it.scope_id), |this| {
            it.cases.iter().for_each(|case| this.hoist_functions(&case.consequent));
            this.breakable(Vec::new(), |this, done| {
                let cases: Vec<_> = it.cases.iter().map(|case| (case, this.code.label())).collect();
                let tests =
                    cases.iter().filter_map(|(case, label)| Some((case.test.as_ref()?, *label)));
                this.select(subject, &tests.collect::<Vec<_>>());
                let default = cases.iter().find(|(case, _)| case.is_default_case());
                this.code.jump(default.map_or(done, |(_, label)| *label));
                for (case, label) in cases {
                    this.code.bind(label);
                    this.cover_case(choice, case);
                    this.statements(&case.consequent);
                }
            });
        });
    }

    fn table_label(&mut self, test: &'a Expression<'a>) -> Option<CaseLabel> {
        match self.fold(test)? {
            Known::String(text) => Some(CaseLabel::String(self.string_constant(text))),
            known => known.as_int().map(CaseLabel::Int),
        }
    }

    /// Jumps to the label of the first test that strictly equals `src`, or else falls through.
    fn select(&mut self, src: Reg, mut tests: &[(&'a Expression<'a>, Label)]) {
        while let Some(&(test, label)) = tests.first() {
            let candidates = tests.iter().take(u16::MAX.into());
            let table: Vec<_> = candidates.map_while(|(test, _)| self.table_label(test)).collect();
            if table.len() < MIN_TABLE_CASES {
                let (operator, when) =
                    (BinaryOperator::StrictEquality, When { sense: true, label });
                self.with_temps(|this| this.compare(src, operator, test, test.span().start, when));
                tests = &tests[1..];
                continue;
            }
            let (in_table, others) = tests.split_at(table.len());
            let labels = linked(self.constants.add(Constant::Switch(table.into())));
            self.emit(op::Switch { src, cases: in_table.len() as u16, labels });
            in_table
                .iter()
                .for_each(|(_, label)| self.code.branch(*label, |edge| op::Case { edge }));
            tests = others;
        }
    }
}
