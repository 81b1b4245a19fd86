//! What every operation of one pass works on: the current state and thread, the terms, the ledger and
//! the solver. It knows no instruction.

mod allowance;
mod checks;
mod clauses;
mod endings;
mod forgotten;
mod head;
mod lookups;
mod meter;
mod objects;
mod program;
mod ration;
mod refinements;
mod state;
mod threads;

use std::cell::Cell;
use std::rc::Rc;
use std::time::Instant;

use membound_ir::{Origin, SymbolId};
use membound_solver::Audit;
use membound_solver::Solver;
use membound_term::{Cond, Node, Part, Term, Terms};

use crate::ledger::{Ledger, Witness};
use crate::memory::{Memory, Timing};
use crate::options::{Driver, Options};
use crate::outcome::{FindingKind, Stack};
use crate::thread::{Code, Thread};
use crate::value::{ObjectId, Parts, Value, Values};
pub use clauses::StandIn;
pub use endings::{Ending, Halt, Step, Stop, survive};
pub use head::{Distance, Find, Head, Scan};
pub use lookups::{Lookup, Lookups, Row};
pub use meter::Reply;
pub use program::SharedProgram;
pub use ration::{Extent, Ration, Standing};
pub use refinements::{Refinements, SharedWord};
pub use state::State;

/// What all passes of one search have in common.
#[derive(Clone)]
pub struct Setup<'p> {
    program: Rc<SharedProgram<'p>>,
    options: Rc<Options>,
    entry: SymbolId,
    /// Which of the sampled seeds `RandomState` gets.
    hash_seed: u32,
    ration: Rc<Ration>,
    subject: Option<Subject>,
    /// The functions whose bodies are run, whatever the harness says of their contracts.
    distrusted: Vec<String>,
    /// The object that some search has forgotten. The others need not find out how dear it is.
    dear_object: Rc<Cell<Option<ObjectId>>>,
    lookups: Rc<Lookups>,
}

/// A function whose contract is proved by itself, for a harness whose stubs apply.
#[derive(Clone, Copy)]
pub struct Subject {
    pub harness: SymbolId,
    pub function: SymbolId,
}

impl<'p> Setup<'p> {
    pub fn new(
        program: Rc<SharedProgram<'p>>,
        options: Rc<Options>,
        entry: SymbolId,
        deadline: Instant,
    ) -> Setup<'p> {
        let (ration, (hash_seed, subject, distrusted, dear_object, lookups)) =
            (Rc::new(Ration::new(deadline)), Default::default());
        Setup {
            program,
            options,
            entry,
            hash_seed,
            ration,
            subject,
            distrusted,
            dear_object,
            lookups,
        }
    }

    pub fn with_seed(&self, hash_seed: u32) -> Setup<'p> {
        Setup { hash_seed, ..self.clone() }
    }

    pub fn distrusting(mut self, function: &str) -> Setup<'p> {
        self.distrusted.push(function.to_owned());
        self
    }

    pub fn for_contract(
        &self,
        entry: SymbolId,
        subject: Subject,
        options: Rc<Options>,
    ) -> Setup<'p> {
        let (subject, (distrusted, dear_object, lookups)) = (Some(subject), Default::default());
        Setup { entry, options, subject, distrusted, dear_object, lookups, ..self.clone() }
    }

    pub fn subject(&self) -> Option<Subject> {
        self.subject
    }

    pub fn trusts(&self, function: &str) -> bool {
        self.distrusted.iter().all(|it| it != function)
    }

    /// The same for another search.
    pub fn with_new_ration(&self) -> Setup<'p> {
        Setup { ration: Rc::new(Ration::new(self.ration.deadline())), ..self.clone() }
    }

    #[inline]
    pub fn program(&self) -> &SharedProgram<'p> {
        &self.program
    }

    #[inline]
    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn entry(&self) -> SymbolId {
        self.entry
    }

    pub fn lookups(&self) -> &Lookups {
        &self.lookups
    }

    pub fn hash_seed(&self) -> u32 {
        self.hash_seed
    }

    pub fn ration(&self) -> &Rc<Ration> {
        &self.ration
    }

    pub fn harness_stack(&self) -> Stack {
        let function = self.program.function(self.entry);
        function.map_or(Stack::new(), |it| self.program.source_stack(&[(self.entry, it.location)]))
    }
}

