use fastrand::Rng;

use crate::blocks::Span;
use crate::correction::correct;

fn find(text: &str, part: &str, count: u64) -> Span {
    let start = text.find(part).unwrap() as u32;
    Span { start, end: start + part.len() as u32, count }
}

#[track_caller]
fn check(text: &str, blocks: &[(&str, u64)], statements: &[(&str, u64)], expected: &[(&str, u64)]) {
    let spans = |parts: &[(&str, u64)]| -> Vec<_> {
        parts.iter().map(|&(part, count)| find(text, part, count)).collect()
    };
    let statements = spans(statements).into_iter();
    let output = correct(text.as_bytes(), find(text, text, 1), &spans(blocks), statements);
    assert_eq!(output, spans(expected));
}

#[test]
fn lines_after_a_throwing_call_become_one_range() {
    check(
        "{\n  fail();\n  const a = one;\n\n  two(); // last\n}",
        &[],
        &[("fail();", 1), ("one", 0), ("two();", 0)],
        &[("  const a = one;\n\n  two(); // last", 0)],
    );
}

#[test]
fn a_correction_absorbs_equal_ranges_inside_and_after_it() {
    check(
        "{f(); if (a) {b()} c();}",
        &[("{b()}", 0), (" c();", 0)],
        &[("f();", 1), ("if (a) {b()}", 0), ("b()", 0), ("c();", 0)],
        &[("if (a) {b()} c();", 0)],
    );
}

#[test]
fn a_correction_leaves_the_other_arm_of_an_expression_alone() {
    check(
        "{x ? a : fail(); c();}",
        &[("? a", 0)],
        &[("x ? a : fail();", 1), ("c();", 0)],
        &[("? a", 0), ("c();", 0)],
    );
}

/// Sorted spans that nest properly and are smaller than `start..end`.
fn random_tree(rng: &mut Rng, mut start: u32, end: u32, depth: u32, spans: &mut Vec<Span>) {
    while depth > 0 && start + 2 < end && rng.u8(..5) > 0 {
        start = rng.u32(start..(start + 6).min(end - 1));
        let span = Span { start, end: rng.u32(start + 1..=end), count: rng.u64(..3) };
        spans.push(span);
        random_tree(rng, span.start + 1, span.end, depth - 1, spans);
        start = span.end;
    }
}

fn read(function: Span, spans: &[Span], offset: u32) -> u64 {
    spans.iter().rfind(|span| (span.start..span.end).contains(&offset)).unwrap_or(&function).count
}

#[test]
fn every_statement_reads_its_count_and_right_ranges_stay() {
    for seed in 0..20_000 {
        let rng = &mut Rng::with_seed(seed);
        let function = Span { start: 0, end: 80, count: rng.u64(..3) };
        let (mut blocks, mut statements) = (Vec::new(), Vec::new());
        random_tree(rng, 0, function.end, 4, &mut blocks);
        random_tree(rng, 0, function.end, 4, &mut statements);
        let mut text: Vec<u8> = (0..function.end).map(|_| b"x; \n"[rng.usize(..4)]).collect();
        statements.iter().for_each(|statement| text[statement.start as usize] = b's');

        let output = correct(&text, function, &blocks, statements.iter().copied());
        for statement in &statements {
            assert_eq!(read(function, &output, statement.start), statement.count, "seed {seed}");
        }
        assert!(output.is_sorted_by_key(Span::order), "seed {seed}");
        for (index, a) in output.iter().enumerate() {
            assert!(a.start < a.end && a.end <= function.end, "seed {seed}");
            let nests = |b: &Span| b.start >= a.end || b.end <= a.end;
            assert!(output[index + 1..].iter().all(nests), "seed {seed}");
        }

        let agreeing = |it: &Span| Span { count: read(function, &blocks, it.start), ..*it };
        let unchanged = correct(&text, function, &blocks, statements.iter().map(agreeing));
        assert_eq!(unchanged, blocks, "seed {seed}");
    }
}
