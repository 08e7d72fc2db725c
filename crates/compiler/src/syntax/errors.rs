//! oxc's diagnostics in V8's words.

use oxc_diagnostics::{Diagnostics, OxcDiagnostic};
use oxc_syntax::identifier::is_identifier_part;
use oxc_syntax::keyword::is_reserved_keyword;

use super::trivia;
use crate::{ByteOffset, CompileError, CompileErrorKind};

/// Errors that depend on the code around a direct eval. Scope analysis finds them instead.
const CONTEXTUAL: &[&str] = &[
    "Unexpected new.target expression",
    "'super' can only be referenced",
    "Super calls are not permitted",
    "Private identifier '#",
    "Private field '#",
];

/// The start of oxc's message, and V8's message.
const WORDING: &[(&str, &str)] = &[
    ("Unterminated string", "Invalid or unexpected token"),
    ("Unterminated multiline comment", "Invalid or unexpected token"),
    ("Invalid Character", "Invalid or unexpected token"),
    ("Invalid characters after number", "Invalid or unexpected token"),
    ("Unterminated regular expression", "Invalid regular expression: missing /"),
    ("Cannot assign to this expression", "Invalid left-hand side in assignment"),
    ("A 'return' statement can only", "Illegal return statement"),
    ("Missing initializer in const", "Missing initializer in const declaration"),
    ("Cannot use import statement", "Cannot use import statement outside a module"),
    ("Cannot use export statement", "Unexpected token 'export'"),
    ("Unexpected import.meta", "Cannot use 'import.meta' outside a module"),
    ("'with' statements", "Strict mode code may not include a with statement"),
    ("Cannot assign to '", "Unexpected eval or arguments in strict mode"),
    ("Multiple constructor", "A class may only have one constructor"),
    (
        "`await` is only allowed",
        "await is only valid in async functions and the top level bodies of modules",
    ),
];

const PUNCTUATORS: &[&str] = &[
    ">>>=", "...", "===", "!==", "**=", "<<=", ">>=", ">>>", "&&=", "||=", "??=", "=>", "==", "!=",
    "<=", ">=", "&&", "||", "??", "?.", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
    "<<", ">>", "**",
];

impl CompileError {
    pub(crate) fn syntax(message: impl Into<String>, position: u32) -> Self {
        let position = ByteOffset(position);
        CompileError { kind: CompileErrorKind::Syntax, message: message.into(), position }
    }

    pub(crate) fn limit(message: &str, position: u32) -> Self {
        CompileError { kind: CompileErrorKind::Limit, ..Self::syntax(message, position) }
    }

    pub(crate) fn redeclaration(name: &str, position: u32) -> Self {
        Self::syntax(format!("Identifier '{name}' has already been declared"), position)
    }
}

pub(super) fn report_first(diagnostics: &Diagnostics, text: &str) -> Result<(), CompileError> {
    let mut errors = diagnostics.errors();
    let first = errors.find(|it| !CONTEXTUAL.iter().any(|start| it.message.starts_with(start)));
    first.map_or(Ok(()), |diagnostic| Err(translate(diagnostic, text)))
}

fn translate(diagnostic: &OxcDiagnostic, text: &str) -> CompileError {
    let message = &*diagnostic.message;
    // Of two labels, the earlier one is the opening bracket or the first declaration.
    let position = diagnostic.labels.iter().map(|label| label.offset()).max().unwrap_or(0);
    let position = text.floor_char_boundary(position as usize) as u32;
    if let Some((_, wording)) = WORDING.iter().find(|(start, _)| message.starts_with(start)) {
        return CompileError::syntax(*wording, position);
    }
    if message.starts_with("Expected `")
        || message.starts_with("Expected a semicolon")
        || matches!(message, "Unexpected token" | "Unexpected end of file")
    {
        let position = trivia::skip(text, position);
        return CompileError::syntax(unexpected(&text[position as usize..]), position);
    }
    CompileError::syntax(message.replace('`', "'"), position)
}

/// Describes the token that `rest` starts with.
fn unexpected(rest: &str) -> String {
    let Some(first) = rest.chars().next() else { return "Unexpected end of input".into() };
    let word = &rest[..rest.find(|it| !is_identifier_part(it)).unwrap_or(rest.len())];
    match first {
        '0'..='9' => "Unexpected number".into(),
        '"' | '\'' => "Unexpected string".into(),
        '`' => "Unexpected template string".into(),
        _ if is_reserved_keyword(word) => format!("Unexpected token '{word}'"),
        _ if !word.is_empty() => format!("Unexpected identifier '{word}'"),
        _ => match PUNCTUATORS.iter().find(|it| rest.starts_with(**it)) {
            Some(punctuator) => format!("Unexpected token '{punctuator}'"),
            None => format!("Unexpected token '{first}'"),
        },
    }
}
