//! Whether the current thread and memory are as they were at an earlier point. The slots that have been
//! made since stand for those that have ended, and pointers may have been borrowed anew.

use membound_ir::Reg;
use membound_ir::protocol::Allocator;
use membound_solver::Work;

use super::world::World;
use crate::context::Context;
use crate::machine::read_under;
use crate::memory::{Entry, Storage};
use crate::thread::{Frame, Thread};
use crate::value::{ObjectId, Region, Tag, Value};

const COMPARISON: Work = Work::nanos(1500);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Different,
    /// Something was written, and that has left a mark.
    SameButForBorrows,
    Same,
}

/// Each slot that has ended, with the one in its place.
struct Renaming(Vec<(ObjectId, ObjectId)>);

impl Renaming {
    /// Bytes that were undefined were not depended on, so any others will do.
    fn covers(&self, cx: &mut Context, old: Value, new: Value) -> bool {
        old == new || old == Value::Undefined || {
            let [old, new] = [old, new].map(|value| {
                let value = cx.narrow(value);
                cx.values().with_tag(value, Tag::ROOT)
            });
            match old {
                Value::Known { object, tag, bits } => {
                    let object = self.0.iter().find(|it| it.0 == object).map_or(object, |it| it.1);
                    new == Value::Known { object, tag, bits }
                }
                _ => old == new,
            }
        }
    }
}

pub(super) fn compare(cx: &mut Context, then: &World) -> Likeness {
    cx.spend(COMPARISON);
    let (old, new) = (then.state.memory().slots(), cx.memory().slots());
    let pairs = old.iter().zip(new).map(|(old, new)| (old.id(), new.id()));
    let renaming = Renaming(pairs.filter(|(old, new)| old != new).collect());
    let has_ended = renaming.0.iter().all(|&(old, _)| cx.memory().get(old).is_none());
    if old.len() != new.len() || !has_ended || !has_same_frames(cx, &renaming, &then.thread) {
        return Likeness::Different;
    }
    let mut likeness = Likeness::Same;
    for id in then.state.memory().differing_objects(cx.memory()) {
        let twin = renaming.0.iter().find(|it| it.0 == id).map_or(id, |it| it.1);
        likeness =
            likeness.min(match (cx.entry_in(&then.state, id), cx.loaded_entry(twin).cloned()) {
                (Some(old), Some(new)) if !has_same_bytes(cx, &renaming, &old, &new) => {
                    Likeness::Different
                }
                (Some(old), Some(new))
                    if id == twin
                        && old.history().writes().order != new.history().writes().order =>
                {
                    Likeness::SameButForBorrows
                }
                (Some(_), Some(_)) => Likeness::Same,
                // It is compared with the slot that it stands for, or is the models' own and empty.
                (None, Some(new))
                    if id.region == Region::Stack
                        || new.object().storage() == Storage::Heap(Allocator::System) =>
                {
                    Likeness::Same
                }
                _ => Likeness::Different,
            });
        if likeness == Likeness::Different {
            break;
        }
    }
    likeness
}

fn has_same_frames(cx: &mut Context, renaming: &Renaming, then: &Thread) -> bool {
    let place = |(frame, pc): (&Frame, u32)| (frame.code().symbol(), pc);
    if !then.positions().map(place).eq(cx.thread().positions().map(place)) {
        return false;
    }
    for (depth, (frame, pc)) in then.positions().enumerate() {
        let (code, base) = (frame.code(), frame.base());
        let differs =
            |cx: &Context, reg: Reg| then.register(base, reg) != cx.thread().register(base, reg);
        if !(0..code.function().registers.len() as u32).any(|reg| differs(cx, Reg(reg))) {
            continue;
        }
        let mut live = code.function().live_across(pc as usize);
        if depth == 0 {
            code.function().code[pc as usize].reads(|reg| live.push(reg));
        }
        for reg in live {
            let (old, new) = (*then.register(base, reg), *cx.thread().register(base, reg));
            // Slots that are live are compared as objects, and dead ones are all alike.
            if !renaming.covers(cx, old, new) && !code.holds_slot(reg) {
                return false;
            }
        }
    }
    true
}

fn has_same_bytes(cx: &mut Context, renaming: &Renaming, old: &Entry, new: &Entry) -> bool {
    let (guard, [before, after]) = (cx.guard(), [old, new].map(Entry::object));
    let liveness_differs = cx.terms().xor(old.live(), new.live());
    let Some(cells) = before.contents().differing_cells(after.contents()) else { return false };
    !cx.may(liveness_differs)
        && before.size() == after.size()
        && cells.into_iter().all(|cell| {
            let [old, new] = [before, after].map(|object| read_under(cx, guard, object, cell));
            renaming.covers(cx, old, new)
        })
}
