fn small() -> u8 {
    kani::any_where(|n| (1..6).contains(n))
}

/// expect: proved
#[kani::proof]
fn invariants_hold() {
    let mut n = small();
    #[kani::loop_invariant(n >= 1)]
    #[kani::loop_invariant(n < 6)]
    #[kani::loop_modifies(&n)]
    'outer: while let 2.. = n {
        n -= 1;
        continue 'outer;
    }
    assert_eq!(n, 1);
}

/// expect: failed assertion
#[kani::proof]
fn invariant_breaks_in_the_last_iteration() {
    let mut n = small();
    #[kani::loop_invariant(n >= 1)] // fails here
    while n > 0 {
        n -= 1;
    }
}

/// expect: inconclusive unsupported
#[kani::proof]
fn earlier_values() {
    let mut n = small();
    #[kani::loop_invariant(n <= on_entry(n))]
    while n > 0 {
        n -= 1;
    }
}

/// expect: inconclusive unsupported
#[kani::proof]
fn for_loop() {
    #[kani::loop_invariant(kani::index <= 3)]
    for _ in 0..3 {}
}

/// expect: inconclusive unsupported
#[kani::proof]
fn decreases() {
    let mut n = small();
    #[kani::loop_decreases(n)]
    while n > 0 {
        n -= 1;
    }
}

/// expect: proved
#[kani::proof]
fn too_long_to_unroll() {
    let (mut rounds, mut single, mut triple): (u64, u32, u32) = (kani::any(), 0, 0);
    #[kani::loop_invariant(triple == single.wrapping_mul(3))]
    while rounds > 0 {
        let step: u32 = kani::any();
        (single, triple) = (single.wrapping_add(step), triple.wrapping_add(step.wrapping_mul(3)));
        rounds -= 1;
    }
    assert_eq!(triple, single.wrapping_mul(3));
}

macro_rules! count_to_twice {
    ($half:expr) => {{
        let mut count = 0;
        #[kani::loop_invariant(count <= $half * 2)]
        while count < $half * 2 {
            count += 1;
        }
        count
    }};
}

/// expect: proved
#[kani::proof]
fn a_fragment_keeps_its_grouping_in_a_condition() {
    assert!(count_to_twice!(1 + 1) == 4);
}
