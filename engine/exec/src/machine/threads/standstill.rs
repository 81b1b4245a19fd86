//! What it means if no thread can run.

use membound_term::Cond;

use super::roster::{Member, Spin, Status, WayOut};
use super::{Next, Note};
use crate::concurrency::{Address, EventId, Pick, ThreadId};
use crate::context::Step;
use crate::diagnosis::{Fault, Gap, Happening, Rule};
use crate::machine::Machine;

impl Machine<'_> {
    pub(super) fn stand_still(&mut self) -> Step<Next> {
        let members = || self.threads.roster.members();
        let stuck: Option<Vec<Cond>> = members().map(|(_, it)| self.stuck(it)).collect();
        let Some(stuck) = stuck else { return Err(self.end_as_redundant()) };
        let last = members().find(|(_, it)| it.status == Status::Outliving).map(|it| it.0);
        if let Some(last) = last {
            return Ok(Next::Take(Pick::Switch(last)));
        }
        let way_out = members().map(|(_, it)| self.way_out(it)).max();
        if way_out == Some(WayOut::Open) {
            return Err(self.end_as_redundant());
        }
        self.switch(ThreadId::MAIN);
        let cx = self.interp.cx();
        let is_deadlock = stuck.into_iter().fold(Cond::TRUE, |all, it| cx.terms().and(all, it));
        if way_out == Some(WayOut::Unknown) {
            cx.give_up_when(is_deadlock, Gap::Livelock)?;
            return Err(self.end_as_redundant());
        }
        for (id, member) in self.threads.roster.members() {
            if cx.is_replay() && member.status != Status::Finished {
                let thread = if id == ThreadId::MAIN { cx.thread() } else { &member.stack };
                self.threads.notes.push(Note::of(cx, id, thread, Happening::Waits));
            }
        }
        cx.check(is_deadlock, || Fault::Breaks(Rule::Deadlock))?;
        Err(self.end_as_redundant())
    }

    /// The runs in which a thread has nothing new to read. None if it has passed up a way to go on,
    /// which another execution takes.
    fn stuck(&self, member: &Member) -> Option<Cond> {
        match member.status {
            Status::Postponed { futile, .. } => {
                let last = self.threads.graph.last_store(member.operation.as_ref()?.address()?);
                futile.filter(|it| it.store == last).map(|it| it.runs)
            }
            Status::Spinning(ref spin) => (!self.has_news_for(spin)).then_some(Cond::TRUE),
            Status::Finished | Status::Outliving => Some(Cond::TRUE),
            Status::Ready | Status::Halted => None,
        }
    }

    /// Whether something has been stored that another iteration could read, and no spin has made.
    pub(super) fn has_news_for(&self, spin: &Spin) -> bool {
        let graph = &self.threads.graph;
        let access = |id| graph.read_by(id).or_else(|| Some((graph.written_by(id)?, Some(id))));
        let accesses = spin.events.clone().filter_map(access);
        accesses
            .flat_map(|(address, store)| graph.stores_from(address, store).skip(1).flatten())
            .any(|store| !self.spins().any(|it| it.events.contains(&store)))
    }

    /// A spin that changes an atomic and changes it back does so for ever. So one that tries to update
    /// that atomic gets its chance, in another execution. What a mere look would lead to is not known.
    fn way_out(&self, member: &Member) -> WayOut {
        let graph = &self.threads.graph;
        let chance = |address: Address, is_attempt: bool| match (
            self.spins().any(|spin| self.changes(spin, address)),
            is_attempt,
        ) {
            (true, true) => WayOut::Open,
            (true, false) => WayOut::Unknown,
            (false, _) => WayOut::Closed,
        };
        match (&member.status, &member.operation) {
            (Status::Postponed { .. }, Some(read)) => {
                read.address().map_or(WayOut::Closed, |it| chance(it, read.attempted().is_some()))
            }
            (Status::Spinning(spin), _) => {
                let read = spin.events.clone().filter_map(|id| Some(graph.read_by(id)?.0));
                read.filter(|&address| !self.changes(spin, address))
                    .map(|address| chance(address, spin.attempts.contains(&address)))
                    .fold(spin.way_out, WayOut::max)
            }
            _ => WayOut::Closed,
        }
    }

    fn changes(&self, spin: &Spin, address: Address) -> bool {
        let graph = &self.threads.graph;
        let is_store = |&id: &EventId| graph.written_by(id) == Some(address);
        let mut values =
            spin.events.clone().filter(is_store).map(|id| graph.value(address, Some(id)));
        values.next().is_some_and(|first| values.any(|it| it != first))
    }

    fn spins(&self) -> impl Iterator<Item = &Spin> {
        self.threads.roster.members().filter_map(|(_, member)| match &member.status {
            Status::Spinning(spin) => Some(spin),
            _ => None,
        })
    }
}
