//! Runs a harness in rounds. A round that guessed wrong, or ran out of iterations, leaves a lesson
//! for the next.

use std::time::Instant;

use membound_ir::{Program, SymbolId};
use rustc_hash::FxHashSet;

use crate::machine::{Machine, Mode, Site};
use crate::value::ObjectId;
use crate::{Options, Outcome, Stats};

const FIRST_BUDGET: u64 = 64;
const LAST_BUDGET: u64 = 1 << 20;

#[derive(Clone)]
pub struct Lessons {
    /// The most iterations of a loop that depends on the inputs, unless the user gave a bound.
    pub budget: u64,
    /// Branches that were taken to be impossible, and are not.
    pub possible_branches: FxHashSet<Site>,
    /// Whether to record when objects begin and end, which tells which ones cannot overlap.
    pub track_lifetimes: bool,
    /// In a replay, the object whose beginning and end the finding will show.
    pub watched: Option<ObjectId>,
}

impl Default for Lessons {
    fn default() -> Lessons {
        Lessons {
            budget: FIRST_BUDGET,
            possible_branches: FxHashSet::default(),
            track_lifetimes: false,
            watched: None,
        }
    }
}

pub enum Round {
    Final(Outcome),
    /// A larger budget may get further.
    OverBudget(Outcome),
    /// Time ran out before every run had been executed.
    Unfinished(Outcome),
    /// The round's own lessons say what to do differently.
    Again,
}

/// Checks the harness `entry`, a function without parameters. Needs [`crate::STACK_BYTES`] of stack.
pub fn check(program: &mut dyn Program, entry: SymbolId, options: &Options) -> Outcome {
    let now = Instant::now();
    let far_off = now + std::time::Duration::from_secs(1 << 30);
    let deadline =
        now.checked_add(options.timeout).map_or(far_off, |deadline| deadline.min(far_off));
    let mut lessons = Lessons::default();
    let mut stats = Stats::default();
    let mut bounds_reached = Vec::new();
    loop {
        let mut machine = Machine::new(program, entry, options, Mode::Search, lessons, deadline);
        let round = machine.search();
        stats += machine.stats();
        lessons = machine.into_lessons();
        match round {
            Round::Again => {}
            Round::OverBudget(outcome) if lessons.budget < LAST_BUDGET => {
                lessons.budget *= 4;
                bounds_reached = outcome.reasons;
            }
            Round::Final(outcome) | Round::OverBudget(outcome) => {
                return Outcome { stats, ..outcome };
            }
            Round::Unfinished(outcome) => {
                // How far the last whole round got says more than where time ran out in this one.
                let reasons =
                    if bounds_reached.is_empty() { outcome.reasons } else { bounds_reached };
                return Outcome { stats, reasons, ..outcome };
            }
        }
    }
}
