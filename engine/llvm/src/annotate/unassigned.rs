//! Reading a variable that was never assigned is undefined if its address is never taken, whatever
//! becomes of the value (C17 6.3.2.1p2).
//!
//! That is not the same as reading undefined bits: a variable may well be assigned the padding of a
//! struct, as in a swap of bytes. So a variable that may be read too early gets a flag beside it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Annotator, Body, calls, is, is_lifetime_marker, is_marker, marker, users_past_casts};
use crate::ffi::{Declaration, Opcode, TypeKind, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Event {
    /// The variable has no value after this.
    Reset,
    Write,
    Read,
}

/// What happens to a scalar variable, in the order of the code. None if its address is taken.
fn events_of(slot: Value, body: &Body) -> Option<Vec<(Value, Event)>> {
    let ty = slot.allocated_type();
    let is_scalar =
        matches!(ty.kind(), TypeKind::Integer | TypeKind::Pointer | TypeKind::IeeeFloat);
    if !is_scalar || slot.operand(0).as_u64() != Some(1) {
        return None;
    }
    let (mut events, mut begins_later) = (Vec::new(), false);
    for user in users_past_casts(slot) {
        let begins = calls(user, "llvm.lifetime.start") || is_marker(user, marker::BEGIN);
        begins_later |= begins;
        let event = match user.opcode() {
            _ if begins || is_marker(user, marker::FORGET) => Event::Reset,
            _ if is_lifetime_marker(user) => continue,
            // `(void)x` is only meant to quiet a warning.
            Opcode::Load if user.users().next().is_none() => continue,
            Opcode::Load if user.ty() == ty => Event::Read,
            Opcode::Store if user.operand(1) == slot && user.operand(0) != slot => Event::Write,
            _ => return None,
        };
        events.push((user, event));
    }
    events.extend((!begins_later).then_some((slot, Event::Reset)));
    events.retain(|&(inst, _)| body.position(inst).is_some());
    events.sort_by_key(|&(inst, _)| body.position(inst));
    Some(events)
}

/// The reads that some path reaches from a reset without a write.
fn early_reads(events: &[(Value, Event)], body: &Body) -> Vec<Value> {
    let mut by_block: FxHashMap<usize, Vec<(Value, Event)>> = FxHashMap::default();
    for &(inst, event) in events {
        let block = body.position(inst).expect("events are in the body").block;
        by_block.entry(block).or_default().push((inst, event));
    }
    // Each block with an event is entered as assigned, and any block once as unassigned.
    let mut pending: Vec<(usize, bool)> = by_block.keys().map(|&block| (block, false)).collect();
    let (mut entered, mut early) = (FxHashSet::default(), FxHashSet::default());
    while let Some((block, mut is_unassigned)) = pending.pop() {
        for &(inst, event) in by_block.get(&block).into_iter().flatten() {
            match event {
                Event::Read => early.extend(is_unassigned.then_some(inst)),
                _ => is_unassigned = event == Event::Reset,
            }
        }
        let next = body.blocks[block].successors.iter().filter(|_| is_unassigned);
        pending.extend(next.filter(|&&next| entered.insert(next)).map(|&next| (next, true)));
    }
    events.iter().map(|&(inst, _)| inst).filter(|inst| early.contains(inst)).collect()
}

impl Annotator<'_> {
    pub(super) fn check_assignments(&self, body: &Body, locals: &[Declaration]) {
        let declared: FxHashSet<Value> = locals.iter().map(|local| local.slot).collect();
        let is_variable = |&slot: &Value| {
            is(slot, Opcode::Alloca)
                && (declared.contains(&slot)
                    || users_past_casts(slot).into_iter().any(is_lifetime_marker))
        };
        let slots = body.blocks.iter().take(1).flat_map(|entry| &entry.code).copied();
        for slot in slots.filter(is_variable) {
            let Some(events) = events_of(slot, body) else { continue };
            let reads = early_reads(&events, body);
            if !reads.is_empty() {
                self.add_flag(slot, &events, &reads);
            }
        }
    }

    fn add_flag(&self, slot: Value, events: &[(Value, Event)], reads: &[Value]) {
        let editor = &self.editor;
        let [no, yes] = [0, 1].map(|bit| editor.int(8, bit));
        let flag = editor.slot(slot, no.ty());
        for &(inst, event) in events {
            let next = inst.next().expect("a block ends with a terminator");
            match event {
                Event::Reset => {
                    editor.store(next, no, flag);
                    let garbage = editor.call(next, "membound.garbage", &[], slot.allocated_type());
                    editor.store(next, garbage, slot);
                }
                Event::Write => editor.store(next, yes, flag),
                Event::Read => {}
            }
        }
        for &read in reads {
            editor.mark(read, "membound.check.assigned", &[editor.load(read, flag)]);
        }
    }
}
