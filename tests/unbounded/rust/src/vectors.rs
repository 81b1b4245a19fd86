//! Scans by vectors, which find a lane in one of many places.
#![cfg(target_arch = "x86_64")]

use std::arch::x86_64::*;

use crate::*;

const LANES: usize = 16;

unsafe fn matches(at: *const u8, needle: u8) -> __m128i {
    unsafe { _mm_cmpeq_epi8(_mm_loadu_si128(at.cast()), _mm_set1_epi8(needle as i8)) }
}

unsafe fn mask(lanes: __m128i) -> u32 {
    unsafe { _mm_movemask_epi8(lanes) as u32 }
}

/// Two vectors at a time, then one, and then a last one that overlaps them.
fn find(hay: &[u8], needle: u8, second_at: usize) -> Option<usize> {
    if hay.len() < LANES {
        return None;
    }
    let (start, mut at) = (hay.as_ptr(), 0);
    unsafe {
        while hay.len() - at >= 2 * LANES {
            let (first, second) =
                (matches(start.add(at), needle), matches(start.add(at + LANES), needle));
            if mask(_mm_or_si128(first, second)) != 0 {
                if mask(first) != 0 {
                    return Some(at + mask(first).trailing_zeros() as usize);
                }
                return Some(at + second_at + mask(second).trailing_zeros() as usize);
            }
            at += 2 * LANES;
        }
        for at in [at.min(hay.len() - LANES), hay.len() - LANES] {
            let found = mask(matches(start.add(at), needle));
            if found != 0 {
                return Some(at + found.trailing_zeros() as usize);
            }
        }
    }
    None
}

/// expect: proved
#[membound::proof]
fn the_first_match_is_in_bounds() {
    let hay = any_slice::<u8>(any_length());
    assert!(find(&hay, any(), LANES).is_none_or(|at| at < hay.len()));
}

/// expect: failed assertion
#[membound::proof]
fn the_second_vector_is_placed_too_far() {
    let hay = any_slice::<u8>(any_length());
    assert!(find(&hay, any(), LANES + 1).is_none_or(|at| at < hay.len())); // fails here
}

fn find_last(hay: &[u8], needle: u8, top_bit: u32) -> Option<usize> {
    let mut end = hay.len();
    while end >= LANES {
        end -= LANES;
        let found = unsafe { mask(matches(hay.as_ptr().add(end), needle)) };
        if found != 0 {
            return Some(end + (top_bit - found.leading_zeros()) as usize);
        }
    }
    None
}

/// A loop follows the find.
fn clear_up_to_the_last(top_bit: u32) {
    let mut hay = any_slice::<u8>(any_length());
    if let Some(last) = find_last(&hay, any(), top_bit) {
        for at in 0..last + 1 {
            unsafe { *hay.as_mut_ptr().add(at) = 0 };
        }
    }
}

/// expect: proved
#[membound::proof]
fn a_loop_runs_up_to_the_last_match() {
    clear_up_to_the_last(31);
}

/// expect: failed out-of-bounds
#[membound::proof]
fn the_last_match_is_placed_too_far() {
    clear_up_to_the_last(32); // fails here
}
