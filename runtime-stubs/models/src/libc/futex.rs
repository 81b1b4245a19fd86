//! Futexes. Each has a word with a bit for each thread that sleeps on it.

use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicU32, fence};

use super::threads::misuse;
use crate::engine::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waking {
    Woken,
    Changed,
    TimedOut,
}

/// No thread's bit. It is set for a moment when what the threads sleep on is destroyed.
const DESTROYED: usize = 1 << (usize::BITS - 1);

/// Time is not modelled, so a wait with a limit may run out at any moment.
pub unsafe fn wait(word: *const AtomicU32, expected: u32, is_timed: bool) -> Waking {
    let is_of_std = membound_is_called_by_std();
    if is_of_std && !membound_is_in_condvar() {
        return wait_for_change(is_timed);
    }
    membound_begin_threads();
    if !is_of_std && (*word).load(Relaxed) != expected {
        return Waking::Changed;
    }
    if is_timed && membound_alternative(2) == 0 {
        return Waking::TimedOut;
    }
    if membound_wakes_spuriously() {
        return Waking::Woken;
    }
    if membound_thread_number() >= DESTROYED.ilog2() {
        unsupported("sleeping in a thread that was spawned after dozens of others");
    }
    let (queue, own) = (membound_futex_queue(word as *const u8), 1 << membound_thread_number());
    queue.fetch_or(own, Relaxed);
    fence(SeqCst);
    // The kernel compares and enqueues in one step, so the load above has the other case.
    if (*word).load(Relaxed) != expected {
        membound_leave_to_other_execution();
    }
    loop {
        let sleepers = queue.load(Relaxed);
        if sleepers & own == 0 {
            return Waking::Woken;
        } else if sleepers & DESTROYED != 0 {
            misuse(
                "a condition variable is destroyed or initialized while this thread waits on it",
            );
        } else if is_timed {
            membound_could_time_out();
        } else {
            membound_tried_in_vain();
        }
    }
}

/// A thread that has its bit set may still turn back, so it is the sleeper that objects.
pub fn destroy(word: *const u8) {
    let queue = membound_futex_queue(word);
    if queue.load(Relaxed) != 0 {
        queue.fetch_or(DESTROYED, Relaxed);
        queue.fetch_and(!DESTROYED, Relaxed);
    }
}

/// std's `Once` and its parking change the word before they wake, look again after any wake, and do
/// not rely on hearing how many were woken. So they need no queue. std has just compared the word.
fn wait_for_change(is_timed: bool) -> Waking {
    if is_timed {
        return Waking::TimedOut;
    }
    membound_tried_in_vain();
    Waking::Woken
}

/// Wakes any of the sleepers, up to so many, and tells how many those were.
pub fn wake(word: *const u8, most: u32) -> u32 {
    if !membound_has_threads() || membound_is_called_by_std() && !membound_is_in_condvar() {
        return 0;
    }
    let queue = membound_futex_queue(word);
    fence(SeqCst);
    let sleepers = queue.load(Relaxed);
    let mut woken = sleepers;
    while woken.count_ones() > most {
        let (mut rest, mut skipped) = (woken, membound_alternative(woken.count_ones()));
        while skipped > 0 {
            (rest, skipped) = (rest & (rest - 1), skipped - 1);
        }
        woken ^= rest & !(rest - 1);
    }
    if woken != 0 && queue.fetch_and(!woken, Relaxed) != sleepers {
        membound_leave_to_other_execution();
    }
    woken.count_ones()
}
