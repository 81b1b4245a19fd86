//! Callers that a contract would prove, and that fail when the real body runs.

use membound::{any, any_where, mem, Arbitrary};
use std::hint::black_box;
use std::mem::MaybeUninit;

// A sound contract, proved for all inputs.

#[membound::ensures(|slot| *slot < 8)]
fn slot(key: u8) -> usize {
    usize::from(key) % 8
}

/// expect: proved
#[membound::proof_for_contract(slot)]
fn slot_contract() {
    slot(any());
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(slot)]
fn sound_contract() {
    let table = Box::new([0u8; 8]);
    black_box(unsafe { *table.as_ptr().add(slot(any())) });
}

// The contract is false.

#[membound::ensures(|slot| *slot < 8)]
fn slot_unproved(key: u8) -> usize {
    usize::from(key) % 9
}

fn unproved() {
    let table = Box::new([0u8; 8]);
    black_box(unsafe { *table.as_ptr().add(slot_unproved(any())) });
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(slot_unproved)]
fn unproved_by_contract() {
    unproved();
}

// The body panics.

#[membound::ensures(|half| *half <= 127)]
fn halve(even: u8) -> u8 {
    assert!(even % 2 == 0);
    even / 2
}

fn panicking() {
    halve(any());
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(halve)]
fn panicking_by_contract() {
    panicking();
}

// The body returns a value that the type's `Arbitrary` never makes.

#[derive(Clone, Copy)]
struct Digit(u8);

impl Arbitrary for Digit {
    fn any() -> Self {
        Digit(any_where(|value: &u8| *value < 10))
    }
}

#[membound::requires(byte >= b'0')]
fn digit_of(byte: u8) -> Digit {
    Digit(byte - b'0')
}

fn result_breaks_invariant() {
    let digit = digit_of(any_where(|byte: &u8| *byte >= b'0'));
    let table = Box::new([0u8; 10]);
    black_box(unsafe { *table.as_ptr().add(digit.0.into()) });
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(digit_of)]
fn result_breaks_invariant_by_contract() {
    result_breaks_invariant();
}

// The body de-initializes its target.

#[membound::modifies(slot)]
fn take(slot: &mut MaybeUninit<u32>) -> u32 {
    unsafe { std::mem::replace(slot, black_box(MaybeUninit::uninit())).assume_init() }
}

fn read_after_take() {
    let mut slot = MaybeUninit::new(any());
    take(&mut slot);
    if unsafe { slot.assume_init() } == 7 {
        black_box(());
    }
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(take)]
fn read_after_take_by_contract() {
    read_after_take();
}

// The body allocates behind a handle.

#[membound::ensures(|handle| *handle != 0)]
fn open(value: u8) -> usize {
    Box::into_raw(Box::new(value)) as usize
}

fn never_closed() {
    open(any());
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(open)]
fn never_closed_by_contract() {
    never_closed();
}

// The contract holds for small inputs only.

#[membound::ensures(|len| *len <= 2)]
fn varint_len(value: u32) -> usize {
    (32 - (value | 1).leading_zeros() as usize).div_ceil(7)
}

fn beyond_the_proof() {
    let mut out = Box::new([0u8; 2]);
    unsafe { out.as_mut_ptr().write_bytes(0x80, varint_len(any())) };
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(varint_len)]
fn beyond_the_proof_by_contract() {
    beyond_the_proof();
}

// The contract holds for distinct pointers, and the caller passes the same one twice.

#[membound::requires(mem::can_write(a, 1) && mem::can_write(b, 1))]
#[membound::modifies(a, b)]
#[membound::ensures(|_| unsafe { *a == old(*b) && *b == old(*a) })]
unsafe fn xor_swap(a: *mut u8, b: *mut u8) {
    *a ^= *b;
    *b ^= *a;
    *a ^= *b;
}

fn aliased() {
    let mut items = [1u8, 2];
    let start = items.as_mut_ptr();
    unsafe { xor_swap(start, start.add(usize::from(any::<bool>()))) };
    assert!(items[0] + items[1] == 3);
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(xor_swap)]
fn aliased_by_contract() {
    aliased();
}

// The base case of a recursion lies outside the harness's inputs, so it is assumed and never run.

#[membound::requires(mem::can_read(p, len))]
unsafe fn xor_all(p: *const u8, len: usize) -> u8 {
    if len == 0 {
        *p
    } else {
        *p ^ xor_all(p.add(1), len - 1)
    }
}

fn xor_some_bytes() {
    let bytes = membound::any_slice::<u8>(any_where(|len: &usize| (1..=8).contains(len)));
    black_box(unsafe { xor_all(bytes.as_ptr(), bytes.len()) });
}

