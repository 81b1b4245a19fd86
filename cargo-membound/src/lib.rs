//! A model checker for unsafe Rust.
