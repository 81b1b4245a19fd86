//! RC11's condition on `SeqCst`: the relation `psc` between such accesses and fences has no cycle.
//!
//! A cycle that the newest event closes leaves through a store that it has not seen, so only the
//! events that can be reached from there are looked at.

use super::Graph;
use super::graph::{Event, Kind};

struct Relations<'g> {
    events: &'g [Event],
    /// Of an access, twice the position of its store, and one more if it reads.
    ranks: Vec<usize>,
    /// The nearest events of the same thread that are not about the same address.
    before: Vec<Option<usize>>,
    after: Vec<Option<usize>>,
}

fn is_fence(event: &Event) -> bool {
    event.is_seq_cst && event.kind == Kind::Fence
}

pub(super) fn admits_newest(graph: &Graph) -> bool {
    let (index, newest) = (graph.events.len() - 1, graph.events.last().expect("one was added"));
    let is_last = match newest.kind {
        Kind::Read(address, from) => graph.last_store(address) == from,
        Kind::Write(address) => graph.last_store(address) == Some(index as u32),
        Kind::Fence | Kind::Spawn => true,
    };
    let precedes = |event: &Event| is_fence(event) && event.happens_before(newest);
    let follows_fence = !is_last && graph.events.iter().any(precedes);
    if is_last || !(newest.is_seq_cst || follows_fence) {
        return true;
    }
    let relations = Relations::of(graph);
    !(newest.is_seq_cst && relations.leads(index, false, |it| it == index)
        || follows_fence && relations.leads(index, true, |it| precedes(&graph.events[it])))
}

impl Relations<'_> {
    fn of(graph: &Graph) -> Relations<'_> {
        let (events, len) = (&graph.events[..], graph.events.len());
        let (mut ranks, mut before, mut after) = (vec![0; len], vec![None; len], vec![None; len]);
        for (position, store) in
            graph.locations.values().flat_map(|it| it.stores.iter().enumerate())
        {
            store.id.into_iter().for_each(|id| ranks[id as usize] = 2 * position);
            store.readers.iter().for_each(|&id| ranks[id as usize] = 2 * position + 1);
        }
        let steps = || {
            let with_previous =
                events.iter().enumerate().filter_map(|(id, it)| Some((it.previous? as usize, id)));
            with_previous
                .map(|(first, next)| (first, next, is_same_address(&events[first], &events[next])))
        };
        for (first, next, is_same) in steps() {
            before[next] = if is_same { before[first] } else { Some(first) };
        }
        for (first, next, is_same) in steps().rev() {
            after[first] = if is_same { after[next] } else { Some(next) };
        }
        Relations { events, ranks, before, after }
    }

    fn happens_before(&self, a: usize, b: usize) -> bool {
        self.events[a].happens_before(&self.events[b])
    }

    /// `eco`.
    fn is_coherence_before(&self, a: usize, b: usize) -> bool {
        self.ranks[a] < self.ranks[b] && is_same_address(&self.events[a], &self.events[b])
    }

    /// `scb`.
    fn is_seq_cst_before(&self, a: usize, b: usize) -> bool {
        let (first, second) = (&self.events[a], &self.events[b]);
        let is_ordered = || {
            first.thread == second.thread
                || is_same_address(first, second)
                || self.after[a].zip(self.before[b]).is_some_and(|(a, b)| self.happens_before(a, b))
        };
        a < b && first.happens_before(second) && is_ordered()
            || self.ranks[b].is_multiple_of(2) && self.is_coherence_before(a, b)
    }

    /// The `SeqCst` events that `psc` puts after an access, or after a fence that happens before all
    /// of the `front`.
    fn successors(&self, front: &[usize], is_of_fence: bool) -> impl Iterator<Item = usize> {
        let all = 0..self.events.len();
        let follows = |b: usize| front.iter().any(|&a| self.is_seq_cst_before(a, b));
        let is_seen =
            |b: usize| is_of_fence && front.iter().any(|&a| self.is_coherence_before(a, b));
        let later: Vec<usize> = all.clone().filter(|&b| follows(b) || is_seen(b)).collect();
        all.filter(move |&b| match &self.events[b] {
            fence if is_fence(fence) => {
                let is_after = |a: usize| a != b && self.happens_before(a, b);
                later.iter().any(|&a| self.happens_before(a, b))
                    || is_of_fence && front.iter().any(|&a| is_after(a))
            }
            access => access.is_seq_cst && front.iter().any(|&a| self.is_seq_cst_before(a, b)),
        })
    }

    /// Whether `psc` leads to a goal from the event, or from a fence before it by way of it.
    fn leads(&self, start: usize, is_after_fence: bool, is_goal: impl Fn(usize) -> bool) -> bool {
        let mut pending: Vec<usize> = self.successors(&[start], is_after_fence).collect();
        let mut is_reached = vec![false; self.events.len()];
        while let Some(event) = pending.pop() {
            if is_goal(event) {
                return true;
            }
            if !std::mem::replace(&mut is_reached[event], true) {
                let is_fence = is_fence(&self.events[event]);
                let end = if is_fence { self.events.len() } else { event + 1 };
                let front: Vec<usize> =
                    (event..end).filter(|&it| self.happens_before(event, it)).collect();
                pending.extend(self.successors(&front, is_fence));
            }
        }
        false
    }
}

fn is_same_address(a: &Event, b: &Event) -> bool {
    a.address().is_some() && a.address() == b.address()
}
