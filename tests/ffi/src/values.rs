//! Values from C that Rust's types do not allow.
#![allow(clashing_extern_declarations)]
use std::ffi::c_int;
use std::mem::MaybeUninit;

#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Digit,
    Letter,
    Other,
}

#[repr(C)]
struct Number {
    value: u32,
    base: u32,
    width: u32,
}

extern "C" {
    fn parse_digit(c: u8, out: *mut Number) -> c_int;
    fn is_writable(mode: u32) -> u8;
    fn classify(c: u8) -> c_int;
}

/// expect: failed uninitialized
#[membound::proof]
fn out_parameter_read_after_failure() {
    let mut out = MaybeUninit::uninit();
    unsafe { parse_digit(membound::any(), out.as_mut_ptr()) };
    let value = unsafe { (*out.as_ptr()).value }; // fails here
    if value == 7 {
        std::hint::black_box(value);
    }
}

/// expect: proved
#[membound::proof]
fn out_parameter_read_after_success() {
    let mut out = MaybeUninit::uninit();
    if unsafe { parse_digit(membound::any(), out.as_mut_ptr()) } == 0 {
        let number = unsafe { out.assume_init() };
        assert!(number.value < number.base && number.width == 1);
    }
}

/// expect: failed invalid-value|invalid-call
#[membound::proof]
fn truthy_byte_declared_as_bool() {
    extern "C" {
        fn is_writable(mode: u32) -> bool;
    }
    std::hint::black_box(unsafe { is_writable(membound::any()) }); // fails here
}

/// expect: proved
#[membound::proof]
fn truthy_byte_compared_with_zero() {
    let mode: u32 = membound::any();
    assert_eq!(unsafe { is_writable(mode) } != 0, mode % 4 != 0);
}

/// expect: failed invalid-value
#[membound::proof]
fn enum_lacks_a_variant() {
    extern "C" {
        fn classify(c: u8) -> Class;
    }
    std::hint::black_box(unsafe { classify(membound::any()) }); // fails here
}

/// expect: proved
#[membound::proof]
fn enum_is_converted() {
    let c: u8 = membound::any();
    let class = match unsafe { classify(c) } {
        0 => Class::Digit,
        1 => Class::Letter,
        _ => Class::Other,
    };
    assert_eq!(class == Class::Digit, c.is_ascii_digit());
    assert_eq!(class == Class::Letter, c.is_ascii_lowercase());
}

#[repr(C)]
struct Record {
    keys: [u64; 3],
    is_open: bool,
}

extern "C" {
    fn open_record(mode: u8) -> Record;
}

/// expect: failed invalid-value
#[membound::proof]
fn large_result_with_a_truthy_byte() {
    let _record = unsafe { open_record(2) }; // fails here
}

/// expect: proved
#[membound::proof]
fn large_result_with_a_bool() {
    assert!(unsafe { open_record(1) }.is_open);
}

extern "C" {
    static generation: c_int;
    static mut revision: c_int;
    static edition: std::cell::Cell<c_int>;
    fn next_generation();
    fn next_revision();
}

/// expect: failed read-only-write
#[membound::proof]
fn immutable_static_changed_by_c() {
    unsafe { next_generation() }; // fails here
}

/// expect: proved
#[membound::proof]
fn mutable_statics_changed_by_c() {
    unsafe {
        next_revision();
        assert!(generation == 1 && revision == 1 && edition.get() == 1);
    }
}

#[repr(C)]
struct Settings([c_int; 2]);

#[repr(C)]
struct Limits(c_int, c_int);

#[repr(C)]
struct Tallies(c_int, std::sync::atomic::AtomicI32);

#[repr(C)]
struct Count(std::cell::Cell<c_int>);

#[repr(C)]
struct Gauges(c_int, Count);

extern "C" {
    static settings: Settings;
    static limits: Limits;
    static tallies: Tallies;
    static gauges: Gauges;
    fn change_settings();
    fn change_limits();
    fn change_cells();
}

/// expect: failed read-only-write
#[membound::proof]
fn immutable_struct_changed_by_c() {
    let seen = unsafe { &raw const settings };
    unsafe { change_settings() }; // fails here
    assert!(unsafe { (*seen).0[0] } == 1);
}

/// expect: inconclusive unsupported
#[membound::proof]
fn struct_without_debug_info_changed_by_c() {
    unsafe { change_limits() };
    assert!(unsafe { limits.0 } == 1);
}

/// expect: proved
#[membound::proof]
fn cells_in_structs_changed_by_c() {
    let seen = unsafe { &gauges };
    unsafe { change_cells() };
    assert!(unsafe { tallies.1.load(std::sync::atomic::Ordering::Relaxed) } == seen.1.0.get());
}

#[repr(C)]
struct AtomicMass(c_int, c_int);

#[repr(C)]
struct Watches(*const std::sync::atomic::AtomicI32, c_int);

extern "C" {
    static masses: AtomicMass;
    static watches: Watches;
    fn change_masses();
    fn change_watches();
}

/// expect: failed read-only-write
#[membound::proof]
fn struct_named_like_an_atomic_changed_by_c() {
    let seen = unsafe { &raw const masses };
    unsafe { change_masses() }; // fails here
    assert!(unsafe { (*seen).0 } == 1);
}

/// expect: failed read-only-write
#[membound::proof]
fn struct_that_points_to_an_atomic_changed_by_c() {
    let _seen = unsafe { &raw const watches };
    unsafe { change_watches() }; // fails here
    assert!(unsafe { watches.0.is_null() });
}

#[repr(C)]
struct Event(bool, c_int);

#[repr(C)]
struct History(bool, [std::ffi::c_long; 3]);

#[repr(C)]
enum Parity {
    Odd = 1,
    Even = 4,
}

extern "C" {
    fn send_event(handle: extern "C" fn(Option<&u8>, Event), flag: u8);
    fn send_record(handle: extern "C-unwind" fn(History), flag: u8);
    fn send_number(handle: extern "C" fn(char), number: u32);
    fn same_number(number: u32) -> Parity;
    static mut depth: c_int;
}

extern "C" fn ignore_event(_context: Option<&u8>, _event: Event) {}
extern "C-unwind" fn ignore_record(_: History) {}
extern "C" fn ignore_letter(_letter: char) {}

/// expect: failed invalid-value
#[membound::proof]
fn invalid_field_is_passed_by_c() {
    unsafe { send_event(ignore_event, 2) }; // fails here
}

/// expect: failed invalid-value
#[membound::proof]
fn invalid_field_is_passed_in_memory() {
    unsafe { send_record(ignore_record, 2) }; // fails here
}

/// expect: failed invalid-value
#[membound::proof]
fn surrogate_is_passed_by_c() {
    unsafe { send_number(ignore_letter, 0xd800) }; // fails here
}

/// expect: failed invalid-value
#[membound::proof]
fn temporary_from_c_is_in_a_gap() {
    let _number = unsafe { same_number(2) } as u32; // fails here
}

/// expect: proved
#[membound::proof]
fn valid_values_come_from_c() {
    unsafe { send_event(ignore_event, 1) };
    unsafe { send_record(ignore_record, 1) };
    unsafe { send_number(ignore_letter, 0xd7ff) };
    let _parity = unsafe { same_number(4) };
}

/// expect: inconclusive unsupported
#[membound::proof]
fn thread_local_of_c_is_declared_as_a_static() {
    unsafe { depth = 1 };
}
