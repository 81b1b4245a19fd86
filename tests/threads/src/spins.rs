//! Loops that wait, which end without a bound.

use crate::{both, Plain};
use membound::any;
use std::hint::black_box;
use std::sync::atomic::Ordering::{self, *};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicUsize};
use std::sync::Mutex;

fn wait_for(flag: &AtomicBool) {
    while !flag.load(Acquire) {
        std::hint::spin_loop();
    }
}

fn swap_lock(unlock: Ordering) {
    let (held, count) = (AtomicBool::new(false), Plain::new(0));
    let bump = || {
        while held.swap(true, Acquire) {
            while held.load(Relaxed) {}
        }
        count.set(count.get() + 1); // fails here
        held.store(false, unlock);
    };
    both(bump, || both(bump, bump));
    assert_eq!(count.get(), 3);
}

fn poll_under_a_lock(value: bool) {
    let is_ready = Mutex::new(false);
    both(|| *is_ready.lock().unwrap() = value, || while !*is_ready.lock().unwrap() {});
}

fn await_input(sent: u8, awaited: u8) {
    let cell = AtomicU8::new(0);
    both(|| cell.store(sent, Relaxed), || while cell.load(Relaxed) != awaited {});
}

fn peterson(store: Ordering, load: Ordering) {
    let (wants, turn) = ([const { AtomicBool::new(false) }; 2], AtomicUsize::new(0));
    let count = Plain::new(0);
    let enter = |own: usize| {
        wants[own].store(true, store);
        turn.store(1 - own, store);
        while wants[1 - own].load(load) && turn.load(load) != own {}
        count.set(count.get() + 1);
        wants[own].store(false, store);
    };
    both(|| enter(0), || enter(1)); // fails here
}

struct Node(u8, *mut Node);

fn push_and_pop(publish: Ordering) {
    let head = AtomicPtr::<Node>::default();
    let push = |item| {
        let node = Box::into_raw(Box::new(Node(item, head.load(Relaxed))));
        unsafe {
            while let Err(now) = head.compare_exchange_weak((*node).1, node, publish, Relaxed) {
                (*node).1 = now;
            }
        }
    };
    let drain = || {
        let (mut node, mut sum) = (head.swap(std::ptr::null_mut(), Acquire), 0);
        while !node.is_null() {
            let Node(item, next) = *unsafe { Box::from_raw(node) };
            (node, sum) = (next, sum + item);
        }
        sum
    };
    let (_, early) = both(
        || push(1),
        || {
            push(2);
            drain()
        },
    );
    assert_eq!(early + drain(), 3);
}

fn exchange_once(exchange: fn(&AtomicU8, u8, u8, Ordering, Ordering) -> Result<u8, u8>) {
    let cell = AtomicU8::new(0);
    both(|| cell.load(Relaxed), || exchange(&cell, 0, 1, Relaxed, Relaxed).is_ok());
    assert_eq!(cell.into_inner(), 1);
}

/// expect: proved
#[membound::proof]
fn lock_by_swapping() {
    swap_lock(Release);
}

/// expect: failed data-race
#[membound::proof]
fn lock_by_swapping_without_release() {
    swap_lock(Relaxed);
}

/// expect: failed deadlock
#[membound::proof]
fn each_waits_for_the_other() {
    let (a, b) = (AtomicBool::new(false), AtomicBool::new(false));
    let pass = |from, to: &AtomicBool| (wait_for(from), to.store(true, Release));
    both(|| pass(&a, &b), || pass(&b, &a)); // fails here
}

/// expect: proved
#[membound::proof]
fn one_goes_first() {
    let (a, b) = (AtomicBool::new(false), AtomicBool::new(false));
    both(|| (wait_for(&a), b.store(true, Release)), || (a.store(true, Release), wait_for(&b)));
}

/// expect: failed deadlock
#[membound::proof]
fn spins_alone() {
    wait_for(&AtomicBool::new(any())); // fails here
}

/// expect: failed data-race
#[membound::proof]
fn race_only_while_waiting() {
    let (data, is_ready) = (Plain::new(0), AtomicBool::new(false));
    both(
        || (data.set(1), is_ready.store(true, Release)), // fails here
        || {
            while !is_ready.load(Acquire) {
                black_box(data.get());
            }
        },
    );
}

/// expect: proved
#[membound::proof]
fn polls_under_a_lock() {
    poll_under_a_lock(true);
}

/// expect: failed deadlock
#[membound::proof]
fn polls_under_a_lock_in_vain() {
    poll_under_a_lock(false); // fails here
}

/// expect: proved
#[membound::proof]
fn awaits_what_is_sent() {
    let sent = any();
    await_input(sent, sent);
}

/// expect: failed deadlock
#[membound::proof]
fn awaits_what_is_mostly_sent() {
    let sent: u8 = any();
    await_input(sent, sent.min(254)); // fails here
}

/// expect: proved
#[membound::proof]
fn peterson_in_one_order() {
    peterson(SeqCst, SeqCst);
}

/// expect: failed data-race
#[membound::proof]
fn peterson_with_buffered_stores() {
    peterson(Release, Acquire);
}

/// expect: proved
#[membound::proof]
fn stack() {
    push_and_pop(Release);
}

/// expect: failed data-race
#[membound::proof]
fn stack_without_release() {
    push_and_pop(Relaxed); // fails here
}

/// expect: proved
#[membound::proof]
fn strong_exchange() {
    exchange_once(AtomicU8::compare_exchange);
}

/// expect: failed assertion
#[membound::proof]
fn weak_exchange() {
    exchange_once(AtomicU8::compare_exchange_weak); // fails here
}

fn draw_while_waiting(is_set: bool) {
    let flag = AtomicBool::new(false);
    let wait = || {
        while !flag.load(Acquire) {
            black_box(any::<char>());
        }
    };
    both(|| flag.store(is_set, Release), wait);
}

/// expect: not-proved
#[membound::proof]
fn draws_while_waiting_in_vain() {
    draw_while_waiting(false);
}

/// expect: proved
#[membound::proof]
fn draws_while_waiting() {
    draw_while_waiting(true);
}

/// Each may step aside for ever, but neither is stuck.
/// expect: inconclusive unsupported
#[membound::proof]
fn both_step_aside() {
    let wants = [const { AtomicBool::new(false) }; 2];
    let pass = |own: usize| {
        wants[own].store(true, SeqCst);
        while wants[1 - own].load(SeqCst) {
            wants[own].store(false, SeqCst);
            wants[own].store(true, SeqCst);
        }
        wants[own].store(false, SeqCst);
    };
    both(|| pass(0), || pass(1));
}

/// expect: failed deadlock
#[membound::proof]
fn both_poll_under_a_lock_in_vain() {
    let is_ready = Mutex::new(false);
    let poll = || while !*is_ready.lock().unwrap() {};
    both(poll, poll); // fails here
}
