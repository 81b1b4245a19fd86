//! The corners of unwinding: whose panic it is, panics that are resumed, and those that abort.

use crate::*;
use std::panic::{catch_unwind, panic_any, resume_unwind, AssertUnwindSafe};

fn library_panics() {
    panic!("no room");
}

/// expect: failed panic
#[membound::proof]
#[membound::may_panic]
fn own_panic_with_one_argument() {
    panic!("{}", any::<u8>()); // fails here
}

/// expect: failed panic
#[membound::proof]
#[membound::may_panic]
fn own_unreachable_in_a_closure() {
    any::<Option<u8>>().unwrap_or_else(|| unreachable!()); // fails here
}

/// expect: failed assertion
#[membound::proof]
#[membound::may_panic]
fn own_comparison() {
    assert_eq!(any::<u8>(), 3, "with {}", "words"); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::may_panic]
fn own_index_overflow_and_unwrap_are_no_macros() {
    let index = usize::from(any::<u8>() + 1);
    black_box([1u8; 4][index] / any::<Option<u8>>().unwrap());
}

/// expect: failed assertion
#[membound::proof]
#[membound::may_panic]
fn own_assertion_in_an_async_block() {
    use std::task::{Context, Waker};
    let future = std::pin::pin!(async { assert!(any::<bool>()) });
    let _ = std::future::Future::poll(future, &mut Context::from_waker(Waker::noop())); // fails here
}

/// expect: failed panic
#[membound::proof]
fn old_edition_panic() {
    edition_2018::require(any()); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::may_panic]
fn old_edition_panic_accepted_or_caught() {
    assert!(panics(|| edition_2018::require(false)));
    edition_2018::require(any());
}

/// expect: failed panic
#[membound::proof]
#[membound::may_panic]
fn own_old_edition_panic() {
    edition_2018::require!(any::<bool>()); // fails here
}

/// Catches a panic, cleans up in a way that catches another, and lets the first go on.
fn with_cleanup(body: impl FnOnce()) {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    assert!(panics(library_panics));
    if let Err(payload) = outcome {
        resume_unwind(payload);
    }
}

/// expect: failed assertion|panic
#[membound::proof]
#[membound::may_panic]
fn own_assertion_resumed_by_a_library() {
    with_cleanup(|| assert!(any::<u8>() != 7)); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::may_panic]
fn library_panic_resumed_by_a_library() {
    with_cleanup(library_panics);
}

/// expect: proved
#[membound::proof]
#[membound::may_panic]
fn own_panic_caught_before_a_library_panic() {
    assert!(panics(|| panic!("caught")));
    library_panics();
}

/// expect: failed panic
#[membound::proof]
fn payload_resumed_out_of_the_harness() {
    if any() {
        resume_unwind(Box::new(7u8)); // fails here
    }
}

/// expect: proved
#[membound::proof]
fn payload_survives_being_resumed() {
    let code: u32 = any();
    let inner = || resume_unwind(catch_unwind(|| panic_any(code)).unwrap_err());
    let payload = catch_unwind(inner).unwrap_err();
    assert!(payload.downcast_ref() == Some(&code) && !std::thread::panicking());
}

/// expect: proved
#[membound::proof]
#[membound::should_panic]
fn one_input_panics() {
    let _owned = Box::new(1u8);
    if any::<u64>().wrapping_mul(0x9e37_79b9_7f4a_7c15) == 1 {
        panic_any(Box::new(7u8));
    }
}

/// expect: failed missing-panic
#[membound::proof]
#[membound::should_panic]
fn the_only_panic_is_caught() { // fails here
    assert!(panics(library_panics));
}

/// expect: inconclusive vacuous
#[membound::proof]
#[membound::should_panic]
fn no_run_gets_to_the_panic() {
    assume(any::<u8>() / 2 > 127);
    library_panics();
}

/// expect: failed leak
#[membound::proof]
#[membound::should_panic]
fn leaked_by_the_expected_panic() {
    let block = Box::into_raw(Box::new(1u8)); // fails here
    library_panics();
    drop(unsafe { Box::from_raw(block) });
}

