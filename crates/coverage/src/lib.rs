//! Execution counts to coverage reports.
