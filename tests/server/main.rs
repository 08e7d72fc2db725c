//! The built binary, driven over real loopback sockets.

mod commands;
mod coverage;
mod runtime;
mod scheduling;
mod support;
