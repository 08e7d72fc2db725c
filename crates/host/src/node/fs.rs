//! The synchronous part of <https://nodejs.org/api/fs.html> that reads and writes text.

use std::cell::RefCell;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use isocov_vm::{
    Args, Array, Attributes, Blueprint, Intrinsic, JsResult, Member, RootedVec, Throw, TypedArray,
    Value, Vm,
};
use rustc_hash::FxHashMap;

use super::bytes::{self, Encoding};
use super::{fs_entry, method, missing};
use crate::errors::{invalid_argument, shown, type_error};
use crate::output::{self, Stream};

/// How much is read between checks for room and for interrupts. A device may never end.
const CHUNK: u64 = 1 << 20;
const BAD_DESCRIPTOR: i32 = 9;

pub static FS: Blueprint = Blueprint::object(&[
    method("appendFileSync", 3, |vm, args| write_file(vm, args, "a")),
    method("closeSync", 1, close),
    method("existsSync", 1, exists),
    method("lstatSync", 1, |vm, args| stat(vm, args, "lstat", |path| fs::symlink_metadata(path))),
    method("mkdirSync", 2, make_directory),
    method("openSync", 3, open_descriptor),
    method("readdirSync", 2, read_directory),
    method("readFileSync", 2, read_file),
    Member::object("realpathSync", &REALPATH).with(Attributes::ALL),
    method("statSync", 1, |vm, args| stat(vm, args, "stat", |path| fs::metadata(path))),
    method("writeFileSync", 3, |vm, args| write_file(vm, args, "w")),
    method("writeSync", 5, write),
]);

static REALPATH: Blueprint =
    Blueprint::function("realpathSync", 2, realpath).finished_by(|vm, realm, function| {
        realm.install(vm, function, &[method("native", 2, native_realpath)]);
    });

/// The files that `openSync` has opened. No other descriptor of the process is a script's to use.
#[derive(Default)]
struct OpenFiles(RefCell<FxHashMap<i32, File>>);

fn system_error(vm: &Vm, why: &io::Error, call: &str, path: Option<&str>) -> Throw {
    let (code, text) = match (why.kind(), why.raw_os_error()) {
        (_, Some(1)) => ("EPERM", "operation not permitted"),
        (_, Some(5)) => ("EIO", "i/o error"),
        (_, Some(BAD_DESCRIPTOR)) => ("EBADF", "bad file descriptor"),
        (_, Some(24)) => ("EMFILE", "too many open files"),
        (_, Some(code)) if code == if cfg!(target_os = "linux") { 40 } else { 62 } => {
            ("ELOOP", "too many symbolic links encountered")
        }
        (ErrorKind::NotFound, _) => ("ENOENT", "no such file or directory"),
        (ErrorKind::PermissionDenied, _) => ("EACCES", "permission denied"),
        (ErrorKind::AlreadyExists, _) => ("EEXIST", "file already exists"),
        (ErrorKind::NotADirectory, _) => ("ENOTDIR", "not a directory"),
        (ErrorKind::IsADirectory, _) => ("EISDIR", "illegal operation on a directory"),
        (ErrorKind::InvalidInput, _) => ("EINVAL", "invalid argument"),
        (ErrorKind::InvalidFilename, _) => ("ENAMETOOLONG", "name too long"),
        (ErrorKind::ReadOnlyFilesystem, _) => ("EROFS", "read-only file system"),
        (ErrorKind::StorageFull, _) => ("ENOSPC", "no space left on device"),
        _ => ("UNKNOWN", &*why.to_string()),
    };
    let place = path.map(|path| format!(" '{path}'")).unwrap_or_default();
    let error = vm.new_error(Intrinsic::ErrorPrototype, &format!("{code}: {text}, {call}{place}"));
    error.init(vm, "errno", why.raw_os_error().map(|number| -number));
    error.init(vm, "code", vm.string(code));
    error.init(vm, "syscall", vm.string(call));
    if let Some(path) = path {
        error.init(vm, "path", vm.string(path));
    }
    vm.throw(error)
}

fn expect_path(vm: &Vm, value: Value) -> JsResult<String> {
    let expected = "of type string or an instance of Buffer or URL";
    let path =
        value.as_string().ok_or_else(|| invalid_argument(vm, "path", expected, value))?.to_text(vm);
    if path.contains('\0') {
        let problem = "must be a string, Uint8Array, or URL without null bytes";
        let message = format!("The argument 'path' {problem}. Received {}", shown(vm, value));
        return Err(type_error(vm, "ERR_INVALID_ARG_VALUE", message.replace('\0', "\\x00")));
    }
    Ok(path)
}

fn option(vm: &mut Vm, options: Value, name: &str) -> JsResult<Value> {
    options.as_object().map_or(Ok(Value::UNDEFINED), |options| options.get(vm, name))
}

pub(super) fn flag(vm: &mut Vm, options: Value, name: &str) -> JsResult<bool> {
    Ok(option(vm, options, name)?.to_boolean())
}

