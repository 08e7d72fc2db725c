//! What test262 asks of a host: `print`, `$262`, and modules.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use isocov_compiler::{Goal, ModuleRequest};
use isocov_vm::{
    Args, ArrayBuffer, Blueprint, Collection, Global, Host, Instance, JsResult, Member, Module,
    Object, Realm, Script, Value, Vm,
};

#[derive(Default)]
pub struct Printed(pub RefCell<Vec<String>>);

static GLOBALS: &[Member] = &[
    Member::method("print", 1, print),
    Member::method("setTimeout", 2, set_timeout),
    Member::object("$262", &HOOKS),
];

static HOOKS: Blueprint = Blueprint::object(&[
    Member::object("agent", &AGENT),
    Member::method("createRealm", 0, create_realm),
    Member::method("detachArrayBuffer", 1, detach_array_buffer),
    Member::method("evalScript", 1, eval_script),
    Member::method("gc", 0, |vm, _| vm.collect(Collection::Full).map(|()| Value::UNDEFINED)),
    Member::computed("global", |_, realm| realm.global().into()),
]);

/// No other agent is ever started, so there is never a report.
static AGENT: Blueprint = Blueprint::object(&[
    Member::method("getReport", 0, |_, _| Ok(Value::NULL)),
    Member::method("monotonicNow", 0, |_, _| Ok((EPOCH.elapsed().as_secs_f64() * 1e3).into())),
]);

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn install(vm: &Vm, realm: Realm) {
    realm.add_globals(vm, GLOBALS);
}

/// Runs jobs, and then timeouts until the test has printed its result.
pub fn run_until_idle(vm: &mut Vm) -> JsResult<()> {
    let timeouts = vm.local::<Timeouts>();
    let is_waiting = |vm: &Vm| vm.local::<Printed>().0.borrow().is_empty();
    vm.run_jobs()?;
    while is_waiting(vm)
        && let Some((deadline, callback)) = timeouts.take_earliest()
    {
        std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
        vm.call(callback.get(vm), Value::UNDEFINED, &[])?;
        vm.run_jobs()?;
    }
    Ok(())
}

#[derive(Default)]
struct Timeouts(RefCell<Vec<(Instant, Global<Object>)>>);

impl Timeouts {
    fn add(&self, vm: &Vm, callback: Object, delay: Duration) {
        self.0.borrow_mut().push((Instant::now() + delay, Global::new(vm, callback)));
    }

    fn take_earliest(&self) -> Option<(Instant, Global<Object>)> {
        let mut timeouts = self.0.borrow_mut();
        let earliest = (0..timeouts.len()).min_by_key(|&index| timeouts[index].0)?;
        Some(timeouts.remove(earliest))
    }
}

/// Without it, the harness waits by spinning on promises, and no timeout would ever be reached.
fn set_timeout(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let delay = Duration::from_millis(args.get(1).to_uint32(vm)?.into());
    vm.local::<Timeouts>().add(vm, args.get(0).to_callable(vm)?, delay);
    Ok(Value::UNDEFINED)
}

fn print(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let line = args.get(0).to_string(vm)?.to_text(vm);
    vm.local::<Printed>().0.borrow_mut().push(line);
    Ok(Value::UNDEFINED)
}

fn create_realm(vm: &mut Vm, _: Args) -> JsResult<Value> {
    let realm = Realm::create(vm);
    install(vm, realm);
    Ok(realm.intrinsic(vm, &HOOKS).into())
}

fn detach_array_buffer(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let buffer = args.get(0).downcast::<ArrayBuffer>();
    buffer.ok_or_else(|| vm.type_error("Only an ArrayBuffer can be detached"))?.detach();
    Ok(Value::NULL)
}

fn eval_script(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let source = args.get(0).to_string(vm)?.to_source(vm);
    Script::parse_or_throw(vm, source, "evalScript", Goal::Script)?.run(vm)
}

/// Modules are named by their paths.
#[derive(Default)]
pub struct Modules(RefCell<HashMap<PathBuf, Global<Instance<Module>>>>);

impl Modules {
    pub fn add(&self, vm: &Vm, path: &Path, script: Script) -> Instance<Module> {
        self.remember(vm, path, Module::from_script(vm, script))
    }

    fn remember(&self, vm: &Vm, path: &Path, module: Instance<Module>) -> Instance<Module> {
        self.0.borrow_mut().insert(path.to_owned(), Global::new(vm, module));
        module
    }
}

impl Host for Modules {
    fn enqueue_timeout(&self, vm: &Vm, callback: Object, delay: Duration) {
        vm.local::<Timeouts>().add(vm, callback, delay);
    }

    fn load_module(
        &self,
        vm: &mut Vm,
        referrer: &str,
        request: &ModuleRequest,
    ) -> JsResult<Instance<Module>> {
        let unreadable = |error| vm.error(format!("Cannot load {}: {error}", request.specifier));
        let path = Path::new(referrer).with_file_name(request.specifier.to_string());
        let path = path.canonicalize().map_err(unreadable)?;
        if let Some(module) = self.0.borrow().get(&path) {
            return Ok(module.get(vm));
        }
        let text = std::fs::read_to_string(&path).map_err(unreadable)?;
        if request.attributes.contains(&("type".into(), "json".into())) {
            let (json, text) = (vm.realm().global().get(vm, "JSON")?, vm.string(&text));
            let value = json.invoke(vm, "parse", &[text.into()])?;
            return Ok(self.remember(vm, &path, Module::with_default_export(vm, value)));
        }
        let script =
            Script::parse_or_throw(vm, text.into(), &path.to_string_lossy(), Goal::Module)?;
        Ok(self.add(vm, &path, script))
    }
}
