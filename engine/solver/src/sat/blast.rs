//! Terms and conditions as gates. The gates outlive a query, so later ones find them made.

use membound_ops::{Bits, Overflow, Signedness, UnaryOp};
use membound_term::{Array, Cond, Edge, Node, Part, Term, Terms};
use rustc_hash::FxHashMap;

use super::comparisons::{Comparisons, Known, Question};
use super::gates::{Circuit, Wire};
use super::words::{Word, Words, constant, resized, sign, significant};
use crate::query::{Query, Setting, Solution};

/// Of a table.
const MOST_ENTRIES: u64 = 1 << 20;

/// The axioms grow with the square of this.
const FEW_READS: usize = 24;

/// If so, [`Blaster::blast`] leaves out that reads agree, until a solution says otherwise.
pub fn has_many_reads(terms: &Terms, query: &Query) -> bool {
    let may_meet =
        |&term: &Term| matches!(terms.node(term), Node::Select(..)) && !terms.is_input(term);
    query.terms().filter(may_meet).nth(FEW_READS).is_some()
}

type StandIn<'a> = &'a mut dyn FnMut(&mut Blaster, &Terms, Term) -> Option<Word>;

#[derive(Default)]
pub struct Blaster {
    pub circuit: Circuit,
    pub words: Words,
    conds: FxHashMap<Cond, Wire>,
    comparisons: Comparisons,
    inputs: Vec<Term>,
}

impl Blaster {
    /// For a SAT solver, as opposed to diagrams.
    pub fn for_search() -> Blaster {
        Blaster { comparisons: Comparisons::by_cases(), ..Blaster::default() }
    }

    /// The comparisons of two terms' bits that have been made.
    pub fn relations(&self) -> &[(Question, Wire)] {
        self.comparisons.relations()
    }

    /// The variables and reads that have been made.
    pub fn inputs(&self) -> &[Term] {
        &self.inputs
    }

    pub fn has(&self, part: Part) -> bool {
        match part {
            Part::Term(term) => self.words.contains_key(&term),
            Part::Cond(cond) => self.conds.contains_key(&cond),
        }
    }

    /// The wires that must hold for the query to, and those that hold of any inputs. `None` if it
    /// has floats, or reads too large a table.
    pub fn blast(&mut self, terms: &mut Terms, query: &Query) -> Option<(Vec<Wire>, Vec<Wire>)> {
        self.blast_with(terms, query, &mut |_, _, _| None)
    }

    /// The same, where `stand_in` may give a term's word in place of its own circuit.
    pub fn blast_with(
        &mut self,
        terms: &mut Terms,
        query: &Query,
        stand_in: StandIn,
    ) -> Option<(Vec<Wire>, Vec<Wire>)> {
        let mut axioms = Vec::new();
        let mut reads: FxHashMap<Array, Vec<(Term, Term)>> = FxHashMap::default();
        let relates_reads = !has_many_reads(terms, query);
        for &part in &query.parts {
            self.make(terms, part, stand_in)?;
            let Part::Term(term) = part else { continue };
            match *terms.node(term) {
                Node::Variable { .. } if terms.width(term) <= 128 => {
                    let (low, high) = terms.range(term, Cond::TRUE);
                    axioms.push(self.circuit.between(&self.words[&term], low, high));
                }
                Node::Select(array, index) if relates_reads => {
                    let earlier = reads.entry(array).or_default();
                    self.relate_reads(terms, (term, index), earlier, &mut axioms);
                    earlier.push((term, index));
                }
                _ => {}
            }
        }
        Some((query.conds.iter().map(|cond| self.conds[cond]).collect(), axioms))
    }

    /// Makes about `most` of the query's gates, and tells whether more can be made.
    pub fn make_some(&mut self, terms: &Terms, query: &Query, most: usize) -> bool {
        let end = self.circuit.gates.len().saturating_add(most);
        for &part in &query.parts {
            if self.circuit.gates.len() > end {
                return true;
            }
            if self.make(terms, part, &mut |_, _, _| None).is_none() {
                break;
            }
        }
        false
    }

    /// Its operands have been made.
    fn make(&mut self, terms: &Terms, part: Part, stand_in: StandIn) -> Option<()> {
        match part {
            _ if self.has(part) => {}
            Part::Cond(cond) => {
                let wire = self.cond(terms, cond);
                self.conds.extend([(cond, wire), (!cond, !wire)]);
            }
            Part::Term(term) => {
                let given = stand_in(self, terms, term);
                let word = self.term(terms, term, given)?;
                self.words.insert(term, word.into());
            }
        }
        Some(())
    }

    pub fn solution(&self, terms: &Terms, query: &Query, holds: impl Fn(Wire) -> bool) -> Solution {
        let value = |term: Term| {
            let wires = &self.words[&term];
            let word = |bits: &[Wire]| {
                bits.iter().rev().fold(0, |word, &bit| word << 1 | u64::from(holds(bit)))
            };
            Bits::from_words(wires.len() as u32, &wires.chunks(64).map(word).collect::<Vec<u64>>())
        };
        let setting = |term: Term| match *terms.node(term) {
            Node::Variable { .. } => Some(Setting::Variable(term, value(term))),
            Node::Select(array, index) => Some(Setting::Byte(
                array,
                value(index).low_u128() as u64,
                value(term).low_u128() as u8,
            )),
            _ => None,
        };
        query.terms().filter_map(setting).collect()
    }

