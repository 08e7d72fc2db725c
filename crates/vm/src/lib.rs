//! The JavaScript virtual machine of isocov.
