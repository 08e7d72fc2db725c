//! The code that common constructs compile to.

mod support;

use expect_test::{Expect, expect};
use isocov_compiler::bytecode::Constant;
use isocov_compiler::{Goal, Source, Text, Unit};
use support::compile_all;

fn parse(source: &str, goal: Goal) -> Unit {
    Unit::parse(source.to_owned().into(), goal).unwrap()
}

/// Checks the first function of a script.
fn check(source: &str, expected: Expect) {
    expected.assert_eq(&compile_all(&parse(source, Goal::Script)).unwrap()[1].to_string());
}

#[test]
fn a_counted_loop_tests_at_the_bottom() {
    check(
        "function f(a) { let s = 0; for (let i = 0; i < a.length; i++) { if (a[i] === 0) break; s += a[i]; } return s; }",
        expect![[r#"
            0    LoadInt r4 value=0
            8    LoadInt r5 value=0
            16   Jump -> 72
            22   GetKeyed r6 r3 r5
            30   JumpIfStrictEqInt r6 right=0 -> 114
            50   GetKeyed r6 r3 r5
            58   Add r4 r4 r6
            66   Inc r5 r5
            72   GetLength r6 r3 "length"
            96   JumpIfLt r5 r6 -> 22
            114  Return r4
        "#]],
    );
}

#[test]
fn conditions_are_jumps() {
    check(
        "function f(a, b) { if (!(a == null || typeof b === 'string') && (a & 1 << 3) !== 0) b(a); return 0 < a ? a : void 0; }",
        expect![[r#"
            0    JumpIfNullish r3 -> 64
            16   JumpIfTypeOf r4 name=4 -> 64
            34   JumpIfBitsClear r3 right=8 -> 64
            54   Call1 r5 r6 r4 r3
            64   JumpIfNotGtInt r3 right=0 -> 88
            84   Return r3
            88   ReturnUndefined
        "#]],
    );
}

#[test]
fn an_operand_is_copied_only_if_it_is_assigned_later() {
    check(
        "function f(a, b) { return a + b + (b + (b = 1)); }",
        expect![[r#"
            0    Add r5 r3 r4
            8    Move r7 r4
            14   LoadInt r4 value=1
            22   Add r6 r7 r4
            30   Add r5 r5 r6
            38   Return r5
        "#]],
    );
}

#[test]
fn a_variable_never_holds_a_partial_result() {
    check(
        "function f(a, b) { a = b || a; a = a || b; a = { ...a }; a = a++; }",
        expect![[r#"
            0    Move r5 r4
            6    JumpIfTrue r5 -> 28
            22   Move r5 r3
            28   Move r3 r5
            34   JumpIfTrue r3 -> 56
            50   Move r3 r4
            56   CreateObject r5 r0 []
            80   CopyProperties r5 r3 r3 count=0
            90   Move r3 r5
            96   PostInc r5 r3
            102  Move r3 r5
            108  ReturnUndefined
        "#]],
    );
}

#[test]
fn only_early_uses_are_checked_or_cleared() {
    check(
        "function f() { late; early; let late = 1; var early = 2, safe = 3; return late + safe; }",
        expect![[r#"
            0    LoadHole r4
            4    LoadUndefined r3
            8    CheckInitialized r4
            12   LoadInt r4 value=1
            20   LoadInt r3 value=2
            28   LoadInt r5 value=3
            36   Add r6 r4 r5
            44   Return r6
        "#]],
    );
}

#[test]
fn a_captured_loop_variable_is_renewed() {
    check(
        "function f(g) { for (let i = 0; i < 3; i++) g(() => i); }",
        expect![[r#"
            0    CreateScope r4 r2 size=1 vars=0
            14   LoadInt r5 value=0
            22   InitScoped r4 depth=0 slot=0 r5
            34   CloneScope r4
            38   Jump -> 100
            44   CreateClosure r6 r4 function#2
            58   Call1 r5 r7 r3 r6
            68   CloneScope r4
            72   GetScoped0 r5 r4 slot=0
            82   Inc r5 r5
            88   InitScoped r4 depth=0 slot=0 r5
            100  GetScoped0 r5 r4 slot=0
            110  JumpIfLtInt r5 right=3 -> 44
            130  ReturnUndefined
        "#]],
    );
}

#[test]
fn a_jump_passes_through_finally_and_closes_the_iterator() {
    check(
        "function f(a, g) { for (const x of a) try { if (x) break; } finally { g(); } }",
        expect![[r#"
            0    IteratorOpen r5 r3
            6    Jump -> 128
            12   JumpIfTrue r10 -> 42
            28   LoadInt r11 value=0
            36   Jump -> 76
            42   LoadInt r11 value=2
            50   Jump -> 76
            56   Catch r12
            68   LoadInt r11 value=1
            76   Call0 r13 r14 r4
            84   JumpIfStrictEqInt r11 right=0 -> 128
            104  JumpIfStrictEqInt r11 right=2 -> 152
            124  Rethrow r12
            128  IteratorNext r10 r5 -> 12
            146  Jump -> 186
            152  IteratorClose r5 quiet=0
            158  Jump -> 186
            164  Catch r9
            176  IteratorClose r5 quiet=1
            182  Rethrow r9
            186  ReturnUndefined
            catch 12..28 -> 56
            catch 12..128 -> 164
        "#]],
    );
}

#[test]
fn literal_labels_make_a_table() {
    check(
        "function f(a, b) { switch (a) { case 1: case -2: case 'c': return b; case b: break; default: b(); } }",
        expect![[r#"
            0    Switch r3 cases=3 [1, -2, "c"]
            14   Case -> 80
            28   Case -> 80
            42   Case -> 80
            56   JumpIfStrictEq r3 r4 -> 98
            74   Jump -> 90
            80   Return r4
            84   Jump -> 98
            90   Call0 r5 r6 r4
            98   ReturnUndefined
        "#]],
    );
}

#[test]
fn a_direct_eval_reaches_the_scopes_of_its_site() {
    let outer = compile_all(&parse("function f(a) { let b; eval(a); }", Goal::Script)).unwrap();
    let site = outer[1].constants.iter().find_map(|constant| match constant {
        Constant::EvalSite(site) => Some(Goal::DirectEval(site.clone())),
        _ => None,
    });
    let site = site.unwrap();
    expect![[r#"
        0    GetScoped0 r3 r2 slot=4
        10   JumpIfBinds r3 "c" -> 46
        30   LoadUndefined r4
        34   SetBinding r3 "c" r4 strict=0
        46   LoadUndefined r3
        50   GetScoped0 r4 r2 slot=4
        60   JumpIfBinds r4 "c" -> 84
        80   LoadHole r4
        84   GetScoped0 r5 r2 slot=6
        94   JumpIfHole r4 -> 128
        110  SetBinding r4 "c" r5 strict=0
        122  Jump -> 150
        128  SetGlobal r5 "c"
        150  Return r3
    "#]]
    .assert_eq(&compile_all(&parse("var c = b;", site.clone())).unwrap()[0].to_string());

    let conflict = Unit::parse("var b".to_owned().into(), site).err().unwrap();
    assert_eq!(conflict.error.message, "Identifier 'b' has already been declared");
}

#[test]
fn lone_surrogates_survive_in_literals() {
    let units: Vec<u16> = r"'\ufffd?\udc00'".encode_utf16().collect();
    let units: Vec<u16> =
        units.iter().map(|&it| if it == b'?'.into() { 0xD800 } else { it }).collect();
    let unit = Unit::parse(Source::from_utf16(&units), Goal::Script).unwrap();
    let [Constant::String(text)] = &*compile_all(&unit).unwrap().remove(0).constants else {
        panic!("the script is one string");
    };
    assert_eq!(*text, Text::from_units(&[0xFFFD, 0xD800, 0xDC00]));
}

#[test]
fn recompiled_code_is_identical() {
    let unit = parse(
        "import d, * as ns from 'm';
         export default class extends d {
           #a = 1; static #b() {} get #c() { return super.x } [ns.key] = () => this.#c;
           static { var { p = 1, ...q } = ns; }
           constructor(...rest) { super(...rest); eval('this'); }
         }
         export async function* g([a, , b] = [], c) {
           await using r = a?.b?.(`${c}`);
           outer: for await (const x of yield* b) for (var k in x) { if (k) continue outer; }
         }",
        Goal::Module,
    );
    let first = format!("{:?}", compile_all(&unit).unwrap());
    unit.release_syntax();
    assert_eq!(format!("{:?}", compile_all(&unit).unwrap()), first);
}
