//! The isocov server and command line.

#![forbid(unsafe_code)]

pub mod transport;
