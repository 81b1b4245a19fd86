//! Who frees a block, and with which allocator.
use std::ffi::{c_char, c_int, c_void, CString};
use std::ptr::null_mut;

#[repr(C)]
struct Point {
    x: i32,
    y: i32,
}

#[repr(C)]
struct Slot {
    point: *mut Point,
}

extern "C" {
    fn point_new(x: i32, y: i32) -> *mut Point;
    fn point_free(point: *mut Point);
    fn consume_string(s: *mut c_char) -> usize;
    fn slot_put(slot: *mut Slot, point: *mut Point) -> c_int;
    fn check_port(port: u32, message: *mut *mut c_char) -> c_int;
    fn strdup(s: *const c_char) -> *mut c_char;
    fn free(p: *mut c_void);
}

struct OwnedPoint(*mut Point);

impl Drop for OwnedPoint {
    fn drop(&mut self) {
        unsafe { point_free(self.0) }
    }
}

/// expect: failed invalid-free
#[membound::proof]
fn box_frees_malloc_memory() {
    let (x, y) = membound::any();
    let point = unsafe { Box::from_raw(point_new(x, y)) };
    assert_eq!((point.x, point.y), (x, y));
} // fails here

/// expect: proved
#[membound::proof]
fn c_frees_malloc_memory() {
    let (x, y) = membound::any();
    let point = OwnedPoint(unsafe { point_new(x, y) });
    assert_eq!(unsafe { ((*point.0).x, (*point.0).y) }, (x, y));
}

/// expect: failed invalid-free
#[membound::proof]
fn c_frees_a_cstring() {
    let Ok(s) = CString::new(membound::any::<[u8; 2]>()) else { return };
    assert_eq!(unsafe { consume_string(s.into_raw()) }, 2); // fails here
}

/// expect: proved
#[membound::proof]
fn c_frees_its_own_copy() {
    let Ok(s) = CString::new(membound::any::<[u8; 2]>()) else { return };
    let copy = unsafe { strdup(s.as_ptr()) };
    if !copy.is_null() {
        assert_eq!(unsafe { consume_string(copy) }, 2);
    }
}

/// expect: failed double-free
#[membound::proof]
fn both_sides_free_on_error() {
    let mut slot = Slot { point: null_mut() };
    let point = OwnedPoint(unsafe { point_new(membound::any(), 0) });
    if unsafe { slot_put(&mut slot, point.0) } == 0 {
        std::mem::forget(point);
    }
    unsafe { point_free(slot.point) };
} // fails here

/// expect: proved
#[membound::proof]
fn one_side_frees_on_error() {
    let mut slot = Slot { point: null_mut() };
    for y in 0..2 {
        let point =
            std::mem::ManuallyDrop::new(OwnedPoint(unsafe { point_new(membound::any(), y) }));
        unsafe { slot_put(&mut slot, point.0) };
    }
    unsafe { point_free(slot.point) };
}

/// expect: failed leak
#[membound::proof]
fn error_message_is_not_freed() {
    let port = membound::any();
    let mut message = null_mut();
    let ok = unsafe { check_port(port, &mut message) } == 0; // fails here
    assert_eq!(ok, u16::try_from(port).is_ok());
}

/// expect: proved
#[membound::proof]
fn error_message_is_freed() {
    let port = membound::any();
    let mut message = null_mut();
    let ok = unsafe { check_port(port, &mut message) } == 0;
    unsafe { free(message.cast()) };
    assert_eq!(ok, u16::try_from(port).is_ok());
}
