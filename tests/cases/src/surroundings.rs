//! What a program asks of the machine and the process.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{stdout, IsTerminal};
use std::thread::available_parallelism;

fn shard(limit: usize) -> u8 {
    [0; 64][available_parallelism().unwrap().get().min(limit)]
}

/// expect: failed panic
#[membound::proof]
fn a_shard_for_each_processor() {
    shard(usize::MAX); // fails here
}

/// expect: proved
#[membound::proof]
fn shards_for_some_processors() {
    shard(63);
}

/// expect: failed assertion
#[membound::proof]
fn processors_are_never_taken_away() {
    assert!(available_parallelism().ok() == available_parallelism().ok()); // fails here
}

/// expect: failed assertion
#[membound::proof]
fn output_is_no_terminal() {
    assert!(!stdout().is_terminal()); // fails here
}

/// expect: proved
#[membound::proof]
fn output_stays_what_it_is() {
    assert!(stdout().is_terminal() == stdout().is_terminal());
}

/// expect: failed assertion
#[membound::proof]
fn no_backtrace_is_captured() {
    assert!(Backtrace::capture().status() != BacktraceStatus::Captured); // fails here
}

/// expect: proved
#[membound::proof]
fn backtraces_are_captured_or_switched_off() {
    let [first, second] = [(); 2].map(|()| Backtrace::capture().status());
    assert!(first == second && first != BacktraceStatus::Unsupported);
}
