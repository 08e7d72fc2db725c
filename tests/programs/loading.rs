//! CommonJS, ES modules, and the ways between them.

use crate::{check, check_failure};

#[test]
fn the_format_comes_from_the_extension_then_the_package_then_the_syntax() {
    let probe = "console.log(typeof require);";
    let main = "
        for (const name of ['m/a.js', 'm/b.cjs', 'm/node_modules/c.js', 'd.js', 'e.js', 'f.mjs'])
            await import(`./${name}`);";
    let files = [
        ("main.js", main),
        ("m/package.json", r#"{ "type": "module" }"#),
        ("m/a.js", probe),
        ("m/b.cjs", probe),
        ("m/node_modules/c.js", probe),
        ("d.js", probe),
        ("e.js", "console.log(typeof require); export {};"),
        ("f.mjs", probe),
    ];
    check(&files, &["undefined", "function", "function", "function", "undefined", "undefined"]);
}

#[test]
fn require_caches_and_allows_cycles() {
    let main = "
        exports.early = 1;
        console.log(require('./b') === require('./b.js'), require.main === module, module.loaded);
        delete require.cache[require.resolve('./b')];
        exports.late = 2;
        require('./b');
        console.log(require('./data'), require('./folder'), this === exports);";
    let files = [
        ("main.js", main),
        ("b.js", "console.log(require('./main'), require.main === module)"),
        ("data.json", "\u{FEFF}[1]"),
        ("folder/index.js", "module.exports = __filename; return; throw 1"),
    ];
    let expected = [
        "{ early: 1 } false",
        "true true false",
        "{ early: 1, late: 2 } false",
        "[ 1 ] /folder/index.js true",
    ];
    check(&files, &expected);
}

#[test]
fn a_module_that_throws_runs_again() {
    let main = "for (const _ of [1, 2]) try { require('./b') } catch (e) { console.log(e) }";
    check(&[("main.js", main), ("b.js", "throw globalThis.n = ~~globalThis.n + 1")], &["1", "2"]);
}

#[test]
fn packages_resolve_by_condition() {
    let manifest = r#"{ "exports": { "import": "./i.mjs", "require": "./r.cjs" } }"#;
    let main = "
        console.log(require('dual'));
        try { require('dual/r.cjs') } catch (e) { console.log(e.code) }
        import('dual').then(console.log);";
    let files = [
        ("src/main.js", main),
        ("node_modules/dual/package.json", manifest),
        ("node_modules/dual/i.mjs", "export default 'imported'"),
        ("node_modules/dual/r.cjs", "module.exports = 'required'"),
    ];
    let namespace = "[Module: null prototype] { default: 'imported' }";
    check(&files, &["required", "ERR_PACKAGE_PATH_NOT_EXPORTED", namespace]);
}

#[test]
fn commonjs_runs_in_its_turn_and_has_named_exports() {
    let main = "
        import './first.mjs';
        import all, { a, b, c, d } from './lib.cjs';
        import data from './data.json' with { type: 'json' };
        console.log(a, b, c, d, all.a, data);";
    let lib = "
        console.log('lib');
        function __exportStar(from, to) { Object.assign(to, from) }
        exports.a = 1;
        Object.defineProperty(exports, 'b', { value: 2 });
        __exportStar(require('./relay.cjs'), exports);";
    let files = [
        ("main.mjs", main),
        ("first.mjs", "console.log('first')"),
        ("lib.cjs", lib),
        ("relay.cjs", "module.exports = require('./inner.cjs')"),
        ("inner.cjs", "const c = 3, four = 4; module.exports = { c, d: four }"),
        ("data.json", r#"{ "e": 5 }"#),
    ];
    check(&files, &["first", "lib", "1 2 3 4 1 { e: 5 }"]);
}

#[test]
fn require_takes_modules_that_do_not_await() {
    let main = "
        console.log({ ...require('./a.mjs') }, require('./whole.mjs'));
        try { require('./waits.mjs') } catch (e) { console.log(e.code) }
        import('./a.mjs').then((a) => console.log(Object.keys(a)));";
    let files = [
        ("main.cjs", main),
        ("a.mjs", "console.log('once'); export default 1"),
        ("whole.mjs", "const all = 2; export { all as 'module.exports' }"),
        ("waits.mjs", "await 0"),
    ];
    let exports = "{ __esModule: true, default: 1 } 2";
    check(&files, &["once", exports, "ERR_REQUIRE_ASYNC_MODULE", "[ 'default' ]"]);
}

#[test]
fn require_refuses_a_module_that_is_being_evaluated() {
    let files = [
        ("main.cjs", "console.log(require('./a.mjs') === require('./a.mjs'))"),
        ("a.mjs", "import './b.cjs'; export default 1"),
        ("b.cjs", "try { require('./a.mjs') } catch (e) { console.log(e.code) }"),
    ];
    check(&files, &["ERR_REQUIRE_CYCLE_MODULE", "true"]);
}

#[test]
fn modules_are_named_by_encoded_urls() {
    let main = "
        import './a%20%23é.mjs?v=1';
        console.log(import.meta.main, import.meta.resolve('./none.js'));";
    let other = "console.log(import.meta.url, import.meta.filename, import.meta.main)";
    let expected = ["file:///a%20%23%C3%A9.mjs?v=1 /a #é.mjs false", "true file:///none.js"];
    check(&[("main.mjs", main), ("a #é.mjs", other)], &expected);
}

#[test]
fn a_file_may_start_with_a_shebang_or_a_byte_order_mark() {
    for name in ["main.cjs", "main.mjs"] {
        check(&[(name, "#!/usr/bin/env node\nconsole.log(1)")], &["1"]);
        check(&[(name, "\u{FEFF}console.log(1)")], &["1"]);
    }
}

#[test]
fn what_cannot_be_loaded_is_named() {
    for (source, message) in [
        ("require('node:none')", "No such built-in module: node:none"),
        ("import 'node:none'", "No such built-in module: node:none"),
        ("require('./none')", "Cannot find module './none'"),
        ("import './none.js'", "Cannot find module '/none.js' imported from /main.js"),
        ("import 'none'", "Cannot find package 'none'"),
        ("import './'", "Directory import"),
        ("import './bad.json'", "needs an import attribute of \"type: json\""),
        ("require('./bad.json')", "SyntaxError: /bad.json: "),
        ("require('./broken/a')", "/broken/package.json"),
        ("import { x } from './a.mjs'", "'./a.mjs' does not provide an export named 'x'"),
        ("import './a.mjs';\nlet = = 1", "file:///main.js:2\nlet = = 1\n"),
    ] {
        let files = [
            ("main.js", source),
            ("a.mjs", ""),
            ("bad.json", "{"),
            ("broken/a.js", ""),
            ("broken/package.json", "{"),
        ];
        check_failure(&files, 1, message);
    }
}
