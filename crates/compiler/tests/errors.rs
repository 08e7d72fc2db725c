//! Sources that are wrong, deep or large.

mod support;

use isocov_compiler::{ByteOffset, CompileError, CompileErrorKind, Goal, Unit};

fn compile(source: String, goal: Goal) -> Result<(), CompileError> {
    let unit = Unit::parse(source.into(), goal).map_err(|rejected| rejected.error)?;
    support::compile_all(&unit).map(drop)
}

fn message(source: &str, goal: Goal) -> String {
    let error = compile(source.into(), goal).unwrap_err();
    assert_eq!(error.kind, CompileErrorKind::Syntax);
    error.message
}

#[test]
fn syntax_errors_use_the_words_of_v8() {
    for (source, expected) in [
        ("f(1 +)", "Unexpected token ')'"),
        ("function f() {", "Unexpected end of input"),
        ("a b", "Unexpected identifier 'b'"),
        ("var 1", "Unexpected number"),
        ("'open", "Invalid or unexpected token"),
        ("let x; var x", "Identifier 'x' has already been declared"),
        ("1 = 2", "Invalid left-hand side in assignment"),
        ("return", "Illegal return statement"),
        ("import 'a'", "Cannot use import statement outside a module"),
        ("new.target", "new.target expression is not allowed here"),
        ("({ m() { super() } })", "'super' keyword unexpected here"),
        ("a.#b", "Private field '#b' must be declared in an enclosing class"),
        ("class A { #a; m({ #a: a }) {} }", "Unexpected identifier '#a'"),
        ("({ get a(...b) {} })", "An accessor cannot have a rest parameter"),
        ("@d class A {}", "Decorators are not supported"),
    ] {
        assert_eq!(message(source, Goal::Script), expected, "{source}");
    }
}

#[test]
fn typescript_and_jsx_are_refused() {
    for source in [
        "let a: number",
        "a!",
        "a as b",
        "a satisfies b",
        "enum E {}",
        "interface I {}",
        "type T = 1",
        "declare const a = 1",
        "namespace N {}",
        "function f<T>() {}",
        "function f(a?) {}",
        "function f();",
        "abstract class A {}",
        "class A implements B {}",
        "class A { private a }",
        "class A { m(); }",
        "class A { constructor(private a) {} }",
        "import type { A } from 'a'",
        "import a = b.c",
        "export = 1",
        "export default interface I {}",
        "<a/>",
    ] {
        assert!(compile(source.into(), Goal::Module).is_err(), "{source}");
    }
}

#[test]
fn a_function_body_cannot_redeclare_its_parameters() {
    let goal = Goal::FunctionBody(&["require"]);
    assert_eq!(
        message("const require = 1", goal),
        "Identifier 'require' has already been declared"
    );
}

#[test]
fn the_parts_of_a_dynamic_function_must_parse_alone() {
    let goal = Goal::DynamicFunction { body_start: ByteOffset(25) };
    let source = "(function anonymous(/*\n) {\n*/) {\n})";
    assert_eq!(message(source, goal), "Arg string terminates parameters early");
}

/// What opens a level, what lies innermost, and what closes a level.
const NESTINGS: &[(&str, &str, &str)] = &[
    ("(", "a", ")"),
    ("[", "a", "]"),
    ("{", "a", "}"),
    ("!", "a", ""),
    ("a=", "a", ""),
    ("a=>", "a", ""),
    ("a(", "a", ")"),
    ("`${", "a", "}`"),
    ("[{a:", "a", "}]"),
    ("new ", "a", ""),
    ("a?a:", "a", ""),
    ("if(a)a,a;else ", "a", ""),
    ("function a(){", "", "}"),
    ("(class{a=", "a", "})"),
    ("", "a", ".a()"),
];

fn nest((open, middle, close): (&str, &str, &str), depth: usize) -> String {
    open.repeat(depth) + middle + &close.repeat(depth)
}

#[test]
fn excessive_nesting_is_a_limit() {
    for &nesting in NESTINGS {
        let error = compile(nest(nesting, 500_000), Goal::Script).unwrap_err();
        assert_eq!(error.kind, CompileErrorKind::Limit, "{nesting:?}");
    }
}

#[test]
fn deep_nesting_never_overflows_the_stack() {
    for &nesting in NESTINGS {
        if let Err(error) = compile(nest(nesting, 12_000), Goal::Script) {
            assert_eq!(error.kind, CompileErrorKind::Limit, "{nesting:?}");
        }
        // Without closers, a source reaches the greatest depth for its length.
        let unclosed = nesting.0.repeat(12_000) + "@";
        assert!(compile(unclosed, Goal::Script).is_err());
    }
    for source in [nest(("(", "", ")"), 12_000), nest(("[", "", "]"), 12_000)] {
        compile(format!("/{source}/v"), Goal::Script).unwrap();
    }
}

#[test]
fn long_chains_and_lists_compile() {
    let numbered = |item: fn(usize) -> String| (0..70_000).map(item).collect::<String>();
    for source in [
        "a+".repeat(50_000) + "a",
        "{}".repeat(500_000),
        "a||".repeat(50_000) + "a",
        "a".to_owned() + &".b()".repeat(50_000),
        "if(a)b;else ".repeat(50_000) + "c",
        format!("[{}]", "1,".repeat(500_000)),
        format!("f({})", "1,".repeat(70_000)),
        format!("`{}`", "${a}".repeat(70_000)),
        format!("({{{}}})", numbered(|n| format!("p{n}:1,"))),
        format!("switch(a){{{}}}", numbered(|n| format!("case {n}:"))),
        format!("function f(){{{}}}", numbered(|n| format!("let v{n}=1;"))),
    ] {
        compile(source, Goal::Script).unwrap();
    }
}
