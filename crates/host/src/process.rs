//! `process` and `performance`.

use std::cell::{Cell, RefCell};
use std::io::IsTerminal;
use std::time::{Duration, Instant, SystemTime};

use isocov_vm::{
    Args, Array, Attributes, Blueprint, Intrinsic, JsBigInt, JsResult, Member, Object, Realm,
    RootedVec, Termination, TypedArray, Value, Vm,
};

use crate::errors::{coded, error, invalid_argument};
use crate::output::{self, Stream};
use crate::{event_loop, loader};

/// What Node exits with when the entry's top-level await never settles.
const UNSETTLED_AWAIT: i32 = 13;

pub const PLATFORM: &str = if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS };

pub static PROCESS: Blueprint = Blueprint::object(&[
    Member::computed("arch", |vm, _| vm.string(arch()).into()).with(Attributes::ALL),
    Member::computed("argv", argv).with(Attributes::ALL),
    Member::method("cwd", 0, cwd).with(Attributes::ALL),
    Member::computed("env", env).with(Attributes::ALL),
    Member::computed("execArgv", |vm, _| Array::new(vm, &[]).into()).with(Attributes::ALL),
    Member::method("exit", 1, exit).with(Attributes::ALL),
    Member::accessor("exitCode", get_exit_code, set_exit_code).with(Attributes::ENUMERABLE),
    Member::object("hrtime", &HRTIME).with(Attributes::ALL),
    Member::method("nextTick", 1, event_loop::next_tick).with(Attributes::ALL),
    Member::computed("pid", |_, _| std::process::id().into()).with(Attributes::ALL),
    Member::text("platform", PLATFORM).with(Attributes::ALL),
    Member::object("stderr", &STDERR).with(Attributes::ALL),
    Member::object("stdout", &STDOUT).with(Attributes::ALL),
    Member::method("uptime", 0, |vm, _| Ok(uptime(vm).as_secs_f64().into())).with(Attributes::ALL),
    Member::to_string_tag("process"),
]);

static HRTIME: Blueprint =
    Blueprint::function("hrtime", 1, hrtime).finished_by(|vm, realm, hrtime| {
        let bigint =
            Member::method(
                "bigint",
                0,
                |vm, _| Ok(JsBigInt::new(vm, uptime(vm).as_nanos()).into()),
            );
        realm.install(vm, hrtime, &[bigint.with(Attributes::ALL)]);
    });

static STDOUT: Blueprint = Blueprint::object(&[
    Member::number("fd", 1.0).with(Attributes::ALL),
    Member::computed("isTTY", |_, _| is_tty(std::io::stdout())).with(Attributes::ALL),
    Member::method("write", 3, |vm, args| write(vm, args, Stream::Output)),
]);

static STDERR: Blueprint = Blueprint::object(&[
    Member::number("fd", 2.0).with(Attributes::ALL),
    Member::computed("isTTY", |_, _| is_tty(std::io::stderr())).with(Attributes::ALL),
    Member::method("write", 3, |vm, args| write(vm, args, Stream::Error)),
]);

pub static PERFORMANCE: Blueprint = Blueprint::object(&[
    Member::method("now", 0, |vm, _| Ok(milliseconds(uptime(vm)).into())),
    Member::computed("timeOrigin", |vm, _| {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        milliseconds(now.saturating_sub(uptime(vm))).into()
    }),
    Member::to_string_tag("Performance"),
]);

#[derive(Default)]
struct Process {
    started: Cell<Option<Instant>>,
    argv: RefCell<Vec<String>>,
    exit_code: Cell<Option<i32>>,
    is_exiting: Cell<bool>,
}

pub(crate) fn start(vm: &Vm, argv: Vec<String>) {
    let process = vm.local::<Process>();
    process.started.set(Some(Instant::now()));
    process.argv.replace(argv);
}

/// What the program has asked to exit with, or else 13 while the entry module awaits, or else 0.
pub fn exit_code(vm: &Vm) -> i32 {
    output::flush();
    let default = if loader::is_main_unsettled(vm) { UNSETTLED_AWAIT } else { 0 };
    vm.local::<Process>().exit_code.get().unwrap_or(default)
}

