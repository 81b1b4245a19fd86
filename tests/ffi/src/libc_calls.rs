//! realloc, qsort, snprintf and errno.
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::io;

#[repr(C)]
struct Bytes {
    data: *mut u8,
    len: usize,
    capacity: usize,
}

type Compare = unsafe extern "C" fn(*const c_void, *const c_void) -> c_int;

extern "C" {
    fn bytes_push(bytes: *mut Bytes, value: u8);
    fn set_level(level: c_int) -> c_int;
    fn free(p: *mut c_void);
    fn qsort(base: *mut c_void, count: usize, size: usize, compare: Compare);
    fn snprintf(out: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
}

const EINVAL: i32 = 22;
const ERANGE: i32 = 34;

impl Bytes {
    fn of(first: u8) -> Bytes {
        let mut bytes = Bytes { data: std::ptr::null_mut(), len: 0, capacity: 0 };
        bytes.extend(&[first]);
        bytes
    }

    fn extend(&mut self, values: &[u8]) {
        for &value in values {
            unsafe { bytes_push(self, value) }
        }
    }
}

impl Drop for Bytes {
    fn drop(&mut self) {
        unsafe { free(self.data.cast()) }
    }
}

unsafe extern "C" fn by_value(a: *const c_void, b: *const c_void) -> c_int {
    c_int::from(*a.cast::<u16>()) - c_int::from(*b.cast::<u16>())
}

/// expect: failed use-after-free
#[membound::proof]
fn pointer_taken_before_realloc() {
    let mut bytes = Bytes::of(7);
    let first = bytes.data;
    bytes.extend(&membound::any_vec::<u8, 4>());
    assert_eq!(unsafe { first.read() }, 7); // fails here
}

/// expect: proved
#[membound::proof]
fn pointer_taken_after_realloc() {
    let mut bytes = Bytes::of(7);
    bytes.extend(&membound::any_vec::<u8, 4>());
    assert_eq!(unsafe { bytes.data.read() }, 7);
}

/// expect: failed out-of-bounds|pointer-arithmetic
#[membound::proof]
fn qsort_given_bytes_for_count() {
    let mut items: [u16; 3] = membound::any();
    unsafe { qsort(items.as_mut_ptr().cast(), size_of_val(&items), 2, by_value) }; // fails here
    assert!(items.is_sorted());
}

/// expect: proved
#[membound::proof]
fn qsort_sorts() {
    let before: [u16; 3] = membound::any();
    let mut items = before;
    unsafe { qsort(items.as_mut_ptr().cast(), items.len(), 2, by_value) };
    assert!(items.is_sorted());
    assert!(before.iter().all(|x| items.contains(x)));
}

/// expect: failed out-of-bounds
#[membound::proof]
fn snprintf_result_taken_as_written() {
    let mut text = [0u8; 5];
    let value = c_uint::from(membound::any::<u16>());
    unsafe {
        let n = snprintf(text.as_mut_ptr().cast(), text.len(), c"%u".as_ptr(), value);
        text.as_mut_ptr().add(n as usize).write(b'\n'); // fails here
    }
}

/// expect: proved
#[membound::proof]
fn snprintf_truncates() {
    let mut text = [0xffu8; 5];
    let value = c_uint::from(membound::any::<u16>());
    let n =
        unsafe { snprintf(text.as_mut_ptr().cast(), text.len(), c"%u".as_ptr(), value) } as usize;
    assert_eq!(n == 5, value >= 10_000);
    let end = n.min(text.len() - 1);
    assert_eq!(text[end], 0);
    assert!(text[..end].iter().all(u8::is_ascii_digit));
}

/// expect: failed assertion
#[membound::proof]
fn errno_read_after_success() {
    let level: c_int = membound::any();
    unsafe {
        set_level(10);
        set_level(level);
    }
    let too_big = io::Error::last_os_error().raw_os_error() == Some(ERANGE);
    assert_eq!(too_big, level > 9); // fails here
}

/// expect: proved
#[membound::proof]
fn errno_read_after_failure() {
    let level: c_int = membound::any();
    if unsafe { set_level(level) } != 0 {
        let code = io::Error::last_os_error().raw_os_error();
        assert_eq!(code, Some(if level < 0 { EINVAL } else { ERANGE }));
    }
}
