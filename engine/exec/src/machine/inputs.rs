//! Nondeterministic inputs: fresh variables in a search, recorded values in a replay.

use membound_ir::{Align, Origin, SymbolId};
use membound_ops::Comparison;
use membound_term::{Array, Cond, Model, Term, Terms};

use super::intrinsics::Tag;
use super::stack::Trace;
use super::{Machine, Mode, Step};
use crate::fault::Use;
use crate::memory::{Background, Cell, Contents, FILLER, Writer};
use crate::value::Value;
use crate::{Draw, Input, Part};

pub struct Inputs {
    /// How many calls of `any` and its kin are in progress.
    depth: u32,
    /// Each with the runs that draw it, in an order that agrees with every run's own.
    variables: Vec<(Cond, Variable)>,
    /// Counts that a report should show as small as can be, with the runs that draw them.
    counts: Vec<(Cond, Term)>,
    recorded: Vec<Draw>,
    /// The outermost calls of a replay.
    calls: Vec<(SymbolId, Trace, Vec<Part>)>,
    /// The calls in progress within the last of those, innermost last.
    nested: Vec<(String, Vec<Part>)>,
}

enum Variable {
    Scalar { tag: u32, bits: Term },
    Bytes { array: Array, len: Term },
}

impl Inputs {
    pub fn new(mode: Mode) -> Inputs {
        let recorded = match mode {
            Mode::Search => Vec::new(),
            Mode::Replay(draws) => draws,
        };
        Inputs {
            depth: 0,
            variables: Vec::new(),
            counts: Vec::new(),
            recorded,
            calls: Vec::new(),
            nested: Vec::new(),
        }
    }

    pub fn is_drawing(&self) -> bool {
        self.depth > 0
    }

    pub fn end_input(&mut self) {
        self.depth -= 1;
        if let Some((source, parts)) = self.nested.pop() {
            self.add(Part::Call { source, parts });
        }
    }

    fn add(&mut self, part: Part) {
        match self.nested.last_mut() {
            Some((_, parts)) => parts.push(part),
            None => self.calls.last_mut().expect("an input has begun").2.push(part),
        }
    }

    /// How many variables there are.
    pub fn drawn(&self) -> usize {
        self.variables.len()
    }

    pub fn forget_after(&mut self, drawn: usize) {
        self.variables.truncate(drawn);
    }

    pub fn count(&self) -> usize {
        self.calls.len()
    }

    pub fn counts(&self) -> Vec<(Cond, Term)> {
        self.counts.clone()
    }

    /// The length of each arbitrary buffer, after the runs that draw it.
    pub fn buffer_lengths(&self) -> Vec<(Cond, Term)> {
        let lengths = self.variables.iter().filter_map(|(runs, variable)| match variable {
            Variable::Bytes { len, .. } => Some((*runs, *len)),
            Variable::Scalar { .. } => None,
        });
        lengths.collect()
    }

    /// The unused capacity of each arbitrary vector and string.
    pub fn spare_capacities(&self) -> Vec<Term> {
        let spare = self.variables.iter().filter_map(|(_, variable)| match *variable {
            Variable::Scalar { tag, bits } if tag == Tag::Spare as u32 => Some(bits),
            _ => None,
        });
        spare.collect()
    }

    /// What the model's run draws, in order.
    pub fn drawn_in(&self, terms: &Terms, model: &mut Model) -> Vec<Draw> {
        let mut draws = Vec::new();
        for (runs, variable) in &self.variables {
            if !model.holds(terms, *runs) {
                continue;
            }
            draws.push(match *variable {
                Variable::Scalar { tag, bits } => {
                    Draw::Scalar { tag, width: terms.width(bits), bits: model.value(terms, bits) }
                }
                Variable::Bytes { array, len } => {
                    let len = model.value(terms, len) as u64;
                    Draw::Bytes {
                        len,
                        set: model.bytes(array).into_iter().filter(|&(at, _)| at < len).collect(),
                    }
                }
            });
        }
        draws
    }
}

