//! `console`. Each call goes to the embedder with its raw values, and is then printed.

mod table;

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use isocov_vm::{
    Args, Attributes, Blueprint, Intrinsic, JsResult, Member, NativeFn, Value, Vm, atom,
    number_to_text,
};
use rustc_hash::FxHashMap;

use crate::inspect::{Options, format};
use crate::output::{self, Stream};

const fn method(name: &'static str, code: NativeFn) -> Member {
    Member::method(name, 0, code).with(Attributes::ALL)
}

pub static CONSOLE: Blueprint = Blueprint::object(&[
    method("log", |vm, args| log(vm, args.all(), "log", Stream::Output)),
    method("info", |vm, args| log(vm, args.all(), "info", Stream::Output)),
    method("debug", |vm, args| log(vm, args.all(), "debug", Stream::Output)),
    method("warn", |vm, args| log(vm, args.all(), "warning", Stream::Error)),
    method("error", |vm, args| log(vm, args.all(), "error", Stream::Error)),
    method("dir", dir),
    method("time", time),
    method("timeEnd", |vm, args| report_time(vm, args, "timeEnd")),
    method("timeLog", |vm, args| report_time(vm, args, "timeLog")),
    method("trace", trace),
    method("assert", assert),
    method("clear", |vm, args| Ok(tell(vm, "clear", args.all()))),
    method("count", count),
    method("countReset", count_reset),
    method("group", |vm, args| group(vm, args, "startGroup")),
    method("groupCollapsed", |vm, args| group(vm, args, "startGroupCollapsed")),
    method("groupEnd", group_end),
    method("table", table),
    method("dirxml", |vm, args| log(vm, args.all(), "dirxml", Stream::Output)),
    Member::to_string_tag("console"),
]);

#[derive(Default)]
struct State {
    open_groups: Cell<usize>,
    counts: RefCell<FxHashMap<String, u64>>,
    timers: RefCell<FxHashMap<String, Instant>>,
}

fn tell(vm: &mut Vm, kind: &'static str, arguments: &[Value]) -> Value {
    vm.host().console_called(vm, kind, arguments);
    Value::UNDEFINED
}

fn print(vm: &Vm, stream: Stream, mut text: String) -> JsResult<Value> {
    let open_groups = vm.local::<State>().open_groups.get();
    if open_groups > 0 {
        let margin = "  ".repeat(open_groups);
        text = margin.clone() + &text.replace('\n', &format!("\n{margin}"));
    }
    text.push('\n');
    output::write(stream, text.as_bytes());
    Ok(Value::UNDEFINED)
}

fn log(vm: &mut Vm, arguments: &[Value], kind: &'static str, stream: Stream) -> JsResult<Value> {
    tell(vm, kind, arguments);
    let text = format(vm, arguments)?;
    print(vm, stream, text)
}

fn warn(vm: &mut Vm, text: &str) -> JsResult<Value> {
    tell(vm, "warning", &[vm.string(text).into()]);
    print(vm, Stream::Error, format!("Warning: {text}"))
}

fn dir(vm: &mut Vm, args: Args) -> JsResult<Value> {
    tell(vm, "dir", args.all());
    let options =
        Options { calls_hooks: false, ..Options::default() }.overridden(vm, args.get(1))?;
    let text = options.inspect(vm, args.get(0))?;
    print(vm, Stream::Output, text)
}

fn trace(vm: &mut Vm, args: Args) -> JsResult<Value> {
    tell(vm, "trace", args.all());
    let message = format(vm, args.all())?;
    let prototype = vm.intrinsic(Intrinsic::ErrorPrototype);
    let error = vm.create_error(prototype, Some(vm.string(&message)), Some(args.callee()));
    error.init(vm, atom::NAME, vm.string("Trace"));
    let stack = error.get(vm, atom::STACK)?.to_string(vm)?;
    print(vm, Stream::Error, stack.to_text(vm))
}

