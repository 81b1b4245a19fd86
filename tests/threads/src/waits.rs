//! std's ways to sleep and to wake.

use crate::{both, Plain};
use std::sync::atomic::{AtomicBool, Ordering::*};
use std::sync::{mpsc, Barrier, Condvar, Mutex, Once, RwLock};
use std::thread;
use std::time::Duration;

fn two_waiters(notify: fn(&Condvar)) {
    let (is_ready, changed) = (Mutex::new(false), Condvar::new());
    let wait = || drop(changed.wait_while(is_ready.lock().unwrap(), |is_ready| !*is_ready));
    let others = || both(wait, wait);
    both(others, || (*is_ready.lock().unwrap() = true, notify(&changed)));
}

fn parks(wake: fn(&thread::Thread)) {
    let (is_ready, main) = (AtomicBool::new(false), thread::current());
    both(
        || (is_ready.store(true, Release), wake(&main)),
        || {
            while !is_ready.load(Acquire) {
                thread::park();
            }
        },
    );
}

fn meets(count: usize) {
    let (barrier, data) = (Barrier::new(count), Plain::new(0));
    both(|| (data.set(1), barrier.wait()), || (barrier.wait(), data.get())); // fails here
}

/// expect: failed deadlock
#[membound::proof]
fn one_notice_for_two() {
    two_waiters(Condvar::notify_one); // fails here
}

/// expect: proved
#[membound::proof]
fn a_notice_for_all() {
    two_waiters(Condvar::notify_all);
}

/// expect: failed assertion
#[membound::proof]
fn wakes_spuriously() {
    let (is_ready, changed) = (Mutex::new(false), Condvar::new());
    let wait = || match is_ready.lock().unwrap() {
        guard if *guard => true,
        guard => *changed.wait(guard).unwrap(),
    };
    let notify = || {
        *is_ready.lock().unwrap() = true;
        changed.notify_one();
    };
    let (_, saw) = both(notify, wait);
    assert!(saw); // fails here
}

/// expect: proved
#[membound::proof]
fn wait_runs_out() {
    let (lock, changed) = (Mutex::new(()), Condvar::new());
    drop(changed.wait_timeout(lock.lock().unwrap(), Duration::from_secs(1)));
    thread::park_timeout(Duration::from_secs(1));
}

/// expect: failed data-race
#[membound::proof]
fn sleeping_orders_nothing() {
    let data = Plain::new(0);
    both(|| data.set(1), || (thread::sleep(Duration::from_secs(1)), data.get())); // fails here
}

/// expect: proved
#[membound::proof]
fn unparked() {
    parks(thread::Thread::unpark);
}

/// expect: failed deadlock
#[membound::proof]
fn never_unparked() {
    parks(|_| ()); // fails here
}

/// expect: proved
#[membound::proof]
fn barrier() {
    meets(2);
}

/// expect: failed data-race
#[membound::proof]
fn barrier_for_one() {
    meets(1);
}

/// expect: failed deadlock
#[membound::proof]
fn barrier_for_three() {
    meets(3); // fails here
}

/// expect: failed deadlock
#[membound::proof]
fn locks_twice() {
    let lock = Mutex::new(());
    drop((lock.lock(), lock.lock())); // fails here
}

/// expect: proved
#[membound::proof]
fn readers_and_a_writer() {
    let pair = RwLock::new((0, 0));
    let read = || assert!(matches!(*pair.read().unwrap(), (0, 0) | (1, 1)));
    both(|| *pair.write().unwrap() = (1, 1), || both(read, read));
}

/// A writer that waits keeps new readers out.
/// expect: failed deadlock
#[membound::proof]
fn reads_twice_around_a_writer() {
    let lock = RwLock::new(());
    both(|| drop(lock.write()), || drop((lock.read(), lock.read()))); // fails here
}

/// expect: proved
#[membound::proof]
fn once() {
    let (once, data) = (Once::new(), Plain::new(0));
    let get = || (once.call_once(|| data.set(data.get() + 1)), data.get()).1;
    assert_eq!(both(get, get), (1, 1));
}

/// expect: proved
#[membound::proof]
fn bounded_channel() {
    let (sender, receiver) = mpsc::sync_channel(1);
    let send = move || (1..3).for_each(|item| sender.send(item).unwrap());
    assert_eq!(both(send, || receiver_sum(receiver)).1, 3);
}

/// expect: proved
#[membound::proof]
fn rendezvous() {
    let (sender, receiver) = mpsc::sync_channel(0);
    assert_eq!(both(move || sender.send(3), || receiver_sum(receiver)).1, 3);
}

/// expect: failed deadlock
#[membound::proof]
fn sender_is_kept() {
    let (sender, receiver) = mpsc::channel();
    both(|| sender.send(1).unwrap(), || receiver_sum(receiver)); // fails here
}

fn receiver_sum(receiver: mpsc::Receiver<u8>) -> u8 {
    receiver.iter().sum()
}

/// expect: failed data-race
#[membound::proof]
fn parking_may_end_early() {
    let (data, main) = (Plain::new(0), thread::current());
    both(|| (data.set(1), main.unpark()), || (thread::park(), data.get())); // fails here
}

/// A receiver that has to wait parks, which uses up the token.
fn receives_and_parks(before_the_message: fn(&thread::Thread), after: fn(&thread::Thread)) {
    let ((sender, receiver), main) = (mpsc::sync_channel(1), thread::current());
    before_the_message(&main);
    let other = thread::spawn(move || sender.send(()));
    receiver.recv().unwrap();
    after(&main);
    thread::park();
    drop(other);
}

/// expect: failed deadlock
#[membound::proof]
#[membound::preemptions(1)]
fn channel_uses_up_the_token() {
    receives_and_parks(thread::Thread::unpark, |_| {}); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::preemptions(1)]
fn token_is_given_after_the_channel_is_used() {
    receives_and_parks(|_| {}, thread::Thread::unpark);
}

struct Shown<'a>(&'a Mutex<u8>);

impl std::fmt::Display for Shown<'_> {
    fn fmt(&self, to: &mut std::fmt::Formatter) -> std::fmt::Result {
        to.write_str(if *self.0.lock().unwrap() == 0 { "off" } else { "on" })
    }
}

fn prints_and_locks(other: fn(&Mutex<u8>)) {
    let state = Mutex::new(0);
    both(|| println!("{}", Shown(&state)), || other(&state));
}

/// expect: failed deadlock
#[membound::proof]
fn printing_under_a_lock_that_a_message_takes() {
    prints_and_locks(|state| drop((state.lock(), println!("locked")))); // fails here
}

/// expect: proved
#[membound::proof]
fn printing_after_a_lock_that_a_message_takes() {
    prints_and_locks(|state| (drop(state.lock()), println!("locked")).1);
}

/// expect: failed deadlock
#[membound::proof]
fn stream_is_held_while_another_thread_prints() {
    let _stream = std::io::stderr().lock();
    both(|| eprintln!("late"), || ()); // fails here
}

/// expect: proved
#[membound::proof]
fn stream_is_released_for_another_thread() {
    both(|| eprintln!("late"), || drop(std::io::stderr().lock()));
}
