//! Values that live across an `.await`, and so are fields of a coroutine in place of variables.

use crate::*;
use std::future::Future;
use std::task::{Context, Waker};

async fn keep(code: u32, bytes: &[u8], len: usize) {
    let letter: char = unsafe { std::mem::transmute(code) };
    let pair = unsafe { &*bytes.as_ptr().cast::<[u8; 2]>() };
    let slice = unsafe { std::slice::from_raw_parts(bytes.as_ptr(), len) };
    std::future::ready(()).await;
    black_box((&letter, &pair, &slice));
}

fn run(future: impl Future) {
    assert!(std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())).is_ready());
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn a_transmuted_surrogate_is_kept() {
    run(keep(0xD800, &[0; 2], 2)); // fails here
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn a_reference_to_too_much_is_kept() {
    run(keep(0x41, &[0; 1], 1)); // fails here
}

/// expect: failed out-of-bounds (by reasoning)
#[membound::proof]
fn too_long_a_slice_is_kept() {
    run(keep(0x41, &[0; 2], 3)); // fails here
}

/// expect: proved
#[membound::proof]
fn valid_values_are_kept() {
    run(keep(any::<char>().into(), &[0; 2], upto(2)));
}

/// A shim takes the place of the closure's own MIR among rustc's files.
/// expect: proved
#[membound::proof]
fn an_async_closure_is_called_by_reference_and_by_value() {
    async fn by_value(closure: impl AsyncFnOnce()) {
        closure().await
    }
    let owned = Box::new(1);
    let closure = async move || assert!(*owned == 1);
    run(closure());
    run(by_value(closure));
}
