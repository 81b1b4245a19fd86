//! Several searches take turns on one thread, and the first to settle the matter gives the outcome.
//!
//! Turns are measured in work, so they follow each other in the same way on every machine. The clock
//! only ends them.

use std::time::Instant;

use membound_solver::Work;

use super::schedule;
use super::searches::{has_reason, is_final, is_final_induction, with_covers_of};
use super::shortfall::shortfall;
use super::turns::{Role, Search, TURN};
use crate::context::{Extent, Halt, Setup, Standing};
use crate::diagnosis::{Activity, Doubt};
use crate::interp::Policy;
use crate::options::{Driver, Merging, Options};
use crate::outcome::{Cover, CoverStatus, Outcome, ReasonKind, Stack, Verdict};

const LAST_SHALLOW_BOUND: u64 = 32;

/// A loop that seems endless is unrolled for what takes about this part of the time allowed.
const PATIENCE: u64 = 12;

/// What unrolling still gets to decide the covers that a proof by induction has left open.
const FOR_COVERS: Work = Work::millis(3000);

pub(super) struct Portfolio<'p> {
    /// The lead is first.
    searches: Vec<Search<'p>>,
    deadline: Instant,
    /// What all searches together may do.
    most: Work,
    /// The lead's work, which goes on growing after the lead has ended.
    pace: Work,
    /// The pace at which induction became due.
    induction_since: Option<Work>,
    /// Of those that have ended without settling the matter.
    lead: Option<Outcome>,
    induction: Option<Outcome>,
    /// A proof that has left covers open, and the pace at which it is accepted so.
    provisional: Option<(Outcome, Work)>,
}

