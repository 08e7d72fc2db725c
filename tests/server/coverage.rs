use serde_json::json;

use crate::support::{Client, Program, Server};

const SIGN: &str = "function sign(n) { if (n < 0) { return 'minus'; } return 'plus'; }";

/// Runs a test on a plain server, and on one that collects at every safepoint.
fn check(test: impl Fn(&Server, &mut Client)) {
    for flags in [&[][..], &["--stress-gc"]] {
        let server = Server::start(flags);
        test(&server, &mut server.connect());
    }
}

#[test]
fn each_precise_mode_reports_in_its_own_way() {
    check(|_, client| {
        client.load(SIGN);
        for (call_count, detailed, calls, minus) in
            [(true, true, 3, 0), (false, true, 1, 0), (true, false, 3, 3), (false, false, 1, 1)]
        {
            client.start(call_count, detailed);
            client.evaluate("sign(1); sign(2); sign(3)");
            let taken = client.take();
            assert_eq!(
                (taken.calls("sign"), taken.at(SIGN, "return 'minus'")),
                (Some(calls), minus)
            );
            assert_eq!(taken.function("sign").unwrap()["isBlockCoverage"], detailed);
        }
    });
}

#[test]
fn starting_resets_counts_and_a_take_drains_them() {
    check(|_, client| {
        client.load(&format!("{SIGN} sign(-1); sign(-1);"));
        client.start(true, true);
        assert_eq!(client.take().0.len(), 0);
        client.evaluate("sign(-1)");
        client.start(true, true);
        client.evaluate("sign(1); sign(-1)");
        let taken = client.take();
        assert_eq!((taken.calls("sign"), taken.at(SIGN, "return 'minus'")), (Some(2), 1));
        assert_eq!(client.take().0.len(), 0);
    });
}

#[test]
fn precise_binary_reports_a_function_once_until_it_is_started_again() {
    check(|_, client| {
        client.load(SIGN);
        client.start(false, false);
        let mut call_and_take = |restart: bool| {
            if restart {
                client.start(false, false);
            }
            client.evaluate("sign(1); sign(1)");
            client.take().calls("sign").unwrap_or(0)
        };
        assert_eq!([false, false, true, false].map(&mut call_and_take), [1, 0, 1, 0]);
    });
}

const SHORT_LIVED: &str = "(function gone() {})(); function kept() {} kept(); kept();";

#[test]
fn best_effort_never_resets_and_loses_collected_functions() {
    let server = Server::start(&[]);
    let mut client = server.connect();
    client.load(SHORT_LIVED);
    for _ in 0..2 {
        let found = client.best_effort();
        assert_eq!((found.calls("gone"), found.calls("kept")), (Some(1), Some(1)));
    }
    client.collect_garbage();
    let found = client.best_effort();
    assert_eq!((found.calls("gone"), found.calls("kept")), (None, Some(1)));
}

#[test]
fn precise_modes_keep_counts_through_collections_and_then_let_go() {
    check(|server, client| {
        client.start(true, false);
        client.load(SHORT_LIVED);
        client.collect_garbage();
        let mut observer = server.connect();
        let taken = client.take();
        assert_eq!((taken.calls("gone"), taken.calls("kept")), (Some(1), Some(2)));
        client.collect_garbage();
        assert_eq!(observer.best_effort().calls("gone"), None);
    });
}

#[test]
fn statements_after_a_call_that_throws_have_their_true_counts() {
    let source = "function fail(n) { if (n) throw n; }
        function work(n) { fail(n); after(); return '🙂'; } function after() {}
        for (const n of [0, 1, 2]) try { work(n); done: ; after(n); } catch { after(-1); }";
    check(|_, client| {
        client.start(true, true);
        client.load(source);
        let taken = client.take();
        let counts = ["fail(n);", "after();", "return '", "after(n)", "after(-1)"]
            .map(|text| taken.at(source, text));
        assert_eq!(counts, [3, 1, 1, 1, 2]);
    });
}

