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

enum Void {}

fn is_valid<T>() -> bool {
    kani::mem::can_dereference(std::ptr::dangling::<T>())
}

/// expect: failed assertion
#[kani::proof]
fn type_without_values_is_taken_to_have_one() {
    assert!(is_valid::<Void>()); // fails here
}

/// expect: proved
#[kani::proof]
fn types_of_no_size_are_valid_if_they_have_a_value() {
    enum One {
        Only,
    }
    enum Neither {
        Left(Void),
        Right(Void),
    }
    fn is_valid_like<T>(_: T) -> bool {
        is_valid::<T>()
    }
    assert!(is_valid::<()>() && is_valid::<One>() && is_valid::<[(); 5000]>());
    assert!(is_valid::<[Void; 0]>() && is_valid::<std::marker::PhantomData<Void>>());
    assert!(is_valid::<Option<Void>>() && is_valid::<Result<(), Void>>());
    assert!(is_valid::<std::mem::MaybeUninit<Void>>());
    assert!(is_valid_like(|| ()) && is_valid_like(is_valid::<()>));
    assert!(!is_valid::<Void>() && !is_valid::<((), Void)>() && !is_valid::<[Void; 2]>());
    assert!(!is_valid::<Neither>() && !is_valid::<std::convert::Infallible>());
}
