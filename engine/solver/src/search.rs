//! Looking for a solution by running a compiled query: on all inputs, or on promising ones.

use std::ops::ControlFlow::{self, Break, Continue};

use fastrand::Rng;
use membound_ops::mask;
use membound_term::{Cond, Node, ROWS, Term, Terms};

use crate::program::{Columns, Program};
use crate::query::Query;
use crate::work::{Budget, Work};

/// What a local search, and making a solution smaller, may spend, in units of `Program::cost`.
const SEARCH_COST: usize = 30_000;
const SEARCH_RUNS: usize = 400;
const SHRINK_COST: usize = 30_000;

/// What a unit of `Program::cost` takes, besides its visits of terms.
pub const PROGRAM_STEP: Work = Work::nanos(4);

/// So many units take the time of one when they are run in columns.
const COLUMN_GAIN: usize = 8;
/// Choosing a row's inputs, in those units.
const NEW_ROW: usize = 6;
/// Fewer runs do not pay for making the columns.
const FEWEST_IN_COLUMNS: u128 = 8 * ROWS as u128;

/// The budget is looked at after so many units.
const PAID_AT_ONCE: usize = 30_000;

fn runs(program: &Program) -> u128 {
    program.inputs.iter().fold(1, |runs, input| runs.saturating_mul(input.size()))
}

/// How many inputs are tried at a time, and what that costs.
fn batch(program: &Program) -> (usize, usize) {
    if program.suits_columns() && runs(program) >= FEWEST_IN_COLUMNS {
        (ROWS, (program.cost + NEW_ROW) * ROWS / COLUMN_GAIN)
    } else {
        (1, program.cost)
    }
}

/// What running the program on all inputs would cost.
pub fn exhaustive_cost(program: &Program) -> u128 {
    let (rows, cost) = batch(program);
    runs(program).div_ceil(rows as u128).saturating_mul(cost as u128)
}

/// Tries all inputs, small ones first. On success the program is left at a solution.
/// None if the budget runs out.
pub fn exhaust(terms: &Terms, program: &mut Program, budget: Option<Budget>) -> Option<bool> {
    for input in &program.inputs {
        program.values[input.slot] = input.domain[0].0;
    }
    let (rows, cost) = batch(program);
    let (mut columns, mut unpaid) = ((rows > 1).then(|| Columns::new(program)), 0);
    loop {
        let next = match &mut columns {
            Some(columns) => try_rows(terms, program, columns),
            None if program.run(terms) == 0 => Break(true),
            None if program.advance() => Continue(()),
            None => Break(false),
        };
        if let Break(is_found) = next {
            return Some(is_found);
        }
        unpaid += cost;
        if let Some(budget) = budget.filter(|_| unpaid >= PAID_AT_ONCE) {
            budget.spend(PROGRAM_STEP * std::mem::take(&mut unpaid) as u64);
            (!budget.is_up()).then_some(())?;
        }
    }
}

/// Breaks with whether there is a solution. Rows that are left over at the end start again.
fn try_rows(terms: &Terms, program: &mut Program, columns: &mut Columns) -> ControlFlow<bool> {
    let mut has_more = true;
    for row in 0..ROWS {
        columns.set_row(program, row);
        has_more &= program.advance();
    }
    if columns.run(terms, program) {
        program.run(terms);
        return Break(true);
    }
    if has_more { Continue(()) } else { Break(false) }
}

/// Changes one input at a time, keeping each change that does not take the query further from
/// holding. On success the program is left at a solution.
pub fn climb(terms: &Terms, query: &Query, program: &mut Program) -> bool {
    let constants = query.terms().filter_map(|term| match *terms.node(term) {
        Node::Sum(constant, _) | Node::Xor(constant, _) => Some(constant),
        _ => terms.as_u128(term),
    });
    let constants: Vec<u128> = constants.chain([0]).collect();
    // Seeded, so that a harness gives the same counterexample each time.
    let mut random = Rng::with_seed(query.parts.len() as u64);
    let mut distance = program.run(terms);
    let mut failures = failing_tests(terms, query, program);
    for _ in 0..SEARCH_RUNS.min(SEARCH_COST / program.cost) {
        let Some(failure) = random.choice(&failures) else { break };
        let signature = terms.signature(failure.subject);
        let suspects =
            program.inputs.iter().filter(|input| terms.signature(input.term) & signature != 0);
        let Some(input) = random.choice(suspects.collect::<Vec<_>>()) else { break };
        let (slot, width) = (input.slot, terms.width(input.term));
        let old = program.values[slot];
        let nudge = random.i128(-1..=1) as u128;
        let candidate = match random.u32(..10) {
            0 | 1 => old.wrapping_add(failure.gap).wrapping_add(nudge),
            2 => old.wrapping_sub(failure.gap).wrapping_add(nudge),
            3 => constants[random.usize(..constants.len())].wrapping_add(nudge),
            4 => program.values[random.usize(..program.values.len())].wrapping_add(nudge),
            5 => [input.domain[0].0, u128::MAX, 1 << (width - 1)][random.usize(..3)]
                .wrapping_add(nudge),
            6 => old.wrapping_add(random.i128(-8..=8) as u128),
            7 => old ^ 1 << random.u32(..width),
            8 => random.u128(..) & mask(random.u32(1..=width)),
            _ => random.u128(..),
        };
        program.values[slot] = input.nearest(candidate & mask(width));
        let new_distance = program.run(terms);
        if new_distance <= distance {
            distance = new_distance;
            failures = failing_tests(terms, query, program);
        } else {
            program.values[slot] = old;
        }
    }
    distance == 0
}

