//! What std's locks do when they are taken already. Taking a free one and releasing it are std's own.
//!
//! How long a thread spins, and when it sleeps, changes nothing that a program can tell, but has
//! hundreds of times as many schedules. The self-check notices if std gives the bits other meanings.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed};

use crate::engine::*;

/// Of an `RwLock`. Lower values count its readers.
const WRITE_LOCKED: u32 = (1 << 30) - 1;
const WRITER_WAITS: u32 = 1 << 31;

models! {
    LOCK_CONTENDED =>
    pub fn lock_contended(state: &AtomicU32) {
        membound_tried_in_vain();
        while state.compare_exchange(0, 1, Acquire, Relaxed).is_err() {
            membound_tried_in_vain();
        }
    }

    /// A writer that waits keeps new readers out, so a thread that reads twice can deadlock.
    READ_CONTENDED =>
    pub fn read_contended(state: &AtomicU32) {
        let mut readers = 0;
        while let Err(seen) = state.compare_exchange(readers, readers + 1, Acquire, Relaxed) {
            if seen < WRITE_LOCKED {
                readers = seen;
            } else {
                membound_tried_in_vain();
            }
        }
    }

    WRITE_CONTENDED =>
    pub fn write_contended(state: &AtomicU32) {
        state.fetch_or(WRITER_WAITS, Relaxed);
        let mut free = WRITER_WAITS;
        while let Err(seen) = state.compare_exchange(free, WRITE_LOCKED, Acquire, Relaxed) {
            if seen & WRITE_LOCKED == 0 {
                free = seen;
            } else {
                membound_tried_in_vain();
            }
        }
    }

    WAKE_WAITERS =>
    pub fn wake_waiters(_state: &AtomicU32, _seen: u32) {}
}
