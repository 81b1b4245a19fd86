//! The atomic events of one execution. It grows by one event at a time, and shrinks the same way.
//!
//! A load reads only what has been stored already, which is RC11's ban on load buffering.

use std::ops::Range;

use membound_ir::Ordering;
use rustc_hash::FxHashMap;

use super::clock::Clock;
use super::location::{Location, Store};
use super::{Address, Standpoint, StoreId, ThreadId, total_order};
use crate::value::Value;

/// Its index in the graph.
pub type EventId = u32;

pub(super) struct Event {
    pub(super) thread: ThreadId,
    /// The one before it in its thread.
    pub(super) previous: Option<EventId>,
    pub(super) kind: Kind,
    pub(super) is_seq_cst: bool,
    view: View,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Read(Address, StoreId),
    Write(Address),
    Fence,
    /// Of a thread, or the first event of the new one.
    Spawn,
}

/// What a thread knows after an event.
#[derive(Clone, Default)]
struct View {
    /// What happens before.
    known: Clock,
    /// What it depends on, through program order and reads of any ordering.
    causes: Clock,
    /// What its next acquire fence will know.
    acquirable: Clock,
    /// What its last release fence knew.
    fenced: Clock,
    /// The number of its latest event that released.
    last_release: u32,
}

impl Event {
    pub fn address(&self) -> Option<Address> {
        match self.kind {
            Kind::Read(address, _) | Kind::Write(address) => Some(address),
            Kind::Fence | Kind::Spawn => None,
        }
    }

    fn is_in(&self, clock: &Clock) -> bool {
        clock.get(self.thread) >= self.view.known.get(self.thread)
    }

    /// Or is the same.
    pub fn happens_before(&self, other: &Event) -> bool {
        self.is_in(&other.view.known)
    }
}

#[derive(Default)]
pub struct Graph {
    pub(super) events: Vec<Event>,
    pub(super) locations: FxHashMap<Address, Location>,
    /// By thread.
    latest: Vec<Option<EventId>>,
}

fn acquires(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)
}

fn releases(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst)
}

impl Graph {
    /// Also the id of the next event.
    pub fn len(&self) -> EventId {
        self.events.len() as EventId
    }

    fn event(&self, id: EventId) -> &Event {
        &self.events[id as usize]
    }

    fn latest_of(&self, thread: ThreadId) -> Option<EventId> {
        self.latest.get(thread.index()).copied().flatten()
    }

    fn view(&self, thread: ThreadId) -> Option<&View> {
        self.latest_of(thread).map(|id| &self.event(id).view)
    }

    pub fn standpoint(&self, thread: ThreadId) -> Standpoint {
        match self.view(thread) {
            Some(view) => Standpoint::new(thread, view.last_release + 1, view.known.clone()),
            None => Standpoint::new(thread, 1, Clock::default()),
        }
    }

    /// The view of the thread's next event, before that has any effect.
    fn next_view(&self, thread: ThreadId) -> View {
        let mut view = self.view(thread).cloned().unwrap_or_default();
        let number = view.known.get(thread) + 1;
        view.known.set(thread, number);
        view.causes.set(thread, number);
        view
    }

    fn push(&mut self, thread: ThreadId, kind: Kind, ordering: Ordering, view: View) {
        let id = self.len();
        self.latest.resize(self.latest.len().max(thread.index() + 1), None);
        let previous = self.latest[thread.index()].replace(id);
        let is_seq_cst = ordering == Ordering::SeqCst;
        self.events.push(Event { thread, previous, kind, is_seq_cst, view });
    }

    /// Removes the events from that one on.
    pub fn rewind(&mut self, len: EventId) {
        while self.len() > len {
            let event = self.events.pop().expect("there are more than that");
            let id = self.len();
            self.latest[event.thread.index()] = event.previous;
            let Some(address) = event.address() else { continue };
            let location = self.locations.get_mut(&address).expect("the event made it");
            if let Kind::Read(_, from) = event.kind {
                location.reads[event.thread.index()].pop();
                location.store_mut(from).readers.pop();
            } else {
                location.stores.retain(|store| store.id != Some(id));
            }
        }
    }

    /// Drops what no event is about, as each execution has objects of its own.
    pub fn tidy(&mut self) {
        if self.locations.len() > 4 * self.events.len() + 256 {
            self.locations
                .retain(|_, it| it.stores.len() > 1 || it.reads.iter().any(|it| !it.is_empty()));
        }
    }

    /// Memory holds the value of the last store. A plain write may have changed that, but then no
    /// thread that is free of races can read an earlier one. It must be told before each access.
    pub fn note_current(&mut self, address: Address, value: Value) {
        let stores = &mut self.locations.entry(address).or_default().stores;
        stores.last_mut().expect("there is a first one").value = value;
    }

    pub fn last_store(&self, address: Address) -> StoreId {
        self.locations.get(&address)?.stores.last()?.id
    }

    pub fn value(&self, address: Address, id: StoreId) -> Option<Value> {
        let location = self.locations.get(&address)?;
        Some(location.stores[location.position(id)?].value)
    }

    pub fn has_store_since(&self, address: Address, since: EventId) -> bool {
        let stores = self.locations.get(&address).map_or(&[][..], |it| &it.stores);
        stores.iter().rev().any(|store| store.id >= Some(since))
    }

    /// The stores that coherence lets the thread read or write after, the last first. Each comes with
    /// whether it is free to be followed by a new one.
    pub fn visible(&self, thread: ThreadId, address: Address) -> Vec<(StoreId, bool)> {
        let (location, view) = (&self.locations[&address], self.view(thread));
        let is_known = |&id: &EventId| view.is_some_and(|it| self.event(id).is_in(&it.known));
        let mut visible = Vec::new();
        for (position, store) in location.stores.iter().enumerate().rev() {
            visible.push((store.id, location.update_of(position).is_none()));
            if store.id.iter().chain(store.readers.iter().rev()).any(is_known) {
                break;
            }
        }
        visible
    }

