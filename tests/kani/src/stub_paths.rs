use std::collections::{hash_map::RandomState, HashMap};

fn fixed_keys() -> RandomState {
    unsafe { std::mem::transmute([1u64, 2]) }
}

// The usual way to get a hash map past Kani.
/// expect: proved
#[kani::proof]
#[kani::stub(RandomState::new, fixed_keys)]
fn hash_seed_is_stubbed() {
    let mut ages = HashMap::new();
    ages.insert(7u8, kani::any::<u8>());
    assert!(ages.contains_key(&7));
}

/// expect: proved
#[kani::proof]
fn hash_seed_is_not_stubbed() {
    let mut ages = HashMap::new();
    ages.insert(7u8, kani::any::<u8>());
    assert!(ages.contains_key(&7));
}

fn empty_file<P>(_path: P) -> std::io::Result<String> {
    Ok(String::new())
}

/// expect: proved
#[kani::proof]
#[kani::stub(std::fs::read_to_string, empty_file)]
fn generic_function() {
    assert!(std::fs::read_to_string("app.conf").unwrap().is_empty());
}

mod device {
    fn raw_level() -> u8 {
        unimplemented!()
    }
    pub fn percent() -> u32 {
        u32::from(raw_level()) * 100 / 255
    }
}

fn any_level() -> u8 {
    kani::any()
}

/// expect: proved
#[kani::proof]
#[kani::stub(device::raw_level, any_level)]
fn private_function() {
    assert!(device::percent() <= 100);
}

fn any_code<T: kani::Arbitrary>() -> T {
    kani::any()
}

fn code<T: Default>() -> T {
    T::default()
}

/// expect: failed assertion
#[kani::proof]
#[kani::stub(code, any_code)]
fn each_instance_has_its_stub() {
    assert!(code::<u8>() <= 254 || !code::<bool>()); // fails here
}

fn run_twice<F: Fn()>(action: F) {
    action();
    action();
}

fn skip<F: Fn()>(_: F) {}

/// expect: inconclusive unsupported
#[kani::proof]
#[kani::stub(run_twice, skip)]
fn instance_that_cannot_be_named() {
    run_twice(|| {});
}

fn leave_unsorted<T>(_: &mut [T]) {}

/// expect: failed assertion
#[kani::proof]
#[kani::stub(<[u8]>::sort, leave_unsorted)]
fn method_of_a_slice() {
    let mut bytes = [2u8, 1];
    bytes.sort();
    assert!(bytes[0] == 1); // fails here
}
