//! The ways in which a checker of this design could come to a false `proved`, in the order of
//! docs/findings.md.

use crate::*;
use std::mem::MaybeUninit;
use std::ptr;

extern "C" {
    fn defined_nowhere();
}

/// expect: inconclusive unsupported
#[membound::proof]
fn one_run_in_billions_is_unsupported() {
    if any::<u32>().wrapping_mul(0x9e37_79b9) == 12345 {
        unsafe { defined_nowhere() };
    }
}

/// expect: proved
#[membound::proof]
fn no_run_is_unsupported() {
    if any::<u32>().wrapping_mul(0x9e37_79b8) == 12345 {
        unsafe { defined_nowhere() };
    }
}

/// expect: failed out-of-bounds
#[membound::proof]
fn assumed_after_the_access() {
    let (bytes, index) = ([1u8; 4], any::<usize>());
    black_box(unsafe { *bytes.as_ptr().wrapping_add(index) }); // fails here
    assume(index < 4);
}

/// expect: proved
#[membound::proof]
fn assumed_before_the_access() {
    let (bytes, index) = ([1u8; 4], any::<usize>());
    assume(index < 4);
    black_box(unsafe { *bytes.as_ptr().wrapping_add(index) });
}

/// expect: failed assertion
#[membound::proof]
fn failure_before_a_contradiction() {
    assert!(any::<u64>() != 1 << 40); // fails here
    assume(false);
}

fn is_small(x: u32) -> bool {
    x / 4 < 2
}

/// expect: failed assertion
#[membound::proof]
fn fact_from_one_side_of_a_join() {
    let x: u32 = any();
    if any() {
        assume(x < 8);
        assert!(is_small(x));
    }
    assert!(is_small(x)); // fails here
}

/// expect: proved
#[membound::proof]
fn fact_from_both_sides_of_a_join() {
    let x: u32 = any();
    if any() {
        assume(x < 8);
    } else {
        assume(x == 3);
    }
    assert!(is_small(x));
}

/// expect: failed assertion (by reasoning)
#[membound::proof]
fn bytes_taken_to_be_aligned() {
    let block = Box::new([0u8; 64]);
    assert!(block.as_ptr() as usize % 2 == 0); // fails here
}

/// expect: failed assertion (by reasoning)
#[membound::proof]
fn end_of_one_block_taken_for_no_other() {
    let (a, b) = (Box::new([0u8; 8]), Box::new([0u8; 8]));
    assert!(a.as_ptr_range().end != b.as_ptr()); // fails here
}

fn freed_byte() -> *const u8 {
    let block = Box::new(1);
    &raw const *block
}

/// expect: failed assertion (by reasoning)
#[membound::proof]
fn freed_address_taken_for_unique() {
    let old = freed_byte();
    let new = Box::new(2);
    assert!(old != &raw const *new); // fails here
}

/// expect: proved
#[membound::proof]
fn live_blocks_have_their_own_addresses() {
    let (a, b) = (Box::new(1u32), Box::new(2u32));
    assert!(&raw const *a as usize != &raw const *b as usize);
}

fn fill_range(offset: usize, len: usize) {
    let mut buffer = [0u8; 16];
    unsafe { buffer.as_mut_ptr().wrapping_add(offset).write_bytes(1, len) };
}

/// expect: failed out-of-bounds|precondition
#[membound::proof]
fn end_of_range_wraps() {
    let (offset, len) = (upto(16), any::<usize>());
    assume(offset.wrapping_add(len) <= 16);
    fill_range(offset, len); // fails here
}

/// expect: proved
#[membound::proof]
fn end_of_range_checked() {
    let (offset, len) = (upto(16), any::<usize>());
    assume(offset.checked_add(len).is_some_and(|end| end <= 16));
    fill_range(offset, len);
}

/// expect: failed precondition
#[membound::proof]
fn size_of_fill_wraps() {
    let (mut words, count) = ([1u32; 4], any::<usize>());
    assume(count.wrapping_mul(4) <= 16);
    unsafe { words.as_mut_ptr().write_bytes(0, count) }; // fails here
}

/// expect: failed precondition|arithmetic (rustc 1.99 marks the multiplication itself)
#[membound::proof]
fn size_of_move_wraps() {
    let (mut words, count) = ([1u32; 4], any::<usize>());
    assume(count.wrapping_mul(4) <= 12);
    let start = words.as_mut_ptr();
    unsafe { ptr::copy(start, start.add(1), count) }; // fails here
}

/// expect: proved
#[membound::proof]
fn sizes_of_fill_and_move_fit() {
    let (mut words, count) = ([1u32; 4], upto(3));
    let start = words.as_mut_ptr();
    unsafe {
        ptr::copy(start, start.add(1), count);
        start.write_bytes(0, count);
    }
    assert!(words[3] == 1);
}

