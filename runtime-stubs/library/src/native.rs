//! The primitives in a native run, where they hand out the values of one counterexample.
//!
//! A counterexample is words apart by white space: the format's version, `v1`, then one word for
//! each draw. A scalar is its bits in decimal. A block of bytes is `[OFFSET=BYTE,..]`, and is zero
//! at the other offsets. Spare capacity is `+COUNT`, and is left out if there is none.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::vec::Vec;

const VERSION: &str = "v1";

const OUT_OF_DATE: &str = "the counterexample does not fit this harness any more";

#[derive(Debug, PartialEq)]
enum Draw {
    Scalar(u128),
    Spare(usize),
    Bytes(Vec<(usize, u8)>),
}

struct Replay {
    draws: VecDeque<Draw>,
    /// A run that survives its fault may draw more than was recorded. It gets zeros.
    has_overrun: bool,
}

/// The payload that ends a run whose made-up zeros break an assumption.
struct Overrun;

/// The threads that a harness spawns draw from it too, so tests replay one at a time.
static CURRENT: Mutex<Option<Replay>> = Mutex::new(None);
static TURN: Mutex<()> = Mutex::new(());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn run(harness: fn(), counterexample: &str) {
    let draws = parse(counterexample).unwrap_or_else(|problem| panic!("{problem}"));
    let _turn = lock(&TURN);
    *lock(&CURRENT) = Some(Replay { draws, has_overrun: false });
    let result = std::panic::catch_unwind(harness);
    *lock(&CURRENT) = None;
    match result {
        Err(payload) if !payload.is::<Overrun>() => std::panic::resume_unwind(payload),
        _ => {}
    }
}

fn parse(text: &str) -> Result<VecDeque<Draw>, &'static str> {
    let mut words = text.split_whitespace();
    if words.next() != Some(VERSION) {
        return Err("the counterexample does not start with `v1`: another membound wrote it");
    }
    let draw = |word: &str| {
        if let Some(count) = word.strip_prefix('+') {
            return count.parse().ok().map(Draw::Spare);
        }
        let Some(block) = word.strip_prefix('[') else {
            return word.parse().ok().map(Draw::Scalar);
        };
        let entries = block.strip_suffix(']')?.split_terminator(',').map(|entry| {
            let (offset, byte) = entry.split_once('=')?;
            Some((offset.parse().ok()?, byte.parse().ok()?))
        });
        entries.collect::<Option<_>>().map(Draw::Bytes)
    };
    words.map(draw).collect::<Option<_>>().ok_or("the counterexample is malformed")
}

fn with_replay<T>(action: impl FnOnce(&mut Replay) -> T) -> T {
    let result = lock(&CURRENT).as_mut().map(action);
    result.expect("membound's inputs work only under `cargo membound` or `membound::replay`")
}

fn next() -> Option<Draw> {
    with_replay(|replay| {
        replay.has_overrun |= replay.draws.is_empty();
        replay.draws.pop_front()
    })
}

fn scalar<T: TryFrom<u128>>(most: u128) -> T {
    let bits = match next() {
        Some(Draw::Scalar(bits)) if bits <= most => Some(bits),
        Some(_) => None,
        None => Some(0),
    };
    bits.and_then(|bits| T::try_from(bits).ok()).expect(OUT_OF_DATE)
}

fn spare(most: usize) -> usize {
    let count = with_replay(|replay| match replay.draws.front() {
        Some(&Draw::Spare(count)) => replay.draws.pop_front().map_or(0, |_| count),
        _ => 0,
    });
    assert!(count <= most, "{OUT_OF_DATE}");
    count
}

pub mod primitives {
    use super::*;

    macro_rules! integers {
        ($($name:ident: $type:ty,)*) => {$(
            pub fn $name(_tag: u32) -> $type {
                scalar(u128::MAX)
            }
        )*};
    }

    integers! {
        membound_nondet_u8: u8,
        membound_nondet_u16: u16,
        membound_nondet_u32: u32,
        membound_nondet_u64: u64,
        membound_nondet_u128: u128,
    }

    pub fn membound_nondet_bool(_tag: u32) -> bool {
        scalar::<u8>(1) == 1
    }

    pub fn membound_nondet_up_to(tag: u32, max: usize) -> usize {
        if tag == crate::protocol::tag::SPARE {
            return spare(max);
        }
        scalar(max as u128)
    }

    /// # Safety
    /// `start` must be valid for writing `len` bytes.
    pub unsafe fn membound_nondet_bytes(start: *mut u8, len: usize) {
        let set = match next() {
            Some(Draw::Bytes(set)) if set.iter().all(|&(offset, _)| offset < len) => set,
            Some(_) => panic!("{OUT_OF_DATE}"),
            None => Vec::new(),
        };
        // SAFETY: every offset is below `len`.
        unsafe {
            start.write_bytes(0, len);
            set.into_iter().for_each(|(offset, byte)| start.add(offset).write(byte));
        }
    }

    pub fn membound_shape(_text: *const u8, _len: usize) {}

    pub fn membound_assume(condition: bool) {
        if !condition && with_replay(|replay| replay.has_overrun) {
            std::panic::resume_unwind(std::boxed::Box::new(Overrun));
        }
        assert!(condition, "{OUT_OF_DATE}: it breaks an assumption");
    }

    pub fn membound_cover(_condition: bool, _text: *const u8, _len: usize) {}

    /// A native run cannot tell what a pointer points to, so the checker's answers are recorded.
    macro_rules! questions {
        ($($name:ident($($type:ty),*),)*) => {$(
            pub fn $name($(_: $type),*) -> bool {
                scalar::<u8>(1) == 1
            }
        )*};
    }

    questions! {
        membound_can_read(*const u8, usize),
        membound_can_write(*const u8, usize),
        membound_is_initialized(*const u8, usize, usize),
        membound_is_live(*const u8),
        membound_same_allocation(*const u8, *const u8),
        membound_is_modified(*const u8),
    }

    pub fn membound_reset_modified(_pointer: *const u8) {}

    pub fn membound_device(_start: *const u8, _len: usize) {}
}
