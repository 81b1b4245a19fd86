//! A lock, a counted pointer and a queue, each as a harness and, with the feature, as a model of loom's.
#![cfg_attr(not(feature = "loom"), allow(dead_code))]

mod primitives;

use primitives::atomic::Ordering::{Acquire, Relaxed, Release};
use primitives::atomic::{AtomicBool, AtomicPtr, AtomicUsize, fence};
use primitives::{Plain, in_threads, spin_loop};

/// Two threads take a spin lock four times each.
#[cfg_attr(membound, membound::proof)]
fn lock() {
    const ROUNDS: usize = 4;
    let shared = (AtomicBool::new(false), Plain::new());
    in_threads(2, &shared, |(is_held, count), _| {
        for _ in 0..ROUNDS {
            while is_held.compare_exchange(false, true, Acquire, Relaxed).is_err() {
                spin_loop();
            }
            count.set(count.get() + 1);
            is_held.store(false, Release);
        }
    });
    assert_eq!(shared.1.get(), 2 * ROUNDS);
}

/// Three threads each clone a pointer, read through it, and drop both. The last frees it.
#[cfg_attr(membound, membound::proof)]
fn counted_pointer() {
    const THREADS: usize = 3;
    let block = Box::into_raw(Box::new((AtomicUsize::new(THREADS), Plain::new())));
    in_threads(THREADS, &AtomicPtr::new(block), |block, _| {
        let block = block.load(Relaxed);
        // SAFETY: the thread owns a count until its last `fetch_sub`.
        unsafe {
            (*block).0.fetch_add(1, Relaxed);
            for _ in 0..2 {
                assert_eq!((*block).1.get(), 0);
                if (*block).0.fetch_sub(1, Release) == 1 {
                    fence(Acquire);
                    (*block).1.set(1);
                    drop(Box::from_raw(block));
                }
            }
        }
    });
}

/// Three items go from one thread to another through a ring of two slots.
#[cfg_attr(membound, membound::proof)]
fn queue() {
    const ITEMS: usize = 3;
    const SLOTS: usize = 2;
    let ring = ([(); SLOTS].map(|()| Plain::new()), AtomicUsize::new(0), AtomicUsize::new(0));
    in_threads(2, &ring, |(slots, written, read), thread| {
        for item in 0..ITEMS {
            if thread == 0 {
                while item - read.load(Acquire) == SLOTS {
                    spin_loop();
                }
                slots[item % SLOTS].set(item);
                written.store(item + 1, Release);
            } else {
                while written.load(Acquire) == item {
                    spin_loop();
                }
                assert_eq!(slots[item % SLOTS].get(), item);
                read.store(item + 1, Release);
            }
        }
    });
}

/// Prints the name of each, loom's seconds and its executions.
fn main() {
    #[cfg(feature = "loom")]
    for (name, model) in
        [("counted_pointer", counted_pointer as fn()), ("lock", lock), ("queue", queue)]
    {
        static EXECUTIONS: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
        let start = std::time::Instant::now();
        loom::model(move || {
            EXECUTIONS.fetch_add(1, Relaxed);
            model();
        });
        println!("{name} {} {}", start.elapsed().as_secs_f64(), EXECUTIONS.swap(0, Relaxed));
    }
}
