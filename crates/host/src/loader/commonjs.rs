//! `require`, and the face that a CommonJS or JSON module shows to `import`.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use isocov_compiler::Text;
use isocov_vm::{
    Args, Array, Blueprint, Chars, Class, Field, Global, Instance, IntoKey, JsResult, JsString,
    Member, Module, NativeFn, NativeKind, Object, Obstacle, Script, Value, Vm, traced,
};
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::file::{Asker, File};
use super::resolve::resolve_path;
use super::{esm, file_url};
use crate::errors::{error, expect_string, type_error};
use crate::node::BuiltinModule;

/// The export that stands for all of `module.exports`, in both directions.
const WHOLE_EXPORT: &str = "module.exports";

static MODULE_PROTOTYPE: Blueprint =
    Blueprint::object(&[Member::method("require", 1, |vm, args| {
        require_from(vm, args.this(), args.get(0))
    })]);

traced! {
    struct State {
        /// `require.cache`, which scripts may change.
        cache: Object,
        main: Field<Value>,
    }
}

impl Class for State {
    const NAME: &'static str = "CommonJS";
}

fn state(vm: &Vm) -> Instance<State> {
    vm.realm()
        .state(vm, || State { cache: Object::with_prototype(vm, None), main: Field::default() })
}

/// The scripts that were parsed for their export names, so that running them parses nothing again.
#[derive(Default)]
struct Prepared(RefCell<FxHashMap<PathBuf, Global<Script>>>);

pub fn path_string(vm: &Vm, path: &Path) -> JsString {
    vm.string(&path.to_string_lossy())
}

/// As `File::load`, but a CommonJS file is kept for later.
pub fn prepare(vm: &mut Vm, path: &Path, url: &Url, asker: Asker) -> JsResult<File> {
    let prepared = vm.local::<Prepared>();
    if let Some(script) = prepared.0.borrow().get(path) {
        return Ok(File::CommonJs(script.get(vm)));
    }
    let file = File::load(vm, path, url, asker)?;
    if let File::CommonJs(script) = file {
        prepared.0.borrow_mut().insert(path.to_owned(), Global::new(vm, script));
    }
    Ok(file)
}

pub fn run_main(vm: &mut Vm, path: &Path, file: File) -> JsResult<()> {
    let module = new_module(vm, path, Value::NULL)?;
    module.set(vm, "id", vm.string("."))?;
    state(vm).main.set(vm, module.into());
    run(vm, module, path, file)
}

fn new_module(vm: &mut Vm, path: &Path, parent: Value) -> JsResult<Object> {
    let module = Object::with_capacity(vm, vm.intrinsic(&MODULE_PROTOTYPE), 7);
    let filename = path_string(vm, path);
    module.init(vm, "id", filename);
    module.init(vm, "path", path_string(vm, path.parent().unwrap_or(path)));
    module.init(vm, "exports", Object::new(vm));
    module.init(vm, "filename", filename);
    module.init(vm, "loaded", false);
    module.init(vm, "children", Array::new(vm, &[]));
    module.init_property(
        vm,
        "parent",
        isocov_vm::Property::data(parent, isocov_vm::Attributes::HIDDEN),
    );
    if let Some(parent) = parent.as_object()
        && let Some(children) = parent.get(vm, "children")?.as_array()
    {
        children.set(vm, children.length(), module)?;
    }
    Ok(module)
}

/// The module is in the cache while it runs, for cycles, and leaves it if it throws.
fn run(vm: &mut Vm, module: Object, path: &Path, file: File) -> JsResult<()> {
    let (cache, key) = (state(vm).cache, path_string(vm, path).into_key(vm));
    cache.set(vm, key, module)?;
    let ran = match file {
        File::Json(value) => module.set(vm, "exports", value),
        File::CommonJs(script) => call_wrapper(vm, module, script),
        File::Module(_) => unreachable!("an ES module is evaluated through its record"),
    };
    match ran {
        Ok(()) => module.set(vm, "loaded", true),
        Err(_) => {
            cache.ordinary_delete(vm, key);
            ran
        }
    }
}

/// A `require` that resolves from `path`, which need not exist.
pub fn create_require(vm: &mut Vm, path: &Path) -> JsResult<Object> {
    let module = new_module(vm, path, Value::UNDEFINED)?;
    Ok(new_require(vm, module))
}

fn new_require(vm: &Vm, module: Object) -> Object {
    let bound = |name, code: NativeFn| {
        vm.realm().native(vm, NativeKind::Function, vm.string(name), 1, code, &[module.into()])
    };
    let require = bound("require", |vm, args| require_from(vm, args.captured(0), args.get(0)));
    let resolve = bound("resolve", |vm, args| {
        if find_builtin(vm, args.get(0)).is_some() {
            return Ok(args.get(0));
        }
        let path = resolve_from(vm, args.captured(0), args.get(0))?;
        Ok(path_string(vm, &path).into())
    });
    require.init(vm, "resolve", resolve);
    require.init(vm, "main", state(vm).main.get());
    require.init(vm, "cache", state(vm).cache);
    require
}

fn find_builtin(vm: &Vm, specifier: Value) -> Option<BuiltinModule> {
    BuiltinModule::find(&specifier.as_string()?.to_text(vm))
}

fn call_wrapper(vm: &mut Vm, module: Object, script: Script) -> JsResult<()> {
    let require = new_require(vm, module);
    let exports = module.get(vm, "exports")?;
    let arguments = [
        exports,
        require.into(),
        module.into(),
        module.get(vm, "filename")?,
        module.get(vm, "path")?,
    ];
    vm.call(script.top_level(vm), exports, &arguments).map(drop)
}

