//! The garbage collector.

use isocov_protocol::heap_profiler::Command;
use isocov_protocol::{Empty, RequestId};
use isocov_vm::{Collection, Vm};

use crate::inspector::Client;

pub fn serve(vm: &mut Vm, client: &Client, id: RequestId, command: Command) {
    match command {
        Command::Enable(_) | Command::Disable(_) => {}
        Command::CollectGarbage(_) => collect_garbage(vm),
    }
    client.answer(id, Ok(Empty {}));
}

/// The caller must hold no reference outside a global handle.
pub fn collect_garbage(vm: &mut Vm) {
    let collect = if vm.is_running() { Vm::collect } else { Vm::collect_when_idle };
    // A heap past its limit terminates the script that next allocates, not this request.
    _ = collect(vm, Collection::Compact).map_err(|throw| vm.take_failure(throw));
}
