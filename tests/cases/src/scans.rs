//! Parsers, and scans that test many bytes at once.

use std::mem::MaybeUninit;

use crate::*;

const LOW_BITS: u64 = 0x0101_0101_0101_0101;
const HIGH_BITS: u64 = 0x8080_8080_8080_8080;

/// The lowest high bit that is set marks the first zero byte. Those above it may be wrong.
fn zero_marks(bytes: [u8; 8]) -> u64 {
    let word = u64::from_le_bytes(bytes);
    word.wrapping_sub(LOW_BITS) & !word & HIGH_BITS
}

/// expect: proved
#[membound::proof]
fn first_zero_in_a_word() {
    let bytes: [u8; 8] = any();
    let first = zero_marks(bytes).trailing_zeros() as usize / 8;
    assert_eq!(first, bytes.iter().position(|&byte| byte == 0).unwrap_or(8));
}

/// expect: failed assertion
#[membound::proof]
fn last_zero_in_a_word() {
    let bytes: [u8; 8] = any();
    let after = zero_marks(bytes).leading_zeros() as usize / 8;
    assert_eq!(after, bytes.iter().rev().position(|&byte| byte == 0).unwrap_or(8)); // fails here
}

/// The number of fields, each of which is a length of one to four and so many bytes.
unsafe fn count_fields(input: &[u8], checked: impl Fn(usize) -> usize) -> Option<usize> {
    let (mut at, mut count) = (0, 0);
    while at < input.len() {
        let len = match input[at] {
            b'a' => 1,
            b'b' => 2,
            b'c' => 4,
            _ => return None,
        };
        if at + checked(len) >= input.len() || unsafe { *input.as_ptr().add(at + len) } == 0 {
            return None;
        }
        (at, count) = (at + len + 1, count + 1);
    }
    Some(count)
}

/// expect: proved
/// merging-only
#[membound::proof]
fn fields_of_a_long_message() {
    let input: [u8; 60] = any();
    assert!(unsafe { count_fields(&input, |len| len) }.is_none_or(|count| count <= 30));
}

/// expect: failed out-of-bounds|pointer-arithmetic
/// merging-only
#[membound::proof]
fn longest_field_is_not_checked() {
    let input: [u8; 60] = any();
    unsafe { count_fields(&input, |len| len.min(3)) }; // fails here
}

/// Checks only that each leading byte has as many bytes after it as it announces.
fn has_the_form_of_utf8(bytes: &[u8]) -> bool {
    let mut owed = 0;
    for &byte in bytes {
        owed = match (owed, byte) {
            (0, ..0x80) => 0,
            (0, 0xC2..0xE0) => 1,
            (0, 0xE0..0xF0) => 2,
            (0, 0xF0..0xF5) => 3,
            (1.., 0x80..0xC0) => owed - 1,
            _ => return false,
        };
    }
    owed == 0
}

/// expect: proved
/// merging-only
#[membound::proof]
fn long_text_has_the_form_of_utf8() {
    let bytes: [u8; 24] = any();
    assert!(std::str::from_utf8(&bytes).is_err() || has_the_form_of_utf8(&bytes));
}

/// expect: failed assertion
/// merging-only
#[membound::proof]
fn the_form_is_not_all_of_utf8() {
    let bytes: [u8; 24] = any();
    assert_eq!(std::str::from_utf8(&bytes).is_ok(), has_the_form_of_utf8(&bytes)); // fails here
}

fn sum_of_first(bytes: &Vec<u8>, count: usize) -> u32 {
    (0..count).map(|index| u32::from(unsafe { *bytes.as_ptr().add(index) })).sum()
}

/// expect: proved
#[membound::proof]
fn length_is_within_the_capacity() {
    let bytes = any_vec::<u8, 6>();
    black_box(sum_of_first(&bytes, bytes.len()));
}

/// expect: failed out-of-bounds|uninitialized
#[membound::proof]
fn spare_capacity_may_be_none() {
    let bytes = any_vec::<u8, 6>();
    black_box(sum_of_first(&bytes, bytes.len() + 1)); // fails here
}

