//! Invalid values that lie between valid ones, and were written as bytes.

use crate::*;

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
enum Kind {
    Data = 0,
    Ack = 1,
    Close = 3,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Header(Kind, u8, u8);

fn parse(bytes: [u8; 3]) -> Header {
    let mut header = Header(Kind::Data, 0, 0);
    unsafe { (&raw mut header).cast::<[u8; 3]>().write(bytes) };
    header
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn a_tag_in_the_gap_is_returned() {
    black_box(parse([any::<u8>() & 3, 0, 0]).1); // fails here
}

fn count_acks(tag: u8) -> usize {
    let mut kinds = vec![Kind::Close; 2];
    unsafe { kinds.as_mut_ptr().write_bytes(tag, 2) };
    kinds.iter().filter(|&kind| *kind == Kind::Ack).count()
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn a_tag_in_the_gap_is_compared() {
    count_acks(any::<u8>() & 3); // fails here
}

fn character(number: u32) -> u32 {
    let fill = |out: &mut char| unsafe { *(out as *mut char).cast() = number };
    let mut character = 'a';
    fill(&mut character);
    character as u32
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn a_surrogate_is_filled_in() {
    character(any::<u16>().into()); // fails here
}

/// expect: proved
#[membound::proof]
fn the_gaps_are_left_out() {
    let tag = any_where(|&tag: &u8| tag < 4 && tag != 2);
    assert!(parse([tag, 0, 0]).0 as u8 == tag);
    assert!(count_acks(tag) == if tag == 1 { 2 } else { 0 });
    character(any::<char>().into());
}
