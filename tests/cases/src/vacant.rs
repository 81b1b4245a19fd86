//! Assignments of uninitialized constants, for which rustc emits nothing.

use crate::*;
use std::mem::MaybeUninit;

const VACANT: MaybeUninit<u32> = MaybeUninit::uninit();
const SEVEN: MaybeUninit<u32> = MaybeUninit::new(7);

/// expect: failed uninitialized
#[membound::proof]
fn slot_is_read_after_a_vacant_constant() {
    let mut slots = [MaybeUninit::new(1); 2];
    slots[1] = VACANT;
    assert!(unsafe { slots[1].assume_init() } == 1); // fails here
}

/// expect: proved
#[membound::proof]
fn slots_are_filled_beside_and_after_a_vacant_constant() {
    let mut slots = [MaybeUninit::new(1); 3];
    let first = slots.as_mut_ptr();
    unsafe {
        *first = VACANT;
        *first = SEVEN;
        *first.add(1) = VACANT;
        assert!((*first).assume_init() + (*first.add(2)).assume_init() == 8);
    }
}

macro_rules! take_from {
    ($slot:ident) => {{
        let taken = *$slot;
        *$slot = VACANT;
        taken
    }};
}

/// Both loads have one position, so nothing shows which of them the first write follows.
/// expect: inconclusive unsupported
#[membound::proof]
fn vacant_constant_has_no_certain_place() {
    let mut slots = [SEVEN; 2];
    let [first, second] = &mut slots;
    let _taken = (take_from!(first), take_from!(second));
    assert!(unsafe { slots[0].assume_init() } == 7);
}

/// expect: proved
#[membound::proof]
fn slots_are_taken_and_refilled_around_a_vacant_constant() {
    const EMPTY: [MaybeUninit<u32>; 3] = [VACANT; 3];
    let mut slots = [SEVEN; 3];
    let [first, second, _] = &mut slots;
    let (first, second) = (take_from!(first), *second);
    slots = EMPTY;
    slots = [SEVEN; 3];
    assert!(unsafe { first.assume_init() + second.assume_init() + slots[1].assume_init() } == 21);
}

fn take_both(slots: &mut (MaybeUninit<u32>, MaybeUninit<u32>)) -> [MaybeUninit<u32>; 2] {
    macro_rules! take {
        ($slot:expr) => {{
            let taken = $slot;
            $slot = VACANT;
            taken
        }};
    }
    [take!(slots.0), take!(slots.1)]
}

/// expect: failed uninitialized
#[membound::proof]
fn slot_is_read_after_a_macro_that_is_used_twice() {
    let mut slots = (SEVEN, SEVEN);
    take_both(&mut slots);
    assert!(unsafe { slots.0.assume_init() } == 7); // fails here
}

/// expect: proved
#[membound::proof]
fn values_are_taken_by_a_macro_that_is_used_twice() {
    let [first, second] = take_both(&mut (SEVEN, SEVEN));
    assert!(unsafe { first.assume_init() + second.assume_init() } == 14);
}

/// expect: failed uninitialized
#[membound::proof]
fn vacant_constant_is_assigned_in_each_round() {
    const EMPTY: [MaybeUninit<u32>; 3] = [VACANT; 3];
    let mut slots;
    for round in 0..2 {
        slots = EMPTY;
        if round == 0 {
            slots[0].write(7);
        }
        assert!(unsafe { slots[0].assume_init() } == 7); // fails here
    }
}

/// expect: failed uninitialized
#[membound::proof]
fn vacant_field_of_a_triple_is_read() {
    let (mut entry, key) = ((0u32, SEVEN, 0u32), any());
    let place = &mut entry;
    *place = (key, VACANT, key);
    assert!(unsafe { entry.1.assume_init() } == 7); // fails here
}

/// expect: proved
#[membound::proof]
fn constant_pair_is_assigned_at_any_index() {
    let (mut entries, index) = ([(0u32, VACANT); 3], any::<usize>() % 3);
    entries[index] = (2, SEVEN);
    assert!(unsafe { entries[index].1.assume_init() } == 7);
}

fn vacated_pair(key: u32) -> (u32, MaybeUninit<u32>) {
    let mut entry = (0, SEVEN);
    let place = &mut entry;
    *place = (key, VACANT);
    entry
}

