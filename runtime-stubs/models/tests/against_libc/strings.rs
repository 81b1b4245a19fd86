//! `str*`, `mem*` and `<ctype.h>`.

use std::ffi::c_int;
use std::ptr::null_mut;

use fastrand::Rng;
use membound_models::libc::{ctype, memory, strings};

use crate::{rounds, text_of};

mod real {
    pub use libc::*;

    unsafe extern "C" {
        pub fn strsep(next: *mut *mut u8, separators: *const u8) -> *mut u8;
        pub fn bcmp(left: *const u8, right: *const u8, len: usize) -> c_int;
        pub fn bzero(to: *mut u8, len: usize);
        pub fn isascii(c: c_int) -> c_int;
        pub fn __ctype_b_loc() -> *const *const u16;
        pub fn __ctype_tolower_loc() -> *const *const c_int;
        pub fn __ctype_toupper_loc() -> *const *const c_int;
    }
}

/// Two strings, each at the start of a buffer with room for both.
fn buffers(rng: &mut Rng) -> [[u8; 24]; 2] {
    [8, 4].map(|most| {
        let text = text_of(rng, &[b"a", b"a", b"A", b"b", b"Z", b"[", b",", b"\xe9"], most);
        let mut buffer = [b'#'; 24];
        buffer[..text.len()].copy_from_slice(&text);
        buffer
    })
}

fn offset(pointer: usize, base: *mut u8) -> Option<usize> {
    (pointer != 0).then(|| pointer - base as usize)
}

/// Each call is made on equal buffers. They and what `view` makes of the result must stay equal.
macro_rules! same {
    ($rng:ident, $module:ident, |$a:ident, $b:ident, $result:ident| $view:expr;
     $($function:ident $arguments:tt),*) => {$({
        let before = buffers($rng);
        let [mut ours, mut theirs] = [before; 2];
        let model = same!(@call ours, $a, $b, $result, $view, $module::$function, $arguments);
        let libc = same!(@call theirs, $a, $b, $result, $view, real::$function, $arguments);
        assert_eq!((model, ours), (libc, theirs), "{} on {before:?}", stringify!($function));
    })*};
    (@call $buffers:ident, $a:ident, $b:ident, $result:ident, $view:expr, $function:path,
     ($($argument:expr),*)) => {{
        #[allow(unused_variables, reason = "some functions take one string")]
        let [$a, $b] = $buffers.each_mut().map(|buffer| buffer.as_mut_ptr());
        let $result = unsafe { $function($($argument as _),*) };
        $view
    }};
}

#[test]
fn string_functions() {
    rounds(3000, |rng| {
        let (n, c) = (rng.usize(..12), *rng.choice(&[0, 97, 98, 0xe9, -23, 97 + 256]).unwrap());
        same!(rng, strings, |a, b, len| len; strlen(a), strnlen(a, n), strspn(a, b), strcspn(a, b));
        same!(rng, strings, |a, b, order| order.signum();
            strcmp(a, b), strcoll(a, b), strncmp(a, b, n), strcasecmp(a, b), strncasecmp(a, b, n));
        same!(rng, strings, |a, b, found| offset(found as usize, a);
            strcpy(a, b), stpcpy(a, b), strncpy(a, b, n), stpncpy(a, b, n), strcat(a, b),
            strncat(a, b, n), strchr(a, c), strchrnul(a, c), strrchr(a, c), strstr(a, b),
            strpbrk(a, b), strtok(a, b));
        same!(rng, strings, |a, b, copy| unsafe { std::ffi::CString::from_raw(copy.cast()) };
            strdup(a), strndup(a, n));
    });
}

