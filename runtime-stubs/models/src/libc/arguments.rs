//! What `main` is given.

use core::ffi::c_int;
use core::ptr::{self, null_mut};

use crate::engine::*;

type Strings = *mut *mut u8;

const WORD: usize = size_of::<usize>();

static mut COUNT: usize = 0;
static mut ARGUMENTS: Strings = null_mut();
static mut ENVIRONMENT: Strings = null_mut();

/// Room for `count` pointers and a null.
unsafe fn list(count: usize) -> Strings {
    let size = (count + 1) * WORD;
    let start = membound_allocate_surely(size, WORD, Allocator::System);
    ptr::write_bytes(start, 0, size);
    start as Strings
}

unsafe fn make_arguments() {
    if ARGUMENTS as usize != 0 {
        return;
    }
    if membound_is_test() {
        (COUNT, ARGUMENTS) = (1, list(1));
        *ARGUMENTS = c"test".as_ptr() as *mut u8;
        return;
    }
    let (count, listed) = (any_argc(), membound_listed_arguments());
    let (strings, mut index) = (list(count), 0);
    while index < listed && index < count {
        *(at!(strings, index * WORD) as Strings) = any_argument();
        index += 1;
    }
    let why = "the program may be given any number of arguments, and reads more than the first \
               few: bound them with `--max-args`";
    leave_unexplored(
        at!(strings, listed * WORD),
        count.wrapping_sub(listed).wrapping_mul(WORD),
        why,
    );
    (COUNT, ARGUMENTS) = (count, strings);
}

models! {
    /// A report lists a model with such a name as an input. A native run does not draw it.
    "membound.any_argc" =>
    pub fn any_argc() -> usize {
        membound_argument_count()
    }

    "membound.any_argument" =>
    pub fn any_argument() -> *mut u8 {
        membound_given_string()
    }

    /// The engine calls these three for the parameters of `main` and of constructors.
    "membound.argc" =>
    pub unsafe extern "C" fn argc() -> c_int {
        make_arguments();
        COUNT as c_int
    }

    "membound.argv" =>
    pub unsafe extern "C" fn argv() -> Strings {
        make_arguments();
        ARGUMENTS
    }

    "membound.envp" =>
    pub unsafe extern "C" fn envp() -> Strings {
        if ENVIRONMENT as usize == 0 {
            let count = membound_unspecified(1 << 20);
            ENVIRONMENT = list(count);
            let why = "reading the whole environment: only `getenv` is modelled";
            leave_unexplored(ENVIRONMENT as *const u8, (count + 1) * WORD, why);
        }
        ENVIRONMENT
    }
}