/// expect: failed uninitialized
#[membound::proof]
fn vacant_half_of_a_pair_is_read() {
    assert!(unsafe { vacated_pair(2).1.assume_init() } == 7); // fails here
}

/// expect: proved
#[membound::proof]
fn other_half_of_a_vacated_pair_is_read() {
    let seven = {
        assert!(vacated_pair(2).0 == 2);
        SEVEN
    };
    assert!(unsafe { seven.assume_init() } == 7);
}

/// expect: failed use-after-free
#[membound::proof]
fn vacant_constant_is_written_to_a_freed_block() {
    let slot = Box::into_raw(Box::new(SEVEN));
    drop(unsafe { Box::from_raw(slot) });
    unsafe { *slot = VACANT }; // fails here
}

fn read(slot: MaybeUninit<u32>) {
    assert!(unsafe { slot.assume_init() } == 7);
}

fn entries_beside_a_pair() -> [((u32, u32), MaybeUninit<u32>); 2] {
    let (mut entries, index, key) = ([((0, 0), SEVEN); 2], black_box(1), (any(), any()));
    entries[index] = (key, VACANT);
    entries
}

/// expect: failed uninitialized
#[membound::proof]
fn vacant_field_beside_a_pair_is_read() {
    read(entries_beside_a_pair()[1].1); // fails here
}

/// expect: proved
#[membound::proof]
fn other_entry_than_the_one_with_a_pair_is_read() {
    read(entries_beside_a_pair()[0].1);
}

static mut SLOTS: (MaybeUninit<u32>, MaybeUninit<u32>) = (SEVEN, SEVEN);

/// Its first, second and third slots are each vacated in a way that shows no address.
fn vacated_out_of_sight() -> [MaybeUninit<u32>; 4] {
    fn vacate(boxed: &mut (u8, Box<MaybeUninit<u32>>), slots: &mut [MaybeUninit<u32>]) {
        assert_eq!(slots.len(), 1);
        *boxed.1 = VACANT;
        assert_eq!(slots.len(), 1);
        unsafe { *slots.get_unchecked_mut(0) = VACANT };
        unsafe { SLOTS.1 = VACANT };
    }
    let (mut boxed, mut slots) = ((0, Box::new(SEVEN)), [SEVEN]);
    vacate(&mut boxed, &mut slots);
    unsafe { [*boxed.1, slots[0], SLOTS.1, SLOTS.0] }
}

/// expect: failed uninitialized
#[membound::proof]
fn vacated_box_is_read() {
    read(vacated_out_of_sight()[0]); // fails here
}

/// expect: failed uninitialized
#[membound::proof]
fn vacated_result_of_a_call_is_read() {
    read(vacated_out_of_sight()[1]); // fails here
}

/// expect: failed uninitialized
#[membound::proof]
fn vacated_static_is_read() {
    read(vacated_out_of_sight()[2]); // fails here
}

/// expect: proved
#[membound::proof]
fn rest_of_a_vacated_static_is_read() {
    read(vacated_out_of_sight()[3]);
}

#[rustfmt::skip]
fn vacated_after_wide_text() -> [MaybeUninit<u32>; 2] {
    let (mut first, mut second) = (SEVEN, VACANT);
    black_box("é→"); second = SEVEN; first = VACANT;
    [first, second]
}

/// expect: failed uninitialized
#[membound::proof]
fn slot_vacated_after_wide_text_is_read() {
    read(vacated_after_wide_text()[0]); // fails here
}

/// expect: proved
#[membound::proof]
fn slot_filled_after_wide_text_is_read() {
    read(vacated_after_wide_text()[1]);
}

union Word {
    low: u8,
    whole: u32,
}

fn narrowed_word() -> Word {
    let mut word = Word { whole: 7 };
    *black_box(&mut word) = Word { low: any() };
    word
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn rest_of_an_assigned_union_is_read() {
    black_box(unsafe { narrowed_word().whole }); // fails here
}

/// expect: proved
#[membound::proof]
fn member_of_an_assigned_union_is_read() {
    black_box(unsafe { narrowed_word().low });
}

/// expect: proved
#[membound::proof]
fn row_is_filled_with_a_constant() {
    let mut rows = [[VACANT; 4]; 2];
    rows[0] = [SEVEN; 4];
    read(rows[0][below(4)]);
}
