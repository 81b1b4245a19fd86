//! Words for the terms whose own circuits have no small diagrams.
//!
//! A product or quotient of wide operands becomes new inputs, with facts that the real value obeys.
//! That adds solutions and removes none.

use membound_ops::{BinaryOp, Overflow};
use membound_term::{Node, Term, Terms};
use rustc_hash::FxHashMap;

use super::order::{Order, ROOT};
use crate::sat::{Blaster, Circuit, Wire, Word, constant, resized, significant};

/// With an operand of at most this many bits, the real circuit is used.
const NARROW: usize = 6;

/// An exponent below this is spelled out as the position of a bit.
const SPELLED_OUT: usize = 64;

#[derive(Default)]
pub struct StandIns {
    /// Where the inputs that were made here belong, by their gates.
    pub positions: FxHashMap<usize, i32>,
    operations: Vec<Operation>,
    /// The index of the operation that gives each term.
    by_term: FxHashMap<Term, usize>,
}

struct Operation {
    is_division: bool,
    operands: [Term; 2],
    /// The product and whether it overflows, or the quotient and the remainder.
    results: [Word; 2],
    facts: Vec<Wire>,
}

impl StandIns {
    /// What is known of the term's stand-in.
    pub fn facts(&self, term: Term) -> &[Wire] {
        self.by_term.get(&term).map_or(&[], |&index| &self.operations[index].facts)
    }

    pub fn word(
        &mut self,
        blaster: &mut Blaster,
        terms: &Terms,
        order: &Order,
        term: Term,
    ) -> Option<Word> {
        let (is_division, operands, result) = match *terms.node(term) {
            Node::Variable { .. } if order.is_exponent(term) => {
                let zeros = terms.known_bits(term).0;
                let may_be_set = |index: &usize| *index >= 128 || zeros >> index & 1 == 0;
                let size = (0..terms.width(term) as usize).rfind(may_be_set)? + 1;
                return Some(self.exponent(&mut blaster.circuit, size));
            }
            Node::Binary(BinaryOp::Mul, a, b) => (false, [a.min(b), a.max(b)], 0),
            Node::Overflows(Overflow::UMul, a, b) => (false, [a.min(b), a.max(b)], 1),
            Node::Binary(BinaryOp::UDiv, a, b) => (true, [a, b], 0),
            Node::Binary(BinaryOp::URem, a, b) => (true, [a, b], 1),
            _ => return None,
        };
        let is_simple =
            |term: &Term| terms.is_constant(*term) || significant(&blaster.words[term]) <= NARROW;
        if operands[usize::from(is_division)..].iter().any(is_simple) {
            return None;
        }
        let is_same =
            |known: &Operation| (known.is_division, known.operands) == (is_division, operands);
        let index = self.operations.iter().position(is_same).unwrap_or_else(|| {
            let mut operation = match is_division {
                true => self.division(blaster, operands),
                false => self.product(blaster, terms, operands),
            };
            self.relate(blaster, &mut operation);
            self.operations.push(operation);
            self.operations.len() - 1
        });
        self.by_term.insert(term, index);
        Some(self.operations[index].results[result].clone())
    }

    fn inputs(&mut self, circuit: &mut Circuit, positions: impl Iterator<Item = i32>) -> Word {
        let input = |position| {
            let wire = circuit.input();
            self.positions.insert(wire.gate(), position);
            wire
        };
        positions.map(input).collect()
    }

    /// Every number, but a small one as the count of a word's trailing zeros. Each bit of `1 << n`
    /// then depends on its neighbours only, where the bits of `n` would split all into 64 cases.
    fn exponent(&mut self, circuit: &mut Circuit, width: usize) -> Word {
        let bits = self.inputs(circuit, 0..SPELLED_OUT as i32 - 1);
        let small = resized(&circuit.trailing_zeros(&bits), width, Wire::FALSE);
        let large = self.inputs(circuit, std::iter::repeat_n(ROOT, width));
        let is_small = circuit.at_most(&large, SPELLED_OUT as u128 - 1);
        circuit.choose(is_small, &small, &large)
    }

