//! Replacing a function for one harness.

use crate::*;
use membound::mem;

fn worker_count() -> usize {
    2
}

fn any_worker_count() -> usize {
    upto(4)
}

fn last_worker_load(loads: &[u8; 4]) -> u8 {
    loads[worker_count() - 1]
}

/// expect: failed panic
#[membound::proof]
#[membound::stub(worker_count, any_worker_count)]
fn stub_may_give_zero() {
    black_box(last_worker_load(&any())); // fails here
}

/// expect: proved
#[membound::proof]
fn other_harnesses_keep_the_real_function() {
    let loads = any();
    assert!(last_worker_load(&loads) == loads[1]);
}

struct Sensor {
    channel: u8,
}

impl Sensor {
    fn sample(&self) -> u16 {
        unimplemented!("needs the board")
    }

    fn bucket(&self) -> usize {
        self.sample() as usize >> 7
    }
}

fn ten_bit_sample(sensor: &Sensor) -> u16 {
    assert!(sensor.channel == 5);
    any::<u16>() & 0x3ff
}

/// expect: proved
#[membound::stub(Sensor::sample, ten_bit_sample)]
#[membound::proof]
fn method_stubbed() {
    let histogram = [0u32; 8];
    let sensor = Sensor { channel: 5 };
    black_box(unsafe { *histogram.get_unchecked(sensor.bucket()) });
}

extern "C" {
    fn radio_receive(buffer: *mut u8, capacity: usize) -> usize;
}

unsafe fn any_frame(buffer: *mut u8, capacity: usize) -> usize {
    assert!(mem::can_write(buffer, capacity));
    let received = upto(capacity);
    mem::havoc(buffer, received);
    received
}

/// expect: proved
#[membound::proof]
#[membound::stub(radio_receive, any_frame)]
fn foreign_fill_makes_bytes_readable() {
    let mut frame = Vec::<u8>::with_capacity(8);
    unsafe {
        let received = radio_receive(frame.as_mut_ptr(), 8);
        frame.set_len(received);
    }
    if frame.last() == Some(&0) {
        frame.pop();
    }
}

/// expect: failed out-of-bounds
#[membound::proof]
#[membound::stub(radio_receive, any_frame)]
fn foreign_length_byte_trusted() {
    let mut frame = Box::new([0u8; 8]);
    let received = unsafe { radio_receive(frame.as_mut_ptr(), 8) };
    let payload = frame[0] as usize;
    if payload <= received {
        black_box(unsafe { *frame.as_ptr().add(payload) }); // fails here
    }
}

trait Clock {
    fn now(&self) -> u32;
}

impl Clock for Sensor {
    fn now(&self) -> u32 {
        unimplemented!("needs the board")
    }
}

fn noon(_: &Sensor) -> u32 {
    12
}

/// expect: proved
#[membound::proof]
#[membound::stub(<Sensor as Clock>::now, noon)]
fn trait_method_however_it_is_called() {
    let sensor = Sensor { channel: 0 };
    let pointer: fn(&Sensor) -> u32 = black_box(Clock::now);
    assert!(sensor.now() + black_box(&sensor as &dyn Clock).now() + pointer(&sensor) == 36);
}

fn width<T>() -> usize {
    size_of::<T>()
}

fn constant<const N: usize>() -> usize {
    N
}

/// expect: proved
#[membound::proof]
#[membound::stub(width::<Result<u8, u8>>, constant::<7>)]
#[membound::stub(worker_count, constant::<3>)]
fn only_the_named_instance() {
    assert!(width::<Result<u8, u8>>() == 7 && width::<u16>() == 2 && worker_count() == 3);
}

fn one_more_worker() -> usize {
    worker_count() + 1
}

/// expect: proved
#[membound::proof]
#[membound::stub(worker_count, one_more_worker)]
fn stub_calls_the_real_function() {
    assert!(worker_count() == 3);
}

#[track_caller]
fn checked_half(value: u8) -> u8 {
    assert!(value % 2 == 0);
    value / 2
}

fn any_half(value: u8) -> u8 {
    value / 2
}

/// expect: proved
#[membound::proof]
#[membound::stub(checked_half, any_half)]
fn function_that_tracks_its_caller() {
    assert!(checked_half(any()) < 128);
}

fn first_process() -> u32 {
    1
}

/// expect: proved
#[membound::proof]
#[membound::stub(std::process::id, first_process)]
fn function_of_std() {
    assert!(std::process::id() == 1);
}

extern "C" {
    fn strlen(text: *const std::ffi::c_char) -> usize;
    fn printf(format: *const u8, ...) -> i32;
}

fn seven(_: *const std::ffi::c_char) -> usize {
    7
}

fn refuse_to_print(_: *const u8) -> i32 {
    -1
}

/// expect: proved
#[membound::proof]
#[membound::stub(strlen, seven)]
#[membound::stub(printf, refuse_to_print)]
fn functions_that_have_models() {
    assert!(unsafe { strlen(c"a".as_ptr()) == 7 && printf(b"%d\0".as_ptr(), 1) == -1 });
}

fn never_a_boundary(_: &str, _: usize) -> bool {
    false
}

// Slicing has the test inlined.
/// expect: inconclusive unsupported
#[membound::proof]
#[membound::stub(str::is_char_boundary, never_a_boundary)]
fn inlined_copy_is_reached() {
    assert!("ab".get(1..).is_some());
}

/// expect: proved
#[membound::proof]
#[membound::stub(str::is_char_boundary, never_a_boundary)]
fn inlined_copy_is_not_reached() {
    assert!(!"ab".is_char_boundary(1));
}

fn low_limit() -> u8 {
    2
}

/// expect: proved
#[membound::proof]
#[membound::stub(edition_2018::limit, low_limit)]
fn each_crates_copy_of_an_inline_function() {
    assert!(edition_2018::limit() == 2 && edition_2018::clamp(9) == 2);
}
