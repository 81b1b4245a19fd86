//! The inputs that the runs draw, from which a model of a failure gives a counterexample.

use membound_ir::protocol::tag;
use membound_term::{Array, Cond, Model, Term, Terms};

use crate::concurrency::Course;
use crate::outcome::Draw;

#[derive(Default)]
pub struct Inputs {
    /// Each with the runs and the executions that draw it, in an order that agrees with every run's own.
    pub(super) drawn: Vec<(Cond, Course, Variable)>,
}

pub enum Variable {
    Scalar {
        tag: u32,
        bits: Term,
    },
    /// An unsigned number that a report should show as small as can be.
    Count(Term),
    Bytes {
        array: Array,
        len: Term,
    },
    /// What a concrete run was given.
    Known(Draw),
}

impl Inputs {
    pub fn add(&mut self, runs: Cond, course: Course, variable: Variable) {
        self.drawn.push((runs, course, variable));
    }

    pub fn are_sampled(&self) -> bool {
        matches!(self.drawn.first(), Some((.., Variable::Known(_))))
    }

    /// Each comes after the runs that draw it, here and below.
    pub fn counts(&self) -> Vec<(Cond, Term)> {
        self.select(|variable| match *variable {
            Variable::Count(count) => Some(count),
            _ => None,
        })
    }

    pub fn buffer_lengths(&self) -> Vec<(Cond, Term)> {
        self.select(|variable| match *variable {
            Variable::Bytes { len, .. } => Some(len),
            _ => None,
        })
    }

    /// The unused capacity of each arbitrary vector and string.
    pub fn spare_capacities(&self) -> Vec<(Cond, Term)> {
        self.select(|variable| match *variable {
            Variable::Scalar { tag: tag::SPARE, bits } => Some(bits),
            _ => None,
        })
    }

    fn select(&self, term: impl Fn(&Variable) -> Option<Term>) -> Vec<(Cond, Term)> {
        self.drawn.iter().filter_map(|(runs, _, variable)| Some((*runs, term(variable)?))).collect()
    }

    /// What the model's run draws, in order.
    pub fn drawn_in(&self, terms: &Terms, model: &mut Model, course: &Course) -> Vec<Draw> {
        let (mut draws, is_past) = (Vec::new(), course.past());
        for (runs, drawn_in, variable) in &self.drawn {
            if !is_past(drawn_in) || !model.holds(terms, *runs) {
                continue;
            }
            let mut scalar = |tag, bits| Draw::Scalar {
                tag,
                width: terms.width(bits),
                bits: model.value(terms, bits),
            };
            draws.push(match *variable {
                Variable::Scalar { tag, bits } => scalar(tag, bits),
                Variable::Count(count) => scalar(tag::UNSIGNED, count),
                Variable::Bytes { array, len } => {
                    let len = model.value(terms, len) as u64;
                    let set = model.bytes(array).into_iter().filter(|&(at, _)| at < len);
                    Draw::Bytes { len, set: set.collect() }
                }
                Variable::Known(ref draw) => draw.clone(),
            });
        }
        draws
    }
}
