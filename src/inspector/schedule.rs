//! When each message is served.
//!
//! A client's messages are served in order, between tasks. A task that has run for [`PATIENCE`]
//! is interrupted to serve them, except that a script never starts inside another script of the
//! same client, and that `Runtime.terminateExecution` does not wait in line.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

use isocov_protocol::{Command, Empty, Request, runtime};
use isocov_vm::{JsResult, Termination, Vm};

use super::alarm::Alarm;
use super::client::Message;
use super::{Client, Inspector};
use crate::domains;
use crate::transport::Incoming;

/// Long enough that a command sent right after a short script sees all of that script's effects.
const PATIENCE: Duration = Duration::from_millis(100);
/// With this much waiting, the sockets are not read until some of it has been served.
const MOST_WAITING_BYTES: usize = 64 << 20;
/// What a message costs beyond its text.
const MESSAGE_OVERHEAD: usize = 256;

/// Script that the event loop or a client has started.
#[derive(Clone, Copy)]
struct Task {
    started: Instant,
    deadline: Option<Instant>,
    is_nested: bool,
}

#[derive(Default)]
pub(super) struct Schedule {
    /// The innermost.
    task: Cell<Option<Task>>,
    /// The clients that have messages waiting, in the order in which they are served.
    turns: RefCell<VecDeque<Rc<Client>>>,
    waiting_bytes: Cell<usize>,
    /// Whether the inbox may hold messages whose interrupts have been spent.
    may_have_mail: Cell<bool>,
    /// Whether a request to terminate may be among the waiting messages.
    may_terminate: Cell<bool>,
    alarm: Alarm,
}

fn runs_script(message: &Message) -> bool {
    use runtime::Command::{AwaitPromise, CallFunctionOn, Evaluate, RunScript};
    let Ok(Request { command: Command::Runtime(command), .. }) = message else { return false };
    matches!(command, Evaluate(_) | AwaitPromise(_) | RunScript(_) | CallFunctionOn(_))
}

fn terminates(message: &Message) -> bool {
    matches!(
        message,
        Ok(Request { command: Command::Runtime(runtime::Command::TerminateExecution(_)), .. })
    )
}

impl Inspector {
    /// Runs script on behalf of a client or the event loop, and terminates it at the timeout.
    pub fn run_task<R>(
        &self,
        vm: &mut Vm,
        timeout: Option<Duration>,
        body: impl FnOnce(&mut Vm) -> R,
    ) -> R {
        let started = Instant::now();
        let deadline = timeout.and_then(|timeout| started.checked_add(timeout));
        let outer = self.schedule.task.get();
        self.schedule.task.set(Some(Task { started, deadline, is_nested: outer.is_some() }));
        if self.schedule.waiting_bytes.get() > 0 || self.schedule.may_have_mail.get() {
            self.schedule.alarm.ring_by(vm, started + PATIENCE);
        }
        deadline.inspect(|&deadline| self.schedule.alarm.ring_by(vm, deadline));
        let result = body(vm);
        self.schedule.task.set(outer);
        result
    }

    /// Whether the running task has interrupted another.
    pub fn is_nested(&self) -> bool {
        self.schedule.task.get().is_some_and(|task| task.is_nested)
    }

    pub fn serve_interrupt(&self, vm: &mut Vm) -> JsResult<()> {
        self.schedule.may_have_mail.set(true);
        let Some(task) = self.schedule.task.get() else { return Ok(()) };
        if task.started.elapsed() < PATIENCE {
            self.schedule.alarm.ring_by(vm, task.started + PATIENCE);
        } else {
            self.serve_what_can_be(vm)?;
        }
        match task.deadline {
            Some(deadline) if deadline <= Instant::now() => {
                return Err(vm.terminate(Termination::Requested));
            }
            Some(deadline) => self.schedule.alarm.ring_by(vm, deadline),
            None => {}
        }
        Ok(())
    }

    fn serve_what_can_be(&self, vm: &mut Vm) -> JsResult<()> {
        self.collect_mail(vm);
        while !self.answer_terminations(vm) {
            if !self.serve_one(vm) {
                return Ok(());
            }
        }
        Err(vm.terminate(Termination::Requested))
    }

