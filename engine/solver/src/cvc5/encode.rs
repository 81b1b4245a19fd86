//! A query as a formula of cvc5's.
//!
//! A term gets only as many bits as its range needs, so a 64-bit length of at most 8 has four.
//! The ranges follow from the bounds on the inputs, which are asserted.

use membound_ops::{Overflow, Signedness, mask};
use membound_term::{Array, Cond, Edge, Node, Part, Table, Term, Terms};
use rustc_hash::FxHashMap;

use super::api::Kind;
use super::session::{Built, Expr, Session};
use crate::backend::Stop;
use crate::query::{Query, Setting, Solution};

/// Of a table.
const MOST_ENTRIES: u64 = 1 << 17;

pub struct Encoder<'s> {
    pub session: &'s Session<'s>,
    pub terms: &'s Terms,
    ranges: FxHashMap<Term, (u128, u128)>,
    values: FxHashMap<Term, Expr<'s>>,
    conds: FxHashMap<Cond, Expr<'s>>,
    /// For the result of a float operation, the float that its bits stand for.
    pub floats: FxHashMap<Term, Expr<'s>>,
    /// Each array's reads so far, with their indices.
    reads: FxHashMap<Array, Vec<(Term, Term)>>,
}

impl<'s> Encoder<'s> {
    pub fn assert(
        session: &'s Session<'s>,
        terms: &'s Terms,
        query: &Query,
        ranges: FxHashMap<Term, (u128, u128)>,
    ) -> Result<Self, Stop> {
        let (values, conds, floats, reads) = Default::default();
        let mut encoder = Self { session, terms, ranges, values, conds, floats, reads };
        for &part in &query.parts {
            match part {
                Part::Term(term) => {
                    let value = encoder.term(term)?;
                    encoder.values.extend(value.map(|value| (term, value)));
                }
                Part::Cond(cond) => {
                    let formula = encoder.cond(cond)?;
                    encoder.conds.insert(cond, formula);
                }
            }
        }
        query.conds.iter().try_for_each(|cond| session.assert(encoder.conds[cond]))?;
        Ok(encoder)
    }

    /// The model that cvc5 has found.
    pub fn solution(&self, query: &Query) -> Result<Solution, Stop> {
        let value = |term| match self.terms.as_bits(term) {
            Some(bits) => Ok(bits.clone()),
            None => self.session.value(self.values[&term], self.terms.width(term)),
        };
        let setting = |term| match *self.terms.node(term) {
            Node::Variable { .. } => Some(value(term).map(|bits| Setting::Variable(term, bits))),
            Node::Select(array, index) => Some(value(index).and_then(|index| {
                Ok(Setting::Byte(array, index.low_u128() as u64, value(term)?.low_u128() as u8))
            })),
            _ => None,
        };
        query.terms().filter_map(setting).collect()
    }

    /// How many bits `term` is encoded with.
    pub fn size(&self, term: Term) -> u32 {
        let needed = |&(_, high): &(u128, u128)| (128 - high.leading_zeros()).max(1);
        self.ranges.get(&term).map_or(self.terms.width(term), needed)
    }

    pub fn may_be_zero(&self, term: Term) -> bool {
        self.ranges.get(&term).is_none_or(|&(low, _)| low == 0)
    }

