//! The ways in which an operation can go.

use membound_ir::Ordering;
use membound_ops::Comparison;
use smallvec::SmallVec;

use super::Next;
use super::operation::{Atomic, Operation, Purpose, Read};
use super::roster::Status;
use super::world::Choice;
use crate::concurrency::{Address, MOST_EVENTS, Outcome, Pick, StoreId};
use crate::context::Step;
use crate::diagnosis::{Access, Assumption, Doubt};
use crate::ledger::Unexplored;
use crate::machine::Machine;
use crate::machine::bounds::SELDOM_ENDS;
use crate::semantics::{are_equal, known};
use crate::shims::Request;
use crate::value::Value;

/// For each unit of the budget for loops.
const READS_IN_A_ROW: u64 = 2;
const EVENTS: u64 = 256;

/// A thread with no others is looked at for spinning after 1, 2, 4... reads, for so many more.
const LONE_LOOKS: u64 = 16;

type Picks = SmallVec<[Pick; 4]>;

impl Machine<'_> {
    pub(super) fn consider(&mut self, operation: &Operation) -> Step<Next> {
        match *operation {
            Operation::Read(read) => self.consider_read(read),
            Operation::Write { atomic, ordering, value, is_update: true } => {
                self.finish_update(atomic, ordering, value)?;
                Ok(self.finish_instruction(None))
            }
            Operation::Write { atomic, .. } => self.consider_write(atomic),
            Operation::Fence(ordering) => Ok(self.fence(ordering)),
            Operation::Call { request: Request::Alternative, ref arguments, .. } => {
                let count = arguments[0].as_int().expect("the models count threads") as u32;
                Ok(self.choose(&(0..count).map(Pick::Alternative).collect::<Picks>(), None))
            }
            Operation::Call { request: Request::WakesSpuriously, .. } => {
                self.cx().ledger().assume(Assumption::SpuriousWakes);
                let count = if self.threads.roster.current().was_spurious { 1 } else { 2 };
                Ok(self.choose(&[0, 1].map(Pick::Alternative)[..count], None))
            }
            Operation::Call { request, ref arguments, address } => {
                self.serve(request, arguments, address)
            }
            Operation::Start(function, ref arguments) => {
                self.shims.start(&mut self.interp, function, arguments).map(|()| Next::Run)
            }
        }
    }

    /// The next pick of a replay. When there is none, all threads that wait get to look again.
    pub(super) fn scripted(&mut self) -> Option<Pick> {
        let (cx, roster) = (self.interp.cx_ref(), &mut self.threads.roster);
        let pick = self.threads.script.get(cx.course().len()).copied();
        if pick.is_none() && cx.is_replay() && !std::mem::replace(&mut roster.is_past_script, true)
        {
            for member in roster.members_mut() {
                if matches!(member.status, Status::Postponed { .. } | Status::Spinning(_)) {
                    member.status = Status::Ready;
                }
            }
        }
        pick
    }

    /// Takes the first, and keeps the others for later.
    pub(super) fn choose(&mut self, picks: &[Pick], current: Option<Value>) -> Next {
        if let Some(pick) = self.scripted() {
            return Next::Take(pick);
        }
        if picks.len() > 1 {
            self.open_choice(picks, current, None);
        }
        Next::Take(picks[0])
    }

    pub(super) fn reach(&mut self, access: Access, atomic: Atomic) -> Step<Value> {
        let pointer = self.cx().narrow(atomic.pointer);
        let current =
            self.interp.gate().reach_atomic(access, pointer, atomic.address, atomic.align)?;
        self.threads.graph.note_current(atomic.address, current);
        Ok(current)
    }

    fn consider_write(&mut self, atomic: Atomic) -> Step<Next> {
        let (current, thread) = (self.reach(Access::Write, atomic)?, self.cx().thread_id());
        self.reconsider_reads(atomic.address, None);
        let places = self.threads.graph.visible(thread, atomic.address).into_iter();
        let picks: Picks = places.filter(|it| it.1).map(|(after, _)| Pick::Write(after)).collect();
        Ok(self.choose(&picks, Some(current)))
    }

    fn consider_read(&mut self, read: Read) -> Step<Next> {
        let (address, current) = (read.atomic.address, self.reach(Access::Read, read.atomic)?);
        if let Some(pick) = self.scripted() {
            return Ok(Next::Take(pick));
        }
        match read.purpose {
            Purpose::Load => {}
            Purpose::Update => self.reconsider_reads(address, None),
            Purpose::Exchange { expected, .. } => self.reconsider_reads(address, Some(expected)),
        }
        let site = self.cx().thread().site(0);
        if let Some(next) = self.stop_spinning(site)?.or_else(|| self.enforce_budget()) {
            return Ok(next);
        }
        let since = match self.threads.roster.current().status {
            Status::Postponed { since, .. } => Some(since),
            _ => None,
        };
        let mut picks = Picks::new();
        for (store, is_free) in
            self.threads.graph.visible(self.interp.cx_ref().thread_id(), address)
        {
            if store >= since {
                self.add_outcomes(read, store, is_free, &mut picks)?;
            }
        }
        let Some(&first) = picks.first() else { return Ok(Next::Take(Pick::Postpone)) };
        // Only by reading the last store is a thread sure to leave all that others can do possible.
        let must_wait = self.threads.graph.last_store(address) < since;
        if picks.len() > 1 || must_wait || self.is_worth_keeping() {
            let choice = self.open_choice(&picks, Some(current), Some(site));
            if must_wait {
                choice.require_postponing();
                choice.note_blocked();
            }
        }
        Ok(Next::Take(first))
    }

    fn is_worth_keeping(&mut self) -> bool {
        let roster = &mut self.threads.roster;
        roster.has_rivals() || {
            roster.lone_reads += 1;
            roster.lone_reads - (1 << roster.lone_reads.ilog2()) < LONE_LOOKS
        }
    }

    fn add_outcomes(
        &mut self,
        read: Read,
        store: StoreId,
        is_free: bool,
        picks: &mut Picks,
    ) -> Step {
        let address = read.atomic.address;
        let Purpose::Exchange { expected, on_failure, weakness, .. } = read.purpose else {
            let is_open = is_free || !matches!(read.purpose, Purpose::Update);
            let is_open = is_open && self.may_read(address, store, read.ordering);
            picks.extend(is_open.then_some(Pick::Read(store, Outcome::Plain)));
            return Ok(());
        };
        let (may_succeed, may_fail) = (
            is_free && self.may_read(address, store, read.ordering),
            self.may_read(address, store, on_failure),
        );
        if !may_succeed && !may_fail {
            return Ok(());
        }
        let is_weak = weakness.is_some() && !self.threads.roster.current().was_spurious;
        let (value, cx) = (self.threads.graph.value(address, store), self.interp.cx());
        let value = cx.narrow(value.expect("it is visible"));
        let is_equal = are_equal(cx, address.width, value, expected)?;
        let outcomes = [
            (Outcome::Exchanges, may_succeed && cx.may(is_equal)),
            (Outcome::Differs, may_fail && cx.may(!is_equal)),
            (Outcome::FailsSpuriously, may_fail && is_weak && cx.may(is_equal)),
        ];
        picks.extend(outcomes.into_iter().filter(|it| it.1).map(|it| Pick::Read(store, it.0)));
        Ok(())
    }

    fn may_read(&mut self, address: Address, store: StoreId, ordering: Ordering) -> bool {
        let (graph, thread) = (&mut self.threads.graph, self.threads.roster.current_id());
        graph.last_store(address) == store || {
            graph.read(thread, address, store, ordering);
            let is_consistent = graph.is_consistent();
            graph.rewind(graph.len() - 1);
            is_consistent
        }
    }

    /// The thread is about to store, so the reads that it does not depend on could have waited for
    /// that. An exchange stores only if it finds what it expects.
    fn reconsider_reads(&mut self, address: Address, expected: Option<Value>) {
        for read in self.threads.graph.independent_reads(self.threads.roster.current_id(), address)
        {
            if self.choice_of(read).is_none_or(|choice| choice.needs_postponing()) {
                continue;
            }
            let may_store = expected.is_none_or(|expected| {
                let may_equal = |value| {
                    known::compare(Comparison::Eq, address.width, value, expected) != Some(false)
                };
                self.threads.graph.updatable_at(address, read).into_iter().any(may_equal)
            });
            self.choice_of(read)
                .filter(|_| may_store)
                .into_iter()
                .for_each(Choice::require_postponing);
        }
    }

    /// A thread that goes on for too long is halted, and the pass has a doubt.
    fn enforce_budget(&mut self) -> Option<Next> {
        let (budget, roster) = (self.plan.budget, &mut self.threads.roster);
        let (most_reads, most_events) =
            (budget.saturating_mul(READS_IN_A_ROW), budget.saturating_mul(EVENTS).min(MOST_EVENTS));
        let doubt = match () {
            _ if roster.reads_in_a_row > most_reads => Doubt::Polls(most_reads),
            _ if u64::from(self.threads.graph.len()) > most_events => {
                Doubt::LongExecution(most_events)
            }
            _ => return None,
        };
        roster.current_mut().status = Status::Halted;
        let cx = self.cx();
        cx.ration().report(|standing| standing.seems_endless |= budget >= SELDOM_ENDS);
        let unexplored = Unexplored::new(cx.guard(), doubt, cx.thread().trace());
        cx.ledger().leave(unexplored.over_budget());
        Some(Next::Switch)
    }
}
