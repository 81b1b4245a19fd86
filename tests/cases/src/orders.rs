//! Chains of comparisons, and products beside quotients, on numbers of any size.

use crate::*;

/// expect: proved
/// merging-only
#[membound::proof]
fn lowest_of_many_readings() {
    let readings = any_vec::<i32, 30>();
    let lowest = readings.iter().copied().reduce(i32::min);
    assert!(readings.iter().all(|&reading| lowest <= Some(reading)));
}

/// expect: failed assertion
/// merging-only
#[membound::proof]
fn lowest_by_the_wrong_sign() {
    let readings: [i32; 30] = any();
    let lowest = readings.iter().map(|&reading| reading as u32).fold(u32::MAX, u32::min);
    assert!(readings.iter().all(|&reading| lowest as i32 <= reading)); // fails here
}

/// expect: proved
/// merging-only
#[membound::proof]
fn items_that_fit_a_budget() {
    let (budget, size, count): (u64, u64, u64) = any();
    assume(size > 0 && count <= budget / size);
    assert!(count * size <= budget);
}

/// expect: failed assertion
/// merging-only
#[membound::proof]
fn one_item_more_than_fits() {
    let (budget, size, count): (u64, u64, u64) = any();
    assume(size > 0 && count.saturating_sub(1) <= budget / size);
    assert!(count.saturating_mul(size) <= budget); // fails here
}

fn cell_of_any_grid(rows_beyond: usize) -> Option<(usize, usize)> {
    let (width, height, x, y): (usize, usize, usize, usize) = any();
    let cells = width.checked_mul(height)?;
    assume(x < width && y < height.checked_add(rows_beyond)?);
    Some((y.wrapping_mul(width).wrapping_add(x), cells))
}

/// expect: proved
/// merging-only
#[membound::proof]
fn a_cell_is_within_its_grid() {
    assert!(cell_of_any_grid(0).is_none_or(|(index, cells)| index < cells));
}

/// expect: failed assertion
/// merging-only
#[membound::proof]
fn a_cell_of_the_next_row_is_not() {
    assert!(cell_of_any_grid(1).is_none_or(|(index, cells)| index < cells)); // fails here
}

/// expect: proved
/// merging-only
#[membound::proof]
fn microseconds_survive_a_duration() {
    let micros: u64 = any();
    assert_eq!(std::time::Duration::from_micros(micros).as_micros(), u128::from(micros));
}

/// expect: failed assertion
/// merging-only
#[membound::proof]
fn microseconds_do_not_survive_milliseconds() {
    let micros: u64 = any();
    let millis = std::time::Duration::from_micros(micros).as_millis();
    assert_eq!(millis * 1000, u128::from(micros)); // fails here
}

/// expect: proved
#[membound::proof]
fn rounded_up_to_any_small_alignment() {
    let (size, align) = (upto(1024), 1 << upto(6));
    let rounded = (size + align - 1) & !(align - 1);
    assert!(rounded >= size && rounded % align == 0);
}

/// expect: failed assertion
#[membound::proof]
fn rounded_down_to_any_small_alignment() {
    let (size, align) = (upto(1024), 1usize << upto(6));
    assert!(size & !(align - 1) >= size); // fails here
}

fn index_of_greatest(samples: &[u32], first: usize) -> usize {
    (first..samples.len()).fold(first, |best, at| if samples[at] > samples[best] { at } else { best })
}

/// expect: proved
#[membound::proof]
fn the_index_of_the_greatest_bounds_all() {
    let samples: [u32; 5] = any();
    let best = index_of_greatest(&samples, 0);
    assert!(samples.iter().all(|&sample| sample <= samples[best]));
}

/// expect: failed assertion
#[membound::proof]
fn the_first_sample_is_skipped() {
    let samples: [u32; 5] = any();
    let best = index_of_greatest(&samples, 1);
    assert!(samples.iter().all(|&sample| sample <= samples[best])); // fails here
}

/// expect: proved
#[membound::proof]
fn the_least_by_reference_bounds_all() {
    let samples = membound::any_vec::<i64, 5>();
    assert!(samples.iter().all(|sample| samples.iter().min() <= Some(sample)));
}

/// expect: failed assertion
#[membound::proof]
fn the_least_is_not_the_least_as_unsigned() {
    let samples = membound::any_vec::<i64, 5>();
    let least = samples.iter().min().map_or(0, |&least| least as u64);
    assert!(samples.iter().all(|&sample| least <= sample as u64)); // fails here
}
