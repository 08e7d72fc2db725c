//! <https://nodejs.org/api/os.html>

use isocov_vm::{Args, Attributes, Blueprint, JsResult, Member, Value, Vm};

use super::method;
use crate::errors::error;
use crate::process::{self, PLATFORM};

const TYPE: &str = if cfg!(target_os = "macos") { "Darwin" } else { "Linux" };
const ENDIANNESS: &str = if cfg!(target_endian = "big") { "BE" } else { "LE" };

pub static OS: Blueprint = Blueprint::object(&[
    method("arch", 0, |vm, _| Ok(vm.string(process::arch()).into())),
    method("endianness", 0, |vm, _| Ok(vm.string(ENDIANNESS).into())),
    method("homedir", 0, homedir),
    method("platform", 0, |vm, _| Ok(vm.string(PLATFORM).into())),
    method("tmpdir", 0, tmpdir),
    method("type", 0, |vm, _| Ok(vm.string(TYPE).into())),
    Member::text("EOL", "\n").with(Attributes::ALL),
]);

/// Reads `process.env`, which the script may have changed.
fn variable(vm: &mut Vm, name: &str) -> JsResult<Option<String>> {
    let value = vm.intrinsic(&process::PROCESS).get(vm, "env")?.get(vm, name)?;
    Ok(value.as_string().map(|text| text.to_text(vm)).filter(|text| !text.is_empty()))
}

fn homedir(vm: &mut Vm, _: Args) -> JsResult<Value> {
    let of_user = || Some(std::env::home_dir()?.to_string_lossy().into_owned());
    let home = variable(vm, "HOME")?.or_else(of_user);
    let home = home.ok_or_else(|| error(vm, "ENOENT", "The user has no home directory"))?;
    Ok(vm.string(&home).into())
}

fn tmpdir(vm: &mut Vm, _: Args) -> JsResult<Value> {
    for name in ["TMPDIR", "TMP", "TEMP"] {
        if let Some(path) = variable(vm, name)? {
            let trimmed = path.strip_suffix('/').filter(|rest| !rest.is_empty());
            return Ok(vm.string(trimmed.unwrap_or(&path)).into());
        }
    }
    Ok(vm.string("/tmp").into())
}
