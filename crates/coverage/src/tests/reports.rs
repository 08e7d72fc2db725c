use std::sync::Arc;

use isocov_compiler::{
    Block, ByteOffset, ByteRange, CounterMap, FunctionId, FunctionInfo, FunctionKind, Probe,
    Script, Statement,
};

use crate::{Accumulator, FunctionCounts, Mode, ScriptCoverage, best_effort};

fn range(start: u32, end: u32) -> ByteRange {
    ByteRange { start: ByteOffset(start), end: ByteOffset(end) }
}

/// A script from its functions' starts, ends and parents.
fn script(text: &str, functions: &[(u32, u32, Option<u32>)]) -> Arc<Script> {
    let functions = functions.iter().map(|&(start, end, parent)| FunctionInfo {
        kind: FunctionKind::Normal,
        is_async: false,
        is_generator: false,
        is_strict: false,
        is_eager: false,
        is_synthetic: false,
        parent: parent.map(FunctionId),
        name: "".into(),
        display_name: None,
        length: 0,
        parameter_count: 0,
        range: range(start, end),
        text: range(start, end),
    });
    Arc::new(Script {
        source: text.to_owned().into(),
        functions: functions.collect(),
        module: None,
        source_url: None,
        source_map_url: None,
    })
}

fn nested() -> Arc<Script> {
    script(
        &"x".repeat(90),
        &[(0, 90, None), (10, 40, Some(0)), (20, 30, Some(1)), (50, 60, Some(0))],
    )
}

/// A function's counts, from each block's start, end and count.
fn ran(
    script: &Arc<Script>,
    id: u32,
    calls: u64,
    blocks: &[(u32, Option<u32>, u64)],
) -> FunctionCounts {
    let function = FunctionId(id);
    let ids = (0..script.functions.len() as u32).map(FunctionId);
    let children = ids.filter(|&child| script.function(child).parent == Some(function)).collect();
    let probes = blocks.iter().map(|block| block.2).collect();
    let blocks = blocks.iter().zip(0..).map(|(&(start, end, _), probe)| Block {
        start: ByteOffset(start),
        end: end.map(ByteOffset),
        probe: Probe(probe),
    });
    let map = Arc::new(CounterMap { blocks: blocks.collect(), children, ..Default::default() });
    FunctionCounts {
        script_id: 1,
        url: "".into(),
        script: script.clone(),
        function,
        map,
        calls,
        probes,
    }
}

/// Functions with block coverage are in brackets.
fn show(report: &[ScriptCoverage]) -> String {
    let functions = report.iter().flat_map(|script| &script.functions).map(|function| {
        let ranges =
            function.ranges.iter().map(|it| format!("{}-{}:{}", it.start.0, it.end.0, it.count));
        let ranges = ranges.collect::<Vec<_>>().join(" ");
        if function.is_block_coverage { format!("[{ranges}]") } else { ranges }
    });
    functions.collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn check(accumulator: &mut Accumulator, drained: &[FunctionCounts], expected: &str) {
    accumulator.add(drained);
    assert_eq!(show(&accumulator.take()), expected);
}

#[test]
fn ranges_are_v8s_until_a_statement_disagrees() {
    let script = script("function g(n){if(n){return 1}x=n?2:3;return 4}", &[(0, 46, None)]);
    let blocks = [(19, Some(29), 1), (29, None, 2), (32, Some(34), 0), (34, Some(36), 2)];
    let mut counts = ran(&script, 0, 3, &blocks);
    let client = &mut Accumulator::new(Mode::BlockCount);
    check(client, &[counts.clone()], "[0-46:3 19-29:1 29-32:2 32-34:0 34-36:2]");
    check(&mut Accumulator::new(Mode::BlockBinary), &[counts.clone()], "[0-46:1 32-34:0]");

    let statements = vec![Statement { range: range(37, 45), probe: Probe(1) }];
    counts.map = Arc::new(CounterMap {
        blocks: counts.map.blocks.clone(),
        statements,
        ..Default::default()
    });
    check(client, &[counts], "[0-46:3 19-29:1 29-32:2 32-34:0 34-36:2 37-45:2]");
}

#[test]
fn offsets_are_utf16_even_one_before_the_end() {
    let script = script("'😀';a;é", &[(0, 11, None)]);
    let counts = ran(&script, 0, 1, &[(7, None, 0)]);
    check(&mut Accumulator::new(Mode::BlockCount), &[counts], "[0-8:1 5-7:0]");
}

#[test]
fn only_the_children_of_called_functions_are_listed_as_zero() {
    let script = nested();
    let client = &mut Accumulator::new(Mode::BlockCount);
    check(
        client,
        &[ran(&script, 3, 2, &[]), ran(&script, 0, 1, &[])],
        "[0-90:1], 10-40:0, [50-60:2]",
    );
    check(client, &[], "");
    check(client, &[ran(&script, 2, 1, &[])], "[20-30:1]");
    check(client, &[ran(&script, 1, 1, &[])], "[10-40:1], [20-30:0]");
}

#[test]
fn a_resumed_function_lists_the_children_that_would_read_as_run() {
    let resumed = [ran(&nested(), 0, 0, &[(45, None, 1)])];
    check(&mut Accumulator::new(Mode::BlockCount), &resumed, "[0-90:0 45-89:1], 50-60:0");
    check(&mut Accumulator::new(Mode::PreciseCount), &resumed, "");
}

#[test]
fn binary_modes_report_a_call_once() {
    let script = nested();
    let inner = || ran(&script, 2, 5, &[]);
    let client = &mut Accumulator::new(Mode::PreciseBinary);
    check(client, &[inner()], "20-30:1");
    check(client, &[inner()], "");
    check(client, &[inner(), ran(&script, 1, 2, &[])], "10-40:1, 20-30:0");

    let client = &mut Accumulator::new(Mode::BlockBinary);
    check(client, &[inner()], "[20-30:1]");
    check(client, &[inner()], "");
    check(client, &[ran(&script, 2, 5, &[(22, Some(25), 0)])], "[20-30:1 22-25:0]");
}

#[test]
fn best_effort_is_binary_and_has_no_blocks() {
    let counts = ran(&nested(), 1, 7, &[(12, Some(15), 0)]);
    assert_eq!(show(&best_effort(&[counts])), "10-40:1, 20-30:0");
}

#[test]
fn drains_add_up_and_saturate() {
    let counts = [ran(&nested(), 3, 2, &[(52, Some(55), u64::MAX - 1)])];
    let client = &mut Accumulator::new(Mode::BlockCount);
    client.add(&counts);
    check(client, &counts, &format!("[50-60:4 52-55:{}]", u64::MAX));
}

#[test]
fn scripts_come_in_order_and_are_let_go() {
    let script = nested();
    let client = &mut Accumulator::new(Mode::PreciseBinary);
    client.add(&[9, 2, 5].map(|script_id| FunctionCounts { script_id, ..ran(&script, 3, 1, &[]) }));
    assert_eq!(client.take().iter().map(|it| it.script_id).collect::<Vec<_>>(), [2, 5, 9]);
    assert_eq!(Arc::strong_count(&script), 1);
}
