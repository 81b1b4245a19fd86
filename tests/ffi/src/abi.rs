//! Declarations that agree with C's definitions, and ones that do not.
#![allow(clashing_extern_declarations)]
use std::ffi::c_int;

#[repr(C)]
#[derive(Default)]
struct Options {
    level: u32,
    window: u16,
    strategy: u8,
    flags: u32,
}

#[repr(C)]
struct Sample {
    value: f64,
    channel: i32,
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Span {
    low: i64,
    high: i64,
    count: i64,
    flags: i64,
}

extern "C" {
    fn options_init(options: *mut Options, level: u32);
    fn larger(a: u64, b: u64) -> u64;
    fn sample_on_channel(sample: Sample, channel: i32) -> Sample;
    fn span_of(value: i64) -> Span;
    fn span_widen(span: Span, value: i64) -> Span;
    fn sum_ints(count: c_int, ...) -> i64;
}

/// expect: failed out-of-bounds
#[membound::proof]
fn struct_lacks_the_last_field() {
    #[repr(C)]
    #[derive(Default)]
    struct OldOptions {
        level: u32,
        window: u16,
        strategy: u8,
    }
    let mut options = OldOptions::default();
    unsafe { options_init((&raw mut options).cast(), membound::any()) }; // fails here
    assert_eq!(options.window, 15);
}

/// expect: proved
#[membound::proof]
fn struct_layouts_agree() {
    let level = membound::any();
    let mut options = Options::default();
    unsafe { options_init(&mut options, level) };
    assert_eq!((options.level, options.window, options.strategy), (level, 15, 0));
    assert_eq!(options.flags == 1, level > 6);
}

/// expect: failed invalid-call
#[membound::proof]
fn declared_with_narrow_integers() {
    extern "C" {
        fn larger(a: u32, b: u32) -> u32;
    }
    unsafe { larger(membound::any(), membound::any()) }; // fails here
}

/// expect: proved
#[membound::proof]
fn declared_with_the_right_integers() {
    let (a, b) = membound::any();
    assert_eq!(unsafe { larger(a, b) }, a.max(b));
}

/// expect: failed out-of-bounds|invalid-call
#[membound::proof]
fn returned_struct_is_too_small() {
    #[repr(C)]
    struct ShortSpan {
        low: i64,
        high: i64,
        count: i64,
    }
    extern "C" {
        fn span_of(value: i64) -> ShortSpan;
    }
    let span = unsafe { span_of(membound::any()) }; // fails here
    assert_eq!(std::hint::black_box(&span).count, 1);
}

/// expect: proved
#[membound::proof]
fn structs_by_value() {
    let (a, b): (i64, i64) = membound::any();
    let first = unsafe { span_of(a) };
    let both = unsafe { span_widen(first, b) };
    assert_eq!((both.low, both.high, both.count, both.flags), (a.min(b), a.max(b), 2, 0));
    // C changed its own copy only.
    assert_eq!((first.low, first.high, first.count), (a, a, 1));

    let value = f64::from_bits(a as u64);
    let sample = unsafe { sample_on_channel(Sample { value, channel: 0 }, b as i32) };
    assert_eq!((sample.value.to_bits(), sample.channel), (a as u64, b as i32));
}

/// expect: failed invalid-call|out-of-bounds|uninitialized
#[membound::proof]
fn too_few_variadic_arguments() {
    let (a, b): (c_int, c_int) = membound::any();
    let count = membound::any_where(|n: &u8| *n <= 3);
    let sum = unsafe { sum_ints(count.into(), a, b) }; // fails here
    assert!(sum < 1 << 40);
}

/// expect: proved
#[membound::proof]
fn variadic_arguments_in_registers_and_on_the_stack() {
    let (a, b): (c_int, c_int) = membound::any();
    assert_eq!(unsafe { sum_ints(2, a, b) }, i64::from(a) + i64::from(b));
    assert_eq!(unsafe { sum_ints(7, 1, 2, 3, 4, 5, 6, a) }, 21 + i64::from(a));
}
