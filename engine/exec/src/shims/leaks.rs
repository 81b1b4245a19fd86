//! The leak check: every live heap block must be reachable from a static, or at `exit` from the
//! stack.

use std::rc::Rc;

use membound_ir::protocol::Allocator;
use membound_ir::{Function, Inst, Origin, Reg};
use membound_term::{Cond, Term};
use rustc_hash::FxHashMap;

use crate::context::{Context, Halt, Step};
use crate::diagnosis::{Fault, Gap, Place};
use crate::memory::{Entry, Object, Reader, Storage};
use crate::outcome::FindingKind;
use crate::thread::{Code, Thread};
use crate::value::{ObjectId, Region, Value};

/// A block written at unknown offsets is searched for pointers a word at a time, up to this size.
const LARGEST_SEARCHED: u64 = 1 << 16;

type Edges = Vec<(Cond, ObjectId)>;

fn must_be_freed(block: &Entry) -> bool {
    matches!(block.object().storage(), Storage::Heap(allocator) if allocator != Allocator::System)
}

/// What the calls in progress still hold is no leak. A register forgets its variable after the
/// last use, so if anything seems lost, those functions are run again with their locals kept.
pub fn check_leaks(cx: &mut Context) -> Step {
    let mut pending = Vec::new();
    let positions =
        cx.threads_at_end().flat_map(|thread| thread.positions().map(move |it| (thread, it)));
    for (thread, (frame, pc)) in positions {
        let function = frame.code().function();
        // A slot's own register stays live for its cleanup, and is no pointer of the program's.
        let live = function.live_across(pc as usize).into_iter();
        let live = live.filter(|&reg| !is_slot(function, reg));
        let wide = live.filter(|reg| function.registers[reg.index()] == cx.pointer_width());
        pending.extend(wide.map(|reg| *thread.register(frame.base(), reg)));
    }
    let lost = lost_blocks(cx, &pending)?;
    let callers = cx.threads_at_end().flat_map(Thread::callers);
    let callers = callers.filter(|code| code.origin() != Origin::Model && !lost.is_empty());
    let mut is_refined = false;
    for caller in callers.map(Code::symbol).collect::<Vec<_>>() {
        is_refined |= cx.refinements().keep_locals(caller);
    }
    if is_refined { Err(Halt::Restart.into()) } else { report_leaks(cx, lost) }
}

fn is_slot(function: &Function, reg: Reg) -> bool {
    let makes = |inst: &Inst| matches!(*inst, Inst::Slot { dst, .. } | Inst::BeginSlot { dst, .. } if dst == reg);
    function.code.iter().any(makes)
}

fn report_leaks(cx: &mut Context, lost: Edges) -> Step {
    for (when, object) in lost {
        let size = cx.extent(object).map(|(_, size)| size);
        let place = Place { object, offset: cx.word(0), size };
        cx.check(when, || Fault::Leak(place))?;
    }
    Ok(())
}

/// The blocks that neither a static, a stack slot nor one of the values leads to, and when.
fn lost_blocks(cx: &mut Context, values: &[Value]) -> Step<Edges> {
    if cx.allows_everywhere(FindingKind::Leak) {
        return Ok(Edges::new());
    }
    let blocks = cx.memory().heap_blocks().filter(|block| must_be_freed(block));
    let mut blocks: Vec<Entry> = blocks.cloned().collect();
    blocks.retain(|block| !block.object().may_leak() && cx.may(block.live()));
    if blocks.is_empty() {
        return Ok(Edges::new());
    }
    let memory = cx.memory();
    let given = memory.heap_blocks().filter(|block| !must_be_freed(block));
    let holders = memory.written_statics().iter().chain(memory.slots_of_all_threads()).chain(given);
    let holders = holders.map(Entry::id).collect();
    let (reached, mut lost) = (reachable_blocks(cx, holders, values)?, Edges::new());
    for block in blocks {
        let reached = reached.get(&block.id()).copied().unwrap_or(Cond::FALSE);
        let when = cx.terms().and(block.live(), !reached);
        lost.extend(cx.may(when).then_some((when, block.id())));
    }
    Ok(lost)
}

