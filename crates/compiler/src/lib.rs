//! JavaScript source to scopes, bytecode and counter maps. This crate knows no heap.

#![forbid(unsafe_code)]

pub mod bytecode;
mod codegen;
mod commonjs;
mod counter_map;
mod flow;
mod scope;
mod script;
mod source;
mod syntax;
mod text;
mod unit;

pub use commonjs::CommonJsExports;
pub use counter_map::*;
pub use flow::*;
pub use script::*;
pub use source::*;
pub use text::Text;
pub use unit::{Rejected, Unit};
