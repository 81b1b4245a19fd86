//! Kani documents `can_dereference` as false of an invalid value.

/// expect: not-proved (by reasoning)
#[kani::proof]
fn any_byte_is_a_bool() {
    let byte: u8 = kani::any();
    assert!(kani::mem::can_dereference((&raw const byte).cast::<bool>()));
}

/// expect: not-proved (by reasoning)
#[kani::proof]
fn any_word_is_a_char() {
    let word: u32 = kani::any();
    assert!(kani::mem::can_dereference((&raw const word).cast::<char>()));
}

/// Kani's `assert` is a check, which nothing catches.
/// expect: failed assertion|panic
#[kani::proof]
fn assertion_under_a_catcher() {
    let _ = std::panic::catch_unwind(|| kani::assert(false, "no")); // fails here
}

/// expect: proved
#[kani::proof]
fn valid_bytes_are_told_from_others() {
    let bytes: [u8; 2] = kani::any();
    let start = bytes.as_ptr();
    assert!(kani::mem::can_dereference(start.cast::<Option<bool>>()) == (bytes[0] <= 2));
    assert!(kani::mem::can_dereference(start.cast::<[bool; 2]>()) == (bytes[0] | bytes[1] <= 1));
}