/// When each block is reachable. After `n` rounds every path of `n` blocks has been followed.
pub(super) fn reachable_blocks(
    cx: &mut Context,
    holders: Vec<ObjectId>,
    values: &[Value],
) -> Step<FxHashMap<ObjectId, Cond>> {
    let mut edges: FxHashMap<ObjectId, Edges> = FxHashMap::default();
    let mut roots: Edges = holders.into_iter().map(|id| (!vacated(cx, id), id)).collect();
    let vacated_slots = roots.iter().filter(|root| root.0 != Cond::TRUE).count();
    for &value in values {
        let mut held = Edges::new();
        add_pointers(cx, value, &mut held);
        roots.extend(held);
    }
    let mut reached: FxHashMap<ObjectId, Cond> = FxHashMap::default();
    for &(when, id) in &roots {
        let before = reached.get(&id).copied().unwrap_or(Cond::FALSE);
        reached.insert(id, cx.terms().or(before, when));
    }
    let mut changed: Vec<ObjectId> = roots.into_iter().map(|(_, id)| id).collect();
    for _ in 0..=cx.memory().heap_blocks().count() + vacated_slots {
        for holder in std::mem::take(&mut changed) {
            let Some(entry) = cx.memory().get(holder).cloned() else { continue };
            let (live, object) = (entry.live(), entry.object());
            if let std::collections::hash_map::Entry::Vacant(place) = edges.entry(holder) {
                place.insert(pointers_in(cx, object, holder)?);
            }
            let held = cx.terms().and(reached[&holder], live);
            for &(when, target) in &edges[&holder] {
                let before = reached.get(&target).copied().unwrap_or(Cond::FALSE);
                let through = cx.terms().and(held, when);
                let gained = cx.terms().and(through, !before);
                if cx.may(gained) {
                    reached.insert(target, cx.terms().or(before, through));
                    changed.push(target);
                }
            }
        }
        changed.sort_unstable();
        changed.dedup();
    }
    Ok(reached)
}

fn pointers_in(cx: &mut Context, object: &Rc<Object>, id: ObjectId) -> Step<Edges> {
    let mut values: Vec<Value> = object.contents().values().collect();
    let mut may_point = |value: Value| {
        let mut edges = Edges::new();
        add_pointers(cx, value, &mut edges);
        !edges.is_empty()
    };
    if object.contents().any_layered_value(&mut may_point) {
        if id.room() > LARGEST_SEARCHED {
            return Err(cx.give_up(Gap::LeakSearch));
        }
        let size = cx.pointer_width() / 8;
        let guard = cx.guard();
        let mut reader = Reader::new(cx.values(), guard);
        let offsets = (0..object.size().as_int().unwrap_or(id.room())).step_by(size as usize);
        values.extend(offsets.map(|offset| reader.read_known(object.contents(), offset, size)));
    }
    let mut edges = Edges::new();
    values.into_iter().for_each(|value| add_pointers(cx, value, &mut edges));
    Ok(edges)
}

/// An integer computed from an address counts too, as tagged pointers are kept that way.
fn add_pointers(cx: &mut Context, value: Value, edges: &mut Edges) {
    if value.as_int().is_some() || value == Value::Undefined {
        return;
    }
    let (parts, guard) = (cx.expand(value, cx.pointer_width()), cx.guard());
    for pointee in cx.values().pointees(parts, guard) {
        let defined = has_defined_bits(cx, parts.undefined);
        edges.push((cx.terms().and(defined, pointee.when), pointee.object));
        if !pointee.object.is_object() {
            for object in cx.values().objects_in(pointee.offset) {
                let holds = holds_address(cx, pointee.offset, parts.undefined, object);
                edges.push((cx.terms().and(pointee.when, holds), object));
            }
        }
    }
    edges.retain(|&(_, id)| id.region == Region::Heap || vacated(cx, id) != Cond::FALSE);
}

/// When it is a variable that counts only if something points to it.
fn vacated(cx: &Context, id: ObjectId) -> Cond {
    cx.memory().get(id).map_or(Cond::FALSE, |entry| entry.object().vacated())
}

/// Under a mask, the bits may be those of another run that this one was merged with.
fn holds_address(cx: &mut Context, bits: Term, undefined: Option<Term>, object: ObjectId) -> Cond {
    let Some(mask) = undefined else { return cx.values().is_computed_from(bits, object) };
    let width = cx.terms().width(bits);
    let in_byte = |low: u32| {
        let [bits, mask] = [bits, mask].map(|it| cx.terms().extract(it, low, (width - low).min(8)));
        let (holds, defined) =
            (cx.values().is_computed_from(bits, object), has_defined_bits(cx, Some(mask)));
        cx.terms().and(holds, defined)
    };
    let bytes: Vec<Cond> = (0..width).step_by(8).map(in_byte).collect();
    cx.any_of(&bytes)
}

fn has_defined_bits(cx: &mut Context, undefined: Option<Term>) -> Cond {
    let Some(mask) = undefined else { return Cond::TRUE };
    let defined = cx.terms().not(mask);
    cx.terms().non_zero(defined)
}
