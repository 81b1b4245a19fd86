//! Models of the allocator, libc and std's system layer: ordinary Rust, compiled to bitcode and
//! linked by name.
//!
//! A model named by a Rust path replaces every function of that name. One with a C name is used
//! unless the checked program defines that name itself. Models run unoptimised inside the
//! executor, so they use raw pointers and `while` loops, not layers of iterators.
//!
//! This crate is internal to membound: its API may change in any release.
#![no_std]
#![cfg_attr(membound_tests, feature(test))]
#![allow(clippy::missing_safety_doc, reason = "a model has the contract of what it stands for")]
#![allow(unsafe_op_in_unsafe_fn, reason = "the engine checks each access that a model makes")]
#![allow(clippy::manual_range_contains, reason = "a call costs the executor a frame and a branch")]

#[cfg(any(membound_std, not(membound)))]
extern crate std;

/// Makes `std_name!(ENTRY)` give the text of that entry of the table.
macro_rules! std_names {
    ($($name:ident = $role:ident $pattern:literal $(since $since:literal)? $(until $until:literal)?;)*) => {
        macro_rules! std_name {
            $(($name) => { $pattern };)*
        }
    };
}

include!("std_names.rs");

/// Exports each function as the model of the name before it: a text, or an entry of the table.
macro_rules! models {
    ($($(#[$attribute:meta])* $($name:literal)? $($entry:ident)? => $function:item)*) => {$(
        $(#[$attribute])*
        #[cfg_attr(
            membound,
            unsafe(export_name = concat!("membound.model:", $($name)? $(std_name!($entry))?))
        )]
        $function
    )*};
}

/// The address `offset` bytes after a pointer. Through an integer it keeps its provenance, may
/// leave its allocation, and costs no call.
macro_rules! at {
    ($pointer:expr, $offset:expr) => {
        ($pointer as usize + $offset) as *mut u8
    };
}

/// A pointer to the current thread's copy of a mutable static.
macro_rules! own {
    ($global:ident: $type:ty) => {
        $crate::engine::membound_thread_local(&raw mut $global as *mut u8) as *mut $type
    };
}

pub mod allocator;
mod anchor;
#[cfg(any(membound_std, not(membound)))]
pub mod backtraces;
mod engine;
pub mod libc;
#[cfg(any(membound_std, not(membound)))]
pub mod locks;
pub mod panics;
pub mod preconditions;
pub mod processor;
mod protocol;
#[cfg(any(membound_std, not(membound)))]
pub mod system;
#[cfg(membound_tests)]
mod tests;
pub mod text;
#[cfg(any(membound_std, not(membound)))]
pub mod variables;
