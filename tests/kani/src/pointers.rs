use std::ptr::slice_from_raw_parts;

use kani::mem::*;
use kani::{AllocationStatus, PointerGenerator};

#[repr(C)]
struct Tailed<T: ?Sized>(u32, u8, T);

/// expect: proved
#[kani::proof]
fn sizes_of_wide_pointers() {
    let len: usize = kani::any();
    let words = slice_from_raw_parts(std::ptr::null::<u16>(), len);
    let fits = |size: u128| isize::try_from(size).ok().map(|size| size as usize);
    assert_eq!(checked_size_of_raw(words), fits(len as u128 * 2));
    let tailed = words as *const Tailed<[u16]>;
    assert_eq!(checked_size_of_raw(tailed), fits((len as u128 * 2 + 9) & !3));
    assert_eq!(checked_align_of_raw(tailed), Some(4));
    assert_eq!(checked_size_of_raw(&1u64 as &dyn Send), Some(8));
}

/// expect: proved
#[kani::proof]
fn questions() {
    let mut words = [0u16; 4];
    let (start, len) = (words.as_mut_ptr(), kani::any());
    assert_eq!(can_dereference(slice_from_raw_parts(start, len)), len <= 4);
    let odd = start.wrapping_byte_add(1);
    assert!(can_write(start) && !can_write(odd) && can_write_unaligned(odd));
    assert!(!can_dereference(odd) && can_read_unaligned(odd) && is_inbounds(odd));
    assert!(same_allocation(start, odd) && !same_allocation(start, &1));
    assert!(!can_write_unaligned("constant"));
}

/// expect: proved
#[kani::proof]
fn generated_pointers_have_their_status() {
    let mut generator = kani::pointer_generator::<u16, 2>();
    let made = generator.any_alloc_status::<u16>();
    assert_eq!(is_inbounds(made.ptr), made.status == AllocationStatus::InBounds);
    if made.is_initialized {
        unsafe { made.ptr.read_unaligned() };
    }
}

/// expect: failed misaligned
#[kani::proof]
fn generated_pointers_may_be_misaligned() {
    unsafe { *PointerGenerator::<4>::new().any_in_bounds::<u16>().ptr = 1 }; // fails here
}

/// expect: proved
#[kani::proof]
fn shadow_memory() {
    let mut shadow = kani::shadow::ShadowMem::new(0);
    let bytes = [0u8; 2];
    shadow.set(&bytes[0], 1);
    shadow.set(&bytes[0], 2);
    assert_eq!((shadow.get(&bytes[0]), shadow.get(&bytes[1])), (2, 0));
}