impl Machine<'_> {
    pub(super) fn begin_input(&mut self, source: SymbolId) {
        self.side_effects += u64::from(self.program.symbol(source).origin != Origin::Model);
        if self.inputs.depth == 0 && self.is_replay() {
            let trace = self.trace();
            self.inputs.calls.push((source, trace, Vec::new()));
        } else if self.is_replay() {
            let name = self.name(source).to_owned();
            self.inputs.nested.push((name, Vec::new()));
        }
        self.inputs.depth += 1;
    }

    pub(super) fn note_shape(&mut self, text: Value, len: Value) {
        if self.is_replay() && self.inputs.is_drawing() {
            let text = self.text(text, len);
            self.inputs.add(Part::Shape(text));
        }
    }

    pub(super) fn reported_inputs(&self, count: usize) -> Vec<Input> {
        (self.inputs.calls[..count].iter())
            .map(|(source, trace, parts)| Input {
                source: self.name(*source).to_owned(),
                stack: self.source_stack(trace),
                parts: parts.clone(),
            })
            .collect()
    }

    /// The next recorded draw, if it has not run out, as it may after the fault.
    fn next_recorded(&mut self) -> Option<Draw> {
        self.state.draws_used += 1;
        self.inputs.recorded.get(self.state.draws_used - 1).cloned()
    }

    pub(super) fn report(&mut self, draw: Draw) {
        // They are there for a native run, which evaluates no clause.
        let is_answer = matches!(draw, Draw::Scalar { tag, .. } if tag == Tag::Answer as u32);
        if is_answer && self.contracts.is_in_clause() {
            return;
        }
        if !self.inputs.is_drawing() {
            self.begin_input(self.frame().code.symbol);
            self.inputs.end_input();
        }
        self.inputs.add(Part::Draw(draw));
    }

    /// Any value of `width` bits, or any up to `most`.
    pub(super) fn draw_scalar(
        &mut self,
        tag: Value,
        width: u32,
        most: Option<Term>,
    ) -> Step<Value> {
        let tag = tag.as_int().unwrap_or(0) as u32;
        let bits = if self.is_replay() {
            let bits = match self.next_recorded() {
                Some(Draw::Scalar { width: drawn, bits, .. }) if drawn == width => bits,
                _ => 0,
            };
            self.report(Draw::Scalar { tag, width, bits });
            self.terms().constant(width, bits)
        } else {
            let (guard, terms) = (self.guard(), self.terms());
            let bits = match most.map(|most| terms.range(most, guard).1 as u64) {
                Some(high) => {
                    let small = terms.bounded_variable(
                        (u64::BITS - high.leading_zeros()).max(1),
                        0,
                        high,
                        0,
                    );
                    terms.zero_extend(small, width)
                }
                None => self.fresh_input(width),
            };
            self.inputs.variables.push((guard, Variable::Scalar { tag, bits }));
            bits
        };
        if let Some(most) = most {
            let fits = self.terms().compare(Comparison::ULe, bits, most);
            self.restrict(fits)?;
        }
        Ok(self.values.plain(bits))
    }

    /// Any number up to `most`, of which a counterexample has a small one if it can.
    pub(super) fn draw_small(&mut self, most: u64) -> Step<Term> {
        let (width, most) = (self.pointer_width(), self.values.word(most));
        let drawn = self.draw_scalar(Value::int(Tag::Unsigned as u64), width, Some(most))?;
        let count = self.values.expand(drawn, width).bits;
        self.inputs.counts.push((self.state.guard, count));
        Ok(count)
    }

    /// `len` bytes that are not zero, and a terminator.
    pub(super) fn draw_string(&mut self, len: Term) -> Contents {
        if !self.is_replay() {
            let array = self.terms().array();
            self.inputs.variables.push((self.state.guard, Variable::Bytes { array, len }));
            return Background::String(array, len).into();
        }
        let mut bytes = vec![FILLER; self.values.as_word(len).unwrap_or(0) as usize];
        if let Some(Draw::Bytes { set, .. }) = self.next_recorded() {
            for (offset, byte) in set.into_iter().filter(|&(_, byte)| byte != 0) {
                bytes.get_mut(offset as usize).into_iter().for_each(|place| *place = byte);
            }
        }
        let set = (0..).zip(bytes.iter().copied()).collect();
        self.report(Draw::Bytes { len: bytes.len() as u64, set });
        Background::Bytes(bytes.into()).into()
    }

    pub(super) fn draw_bytes(&mut self, to: Value, len: Value) -> Step {
        let count = self.defined_integer(len, self.pointer_width(), Use::Length)?;
        let contents = if self.is_replay() {
            let set = match self.next_recorded() {
                Some(Draw::Bytes { set, .. }) => set,
                _ => Vec::new(),
            };
            let mut contents = Contents::filled(Value::int(0));
            let mut writer = Writer {
                values: &mut self.values,
                guard: Cond::TRUE,
                contents: &mut contents,
                size: len,
            };
            for &(offset, byte) in &set {
                writer.put(Cell { offset, size: 1, value: Value::int(byte.into()) });
            }
            self.report(Draw::Bytes { len: len.as_int().unwrap_or(0), set });
            contents
        } else {
            let array = self.terms().array();
            self.inputs.variables.push((self.state.guard, Variable::Bytes { array, len: count }));
            Background::Arbitrary(array).into()
        };
        self.overwrite(to, Align(0), len, &contents)
    }
}
