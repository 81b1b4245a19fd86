//! The parts of writable C variables that must not be written.

use membound_ir::{Ranges, ReadOnlyBy, ReadOnlyPart};
use membound_ops::{BinaryOp, Comparison};
use membound_term::{Cond, Term};
use rustc_hash::FxHashMap;

use super::Monitor;
use crate::context::{Context, Step};
use crate::diagnosis::{Access, Fault, Gap};
use crate::memory::Storage;
use crate::semantics::place;
use crate::value::{ObjectId, Pointee, Region};

#[derive(Default)]
pub struct ReadOnly {
    /// The slots that have such parts, and the statics that were written so far.
    variables: FxHashMap<ObjectId, Variable>,
    has_slots: bool,
}

#[derive(Default)]
struct Variable {
    parts: Vec<ReadOnlyPart>,
    /// A slot that is sealed once a local's initializer is over. That differs between states, so
    /// memory has to hold it.
    latch: Option<ObjectId>,
}

impl ReadOnly {
    pub fn has_slot(&self, id: ObjectId) -> bool {
        self.has_slots && id.region == Region::Stack && self.variables.contains_key(&id)
    }

    pub fn add(&mut self, slot: ObjectId, latch: ObjectId, part: ReadOnlyPart) {
        let variable = self.variables.entry(slot).or_default();
        (variable.latch, self.has_slots) = (Some(latch), true);
        if !variable.parts.contains(&part) {
            variable.parts.push(part);
        }
    }
}

impl Monitor for ReadOnly {
    #[inline(always)]
    fn watches(&self, access: Access, id: ObjectId) -> bool {
        access == Access::Write
            && match id.region {
                Region::Global => self.variables.get(&id).is_none_or(|it| !it.parts.is_empty()),
                _ => self.has_slot(id),
            }
    }

    fn access(&mut self, cx: &mut Context, access: Access, target: Pointee, len: Term) -> Step {
        if !self.watches(access, target.object) {
            return Ok(());
        }
        let Variable { parts, latch } = self.variables.entry(target.object).or_insert_with(|| {
            let data = cx.symbol_of(target.object).and_then(|it| cx.program().data(it).ok());
            Variable { parts: data.map_or(Vec::new(), |it| it.read_only.clone()), latch: None }
        });
        let is_sealed =
            |id| cx.loaded_entry(id).is_some_and(|it| it.object().storage() == Storage::Constant);
        if parts.is_empty() || !latch.is_none_or(is_sealed) {
            return Ok(());
        }
        let place = place(cx, target);
        for &ReadOnlyPart { bytes, by } in &*parts {
            if by != ReadOnlyBy::ConstMember && is_in_constructor(cx) {
                continue;
            }
            let fails = touches(cx, target, len, bytes);
            match by {
                ReadOnlyBy::ExternStaticUnlessCell => {
                    cx.give_up_when(fails, Gap::WriteUnlessCell)?
                }
                _ => cx.check(fails, || Fault::ReadOnlyPart(len, place, by))?,
            }
        }
        Ok(())
    }
}

/// When an access of `len` bytes, which is in bounds, has one in common with the ranges.
fn touches(cx: &mut Context, target: Pointee, len: Term, ranges: Ranges) -> Cond {
    let (guard, past) = (cx.within(target.when), cx.terms().add(target.offset, len));
    let is_below =
        |cx: &mut Context, low, high| cx.terms().compare_under(Comparison::ULt, low, high, guard);
    let [start, end] = [ranges.start, ranges.end()].map(|it| cx.word(it));
    let conds = [target.when, is_below(cx, target.offset, end), is_below(cx, start, past)];
    let is_among = conds.into_iter().fold(Cond::TRUE, |all, cond| cx.terms().and(all, cond));
    if ranges.count == 1 || is_among == Cond::FALSE {
        return is_among;
    }
    // Between the first range and the last, only an access within one gap is clear of them.
    let shift = ranges.stride - (ranges.start + ranges.len) % ranges.stride;
    let [shift, stride, gap] =
        [shift, ranges.stride, ranges.stride - ranges.len].map(|it| cx.word(it));
    let shifted = cx.terms().add(target.offset, shift);
    let into_gap = cx.terms().binary(BinaryOp::URem, shifted, stride);
    let reach = cx.terms().add(into_gap, len);
    let leaves_gap = is_below(cx, gap, reach);
    cx.terms().and(is_among, leaves_gap)
}

fn is_in_constructor(cx: &Context) -> bool {
    let constructors = cx.program().with(|program| program.constructors());
    cx.thread().frames().first().is_some_and(|it| constructors.contains(&it.code().symbol()))
}
