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
    /// The bytes are the same, but a pointer may no longer allow what it did.
    SameButForPointers,
    Same,
}

/// Each slot that has ended, with the one in its place.
struct Renaming(Vec<(ObjectId, ObjectId)>);

impl Renaming {
    fn twin(&self, id: ObjectId) -> ObjectId {
        self.0.iter().find(|it| it.0 == id).map_or(id, |it| it.1)
    }

    /// Bytes that were undefined were not depended on, so any others will do.
    fn likeness(&self, cx: &mut Context, old: Value, new: Value) -> Likeness {
        if old == new || old == Value::Undefined {
            return Likeness::Same;
        }
        let (old, new) = match (cx.narrow(old), cx.narrow(new)) {
            (old, new) if old == new => return Likeness::Same,
            (Value::Known { object, tag, bits }, new) => {
                (Value::Known { object: self.twin(object), tag, bits }, new)
            }
            pair => pair,
        };
        match () {
            _ if old == new => Likeness::Same,
            _ if cx.values().with_tag(old, Tag::ROOT) == cx.values().with_tag(new, Tag::ROOT) => {
                Likeness::SameButForPointers
            }
            _ => Likeness::Different,
        }
    }

    /// Whether a pointer to a slot that has ended may be left anywhere.
    fn may_dangle(&self, cx: &Context) -> bool {
        let mut dangles = |value: Value| match value {
            Value::Known { object, .. } => self.twin(object) != object,
            Value::Pointer { .. } | Value::Flawed(_) | Value::Deferred(_) => {
                cx.values_ref().tag_of(value).is_some()
            }
            Value::Undefined | Value::Plain(_) => false,
        };
        let memory = cx.memory();
        let entries = memory.heap_blocks().chain(memory.slots()).chain(memory.written_statics());
        !self.0.is_empty()
            && (cx.thread().all_registers().iter().copied().any(&mut dangles)
                || entries.map(|entry| entry.object().contents()).any(|contents| {
                    contents.values().any(&mut dangles) || contents.any_layered_value(&mut dangles)
                }))
    }
}

pub(super) fn compare(cx: &mut Context, then: &World) -> Likeness {
    cx.spend(COMPARISON);
    let (old, new) = (then.state.memory().slots(), cx.memory().slots());
    let pairs = old.iter().zip(new).map(|(old, new)| (old.id(), new.id()));
    let renaming = Renaming(pairs.filter(|(old, new)| old != new).collect());
    let has_ended = renaming.0.iter().all(|&(old, _)| cx.memory().get(old).is_none());
    if old.len() != new.len() || !has_ended {
        return Likeness::Different;
    }
    let mut likeness = compare_frames(cx, &renaming, &then.thread);
    for id in then.state.memory().differing_objects(cx.memory()) {
        if likeness == Likeness::Different {
            break;
        }
        let entries = (cx.entry_in(&then.state, id), cx.loaded_entry(renaming.twin(id)).cloned());
        likeness = likeness.min(match entries {
            (Some(old), Some(new)) => compare_objects(cx, &renaming, &old, &new),
            // It is compared with the slot that it stands for, or is the models' own and empty.
            (None, Some(new))
                if id.region == Region::Stack
                    || new.object().storage() == Storage::Heap(Allocator::System) =>
            {
                Likeness::Same
            }
            _ => Likeness::Different,
        });
    }
    if likeness == Likeness::Same && (has_left_marks(cx, then) || renaming.may_dangle(cx)) {
        Likeness::SameButForPointers
    } else {
        likeness
    }
}

/// Even a read can take rights from a pointer.
fn has_left_marks(cx: &Context, then: &World) -> bool {
    let latest = |entry: &Entry| entry.history().all().order;
    then.state.memory().differing_histories(cx.memory()).into_iter().any(|id| {
        let entries = cx.entry_in(&then.state, id).zip(cx.loaded_entry(id));
        entries.is_some_and(|(old, new)| latest(&old) != latest(new))
    })
}

fn compare_frames(cx: &mut Context, renaming: &Renaming, then: &Thread) -> Likeness {
    let place = |(frame, pc): (&Frame, u32)| (frame.code().symbol(), pc);
    if !then.positions().map(place).eq(cx.thread().positions().map(place)) {
        return Likeness::Different;
    }
    let mut likeness = Likeness::Same;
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
        // Slots that are live are compared as objects, and dead ones are all alike.
        for reg in live.into_iter().filter(|&reg| !code.holds_slot(reg)) {
            let (old, new) = (*then.register(base, reg), *cx.thread().register(base, reg));
            likeness = likeness.min(renaming.likeness(cx, old, new));
        }
        if likeness == Likeness::Different {
            break;
        }
    }
    likeness
}

fn compare_objects(cx: &mut Context, renaming: &Renaming, old: &Entry, new: &Entry) -> Likeness {
    let (guard, [before, after]) = (cx.guard(), [old, new].map(Entry::object));
    let liveness_differs = cx.terms().xor(old.live(), new.live());
    let cells = before.contents().differing_cells(after.contents());
    let Some(cells) = cells.filter(|_| !cx.may(liveness_differs) && before.size() == after.size())
    else {
        return Likeness::Different;
    };
    let [old, new] = [before, after].map(|object| object.bytes_in_use(cx.values_ref()));
    let mut likeness = renaming.likeness(cx, old, new);
    for cell in cells {
        let [old, new] = [before, after].map(|object| read_under(cx, guard, object, cell));
        likeness = likeness.min(renaming.likeness(cx, old, new));
        if likeness == Likeness::Different {
            break;
        }
    }
    likeness
}
