//! Loops of any length, whose skipped iterations change the rights of pointers.

use membound::{any, any_slice, assume};
use std::cell::Cell;
use std::hint::black_box;

fn any_bytes(spare: usize) -> (Box<[u8]>, usize) {
    let len: usize = any();
    assume(len < 1 << 30);
    (any_slice(len + spare), len)
}

fn clear_behind_a_reference_to(at: fn(usize) -> usize) {
    let (mut bytes, len) = any_bytes(1);
    let raw = bytes.as_mut_ptr();
    let kept = unsafe { &*raw.add(at(len)) };
    for index in 0..len {
        unsafe { *raw.add(index) = 0 };
    }
    black_box(*kept);
}

/// expect: proved
#[membound::proof]
fn a_reference_past_the_writes_stays_valid() {
    clear_behind_a_reference_to(|len| len);
}

/// expect: failed aliasing
#[membound::proof]
fn a_skipped_iteration_invalidates_a_reference() {
    clear_behind_a_reference_to(|len| len.min(100)); // fails here
}

fn read_beside_a_reference_to(at: fn(usize) -> usize) {
    let (mut bytes, len) = any_bytes(1);
    let raw = bytes.as_mut_ptr();
    let kept = unsafe { &mut *raw.add(at(len)) };
    *kept = 1;
    for index in 0..len {
        black_box(unsafe { *raw.add(index) });
    }
    *kept = 2;
}

/// expect: proved
#[membound::proof]
fn a_reference_past_the_reads_stays_unique() {
    read_beside_a_reference_to(|len| len);
}

/// expect: failed aliasing
#[membound::proof]
fn a_skipped_iteration_freezes_a_reference() {
    read_beside_a_reference_to(|len| len.min(100)); // fails here
}

/// expect: proved
#[membound::proof]
fn halves_are_swapped() {
    let (mut bytes, len) = any_bytes(0);
    let (left, right) = bytes.split_at_mut(len / 2);
    for index in 0..left.len() {
        std::mem::swap(&mut left[index], &mut right[index]);
    }
}

fn clear_by_splitting(late_write: Option<usize>) {
    let (mut bytes, len) = any_bytes(0);
    let raw = bytes.as_mut_ptr();
    let mut rest = unsafe { std::slice::from_raw_parts_mut(raw, len) };
    while let [first, others @ ..] = rest {
        *first = 0;
        rest = others;
        if late_write == Some(len - rest.len()) && !rest.is_empty() {
            unsafe { *raw.add(len - 1) = 1 };
        }
    }
}

/// expect: proved
#[membound::proof]
fn a_reference_is_borrowed_anew_in_each_iteration() {
    clear_by_splitting(None);
}

/// expect: failed aliasing
#[membound::proof]
fn a_late_iteration_invalidates_a_reference_that_is_borrowed_anew() {
    clear_by_splitting(Some(20)); // fails here
}

/// Borrows anew, writes through that, reads beside it and writes again, in these iterations.
fn reborrow_and_share([born, own, foreign, again]: [u64; 4]) {
    let mut value = 0u32;
    let raw = &raw mut value;
    let mut pointer = raw;
    for round in 0..any::<u64>() {
        if round == born {
            pointer = unsafe { &mut *pointer };
        }
        if round == own || round == again {
            unsafe { *pointer = 1 };
        }
        if round == foreign {
            black_box(unsafe { *raw });
        }
    }
}

/// expect: proved
#[membound::proof]
fn a_late_reference_is_read_beside_before_it_writes() {
    reborrow_and_share([10, 20, 15, 25]);
}

/// expect: failed aliasing
#[membound::proof]
fn a_skipped_iteration_each_makes_writes_and_freezes_a_reference() {
    reborrow_and_share([10, 15, 20, 25]); // fails here
}

fn keep_the_previous(overwrites: Option<usize>) {
    let (mut bytes, len) = any_bytes(1);
    let raw = bytes.as_mut_ptr();
    let mut previous = unsafe { &mut *raw };
    for index in 1..len {
        if overwrites == Some(index) {
            unsafe { *raw.add(index - 1) = 0 };
        }
        unsafe { *raw.add(index) = *previous };
        previous = unsafe { &mut *raw.add(index) };
    }
}

