//! The table of terms.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use hashbrown::HashTable;
use membound_ops::{Bits, Comparison, Signedness};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::cond::{Diagrams, SubjectKind};
use crate::facts::Facts;
use crate::guarded::Extreme;
use crate::memo::Memo;
use crate::node::{GREATER, LESS};
use crate::rewrite::Operation;
use crate::{Array, Cond, Node, Rule, Term};

/// As many take the memory of one term.
const EDGES_IN_A_TERM: usize = 16;

/// The inputs (variables, and array reads at constant indices) that something depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Support {
    None,
    One(Term),
    Many,
}

/// A summary of all that lies below a term or a condition.
#[derive(Clone, Copy)]
pub(crate) struct Dependencies {
    pub support: Support,
    /// One bit for each input, shared by many: disjoint signatures mean no input in common.
    pub signature: u64,
    /// Of the longest chain of terms; saturates.
    pub depth: u16,
}

impl Dependencies {
    pub const NONE: Self = Self { support: Support::None, signature: 0, depth: 0 };

    pub fn union(self, other: Self) -> Self {
        let support = match (self.support, other.support) {
            (Support::None, support) | (support, Support::None) => support,
            (one, other) if one == other => one,
            _ => Support::Many,
        };
        let signature = self.signature | other.signature;
        Self { support, signature, depth: self.depth.max(other.depth) }
    }
}

/// How far a term is a choice among others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Constant,
    /// Cases whose leaves are constants.
    ConstantCases,
    /// Cases of cases, with only constants at the bottom.
    NestedConstantCases,
    /// Cases with a symbolic leaf, but none that is cases again.
    SymbolicCases,
    Other,
}

pub(crate) struct Info {
    pub node: Node,
    pub width: u32,
    pub facts: Facts,
    pub dependencies: Dependencies,
    pub shape: Shape,
    pub rounds: u8,
    pub extreme: Option<Extreme>,
    /// It is an extreme, or cases with one among their leaves.
    pub has_extreme: bool,
    /// It is the position of an extreme.
    pub is_position: bool,
    /// It is one in a chain, or cases with such among their leaves.
    pub has_chained_position: bool,
    /// It or an operand is over 128 bits wide; its facts then say nothing.
    pub wide: bool,
    /// Its place in the order of subjects, or 0 while no condition has tested it.
    pub rank: u32,
}

/// Makes, shares and simplifies terms and conditions.
#[derive(Default)]
pub struct Terms {
    infos: Vec<Info>,
    unique: HashTable<Term>,
    arrays: u32,
    inputs: u32,
    pub(crate) diagrams: Diagrams,
    /// For a term, the `Order` subjects that compare it with another.
    pub(crate) orders: FxHashMap<Term, SmallVec<[Term; 2]>>,
    pub(crate) caches: Caches,
    hits: Hits,
    id: ManagerId,
    visits: Cell<u64>,
}

/// Tells managers apart, for whoever caches by their handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ManagerId(u64);

impl Default for ManagerId {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Whatever depends on a guard has the guard in its key.
#[derive(Default)]
pub(crate) struct Caches {
    pub operations: Memo<(Operation, Term, Term), Term>,
    pub comparisons: Memo<(Comparison, Term, Term), Cond>,
    pub intervals: Memo<(Term, u128, u128), Cond, 100_000>,
    pub tables: Memo<Term, Option<Rc<[u128]>>, 3_000>,
    pub narrowed: Memo<(Term, Cond), Term>,
    pub pruned: Memo<(Term, Cond, u32), Term>,
    pub facts: Memo<(Term, Cond, u32), Facts, 50_000>,
}

struct Hits([u64; Rule::ALL.len()]);

impl Default for Hits {
    fn default() -> Self {
        Self([0; Rule::ALL.len()])
    }
}

impl Terms {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn id(&self) -> ManagerId {
        self.id
    }

    /// How many terms and diagram nodes there are.
    pub fn len(&self) -> usize {
        self.infos.len() + self.diagrams.len()
    }

    /// The memory in use, in units of a term. A node may have thousands of edges.
    pub fn size(&self) -> usize {
        self.len() + self.diagrams.edge_count() / EDGES_IN_A_TERM
    }

    /// How often a term or a diagram node has been looked at. Every algorithm over them does that,
    /// so this measures their effort, and is the same on every machine.
    #[inline]
    pub fn visits(&self) -> u64 {
        self.visits.get() + self.diagrams.visits.get()
    }

