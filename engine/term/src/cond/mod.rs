//! Conditions, as interval decision diagrams with complement edges.
//!
//! A node tests one *subject*, a term whose values fit 64 bits, and has an edge for each of some
//! intervals that together cover the subject's range. Higher ranks lie nearer the root.

mod apply;
mod decompose;
mod order;
mod zip;

use std::cell::Cell;
use std::fmt;
use std::hash::Hasher;
use std::ops::Not;

use hashbrown::HashTable;
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

pub use apply::Budgets;
pub use order::Order;
pub(crate) use order::SubjectKind;
use order::test_index;

use crate::manager::Dependencies;
use crate::memo::Memo;
use crate::{Term, Terms};

/// A truth value that depends on variables. The lowest bit of the handle negates.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cond(u32);

impl Cond {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    #[inline]
    fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.index() == 0
    }

    /// Negated if `other` is a negation.
    #[inline]
    fn signed_as(self, other: Self) -> Self {
        Self(self.0 ^ (other.0 & 1))
    }
}

impl Not for Cond {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<bool> for Cond {
    #[inline]
    fn from(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }
}

impl fmt::Debug for Cond {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TRUE => formatter.write_str("true"),
            Self::FALSE => formatter.write_str("false"),
            _ => write!(formatter, "{}c{}", if self.0 & 1 == 1 { "!" } else { "" }, self.index()),
        }
    }
}

/// Where a condition continues when its subject lies in `low..=high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub low: u64,
    pub high: u64,
    pub target: Cond,
}

/// An edge as stored: its last value, which is `u64::MAX` on a node's last edge, and its target.
type Step = (u64, Cond);
type Steps = SmallVec<[Step; 8]>;

/// Storing each further edge of a node takes as long as so many looks at one.
const USUAL_EDGES: usize = 32;
const VISITS_PER_EDGE: u64 = 12;

/// A subject with what its nodes need to know of it.
#[derive(Clone, Copy)]
struct Test {
    subject: Term,
    is_input: bool,
    dependencies: Dependencies,
}

struct Decision {
    /// The place of its test in their order.
    rank: u32,
    /// Its part of the steps. The first target is never a negation; neighbours differ in target.
    start: u32,
    end: u32,
    /// As a tree; saturates.
    size: u32,
    /// One bit for each subject below, shared by many.
    subjects: u64,
    dependencies: Dependencies,
    exact: bool,
}

pub(crate) struct Diagrams {
    decisions: Vec<Decision>,
    steps: Vec<Step>,
    /// The steps so far of each node that a conjunction in progress is making.
    drafts: Vec<Step>,
    /// In the order of their first use. The constants have rank 0.
    tests: Vec<Option<Test>>,
    /// Each with its hash, so that growing need not look at the nodes.
    unique: HashTable<(Cond, u32)>,
    conjunctions: Memo<(Cond, Cond), Cond>,
    /// The conjunctions cached by the operation in progress.
    trail: Vec<(Cond, Cond)>,
    intersections: Memo<(Cond, Cond), bool>,
    projections: Memo<(Cond, u32), Cond>,
    separators: Memo<(Cond, Cond), Cond>,
    budgets: Budgets,
    /// How many nodes there were then.
    renewed_at: usize,
    strained_from: u64,
    /// Conjunctions that ran over the budget. Kept for good, so that they come out alike each time.
    oversized: FxHashMap<(Cond, Cond), Cond>,
    /// The operands of costly conjunctions.
    origins: Memo<Cond, (Cond, Cond)>,
    /// The opaque atom that stands for a condition.
    wrappers: FxHashMap<Cond, Cond>,
    pub visits: Cell<u64>,
}

impl Default for Diagrams {
    fn default() -> Self {
        let dependencies = Dependencies::NONE;
        let constant =
            Decision { rank: 0, start: 0, end: 0, size: 0, subjects: 0, dependencies, exact: true };
        Self {
            decisions: vec![constant],
            steps: Vec::new(),
            drafts: Vec::new(),
            tests: vec![None],
            unique: HashTable::new(),
            conjunctions: Memo::default(),
            trail: Vec::new(),
            intersections: Memo::default(),
            projections: Memo::default(),
            separators: Memo::default(),
            budgets: Budgets::default(),
            renewed_at: 0,
            strained_from: u64::MAX,
            oversized: FxHashMap::default(),
            origins: Memo::default(),
            wrappers: FxHashMap::default(),
            visits: Cell::new(0),
        }
    }
}

