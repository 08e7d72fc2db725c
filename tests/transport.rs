//! The transport over loopback sockets, with the test in the isolate's place.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use isocov::transport::{ClientId, Config, Inbox, Incoming, Limits, Outbox, Server};
use serde_json::Value;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{CloseCode, Data, OpCode};
use tokio_tungstenite::tungstenite::{self, Error, HandshakeError, Message, WebSocket};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

type Client = WebSocket<TcpStream>;

struct Fixture {
    server: Server,
    inbox: Inbox,
    wakes: mpsc::Receiver<()>,
}

impl Fixture {
    fn new(limits: Limits) -> Self {
        let allowed_origins = vec!["http://localhost:3000/".into()];
        let config = Config { port: 0, allowed_origins, limits, ..Config::default() };
        let (wake, wakes) = mpsc::channel();
        let (server, inbox) = Server::start(config, Arc::new(move || _ = wake.send(()))).unwrap();
        Fixture { server, inbox, wakes }
    }

    fn socket(&self) -> TcpStream {
        let stream = TcpStream::connect(self.server.address()).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    fn get(&self, path: &str, host: &str) -> (u16, Value) {
        let (mut stream, mut response) = (self.socket(), String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut response).unwrap();
        let body = response.split_once("\r\n\r\n").unwrap().1;
        (response[9..12].parse().unwrap(), serde_json::from_str(body).unwrap_or_default())
    }

    /// The error is the HTTP status.
    fn handshake(&self, headers: &[(&'static str, &str)]) -> Result<Client, u16> {
        let mut request = self.server.websocket_url().into_client_request().unwrap();
        for &(name, value) in headers {
            request.headers_mut().insert(name, value.parse().unwrap());
        }
        let config = WebSocketConfig::default().max_frame_size(None);
        match tungstenite::client::client_with_config(request, self.socket(), Some(config)) {
            Ok((client, _)) => Ok(client),
            Err(HandshakeError::Failure(Error::Http(response))) => Err(response.status().into()),
            Err(error) => panic!("{error}"),
        }
    }

    fn connect(&self) -> (Client, ClientId, Outbox) {
        let client = self.handshake(&[]).unwrap();
        let Incoming::Connected(id, outbox) = self.next() else { panic!("expected a client") };
        (client, id, outbox)
    }

    fn next(&self) -> Incoming {
        self.wakes.recv_timeout(PATIENCE).unwrap();
        self.inbox.try_recv().expect("a wake follows its delivery")
    }

    #[track_caller]
    fn expect_message(&self, from: ClientId, expected: &str) {
        assert!(
            matches!(self.next(), Incoming::Message(id, text) if id == from && text == expected)
        );
    }

    #[track_caller]
    fn expect_disconnect(&self, from: ClientId) {
        assert!(matches!(self.next(), Incoming::Disconnected(id) if id == from));
    }
}

#[test]
fn discovery_names_the_websocket() {
    let fixture = Fixture::new(Limits::default());
    let (host, url) = (fixture.server.address().to_string(), fixture.server.websocket_url());
    for path in ["/json", "/json/list"] {
        assert_eq!(fixture.get(path, &host).1[0]["webSocketDebuggerUrl"], url);
    }
    let listed = fixture.get("/json", "localhost").1;
    assert_eq!(listed[0]["webSocketDebuggerUrl"], url.replace("127.0.0.1", "localhost"));
    assert_eq!(fixture.get("/json/version", "[::1]:1").1["Protocol-Version"], "1.3");
    assert_eq!(fixture.get("/json/protocol", &host), (200, isocov_protocol::definition()));
    assert_eq!(fixture.get("/elsewhere", &host).0, 400);
}

#[test]
fn foreign_hosts_and_origins_are_refused() {
    let fixture = Fixture::new(Limits::default());
    for host in ["page.test", "localhost.page.test:9229", "page.test@localhost"] {
        assert_eq!(fixture.get("/json", host).0, 400);
        assert_eq!(fixture.handshake(&[("Host", host)]).err(), Some(400));
    }
    for origin in ["https://page.test", "null", "http://localhost:3001"] {
        assert_eq!(fixture.handshake(&[("Origin", origin)]).err(), Some(403));
    }
    for origin in ["devtools://devtools", "http://localhost:3000"] {
        assert_eq!(fixture.handshake(&[("Origin", origin)]).err(), None);
    }
}

#[test]
fn a_busy_port_is_one_line() {
    let fixture = Fixture::new(Limits::default());
    let port = fixture.server.address().port();
    let error = Server::start(Config { port, ..Config::default() }, Arc::new(|| ())).err().unwrap();
    let expected = format!("cannot listen on 127.0.0.1:{port}: Address already in use");
    assert!(format!("{error:#}").starts_with(&expected), "{error:#}");
}

#[test]
fn fragments_pings_and_the_closing_handshake_work() {
    let fixture = Fixture::new(Limits::default());
    let (mut client, id, outbox) = fixture.connect();
    let fragment =
        |text, kind, last| Message::Frame(Frame::message(text, OpCode::Data(kind), last));
    client.send(fragment("one ", Data::Text, false)).unwrap();
    client.send(Message::Ping("ping".into())).unwrap();
    client.send(fragment("two", Data::Continue, true)).unwrap();
    fixture.expect_message(id, "one two");
    outbox.send("reply".into());
    assert_eq!(client.read().unwrap(), Message::Pong("ping".into()));
    assert_eq!(client.read().unwrap(), Message::text("reply"));
    client.close(None).unwrap();
    fixture.expect_disconnect(id);
    assert_eq!(client.read().unwrap(), Message::Close(None));
    assert!(fixture.inbox.recv_timeout(Duration::ZERO).is_none());
}

#[test]
fn a_long_or_binary_message_closes_with_its_code() {
    let fixture = Fixture::new(Limits { message_bytes: 1000, ..Limits::default() });
    let long = Message::text("x".repeat(1 << 20));
    for (message, code) in [(long, CloseCode::Size), (Message::binary("x"), CloseCode::Unsupported)]
    {
        let (mut client, id, _) = fixture.connect();
        client.send(message).unwrap();
        assert!(
            matches!(client.read().unwrap(), Message::Close(Some(frame)) if frame.code == code)
        );
        fixture.expect_disconnect(id);
    }
}

#[test]
fn clients_up_to_the_limit_get_their_own_messages() {
    let fixture = Fixture::new(Limits { clients: 200, ..Limits::default() });
    let clients: Vec<_> = (0..200).map(|_| fixture.connect()).collect();
    assert_eq!(fixture.handshake(&[]).err(), Some(503));
    clients.iter().for_each(|(_, id, outbox)| outbox.send(id.0.to_string()));
    for (mut client, id, _) in clients {
        assert_eq!(client.read().unwrap(), Message::text(id.0.to_string()));
    }
}

#[test]
fn a_flood_of_requests_waits_for_the_isolate_and_stays_in_order() {
    let fixture = Fixture::new(Limits::default());
    let (mut client, id, _) = fixture.connect();
    let flood = thread::spawn(move || {
        (0..20_000).for_each(|index| client.write(Message::text(index.to_string())).unwrap());
        client.flush().unwrap();
        client
    });
    (0..20_000).for_each(|index| fixture.expect_message(id, &index.to_string()));
    flood.join().unwrap();
}

#[test]
fn a_client_that_never_reads_is_dropped_and_the_others_stay() {
    let stall = Duration::from_millis(50);
    let fixture = Fixture::new(Limits { queued_bytes: 1 << 20, stall, ..Limits::default() });
    let (_deaf, deaf_id, deaf_outbox) = fixture.connect();
    let (mut other, _, other_outbox) = fixture.connect();
    (0..1000).for_each(|_| deaf_outbox.send("x".repeat(100_000)));
    fixture.expect_disconnect(deaf_id);
    other_outbox.send("still here".into());
    assert_eq!(other.read().unwrap(), Message::text("still here"));
}

#[test]
fn a_reading_client_gets_a_large_reply_and_a_long_burst() {
    let limits = Limits { queued_bytes: 1 << 20, stall: PATIENCE, ..Limits::default() };
    let fixture = Fixture::new(limits);
    let (mut client, _, outbox) = fixture.connect();
    let isolate = thread::spawn(move || {
        outbox.send("x".repeat(20 << 20));
        (0..1_000_000).for_each(|index| outbox.send(index.to_string()));
    });
    assert_eq!(client.read().unwrap().len(), 20 << 20);
    (0..1_000_000).for_each(|it| assert_eq!(client.read().unwrap(), Message::text(it.to_string())));
    isolate.join().unwrap();
}