/// expect: proved
#[membound::proof]
fn each_iteration_borrows_for_the_next() {
    keep_the_previous(None);
}

/// expect: failed aliasing
#[membound::proof]
fn a_late_iteration_invalidates_what_the_last_has_borrowed() {
    keep_the_previous(Some(20)); // fails here
}

/// Writes through a reference to a cell, writes beside it, and reads through it, in these iterations.
fn share_a_cell([own, foreign, read]: [u64; 3]) {
    let mut cell = Cell::new(0u32);
    let raw = &raw mut cell;
    let reference = unsafe { &mut *raw };
    for round in 0..any::<u64>() {
        if round == own {
            reference.set(1);
        }
        if round == foreign {
            unsafe { (*raw).set(2) };
        }
        if round == read {
            black_box(reference.get());
        }
    }
}

/// expect: proved
#[membound::proof]
fn a_cell_is_read_before_any_write() {
    share_a_cell([u64::MAX, 20, 10]);
}

/// expect: failed aliasing
#[membound::proof]
fn a_skipped_iteration_claims_a_cell_and_another_writes_it() {
    share_a_cell([10, 20, 30]); // fails here
}

fn write_through_an_address(exposes_first: bool) {
    let mut value = 0u32;
    let writable = &raw mut value;
    let address = std::ptr::from_ref(unsafe { &*writable }).expose_provenance();
    for round in 0..any::<u64>() {
        if round == 10 {
            if exposes_first {
                writable.expose_provenance();
            }
            unsafe { *std::ptr::with_exposed_provenance_mut::<u32>(address) = 1 };
            writable.expose_provenance();
        }
    }
}

/// expect: proved
#[membound::proof]
fn a_pointer_is_exposed_before_its_address_is_written() {
    write_through_an_address(true);
}

/// expect: failed aliasing
#[membound::proof]
fn a_late_iteration_exposes_a_pointer_too_late() {
    write_through_an_address(false); // fails here
}

fn expose_in_a_loop(finish: fn(*mut u8)) {
    let mut value = 0u8;
    let mut target = &raw mut value;
    let shared = std::ptr::from_ref(unsafe { &*target });
    for round in 0..any::<u64>() {
        if round == 20 {
            target = shared as usize as *mut u8;
        }
    }
    finish(target);
}

/// expect: proved
#[membound::proof]
fn what_a_loop_exposed_is_read() {
    expose_in_a_loop(|target| _ = black_box(unsafe { *target }));
}

/// expect: failed aliasing
#[membound::proof]
fn a_skipped_iteration_exposes_only_a_shared_reference() {
    expose_in_a_loop(|target| unsafe { *target = 1 }); // fails here
}

/// Two exposed references write a byte each in these iterations, and their address is used after.
fn write_through_rivals([first, second]: [u64; 2]) {
    let mut value = 0u16;
    let raw = &raw mut value;
    let [low, high] = [(); 2].map(|()| std::ptr::from_mut(unsafe { &mut *raw }).cast::<u8>());
    let [address, _] = [low, high].map(|pointer| pointer.expose_provenance());
    for round in 0..any::<u64>() {
        if round == first {
            unsafe { *low = 1 };
        }
        if round == second {
            unsafe { *high.add(1) = 1 };
        }
    }
    unsafe { *std::ptr::with_exposed_provenance_mut::<u16>(address) = 7 };
}

/// expect: proved
#[membound::proof]
fn one_exposed_reference_stays_valid() {
    write_through_rivals([10, u64::MAX]);
}

/// expect: failed aliasing
#[membound::proof]
fn a_skipped_iteration_invalidates_each_exposed_reference() {
    write_through_rivals([10, 20]); // fails here
}

/// The value has no reference before the loop.
fn borrow_after_the_write_in_the_body([borrowed, written]: [u64; 2]) {
    let mut value = 0u8;
    let raw = &raw mut value;
    let mut source = raw.cast_const();
    for round in 0..any::<u64>() {
        if round == written {
            unsafe { *raw = 1 };
        }
        if round == borrowed {
            source = unsafe { &*raw };
        }
        if round == 30 {
            black_box(unsafe { *source });
        }
    }
}

