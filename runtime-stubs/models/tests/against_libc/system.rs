//! Allocation, mappings, mutexes and the texts of errors.

use std::ffi::CStr;
use std::mem::zeroed;
use std::ptr::null_mut;

use membound_models::libc::{errno, heap, mapping, mutexes};

use crate::{rounds, with_errno};

#[test]
fn requests_that_cannot_be_met() {
    let huge = std::hint::black_box(usize::MAX / 2 + 1);
    macro_rules! same {
        ($($function:ident($($argument:expr),*)),*) => {$(
            let ours = with_errno(|| heap::$function($($argument),*) as usize);
            let theirs = with_errno(|| std::hint::black_box(libc::$function($($argument),*)) as usize);
            assert_eq!(ours, theirs, stringify!($function));
        )*};
    }
    rounds(1, |_| unsafe {
        same!(malloc(huge), calloc(huge, 2), calloc(huge / 2, 2), aligned_alloc(64, huge));
        same!(realloc(null_mut(), huge), reallocarray(null_mut(), huge, 2));
        same!(memalign(huge + 1, 8), memalign(huge, 8));
        assert_eq!(heap::memalign(24, 8) as usize % 32, libc::memalign(24, 8) as usize % 32);
        for (align, size) in [(4, 8), (24, 8), (64, huge), (64, 8)] {
            let ours = heap::posix_memalign(&mut null_mut(), align, size);
            assert_eq!(ours, libc::posix_memalign(&mut null_mut(), align, size), "{align} {size}");
        }
    });
}

#[test]
fn mappings() {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let view = |start: *mut u8| {
        (start as isize != -1).then(|| (start as usize % 4096, unsafe { *start.add(4095) }))
    };
    rounds(1, |_| unsafe {
        assert_eq!(mapping::sysconf(libc::_SC_PAGESIZE), libc::sysconf(libc::_SC_PAGESIZE));
        for (len, sharing, offset) in [
            (1, libc::MAP_PRIVATE, 0),
            (5000, libc::MAP_SHARED | libc::MAP_NORESERVE | libc::MAP_POPULATE, 0),
            (4096, libc::MAP_PRIVATE | libc::MAP_STACK, 0),
            (0, libc::MAP_PRIVATE, 0),
            (1, 0, 0),
            (1, libc::MAP_PRIVATE, 1),
            (usize::MAX, libc::MAP_PRIVATE, 0),
        ] {
            let flags = libc::MAP_ANONYMOUS | sharing;
            let ours = with_errno(|| mapping::mmap(null_mut(), len, access, flags, -1, offset));
            let theirs = with_errno(|| libc::mmap(null_mut(), len, access, flags, -1, offset));
            assert_eq!((view(ours.0), ours.1), (view(theirs.0.cast()), theirs.1), "{len} {flags}");
            if ours.1 == 0 {
                for len in [0, len] {
                    let unmapped = with_errno(|| mapping::munmap(ours.0, len));
                    assert_eq!(unmapped, with_errno(|| libc::munmap(theirs.0, len)));
                }
            }
        }
    });
}

#[test]
fn mutexes() {
    let kinds = [
        (libc::PTHREAD_MUTEX_NORMAL, libc::PTHREAD_MUTEX_INITIALIZER),
        (libc::PTHREAD_MUTEX_RECURSIVE, libc::PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP),
        (libc::PTHREAD_MUTEX_ERRORCHECK, libc::PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP),
    ];
    rounds(300, |rng| unsafe {
        let (kind, initializer) = kinds[rng.usize(..3)];
        let [mut ours, mut theirs] = [initializer; 2];
        let (ours, theirs) = ((&raw mut ours).cast(), &raw mut theirs);
        if rng.bool() {
            let (mut our_kind, mut their_kind) = (0, zeroed());
            assert_eq!(
                mutexes::mutexattr_init(&mut our_kind),
                libc::pthread_mutexattr_init(&mut their_kind)
            );
            for kind in [kind, 99] {
                let ours = mutexes::mutexattr_settype(&mut our_kind, kind);
                assert_eq!(ours, libc::pthread_mutexattr_settype(&mut their_kind, kind));
            }
            let initialized = mutexes::mutex_init(ours, &our_kind);
            assert_eq!(initialized, libc::pthread_mutex_init(theirs, &their_kind));
        }
        let (mut depth, is_checked) = (0, kind != libc::PTHREAD_MUTEX_NORMAL);
        for _ in 0..12 {
            let (model, real, change) = match rng.u8(..4) {
                0 if is_checked || depth == 0 => {
                    (mutexes::mutex_lock(ours), libc::pthread_mutex_lock(theirs), 1)
                }
                1 | 2 if is_checked || depth > 0 => {
                    (mutexes::mutex_unlock(ours), libc::pthread_mutex_unlock(theirs), -1)
                }
                _ => (mutexes::mutex_trylock(ours), libc::pthread_mutex_trylock(theirs), 1),
            };
            assert_eq!(model, real, "kind {kind} at depth {depth}");
            depth += if real == 0 { change } else { 0 };
        }
        if depth == 0 {
            assert_eq!(mutexes::mutex_destroy(ours), libc::pthread_mutex_destroy(theirs));
        }
    });
}

#[test]
fn the_texts_of_errors() {
    use errno::*;
    for code in (-2..140).chain([i32::MIN, i32::MAX]) {
        for size in [4, 64] {
            let [mut ours, mut theirs] = [[1u8; 64]; 2];
            unsafe {
                assert_eq!(
                    CStr::from_ptr(strerror(code).cast()),
                    CStr::from_ptr(libc::strerror(code))
                );
                let result = libc::strerror_r(code, theirs.as_mut_ptr().cast(), size);
                assert_eq!((strerror_r(code, ours.as_mut_ptr(), size), ours), (result, theirs));
            }
        }
    }
}
