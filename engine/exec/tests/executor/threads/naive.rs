//! Every interleaving, with every store for each load and every place for each store. What is kept is
//! what satisfies the axioms of RC11, written as relations.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{LOCATIONS, Op, Order, Program};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Read,
    Write,
    Fence,
    PlainRead,
    PlainWrite,
}

/// A thread, and which of its events.
type Id = (usize, usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Event {
    kind: Kind,
    location: usize,
    order: Order,
    value: u8,
    /// Of a read. None is the initial value.
    from: Option<Id>,
    /// A write that is one step with the read before it.
    is_update: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Execution {
    events: Vec<Vec<Event>>,
    stores: [Vec<Id>; LOCATIONS],
    /// By thread, what each operation that is done has given.
    results: Vec<Vec<u8>>,
}

/// A row of bits for each event.
#[derive(Clone)]
struct Relation(Vec<u64>);

impl Relation {
    fn of(len: usize, holds: impl Fn(usize, usize) -> bool) -> Relation {
        Relation(
            (0..len).map(|a| (0..len).filter(|&b| holds(a, b)).map(|b| 1 << b).sum()).collect(),
        )
    }

    fn has(&self, a: usize, b: usize) -> bool {
        self.0[a] >> b & 1 == 1
    }

    fn or(&self, other: &Relation) -> Relation {
        Relation(self.0.iter().zip(&other.0).map(|(a, b)| a | b).collect())
    }

    fn and(&self, other: &Relation) -> Relation {
        Relation(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    fn then(&self, other: &Relation) -> Relation {
        let row =
            |a| (0..self.0.len()).filter(|&b| self.has(a, b)).fold(0, |row, b| row | other.0[b]);
        Relation((0..self.0.len()).map(row).collect())
    }

    fn optional(&self) -> Relation {
        Relation(self.0.iter().zip(0..).map(|(row, a)| row | 1 << a).collect())
    }

    fn closure(&self) -> Relation {
        let longer = self.or(&self.then(self));
        if longer.0 == self.0 { longer } else { longer.closure() }
    }

    fn is_irreflexive(&self) -> bool {
        (0..self.0.len()).all(|a| !self.has(a, a))
    }
}

impl Execution {
    fn value(&self, store: Option<Id>) -> u8 {
        store.map_or(0, |(thread, index)| self.events[thread][index].value)
    }

    fn last(&self, location: usize) -> u8 {
        self.value(self.stores[location].last().copied())
    }

    /// None if it breaks an axiom, and otherwise whether it has a race.
    fn judge(&self) -> Option<bool> {
        let ids =
            self.events.iter().enumerate().flat_map(|(t, it)| (0..it.len()).map(move |i| (t, i)));
        let ids: Vec<Id> = ids.collect();
        let e: Vec<Event> = ids.iter().map(|&(t, i)| self.events[t][i]).collect();
        let pairs = |holds: &dyn Fn(usize, usize) -> bool| Relation::of(ids.len(), holds);
        let set = |test: &dyn Fn(Event) -> bool| pairs(&|a, b| a == b && test(e[a]));
        let is_atomic = |a: usize| matches!(e[a].kind, Kind::Read | Kind::Write);
        let same = pairs(&|a, b| is_atomic(a) && is_atomic(b) && e[a].location == e[b].location);
        let place = |a: usize, id: Option<Id>| {
            self.stores[e[a].location].iter().position(|&it| Some(it) == id)
        };
        let is = |a: usize, kind| e[a].kind == kind;

        let sb = pairs(&|a, b| ids[a].0 == ids[b].0 && a < b);
        let rf = pairs(&|a, b| e[b].from == Some(ids[a]));
        let rmw = pairs(&|a, b| e[b].is_update && b == a + 1);
        let later = |a, b, store| is(b, Kind::Write) && place(a, store) < place(b, Some(ids[b]));
        let mo = same.and(&pairs(&|a, b| is(a, Kind::Write) && later(a, b, Some(ids[a]))));
        let rb = same.and(&pairs(&|a, b| is(a, Kind::Read) && later(a, b, e[a].from)));
        let eco = rf.or(&mo).or(&rb).closure();

        let fences = set(&|it| it.kind == Kind::Fence);
        let sequence = rf.then(&rmw).closure().optional();
        let release = set(&|it| it.order.releases()).then(&fences.then(&sb).optional());
        let acquire = sb.then(&fences).optional().then(&set(&|it| it.order.acquires()));
        let hb = sb.or(&release.then(&sequence).then(&rf).then(&acquire)).closure();

        let is_plain = |a| is(a, Kind::PlainRead) || is(a, Kind::PlainWrite);
        let apart = sb.and(&pairs(&|a, b| !same.has(a, b) && !is_plain(a) && !is_plain(b)));
        let scb = sb.or(&apart.then(&hb).then(&apart)).or(&hb.and(&same)).or(&mo).or(&rb);
        let sc = set(&|it| it.order == Order::SeqCst);
        let sc_fences = sc.and(&fences);
        let base = sc.or(&sc_fences.then(&hb)).then(&scb).then(&sc.or(&hb.then(&sc_fences)));
        let between_fences = sc_fences.then(&hb.or(&hb.then(&eco).then(&hb))).then(&sc_fences);

        let is_consistent = hb.then(&eco.optional()).is_irreflexive()
            && rmw.and(&rb.then(&mo)).0.iter().all(|&row| row == 0)
            && base.or(&between_fences).closure().is_irreflexive();
        let races = pairs(&|a, b| {
            a != b && is(a, Kind::PlainWrite) && is_plain(b) && !hb.has(a, b) && !hb.has(b, a)
        });
        is_consistent.then(|| races.0.iter().any(|&row| row != 0))
    }

    fn with(
        &self,
        thread: usize,
        kind: Kind,
        location: usize,
        order: Order,
        value: u8,
    ) -> Execution {
        let mut next = self.clone();
        next.events[thread].push(Event {
            kind,
            location,
            order,
            value,
            from: None,
            is_update: false,
        });
        next
    }

    /// Each with the value that was read.
    fn reads(
        &self,
        thread: usize,
        location: usize,
        order: impl Fn(u8) -> Order,
    ) -> Vec<(Execution, u8)> {
        let stores = [None].into_iter().chain(self.stores[location].iter().copied().map(Some));
        let read = |from| {
            let mut next = self.with(thread, Kind::Read, location, order(self.value(from)), 0);
            next.events[thread].last_mut().unwrap().from = from;
            (next, self.value(from))
        };
        stores.map(read).collect()
    }

    fn writes(
        &self,
        thread: usize,
        location: usize,
        order: Order,
        value: u8,
        is_update: bool,
    ) -> Vec<Execution> {
        let write = |place| {
            let mut next = self.with(thread, Kind::Write, location, order, value);
            next.events[thread].last_mut().unwrap().is_update = is_update;
            next.stores[location].insert(place, (thread, self.events[thread].len()));
            next
        };
        (0..=self.stores[location].len()).map(write).collect()
    }

    /// `new` says what is stored after a value was read, if anything.
    fn updates(
        &self,
        thread: usize,
        at: usize,
        orders: [Order; 2],
        new: impl Fn(u8) -> Option<u8>,
    ) -> Vec<(Execution, u8)> {
        let reads =
            self.reads(thread, at, |old| orders[usize::from(new(old).is_none())]).into_iter();
        let finish = |(read, old): (Execution, u8)| match new(old) {
            Some(new) => read
                .writes(thread, at, orders[0], new, true)
                .into_iter()
                .map(|it| (it, old))
                .collect(),
            None => vec![(read, old)],
        };
        reads.flat_map(finish).collect()
    }

    /// Of a loop, only the last iteration is made.
    fn steps(&self, thread: usize, op: Op) -> Vec<(Execution, u8)> {
        let only = |kind, order| vec![(self.with(thread, kind, 0, order, 0), 0)];
        let keep = |mut steps: Vec<(Execution, u8)>, test: &dyn Fn(u8) -> bool| {
            steps.retain(|step| test(step.1));
            steps
        };
        match op {
            Op::Load(at, order) => self.reads(thread, at, |_| order),
            Op::Store(at, value, order) => {
                self.writes(thread, at, order, value, false).into_iter().map(|it| (it, 0)).collect()
            }
            Op::Add(at, order) => self.updates(thread, at, [order; 2], |old| Some(old + 1)),
            Op::Exchange(at, expected, orders) => {
                self.updates(thread, at, orders, |old| (old == expected).then_some(3))
            }
            Op::Fence(order) => only(Kind::Fence, order),
            Op::PlainRead => only(Kind::PlainRead, Order::Relaxed),
            Op::PlainWrite => only(Kind::PlainWrite, Order::Relaxed),
            Op::Await(at, order) | Op::Assume(at, order) => {
                keep(self.reads(thread, at, |_| order), &|it| it != 0)
            }
            Op::AwaitEither(order) => {
                let firsts = self.reads(thread, 0, |_| order).into_iter();
                let both = firsts.flat_map(|(it, a)| {
                    it.reads(thread, 1, |_| order).into_iter().map(move |(it, b)| (it, a | b))
                });
                keep(both.collect(), &|it| it != 0)
            }
            Op::Lock(at, order, _) => {
                keep(self.updates(thread, at, [order; 2], |_| Some(1)), &|it| it == 0)
            }
        }
    }

    fn is_waiting(&self, op: Op) -> bool {
        match op {
            Op::Await(at, _) => self.last(at) == 0,
            Op::AwaitEither(_) => self.last(0) | self.last(1) == 0,
            Op::Lock(at, ..) => self.last(at) != 0,
            _ => false,
        }
    }
}

#[derive(Default)]
pub struct Behaviour {
    /// The results of all operations and then the last values, each with the fewest preemptions that
    /// it takes.
    pub outcomes: BTreeMap<Vec<u8>, u64>,
    pub executions: usize,
    pub has_race: bool,
    pub has_deadlock: bool,
}

pub fn explore(program: &Program) -> Behaviour {
    let empty = Execution {
        events: vec![Vec::new(); program.len()],
        stores: Default::default(),
        results: vec![Vec::new(); program.len()],
    };
    // For each thread that may have been the last to run, the fewest preemptions so far.
    let mut level = HashMap::from([(empty, BTreeSet::from([(0, None)]))]);
    let mut behaviour = Behaviour::default();
    while !level.is_empty() {
        for (execution, ways) in std::mem::take(&mut level) {
            let Some(has_race) = execution.judge() else { continue };
            behaviour.has_race |= has_race;
            let next =
                |thread: usize| program[thread].get(execution.results[thread].len()).copied();
            let is_skipped = |thread: usize| {
                next(thread).unwrap().1
                    && execution.results[thread].last().is_none_or(|&it| it == 0)
            };
            let can_run = |thread| {
                next(thread).is_some_and(|(op, _)| is_skipped(thread) || !execution.is_waiting(op))
            };
            let left: Vec<usize> = (0..program.len()).filter(|&it| next(it).is_some()).collect();
            if left.is_empty() {
                let lasts = (0..LOCATIONS).map(|it| execution.last(it));
                let outcome = execution.results.concat().into_iter().chain(lasts).collect();
                let fewest = behaviour.outcomes.entry(outcome).or_insert(u64::MAX);
                *fewest = ways.first().unwrap().0.min(*fewest);
                behaviour.executions += 1;
            }
            behaviour.has_deadlock |= !left.is_empty() && !left.iter().any(|&it| can_run(it));
            for thread in left {
                let price = |last: Option<usize>| {
                    u64::from(last.is_some_and(|it| it != thread && can_run(it)))
                };
                let fewest = ways.iter().map(|&(count, last)| count + price(last)).min().unwrap();
                let steps = match is_skipped(thread) {
                    true => vec![(execution.clone(), 0)],
                    false => execution.steps(thread, next(thread).unwrap().0),
                };
                for (mut step, result) in steps {
                    step.results[thread].push(result);
                    level.entry(step).or_default().insert((fewest, Some(thread)));
                }
            }
        }
    }
    behaviour
}
