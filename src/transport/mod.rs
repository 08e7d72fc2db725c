//! The sockets: HTTP discovery and WebSocket clients, on a thread of their own.
//!
//! This module moves text. It does not look inside messages, and knows no VM.

mod client;
mod guard;
mod http;
mod inbox;
mod outbox;

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::Context;
pub use inbox::{ClientId, Inbox, Incoming, Wake};
pub use outbox::Outbox;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::{Semaphore, oneshot};

#[derive(Clone, Debug)]
pub struct Config {
    pub host: String,
    /// Zero picks a free port.
    pub port: u16,
    /// The origins that may connect besides the DevTools frontend's.
    pub allowed_origins: Vec<String>,
    /// The name and the URL under which discovery lists the target.
    pub title: String,
    pub url: String,
    pub limits: Limits,
}

impl Default for Config {
    fn default() -> Self {
        Config {
            host: "127.0.0.1".into(),
            port: 9229,
            allowed_origins: Vec::new(),
            title: "isocov".into(),
            url: "file://".into(),
            limits: Limits::default(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// A longer message from a client closes its connection with code 1009.
    pub message_bytes: usize,
    /// A WebSocket client past this many gets HTTP 503.
    pub clients: usize,
    /// With more than this waiting for one client, [`Outbox::send`] waits for it to read.
    pub queued_bytes: usize,
    /// A client that is `queued_bytes` behind and has taken no message for this long is dropped.
    pub stall: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            message_bytes: 256 << 20,
            clients: 4096,
            queued_bytes: 64 << 20,
            stall: Duration::from_secs(2),
        }
    }
}

/// The sockets that have not become WebSocket clients. More wait in the kernel's backlog.
const MAX_HTTP_CONNECTIONS: usize = 1024;

/// A listening server. Dropping it closes the port and every connection.
pub struct Server {
    shared: Arc<Shared>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

struct Shared {
    config: Config,
    address: SocketAddr,
    /// The WebSocket's path. It is random so that a client has to be told it.
    target_id: String,
    inbox: inbox::Sender,
    client_slots: Arc<Semaphore>,
    next_client: AtomicU64,
}

impl Server {
    /// Binds the port before it returns. `wake` is called after each delivery to the inbox.
    pub fn start(config: Config, wake: Wake) -> anyhow::Result<(Server, Inbox)> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime
            .block_on(async { bind(&config.host, config.port) })
            .with_context(|| format!("cannot listen on {}:{}", config.host, config.port))?;
        let (sender, inbox) = inbox::channel(wake);
        let shared = Arc::new(Shared {
            address: listener.local_addr()?,
            target_id: uuid::Uuid::new_v4().to_string(),
            inbox: sender,
            client_slots: Arc::new(Semaphore::new(config.limits.clients)),
            next_client: AtomicU64::new(1),
            config,
        });
        runtime.spawn(accept(listener, shared.clone()));
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new()
            .name("transport".into())
            .spawn(move || _ = runtime.block_on(stopped))?;
        Ok((Server { shared, running: Some((stop, thread)) }, inbox))
    }

    pub fn address(&self) -> SocketAddr {
        self.shared.address
    }

    pub fn websocket_url(&self) -> String {
        format!("ws://{}/{}", self.shared.address, self.shared.target_id)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

fn bind(host: &str, port: u16) -> io::Result<TcpListener> {
    // Most clients try IPv4 first for a name that has both kinds of address.
    let address = (host, port).to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6);
    let address = address.ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    // The usual backlog of 128 makes a crowd of clients wait a second for a retry.
    socket.listen(4096)
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    let slots = Arc::new(Semaphore::new(MAX_HTTP_CONNECTIONS));
    while let Ok(slot) = slots.clone().acquire_owned().await {
        match listener.accept().await.and_then(|(it, _)| it.set_nodelay(true).map(|()| it)) {
            Ok(stream) => {
                let shared = shared.clone();
                tokio::spawn(async move {
                    http::serve(stream, shared).await;
                    drop(slot);
                });
            }
            Err(error) => {
                // Out of file descriptors, an immediate retry would spin.
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        }
    }
}
