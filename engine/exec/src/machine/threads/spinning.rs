//! Loops that wait. An iteration that brings its thread back to the same state can be left out of an
//! execution, so the thread is stopped there, and its loads are postponed in other executions.

use membound_term::Cond;

use super::Next;
use super::roster::{Futile, Roster, Spin, Status, WayOut};
use super::sameness::{Likeness, compare};
use super::world::{Choice, Task, World};
use crate::concurrency::{Address, EventId, Graph, Pick, StoreId};
use crate::context::{Context, Step};
use crate::machine::Machine;
use crate::memory::{Entry, Span};
use crate::shims::is_printing;
use crate::thread::Site;

/// How many of the thread's latest choices are searched for the start of an iteration, and how many of
/// those at the same load are compared.
const CHOICES_SEARCHED: usize = 64;
const STATES_COMPARED: usize = 2;

impl Machine<'_> {
    /// The thread is at a read. Gives what follows if it has been there in the same state.
    pub(super) fn stop_spinning(&mut self, site: Site) -> Step<Option<Next>> {
        let (cx, threads) = (self.interp.cx(), &self.threads);
        let choices = threads.tasks.iter().rev().take(CHOICES_SEARCHED).filter_map(Task::as_choice);
        let own = choices.take_while(|it| it.world.roster.switches == threads.roster.switches);
        let earlier = own.filter(|it| it.site == Some(site)).map(|it| &it.world);
        let mut found = None;
        for (repeats, world) in earlier.take(STATES_COMPARED).enumerate() {
            match leaves_atomics_alone(cx, &threads.graph, world).then(|| compare(cx, world)) {
                Some(Likeness::Same) => found = Some(world),
                // Only a second iteration shows whether the first has invalidated a pointer.
                Some(Likeness::SameButForPointers) if repeats > 0 => found = Some(world),
                _ => continue,
            }
            break;
        }
        let Some(world) = found else { return Ok(None) };
        let (then, now) = (world.state.memory(), cx.memory());
        let is_older =
            |id| cx.entry_in(&world.state, id).is_some() && cx.loaded_entry(id).is_some();
        let has_touched =
            then.differing_touches(now).into_iter().filter(|&id| is_older(id)).any(|id| {
                let order = |entry: &Entry| entry.touches().at(Span::ALL).map(|it| it.order).max();
                cx.loaded_entry(id).and_then(order)
                    != cx.entry_in(&world.state, id).as_ref().and_then(order)
            });
        let is_spurious = world.roster.spurious_events != threads.roster.spurious_events;
        let has_chosen =
            world.state.draws() != cx.state().draws() && world.state.guard() != cx.guard();
        let way_out = match () {
            _ if is_spurious => WayOut::Open,
            _ if has_chosen => WayOut::Unknown,
            _ => WayOut::Closed,
        };
        self.spin(world.events, Iteration { has_touched, is_spurious, way_out }).map(Some)
    }

    /// A model's attempt to take a lock has failed, and it would try again.
    pub(super) fn retract_attempt(&mut self, way_out: WayOut) -> Step<Next> {
        let (graph, roster) = (&self.threads.graph, &self.threads.roster);
        let attempt = graph.latest_read(roster.current_id()).map(|_| graph.len() - 1);
        match (self.scripted(), attempt) {
            (Some(Pick::Spin), _) => Ok(Next::Take(Pick::Spin)),
            (_, Some(attempt))
                if !self.cx().is_replay() && self.threads.roster.reads_in_a_row > 0 =>
            {
                self.spin(attempt, Iteration { has_touched: false, is_spurious: false, way_out })
            }
            _ => Ok(self.finish_call(&[])),
        }
    }

    fn spin(&mut self, first: EventId, iteration: Iteration) -> Step<Next> {
        if is_printing(self.cx()) {
            self.cx().refinements().lock_streams()?;
        }
        let (graph, Iteration { has_touched, is_spurious, way_out }) =
            (&self.threads.graph, iteration);
        let events = first..graph.len();
        let reads: Vec<(Address, StoreId)> =
            events.clone().filter_map(|id| graph.read_by(id)).collect();
        let writes = events.clone().filter(|&id| graph.written_by(id).is_some());
        let is_single = reads.len() == 1
            && writes.clone().all(|id| id == first + 1 && graph.written_by(id) == Some(reads[0].0));
        let is_traceless = !has_touched && writes.count() == 0;
        let is_stale = |&(address, store): &(Address, StoreId)| {
            graph.stores_from(address, store).skip(1).any(|later| later < Some(first))
        };
        let is_stale = reads.iter().any(is_stale);
        if (is_traceless || is_single && !has_touched) && !self.cx().is_replay() {
            if is_stale || is_spurious {
                return Err(self.end_as_redundant());
            }
            if is_single
                && way_out != WayOut::Unknown
                && self.postpone_instead(first, reads[0].1, way_out == WayOut::Closed)
            {
                return Err(self.end_as_redundant());
            }
        }
        events.clone().for_each(|id| self.choice_of(id).into_iter().for_each(Choice::note_blocked));
        let attempts = events.clone().filter_map(|id| self.choice_of(id)?.attempted()).collect();
        let spin = Spin { events, attempts, way_out, is_traceless };
        self.threads.roster.current_mut().status = Status::Spinning(spin);
        Ok(Next::Take(Pick::Spin))
    }

    /// The execution in which the read waits says all that this one would.
    fn postpone_instead(&mut self, read: EventId, store: StoreId, is_forced: bool) -> bool {
        let Some(choice) = self.choice_of(read) else { return false };
        choice.require_postponing();
        choice.note_blocked();
        let (known, cx) = (choice.futile().map_or(Cond::FALSE, |it| it.runs), self.interp.cx());
        let runs = cx.within(is_forced.into());
        let futile = Futile { store, runs: cx.terms().or(known, runs) };
        self.choice_of(read).into_iter().for_each(|choice| *choice.futile() = Some(futile));
        true
    }

    /// An iteration cannot be left out once another thread has seen what it wrote and took back.
    pub(super) fn wake_for_read(&mut self, address: Address, store: StoreId) {
        let graph = &self.threads.graph;
        let next = graph.stores_from(address, store).nth(1).flatten();
        wake(&mut self.threads.roster, |spin| {
            [store, next].iter().all(|id| id.is_some_and(|id| spin.events.contains(&id)))
        });
    }

    /// Nor once one of its stores comes right after the new one, and so changes something after all.
    pub(super) fn wake_for_write(&mut self, address: Address) -> Step {
        let (graph, roster) = (&self.threads.graph, &mut self.threads.roster);
        let next = graph.stores_from(address, Some(graph.len() - 1)).nth(1).flatten();
        wake(roster, |spin| next.is_some_and(|id| spin.events.contains(&id)));
        let has_read = |spin: &Spin| {
            spin.events.clone().any(|id| graph.read_by(id).is_some_and(|it| it.0 == address))
        };
        let is_overtaken = roster.members().any(
            |(_, it)| matches!(&it.status, Status::Spinning(it) if it.is_traceless && has_read(it)),
        );
        // An earlier store leaves it open whether the thread is stuck.
        if is_overtaken && next.is_none() && !self.cx().is_replay() {
            Err(self.end_as_redundant())
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, Copy)]
struct Iteration {
    /// It has made an access that another thread could race with, and that was not made before.
    has_touched: bool,
    is_spurious: bool,
    way_out: WayOut,
}

fn wake(roster: &mut Roster, is_disturbed: impl Fn(&Spin) -> bool) {
    for member in roster.members_mut() {
        if matches!(&member.status, Status::Spinning(spin) if is_disturbed(spin)) {
            member.status = Status::Ready;
        }
    }
}

/// Whether each atomic that was written since has the value that it had before.
fn leaves_atomics_alone(cx: &mut Context, graph: &Graph, since: &World) -> bool {
    let events = since.events..graph.len();
    !graph.has_spawn(events.clone())
        && events.filter_map(|id| graph.written_by(id)).all(|address| {
            graph
                .change_since(address, since.events)
                .is_some_and(|[old, new]| cx.narrow(old) == cx.narrow(new))
        })
}
