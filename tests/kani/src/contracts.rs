#[derive(Clone, Copy, kani::Arbitrary)]
struct Counter(u8);

impl Counter {
    #[kani::requires(self.0 < 200)]
    #[kani::modifies(self)]
    #[kani::ensures(|before| before.0 == old(self.0) && self.0 > before.0)]
    fn advance(&mut self) -> Counter {
        /// expect: proved
        #[kani::proof_for_contract(Counter::advance)]
        fn proof() {
            kani::any::<Counter>().advance();
        }
        std::mem::replace(self, Counter(self.0 + 1))
    }
}

/// expect: proved
#[kani::proof]
#[kani::stub_verified(Counter::advance)]
fn contract_is_used() {
    let mut counter = Counter(3);
    assert!(counter.advance().0 == 3 && counter.0 > 3);
}

/// expect: failed assertion
#[kani::proof]
#[kani::stub_verified(Counter::advance)]
fn body_is_not_used() {
    let mut counter = Counter(3);
    counter.advance();
    assert_eq!(counter.0, 4); // fails here
}

/// expect: failed contract
#[kani::proof]
#[kani::stub_verified(Counter::advance)]
fn precondition_is_checked() {
    Counter(200).advance(); // fails here
}

#[kani::ensures(|result| *result > a && *result >= b)]
fn larger<T: Ord + Copy>(a: T, b: T) -> T {
    a.max(b)
}

/// expect: failed contract
#[kani::proof_for_contract(larger)]
fn generic_function() {
    larger::<u8>(kani::any(), kani::any()); // fails here
}

#[kani::recursion]
#[kani::ensures(|result| *result == n)]
fn count(n: u32) -> u32 {
    if n == 0 { 0 } else { count(n - 1) + 1 }
}

/// expect: proved
#[kani::proof_for_contract(count)]
fn recursive_function() {
    count(kani::any());
}

/// It writes without a `modifies`, which only a proof of its own minds.
#[kani::requires(by < 10)]
#[kani::ensures(|_| *total > old(*total))]
fn raise(total: &mut u8, by: u8) {
    *total += by;
}

/// expect: proved
#[kani::proof]
fn called_contract_holds() {
    let mut total = 0;
    for by in 1..4 {
        raise(&mut total, by);
    }
    assert_eq!(total + count(3) as u8, 9);
}

/// expect: failed contract
#[kani::proof]
fn called_precondition_is_asserted() {
    raise(&mut 0, kani::any_where(|by| (1..=10).contains(by))); // fails here
}

/// expect: failed contract
#[kani::proof]
fn called_postcondition_is_asserted() {
    raise(&mut 0, kani::any_where(|by| *by < 10)); // fails here
}

/// expect: proved
#[kani::proof]
#[kani::should_panic]
fn broken_clause_counts_as_a_panic() {
    raise(&mut 0, 10);
}

/// expect: failed missing-panic
#[kani::proof]
#[kani::should_panic]
fn kept_clause_does_not() { // fails here
    raise(&mut 0, 9);
}

#[kani::ensures(|_| true)]
fn raise_by_one(total: &mut u8) {
    raise(total, 1);
}

/// expect: failed contract
#[kani::proof_for_contract(raise_by_one)]
fn footprint_holds_inside_a_called_contract() {
    raise_by_one(&mut 0); // fails here
}

/// expect: inconclusive unsupported
#[kani::proof_for_contract(u8::count_ones)]
fn function_without_a_contract() {}

mod narrow {
    pub struct Slot<T>(pub T);

    impl<T> Slot<T> {
        #[kani::requires(index < 5)]
        pub fn pick(&self, index: u8) {}
    }

    #[kani::requires(index < 5)]
    pub fn choose<T>(_: T, index: u8) {}
}

#[kani::requires(index < 9)]
fn pick<T>(value: T, index: u8) {
    narrow::Slot(value).pick(index);
}

#[kani::requires(index < 9)]
fn choose<T>(value: T, index: u8) {
    narrow::choose(value, index);
}

/// expect: failed contract
#[kani::proof_for_contract(pick)]
fn a_method_is_not_taken_for_a_function() {
    pick((), kani::any()); // fails here
}

/// expect: inconclusive unsupported
#[kani::proof_for_contract(choose)]
fn a_path_fits_two_contracts() {
    choose((), kani::any());
}

/// expect: proved
#[kani::proof_for_contract(narrow::choose)]
fn a_path_fits_two_instances() {
    narrow::choose(0u8, kani::any());
    narrow::choose((), kani::any());
}
