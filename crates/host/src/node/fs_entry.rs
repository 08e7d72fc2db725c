//! `fs.Stats` and `fs.Dirent`.

use std::fs::{FileType, Metadata};
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use isocov_vm::{Args, Blueprint, Class, Instance, JsResult, Member, Object, Value, Vm, traced};

/// What an entry can be. Its `kind` is an index into this.
const KINDS: [fn(&FileType) -> bool; 7] = [
    FileType::is_file,
    FileType::is_dir,
    FileType::is_symlink,
    FileType::is_block_device,
    FileType::is_char_device,
    FileType::is_fifo,
    FileType::is_socket,
];

static PROTOTYPE: Blueprint = Blueprint::object(&[
    Member::method("isFile", 0, is::<0>),
    Member::method("isDirectory", 0, is::<1>),
    Member::method("isSymbolicLink", 0, is::<2>),
    Member::method("isBlockDevice", 0, is::<3>),
    Member::method("isCharacterDevice", 0, is::<4>),
    Member::method("isFIFO", 0, is::<5>),
    Member::method("isSocket", 0, is::<6>),
]);

traced! {
    struct Entry {
        kind: Value,
    }
}

impl Class for Entry {
    const NAME: &'static str = "Stats";
}

fn is<const KIND: i32>(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let entry = args.this_instance::<Entry>(vm, "isFile")?;
    Ok(if entry.kind.as_int() == Some(KIND) { Value::TRUE } else { Value::FALSE })
}

fn entry(vm: &Vm, file_type: FileType) -> Object {
    let kind = KINDS.iter().position(|is_kind| is_kind(&file_type)).into();
    Instance::new(vm, vm.intrinsic(&PROTOTYPE), Entry { kind }).object()
}

pub fn dirent(vm: &Vm, folder: &str, name: &str, file_type: FileType) -> Object {
    let dirent = entry(vm, file_type);
    dirent.init(vm, "name", vm.string(name));
    dirent.init(vm, "parentPath", vm.string(folder));
    dirent
}

pub fn stats(vm: &mut Vm, file: &Metadata) -> JsResult<Object> {
    let stats = entry(vm, file.file_type());
    for (name, number) in [
        ("dev", file.dev()),
        ("mode", file.mode().into()),
        ("nlink", file.nlink()),
        ("uid", file.uid().into()),
        ("gid", file.gid().into()),
        ("rdev", file.rdev()),
        ("blksize", file.blksize()),
        ("ino", file.ino()),
        ("size", file.size()),
        ("blocks", file.blocks()),
    ] {
        stats.init(vm, name, number);
    }
    let milliseconds =
        |seconds: i64, nanoseconds: i64| seconds as f64 * 1e3 + nanoseconds as f64 / 1e6;
    let born = file.created().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    let date = vm.realm().global().get(vm, "Date")?.to_constructor(vm)?;
    for (name, time) in [
        ("atime", milliseconds(file.atime(), file.atime_nsec())),
        ("mtime", milliseconds(file.mtime(), file.mtime_nsec())),
        ("ctime", milliseconds(file.ctime(), file.ctime_nsec())),
        ("birthtime", born.map_or(0.0, crate::process::milliseconds)),
    ] {
        let date = vm.construct(date, &[time.round().into()])?;
        stats.init(vm, format!("{name}Ms").as_str(), time);
        stats.init(vm, name, date);
    }
    Ok(stats)
}
