//! Comparisons as gates.
//!
//! A comparison of choices can be a choice of comparisons. The bits of a key or a value that is only
//! moved and compared then go through no gate of the choices, and a SAT solver learns each fact about
//! it once, and not again for each bit and each place that it may have come to.

use membound_ops::Signedness;
use membound_term::{Cond, Node, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::gates::{Circuit, Wire};
use super::words::{Words, biased, constant, significant};

/// Narrower choices are compared bit by bit, as two of them have more pairs of cases than bits.
const WIDE: usize = 6;

/// The most new gates for one comparison that is made case by case.
const MOST_GATES: usize = 4000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    Equal(Term, Term),
    Less(Signedness, Term, Term),
    /// Both bounds are included.
    Within(Term, u64, u64),
}

impl Question {
    pub fn equal(a: Term, b: Term) -> Question {
        Question::Equal(a.min(b), a.max(b))
    }

    /// The newer first.
    pub fn operands(self) -> [Term; 2] {
        match self {
            Question::Equal(a, b) | Question::Less(_, a, b) => [a.max(b), a.min(b)],
            Question::Within(term, ..) => [term; 2],
        }
    }

    fn with(self, old: Term, new: Term) -> Question {
        let of = |term: Term| if term == old { new } else { term };
        match self {
            Question::Equal(a, b) => Question::equal(of(a), of(b)),
            Question::Less(signedness, a, b) => Question::Less(signedness, of(a), of(b)),
            Question::Within(term, low, high) => Question::Within(of(term), low, high),
        }
    }

    fn by_bits(self, circuit: &mut Circuit, words: &Words) -> Wire {
        match self {
            Question::Equal(a, b) => circuit.equal(&words[&a], &words[&b]),
            Question::Less(_, a, b) if a == b => Wire::FALSE,
            Question::Less(Signedness::Unsigned, a, b) => circuit.less(&words[&a], &words[&b]),
            Question::Less(Signedness::Signed, a, b) => {
                circuit.less(&biased(&words[&a]), &biased(&words[&b]))
            }
            Question::Within(term, low, high) if low == high => {
                circuit.equal(&words[&term], &constant(low.into(), words[&term].len()))
            }
            Question::Within(term, low, u64::MAX) => {
                circuit.between(&words[&term], low.into(), u128::MAX)
            }
            Question::Within(term, low, high) => {
                circuit.between(&words[&term], low.into(), high.into())
            }
        }
    }
}

/// What has been blasted.
pub struct Known<'a> {
    pub terms: &'a Terms,
    pub words: &'a Words,
    pub conds: &'a FxHashMap<Cond, Wire>,
}

#[derive(Default)]
pub struct Comparisons {
    goes_by_cases: bool,
    answers: FxHashMap<Question, Wire>,
    /// Choices that had too many cases to go by.
    closed: FxHashSet<Term>,
    /// Those between two terms that are answered from their bits, oldest first.
    relations: Vec<(Question, Wire)>,
}

impl Comparisons {
    /// Only a search gains by that: a diagram is the same whatever its gates.
    pub fn by_cases() -> Comparisons {
        Comparisons { goes_by_cases: true, ..Comparisons::default() }
    }

    pub fn relations(&self) -> &[(Question, Wire)] {
        &self.relations
    }

    pub fn answer(&mut self, circuit: &mut Circuit, known: &Known, question: Question) -> Wire {
        if !self.goes_by_cases {
            return question.by_bits(circuit, known.words);
        }
        let new = self.new_questions(known, question).unwrap_or_else(|| {
            self.closed.extend(question.operands());
            vec![question]
        });
        for question in new {
            let wire = match self.cases_of(known, question) {
                Some(cases) => {
                    let arm = |(cond, case)| (known.conds[&cond], self.answers[&case]);
                    circuit.select(&mut cases.map(arm).collect())
                }
                None => {
                    let wire = question.by_bits(circuit, known.words);
                    let [a, b] = question.operands();
                    if a != b && !known.terms.is_constant(a) && !known.terms.is_constant(b) {
                        self.relations.push((question, wire));
                    }
                    wire
                }
            };
            self.answers.insert(question, wire);
        }
        self.answers[&question]
    }

    /// The same question of each case of one operand, if it is to go by those.
    fn cases_of<'a>(
        &self,
        known: &Known<'a>,
        question: Question,
    ) -> Option<impl Iterator<Item = (Cond, Question)> + use<'a>> {
        let [a, b] = question.operands();
        let is_plain = a == b && !matches!(question, Question::Within(..));
        let is_worth_it = |term: &Term| {
            !is_plain && significant(&known.words[term]) >= WIDE && !self.closed.contains(term)
        };
        [a, b].into_iter().find_map(|term| match known.terms.node(term) {
            Node::Cases(cases) if is_worth_it(&term) => {
                Some(cases.iter().map(move |&(cond, leaf)| (cond, question.with(term, leaf))))
            }
            _ => None,
        })
    }

    /// Those without an answer that this one needs, each after its own. None if they are too many.
    fn new_questions(&self, known: &Known, root: Question) -> Option<Vec<Question>> {
        let (mut new, mut seen, mut gates) = (Vec::new(), FxHashSet::default(), 0);
        let mut pending = vec![(root, false)];
        while let Some((question, is_ready)) = pending.pop() {
            if is_ready {
                new.push(question);
            } else if !self.answers.contains_key(&question) && seen.insert(question) {
                pending.push((question, true));
                let waiting = pending.len();
                let cases = self.cases_of(known, question).into_iter().flatten();
                pending.extend(cases.map(|(_, case)| (case, false)));
                gates += match pending.len() - waiting {
                    0 => bits_to_compare(known, question),
                    cases => cases,
                };
                (gates <= MOST_GATES).then_some(())?;
            }
        }
        Some(new)
    }
}

fn bits_to_compare(known: &Known, question: Question) -> usize {
    let open = question.operands().into_iter().filter(|&term| !known.terms.is_constant(term));
    open.map(|term| significant(&known.words[&term])).max().unwrap_or(0)
}