/// expect: proved
#[membound::proof]
fn a_first_reference_is_made_after_the_write() {
    borrow_after_the_write_in_the_body([20, 10]);
}

/// expect: failed aliasing
#[membound::proof]
fn a_skipped_iteration_invalidates_a_first_reference() {
    borrow_after_the_write_in_the_body([10, 20]); // fails here
}

fn write_to_its_address(raw: *mut u8) {
    unsafe { *std::ptr::with_exposed_provenance_mut::<u8>(raw.addr()) = 1 };
}

/// Which pointers to a value have been exposed before the loop.
#[derive(PartialEq)]
enum Exposed {
    None,
    Owner,
}

fn expose_a_new_reference(before: Exposed) {
    let (mut value, rounds) = (0u8, any::<u64>());
    let raw = &raw mut value;
    if before == Exposed::Owner {
        raw.expose_provenance();
    }
    for round in 0..rounds {
        if round == 20 {
            std::ptr::from_ref(unsafe { &*raw }).expose_provenance();
        }
    }
    if rounds > 20 {
        write_to_its_address(raw);
    }
}

/// expect: proved
#[membound::proof]
fn a_new_reference_is_exposed_beside_its_owner() {
    expose_a_new_reference(Exposed::Owner);
}

/// expect: failed aliasing
#[membound::proof]
fn a_skipped_iteration_exposes_a_reference_of_its_own() {
    expose_a_new_reference(Exposed::None); // fails here
}

fn expose_one_of_two(before: Exposed) {
    let (mut value, rounds) = (0u8, any::<u64>());
    let raw: *mut u8 = &mut value;
    let shared: *const u8 = unsafe { &*raw };
    if before == Exposed::Owner {
        raw.expose_provenance();
    }
    for round in 0..rounds {
        let either = if round < 22 { shared } else { raw.cast_const() };
        if round == 20 {
            either.expose_provenance();
        }
    }
    if rounds > 24 {
        write_to_its_address(raw);
    }
}

/// expect: proved
#[membound::proof]
fn one_of_two_is_exposed_beside_its_owner() {
    expose_one_of_two(Exposed::Owner);
}

/// expect: failed aliasing
#[membound::proof]
fn a_skipped_iteration_exposes_the_shared_one_of_two() {
    expose_one_of_two(Exposed::None); // fails here
}

fn expose_an_earlier_reference(before: Exposed) {
    let (mut value, rounds) = (0u8, any::<u64>());
    let raw: *mut u8 = &mut value;
    let mut source = raw.cast_const();
    if before == Exposed::Owner {
        raw.expose_provenance();
    }
    for round in 0..rounds {
        if round == 22 {
            source.expose_provenance();
        }
        if round == 20 {
            source = unsafe { &*raw };
        }
    }
    if rounds > 24 {
        write_to_its_address(raw);
    }
}

/// expect: proved
#[membound::proof]
fn an_earlier_reference_is_exposed_beside_its_owner() {
    expose_an_earlier_reference(Exposed::Owner);
}

/// expect: failed aliasing
#[membound::proof]
fn a_skipped_iteration_exposes_what_another_has_borrowed() {
    expose_an_earlier_reference(Exposed::None); // fails here
}

struct Held<'a>(&'a u8, [u64; 2]);

fn write_beside(_held: Held, byte: *mut u8) {
    unsafe { *byte = 1 };
}

fn hold_from_a_late_round(is_written: bool) {
    let (first, mut second, mut third) = (0, 0, 0);
    let (second, mut held) = (&raw mut second, Held(&first, [0; 2]));
    for round in 0..any::<u8>() {
        if round == 200 {
            held.0 = unsafe { &*second };
        }
    }
    write_beside(held, if is_written { second } else { &raw mut third });
}

/// expect: failed aliasing
#[membound::proof]
fn a_field_that_a_late_iteration_sets_is_held() {
    hold_from_a_late_round(true); // fails here
}

/// expect: proved
#[membound::proof]
fn a_field_that_is_set_late_is_left_alone() {
    hold_from_a_late_round(false);
}
