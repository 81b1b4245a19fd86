//! When clauses are evaluated, and what they may do.

use super::*;

#[membound::modifies(counter)]
#[membound::ensures(|_| *counter == old(*counter))]
fn bump(counter: &mut u8) {
    *counter = counter.wrapping_add(1);
}

/// expect: failed contract
#[membound::proof_for_contract(bump)]
fn old_is_the_value_at_entry() {
    bump(&mut any()); // fails here
}

#[membound::modifies(&items[..])]
#[membound::ensures(|_| items.iter().rev().eq(&old(items.to_vec())))]
fn reverse(items: &mut [u8]) {
    items.reverse();
}

/// expect: proved
#[membound::proof_for_contract(reverse)]
fn old_may_allocate() {
    reverse(&mut any::<[u8; 3]>());
}

#[membound::ensures(|result| *result == small && result == &large[0])]
fn after_changing(mut small: u64, mut large: [u64; 8], changes: bool) -> u64 {
    let before = small;
    (small, large[0]) = (small ^ 1, large[0] ^ 1);
    black_box(&large);
    if changes {
        small
    } else {
        before
    }
}

/// expect: failed contract
#[membound::proof_for_contract(after_changing)]
fn parameters_do_not_change_for_the_postcondition() {
    let value = any();
    after_changing(value, [value; 8], true); // fails here
}

/// expect: proved
#[membound::proof_for_contract(after_changing)]
fn parameters_are_the_bodys_to_change() {
    let value = any();
    after_changing(value, [value; 8], false);
}

#[membound::ensures(|result| result.is_some_and(|digit| digit < 10))]
fn digit(byte: u8) -> Option<u8> {
    if byte == b'o' {
        return Some(0);
    }
    let value = byte.checked_sub(b'0')?;
    Some(value.min(9))
}

/// expect: failed contract
#[membound::proof_for_contract(digit)]
fn early_exit_meets_the_postcondition_too() {
    digit(any()); // fails here
}

/// expect: proved
#[membound::proof_for_contract(digit)]
fn every_exit_keeps_the_postcondition() {
    digit(any::<u8>().max(b'0'));
}

#[membound::requires(low < high)]
#[membound::requires(high <= 100)]
fn span(low: u8, high: u8) -> u8 {
    high - low + 155
}

/// expect: proved
#[membound::proof_for_contract(span)]
fn repeated_preconditions_all_hold() {
    span(any(), any());
}

/// expect: inconclusive vacuous
#[membound::proof_for_contract(span)]
fn precondition_excludes_every_call() {
    if any() {
        span(any(), between(101, 255) as u8);
    }
}

/// expect: inconclusive vacuous
#[membound::proof_for_contract(span)]
fn function_is_never_called() {}

/// expect: failed assertion
#[membound::proof_for_contract(span)]
fn precondition_hides_no_earlier_failure() {
    let high: u8 = any();
    assert!(high <= 100); // fails here
    span(0, high);
}

/// expect: failed panic
#[membound::proof]
fn plain_proof_ignores_the_precondition() {
    span(any(), any()); // fails here
}

#[membound::ensures(|result| table[*result] == 0)]
fn find_zero(table: &[u8; 2]) -> usize {
    table.iter().position(|byte| *byte == 0).unwrap_or(2)
}

/// expect: failed panic
#[membound::proof_for_contract(find_zero)]
#[membound::may_panic]
fn panic_in_a_clause_is_never_accepted() {
    find_zero(&any()); // fails here
}

/// expect: failed panic
#[membound::proof_for_contract(find_zero)]
fn panic_in_a_clause_is_never_caught() {
    panics(|| _ = find_zero(&any())); // fails here
}

/// expect: proved
#[membound::proof_for_contract(find_zero)]
#[membound::may_panic]
fn clause_does_not_panic() {
    find_zero(&[any(), 0]);
}

#[membound::requires({ cell.set(0); true })]
fn tampers(cell: &std::cell::Cell<u8>) {
    assert!(cell.get() == 0);
}

/// expect: failed contract
#[membound::proof_for_contract(tampers)]
fn clause_may_not_write() {
    tampers(&std::cell::Cell::new(any())); // fails here
}

#[membound::ensures(|result| *result == negate(negate(*result)))]
fn negate(value: i8) -> i8 {
    value.wrapping_neg()
}

/// expect: proved
#[membound::proof_for_contract(negate)]
fn clause_calls_its_own_function() {
    negate(any());
}

macro_rules! doubled {
    ($half:expr, $least:expr, $maybe:ty) => {
        #[membound::requires(index < $half * 2)]
        #[membound::ensures(|result| (*result == $half * 2))]
        fn length_after_reading(bytes: &[u8], index: usize) -> usize {
            let _byte = unsafe { *bytes.as_ptr().add(index) };
            $half * 2
        }

        #[membound::requires(matches!(-1, $least..=0) && $maybe::default().is_none())]
        fn length_after_an_attribute() -> usize {
            #![allow(unused)]
            $half * 2
        }
    };
}

doubled!(1 + 1, -2, Option<u8>);

/// expect: failed out-of-bounds
#[membound::proof_for_contract(length_after_reading)]
fn a_fragment_keeps_its_grouping_in_a_precondition() {
    length_after_reading(&[0; 3], any()); // fails here
}

/// expect: proved
#[membound::proof_for_contract(length_after_reading)]
fn a_fragment_keeps_its_grouping_in_a_postcondition() {
    assert!(length_after_reading(&[0; 4], any()) == 4);
}

/// expect: proved
#[membound::proof]
fn a_fragment_keeps_its_grouping_in_a_body() {
    assert!(length_after_an_attribute() == 4);
}
