//! One WebSocket connection.

use std::sync::atomic::Ordering;
use std::time::Duration;

use futures::stream::{SplitSink, SplitStream};
use futures::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::io::AsyncWriteExt;
use tokio::sync::Mutex;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::{ClientId, Incoming, Outbox, Shared};

type Socket = WebSocketStream<TokioIo<Upgraded>>;
type Sink = Mutex<SplitSink<Socket, Message>>;

/// Every connection has one, and it is cleared before each read.
const READ_BUFFER_BYTES: usize = 16 << 10;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) async fn serve(upgraded: Upgraded, shared: &Shared) {
    let limits = shared.config.limits;
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_message_size(Some(limits.message_bytes))
        .max_frame_size(Some(limits.message_bytes));
    let socket = Socket::from_raw_socket(TokioIo::new(upgraded), Role::Server, Some(config)).await;
    let (sink, mut stream) = socket.split();
    let sink = Mutex::new(sink);

    let id = ClientId(shared.next_client.fetch_add(1, Ordering::Relaxed));
    let outbox = Outbox::new(limits);
    shared.inbox.send(Incoming::Connected(id, outbox.clone())).await;
    let farewell = tokio::select! {
        biased;
        () = outbox.closed() => Some(farewell(CloseCode::Policy, "Messages were not being read")),
        farewell = read(&mut stream, &sink, id, shared) => farewell,
        _ = write(&sink, &outbox) => None,
    };
    outbox.close();
    shared.inbox.send(Incoming::Disconnected(id)).await;
    if let Ok(socket) = stream.reunite(sink.into_inner()) {
        _ = tokio::time::timeout(CLOSE_TIMEOUT, close(socket, farewell)).await;
    }
}

/// Returns the reason to give the client, if it is the server that ends the connection.
async fn read(
    stream: &mut SplitStream<Socket>,
    sink: &Sink,
    id: ClientId,
    shared: &Shared,
) -> Option<CloseFrame> {
    loop {
        match stream.next().await? {
            Ok(Message::Text(text)) => {
                let message = Incoming::Message(id, text.as_str().into());
                drop(text);
                shared.inbox.send(message).await;
            }
            // The pong is already buffered. Unless it has to leave first, pongs can pile up.
            Ok(Message::Ping(_)) => sink.lock().await.flush().await.ok()?,
            Ok(Message::Pong(_) | Message::Frame(_)) => {}
            Ok(Message::Close(_)) => return None,
            Ok(Message::Binary(_)) => {
                return Some(farewell(CloseCode::Unsupported, "Messages must be text"));
            }
            Err(Error::Capacity(_)) => {
                let limit = shared.config.limits.message_bytes;
                return Some(farewell(CloseCode::Size, &format!("The limit is {limit} bytes")));
            }
            Err(Error::Utf8(_)) => return Some(farewell(CloseCode::Invalid, "Text must be UTF-8")),
            Err(Error::Protocol(_)) => return Some(farewell(CloseCode::Protocol, "Invalid frame")),
            Err(_) => return None,
        }
    }
}

async fn write(sink: &Sink, outbox: &Outbox) -> Result<(), Error> {
    loop {
        outbox.filled().await;
        while let Some(message) = outbox.pop() {
            sink.lock().await.feed(Message::text(message)).await?;
        }
        sink.lock().await.flush().await?;
    }
}

async fn close(mut socket: Socket, farewell: Option<CloseFrame>) -> Result<(), Error> {
    if farewell.is_none() {
        // This sends the answer to the client's own close frame.
        return socket.flush().await;
    }
    socket.close(farewell).await?;
    // Closing with unread input resets the connection, and the client would lose the reason.
    let stream = socket.get_mut();
    stream.shutdown().await?;
    tokio::io::copy(stream, &mut tokio::io::sink()).await?;
    Ok(())
}

fn farewell(code: CloseCode, reason: &str) -> CloseFrame {
    CloseFrame { code, reason: reason.into() }
}
