//! Nondeterministic inputs: fresh variables in a search, given values in a concrete run.

use membound_ir::protocol::tag;
use membound_ir::{Align, Origin, SymbolId};
use membound_ops::{Comparison, word_mask};
use membound_term::{Array, Cond, Term};

use super::Sampler;
use super::arguments::size;
use crate::access::Gate;
use crate::context::{Context, Halt, Step};
use crate::ledger::Variable;
use crate::memory::Cell;
use crate::memory::{Background, Contents, FILLER, Object, Storage, Writer};
use crate::outcome::Part;
use crate::outcome::{Draw, Input};
use crate::semantics::{text, unspecified};
use crate::thread::{Site, Trace};
use crate::value::Value;

/// Narrowing spells out this many values anyway.
const FEW_VALUES: u128 = 20;

const MOST_SMALL_BITS: u32 = 16;

pub enum Source {
    /// Every value at once.
    Symbolic,
    Sampled(Sampler),
    /// Those of a counterexample. Zeros follow, as the run may go on after its fault.
    Recorded(Vec<Draw>),
}

pub struct Inputs {
    source: Source,
    /// The latest wide input, and the place that drew it.
    latest: Option<(Site, Term)>,
    /// The same for a sample, until an assumption has followed it.
    latest_sample: std::cell::Cell<Option<(Site, u128)>>,
    /// The outermost calls of `any` and its kin in a replay.
    calls: Vec<InputCall>,
    /// The calls in progress within the last of those, innermost last.
    nested: Vec<(String, Vec<Part>)>,
    is_in_call: bool,
}

struct InputCall {
    source: SymbolId,
    trace: Trace,
    moment: u64,
    parts: Vec<Part>,
}

impl Inputs {
    pub(super) fn new(source: Source) -> Inputs {
        Inputs {
            source,
            latest: None,
            latest_sample: None.into(),
            calls: Vec::new(),
            nested: Vec::new(),
            is_in_call: false,
        }
    }

    /// Those whose calls had begun by that moment of a replay.
    pub fn reported(&self, cx: &Context, until: u64) -> Vec<Input> {
        let input = |call: &InputCall| Input {
            source: cx.name(call.source).to_owned(),
            stack: cx.program().source_stack(&call.trace),
            parts: call.parts.clone(),
        };
        self.calls.iter().take_while(|call| call.moment <= until).map(input).collect()
    }

    /// A call of `source` begins. It has `frames` frames on the stack already.
    pub(super) fn begin(&mut self, cx: &mut Context, source: SymbolId, frames: usize) {
        if cx.program().symbol(source).origin != Origin::Model {
            cx.note_side_effect();
        }
        if !cx.is_replay() {
            return;
        }
        if std::mem::replace(&mut self.is_in_call, true) {
            self.nested.push((cx.name(source).to_owned(), Vec::new()));
        } else {
            let (trace, moment) = (cx.thread().trace_from(frames), cx.moment());
            self.calls.push(InputCall { source, trace, moment, parts: Vec::new() });
        }
    }

    pub(super) fn end(&mut self) {
        match self.nested.pop() {
            Some((source, parts)) => self.add(Part::Call { source, parts }),
            None => self.is_in_call = false,
        }
    }

    fn add(&mut self, part: Part) {
        match self.nested.last_mut() {
            Some((_, parts)) => parts.push(part),
            None => self.calls.last_mut().expect("an input has begun").parts.push(part),
        }
    }

    pub(super) fn note_shape(&mut self, cx: &mut Context, start: Value, len: Value) {
        if self.is_in_call {
            self.add(Part::Shape(text(cx, start, len)));
        }
    }

    /// Lists a value of a replay among its inputs.
    pub(super) fn report(&mut self, cx: &mut Context, draw: Draw) {
        // They are there for a native run, which evaluates no clause.
        if matches!(draw, Draw::Scalar { tag: tag::ANSWER, .. }) && cx.is_in_clause() {
            return;
        }
        if !self.is_in_call {
            self.begin(cx, cx.code().symbol(), 0);
            self.end();
        }
        self.add(Part::Draw(draw));
    }

