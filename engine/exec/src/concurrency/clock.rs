//! Vector clocks: for each thread, how many of its events are known.

use smallvec::SmallVec;

const EPOCH_BITS: u32 = 22;

/// In one execution.
pub const MOST_THREADS: usize = 1 << (u32::BITS - EPOCH_BITS);
pub const MOST_EVENTS: u64 = (1 << EPOCH_BITS) - 8;

/// They are numbered in the order in which an execution spawns them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThreadId(pub u16);

impl ThreadId {
    pub const MAIN: ThreadId = ThreadId(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Default)]
pub(super) struct Clock(SmallVec<[u32; 4]>);

impl Clock {
    #[inline]
    pub fn get(&self, thread: ThreadId) -> u32 {
        self.0.get(thread.index()).copied().unwrap_or(0)
    }

    pub fn set(&mut self, thread: ThreadId, events: u32) {
        self.0.resize(self.0.len().max(thread.index() + 1), 0);
        self.0[thread.index()] = events;
    }

    pub fn join(&mut self, other: &Clock) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(ours, &theirs)| *ours = theirs.max(*ours));
    }
}

/// A thread between two of its releases. No other thread can tell apart the moments of that stretch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(u32);

impl Stamp {
    /// Of all that comes before the first spawn.
    pub const START: Stamp = Stamp(0);

    pub fn thread(self) -> ThreadId {
        ThreadId((self.0 >> EPOCH_BITS) as u16)
    }
}

/// Where a thread is, and what happens before that.
#[derive(Clone, Default)]
pub struct Standpoint {
    stamp: Stamp,
    known: Clock,
}

impl Standpoint {
    /// `epoch` is one more than the number of the thread's latest event that released.
    pub(super) fn new(thread: ThreadId, epoch: u32, known: Clock) -> Standpoint {
        Standpoint { stamp: Stamp(u32::from(thread.0) << EPOCH_BITS | epoch), known }
    }

    #[inline(always)]
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    /// Whether what was done under the stamp happens before this.
    #[inline]
    pub fn follows(&self, stamp: Stamp) -> bool {
        stamp.thread() == self.stamp.thread()
            || self.known.get(stamp.thread()) >= stamp.0 & ((1 << EPOCH_BITS) - 1)
    }
}
