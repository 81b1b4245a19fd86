//! All that one pass over a harness records, and from which its verdict is made.
//!
//! A trial iteration of a loop must leave no trace here, so all of it can be marked and rewound.

mod facts;
mod inputs;
mod lifetimes;
mod obligations;
mod observed;
mod places;

use membound_term::Cond;

use crate::diagnosis::{Assumption, Doubt};
use crate::thread::Trace;
use crate::value::{ObjectId, Values};
pub use facts::{CanonicalFloat, Facts, Sort};
pub use inputs::{Inputs, Variable};
pub use lifetimes::Lifetimes;
pub use obligations::{Claim, Obligation, Obligations};
pub use observed::Observed;
pub use places::Places;

#[derive(Default)]
pub struct Ledger {
    obligations: Obligations,
    unexplored: Vec<Unexplored>,
    /// Sets of runs, by what became of them.
    witnesses: Vec<(Witness, Cond)>,
    inputs: Inputs,
    facts: Facts,
    lifetimes: Lifetimes,
    places: Places,
    assumptions: Vec<Assumption>,
    /// The payloads of the panics that the harness has raised itself.
    own_payloads: Vec<ObjectId>,
    /// What the innermost trial has seen; absent outside trials.
    observed: Option<Observed>,
    /// How many of the witnesses are generalised states.
    summaries: usize,
    /// Why the pass was halted, if no summary covers a loop.
    obstacle: Option<Unexplored>,
}

/// Runs that were given up.
#[derive(Clone)]
pub struct Unexplored {
    runs: Cond,
    doubt: Doubt,
    trace: Trace,
    /// A pass with a larger budget for loops would explore them.
    is_over_budget: bool,
}

/// Something that happened to a set of runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Witness {
    /// The harness returned or the program exited.
    Finished,
    /// A panic that the harness accepts ended them.
    Panicked,
    /// An assumption dropped them. This is recorded only for a cross-check.
    AssumedAway,
    /// A loop's summary stands for their further iterations. Runs outside all such sets are real.
    Generalised,
    /// They got to the body of the function whose contract is being proved.
    InCheckedBody,
    /// They got to the cover of this number.
    AtCover(usize),
    SatisfyCover(usize),
}

pub struct Mark {
    unexplored: usize,
    witnesses: usize,
    inputs: usize,
    facts: facts::Mark,
    observed: Option<Observed>,
    summaries: usize,
}

impl Unexplored {
    pub fn new(runs: Cond, doubt: Doubt, trace: Trace) -> Unexplored {
        Unexplored { runs, doubt, trace, is_over_budget: false }
    }

    pub fn over_budget(self) -> Unexplored {
        Unexplored { is_over_budget: true, ..self }
    }

    pub fn runs(&self) -> Cond {
        self.runs
    }

    pub fn doubt(&self) -> &Doubt {
        &self.doubt
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    pub fn is_over_budget(&self) -> bool {
        self.is_over_budget
    }
}

impl Ledger {
    /// Begins a trial, in which no obligation is recorded.
    pub fn mark(&mut self) -> Mark {
        // Taken apart in full, so that a new field has to be thought of here. Objects of a trial are
        // never seen again, and some assumptions are noted only when a function is first called.
        let Ledger {
            obligations: _,
            unexplored,
            witnesses,
            inputs,
            facts,
            lifetimes: _,
            places: _,
            assumptions: _,
            own_payloads: _,
            observed,
            summaries,
            obstacle: _,
        } = self;
        Mark {
            unexplored: unexplored.len(),
            witnesses: witnesses.len(),
            inputs: inputs.drawn.len(),
            facts: facts.mark(),
            observed: observed.replace(Observed::default()),
            summaries: *summaries,
        }
    }

    /// Ends a trial, and returns what it saw.
    pub fn rewind(&mut self, mark: Mark) -> Observed {
        let Mark { unexplored, witnesses, inputs, facts, observed, summaries } = mark;
        self.unexplored.truncate(unexplored);
        self.witnesses.truncate(witnesses);
        self.inputs.drawn.truncate(inputs);
        self.facts.rewind(facts);
        let mut seen = std::mem::replace(&mut self.observed, observed).expect("a trial had begun");
        seen.has_inner_summary = std::mem::replace(&mut self.summaries, summaries) > summaries;
        seen
    }

    pub fn note_own_payload(&mut self, payload: ObjectId) {
        self.own_payloads.push(payload);
    }

    pub fn is_own_payload(&self, object: ObjectId) -> bool {
        self.own_payloads.contains(&object)
    }

    #[inline]
    pub fn is_trial(&self) -> bool {
        self.observed.is_some()
    }

    #[inline]
    pub fn observed(&mut self) -> Option<&mut Observed> {
        self.observed.as_mut()
    }

    #[inline]
    pub fn is_generalised(&self) -> bool {
        self.summaries > 0
    }

    pub fn obligations(&mut self) -> &mut Obligations {
        &mut self.obligations
    }

    pub fn oblige(&mut self, obligation: Obligation) {
        self.obligations.add(obligation, self.summaries > 0);
    }

    pub fn inputs(&mut self) -> &mut Inputs {
        &mut self.inputs
    }

    pub fn facts(&mut self) -> &mut Facts {
        &mut self.facts
    }

    pub fn lifetimes(&mut self) -> &mut Lifetimes {
        &mut self.lifetimes
    }

    pub fn places(&mut self) -> &mut Places {
        &mut self.places
    }

    pub fn leave(&mut self, unexplored: Unexplored) {
        let repeats =
            |it: &Unexplored| (it.runs, &it.doubt) == (unexplored.runs, &unexplored.doubt);
        if unexplored.runs != Cond::FALSE
            && (self.is_trial() || !self.unexplored.last().is_some_and(repeats))
        {
            self.unexplored.push(unexplored);
        }
    }

    pub fn unexplored(&self) -> &[Unexplored] {
        &self.unexplored
    }

    pub fn witness(&mut self, what: Witness, runs: Cond) {
        self.summaries += usize::from(what == Witness::Generalised);
        // Many executions of the threads end in the same way.
        if self.is_trial() || self.witnesses.last() != Some(&(what, runs)) {
            self.witnesses.push((what, runs));
        }
    }

    /// The runs to which one of these things happened.
    pub fn witnessed(&self, any_of: &[Witness], values: &mut Values) -> Cond {
        let wanted = self.witnesses.iter().filter(|(what, _)| any_of.contains(what));
        values.any_of(&wanted.map(|&(_, runs)| runs).collect::<Vec<_>>())
    }

    pub fn first_witnessed(&self, any_of: &[Witness]) -> Option<Cond> {
        let is_wanted =
            |&&(what, runs): &&(Witness, Cond)| any_of.contains(&what) && runs != Cond::FALSE;
        self.witnesses.iter().find(is_wanted).map(|&(_, runs)| runs)
    }

    pub fn assume(&mut self, assumption: Assumption) {
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }

    pub fn assumptions(&self) -> &[Assumption] {
        &self.assumptions
    }

    pub fn set_obstacle(&mut self, doubt: Doubt, trace: Trace) {
        self.obstacle = Some(Unexplored::new(Cond::TRUE, doubt, trace));
    }

    pub fn take_obstacle(&mut self) -> Option<Unexplored> {
        self.obstacle.take()
    }
}