pub enum Purpose {
    Search,
    /// Confirming and explaining one counterexample. The kinds are allowed in this run only.
    Replay(Vec<FindingKind>),
}

pub struct Context<'p> {
    setup: Setup<'p>,
    purpose: Purpose,
    refinements: Refinements,
    values: Values,
    state: State,
    thread: Thread,
    threading: threads::Threading,
    globals: objects::Globals,
    ledger: Ledger,
    solver: Solver,
    meter: meter::Meter,
    stand_in: Option<StandIn>,
    open_clauses: usize,
    /// Otherwise a guard that is not exact stays so, whatever is added to it.
    keeps_states_apart: bool,
    /// The solver is to decide everything, so no condition is made exact and every input is kept small.
    keeps_to_circuit: bool,
    /// A state has been made up from a shape, which does not say what pointers had been exposed.
    has_forgotten_exposures: bool,
    timing: Timing,
    /// How many inputs and outputs any state has come to, and how many atomic accesses without threads.
    side_effects: u64,
    polls: u64,
}

impl<'p> Context<'p> {
    pub fn new(setup: Setup<'p>, purpose: Purpose, refinements: Refinements) -> Context<'p> {
        let Options { cross_check, ref dump_queries, ref solver_library, .. } = *setup.options;
        let audit = Audit { cross_check, dump: dump_queries.clone() };
        Context {
            values: Values::new(setup.program.with(|program| program.target())),
            state: State::blank(Cond::TRUE),
            thread: Thread::default(),
            threading: threads::Threading::default(),
            globals: objects::Globals::default(),
            ledger: Ledger::default(),
            solver: Solver::audited(solver_library.clone(), audit),
            meter: meter::Meter::default(),
            stand_in: None,
            open_clauses: 0,
            keeps_states_apart: false,
            keeps_to_circuit: false,
            has_forgotten_exposures: false,
            timing: Timing::AtOnce,
            side_effects: 0,
            polls: 0,
            setup,
            purpose,
            refinements,
        }
    }

    pub fn setup(&self) -> &Setup<'p> {
        &self.setup
    }

