//! The scheduler: follows every execution of the threads, one after another, depth first.
//!
//! A thread runs until it has to wait. Each atomic load tries each store that the memory model lets
//! it read. It may also be *postponed*, to read a store that has not been made yet; that is tried only
//! once some thread has come to such a store without depending on the load. Stores need no
//! scheduling, only a place in the order of their address. So each execution is followed once, in one
//! of its interleavings. `docs/threads.md` has the argument that none is missed.
//!
//! Data stays symbolic. Between two atomic accesses states fork and merge as ever; each that comes to
//! the next goes on by itself.

mod choosing;
mod note;
mod operation;
mod performing;
mod roster;
mod sameness;
mod spinning;
mod standstill;
mod switching;
mod world;

use std::rc::Rc;

use membound_solver::Work;
use membound_term::Cond;
use operation::Operation;
use roster::{Roster, Status};
use rustc_hash::FxHashSet;
use world::{Choice, Prospect, Task};

use super::Machine;
use crate::concurrency::{Course, EventId, Graph, Pick};
use crate::context::{Ending, Step, Stop};
use crate::diagnosis::{Doubt, Gap, Happening};
use crate::shims::Request;
use crate::thread::Thread;
pub use note::Note;

const OPERATION: Work = Work::nanos(1000);

pub(super) struct Threads {
    graph: Graph,
    roster: Roster,
    /// What is left to follow, the next last. The choices among them led to the execution at hand.
    tasks: Vec<Task>,
    /// For each event that reads, the index of its choice among the tasks, if it has one.
    choices: Vec<Option<usize>>,
    /// Guards that some run is known to satisfy.
    possible: FxHashSet<Cond>,
    /// The picks of the execution that a replay repeats.
    script: Vec<Pick>,
    notes: Vec<Note>,
}

/// What the scheduler does next.
enum Next {
    /// The interpreter takes over.
    Run,
    /// The current thread is at its operation.
    Consider,
    Take(Pick),
    /// The current thread cannot go on.
    Switch,
}

impl Threads {
    pub fn new(preemptions: Option<u64>) -> Threads {
        let (graph, tasks, choices, possible, script, notes) = Default::default();
        let roster = Roster::new(preemptions);
        Threads { graph, roster, tasks, choices, possible, script, notes }
    }
}

impl Machine<'_> {
    /// Has a replay make the same decisions. After them it takes the first that are open.
    pub fn follow(&mut self, course: &Course) {
        self.threads.script = course.picks();
    }

    /// Of a replay, up to that moment of that execution.
    pub fn notes(&self, until: u64, course: &Course) -> Vec<Note> {
        let is_past = course.past();
        self.threads
            .notes
            .iter()
            .filter(|it| it.moment() <= until && is_past(it.course()))
            .cloned()
            .collect()
    }

    /// The current state is at an atomic instruction, or at a call that makes the request.
    pub(super) async fn arrive(&mut self, request: Option<Request>) -> Step {
        let cx = self.interp.cx();
        if !cx.has_threads() && request == Some(Request::OutliveOthers) {
            return Ok(());
        }
        if self.plan.loops.are_generalised() {
            return Err(cx.give_up(Gap::ThreadsUnderInduction));
        }
        if self.shims.is_under_contract() {
            return Err(cx.give_up(Gap::ThreadsUnderContract));
        }
        let mut cases = self.decode(request)?;
        let is_alone = self.interp.is_alone() && !self.lifecycle.has_pending();
        if is_alone
            && self.cx().halted().is_empty()
            && let [(Cond::TRUE, _)] = *cases
        {
            self.threads.roster.current_mut().operation = cases.pop().map(|it| Rc::new(it.1));
            return self.schedule(Next::Consider).await;
        }
        for (when, operation) in cases.into_iter().rev() {
            if let Some(state) = self.cx().copy_where(when) {
                let mut world = self.world_with(state);
                world.roster.current_mut().operation = Some(Rc::new(operation));
                self.threads.tasks.push(Task::Resume(Box::new(world)));
            }
        }
        Err(self.cx().end(Ending::Moved))
    }

    /// No state is left in the interpreter.
    pub(super) fn has_further_execution(&mut self) -> bool {
        for state in std::mem::take(self.cx().halted()) {
            let mut world = self.world_with(state);
            world.roster.current_mut().status = Status::Halted;
            self.threads.tasks.push(Task::Resume(Box::new(world)));
        }
        while let Some(Task::Choice(choice)) = self.threads.tasks.last() {
            match choice.prospect() {
                Prospect::Open => break,
                Prospect::OverBound => self.note_bound_on_preemptions(),
                Prospect::Exhausted => {}
            }
            self.threads.tasks.pop();
        }
        !self.threads.tasks.is_empty()
    }

    fn note_bound_on_preemptions(&mut self) {
        let bound = self.plan.preemptions;
        if let Some(most) = bound.filter(|_| bound != self.interp.cx_ref().options().preemptions) {
            self.cx().doubt(Doubt::Preemptions(most));
        }
    }

    pub(super) async fn begin_next_execution(&mut self) -> Step {
        let next = match self.threads.tasks.pop().expect("there is a further one") {
            Task::Resume(world) => {
                self.restore(&world);
                if world.roster.current().status == Status::Halted {
                    Next::Switch
                } else {
                    Next::Consider
                }
            }
            Task::Choice(choice) => self.reopen(*choice),
        };
        self.schedule(next).await
    }

    /// Decides until some thread can run its own instructions again.
    async fn schedule(&mut self, next: Next) -> Step {
        self.interp.adopt_thread();
        let scheduled = self.decide(next).await;
        if scheduled.is_err() {
            self.cx().replace_thread(Thread::default());
        }
        self.interp.adopt_thread();
        scheduled
    }

    async fn decide(&mut self, mut next: Next) -> Step {
        let guard = self.cx().guard();
        if guard != Cond::TRUE && !self.threads.possible.contains(&guard) {
            if !self.cx().is_possible(guard).await? {
                return Err(self.cx().end(Ending::Impossible));
            }
            self.threads.possible.insert(guard);
        }
        loop {
            self.update_standpoint();
            next = match next {
                Next::Run => return Ok(()),
                Next::Consider => {
                    self.cx().spend(OPERATION);
                    self.consider(&self.operation())?
                }
                Next::Take(pick) => self.take(pick)?,
                Next::Switch => self.choose_thread()?,
            };
        }
    }

    fn operation(&self) -> Rc<Operation> {
        self.threads.roster.current().operation.clone().expect("the thread is at an operation")
    }

    fn update_standpoint(&mut self) {
        let Threads { graph, roster, .. } = &self.threads;
        let cx = self.interp.cx();
        if !cx.has_threads() {
            cx.ration().report(|standing| standing.has_threads = true);
        }
        cx.set_standpoint(graph.standpoint(roster.current_id()), roster.has_rivals());
    }

    fn end_as_redundant(&mut self) -> Stop {
        self.cx().end(Ending::Redundant)
    }

    /// The choice that the event was read by.
    fn choice_of(&mut self, event: EventId) -> Option<&mut Choice> {
        let index = self.threads.choices.get(event as usize).copied()??;
        self.threads.tasks[index].as_choice_mut()
    }

    fn note(&mut self, happening: Happening) {
        let cx = self.interp.cx_ref();
        if cx.is_replay() {
            self.threads.notes.push(Note::of(cx, cx.thread_id(), cx.thread(), happening));
        }
    }
}
