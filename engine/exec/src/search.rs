//! Runs a harness in rounds. A round that guessed wrong, or ran out of iterations, leaves a lesson
//! for the next.

use std::cell::Cell;
use std::time::{Duration, Instant};

use membound_ir::{Program, SymbolId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::machine::{Machine, Mode, Policy, Site};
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
    /// For places that draw a wide input and then assume it small, how many bits are left.
    pub small_inputs: FxHashMap<Site, u32>,
    /// Loops that are summarised after their first round.
    pub long_loops: FxHashSet<Site>,
    /// Functions that were in progress at an `exit`, where what their locals point to is no leak.
    pub keeping_locals: FxHashSet<SymbolId>,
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
            small_inputs: FxHashMap::default(),
            long_loops: FxHashSet::default(),
            keeping_locals: FxHashSet::default(),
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

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub entry: SymbolId,
    pub options: &'a Options,
    /// Which of the sampled seeds `RandomState` gets.
    pub seed: u32,
    pub policy: Policy,
    pub loops: Loops,
    pub deadline: Instant,
    /// The most rounds of one loop that have depended on the inputs.
    pub longest_loop: &'a Cell<u32>,
    /// How long its queries to a back end have taken, pauses aside.
    pub solving: &'a Cell<Duration>,
    /// Called now and then, with a measure of the memory in use.
    pub pause: &'a dyn Fn(usize) -> Turn,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loops {
    Unrolled,
    /// Unrolled for this many rounds that depend on the inputs, and no further.
    Shallow {
        budget: u64,
    },
    /// Those of which more than this many rounds depend on the inputs.
    Summarised {
        after: u32,
    },
}

#[derive(PartialEq, Eq)]
pub enum Turn {
    GoOn,
    /// As if time had run out.
    Stop,
}

pub fn search(program: &mut dyn Program, task: Task) -> Outcome {
    let mut lessons = Lessons::default();
    lessons.budget = task.options.unwind_hint.clamp(lessons.budget, LAST_BUDGET);
    if let Loops::Shallow { budget } = task.loops {
        lessons.budget = budget;
    }
    let mut stats = Stats::default();
    let mut last_whole: Option<Outcome> = None;
    loop {
        let mut machine = Machine::new(program, task, Mode::Search, lessons);
        let round = machine.search();
        stats += machine.stats();
        lessons = machine.into_lessons();
        match round {
            Round::Again => {}
            Round::OverBudget(outcome)
                if lessons.budget < LAST_BUDGET && task.loops == Loops::Unrolled =>
            {
                lessons.budget *= 4;
                last_whole = Some(outcome);
            }
            Round::Final(outcome) | Round::OverBudget(outcome) => {
                return Outcome { stats, ..outcome };
            }
            Round::Unfinished(outcome) => {
                // How far the last whole round got says more than where time ran out in this one.
                return Outcome { stats, ..last_whole.unwrap_or(outcome) };
            }
        }
    }
}
