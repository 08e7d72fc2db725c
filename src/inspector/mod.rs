//! The isolate's side of the server: its clients, and the loop that runs their commands and the program.

mod alarm;
mod client;
mod handles;
mod schedule;
mod scripts;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

pub use client::Client;
pub use handles::Group;
use isocov_coverage::{Accumulator, Mode};
use isocov_host::{Entry, Uncaught};
use isocov_vm::{Termination, Vm};

use crate::domains::{heap_profiler, profiler, runtime};
use crate::transport::{ClientId, Inbox};

pub struct Inspector {
    pub isolate_id: String,
    pub launched: Instant,
    pub is_waiting_for_debugger: Cell<bool>,
    /// While this is set, clients hear nothing of new scripts.
    pub is_muted: Cell<bool>,
    /// With `--coverage`, all counts that have been drained.
    pub since_launch: RefCell<Option<Accumulator>>,
    pub scripts: RefCell<scripts::Scripts>,
    pub runtime: runtime::State,
    ran_out_of_memory: Cell<bool>,
    clients: RefCell<BTreeMap<ClientId, Rc<Client>>>,
    inbox: Inbox,
    schedule: schedule::Schedule,
}

impl Inspector {
    pub fn new(inbox: Inbox, waits_for_debugger: bool, counts_from_launch: bool) -> Self {
        Inspector {
            isolate_id: uuid::Uuid::new_v4().simple().to_string(),
            launched: Instant::now(),
            is_waiting_for_debugger: Cell::new(waits_for_debugger),
            is_muted: Cell::new(false),
            since_launch: RefCell::new(
                counts_from_launch.then(|| Accumulator::new(Mode::BlockCount)),
            ),
            scripts: RefCell::default(),
            runtime: runtime::State::default(),
            ran_out_of_memory: Cell::new(false),
            clients: RefCell::default(),
            inbox,
            schedule: schedule::Schedule::default(),
        }
    }

    /// A copy of the list, since notifying a client can run script that changes it.
    pub fn clients(&self) -> Vec<Rc<Client>> {
        self.clients.borrow().values().cloned().collect()
    }

    /// Runs the program, its timers and the clients' commands until the process is killed.
    pub fn run(&self, vm: &mut Vm, mut entry: Option<Entry>) -> ! {
        profiler::select_mode(self, vm);
        loop {
            if let Some(entry) = entry.take_if(|_| !self.is_waiting_for_debugger.get()) {
                self.run_program_task(vm, |vm| isocov_host::run_main(vm, entry));
            }
            if self.ran_out_of_memory.take() {
                // Stale words on the stacks would keep the terminated script's data alive.
                heap_profiler::collect_garbage(vm);
            }
            self.serve_until(vm, isocov_host::next_deadline(vm));
            if isocov_host::next_deadline(vm).is_some_and(|deadline| deadline <= Instant::now()) {
                self.run_program_task(vm, isocov_host::run_due_tasks);
            }
        }
    }

    fn run_program_task(&self, vm: &mut Vm, task: impl FnOnce(&mut Vm) -> Result<(), Uncaught>) {
        self.run_task(vm, None, |vm| {
            let terminated = task(vm).err().and_then(|uncaught| self.report(vm, uncaught));
            self.finish_task(vm, terminated);
            runtime::answer_settled(self, vm);
        });
    }

    /// Runs the microtasks that a task has queued, unless it was terminated. Says if either was.
    pub fn finish_task(
        &self,
        vm: &mut Vm,
        mut terminated: Option<Termination>,
    ) -> Option<Termination> {
        // Microtasks would run in the middle of the interrupted script.
        if !self.is_nested() {
            while terminated.is_none()
                && let Err(uncaught) = isocov_host::checkpoint(vm)
            {
                terminated = self.report(vm, uncaught);
            }
            terminated.inspect(|_| isocov_host::discard_microtasks(vm));
        }
        self.ran_out_of_memory
            .update(|already| already || terminated == Some(Termination::OutOfMemory));
        terminated
    }

    /// Tells the clients and stderr. The server lives on, so that coverage can still be taken.
    fn report(&self, vm: &mut Vm, uncaught: Uncaught) -> Option<Termination> {
        let mut publish = |heading, value, thrown_at| {
            let place = runtime::Place::of(vm, value, thrown_at);
            runtime::events::exception_thrown(self, vm, heading, value, place);
        };
        match uncaught {
            Uncaught::Exception { value, thrown_at } => publish("Uncaught", value, thrown_at),
            Uncaught::Rejection { promise } => {
                publish("Uncaught (in promise)", promise.result(), None)
            }
            Uncaught::Exit | Uncaught::Terminated(_) => {}
        }
        uncaught.report(vm);
        if let Uncaught::Terminated(reason) = uncaught { Some(reason) } else { None }
    }
}