    /// Ackermann's reduction: each read is an input, and reads at equal indices agree.
    fn relate_reads(
        &mut self,
        terms: &mut Terms,
        (read, index): (Term, Term),
        earlier: &[(Term, Term)],
        axioms: &mut Vec<Wire>,
    ) {
        let (low, high) = terms.range(index, Cond::TRUE);
        for &(other, other_index) in earlier {
            let (other_low, other_high) = terms.range(other_index, Cond::TRUE);
            if low <= other_high && other_low <= high {
                axioms.push(self.agreement((read, index), (other, other_index)));
            }
        }
    }

    fn agreement(
        &mut self,
        (read, index): (Term, Term),
        (other, other_index): (Term, Term),
    ) -> Wire {
        let meet = self.circuit.equal(&self.words[&index], &self.words[&other_index]);
        let agree = self.circuit.equal(&self.words[&read], &self.words[&other]);
        self.circuit.or(!meet, agree)
    }

    /// The axioms of the reads that a solution gives different bytes at one index.
    pub fn broken_agreements(
        &mut self,
        terms: &Terms,
        query: &Query,
        holds: impl Fn(Wire) -> bool,
    ) -> Vec<Wire> {
        let value = |term: Term| {
            self.words[&term]
                .iter()
                .rev()
                .fold(0u64, |high, &bit| high << 1 | u64::from(holds(bit)))
        };
        let (mut readers, mut clashes) = (FxHashMap::default(), Vec::new());
        for read in query.terms() {
            let Node::Select(array, index) = *terms.node(read) else { continue };
            let first = *readers.entry((array, value(index))).or_insert((read, index));
            clashes.extend((value(first.0) != value(read)).then_some((first, (read, index))));
        }
        clashes.into_iter().map(|(first, second)| self.agreement(first, second)).collect()
    }

    fn term(&mut self, terms: &Terms, term: Term, given: Option<Word>) -> Option<Word> {
        let (width, (zeros, ones)) = (terms.width(term) as usize, terms.known_bits(term));
        let known = |index: usize| {
            (index < 128 && (zeros | ones) >> index & 1 == 1).then(|| ones >> index & 1 == 1)
        };
        // Bits above these are zeros or copies of the sign, so sums and products need not compute them.
        let size =
            (0..width).rfind(|&index| known(index) != Some(false)).map_or(0, |index| index + 1);
        let signed_size = terms.signed_size(term) as usize;
        let (size, is_signed) = (size.min(signed_size), signed_size < size);
        let (circuit, word) = (&mut self.circuit, |term: &Term| &self.words[term][..]);
        let bits = match terms.node(term) {
            _ if given.is_some() => given?,
            Node::Constant(bits) => (0..bits.width()).map(|index| bits.bit(index).into()).collect(),
            Node::Variable { .. } | Node::Select(..) => {
                self.inputs.push(term);
                (0..size).map(|_| circuit.input()).collect()
            }
            Node::Lookup(table, index) => {
                let bits = word(index);
                let mut leaf = |byte: u8| std::array::from_fn(|bit| (byte >> bit & 1 == 1).into());
                let mut choose = |bit: u32, clear: [Wire; 8], set: [Wire; 8]| {
                    std::array::from_fn(|at| circuit.mux(bits[bit as usize], set[at], clear[at]))
                };
                table.tree((terms, *index), MOST_ENTRIES, &mut leaf, &mut choose)?.to_vec()
            }
            Node::Sum(offset, addends) => {
                let mut total = constant(*offset, size);
                addends.iter().for_each(|(addend, factor)| {
                    circuit.add_multiple(&mut total, word(addend), *factor)
                });
                total
            }
            Node::Xor(mask, operands) => (operands.iter())
                .fold(constant(*mask, size), |total, operand| {
                    circuit.bitwise(Circuit::xor, &total, word(operand))
                }),
            Node::Binary(membound_ops::BinaryOp::Mul, a, b) => {
                circuit.multiply(&word(a)[..size], &word(b)[..size])
            }
            Node::Binary(op, a, b) => circuit.binary(*op, word(a), word(b)),
            Node::Unary(op, operand) => {
                let reversed: Word = word(operand).iter().rev().copied().collect();
                match op {
                    UnaryOp::CountOnes => circuit.count_ones(word(operand), size),
                    UnaryOp::LeadingZeros => circuit.trailing_zeros(&reversed),
                    UnaryOp::TrailingZeros => circuit.trailing_zeros(word(operand)),
                    UnaryOp::SwapBytes => word(operand).rchunks(8).flatten().copied().collect(),
                    UnaryOp::ReverseBits => reversed,
                }
            }
            Node::Extract(whole, low) => word(whole)[*low as usize..][..width].to_vec(),
            Node::Concat(pieces) => pieces.iter().flat_map(word).copied().collect(),
            Node::SignExtend(narrow) => resized(word(narrow), width, sign(word(narrow))),
            Node::Float(..) => return None,
            Node::Cases(cases) => {
                let cases: Vec<(Wire, &[Wire])> =
                    cases.iter().map(|(cond, leaf)| (self.conds[cond], word(leaf))).collect();
                let bit = |index: usize| {
                    cases.iter().map(|&(selector, leaf)| (selector, leaf[index])).collect()
                };
                (0..size).map(|index| circuit.select(&mut bit(index))).collect()
            }
            // A condition asks only for the comparisons that it needs.
            Node::Order(..) => return Some(Word::new()),
            Node::Overflows(overflow, a, b) => {
                vec![overflows(circuit, *overflow, word(a), word(b))]
            }
            Node::Holds(cond) => vec![self.conds[cond]],
        };
        let bits = resized(&bits, size, Wire::FALSE);
        let bits = resized(&bits, width, if is_signed { sign(&bits) } else { Wire::FALSE })
            .into_iter()
            .enumerate();
        Some(bits.map(|(index, bit)| known(index).map_or(bit, Wire::from)).collect())
    }

