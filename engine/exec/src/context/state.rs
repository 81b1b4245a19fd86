//! A set of runs that are at the same point. All that differs between runs is here or in registers.

use membound_solver::Work;
use membound_term::Cond;

use super::{Context, Find, Head};
use crate::memory::{Memory, Merger};
use crate::value::Value;

/// Copying, comparing or merging two states, and the same for each slot and static that they have.
const HANDLING: Work = Work::nanos(300);
const PER_OBJECT: Work = Work::nanos(15);

#[derive(Clone)]
pub struct State {
    /// Which runs these are. The guards of different states are disjoint.
    pub(super) guard: Cond,
    pub(super) memory: Memory,
    /// The pointer being thrown, while unwinding.
    exception: Value,
    /// Whether a macro in the harness's own body raised the latest panic.
    own_panic: Cond,
    /// How many inputs have been drawn, in the run that has drawn most.
    draws_used: usize,
    /// Whether every run has had an input or an output.
    pub(super) has_side_effect: bool,
    head: Option<Head>,
    find: Option<Find>,
}

impl Default for State {
    /// No run at all.
    fn default() -> State {
        State {
            guard: Cond::FALSE,
            memory: Memory::default(),
            exception: Value::Undefined,
            own_panic: Cond::FALSE,
            draws_used: 0,
            has_side_effect: false,
            head: None,
            find: None,
        }
    }
}

impl State {
    /// With memory as it is at the start of the program.
    pub fn blank(guard: Cond) -> State {
        State { guard, ..State::default() }
    }

    pub fn has_side_effect(&self) -> bool {
        self.has_side_effect
    }

    #[inline]
    pub fn guard(&self) -> Cond {
        self.guard
    }

    #[inline]
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// `runs` must be among its own.
    pub fn limited_to(self, runs: Cond) -> State {
        State { guard: runs, ..self }
    }

    pub fn set_exception(&mut self, exception: Value) {
        self.exception = exception;
    }

    pub fn take_exception(&mut self) -> Value {
        std::mem::take(&mut self.exception)
    }

    pub fn own_panic(&self) -> Cond {
        self.own_panic
    }

    pub fn set_own_panic(&mut self, runs: Cond) {
        self.own_panic = runs;
    }

    pub fn head(&self) -> Option<Head> {
        self.head
    }

    pub fn set_head(&mut self, head: Option<Head>) {
        self.head = head;
    }

    pub fn find(&self) -> Option<Find> {
        self.find
    }

    pub fn set_find(&mut self, find: Option<Find>) {
        self.find = find;
    }

    pub fn draws(&self) -> usize {
        self.draws_used
    }

    /// Counts an input, and gives its index.
    pub fn next_draw(&mut self) -> usize {
        self.draws_used += 1;
        self.draws_used - 1
    }

    /// What a loop must leave as it was besides memory: the exception, and whose panic it is.
    pub fn unwinding(&self) -> (Value, Cond) {
        // Taken apart in full, so that a new field has to be thought of here.
        let State {
            guard: _,
            memory: _,
            exception,
            own_panic,
            draws_used: _,
            has_side_effect: _,
            head: _,
            find: _,
        } = *self;
        (exception, own_panic)
    }

    pub fn handling_cost(&self) -> Work {
        HANDLING
            + PER_OBJECT * (self.memory.slots().len() + self.memory.written_statics().len()) as u64
    }
}

impl Context<'_> {
    /// A state of its own for those of the current runs in which `cond` holds. They stay in the
    /// current state too, until the caller takes them out.
    pub fn copy_where(&mut self, cond: Cond) -> Option<State> {
        let runs = self.within(cond);
        (runs != Cond::FALSE).then(|| self.copy_state().limited_to(runs))
    }

    pub fn copy_state(&mut self) -> State {
        self.spend(self.state.handling_cost());
        self.values.tags_mut().share();
        self.state.clone()
    }

    /// Leaves no current state.
    pub fn take_state(&mut self) -> State {
        self.values.tags_mut().share();
        std::mem::take(&mut self.state)
    }

    pub fn resume(&mut self, state: State) {
        debug_assert!(self.state.guard == Cond::FALSE, "a state would be lost");
        self.state = state;
    }

    /// Merges `theirs` into `ours`, along with values of the given widths that each holds.
    pub fn merge(
        &mut self,
        (ours, our_values): (&mut State, &mut [Value]),
        (theirs, their_values): (State, &[Value]),
        widths: impl Iterator<Item = u32>,
    ) {
        self.meter.merges += 1;
        self.spend(theirs.handling_cost());
        let State {
            guard,
            memory,
            exception,
            own_panic,
            draws_used,
            has_side_effect,
            head: _,
            find: _,
        } = theirs;
        let pointer_width = self.pointer_width();
        let mut merger = Merger::new(&mut self.values, ours.guard, guard, self.timing);
        for ((ours, &theirs), width) in our_values.iter_mut().zip(their_values).zip(widths) {
            *ours = merger.value(*ours, theirs, width);
        }
        ours.exception = merger.value(ours.exception, exception, pointer_width);
        ours.own_panic = merger.cond(ours.own_panic, own_panic);
        ours.draws_used = ours.draws_used.max(draws_used);
        ours.has_side_effect &= has_side_effect;
        let initial = |id| self.globals.initial(id).expect("a written global was loaded").clone();
        ours.memory.merge(memory, &mut merger, initial);
        ours.guard = merger.guard();
    }
}
