//! What is known of the numbers of a graph. It is guessed from examples, and the solver either confirms
//! it for each state or gives a further example.

use std::collections::BTreeSet;

use membound_ops::{BinaryOp, Comparison, word_mask};
use membound_solver::Work;
use membound_term::{Cond, Term, Terms};

use super::hull::constant_sums;
use crate::access::most_nodes;
use crate::context::{Context, Halt, Reply, Step};

pub(super) const WIDTH: u32 = 64;

pub(super) const QUESTION: Work = Work::millis(2000);

/// Upper bounds that are tried in turn. Each costs another iteration.
const NARROW_BOUNDS: [u64; 4] = [1, 3, 15, 127];
const WIDE_BOUNDS: [u64; 6] =
    [1, i32::MAX as u64, u32::MAX as u64, 1 << 40, 1 << 47, i64::MAX as u64];

/// A growing vector has at most twice as much room as it has needed, and this much more.
const SPARE_ROOM: u64 = 16;

const LARGEST_STRIDE: u64 = 4096;
const LARGEST_SHIFT: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    /// It is compared with others of this sort and the next.
    Index,
    Bytes,
    Data,
    Count,
}

/// A sum of numbers, by their indices and with coefficients, and a constant. It wraps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Sum(pub(super) Vec<(usize, i64)>, pub(super) u64);

impl Sum {
    fn at(&self, point: &[u64]) -> u64 {
        let add = |sum: u64, &(index, by): &(usize, i64)| {
            sum.wrapping_add(point[index].wrapping_mul(by as u64))
        };
        self.0.iter().fold(self.1, add)
    }

    pub(super) fn term(&self, terms: &mut Terms, values: &[Term]) -> Term {
        self.0.iter().fold(terms.constant(WIDTH, self.1.into()), |sum, &(index, by)| {
            let (value, by) = (
                terms.zero_extend(values[index], WIDTH),
                terms.constant(WIDTH, (by as u64).into()),
            );
            let part = terms.binary(BinaryOp::Mul, value, by);
            terms.add(sum, part)
        })
    }
}

type Order = (Comparison, Sum, Sum);

#[derive(Clone, Default)]
pub(super) struct Facts {
    /// With their widths. Nothing is known of one that is wider than [`WIDTH`].
    sorts: Vec<(Sort, u32)>,
    examples: Vec<Vec<u64>>,
    bounds: Vec<(u64, u64)>,
    /// How many low bits are zero.
    shifts: Vec<u32>,
    /// Each is zero.
    equations: Vec<Sum>,
    orders: Vec<Order>,
}

impl Facts {
    pub(super) fn new(sorts: Vec<(Sort, u32)>) -> Facts {
        Facts { sorts, ..Facts::default() }
    }

    pub(super) fn have_example(&self) -> bool {
        !self.examples.is_empty()
    }

    /// Weakens them until they hold of `values` in all of the runs. Tells whether that was needed.
    pub(super) async fn cover(
        &mut self,
        cx: &mut Context<'_>,
        runs: Cond,
        values: &[Term],
    ) -> Step<bool> {
        let known = self.examples.len();
        loop {
            cx.checkpoint().await?;
            let holds = self.holds(cx.terms(), values);
            let broken = cx.terms().and(runs, !holds);
            let mut model = match cx.ask(broken, QUESTION).await? {
                Reply::Never => return Ok(self.examples.len() > known),
                Reply::Run(model) => model,
                Reply::Unknown | Reply::Failed => return Err(Halt::NotInductive.into()),
            };
            let value = |&it: &Term| {
                if cx.terms().width(it) > WIDTH { 0 } else { model.value(cx.terms(), it) as u64 }
            };
            self.examples.push(values.iter().map(value).collect());
            self.guess(most_nodes(cx));
        }
    }

    fn holds(&self, terms: &mut Terms, values: &[Term]) -> Cond {
        let (mut conds, zero) = (vec![Cond::from(self.have_example())], terms.constant(WIDTH, 0));
        for (&value, &(low, high)) in values.iter().zip(&self.bounds) {
            conds.extend(
                (terms.width(value) <= WIDTH).then(|| terms.within(value, low.into(), high.into())),
            );
        }
        for (&value, &shift) in values.iter().zip(&self.shifts).filter(|it| *it.1 > 0) {
            let low_bits = terms.extract(value, 0, shift);
            conds.push(!terms.non_zero(low_bits));
        }
        for sum in &self.equations {
            let sum = sum.term(terms, values);
            conds.push(terms.compare(Comparison::Eq, sum, zero));
        }
        for (op, low, high) in &self.orders {
            let [low, high] = [low, high].map(|sum| sum.term(terms, values));
            conds.push(terms.compare(*op, low, high));
        }
        conds.into_iter().fold(Cond::TRUE, |all, it| terms.and(all, it))
    }

    /// Values that stand for all that were covered, where the condition holds.
    pub(super) fn general(&self, terms: &mut Terms) -> (Vec<Term>, Cond) {
        let mut values = Vec::new();
        for (index, (&(_, width), &(low, high))) in self.sorts.iter().zip(&self.bounds).enumerate()
        {
            let equation = self.equations.iter().find(|sum| sum.0.last() == Some(&(index, 1)));
            values.push(match equation {
                _ if width > WIDTH => terms.variable(width),
                _ if low == high => terms.constant(width, low.into()),
                Some(Sum(parts, constant)) => {
                    let others = parts[..parts.len() - 1].iter().map(|&(index, by)| (index, -by));
                    let value = Sum(others.collect(), constant.wrapping_neg()).term(terms, &values);
                    terms.extract(value, 0, width)
                }
                None => {
                    let shift = self.shifts[index];
                    let steps = terms.bounded_variable(width, low >> shift, high >> shift, low);
                    let step = terms.constant(width, 1 << shift);
                    terms.binary(BinaryOp::Mul, steps, step)
                }
            });
        }
        let holds = self.holds(terms, &values);
        (values, holds)
    }