/// expect: not-proved
#[membound::proof_for_contract(xor_all)]
fn base_case_overreads() {
    xor_some_bytes();
}

#[membound::ensures(|result| *result >= 1)]
fn factorial(n: u8) -> u64 {
    if n == 0 {
        0
    } else {
        factorial(n - 1).saturating_mul(n.into())
    }
}

/// expect: not-proved
#[membound::proof_for_contract(factorial)]
fn base_case_is_wrong() {
    factorial(any_where(|n: &u8| (1..=20).contains(n)));
}

// The contract holds while a static has its first value.

static mut LIMIT: usize = 8;

#[membound::ensures(|slot| *slot < 8)]
fn slot_below_limit(key: u8) -> usize {
    usize::from(key) % unsafe { LIMIT }
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(slot_below_limit)]
fn static_has_changed() {
    unsafe { LIMIT = 9 };
    assert!(slot_below_limit(any()) < 8);
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(slot_below_limit)]
fn static_is_as_it_was() {
    assert!(slot_below_limit(any()) < 8);
}

// The body reads what the caller has not initialized.

#[membound::requires(mem::can_read(p, 1))]
unsafe fn is_set(p: *const u8) -> bool {
    *p != 0
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(is_set)]
fn argument_is_not_initialized() {
    unsafe { is_set(MaybeUninit::uninit().as_ptr()) };
}

// Two shared references may be one.

#[membound::ensures(|are_one| !*are_one)]
fn are_one(a: &u8, b: &u8) -> bool {
    std::ptr::eq(a, b)
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(are_one)]
fn one_reference_twice() {
    let byte = any();
    assert!(!are_one(&byte, &byte));
}

#[membound::ensures(|is_ok| *is_ok)]
fn with_callback(callback: fn() -> bool) -> bool {
    callback()
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(with_callback)]
fn callback_breaks_the_contract() {
    assert!(with_callback(|| false));
}

// The caller's arguments are unlike those that the proof tries.

#[membound::requires(!bytes.is_empty())]
fn starts_with_zero(bytes: &[u8]) -> bool {
    bytes[0] == 0
}

fn ask_of_one_byte(is_written: bool) {
    let mut bytes = Vec::with_capacity(1);
    if is_written {
        bytes.push(0);
    }
    unsafe { bytes.set_len(1) };
    starts_with_zero(&bytes);
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(starts_with_zero)]
fn slice_is_not_initialized() {
    ask_of_one_byte(false);
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(starts_with_zero)]
fn slice_is_initialized() {
    ask_of_one_byte(true);
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(is_set)]
fn read_races() {
    let byte = std::sync::atomic::AtomicU8::new(0);
    std::thread::scope(|scope| {
        scope.spawn(|| byte.store(1, std::sync::atomic::Ordering::Relaxed));
        unsafe { is_set(byte.as_ptr()) };
    });
}

#[membound::modifies(to)]
fn put(to: &mut u8, from: &u8) {
    *to = *from;
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(put)]
fn references_overlap() {
    let byte = Box::into_raw(Box::new(0));
    unsafe { (put(&mut *byte, &*byte), Box::from_raw(byte)) };
}

static SENTINEL: u8 = 0;

#[membound::ensures(|is_it| !*is_it)]
fn is_sentinel(byte: &u8) -> bool {
    std::ptr::eq(byte, &SENTINEL)
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(is_sentinel)]
fn argument_is_a_static() {
    assert!(!is_sentinel(&SENTINEL));
}

#[membound::ensures(|is_so| !*is_so)]
fn is_panicking() -> bool {
    std::thread::panicking()
}

/// expect: not-proved
#[membound::proof]
#[membound::may_panic]
#[membound::stub_verified(is_panicking)]
fn called_while_unwinding() {
    struct Asks;
    impl Drop for Asks {
        fn drop(&mut self) {
            unsafe { std::hint::assert_unchecked(!is_panicking()) };
        }
    }
    let _asks = Asks;
    black_box([0u8][any::<usize>()]);
}

// The body writes a value that is not valid.

#[membound::requires(mem::can_write(flag, 1))]
#[membound::modifies(flag)]
unsafe fn spoil(flag: *mut bool) {
    *flag.cast::<u8>() = 2;
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(spoil)]
fn flag_is_spoilt() {
    let mut flag = false;
    unsafe { spoil(&mut flag) };
    black_box(flag);
}

// The body reads beyond a reference.

#[membound::requires(mem::can_read(text.as_ptr(), text.len().saturating_add(1)))]
unsafe fn byte_after(text: &[u8]) -> u8 {
    *text.as_ptr().add(text.len())
}

