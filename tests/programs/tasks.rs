//! The event loop and `process`.

use crate::{check, check_failure, run_with};

#[test]
fn ticks_come_before_microtasks_except_at_the_top_of_a_module() {
    let source = "
        Promise.resolve().then(() => console.log('promise'));
        queueMicrotask((...given) => console.log('microtask', given.length));
        process.nextTick(console.log, 'tick', 1);";
    check(&[("main.cjs", source)], &["tick 1", "promise", "microtask 0"]);
    check(&[("main.mjs", source)], &["promise", "microtask 0", "tick 1"]);
}

#[test]
fn a_checkpoint_follows_each_timer_and_immediates_follow_timers() {
    let source = "
        setTimeout(() => {
            setTimeout(console.log, 0, 'later');
            setImmediate(console.log, 'immediate');
            clearImmediate(setImmediate(console.log, 'cleared'));
            queueMicrotask(() => console.log('microtask'));
        });
        setTimeout(console.log, 1, 'second');
        for (const end = performance.now() + 3; performance.now() < end; );";
    check(&[("main.js", source)], &["microtask", "second", "immediate", "later"]);
}

#[test]
fn timer_handles_clear_refresh_and_let_go() {
    let source = "
        let runs = 0;
        const interval = setInterval(function () {
            console.log(++runs, this === interval);
            if (runs === 2) clearInterval(interval), again.refresh().ref();
        }, 1);
        const again = setTimeout(() => runs === 2 && (runs++, console.log('again')), 1).unref();
        clearTimeout(+setTimeout(console.log, 1, 'cleared by number'));
        console.log(setInterval(console.log, 1e8, 'never').unref().hasRef());";
    check(&[("main.js", source)], &["false", "1 true", "2 true", "again"]);
}

#[test]
fn process_knows_its_arguments_and_surroundings() {
    let source = "
        console.log(process.argv.slice(1), process.cwd() === __dirname, global === globalThis);
        console.log(typeof process.env.PATH, typeof process.hrtime.bigint(), process.hrtime().length);
        process.stdout.write(new Uint8Array([104, 105]), () => process.stdout.write('!'));";
    let ending = run_with(&[("main.js", source)], &[]);
    assert!(ending.stdout.ends_with("true true\nstring bigint 2\nhi!"), "{}", ending.stdout);
    assert!(ending.stdout.contains("'/main.js'") && ending.stdout.contains("'--two'"));
}

#[test]
fn exit_cannot_be_caught_and_drops_all_tasks() {
    let source = "
        setTimeout(console.log); process.nextTick(console.log); Promise.reject();
        process.exitCode = 7;
        try { process.exit() } finally { console.log() }";
    check_failure(&[("main.js", source)], 7, "");
    check_failure(&[("main.js", "process.exitCode = '4'")], 4, "");
    check_failure(&[("main.js", "process.exit({})")], 1, "must be of type number");
}

#[test]
fn uncaught_errors_show_where_they_were_thrown() {
    let source = "setTimeout(() => {\n  throw new RangeError('late');\n});";
    let place =
        "file:///main.js:2\n  throw new RangeError('late');\n  ^\n\nRangeError: late\n    at";
    check_failure(&[("main.js", source)], 1, place);
    check_failure(&[("main.js", "throw { a: [1] }")], 1, "Uncaught { a: [ 1 ] }");
}

#[test]
fn a_rejection_is_unhandled_only_after_the_microtasks() {
    let late = "const p = Promise.reject(1); queueMicrotask(() => p.catch(console.log))";
    check(&[("main.js", late)], &["1"]);
    let too_late = "const p = Promise.reject(1); setTimeout(() => p.catch(console.log))";
    check_failure(&[("main.js", too_late)], 1, "Uncaught (in promise) 1");
}

#[test]
fn top_level_await_settles_or_is_reported() {
    check(&[("main.mjs", "console.log(await new Promise((r) => setTimeout(r, 1, 5)))")], &["5"]);
    check_failure(&[("main.mjs", "await 0; throw new Error('after')")], 1, "Error: after");
    check_failure(&[("main.mjs", "await new Promise(() => {})")], 13, "unsettled top-level await");
    check(&[("main.mjs", "await new Promise(() => setTimeout(process.exit))")], &[]);
}