/// A test that came out wrong.
struct Failure {
    subject: Term,
    /// What the subject, or the first of two compared terms, is off by.
    gap: u128,
}

/// The tests that failed in the latest run, on the paths that come nearest to holding.
fn failing_tests(terms: &Terms, query: &Query, program: &Program) -> Vec<Failure> {
    let value_of = |term| program.values[program.slot(term)];
    let mut failures = Vec::new();
    for mut cond in query.conds.iter().copied() {
        while let Some(subject) = terms.subject(cond).filter(|_| program.distance(cond) != 0) {
            let value = value_of(subject) as u64;
            let open = terms.edges(cond).filter(|edge| edge.target != Cond::FALSE);
            let (wanted, target) = open
                .map(|edge| (value.clamp(edge.low, edge.high), edge.target))
                .min_by_key(|&(wanted, target)| {
                    program.distance(target) + u128::from(wanted != value)
                })
                .expect("a node has an edge that is not false");
            if wanted != value {
                let gap = match *terms.node(subject) {
                    Node::Order(_, a, b) => value_of(b).wrapping_sub(value_of(a)),
                    _ => u128::from(wanted).wrapping_sub(value.into()),
                };
                failures.push(Failure { subject, gap });
            }
            cond = target;
        }
    }
    failures
}

/// Makes the inputs of a solution smaller where a few tries can, for a counterexample that is
/// easier to read. The program is left at a solution.
pub fn shrink(terms: &Terms, program: &mut Program) {
    const TRIES: usize = 4;
    for index in 0..program.inputs.len().min(SHRINK_COST / (TRIES * program.cost)) {
        let input = &program.inputs[index];
        let (slot, old) = (input.slot, program.values[input.slot]);
        let smaller: [u128; TRIES] =
            [0, 1, old & 0xf, old & 0xff].map(|value| input.nearest(value));
        let kept = smaller.into_iter().filter(|&value| value < old).find(|&value| {
            program.values[slot] = value;
            program.run(terms) == 0
        });
        program.values[slot] = kept.unwrap_or(old);
    }
    program.run(terms);
}

#[cfg(test)]
mod tests {
    use membound_ops::{BinaryOp, Comparison};

    use super::*;

    /// Signed and unsigned tests, a choice, and a domain with gaps that no whole number of columns fills.
    fn all_are_tried_for(sought: (u128, u128)) -> Option<[u128; 2]> {
        let terms = &mut Terms::new();
        let (a, b) = (terms.variable(16), terms.variable(16));
        let gaps: Vec<(u64, u64)> = (0..12).map(|at| (at * 5000, at * 5000 + 9)).collect();
        let domain = [terms.among(a, &gaps), terms.within(b, 3, 19)];
        let (is_less, product) =
            (terms.compare(Comparison::SLt, a, b), terms.binary(BinaryOp::Mul, a, b));
        let (difference, sum) = (terms.sub(a, b), terms.add(a, b));
        let (chosen, mixed) =
            (terms.ite(is_less, difference, sum), terms.binary(BinaryOp::Xor, product, a));
        let mut model = membound_term::Model::default();
        model.set(terms, a, sought.0);
        model.set(terms, b, sought.1);
        let tests = [chosen, mixed].map(|term| {
            let value = model.value(terms, term);
            terms.within(term, value, value)
        });
        let query = Query::new(terms, [domain, tests].concat());
        let mut program = Program::compile(terms, &query).unwrap();
        assert_eq!(batch(&program).0, ROWS);
        exhaust(terms, &mut program, None)
            .unwrap()
            .then(|| [a, b].map(|it| program.values[program.slot(it)]))
    }

    #[test]
    fn columns_find_the_first_and_the_last_inputs_and_none_outside() {
        for (a, b) in [(0, 3), (5009, 11), (35_000, 4), (55_009, 19)] {
            assert_eq!(all_are_tried_for((a, b)), Some([a, b]));
        }
        assert_eq!([(55_010, 19), (55_009, 20)].map(all_are_tried_for), [None, None]);
    }
}
