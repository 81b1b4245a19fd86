//! Starting, ending and joining threads.

use core::ffi::{c_int, c_void};
use core::ptr::null_mut;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{Acquire, Release};

use super::errno::{EDEADLK, EINVAL};
use super::{cxx, process, thread_keys};
use crate::engine::*;

/// What a `pthread_t` points to.
#[repr(C)]
pub struct Record {
    has_ended: AtomicBool,
    is_detached: bool,
    is_joined: bool,
    /// Its scope raises its panic again, if that ever ends.
    is_scoped: bool,
    has_panicked: bool,
    result: *mut u8,
    /// The one that was spawned before it.
    next: *mut Record,
}

pub type Start = unsafe extern "C" fn(*mut u8) -> *mut u8;

const JOINABLE: c_int = 0;
const DETACHED: c_int = 1;
const DESTROYED: c_int = -1;

const ATTRIBUTES_SIZE: usize = if size_of::<usize>() == 8 { 56 } else { 36 };

static mut NEWEST: *mut Record = null_mut();
/// For each thread.
static mut CURRENT: *mut Record = null_mut();

pub fn misuse(what: &str) -> ! {
    fail("precondition", format_args!("{what}"))
}

unsafe fn new_record(is_detached: bool, is_scoped: bool) -> *mut Record {
    let (size, align) = const { (size_of::<Record>(), align_of::<Record>()) };
    let record = membound_allocate_surely(size, align, Allocator::System) as *mut Record;
    let (has_ended, result) = (AtomicBool::new(false), null_mut());
    *record = Record {
        has_ended,
        is_detached,
        is_joined: false,
        is_scoped,
        has_panicked: false,
        result,
        next: NEWEST,
    };
    NEWEST = record;
    record
}

unsafe extern "C" fn run(record: *mut Record, start: Start, argument: *mut u8) {
    *own!(CURRENT: *mut Record) = record;
    exit(start(argument))
}

/// The newest first.
unsafe fn for_each_record(visit: unsafe fn(*mut Record)) {
    let mut record = NEWEST;
    while record as usize != 0 {
        visit(record);
        record = (*record).next;
    }
}

/// A panic starts to unwind. If it leaves a scope, it stands for those of the scope's threads.
pub unsafe fn note_panic() {
    if membound_is_in_scope_itself() {
        for_each_record(|record| (*record).has_panicked &= !(*record).is_scoped);
    }
    if membound_panic_ends_thread() {
        (*current()).has_panicked = true;
    }
}

/// The program is about to end, which the other threads may come before.
pub unsafe fn outlive_others() {
    membound_outlive_others();
    for_each_record(|record| {
        if (*record).has_panicked && !(*record).is_joined && membound_panics_are_failures() {
            fail("panic", format_args!("a thread has panicked, and nothing joins it"));
        }
    });
}

unsafe fn checked(attributes: *const c_int) -> c_int {
    match *attributes {
        state @ (JOINABLE | DETACHED) => state,
        _ => misuse("a `pthread_attr_t` is used that is not initialized"),
    }
}