fn assert(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if args.get(0).to_boolean() {
        return Ok(Value::UNDEFINED);
    }
    tell(vm, "assert", args.rest(1));
    let separator = match args.rest(1).first() {
        Some(first) if first.is_string() => ": ",
        Some(_) => " ",
        None => "",
    };
    let details = format(vm, args.rest(1))?;
    print(vm, Stream::Error, format!("Assertion failed{separator}{details}"))
}

fn label(vm: &mut Vm, args: Args) -> JsResult<String> {
    let label = args.get(0).defined().map(|label| label.to_string(vm)).transpose()?;
    Ok(label.map_or_else(|| "default".to_owned(), |label| label.to_text(vm)))
}

fn count(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (label, state) = (label(vm, args)?, vm.local::<State>());
    let count =
        *state.counts.borrow_mut().entry(label.clone()).and_modify(|it| *it += 1).or_insert(1);
    log(vm, &[vm.string(&format!("{label}: {count}")).into()], "count", Stream::Output)
}

fn count_reset(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let label = label(vm, args)?;
    if vm.local::<State>().counts.borrow_mut().remove(&label).is_none() {
        warn(vm, &format!("Count for '{label}' does not exist"))?;
    }
    Ok(Value::UNDEFINED)
}

fn group(vm: &mut Vm, args: Args, kind: &'static str) -> JsResult<Value> {
    if args.is_empty() {
        tell(vm, kind, &[]);
    } else {
        log(vm, args.all(), kind, Stream::Output)?;
    }
    vm.local::<State>().open_groups.update(|count| count + 1);
    Ok(Value::UNDEFINED)
}

fn group_end(vm: &mut Vm, args: Args) -> JsResult<Value> {
    vm.local::<State>().open_groups.update(|count| count.saturating_sub(1));
    Ok(tell(vm, "endGroup", args.all()))
}

fn time(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (label, state) = (label(vm, args)?, vm.local::<State>());
    if state.timers.borrow().contains_key(&label) {
        return warn(vm, &format!("Label '{label}' already exists for console.time()"));
    }
    state.timers.borrow_mut().insert(label, Instant::now());
    Ok(Value::UNDEFINED)
}

fn report_time(vm: &mut Vm, args: Args, method: &str) -> JsResult<Value> {
    let (label, state) = (label(vm, args)?, vm.local::<State>());
    let Some(started) = state.timers.borrow().get(&label).copied() else {
        return warn(vm, &format!("No such label '{label}' for console.{method}()"));
    };
    let line = Value::from(vm.string(&format!("{label}: {}", duration_text(started.elapsed()))));
    if method == "timeEnd" {
        state.timers.borrow_mut().remove(&label);
        return log(vm, &[line], "timeEnd", Stream::Output);
    }
    let arguments = isocov_vm::RootedVec::collect(vm, [line].iter().chain(args.rest(1)).copied());
    log(vm, &arguments, "log", Stream::Output)
}

fn duration_text(duration: Duration) -> String {
    let (whole, fraction) = (duration.as_secs(), duration.subsec_millis());
    match (whole / 3600, whole / 60 % 60, whole % 60) {
        (0, 0, 0) => format!("{}ms", number_to_text(duration.as_micros() as f64 / 1e3)),
        (0, 0, seconds) => format!("{seconds}.{fraction:03}s"),
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}.{fraction:03} (m:ss.mmm)"),
        (hours, minutes, seconds) => {
            format!("{hours}:{minutes:02}:{seconds:02}.{fraction:03} (h:mm:ss.mmm)")
        }
    }
}

fn table(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some(data) = args.get(0).as_object().filter(|data| !data.is_callable()) else {
        return log(vm, &[args.get(0)], "table", Stream::Output);
    };
    tell(vm, "table", args.all());
    let text = table::render(vm, data, args.get(1))?;
    print(vm, Stream::Output, text)
}
