//! The way from the isolate to one client.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tokio::sync::Notify;

use super::Limits;

/// A client's queue of outgoing messages. Clones share it.
#[derive(Clone, Debug)]
pub struct Outbox(Arc<Channel>);

#[derive(Debug)]
struct Channel {
    limits: Limits,
    queue: Mutex<Queue>,
    has_room: Condvar,
    has_messages: Notify,
    closed: Notify,
}

#[derive(Debug)]
struct Queue {
    messages: VecDeque<String>,
    bytes: usize,
    /// Since when the first message has been first.
    waiting_since: Instant,
    is_closed: bool,
}

impl Outbox {
    pub(super) fn new(limits: Limits) -> Self {
        let waiting_since = Instant::now();
        let queue = Queue { messages: VecDeque::new(), bytes: 0, waiting_since, is_closed: false };
        Outbox(Arc::new(Channel {
            limits,
            queue: Mutex::new(queue),
            has_room: Condvar::new(),
            has_messages: Notify::new(),
            closed: Notify::new(),
        }))
    }

    /// Queues a message of any size, or discards it if the client has gone.
    ///
    /// Like a pipe, this blocks while the client is [`Limits::queued_bytes`] behind. A client that
    /// is not reading is dropped instead, after [`Limits::stall`] at most.
    pub fn send(&self, message: String) {
        let Channel { limits, has_room, has_messages, .. } = &*self.0;
        let mut queue = self.lock();
        while queue.bytes > limits.queued_bytes {
            let Some(patience) = limits.stall.checked_sub(queue.waiting_since.elapsed()) else {
                drop(queue);
                tracing::warn!("dropped a client that does not read");
                return self.close();
            };
            queue =
                has_room.wait_timeout(queue, patience).unwrap_or_else(PoisonError::into_inner).0;
        }
        if queue.is_closed {
            return;
        }
        if queue.messages.is_empty() {
            queue.waiting_since = Instant::now();
        }
        queue.bytes += message.len();
        queue.messages.push_back(message);
        drop(queue);
        has_messages.notify_one();
    }

    /// Drops the client along with whatever it has not been sent.
    pub(super) fn close(&self) {
        let mut queue = self.lock();
        *queue = Queue { messages: VecDeque::new(), bytes: 0, is_closed: true, ..*queue };
        self.0.has_room.notify_all();
        self.0.closed.notify_one();
    }

    pub(super) fn pop(&self) -> Option<String> {
        let mut queue = self.lock();
        let message = queue.messages.pop_front()?;
        if queue.bytes > self.0.limits.queued_bytes {
            self.0.has_room.notify_all();
        }
        queue.bytes -= message.len();
        queue.waiting_since = Instant::now();
        Some(message)
    }

    pub(super) async fn filled(&self) {
        self.0.has_messages.notified().await;
    }

    pub(super) async fn closed(&self) {
        self.0.closed.notified().await;
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
