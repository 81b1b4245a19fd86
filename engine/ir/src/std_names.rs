// Every private name of std's that membound depends on. The engine and the models both include this
// file, and the check of a toolchain looks for each entry among its symbols.
//
// `..` stands for any text, at most twice in a name. Without a `Guard`, faulty code could be proved.
// Without an `Aid`, a harness is only slower, `inconclusive` or less well explained. `since` gives
// the minor version of the first Rust that has the name, and `until` that of the last known to.
std_names! {
    // The allocator.
    ALLOC = Aid "__rustc::__rust_alloc";
    ALLOC_ZEROED = Aid "__rustc::__rust_alloc_zeroed";
    DEALLOC = Aid "__rustc::__rust_dealloc";
    REALLOC = Aid "__rustc::__rust_realloc";
    ALLOCATOR_IS_LINKED = Aid "__rustc::__rust_no_alloc_shim_is_unstable_v2";
    HANDLE_ALLOC_ERROR = Aid "alloc::alloc::handle_alloc_error";
    SYSTEM_ALLOC = Guard "<std::alloc::System as core::alloc::global::GlobalAlloc>::alloc";
    SYSTEM_ALLOC_ZEROED = Guard "<std::alloc::System as core::alloc::global::GlobalAlloc>::alloc_zeroed";
    SYSTEM_DEALLOC = Guard "<std::alloc::System as core::alloc::global::GlobalAlloc>::dealloc";
    SYSTEM_REALLOC = Guard "<std::alloc::System as core::alloc::global::GlobalAlloc>::realloc";

    // What lies between a panicking macro and the throw.
    CORE_PANICKING = Guard "core::panicking::..";
    STD_PANICKING = Guard "std::panicking::..";
    RUNTIME = Aid "std::rt::..";
    SHORT_BACKTRACE = Guard "std::sys::backtrace::..";
    PANIC_HANDLERS = Guard "__rustc::rust_..";
    START_PANIC = Guard "__rustc::__rust_start_panic";
    UNWINDER = Aid "panic_unwind::..";
    PANIC_FMT = Aid "core::panicking::panic_fmt";
    PANIC_NOUNWIND_FMT = Aid "core::panicking::panic_nounwind_fmt";
    PANIC_NOUNWIND = Guard "core::panicking::panic_nounwind..";
    CANNOT_UNWIND = Aid "core::panicking::panic_cannot_unwind";
    PANIC_IN_CLEANUP = Aid "core::panicking::panic_in_cleanup";
    PANIC_WITH_LITERAL = Guard "core::panicking::panic";
    ASSERT_FAILED = Guard "core::panicking::assert_..";
    DEFAULT_HOOK = Aid "std::panicking::default_hook";
    RESUME_UNWIND = Guard "std::panic..::resume_unwind";

    // The panics that rustc inserts.
    ARITHMETIC_PANIC = Aid "core::panicking::panic_const..";
    BOUNDS_PANIC = Aid "core::panicking::panic_bounds_check";
    MISALIGNED_PANIC = Aid "core::panicking::panic_misaligned_pointer_dereference";
    NULL_POINTER_PANIC = Aid "core::panicking::panic_null_pointer_dereference";
    NULL_REFERENCE_PANIC = Aid "core::panicking::panic_null_reference_constructed" since 99;
    INVALID_ENUM_PANIC = Aid "core::panicking::panic_invalid_enum_construction";

    // std's checks of its unsafe functions.
    PRECONDITION_CHECK = Guard "..::precondition_check";
    UB_CHECKS = Aid "core::ub_checks::..";
    IS_NONOVERLAPPING = Aid "core::ub_checks::maybe_is_nonoverlapping::runtime";
    IS_ALIGNED_TO = Aid "..::is_aligned_to";
    UNIT_IS_ALIGNED_TO = Aid "<*const ()>::is_aligned_to";
    DISJOINT_COPY_CHECK = Aid "core::ptr::copy_nonoverlapping::precondition_check";
    UNREACHABLE_CHECK = Aid "core::hint::unreachable_unchecked::precondition_check";
    ASSERT_CHECK = Aid "core::hint::assert_unchecked::precondition_check";
    ARITHMETIC_CHECK = Aid "..::unchecked_..::precondition_check";
    OFFSET_CHECK = Aid "<*..>::offset::precondition_check";
    DISTANCE_CHECK = Aid "<*..>::offset_from_unsigned::precondition_check";
    POINTER_METHOD = Aid "<*..";
    NON_NULL_METHOD = Aid "<core::ptr::non_null::NonNull<..";

    // Functions and types whose rules the instructions do not show.
    UNINITIALIZED = Guard "core::mem::uninitialized::<..>";
    BOX = Guard "alloc::boxed::Box<..";
    DESTRUCTOR = Aid "<.. as core::ops::drop::Drop>::drop";
    ATOMIC_FUNCTION = Guard "core::sync::atomic::..";
    ATOMIC_METHOD = Guard "<core::sync::atomic::..";
    EXPOSE = Aid "<*..>::expose_provenance";
    FROM_UTF8 = Aid "core::str::converts::from_utf8";

    // The system layer.
    STDIO = Aid "std::io::stdio::..";
    PRINT = Aid "std::io::stdio::_print";
    EPRINT = Aid "std::io::stdio::_eprint";
    LOCK_STDOUT = Guard "<std::io::stdio::Stdout>::lock";
    LOCK_STDERR = Guard "<std::io::stdio::Stderr>::lock";
    HASH_KEYS = Aid "<std::hash::random::RandomState>::new::..";
    HASH_TABLE = Aid "<std::collections::hash::..";
    HASH_ITERATOR = Guard "<std::collections::hash::..Iterator>::..";
    HASH_RETAIN = Guard "<std::collections::hash::..>::retain..";
    RANDOM_KEYS = Aid "std::sys::random::linux::hashmap_random_keys";
    THREAD_CLEANUP = Aid "std::sys::thread_local::guard::..";
    IS_FEATURE_DETECTED = Aid "std_detect::detect::arch::x86::__is_feature_detected::..";
    DETECTED_FEATURES = Aid "std_detect::..";
    REGISTER_DESTRUCTOR = Guard "std::sys::thread_local::destructors::linux_like::register";
    START = Aid "std::rt::lang_start_internal";
    EXIT = Aid "std::process::exit";
    ARGS = Guard "std::env::args";
    ARGS_OS = Guard "std::env::args_os";
    CAPTURE_BACKTRACE = Aid "<std::backtrace::Backtrace>::capture";
    PARALLELISM = Aid "std::thread::functions::available_parallelism";
    VARS = Aid "std::env::vars";
    VARS_OS = Aid "std::env::vars_os";
    NEXT_VAR = Guard "<std::env::Vars as core::iter::traits::iterator::Iterator>::next";
    NEXT_VAR_OS = Guard "<std::env::VarsOs as core::iter::traits::iterator::Iterator>::next";
    VARS_HINT = Guard "<std::env::Vars as core::iter::traits::iterator::Iterator>::size_hint";
    VARS_OS_HINT = Guard "<std::env::VarsOs as core::iter::traits::iterator::Iterator>::size_hint";

    // Threads.
    THREAD_START = Guard "<std::sys::thread::unix::Thread>::new::thread_start";
    DROP_SIGNAL_STACK = Aid "std::sys::pal::unix::stack_overflow::imp::drop_handler" until 95;
    DROP_HANDLER = Aid "<std::sys::pal::unix::stack_overflow::Handler as core::ops::drop::Drop>::drop";
    THREAD_NAME = Aid "<std::thread::thread::Thread>::name";
    SCOPE = Aid "std::thread::scoped::scope::<..>";
    SPAWN_SCOPED = Aid "..>::spawn_scoped::<..>";
    CONDVAR = Guard "<std::sys::sync::condvar::..";
    PARK = Guard "std::thread::functions::park";
    PARK_TIMEOUT = Aid "..::park_timeout";
    LOCK_CONTENDED = Aid "<std::sys::sync::mutex::futex::Mutex>::lock_contended";
    READ_CONTENDED = Aid "<std::sys::sync::rwlock::futex::RwLock>::read_contended";
    WRITE_CONTENDED = Aid "<std::sys::sync::rwlock::futex::RwLock>::write_contended";
    WAKE_WAITERS = Aid "<std::sys::sync::rwlock::futex::RwLock>::wake_writer_or_readers";
    CHANNEL_WAIT = Aid "<std::sync::mpmc::context::Context>::with::<.., ()>";
    CHANNEL = Aid "<std::sync::mpmc::..";
    BACKOFF = Aid "<std::sync::mpmc::utils::Backoff>::spin_..";
}