fn resolve_from(vm: &mut Vm, parent: Value, specifier: Value) -> JsResult<PathBuf> {
    let specifier = expect_string(vm, "id", specifier)?.to_text(vm);
    if specifier.is_empty() {
        let message = "The argument 'id' must be a non-empty string. Received ''";
        return Err(type_error(vm, "ERR_INVALID_ARG_VALUE", message));
    }
    let filename = parent.get(vm, "filename")?.to_string(vm)?.to_text(vm);
    let filename =
        std::path::absolute(filename).map_err(|why| vm.error(format!("module.filename: {why}")))?;
    resolve_path(vm, &filename, &specifier, Asker::Require)
}

fn require_from(vm: &mut Vm, parent: Value, specifier: Value) -> JsResult<Value> {
    if let Some(builtin) = find_builtin(vm, specifier) {
        return Ok(builtin.exports(vm).into());
    }
    let path = resolve_from(vm, parent, specifier)?;
    require(vm, &path, parent)
}

fn require(vm: &mut Vm, path: &Path, parent: Value) -> JsResult<Value> {
    if let Some(module) = state(vm).cache.get(vm, path_string(vm, path))?.as_object() {
        return module.get(vm, "exports");
    }
    let url = file_url(path);
    if let Some(record) = esm::find(vm, &url).filter(|record| !record.is_synthetic()) {
        return require_record(vm, record, path, parent);
    }
    let file = prepare(vm, path, &url, Asker::Require)?;
    if let File::Module(script) = file {
        return require_record(vm, esm::register(vm, &url, script), path, parent);
    }
    vm.local::<Prepared>().0.borrow_mut().remove(path);
    let module = new_module(vm, path, parent)?;
    run(vm, module, path, file)?;
    module.get(vm, "exports")
}

/// An ES module enters the cache only once it has run, so that a cycle is noticed.
fn require_record(
    vm: &mut Vm,
    record: Instance<Module>,
    path: &Path,
    parent: Value,
) -> JsResult<Value> {
    let exports = evaluate(vm, record, path)?;
    let module = new_module(vm, path, parent)?;
    module.set(vm, "exports", exports)?;
    module.set(vm, "loaded", true)?;
    state(vm).cache.set(vm, path_string(vm, path), module).map(|()| exports)
}

/// What `require` gives for an ES module.
fn evaluate(vm: &mut Vm, record: Instance<Module>, path: &Path) -> JsResult<Value> {
    record.link(vm)?;
    record.evaluate_now(vm)?.map_err(|obstacle| {
        let (code, reason) = match obstacle {
            Obstacle::Cycle => ("ERR_REQUIRE_CYCLE_MODULE", "in a cycle"),
            Obstacle::TopLevelAwait => {
                ("ERR_REQUIRE_ASYNC_MODULE", "with top-level await. Use import() instead")
            }
        };
        error(vm, code, format!("Cannot require() ES Module {} {reason}.", path.display()))
    })?;
    let namespace = record.namespace(vm)?;
    if namespace.has_property(vm, WHOLE_EXPORT)? {
        return namespace.get(vm, WHOLE_EXPORT);
    }
    if !namespace.has_property(vm, "default")? || namespace.has_property(vm, "__esModule")? {
        return Ok(namespace.into());
    }
    // Transpiled importers look for this mark before they trust `default`.
    Ok(record.namespace_with(vm, "__esModule".into(), Value::TRUE)?.into())
}

/// The record that `import` sees for a file that is no ES module.
pub fn facade(vm: &mut Vm, path: &Path, file: File) -> JsResult<Instance<Module>> {
    let mut names = vec!["default".into()];
    if let File::CommonJs(script) = file {
        names.push(WHOLE_EXPORT.into());
        add_export_names(vm, path, script, &mut names, &mut FxHashSet::default())?;
    }
    let evaluator = vm.native_closure(1, evaluate_facade, &[path_string(vm, path).into()]);
    Ok(Module::synthetic(vm, names, Some(evaluator)))
}

fn add_export_names(
    vm: &mut Vm,
    path: &Path,
    script: Script,
    names: &mut Vec<Text>,
    seen: &mut FxHashSet<PathBuf>,
) -> JsResult<()> {
    vm.check_stack()?;
    seen.insert(path.to_owned());
    let exports = script.commonjs_exports();
    names.extend(exports.names);
    for specifier in exports.reexports {
        // What cannot be loaded is an error only if the script comes to require it.
        let resolved = resolve_path(vm, path, &specifier, Asker::Require);
        let Some(path) = vm.catch(resolved)?.ok().filter(|path| !seen.contains(path)) else {
            continue;
        };
        let file = prepare(vm, &path, &file_url(&path), Asker::Require);
        if let Ok(File::CommonJs(script)) = vm.catch(file)? {
            add_export_names(vm, &path, script, names, seen)?;
        }
    }
    Ok(())
}

fn evaluate_facade(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let record = args.get(0).downcast::<Module>().expect("an evaluator is given its record");
    let path = PathBuf::from(args.captured(0).to_string(vm)?.to_text(vm));
    let exports = require(vm, &path, Value::UNDEFINED)?;
    for name in record.own_export_names() {
        let key = Chars::from(&name).into_key(vm);
        let value = match exports.as_object() {
            _ if name == "default".into() || name == WHOLE_EXPORT.into() => Ok(exports),
            Some(object) if object.has_own_property(vm, key)? => object.get(vm, key),
            _ => continue,
        };
        record.set_export(vm, &name, vm.catch(value)?.unwrap_or_default());
    }
    Ok(Value::UNDEFINED)
}
