//! The parts of writable C variables that must not be written.

use membound_ir::{ReadOnlyBy, ReadOnlyPart};
use membound_ops::Comparison;
use membound_term::Term;
use rustc_hash::FxHashMap;

use super::Monitor;
use crate::context::{Context, Step};
use crate::diagnosis::{Access, Fault};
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
        let (guard, past) = (cx.within(target.when), cx.terms().add(target.offset, len));
        let place = place(cx, target);
        for &ReadOnlyPart { start, end, by } in &*parts {
            if by == ReadOnlyBy::ExternStatic && is_in_constructor(cx) {
                continue;
            }
            let conds = [(target.offset, cx.word(end)), (cx.word(start), past)]
                .map(|(low, high)| cx.terms().compare_under(Comparison::ULt, low, high, guard));
            let fails = conds.into_iter().fold(target.when, |all, cond| cx.terms().and(all, cond));
            cx.check(fails, || Fault::ReadOnlyPart(len, place, by))?;
        }
        Ok(())
    }
}

fn is_in_constructor(cx: &Context) -> bool {
    let constructors = cx.program().with(|program| program.constructors());
    cx.thread().frames().first().is_some_and(|it| constructors.contains(&it.code().symbol()))
}
