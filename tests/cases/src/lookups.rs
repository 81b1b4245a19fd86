//! Functions that search a constant table for one number, whose results are worked out once.

use crate::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// expect: proved
#[membound::proof]
fn letters_are_no_spaces() {
    let letter: char = any();
    assert!(!(letter.is_alphabetic() && letter.is_whitespace()));
}

/// expect: failed assertion
#[membound::proof]
fn letters_are_taken_for_no_numbers() {
    let letter: char = any();
    assert!(!(letter.is_alphabetic() && letter.is_numeric())); // fails here
}

fn word_length(text: &str) -> usize {
    text.find(|it: char| !it.is_alphanumeric()).unwrap_or(text.len())
}

/// expect: proved
/// merging-only
#[membound::proof]
fn a_word_ends_before_a_space() {
    let text = any_string::<4>();
    assert!(!text.as_bytes()[..word_length(&text)].contains(&b' '));
}

/// expect: failed assertion
/// merging-only
#[membound::proof]
fn a_word_is_taken_for_ascii() {
    let text = any_string::<4>();
    assert!(text[..word_length(&text)].is_ascii()); // fails here
}

/// The squares of 1 to 400.
static LIMITS: [u32; 400] = {
    let (mut limits, mut at) = ([0; 400], 0);
    while at < 400 {
        limits[at] = (at as u32 + 1).pow(2);
        at += 1;
    }
    limits
};

/// Whether the root is odd. The last limit must be greater than the number.
fn has_odd_root(number: u32) -> bool {
    let mut root = 0;
    while unsafe { *LIMITS.as_ptr().add(root) } <= number {
        root += 1;
    }
    root % 2 == 1
}

/// expect: proved
#[membound::proof]
fn the_search_ends_within_the_table() {
    let number = any_where(|it: &u32| (399 * 399..400 * 400).contains(it));
    assert!(has_odd_root(number));
}

/// expect: failed out-of-bounds
/// merging-only
#[membound::proof]
fn the_search_runs_past_the_table() {
    black_box(has_odd_root(any_where(|it: &u32| *it <= 400 * 400))); // fails here
}

static IS_STRICT: AtomicBool = AtomicBool::new(false);

fn is_early_square(number: u32) -> bool {
    LIMITS[..6].iter().any(|&it| it == number) && !IS_STRICT.load(Relaxed)
}

/// expect: proved
#[membound::proof]
fn a_setting_changes_the_result() {
    IS_STRICT.store(true, Relaxed);
    assert!(!is_early_square(any()));
}

/// expect: failed assertion
#[membound::proof]
fn a_setting_is_forgotten() {
    IS_STRICT.store(true, Relaxed);
    let number = any();
    assert!(is_early_square(number) || number != 4); // fails here
}

static mut MISSES: u32 = 0;

fn count_miss() {
    unsafe { MISSES += 1 }
}

fn is_counted_square(number: u32) -> bool {
    let is_square = LIMITS[..6].iter().any(|&it| it == number);
    if !is_square {
        count_miss();
    }
    is_square
}

/// expect: failed assertion
#[membound::proof]
fn a_search_has_an_effect() {
    black_box(is_counted_square(any()));
    assert!(unsafe { MISSES } == 0); // fails here
}

/// expect: proved
#[membound::proof]
fn the_effect_follows_the_result() {
    let is_square = is_counted_square(any());
    assert!(unsafe { MISSES } == u32::from(!is_square));
}

fn is_listed(number: u32) -> bool {
    LIMITS[..6].iter().any(|&it| it - first() == number)
}

fn first() -> u32 {
    0
}

fn one() -> u32 {
    1
}

/// expect: failed assertion
#[membound::proof]
#[membound::stub(first, one)]
fn a_stub_applies_within_a_search() {
    let number = any();
    assert!(!is_listed(number) || number != 24); // fails here
}

/// expect: proved
#[membound::proof]
fn without_the_stub() {
    let number = any();
    assert!(!is_listed(number) || number != 24);
}

/// One number has no result in any table.
fn is_square_or_lucky(number: u32) -> bool {
    if number == 0x1234_5677 { any() } else { LIMITS[..6].iter().any(|&it| it == number) }
}

/// expect: failed assertion
#[membound::proof]
fn a_rare_argument_draws_an_input() {
    let number = any::<u32>().wrapping_mul(0x0101_0301);
    assert!(!is_square_or_lucky(number) || number <= 36); // fails here
}

/// expect: proved
#[membound::proof]
fn no_argument_draws_an_input() {
    let number = any::<u32>().wrapping_mul(0x0101_0302);
    assert!(!is_square_or_lucky(number) || number <= 36);
}

/// expect: proved
/// merging-only
#[membound::proof]
fn trimmed_text_starts_with_no_space() {
    assert!(!any_string::<8>().trim().starts_with(' '));
}

/// expect: failed assertion
/// merging-only
#[membound::proof]
fn only_ascii_spaces_are_taken_to_be_trimmed() {
    let text = any_string::<4>();
    assert!(text.trim().len() == text.trim_ascii().len() || text.contains('\x0b')); // fails here
}
