//! The threads of an execution, and what each is waiting for.

use std::ops::Range;
use std::rc::Rc;

use membound_term::Cond;

use super::operation::Operation;
use crate::concurrency::{Address, EventId, StoreId, ThreadId};
use crate::thread::Thread;
use crate::value::{ObjectId, Value};

#[derive(Clone)]
pub(super) struct Roster {
    current: ThreadId,
    members: Vec<Member>,
    pub(super) preemptions_left: Option<u64>,
    /// These tell whether such a thing has happened between two points.
    pub(super) switches: u64,
    pub(super) spurious_events: u64,
    /// Since the last write or switch.
    pub(super) reads_in_a_row: u64,
    /// Those that were made with no other thread alive.
    pub(super) lone_reads: u64,
    /// The word that the models keep for each futex, by the futex's place.
    pub(super) queues: Vec<((ObjectId, u64), Value)>,
    /// A replay has made all the picks that it was given.
    pub(super) is_past_script: bool,
}

#[derive(Clone, Default)]
pub(super) struct Member {
    /// Suspended. The context has that of the current thread.
    pub(super) stack: Rc<Thread>,
    pub(super) status: Status,
    pub(super) operation: Option<Rc<Operation>>,
    /// Its last exchange or wait that could have been spurious was.
    pub(super) was_spurious: bool,
    /// Other executions have had its next turn at this event. So the turn is news only if it reads a
    /// later store.
    pub(super) passed_over: Option<EventId>,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) enum Status {
    #[default]
    Ready,
    /// Its load may only read a store from this event on.
    Postponed {
        since: EventId,
        futile: Option<Futile>,
    },
    Spinning(Spin),
    /// It ends the program, once no other thread can run.
    Outliving,
    /// It has ended the run. The others are followed for what they could have done before.
    Halted,
    Finished,
}

/// After reading the store, the thread would come back to the same load.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Futile {
    pub(super) store: StoreId,
    /// Those in which it could not get out by itself either.
    pub(super) runs: Cond,
}

/// An iteration that has changed nothing. Executions in which the loop ends do without it.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Spin {
    pub(super) events: Range<EventId>,
    /// The atomics that it tried to update.
    pub(super) attempts: Vec<Address>,
    /// If the next reads the same.
    pub(super) way_out: WayOut,
    /// No other thread could read it or race with it.
    pub(super) is_traceless: bool,
}

/// Whether a thread can leave the loop that it waits in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum WayOut {
    Closed,
    /// Another input that it draws, or another moment, may make a difference.
    Unknown,
    Open,
}

impl Roster {
    pub fn new(preemptions_left: Option<u64>) -> Roster {
        Roster {
            current: ThreadId::MAIN,
            members: vec![Member::default()],
            preemptions_left,
            switches: 0,
            spurious_events: 0,
            reads_in_a_row: 0,
            lone_reads: 0,
            queues: Vec::new(),
            is_past_script: false,
        }
    }

    pub fn current_id(&self) -> ThreadId {
        self.current
    }

    pub fn current(&self) -> &Member {
        &self.members[self.current.index()]
    }

    pub fn current_mut(&mut self) -> &mut Member {
        &mut self.members[self.current.index()]
    }

    pub fn members(&self) -> impl Iterator<Item = (ThreadId, &Member)> + Clone {
        (0..).map(ThreadId).zip(&self.members)
    }

    pub fn members_mut(&mut self) -> &mut [Member] {
        &mut self.members
    }

    pub fn add(&mut self, start: Operation) -> ThreadId {
        self.members.push(Member { operation: Some(Rc::new(start)), ..Member::default() });
        ThreadId(self.members.len() as u16 - 1)
    }

    pub fn switch_to(&mut self, thread: ThreadId) {
        (self.current, self.reads_in_a_row) = (thread, 0);
        self.switches += 1;
    }

    /// Whether another thread may yet do something.
    pub fn has_rivals(&self) -> bool {
        let is_over = |it: &Member| matches!(it.status, Status::Finished | Status::Halted);
        self.current().status != Status::Outliving
            && self.members().any(|(id, member)| id != self.current && !is_over(member))
    }
}
