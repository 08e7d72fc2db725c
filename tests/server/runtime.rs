use serde_json::{Value, json};

use crate::support::{Client, Program, Server};

fn reflect(client: &mut Client, expression: &str) -> Value {
    client.call("Runtime.evaluate", json!({ "expression": expression, "objectGroup": "test" }))["result"].take()
}

#[test]
fn bad_messages_get_their_error_codes_and_the_connection_lives() {
    let server = Server::start(&[]);
    let mut client = server.connect();
    for (text, code) in [
        ("{", -32700),
        (r#"{"method":"Runtime.enable"}"#, -32600),
        (r#"{"id":1,"method":"Foo.bar"}"#, -32601),
        (r#"{"id":1,"method":"Runtime.evaluate","params":{"expression":5}}"#, -32602),
        (
            r#"{"id":1,"method":"Runtime.evaluate","params":{"expression":"1","contextId":9}}"#,
            -32000,
        ),
        (r#"{"id":1,"method":"Runtime.getProperties","params":{"objectId":"77"}}"#, -32000),
    ] {
        client.send_text(text);
        assert_eq!(client.next_matching(|_| true)["error"]["code"], code, "{text}");
    }
    assert_eq!(client.evaluate("6 * 7"), 42);
}

#[test]
fn values_are_described_as_v8_describes_them() {
    let server = Server::start(&[]);
    let mut client = server.connect();
    assert_eq!(
        reflect(&mut client, "null"),
        json!({ "type": "object", "subtype": "null", "value": null })
    );
    assert_eq!(
        reflect(&mut client, "-0"),
        json!({ "type": "number", "unserializableValue": "-0", "description": "-0" })
    );
    for (expression, subtype, description) in [
        ("[1, 2]", "array", "Array(2)"),
        ("new Map([[1, 2]])", "map", "Map(1)"),
        ("new Uint8Array(3)", "typedarray", "Uint8Array(3)"),
        ("/a/g", "regexp", "/a/g"),
        ("new Proxy([], {})", "proxy", "Proxy(Array)"),
        ("new Set().values()", "iterator", "SetIterator"),
        ("new (class Point {})", "", "Point"),
        ("(x) => x", "", "(x) => x"),
        ("2n ** 64n", "", "18446744073709551616n"),
    ] {
        let remote = reflect(&mut client, expression);
        assert_eq!(
            (remote["subtype"].as_str().unwrap_or(""), &remote["description"]),
            (subtype, &json!(description))
        );
    }
}

#[test]
fn results_come_by_value_and_after_promises() {
    let server = Server::start(&[]);
    let mut client = server.connect();
    assert_eq!(
        client.evaluate("({ a: [1, undefined], b: undefined, toJSON: 'é' })"),
        json!({ "a": [1, null], "toJSON": "é" })
    );
    assert_eq!(client.evaluate("new Promise(resolve => setTimeout(resolve, 1, 'later'))"), "later");
    let cycle =
        json!({ "expression": "var cycle = []; cycle.push(cycle); cycle", "returnByValue": true });
    assert_eq!(
        client.error("Runtime.evaluate", cycle)["message"],
        "Object reference chain is too long"
    );
    let rejected = client.call(
        "Runtime.evaluate",
        json!({ "expression": "Promise.reject(7)", "awaitPromise": true }),
    );
    assert_eq!(rejected["exceptionDetails"]["exception"]["value"], 7);
}

#[test]
fn errors_have_positions() {
    let server = Server::start(&[]);
    let mut client = server.connect();
    for (expression, class, line, column) in [
        ("1;\n'🙂'; let 1", "SyntaxError", 1, 10),
        ("\n\n  throw new TypeError('no')", "TypeError", 2, 2),
        ("(function f() { f(); })()", "RangeError", 0, 16),
    ] {
        let details = client.call("Runtime.evaluate", json!({ "expression": expression }))["exceptionDetails"].take();
        let found =
            (&details["exception"]["className"], &details["lineNumber"], &details["columnNumber"]);
        assert_eq!(found, (&json!(class), &json!(line), &json!(column)));
    }
}

#[test]
fn handles_keep_objects_alive_until_they_are_released() {
    let server = Server::start(&["--stress-gc"]);
    let mut client = server.connect();
    let object = reflect(
        &mut client,
        "var weak = new WeakRef({ n: 2, get g() { return 1; } }); weak.deref()",
    )["objectId"]
        .take();
    client.collect_garbage();
    let listed =
        client.call("Runtime.getProperties", json!({ "objectId": object, "ownProperties": true }));
    assert_eq!(
        (&listed["result"][0]["value"]["value"], &listed["result"][1]["get"]["type"]),
        (&json!(2), &json!("function"))
    );
    let call = json!({
        "objectId": object,
        "functionDeclaration": "function (a, b, c) { return [this.n, a.k, String(b), c === this]; }",
        "arguments": [{ "value": { "k": null } }, { "unserializableValue": "-5n" }, { "objectId": object }],
        "returnByValue": true,
    });
    assert_eq!(
        client.call("Runtime.callFunctionOn", call)["result"]["value"],
        json!([2, null, "-5", true])
    );
    client.call("Runtime.releaseObjectGroup", json!({ "objectGroup": "test" }));
    client.collect_garbage();
    assert_eq!(client.evaluate("weak.deref() === undefined"), true);
}

#[test]
fn compiled_scripts_are_announced_and_run() {
    let server = Server::start(&[]);
    let mut client = server.connect();
    client.call("Runtime.enable", json!({}));
    let params =
        json!({ "expression": "'🙂'.length", "sourceURL": "one.js", "persistScript": true });
    let id = client.call("Runtime.compileScript", params)["scriptId"].take();
    assert_eq!(client.call("Runtime.runScript", json!({ "scriptId": id }))["result"]["value"], 2);
    client.collect_garbage();
    client.call("Debugger.enable", json!({}));
    let parsed = client.event("Debugger.scriptParsed");
    assert_eq!(
        (&parsed["scriptId"], &parsed["url"], &parsed["length"]),
        (&id, &json!("one.js"), &json!(11))
    );
    assert_eq!(
        client.call("Debugger.getScriptSource", json!({ "scriptId": id }))["scriptSource"],
        "'🙂'.length"
    );
}

#[test]
fn a_late_client_hears_the_console_and_uncaught_exceptions() {
    let program = Program::new("console.warn('early', 1);\nthrow new Error('uncaught');");
    let server = Server::start(&[program.path()]);
    let mut client = server.connect();
    client.call("Runtime.enable", json!({}));
    let call = client.event("Runtime.consoleAPICalled");
    assert_eq!((&call["type"], &call["args"][0]["value"]), (&json!("warning"), &json!("early")));
    assert_eq!(client.event("Runtime.exceptionThrown")["exceptionDetails"]["lineNumber"], 1);
    client.evaluate("void Promise.reject(3)");
    assert_eq!(
        client.event("Runtime.exceptionThrown")["exceptionDetails"]["exception"]["value"],
        3
    );
}
