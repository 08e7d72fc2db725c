//! Specifiers to files.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use isocov_vm::{JsResult, Throw, Vm};
use oxc_resolver::{ResolveError, ResolveOptions, Resolver};
use url::Url;

use super::file::Asker;
use super::file_url;
use crate::errors::{error, type_error};
use crate::node::BuiltinModule;

#[derive(Default)]
struct Resolvers {
    require: OnceCell<Resolver>,
    import: OnceCell<Resolver>,
}

fn new_resolver(asker: Asker) -> Resolver {
    let condition = if asker == Asker::Import { "import" } else { "require" };
    Resolver::new(ResolveOptions {
        builtin_modules: true,
        condition_names: ["node", "module-sync", condition].map(String::from).into(),
        extensions: [".js", ".json"].map(String::from).into(),
        fully_specified: asker == Asker::Import,
        ..ResolveOptions::default()
    })
}

/// Resolves from the file `parent`, which need not exist.
pub fn resolve_path(vm: &Vm, parent: &Path, specifier: &str, asker: Asker) -> JsResult<PathBuf> {
    let resolvers = vm.local::<Resolvers>();
    let resolver = if asker == Asker::Import { &resolvers.import } else { &resolvers.require };
    let resolver = resolver.get_or_init(|| new_resolver(asker));
    match resolver.resolve(parent.parent().unwrap_or(parent), specifier) {
        Ok(resolution) => Ok(resolution.into_path_buf()),
        Err(why) => Err(unresolved(vm, parent, specifier, asker, &why)),
    }
}

fn unresolved(vm: &Vm, parent: &Path, specifier: &str, asker: Asker, why: &ResolveError) -> Throw {
    let parent = parent.display();
    let code = match why {
        ResolveError::Builtin { resolved, .. } => return unavailable(vm, resolved),
        ResolveError::NotFound(_) if asker == Asker::Require => {
            let message = format!("Cannot find module '{specifier}'\nRequire stack:\n- {parent}");
            return error(vm, "MODULE_NOT_FOUND", message);
        }
        ResolveError::NotFound(_) => {
            let message = format!("Cannot find package '{specifier}' imported from {parent}");
            return error(vm, "ERR_MODULE_NOT_FOUND", message);
        }
        ResolveError::PackagePathNotExported { .. } => "ERR_PACKAGE_PATH_NOT_EXPORTED",
        ResolveError::PackageImportNotDefined(..) => "ERR_PACKAGE_IMPORT_NOT_DEFINED",
        ResolveError::InvalidPackageTarget(..) => "ERR_INVALID_PACKAGE_TARGET",
        ResolveError::Json(_) | ResolveError::InvalidPackageConfig(_) => {
            "ERR_INVALID_PACKAGE_CONFIG"
        }
        _ => "ERR_INVALID_MODULE_SPECIFIER",
    };
    error(vm, code, format!("Cannot resolve '{specifier}' from {parent}: {why}"))
}

fn unavailable(vm: &Vm, name: &str) -> Throw {
    let message = format!("No such built-in module: {name}");
    error(vm, "ERR_UNKNOWN_BUILTIN_MODULE", message)
}

/// Code that comes from no file resolves from the working directory.
fn referring_file(vm: &Vm, referrer: &str) -> JsResult<PathBuf> {
    let url = Url::parse(referrer).ok().filter(|url| url.scheme() == "file");
    let path = url.and_then(|url| url.to_file_path().ok());
    path.map_or_else(|| std::path::absolute("[eval]"), Ok)
        .map_err(|why| vm.error(format!("Cannot find the working directory: {why}")))
}

pub fn builtin_url(builtin: BuiltinModule) -> Url {
    Url::parse(&format!("node:{}", builtin.name)).expect("a module's name is a valid path")
}

/// What `import.meta.resolve` gives. There need be no such file.
pub fn resolve_url(vm: &Vm, referrer: &str, specifier: &str) -> JsResult<Url> {
    if let Some(builtin) = BuiltinModule::find(specifier) {
        return Ok(builtin_url(builtin));
    }
    let parent = referring_file(vm, referrer)?;
    if !["/", "./", "../"].iter().any(|start| specifier.starts_with(start)) {
        let in_package = |_| Ok(file_url(&resolve_path(vm, &parent, specifier, Asker::Import)?));
        return Url::parse(specifier).or_else(in_package);
    }
    file_url(&parent).join(specifier).map_err(|why| invalid(vm, specifier, &why.to_string()))
}

fn invalid(vm: &Vm, specifier: &str, why: &str) -> Throw {
    type_error(vm, "ERR_INVALID_MODULE_SPECIFIER", format!("Invalid module '{specifier}': {why}"))
}

/// The real path of an import, and the URL that identifies the module, with its query.
pub fn resolve_import(vm: &Vm, referrer: &str, specifier: &str) -> JsResult<(PathBuf, Url)> {
    let given = resolve_url(vm, referrer, specifier)?;
    let path = match given.scheme() {
        "file" => {
            given.to_file_path().map_err(|()| invalid(vm, specifier, "it is no local file"))?
        }
        "node" => return Err(unavailable(vm, given.as_str())),
        scheme => {
            let message = format!("Only file URLs can be imported. Received protocol '{scheme}:'");
            return Err(error(vm, "ERR_UNSUPPORTED_ESM_URL_SCHEME", message));
        }
    };
    let (code, problem) = match path.canonicalize() {
        Ok(path) if !path.is_dir() => {
            let mut url = file_url(&path);
            url.set_query(given.query());
            url.set_fragment(given.fragment());
            return Ok((path, url));
        }
        Ok(_) => (
            "ERR_UNSUPPORTED_DIR_IMPORT",
            format!("Directory import '{}' is not supported resolving ES modules", path.display()),
        ),
        Err(_) => ("ERR_MODULE_NOT_FOUND", format!("Cannot find module '{}'", path.display())),
    };
    let parent = referring_file(vm, referrer)?;
    Err(error(vm, code, format!("{problem} imported from {}", parent.display())))
}
