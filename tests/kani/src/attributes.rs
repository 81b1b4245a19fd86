use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// expect: proved
#[kani::proof]
#[kani::solver(bin = "any-at-all")]
fn assumption_holds() {
    let x: u8 = kani::any();
    kani::assume(x < 10);
    kani::assert(x * 25 <= 225, "fits");
    kani::cover!(x == 9);
}

/// expect: failed assertion
#[kani::proof]
fn assertion_fails() {
    kani::assert(kani::any::<u8>() < 255, "is not the last"); // fails here
}

/// expect: proved
#[kani::should_panic]
#[kani::proof]
fn failed_assertion_is_a_panic() {
    kani::assert(kani::any(), "is true");
}

/// expect: failed missing-panic
#[kani::proof]
#[kani::should_panic]
fn nothing_panics() {} // fails here

/// expect: proved
#[kani::proof]
#[kani::unwind(2)]
fn unwind_is_no_bound() {
    let n = kani::any_where(|n: &usize| *n < 6);
    assert_eq!((0..n).map(|_| 1).sum::<usize>(), n);
}

/// expect: failed assertion
#[kani::proof]
#[kani::unwind(2)]
fn unwind_hides_no_failure() {
    for round in 0..kani::any_where(|n: &u8| *n < 7) {
        assert!(round < 5); // fails here
    }
}

/// expect: proved
#[kani::proof]
fn leaks() {
    Box::leak(Box::new(1));
}

/// expect: failed out-of-bounds|pointer-arithmetic
#[kani::proof]
fn leak_hides_no_failure() {
    let leaked = Box::into_raw(Box::new(1u8));
    if kani::any::<u64>().wrapping_mul(3) == 1 {
        unsafe { *leaked.wrapping_add(1) = 0 }; // fails here
    }
}

/// expect: failed leak
#[membound::proof]
fn own_harness_may_not_leak() {
    Box::leak(Box::new(1)); // fails here
}

/// expect: failed assertion
#[kani::proof] // fails here
pub unsafe fn unsafe_and_with_a_result() -> Option<u8> {
    let x = kani::any::<Option<u8>>()?;
    assert!(x.unchecked_sub(0) != 3);
    None
}

/// expect: failed assertion
#[kani::proof] // fails here
async fn asynchronous() {
    kani::yield_now().await;
    assert!(kani::any::<bool>());
}

/// expect: proved
#[kani::proof(schedule = kani::RoundRobin::default())]
async fn spawned_task_is_awaited() {
    static DONE: AtomicU8 = AtomicU8::new(0);
    let task = kani::spawn(async {
        kani::yield_now().await;
        DONE.store(1, Relaxed);
    });
    task.await;
    assert_eq!(DONE.load(Relaxed), 1);
}

/// expect: failed assertion
#[kani::proof(schedule = kani::RoundRobin::default())] // fails here
async fn spawned_task_is_run() {
    kani::spawn(async { assert!(kani::any::<bool>()) });
}

kani::stub_set!(clocks, stub(std::time::Instant::now, stopped));

/// expect: inconclusive unsupported
#[kani::use_stub_set(clocks)]
#[kani::proof]
fn stub_set() {}

/// expect: proved
#[kani::proof]
fn quantifiers() {
    let bytes = [1u8, 2, 3];
    assert!(kani::forall!(|i in (0, 2)| bytes[i] < 3));
    assert!(!kani::forall!(|i in (0, 3)| bytes[i] < 3));
    assert!(kani::exists!(|i: u8 in (0, 3)| i == bytes[1]));
    assert!(!kani::exists!(|i in (0, 2)| bytes[i] == 3));
    let x: u8 = kani::any();
    assert!(kani::implies!(x > 4 => x > 3) && !kani::implies!(true => false));
}

/// expect: inconclusive unsupported
#[kani::proof]
fn quantifier_without_a_range() {
    kani::assume(!kani::forall!(|i| i > 3));
}

fn harness(number: u8) {
    assert!(number != 7);
}

/// expect: failed assertion
#[kani::proof] // fails here
async fn no_function_is_hidden_from_a_harness(number: u8) {
    harness(number);
}
