//! The arguments and the environment of the program.

use core::ffi::c_int;
use core::ptr::{self, null_mut};

use super::strings::{compare, strlen};
use crate::engine::*;

type Strings = *mut *mut u8;

const WORD: usize = size_of::<usize>();

/// A variable that was asked for, and its value or null.
struct Variable {
    name: *const u8,
    value: *mut u8,
    next: *const Variable,
}

static mut COUNT: usize = 0;
static mut ARGUMENTS: Strings = null_mut();
static mut ENVIRONMENT: Strings = null_mut();
static mut VARIABLES: *const Variable = ptr::null();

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

    "membound.any_variable" =>
    pub fn any_variable() -> *mut u8 {
        if membound_nondet_bool(tag::BOOL) { membound_given_string() } else { null_mut() }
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

    /// Each variable may be missing or hold any string, and stays as it was first seen.
    "getenv" =>
    pub unsafe extern "C" fn getenv(name: *const u8) -> *mut u8 {
        let (size, mut known) = (strlen(name) + 1, VARIABLES);
        if size == 1 {
            return null_mut();
        }
        // std parses it before it starts a thread.
        if compare(name, c"RUST_MIN_STACK".as_ptr().cast(), usize::MAX) == 0 {
            note_assumption("the stack is large enough, so `RUST_MIN_STACK` is not set");
            return null_mut();
        }
        while known as usize != 0 {
            if compare((*known).name, name, usize::MAX) == 0 {
                return (*known).value;
            }
            known = (*known).next;
        }
        let copy = membound_allocate_surely(size, 1, Allocator::System);
        ptr::copy(name, copy, size);
        let new = membound_allocate_surely(size_of::<Variable>(), WORD, Allocator::System) as *mut Variable;
        *new = Variable { name: copy, value: any_variable(), next: VARIABLES };
        VARIABLES = new;
        (*new).value
    }
}
