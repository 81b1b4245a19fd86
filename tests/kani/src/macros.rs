// Kani's `assert_eq!` does not need `Debug`.
#[derive(PartialEq, Clone, Copy, kani::Arbitrary)]
struct Celsius(i16);

/// expect: proved
#[kani::proof]
fn copy_is_equal() {
    let reading: Celsius = kani::any();
    let copy = reading;
    assert_eq!(reading, copy);
}

const fn half(x: u8) -> u8 {
    kani::cover!(x == 2);
    x / 2
}

/// expect: proved
#[kani::proof]
fn cover_in_a_const_function() {
    half(kani::any());
}

/// expect: failed assertion
#[kani::proof]
fn any_two_are_equal() {
    assert_eq!(kani::any::<Celsius>(), kani::any::<Celsius>()); // fails here
}
