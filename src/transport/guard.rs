//! Keeps web pages out. A client can run code as the user, and any page can reach loopback.

use std::net::IpAddr;

use hyper::HeaderMap;
use hyper::header::{HOST, ORIGIN};
use hyper::http::uri::Authority;

use super::Config;

const DEVTOOLS_ORIGIN: &str = "devtools://devtools";

/// The request's `Host`, unless it is a name that a page could have rebound to this machine.
pub(super) fn trusted_host(headers: &HeaderMap, config: &Config) -> Option<Authority> {
    let authority = Authority::try_from(headers.get(HOST)?.as_bytes()).ok()?;
    let host = authority.host();
    let is_trusted = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || host.eq_ignore_ascii_case("localhost")
        || host.eq_ignore_ascii_case(&config.host);
    (is_trusted && !authority.as_str().contains('@')).then_some(authority)
}

/// Browsers always name the page behind a WebSocket. Other clients send no `Origin`.
pub(super) fn has_trusted_origin(headers: &HeaderMap, config: &Config) -> bool {
    headers.get_all(ORIGIN).iter().all(|origin| {
        let allowed = config.allowed_origins.iter().map(|it| it.trim_end_matches('/'));
        let mut allowed = allowed.chain([DEVTOOLS_ORIGIN]);
        allowed.any(|allowed| origin.as_bytes().eq_ignore_ascii_case(allowed.as_bytes()))
    })
}
