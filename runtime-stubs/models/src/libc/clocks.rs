//! Clocks and sleeping. In a harness any time may pass between two readings, and in a test little does.

use core::ffi::{c_int, c_long};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::errno::{EINVAL, failure};
use crate::engine::*;

/// Seconds and nanoseconds, as in `struct timespec`.
pub type Time = [c_long; 2];

const NANOS: c_long = 1_000_000_000;

/// Linux keeps time as a signed count of nanoseconds in 64 bits.
const LAST_SECOND: usize =
    (if c_long::BITS < 64 { i32::MAX as i64 } else { 9_223_372_036 }) as usize;

/// A loop that waits for the clock must not take long in a test.
const TICK: Time = [0, 100_000];

/// What the calendar says when a test starts.
const START_OF_TESTS: c_long = 1_700_000_000;

const REALTIME: c_int = 0;
const MONOTONIC: c_int = 1;
const REALTIME_COARSE: c_int = 5;
const TIMER_ABSTIME: c_int = 1;

/// The latest reading of the monotonic clock.
static mut LATEST: Time = [0, 0];
static mut WAS_READ: bool = false;

fn is_before(a: Time, b: Time) -> bool {
    (a[0] < b[0]) | (a[0] == b[0]) & (a[1] < b[1])
}

fn sum(a: Time, b: Time) -> Time {
    let carry = (a[1] + b[1] >= NANOS) as c_long;
    [a[0].saturating_add(b[0]).saturating_add(carry), a[1] + b[1] - carry * NANOS]
}

pub unsafe fn is_valid(time: *const Time) -> bool {
    let [_seconds, nanos] = [(*time)[0], (*time)[1]];
    matches!(nanos, 0..NANOS)
}

/// Reads the monotonic clock, once it has got to `earliest`.
unsafe fn advance(earliest: Time) -> Time {
    // The scheduler tries every order of the threads' accesses to this, which order nothing else.
    static ORDER: AtomicU32 = AtomicU32::new(0);
    if membound_has_threads() && !membound_is_test() {
        ORDER.fetch_add(1, Relaxed);
    }
    let now = if membound_is_test() {
        note_assumption("a test's clock advances by 0.1 ms at each reading, and by what it sleeps");
        sum(if is_before(LATEST, earliest) { earliest } else { LATEST }, TICK)
    } else {
        let now = any_time();
        membound_assume(!is_before(now, LATEST) & !is_before(now, earliest));
        now
    };
    (LATEST, WAS_READ) = (now, true);
    now
}

/// Only a program that has read the clock can tell.
unsafe fn let_pass(duration: Time) {
    if WAS_READ && (duration[0] as usize) < LAST_SECOND {
        advance(sum(advance([0, 0]), duration));
    }
}

/// A wait has come to its limit. The clock that std reads to set one stands at zero.
pub unsafe fn run_out(limit: *const Time, is_relative: bool) {
    if is_relative || membound_is_called_by_std() {
        let_pass(*limit);
    } else if WAS_READ {
        advance(*limit);
    }
}

unsafe fn calendar() -> Time {
    if membound_is_test() { sum(advance([0, 0]), [START_OF_TESTS, 0]) } else { any_time() }
}

models! {
    "membound.any_time" =>
    pub fn any_time() -> Time {
        let seconds = membound_nondet_up_to(tag::UNSIGNED, LAST_SECOND);
        [seconds as c_long, membound_nondet_up_to(tag::UNSIGNED, NANOS as usize - 1) as c_long]
    }

    "clock_gettime" =>
    pub unsafe extern "C" fn clock_gettime(clock: c_int, time: *mut Time) -> c_int {
        membound_side_effect();
        *time = match clock {
            _ if membound_is_in_condvar() || membound_is_in_park_timeout() => [0, 0],
            REALTIME | REALTIME_COARSE => calendar(),
            MONOTONIC => advance([0, 0]),
            _ => unsupported("a clock other than `CLOCK_REALTIME` and `CLOCK_MONOTONIC`"),
        };
        0
    }

    "gettimeofday" =>
    pub unsafe extern "C" fn time_of_day(time: *mut Time, zone: *mut [c_int; 2]) -> c_int {
        membound_side_effect();
        // The kernel's zone, which is obsolete and left at UTC.
        if zone as usize != 0 {
            *zone = [0, 0];
        }
        let [seconds, nanos] = calendar();
        if time as usize != 0 {
            *time = [seconds, (nanos as u32 / 1000) as c_long];
        }
        0
    }

    "time" =>
    pub unsafe extern "C" fn time(place: *mut c_long) -> c_long {
        membound_side_effect();
        let [seconds, _] = calendar();
        if place as usize != 0 {
            *place = seconds;
        }
        seconds
    }

    /// Sleeping orders nothing: any other thread may be slower still.
    "clock_nanosleep" =>
    pub unsafe extern "C" fn clock_nanosleep(clock: c_int, flags: c_int, time: *const Time, _left: *mut u8) -> c_int {
        membound_side_effect();
        if !is_valid(time) || (*time)[0] < 0 {
            return EINVAL;
        }
        match flags & TIMER_ABSTIME {
            0 => let_pass(*time),
            _ if clock == MONOTONIC => _ = advance(*time),
            _ => {}
        }
        0
    }

    "nanosleep" =>
    pub unsafe extern "C" fn nanosleep(duration: *const Time, left: *mut u8) -> c_int {
        match clock_nanosleep(MONOTONIC, 0, duration, left) {
            0 => 0,
            code => failure(code),
        }
    }

    "sleep" =>
    pub unsafe extern "C" fn sleep(seconds: u32) -> u32 {
        membound_side_effect();
        let_pass([seconds as c_long, 0]);
        0
    }

    "usleep" =>
    pub unsafe extern "C" fn usleep(microseconds: u32) -> c_int {
        membound_side_effect();
        let_pass([(microseconds / 1_000_000) as c_long, (microseconds % 1_000_000 * 1000) as c_long]);
        0
    }
}
