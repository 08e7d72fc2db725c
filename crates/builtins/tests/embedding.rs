//! What only an embedder can bring about: a precise collection, and an interrupt.

use std::rc::Rc;

use isocov_builtins::LIBRARY;
use isocov_compiler::Goal;
use isocov_vm::{
    Collection, Failure, HeapOptions, Host, JsResult, Member, Script, Termination, Value, Vm,
};

struct Terminator;

impl Host for Terminator {
    fn interrupt(&self, vm: &mut Vm) -> JsResult<()> {
        Err(vm.terminate(Termination::Requested))
    }
}

static GLOBALS: &[Member] = &[Member::method("interrupt", 1, |vm, args| {
    vm.interrupts().raise(Vm::HOST_INTERRUPT);
    Ok(args.get(0))
})];

fn with_vm(body: impl FnOnce(&mut Vm)) {
    Vm::run(HeapOptions::default(), &LIBRARY, Rc::new(Terminator), |vm| {
        vm.realm().add_globals(vm, GLOBALS);
        body(vm);
    })
    .unwrap();
}

fn run(vm: &mut Vm, source: &str) -> JsResult<Value> {
    Script::parse_or_throw(vm, source.to_owned().into(), "test.js", Goal::Script)?.run(vm)
}

/// The script's value as text. Afterwards all garbage is collected, and its cleanup has run.
fn run_and_collect(vm: &mut Vm, source: &str) -> String {
    let text = run(vm, source).unwrap().to_string(vm).unwrap().to_text(vm);
    vm.run_jobs().unwrap();
    vm.collect_when_idle(Collection::Full).unwrap();
    vm.run_jobs().unwrap();
    text
}

#[test]
fn weak_references_end_with_their_targets() {
    with_vm(|vm| {
        run_and_collect(
            vm,
            "var reported = [], kept = {}, token = {}, map = new WeakMap(), references;
             var registry = new FinalizationRegistry((held) => reported.push(held));
             (() => {
               const [key, value, lost, withdrawn] = [{}, {}, {}, {}];
               map.set(kept, key).set(key, value).set(lost, { lost });
               references = [value, lost].map((target) => new WeakRef(target));
               registry.register(value, 'value', token);
               registry.register(lost, 'lost', token);
               registry.register(withdrawn, 'withdrawn', withdrawn);
               registry.unregister(withdrawn);
             })();",
        );
        let state = "`${reported} ${references.map((it) => !!it.deref())}`";
        assert_eq!(run_and_collect(vm, state), "lost true,false");
        run_and_collect(vm, "kept = null");
        assert_eq!(run_and_collect(vm, state), "lost,value false,false");
        assert_eq!(run_and_collect(vm, "registry.unregister(token)"), "false");
    });
}

#[test]
fn endless_builtins_can_be_terminated() {
    with_vm(|vm| {
        for source in [
            "/(a+)+b/.test(interrupt('a'.repeat(99)))",
            "[].indexOf.call({ length: 2 ** 53 }, interrupt(1))",
            "[].reverse.call(interrupt({ length: 2 ** 53 }))",
            "[].join.call({ length: 2 ** 53 }, interrupt(''))",
            "String.raw(interrupt({ raw: { length: 2 ** 53 } }))",
        ] {
            let failure = run(vm, source).map(drop).map_err(|throw| vm.take_failure(throw));
            assert!(
                matches!(failure, Err(Failure::Terminated(Termination::Requested))),
                "{source}"
            );
        }
        assert_eq!(run_and_collect(vm, "/(a+)+b/.exec('aab')"), "aab,aa");
    });
}