    /// Says whether there were any.
    fn answer_terminations(&self, vm: &Vm) -> bool {
        let mut found = false;
        if self.schedule.may_terminate.take() {
            self.schedule.turns.borrow_mut().retain(|client| {
                let (answered, rest): (VecDeque<_>, _) =
                    client.waiting.take().into_iter().partition(|(it, _)| terminates(it));
                for (request, size) in
                    answered.into_iter().filter_map(|(it, size)| Some((it.ok()?, size)))
                {
                    client.answer(request.id, Ok(Empty {}));
                    self.schedule.waiting_bytes.update(|bytes| bytes - size);
                    found = true;
                }
                client.waiting.replace(rest);
                !client.waiting.borrow().is_empty()
            });
            self.clients().iter().for_each(|client| self.forget_if_gone(vm, client));
        }
        found
    }

    /// Waits for a message, at most until `deadline`, and serves all that have come.
    pub(super) fn serve_until(&self, vm: &mut Vm, deadline: Option<Instant>) {
        if self.schedule.waiting_bytes.get() == 0 {
            let incoming = match deadline {
                Some(deadline) => {
                    self.inbox.recv_timeout(deadline.saturating_duration_since(Instant::now()))
                }
                None => self.inbox.recv(),
            };
            incoming.into_iter().for_each(|incoming| self.receive(vm, incoming));
        }
        self.collect_mail(vm);
        // Only those that are here now, so that a flood of messages does not starve the timers.
        let count = self.schedule.turns.borrow().len();
        (0..count).for_each(|_| _ = self.serve_one(vm));
    }

    fn collect_mail(&self, vm: &Vm) {
        vm.interrupts().take(Vm::HOST_INTERRUPT);
        self.schedule.may_have_mail.set(true);
        while self.schedule.waiting_bytes.get() < MOST_WAITING_BYTES {
            let Some(incoming) = self.inbox.try_recv() else {
                return self.schedule.may_have_mail.set(false);
            };
            self.receive(vm, incoming);
        }
    }

    fn receive(&self, vm: &Vm, incoming: Incoming) {
        match incoming {
            Incoming::Connected(id, outbox) => {
                _ = self.clients.borrow_mut().insert(id, Rc::new(Client::new(id, outbox)))
            }
            Incoming::Disconnected(id) => {
                let client = self.clients.borrow()[&id].clone();
                client.is_connected.set(false);
                self.forget_if_gone(vm, &client);
            }
            Incoming::Message(id, text) => {
                let client = self.clients.borrow()[&id].clone();
                let (message, size) = (Request::parse(&text), text.len() + MESSAGE_OVERHEAD);
                self.schedule.may_terminate.update(|already| already || terminates(&message));
                self.schedule.waiting_bytes.update(|bytes| bytes + size);
                client.waiting.borrow_mut().push_back((message, size));
                if client.waiting.borrow().len() == 1 {
                    self.schedule.turns.borrow_mut().push_back(client);
                }
            }
        }
    }

    /// Serves the first message of the first client that can be served, if there is one.
    fn serve_one(&self, vm: &mut Vm) -> bool {
        let is_ready = |client: &Rc<Client>| {
            !(client.is_evaluating.get() && runs_script(&client.waiting.borrow()[0].0))
        };
        let Some(turn) = self.schedule.turns.borrow().iter().position(is_ready) else {
            return false;
        };
        let client = self.schedule.turns.borrow_mut().remove(turn).expect("it was just found");
        let (message, size) =
            client.waiting.borrow_mut().pop_front().expect("a client with a turn has a message");
        if !client.waiting.borrow().is_empty() {
            self.schedule.turns.borrow_mut().push_back(client.clone());
        }
        self.schedule.waiting_bytes.update(|bytes| bytes - size);
        let was_evaluating = client.is_evaluating.get();
        client.is_evaluating.set(was_evaluating || runs_script(&message));
        match message {
            Ok(request) => domains::serve(self, vm, &client, request),
            Err(rejection) => client.refuse(rejection.id, &rejection.error),
        }
        client.is_evaluating.set(was_evaluating);
        self.forget_if_gone(vm, &client);
        true
    }

    /// What a client sent before it left is still served.
    fn forget_if_gone(&self, vm: &Vm, client: &Client) {
        if !client.is_connected.get() && client.waiting.borrow().is_empty() {
            self.clients.borrow_mut().remove(&client.id);
            domains::forget(self, vm, client);
        }
    }
}
