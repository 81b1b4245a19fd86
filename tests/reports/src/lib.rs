//! Harnesses whose human reports are kept in `expected/`, one file each.
//!
//! Each has one failing input only, so that no report depends on the solver's choices. Add new ones
//! at the end, or the line numbers of the others change.
#![cfg(membound)]

use std::hint::black_box;

use membound::{any, any_string, any_vec, any_where, assume, cover};

fn store(block: &mut [u8], index: usize) {
    unsafe { *block.as_mut_ptr().wrapping_add(index) = 1 };
}

fn up_to(max: usize) -> usize {
    any_where(|n: &usize| *n <= max)
}

#[membound::proof]
fn out_of_bounds() {
    let mut block = Box::new([0u8; 4]);
    let index = up_to(4);
    store(&mut *block, index);
}

#[membound::proof]
fn use_after_free() {
    let block = Box::new(1u32);
    let stale = &raw const *block;
    let release: bool = any();
    if release {
        drop(block);
    }
    black_box(unsafe { *stale });
}

#[membound::proof]
fn leak() {
    std::mem::forget(Box::new(1u64));
}

#[membound::proof]
fn inputs_of_many_types() {
    let (delta, letter): (i8, char) = any();
    let slot: Option<u16> = any();
    let bytes = any_vec::<u8, 2>();
    let text = any_string::<2>();
    assume(delta == -3 && letter == 'é' && slot == Some(500) && bytes == [0, 255] && text == "a");
    assert!(any::<u8>() != 9);
}

#[membound::proof]
fn message_with_control_characters() {
    panic!("first \u{1b}[31mline\nsecond line");
}

#[membound::proof]
fn covers() {
    let small = up_to(3);
    cover!(small == 3);
    cover!(small == 4, "four");
    if small > 3 {
        cover!();
    }
}

#[membound::proof]
#[membound::unwind(2)]
fn bound_reached() {
    let mut left = up_to(3);
    while left > 0 {
        left -= 1;
    }
}

#[membound::proof]
fn vacuous() {
    assume(false);
}

#[membound::proof]
#[membound::should_panic]
fn missing_panic() {
    black_box(up_to(3) + 1);
}

#[membound::proof]
#[membound::allow(leak)]
fn allowed_leak() {
    std::mem::forget(Box::new(1u64));
}

#[derive(membound::Arbitrary, PartialEq)]
enum Command {
    Quit,
    Move(i8, Option<Point>),
    Resize { to: u8, range: std::ops::Range<u8> },
}

#[derive(membound::Arbitrary, PartialEq)]
struct Point {
    x: u8,
    percent: Percent,
}

#[derive(PartialEq)]
struct Percent(u8);

impl membound::Arbitrary for Percent {
    fn any() -> Percent {
        Percent(any_where(|value: &u8| *value <= 100))
    }
}

#[membound::proof]
fn inputs_of_users_types() {
    let first: Command = any();
    let others: (Command, Result<(), [Command; 1]>) = any();
    assume(first == Command::Resize { to: 9, range: 1..2 });
    assume(others.0 == Command::Move(-1, Some(Point { x: 3, percent: Percent(50) })));
    assert!(others.1 != Err([Command::Quit]), "found");
}
