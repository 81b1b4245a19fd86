//! The checks that some run may fail, until the solver has discharged them.
//!
//! Most checks cannot fail for a plain reason, and never get here.

use membound_term::{Cond, Model, Terms};
use rustc_hash::FxHashSet;

use crate::concurrency::Course;
use crate::diagnosis::Fault;
use crate::thread::{Site, Trace};
use crate::value::Values;

#[derive(Default)]
pub struct Obligations {
    /// In the order they were met, so that the first to fail in a run is that run's failure.
    all: Vec<Obligation>,
    recorded: FxHashSet<Cond>,
    /// Sites whose failure has been dealt with, and the runs that fail there.
    closed_sites: FxHashSet<Site>,
    closed_runs: Vec<Cond>,
    /// Those that are known to fail in some run.
    urgent: Vec<usize>,
}

pub struct Obligation {
    /// The runs that fail it.
    fails: Cond,
    site: Site,
    trace: Trace,
    claim: Claim,
    /// How many instructions had been run.
    moment: u64,
    course: Course,
    /// It follows a loop's summary, so a run that fails it need not be real.
    is_generalised: bool,
    is_open: bool,
}

pub enum Claim {
    Never(Fault),
    /// A branch that leads only to a panic or abort was not followed, or a call that no table covers.
    BranchNotTaken,
}

impl Obligation {
    pub fn new(
        fails: Cond,
        site: Site,
        trace: Trace,
        claim: Claim,
        (moment, course): (u64, Course),
    ) -> Obligation {
        Obligation {
            fails,
            site,
            trace,
            claim,
            moment,
            course,
            is_generalised: false,
            is_open: true,
        }
    }

    pub fn fails(&self) -> Cond {
        self.fails
    }

    pub fn site(&self) -> Site {
        self.site
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    pub fn fault(&self) -> Option<&Fault> {
        match &self.claim {
            Claim::Never(fault) => Some(fault),
            Claim::BranchNotTaken => None,
        }
    }

    pub fn moment(&self) -> u64 {
        self.moment
    }

    pub fn course(&self) -> &Course {
        &self.course
    }

    pub fn is_generalised(&self) -> bool {
        self.is_generalised
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }
}

impl Obligations {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, index: usize) -> &Obligation {
        &self.all[index]
    }

    /// False if these runs are already known to fail here, or to fail an earlier obligation.
    pub fn is_news(&mut self, fails: Cond, site: Site) -> bool {
        if self.closed_sites.contains(&site) {
            self.closed_runs.push(fails);
            return false;
        }
        self.recorded.insert(fails)
    }

    pub(super) fn add(&mut self, obligation: Obligation, is_generalised: bool) {
        self.all.push(Obligation { is_generalised, ..obligation });
    }

    /// Shows the obligation at another place than the instruction that raised it.
    pub fn relocate(&mut self, index: usize, trace: Trace) {
        if let Some(obligation) = self.all.get_mut(index) {
            obligation.trace = trace;
        }
    }

    /// Adds to the text of a failure that a model is reporting.
    pub fn extend_message(&mut self, index: usize, text: &str) {
        if let Claim::Never(Fault::Reported(_, message)) = &mut self.all[index].claim {
            message.push_str(text);
        }
    }

    pub fn hurry(&mut self, index: usize) {
        self.urgent.push(index);
    }

    pub fn take_urgent(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.urgent)
    }

    pub fn open(&self) -> Vec<usize> {
        (0..self.all.len()).filter(|&index| self.all[index].is_open).collect()
    }

    pub fn discharge(&mut self, index: usize) {
        self.all[index].is_open = false;
    }

    /// Its failure has been dealt with, so no other at the site is looked for.
    pub fn close_site(&mut self, site: Site) {
        self.closed_sites.insert(site);
        for obligation in self.all.iter_mut().filter(|it| it.is_open && it.site == site) {
            obligation.is_open = false;
            self.closed_runs.push(obligation.fails);
        }
    }

    pub fn closed_sites(&self) -> usize {
        self.closed_sites.len()
    }

    /// The runs whose failure has been dealt with.
    pub fn known_failures(&mut self, values: &mut Values) -> Cond {
        let known = values.any_of(&self.closed_runs);
        self.closed_runs = vec![known];
        known
    }

    /// The runs that fail one of these.
    pub fn failing(&self, indices: &[usize], values: &mut Values) -> Cond {
        values.any_of(&indices.iter().map(|&index| self.all[index].fails).collect::<Vec<_>>())
    }

    /// The first open one that fails in the model. What came after it in that run means nothing.
    pub fn first_failing(&self, terms: &Terms, model: &mut Model) -> usize {
        let fails = |it: &Obligation| it.is_open && model.holds(terms, it.fails);
        self.all.iter().position(fails).expect("the model fails an open obligation")
    }
}
