//! The runtime of C++: `new` and `delete`, statics, and what libstdc++'s headers call.

use core::ffi::{CStr, c_char, c_int};
use core::ptr::null_mut;

use super::heap::{ALIGN, LARGEST};
use crate::engine::Allocator::{AlignedNew, AlignedNewArray, New, NewArray};
use crate::engine::*;

fn throw() -> ! {
    unsupported("throwing a C++ exception")
}

fn allocate(size: usize, align: usize, from: Allocator) -> *mut u8 {
    if size > LARGEST {
        throw();
    }
    note_assumption("`new` never throws `std::bad_alloc`");
    membound_allocate_surely(size, align, from)
}

fn try_to_allocate(size: usize, align: usize, from: Allocator) -> *mut u8 {
    if size > LARGEST { null_mut() } else { membound_allocate(size, align, from) }
}

/// A wrong size tells of a `delete` through a base class that has no virtual destructor.
unsafe fn delete(block: *mut u8, size: usize, align: usize, to: Allocator) {
    if block as usize != 0 {
        membound_free(block, size, align, to);
    }
}

/// Each line has a mangled name in parts, with `size_t`'s letter to go between them.
macro_rules! operators {
    ($($($part:literal)+ => $function:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)? = $body:expr;)*) => {$(
        #[cfg_attr(all(membound, target_pointer_width = "64"), unsafe(export_name = operators!(@name "m" $($part)+)))]
        #[cfg_attr(all(membound, not(target_pointer_width = "64")), unsafe(export_name = operators!(@name "j" $($part)+)))]
        pub unsafe extern "C" fn $function($($parameter: $type),*) $(-> $result)? {
            $body
        }
    )*};
    (@name $size:literal $first:literal $($rest:literal)*) => {
        concat!("membound.model:", $first $(, $size, $rest)*)
    };
}

operators! {
    "_Znw" "" => new(size: usize) -> *mut u8 = allocate(size, ALIGN, New);
    "_Zna" "" => new_array(size: usize) -> *mut u8 = allocate(size, ALIGN, NewArray);
    "_Znw" "St11align_val_t" =>
        new_aligned(size: usize, align: usize) -> *mut u8 = allocate(size, align, AlignedNew);
    "_Zna" "St11align_val_t" =>
        new_array_aligned(size: usize, align: usize) -> *mut u8 =
            allocate(size, align, AlignedNewArray);
    "_Znw" "RKSt9nothrow_t" =>
        new_or_null(size: usize, _tag: *const u8) -> *mut u8 = try_to_allocate(size, ALIGN, New);
    "_Zna" "RKSt9nothrow_t" => new_array_or_null(size: usize, _tag: *const u8) -> *mut u8 =
        try_to_allocate(size, ALIGN, NewArray);
    "_Znw" "St11align_val_tRKSt9nothrow_t" =>
        new_aligned_or_null(size: usize, align: usize, _tag: *const u8) -> *mut u8 =
            try_to_allocate(size, align, AlignedNew);
    "_Zna" "St11align_val_tRKSt9nothrow_t" =>
        new_array_aligned_or_null(size: usize, align: usize, _tag: *const u8) -> *mut u8 =
            try_to_allocate(size, align, AlignedNewArray);

    "_ZdlPv" => delete_unsized(block: *mut u8) = delete(block, UNSTATED, UNSTATED, New);
    "_ZdaPv" =>
        delete_array_unsized(block: *mut u8) = delete(block, UNSTATED, UNSTATED, NewArray);
    "_ZdlPv" "" => delete_sized(block: *mut u8, size: usize) = delete(block, size, ALIGN, New);
    "_ZdaPv" "" =>
        delete_array_sized(block: *mut u8, size: usize) = delete(block, size, ALIGN, NewArray);
    "_ZdlPvSt11align_val_t" =>
        delete_aligned(block: *mut u8, align: usize) = delete(block, UNSTATED, align, AlignedNew);
    "_ZdaPvSt11align_val_t" =>
        delete_array_aligned(block: *mut u8, align: usize) =
            delete(block, UNSTATED, align, AlignedNewArray);
    "_ZdlPv" "St11align_val_t" => delete_sized_aligned(block: *mut u8, size: usize, align: usize) =
        delete(block, size, align, AlignedNew);
    "_ZdaPv" "St11align_val_t" =>
        delete_array_sized_aligned(block: *mut u8, size: usize, align: usize) =
            delete(block, size, align, AlignedNewArray);
    "_ZdlPvRKSt9nothrow_t" => delete_nothrow(block: *mut u8, _tag: *const u8) = delete_unsized(block);
    "_ZdaPvRKSt9nothrow_t" =>
        delete_array_nothrow(block: *mut u8, _tag: *const u8) = delete_array_unsized(block);
    "_ZdlPvSt11align_val_tRKSt9nothrow_t" =>
        delete_aligned_nothrow(block: *mut u8, align: usize, _tag: *const u8) =
            delete_aligned(block, align);
    "_ZdaPvSt11align_val_tRKSt9nothrow_t" =>
        delete_array_aligned_nothrow(block: *mut u8, align: usize, _tag: *const u8) =
            delete_array_aligned(block, align);
}

models! {
    "_ZSt7nothrow" => pub static NOTHROW: u8 = 0;

    /// With it, `std::shared_ptr` counts without atomics.
    "__libc_single_threaded" => pub static mut SINGLE_THREADED: u8 = 1;

    "__cxa_pure_virtual" =>
    pub extern "C" fn pure_virtual() -> ! {
        fail("invalid-call", format_args!("call of a pure virtual function"))
    }

    "_ZSt9terminatev" =>
    pub extern "C" fn terminate() -> ! {
        fail("panic", format_args!("`std::terminate` is called"))
    }

    "__cxa_allocate_exception" =>
    pub extern "C" fn allocate_exception(_size: usize) -> *mut u8 {
        throw()
    }

    "_ZSt21__glibcxx_assert_failPKciS0_S0_" =>
    pub unsafe extern "C" fn library_assertion(_file: *const c_char, _line: c_int, _function: *const c_char, condition: *const c_char) -> ! {
        let condition = match membound_is_explaining() && !condition.is_null() {
            true => CStr::from_ptr(condition).to_bytes(),
            false => &[],
        };
        let condition = core::str::from_utf8_unchecked(condition);
        fail("precondition", format_args!("the C++ library requires `{condition}`"))
    }

    /// Every file that includes `<iostream>` constructs one of these.
    "_ZNSt8ios_base4InitC1Ev" => pub extern "C" fn construct_streams(_this: *mut u8) {}
    "_ZNSt8ios_base4InitD1Ev" => pub extern "C" fn destroy_streams(_this: *mut u8) {}
}