    /// Notes what a concrete run was given.
    fn note(&mut self, cx: &mut Context, draw: Draw) {
        if cx.is_replay() {
            self.report(cx, draw);
        } else {
            add_variable(cx, Variable::Known(draw));
        }
    }

    /// Any value of `width` bits, or any up to `most`.
    pub(super) fn scalar(
        &mut self,
        cx: &mut Context,
        tag: u32,
        width: u32,
        most: Option<Term>,
    ) -> Step<Term> {
        self.scalar_as(cx, tag, width, most, |bits| Variable::Scalar { tag, bits })
    }

    /// Any number up to `most`, of which a counterexample has a small one if it can.
    pub(super) fn count(&mut self, cx: &mut Context, most: u64) -> Step<Term> {
        let (width, most) = (cx.pointer_width(), cx.word(most));
        self.scalar_as(cx, tag::UNSIGNED, width, Some(most), Variable::Count)
    }

    /// Any value, reported as an input that `source` made.
    pub(super) fn scalar_for(
        &mut self,
        cx: &mut Context,
        source: SymbolId,
        tag: u32,
        width: u32,
    ) -> Step<Term> {
        self.begin(cx, source, 0);
        let drawn = self.scalar(cx, tag, width, None);
        self.end();
        drawn
    }

    fn scalar_as(
        &mut self,
        cx: &mut Context,
        tag: u32,
        width: u32,
        most: Option<Term>,
        variable: impl FnOnce(Term) -> Variable,
    ) -> Step<Term> {
        let guard = cx.guard();
        let high = most.map(|most| cx.terms().range(most, guard).1);
        let known = match &mut self.source {
            Source::Symbolic => None,
            Source::Sampled(_) if tag == tag::SPARE => Some(0),
            Source::Sampled(sampler) => {
                let (place, most) =
                    (cx.thread().site(0), high.unwrap_or(membound_ops::mask(width)));
                let value =
                    sampler.scalar_likely_within(cx.refinements().likely_bound(place), most);
                self.latest_sample.set(Some((place, value)));
                Some(value)
            }
            Source::Recorded(draws) => Some(match draws.get(cx.state().next_draw()) {
                Some(&Draw::Scalar { width: drawn, bits, .. }) if drawn == width => bits,
                _ => 0,
            }),
        };
        let bits = match (known, high) {
            (Some(bits), _) => cx.terms().constant(width, bits),
            (None, Some(high)) => unspecified(cx, width, 0, high as u64),
            (None, None) if tag == tag::PROCESSOR => separate_bits(cx, width),
            (None, None) => self.fresh(cx, width),
        };
        match known {
            Some(bits) => self.note(cx, Draw::Scalar { tag, width, bits }),
            None => add_variable(cx, variable(bits)),
        }
        if let Some(most) = most {
            let fits = cx.terms().compare(Comparison::ULe, bits, most);
            cx.assume(fits)?;
        }
        Ok(bits)
    }

    /// A place whose wide input was assumed small in an earlier pass, such as a `usize` of at most
    /// 40, draws a choice between a small variable and one for all larger values. That is the same
    /// set of values, but after the `assume` only the small one is left, so all that is computed
    /// from it has few bits.
    fn fresh(&mut self, cx: &mut Context, width: u32) -> Term {
        if !(MOST_SMALL_BITS + 1..=64).contains(&width) {
            return cx.terms().variable(width);
        }
        let place = cx.thread().drawing_place();
        let (small_bits, terms) = (cx.refinements().input_bits(place), cx.terms());
        let bits = match small_bits {
            None => terms.variable(width),
            Some(size) => {
                let (is_large, small) = (terms.variable(1), terms.variable(size));
                let large = terms.bounded_variable(width, 1 << size, word_mask(width), 0);
                let (is_large, small) = (terms.non_zero(is_large), terms.zero_extend(small, width));
                terms.ite(is_large, large, small)
            }
        };
        self.latest = Some((place, bits));
        bits
    }

