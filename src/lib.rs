//! The isocov server and command line.

#![forbid(unsafe_code)]

pub mod commands;
mod domains;
mod embedder;
mod inspector;
pub mod transport;
