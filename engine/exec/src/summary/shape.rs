//! A summary: the state after any number of iterations. It says what has changed, and how far that
//! is known.

use membound_ops::BinaryOp;
use membound_term::{Cond, Substitution, Term, Terms};

use super::Subject;
use super::tagging::{Tagging, general_tag};
use crate::context::Context;
use crate::machine::Snapshot;
use crate::machine::read_under;
use crate::memory::Cell;
use crate::memory::{Background, Contents, Source};
use crate::outcome::FindingKind;
use crate::value::{ObjectId, Parts, Tag, Value};

pub(super) const COUNTER_WIDTH: u32 = 64;

/// All that it does not list is as it was after the first iteration.
pub(super) struct Summary {
    /// How many iterations have followed the first. It wraps like any other number.
    pub(super) counter: Term,
    pub(super) scalars: Vec<Scalar>,
    pub(super) buffers: Vec<(ObjectId, Spread)>,
    /// Pointers whose tags change.
    pub(super) retagged: Vec<(Home, Tagging)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    /// By its position among those live at the head.
    Register(usize),
    /// An offset and a size.
    Cell(ObjectId, (u64, u32)),
    /// Where the spare capacity of a C++ vector's block starts.
    BytesInUse(ObjectId),
}

#[derive(Clone, Copy)]
pub(super) struct Scalar {
    pub(super) home: Home,
    pub(super) width: u32,
    /// Its value after the first iteration, whose provenance it keeps.
    pub(super) first: Parts,
    pub(super) motion: Motion,
    /// Its bits, where the motion is `Free`.
    pub(super) variable: Term,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Motion {
    /// Each iteration adds this constant. Counters that move together thus need no guess to say so.
    Steps(Term),
    /// Any defined bits.
    Free,
    /// Anything at all, so using it fails.
    Lost,
}

/// Which bytes of an object that is written at unknown offsets hold anything, though defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spread {
    /// The others are as they were, which keeps a terminator, and bytes yet to be initialized.
    Range {
        start: Term,
        end: Term,
    },
    Anywhere,
    /// None: all are undefined.
    Lost,
}

impl Summary {
    pub(super) fn new(terms: &mut Terms) -> Summary {
        let (scalars, buffers, retagged) = Default::default();
        Summary { counter: terms.variable(COUNTER_WIDTH), scalars, buffers, retagged }
    }

    /// Absent if the scalar is lost.
    pub(super) fn bits(&self, terms: &mut Terms, scalar: &Scalar) -> Option<Term> {
        match scalar.motion {
            Motion::Steps(step) => {
                let count = terms.extract(self.counter, 0, scalar.width);
                let moved = terms.binary(BinaryOp::Mul, count, step);
                Some(terms.add(scalar.first.bits, moved))
            }
            Motion::Free => Some(scalar.variable),
            Motion::Lost => None,
        }
    }

    /// The values of the variables after the first iteration.
    pub(super) fn at_origin(&self, terms: &mut Terms) -> Substitution {
        let firsts = self.scalars.iter().map(|scalar| (scalar.variable, scalar.first.bits));
        Substitution::new(firsts.chain([(self.counter, terms.constant(COUNTER_WIDTH, 0))]))
    }

    pub(super) fn tagging(&self, home: Home) -> Option<&Tagging> {
        self.retagged.iter().find(|it| it.0 == home).map(|it| &it.1)
    }

    pub(super) fn reborrowed(&self) -> impl Iterator<Item = Home> {
        self.retagged.iter().filter(|it| it.1.is_reborrowed()).map(|it| it.0)
    }

    pub(super) fn spread(&self, id: ObjectId) -> Option<Spread> {
        self.buffers.iter().find(|buffer| buffer.0 == id).map(|buffer| buffer.1)
    }
}

