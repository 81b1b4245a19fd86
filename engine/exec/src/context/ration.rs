//! A search's share of the work, and what it tells the portfolio that hands the shares out.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::task::Poll;
use std::time::Instant;

use membound_solver::Work;
use rustc_hash::FxHashMap;

use super::Halt;
use crate::outcome::Bottleneck;
use crate::outcome::Stats;
use crate::thread::Trace;

pub struct Ration {
    deadline: Instant,
    turn_end: Cell<Work>,
    /// Why the search has to end, if it does.
    stop: Cell<Option<Halt>>,
    standing: Cell<Standing>,
    stats: Cell<Stats>,
    /// Where the search was at the end of its turns, with their work.
    profile: RefCell<FxHashMap<Trace, Work>>,
    profiled: Cell<Work>,
}

/// How a search is doing.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    pub spent: Work,
    /// The part that went to queries which needed a back end.
    pub solving: Work,
    /// A measure of the memory in use.
    pub size: usize,
    pub waiting_states: usize,
    /// Until a state has forked, all policies for merging do the same.
    pub has_forked: bool,
    /// The most iterations of one loop that have depended on the inputs. Very many others count too.
    pub longest_loop: u32,
    /// The same for recursion.
    pub deepest_recursion: u32,
    /// It is unrolling a loop that has gone on for so long that it will hardly end.
    pub seems_endless: bool,
    /// Its first try at induction has failed.
    pub has_missed: bool,
    pub has_finding: bool,
    /// What the latest pass took, if it has run every loop to its end and has only obligations left.
    pub run_out: Option<Extent>,
    /// Every run with at most so many iterations of each loop has been checked.
    pub checked_bound: Option<u64>,
    /// Every schedule with at most so many preemptions has been checked.
    pub checked_preemptions: Option<u64>,
    pub has_threads: bool,
    /// It has kept states apart by where they read their input.
    pub follows_positions: bool,
    /// What the latest query that outlasted a turn was made of.
    pub hard_query: Option<Bottleneck>,
}

/// The size of a pass. Two that agree in it have very likely made the same formula.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Extent {
    pub instructions: u64,
    pub merges: u64,
    pub obligations: usize,
}

impl Ration {
    pub fn new(deadline: Instant) -> Ration {
        let (turn_end, stop, standing, stats, profile, profiled) = Default::default();
        Ration { deadline, turn_end, stop, standing, stats, profile, profiled }
    }

    pub fn grant(&self, turn: Work) {
        self.turn_end.set(self.standing().spent + turn);
    }

    /// Has the turn end at the next checkpoint, for news that may change whose turn it is.
    pub fn cut_turn_short(&self) {
        if self.stopped().is_none() {
            self.grant(Work::NONE);
        }
    }

    /// The search halts at its next checkpoint, and needs no further turn to say what it found.
    pub fn stop(&self, why: Halt) {
        self.stop.set(Some(why));
        self.turn_end.set(Work::UNLIMITED);
    }

    pub fn standing(&self) -> Standing {
        self.standing.get()
    }

    pub fn report(&self, change: impl FnOnce(&mut Standing)) {
        let mut standing = self.standing();
        change(&mut standing);
        self.standing.set(standing);
    }

    /// Of the passes that have ended.
    pub fn stats(&self) -> Stats {
        self.stats.get()
    }

    pub fn take_profile(&self) -> FxHashMap<Trace, Work> {
        self.profile.take()
    }

    pub(super) fn add_stats(&self, mut stats: Stats) {
        stats += self.stats();
        self.stats.set(stats);
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    pub(super) fn stopped(&self) -> Option<Halt> {
        self.stop.get()
    }

    pub(super) fn left_in_turn(&self) -> Work {
        self.turn_end.get() - self.standing().spent
    }

    /// Counts turns as used without using them, until `work` is or the search has to end.
    pub async fn pass_turns(&self, work: Work) {
        let end = self.standing().spent + work;
        while self.stopped().is_none() && self.standing().spent < end {
            let spent = self.standing().spent + self.left_in_turn();
            self.report(|standing| standing.spent = spent);
            self.profiled.set(spent);
            self.end_turn(Trace::new()).await;
        }
    }

    /// Lets the other searches run. The work of this turn is put down to `place`.
    pub(super) async fn end_turn(&self, place: Trace) {
        let spent = self.standing().spent;
        *self.profile.borrow_mut().entry(place).or_default() +=
            spent - self.profiled.replace(spent);
        let mut has_waited = false;
        poll_fn(|_| {
            if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }
        })
        .await
    }
}
