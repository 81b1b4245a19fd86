//! Linked structures under any number of operations.

use membound::any;
use std::collections::LinkedList;
use std::ptr::null_mut;

struct Node {
    value: u32,
    next: *mut Node,
}

struct Queue {
    head: *mut Node,
    tail: *mut Node,
    pops: u32,
    /// The pop at which the tail is not cleared.
    slip: Option<u32>,
}

impl Queue {
    fn push(&mut self, value: u32) {
        let node = Box::into_raw(Box::new(Node { value, next: null_mut() }));
        if self.tail.is_null() {
            self.head = node;
        } else {
            unsafe { (*self.tail).next = node };
        }
        self.tail = node;
    }

    fn pop(&mut self) -> Option<u32> {
        if self.head.is_null() {
            return None;
        }
        let node = unsafe { Box::from_raw(self.head) };
        self.head = node.next;
        self.pops = self.pops.wrapping_add(1);
        if self.head.is_null() && self.slip != Some(self.pops) {
            self.tail = null_mut();
        }
        Some(node.value)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}

fn use_queue(slip: Option<u32>) {
    let mut queue = Queue { head: null_mut(), tail: null_mut(), pops: 0, slip };
    while any() {
        if any() {
            queue.push(any());
        } else {
            queue.pop();
        }
    }
}

/// expect: proved
#[membound::proof]
fn queue_of_raw_pointers() {
    use_queue(None);
}

/// expect: not-proved
#[membound::proof]
fn tail_goes_stale_late() {
    use_queue(Some(1000));
}

struct Cons(u8, Option<Box<Cons>>);

/// The list is dropped by the compiler's recursive glue.
/// expect: proved
#[membound::proof]
fn boxed_list_reversed() {
    let mut rest = None;
    while any() {
        rest = Some(Box::new(Cons(any(), rest)));
    }
    let mut done = None;
    while let Some(mut node) = rest {
        rest = std::mem::replace(&mut node.1, done);
        done = Some(node);
    }
}

/// std's list counts its nodes, and its iterator trusts the count.
/// expect: proved
#[membound::proof]
fn std_linked_list() {
    let mut list = LinkedList::new();
    for _ in 0..any::<u32>() {
        if any() {
            list.push_back(any::<u8>());
        } else {
            list.pop_front();
        }
    }
    std::hint::black_box(list.iter().fold(0, |all, value| all ^ value));
}

fn descend_until_exit(depth: u64, forgets_at: Option<u64>) {
    if any() {
        std::process::exit(0)
    }
    let mut bytes = vec![1u8];
    bytes.push(2);
    if Some(depth) == forgets_at {
        std::mem::forget(bytes)
    } else {
        drop(bytes)
    }
    descend_until_exit(depth.wrapping_add(1), forgets_at)
}

/// expect: proved
#[membound::proof]
fn every_caller_drops_before_the_exit() {
    descend_until_exit(0, None);
}

/// expect: not-proved
#[membound::proof]
fn a_caller_forgets_before_the_exit() {
    descend_until_exit(0, Some(1_000_000));
}
