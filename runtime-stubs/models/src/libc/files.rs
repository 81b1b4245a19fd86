//! Reading files, which only a test may do. Each is read whole when it is opened.

use core::ffi::c_int;

use super::errno::{EBADF, EINVAL, EISDIR, ENOENT, ERANGE, failure, set_errno};
use super::strings::strlen;
use crate::engine::*;

#[derive(Clone, Copy)]
struct Open {
    /// As `membound_host` gives it. Null while the descriptor is free.
    contents: *mut usize,
    position: usize,
    is_directory: bool,
}

const FIRST_DESCRIPTOR: c_int = 3;
const MOST_OPEN: usize = 64;

static mut OPEN: [Open; MOST_OPEN] =
    [Open { contents: core::ptr::null_mut(), position: 0, is_directory: false }; MOST_OPEN];

/// The size of `struct stat`, and where it has the mode and the size.
const STAT: [usize; 3] = if cfg!(target_arch = "x86_64") { [144, 24, 48] } else { [128, 16, 48] };

unsafe fn find(path: *const u8) -> Option<Open> {
    if !membound_is_test() {
        unsupported("reading a file: real input and output are modelled only in tests");
    }
    let file = membound_host(Host::File, path, strlen(path));
    let is_directory = file.is_null();
    let contents =
        if is_directory { membound_host(Host::Directory, path, strlen(path)) } else { file };
    (!contents.is_null()).then_some(Open { contents, position: 0, is_directory })
}

unsafe fn opened(descriptor: c_int) -> Option<*mut Open> {
    if matches!(descriptor, 0..FIRST_DESCRIPTOR) {
        unsupported("reading or closing a standard stream");
    }
    let index = descriptor.wrapping_sub(FIRST_DESCRIPTOR) as usize;
    let file = (&raw mut OPEN).cast::<Open>().wrapping_add(index);
    (index < MOST_OPEN && !(*file).contents.is_null()).then_some(file)
}

unsafe fn describe(file: Open, status: *mut u8) -> c_int {
    let [size, mode_at, size_at] = STAT;
    core::ptr::write_bytes(status, 0, size);
    *(at!(status, mode_at) as *mut u32) = if file.is_directory { 0o040755 } else { 0o100644 };
    *(at!(status, size_at) as *mut usize) = *file.contents;
    0
}

models! {
    "open64" =>
    pub unsafe extern "C" fn open64(path: *const u8, flags: c_int) -> c_int {
        const WRITES_OR_CREATES: c_int = 0o3 | 0o100 | 0o1000;
        if flags & WRITES_OR_CREATES != 0 {
            unsupported("writing a file: real output is not modelled");
        }
        let Some(file) = find(path) else { return failure(ENOENT) };
        let Some(index) = (0..MOST_OPEN).find(|&index| OPEN[index].contents.is_null()) else {
            unsupported("more than 64 open files");
        };
        OPEN[index] = file;
        FIRST_DESCRIPTOR + index as c_int
    }

    "open" =>
    pub unsafe extern "C" fn open(path: *const u8, flags: c_int) -> c_int {
        open64(path, flags)
    }

    "close" =>
    pub unsafe extern "C" fn close(descriptor: c_int) -> c_int {
        let Some(file) = opened(descriptor) else { return failure(EBADF) };
        (*file).contents = core::ptr::null_mut();
        0
    }

    /// A debug build of std asks so whether a descriptor is open, before it closes that.
    "fcntl" =>
    pub unsafe extern "C" fn control(descriptor: c_int, command: c_int) -> c_int {
        const F_GETFD: c_int = 1;
        if command != F_GETFD {
            unsupported("`fcntl`: real input and output are not modelled");
        }
        opened(descriptor).map_or_else(|| failure(EBADF), |_| 1)
    }

    "read" =>
    pub unsafe extern "C" fn read(descriptor: c_int, to: *mut u8, room: usize) -> isize {
        let Some(file) = opened(descriptor) else { return failure(EBADF) as isize };
        let Open { contents, position, is_directory } = *file;
        if is_directory {
            return failure(EISDIR) as isize;
        }
        let len = room.min((*contents).saturating_sub(position));
        core::ptr::copy(at!(contents.add(1), position), to, len);
        (*file).position += len;
        len as isize
    }

    "lseek64" =>
    pub unsafe extern "C" fn seek(descriptor: c_int, offset: i64, whence: c_int) -> i64 {
        let Some(file) = opened(descriptor) else { return failure(EBADF).into() };
        let bases = [0, (*file).position, *(*file).contents];
        match bases.get(whence as usize).and_then(|&base| (base as i64).checked_add(offset)) {
            Some(position @ 0..) => {
                (*file).position = position as usize;
                position
            }
            _ => failure(EINVAL).into(),
        }
    }

    "fstat64" =>
    pub unsafe extern "C" fn status_of_open(descriptor: c_int, status: *mut u8) -> c_int {
        opened(descriptor).map_or_else(|| failure(EBADF), |file| describe(*file, status))
    }

    "stat64" =>
    pub unsafe extern "C" fn status(path: *const u8, status: *mut u8) -> c_int {
        find(path).map_or_else(|| failure(ENOENT), |file| describe(file, status))
    }

    "getcwd" =>
    pub unsafe extern "C" fn working_directory(to: *mut u8, room: usize) -> *mut u8 {
        let Some(Open { contents, .. }) = find(c".".as_ptr().cast()).filter(|_| !to.is_null()) else {
            unsupported("`getcwd` without a buffer");
        };
        if *contents >= room {
            set_errno(ERANGE);
            return core::ptr::null_mut();
        }
        core::ptr::copy(contents.add(1).cast(), to, *contents + 1);
        to
    }
}
