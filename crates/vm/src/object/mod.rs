//! What objects do: the internal methods, and the operations built on them.

pub mod arguments;
pub mod array;
pub mod descriptor;
mod elements;
pub mod exotic;
pub mod methods;
pub mod operations;
mod ordinary;
pub mod storage;
pub mod typed_array;
pub mod wrapper;
