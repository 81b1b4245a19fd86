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
    assert_eq!(counter.0, 4);
}

/// expect: failed contract
#[kani::proof]
#[kani::stub_verified(Counter::advance)]
fn precondition_is_checked() {
    Counter(200).advance();
}

#[kani::ensures(|result| *result > a && *result >= b)]
fn larger<T: Ord + Copy>(a: T, b: T) -> T {
    a.max(b)
}

/// expect: failed contract
#[kani::proof_for_contract(larger)]
fn generic_function() {
    larger::<u8>(kani::any(), kani::any());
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