/// expect: failed uninitialized
#[membound::proof]
fn written_on_one_side() {
    let mut slot = MaybeUninit::<u32>::uninit();
    if any() {
        slot.write(7);
    }
    assert!(unsafe { slot.assume_init() } == 7); // fails here
}

/// expect: failed use-after-free
#[membound::proof]
fn freed_on_one_side() {
    let block = Box::into_raw(Box::new(7u32));
    let early: bool = any();
    if early {
        drop(unsafe { Box::from_raw(block) });
    }
    black_box(unsafe { *block }); // fails here
    if !early {
        drop(unsafe { Box::from_raw(block) });
    }
}

/// expect: failed leak
#[membound::proof]
fn made_on_one_side() {
    if any() {
        Box::leak(Box::new(7u32)); // fails here
    }
}

/// expect: proved
#[membound::proof]
fn made_written_and_freed_on_one_side() {
    let (wanted, mut slot) = (any::<bool>(), MaybeUninit::uninit());
    if wanted {
        slot.write(Box::new(7u32));
    }
    black_box(0);
    if wanted {
        assert!(*unsafe { slot.assume_init() } == 7);
    }
}

/// expect: proved
#[membound::proof]
fn long_copy_keeps_what_the_source_had() {
    let len = between(1, 1 << 30);
    let mut source = membound::any_slice::<u8>(len);
    let copy = source.clone();
    let at = below(len);
    source[at] = !source[at];
    assert!(copy[at] != source[at]);
}

/// expect: failed assertion
#[membound::proof]
fn long_copy_taken_to_follow_its_source() {
    let len = between(1, 1 << 30);
    let mut source = membound::any_slice::<u8>(len);
    let copy = source.clone();
    let at = below(len);
    source[at] = 0;
    assert!(copy[at] == 0); // fails here
}

/// expect: failed use-after-free
#[membound::proof]
fn shrunk_block_through_its_old_pointer() {
    let old = allocate(bytes(8));
    unsafe {
        let new = std::alloc::realloc(old, bytes(8), between(1, 8));
        *old = 1; // fails here
        black_box(new);
    }
}

/// expect: failed assertion
#[membound::proof]
fn one_call_draws_anew_each_time() {
    let draws: [u8; 2] = std::array::from_fn(|_| any());
    assert!(draws[0] == draws[1]); // fails here
}

/// expect: proved
#[membound::proof]
fn arbitrary_byte_read_twice() {
    let bytes = membound::any_slice::<u8>(between(1, 1 << 40));
    let (i, j) = (below(bytes.len()), below(bytes.len()));
    assume(i ^ j == 0);
    assert!(bytes[i] == bytes[j]);
}

/// expect: failed panic
#[membound::proof]
fn quotient_of_any_two() {
    let (a, b): (i64, i64) = any();
    assume(b != 0);
    black_box(a / b); // fails here
}

/// expect: failed arithmetic
#[membound::proof]
fn unchecked_shift_by_the_width() {
    black_box(unsafe { 1u32.unchecked_shl(upto(32) as u32) }); // fails here
}

/// expect: proved
#[membound::proof]
fn wrapping_shift_by_the_width() {
    let by = any_where(|by: &u32| by % 32 == 0);
    assert!(5u32.wrapping_shl(by) == 5);
}

/// expect: proved
#[membound::proof]
fn single_precision_is_rounded_once() {
    assert!(black_box(16_777_216f32) + 1.0 + 1.0 == 16_777_216.0);
    assert!(black_box((1u64 << 60) + (1 << 36) + 1) as f32 == ((1u64 << 60) + (1 << 37)) as f32);
}

/// expect: failed use-after-free
#[membound::proof]
fn freed_text_printed() {
    let text: *const str = String::from("gone").as_str();
    eprintln!("{}", unsafe { &*text }); // fails here
}

struct Dangling(*const u8);

impl std::fmt::Display for Dangling {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(if unsafe { *self.0 } == 0 { "zero" } else { "more" })
    }
}

/// expect: failed use-after-free
#[membound::proof]
#[membound::should_panic]
fn freed_byte_in_a_panic_message() {
    let dangling = Dangling(freed_byte());
    panic!("{dangling}"); // fails here
}

/// expect: failed null-dereference
#[membound::proof]
#[membound::should_panic]
fn null_check_is_no_panic() {
    black_box(unsafe { *black_box(ptr::null::<u8>()) }); // fails here
}

/// expect: failed precondition
#[membound::proof]
fn precondition_check_is_not_caught() {
    panics(|| { // fails here
        black_box(unsafe { [1u8; 2].get_unchecked(black_box(2)) });
    });
}

/// expect: failed invalid-value
#[membound::proof]
#[membound::may_panic]
fn enum_check_is_no_panic() {
    black_box(unsafe { std::mem::transmute::<i8, std::cmp::Ordering>(any()) }); // fails here
}
