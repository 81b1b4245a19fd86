//! Code that reads a clock.

use membound::any;
use std::time::{Duration, Instant, SystemTime};

struct Link {
    received: u64,
    last_growth: Option<Instant>,
}

impl Link {
    fn update(&mut self, received: u64) {
        if received > self.received {
            self.last_growth = Some(Instant::now());
        }
        self.received = received;
    }
}

/// expect: proved
#[membound::proof]
fn stamps_never_go_back() {
    let mut link = Link { received: 0, last_growth: None };
    link.update(any());
    let before = link.last_growth;
    link.update(any());
    assert!(link.last_growth >= before);
}

/// expect: failed panic
/// witness: 0
#[membound::proof]
fn stamp_taken_for_granted() {
    let mut link = Link { received: 0, last_growth: None };
    let started = Instant::now();
    link.update(any());
    assert!(link.last_growth.unwrap() >= started); // fails here
}

/// expect: failed panic
#[membound::proof]
fn calendar_taken_never_to_go_back() {
    let first = SystemTime::now();
    SystemTime::now().duration_since(first).unwrap(); // fails here
}

/// expect: proved
#[membound::proof]
fn calendar_may_go_back() {
    let first = SystemTime::now();
    std::hint::black_box(SystemTime::now().duration_since(first).unwrap_or(Duration::ZERO));
}

unsafe extern "C" {
    fn getrandom(to: *mut u8, len: usize, flags: u32) -> isize;
}

fn random_byte() -> usize {
    let mut byte = 0;
    assert!(unsafe { getrandom(&mut byte, 1, 0) } == 1);
    byte.into()
}

/// expect: failed panic
#[membound::proof]
fn random_byte_as_an_index() {
    std::hint::black_box([0u8; 255][random_byte()]); // fails here
}

/// expect: proved
#[membound::proof]
fn random_byte_into_a_full_table() {
    std::hint::black_box([0u8; 256][random_byte()]);
}
