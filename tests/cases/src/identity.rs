//! The addresses of functions, which an optimised build may merge.

use std::hint::black_box;

fn tag_of<T>() -> usize {
    fn marker<T>() {}
    black_box(marker::<T> as fn() as usize)
}

/// expect: inconclusive unsupported
#[membound::proof]
fn address_serves_as_a_type_id() {
    assert!(tag_of::<u8>() != tag_of::<u64>());
}

/// expect: proved
#[membound::proof]
fn functions_that_differ_are_apart() {
    fn next(x: u8) -> u8 {
        x + 1
    }
    fn double(x: u8) -> u8 {
        x * 2
    }
    let [next, double]: [fn(u8) -> u8; 2] = [next, double];
    assert!(black_box(next as usize) != double as usize && tag_of::<u8>() == tag_of::<u8>());
}
