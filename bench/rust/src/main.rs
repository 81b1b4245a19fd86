//! Concrete work, to compare the interpreter with a native debug build, and some symbolic harnesses.

#[cfg(membound)]
mod symbolic;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

fn scrambled(count: u32) -> impl Iterator<Item = u32> {
    (0..count).map(|index| index.wrapping_mul(2_654_435_761).rotate_left(7))
}

#[cfg_attr(membound, membound::proof)]
fn sort_10_000() {
    let mut numbers: Vec<u32> = scrambled(10_000).collect();
    numbers.sort();
    assert!(black_box(numbers).is_sorted());
}

#[cfg_attr(membound, membound::proof)]
fn btree_map_1_000() {
    let mut map: BTreeMap<u32, u32> = BTreeMap::new();
    for (key, value) in scrambled(1_000).zip(0..) {
        map.insert(key, value);
    }
    assert_eq!(black_box(map).values().sum::<u32>(), 999 * 500);
}

/// Prints each name with its median time in seconds.
fn main() {
    let works: [(&str, fn()); 2] =
        [("sort_10_000", sort_10_000), ("btree_map_1_000", btree_map_1_000)];
    for (name, work) in works {
        let time = |_| {
            let start = Instant::now();
            work();
            start.elapsed()
        };
        let mut times: Vec<Duration> = (0..21).map(time).collect();
        times.sort();
        println!("{name} {}", times[10].as_secs_f64());
    }
}
