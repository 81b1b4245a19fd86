//! std's system layer: what is modelled, and what is refused.

use crate::*;
use std::alloc::{GlobalAlloc, System};
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::io::{self, BufRead, Read, Write};

/// Every case runs under this allocator, which the checker's own must replace.
struct Refusing;

unsafe impl GlobalAlloc for Refusing {
    unsafe fn alloc(&self, _: Layout) -> *mut u8 {
        std::ptr::null_mut()
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}

#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

/// expect: failed invalid-free
#[membound::proof]
fn system_block_freed_by_a_box() {
    drop(unsafe { Box::from_raw(System.alloc_zeroed(bytes(1))) }); // fails here
}

/// expect: proved
#[membound::proof]
fn each_block_freed_by_its_allocator() {
    let boxed = Box::new(0u8);
    unsafe {
        let block = System.realloc(System.alloc_zeroed(bytes(1)), bytes(1), 64);
        assert!(*block == *boxed);
        System.dealloc(block, bytes(64));
    }
}

/// expect: failed invalid-free
#[membound::proof]
fn system_block_freed_with_another_size() {
    unsafe { System.dealloc(System.alloc(bytes(2)), bytes(1)) }; // fails here
}

/// expect: failed invalid-free
#[membound::proof]
fn system_block_grown_with_another_alignment() {
    unsafe { System.realloc(System.alloc(Layout::new::<u16>()), bytes(2), 4) }; // fails here
}

fn grow_to(size: usize) {
    let old = allocate(bytes(1));
    let block = unsafe { std::alloc::realloc(old, bytes(1), size) };
    let (block, size) = if block.is_null() { (old, 1) } else { (block, size) };
    unsafe { std::alloc::dealloc(block, bytes(size)) };
}

/// expect: failed precondition (by reasoning)
#[membound::proof]
fn block_grown_beyond_half_of_memory() {
    grow_to(between(1, isize::MAX as usize + 1)); // fails here
}

/// expect: proved
#[membound::proof]
fn block_grown_to_half_of_memory() {
    grow_to(between(1, isize::MAX as usize));
}

fn print_start_of_buffer(len: usize) {
    let mut text = String::with_capacity(16);
    text.push_str("ten bytes.");
    unsafe { text.as_mut_vec().set_len(len) };
    print!("{text}");
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn spare_capacity_printed() {
    print_start_of_buffer(upto(11)); // fails here
}

/// expect: proved
#[membound::proof]
fn written_bytes_printed() {
    print_start_of_buffer(upto(10));
}

struct Release(Cell<*mut u8>);

impl Drop for Release {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.0.get()) }); // fails here
    }
}

