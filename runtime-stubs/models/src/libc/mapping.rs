//! Anonymous mappings.

use core::ffi::{c_int, c_long};

use super::errno::{EINVAL, ENOMEM, set_errno};
use crate::engine::*;

const PAGE: usize = 4096;

const READ_AND_WRITE: c_int = 3;
const MAP_SHARED_OR_PRIVATE: c_int = 3;
const MAP_ANONYMOUS: c_int = 0x20;
/// `MAP_NORESERVE`, `MAP_POPULATE` and `MAP_STACK`, which change nothing that a program sees.
const MAP_HINTS: c_int = 0x4000 | 0x8000 | 0x2_0000;
const MAP_FAILED: *mut u8 = usize::MAX as *mut u8;

const SC_PAGESIZE: c_int = 30;

/// Zero if it is too large for an object.
fn whole_pages(len: usize) -> usize {
    getpagesize();
    if len > isize::MAX as usize - PAGE { 0 } else { (len + (PAGE - 1)) & !(PAGE - 1) }
}

models! {
    "mmap" =>
    pub extern "C" fn mmap(hint: *mut u8, len: usize, access: c_int, flags: c_int, file: c_int, offset: c_long) -> *mut u8 {
        mmap64(hint, len, access, flags, file, offset as _)
    }

    "mmap64" =>
    pub extern "C" fn mmap64(_hint: *mut u8, len: usize, access: c_int, flags: c_int, _file: c_int, offset: i64) -> *mut u8 {
        if flags & !(MAP_SHARED_OR_PRIVATE | MAP_HINTS) != MAP_ANONYMOUS || access != READ_AND_WRITE {
            unsupported("`mmap` other than of anonymous memory, at any address, to read and write");
        }
        if len == 0 || offset & (PAGE as i64 - 1) != 0 || !matches!(flags & MAP_SHARED_OR_PRIVATE, 1 | 2) {
            set_errno(EINVAL);
            return MAP_FAILED;
        }
        let size = whole_pages(len);
        if size != 0 {
            let block = membound_allocate_zeroed(size, PAGE, Allocator::Mmap);
            if block as usize != 0 {
                return block;
            }
        }
        set_errno(ENOMEM);
        MAP_FAILED
    }

    /// The kernel would unmap whatever is there, so anything but a mapping is an invalid free.
    "munmap" =>
    pub unsafe extern "C" fn munmap(start: *mut u8, len: usize) -> c_int {
        let size = whole_pages(len);
        if size == 0 {
            set_errno(EINVAL);
            return -1;
        }
        if membound_is_proper_part_of_mapping(start, size) {
            unsupported("`munmap` of a part of a mapping");
        }
        membound_free(start, size, PAGE, Allocator::Mmap);
        0
    }

    "getpagesize" =>
    pub extern "C" fn getpagesize() -> c_int {
        note_assumption("a page has 4096 bytes");
        PAGE as c_int
    }

    "sysconf" =>
    pub extern "C" fn sysconf(name: c_int) -> c_long {
        if name != SC_PAGESIZE {
            unsupported("`sysconf` of anything but the size of a page");
        }
        getpagesize() as c_long
    }
}
