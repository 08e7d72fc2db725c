//! Builds the `CounterMap`. Code generation reports each construct here as it passes it.
//!
//! V8 has no counters in code that it skips, which is the code that the emitter cannot reach. A
//! construct that starts in reachable code has all of its own, even those that must stay zero.

use std::cmp::Reverse;

use oxc_ast::ast::*;
use oxc_span::GetSpan;
use rustc_hash::FxHashSet;

use super::Generator;
use super::statements::unlabelled;
use crate::syntax::byte_range;
use crate::{Arm, Block, Branch, BranchKind, ByteOffset, CounterMap, FunctionId};

#[derive(Default)]
pub(super) struct Coverage {
    map: CounterMap,
    claimed_marks: FxHashSet<u32>,
    /// The branch that the next logical expression continues, as an operand of another.
    enclosing_logical: Option<Choice>,
}

/// A construct that V8 may have counters for.
#[derive(Clone, Copy)]
pub(super) struct Construct {
    is_generated: bool,
}

/// A construct that is also one of Istanbul's branches.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    construct: Construct,
    branch: usize,
}

/// A position that has been claimed for a mark, unless the mark is dropped.
#[must_use]
pub(super) struct Mark(Option<u32>);

impl Coverage {
    pub fn finish(mut self) -> CounterMap {
        let map = &mut self.map;
        map.blocks.sort_by_key(|it| (it.start, Reverse(it.end)));
        map.statements.sort_by_key(|it| (it.range.start, Reverse(it.range.end)));
        map.branches.sort_by_key(|it| (it.range.start, Reverse(it.range.end)));
        map.children.sort_unstable();
        self.map
    }
}

/// Whether V8's parser leaves nothing in the statement's place.
pub(super) fn is_blank(statement: &Statement) -> bool {
    match statement {
        Statement::ExportDeclaration(it) => {
            matches!(it.declaration, Declaration::FunctionDeclaration(_))
        }
        Statement::ExportDefaultDeclaration(it) => {
            matches!(it.declaration, ExportDefaultDeclarationKind::FunctionDeclaration(_))
        }
        Statement::EmptyStatement(_) | Statement::FunctionDeclaration(_) => true,
        _ => statement.is_module_declaration(),
    }
}

/// Whether V8 wraps the statement in a block, which keeps its mark even if it comes last.
fn is_wrapped(statement: &Statement) -> bool {
    let is_lexical = |left: &ForStatementLeft| left.is_lexical_declaration();
    match unlabelled(statement) {
        Statement::ForStatement(it) => {
            it.init.as_ref().is_some_and(|it| it.is_lexical_declaration())
        }
        Statement::ForInStatement(it) => is_lexical(&it.left),
        Statement::ForOfStatement(it) => is_lexical(&it.left),
        Statement::SwitchStatement(it) => {
            it.cases.iter().flat_map(|case| &case.consequent).any(|it| match it {
                Statement::VariableDeclaration(it) => !it.kind.is_var(),
                _ => it.is_declaration(),
            })
        }
        Statement::TryStatement(_) => matches!(statement, Statement::LabeledStatement(_)),
        _ => false,
    }
}

fn mark_position(statement: &Statement) -> Option<u32> {
    use Statement::*;
    match unlabelled(statement) {
        DoWhileStatement(it) => Some(it.body.span().end),
        BlockStatement(_) | IfStatement(_) | WhileStatement(_) | ForStatement(_)
        | ForInStatement(_) | ForOfStatement(_) | SwitchStatement(_) | TryStatement(_)
        | ReturnStatement(_) | ThrowStatement(_) | BreakStatement(_) | ContinueStatement(_) => {
            Some(statement.span().end)
        }
        _ => None,
    }
}