/// Takes 64 bytes at a time while `needed` are left.
#[cfg(target_arch = "x86_64")]
fn has_byte_in_blocks(bytes: &[u8], sought: u8, needed: usize) -> bool {
    use std::arch::x86_64::*;
    let mut at = 0;
    while bytes.len() - at >= needed {
        let found = unsafe {
            let equal = |skipped: usize| {
                let block = _mm_loadu_si128(bytes.as_ptr().add(at + skipped).cast());
                _mm_cmpeq_epi8(block, _mm_set1_epi8(sought as i8))
            };
            let halves = [_mm_or_si128(equal(0), equal(16)), _mm_or_si128(equal(32), equal(48))];
            _mm_movemask_epi8(_mm_or_si128(halves[0], halves[1]))
        };
        if found != 0 {
            return true;
        }
        at += 64;
    }
    false
}

/// expect: proved
/// merging-only
#[cfg(target_arch = "x86_64")]
#[membound::proof]
fn vector_scan_of_any_length() {
    black_box(has_byte_in_blocks(&membound::any_slice(any()), any(), 64));
}

/// expect: failed out-of-bounds
/// merging-only
#[cfg(target_arch = "x86_64")]
#[membound::proof]
fn vector_scan_takes_a_byte_too_many() {
    black_box(has_byte_in_blocks(&membound::any_slice(any()), any(), 63)); // fails here
}

/// A branch on it must not wait for a circuit of all its products.
/// expect: proved
#[membound::proof]
fn long_polynomial_of_two_bytes() {
    let [first, added] = any::<[u8; 2]>().map(u64::from);
    branch_on((0..2000).fold(first, |sum, _| sum.wrapping_mul(sum).wrapping_add(added)) == 7);
}

/// Where each word starts. The places are written long before they are read.
fn note_words(text: &[u8; 6], starts: &mut [MaybeUninit<*const u8>; 6]) -> usize {
    let mut count = 0;
    for (at, byte) in text.iter().enumerate() {
        if *byte != b' ' && (at == 0 || text[at - 1] == b' ') {
            starts[count].write(&raw const text[at]);
            count += 1;
        }
    }
    count
}

/// expect: proved
#[membound::proof]
fn noted_words_are_read_later() {
    let (text, mut starts) = (any(), [MaybeUninit::uninit(); 6]);
    let count = note_words(&text, &mut starts);
    assert!(starts[..count].iter().all(|start| unsafe { *start.assume_init() } != b' '));
}

/// expect: failed uninitialized
#[membound::proof]
fn a_word_is_taken_to_be_noted() {
    let (text, mut starts) = (any(), [MaybeUninit::uninit(); 6]);
    note_words(&text, &mut starts);
    black_box(unsafe { *starts[0].assume_init() }); // fails here
}

/// How many of the next 16 bytes are printable, by masks that are joined as wider lanes.
#[cfg(target_arch = "x86_64")]
unsafe fn printable_prefix(at: *const u8) -> usize {
    use std::arch::x86_64::*;
    unsafe {
        let block = _mm_loadu_si128(at.cast());
        let equal = |byte| _mm_cmpeq_epi8(block, _mm_set1_epi8(byte));
        let is_high = _mm_cmpeq_epi8(_mm_max_epu8(block, _mm_set1_epi8(0x20)), block);
        let is_printable = _mm_andnot_si128(equal(0x7F), _mm_or_si128(is_high, equal(9)));
        (!(_mm_movemask_epi8(is_printable) as u16)).trailing_zeros() as usize
    }
}

/// Lines without the blanks at their ends. A vector is loaded while `needed` bytes are left.
#[cfg(target_arch = "x86_64")]
fn split_lines<'a>(text: &'a [u8], lines: &mut [&'a [u8]], needed: usize) -> Option<()> {
    let mut at = 0;
    for line in lines {
        let start = at;
        while text.len() - at >= needed {
            let count = unsafe { printable_prefix(text.as_ptr().add(at)) };
            at += count;
            if count < 16 {
                break;
            }
        }
        while *text.get(at)? >= 0x20 {
            at += 1;
        }
        *line = text[start..at].trim_ascii_end();
        at += 1;
    }
    Some(())
}

/// expect: proved
/// merging-only
#[cfg(target_arch = "x86_64")]
#[membound::proof]
fn lines_are_found_by_vectors() {
    split_lines(&any::<[u8; 24]>(), &mut [&[][..]; 3], 16);
}

/// expect: failed out-of-bounds
/// merging-only
#[cfg(target_arch = "x86_64")]
#[membound::proof]
fn a_later_line_is_loaded_past_the_end() {
    split_lines(&any::<[u8; 24]>(), &mut [&[][..]; 3], 15); // fails here
}