/// expect: failed uninitialized
#[membound::proof]
#[membound::stub_verified(byte_after)]
fn padding_is_spare_capacity() {
    unsafe { byte_after(&Vec::with_capacity(1)) }; // fails here
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(byte_after)]
fn padding_is_initialized() {
    let bytes = any::<[u8; 2]>();
    unsafe { byte_after(std::slice::from_raw_parts(bytes.as_ptr(), 1)) };
}

// An empty slice has no block.

#[membound::ensures(|is_live| *is_live)]
fn has_block(bytes: &[u8]) -> bool {
    bytes.as_ptr() as usize > 1
}

/// expect: failed assertion
#[membound::proof]
#[membound::stub_verified(has_block)]
fn empty_vector_dangles() {
    assert!(has_block(&Vec::new())); // fails here
}

#[membound::requires(true)]
fn byte_after_start(bytes: &[u8]) -> usize {
    bytes.as_ptr() as usize + 1
}

/// expect: failed panic
#[membound::proof]
#[membound::stub_verified(byte_after_start)]
fn empty_slice_at_the_last_address() {
    let last = std::ptr::without_provenance(usize::MAX);
    byte_after_start(unsafe { std::slice::from_raw_parts(last, 0) }); // fails here
}

// A static holds more than a call by contract writes.

static mut WORD: usize = 0;

#[membound::modifies(&raw mut WORD)]
fn store_word(is_initialized: bool) {
    let word = if is_initialized { MaybeUninit::new(1) } else { MaybeUninit::uninit() };
    unsafe { (&raw mut WORD).cast::<MaybeUninit<usize>>().write(word) }
}

/// expect: failed uninitialized
#[membound::proof]
#[membound::stub_verified(store_word)]
fn static_is_left_uninitialized() {
    store_word(false);
    black_box(unsafe { WORD }); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(store_word)]
fn static_is_left_initialized() {
    store_word(true);
    black_box(unsafe { WORD });
}

#[membound::modifies(&raw mut WORD)]
fn stash_block() {
    unsafe { WORD = Box::into_raw(Box::new(1u8)) as usize }
}

/// expect: failed leak
#[membound::proof]
#[membound::stub_verified(stash_block)]
fn address_in_a_static_is_overwritten() {
    stash_block(); // fails here
    stash_block();
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(stash_block)]
fn address_in_a_static_is_kept() {
    stash_block();
}

// The body has effects that no clause can name.

unsafe extern "C" {
    safe fn strerror(code: i32) -> *const u8;
}

#[membound::requires(true)]
fn describe_unknown_error() {
    strerror(9998);
}

/// expect: failed use-after-free
#[membound::proof]
#[membound::stub_verified(describe_unknown_error)]
fn text_of_an_error_is_kept_over_the_call() {
    let text = strerror(9999);
    describe_unknown_error();
    black_box(unsafe { *text }); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::stub_verified(describe_unknown_error)]
fn text_of_an_error_is_got_after_the_call() {
    describe_unknown_error();
    black_box(unsafe { *strerror(9999) });
}

#[membound::requires(true)]
fn reset(byte: &u8) {
    mem::reset_modified(byte);
}

/// expect: failed assertion
#[membound::proof]
#[membound::stub_verified(reset)]
fn flag_is_reset_by_the_body() {
    let byte = any();
    reset(&byte);
    assert!(mem::is_modified(&byte)); // fails here
}

#[membound::requires(true)]
fn throw(code: u8) {
    std::panic::panic_any(code);
}

fn read_at_code_of_panic(code: u8) {
    if let Err(payload) = std::panic::catch_unwind(|| throw(code)) {
        let index = payload.downcast_ref::<u8>().map_or(0, |&it| it.into());
        black_box(unsafe { *[1u8, 2].as_ptr().wrapping_add(index) });
    }
}

/// expect: failed out-of-bounds
#[membound::proof]
#[membound::may_panic]
#[membound::stub_verified(throw)]
fn payload_is_too_large_an_index() {
    read_at_code_of_panic(2); // fails here
}

/// expect: proved
#[membound::proof]
#[membound::may_panic]
#[membound::stub_verified(throw)]
fn payload_is_an_index() {
    read_at_code_of_panic(1);
}

// Two instances have one name.

#[membound::ensures(|size| *size == 1)]
fn size<T>() -> usize {
    size_of::<T>()
}

/// expect: not-proved
#[membound::proof]
#[membound::stub_verified(size::<_>)]
fn types_have_one_name() {
    let small = {
        struct Local(u8);
        size::<Local>()
    };
    struct Local(u16);
    assert!(small == size::<Local>());
}

#[derive(membound::Arbitrary)]
struct Chain(pub (u8, u8), Option<Box<Chain>>);
