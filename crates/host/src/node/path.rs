//! <https://nodejs.org/api/path.html>, for POSIX.

use isocov_vm::{Args, Attributes, Blueprint, JsResult, Member, Object, Value, Vm};

use super::method;
use crate::errors::{expect_string, invalid_argument};
use crate::process;

pub static PATH: Blueprint = Blueprint::object(&[
    method("resolve", 0, |vm, args| {
        let path = resolve(vm, args.all())?;
        Ok(vm.string(&path).into())
    }),
    method("normalize", 1, |vm, args| Ok(vm.string(&normalize(&path(vm, args)?)).into())),
    method("isAbsolute", 1, |vm, args| Ok(path(vm, args)?.starts_with('/').into())),
    method("join", 0, join),
    method("relative", 2, relative),
    method("toNamespacedPath", 1, |_, args| Ok(args.get(0))),
    method("dirname", 1, |vm, args| Ok(vm.string(dirname(&path(vm, args)?)).into())),
    method("basename", 2, basename),
    method("extname", 1, |vm, args| Ok(vm.string(extension(split(&path(vm, args)?).1)).into())),
    method("format", 1, format),
    method("parse", 1, parse),
    Member::text("sep", "/").with(Attributes::ALL),
    Member::text("delimiter", ":").with(Attributes::ALL),
    Member::object("posix", &PATH).with(Attributes::ALL),
]);

fn text(vm: &Vm, name: &str, value: Value) -> JsResult<String> {
    Ok(expect_string(vm, name, value)?.to_text(vm))
}

fn path(vm: &Vm, args: Args) -> JsResult<String> {
    text(vm, "path", args.get(0))
}

/// What is left once `.` and `..` have been applied.
fn segments(path: &str) -> Vec<&str> {
    let mut kept = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." if kept.last().is_some_and(|last| *last != "..") => drop(kept.pop()),
            ".." if path.starts_with('/') => {}
            _ => kept.push(segment),
        }
    }
    kept
}

fn normalize(path: &str) -> String {
    let root = if path.starts_with('/') { "/" } else { "" };
    let end = if path.ends_with('/') { "/" } else { "" };
    match (root, segments(path).join("/").as_str()) {
        ("/", "") => "/".into(),
        (_, "") => format!(".{end}"),
        (_, middle) => format!("{root}{middle}{end}"),
    }
}

pub(super) fn resolve(vm: &mut Vm, paths: &[Value]) -> JsResult<String> {
    let (mut parts, mut size) = (Vec::new(), 0);
    let is_rooted = |parts: &[String]| parts.last().is_some_and(|part| part.starts_with('/'));
    for (index, &path) in paths.iter().enumerate().rev() {
        let part = text(vm, &format!("paths[{index}]"), path)?;
        size += part.len();
        vm.check_room(size)?;
        parts.push(part);
        if is_rooted(&parts) {
            break;
        }
    }
    if !is_rooted(&parts) {
        let process = Value::from(vm.intrinsic(&process::PROCESS));
        parts.push(process.invoke(vm, "cwd", &[])?.to_string(vm)?.to_text(vm));
    }
    parts.reverse();
    Ok(format!("/{}", segments(&parts.join("/")).join("/")))
}

fn join(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let mut joined = String::new();
    for &part in args.all() {
        let part = text(vm, "path", part)?;
        if !joined.is_empty() && !part.is_empty() {
            joined.push('/');
        }
        vm.check_room(joined.len() + part.len())?;
        joined.push_str(&part);
    }
    Ok(vm.string(&normalize(&joined)).into())
}

fn relative(vm: &mut Vm, args: Args) -> JsResult<Value> {
    expect_string(vm, "from", args.get(0))?;
    expect_string(vm, "to", args.get(1))?;
    let (from, to) = (resolve(vm, &[args.get(0)])?, resolve(vm, &[args.get(1)])?);
    let (from, to) = (segments(&from), segments(&to));
    let shared = from.iter().zip(&to).take_while(|(left, right)| left == right).count();
    let mut steps = vec![".."; from.len() - shared];
    steps.extend(&to[shared..]);
    Ok(vm.string(&steps.join("/")).into())
}

/// What comes before the slash of the last segment, and that segment.
fn split(path: &str) -> (Option<&str>, &str) {
    let path = path.trim_end_matches('/');
    path.rsplit_once('/').map_or((None, path), |(folder, base)| (Some(folder), base))
}

fn dirname(path: &str) -> &str {
    match split(path).0 {
        Some("/") => "//",
        None | Some("") if path.starts_with('/') => "/",
        folder => folder.unwrap_or("."),
    }
}

fn extension(base: &str) -> &str {
    base.rfind('.').filter(|&dot| dot > 0 && base != "..").map_or("", |dot| &base[dot..])
}

fn basename(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let suffix = args.get(1).defined().map(|suffix| text(vm, "suffix", suffix)).transpose()?;
    let (path, suffix) = (path(vm, args)?, suffix.unwrap_or_default());
    let (folder, base) = split(&path);
    let name = if suffix.is_empty() || suffix.encode_utf16().count() > path.encode_utf16().count() {
        base
    } else if suffix == path {
        ""
    } else if suffix != base && suffix.ends_with(base) {
        // Node keeps the trailing slashes here.
        &path[folder.map_or(0, |folder| folder.len() + 1)..]
    } else {
        base.strip_suffix(&suffix).filter(|name| !name.is_empty()).unwrap_or(base)
    };
    Ok(vm.string(name).into())
}

fn parse(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let path = path(vm, args)?;
    let root = if path.starts_with('/') { "/" } else { "" };
    let (folder, base) = split(&path);
    // Node finds an extension in "/..", and in no other "..".
    let ext = if (folder, base) == (Some(""), "..") { "." } else { extension(base) };
    let dir = folder.filter(|folder| !folder.is_empty()).unwrap_or(root);
    let name = &base[..base.len() - ext.len()];
    let parsed = Object::new(vm);
    for (key, part) in [("root", root), ("dir", dir), ("base", base), ("ext", ext), ("name", name)]
    {
        parsed.init(vm, key, vm.string(part));
    }
    Ok(parsed.into())
}

fn format(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let given = args.get(0);
    if !given.is_object() || given.is_callable() || given.is_array(vm)? {
        return Err(invalid_argument(vm, "pathObject", "of type object", given));
    }
    let mut part = |name: &str| -> JsResult<String> {
        let value = given.get(vm, name)?;
        Ok(if value.to_boolean() { value.to_string(vm)?.to_text(vm) } else { String::new() })
    };
    let (dir, root, mut base) = (part("dir")?, part("root")?, part("base")?);
    if base.is_empty() {
        let (name, ext) = (part("name")?, part("ext")?);
        let dot = if ext.is_empty() || ext.starts_with('.') { "" } else { "." };
        base = format!("{name}{dot}{ext}");
    }
    let path = if dir.is_empty() || dir == root { root + &base } else { format!("{dir}/{base}") };
    vm.check_room(path.len())?;
    Ok(vm.string(&path).into())
}
