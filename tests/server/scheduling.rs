use serde_json::json;

use crate::support::{Program, Server};

#[test]
fn endless_scripts_of_every_kind_can_be_terminated() {
    let server = Server::start(&[]);
    let mut client = server.connect();
    for expression in [
        "for (;;) try { for (;;); } finally { continue; }",
        "(function again() { Promise.resolve().then(again); })()",
        "/(a*)*b/.test('a'.repeat(64) + 'cb'.slice(0, 1)) || /(a*)*\\1b/.test('a'.repeat(64) + 'cb')",
        "Array.prototype.indexOf.call({ length: 2 ** 53 }, 1)",
    ] {
        let running = client.send("Runtime.evaluate", json!({ "expression": expression }));
        client.call("Runtime.terminateExecution", json!({}));
        assert_eq!(client.reply(running)["error"]["message"], "Execution was terminated");
        let timed = json!({ "expression": expression, "timeout": 5 });
        assert_eq!(client.error("Runtime.evaluate", timed)["message"], "Execution was terminated");
        assert_eq!(client.evaluate("1 + 1"), 2);
    }
}

#[test]
fn a_clients_scripts_run_in_order_even_when_one_is_slow() {
    let server = Server::start(&[]);
    let mut client = server.connect();
    let slow = "var log = []; for (const start = Date.now(); Date.now() - start < 250;); log.push('first')";
    client.send("Runtime.evaluate", json!({ "expression": slow }));
    client.send("Runtime.evaluate", json!({ "expression": "log.push('second')" }));
    assert_eq!(client.evaluate("log"), json!(["first", "second"]));
}

#[test]
fn a_busy_program_is_interrupted_to_evaluate() {
    let program = Program::new("globalThis.go = true; while (go); globalThis.ended = true;");
    let server = Server::start(&[program.path()]);
    let mut client = server.connect();
    assert_eq!(
        client.evaluate("go = false; new Promise(resolve => setTimeout(() => resolve(ended)))"),
        true
    );
}

#[test]
fn wait_holds_the_program_until_a_client_says_so() {
    let program = Program::new("globalThis.ran = true;");
    let server = Server::start(&["--wait", program.path()]);
    let mut client = server.connect();
    assert_eq!(client.evaluate("typeof ran"), "undefined");
    client.send("Runtime.runIfWaitingForDebugger", json!({}));
    assert_eq!(client.evaluate("ran"), true);
}

#[test]
fn a_script_that_exhausts_the_heap_is_terminated_and_its_counts_remain() {
    let server = Server::start(&["--max-heap-size=16"]);
    let mut client = server.connect();
    client.start(true, true);
    client.load("function hoard() { const all = []; for (;;) all.push({ all }); }");
    let error =
        client.error("Runtime.evaluate", json!({ "expression": "try { hoard(); } catch {}" }));
    assert_eq!(error["message"], "Execution was terminated: the heap limit was reached");
    assert_eq!(client.take().calls("hoard"), Some(1));
    assert_eq!(client.evaluate("Array.from({ length: 100000 }, () => ({})).length"), 100_000);
}