pub(super) fn value_at(cx: &mut Context, snapshot: &Snapshot, home: Home) -> Value {
    let guard = snapshot.state().guard();
    match home {
        Home::Register(index) => cx.values().narrow(snapshot.registers()[index], guard),
        Home::Cell(id, cell) => (cx.entry_in(snapshot.state(), id))
            .map_or(Value::Undefined, |entry| read_under(cx, guard, entry.object(), cell)),
        Home::BytesInUse(id) => cx.entry_in(snapshot.state(), id).map_or(Value::Undefined, |it| {
            let bytes = it.object().bytes_in_use(cx.values_ref());
            cx.values().narrow(bytes, guard)
        }),
    }
}

fn set_value_at(cx: &mut Context, snapshot: &mut Snapshot, home: Home, value: Value) {
    match home {
        Home::Register(index) => snapshot.set_register(index, value),
        Home::Cell(id, (offset, size)) => {
            cx.writer_in(snapshot.state_mut(), id).put(Cell { offset, size, value });
        }
        // If it is lost, no byte may be accessed.
        Home::BytesInUse(id) => {
            let value = if value.is_defined() { value } else { Value::int(0) };
            let offset = cx.expand(value, cx.pointer_width()).bits;
            cx.object_in(snapshot.state_mut(), id).set_spare_from(offset);
        }
    }
}

pub(super) fn set_tag_at(cx: &mut Context, snapshot: &mut Snapshot, home: Home, tag: Tag) {
    let value = value_at(cx, snapshot, home);
    let value = cx.values().with_tag(value, tag);
    set_value_at(cx, snapshot, home, value);
    cx.values().tags_mut().share();
}

/// The values of the variables when the iteration is over.
pub(super) fn after_iteration(
    cx: &mut Context,
    summary: &Summary,
    arrival: &Snapshot,
) -> Substitution {
    let one = cx.terms().constant(COUNTER_WIDTH, 1);
    let mut values = vec![(summary.counter, cx.terms().add(summary.counter, one))];
    for scalar in &summary.scalars {
        let value = value_at(cx, arrival, scalar.home);
        values.push((scalar.variable, cx.expand(value, scalar.width).bits));
    }
    Substitution::new(values)
}

pub(super) fn scalar_value(cx: &mut Context, scalar: &Scalar, bits: Option<Term>) -> Value {
    match (bits, scalar.home) {
        (Some(bits), _) => cx.pack(Parts { bits, ..scalar.first.without_flaws() }),
        (None, Home::Cell(..) | Home::BytesInUse(_)) => Value::Undefined,
        (None, Home::Register(_)) => {
            let undefined = cx.expand(Value::Undefined, scalar.width);
            let lost = cx.values().poisoned(undefined, Cond::TRUE, FindingKind::Uninitialized);
            cx.pack(lost)
        }
    }
}

/// The state after any number of iterations. Its arbitrary bytes are new each time, so no guess
/// speaks of them: nothing would carry such a guess from one iteration's bytes to the next's.
pub(super) fn generalise(
    cx: &mut Context,
    subject: &Subject,
    summary: &Summary,
    assumed: Cond,
) -> Snapshot {
    let runs = cx.terms().and(subject.origin.state().guard(), assumed);
    let mut general = subject.origin.clone().limited_to(runs);
    for scalar in &summary.scalars {
        let bits = summary.bits(cx.terms(), scalar);
        let value = scalar_value(cx, scalar, bits);
        set_value_at(cx, &mut general, scalar.home, value);
    }
    for &(home, _) in &summary.retagged {
        let tag = general_tag(cx, subject, summary, home);
        set_tag_at(cx, &mut general, home, tag);
    }
    for &(id, spread) in &summary.buffers {
        let arbitrary = Contents::from(Background::Arbitrary(cx.terms().array()));
        match spread {
            Spread::Range { start, end } => {
                let (len, source) =
                    (cx.terms().sub(end, start), Source { contents: &arbitrary, offset: start });
                cx.writer_in(general.state_mut(), id).overlay(Cond::TRUE, start, &source, len);
            }
            Spread::Anywhere => cx.writer_in(general.state_mut(), id).replace(arbitrary),
            Spread::Lost => cx.writer_in(general.state_mut(), id).replace(Contents::default()),
        }
    }
    general
}
