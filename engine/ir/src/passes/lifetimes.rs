//! Squares LLVM's view of a local, one address for the whole call, with a new slot for each
//! lifetime.

use super::slots::Slots;
use crate::{Constant, Draft, Flags, Inst};

/// LLVM allows taking a local's address before its lifetime starts, when its register is not set.
///
/// A constant offset is computed again after each start. If the address goes anywhere else, the
/// slot has to keep one identity, and the markers only forget its contents.
pub(super) fn repair_early_uses(draft: &mut Draft) {
    let slots = Slots::find(draft);
    if slots.slots.is_empty() {
        return;
    }
    let mut early_offsets = vec![Vec::new(); slots.slots.len()];
    let mut keeps_identity = vec![false; slots.slots.len()];
    slots.walk(draft, |inst, stages| {
        let mut escapes = |operand| {
            if let Some(place) = slots.place(operand) {
                keeps_identity[place.slot] |= stages[place.slot].is_early();
            }
        };
        match *inst {
            Inst::Offset { dst, base, .. } => match slots.place(dst) {
                Some(place) if stages[place.slot].is_early() => {
                    early_offsets[place.slot].push((dst, place.offset));
                }
                Some(_) => {}
                None => escapes(base),
            },
            // An early access is a fault, which the executor is to find.
            Inst::Load { .. } | Inst::Copy { .. } | Inst::Fill { .. } => {}
            Inst::Store { src, .. } => escapes(src),
            _ => inst.operands(|&operand, _| escapes(operand)),
        }
    });
    if !keeps_identity.contains(&true) && early_offsets.iter().all(Vec::is_empty) {
        return;
    }

    let width = draft.target.pointer_width;
    let undefined = draft.constants.intern(Constant::Undefined);
    let count = draft.constants.int(width, 1);
    for block in &mut draft.blocks {
        for (inst, location) in std::mem::take(&mut block.code) {
            let mut push = |inst| block.code.push((inst, location));
            let (Inst::Move { dst: reg, .. }
            | Inst::BeginSlot { dst: reg, .. }
            | Inst::EndSlot { slot: reg }
            | Inst::Offset { dst: reg, .. }) = inst
            else {
                push(inst);
                continue;
            };
            let Some(place) = slots.place(reg) else {
                push(inst);
                continue;
            };
            let (slot, early) = (&slots.slots[place.slot], &early_offsets[place.slot]);
            match (inst, keeps_identity[place.slot]) {
                (Inst::Move { dst, .. }, true) => {
                    push(Inst::Slot {
                        is_dynamic: false,
                        align: slot.align,
                        dst,
                        size: slot.size,
                        count,
                    });
                }
                (Inst::BeginSlot { .. } | Inst::EndSlot { .. }, true) => {
                    push(Inst::ClearSlot { slot: reg.into() });
                }
                (begin @ Inst::BeginSlot { .. }, false) => {
                    push(begin);
                    for &(dst, offset) in early {
                        let (base, index) = (reg.into(), draft.constants.int(width, offset.into()));
                        push(Inst::Offset { flags: Flags::NONE, dst, base, index, scale: 1 });
                    }
                }
                (Inst::Offset { dst, .. }, false) if early.iter().any(|early| early.0 == dst) => {
                    push(Inst::Move { dst, src: undefined });
                }
                (inst, _) => push(inst),
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Edit {
    Keep,
    Drop,
    ResetFirst,
}

/// Uses what is known of the remaining slots: drops the checks they are sure to pass, and keeps
/// the pointer to an ended slot from staying live until the next start, through every merge.
pub(super) fn tidy(draft: &mut Draft) {
    let slots = Slots::find(draft);
    if slots.slots.is_empty() {
        return;
    }
    let mut edits = Vec::new();
    slots.walk(draft, |inst, stages| {
        let is_over = |reg| slots.place(reg).is_some_and(|place| !stages[place.slot].may_be_live());
        edits.push(match inst {
            Inst::BeginSlot { dst, .. } if is_over(*dst) => Edit::ResetFirst,
            Inst::EndSlot { slot } if is_over(*slot) => Edit::Drop,
            Inst::Require { src, promises, .. } => match slots.place(*src) {
                Some(place)
                    if stages[place.slot].surely_live()
                        && slots.slots[place.slot].starts == 1
                        && slots.fits(place, promises.dereferenceable, promises.align)
                        && promises.ranges.is_empty() =>
                {
                    Edit::Drop
                }
                _ => Edit::Keep,
            },
            _ => Edit::Keep,
        });
    });

    let undefined = draft.constants.intern(Constant::Undefined);
    let mut edits = edits.into_iter();
    for block in &mut draft.blocks {
        for ((inst, location), edit) in std::mem::take(&mut block.code).into_iter().zip(&mut edits)
        {
            match (edit, &inst) {
                (Edit::Drop, _) => continue,
                (Edit::ResetFirst, &Inst::BeginSlot { dst, .. }) => {
                    block.code.push((Inst::Move { dst, src: undefined }, location));
                }
                _ => {}
            }
            block.code.push((inst, location));
        }
    }
}