impl Generator<'_> {
    pub(super) fn cover_construct(&self) -> Construct {
        Construct { is_generated: self.code.is_reachable() }
    }

    fn add_block(&mut self, start: u32, end: Option<u32>) {
        let probe = self.code.probe();
        let block = Block { start: ByteOffset(start), end: end.map(ByteOffset), probe };
        self.coverage.map.blocks.push(block);
    }

    /// Counts V8's span from here.
    pub(super) fn cover_span(&mut self, construct: Construct, span: Span) {
        if construct.is_generated {
            self.add_block(span.start, Some(span.end));
        }
    }

    /// Counts the span from the token after `previous_end`, such as an operator, to `end`.
    pub(super) fn cover_from_token(&mut self, construct: Construct, previous_end: u32, end: u32) {
        self.cover_span(construct, Span::new(self.token_after(previous_end), end));
    }

    /// Must precede the construct's children: of two marks in one place, the outer one wins.
    pub(super) fn claim_mark(&mut self, position: u32) -> Mark {
        let is_kept = self.code.is_reachable() && self.coverage.claimed_marks.insert(position);
        Mark(is_kept.then_some(position))
    }

    /// The mark of a `yield` or `await` takes in a semicolon.
    pub(super) fn claim_resumption_mark(&mut self, expression: Span) -> Mark {
        let next = self.token_after(expression.end);
        let is_semicolon = self.script.source.as_str().as_bytes().get(next as usize) == Some(&b';');
        self.claim_mark(if is_semicolon { next + 1 } else { expression.end })
    }

    pub(super) fn place_mark(&mut self, mark: Mark) {
        if let Mark(Some(position)) = mark {
            self.add_block(position, None);
        }
    }

    /// Counts the start of a statement. Its mark is to be placed after it.
    pub(super) fn cover_statement(&mut self, statement: &Statement, is_last: bool) -> Mark {
        use Statement::{BlockStatement, EmptyStatement};
        if !(statement.is_declaration()
            || statement.is_module_declaration()
            || matches!(statement, BlockStatement(_) | EmptyStatement(_)))
        {
            self.add_statement(statement.span());
        }
        let Some(position) = mark_position(statement) else { return Mark(None) };
        let mark = self.claim_mark(position);
        if is_last && !is_wrapped(statement) { Mark(None) } else { mark }
    }

    /// Counts an initializer or the body of an arrow, which are statements to Istanbul.
    pub(super) fn cover_as_statement(&mut self, expression: &Expression) {
        self.add_statement(expression.without_parentheses().span());
    }

    fn add_statement(&mut self, span: Span) {
        let statement = crate::Statement { range: byte_range(span), probe: self.code.probe() };
        self.coverage.map.statements.push(statement);
    }

    pub(super) fn cover_choice(&mut self, kind: BranchKind, span: Span) -> Choice {
        let branches = &mut self.coverage.map.branches;
        branches.push(Branch { kind, range: byte_range(span), arms: Vec::new() });
        Choice { branch: branches.len() - 1, construct: self.cover_construct() }
    }

    fn add_arm(&mut self, choice: Choice, span: Option<Span>) {
        let arm = Arm { range: span.map(byte_range), probe: self.code.probe() };
        self.coverage.map.branches[choice.branch].arms.push(arm);
    }

    pub(super) fn cover_then(&mut self, choice: Choice, it: &IfStatement) {
        self.add_arm(choice, Some(it.span));
        self.cover_span(choice.construct, it.consequent.span());
    }

    pub(super) fn cover_else(&mut self, choice: Choice, it: &IfStatement) {
        let alternate = it.alternate.as_ref().map(GetSpan::span);
        self.add_arm(choice, alternate);
        if let Some(alternate) = alternate {
            self.cover_span(choice.construct, Span::new(it.consequent.span().end, alternate.end));
        }
    }

    pub(super) fn cover_case(&mut self, choice: Choice, case: &SwitchCase) {
        self.add_arm(choice, Some(case.span));
        self.cover_span(choice.construct, case.span);
    }

    /// Counts an arm of `?:`. `previous` is the expression before the `?` or the `:`.
    pub(super) fn cover_arm(&mut self, choice: Choice, previous: &Expression, arm: &Expression) {
        self.add_arm(choice, Some(arm.without_parentheses().span()));
        self.cover_from_token(choice.construct, previous.span().end, arm.span().end);
    }

    pub(super) fn cover_default(&mut self, whole: Span, default: &Expression) {
        let choice = self.cover_choice(BranchKind::DefaultValue, whole);
        self.add_arm(choice, Some(default.without_parentheses().span()));
    }

    /// Counts the left operand. To Istanbul, nested logical expressions are one branch.
    pub(super) fn cover_logical(&mut self, it: &LogicalExpression) -> Choice {
        let choice = match self.coverage.enclosing_logical.take() {
            Some(enclosing) => Choice { construct: self.cover_construct(), ..enclosing },
            None => self.cover_choice(BranchKind::Logical, it.span),
        };
        self.add_operand(choice, &it.left);
        choice
    }

    pub(super) fn cover_right_operand(&mut self, choice: Choice, it: &LogicalExpression) {
        self.cover_from_token(choice.construct, it.left.span().end, it.span.end);
        self.add_operand(choice, &it.right);
    }

    fn add_operand(&mut self, choice: Choice, operand: &Expression) {
        match operand.without_parentheses() {
            Expression::LogicalExpression(_) => self.coverage.enclosing_logical = Some(choice),
            leaf => self.add_arm(choice, Some(leaf.span())),
        }
    }

    pub(super) fn cover_child(&mut self, function: FunctionId) {
        if self.code.is_reachable() && !self.script.function(function).is_synthetic {
            self.coverage.map.children.push(function);
        }
    }
}