#[test]
fn memory_functions() {
    rounds(3000, |rng| {
        let (n, m, c) = (rng.usize(..12), rng.usize(..3), *rng.choice(&[0, 97, -23]).unwrap());
        same!(rng, memory, |a, b, order| order.signum(); memcmp(a, b, n));
        same!(rng, memory, |a, b, order| order == 0; bcmp(a, b, n));
        same!(rng, memory, |a, b, nothing| nothing; bzero(a, n), explicit_bzero(a, n));
        same!(rng, memory, |a, b, found| offset(found as usize, a);
            memcpy(a, b, n), mempcpy(a, b, n), memccpy(a, b, c, n), memmove(a.add(m), a, n),
            memmove(a, a.add(m), n), memset(a, c, n), memchr(a, c, n), memrchr(a, c, n),
            memmem(a, n, b, m));
    });
}

#[test]
fn tokens() {
    type Next = unsafe fn(*mut u8, *mut u8, &mut *mut u8) -> *mut u8;
    let pairs: [[Next; 2]; 2] = [
        [
            |text, set, state| unsafe { strings::strtok_r(text, set, state) },
            |text, set, state| unsafe {
                real::strtok_r(text.cast(), set.cast(), std::ptr::from_mut(state).cast()).cast()
            },
        ],
        [
            |_, set, state| unsafe { strings::strsep(state, set) },
            |_, set, state| unsafe { real::strsep(state, set) },
        ],
    ];
    rounds(1000, |rng| {
        let before = buffers(rng);
        for pair in pairs {
            let [ours, theirs] = pair.map(|next| {
                let [mut text, mut set] = before;
                let (start, set) = (text.as_mut_ptr(), set.as_mut_ptr());
                let mut state = start;
                let token = |call| unsafe {
                    let given = if call == 0 { start } else { null_mut() };
                    offset(next(given, set, &mut state) as usize, start)
                };
                ((0..10).map(token).collect::<Vec<_>>(), text)
            });
            assert_eq!(ours, theirs, "{before:?}");
        }
    });
}

/// glibc has these only from 2.38 on, so `snprintf` stands in.
#[test]
fn strlcpy_and_strlcat() {
    rounds(1000, |rng| unsafe {
        let ([start, added], size) = (buffers(rng), rng.usize(..14));
        let (mut ours, mut theirs) = (start, start);
        let (a, b) = (ours.as_mut_ptr(), theirs.as_mut_ptr().cast());
        let len = real::snprintf(b, size, c"%s".as_ptr(), added.as_ptr());
        assert_eq!((strings::strlcpy(a, added.as_ptr(), size), ours), (len as usize, theirs));

        let (mut ours, mut theirs) = (start, start);
        let (a, b) = (ours.as_mut_ptr(), theirs.as_mut_ptr().cast());
        let size = size + strings::strlen(a) + 1;
        let len = real::snprintf(b, size, c"%s%s".as_ptr(), start.as_ptr(), added.as_ptr());
        assert_eq!((strings::strlcat(a, added.as_ptr(), size), ours), (len as usize, theirs));
    });
}

#[test]
fn every_character() {
    macro_rules! each {
        ($c:ident: $($function:ident)*) => {$(
            // LLVM would put its own `isdigit` in the place of libc's.
            let real = std::hint::black_box(real::$function as unsafe extern "C" fn(_) -> _);
            assert_eq!(ctype::$function($c), real($c), "{} {}", stringify!($function), $c);
        )*};
    }
    for c in -1..=255 as c_int {
        unsafe {
            each!(c: isupper islower isalpha isdigit isxdigit isspace isprint isgraph isblank);
            each!(c: iscntrl ispunct isalnum isascii tolower toupper);
        }
    }
    for c in -128..=255 {
        unsafe {
            assert_eq!(*(*ctype::class_table()).offset(c), *(*real::__ctype_b_loc()).offset(c));
            let (lower, upper) = (real::__ctype_tolower_loc(), real::__ctype_toupper_loc());
            assert_eq!(*(*ctype::lower_table()).offset(c), *(*lower).offset(c), "{c}");
            assert_eq!(*(*ctype::upper_table()).offset(c), *(*upper).offset(c), "{c}");
        }
    }
}