#[test]
fn a_suspended_function_is_counted_once_across_takes() {
    let source =
        "function* steps() { first(); yield; second(); } function first() {} function second() {}";
    check(|_, client| {
        client.start(true, true);
        client.load(source);
        let mut step = |expression| {
            client.evaluate(expression);
            let taken = client.take();
            (taken.calls("steps"), taken.at(source, "first();"), taken.at(source, "second();"))
        };
        assert_eq!(step("var it = steps(); it.next()"), (Some(1), 1, 0));
        assert_eq!(step("it.next()"), (Some(0), 0, 1));
    });
}

#[test]
fn takes_during_a_running_function_add_up_to_the_truth() {
    let source = "var rounds = 0, stop = false;
        function spin() { before(); while (!stop) { rounds++; } after(); } function before() {} function after() {}";
    let server = Server::start(&[]);
    let (mut runner, mut other) = (server.connect(), server.connect());
    runner.start(true, true);
    runner.load(source);
    runner.take();
    let spinning = runner.send("Runtime.evaluate", json!({ "expression": "spin()" }));
    let mut takes = vec![runner.take(), runner.take()];
    other.evaluate("stop = true");
    runner.reply(spinning);
    takes.push(runner.take());
    let counts = |text| {
        takes
            .iter()
            .map(|take| take.function("spin").map_or(0, |_| take.at(source, text)))
            .collect::<Vec<_>>()
    };
    assert_eq!(counts("before();"), [1, 0, 0]);
    assert_eq!(counts("after();"), [0, 0, 1]);
    assert_eq!(runner.evaluate("rounds"), counts("rounds++").iter().sum::<u64>());
}

#[test]
fn clients_in_different_modes_each_get_all_of_their_own_counts() {
    check(|server, blocks| {
        let (mut calls, mut binary, mut leaver) =
            (server.connect(), server.connect(), server.connect());
        blocks.load(SIGN);
        calls.start(true, false);
        blocks.evaluate("sign(-1)");
        blocks.start(true, true);
        binary.start(false, false);
        leaver.start(true, true);
        blocks.evaluate("sign(-1); sign(1)");
        assert_eq!(binary.take().calls("sign"), Some(1));
        leaver.call("Profiler.disable", json!({}));
        drop(leaver);
        blocks.evaluate("sign(1)");
        assert_eq!(calls.take().calls("sign"), Some(4));
        calls.call("Profiler.stopPreciseCoverage", json!({}));
        blocks.evaluate("sign(1)");
        let taken = blocks.take();
        assert_eq!((taken.calls("sign"), taken.at(SIGN, "return 'minus'")), (Some(4), 1));
    });
}

#[test]
fn with_the_coverage_flag_each_first_take_starts_at_launch() {
    let source = format!(
        "{SIGN} sign(-1); sign(1); sign(1); globalThis.sign = sign; throw new Error('the end');"
    );
    let program = Program::new(&source);
    let server = Server::start(&["--coverage", program.path()]);
    for earlier in 0..2 {
        let mut client = server.connect();
        client.collect_garbage();
        client.start(true, true);
        let taken = client.take();
        assert_eq!(
            (taken.calls("sign"), taken.at(&source, "return 'minus'")),
            (Some(3 + earlier), 1)
        );
        client.evaluate("sign(1)");
        assert_eq!(client.take().calls("sign"), Some(1));
    }
}

#[test]
fn commands_in_the_wrong_state_are_refused() {
    let server = Server::start(&[]);
    let mut client = server.connect();
    for (method, message) in [
        ("Profiler.startPreciseCoverage", "Profiler is not enabled"),
        ("Profiler.stopPreciseCoverage", "Profiler is not enabled"),
        ("Profiler.takePreciseCoverage", "Precise coverage has not been started."),
    ] {
        assert_eq!(client.error(method, json!({})), json!({ "code": -32000, "message": message }));
    }
}