models! {
    "pthread_create" =>
    pub unsafe extern "C" fn create(thread: *mut usize, attributes: *const c_int, start: Start, argument: *mut u8) -> c_int {
        // Otherwise the first two threads would race to make std's key for its clean-up.
        #[cfg(membound_std)]
        if membound_is_called_by_std() && !membound_has_threads() {
            crate::system::main_thread();
        }
        let is_detached = attributes as usize != 0 && checked(attributes) == DETACHED;
        let record = new_record(is_detached, membound_is_in_scoped_spawn());
        (*thread, cxx::SINGLE_THREADED) = (record as usize, 0);
        membound_spawn(run as *const u8, record as *mut u8, start as *const u8, argument);
        0
    }

    "pthread_exit" =>
    pub unsafe extern "C" fn exit(result: *mut u8) -> ! {
        if membound_has_cleanups() {
            unsupported("`pthread_exit` below a function that has destructors to run");
        }
        process::destroy_thread_locals();
        thread_keys::destroy_values();
        let record = current();
        if !(*record).is_detached {
            (*record).result = result;
        }
        if membound_thread_number() == 0 {
            membound_leave_callers();
            (*record).has_ended.store(true, Release);
            membound_outlive_others();
            process::exit(0);
        }
        (*record).has_ended.store(true, Release);
        membound_end_thread()
    }

    "pthread_join" =>
    pub unsafe extern "C" fn join(thread: usize, result: *mut *mut u8) -> c_int {
        let record = thread as *mut Record;
        if (*record).is_detached || (*record).is_joined {
            misuse("a thread is joined that is detached, or has been joined");
        }
        if record == *own!(CURRENT: *mut Record) {
            return EDEADLK;
        }
        (*record).is_joined = true;
        while !(*record).has_ended.load(Acquire) {
            membound_tried_in_vain();
        }
        if result as usize != 0 {
            *result = (*record).result;
        }
        (*record).result = null_mut();
        0
    }

    "pthread_detach" =>
    pub unsafe extern "C" fn detach(thread: usize) -> c_int {
        let record = thread as *mut Record;
        if (*record).is_detached || (*record).is_joined {
            misuse("a thread is detached that is detached, or has been joined");
        }
        ((*record).is_detached, (*record).result) = (true, null_mut());
        0
    }

    "pthread_self" =>
    pub unsafe extern "C" fn current_thread() -> usize {
        current() as usize
    }

    "pthread_equal" =>
    pub extern "C" fn are_equal(first: usize, second: usize) -> c_int {
        (first == second) as c_int
    }

    "pthread_setname_np" =>
    pub unsafe extern "C" fn set_name(_thread: usize, name: *const u8) -> c_int {
        if super::strings::strlen(name) < 16 { 0 } else { super::errno::ERANGE }
    }

    "pthread_attr_init" =>
    pub unsafe extern "C" fn attr_init(attributes: *mut c_int) -> c_int {
        core::ptr::write_bytes(attributes as *mut u8, 0, ATTRIBUTES_SIZE);
        *attributes = JOINABLE;
        0
    }

    "pthread_attr_setdetachstate" =>
    pub unsafe extern "C" fn attr_set_detach_state(attributes: *mut c_int, state: c_int) -> c_int {
        checked(attributes);
        if !matches!(state, JOINABLE | DETACHED) {
            return EINVAL;
        }
        *attributes = state;
        0
    }

    "pthread_attr_setstacksize" =>
    pub unsafe extern "C" fn attr_set_stack_size(attributes: *mut c_int, size: usize) -> c_int {
        const PTHREAD_STACK_MIN: usize = 16384;
        checked(attributes);
        if size < PTHREAD_STACK_MIN { EINVAL } else { 0 }
    }

    "pthread_attr_destroy" =>
    pub unsafe extern "C" fn attr_destroy(attributes: *mut c_int) -> c_int {
        checked(attributes);
        *attributes = DESTROYED;
        0
    }

    /// std asks for a private function of glibc's before it spawns, and can do without. The crate
    /// `getrandom` asks for its namesake.
    "dlsym" =>
    pub unsafe extern "C" fn find_symbol(_library: *mut c_void, name: *const u8) -> *mut c_void {
        if super::strings::strcmp(name, c"getrandom".as_ptr().cast()) == 0 {
            return super::random::getrandom as *mut c_void;
        }
        if super::strings::strcmp(name, c"__pthread_get_minstack".as_ptr().cast()) != 0 {
            unsupported("`dlsym`: looking up symbols at run time is not modelled");
        }
        null_mut()
    }
}

/// The main thread gets its record when it first needs one.
unsafe fn current() -> *mut Record {
    let current = own!(CURRENT: *mut Record);
    if *current as usize == 0 {
        *current = new_record(false, false);
    }
    *current
}