fn refuse_option(vm: &mut Vm, options: Value, name: &str) -> JsResult<()> {
    if flag(vm, options, name)? {
        return Err(missing::error(vm, &format!("the option '{name}' of this fs function")));
    }
    Ok(())
}

fn encoding(vm: &mut Vm, options: Value) -> JsResult<Option<Encoding>> {
    let name = if options.is_string() { options } else { option(vm, options, "encoding")? };
    Encoding::from_value(vm, name)
}

fn expect_utf8_names(vm: &mut Vm, options: Value) -> JsResult<()> {
    match encoding(vm, options)? {
        Some(Encoding::Utf16) => Err(missing::error(vm, "file names in UTF-16")),
        _ => Ok(()),
    }
}

fn permissions(vm: &Vm, mode: Value, default: u32) -> JsResult<u32> {
    let parsed = match mode.as_string() {
        _ if mode.is_nullish() => Some(default),
        Some(octal) => u32::from_str_radix(&octal.to_text(vm), 8).ok(),
        None => mode.as_number().map(|number| number as u32),
    };
    parsed.ok_or_else(|| invalid_argument(vm, "mode", "of type number", mode))
}

fn open(vm: &Vm, path: Value, flags: Value, default: &str, mode: Value) -> JsResult<File> {
    let path = expect_path(vm, path)?;
    let letters = if flags.is_nullish() { default.to_owned() } else { flags.describe_plainly(vm) };
    let mut how = OpenOptions::new();
    match letters.strip_suffix('+').unwrap_or(&letters) {
        "r" => how.read(true),
        "w" => how.write(true).create(true).truncate(true),
        "a" => how.append(true).create(true),
        "wx" => how.write(true).create_new(true),
        "ax" => how.append(true).create_new(true),
        _ => return Err(missing::error(vm, &format!("the file system flag '{letters}'"))),
    };
    if letters.ends_with('+') {
        how.read(true).write(true);
    }
    // The path may name our own standard output.
    output::flush();
    let opened = how.mode(permissions(vm, mode, 0o666)?).open(&path);
    opened.map_err(|why| system_error(vm, &why, "open", Some(&path)))
}

fn open_descriptor(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let file = open(vm, args.get(0), args.get(1), "r", args.get(2))?;
    let descriptor = file.as_raw_fd();
    vm.local::<OpenFiles>().0.borrow_mut().insert(descriptor, file);
    Ok(descriptor.into())
}

fn expect_descriptor(vm: &Vm, value: Value) -> JsResult<i32> {
    let number = value.as_number().filter(|number| number.fract() == 0.0);
    number
        .map(|number| number as i32)
        .ok_or_else(|| invalid_argument(vm, "fd", "of type number", value))
}

fn bad_descriptor(vm: &Vm, call: &str) -> Throw {
    system_error(vm, &io::Error::from_raw_os_error(BAD_DESCRIPTOR), call, None)
}

/// A second handle on an open file, which shares its position.
fn borrow_descriptor(vm: &Vm, descriptor: i32, call: &str) -> JsResult<File> {
    let file = vm.local::<OpenFiles>().0.borrow().get(&descriptor).map(File::try_clone);
    file.ok_or_else(|| bad_descriptor(vm, call))?.map_err(|why| system_error(vm, &why, call, None))
}

fn close(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let file = vm.local::<OpenFiles>().0.borrow_mut().remove(&expect_descriptor(vm, args.get(0))?);
    file.map(|_| Value::UNDEFINED).ok_or_else(|| bad_descriptor(vm, "close"))
}

fn read_file(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (encoding, flags) = (encoding(vm, args.get(1))?, option(vm, args.get(1), "flag")?);
    let mut source: Box<dyn Read> = match args.get(0).as_int() {
        Some(0) => Box::new(io::stdin()),
        Some(descriptor) => Box::new(borrow_descriptor(vm, descriptor, "read")?),
        None => Box::new(open(vm, args.get(0), flags, "r", Value::UNDEFINED)?),
    };
    let mut content = Vec::new();
    loop {
        let read = source.by_ref().take(CHUNK).read_to_end(&mut content);
        let count = read.map_err(|why| system_error(vm, &why, "read", None))?;
        vm.check_room(content.len())?;
        if (count as u64) < CHUNK {
            break;
        }
        vm.poll()?;
    }
    Ok(match encoding {
        Some(encoding) => encoding.decode(vm, &content).into(),
        None => bytes::new(vm, content).into(),
    })
}

fn content(vm: &mut Vm, data: Value, options: Value) -> JsResult<Vec<u8>> {
    if let Some(view) = data.downcast::<TypedArray>() {
        return Ok(view.buffer.bytes(vm)[view.byte_range()].to_vec());
    }
    let expected = "of type string or an instance of Buffer, TypedArray, or DataView";
    let text = data.as_string().ok_or_else(|| invalid_argument(vm, "data", expected, data))?;
    Ok(encoding(vm, options)?.unwrap_or(Encoding::Utf8).encode(vm, text))
}

