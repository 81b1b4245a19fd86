//! The form of the state after any number of rounds: what has changed, and how far that is known.

use std::rc::Rc;

use membound_ops::BinaryOp;
use membound_term::{Cond, Substitution, Term, Terms};

use super::Subject;
use crate::FindingKind;
use crate::machine::Machine;
use crate::machine::snapshot::Snapshot;
use crate::memory::{Background, Cell, Contents, Source, Writer};
use crate::value::{ObjectId, Parts, Value};

pub const ROUND_WIDTH: u32 = 64;

/// All that it does not list is as it was after the first round.
pub struct Form {
    /// How many rounds have followed the first. It wraps like any other number.
    pub round: Term,
    pub scalars: Vec<Scalar>,
    pub buffers: Vec<(ObjectId, Spread)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// By its position among those live at the head.
    Register(usize),
    /// An offset and a size.
    Cell(ObjectId, (u64, u32)),
}

#[derive(Clone, Copy)]
pub struct Scalar {
    pub home: Home,
    pub width: u32,
    /// Its value after the first round, whose provenance it keeps.
    pub first: Parts,
    pub motion: Motion,
    /// Its bits, where the motion is `Free`.
    pub variable: Term,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    /// Each round adds this constant. Counters that move together thus need no guess to say so.
    Steps(Term),
    /// Any defined bits.
    Free,
    /// Anything at all, so using it fails.
    Lost,
}

/// Which bytes of an object that is written at unknown offsets hold anything, though defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    /// The others are as they were, which keeps a terminator, and bytes yet to be initialized.
    Range {
        start: Term,
        end: Term,
    },
    Anywhere,
    /// None: all are undefined.
    Lost,
}

impl Form {
    pub fn new(terms: &mut Terms) -> Form {
        Form { round: terms.variable(ROUND_WIDTH), scalars: Vec::new(), buffers: Vec::new() }
    }

    /// Absent if the scalar is lost.
    pub fn bits(&self, terms: &mut Terms, scalar: &Scalar) -> Option<Term> {
        match scalar.motion {
            Motion::Steps(step) => {
                let round = terms.extract(self.round, 0, scalar.width);
                let moved = terms.binary(BinaryOp::Mul, round, step);
                Some(terms.add(scalar.first.bits, moved))
            }
            Motion::Free => Some(scalar.variable),
            Motion::Lost => None,
        }
    }

    /// The values of the variables after the first round.
    pub fn at_origin(&self, terms: &mut Terms) -> Substitution {
        let firsts = self.scalars.iter().map(|scalar| (scalar.variable, scalar.first.bits));
        Substitution::new(firsts.chain([(self.round, terms.constant(ROUND_WIDTH, 0))]))
    }

    pub fn spread(&self, id: ObjectId) -> Option<Spread> {
        self.buffers.iter().find(|buffer| buffer.0 == id).map(|buffer| buffer.1)
    }
}

impl Machine<'_> {
    pub(super) fn value_at(&mut self, snapshot: &Snapshot, home: Home) -> Value {
        let guard = snapshot.state.guard;
        match home {
            Home::Register(index) => self.values.narrow(snapshot.registers[index], guard),
            Home::Cell(id, cell) => (self.entry_in(&snapshot.state, id))
                .map_or(Value::Undefined, |entry| self.read_under(guard, &entry.object, cell)),
        }
    }

    /// The values of the variables when the round is over.
    pub(super) fn after_round(&mut self, form: &Form, arrival: &Snapshot) -> Substitution {
        let one = self.terms().constant(ROUND_WIDTH, 1);
        let mut values = vec![(form.round, self.terms().add(form.round, one))];
        for scalar in &form.scalars {
            let value = self.value_at(arrival, scalar.home);
            values.push((scalar.variable, self.values.expand(value, scalar.width).bits));
        }
        Substitution::new(values)
    }

    pub(super) fn scalar_value(&mut self, scalar: &Scalar, bits: Option<Term>) -> Value {
        match (bits, scalar.home) {
            (Some(bits), _) => self.values.pack(Parts { bits, ..scalar.first.without_flaws() }),
            (None, Home::Cell(..)) => Value::Undefined,
            (None, Home::Register(_)) => {
                let undefined = self.values.expand(Value::Undefined, scalar.width);
                let lost = self.values.poisoned(undefined, Cond::TRUE, FindingKind::Uninitialized);
                self.values.pack(lost)
            }
        }
    }

    /// The state after any number of rounds. Its arbitrary bytes are new each time, so no guess
    /// speaks of them: nothing would carry such a guess from one round's bytes to the next's.
    pub(super) fn generalise(&mut self, subject: &Subject, form: &Form, assumed: Cond) -> Snapshot {
        let mut general = subject.origin.clone();
        general.state.guard = self.terms().and(general.state.guard, assumed);
        for scalar in &form.scalars {
            let bits = form.bits(self.terms(), scalar);
            let value = self.scalar_value(scalar, bits);
            match scalar.home {
                Home::Register(index) => general.registers[index] = value,
                Home::Cell(id, (offset, size)) => {
                    self.writer_in(&mut general, id).put(Cell { offset, size, value });
                }
            }
        }
        for &(id, spread) in &form.buffers {
            let arbitrary = Contents::from(Background::Arbitrary(self.terms().array()));
            let mut writer = self.writer_in(&mut general, id);
            match spread {
                Spread::Range { start, end } => {
                    let len = writer.values.terms.sub(end, start);
                    let source = Source { contents: &arbitrary, offset: start };
                    writer.overlay(Cond::TRUE, start, &source, len);
                }
                Spread::Anywhere => *writer.contents = arbitrary,
                Spread::Lost => *writer.contents = Contents::default(),
            }
        }
        general
    }

    fn writer_in<'s>(&'s mut self, snapshot: &'s mut Snapshot, id: ObjectId) -> Writer<'s> {
        if snapshot.state.memory.get(id).is_none() {
            let initial = self.globals.initial(id).expect("a form has only objects that were live");
            snapshot.state.memory.insert(initial.clone());
        }
        let (guard, entry) = (snapshot.state.guard, snapshot.state.memory.get_mut(id));
        let object = Rc::make_mut(&mut entry.expect("it was just found").object);
        Writer {
            values: &mut self.values,
            guard,
            contents: &mut object.contents,
            size: object.size,
        }
    }
}
