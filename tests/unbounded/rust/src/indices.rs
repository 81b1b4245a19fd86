//! Index loops with unchecked access.

use crate::*;

fn checksum(words: &[u32]) -> u32 {
    let mut sum = 0u32;
    for i in 0..words.len() {
        sum = sum.wrapping_add(unsafe { *words.get_unchecked(i) });
    }
    sum
}

/// expect: proved
#[membound::proof]
#[membound::terminates]
fn checksum_over_a_range() {
    black_box(checksum(&any_slice(any_length())));
}

fn first_descent(values: &[u8]) -> Option<usize> {
    for i in 0..values.len() {
        if unsafe { *values.get_unchecked(i) > *values.get_unchecked(i + 1) } {
            return Some(i);
        }
    }
    None
}

/// expect: failed out-of-bounds|precondition
#[membound::proof]
fn descent_looks_past_the_end() {
    black_box(first_descent(&any_slice(any_length()))); // fails here
}

fn search(values: &[u16], key: u16) -> Result<usize, usize> {
    let (mut low, mut high) = (0, values.len());
    while low < high {
        let middle = low + (high - low) / 2;
        let value = unsafe { *values.get_unchecked(middle) };
        if value == key {
            return Ok(middle);
        } else if value < key {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    Err(low)
}

/// expect: proved
#[membound::terminates]
#[membound::proof]
fn binary_search() {
    let values = any_slice(any_length());
    match search(&values, any()) {
        Ok(at) => assert!(at < values.len()),
        Err(at) => assert!(at <= values.len()),
    }
}

/// Moves the bytes that are not 0 to the front, and counts them.
fn compact(bytes: &mut [u8]) -> usize {
    let mut kept = 0;
    for i in 0..bytes.len() {
        let byte = unsafe { *bytes.get_unchecked(i) };
        if byte != 0 {
            unsafe { *bytes.get_unchecked_mut(kept) = byte };
            kept += 1;
        }
    }
    kept
}

/// expect: proved
#[membound::proof]
fn writer_trails_reader() {
    let mut bytes = any_slice(any_length());
    assert!(compact(&mut bytes) <= bytes.len());
}

/// expect: failed assertion
#[membound::proof]
fn writer_may_keep_up() {
    let mut bytes = any_slice(any_length());
    if bytes.len() > 2 {
        assert!(compact(&mut bytes) < bytes.len()); // fails here
    }
}

fn skip_blanks(text: &[u8]) -> usize {
    let mut i = 0;
    while i < text.len() {
        match text[i] {
            b' ' => i += 1,
            b'\t' => continue,
            _ => break,
        }
    }
    i
}

/// expect: failed non-termination
#[membound::proof]
#[membound::terminates]
fn tab_is_never_passed() {
    black_box(skip_blanks(&any_slice(any_length()))); // fails here
}

/// Gives one total for each 1,000 bytes, in a table that has room for 100.
fn totals(bytes: &[u8]) -> [u8; 100] {
    let mut table = [0u8; 100];
    let (mut row, mut filled) = (0, 0);
    for i in 0..bytes.len() {
        let total = unsafe { table.get_unchecked_mut(row) };
        *total = total.wrapping_add(bytes[i]);
        filled += 1;
        if filled == 1000 {
            (row, filled) = (row + 1, 0);
        }
    }
    table
}

/// expect: not-proved
#[membound::proof]
fn table_overflows_late() {
    black_box(totals(&any_slice(any_length())));
}
