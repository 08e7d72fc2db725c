//! Node's built-in modules.

use crate::{check, check_failure};

#[test]
fn the_provided_members_answer_as_in_node() {
    let expected: Vec<_> = include_str!("builtin_modules.stdout").lines().collect();
    check(&[("main.mjs", include_str!("builtin_modules.mjs"))], &expected);
}

#[test]
fn missing_members_can_be_loaded_copied_and_extended() {
    let source = "
        import { spawn } from 'child_process';
        import * as http from 'node:http';
        import EventEmitter from 'events';
        import os from 'os';
        import fs from 'fs';
        class Bus extends EventEmitter {}
        console.log(typeof spawn, typeof http.get, typeof { ...os }.cpus, typeof fs.promises.open);
        console.log(os.__esModule, os.none)";
    check(&[("main.mjs", source)], &["function function function function", "undefined undefined"]);
}

#[test]
fn using_a_missing_member_names_it() {
    for (source, name) in [
        ("require('child_process').spawn()", "child_process.spawn"),
        ("import { cpus } from 'node:os'; cpus()", "os.cpus"),
        ("new (class extends require('events') {})", "events"),
        ("require('buffer').Buffer.from('')", "buffer.Buffer.from"),
        ("require('os').constants", "os.constants"),
        ("require('fs').readFileSync('main.js').indexOf('r')", "Buffer.prototype.indexOf"),
        ("require('fs').readFileSync('main.js', 'hex')", "the encoding 'hex'"),
        ("require('fs').readdirSync('.', { recursive: true })", "the option 'recursive'"),
    ] {
        check_failure(&[("main.js", source)], 1, &format!("isocov does not provide {name}"));
    }
}

#[test]
fn a_deprecated_function_warns_once() {
    let source =
        "const f = require('util').deprecate((x) => x + 1, 'Old.'); console.log(f(1), f(2))";
    let ending = crate::run_with(&[("main.js", source)], &[]);
    assert_eq!((&*ending.stdout, &*ending.stderr), ("2 3\n", "DeprecationWarning: Old.\n"));
}
