//! Node's built-in modules. Every one of them loads, and few of their members work.

mod bytes;
mod fs;
mod fs_entry;
mod missing;
mod os;
mod path;
mod util;

use std::path::PathBuf;

use isocov_vm::{
    Args, Attributes, Blueprint, Class, JsResult, Member, NativeFn, Object, Value, Vm, traced,
};
use url::Url;

use crate::errors::{invalid_argument, type_error};
use crate::{console, loader, process, timers};

/// A line for each module: its name, and then its members.
static EXPORTS: &str = include_str!("exports.txt");

const fn method(name: &'static str, length: u8, code: NativeFn) -> Member {
    Member::method(name, length, code).with(Attributes::ALL)
}

static MODULE: Blueprint = Blueprint::object(&[method("createRequire", 1, create_require)]);

static PERF_HOOKS: Blueprint =
    Blueprint::object(
        &[Member::object("performance", &process::PERFORMANCE).with(Attributes::ALL)],
    );

static TIMERS: Blueprint = Blueprint::object(timers::GLOBALS);

static URL: Blueprint = Blueprint::object(&[method("fileURLToPath", 1, file_url_to_path)]);

traced! {
    struct Loaded {
        modules: Object,
    }
}

impl Class for Loaded {
    const NAME: &'static str = "BuiltinModules";
}

/// One of Node's built-in modules.
#[derive(Clone, Copy)]
pub struct BuiltinModule {
    /// Without `node:`.
    pub name: &'static str,
    is_function: bool,
    members: &'static str,
}

impl BuiltinModule {
    pub fn find(specifier: &str) -> Option<BuiltinModule> {
        let bare = specifier.strip_prefix("node:").unwrap_or(specifier);
        let bare = if bare == "path/posix" { "path" } else { bare };
        EXPORTS.lines().filter(|line| !line.starts_with('#')).find_map(|line| {
            let (head, members) = line.split_once(' ').unwrap_or((line, ""));
            // The newest modules are listed with the prefix, because they need it.
            let id = head.trim_end_matches("()");
            let name = id.trim_start_matches("node:");
            (id == bare || id == specifier).then_some(BuiltinModule {
                name,
                is_function: id != head,
                members,
            })
        })
    }

    /// What `require` gives.
    pub fn exports(self, vm: &Vm) -> Object {
        let loaded = vm.realm().state(vm, || Loaded { modules: Object::with_prototype(vm, None) });
        missing::own_object(vm, loaded.modules, self.name).unwrap_or_else(|| {
            let exports = match self.blueprint() {
                Some(blueprint) => vm.intrinsic(blueprint),
                None if self.is_function => missing::function(vm, self.name),
                None => Object::new(vm),
            };
            loaded.modules.init(vm, self.name, exports);
            // Libraries read `fs.promises` as they load.
            if let Some(promises) = BuiltinModule::find(&format!("{}/promises", self.name)) {
                exports.init(vm, "promises", promises.exports(vm));
            }
            missing::fill_in(vm, exports, self.name, self.members);
            exports
        })
    }

    fn blueprint(self) -> Option<&'static Blueprint> {
        Some(match self.name {
            "console" => &console::CONSOLE,
            "fs" => &fs::FS,
            "module" => &MODULE,
            "os" => &os::OS,
            "path" => &path::PATH,
            "perf_hooks" => &PERF_HOOKS,
            "process" => &process::PROCESS,
            "timers" => &TIMERS,
            "tty" => &util::TTY,
            "url" => &URL,
            "util" => &util::UTIL,
            _ => return None,
        })
    }
}

/// <https://nodejs.org/api/module.html#modulecreaterequirefilename>
fn create_require(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let text = args.get(0).as_string().map(|text| text.to_text(vm)).unwrap_or_default();
    let path =
        if text.starts_with('/') { Some(PathBuf::from(&text)) } else { local_path(&text).ok() };
    let Some(mut path) = path else {
        let expected = "must be a file URL object, file URL string, or absolute path string";
        let message = format!(
            "The argument 'filename' {expected}. Received {}",
            crate::errors::shown(vm, args.get(0))
        );
        return Err(type_error(vm, "ERR_INVALID_ARG_VALUE", message));
    };
    if text.ends_with('/') {
        path.push("noop.js");
    }
    Ok(loader::create_require(vm, &path)?.into())
}

/// <https://nodejs.org/api/url.html#urlfileurltopathurl-options>
fn file_url_to_path(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let expected = "of type string or an instance of URL";
    let url = args
        .get(0)
        .as_string()
        .ok_or_else(|| invalid_argument(vm, "path", expected, args.get(0)))?;
    if fs::flag(vm, args.get(1), "windows")? {
        return Err(missing::error(vm, "Windows paths"));
    }
    let path =
        local_path(&url.to_text(vm)).map_err(|(code, message)| type_error(vm, code, message))?;
    Ok(vm.string(&path.to_string_lossy()).into())
}

/// The error is a code and a message.
fn local_path(url: &str) -> Result<PathBuf, (&'static str, String)> {
    let url = Url::parse(url).map_err(|_| ("ERR_INVALID_URL", "Invalid URL".to_owned()))?;
    if url.scheme() != "file" {
        return Err(("ERR_INVALID_URL_SCHEME", "The URL must be of scheme file".into()));
    }
    if url.path().contains("%2f") || url.path().contains("%2F") {
        let message = "File URL path must not include encoded / characters";
        return Err(("ERR_INVALID_FILE_URL_PATH", message.into()));
    }
    url.to_file_path().map_err(|()| {
        let message = "File URL host must be \"localhost\" or empty on";
        ("ERR_INVALID_FILE_URL_HOST", format!("{message} {}", process::PLATFORM))
    })
}
