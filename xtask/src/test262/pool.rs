//! Worker processes, so that a crash or a hang costs one test. A worker reads a test's name on
//! each line of its input, and answers with a line of JSON.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::num::NonZero;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Outcome;
use super::case::Suite;

struct Worker {
    process: Child,
    requests: ChildStdin,
    answers: Receiver<String>,
}

impl Worker {
    fn start(stress_gc: Option<NonZero<u32>>) -> Result<Worker> {
        let mut process = Command::new(std::env::current_exe()?)
            .arg("test262-worker")
            .args(stress_gc.map(|period| format!("--stress-gc={period}")))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start a worker")?;
        let (requests, output) =
            process.stdin.take().zip(process.stdout.take()).context("pipes")?;
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Ok(Worker { process, requests, answers })
    }

    /// `Err` says why the worker is of no more use.
    fn ask(&mut self, test: &str, timeout: Duration) -> Result<Outcome> {
        self.requests.write_all(format!("{test}\n").as_bytes())?;
        match self.answers.recv_timeout(timeout) {
            Ok(answer) => {
                serde_json::from_str::<Result<_, String>>(&answer)?.map_err(anyhow::Error::msg)
            }
            Err(RecvTimeoutError::Timeout) => anyhow::bail!("no result after {timeout:?}"),
            Err(RecvTimeoutError::Disconnected) => anyhow::bail!("crash, {}", self.process.wait()?),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Runs the tests on all cores, and prints each failure as it happens.
pub fn run(
    tests: &[String],
    stress_gc: Option<NonZero<u32>>,
    timeout: Duration,
) -> Result<BTreeMap<&str, Outcome>> {
    let queue = Mutex::new(tests.iter());
    let next = || queue.lock().expect("no holder of this lock panics").next();
    let drive = || -> Result<Vec<_>> {
        let mut worker = Worker::start(stress_gc)?;
        let mut outcomes = Vec::new();
        while let Some(test) = next() {
            let outcome = match worker.ask(test, timeout) {
                Ok(outcome) => outcome,
                Err(error) => {
                    worker = Worker::start(stress_gc)?;
                    Outcome::Failed(error.to_string())
                }
            };
            if let Outcome::Failed(reason) = &outcome {
                println!("FAIL {test}: {:.300}", reason.lines().next().unwrap_or_default());
            }
            outcomes.push((test.as_str(), outcome));
        }
        Ok(outcomes)
    };
    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        let drivers: Vec<_> = (0..cores.min(tests.len())).map(|_| scope.spawn(drive)).collect();
        let mut outcomes = BTreeMap::new();
        for driver in drivers {
            outcomes.extend(driver.join().expect("a driver does not panic")?);
        }
        Ok(outcomes)
    })
}

fn answer(result: Result<Outcome, String>) {
    println!("{}", serde_json::to_string(&result).expect("outcomes are plain data"));
}

/// The main function of a worker.
pub fn serve(stress_gc: Option<u32>) -> Result<()> {
    std::panic::set_hook(Box::new(|panic| {
        answer(Err(panic.to_string().replace('\n', " ")));
        std::process::exit(1);
    }));
    let suite = Suite::open(super::checkout()?, stress_gc)?;
    for test in std::io::stdin().lines() {
        answer(Ok(suite.run(&test?).unwrap_or_else(|error| Outcome::Failed(format!("{error:#}")))));
    }
    Ok(())
}
