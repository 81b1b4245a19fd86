//! What operations need to know of the threads, which the machine schedules.

use std::rc::Rc;

use membound_term::Cond;

use super::{Context, State};
use crate::concurrency::{Course, Pick, Stamp, Standpoint, ThreadId};
use crate::thread::Thread;

#[derive(Default)]
pub(super) struct Threading {
    standpoint: Standpoint,
    course: Course,
    /// Whether another thread could run before the current one ends the run.
    has_rivals: bool,
    /// The runs that it has ended, in which the others still have to be followed.
    halted: Vec<State>,
    /// The threads that still wait when the program ends.
    bystanders: Vec<Rc<Thread>>,
}

impl Threading {
    #[inline]
    pub fn standpoint(&self) -> &Standpoint {
        &self.standpoint
    }
}

impl Context<'_> {
    /// False until the run first spawns or waits. Atomics are plain accesses until then.
    #[inline(always)]
    pub fn has_threads(&self) -> bool {
        self.stamp() != Stamp::START
    }

    #[inline(always)]
    pub fn stamp(&self) -> Stamp {
        self.threading.standpoint.stamp()
    }

    #[inline]
    pub fn thread_id(&self) -> ThreadId {
        self.stamp().thread()
    }

    #[inline]
    pub fn standpoint(&self) -> &Standpoint {
        &self.threading.standpoint
    }

    pub fn set_standpoint(&mut self, standpoint: Standpoint, has_rivals: bool) {
        (self.threading.standpoint, self.threading.has_rivals) = (standpoint, has_rivals);
    }

    pub fn course(&self) -> &Course {
        &self.threading.course
    }

    pub fn note_pick(&mut self, pick: Pick) {
        self.threading.course.push(pick);
    }

    /// Goes back to an earlier point of the execution.
    pub fn set_course(&mut self, course: Course) {
        (self.threading.course, self.threading.bystanders) = (course, Vec::new());
    }

    /// Returns the thread that was running, suspended.
    pub fn replace_thread(&mut self, suspended: Thread) -> Thread {
        let mut left = std::mem::replace(&mut self.thread, suspended);
        left.suspend();
        self.thread.resume();
        left
    }

    pub fn copy_thread(&mut self) -> Thread {
        self.thread.suspend();
        let copy = self.thread.clone();
        self.thread.resume();
        copy
    }

    /// The current thread is about to end the runs in which `cond` holds, with no fault.
    pub(super) fn halt_where(&mut self, cond: Cond) {
        if self.threading.has_rivals
            && let Some(state) = self.copy_where(cond)
        {
            self.threading.halted.push(state);
        }
    }

    pub fn halted(&mut self) -> &mut Vec<State> {
        &mut self.threading.halted
    }

    pub fn set_bystanders(&mut self, threads: Vec<Rc<Thread>>) {
        self.threading.bystanders = threads;
    }

    /// The current thread, and those that the end of the program cuts off.
    pub fn threads_at_end(&self) -> impl Iterator<Item = &Thread> {
        std::iter::once(&self.thread).chain(self.threading.bystanders.iter().map(|it| &**it))
    }
}
