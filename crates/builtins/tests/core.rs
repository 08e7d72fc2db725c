//! Behaviour that test262 leaves open or covers thinly. Each script prints lines, and the text file
//! beside it holds what Node 24 prints for it, as a script named `test.js`.

use std::cell::RefCell;
use std::rc::Rc;

use isocov_builtins::LIBRARY;
use isocov_compiler::Goal;
use isocov_vm::{Args, HeapOptions, Host, JsResult, Member, Script, Value, Vm};

struct NoHost;

impl Host for NoHost {}

#[derive(Default)]
struct Output(RefCell<String>);

static GLOBALS: &[Member] = &[Member::method("print", 1, print)];

fn print(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let line = args.get(0).to_string(vm)?.to_text(vm) + "\n";
    vm.local::<Output>().0.borrow_mut().push_str(&line);
    Ok(Value::UNDEFINED)
}

fn check(source: &str, expected: &str, stress: Option<u32>) {
    let options = HeapOptions { stress, ..HeapOptions::default() };
    let output = Vm::run(options, &LIBRARY, Rc::new(NoHost), |vm| {
        vm.realm().add_globals(vm, GLOBALS);
        let script = Script::parse_or_throw(vm, source.to_owned().into(), "test.js", Goal::Script);
        let result = script.and_then(|script| script.run(vm)).and_then(|_| vm.run_jobs());
        if let Err(exception) = vm.catch(result).unwrap() {
            panic!("uncaught {}", exception.describe(vm));
        }
        vm.local::<Output>().0.take()
    })
    .unwrap();
    for (index, (line, expected)) in output.lines().zip(expected.lines()).enumerate() {
        assert_eq!(line, expected, "line {}", index + 1);
    }
    assert_eq!(output.lines().count(), expected.lines().count());
}

macro_rules! scripts {
    ($($name:ident: $stress:expr,)*) => {$(
        #[test]
        fn $name() {
            check(
                include_str!(concat!("core/", stringify!($name), ".js")),
                include_str!(concat!("core/", stringify!($name), ".txt")),
                $stress,
            );
        }
    )*};
}

const STRESSED: Option<u32> = Some(1);

scripts! {
    stack_frames: STRESSED,
    stack_hooks: STRESSED,
    number_digits: None,
    error_messages: STRESSED,
    deep_nesting: None,
    array_model: Some(50),
    collection_model: Some(50),
    data_messages: STRESSED,
    patterns: Some(50),
    collation: None,
    storage: Some(500),
    sort_order: Some(5000),
    locale_numbers: Some(50),
    locale_dates: Some(50),
    sloppy_functions: STRESSED,
}

/// Node honours all of these, so it cannot supply the expected text.
#[test]
fn unsupported_locales_and_options_are_named() {
    let source = r#"
        const date = new Date(0);
        for (const [value, locales, options] of [
            [1, "de-DE"],
            [[1], ["en-GB", "en-US"]],
            [1, "en", { style: "unit", unit: "meter" }],
            [1, "en", { notation: "scientific" }],
            [1n, "en", { style: "currency", currency: "USD", currencyDisplay: "name" }],
            [1n << 200000n],
            [date, "en", { era: "long" }],
            [date, "en", { year: "numeric", day: "numeric" }],
            [date, "en", { timeZone: "Asia/Kathmandu", timeStyle: "full" }],
        ]) {
            try { print(value.toLocaleString(locales, options)); } catch (error) { print(error); }
        }"#;
    let expected = [
        ("Number", "the locale \"de-DE\", only en-US"),
        ("Number", "the locale \"en-GB\", only en-US"),
        ("Number", "the option style: \"unit\""),
        ("Number", "the option notation: \"scientific\""),
        ("BigInt", "the option currencyDisplay: \"name\""),
        ("BigInt", "more than 100000 bits"),
        ("Date", "the option era: \"long\""),
        ("Date", "year and day without month"),
        ("Date", "the long name of the time zone Asia/Kathmandu"),
    ]
    .map(|(class, what)| {
        format!("RangeError: {class}.prototype.toLocaleString does not support {what}\n")
    });
    check(source, &expected.concat(), None);
}
