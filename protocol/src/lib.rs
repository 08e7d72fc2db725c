//! The DevTools protocol as isocov speaks it.
//!
//! Each domain's module is one table, from which come its wire types, its commands and its part of
//! `/json/protocol`. A table lists only what the server implements. This crate knows no VM.

#![forbid(unsafe_code)]

#[macro_use]
mod table;

mod coverage_reply;
pub mod debugger;
pub mod heap_profiler;
mod message;
pub mod profiler;
pub mod runtime;
mod schema;
mod string;

pub use coverage_reply::CoverageReply;
pub use message::{Error, Event, Rejection, Request, RequestId, error_reply, notification, reply};
pub use schema::{Json, JsonObject};
pub use string::JsString;

domains! {
    Debugger in debugger,
    HeapProfiler in heap_profiler,
    Profiler in profiler,
    Runtime in runtime,
}

record! {
    /// The result of a command that returns nothing.
    #[derive(serde::Serialize)]
    Empty {}
}
