//! `import()` and `import.meta`.

use isocov_compiler::{ModuleRequest, Text};

use super::Module;
use super::link::unsupported_attribute;
use crate::{Args, Capability, Instance, JsResult, JsString, Object, Promise, Script, Value, Vm};

fn text_of(vm: &Vm, string: JsString) -> Text {
    Text::from_units(&string.chars(vm).iter().collect::<Vec<_>>())
}

/// `import(specifier, options)` in `script`.
///
/// <https://tc39.es/ecma262/#sec-evaluate-import-call>
pub(crate) fn import(
    vm: &mut Vm,
    script: Script,
    specifier: Value,
    options: Value,
) -> JsResult<Value> {
    let promise = Promise::new(vm);
    let loaded = read_request(vm, specifier, options)
        .and_then(|request| vm.host.clone().load_module(vm, &script.referrer, &request));
    match vm.catch(loaded)? {
        Ok(module) => vm.enqueue_call(
            vm.native_closure(0, link_and_evaluate, &[module.into()]),
            promise.into(),
        ),
        Err(error) => promise.reject(vm, error),
    }
    Ok(promise.into())
}

fn read_request(vm: &mut Vm, specifier: Value, options: Value) -> JsResult<ModuleRequest> {
    let specifier = specifier.to_string(vm)?;
    let request = ModuleRequest {
        specifier: text_of(vm, specifier),
        attributes: read_attributes(vm, options)?,
    };
    unsupported_attribute(&request).map_or(Ok(request), |message| Err(vm.type_error(message)))
}

fn read_attributes(vm: &mut Vm, options: Value) -> JsResult<Vec<(Text, Text)>> {
    let Some(options) = options.defined() else { return Ok(Vec::new()) };
    let options = (options.as_object())
        .ok_or_else(|| vm.type_error("The second argument of import() must be an object"))?;
    let Some(with) = options.get(vm, "with")?.defined() else { return Ok(Vec::new()) };
    let with =
        with.as_object().ok_or_else(|| vm.type_error("The 'with' option must be an object"))?;
    let mut attributes = Vec::new();
    for key in with.own_keys(vm)?.into_iter().filter(|key| !key.is_symbol()) {
        if with.get_own_property(vm, key)?.is_some_and(|property| property.is_enumerable()) {
            let value = with.get(vm, key)?.as_string().map(|value| text_of(vm, value));
            attributes.push(value.map(|value| (key.to_text(vm).as_str().into(), value)));
        }
    }
    attributes.sort();
    let attributes: Option<_> = attributes.into_iter().collect();
    attributes.ok_or_else(|| vm.type_error("Import attribute value must be a string"))
}

/// <https://tc39.es/ecma262/#sec-ContinueDynamicImport>
fn link_and_evaluate(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let module: Instance<Module> = args.captured(0).downcast().expect("the job holds its module");
    let promise: Instance<Promise> = args.get(0).downcast().expect("the job is given its promise");
    let linked = module.link(vm).and_then(|()| module.namespace(vm));
    match vm.catch(linked)? {
        Ok(namespace) => {
            let answer = vm.native_closure(0, |_, args| Ok(args.captured(0)), &[namespace.into()]);
            module.evaluate(vm)?.then(vm, Some(answer), None, Some(Capability::Direct { promise }));
        }
        Err(error) => promise.reject(vm, error),
    }
    Ok(Value::UNDEFINED)
}

/// `import.meta` in `script`.
pub(crate) fn import_meta(vm: &mut Vm, script: Script) -> JsResult<Value> {
    let module = script.module.get().and_then(Object::downcast::<Module>);
    let module = module.expect("only a module's record runs its code");
    if module.meta.get().is_none() {
        let meta = Object::with_prototype(vm, None);
        vm.host.clone().initialize_import_meta(vm, script, meta)?;
        module.meta.set(vm, Some(meta));
    }
    Ok(module.meta.get().into())
}