    /// Does something that leaves [`Terms::visits`] as it is.
    pub fn unmetered<T>(&mut self, action: impl FnOnce(&mut Terms) -> T) -> T {
        let (own, of_diagrams) = (self.visits.get(), self.diagrams.visits.get());
        let result = action(self);
        self.visits.set(own);
        self.diagrams.visits.set(of_diagrams);
        result
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn node(&self, term: Term) -> &Node {
        &self.info(term).node
    }

    #[inline]
    pub fn width(&self, term: Term) -> u32 {
        self.info(term).width
    }

    /// The low `width` bits of `value`.
    pub fn constant(&mut self, width: u32, value: u128) -> Term {
        self.bits(Bits::new(width, value))
    }

    /// From words, least significant first.
    pub fn wide_constant(&mut self, width: u32, words: &[u64]) -> Term {
        self.bits(Bits::from_words(width, words))
    }

    pub fn ones(&mut self, width: u32) -> Term {
        self.bits(Bits::ones(width))
    }

    pub fn bits(&mut self, bits: Bits) -> Term {
        self.intern(bits.width(), Node::Constant(bits))
    }

    #[inline]
    pub fn as_bits(&self, term: Term) -> Option<&Bits> {
        match self.node(term) {
            Node::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// The value of a constant that fits.
    #[inline]
    pub fn as_u128(&self, term: Term) -> Option<u128> {
        self.as_bits(term)?.to_u128()
    }

    #[inline]
    pub fn is_constant(&self, term: Term) -> bool {
        self.info(term).shape == Shape::Constant
    }

    #[inline]
    pub fn is_zero(&self, term: Term) -> bool {
        self.as_u128(term) == Some(0)
    }

    /// A fresh variable.
    pub fn variable(&mut self, width: u32) -> Term {
        self.push(width, Node::Variable { hint: 0 }, Facts::unknown(width))
    }

    /// A fresh variable of at most 64 bits that lies in `low..=high` in every model and query.
    /// A model that does not mention it gives it `hint`, or the nearest value in bounds.
    pub fn bounded_variable(&mut self, width: u32, low: u64, high: u64, hint: u64) -> Term {
        let high = high.min(membound_ops::word_mask(width));
        let facts = Facts::between(width, low.into(), high.into());
        self.push(width, Node::Variable { hint: hint.clamp(low, high) }, facts)
    }

    /// Fresh arbitrary bytes.
    pub fn array(&mut self) -> Array {
        self.arrays += 1;
        Array(self.arrays)
    }

    pub fn has_arrays(&self) -> bool {
        self.arrays > 0
    }

    /// Whether this is a variable or an array read at a constant index. Different inputs take
    /// their values independently.
    pub fn is_input(&self, term: Term) -> bool {
        self.info(term).dependencies.support == Support::One(term)
    }

    /// A mask that overlaps that of every term with which `term` shares an input.
    pub fn signature(&self, term: Term) -> u64 {
        self.info(term).dependencies.signature
    }

    /// How many low bits are known to be zero.
    pub fn trailing_zeros(&self, term: Term) -> u32 {
        self.facts(term).zeros.trailing_ones()
    }

    /// Of the low 128 bits, those known to be zero and those known to be one.
    pub fn known_bits(&self, term: Term) -> (u128, u128) {
        let info = self.info(term);
        if info.wide { (0, 0) } else { (info.facts.zeros, info.facts.ones) }
    }

    /// How many low bits hold the term in two's complement; the rest repeat the last of them.
    pub fn signed_size(&self, term: Term) -> u32 {
        let (info, facts) = (self.info(term), self.facts(term));
        let magnitude = facts.max.max(!facts.min).max(0) as u128;
        if info.wide { info.width } else { info.width.min(129 - magnitude.leading_zeros()) }
    }

    /// How often each rule has fired, by name.
    pub fn rewrite_counts(&self) -> Vec<(&'static str, u64)> {
        Rule::ALL.iter().map(|&rule| (rule.name(), self.hits(rule))).collect()
    }

    pub fn hits(&self, rule: Rule) -> u64 {
        self.hits.0[rule as usize]
    }

    /// Counts a use of `rule` and hands on its result.
    #[inline]
    pub(crate) fn by<T>(&mut self, rule: Rule, result: T) -> T {
        self.hits.0[rule as usize] += 1;
        result
    }

    #[inline]
    pub(crate) fn info(&self, term: Term) -> &Info {
        self.visits.update(|visits| visits + 1);
        &self.infos[term.0 as usize]
    }

    #[inline]
    pub(crate) fn facts(&self, term: Term) -> &Facts {
        &self.info(term).facts
    }

    #[inline]
    pub(crate) fn shape(&self, term: Term) -> Shape {
        self.info(term).shape
    }

    /// Gives a term its place in the order of subjects on first use.
    pub fn rank(&mut self, subject: Term) -> u32 {
        let info = &mut self.infos[subject.0 as usize];
        if info.rank == 0 {
            let kind = match info.facts.high - info.facts.low {
                _ if info.dependencies.support != Support::One(subject) => SubjectKind::Computed,
                ..0xFF => SubjectKind::Selector,
                _ => SubjectKind::Data,
            };
            info.rank = self.diagrams.next_rank(kind);
        }
        info.rank
    }

    pub(crate) fn find(&self, width: u32, node: &Node) -> Option<Term> {
        let same = |&term: &Term| self.width(term) == width && self.node(term) == node;
        self.unique.find(FxBuildHasher.hash_one((width, node)), same).copied()
    }

    /// The one term for `node`, or a constant if its facts leave a single value.
    pub(crate) fn intern(&mut self, width: u32, node: Node) -> Term {
        if let Some(term) = self.find(width, &node) {
            return term;
        }
        let facts = match &node {
            Node::Constant(bits) if width <= 128 => Facts::exactly(width, bits.low_u128()),
            Node::Order(_, a, _) if self.width(*a) > 128 => Facts::between(width, LESS, GREATER),
            _ if self.is_wide(width, &node) => Facts::unknown(width),
            Node::Cases(cases) => self.facts_of_cases(width, cases),
            _ => self.transfer(width, &node, |operand| *self.facts(operand)),
        };
        if facts.low == facts.high && !matches!(node, Node::Constant(_)) {
            let constant = self.constant(width, facts.low);
            return self.by(Rule::FoldByFacts, constant);
        }
        let term = self.push(width, node, facts);
        let infos = &self.infos;
        let hash = |term: &Term| {
            let info = &infos[term.0 as usize];
            FxBuildHasher.hash_one((info.width, &info.node))
        };
        self.unique.insert_unique(hash(&term), term, hash);
        term
    }

    /// The subject that orders `a` and `b`.
    pub(crate) fn order(&mut self, signedness: Signedness, a: Term, b: Term) -> Term {
        let first_new = Term(self.infos.len() as u32);
        let order = self.intern(2, Node::Order(signedness, a, b));
        if order >= first_new && !self.is_constant(order) {
            self.orders.entry(a).or_default().push(order);
            self.orders.entry(b).or_default().push(order);
        }
        order
    }

    fn is_wide(&self, width: u32, node: &Node) -> bool {
        width > 128 || node.operands().iter().any(|&operand| self.width(operand) > 128)
    }

    /// Adds a term without looking for an equal one.
    pub(crate) fn push(&mut self, width: u32, node: Node, facts: Facts) -> Term {
        let term = Term(u32::try_from(self.infos.len()).expect("memory runs out before handles"));
        let wide = self.is_wide(width, &node);
        let of_terms = node.operands().into_iter().map(|operand| self.info(operand).dependencies);
        let of_conds = node.conds().into_iter().map(|cond| self.diagrams.dependencies(cond));
        let mut dependencies =
            of_terms.chain(of_conds).fold(Dependencies::NONE, Dependencies::union);
        dependencies.depth = dependencies.depth.saturating_add(1);
        if matches!(node, Node::Variable { .. } | Node::Select(..)) {
            let is_input = dependencies.support == Support::None;
            dependencies.support = if is_input { Support::One(term) } else { Support::Many };
            dependencies.signature |= 1 << (self.inputs % 64);
            self.inputs += 1;
        }
        let rounds = self.rounds_of(width, &node);
        if wide && !matches!(node, Node::Variable { .. })
            || self.would_be_hash(width, &node, rounds)
        {
            dependencies.support = Support::Many;
        }
        let shape = self.shape_of(&node);
        let cases = if let Node::Cases(cases) = &node { &cases[..] } else { &[] };
        let extreme = self.extreme_of(cases);
        let has_extreme = extreme.is_some() || cases.iter().any(|it| self.info(it.1).has_extreme);
        let is_position = self.is_position(cases);
        let has_chained_position = is_position && shape != Shape::ConstantCases
            || cases.iter().any(|it| self.info(it.1).has_chained_position);
        self.infos.push(Info {
            node,
            width,
            facts,
            dependencies,
            shape,
            rounds,
            extreme,
            has_extreme,
            is_position,
            has_chained_position,
            wide,
            rank: 0,
        });
        term
    }

    fn shape_of(&self, node: &Node) -> Shape {
        let cases = match node {
            Node::Constant(_) => return Shape::Constant,
            Node::Cases(cases) => cases,
            _ => return Shape::Other,
        };
        let mut shapes = cases.iter().map(|&(_, leaf)| self.shape(leaf));
        if shapes.clone().all(|shape| shape == Shape::Constant) {
            Shape::ConstantCases
        } else if shapes.all(|shape| !matches!(shape, Shape::SymbolicCases | Shape::Other)) {
            Shape::NestedConstantCases
        } else if cases.iter().all(|&(_, leaf)| !matches!(self.node(leaf), Node::Cases(_))) {
            Shape::SymbolicCases
        } else {
            Shape::Other
        }
    }
}
