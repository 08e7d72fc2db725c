use isocov_protocol::{
    Command, JsString, Request, debugger, definition, error_reply, notification, reply, runtime,
};
use serde_json::{Value, json};

fn runtime_command(method: &str, params: &str) -> runtime::Command {
    let text = format!(r#"{{"id":1,"method":"Runtime.{method}","params":{params}}}"#);
    match Request::parse(&text).unwrap().command {
        Command::Runtime(command) => command,
        other => panic!("{other:?}"),
    }
}

fn refusal(text: &str) -> Value {
    let rejection = Request::parse(text).unwrap_err();
    serde_json::from_str(&error_reply(rejection.id, &rejection.error)).unwrap()
}

#[test]
fn bad_messages_get_their_codes() {
    let deep = "[".repeat(1_000_000);
    for (text, id, code) in [
        ("", None, -32700),
        (r#"{"id":1,"method":"#, None, -32700),
        (&deep, None, -32700),
        ("7", None, -32600),
        (r#"[1,"Runtime.enable",{}]"#, None, -32600),
        (r#"{"method":"Runtime.enable"}"#, None, -32600),
        (r#"{"id":"1","method":"Runtime.enable"}"#, None, -32600),
        (r#"{"id":2}"#, Some(2), -32600),
        (r#"{"id":3,"method":"Runtime.bar"}"#, Some(3), -32601),
        (r#"{"id":4,"method":"Runtime.enable","params":[]}"#, Some(4), -32602),
    ] {
        let reply = refusal(text);
        assert_eq!((reply["id"].as_i64(), &reply["error"]["code"]), (id, &json!(code)), "{reply}");
    }
    let unknown = refusal(r#"{"id":1,"method":"Foo.bar"}"#);
    assert_eq!(unknown["error"]["message"], "'Foo.bar' wasn't found");
}

#[test]
fn a_bad_parameter_is_named() {
    for (method, params, field) in [
        ("Runtime.evaluate", json!({}), "expression"),
        ("Runtime.evaluate", json!({ "expression": [49] }), "expression"),
        ("Runtime.compileScript", json!({ "expression": "", "persistScript": true }), "sourceURL"),
        ("Profiler.startPreciseCoverage", json!({ "callCount": 1 }), "callCount"),
    ] {
        let reply = refusal(&json!({ "id": 1, "method": method, "params": params }).to_string());
        assert_eq!(reply["error"]["code"], -32602);
        assert_eq!(reply["error"]["message"], "Invalid parameters");
        assert!(reply["error"]["data"].as_str().unwrap().contains(field), "{reply}");
    }
}

#[test]
fn lone_surrogates_survive_both_ways() {
    let params = r#"{"expression":"\udc00é\"\ud800\n😀\ud800\ud83d\ude00\ud800","unknown":1}"#;
    let runtime::Command::Evaluate(evaluate) = runtime_command("evaluate", params) else {
        panic!()
    };
    let units = [0xDC00, 0xE9, 0x22, 0xD800, 0xA, 0xD83D, 0xDE00, 0xD800, 0xD83D, 0xDE00, 0xD800];
    assert_eq!(evaluate.expression.to_utf16(), units);
    let source = debugger::ScriptSource { script_source: JsString::from_utf16(&[97, 34, 0xD800]) };
    assert_eq!(reply(1, &source), r#"{"id":1,"result":{"scriptSource":"a\u0022\ud800"}}"#);
}

#[test]
fn call_arguments_stay_raw_and_null_is_a_value() {
    let params =
        r#"{"functionDeclaration":"f","arguments":[{"value":null},{},{"value":["\ud800"]}]}"#;
    let runtime::Command::CallFunctionOn(call) = runtime_command("callFunctionOn", params) else {
        panic!()
    };
    let arguments = call.arguments.unwrap();
    let values: Vec<_> = arguments.iter().map(|it| it.value.as_ref().map(|it| it.get())).collect();
    assert_eq!(values, [Some("null"), None, Some(r#"["\ud800"]"#)]);
}

#[test]
fn events_leave_out_absent_fields() {
    let event = runtime::ConsoleApiCalled { args: vec![Default::default()], ..Default::default() };
    let params = json!({
        "type": "log", "args": [{ "type": "undefined" }], "executionContextId": 0, "timestamp": 0.0,
    });
    assert_eq!(
        serde_json::from_str::<Value>(&notification(&event)).unwrap(),
        json!({ "method": "Runtime.consoleAPICalled", "params": params }),
    );
}

#[test]
fn every_defined_command_parses_from_its_defined_parameters() {
    for domain in definition()["domains"].as_array().unwrap() {
        for command in domain["commands"].as_array().unwrap() {
            let mut params = json!({});
            for parameter in command["parameters"].as_array().unwrap() {
                params[parameter["name"].as_str().unwrap()] = match parameter["type"].as_str() {
                    Some("string") => json!(""),
                    Some("boolean") => json!(true),
                    Some("array") => json!([]),
                    _ => json!(1),
                };
            }
            let method = [&domain["domain"], &command["name"]].map(|it| it.as_str().unwrap());
            let text = json!({ "id": 1, "method": method.join("."), "params": params }).to_string();
            assert!(Request::parse(&text).is_ok(), "{text}");
        }
    }
}
