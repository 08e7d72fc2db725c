//! Where the probes go, and what they count.

mod support;

use std::fmt::Write;

use expect_test::{Expect, expect};
use isocov_compiler::bytecode::Opcode;
use isocov_compiler::{ByteRange, Goal, Unit};
use support::compile_all;

fn parse(source: &str) -> Unit {
    Unit::parse(source.to_owned().into(), Goal::Script).unwrap()
}

/// Checks the first function after `calls` calls, in which its edges were taken `edges` times.
fn check(source: &str, calls: u64, edges: &[u64], expected: Expect) {
    let unit = parse(source);
    let bytecode = compile_all(&unit).unwrap().remove(1);
    let has_counter = |opcode: Opcode| opcode.operands().iter().any(|it| it.name == "edge");
    let with_counters = bytecode.instructions().filter(|(_, opcode)| has_counter(*opcode));
    let counters: Vec<_> =
        with_counters.map(|(pc, opcode)| (pc + opcode.size() - 8) as u32).collect();
    assert_eq!(counters.len(), edges.len(), "{bytecode}");
    let counts = bytecode.flow.solve(calls, &[], |at| edges[counters.binary_search(&at).unwrap()]);

    let text = |range: ByteRange| unit.script().source.slice(range);
    let (map, mut out) = (&bytecode.counters, String::new());
    for block in &map.blocks {
        let count = counts[block.probe.0 as usize];
        match block.end {
            Some(end) => {
                writeln!(out, "{count} span `{}`", text(ByteRange { start: block.start, end }))
            }
            None => writeln!(out, "{count} mark {}", block.start.0),
        }
        .unwrap();
    }
    for it in &map.statements {
        writeln!(out, "{} statement `{}`", counts[it.probe.0 as usize], text(it.range)).unwrap();
    }
    for it in &map.branches {
        let arms: Vec<_> = it.arms.iter().map(|arm| counts[arm.probe.0 as usize]).collect();
        writeln!(out, "{arms:?} {:?} `{}`", it.kind, text(it.range)).unwrap();
    }
    expected.assert_eq(&out);
}

#[test]
fn statements_after_an_early_return_count_truly() {
    check(
        "function g(n){if(n){return 1}x=n?2:3;return 4}",
        3,
        &[2, 2],
        expect![[r#"
        1 span `{return 1}`
        2 mark 29
        0 span `?2`
        2 span `:3`
        3 statement `if(n){return 1}`
        1 statement `return 1`
        2 statement `x=n?2:3;`
        2 statement `return 4`
        [1, 2] If `if(n){return 1}`
        [0, 2] Conditional `n?2:3`
    "#]],
    );
}

#[test]
fn a_jump_that_became_a_branch_keeps_its_probes() {
    check(
        "function f(a){while(a){if(a.b)continue;a.c()}a()}",
        1,
        &[2, 5],
        expect![[r#"
        5 span `{if(a.b)continue;a.c()}`
        2 span `continue;`
        3 mark 39
        1 mark 45
        1 statement `while(a){if(a.b)continue;a.c()}`
        5 statement `if(a.b)continue;`
        2 statement `continue;`
        3 statement `a.c()`
        1 statement `a()`
        [2, 3] If `if(a.b)continue;`
    "#]],
    );
}

#[test]
fn nested_logical_expressions_are_one_branch() {
    check(
        "function f(a,b=(1)){return a&&(b||a)}",
        5,
        &[4, 2, 1],
        expect![[r#"
        3 span `&&(b||a)`
        2 span `||a`
        5 statement `return a&&(b||a)`
        [1] DefaultValue `b=(1)`
        [5, 3, 2] Logical `a&&(b||a)`
    "#]],
    );
}

#[test]
fn skipped_code_has_statements_but_no_blocks() {
    check(
        "function f(a){if(0){a?1:2}return;if(a)a()}",
        1,
        &[],
        expect![[r#"
        0 span `{a?1:2}`
        1 mark 26
        0 mark 33
        1 statement `if(0){a?1:2}`
        0 statement `a?1:2`
        1 statement `return;`
        0 statement `if(a)a()`
        0 statement `a()`
        [0, 1] If `if(0){a?1:2}`
        [0, 0] Conditional `a?1:2`
        [0, 0] If `if(a)a()`
    "#]],
    );
}

#[test]
fn skipped_function_expressions_are_unknown() {
    let unit = parse("function f() { return () => 1; (() => 2); function g() {} }");
    let children = compile_all(&unit).unwrap()[1].counters.children.clone();
    let texts =
        children.iter().map(|id| unit.script().source.slice(unit.script().function(*id).text));
    assert_eq!(texts.collect::<Vec<_>>(), ["() => 1", "function g() {}"]);
}

#[test]
fn functions_have_the_names_and_ranges_of_v8() {
    let unit = parse(
        "P.prototype.x = function () {}; var o = { [k]() {}, get 5() {} }, w = [() => 1];
         function Q() { this.m = () => 2; f(() => 3); } !function () {}, function () {};
         class C { a = 1; static async *#m() {} b; static {} constructor() {} }",
    );
    let mut out = String::new();
    for it in &unit.script().functions[1..] {
        let (name, text) = (it.display_name(), unit.script().source.slice(it.range));
        writeln!(out, "'{name}' `{text}`{}", if it.is_eager { " eager" } else { "" }).unwrap();
    }
    expect![[r#"
        'P.x' `function () {}`
        'o' `[k]() {}`
        'get 5' `get 5() {}`
        'w' `() => 1`
        'Q' `function Q() { this.m = () => 2; f(() => 3); }`
        'Q.m' `() => 2`
        '' `() => 3`
        '' `function () {}` eager
        '' `function () {}` eager
        'C' `constructor() {}`
        '<instance_members_initializer>' `a = 1; static async *#m() {} b` eager
        '<static_initializer>' `static {}` eager
        '#m' `async *#m() {}`
    "#]]
    .assert_eq(&out);
}