    fn varies(&self, index: usize) -> bool {
        self.sorts[index].1 <= WIDTH && self.bounds[index].0 != self.bounds[index].1
    }

    fn indices(&self) -> Vec<usize> {
        let is_index =
            |&it: &usize| matches!(self.sorts[it], (Sort::Index | Sort::Bytes, ..=WIDTH));
        (0..self.sorts.len()).filter(is_index).collect()
    }

    /// Sums that may fall in every iteration: each index, and its distance from what is above it.
    pub(super) fn measures(&self) -> Vec<Sum> {
        let ends =
            |it: usize| [Sum(vec![(it, 1)], 0), Sum(vec![(it, -1)], word_mask(self.sorts[it].1))];
        let gaps = self.orders.iter().filter_map(|(_, low, high)| match (&*low.0, &*high.0) {
            (&[(low, 1)], &[(high, 1)]) => Some(Sum(vec![(low, -1), (high, 1)], 0)),
            _ => None,
        });
        self.indices()
            .into_iter()
            .filter(|&it| self.varies(it))
            .flat_map(ends)
            .chain(gaps)
            .collect()
    }

    fn guess(&mut self, most_nodes: u64) {
        self.bounds =
            (0..self.sorts.len()).map(|index| self.bounds_of(index, most_nodes)).collect();
        let shift = |(index, &(sort, _)): (usize, &(Sort, u32))| {
            let zeros = self.examples.iter().map(|it| it[index].trailing_zeros());
            zeros.fold(if sort == Sort::Bytes { LARGEST_SHIFT } else { 0 }, u32::min)
        };
        self.shifts = self.sorts.iter().enumerate().map(shift).collect();
        let equation = |parts| {
            let sum = Sum(parts, 0);
            let constant = sum.at(&self.examples[0]).wrapping_neg();
            Sum(sum.0, constant)
        };
        let is_telling =
            |sum: &Sum| sum.0.len() > 1 && self.examples.iter().all(|it| sum.at(it) == 0);
        self.equations =
            constant_sums(&self.examples).into_iter().map(equation).filter(is_telling).collect();
        let (indices, strides, mut orders) = (self.indices(), self.strides(), Vec::new());
        for &low in &indices {
            for &high in indices
                .iter()
                .filter(|&&high| high != low && (self.varies(low) || self.varies(high)))
            {
                orders.extend(self.orders_of(low, high, &strides));
            }
        }
        self.orders = orders;
    }

    fn bounds_of(&self, index: usize, most_nodes: u64) -> (u64, u64) {
        let (values, (sort, width)) = (self.examples.iter().map(|it| it[index]), self.sorts[index]);
        let (least, most) = (values.clone().min().unwrap_or(0), values.max().unwrap_or(0));
        let bounds: &[u64] = match sort {
            Sort::Count => &[most_nodes],
            _ if width <= 8 => &NARROW_BOUNDS,
            _ => &WIDE_BOUNDS,
        };
        let high = bounds
            .iter()
            .copied()
            .find(|&it| most <= it)
            .unwrap_or(u64::MAX)
            .min(word_mask(width.min(WIDTH)));
        let low = if least == self.examples[0][index] { least } else { least.min(1) };
        (low, if least == most { most } else { high })
    }

    /// The strongest that the examples have, unless an equation between the two says more.
    fn orders_of(&self, low: usize, high: usize, strides: &[u64]) -> Vec<Order> {
        let is_pair = |sum: &Sum| sum.0.iter().all(|it| it.0 == low || it.0 == high);
        if self.equations.iter().any(is_pair) {
            return Vec::new();
        }
        let order = |op, by: u64, times: i64, plus| {
            (op, Sum(vec![(low, by as i64)], 0), Sum(vec![(high, times)], plus))
        };
        let holds = |(op, low, high): &Order| {
            self.examples.iter().all(|it| op.on_word(WIDTH, low.at(it), high.at(it)))
        };
        let strides = strides.iter().filter(|_| self.sorts[high].0 == Sort::Bytes);
        let scaled = strides.map(|&by| order(Comparison::ULe, by, 1, 0)).find(holds);
        let mut plain = vec![order(Comparison::ULt, 1, 1, 0), order(Comparison::ULe, 1, 1, 0)];
        if self.sorts.iter().any(|it| it.0 == Sort::Bytes) {
            plain.push(order(Comparison::ULe, 1, 2, SPARE_ROOM));
        }
        scaled.into_iter().chain(plain.into_iter().find(holds)).collect()
    }

    /// The sizes that the elements of a buffer may have, the largest first.
    fn strides(&self) -> Vec<u64> {
        let (first, indices) = (&self.examples[0], self.indices());
        let sizes =
            indices.iter().filter(|&&it| self.sorts[it].0 == Sort::Bytes).map(|&it| first[it]);
        let ratios = sizes.flat_map(|size| {
            indices
                .iter()
                .filter(move |&&it| size.checked_rem(first[it]) == Some(0))
                .map(move |&it| size / first[it])
        });
        let strides: BTreeSet<u64> =
            ratios.filter(|it| (2..=LARGEST_STRIDE).contains(it)).collect();
        strides.into_iter().rev().collect()
    }
}
