//! Pointers of which it is only known that they lead to some live block of a kind, as in a DAG.
//!
//! They point into a *pool*, and loading one tries every such block. Freeing any of those ends the pool.

use membound_ir::Align;
use membound_ir::protocol::Allocator;
use membound_term::Cond;

use super::{Block, Ends, Form, Segment, Word};
use crate::access::Gate;
use crate::context::{State, Step, survive};
use crate::diagnosis::Gap;
use crate::memory::{Entry, Storage};
use crate::outcome::FindingKind;
use crate::value::{ObjectId, Pointee, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pool {
    pub block: Block,
    pub may_be_null: bool,
}

/// Whether the block may be of that kind.
fn may_be(entry: &Entry, block: Block) -> bool {
    entry.id().align == block.align
        && entry.object().storage() == Storage::Heap(block.allocator)
        && entry.object().size().as_int().is_none_or(|size| size == block.size)
}

fn owns(form: &Form, block: Block) -> bool {
    form.words.iter().any(
        |word| matches!(word, Word::Owned { form, .. } if form.block == block || owns(form, block)),
    )
}

impl Gate<'_> {
    pub fn new_pool(&mut self, pool: Pool) -> Step<ObjectId> {
        let id = self.new_object(Value::int(0), Align(0), Storage::Heap(Allocator::System))?;
        self.monitors.folds().pools.insert(id, pool);
        Ok(id)
    }

    /// The block is about to be freed.
    pub(in crate::access) fn end_pools_of(&mut self, freed: ObjectId) {
        let (memory, pools) = (self.cx.memory(), &self.monitors.folds().pools);
        let Some(freed) = memory.get(freed).filter(|_| !pools.is_empty()) else { return };
        let is_ended = |id: &ObjectId| pools.get(id).is_some_and(|pool| may_be(freed, pool.block));
        for id in memory.heap_blocks().map(Entry::id).filter(is_ended).collect::<Vec<_>>() {
            self.cx.memory_mut().remove(id);
        }
    }

    /// Adds the states in which the pointer has been loaded. The current state keeps its runs.
    pub(super) fn take_from_pool(
        &mut self,
        pool: Pool,
        place: Pointee,
        states: &mut Vec<(State, Value)>,
    ) -> Step {
        let Some(start) = self.cx.copy_where(place.when) else { return Ok(()) };
        if start.memory().get(place.object).is_none()
            && !self.cx.allows_anywhere(FindingKind::Uninitialized)
        {
            states.push((start, Value::Undefined));
            return Ok(());
        }
        let (Some(bits), Some(members)) =
            (self.cx.as_word(place.offset), self.members(pool.block, place.object))
        else {
            return Err(self.cx.give_up(Gap::HiddenLink));
        };
        let (rest, to) = (self.cx.take_state(), |object| Value::pointer(object, bits));
        states.extend(pool.may_be_null.then(|| (start.clone(), Value::int(0))));
        for id in members {
            let Some(ends) = self.monitors.folds().ends(id) else {
                states.push((start.clone(), to(id)));
                continue;
            };
            self.cx.resume(start.clone());
            states.extend(self.unfold(to(id))?);
            self.cx.resume(start.clone());
            let later = self.split(ends);
            if let (true, Ok(later)) = (survive(later.map(drop))?, later) {
                states.extend(self.unfold(to(later))?);
            }
        }
        self.cx.resume(rest);
        Ok(())
    }

    /// The blocks of the kind and its segments. None if some may be elsewhere than in a plain list.
    fn members(&mut self, block: Block, pool: ObjectId) -> Option<Vec<ObjectId>> {
        self.cx.memory().get(pool)?;
        let mut members = Vec::new();
        for entry in self.cx.memory().heap_blocks().cloned().collect::<Vec<Entry>>() {
            let form = self.monitors.folds().segments.get(&entry.id()).map(|it| it.1.form.clone());
            match (form, self.row(entry.id())) {
                (Some(form), _) if owns(&form, block) => return None,
                (Some(form), _) if form.block != block => {}
                (Some(form), _) if form.links().count() > 1 || form.back().is_some() => {
                    return None;
                }
                (_, Some(row)) if row.form.block == block || owns(&row.form, block) => return None,
                (None, _) if !may_be(&entry, block) => {}
                (None, _) if self.cx.may(!entry.live()) && self.cx.may(entry.live()) => {
                    return None;
                }
                _ => members.extend(self.cx.may(entry.live()).then_some(entry.id())),
            }
        }
        Some(members)
    }

    /// Cuts a list in two at any node but its first, and gives the later part.
    fn split(&mut self, ends: Ends) -> Step<ObjectId> {
        let whole = self.segment(ends);
        let Some((_, bits)) = whole.form.links().next() else {
            return self.cx.restrict(Cond::FALSE).map(|()| ends.first);
        };
        let one = self.cx.terms().constant(super::COUNT_WIDTH, 1);
        let with_one_more = self.cx.terms().add(whole.count, one);
        let counts = self.share_out(with_one_more, 2)?;
        let later = self.make_segment(Segment { count: counts[1], ..whole.clone() })?.first;
        let hole = Some(Value::pointer(later, bits));
        let earlier = self.make_segment(Segment { count: counts[0], hole, ..whole })?.first;
        self.cx.memory_mut().remove(ends.first);
        self.redirect(ends.first, earlier);
        Ok(later)
    }
}
