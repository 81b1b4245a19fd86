//! Runs the models natively beside this machine's libc, on inputs for which C defines the result.
//!
//! What they do on other inputs is tested under the engine, in the repository's `tests/c`.
#![cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]
#![allow(clippy::undocumented_unsafe_blocks, reason = "each test is a series of calls of libc")]

mod math;
mod numbers;
mod primitives;
mod printing;
mod scanning;
mod strings;
mod system;

use std::ffi::c_int;
use std::sync::{Mutex, PoisonError};

use fastrand::Rng;
use membound_models::libc::errno;

/// Runs `round` with many seeds. The models have statics, so only one test runs at a time.
fn rounds(count: u64, mut round: impl FnMut(&mut Rng)) {
    static ONE_THREAD: Mutex<()> = Mutex::new(());
    let _alone = ONE_THREAD.lock().unwrap_or_else(PoisonError::into_inner);
    (0..count).for_each(|seed| round(&mut Rng::with_seed(seed)));
}

/// Up to `most` of the pieces in a row, and a terminator.
fn text_of(rng: &mut Rng, pieces: &[&[u8]], most: usize) -> Vec<u8> {
    let count = rng.usize(..=most);
    (0..count).flat_map(|_| pieces[rng.usize(..pieces.len())]).copied().chain([0]).collect()
}

/// The result of a call with the `errno` that it leaves, the model's or libc's.
fn with_errno<T>(call: impl FnOnce() -> T) -> (T, c_int) {
    unsafe {
        let (modelled, real) = (errno::errno_location(), libc::__errno_location());
        (*modelled, *real) = (0, 0);
        (call(), *modelled | *real)
    }
}
