//! How threads end, and what they leave behind.

use crate::both;
use membound::{any, assume};
use std::cell::Cell;
use std::sync::atomic::{AtomicPtr, AtomicU8, Ordering::*};
use std::thread;

thread_local!(static LOCAL: Cell<*mut u8> = const { Cell::new(std::ptr::null_mut()) });

fn leave_in_local(tidy: fn(*mut u8)) {
    let work = move || {
        LOCAL.set(Box::into_raw(Box::new(0))); // fails here
        tidy(LOCAL.get());
    };
    thread::spawn(work).join().unwrap();
}

/// expect: failed panic
#[membound::proof]
fn panic_that_nobody_joins() {
    thread::spawn(|| panic!("lost")); // fails here
}

/// expect: proved
#[membound::proof]
fn panic_that_is_joined() {
    assert!(thread::spawn(|| panic!("seen")).join().is_err());
}

/// expect: failed assertion
#[membound::proof]
fn assertion_in_a_thread() {
    let input: u8 = any();
    both(|| assert!(input != 7), || ()); // fails here
}

/// expect: failed assertion
#[membound::proof]
#[membound::may_panic]
fn own_assertion_in_a_thread() {
    let input: u8 = any();
    both(|| assert!(input != 7), || ()); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::may_panic]
fn accepted_panic_in_a_thread() {
    let input: usize = any();
    both(|| [0u8; 2][input], || ());
}

/// expect: failed null-dereference
#[membound::proof]
fn detached_thread_runs() {
    thread::spawn(|| unsafe { std::ptr::read_volatile(LOCAL.get()) }); // fails here
}

/// expect: proved
#[membound::proof]
fn daemon_may_wait_for_ever() {
    thread::spawn(|| {
        let _held = Box::new(0);
        loop {
            thread::park();
        }
    });
}

/// expect: failed leak
#[membound::proof]
fn thread_local_is_lost() {
    leave_in_local(|_| ());
}

/// expect: proved
#[membound::proof]
fn thread_local_is_freed() {
    leave_in_local(|block| drop(unsafe { Box::from_raw(block) }));
}

/// expect: failed use-after-free
#[membound::proof]
fn thread_local_outlives_its_thread() {
    let place = thread::spawn(|| AtomicPtr::new(LOCAL.with(Cell::as_ptr))).join().unwrap();
    std::hint::black_box(unsafe { *place.into_inner() }); // fails here
}

/// expect: failed assertion
#[membound::proof]
fn assumption_hides_no_other_order() {
    let (cell, input) = (AtomicU8::new(0), any::<u8>());
    let look = || {
        let seen = cell.load(Relaxed);
        assume(seen == 1 || input != 7);
        seen
    };
    let (_, seen) = both(|| (input == 7).then(|| cell.store(1, Relaxed)), look);
    assert!(seen == 0); // fails here
}

/// expect: failed assertion
#[membound::proof]
fn input_in_a_thread() {
    let (a, b) = both(any::<u8>, any::<u16>);
    assert!((a, b) != (3, 500)); // fails here
}

/// expect: proved
#[membound::proof]
fn atomic_chosen_by_an_input() {
    let (cells, [a, b]) =
        ([const { AtomicU8::new(0) }; 3], any::<[u8; 2]>().map(|it| usize::from(it % 3)));
    let (first, second) =
        both(|| cells[a].fetch_add(1, Relaxed), || cells[b].fetch_add(1, Relaxed));
    assert_eq!(first + second, u8::from(a == b));
}

/// expect: proved
#[membound::proof]
fn names() {
    let main = thread::current();
    let names = move || main.name() == Some("main") && thread::current().name() == Some("other");
    assert!(thread::Builder::new().name("other".into()).spawn(names).unwrap().join().unwrap());
}

/// The store comes when no other thread is left.
/// expect: failed assertion
#[membound::proof]
fn ended_thread_may_have_been_later() {
    let (cell, seen) = (AtomicU8::new(0), AtomicU8::new(0));
    thread::scope(|scope| {
        scope.spawn(|| seen.store(cell.load(Relaxed), Relaxed));
        scope.spawn(|| ()).join().unwrap();
        cell.store(1, Relaxed);
    });
    assert!(seen.into_inner() == 0); // fails here
}

/// expect: failed panic
#[membound::proof]
fn panic_in_a_scope_that_never_ends() {
    thread::scope(|scope| {
        scope.spawn(|| panic!("lost")); // fails here
        std::process::exit(0)
    })
}

/// expect: proved
#[membound::proof]
fn panic_that_its_scope_raises_again() {
    let in_scope = || thread::scope(|scope| drop(scope.spawn(|| panic!("seen"))));
    assert!(std::panic::catch_unwind(in_scope).is_err());
}
