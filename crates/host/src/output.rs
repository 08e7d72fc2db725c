//! Standard output and error.
//!
//! A program that prints a lot gets a buffer. A thread empties it soon after each write, so that
//! output also shows while the script is busy. Write errors, such as a closed pipe, are ignored.

use std::io::Write;
use std::sync::{Condvar, Mutex, MutexGuard, Once};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

/// So many writes cost about as much as starting the thread.
const DIRECT_WRITES: usize = 32;
const CAPACITY: usize = 64 << 10;
const LONGEST_DELAY: Duration = Duration::from_millis(5);

struct Buffer {
    bytes: Vec<u8>,
    writes: usize,
}

static BUFFER: Mutex<Buffer> = Mutex::new(Buffer { bytes: Vec::new(), writes: 0 });
static FILLED: Condvar = Condvar::new();

fn buffer() -> MutexGuard<'static, Buffer> {
    BUFFER.lock().expect("no holder of this lock panics")
}

impl Buffer {
    fn flush(&mut self) {
        if !self.bytes.is_empty() {
            let mut stdout = std::io::stdout().lock();
            _ = stdout.write_all(&self.bytes).and_then(|()| stdout.flush());
            self.bytes.clear();
            self.bytes.shrink_to(2 * CAPACITY);
        }
    }
}

/// Writes out what scripts have printed. The functions of the loop do so before they return.
pub fn flush() {
    buffer().flush();
}

fn flush_forever() {
    loop {
        drop(FILLED.wait_while(buffer(), |buffer| buffer.bytes.is_empty()));
        std::thread::sleep(LONGEST_DELAY);
        flush();
    }
}

pub fn write(stream: Stream, bytes: &[u8]) {
    let mut buffer = buffer();
    if stream == Stream::Error {
        buffer.flush();
        _ = std::io::stderr().write_all(bytes);
        return;
    }
    let was_empty = buffer.bytes.is_empty();
    buffer.bytes.extend_from_slice(bytes);
    buffer.writes += 1;
    if buffer.writes <= DIRECT_WRITES || buffer.bytes.len() >= CAPACITY {
        buffer.flush();
    } else if was_empty {
        static FLUSHER: Once = Once::new();
        FLUSHER.call_once(|| _ = std::thread::Builder::new().spawn(flush_forever));
        FILLED.notify_one();
    }
}