fn hash_of(rank: u32, steps: &[Step]) -> u32 {
    let mut hasher = FxHasher::with_seed(rank as usize);
    steps.iter().for_each(|&(high, target)| hasher.write_u64(high ^ u64::from(target.0) << 32));
    hasher.finish() as u32
}

/// The table takes bits from both ends of a hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Adds a step, or lengthens the last one if it has the same target.
#[inline]
fn extend(steps: &mut Steps, high: u64, target: Cond) {
    match steps.last_mut() {
        Some(last) if last.1 == target => last.0 = high,
        _ => steps.push((high, target)),
    }
}

impl Diagrams {
    pub fn len(&self) -> usize {
        self.decisions.len() - 1
    }

    pub fn edge_count(&self) -> usize {
        self.steps.len()
    }

    pub fn next_rank(&mut self, kind: SubjectKind) -> u32 {
        self.tests.push(None);
        self.budgets.order.rank(kind, self.tests.len() - 1)
    }

    #[inline]
    pub fn dependencies(&self, cond: Cond) -> Dependencies {
        self.decision(cond).dependencies
    }

    #[inline]
    fn decision(&self, cond: Cond) -> &Decision {
        self.visits.update(|visits| visits + 1);
        &self.decisions[cond.index()]
    }

    /// The steps of `cond`'s node, without `cond`'s own negation.
    #[inline]
    fn steps(&self, cond: Cond) -> &[Step] {
        let decision = self.decision(cond);
        &self.steps[decision.start as usize..decision.end as usize]
    }

    /// Step number `index` of `cond` for the subject of `rank`, which is not below `cond`'s own.
    #[inline]
    fn step(&self, cond: Cond, rank: u32, index: usize) -> Step {
        let decision = self.decision(cond);
        if decision.rank != rank {
            return (u64::MAX, cond);
        }
        let (high, target) = self.steps[decision.start as usize + index];
        (high, target.signed_as(cond))
    }

    /// The one node with these steps, which were built by [`extend`].
    fn make(&mut self, rank: u32, steps: &mut [Step]) -> Cond {
        let first = steps[0].1;
        if steps.len() == 1 {
            return first;
        }
        steps.iter_mut().for_each(|step| step.1 = step.1.signed_as(first));
        steps.last_mut().expect("there are several").0 = u64::MAX;
        let hash = hash_of(rank, steps);
        let same = |&(cond, other): &(Cond, u32)| {
            other == hash && self.decision(cond).rank == rank && self.steps(cond) == &*steps
        };
        if let Some((cond, _)) = self.unique.find(spread(hash), same) {
            return cond.signed_as(first);
        }

        let test =
            self.tests[test_index(rank)].expect("a subject is registered before it is tested");
        let start = self.steps.len() as u32;
        let mut decision = Decision {
            rank,
            start,
            end: start + steps.len() as u32,
            size: 1,
            subjects: 1 << (rank % 64),
            dependencies: test.dependencies,
            exact: test.is_input,
        };
        for &(_, target) in &*steps {
            let below = self.decision(target);
            decision.size = decision.size.saturating_add(below.size);
            decision.subjects |= below.subjects;
            decision.dependencies = decision.dependencies.union(below.dependencies);
            decision.exact &= below.exact;
        }
        let cond = Cond(2 * self.decisions.len() as u32);
        let extra_edges = steps.len().saturating_sub(USUAL_EDGES) as u64;
        self.visits.update(|visits| visits + VISITS_PER_EDGE * extra_edges);
        self.decisions.push(decision);
        self.steps.extend_from_slice(steps);
        self.unique.insert_unique(spread(hash), (cond, hash), |&(_, hash)| spread(hash));
        cond.signed_as(first)
    }

