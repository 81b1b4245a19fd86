//! Hash tables with arbitrary keys, and large constant tables.

use crate::*;
use std::collections::HashSet;

/// expect: proved
/// merging-only
#[membound::proof]
fn wide_keys_are_new_once() {
    let (keys, mut set) = (any::<[u64; 3]>(), HashSet::new());
    for (index, key) in keys.iter().enumerate() {
        assert_eq!(set.insert(*key), !keys[..index].contains(key));
    }
}

/// expect: failed assertion
/// merging-only
#[membound::proof]
fn wide_keys_are_taken_to_differ() {
    let (keys, mut set) = (any::<[u64; 2]>(), HashSet::new());
    assert!(keys.iter().all(|key| set.insert(*key))); // fails here
}

fn slot(key: u64) -> usize {
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 58) as usize
}

/// Remembers the latest key of each slot, and tells whether `sought` is among those.
fn is_remembered(keys: [u64; 2], sought: u64) -> bool {
    let mut slots = [None; 64];
    keys.into_iter().for_each(|key| slots[slot(key)] = Some(key));
    slots[slot(sought)] == Some(sought)
}

/// expect: proved
/// merging-only
#[membound::proof]
fn latest_key_is_remembered() {
    let (keys, sought): ([u64; 2], u64) = any();
    assert!(sought != keys[1] || is_remembered(keys, sought));
}

/// It takes two keys that really collide.
/// expect: failed assertion
/// merging-only
#[membound::proof]
fn earlier_key_may_be_evicted() {
    let keys: [u64; 2] = any();
    assert!(is_remembered(keys, keys[0])); // fails here
}

/// True of this hash, and not of every function.
/// expect: proved
#[membound::proof]
fn zero_has_the_first_slot() {
    let [key, other]: [u64; 2] = any();
    assume(key < other && other - key == other);
    assert_eq!(slot(key), 0);
}

/// Its entries are below 200, but for one.
static RESIDUES: [u8; 50_000] = {
    let (mut table, mut index) = ([0; 50_000], 0);
    while index < table.len() {
        table[index] = (index * index % 199) as u8;
        index += 1;
    }
    table[41_234] = 200;
    table
};

/// expect: proved
/// merging-only
#[membound::proof]
fn early_residues_are_small() {
    assert!(RESIDUES[below(41_234)] < 200);
}

/// expect: failed assertion
/// witness: 41234
/// merging-only
#[membound::proof]
fn one_residue_is_large() {
    assert!(RESIDUES[below(RESIDUES.len())] < 200); // fails here
}

static SQUARES: [u32; 30_000] = {
    let (mut table, mut index) = ([0; 30_000], 0);
    while index < table.len() {
        table[index] = (index * index) as u32;
        index += 1;
    }
    table
};

/// expect: proved
/// merging-only
#[membound::proof]
fn late_squares_are_large() {
    assert!(SQUARES[between(20_000, 22_000)] >= 400_000_000);
}

/// expect: failed assertion
/// witness: 22000
/// merging-only
#[membound::proof]
fn last_of_the_late_squares() {
    assert!(SQUARES[between(20_000, 22_000)] < 484_000_000); // fails here
}

fn is_found(stored: &[u8], sought: &[u8]) -> bool {
    HashSet::from([stored]).contains(sought)
}

/// expect: proved
/// merging-only
#[membound::proof]
fn keys_of_any_length_are_found() {
    let (stored, sought) = (any_vec::<u8, 9>(), any_vec::<u8, 9>());
    assert_eq!(is_found(&stored, &sought), stored == sought);
}

/// expect: failed assertion
/// merging-only
#[membound::proof]
fn a_prefix_is_taken_for_the_key() {
    let (stored, sought) = (any_vec::<u8, 9>(), any_vec::<u8, 9>());
    assert_eq!(is_found(&stored, &sought), stored.starts_with(&sought)); // fails here
}
