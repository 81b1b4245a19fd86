//! Removes instructions that have no effect, cannot fault, and whose results nothing reads.

use membound_ops::BinaryOp;

use super::{Scratch, liveness};
use crate::{Draft, Flags, Inst, Location, Reg, Style};

pub(super) fn remove(draft: &mut Draft) {
    let live_in = liveness::of_draft(draft);
    let mut live = Scratch::new(draft.registers.len());
    for block in &mut draft.blocks {
        live.clear();
        let mut kept: Vec<(Inst, Location)> = Vec::with_capacity(block.code.len());
        // The latest instruction kept is a move, and the last to read its source.
        let mut last_move: Option<(Reg, Reg)> = None;
        for (mut inst, location) in block.code.drain(..).rev() {
            let mut needed = !is_removable(&inst, draft.style);
            inst.results(|reg, _| needed |= live.get(reg.index()).is_some());
            if !needed || matches!(inst, Inst::Move { dst, src } if src == dst.into()) {
                continue;
            }
            if let Some((dst, src)) = last_move.take()
                && redirect_result(&mut inst, src, dst)
            {
                kept.pop();
                live.set(src.index(), None);
            }
            inst.results(|reg, _| live.set(reg.index(), None));
            if let Inst::Move { dst, src } = inst {
                let dying = src.reg().filter(|src| live.get(src.index()).is_none());
                last_move = dying.map(|src| (dst, src));
            }
            inst.reads(|reg| live.set(reg.index(), Some(())));
            inst.targets(|target| {
                for reg in &live_in[target.index()] {
                    live.set(reg.index(), Some(()));
                }
            });
            kept.push((inst, location));
        }
        kept.reverse();
        block.code = kept;
    }
}

/// Makes `inst` write `to` instead of `from`, which saves the move that follows it.
fn redirect_result(inst: &mut Inst, from: Reg, to: Reg) -> bool {
    // A slot is known by its register, and a call's other results might include `to`.
    match inst {
        Inst::Slot { .. } | Inst::BeginSlot { .. } => return false,
        Inst::Call(call) if call.results.len() > 1 => return false,
        _ => {}
    }
    let mut redirected = false;
    inst.results_mut(|reg, _| {
        if *reg == from {
            *reg = to;
            redirected = true;
        }
    });
    redirected
}

fn is_removable(inst: &Inst, style: Style) -> bool {
    use BinaryOp::*;
    let flags_only_poison = style == Style::Optimised;
    match inst {
        Inst::Binary { op: UDiv | SDiv | URem | SRem, .. } => false,
        Inst::Binary { op: Shl | LShr | AShr, .. } | Inst::PoisonIf { .. } => flags_only_poison,
        Inst::Binary { flags, .. } | Inst::Cast { flags, .. } | Inst::Offset { flags, .. } => {
            flags_only_poison || *flags == Flags::NONE
        }
        Inst::Move { .. }
        | Inst::Unary { .. }
        | Inst::Compare { .. }
        | Inst::Overflows { .. }
        | Inst::Slice { .. }
        | Inst::Join { .. }
        | Inst::Select { .. }
        | Inst::Freeze { .. }
        | Inst::Float { .. }
        | Inst::Recover { .. } => true,
        _ => false,
    }
}
