//! The way from the sockets to the isolate.
//!
//! It is bounded in messages and in bytes at once: each delivery holds a share of one budget until
//! the isolate takes it. With the budget spent, the sockets are not read.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Outbox;

const BUDGET_BYTES: usize = 16 << 20;
const MAX_DELIVERIES: usize = 1024;

pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// Never reused within one server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub u64);

/// For each client these come in order: `Connected`, any messages, `Disconnected`.
#[derive(Debug)]
pub enum Incoming {
    Connected(ClientId, Outbox),
    Message(ClientId, String),
    Disconnected(ClientId),
}

type Delivery = (Incoming, OwnedSemaphorePermit);

pub struct Inbox(mpsc::Receiver<Delivery>);

impl Inbox {
    pub fn try_recv(&self) -> Option<Incoming> {
        self.0.try_recv().ok().map(|(incoming, _)| incoming)
    }

    pub fn recv_timeout(&self, timeout: Duration) -> Option<Incoming> {
        self.0.recv_timeout(timeout).ok().map(|(incoming, _)| incoming)
    }

    /// `None` once the server has been dropped.
    pub fn recv(&self) -> Option<Incoming> {
        self.0.recv().ok().map(|(incoming, _)| incoming)
    }
}

pub(super) struct Sender {
    channel: mpsc::Sender<Delivery>,
    budget: Arc<Semaphore>,
    wake: Wake,
}

pub(super) fn channel(wake: Wake) -> (Sender, Inbox) {
    let (channel, receiver) = mpsc::channel();
    (Sender { channel, budget: Arc::new(Semaphore::new(BUDGET_BYTES)), wake }, Inbox(receiver))
}

impl Sender {
    pub async fn send(&self, incoming: Incoming) {
        let bytes = if let Incoming::Message(_, text) = &incoming { text.len() } else { 0 };
        let cost = bytes.clamp(BUDGET_BYTES / MAX_DELIVERIES, BUDGET_BYTES) as u32;
        if let Ok(share) = self.budget.clone().acquire_many_owned(cost).await
            && self.channel.send((incoming, share)).is_ok()
        {
            (self.wake)();
        }
    }
}
