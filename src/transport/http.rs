//! Discovery, and the upgrade to a WebSocket.

use std::convert::Infallible;
use std::future::ready;
use std::sync::Arc;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::http::uri::Authority;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::{Shared, client, guard};

type Response = hyper::Response<Full<Bytes>>;

pub(super) async fn serve(stream: TcpStream, shared: Arc<Shared>) {
    let service = service_fn(|request| ready(Ok::<_, Infallible>(respond(request, &shared))));
    // Given a timer, hyper drops a connection that sends no request for 30 seconds.
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .serve_connection(TokioIo::new(stream), service);
    if let Err(error) = connection.with_upgrades().await {
        tracing::debug!(%error, "an HTTP connection failed");
    }
}

fn respond(request: Request<Incoming>, shared: &Arc<Shared>) -> Response {
    let Some(host) = guard::trusted_host(request.headers(), &shared.config) else {
        return refusal(StatusCode::BAD_REQUEST, "Host must be localhost or an IP address");
    };
    if !guard::has_trusted_origin(request.headers(), &shared.config) {
        return refusal(StatusCode::FORBIDDEN, "This Origin is refused: see --allow-origin");
    }
    match request.uri().path().trim_matches('/') {
        "json" | "json/list" => document(&json!([target(&host, shared)])),
        "json/version" => {
            let (major, minor) = isocov_protocol::VERSION;
            document(&json!({
                "Browser": concat!("isocov/v", env!("CARGO_PKG_VERSION")),
                "Protocol-Version": format!("{major}.{minor}"),
            }))
        }
        "json/protocol" => document(&isocov_protocol::definition()),
        path if path == shared.target_id => upgrade(request, shared.clone()),
        _ => refusal(StatusCode::BAD_REQUEST, "No such path: /json lists the WebSocket's URL"),
    }
}

/// The URLs repeat `host`, so that they also work through a forwarded port.
fn target(host: &Authority, shared: &Shared) -> Value {
    let port = host.port_u16().unwrap_or(shared.address.port());
    let socket = format!("{}:{port}/{}", host.host(), shared.target_id);
    let frontend = format!("devtools://devtools/bundled/js_app.html?v8only=true&ws={socket}");
    json!({
        "id": shared.target_id,
        // Tools take this type to mean a JavaScript runtime without pages.
        "type": "node",
        "description": "isocov instance",
        "title": shared.config.title,
        "url": shared.config.url,
        "webSocketDebuggerUrl": format!("ws://{socket}"),
        "devtoolsFrontendUrl": frontend,
    })
}

fn upgrade(request: Request<Incoming>, shared: Arc<Shared>) -> Response {
    let response = match create_response_with_body(&request, Full::default) {
        Ok(response) => response,
        Err(error) => return refusal(StatusCode::BAD_REQUEST, &error.to_string()),
    };
    let Ok(slot) = shared.client_slots.clone().try_acquire_owned() else {
        let reason = format!("The limit is {} clients", shared.config.limits.clients);
        return refusal(StatusCode::SERVICE_UNAVAILABLE, &reason);
    };
    tokio::spawn(async move {
        if let Ok(upgraded) = hyper::upgrade::on(request).await {
            client::serve(upgraded, &shared).await;
        }
        drop(slot);
    });
    response
}

fn document(body: &Value) -> Response {
    response(StatusCode::OK, "application/json; charset=UTF-8", body.to_string())
}

fn refusal(status: StatusCode, reason: &str) -> Response {
    response(status, "text/plain; charset=UTF-8", format!("{reason}\n"))
}

fn response(status: StatusCode, content_type: &'static str, body: String) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
