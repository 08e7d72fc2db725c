//! Coverage for any number of clients.
//!
//! The isolate runs in the strongest mode that any client wants. Whenever counts are drained they
//! are added to the sums of every client, so no client's take, start or stop touches another's.

use isocov_coverage::{Accumulator, Mode, ScriptCoverage, best_effort};
use isocov_protocol::profiler::{Command, CoverageRange, CoverageStarted};
use isocov_protocol::{CoverageReply, Empty, Error, RequestId};
use isocov_vm::Vm;

use super::wire_text;
use crate::inspector::{Client, Inspector};

pub fn serve(inspector: &Inspector, vm: &Vm, client: &Client, id: RequestId, command: Command) {
    let timestamp = inspector.launched.elapsed().as_secs_f64();
    let enabled = || {
        client
            .has_profiler
            .get()
            .then_some(())
            .ok_or_else(|| Error::server("Profiler is not enabled"))
    };
    match command {
        Command::Enable(_) => {
            client.has_profiler.set(true);
            client.answer(id, Ok(Empty {}));
        }
        Command::Disable(_) => {
            client.has_profiler.set(false);
            stop(inspector, vm, client);
            client.answer(id, Ok(Empty {}));
        }
        Command::StartPreciseCoverage(params) => {
            let mode =
                Mode::precise(params.call_count == Some(true), params.detailed == Some(true));
            client.answer(
                id,
                enabled()
                    .map(|()| start(inspector, vm, client, mode))
                    .map(|()| CoverageStarted { timestamp }),
            );
        }
        Command::StopPreciseCoverage(_) => {
            client.answer(id, enabled().map(|()| stop(inspector, vm, client)).map(|()| Empty {}));
        }
        Command::TakePreciseCoverage(_) => match take(inspector, vm, client) {
            Ok(scripts) => client.send(write(id, &scripts).finish(Some(timestamp))),
            Err(error) => client.refuse(Some(id), &error),
        },
        Command::GetBestEffortCoverage(_) => {
            drain(inspector, vm);
            let ran = client
                .coverage
                .borrow()
                .as_ref()
                .map_or_else(|| vm.best_effort_coverage(), Accumulator::pending);
            client.send(write(id, &best_effort(&ran)).finish(None));
        }
    }
}

fn drain(inspector: &Inspector, vm: &Vm) {
    let drained = vm.drain_coverage();
    if drained.is_empty() {
        return;
    }
    let clients = inspector.clients();
    for sums in clients.iter().map(|client| &client.coverage).chain([&inspector.since_launch]) {
        sums.borrow_mut().iter_mut().for_each(|sums| sums.add(&drained));
    }
}

/// Puts the isolate in the mode that its clients now need.
pub fn select_mode(inspector: &Inspector, vm: &Vm) {
    let clients = inspector.clients();
    let all_sums = clients.iter().map(|client| &client.coverage).chain([&inspector.since_launch]);
    let wanted = all_sums.filter_map(|sums| sums.borrow().as_ref().map(Accumulator::mode));
    vm.select_coverage_mode(wanted.fold(Mode::BestEffort, Mode::strongest));
}

fn start(inspector: &Inspector, vm: &Vm, client: &Client, mode: Mode) {
    drain(inspector, vm);
    let mut sums = Accumulator::new(mode);
    if let Some(since_launch) =
        inspector.since_launch.borrow().as_ref().filter(|_| !client.has_taken_coverage.get())
    {
        sums.add(&since_launch.pending());
    }
    client.coverage.replace(Some(sums));
    select_mode(inspector, vm);
}

pub fn stop(inspector: &Inspector, vm: &Vm, client: &Client) {
    if client.coverage.take().is_some() {
        drain(inspector, vm);
        select_mode(inspector, vm);
    }
}

fn take(inspector: &Inspector, vm: &Vm, client: &Client) -> Result<Vec<ScriptCoverage>, Error> {
    drain(inspector, vm);
    let taken = client.coverage.borrow_mut().as_mut().map(Accumulator::take);
    taken
        .inspect(|_| client.has_taken_coverage.set(true))
        .ok_or_else(|| Error::server("Precise coverage has not been started."))
}

fn write(id: RequestId, scripts: &[ScriptCoverage]) -> CoverageReply {
    let all = || scripts.iter().flat_map(|script| &script.functions);
    let mut reply = CoverageReply::new(id, all().count(), all().map(|it| it.ranges.len()).sum());
    for ScriptCoverage { script_id, url, script, functions } in scripts {
        reply.script(&script_id.to_string(), url, |reply| {
            for function in functions {
                let name = wire_text(script.function(function.function).display_name());
                let ranges = function.ranges.iter().map(|range| CoverageRange {
                    start_offset: range.start.0,
                    end_offset: range.end.0,
                    count: range.count,
                });
                reply.function(&name, ranges, function.is_block_coverage);
            }
        });
    }
    reply
}
