//! Interrupts a running script at a given time.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Instant;

use isocov_vm::{Interrupts, Vm};

/// It holds one time, the earliest. Whoever it wakes sets it again if need be.
#[derive(Default)]
pub struct Alarm {
    set_for: Cell<Option<Instant>>,
    thread: OnceCell<mpsc::Sender<Instant>>,
}

impl Alarm {
    pub fn ring_by(&self, vm: &Vm, time: Instant) {
        if self.set_for.get().is_some_and(|set| set <= time && set > Instant::now()) {
            return;
        }
        self.set_for.set(Some(time));
        _ = self.thread.get_or_init(|| spawn(vm.interrupts().clone())).send(time);
    }
}

fn spawn(interrupts: Arc<Interrupts>) -> mpsc::Sender<Instant> {
    let (sender, times) = mpsc::channel::<Instant>();
    std::thread::spawn(move || {
        while let Ok(mut time) = times.recv() {
            loop {
                match times.recv_timeout(time.saturating_duration_since(Instant::now())) {
                    Ok(newer) => time = newer,
                    Err(RecvTimeoutError::Timeout) => break interrupts.raise(Vm::HOST_INTERRUPT),
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        }
    });
    sender
}
