//! What Rust leaves open of a float's bits.

use std::hint::black_box;

use membound::any;

/// expect: failed panic
#[membound::proof]
fn square_may_be_a_negative_nan() {
    let x = any::<f32>();
    black_box([0u8; 256][((x * x).to_bits() >> 23) as usize]); // fails here
}

/// expect: proved
#[membound::proof]
fn exponent_of_a_square_is_masked() {
    let x = any::<f32>();
    black_box([0u8; 256][((x * x).to_bits() >> 23 & 255) as usize]);
}

/// expect: failed assertion
#[membound::proof]
fn payload_may_be_passed_on() {
    let boxed = f64::from_bits(0x7ff8_0000_0000_0001);
    assert!((black_box(boxed) + 1.0).to_bits() << 13 == 0); // fails here
}

/// NaN-boxing relies on this.
///
/// expect: proved
#[membound::proof]
fn new_nan_has_no_payload() {
    let nan = black_box(0.0f64) / 0.0 + 1.0;
    assert!(nan.is_nan() && nan.to_bits() << 1 == 0x7ff8 << 49);
}

/// expect: failed assertion
#[membound::proof]
fn minimum_of_two_zeros_is_either() {
    assert!(black_box(-0.0f32).min(black_box(0.0)).is_sign_negative()); // fails here
}

/// expect: proved
#[membound::proof]
fn minimum_keeps_a_lone_zero() {
    assert!(black_box(-0.0f32).min(black_box(1.0)).is_sign_negative());
}
