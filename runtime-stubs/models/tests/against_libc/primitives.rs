//! The engine's primitives, as far as a program without faults needs them.

use std::cell::Cell;

thread_local! {
    /// What the next variadic model reads.
    pub static VARIADIC: Cell<*const u64> = const { Cell::new(std::ptr::null()) };
}

macro_rules! primitives {
    ($(fn $name:ident($($parameter:tt: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: $type),*) $(-> $result)? $body
    )*};
}

primitives! {
    fn membound_allocate(size: usize, align: usize, _: u32) -> *mut u8 {
        unsafe { libc::memalign(align, size).cast() }
    }
    fn membound_allocate_zeroed(size: usize, align: usize, from: u32) -> *mut u8 {
        unsafe { libc::memset(membound_allocate(size, align, from).cast(), 0, size).cast() }
    }
    fn membound_reallocate(block: *mut u8, _: usize, _: usize, _: u32, size: usize) -> *mut u8 {
        unsafe { libc::realloc(block.cast(), size).cast() }
    }
    fn membound_free(block: *mut u8, _: usize, _: usize, _: u32) {
        unsafe { libc::free(block.cast()) }
    }
    fn membound_overlap(first: usize, second: usize, len: usize) -> bool {
        membound_ranges_overlap(first, len, second, len)
    }
    fn membound_ranges_overlap(a: usize, a_len: usize, b: usize, b_len: usize) -> bool {
        a.max(b) < (a + a_len).min(b + b_len)
    }
    fn membound_allocate_surely(size: usize, align: usize, from: u32) -> *mut u8 {
        membound_allocate(size, align, from)
    }
    fn membound_unspecified(_: usize) -> usize { 0 }
    fn membound_any_with_sign(order: i32) -> i32 { order }
    fn membound_known_length(_: usize) -> usize { usize::MAX }
    fn membound_error_text(code: i32) -> *const u8 {
        if (0..=133).contains(&code) { unsafe { libc::strdup(libc::strerror(code)).cast() } } else { std::ptr::null() }
    }
    fn membound_side_effect() {}
    fn membound_thread_local(global: *mut u8) -> *mut u8 { global }
    fn membound_thread_number() -> u32 { 0 }
    fn membound_has_threads() -> bool { false }
    fn membound_tried_in_vain() { panic!("a model waits, with no other thread") }
    fn membound_require_variadic(_: usize, _: u32, _: u32) {}
    fn membound_check_terminator(_: usize) -> bool { false }
    fn membound_points_to_itself(word: *const usize) -> bool { unsafe { *word == word as usize } }
    fn membound_require_initialized(_: usize, _: usize) {}
    fn membound_variadic_arguments() -> *const u64 { VARIADIC.get() }
    fn membound_is_proper_part_of_mapping(_: usize, _: usize) -> bool { false }
    fn membound_require_readable(_: usize, _: usize) {}
    fn membound_note_assumption(_: usize, _: usize) {}
    fn membound_nondet_u16(_: u32) -> u16 { panic!("a model draws an input") }
    fn membound_fail(_: usize, _: usize) {}
    fn membound_message(text: *const u8, len: usize) {
        eprint!("{}", unsafe { std::slice::from_raw_parts(text, len) }.escape_ascii());
    }
    fn membound_stop() { panic!("a model finds a fault in a correct call") }
    fn membound_unsupported(text: *const u8, len: usize) {
        membound_message(text, len);
        panic!("a model gives up")
    }
}
