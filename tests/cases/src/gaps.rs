//! Invalid values that lie between valid ones, and were written as bytes.

use crate::*;
use std::future::Future;
use std::task::{Context, Waker};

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

fn first_is_ack(tag: u8) -> bool {
    let bytes = [tag, 0, 0];
    let headers = unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast::<Header>(), 1) };
    matches!(headers[0].0, Kind::Ack)
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn the_tag_of_an_element_is_matched() {
    first_is_ack(2); // fails here
}

fn member_is_ack(tag: u8) -> bool {
    union Either {
        tag: u8,
        kind: Kind,
    }
    let either = Either { tag };
    unsafe { matches!(either.kind, Kind::Ack) }
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn the_tag_in_a_union_is_matched() {
    member_is_ack(2); // fails here
}

fn keep_across_await(tag: u8) {
    let future = std::pin::pin!(async {
        let kind = unsafe { *(&raw const tag).cast::<Kind>() };
        std::future::ready(()).await;
        black_box(&kind);
    });
    _ = future.poll(&mut Context::from_waker(Waker::noop()));
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn a_coroutine_keeps_what_it_read() {
    keep_across_await(2); // fails here
}

fn first_of_pair(tag: u8) {
    let (_first, _) = unsafe { *[tag; 2].as_ptr().cast::<(Kind, Kind)>() };
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn a_pair_is_taken_apart() {
    first_of_pair(2); // fails here
}

trait Decode {
    type Output: Copy;

    fn decode(byte: u8) {
        black_box(unsafe { *(&raw const byte).cast::<Self::Output>() });
    }
}

impl Decode for Header {
    type Output = Kind;
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn an_associated_type_is_read() {
    Header::decode(2); // fails here
}

fn pass_flags(byte: u8) {
    let mut flags = [false; 3];
    unsafe { (&raw mut flags).cast::<u8>().write(byte) };
    black_box(flags);
}

/// expect: failed invalid-value (by reasoning)
#[membound::proof]
fn a_variable_without_gaps_is_written_as_bytes() {
    pass_flags(2); // fails here
}

/// expect: proved
#[membound::proof]
fn the_gaps_are_left_out() {
    let tag = any_where(|&tag: &u8| tag < 4 && tag != 2);
    assert!(parse([tag, 0, 0]).0 as u8 == tag);
    assert!(count_acks(tag) == if tag == 1 { 2 } else { 0 });
    character(any::<char>().into());
    assert!(first_is_ack(tag) == member_is_ack(tag));
    keep_across_await(tag);
    first_of_pair(tag);
    Header::decode(tag);
    pass_flags(tag & 1);
}