    /// The value of `term` modulo 2^width.
    pub fn at(&self, term: Term, width: u32) -> Built<'s> {
        self.session.resize(self.values[&term], self.size(term), width)
    }

    pub fn full(&self, term: Term) -> Built<'s> {
        self.at(term, self.terms.width(term))
    }

    /// None for the terms that are only ever subjects: they are encoded where they are tested.
    fn term(&mut self, term: Term) -> Result<Option<Expr<'s>>, Stop> {
        let (session, size) = (self.session, self.size(term));
        Ok(Some(match *self.terms.node(term) {
            Node::Order(..) | Node::Overflows(..) | Node::Holds(_) => return Ok(None),
            Node::Constant(ref bits) => session.constant(&bits.extract(0, size))?,
            Node::Variable { .. } => self.input(term)?,
            Node::Select(array, index) => self.read(term, array, index)?,
            Node::Lookup(ref table, index) => {
                session.resize(self.lookup(table, index)?, 8, size)?
            }
            Node::Cases(ref cases) => {
                let (last, others) = cases.split_last().expect("cases are never empty");
                others.iter().try_fold(self.at(last.1, size)?, |otherwise, &(cond, leaf)| {
                    session.ite(self.conds[&cond], self.at(leaf, size)?, otherwise)
                })?
            }
            Node::Float(op, ref operands) => {
                session.resize(self.float(term, op, operands)?, self.terms.width(term), size)?
            }
            _ => self.integer(term)?,
        }))
    }

    fn input(&self, term: Term) -> Built<'s> {
        let size = self.size(term);
        let variable = self.session.variable(size)?;
        if let Some(&range) = self.ranges.get(&term) {
            self.session.assert(self.between(variable, size, (0, mask(size)), range)?)?;
        }
        Ok(variable)
    }

    fn lookup(&self, table: &Table, index: Term) -> Built<'s> {
        let (session, bits) = (self.session, self.full(index)?);
        let mut choose = |bit, clear: Built<'s>, set: Built<'s>| {
            let is_set = session.equal(session.extract(bits, bit, 1)?, session.number(1, 1)?)?;
            session.ite(is_set, set?, clear?)
        };
        let mut leaf = |byte: u8| session.number(8, byte.into());
        let too_large =
            || Stop::Failed("a constant table has too many entries to search".to_owned());
        table
            .tree((self.terms, index), MOST_ENTRIES, &mut leaf, &mut choose)
            .ok_or_else(too_large)?
    }

    /// Ackermann's reduction: each read is a variable, and reads at equal indices agree.
    fn read(&mut self, term: Term, array: Array, index: Term) -> Built<'s> {
        let (session, byte) = (self.session, self.input(term)?);
        let (low, high) = self.ranges[&index];
        for &(other, other_index) in self.reads.get(&array).into_iter().flatten() {
            let (other_low, other_high) = self.ranges[&other_index];
            if low <= other_high && other_low <= high {
                let apart = session.not(self.order(Kind::Equal, index, other_index)?)?;
                let agree =
                    session.equal(session.resize(byte, self.size(term), 8)?, self.full(other)?)?;
                session.assert(session.apply(Kind::Or, &[apart, agree])?)?;
            }
        }
        self.reads.entry(array).or_default().push((term, index));
        Ok(byte)
    }

    fn cond(&self, cond: Cond) -> Built<'s> {
        let session = self.session;
        if let Some(&negation) = self.conds.get(&!cond) {
            return session.not(negation);
        }
        let Some(subject) = self.terms.subject(cond) else {
            return if cond == Cond::TRUE {
                session.truth()
            } else {
                session.not(session.truth()?)
            };
        };
        let mut edges: Vec<Edge> = self.terms.edges(cond).collect();
        edges.sort_by_key(|edge| edge.target);
        // The target with the most edges needs no test.
        let mut groups: Vec<&[Edge]> = edges.chunk_by(|a, b| a.target == b.target).collect();
        groups.sort_by_key(|group| (group.len(), group[0].high - group[0].low));
        let default = groups.pop().expect("a node has edges")[0].target;
        groups.into_iter().try_fold(self.conds[&default], |otherwise, group| {
            let first = self.test(subject, &group[0])?;
            let test = group[1..].iter().try_fold(first, |earlier, edge| {
                session.apply(Kind::Or, &[earlier, self.test(subject, edge)?])
            })?;
            session.ite(test, self.conds[&group[0].target], otherwise)
        })
    }

    /// That `subject` takes `edge`, which is not its only one.
    fn test(&self, subject: Term, edge: &Edge) -> Built<'s> {
        let session = self.session;
        let predicate = match *self.terms.node(subject) {
            Node::Order(signedness, a, b) => {
                let (less, at_most) = match signedness {
                    Signedness::Unsigned => (Kind::BitvectorUlt, Kind::BitvectorUle),
                    Signedness::Signed => (Kind::BitvectorSlt, Kind::BitvectorSle),
                };
                return match (edge.low, edge.high) {
                    (0, 0) => self.order(less, a, b),
                    (0, _) => self.order(at_most, a, b),
                    (1, 1) => self.order(Kind::Equal, a, b),
                    (1, _) => self.order(at_most, b, a),
                    _ => self.order(less, b, a),
                };
            }
            Node::Overflows(overflow, a, b) => {
                let kind = match overflow {
                    Overflow::UAdd => Kind::BitvectorUaddo,
                    Overflow::SAdd => Kind::BitvectorSaddo,
                    Overflow::USub => Kind::BitvectorUlt,
                    Overflow::SSub => Kind::BitvectorSsubo,
                    Overflow::UMul => Kind::BitvectorUmulo,
                    Overflow::SMul => Kind::BitvectorSmulo,
                };
                session.apply(kind, &[self.full(a)?, self.full(b)?])?
            }
            Node::Holds(cond) => self.conds[&cond],
            _ => {
                let wanted = (edge.low.into(), edge.high.into());
                let (value, size) = (self.values[&subject], self.size(subject));
                return self.between(value, size, self.ranges[&subject], wanted);
            }
        };
        if edge.low == 1 { Ok(predicate) } else { session.not(predicate) }
    }

    fn order(&self, kind: Kind, a: Term, b: Term) -> Built<'s> {
        let mut size = self.size(a).max(self.size(b));
        if matches!(kind, Kind::BitvectorSlt | Kind::BitvectorSle) {
            // Room for a sign bit of zero.
            size = self.terms.width(a).min(size + 1);
        }
        self.session.apply(kind, &[self.at(a, size)?, self.at(b, size)?])
    }

    /// That `value`, which lies in `range`, lies in `wanted`.
    fn between(
        &self,
        value: Expr<'s>,
        size: u32,
        range: (u128, u128),
        wanted: (u128, u128),
    ) -> Built<'s> {
        let session = self.session;
        let (low, high) = (wanted.0.max(range.0), wanted.1.min(range.1));
        let number = |bound| session.number(size, bound);
        let from_below = || session.apply(Kind::BitvectorUle, &[number(low)?, value]);
        let from_above = || session.apply(Kind::BitvectorUle, &[value, number(high)?]);
        match (low > range.0, high < range.1) {
            _ if low > high => session.not(session.truth()?),
            (false, false) => session.truth(),
            _ if low == high => session.equal(value, number(low)?),
            (true, false) => from_below(),
            (false, true) => from_above(),
            (true, true) => session.apply(Kind::And, &[from_below()?, from_above()?]),
        }
    }
}
