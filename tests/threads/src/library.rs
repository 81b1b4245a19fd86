//! std's own means, as they are compiled.

use crate::both;
use membound::any;
use std::cell::RefCell;
use std::sync::{mpsc, Arc, Condvar, Mutex, OnceLock};
use std::thread;

/// expect: proved
#[membound::proof]
fn three_under_a_mutex() {
    let items = Arc::new(Mutex::new(Vec::new()));
    let push = || {
        let (items, item) = (items.clone(), any::<u8>());
        thread::spawn(move || items.lock().unwrap().push(item))
    };
    let others = [push(), push()];
    items.lock().unwrap().push(0);
    others.into_iter().for_each(|other| other.join().unwrap());
    assert_eq!(items.lock().unwrap().len(), 3);
}

/// expect: failed deadlock
#[membound::proof]
fn locks_in_opposite_orders() {
    let (a, b) = (Mutex::new(()), Mutex::new(()));
    let hold = |first: &Mutex<()>, second: &Mutex<()>| drop((first.lock(), second.lock()));
    both(|| hold(&a, &b), || hold(&b, &a)); // fails here
}

/// expect: proved
#[membound::proof]
fn waits_for_its_condition() {
    let (ready, changed) = (Mutex::new(false), Condvar::new());
    both(
        || {
            *ready.lock().unwrap() = true;
            changed.notify_one();
        },
        || assert!(*changed.wait_while(ready.lock().unwrap(), |ready| !*ready).unwrap()),
    );
}

/// The notice may come first.
/// expect: failed deadlock
#[membound::proof]
fn waits_without_looking() {
    let (lock, changed) = (Mutex::new(()), Condvar::new());
    both(|| changed.notify_one(), || drop(changed.wait(lock.lock().unwrap()))); // fails here
}

/// expect: proved
#[membound::proof]
fn channel_keeps_order() {
    let (sender, receiver) = mpsc::channel();
    let items: [u8; 2] = any();
    let other = thread::spawn(move || {
        items.into_iter().for_each(|item| sender.send(Box::new(item)).unwrap())
    });
    assert!(receiver.iter().map(|item| *item).eq(items));
    other.join().unwrap();
}

/// expect: proved
#[membound::proof]
fn initialized_once() {
    let cell = OnceLock::new();
    let (a, b) = both(|| **cell.get_or_init(|| Box::new(1)), || **cell.get_or_init(|| Box::new(2)));
    assert_eq!(a, b);
}

/// expect: proved
#[membound::proof]
fn each_thread_has_its_locals() {
    thread_local!(static ITEMS: RefCell<Vec<u8>> = RefCell::new(Vec::new()));
    let push = || {
        ITEMS.with_borrow_mut(|items| items.push(1));
        ITEMS.with_borrow(Vec::len)
    };
    assert_eq!(both(push, push), (1, 1));
}

/// expect: proved
#[membound::proof]
fn panic_is_handed_to_the_joiner() {
    let fails = any::<bool>();
    let other = thread::spawn(move || {
        let _held = Box::new(0);
        if fails {
            std::panic::resume_unwind(Box::new(()));
        }
    });
    assert_eq!(other.join().is_err(), fails);
}
