//! Remainders of floats, and libm.

use membound::{any, any_where};

/// expect: proved
/// merging-only
#[membound::proof]
fn phase_picks_one_of_eight_steps() {
    let steps = [0u8, 3, 5, 7, 8, 7, 5, 3];
    let seconds = any_where(|seconds: &f64| (0.0..1e6).contains(seconds));
    assert!(steps[(seconds % 8.0) as usize] <= 8);
}

fn brightness(level: u8) -> u32 {
    ((f64::from(level) / 255.0).powf(2.2) * 1000.0) as u32
}

/// expect: proved
#[membound::proof]
fn gamma_curve_never_falls() {
    let level = any_where(|level: &u8| *level < 255);
    assert!(brightness(level) <= brightness(level + 1));
}

/// expect: failed assertion
#[membound::proof]
fn gamma_curve_taken_to_rise_at_every_step() {
    let level = any_where(|level: &u8| *level < 255);
    assert!(brightness(level) < brightness(level + 1)); // fails here
}

/// expect: failed panic
/// witness: 0x401c000000000000
/// merging-only
#[membound::proof]
fn phase_picks_one_of_seven_steps() {
    let steps = [0u8, 3, 5, 7, 8, 7, 5];
    let seconds = any_where(|seconds: &f64| (0.0..1e6).contains(seconds));
    assert!(steps[(seconds % 8.0) as usize] <= 8); // fails here
}

fn sample(angle: f64) -> usize {
    (angle.sin() * 2.0) as usize
}

/// expect: proved
/// merging-only
#[membound::proof]
fn sine_stays_within_a_table() {
    assert!(sample(any_where(|angle: &f64| angle.is_finite())) <= 2);
}

/// expect: not-proved
/// merging-only
#[membound::proof]
fn sine_taken_never_to_peak() {
    assert!(sample(any_where(|angle: &f64| angle.is_finite())) < 2);
}
