//! A queue from one thread to another, with a missing `Release` and with its correction.
//!
//! Every test of the faulty one passes on x86, whose stores all release.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};

const SLOTS: usize = 2;

pub struct Queue<T> {
    slots: [UnsafeCell<MaybeUninit<T>>; SLOTS],
    /// How many items have gone in, and how many have come out.
    pushed: AtomicUsize,
    popped: AtomicUsize,
}

pub struct Producer<'q, T>(&'q Queue<T>);
pub struct Consumer<'q, T>(&'q Queue<T>);

// SAFETY: there is one producer and one consumer, and the counts say whose each slot is.
unsafe impl<T: Send> Sync for Queue<T> {}

impl<T> Default for Queue<T> {
    fn default() -> Queue<T> {
        let slots = [const { UnsafeCell::new(MaybeUninit::uninit()) }; SLOTS];
        Queue { slots, pushed: AtomicUsize::new(0), popped: AtomicUsize::new(0) }
    }
}

impl<T> Queue<T> {
    pub fn split(&mut self) -> (Producer<'_, T>, Consumer<'_, T>) {
        (Producer(self), Consumer(self))
    }
}

impl<T> Drop for Queue<T> {
    fn drop(&mut self) {
        while self.split().1.pop().is_some() {}
    }
}

impl<T> Producer<'_, T> {
    /// Gives the item back if the queue is full.
    pub fn push(&mut self, item: T) -> Result<(), T> {
        self.push_as(item, Release)
    }

    /// Nothing orders the slot's write before the consumer's read.
    pub fn push_faulty(&mut self, item: T) -> Result<(), T> {
        self.push_as(item, Relaxed)
    }

    fn push_as(&mut self, item: T, publish: Ordering) -> Result<(), T> {
        let Queue { slots, pushed, popped } = self.0;
        let count = pushed.load(Relaxed);
        if count.wrapping_sub(popped.load(Acquire)) == SLOTS {
            return Err(item);
        }
        // SAFETY: the consumer has given the slot back.
        unsafe { slots[count % SLOTS].get().write(MaybeUninit::new(item)) };
        pushed.store(count.wrapping_add(1), publish);
        Ok(())
    }
}

impl<T> Consumer<'_, T> {
    pub fn pop(&mut self) -> Option<T> {
        let Queue { slots, pushed, popped } = self.0;
        let count = popped.load(Relaxed);
        if pushed.load(Acquire) == count {
            return None;
        }
        // SAFETY: the producer has filled the slot.
        let item = unsafe { slots[count % SLOTS].get().read().assume_init() };
        popped.store(count.wrapping_add(1), Release);
        Some(item)
    }
}

#[cfg(membound)]
mod proofs {
    use super::*;

    /// Three items, so that a slot is used again.
    fn items_arrive_in_order(push: fn(&mut Producer<u32>, u32) -> Result<(), u32>) {
        let (mut queue, items): (_, [u32; 3]) = (Queue::default(), membound::any());
        let (mut producer, mut consumer) = queue.split();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                for item in items {
                    while push(&mut producer, item).is_err() {}
                }
            });
            for item in items {
                let popped = std::iter::repeat_with(|| consumer.pop()).flatten().next();
                assert_eq!(popped, Some(item));
            }
        });
    }

    /// expect: failed data-race
    #[membound::proof]
    fn without_release() {
        items_arrive_in_order(|producer, item| producer.push_faulty(item)); // fails here
    }

    /// expect: proved
    #[membound::proof]
    fn with_release() {
        items_arrive_in_order(|producer, item| producer.push(item));
    }
}
