//! The module map of `import`.

use std::cell::RefCell;
use std::path::Path;

use isocov_compiler::{ModuleRequest, Text};
use isocov_vm::{Args, Global, Instance, JsResult, Module, NativeKind, Object, Script, Value, Vm};
use rustc_hash::FxHashMap;
use url::Url;

use super::commonjs;
use super::file::{Asker, File, is_json};
use super::resolve::{builtin_url, resolve_import, resolve_url};
use crate::errors::type_error;
use crate::node::BuiltinModule;

#[derive(Default)]
struct ModuleMap(RefCell<FxHashMap<Url, Global<Instance<Module>>>>);

pub(super) fn find(vm: &Vm, url: &Url) -> Option<Instance<Module>> {
    Some(vm.local::<ModuleMap>().0.borrow().get(url)?.get(vm))
}

fn remember(vm: &Vm, url: &Url, module: Instance<Module>) -> Instance<Module> {
    vm.local::<ModuleMap>().0.borrow_mut().insert(url.clone(), Global::new(vm, module));
    module
}

pub(super) fn register(vm: &Vm, url: &Url, script: Script) -> Instance<Module> {
    remember(vm, url, Module::from_script(vm, script))
}

/// For `Host::load_module`.
pub fn load_module(
    vm: &mut Vm,
    referrer: &str,
    request: &ModuleRequest,
) -> JsResult<Instance<Module>> {
    let specifier = request.specifier.to_string();
    if let Some(builtin) = BuiltinModule::find(&specifier) {
        let url = builtin_url(builtin);
        check_type(vm, Path::new(builtin.name), &url, request)?;
        return Ok(
            find(vm, &url).unwrap_or_else(|| remember(vm, &url, builtin_record(vm, builtin)))
        );
    }
    let (path, url) = resolve_import(vm, referrer, &specifier)?;
    check_type(vm, &path, &url, request)?;
    if let Some(module) = find(vm, &url) {
        return Ok(module);
    }
    let module = match commonjs::prepare(vm, &path, &url, Asker::Import)? {
        File::Module(script) => return Ok(register(vm, &url, script)),
        file => commonjs::facade(vm, &path, file)?,
    };
    Ok(remember(vm, &url, module))
}

/// Accessors are left out, so importing a missing constant by name fails at link time.
fn builtin_record(vm: &Vm, builtin: BuiltinModule) -> Instance<Module> {
    let exports = builtin.exports(vm);
    let named = exports.ordinary_named_keys(vm).into_iter().filter_map(|key| {
        let property =
            exports.ordinary_get_own_property(vm, key).filter(|it| it.is_enumerable())?;
        Some((Text::from(key.as_name()?.to_text(vm).as_str()), property.value()?))
    });
    let all: Vec<(Text, Value)> = named.chain([("default".into(), exports.into())]).collect();
    let record = Module::synthetic(vm, all.iter().map(|(name, _)| name.clone()), None);
    for (name, value) in &all {
        record.set_export(vm, name, *value);
    }
    record
}

fn check_type(vm: &Vm, path: &Path, url: &Url, request: &ModuleRequest) -> JsResult<()> {
    let given = request.attributes.first().map(|(_, value)| value.to_string());
    let extension = path.extension().map(|extension| extension.to_string_lossy());
    let (code, message) = match (given.as_deref(), extension.as_deref()) {
        (Some("json"), Some("json")) | (None, None | Some("js" | "mjs" | "cjs")) => return Ok(()),
        (Some("json"), _) => (
            "ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE",
            format!("Module \"{url}\" is not of type \"json\""),
        ),
        (Some(other), _) => (
            "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED",
            format!("Import attribute \"type\" with value \"{other}\" is not supported"),
        ),
        (None, _) if is_json(path) => (
            "ERR_IMPORT_ATTRIBUTE_MISSING",
            format!("Module \"{url}\" needs an import attribute of \"type: json\""),
        ),
        (None, Some(extension)) => (
            "ERR_UNKNOWN_FILE_EXTENSION",
            format!("Unknown file extension \".{extension}\" for {}", path.display()),
        ),
    };
    Err(type_error(vm, code, message))
}

/// For `Host::initialize_import_meta`.
pub fn initialize_import_meta(vm: &mut Vm, script: Script, meta: Object) -> JsResult<()> {
    if let Some(path) = Url::parse(&script.referrer).ok().and_then(|url| url.to_file_path().ok()) {
        meta.init(vm, "dirname", commonjs::path_string(vm, path.parent().unwrap_or(&path)));
        meta.init(vm, "filename", commonjs::path_string(vm, &path));
    }
    meta.init(vm, "main", super::is_main(vm, &script.referrer));
    let (name, url) = (vm.string("resolve"), vm.string(&script.referrer));
    meta.init(
        vm,
        "resolve",
        vm.realm().native(vm, NativeKind::Function, name, 1, resolve, &[url.into()]),
    );
    meta.init(vm, "url", url);
    Ok(())
}

fn resolve(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let referrer = args.captured(0).to_string(vm)?.to_text(vm);
    let specifier = args.get(0).to_string(vm)?.to_text(vm);
    Ok(vm.string(resolve_url(vm, &referrer, &specifier)?.as_str()).into())
}