thread_local! {
    static OWNER: Release = Release(Cell::new(Box::into_raw(Box::new(1))));
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// expect: failed double-free|use-after-free
#[membound::proof]
fn thread_local_destructor_frees_again() {
    OWNER.with(|owner| drop(unsafe { Box::from_raw(owner.0.get()) }));
}

/// expect: proved
#[membound::proof]
fn thread_local_destructors_free_once() {
    if any() {
        OWNER.with(|owner| unsafe { *owner.0.get() += 1 });
    }
    LOG.with_borrow_mut(|log| log.push("entry".to_owned()));
}

/// expect: proved
#[membound::proof]
fn io_errors_of_every_representation() {
    let code: i32 = any();
    let error = match below(3) {
        0 => io::Error::from_raw_os_error(code),
        1 => io::ErrorKind::NotFound.into(),
        _ => io::Error::new(io::ErrorKind::InvalidData, "boxed"),
    };
    match (error.raw_os_error(), error.get_ref()) {
        (Some(raw), _) => assert!(raw == code),
        (None, Some(inner)) => assert!(inner.to_string() == "boxed"),
        (None, None) => assert!(error.kind() == io::ErrorKind::NotFound),
    }
}

/// expect: failed leak
#[membound::proof]
fn boxed_io_error_forgotten() {
    std::mem::forget(io::Error::other("boxed")); // fails here
}

/// expect: proved
#[membound::proof]
fn short_input_is_an_error() {
    let (input, mut header) = (any_vec::<u8, 6>(), [0; 4]);
    let outcome = io::Cursor::new(&input).read_exact(&mut header);
    assert!(outcome.is_ok() == (input.len() >= 4));
    assert!(io::BufReader::new(&b"a\nb"[..]).lines().count() == 2);
}

/// expect: proved
#[membound::proof]
fn written_to_standard_output() {
    writeln!(io::stdout().lock(), "{}", 7).unwrap();
    writeln!(io::stderr(), "{:?}", std::thread::current().name()).unwrap();
}

/// expect: proved
#[membound::proof]
fn thread_spawned() {
    std::thread::spawn(|| {}).join().unwrap();
}

/// expect: proved
#[membound::proof]
fn thread_spawned_in_a_scope() {
    std::thread::scope(|scope| drop(scope.spawn(|| {})));
}

/// expect: inconclusive unsupported
#[membound::proof]
fn file_opened() {
    black_box(std::fs::read("input").is_ok());
}

/// expect: failed deadlock
#[membound::proof]
fn lock_taken_twice() {
    let mutex = std::sync::Mutex::new(0);
    let _guards = (mutex.lock(), mutex.lock()); // fails here
}

/// expect: proved
#[membound::proof]
fn channel_within_one_thread() {
    let (sender, receiver) = std::sync::mpsc::channel();
    let message: u8 = any();
    sender.send(Box::new(message)).unwrap();
    assert!(*receiver.recv().unwrap() == message);
}

/// expect: proved
#[membound::proof]
fn libm_on_constants() {
    let one = black_box(1f64);
    assert!((one.sin().powi(2) + one.cos().powf(2.0) - 1.0).abs() < 1e-9);
    assert!(
        (one.exp().ln() + one.asinh().sinh() + (one as f32).hypot(0.0) as f64 - 3.0).abs() < 1e-6
    );
}

/// expect: proved
#[membound::proof]
fn any_sine_is_clamped() {
    let index = (any::<f32>().sin() as usize).min(3);
    black_box(unsafe { [0u8; 4].get_unchecked(index) });
}

// It holds, but the result of `sin` is taken to be arbitrary.
/// expect: inconclusive unsupported
#[membound::proof]
fn bound_of_the_sine() {
    assert!(!(any::<f32>().sin() > 2.0));
}

/// expect: proved
#[membound::proof]
fn os_error_formatted() {
    assert!(io::Error::from_raw_os_error(2).to_string().ends_with("(os error 2)"));
}

fn write_start_of_buffer(len: usize) {
    let mut line = Vec::<u8>::with_capacity(8);
    line.extend_from_slice(b"ok");
    unsafe { line.set_len(len) };
    io::stderr().write_all(&line).unwrap();
}

/// expect: failed uninitialized (by reasoning)
#[membound::proof]
fn spare_capacity_written_out() {
    write_start_of_buffer(upto(3)); // fails here
}

/// expect: proved
#[membound::proof]
fn contents_written_out() {
    write_start_of_buffer(upto(2));
}

fn fill_as_long_as_a_variable(most: usize) {
    let len = std::env::var_os("PATH").map_or(4, |path| path.len());
    unsafe { Box::new([0u8; 4]).as_mut_ptr().write_bytes(1, len.min(most)) };
}

/// expect: failed out-of-bounds
#[membound::proof]
fn variable_sets_the_length() {
    fill_as_long_as_a_variable(usize::MAX); // fails here
}

/// expect: proved
#[membound::proof]
fn variable_sets_a_limited_length() {
    fill_as_long_as_a_variable(4);
}

/// expect: failed assertion
#[membound::proof]
fn first_key_taken_to_be_the_first_inserted() {
    assert!(HashMap::from([(1u8, 'a'), (2, 'b')]).keys().next() == Some(&1)); // fails here
}

/// expect: failed assertion
#[membound::proof]
fn first_key_taken_to_be_the_last_inserted() {
    assert!(HashMap::from([(1u8, 'a'), (2, 'b')]).keys().next() == Some(&2)); // fails here
}

/// expect: proved
#[membound::proof]
fn sets_are_equal_in_any_order() {
    assert!(HashSet::from([1u8, 2]) == HashSet::from([2, 1]));
}

#[inline(never)]
fn lose_a_block() {
    std::mem::forget(Box::new(1));
}

/// expect: failed leak
#[membound::proof]
fn block_lost_before_exit() {
    lose_a_block(); // fails here
    std::process::exit(0);
}

/// expect: failed leak
#[membound::proof]
fn temporary_forgotten_before_exit() {
    std::mem::forget(Box::new(1)); // fails here
    std::process::exit(0);
}

/// expect: failed leak
#[membound::proof]
fn wrapped_temporary_forgotten_before_exit() {
    std::mem::forget(Some(vec![1])); // fails here
    std::process::exit(0);
}

/// expect: failed leak
#[membound::proof]
fn variable_forgotten_before_exit() {
    let block = Box::new(1); // fails here
    std::mem::forget(block);
    std::process::exit(0);
}

/// expect: failed leak
#[membound::proof]
fn vector_forgotten_in_some_runs_before_exit() {
    let bytes = vec![1u8]; // fails here
    if any() {
        std::mem::forget(bytes);
    }
    std::process::exit(0);
}

/// expect: failed leak
#[membound::proof]
fn variable_borrowed_and_forgotten_before_exit() {
    let bytes = vec![1u8]; // fails here
    assert!(bytes.len() == 1);
    std::mem::forget(bytes);
    std::process::exit(0);
}

/// expect: proved
#[membound::proof]
fn forgotten_variable_is_assigned_again_before_exit() {
    let mut bytes = Vec::<u8>::new();
    assert!(bytes.is_empty());
    std::mem::forget(bytes);
    bytes = vec![1];
    std::process::exit(bytes.len() as i32 - 1);
}

/// expect: proved
#[membound::proof]
fn forgotten_variable_is_only_pointed_to_at_exit() {
    let bytes = vec![2u8];
    let _place = &raw const bytes;
    std::mem::forget(bytes);
    std::process::exit(0);
}

/// expect: proved
#[membound::proof]
fn forgotten_variables_are_still_pointed_to_at_exit() {
    let block = Box::new(1);
    let block = Box::into_raw(block);
    #[allow(forgetting_copy_types)]
    std::mem::forget(block);
    let bytes = vec![2u8];
    let place = &raw const bytes;
    std::mem::forget(bytes);
    let bytes = unsafe { place.read() };
    assert!(bytes[0] == 2);
    std::process::exit(0);
}

/// expect: proved
#[membound::proof]
fn temporaries_own_their_blocks_at_an_exit_that_cannot_unwind() {
    unsafe extern "C" {
        safe fn exit(status: i32) -> !;
    }
    fn attempt() -> Result<(), Box<u8>> {
        Err(Box::new(1))
    }
    if any() {
        exit(*Box::new(0));
    }
    match (attempt(), 1) {
        (Ok(()), _) => exit(1),
        (Err(_), _) => exit(0),
    }
}

/// expect: proved
#[membound::proof]
fn blocks_held_by_unused_variables_at_exit() {
    fn exit_with(_: *mut u8, (_first, _second): (Box<u8>, &u8)) {
        std::process::exit(0)
    }
    let _kept = std::mem::ManuallyDrop::new(Box::new(1));
    exit_with(Box::into_raw(Box::new(2)), (Box::new(3), Box::leak(Box::new(4))));
}

/// expect: proved
#[membound::proof]
fn blocks_still_held_at_exit() {
    let (_owned, raw) = (vec![Box::new(1)], Box::into_raw(Box::new(2)));
    if any() {
        std::process::exit(0);
    }
    drop(unsafe { Box::from_raw(raw) });
}
