//! A string has a terminator, even if the function that is given it stops earlier (C17 7.1.1p1).
//!
//! A scan by the model would fork at each symbolic byte, and need induction for a string of any
//! length. So the zero is looked for here, first where programs tend to put it.

use membound_ops::Comparison;
use membound_solver::Work;
use membound_term::{Cond, Term};
use rustc_hash::FxHashMap;

use super::questions::LONGEST_SCAN;
use crate::context::{Context, Step};
use crate::diagnosis::{Fault, Rule, Use};
use crate::semantics::resolve;
use crate::value::{ObjectId, Pointee, Value};

/// A larger array is searched only as far as its bytes are concrete, and no further than this.
const LONGEST_CONCRETE_SCAN: u64 = 1 << 22;

/// Of the latest writes at unknown offsets, whose last bytes are likely places.
const WRITES_TRIED: usize = 4;

const PER_BYTE: Work = Work::nanos(10);

/// The bytes from a pointer to the end of its array.
#[derive(Clone, Copy)]
struct Rest {
    start: Pointee,
    end: Term,
    guard: Cond,
}

#[derive(Default)]
pub struct Terminators {
    /// Where a long search last found one, as a parser asks about the same text again and again.
    found: FxHashMap<ObjectId, u64>,
}

impl Terminators {
    /// Gives false if the model has to scan the string after all.
    pub fn check(&mut self, cx: &mut Context, text: Value) -> Step<Value> {
        let mut is_settled = true;
        for start in resolve(cx, text, Use::Address)? {
            // Any other has failed at the first byte.
            if let Some(rest) = Rest::at(cx, start) {
                is_settled &= rest.check(cx, &mut self.found)?;
            }
        }
        Ok(Value::int(is_settled.into()))
    }
}

impl Rest {
    fn at(cx: &mut Context, start: Pointee) -> Option<Rest> {
        let ((_, mut end), guard) = (cx.extent(start.object)?, cx.within(start.when));
        if let Some(window) = start.window {
            let (len, terms) = (cx.word(window.len), cx.terms());
            let past = terms.add(window.start, len);
            let applies = terms.compare_under(Comparison::ULe, window.start, start.offset, guard);
            let is_nearer = terms.compare_under(Comparison::ULt, past, end, guard);
            let ends_earlier = terms.and(applies, is_nearer);
            end = terms.ite(ends_earlier, past, end);
        }
        let [offset, end] = [start.offset, end].map(|it| cx.terms().narrow(it, guard));
        Some(Rest { start: Pointee { offset, ..start }, end, guard })
    }

    fn check(self, cx: &mut Context, found: &mut FxHashMap<ObjectId, u64>) -> Step<bool> {
        let contents = cx.reader(self.start.object, self.guard).1;
        if contents.string_length().is_some() {
            return Ok(true);
        }
        let writes = contents.layered_writes().into_iter().take(WRITES_TRIED);
        let past_writes: Vec<Term> =
            writes.map(|(start, len)| cx.terms().add(start, len)).collect();
        let past_found = found.get(&self.start.object).map(|offset| cx.word(offset + 1));
        let one = cx.word(1);
        let mut lacks_zero = self.start.when;
        for past in past_found.into_iter().chain([self.end]).chain(past_writes) {
            let last = cx.terms().sub(past, one);
            let last = cx.terms().narrow(last, self.guard);
            let (mut reader, contents) = cx.reader(self.start.object, self.guard);
            let byte = reader.read(contents, last, 1);
            let ends = self.ends_at(cx, last, byte);
            lacks_zero = cx.terms().and(lacks_zero, !ends);
            if !cx.may(lacks_zero) {
                return Ok(true);
            }
        }
        let first = cx.terms().range(self.start.offset, self.guard).0 as u64;
        let past = cx.terms().range(self.end, self.guard).1 as u64;
        let is_short = past.saturating_sub(first) <= LONGEST_SCAN;
        for offset in (first..past).take(LONGEST_CONCRETE_SCAN as usize) {
            cx.spend(PER_BYTE);
            let (mut reader, contents) = cx.reader(self.start.object, self.guard);
            let byte = reader.read_known(contents, offset, 1);
            match byte.as_int() {
                Some(1..) => continue,
                None if !is_short => break,
                _ => {}
            }
            let position = cx.word(offset);
            let ends = self.ends_at(cx, position, byte);
            lacks_zero = cx.terms().and(lacks_zero, !ends);
            if !cx.may(lacks_zero) {
                found.extend((!is_short).then_some((self.start.object, offset)));
                return Ok(true);
            }
        }
        if is_short {
            return cx.check(lacks_zero, || Fault::Breaks(Rule::Unterminated)).map(|()| true);
        }
        let runs = cx.within(lacks_zero);
        Ok(!cx.is_possible_now(runs)?)
    }

    /// When the byte at this offset is among the rest, and is an initialized zero.
    fn ends_at(self, cx: &mut Context, offset: Term, byte: Value) -> Cond {
        let byte = cx.values().narrow(byte, self.guard);
        let byte = cx.expand(byte, 8);
        let (is_flawed, terms) = (cx.values().is_flawed(&[byte]), cx.terms());
        let conds = [
            terms.compare_under(Comparison::ULe, self.start.offset, offset, self.guard),
            terms.compare_under(Comparison::ULt, offset, self.end, self.guard),
            !terms.non_zero(byte.bits),
        ];
        conds.into_iter().fold(!is_flawed, |all, cond| terms.and(all, cond))
    }
}