fn write_all(vm: &Vm, mut file: File, content: &[u8]) -> JsResult<()> {
    file.write_all(content).map_err(|why| system_error(vm, &why, "write", None))
}

fn write_descriptor(vm: &Vm, descriptor: i32, content: &[u8]) -> JsResult<()> {
    match descriptor {
        1 => output::write(Stream::Output, content),
        2 => output::write(Stream::Error, content),
        _ => write_all(vm, borrow_descriptor(vm, descriptor, "write")?, content)?,
    }
    Ok(())
}

fn write_file(vm: &mut Vm, args: Args, default_flags: &str) -> JsResult<Value> {
    let options = args.get(2);
    let content = content(vm, args.get(1), options)?;
    refuse_option(vm, options, "flush")?;
    let (flags, mode) = (option(vm, options, "flag")?, option(vm, options, "mode")?);
    match args.get(0).as_int() {
        Some(descriptor) => write_descriptor(vm, descriptor, &content)?,
        None => write_all(vm, open(vm, args.get(0), flags, default_flags, mode)?, &content)?,
    }
    Ok(Value::UNDEFINED)
}

fn write(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let descriptor = expect_descriptor(vm, args.get(0))?;
    let placement = if args.get(1).is_string() { &[args.get(2)] } else { args.rest(2) };
    if placement.iter().any(|value| !value.is_nullish()) {
        return Err(missing::error(vm, "fs.writeSync with an offset, a length or a position"));
    }
    let content = content(vm, args.get(1), args.get(3))?;
    write_descriptor(vm, descriptor, &content).map(|()| content.len().into())
}

fn exists(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(args.get(0).as_string().is_some_and(|path| Path::new(&path.to_text(vm)).exists()).into())
}

fn stat(
    vm: &mut Vm,
    args: Args,
    call: &str,
    look: fn(&str) -> io::Result<Metadata>,
) -> JsResult<Value> {
    let path = expect_path(vm, args.get(0))?;
    refuse_option(vm, args.get(1), "bigint")?;
    let if_absent = option(vm, args.get(1), "throwIfNoEntry")?;
    match look(&path) {
        Ok(file) => Ok(fs_entry::stats(vm, &file)?.into()),
        Err(why) => match (why.kind(), if_absent.as_bool()) {
            (ErrorKind::NotFound | ErrorKind::NotADirectory, Some(false)) => Ok(Value::UNDEFINED),
            _ => Err(system_error(vm, &why, call, Some(&path))),
        },
    }
}

fn read_directory(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let path = expect_path(vm, args.get(0))?;
    expect_utf8_names(vm, args.get(1))?;
    refuse_option(vm, args.get(1), "recursive")?;
    let with_types = flag(vm, args.get(1), "withFileTypes")?;
    let failed = |why: io::Error| system_error(vm, &why, "scandir", Some(&path));
    let mut entries =
        fs::read_dir(&path).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(failed)?;
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    let mut list: RootedVec = RootedVec::new();
    for entry in entries {
        let name = entry.file_name().to_string_lossy().into_owned();
        if with_types {
            list.push(
                vm,
                fs_entry::dirent(vm, &path, &name, entry.file_type().map_err(failed)?).into(),
            );
        } else {
            list.push(vm, vm.string(&name).into());
        }
    }
    Ok(Array::from_list(vm, list).into())
}

/// Unlike the native one, it applies `..` before it follows links.
fn realpath(vm: &mut Vm, args: Args) -> JsResult<Value> {
    expect_path(vm, args.get(0))?;
    expect_utf8_names(vm, args.get(1))?;
    let path = super::path::resolve(vm, &[args.get(0)])?;
    let real = fs::canonicalize(&path).map_err(|why| {
        let culprit = first_absent(Path::new(&path)).and_then(Path::to_str).unwrap_or(&path);
        system_error(vm, &why, "lstat", Some(culprit))
    })?;
    Ok(vm.string(&real.to_string_lossy()).into())
}

fn native_realpath(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let path = expect_path(vm, args.get(0))?;
    expect_utf8_names(vm, args.get(1))?;
    let real =
        fs::canonicalize(&path).map_err(|why| system_error(vm, &why, "realpath", Some(&path)))?;
    Ok(vm.string(&real.to_string_lossy()).into())
}

/// The shortest start of the path that does not exist.
fn first_absent(path: &Path) -> Option<&Path> {
    path.ancestors().take_while(|start| !start.as_os_str().is_empty() && !start.exists()).last()
}

fn make_directory(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (path, options) = (expect_path(vm, args.get(0))?, args.get(1));
    let mode = if options.is_object() { option(vm, options, "mode")? } else { options };
    let mut builder = DirBuilder::new();
    builder.mode(permissions(vm, mode, 0o777)?);
    let mut first = None;
    if flag(vm, options, "recursive")? && !path.is_empty() {
        builder.recursive(true);
        first = first_absent(Path::new(&path));
    }
    builder.create(&path).map_err(|why| system_error(vm, &why, "mkdir", Some(&path)))?;
    Ok(first.map(|first| vm.string(&first.to_string_lossy())).into())
}