    pub fn read(&mut self, thread: ThreadId, address: Address, from: StoreId, ordering: Ordering) {
        let (id, mut view) = (self.len(), self.next_view(thread));
        from.into_iter().for_each(|writer| view.causes.join(&self.event(writer).view.causes));
        let location = self.locations.get_mut(&address).expect("its value was noted");
        location.reads.resize(location.reads.len().max(thread.index() + 1), Vec::new());
        location.reads[thread.index()].push(id);
        let store = location.store_mut(from);
        store.readers.push(id);
        (if acquires(ordering) { &mut view.known } else { &mut view.acquirable })
            .join(&store.released);
        self.push(thread, Kind::Read(address, from), ordering, view);
    }

    pub fn write(
        &mut self,
        thread: ThreadId,
        address: Address,
        after: StoreId,
        ordering: Ordering,
        value: Value,
    ) {
        self.insert(thread, address, after, ordering, Store { value, ..Store::default() });
    }

    /// The write of an update, whose read is the thread's latest event.
    pub fn finish_update(&mut self, thread: ThreadId, ordering: Ordering, value: Value) {
        let (address, from) = self.latest_read(thread).expect("an update reads first");
        let location = self.locations.get_mut(&address).expect("it was read");
        let released = location.store_mut(from).released.clone();
        let store = Store { value, released, is_update: true, ..Store::default() };
        self.insert(thread, address, from, ordering, store);
    }

    fn insert(
        &mut self,
        thread: ThreadId,
        address: Address,
        after: StoreId,
        ordering: Ordering,
        mut store: Store,
    ) {
        let mut view = self.next_view(thread);
        store.id = Some(self.len());
        store.released.join(if releases(ordering) { &view.known } else { &view.fenced });
        if releases(ordering) {
            view.last_release = view.known.get(thread);
        }
        let location = self.locations.get_mut(&address).expect("its value was noted");
        let position = location.position(after).expect("the store is of this address");
        location.stores.insert(position + 1, store);
        self.push(thread, Kind::Write(address), ordering, view);
    }

    pub fn fence(&mut self, thread: ThreadId, ordering: Ordering) {
        let mut view = self.next_view(thread);
        if acquires(ordering) {
            view.known.join(&view.acquirable);
        }
        if releases(ordering) {
            (view.fenced, view.last_release) = (view.known.clone(), view.known.get(thread));
        }
        self.push(thread, Kind::Fence, ordering, view);
    }

    pub fn spawn(&mut self, parent: ThreadId, child: ThreadId) {
        let (mut view, mut first) = (self.next_view(parent), self.next_view(child));
        view.last_release = view.known.get(parent);
        first.known.join(&view.known);
        first.causes.join(&view.causes);
        self.push(parent, Kind::Spawn, Ordering::Relaxed, view);
        self.push(child, Kind::Spawn, Ordering::Relaxed, first);
    }

    /// Whether the newest event leaves a total order of the `SeqCst` ones possible.
    pub fn is_consistent(&self) -> bool {
        total_order::admits_newest(self)
    }

    /// What the thread's latest event has read, if it is a read.
    pub fn latest_read(&self, thread: ThreadId) -> Option<(Address, StoreId)> {
        self.latest_of(thread).and_then(|id| self.read_by(id))
    }

    pub fn read_by(&self, id: EventId) -> Option<(Address, StoreId)> {
        match self.event(id).kind {
            Kind::Read(address, from) => Some((address, from)),
            _ => None,
        }
    }

    pub fn written_by(&self, id: EventId) -> Option<Address> {
        self.event(id).address().filter(|_| self.read_by(id).is_none())
    }

    pub fn has_spawn(&self, events: Range<EventId>) -> bool {
        events.into_iter().any(|id| self.event(id).kind == Kind::Spawn)
    }

    /// The reads that the thread's next event does not depend on, and so could have come before.
    pub fn independent_reads(&self, thread: ThreadId, address: Address) -> Vec<EventId> {
        let causes = self.view(thread).map(|view| &view.causes);
        let is_cause = |id: EventId| causes.is_some_and(|it| self.event(id).is_in(it));
        let by_thread = self.locations[&address].reads.iter();
        by_thread.flat_map(|it| it.iter().rev().copied().take_while(|&id| !is_cause(id))).collect()
    }

    /// The values that an update could have read, had it come in the place of that event.
    pub fn updatable_at(&self, address: Address, at: EventId) -> Vec<Value> {
        let location = &self.locations[&address];
        let is_free = |position: usize| location.update_of(position).is_none_or(|id| id >= at);
        let stores = location.stores.iter().enumerate();
        stores
            .filter(|&(it, store)| store.id < Some(at) && is_free(it))
            .map(|it| it.1.value)
            .collect()
    }

    /// The stores from this one on, in their order.
    pub fn stores_from(&self, address: Address, id: StoreId) -> impl Iterator<Item = StoreId> {
        let location = &self.locations[&address];
        let position = location.position(id).expect("the store is of this address");
        location.stores[position..].iter().map(|store| store.id)
    }

    /// If the stores that the events from `first` on have made to the address follow each other: the
    /// value before them, and that after.
    pub fn change_since(&self, address: Address, first: EventId) -> Option<[Value; 2]> {
        let (stores, is_new) =
            (&self.locations[&address].stores, |it: &Store| it.id >= Some(first));
        let (start, end) = (stores.iter().position(is_new)?, stores.iter().rposition(is_new)?);
        stores[start..end].iter().all(is_new).then(|| [stores[start - 1].value, stores[end].value])
    }
}