    /// Drops the runs in which `cond` is false. Starts another pass if that leaves a wide input small.
    pub(super) fn assume(&self, cx: &mut Context, cond: Cond) -> Step {
        if let Some((place, value)) = self.latest_sample.take() {
            cx.refinements().note_sample(place, value, cond != Cond::FALSE);
        }
        let cond = cx.exactly(cond);
        cx.assume(cond)?;
        let (Some((place, bits)), guard) = (self.latest, cx.guard()) else { return Ok(()) };
        if cx.refinements().input_bits(place).is_some() {
            // A later guard may be too large to show that the input is small.
            let [either, small] = [bits, cx.terms().narrow(bits, guard)].map(|it| cx.plain(it));
            let holders = cx.thread_mut().registers().iter_mut().filter(|it| **it == either);
            holders.for_each(|it| *it = small);
        }
        let (low, high) = cx.terms().range(bits, guard);
        let size = u128::BITS - high.leading_zeros();
        let is_known = cx.refinements().input_bits(place).is_some_and(|known| known >= size);
        if is_known
            || size > MOST_SMALL_BITS
            || high - low < FEW_VALUES && !cx.keeps_to_circuit()
            || cx.ration().standing().has_finding
        {
            return Ok(());
        }
        cx.refinements().set_input_bits(place, size);
        Err(Halt::Restart.into())
    }

    /// The bytes that are not zero, unless the run is symbolic. That draws an array instead.
    fn block(&mut self, cx: &mut Context, len: Term) -> Result<Vec<(u64, u8)>, Array> {
        match &mut self.source {
            Source::Symbolic => {
                let array = cx.terms().array();
                add_variable(cx, Variable::Bytes { array, len });
                Err(array)
            }
            Source::Sampled(sampler) => Ok(sampler.bytes(cx.as_word(len).unwrap_or(0))),
            Source::Recorded(draws) => match draws.get(cx.state().next_draw()) {
                // A simpler run may ask for a shorter block than the one recorded.
                Some(Draw::Bytes { set, .. }) => {
                    let len = cx.as_word(len).unwrap_or(u64::MAX);
                    Ok(set.iter().copied().filter(|&(offset, _)| offset < len).collect())
                }
                _ => Ok(Vec::new()),
            },
        }
    }

    /// `len` bytes that are not zero, and a terminator.
    pub(super) fn string(&mut self, cx: &mut Context, len: Term) -> Contents {
        let set = match self.block(cx, len) {
            Ok(set) => set,
            Err(array) => return Background::String(array, len).into(),
        };
        let mut bytes = vec![FILLER; cx.as_word(len).unwrap_or(0) as usize];
        for (offset, byte) in set.into_iter().filter(|&(_, byte)| byte != 0) {
            bytes.get_mut(offset as usize).into_iter().for_each(|place| *place = byte);
        }
        self.note(
            cx,
            Draw::Bytes {
                len: bytes.len() as u64,
                set: (0..).zip(bytes.iter().copied()).collect(),
            },
        );
        Background::Bytes(bytes.into()).into()
    }

    /// Overwrites `len` bytes with arbitrary ones.
    pub(super) fn bytes(&mut self, gate: &mut Gate, to: Value, len: Value) -> Step {
        let cx = gate.cx();
        let count = size(cx, len)?;
        let contents = match self.block(cx, count) {
            Err(array) => Background::Arbitrary(array).into(),
            Ok(set) => {
                let mut block = Object::new(len, Storage::Stack, Contents::filled(Value::int(0)));
                let mut writer = Writer::new(cx.values(), Cond::TRUE, &mut block);
                for &(offset, byte) in &set {
                    writer.put(Cell { offset, size: 1, value: Value::int(byte.into()) });
                }
                self.note(cx, Draw::Bytes { len: len.as_int().unwrap_or(0), set });
                block.contents().clone()
            }
        };
        gate.overwrite(to, Align(0), len, &contents)
    }
}

/// For a set of flags, whose tests are no intervals of the whole word.
fn separate_bits(cx: &mut Context, width: u32) -> Term {
    let terms = cx.terms();
    (1..width).fold(terms.variable(1), |low, _| {
        let bit = terms.variable(1);
        terms.concat(bit, low)
    })
}

fn add_variable(cx: &mut Context, variable: Variable) {
    let (runs, course) = (cx.guard(), cx.course().clone());
    cx.state().next_draw();
    cx.ledger().inputs().add(runs, course, variable);
}
