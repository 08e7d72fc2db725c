//! Parsing and early errors, by oxc.

mod errors;
pub(crate) mod literal;
pub(crate) mod nesting;
pub(crate) mod trivia;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, Program, Statement};
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::{SourceType, Span};

use crate::{ByteOffset, ByteRange, CompileError, Goal};

pub(crate) fn byte_range(span: Span) -> ByteRange {
    ByteRange { start: ByteOffset(span.start), end: ByteOffset(span.end) }
}

/// Whether a source still has to be searched for early errors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    First,
    Repeat,
}

pub(crate) fn parse<'a>(
    allocator: &'a Allocator,
    text: &str,
    goal: &Goal,
    pass: Pass,
) -> Result<&'a Program<'a>, CompileError> {
    let text = allocator.alloc_str(text);
    let source_type = match goal {
        Goal::Module => SourceType::mjs(),
        Goal::FunctionBody(_) => SourceType::cjs(),
        _ => SourceType::script(),
    };
    let options =
        ParseOptions { parse_regular_expression: pass == Pass::First, ..ParseOptions::default() };
    let mut parsed = Parser::new(allocator, text, source_type).with_options(options).parse();
    errors::report_first(&parsed.diagnostics, text)?;

    if matches!(goal, Goal::DirectEval(site) if site.is_strict()) {
        // A directive is the only way to tell oxc that a script is strict.
        let mut donor = Parser::new(allocator, "'use strict'", source_type).parse().program;
        donor.directives[0].span = Span::empty(0);
        donor.directives[0].expression.span = Span::empty(0);
        parsed.program.directives.extend(donor.directives.pop());
    }
    let program = &*allocator.alloc(parsed.program);
    if pass == Pass::First {
        let checked = SemanticBuilder::new().with_check_syntax_error(true).build(program);
        errors::report_first(&checked.diagnostics, text)?;
        if let Goal::DynamicFunction { body_start } = goal {
            check_dynamic_function(program, *body_start)?;
        }
    }
    Ok(program)
}

/// Refuses parameters or a body that only parse together, such as `/*` and `*/) {`.
fn check_dynamic_function(program: &Program, body_start: ByteOffset) -> Result<(), CompileError> {
    if let [Statement::ExpressionStatement(statement)] = &program.body[..]
        && let Expression::FunctionExpression(function) = statement.expression.without_parentheses()
        && let Some(body) = &function.body
    {
        if body.span.start == body_start.0 {
            return Ok(());
        }
        return Err(CompileError::syntax("Arg string terminates parameters early", body_start.0));
    }
    Err(CompileError::syntax("Unexpected token '}'", body_start.0))
}

/// The value of the last comment of the form `//# name=value`.
pub(crate) fn magic_comment(program: &Program, name: &str) -> Option<Box<str>> {
    program.comments.iter().rev().find_map(|comment| {
        let text = comment.span.source_text(program.source_text).strip_prefix("//")?;
        let text = text.strip_prefix(['#', '@'])?.strip_prefix([' ', '\t'])?;
        let value = text.strip_prefix(name)?.strip_prefix('=')?.trim();
        let is_valid = !value.is_empty() && !value.contains([' ', '\t', '"', '\'']);
        is_valid.then(|| value.into())
    })
}
