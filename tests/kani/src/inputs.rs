use std::collections::BTreeSet;
use std::time::Duration;

/// expect: proved
#[kani::proof]
fn values_are_valid() {
    assert!(kani::any::<std::num::NonZeroU8>().get() > 0);
    assert!(char::from_u32(kani::any::<char>() as u32).is_some());
    assert!(kani::any::<Duration>().subsec_nanos() < 1_000_000_000);
}

/// expect: failed assertion
#[kani::proof]
fn parts_are_independent() {
    let (pair, long): ([Option<u8>; 2], [u8; 300]) = kani::any();
    assert!(pair != [Some(1), None] || long[0] == long[299]); // fails here
}

/// expect: proved
#[kani::proof]
fn collections_keep_their_bounds() {
    assert!(kani::vec::any_vec::<u16, 3>().len() <= 3);
    assert_eq!(kani::vec::exact_vec::<u16, 3>().len(), 3);
    assert!(kani::bounded_any::<Option<String>, 2>().is_none_or(|text| text.len() <= 2));
    assert!(kani::bounded_any::<BTreeSet<bool>, 1>().len() <= 1);
}

/// expect: failed assertion
#[kani::proof]
fn collections_reach_their_bounds() {
    let exact = kani::vec::exact_vec::<u8, 2>();
    let (list, text) = (kani::bounded_any::<Vec<u8>, 2>(), kani::bounded_any::<String, 2>());
    assert!(exact != [1, 2] || list != [3, 4] || text != "é"); // fails here
}

/// expect: proved
#[kani::proof]
fn slices_lie_in_their_array() {
    let mut array = [1, 2, 3];
    kani::slice::any_slice_of_array_mut(&mut array).fill(2);
    assert!(kani::slice::any_slice_of_array(&array).is_sorted());
}

/// expect: failed assertion
#[kani::proof]
fn slices_reach_the_end() {
    assert!(kani::slice::any_slice_of_array(&[1, 2, 3]) != [2, 3]); // fails here
}

/// expect: proved
#[kani::proof]
fn floats_in_range_can_be_converted() {
    use kani::float::float_to_int_in_range as fits;
    assert!(fits::<f32, u8>(255.9) && fits::<f32, u8>(-0.9) && fits::<f32, i32>(-2147483648.0));
    assert!(!fits::<f32, u8>(256.0) && !fits::<f32, u8>(-1.0) && !fits::<f32, i32>(2147483648.0));
    assert!(fits::<f32, u128>(f32::MAX) && !fits::<f32, u128>(f32::INFINITY));
    assert!(!fits::<f64, i64>(f64::NAN));
}

/// expect: proved
#[kani::proof]
fn parameters_are_inputs(first: u8, second: u8) {
    assert!(first.saturating_add(second) >= first);
}

/// expect: failed assertion
#[kani::proof] // fails here
fn parameters_take_every_value(first: u8, second: u8) {
    assert!(first.wrapping_add(second) >= first);
}
