//! Which thread runs when one has to wait.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Next;
use super::roster::{Member, Status};
use crate::concurrency::{Pick, ThreadId};
use crate::context::Step;
use crate::machine::Machine;

impl Machine<'_> {
    pub(super) fn switch(&mut self, to: ThreadId) -> Next {
        let roster = &mut self.threads.roster;
        let from = roster.current_id();
        if from != to {
            let stack = std::mem::take(&mut roster.members_mut()[to.index()].stack);
            roster.current_mut().stack =
                Rc::new(self.interp.cx().replace_thread(Rc::unwrap_or_clone(stack)));
            self.interp.gate().switch_thread(from, to);
        }
        roster.switch_to(to);
        Next::Consider
    }

    pub(super) fn choose_thread(&mut self) -> Step<Next> {
        if let Some(pick) = self.scripted() {
            return Ok(Next::Take(pick));
        }
        if self.has_repeated_turn() {
            return Err(self.end_as_redundant());
        }
        let ready = self.threads.roster.members().filter(|(_, member)| self.can_run(member));
        // Postponing reaches every execution from any one order. Under a bound it has a price, and
        // this choice has none.
        let count = if self.plan.preemptions.is_some() { usize::MAX } else { 1 };
        let picks: SmallVec<[Pick; 4]> =
            ready.take(count).map(|(id, _)| Pick::Switch(id)).collect();
        if picks.is_empty() { self.stand_still() } else { Ok(self.choose(&picks, None)) }
    }

    /// Whether the turn that has just ended could have been had when the thread was passed over.
    fn has_repeated_turn(&mut self) -> bool {
        let member = self.threads.roster.current_mut();
        let awaited = member.operation.as_ref().and_then(|it| it.address());
        let awaited = awaited.filter(|_| matches!(member.status, Status::Postponed { .. }));
        let is_old =
            |since| awaited.is_none_or(|it| !self.threads.graph.has_store_since(it, since));
        member.passed_over.take().is_some_and(is_old)
    }

    fn can_run(&self, member: &Member) -> bool {
        let address = || member.operation.as_ref().and_then(|it| it.address());
        match member.status {
            Status::Ready => true,
            Status::Postponed { since, .. } => {
                address().is_some_and(|it| self.threads.graph.has_store_since(it, since))
            }
            // A replay has no other execution to leave that to.
            Status::Spinning(ref spin) => {
                self.interp.cx_ref().is_replay() && self.has_news_for(spin)
            }
            Status::Outliving | Status::Halted | Status::Finished => false,
        }
    }

    /// It is asked twice: when the thread gets there, and when no other can run.
    pub(super) fn outlive(&mut self) -> Next {
        let roster = &mut self.threads.roster;
        if std::mem::replace(&mut roster.current_mut().status, Status::Outliving)
            != Status::Outliving
        {
            return Next::Switch;
        }
        let cx = self.interp.cx();
        cx.set_bystanders(roster.members().map(|(_, member)| member.stack.clone()).collect());
        cx.count_execution();
        self.finish_call(&[])
    }
}
