//! One run of a harness. This file has the machine's parts; each other file adds one of its jobs.

mod access;
mod allocation;
mod arithmetic;
mod call;
mod checks;
mod clock;
mod code;
mod comparison;
mod conclusion;
mod contracts;
mod control;
mod covers;
mod cycles;
mod floats;
mod globals;
mod harness;
mod identity;
mod induction;
mod inputs;
mod interpreter;
mod intrinsics;
mod journal;
mod known;
mod layout;
mod leaks;
mod libm;
mod loops;
mod offset;
mod panics;
mod policy;
mod primitives;
mod promises;
mod questions;
mod replay;
mod rules;
mod settle;
mod shortage;
mod shorten;
mod signature;
mod small_inputs;
mod snapshot;
mod stack;
mod state;
mod stubs;
mod surroundings;
mod transfer;
mod unspecified;
mod variadic;
mod waivers;

use membound_ir::{Program, SymbolId};
use membound_solver::Solver;
use membound_term::{Cond, Terms};
use smallvec::SmallVec;

pub use policy::Policy;
pub use stack::Site;
pub use stubs::have_same_shape;

use crate::search::{Lessons, Task};
use crate::value::{Value, Values};
use crate::{Draw, FindingKind, Options, Stats};

pub enum Mode {
    /// Every input at once.
    Search,
    /// The inputs of one counterexample, to confirm and explain it.
    Replay(Vec<Draw>),
}

/// Why the current state goes no further.
pub enum Stop {
    Ended(state::Ended),
    /// Nor does any other; [`Machine::halt`] says why.
    Halted,
}

pub type Step<T = ()> = Result<T, Stop>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Halt {
    OutOfTime,
    /// There is a finding, and enough was spent looking for others.
    Satisfied,
    /// The lessons have changed.
    Restart,
    /// A loop could not be summarised; the inducer says why.
    NotInductive,
}

pub struct Machine<'a> {
    program: &'a mut dyn Program,
    entry: SymbolId,
    options: &'a Options,
    lessons: Lessons,
    task: Task<'a>,
    values: Values,
    solver: Solver,

    state: state::State,
    /// The registers of all frames, innermost last.
    registers: Vec<Value>,
    frames: Vec<stack::Frame>,
    /// The instruction being run in the innermost frame.
    pc: u32,
    /// What the last call returned to the current state.
    results: SmallVec<[Value; 2]>,
    /// The other states that left a call, until its caller takes them.
    exits: Vec<control::Exit>,
    /// How many calls in progress would catch a panic.
    catchers: u32,
    /// The payloads of the panics that the harness has raised itself.
    own_payloads: Vec<crate::value::ObjectId>,
    merges: identity::Merges,
    has_forked: bool,
    /// In all frames together.
    waiting_states: usize,
    /// How many inputs, outputs and volatile or atomic accesses any state has come to.
    side_effects: u64,

    callees: code::Callees,
    stubs: stubs::Stubs,
    contracts: contracts::Contracts,
    globals: globals::Globals,
    serials: allocation::Serials,
    lifetimes: Option<layout::Lifetimes>,
    in_bounds: comparison::InBounds,
    inputs: inputs::Inputs,
    latest_input: Option<small_inputs::Latest>,
    surroundings: surroundings::Surroundings,
    variadic_sorts: variadic::Sorts,
    covers: covers::Covers,
    ledger: checks::Ledger,
    approximations: libm::Approximations,
    canonical_forms: floats::CanonicalForms,
    inducer: induction::Inducer,
    /// Present in a replay.
    history: Option<replay::History>,

    clock: clock::Clock,
    halt: Option<Halt>,
    stats: Stats,
}

impl<'a> Machine<'a> {
    pub fn new(
        program: &'a mut dyn Program,
        task: Task<'a>,
        mode: Mode,
        lessons: Lessons,
    ) -> Machine<'a> {
        let history = matches!(mode, Mode::Replay(_)).then(replay::History::default);
        let Task { entry, options, deadline, .. } = task;
        let mut values = Values::new(program.target());
        values.terms.set_budgets(task.policy.budgets());
        Machine {
            task,
            values,
            solver: Solver::new(options.solver_library.clone()),
            state: state::State::initial(),
            registers: Vec::new(),
            frames: Vec::new(),
            pc: 0,
            results: SmallVec::new(),
            exits: Vec::new(),
            catchers: 0,
            own_payloads: Vec::new(),
            merges: identity::Merges::default(),
            has_forked: false,
            waiting_states: 0,
            side_effects: 0,
            callees: code::Callees::default(),
            stubs: stubs::Stubs::default(),
            contracts: contracts::Contracts::default(),
            globals: globals::Globals::default(),
            serials: allocation::Serials::default(),
            lifetimes: lessons.track_lifetimes.then(layout::Lifetimes::default),
            in_bounds: comparison::InBounds::default(),
            inputs: inputs::Inputs::new(mode),
            latest_input: None,
            surroundings: surroundings::Surroundings::default(),
            variadic_sorts: variadic::Sorts::default(),
            covers: covers::Covers::default(),
            ledger: checks::Ledger::default(),
            approximations: libm::Approximations::default(),
            canonical_forms: floats::CanonicalForms::default(),
            inducer: induction::Inducer::default(),
            history,
            clock: clock::Clock::new(deadline),
            halt: None,
            stats: Stats::default(),
            program,
            entry,
            options,
            lessons,
        }
    }

    pub fn stats(&self) -> Stats {
        let mut stats = Stats {
            terms: self.values.terms.len() as u64,
            solver_calls: self.solver.calls(),
            solver_time: self.solver.time(),
            ..Stats::default()
        };
        stats += self.stats;
        stats
    }

    pub fn into_lessons(self) -> Lessons {
        self.lessons
    }

    #[inline]
    fn terms(&mut self) -> &mut Terms {
        &mut self.values.terms
    }

    #[inline]
    fn guard(&self) -> Cond {
        self.state.guard
    }

    /// The current runs in which `cond` holds.
    fn within(&mut self, cond: Cond) -> Cond {
        self.values.terms.and(self.state.guard, cond)
    }

    /// False only if `cond` holds in none of the current runs.
    fn may(&mut self, cond: Cond) -> bool {
        self.values.terms.intersects(self.state.guard, cond)
    }

    #[inline]
    fn pointer_width(&self) -> u32 {
        self.values.target.pointer_width
    }

    fn allows(&self, kind: FindingKind) -> bool {
        self.options.allowed.contains(&kind)
            || self.history.as_ref().is_some_and(|history| history.overlooked == Some(kind))
    }

    fn is_replay(&self) -> bool {
        self.history.is_some()
    }

    fn halt(&mut self, why: Halt) -> Stop {
        self.halt = Some(why);
        Stop::Halted
    }
}
