//! What the server keeps for each connection. All of it goes when the client does.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use isocov_coverage::Accumulator;
use isocov_protocol::{
    Error, Event, Rejection, Request, RequestId, error_reply, notification, reply,
};
use isocov_vm::{Global, Script, ScriptId};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::handles::Handles;
use crate::transport::{ClientId, Outbox};

pub type Message = Result<Request, Rejection>;

pub struct Client {
    pub id: ClientId,
    outbox: Outbox,
    /// Messages that wait for their turn, with their sizes.
    pub(super) waiting: RefCell<VecDeque<(Message, usize)>>,
    /// Whether a script that it asked for is on the stack.
    pub(super) is_evaluating: Cell<bool>,
    pub(super) is_connected: Cell<bool>,

    pub has_runtime: Cell<bool>,
    pub has_debugger: Cell<bool>,
    pub has_profiler: Cell<bool>,
    /// Its counts, while it has precise coverage started.
    pub coverage: RefCell<Option<Accumulator>>,
    pub has_taken_coverage: Cell<bool>,
    pub handles: RefCell<Handles>,
    /// The scripts that it has compiled and not yet run.
    pub compiled: RefCell<FxHashMap<ScriptId, Global<Script>>>,
}

impl Client {
    pub fn new(id: ClientId, outbox: Outbox) -> Self {
        Client {
            id,
            outbox,
            waiting: RefCell::default(),
            is_evaluating: Cell::new(false),
            is_connected: Cell::new(true),
            has_runtime: Cell::new(false),
            has_debugger: Cell::new(false),
            has_profiler: Cell::new(false),
            coverage: RefCell::default(),
            has_taken_coverage: Cell::new(false),
            handles: RefCell::default(),
            compiled: RefCell::default(),
        }
    }

    pub fn answer(&self, id: RequestId, result: Result<impl Serialize, Error>) {
        match result {
            Ok(result) => self.outbox.send(reply(id, &result)),
            Err(error) => self.refuse(Some(id), &error),
        }
    }

    pub fn send(&self, message: String) {
        self.outbox.send(message);
    }

    pub fn refuse(&self, id: Option<RequestId>, error: &Error) {
        self.outbox.send(error_reply(id, error));
    }

    pub fn notify(&self, event: &impl Event) {
        self.outbox.send(notification(event));
    }
}
