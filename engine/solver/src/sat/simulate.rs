//! Running a circuit on all of its inputs, hundreds at a time. Where the inputs are few and the
//! arithmetic is dense, that is far quicker than any search.

use membound_term::{Node, Term, Terms};
use rustc_hash::FxHashMap;

use super::gates::{Circuit, Gate, Wire};
use crate::query::Query;
use crate::work::{Budget, Work};

const WORDS: usize = 8;
/// The inputs that vary within one run.
const LANE_INPUTS: usize = 6 + WORDS.trailing_zeros() as usize;
const MOST_INPUTS: usize = 32;
const GATE: Work = Work::nanos(4);

type Lanes = [u64; WORDS];

/// A slot, and all ones if its value is to be negated.
#[derive(Clone, Copy)]
struct Operand(u32, u64);

enum Step {
    And(Operand, Operand),
    Xor(Operand, Operand),
    Mux(Operand, Operand, Operand),
    Majority(Operand, Operand, Operand),
    Select(Box<[(Operand, Operand)]>),
}

/// Slot 0 is false; the inputs come next, then one slot for each step.
pub struct Simulation {
    inputs: Vec<usize>,
    steps: Vec<Step>,
    goals: Vec<Operand>,
}

fn inputs<'a>(circuit: &'a Circuit, cone: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
    cone.iter().copied().filter(|&gate| circuit.gates[gate] == Gate::Input)
}

/// False if the inputs are too many even if the gates read only one bit in eight.
pub fn may_suit(terms: &Terms, query: &Query) -> bool {
    let is_input =
        |&term: &Term| matches!(terms.node(term), Node::Variable { .. } | Node::Select(..));
    let bits = |term: Term| terms.width(term).saturating_sub(terms.known_bits(term).0.count_ones());
    query.terms().filter(is_input).map(|term| bits(term) as usize).sum::<usize>() <= MOST_INPUTS * 8
}

/// What it takes to try all inputs of the cone.
pub fn cost(circuit: &Circuit, cone: &[usize]) -> Option<Work> {
    let count = Some(inputs(circuit, cone).count()).filter(|&count| count <= MOST_INPUTS)?;
    Some(GATE * ((cone.len() as u64) << count.saturating_sub(LANE_INPUTS)))
}

impl Simulation {
    pub fn new(circuit: &Circuit, cone: &[usize], goals: &[Wire]) -> Simulation {
        let inputs: Vec<usize> = inputs(circuit, cone).collect();
        let computed = cone
            .iter()
            .copied()
            .filter(|&gate| !matches!(circuit.gates[gate], Gate::False | Gate::Input));
        let order = std::iter::once(0).chain(inputs.iter().copied()).chain(computed.clone());
        let slots: FxHashMap<usize, u32> = order.zip(0..).collect();
        let of =
            |wire: Wire| Operand(slots[&wire.gate()], if wire.is_negated() { u64::MAX } else { 0 });
        let step = |gate: usize| match circuit.gates[gate] {
            Gate::And(a, b) => Step::And(of(a), of(b)),
            Gate::Xor(a, b) => Step::Xor(of(a), of(b)),
            Gate::Mux(a, b, c) => Step::Mux(of(a), of(b), of(c)),
            Gate::Majority(a, b, c) => Step::Majority(of(a), of(b), of(c)),
            Gate::Select(ref arms) => {
                Step::Select(arms.iter().map(|&(a, b)| (of(a), of(b))).collect())
            }
            Gate::False | Gate::Input => unreachable!("these are not computed"),
        };
        Simulation {
            steps: computed.map(step).collect(),
            goals: goals.iter().copied().map(of).collect(),
            inputs,
        }
    }

    /// The input gates that are set in the least solution, if there is one. `None` if the budget runs out.
    pub fn solve(&self, budget: Budget) -> Option<Option<Vec<usize>>> {
        let mut slots = vec![[0; WORDS]; 1 + self.inputs.len() + self.steps.len()];
        for (index, slot) in slots[1..=self.inputs.len()].iter_mut().take(LANE_INPUTS).enumerate() {
            (0..64 * WORDS)
                .for_each(|lane| slot[lane / 64] |= (lane as u64 >> index & 1) << (lane % 64));
        }
        for run in 0..1u64 << self.inputs.len().saturating_sub(LANE_INPUTS) {
            budget.spend(GATE * slots.len() as u64);
            if run % 16 == 15 && budget.is_up() {
                return None;
            }
            for index in LANE_INPUTS..self.inputs.len() {
                slots[1 + index] = [(run >> (index - LANE_INPUTS) & 1).wrapping_neg(); WORDS];
            }
            let holds = self.run(&mut slots);
            if let Some(word) = holds.iter().position(|&word| word != 0) {
                let values = run << LANE_INPUTS
                    | (64 * word as u64 + u64::from(holds[word].trailing_zeros()));
                let set =
                    self.inputs.iter().enumerate().filter(|(index, _)| values >> index & 1 == 1);
                return Some(Some(set.map(|(_, &gate)| gate).collect()));
            }
        }
        Some(None)
    }

    fn run(&self, slots: &mut [Lanes]) -> Lanes {
        let read = |slots: &[Lanes], Operand(slot, flip): Operand| {
            slots[slot as usize].map(|word| word ^ flip)
        };
        for (step, slot) in self.steps.iter().zip(1 + self.inputs.len()..) {
            let of = |operand| read(slots, operand);
            slots[slot] = match *step {
                Step::And(a, b) => lanewise(of(a), of(b), of(b), |a, b, _| a & b),
                Step::Xor(a, b) => lanewise(of(a), of(b), of(b), |a, b, _| a ^ b),
                Step::Mux(a, b, c) => lanewise(of(a), of(b), of(c), |a, b, c| a & b | !a & c),
                Step::Majority(a, b, c) => {
                    lanewise(of(a), of(b), of(c), |a, b, c| a & b | c & (a | b))
                }
                Step::Select(ref arms) => (arms.iter()).fold([0; WORDS], |found, &(a, b)| {
                    lanewise(found, of(a), of(b), |found, a, b| found | a & b)
                }),
            };
        }
        let all = |holds: Lanes, &goal: &Operand| {
            lanewise(holds, read(slots, goal), holds, |a, b, _| a & b)
        };
        self.goals.iter().fold([u64::MAX; WORDS], all)
    }
}

#[inline(always)]
fn lanewise(a: Lanes, b: Lanes, c: Lanes, gate: impl Fn(u64, u64, u64) -> u64) -> Lanes {
    std::array::from_fn(|word| gate(a[word], b[word], c[word]))
}
