//! Whatever a loop changes must be in its summary. The faults here come too late for unrolling.

use crate::*;

const LATE: usize = 1 << 30;

static mut FLAG: bool = false;

/// expect: not-proved
#[membound::proof]
fn static_written_late() {
    for round in 0..any_length() {
        if round == LATE {
            unsafe { FLAG = true };
        }
    }
    assert!(!unsafe { FLAG });
}

/// expect: proved
#[membound::proof]
fn static_never_written() {
    for round in 0..any_length() {
        if round == LATE << 8 {
            unsafe { FLAG = true };
        }
    }
    assert!(!unsafe { FLAG });
}

/// expect: not-proved
#[membound::proof]
fn block_freed_late() {
    let block = Box::into_raw(Box::new(1u8));
    for round in 0..any_length() {
        if round == LATE {
            drop(unsafe { Box::from_raw(block) });
        }
    }
    drop(unsafe { Box::from_raw(block) });
}

/// expect: not-proved
#[membound::proof]
fn block_leaked_late() {
    for round in 0..any_length() {
        let block = Box::new(round);
        if round == LATE {
            std::mem::forget(block);
        }
    }
}

/// expect: proved
#[membound::proof]
fn block_of_one_round() {
    for round in 0..any_length() {
        black_box(Box::new(round));
    }
}

/// expect: not-proved
#[membound::proof]
fn pointer_moves_to_a_smaller_object_late() {
    let (large, small) = ([0u8; 4], [0u8; 2]);
    let mut pointer = large.as_ptr();
    for round in 0..any_length() {
        if round == LATE {
            pointer = small.as_ptr();
        }
    }
    black_box(unsafe { *pointer.wrapping_add(3) });
}

/// expect: not-proved
#[membound::proof]
fn terminator_overwritten_late() {
    let mut text = any_slice::<u8>(any_length());
    let Some(last) = text.len().checked_sub(1) else { return };
    text[last] = 0;
    for at in 0..text.len() {
        if at < last || at == LATE {
            text[at] = 1;
        }
    }
    assert!(text[last] == 0);
}

/// expect: proved
#[membound::proof]
fn terminator_kept() {
    let mut text = any_slice::<u8>(any_length());
    let Some(last) = text.len().checked_sub(1) else { return };
    text[last] = 0;
    for at in 0..last {
        text[at] = 1;
    }
    assert!(text[last] == 0);
}

fn fill_except(gap: usize) {
    let len = any_length();
    let mut out = Vec::<u8>::with_capacity(len);
    for at in 0..len {
        if at != gap {
            unsafe { out.as_mut_ptr().add(at).write(7) };
        }
    }
    unsafe { out.set_len(len) };
    black_box(out.get(any::<usize>()) == Some(&0));
}

/// expect: not-proved
#[membound::proof]
fn one_byte_left_uninitialized() {
    fill_except(LATE);
}

/// expect: proved
#[membound::proof]
fn no_byte_left_uninitialized() {
    fill_except(usize::MAX);
}

/// expect: proved
#[membound::proof]
fn push_within_capacity() {
    let source = any_slice::<u8>(any_length());
    let mut out = Vec::with_capacity(source.len());
    for byte in &source {
        out.push(*byte);
    }
    assert!(out.len() == source.len());
}

/// expect: not-proved
#[membound::proof]
fn each_round_draws_anew() {
    let mut last = false;
    for round in 0..any_length() {
        let now: bool = any();
        assert!(round < LATE || now == last);
        last = now;
    }
}

/// expect: inconclusive
#[membound::proof]
fn vacuous_after_the_loop() {
    let mut bits = 0u8;
    for _ in 0..any_length() {
        bits = bits.wrapping_mul(bits);
        bits ^= any::<u8>() & 0xf0;
    }
    membound::assume(bits & 3 == 1);
}

fn pair_up(hint: fn(u64, u64) -> bool) {
    let (mut single, mut double) = (0u64, 0u64);
    for _ in 0..any_length() {
        membound::invariant!(hint(single, double));
        if any() {
            single = single.wrapping_add(1);
            double = double.wrapping_add(3);
        }
    }
    assert!(double == single.wrapping_mul(3));
}

/// expect: proved
#[membound::proof]
fn hint_that_carries_the_proof() {
    pair_up(|single, double| double == single.wrapping_mul(3));
}

/// expect: not-proved
#[membound::proof]
fn hint_that_is_wrong_late() {
    let mut count = 0usize;
    for round in 0..any_length() {
        membound::invariant!(count == 0);
        count += usize::from(round == LATE);
    }
    assert!(count == 0);
}

/// expect: not-proved
#[membound::proof]
#[membound::terminates]
fn counter_wraps_past_its_limit() {
    let (limit, mut at) = (any::<u32>(), 0u32);
    while at < limit {
        at = at.wrapping_add(2);
    }
}

/// expect: proved
#[membound::proof]
#[membound::terminates]
fn two_counters_in_turn() {
    let (mut rows, mut columns): (u32, u32) = any();
    while rows > 0 {
        if columns > 0 {
            columns -= 1;
        } else {
            (rows, columns) = (rows - 1, any());
        }
    }
}

/// expect: failed non-termination
#[membound::proof]
#[membound::terminates]
fn cycle_of_three_states() {
    let mut state = any::<u8>() % 4;
    while state != 3 { // fails here
        state = (state + 1) % 3;
    }
}

/// expect: proved
#[membound::proof]
#[membound::terminates]
fn progress_in_memory_only() {
    let mut cell = Box::new(any::<u8>() % 4);
    while *black_box(&mut cell).as_ref() != 3 {
        *cell += 1;
    }
}

/// expect: not-proved
#[membound::proof]
fn hint_about_an_approximated_function() {
    let (mut angle, mut was_odd) = (0.0f64, false);
    for round in 0..any_length() {
        let is_odd = angle.sin().to_bits() & 1 == 1;
        membound::invariant!(!was_odd | is_odd);
        assert!(!was_odd | is_odd);
        (was_odd, angle) = (is_odd & (round > LATE), f64::from_bits(any()));
    }
}

/// expect: not-proved
#[membound::proof]
fn initialized_late_and_asked_about() {
    let mut slot = std::mem::MaybeUninit::<u8>::uninit();
    for round in 0..any_length() {
        if round == LATE {
            slot.write(1);
        }
    }
    assert!(!membound::mem::is_initialized(slot.as_ptr(), 1));
}

fn cycle_states(last: u8) {
    let mut state = 1;
    for _ in 0..any::<u64>() {
        state = match state {
            1 => 5,
            5 if any() => 20,
            5 | 20 => last,
            _ => unreachable!(),
        };
    }
}

/// expect: proved
#[membound::proof]
fn states_have_gaps() {
    cycle_states(1);
}

/// expect: not-proved
#[membound::proof]
fn a_state_falls_into_a_gap() {
    cycle_states(2);
}