    fn division(&mut self, blaster: &mut Blaster, operands: [Term; 2]) -> Operation {
        let (circuit, [a, b]) = (&mut blaster.circuit, operands.map(|term| &blaster.words[&term]));
        let (zero, one) = (constant(0, a.len()), constant(1, a.len()));
        let quotient = self.inputs(circuit, 0..a.len() as i32);
        let unknown = self.inputs(circuit, 0..a.len() as i32);
        // This goes for a zero divisor too, whose remainder is the dividend.
        let mask = circuit.subtract(b, &one).0;
        let other_bits = circuit.bitwise(Circuit::and, b, &mask);
        let is_power = circuit.equal(&other_bits, &zero);
        let masked = circuit.bitwise(Circuit::and, a, &mask);
        let remainder = circuit.choose(is_power, &masked, &unknown);

        let (is_small, is_zero) = (circuit.less(a, b), circuit.equal(&quotient, &zero));
        let (by_zero, grows) = (circuit.equal(b, &zero), circuit.less(a, &quotient));
        let is_all = circuit.equal(&remainder, a);
        let facts = vec![
            !circuit.less(&mask, &remainder),
            !circuit.less(a, &remainder),
            !circuit.xor(is_small, is_zero),
            circuit.or(!is_small, is_all),
            circuit.or(by_zero, !grows),
        ];
        Operation { is_division: true, operands, results: [quotient, remainder], facts }
    }

    fn product(&mut self, blaster: &mut Blaster, terms: &Terms, operands: [Term; 2]) -> Operation {
        let (circuit, [a, b]) = (&mut blaster.circuit, operands.map(|term| &blaster.words[&term]));
        let (zero, one) = (constant(0, a.len()), constant(1, a.len()));
        let mut results =
            [self.inputs(circuit, 0..a.len() as i32), self.inputs(circuit, ROOT..=ROOT)];
        let mut facts = Vec::new();
        // A quotient times its divisor is the dividend less the remainder.
        for division in self.operations.iter().filter(|known| known.is_division) {
            let [dividend, divisor] = division.operands;
            let quotient = Node::Binary(BinaryOp::UDiv, dividend, divisor);
            if [operands, [operands[1], operands[0]]]
                .iter()
                .any(|it| *terms.node(it[0]) == quotient && it[1] == divisor)
            {
                let product = circuit.subtract(&blaster.words[&dividend], &division.results[1]).0;
                results = [product, vec![Wire::FALSE]];
            }
        }
        let (product, overflows) = (&results[0], results[1][0]);
        for (factor, other) in [(a, b), (b, a)] {
            let (by_zero, shrinks) = (circuit.equal(other, &zero), circuit.less(product, factor));
            let may_shrink = circuit.or(by_zero, overflows);
            // The product has at least the factor's trailing zeros.
            let below = circuit.subtract(factor, &one).0;
            let zeros = circuit.bitwise(|circuit, a, b| circuit.and(a, !b), &below, factor);
            let stray = circuit.bitwise(Circuit::and, &zeros, product);
            facts.extend([
                circuit.or(may_shrink, !shrinks),
                !circuit.and(by_zero, overflows),
                circuit.equal(&stray, &zero),
            ]);
        }
        Operation { is_division: false, operands, results, facts }
    }

    /// Equal operands give equal results.
    fn relate(&self, blaster: &mut Blaster, new: &mut Operation) {
        let Blaster { circuit, words, .. } = blaster;
        let operands =
            |operation: &Operation| operation.operands.map(|term| &words[&term][..]).concat();
        let (ours, results) = (operands(new), new.results.concat());
        for old in self.operations.iter().filter(|old| old.is_division == new.is_division) {
            let theirs = operands(old);
            if theirs.len() == ours.len() {
                let (meet, agree) =
                    (circuit.equal(&ours, &theirs), circuit.equal(&results, &old.results.concat()));
                new.facts.push(circuit.or(!meet, agree));
            }
        }
    }
}
