//! The ECMAScript pattern engine of isocov.
