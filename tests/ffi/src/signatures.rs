//! Scalars of the wrong width, structs in registers, statics, and C that calls Rust by name.
#![allow(clashing_extern_declarations)]
use std::ffi::c_int;

#[repr(C)]
struct Slice(*const u8, usize);
#[repr(C)]
struct Tagged(u64, u8);
#[repr(C)]
struct Point(f32, f32, f32);
#[repr(C)]
struct Colour(u8, u8, u8);

extern "C" {
    fn last_byte(bytes: *const u8, len: c_int) -> u8;
    fn slice_tail(slice: Slice) -> Slice;
    fn tagged_swap(tagged: Tagged) -> Tagged;
    fn point_rotate(point: Point) -> Point;
    fn colour_rotate(colour: Colour) -> Colour;
    /// C has `unsigned char`.
    fn is_letter(byte: i8) -> c_int;
    /// C has `signed char`.
    fn after_point(point: Point, shift: u8) -> c_int;
    fn was_constructed() -> c_int;
    fn double_limit() -> u32;
    fn halve_limit() -> u32;
    static counters: [u32; 2];
}

#[no_mangle]
static RUST_LIMIT: u32 = 8;

#[no_mangle]
extern "C" fn rust_double(value: u16) -> u32 {
    2 * u32::from(value)
}

/// C declares it with `uint32_t`.
#[no_mangle]
extern "C" fn rust_halve(value: u64) -> u32 {
    (value / 2) as u32
}

/// expect: failed invalid-call
#[membound::proof]
fn int_after_a_pointer_declared_as_usize() {
    extern "C" {
        fn last_byte(bytes: *const u8, len: usize) -> u8;
    }
    unsafe { last_byte([1, 2].as_ptr(), 2) }; // fails here
}

/// expect: failed invalid-call
#[membound::proof]
fn fixed_parameters_declared_as_variadic() {
    extern "C" {
        fn last_byte(bytes: *const u8, ...) -> u8;
    }
    unsafe { last_byte([1u8, 2].as_ptr(), 2) }; // fails here
}

/// expect: proved
#[membound::proof]
fn int_after_a_pointer() {
    assert_eq!(unsafe { last_byte([1, 2].as_ptr(), 2) }, 2);
}

/// expect: proved
#[membound::proof]
fn structs_in_registers() {
    let (a, b, c): (u8, u8, u8) = membound::any();
    let bytes = [a, b];
    unsafe {
        let Slice(start, len) = slice_tail(Slice(bytes.as_ptr(), 2));
        assert_eq!((*start, len), (b, 1));
        let Tagged(value, tag) = tagged_swap(Tagged(a.into(), b));
        assert_eq!((value, tag), (b.into(), a));
        let Point(x, y, z) = point_rotate(Point(1.0, 2.0, 3.0));
        assert_eq!((x, y, z), (2.0, 3.0, 1.0));
        let Colour(red, green, blue) = colour_rotate(Colour(a, b, c));
        assert_eq!((red, green, blue), (b, c, a));
    }
}

/// expect: proved
#[membound::proof]
fn statics_and_calls_in_both_directions() {
    assert_eq!(unsafe { (counters[1], was_constructed(), double_limit()) }, (6, 1, 16));
}

/// expect: failed out-of-bounds|pointer-arithmetic
#[membound::proof]
fn static_declared_too_long() {
    extern "C" {
        static counters: [u32; 3];
    }
    std::hint::black_box(unsafe { counters[usize::from(membound::any::<u8>() % 3)] }); // fails here
}

/// expect: failed invalid-call
#[membound::proof]
fn c_declares_a_rust_function_wrongly() {
    unsafe { halve_limit() }; // fails here
}

/// expect: failed invalid-call
#[membound::proof]
fn negative_byte_for_an_unsigned_parameter() {
    unsafe { is_letter(membound::any()) }; // fails here
}

/// expect: failed invalid-call
#[membound::proof]
fn large_byte_after_a_struct_in_registers() {
    unsafe { after_point(Point(0.0, 0.0, 0.0), 200) }; // fails here
}

/// expect: proved
#[membound::proof]
fn ascii_is_passed_alike_with_either_sign() {
    unsafe { after_point(Point(0.0, 0.0, 0.0), 100) };
    unsafe { is_letter(membound::any::<i8>() & 0x7F) };
}

extern "win64" fn same_on_windows(number: u32) -> u32 {
    number
}

/// expect: failed invalid-call
#[membound::proof]
fn direct_call_with_another_convention() {
    let function: extern "C" fn(u32) -> u32 =
        unsafe { std::mem::transmute(same_on_windows as extern "win64" fn(u32) -> u32) };
    function(1); // fails here
}

/// expect: proved
#[membound::proof]
fn direct_call_with_its_own_convention() {
    assert!(same_on_windows(1) == 1);
}