    /// Removes the newest nodes, to which nothing may refer any more, until `count` are left.
    fn truncate(&mut self, count: usize) {
        while self.decisions.len() > count {
            let cond = Cond(2 * (self.decisions.len() as u32 - 1));
            let hash = spread(hash_of(self.decision(cond).rank, self.steps(cond)));
            if let Ok(entry) = self.unique.find_entry(hash, |other| other.0 == cond) {
                entry.remove();
            }
            self.steps.truncate(self.decision(cond).start as usize);
            self.decisions.pop();
        }
    }
}

const MOST_STEPS: usize = 20;
const ALWAYS_TABULATED: u128 = 64;

impl Terms {
    /// Whether all subjects are independent inputs, so that anything but `FALSE` is satisfiable.
    pub fn is_exact(&self, cond: Cond) -> bool {
        self.diagrams.decision(cond).exact
    }

    /// The term that `cond` tests first; none for `TRUE` and `FALSE`.
    #[inline]
    pub fn subject(&self, cond: Cond) -> Option<Term> {
        Some(self.diagrams.tests[test_index(self.diagrams.decision(cond).rank)].as_ref()?.subject)
    }

    /// Ascending, and covering just the subject's range.
    pub fn edges(&self, cond: Cond) -> impl Iterator<Item = Edge> + '_ {
        let (mut next, last) = self.subject(cond).map_or((0, 0), |subject| {
            (self.facts(subject).low as u64, self.facts(subject).high as u64)
        });
        self.diagrams.steps(cond).iter().map(move |&(high, target)| {
            let low = std::mem::replace(&mut next, high.wrapping_add(1));
            Edge { low, high: high.min(last), target: target.signed_as(cond) }
        })
    }

    /// What is left of `cond`, which is not constant, when its subject has this value.
    #[inline]
    pub fn follow(&self, cond: Cond, value: u64) -> Cond {
        let steps = self.diagrams.steps(cond);
        steps[steps.partition_point(|&(high, _)| high < value)].1.signed_as(cond)
    }

    /// That `subject`, whose values fit 64 bits, lies in `low..=high`. Nothing is peeled.
    pub(crate) fn atom(&mut self, subject: Term, low: u128, high: u128) -> Cond {
        let (first, last) = (self.facts(subject).low, self.facts(subject).high);
        let (low, high) = (low.max(first), high.min(last));
        if low > high || (low, high) == (first, last) {
            return Cond::from(low <= high);
        }
        let mut steps = Steps::new();
        if low > first {
            steps.push((low as u64 - 1, Cond::FALSE));
        }
        steps.push((high as u64, Cond::TRUE));
        if high < last {
            steps.push((u64::MAX, Cond::FALSE));
        }
        self.test(subject, steps)
    }

    /// The condition with these outcomes at the values of `subject`, from its least up. None if they
    /// are scattered, as a hash's are: every diagram that tests them would be large.
    pub(crate) fn atom_by_value(
        &mut self,
        subject: Term,
        outcomes: impl Iterator<Item = bool>,
    ) -> Option<Cond> {
        let mut steps = Steps::new();
        for (value, outcome) in (self.facts(subject).low..).zip(outcomes) {
            extend(&mut steps, value as u64, outcome.into());
        }
        let is_scattered = steps.len() > MOST_STEPS && self.facts(subject).high >= ALWAYS_TABULATED;
        (!is_scattered).then(|| self.test(subject, steps))
    }

    /// The condition that goes on, in each interval of `input`'s range, with that interval's own.
    /// The intervals are given by their last values, and test only subjects of lower [rank](Self::rank).
    pub fn by_intervals(&mut self, input: Term, intervals: &[(u64, Cond)]) -> Cond {
        let (rank, mut steps) = (self.rank(input), Steps::new());
        for &(last, target) in intervals {
            assert!(self.diagrams.decision(target).rank < rank, "the subjects are out of order");
            extend(&mut steps, last, target);
        }
        self.test(input, steps)
    }

    fn test(&mut self, subject: Term, mut steps: Steps) -> Cond {
        let rank = self.rank(subject);
        let (is_input, dependencies) = (self.is_input(subject), self.info(subject).dependencies);
        self.diagrams.tests[test_index(rank)] = Some(Test { subject, is_input, dependencies });
        self.diagrams.make(rank, &mut steps)
    }
}
