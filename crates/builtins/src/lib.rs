//! The ECMAScript library of isocov.
