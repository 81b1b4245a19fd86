//! Bounds on schedules, and threads that go on for ever.

use crate::both;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

fn increment_in_two_steps() {
    let count = AtomicU32::new(0);
    let bump = || count.swap(count.fetch_add(0, SeqCst) + 1, SeqCst);
    both(bump, bump);
    assert_eq!(count.into_inner(), 2);
}

/// expect: proved
#[membound::proof]
#[membound::preemptions(0)]
fn without_preemption() {
    increment_in_two_steps();
}

/// expect: failed assertion
#[membound::proof]
#[membound::preemptions(1)]
fn with_one_preemption() {
    increment_in_two_steps(); // fails here
}

/// expect: failed assertion
#[membound::proof]
fn bug_among_too_many_schedules() {
    let (count, noise) = (AtomicU32::new(0), AtomicU32::new(0));
    let work = || {
        count.swap(count.fetch_add(0, SeqCst) + 1, SeqCst);
        (0..30).for_each(|_| _ = noise.fetch_add(1, SeqCst));
    };
    both(work, work);
    assert_eq!(count.into_inner(), 2); // fails here
}

/// A loop that counts is no spin.
/// expect: failed assertion
#[membound::proof]
fn bug_after_many_polls() {
    let (flag, mut polls) = (AtomicU32::new(0), 0u64);
    both(
        || flag.store(1, SeqCst),
        || {
            while flag.load(SeqCst) == 0 {
                polls += 1;
            }
        },
    );
    assert!(polls != 200); // fails here
}
