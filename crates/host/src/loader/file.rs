//! Reading a file, and telling which kind of module it is.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::{fs, io};

use isocov_compiler::Goal;
use isocov_vm::{JsResult, ParseFailure, Script, Throw, Value, Vm, atom};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use url::Url;

use crate::errors::error;
use crate::uncaught::excerpt;

const WRAPPER: Goal =
    Goal::FunctionBody(&["exports", "require", "module", "__filename", "__dirname"]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asker {
    Require,
    Import,
}

#[derive(Clone, Copy)]
pub enum File {
    CommonJs(Script),
    Module(Script),
    Json(Value),
}

#[derive(Clone, Copy)]
enum Format {
    CommonJs,
    Module,
    /// The syntax decides.
    Either,
}

pub fn read(path: &Path) -> io::Result<String> {
    Ok(String::from_utf8(fs::read(path)?)
        .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned()))
}

fn without_bom(mut text: String) -> String {
    if text.starts_with('\u{FEFF}') {
        text.remove(0);
    }
    text
}

pub fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

impl File {
    pub fn load(vm: &mut Vm, path: &Path, url: &Url, asker: Asker) -> JsResult<File> {
        let text =
            read(path).map_err(|why| vm.error(format!("Cannot read {}: {why}", path.display())))?;
        File::parse(vm, path, url, text, asker)
    }

    pub fn parse(
        vm: &mut Vm,
        path: &Path,
        url: &Url,
        text: String,
        asker: Asker,
    ) -> JsResult<File> {
        let text = if asker == Asker::Import { without_bom(text) } else { text };
        let format = match path.extension().and_then(|extension| extension.to_str()) {
            Some("json") => return parse_json(vm, path, &without_bom(text)).map(File::Json),
            Some("cjs") => Format::CommonJs,
            Some("mjs") => Format::Module,
            _ => package_format(vm, path)?,
        };
        let parse = |text: String, goal| Script::parse(vm, text.into(), url.as_str(), goal);
        let as_module = |text| parse(without_bom(text), Goal::Module).map(File::Module);
        let parsed = match format {
            Format::Module => as_module(text),
            Format::CommonJs => parse(text, WRAPPER).map(File::CommonJs),
            Format::Either => parse(text, WRAPPER).map(File::CommonJs).or_else(|first| {
                // The reading that got further is the one that was meant.
                as_module(first.source.as_str().to_owned()).map_err(|second| {
                    if second.error.position > first.error.position { second } else { first }
                })
            }),
        };
        parsed.or_else(|failure| Err(syntax_error(vm, &failure)?))
    }
}

/// As in Node, the stack starts with the line at fault.
fn syntax_error(vm: &mut Vm, failure: &ParseFailure) -> JsResult<Throw> {
    let place = excerpt(&failure.url, &failure.source, failure.error.position);
    prefix_exception(vm, vm.compile_error(&failure.error), atom::STACK, &place)
}

fn prefix_exception(
    vm: &mut Vm,
    throw: Throw,
    key: isocov_vm::PropertyKey,
    prefix: &str,
) -> JsResult<Throw> {
    let Err(exception) = vm.catch::<std::convert::Infallible>(Err(throw))?;
    if let Some(error) = exception.as_object() {
        let text = error.get(vm, key)?.to_string(vm)?;
        error.set(vm, key, vm.string(prefix).concat(vm, text)?)?;
    }
    Ok(vm.throw(exception))
}

fn parse_json(vm: &mut Vm, path: &Path, text: &str) -> JsResult<Value> {
    isocov_builtins::json::parse(vm, vm.string(text)).or_else(|throw| {
        Err(prefix_exception(vm, throw, atom::MESSAGE, &format!("{}: ", path.display()))?)
    })
}

/// What the nearest package.json says, by folder.
#[derive(Default)]
struct PackageFormats(RefCell<FxHashMap<PathBuf, Format>>);

#[derive(Deserialize)]
struct Package {
    #[serde(default)]
    r#type: serde_json::Value,
}

fn package_format(vm: &Vm, path: &Path) -> JsResult<Format> {
    let Some(folder) = path.parent().filter(|folder| !folder.ends_with("node_modules")) else {
        return Ok(Format::Either);
    };
    let known = vm.local::<PackageFormats>();
    if let Some(&format) = known.0.borrow().get(folder) {
        return Ok(format);
    }
    let manifest = folder.join("package.json");
    let format = match read(&manifest).map(|text| serde_json::from_str(&without_bom(text))) {
        Ok(Ok(Package { r#type })) => match r#type.as_str() {
            Some("module") => Format::Module,
            Some("commonjs") => Format::CommonJs,
            _ => Format::Either,
        },
        Ok(Err(why)) => {
            let message = format!("Invalid package config {}: {why}", manifest.display());
            return Err(error(vm, "ERR_INVALID_PACKAGE_CONFIG", message));
        }
        Err(_) => package_format(vm, folder)?,
    };
    known.0.borrow_mut().insert(folder.to_owned(), format);
    Ok(format)
}
