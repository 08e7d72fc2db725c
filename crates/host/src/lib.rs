//! Module loading, the event loop and the console of isocov.