    #[inline]
    pub fn program(&self) -> &SharedProgram<'p> {
        &self.setup.program
    }

    #[inline]
    pub fn options(&self) -> &Options {
        &self.setup.options
    }

    pub fn keep_states_apart(&mut self) {
        self.keeps_states_apart = true;
    }

    pub fn keep_to_circuit(&mut self) {
        self.keeps_to_circuit = true;
    }

    pub fn keeps_to_circuit(&self) -> bool {
        self.keeps_to_circuit
    }

    /// The same condition as one subject, if it tests many lanes and this pass hides those.
    pub fn without_lanes(&mut self, cond: Cond) -> Option<Cond> {
        self.values.reading().hides_lanes().then(|| self.terms().as_one_test(cond))?
    }

    /// Looks no further than the first that it meets, or than a sealed guard.
    pub fn depends_on_bytes(&self, term: Term) -> bool {
        let (terms, has_met) = (self.values.terms_ref(), Cell::new(false));
        terms.new_parts([Part::Term(term)], |part| {
            let is_byte = |term| terms.width(term) == 8 && terms.is_input(term);
            let is_sealed =
                |term| self.has_forgotten() && matches!(terms.node(term), Node::Holds(_));
            has_met.set(
                has_met.get() || matches!(part, Part::Term(it) if is_byte(it) || is_sealed(it)),
            );
            has_met.get()
        });
        has_met.get()
    }

    /// Not where loops are summarised, which looks into every cell and forgets tags.
    pub fn defer_merges(&mut self) {
        self.timing = Timing::WhenRead;
    }

    pub fn is_test(&self) -> bool {
        matches!(self.options().driver, Driver::Test(_))
    }

    /// Whether a fault of this kind only ends its run.
    pub fn overlooks(&self, kind: FindingKind) -> bool {
        self.options().driver == Driver::Audit && !kind.is_undefined_behaviour()
    }

    pub fn ration(&self) -> &Ration {
        &self.setup.ration
    }

    #[inline]
    pub fn refinements(&mut self) -> &mut Refinements {
        &mut self.refinements
    }

    #[inline]
    pub fn is_replay(&self) -> bool {
        matches!(self.purpose, Purpose::Replay(_))
    }

    #[inline]
    pub fn ledger(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    pub fn ledger_and_values(&mut self) -> (&mut Ledger, &mut Values) {
        (&mut self.ledger, &mut self.values)
    }

    pub fn witnessed(&mut self, any_of: &[Witness]) -> Cond {
        self.ledger.witnessed(any_of, &mut self.values)
    }

    /// Whether a loop has been summarised, so that values may stand for others.
    #[inline]
    pub fn is_generalised(&self) -> bool {
        self.ledger.is_generalised()
    }

    pub fn note_side_effect(&mut self) {
        self.side_effects += 1;
        self.state.has_side_effect = true;
    }

    pub fn note_poll(&mut self) {
        self.polls += 1;
    }

    #[inline]
    pub fn polls(&self) -> u64 {
        self.polls
    }

    pub fn side_effects(&self) -> u64 {
        self.side_effects
    }

    #[inline(always)]
    pub fn thread(&self) -> &Thread {
        &self.thread
    }

    #[inline(always)]
    pub fn thread_mut(&mut self) -> &mut Thread {
        &mut self.thread
    }

    /// That of the innermost frame.
    #[inline]
    pub fn code(&self) -> &Rc<Code> {
        self.thread.frame().code()
    }

    pub fn name(&self, symbol: SymbolId) -> &str {
        &self.program().symbol(symbol).name
    }

    /// Whether the current instruction is in a function with such a name, inlined or not.
    pub fn is_within(&self, name: &str) -> bool {
        let frames = self.program().frames(self.code().location_near(self.thread.pc()));
        self.name(self.code().symbol()).contains(name)
            || frames.iter().any(|frame| frame.function.contains(name))
    }

    pub fn is_of_std(&self, code: &Code) -> bool {
        code.is_of_std(|| {
            let place = || self.program().frames(code.function().location).pop();
            code.origin() == Origin::Std || place().is_some_and(|place| place.is_std)
        })
    }

    pub fn state(&mut self) -> &mut State {
        &mut self.state
    }

    #[inline]
    pub fn memory(&self) -> &Memory {
        &self.state.memory
    }

    #[inline]
    pub fn guard(&self) -> Cond {
        self.state.guard
    }

    /// The current runs in which `cond` holds.
    pub fn within(&mut self, cond: Cond) -> Cond {
        self.values.terms().and(self.state.guard, cond)
    }

    /// False only if `cond` holds in none of the current runs.
    pub fn may(&mut self, cond: Cond) -> bool {
        self.values.terms().intersects(self.state.guard, cond)
    }

    /// The value as it is in the current runs.
    #[inline]
    pub fn narrow(&mut self, value: Value) -> Value {
        self.values.narrow(value, self.state.guard)
    }

    /// The value with its provenance folded into its bits.
    pub fn integer(&mut self, value: Value, width: u32) -> Parts {
        self.values.integer(value, width, self.state.guard)
    }

    #[inline]
    pub fn values(&mut self) -> &mut Values {
        &mut self.values
    }

    #[inline]
    pub fn values_ref(&self) -> &Values {
        &self.values
    }

    #[inline]
    pub fn terms(&mut self) -> &mut Terms {
        self.values.terms()
    }

    #[inline]
    pub fn pointer_width(&self) -> u32 {
        self.values.target().pointer_width
    }

    pub fn expand(&mut self, value: Value, width: u32) -> Parts {
        self.values.expand(value, width)
    }

    pub fn pack(&mut self, parts: Parts) -> Value {
        self.values.pack(parts)
    }

    pub fn plain(&self, bits: Term) -> Value {
        self.values.plain(bits)
    }

    /// One bit that is set where `cond` holds.
    pub fn flag(&mut self, cond: Cond) -> Value {
        let bit = self.terms().bit(cond);
        self.plain(bit)
    }

    pub fn word(&mut self, bits: u64) -> Term {
        self.values.word(bits)
    }

    pub fn as_word(&self, term: Term) -> Option<u64> {
        self.values.as_word(term)
    }

    pub fn any_of(&mut self, conds: &[Cond]) -> Cond {
        self.values.any_of(conds)
    }
}