impl<'p> Portfolio<'p> {
    pub fn new(setup: &Setup<'p>, most: Work) -> Portfolio<'p> {
        let mut roles = vec![Role::Lead];
        if setup.options().driver == Driver::Audit {
            // Its inputs choose calls and lengths, which nothing is gained by merging.
            roles.push(Role::Samples);
        } else if setup.options().merging == Merging::Adaptive {
            roles.extend([
                Role::ByShape,
                Role::ByPosition,
                Role::ByPath,
                Role::Circuit,
                Role::Induction,
                Role::Shapes,
                Role::Samples,
            ]);
            roles.extend([Policy::ByShape, Policy::Always].map(|policy| Role::Shallow(policy, 1)));
            roles.push(Role::Preempted(0));
        }
        let search = |role| Search::new(role, setup);
        let (pace, induction_since, lead, induction, provisional) = Default::default();
        Portfolio {
            searches: roles.into_iter().map(search).collect(),
            deadline: setup.ration().deadline(),
            most,
            pace,
            induction_since,
            lead,
            induction,
            provisional,
        }
    }

    pub fn run(mut self) -> Outcome {
        let mut outcome = loop {
            if let Some(outcome) = self.step() {
                break outcome;
            }
        };
        for search in &mut self.searches {
            search.abandon();
            let Standing { spent, solving, .. } = search.standing();
            tracing::debug!(role = ?search.role(), work = spent.units(), solving = solving.units(), time = ?search.time(), "total");
            outcome.stats += search.setup().ration().stats();
        }
        if has_reason(&outcome, ReasonKind::Timeout) {
            let most = |of: fn(Standing) -> Option<u64>| {
                self.searches.iter().filter_map(|it| of(it.standing())).max()
            };
            let checked = [most(|it| it.checked_bound), most(|it| it.checked_preemptions)];
            let busiest = if self.lead.is_some() && self.induction_since.is_some() {
                Role::Induction
            } else {
                Role::Lead
            };
            let busiest =
                self.searches.iter().find(|it| it.role() == busiest).unwrap_or(&self.searches[0]);
            outcome.shortfall = Some(shortfall(busiest.setup(), checked));
        }
        outcome
    }

    fn options(&self) -> &Options {
        self.searches[0].setup().options()
    }

    /// Gives one turn. Returns the outcome once there is one.
    fn step(&mut self) -> Option<Outcome> {
        if Instant::now() >= self.deadline || self.total() > self.most {
            return Some(self.time_out());
        }
        let lead = self.searches[0].standing();
        // A test of threads is written to meet a race by chance, so its schedules are often endless.
        let is_stress = lead.has_threads && matches!(self.options().driver, Driver::Test(_));
        if is_stress && self.total() > Work::taking(self.options().timeout) / PATIENCE {
            let mut outcome = self.time_out();
            let cut_short = outcome.reasons.iter_mut().filter(|it| it.kind == ReasonKind::Timeout);
            cut_short.for_each(|reason| reason.message = Doubt::ManySchedules.message());
            return Some(outcome);
        }
        let is_hopeless = lead.seems_endless && !lead.has_finding && !self.searches[0].is_over();
        if let Some((proof, _)) =
            self.provisional.take_if(|it| self.pace > it.1 || is_hopeless || self.lead.is_some())
        {
            return Some(proof);
        }
        if is_hopeless && self.pace > Work::taking(self.options().timeout) / PATIENCE {
            let outcome = self.searches[0].stop(Halt::Enough)?;
            return self.judge(0, outcome);
        }
        if self.induction_since.is_none() && self.is_induction_due() {
            self.induction_since = Some(self.pace);
        }
        let Some(index) = self.next() else {
            self.pace += TURN;
            return if self.may_yet_settle() { None } else { Some(self.unsettled()) };
        };
        let search = &mut self.searches[index];
        let outcome = search.take_turn();
        let standing = search.standing();
        if index == 0 {
            self.pace = standing.spent;
        } else if search.is_too_large() && !standing.has_finding {
            search.abandon();
        }
        self.judge(index, outcome?)
    }

    fn longest_repetition(&self) -> u32 {
        let standings = self.searches.iter().map(Search::standing);
        standings.map(|it| it.longest_loop.max(it.deepest_recursion)).max().unwrap_or(0)
    }

    fn total(&self) -> Work {
        self.searches.iter().fold(Work::NONE, |sum, it| sum + it.standing().spent)
    }

    fn is_induction_due(&self) -> bool {
        let total = if self.lead.is_some() { Work::UNLIMITED } else { self.total() };
        self.options().unwind.is_none()
            && !self.searches[0].standing().has_threads
            && schedule::is_induction_due(self.longest_repetition(), total)
    }

    /// The search whose turn it is. None if the lead has ended and no other is behind.
    fn next(&self) -> Option<usize> {
        let running = || self.searches.iter().enumerate().filter(|(_, search)| !search.is_over());
        let spent = |(_, search): &(usize, &Search)| search.standing().spent;
        let behind = running().filter(|it| spent(it) < self.share(it.1));
        // One with a finding has little left to do.
        (running().find(|(_, search)| search.standing().has_finding))
            .or_else(|| behind.min_by_key(spent))
            .or_else(|| running().find(|(_, search)| search.role() == Role::Lead))
            .map(|(index, _)| index)
    }

    /// How much work the search should have had by now. The lead has none: it goes on whenever no
    /// other is behind.
    fn share(&self, search: &Search) -> Work {
        if self.repeats_another(search) {
            return Work::NONE;
        }
        let share = self.usual_share(search);
        let may_yield = search.role().is_inductive() || search.role() == Role::Circuit;
        match self.running(Role::ByPosition).filter(|_| may_yield) {
            Some(rival) => schedule::beside_positions(share, self.longest_repetition(), rival),
            None => share,
        }
    }

    /// Whether it is left with the same queries as a search before it.
    fn repeats_another(&self, search: &Search) -> bool {
        // A circuit encodes the same merges differently.
        let is_comparable = |it: &Extent| search.role() != Role::Circuit || it.merges == 0;
        let Some(extent) = search.standing().run_out.filter(is_comparable) else { return false };
        let earlier = self.searches.iter().take_while(|it| it.role() != search.role());
        search.role().unrolls_fully()
            && earlier.filter(|it| !it.is_over()).any(|it| it.standing().run_out == Some(extent))
    }

    fn running(&self, role: Role) -> Option<Standing> {
        self.searches.iter().find(|it| it.role() == role && !it.is_over()).map(Search::standing)
    }

    fn usual_share(&self, search: &Search) -> Work {
        let (lead, pace) = (self.searches[0].standing(), self.pace);
        match search.role() {
            Role::Preempted(most)
                if lead.has_threads && self.options().preemptions.is_none_or(|it| most < it) =>
            {
                schedule::few_preemptions(pace)
            }
            Role::Induction | Role::Shapes | Role::Samples if lead.has_threads => Work::NONE,
            Role::Samples if self.options().driver == Driver::Audit => pace,
            Role::Samples if lead.has_forked || lead.solving > Work::NONE => {
                schedule::samples(pace, lead, self.induction.is_some())
            }
            Role::ByShape if lead.has_forked => schedule::by_shape(pace, search.standing(), lead),
            Role::ByPath if lead.has_forked => schedule::by_path(pace, search.standing(), lead),
            Role::ByPosition if lead.has_forked && !lead.has_threads && !lead.seems_endless => {
                schedule::by_position(pace, search.standing(), lead)
            }
            Role::Circuit if lead.has_forked && !lead.has_threads && !lead.seems_endless => {
                schedule::circuit(search.standing(), lead)
            }
            Role::Induction => self.share_of_induction(),
            Role::Shapes => schedule::shapes(
                self.share_of_induction(),
                self.searches.iter().any(|it| it.standing().has_missed),
            ),
            // A bound that no loop has passed would only repeat what the others do.
            Role::Shallow(_, bound) if bound < self.longest_repetition().into() => {
                schedule::shallow(pace, lead)
            }
            _ => Work::NONE,
        }
    }

    fn share_of_induction(&self) -> Work {
        let Some(since) = self.induction_since else { return Work::NONE };
        let solving = self.running(Role::ByShape).map_or(Work::UNLIMITED, |it| it.solving);
        let mut unrolling = self.searches.iter().filter(|it| it.role().unrolls_fully());
        let has_run_out = unrolling.any(|it| it.standing().run_out.is_some());
        schedule::induction(self.pace - since, self.longest_repetition(), has_run_out, solving)
    }

    /// The outcome of the whole, if that of this search settles it.
    fn judge(&mut self, index: usize, outcome: Outcome) -> Option<Outcome> {
        let role = self.searches[index].role();
        let is_final =
            if role.is_inductive() { is_final_induction(&outcome) } else { is_final(&outcome) };
        let is_open = |cover: &Cover| cover.status == CoverStatus::Undetermined;
        match role {
            Role::Induction | Role::Shapes
                if outcome.verdict() == Verdict::Proved && outcome.covers.iter().any(is_open) =>
            {
                self.provisional = Some((outcome, self.pace + FOR_COVERS));
            }
            _ if is_final => {
                let proof = self.provisional.take().map(|(proof, _)| proof);
                let best =
                    proof.filter(|_| outcome.verdict() == Verdict::Inconclusive).unwrap_or(outcome);
                return Some(self.lead.iter().fold(best, with_covers_of));
            }
            Role::Lead => {
                // What stopped it would stop the other ways of unrolling too, unless the solver failed.
                let unrolls =
                    |it: &&mut Search| !it.role().is_inductive() && it.role() != Role::Samples;
                if !has_reason(&outcome, ReasonKind::InternalError) {
                    self.searches.iter_mut().filter(unrolls).for_each(Search::abandon);
                }
                self.lead = Some(outcome);
            }
            Role::Induction => self.induction = Some(outcome),
            Role::Shallow(policy, bound) if bound < LAST_SHALLOW_BOUND => {
                self.searches[index].start_again(Role::Shallow(policy, bound * 2));
            }
            Role::Preempted(most)
                if self.searches[index].standing().checked_preemptions == Some(most) =>
            {
                self.searches[index].start_again(Role::Preempted(most + 1));
            }
            _ => {}
        }
        None
    }

    /// Whether a search that could give a proof is left, after the lead has ended.
    fn may_yet_settle(&self) -> bool {
        self.searches.iter().any(|search| match search.role() {
            _ if search.is_over() => false,
            Role::Induction | Role::Shapes => {
                self.induction_since.is_some() && !self.searches[0].standing().has_threads
            }
            Role::ByShape | Role::ByPath => self.searches[0].standing().has_forked,
            _ => false,
        })
    }

    /// The lead's outcome, with why induction did not get beyond the bound either.
    fn unsettled(&mut self) -> Outcome {
        let mut outcome = self.lead.clone().expect("the lead has ended");
        for mut reason in self.induction.take().into_iter().flat_map(|it| it.reasons) {
            let is_timeout = reason.kind == ReasonKind::Timeout;
            if is_timeout && !has_reason(&outcome, ReasonKind::Timeout) {
                outcome.reasons.insert(0, reason);
            } else if !is_timeout && !outcome.reasons.contains(&reason) {
                if reason.kind != ReasonKind::InternalError {
                    reason.kind = ReasonKind::BoundReached;
                }
                outcome.reasons.push(reason);
            }
        }
        outcome
    }

    fn time_out(&mut self) -> Outcome {
        let with_finding =
            self.searches.iter_mut().find(|it| it.standing().has_finding && !it.is_over());
        let finder = with_finding.and_then(|search| search.stop(Halt::OutOfTime));
        if let Some(failure) = finder.filter(|it| it.verdict() == Verdict::Failed) {
            return failure;
        }
        let lead = self.searches[0].stop(Halt::OutOfTime);
        let was_running = lead.is_some();
        self.lead = lead.or(self.lead.take());
        let mut outcome = self.unsettled();
        if was_running {
            self.lead = None;
        }
        if outcome.verdict() == Verdict::Inconclusive && !has_reason(&outcome, ReasonKind::Timeout)
        {
            let doubt = Doubt::Timeout(self.options().timeout, Activity::Solving);
            outcome.reasons.insert(0, doubt.into_reason(Stack::new()));
        }
        outcome
    }
}
