//! The loop as a server drives it: going on after every kind of failure.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use isocov_compiler::Goal;
use isocov_host::{Entry, Uncaught};
use isocov_vm::{HeapOptions, Host, Instance, Object, Promise, Script, Value, Vm};

/// Notes the console's calls and the failures, in order.
#[derive(Default)]
struct Recorder(RefCell<Vec<String>>);

impl Host for Recorder {
    fn rejected_unhandled(&self, vm: &Vm, promise: Instance<Promise>) {
        isocov_host::rejected_unhandled(vm, promise);
    }

    fn enqueue_timeout(&self, vm: &Vm, callback: Object, delay: Duration) {
        isocov_host::enqueue_timeout(vm, callback, delay);
    }

    fn console_called(&self, vm: &mut Vm, kind: &'static str, arguments: &[Value]) {
        let shown = arguments.iter().map(|value| format!(" {}", value.describe(vm)));
        self.0.borrow_mut().push(kind.to_owned() + &shown.collect::<String>());
    }
}

impl Recorder {
    fn note<T>(&self, vm: &Vm, result: Result<T, Uncaught>) {
        self.0.borrow_mut().extend(result.err().map(|uncaught| match uncaught {
            Uncaught::Exception { value, .. } => format!("threw {}", value.describe(vm)),
            Uncaught::Rejection { promise } => {
                format!("rejected {}", promise.result().describe(vm))
            }
            Uncaught::Exit => format!("exit {}", isocov_host::exit_code(vm)),
            Uncaught::Terminated(reason) => format!("{reason:?}"),
        }));
    }
}

/// Runs each script, and then the loop until it is dry.
#[track_caller]
fn check(scripts: &[&str], expected: &[&str]) {
    let recorder = Rc::new(Recorder::default());
    let options = HeapOptions { stress: Some(1), ..HeapOptions::default() };
    let run = |vm: &mut Vm| {
        isocov_host::install(vm, Vec::new());
        for &source in scripts {
            let script = Script::parse_or_throw(vm, source.to_owned().into(), "", Goal::Script);
            let result = script.and_then(|script| script.run(vm));
            recorder.note(vm, Uncaught::catch(vm, result));
            while let Some(deadline) = isocov_host::next_deadline(vm) {
                std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
                let turned = isocov_host::run_due_tasks(vm);
                recorder.note(vm, turned);
            }
        }
    };
    Vm::run(options, &isocov_builtins::LIBRARY, recorder.clone(), run).unwrap();
    assert_eq!(recorder.0.take(), expected);
}

#[test]
fn failures_come_one_at_a_time_and_no_task_is_lost() {
    let source = "
        const fail = (value) => { throw value };
        process.nextTick(fail, 1); process.nextTick(fail, 2);
        queueMicrotask(() => fail(3));
        Promise.reject(4); Promise.reject(5);
        let runs = 5;
        const interval = setInterval(() => { if (++runs === 7) clearInterval(interval); fail(runs) });
        fail(0);";
    let expected = [
        "threw 0",
        "threw 1",
        "threw 2",
        "threw 3",
        "rejected 4",
        "rejected 5",
        "threw 6",
        "threw 7",
    ];
    check(&[source], &expected);
}

#[test]
fn scripts_still_run_after_an_exit() {
    let exits = "setInterval(() => process.exit(2)); setTimeout(() => { throw 'dropped' }, 1e6)";
    check(&[exits, "setTimeout(() => { throw 1 })"], &["exit 2", "threw 1"]);
}

#[test]
fn the_embedder_gets_raw_console_arguments_under_protocol_types() {
    let source = "console.warn('%d', 1); console.assert(0, 2); console.group(); console.groupEnd()";
    check(&[source], &["warning \"%d\" 1", "assert 2", "startGroup", "endGroup"]);
}

#[test]
fn an_asynchronous_wait_times_out() {
    let source = "
        const alive = setInterval(() => {}, 1e6);
        Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1).value
            .then((result) => { clearInterval(alive); throw result });";
    check(&[source], &["rejected \"timed-out\""]);
}

#[test]
fn a_missing_entry_is_one_line_that_names_it() {
    let error = Entry::open("no/such.js".as_ref()).err().unwrap().to_string();
    assert!(error.starts_with("cannot read no/such.js: ") && !error.contains('\n'), "{error}");
}
