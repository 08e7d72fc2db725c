use std::collections::VecDeque;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio_tungstenite::tungstenite::{self, WebSocket};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn isocov(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_isocov"));
    command.args(arguments);
    command
}

pub struct Program(NamedTempFile);

impl Program {
    pub fn new(source: &str) -> Program {
        let file = NamedTempFile::with_suffix(".js").unwrap();
        std::fs::write(&file, source).unwrap();
        Program(file)
    }

    pub fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }
}

pub struct Server {
    child: Child,
    pub url: String,
}

impl Server {
    pub fn start(flags: &[&str]) -> Server {
        let mut command = isocov(&["serve", "--port", "0"]);
        let mut child =
            command.args(flags).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let first = lines.next().unwrap();
        std::thread::spawn(move || lines.for_each(|line| eprintln!("{line}")));
        Server { child, url: first.strip_prefix("Debugger listening on ").unwrap().to_owned() }
    }

    pub fn address(&self) -> &str {
        self.url.split('/').nth(2).unwrap()
    }

    pub fn connect(&self) -> Client {
        let stream = TcpStream::connect(self.address()).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        Client {
            socket: tungstenite::client(&self.url, stream).unwrap().0,
            last_id: 0,
            unread: VecDeque::new(),
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

pub struct Client {
    socket: WebSocket<TcpStream>,
    last_id: u64,
    unread: VecDeque<Value>,
}

impl Client {
    pub fn send_text(&mut self, text: &str) {
        self.socket.send(text.into()).unwrap();
    }

    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send_text(
            &json!({ "id": self.last_id, "method": method, "params": params }).to_string(),
        );
        self.last_id
    }

    pub fn next_matching(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(position) = self.unread.iter().position(&wanted) {
            return self.unread.remove(position).unwrap();
        }
        loop {
            let message =
                serde_json::from_str(self.socket.read().unwrap().to_text().unwrap()).unwrap();
            if wanted(&message) {
                return message;
            }
            self.unread.push_back(message);
        }
    }

    pub fn reply(&mut self, id: u64) -> Value {
        self.next_matching(|message| message["id"] == id)
    }

    pub fn event(&mut self, method: &str) -> Value {
        self.next_matching(|message| message["method"] == method)["params"].take()
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut reply = self.reply(id);
        assert!(reply["error"].is_null(), "{reply}");
        reply["result"].take()
    }

    pub fn error(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.reply(id)["error"].take()
    }

    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let params =
            json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut result = self.call("Runtime.evaluate", params);
        assert!(result["exceptionDetails"].is_null(), "{result}");
        result["result"]["value"].take()
    }

    /// Runs a script whose coverage `take` and `best_effort` then show.
    pub fn load(&mut self, source: &str) {
        self.evaluate(&format!("{source}\n//# sourceURL=subject.js"));
    }

    pub fn start(&mut self, call_count: bool, detailed: bool) {
        self.call("Profiler.enable", json!({}));
        self.call(
            "Profiler.startPreciseCoverage",
            json!({ "callCount": call_count, "detailed": detailed }),
        );
    }

    pub fn take(&mut self) -> Coverage {
        Coverage::of(self.call("Profiler.takePreciseCoverage", json!({})))
    }

    pub fn best_effort(&mut self) -> Coverage {
        Coverage::of(self.call("Profiler.getBestEffortCoverage", json!({})))
    }

    pub fn collect_garbage(&mut self) {
        self.call("HeapProfiler.collectGarbage", json!({}));
    }
}

/// The functions of the scripts that have a URL.
#[derive(Debug, PartialEq)]
pub struct Coverage(pub Vec<Value>);

impl Coverage {
    fn of(reply: Value) -> Coverage {
        let named = reply["result"].as_array().unwrap().iter().filter(|script| script["url"] != "");
        Coverage(named.flat_map(|script| script["functions"].as_array().unwrap().clone()).collect())
    }

    pub fn function(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|function| function["functionName"] == name)
    }

    pub fn calls(&self, name: &str) -> Option<u64> {
        self.function(name)?["ranges"][0]["count"].as_u64()
    }

    /// The count of the innermost range at the first occurrence of `text`.
    #[track_caller]
    pub fn at(&self, source: &str, text: &str) -> u64 {
        let offset = source[..source.find(text).unwrap()].encode_utf16().count() as u64;
        let ranges = self.0.iter().flat_map(|function| function["ranges"].as_array().unwrap());
        let numbers = ranges.map(|range| {
            ["startOffset", "endOffset", "count"].map(|key| range[key].as_u64().unwrap())
        });
        numbers
            .filter(|[start, end, _]| (*start..*end).contains(&offset))
            .min_by_key(|[start, end, _]| end - start)
            .unwrap()[2]
    }
}
