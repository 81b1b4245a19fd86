//! A future may borrow from itself, and safe code may take a shared reference to it between polls.

use std::future::{Future, poll_fn};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

async fn count_across_a_pause() {
    let mut count = 1;
    let borrowed = &mut count;
    *borrowed += 1;
    let mut polls = [Poll::Pending, Poll::Ready(())].into_iter();
    poll_fn(|_| polls.next().unwrap()).await;
    *borrowed += 1;
}

/// expect: proved
#[membound::proof]
fn future_is_looked_at_between_polls() {
    let mut future = pin!(Some(count_across_a_pause()));
    let mut context = Context::from_waker(Waker::noop());
    while future.is_some() {
        if future.as_mut().as_pin_mut().unwrap().poll(&mut context).is_ready() {
            future.set(None);
        }
    }
}

/// expect: failed aliasing
#[membound::proof]
fn future_is_written_through_a_shared_reference() {
    let mut task = (0u8, count_across_a_pause());
    let shared = &*&mut task;
    unsafe { (*std::ptr::from_ref(shared).cast_mut()).0 = 1 }; // fails here
}

fn clear_beside<F: Future>(_future: &F, _text: &str, owner: *mut String) {
    unsafe { *owner = String::new() };
}

/// expect: failed aliasing
#[membound::proof]
fn parameter_beside_a_future_is_freed() {
    let mut text = String::from("ab");
    let owner = &raw mut text;
    clear_beside(&count_across_a_pause(), unsafe { (*owner).as_str() }, owner); // fails here
}

/// expect: proved
#[membound::proof]
fn other_text_than_the_parameter_beside_a_future_is_freed() {
    let mut text = String::from("ab");
    clear_beside(&count_across_a_pause(), "ab", &raw mut text);
}

fn borrow_beside<F: Future>(_future: &F, writes_again: bool) {
    let mut count = 0u8;
    let raw = &raw mut count;
    let exclusive = unsafe { &mut *raw };
    *exclusive = 1;
    _ = unsafe { &*raw };
    if writes_again {
        *exclusive = 2;
    }
}

/// expect: failed aliasing
#[membound::proof]
fn write_after_a_temporary_borrow_beside_a_future() {
    borrow_beside(&count_across_a_pause(), true); // fails here
}

/// expect: proved
#[membound::proof]
fn no_write_after_a_temporary_borrow_beside_a_future() {
    borrow_beside(&count_across_a_pause(), false);
}
