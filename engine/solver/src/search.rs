//! Looking for a solution by running a compiled query: on all inputs, or on promising ones.

use fastrand::Rng;
use membound_ops::mask;
use membound_term::{Cond, Node, Term, Terms};

use crate::program::Program;
use crate::query::Query;
use crate::work::{Budget, Work};

/// What a local search, and making a solution smaller, may spend, in units of `Program::cost`.
const SEARCH_COST: usize = 30_000;
const SEARCH_RUNS: usize = 400;
const SHRINK_COST: usize = 30_000;

/// What a unit of `Program::cost` takes, besides its visits of terms.
pub const PROGRAM_STEP: Work = Work::nanos(4);

/// What running the program on all inputs would cost.
pub fn exhaustive_cost(program: &Program) -> u128 {
    program
        .inputs
        .iter()
        .fold(program.cost as u128, |cost, input| cost.saturating_mul(input.size()))
}

/// Tries all inputs, small ones first. On success the program is left at a solution.
/// None if the budget runs out.
pub fn exhaust(terms: &Terms, program: &mut Program, budget: Option<Budget>) -> Option<bool> {
    for input in &program.inputs {
        program.values[input.slot] = input.domain[0].0;
    }
    let mut runs = 0u64;
    while program.run(terms) != 0 {
        runs += 1;
        if let Some(budget) = budget.filter(|_| runs.is_multiple_of(1024)) {
            budget.spend(PROGRAM_STEP * (1024 * program.cost as u64));
            if budget.is_up() {
                return None;
            }
        }
        // Counts like an odometer.
        let advanced = program.inputs.iter().any(|input| {
            let value = &mut program.values[input.slot];
            let next = input.domain.iter().find(|&&(_, high)| *value < high);
            *value = next.map_or(input.domain[0].0, |&(low, _)| low.max(*value + 1));
            next.is_some()
        });
        if !advanced {
            return Some(false);
        }
    }
    Some(true)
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
