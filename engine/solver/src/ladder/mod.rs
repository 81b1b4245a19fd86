//! The ways to answer a query, cheapest first.

mod unknowns;

use std::cell::Cell;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use membound_term::{Cond, ManagerId, Model, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::audit::Audit;
use crate::backend::{Decision, Procedure, Stop};
use crate::bdd::ExactForms;
use crate::hashes::Hashes;
use crate::path::steer;
use crate::portfolio::Portfolio;
use crate::program::Program;
use crate::query::{Query, Solution, independent_groups};
use crate::search::{PROGRAM_STEP, climb, exhaust, exhaustive_cost, shrink};
use crate::skeleton::Skeletons;
use crate::work::{Budget, Limit, Work};

/// Trying all inputs beats searching up to the first cost, and a back end up to the second.
const CHEAPER_THAN_SEARCH: u128 = 30_000;
const CHEAPER_THAN_BACKEND: u128 = 100_000;
/// Up to this cost, a back end gets as long as trying all inputs would take, and then that is done.
const AFFORDABLE: u128 = 1_000_000_000;
/// After this many queries in a row that only a back end could refute, the next is likely one too.
const LONG_STREAK: u32 = 4;
const RECENT_MODELS: usize = 4;
/// The caches are emptied when they hold this many answers.
const CACHED_ANSWERS: usize = 50_000;

#[derive(Clone, Debug)]
pub enum Answer {
    /// The model has been checked by evaluation.
    Satisfiable(Model),
    Unsatisfiable,
    /// Only if no more than a refutation was wanted. The model fits all but what buffers hold.
    Likely(Model),
    /// The turn is over. Asking again goes on from there.
    Paused,
    OutOfWork,
    OutOfTime,
    /// In words for the user.
    Failed(String),
}

pub struct Solver {
    backends: Portfolio,
    memory: Memory,
    exact_forms: ExactForms,
    /// What the tries at an exact form took that gave none.
    in_vain: Work,
    audit: Audit,
    work: Work,
    time: Duration,
}

/// What earlier queries on one manager's conditions have shown.
#[derive(Default)]
struct Memory {
    manager: Option<ManagerId>,
    unsatisfiable: FxHashSet<Cond>,
    /// A solution, or that there is none, for a group of conditions.
    groups: FxHashMap<Vec<Cond>, Option<Solution>>,
    /// Groups on which guessing has failed.
    hard: FxHashSet<Vec<Cond>>,
    hashes: Hashes,
    /// For a group with unknowns for its hashes, how long it is tried so.
    hash_patience: FxHashMap<Vec<Cond>, Work>,
    skeletons: Skeletons,
    /// The queries whose skeletons did not refute them.
    tried_skeletons: FxHashSet<Cond>,
    recent: VecDeque<Model>,
    streak: Streak,
    /// The query that was last paused, and what it has taken.
    paused: Option<(Cond, Work)>,
}

/// The latest queries, as far as a back end refuted them all.
#[derive(Default)]
struct Streak {
    length: u32,
    /// Twice what the latest took that went through all the ways.
    patience: Work,
}

/// How far the cheap ways got.
enum Progress {
    Found(Model),
    Refuted,
    /// The model satisfies all groups but these.
    Open(Model, Vec<Vec<Cond>>),
}

impl Solver {
    /// cvc5 is loaded from `library`, or else from where it is installed, when it is first needed.
    pub fn new(library: Option<PathBuf>) -> Self {
        Self::audited(library, Audit::default())
    }

    pub fn audited(library: Option<PathBuf>, audit: Audit) -> Self {
        let (backends, memory) = (Portfolio::new(library), Memory::default());
        let (exact_forms, in_vain, work, time) = Default::default();
        Self { backends, memory, exact_forms, in_vain, audit, work, time }
    }

    /// How many queries have gone to a back end.
    pub fn calls(&self) -> u64 {
        self.backends.calls()
    }

    /// What the back ends have done, besides looking at terms.
    #[inline]
    pub fn work(&self) -> Work {
        self.work
    }

    /// The time that the queries with a back end took. It is for statistics only.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// A model of `cond`, if one can be found at small cost and without a back end.
    pub fn guess(&mut self, terms: &mut Terms, cond: Cond) -> Option<Model> {
        match self.try_cheaply(terms, cond) {
            Progress::Found(model) => Some(model),
            Progress::Refuted | Progress::Open(..) => None,
        }
    }

    /// A condition that means the same and is [exact](Terms::is_exact), if there is a small one.
    /// It is not looked for once the failures so far have taken `patience`.
    pub fn exact_form(&mut self, terms: &mut Terms, cond: Cond, patience: Limit) -> Option<Cond> {
        if let Some(known) = self.exact_forms.known(terms, cond) {
            return known;
        }
        if self.in_vain > patience.whole {
            return None;
        }
        let (meter, before) = (Cell::new(Work::NONE), Work::on_terms(terms));
        let budget = Budget::new(&meter, Limit::of(Work::UNLIMITED, patience.deadline));
        let exact = self.exact_forms.of(terms, cond, budget);
        self.work += meter.get();
        if exact.is_none() {
            self.in_vain += Work::on_terms(terms) - before + meter.get();
        }
        exact
    }

    /// What trying all inputs of the condition would take, as words or as gates, if that can be done.
    pub fn cost_of_all_inputs(
        &mut self,
        terms: &mut Terms,
        cond: Cond,
        deadline: Instant,
    ) -> Option<Work> {
        let conjuncts = terms.conjuncts(cond);
        let (meter, query) = (Cell::new(Work::NONE), Query::new(terms, conjuncts));
        let as_words = Program::compile(terms, &query).map(|it| exhaustive_cost(&it));
        let as_words = as_words.filter(|&it| it <= AFFORDABLE).map(|it| PROGRAM_STEP * it as u64);
        let budget = Budget::new(&meter, Limit::of(Work::UNLIMITED, deadline));
        let as_gates = self.backends.sat().cost_of_all_inputs(terms, &query, budget);
        self.work += meter.get();
        as_words.into_iter().chain(as_gates).min()
    }

    fn solve_whole(&mut self, terms: &mut Terms, cond: Cond, limit: Limit) -> Answer {
        self.attend_to(terms);
        if cond == Cond::FALSE || self.memory.unsatisfiable.contains(&cond) {
            return Answer::Unsatisfiable;
        }
        let earlier = self.memory.paused.take().filter(|it| it.0 == cond).map(|it| it.1);
        if earlier.is_none()
            && let Err(why) = self.audit.dump(self.backends.cvc5(), terms, cond)
        {
            return Answer::Failed(why);
        }
        let (meter, started, calls) = (Cell::new(Work::NONE), Instant::now(), self.calls());
        let budget = Budget::new(&meter, limit);
        let answer = if earlier.is_none() && self.refute_at_once(terms, cond, budget) {
            Answer::Unsatisfiable
        } else {
            self.climb_ladder(terms, cond, earlier, limit, budget)
        };
        self.work += meter.get();
        if self.calls() > calls || meter.get() > Work::NONE {
            self.time += started.elapsed();
        }
        match answer {
            Answer::Unsatisfiable => self.confirmed(terms, cond, limit.deadline),
            answer => answer,
        }
    }

    /// "Unsatisfiable", unless the audit has an objection.
    fn confirmed(&mut self, terms: &mut Terms, cond: Cond, deadline: Instant) -> Answer {
        match self.audit.confirm(self.backends.cvc5(), terms, cond, deadline) {
            Ok(()) => {
                self.memory.unsatisfiable.insert(cond);
                Answer::Unsatisfiable
            }
            Err(Stop::Failed(why)) => Answer::Failed(why),
            Err(Stop::Paused | Stop::Exhausted) => Answer::OutOfTime,
        }
    }

    fn climb_ladder(
        &mut self,
        terms: &mut Terms,
        cond: Cond,
        earlier: Option<Work>,
        limit: Limit,
        budget: Budget,
    ) -> Answer {
        let turn = budget.at_most(limit.turn);
        let (before, streak) = (Work::on_terms(terms), std::mem::take(&mut self.memory.streak));
        // A quick try that failed must not make the next one more patient.
        let in_vain = budget.spent();
        let spent = |terms: &Terms| {
            Work::on_terms(terms) - before + budget.spent() - in_vain + earlier.unwrap_or_default()
        };
        let (mut model, groups) = match self.try_cheaply(terms, cond) {
            Progress::Found(model) => return Answer::Satisfiable(model),
            Progress::Refuted => {
                self.memory.streak = streak;
                return Answer::Unsatisfiable;
            }
            Progress::Open(model, groups) => (model, groups),
        };
        let mut stop = None;
        for group in groups {
            let query = Query::new(terms, group);
            match self.decide_hashes_last(terms, &query, limit, [turn, budget]) {
                Ok(solution) => {
                    self.memory.groups.insert(query.conds, solution.clone());
                    let Some(solution) = solution else {
                        let patience = spent(terms) * 2;
                        self.memory.streak = Streak { length: streak.length + 1, patience };
                        return Answer::Unsatisfiable;
                    };
                    solution.add_to(terms, &mut model);
                }
                // Another group may still have no solution.
                Err(reason) => stop = stop.or(Some(reason)),
            }
        }
        if matches!(stop, Some(Stop::Paused)) {
            (self.memory.streak, self.memory.paused) = (streak, Some((cond, spent(terms))));
        }
        self.conclude(terms, cond, stop.map_or(Ok(Some(model)), Err), budget)
    }

    /// The checks of a correct program come in long rows under one large guard. The cheap ways go
    /// through all of it several times for each, where the back end has learnt it already.
    fn refute_at_once(&mut self, terms: &mut Terms, cond: Cond, budget: Budget) -> bool {
        let Streak { length, patience } = self.memory.streak;
        length >= LONG_STREAK
            && !terms.is_exact(cond)
            && self.backends.refutes_likewise(terms, cond, budget.at_most(patience))
    }

    /// Asks one back end and nothing else, to check the other ways against.
    pub fn ask_backend(
        &mut self,
        procedure: Procedure,
        terms: &mut Terms,
        cond: Cond,
        limit: Limit,
    ) -> Answer {
        self.attend_to(terms);
        let meter = Cell::new(Work::NONE);
        let budget = Budget::new(&meter, limit);
        let conjuncts = terms.conjuncts(cond);
        let query = Query::new(terms, conjuncts);
        let solution = self.backends.ask(procedure, terms, &query, budget);
        self.work += meter.get();
        let model = solution.map(|solution| solution.map(|solution| solution.to_model(terms)));
        self.conclude(terms, cond, model, budget)
    }

    fn conclude(
        &mut self,
        terms: &Terms,
        cond: Cond,
        result: Result<Option<Model>, Stop>,
        budget: Budget,
    ) -> Answer {
        match result {
            Ok(Some(model)) => match self.verified(terms, cond, model) {
                Some(model) => Answer::Satisfiable(model),
                None => Answer::Failed("the solver's model does not satisfy the query".into()),
            },
            Ok(None) => Answer::Unsatisfiable,
            Err(Stop::Failed(reason)) => Answer::Failed(reason),
            Err(_) if Instant::now() >= budget.deadline() => Answer::OutOfTime,
            Err(Stop::Paused) => Answer::Paused,
            Err(Stop::Exhausted) => Answer::OutOfWork,
        }
    }

    fn verified(&mut self, terms: &Terms, cond: Cond, mut model: Model) -> Option<Model> {
        model.holds(terms, cond).then_some(())?;
        self.memory.recent.truncate(RECENT_MODELS - 1);
        self.memory.recent.push_front(model.clone());
        Some(model)
    }

    /// Handles mean nothing to another manager.
    fn attend_to(&mut self, terms: &Terms) {
        let memory = &self.memory;
        let size = memory.groups.len() + memory.hard.len() + memory.unsatisfiable.len();
        if memory.manager != Some(terms.id()) || size > CACHED_ANSWERS {
            self.backends.forget_attempts();
            self.memory = Memory { manager: Some(terms.id()), ..Memory::default() };
        }
    }

    fn try_cheaply(&mut self, terms: &mut Terms, cond: Cond) -> Progress {
        self.attend_to(terms);
        if cond == Cond::FALSE || self.memory.unsatisfiable.contains(&cond) {
            return Progress::Refuted;
        }
        let mut plain = steer(terms, cond, &Model::default());
        if plain.holds(terms, cond) {
            return Progress::Found(plain);
        }
        let mut starts = Vec::new();
        for recent in &self.memory.recent {
            let mut model = steer(terms, cond, recent);
            if model.holds(terms, cond) {
                return Progress::Found(model);
            }
            starts.push(model);
        }
        starts.insert(0, plain);

        let (mut model, mut open) = (Model::default(), Vec::new());
        for group in independent_groups(terms, cond) {
            match self.guess_group(terms, &group, &mut starts) {
                Some(Some(solution)) => solution.add_to(terms, &mut model),
                Some(None) => return Progress::Refuted,
                None => open.push(group),
            }
        }
        let found = if open.is_empty() { self.verified(terms, cond, model.clone()) } else { None };
        found.map_or(Progress::Open(model, open), Progress::Found)
    }

    /// A solution or that there is none, if either is cheap to find.
    fn guess_group(
        &mut self,
        terms: &mut Terms,
        group: &[Cond],
        starts: &mut [Model],
    ) -> Option<Option<Solution>> {
        if let Some(known) = self.memory.groups.get(group) {
            return Some(known.clone());
        }
        if self.memory.hard.contains(group) {
            return None;
        }
        let query = Query::new(terms, group.to_vec());
        let known = starts.iter_mut().find_map(|model| query.solution_in(terms, model));
        let answer = known.map(Some).or_else(|| {
            let mut program = Program::compile(terms, &query)?;
            if exhaustive_cost(&program) <= CHEAPER_THAN_SEARCH {
                return Some(exhaust(terms, &mut program, None)?.then(|| program.solution(terms)));
            }
            // The latest model has probably met most of the conditions already.
            program.load(terms, starts.iter_mut().take(2).next_back()?);
            climb(terms, &query, &mut program).then(|| {
                shrink(terms, &mut program);
                Some(program.solution(terms))
            })
        });
        match &answer {
            Some(answer) => _ = self.memory.groups.insert(query.conds, answer.clone()),
            None => _ = self.memory.hard.insert(query.conds),
        }
        answer
    }

    fn decide(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        turn: Budget,
        budget: Budget,
    ) -> Decision {
        if budget.is_up() {
            return Err(Stop::Exhausted);
        }
        let Some(mut program) = Program::compile(terms, query) else {
            return self.backends.decide(terms, query, turn, budget);
        };
        let cost = exhaustive_cost(&program);
        if cost > CHEAPER_THAN_BACKEND {
            let trying_all = PROGRAM_STEP * cost.min(AFFORDABLE) as u64;
            let falls_back = cost <= AFFORDABLE && trying_all < budget.left();
            let patience = trying_all - self.backends.spent_on(query);
            let share = if falls_back { budget.at_most(patience) } else { budget };
            match self.backends.decide(terms, query, turn, share) {
                Ok(Some(solution)) => {
                    program.load(terms, &mut solution.to_model(terms));
                    shrink(terms, &mut program);
                    return Ok(Some(program.solution(terms)));
                }
                Err(Stop::Exhausted | Stop::Failed(_)) if falls_back => {}
                other => return other,
            }
        }
        let found = exhaust(terms, &mut program, Some(budget)).ok_or(Stop::Exhausted)?;
        Ok(found.then(|| program.solution(terms)))
    }
}
