//! A query without the contents of its buffers.
//!
//! Whether a scan stays in bounds seldom depends on what it reads, yet the tests of that are most of
//! its guard. Here each becomes an unknown. A query stays true with real values for those, so refuting
//! its skeleton refutes it.

use membound_term::{Cond, Node, Part, Substitution, Term, Terms};
use rustc_hash::FxHashMap;

/// The solver is quick enough on less data than this, as a count of parts.
const MUCH_DATA: usize = 1500;

/// Making a skeleton cannot be paused.
const MOST_NEW_PARTS: usize = 10_000;
const MOST_NEW_TERMS: usize = 200_000;

/// An input with more values is a length, an address or a count.
const BYTE: u128 = 255;

/// What a part is computed from, other than the indices of its reads.
#[derive(Clone, Copy, Default)]
struct Sources {
    has_reads: bool,
    has_positions: bool,
}

pub struct Skeletons {
    sources: FxHashMap<Part, Sources>,
    data_parts: usize,
    hiding: Substitution,
    /// One has outgrown its limit, and no more are made.
    has_failed: bool,
}

impl Default for Skeletons {
    fn default() -> Skeletons {
        let (sources, data_parts, has_failed) = Default::default();
        Skeletons { sources, data_parts, hiding: Substitution::new([]), has_failed }
    }
}

impl Skeletons {
    /// None unless it is worth asking first.
    pub fn of(&mut self, terms: &mut Terms, cond: Cond) -> Option<Cond> {
        if terms.is_exact(cond) || !terms.has_arrays() {
            return None;
        }
        let root = Part::Cond(cond);
        for part in terms.new_parts([root], |part| self.sources.contains_key(&part)) {
            let sources = self.sources_of(terms, part);
            self.sources.insert(part, sources);
            self.data_parts += usize::from(self.is_data(part));
        }
        let Sources { has_reads, has_positions } = self.sources[&root];
        if self.has_failed || self.data_parts < MUCH_DATA || !has_reads || !has_positions {
            return None;
        }
        let is_hidden = |part| matches!(part, Part::Term(_)) && self.is_data(part);
        let mut hidden: Vec<Term> = Vec::new();
        let kept = terms.new_parts([root], |part| is_hidden(part) || self.hiding.has(part));
        (kept.len() <= MOST_NEW_PARTS).then_some(())?;
        for part in kept {
            terms.for_each_child(part, |child| match child {
                Part::Term(term) if is_hidden(child) => hidden.push(term),
                _ => {}
            });
        }
        for term in hidden {
            if !self.hiding.has(Part::Term(term)) {
                let unknown = unknown_like(terms, term);
                self.hiding.add(term, unknown);
            }
        }
        let skeleton = self.hiding.cond_within(terms, cond, MOST_NEW_TERMS);
        self.has_failed = skeleton.is_none();
        skeleton
    }

    fn is_data(&self, part: Part) -> bool {
        let Sources { has_reads, has_positions } = self.sources[&part];
        has_reads && !has_positions
    }

    /// Those of its own parts are known.
    fn sources_of(&self, terms: &mut Terms, part: Part) -> Sources {
        let mut sources = Sources::default();
        match part {
            Part::Term(term) if matches!(terms.node(term), Node::Select(..)) => {
                sources.has_reads = true
            }
            Part::Term(term) if terms.is_input(term) => {
                sources.has_positions =
                    terms.width(term) != 8 || terms.range(term, Cond::TRUE) != (0, BYTE);
            }
            _ => terms.for_each_child(part, |child| {
                sources.has_reads |= self.sources[&child].has_reads;
                sources.has_positions |= self.sources[&child].has_positions;
            }),
        }
        sources
    }
}

fn unknown_like(terms: &mut Terms, term: Term) -> Term {
    let width = terms.width(term);
    if width > u64::BITS {
        return terms.variable(width);
    }
    let (low, high) = terms.range(term, Cond::TRUE);
    terms.bounded_variable(width, low as u64, high as u64, low as u64)
}
