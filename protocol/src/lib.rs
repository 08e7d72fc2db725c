//! The DevTools protocol as isocov speaks it.
