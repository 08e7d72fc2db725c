//! The generational heap of isocov.