/// expect: failed panic
#[membound::proof]
#[membound::should_panic]
fn abort_is_not_the_expected_panic() {
    std::process::abort(); // fails here
}

struct OnDrop(fn());

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0();
    }
}

/// expect: failed panic
#[membound::proof]
fn second_panic_while_unwinding() {
    panics(|| { // fails here
        let _guard = OnDrop(library_panics);
        if any() {
            library_panics();
        }
    });
}

/// expect: failed panic
#[membound::proof]
#[membound::should_panic]
fn second_panic_is_not_the_expected_one() { // fails here
    let _guard = OnDrop(library_panics);
    library_panics();
}

/// expect: proved
#[membound::proof]
fn second_panic_caught_inside_the_drop() {
    assert!(panics(|| {
        let _guard = OnDrop(|| assert!(std::thread::panicking() && panics(library_panics)));
        library_panics();
    }));
}

extern "C" fn callback(code: u8) {
    assert!(code != 7);
}

extern "C-unwind" fn unwinding_callback(code: u8) {
    assert!(code != 7);
}

/// expect: failed panic
#[membound::proof]
fn panic_at_a_c_boundary() {
    panics(|| callback(any())); // fails here
}

/// expect: failed panic
#[membound::proof]
#[membound::may_panic]
fn panic_at_a_c_boundary_is_not_accepted() {
    callback(any()); // fails here
}

/// expect: proved
#[membound::proof]
fn panic_through_an_unwinding_boundary() {
    let code = any();
    assert!(panics(|| unwinding_callback(code)) == (code == 7));
}

/// expect: proved
#[membound::proof]
fn hook_sees_the_caught_panic() {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    static LINE: AtomicU32 = AtomicU32::new(0);
    std::panic::set_hook(Box::new(|info| LINE.store(info.location().unwrap().line(), Relaxed)));
    assert!(panics(|| panic!("seen")) && LINE.load(Relaxed) == line!());
}

fn halve(even: u8) -> u8 {
    assert!(even % 2 == 0);
    even / 2
}

/// expect: failed assertion
#[membound::proof]
#[membound::may_panic]
fn assertion_in_a_nested_function() {
    fn check(half: u8) {
        assert!(half < 100, "too large");
    }
    check(halve(any())); // fails here
}

/// expect: failed assertion
#[membound::proof]
#[membound::may_panic]
fn assertion_in_a_nested_method() {
    struct Half(u8);
    impl Half {
        fn check(&self) {
            assert!(self.0 < 100);
        }
    }
    Half(halve(any())).check(); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::may_panic]
fn nested_type_panics_on_purpose() {
    struct Bomb;
    impl Clone for Bomb {
        fn clone(&self) -> Bomb {
            panic!("no copies")
        }
    }
    let _ = vec![Bomb; 2];
}

/// expect: proved
#[membound::proof]
#[membound::may_panic]
fn resumed_panic_is_the_librarys() {
    let _own = std::panic::catch_unwind(|| panic!("caught"));
    if let Err(payload) = std::panic::catch_unwind(|| halve(any())) {
        std::panic::resume_unwind(payload);
    }
}

/// expect: failed panic|assertion
#[membound::proof]
#[membound::may_panic]
fn resumed_panic_is_the_earlier_own_one() {
    let own = std::panic::catch_unwind(|| panic!("caught"));
    let _library = std::panic::catch_unwind(|| halve(1)); // fails here
    std::panic::resume_unwind(own.unwrap_err());
}

trait Small {
    fn check(self);
}

impl Small for u16 {
    fn check(self) {
        assert!(self < 10);
    }
}

/// expect: failed assertion
#[membound::proof]
#[membound::may_panic]
fn assertion_in_a_nested_method_of_an_outer_type() {
    impl Small for u8 {
        fn check(self) {
            assert!(self < 10);
        }
    }
    any::<u8>().check(); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::may_panic]
fn assertion_in_an_outer_method_of_an_outer_type() {
    any::<u16>().check();
}

/// expect: failed assertion
#[membound::proof]
#[membound::may_panic]
#[track_caller]
fn own_assertion_under_track_caller() {
    assert!(any::<u8>() < 10); // fails here
}