    fn cond(&mut self, terms: &Terms, cond: Cond) -> Wire {
        let Some(subject) = terms.subject(cond) else { return (cond == Cond::TRUE).into() };
        let edges: Vec<Edge> = terms.edges(cond).collect();
        if let Node::Order(signedness, a, b) = *terms.node(subject) {
            let target = |outcome: u64| {
                let index = edges.partition_point(|edge| edge.high < outcome);
                self.conds[&edges[index.min(edges.len() - 1)].target]
            };
            return self.by_order(terms, (signedness, a, b), [0, 1, 2].map(target));
        }
        let mut taken: Vec<(Cond, Wire)> = Vec::with_capacity(edges.len());
        for (index, edge) in edges.iter().enumerate() {
            // The outer edges take whatever lies beyond them, so exactly one is always taken.
            let low = if index == 0 { 0 } else { edge.low };
            let high = if index + 1 == edges.len() { u64::MAX } else { edge.high };
            taken.push((edge.target, self.answer(terms, Question::Within(subject, low, high))));
        }
        taken.sort_unstable();
        let mut arms: Vec<(Wire, Wire)> = (taken.chunk_by(|a, b| a.0 == b.0))
            .map(|group| {
                (self.circuit.any(group.iter().map(|edge| edge.1)), self.conds[&group[0].0])
            })
            .collect();
        self.circuit.select(&mut arms)
    }

    fn by_order(
        &mut self,
        terms: &Terms,
        (signedness, a, b): (Signedness, Term, Term),
        [if_less, if_equal, if_greater]: [Wire; 3],
    ) -> Wire {
        let (question, then, otherwise) = match () {
            _ if if_less == if_greater => (Question::equal(a, b), if_equal, if_less),
            _ if if_equal == if_greater => (Question::Less(signedness, a, b), if_less, if_equal),
            _ if if_equal == if_less => (Question::Less(signedness, b, a), if_greater, if_equal),
            _ => {
                let is_equal = self.answer(terms, Question::equal(a, b));
                let is_greater = self.answer(terms, Question::Less(signedness, b, a));
                let is_less = self.circuit.and(!is_equal, !is_greater);
                let arms = [(is_less, if_less), (is_equal, if_equal), (is_greater, if_greater)];
                return self.circuit.select(&mut arms.into());
            }
        };
        let holds = self.answer(terms, question);
        self.circuit.mux(holds, then, otherwise)
    }

    fn answer(&mut self, terms: &Terms, question: Question) -> Wire {
        let known = Known { terms, words: &self.words, conds: &self.conds };
        self.comparisons.answer(&mut self.circuit, &known, question)
    }
}

fn overflows(circuit: &mut Circuit, overflow: Overflow, a: &[Wire], b: &[Wire]) -> Wire {
    let width = a.len();
    let is_signed = matches!(overflow, Overflow::SAdd | Overflow::SSub | Overflow::SMul);
    let exact = match overflow {
        Overflow::UMul => (significant(a) + significant(b)).max(width),
        Overflow::SMul => 2 * width,
        _ => width + 1,
    };
    let [a, b] =
        [a, b].map(|word| resized(word, exact, if is_signed { sign(word) } else { Wire::FALSE }));
    let result = match overflow {
        Overflow::UAdd | Overflow::SAdd => circuit.add(&a, &b, Wire::FALSE).0,
        Overflow::USub | Overflow::SSub => circuit.subtract(&a, &b).0,
        Overflow::UMul | Overflow::SMul => circuit.multiply(&a, &b),
    };
    let fill = if is_signed { result[width - 1] } else { Wire::FALSE };
    !circuit.equal(&result[width..], &vec![fill; exact - width])
}