/// Whether `process.exit` has caused the termination that has just ended.
pub(crate) fn take_exit_request(vm: &Vm) -> bool {
    vm.local::<Process>().is_exiting.take()
}

pub(crate) fn arch() -> &'static str {
    match std::env::consts::ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    }
}

fn uptime(vm: &Vm) -> Duration {
    vm.local::<Process>().started.get().map(|started| started.elapsed()).unwrap_or_default()
}

pub(crate) fn milliseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

fn is_tty(stream: impl IsTerminal) -> Value {
    stream.is_terminal().then_some(true).into()
}

fn argv(vm: &Vm, _: Realm) -> Value {
    let argv = vm.local::<Process>().argv.borrow().clone();
    Array::from_list(vm, RootedVec::collect(vm, argv.iter().map(|it| vm.string(it).into()))).into()
}

fn env(vm: &Vm, _: Realm) -> Value {
    let env = Object::new(vm);
    for (name, value) in std::env::vars_os() {
        env.init(vm, &*name.to_string_lossy(), vm.string(&value.to_string_lossy()));
    }
    env.into()
}

fn cwd(vm: &mut Vm, _: Args) -> JsResult<Value> {
    let path = std::env::current_dir().map_err(|why| error(vm, "ENOENT", format!("cwd: {why}")))?;
    Ok(vm.string(&path.to_string_lossy()).into())
}

fn get_exit_code(vm: &mut Vm, _: Args) -> JsResult<Value> {
    Ok(vm.local::<Process>().exit_code.get().into())
}

fn set_exit_code(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let given = args.get(0);
    let parsed = || given.as_string()?.to_text(vm).trim().parse::<i32>().ok().map(f64::from);
    let code = match given.as_number().or_else(parsed) {
        None if given.is_nullish() => None,
        None => return Err(invalid_argument(vm, "code", "of type number", given)),
        Some(code) if code.fract() == 0.0 => Some(isocov_vm::to_int32(code)),
        Some(_) => {
            let message = "The value of \"code\" is out of range. It must be an integer. Received";
            let message = format!("{message} {}", given.describe(vm));
            return Err(coded(vm, Intrinsic::RangeErrorPrototype, "ERR_OUT_OF_RANGE", message));
        }
    };
    vm.local::<Process>().exit_code.set(code);
    Ok(Value::UNDEFINED)
}

fn exit(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if !args.get(0).is_undefined() {
        set_exit_code(vm, args)?;
    }
    let process = vm.local::<Process>();
    process.exit_code.update(|code| code.or(Some(0)));
    process.is_exiting.set(true);
    event_loop::drop_all_tasks(vm);
    loader::forget_main(vm);
    Err(vm.terminate(Termination::Requested))
}

fn hrtime(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let mut nanoseconds = uptime(vm).as_nanos() as i64;
    if let Some(given) = args.get(0).defined() {
        let earlier = (given.as_array())
            .ok_or_else(|| invalid_argument(vm, "time", "an instance of Array", given))?;
        for (index, unit) in [(0_u32, 1_000_000_000), (1, 1)] {
            let part = earlier.get(vm, index)?.to_saturated(vm)?;
            nanoseconds = nanoseconds.saturating_sub(part.saturating_mul(unit));
        }
    }
    let parts = [nanoseconds.div_euclid(1_000_000_000), nanoseconds.rem_euclid(1_000_000_000)];
    Ok(Array::new(vm, &parts.map(Value::from)).into())
}

fn write(vm: &mut Vm, args: Args, stream: Stream) -> JsResult<Value> {
    let chunk = args.get(0);
    if let Some(text) = chunk.as_string() {
        output::write(stream, text.to_text(vm).as_bytes());
    } else if let Some(view) = chunk.downcast::<TypedArray>() {
        output::write(stream, &view.buffer.bytes(vm)[view.byte_range()]);
    } else {
        let expected = "of type string or an instance of TypedArray";
        return Err(invalid_argument(vm, "chunk", expected, chunk));
    }
    if let Some(callback) = args.get(1).as_callable().or(args.get(2).as_callable()) {
        event_loop::enqueue_tick(vm, callback);
    }
    Ok(Value::TRUE)
}
