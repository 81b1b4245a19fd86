//! Points of an execution that the scheduler comes back to.

use membound_solver::Work;

use super::Next;
use super::roster::{Futile, Roster, Status};
use crate::access::GateMark;
use crate::concurrency::{Address, Course, EventId, Pick};
use crate::context::State;
use crate::machine::Machine;
use crate::machine::lifecycle::Stage;
use crate::thread::{Site, Thread};
use crate::value::Value;

/// Keeping or restoring one, besides its state.
const WORLD: Work = Work::nanos(4000);

/// All that an execution has at one point. The graph is shared, as it only grows from there.
pub(super) struct World {
    pub(super) state: State,
    /// The current one, suspended.
    pub(super) thread: Thread,
    pub(super) roster: Roster,
    pub(super) events: EventId,
    course: Course,
    stage: Stage,
    gate: GateMark,
}

pub(super) enum Task {
    /// A state that came to an operation while others were still on their way.
    Resume(Box<World>),
    Choice(Box<Choice>),
}

pub(super) struct Choice {
    pub(super) world: World,
    /// The one that is being followed, and those that are left, the next last.
    taken: Pick,
    picks: Vec<Pick>,
    /// What the accessed atomic held.
    current: Option<Value>,
    /// Present if it is of a read.
    pub(super) site: Option<Site>,
    needs_postponing: bool,
    /// The thread cannot go on, so that postponing is no preemption.
    is_blocked: bool,
    futile: Option<Futile>,
}

pub(super) enum Prospect {
    Open,
    OverBound,
    Exhausted,
}

impl Task {
    pub fn as_choice(&self) -> Option<&Choice> {
        if let Task::Choice(choice) = self { Some(choice) } else { None }
    }

    pub fn as_choice_mut(&mut self) -> Option<&mut Choice> {
        if let Task::Choice(choice) = self { Some(choice) } else { None }
    }
}

impl Choice {
    pub fn prospect(&self) -> Prospect {
        match (self.picks.is_empty(), self.needs_postponing) {
            (true, false) => Prospect::Exhausted,
            (true, true) if !self.is_blocked && self.world.roster.preemptions_left == Some(0) => {
                Prospect::OverBound
            }
            _ => Prospect::Open,
        }
    }

    pub fn attempted(&self) -> Option<Address> {
        self.world.roster.current().operation.as_ref()?.attempted()
    }

    pub fn needs_postponing(&self) -> bool {
        self.needs_postponing
    }

    pub fn require_postponing(&mut self) {
        self.needs_postponing = true;
    }

    pub fn note_blocked(&mut self) {
        self.is_blocked = true;
    }

    pub fn futile(&mut self) -> &mut Option<Futile> {
        &mut self.futile
    }
}

impl Machine<'_> {
    pub(super) fn world_with(&mut self, state: State) -> World {
        let cx = self.interp.cx();
        cx.spend(WORLD);
        World {
            state,
            thread: cx.copy_thread(),
            course: cx.course().clone(),
            roster: self.threads.roster.clone(),
            events: self.threads.graph.len(),
            stage: self.lifecycle.stage().clone(),
            gate: self.interp.gate().mark(),
        }
    }

    pub(super) fn restore(&mut self, world: &World) {
        let World { state, thread, roster, events, course, stage, gate } = world;
        let cx = self.interp.cx();
        cx.spend(WORLD + state.handling_cost());
        cx.resume(state.clone());
        cx.replace_thread(thread.clone());
        cx.set_course(course.clone());
        self.threads.roster.clone_from(roster);
        self.threads.graph.rewind(*events);
        self.threads.graph.tidy();
        self.threads.choices.truncate(*events as usize);
        self.lifecycle.stage().clone_from(stage);
        self.interp.gate().rewind(gate);
    }

    /// Keeps the present, for the picks after the first. `site` is that of a read.
    pub(super) fn open_choice(
        &mut self,
        picks: &[Pick],
        current: Option<Value>,
        site: Option<Site>,
    ) -> &mut Choice {
        let (state, taken) = (self.cx().copy_state(), picks[0]);
        let others = if self.cx().is_replay() { &[] } else { &picks[1..] };
        let (world, picks) = (self.world_with(state), others.iter().rev().copied().collect());
        let (needs_postponing, is_blocked, futile) = Default::default();
        let choice =
            Choice { world, taken, picks, current, site, needs_postponing, is_blocked, futile };
        self.push_choice(choice)
    }

    fn push_choice(&mut self, choice: Choice) -> &mut Choice {
        let (threads, is_replay) = (&mut self.threads, self.interp.cx_ref().is_replay());
        threads.choices.resize(threads.graph.len() as usize, None);
        threads.choices.push((choice.site.is_some() && !is_replay).then_some(threads.tasks.len()));
        threads.tasks.push(Task::Choice(Box::new(choice)));
        threads.tasks.last_mut().and_then(Task::as_choice_mut).expect("it was just added")
    }

    /// Goes back to a choice that is open, for its next pick.
    pub(super) fn reopen(&mut self, mut choice: Choice) -> Next {
        if let Pick::Switch(thread) = choice.taken {
            choice.world.roster.members_mut()[thread.index()].passed_over =
                Some(choice.world.events);
        }
        self.restore(&choice.world);
        if let Some((address, value)) =
            choice.current.and_then(|it| Some((self.operation().address()?, it)))
        {
            self.threads.graph.note_current(address, value);
        }
        if let Some(pick) = choice.picks.pop() {
            self.push_choice(Choice { taken: pick, ..choice });
            return Next::Take(pick);
        }
        let roster = &mut self.threads.roster;
        roster.preemptions_left =
            roster.preemptions_left.map(|left| left - u64::from(!choice.is_blocked));
        if choice.futile.is_some() {
            roster.current_mut().status = Status::Postponed { since: 0, futile: choice.futile };
        }
        Next::Take(Pick::Postpone)
    }
}
