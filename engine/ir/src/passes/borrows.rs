//! Drops each `Retag` whose rights nothing can tell from those of its source.

use crate::draft::Constants;
use crate::{Borrow, Draft, Inst, Operand, Reg};

pub(super) fn drop_idle(draft: &mut Draft) {
    drop_unbreakable_promises(draft);
    drop_intermediates(draft);
}

/// A promise of a parameter is only broken by a write during the call.
fn drop_unbreakable_promises(draft: &mut Draft) {
    use Inst::{Call, Copy, Exchange, Fill, Store};
    let mut code = draft.blocks.iter().flat_map(|block| &block.code);
    if code.any(|(it, _)| {
        matches!(it, Call(_) | Store { .. } | Copy { .. } | Fill { .. } | Exchange { .. })
    }) {
        return;
    }
    for (inst, _) in draft.blocks.iter_mut().flat_map(|block| &mut block.code) {
        if let Inst::Retag { borrow: Borrow::Parameter { .. }, dst, src, .. } = *inst {
            *inst = Inst::Move { dst, src };
        }
    }
}

/// A reference that is moved is retagged at each step. Where one step's result goes only into the
/// same retag right after it, the two tags would see the same accesses.
fn drop_intermediates(draft: &mut Draft) {
    let mut reads = vec![0u32; draft.registers.len()];
    for (inst, _) in draft.blocks.iter().flat_map(|block| &block.code) {
        inst.reads(|reg| reads[reg.index()] += 1);
    }
    for block in &mut draft.blocks {
        for index in 1..block.code.len() {
            let (first, second) = (&block.code[index - 1].0, &block.code[index].0);
            if let Some((dst, src)) = intermediate(first, second, &draft.constants)
                && reads[dst.index()] == 1
            {
                block.code[index - 1].0 = Inst::Move { dst, src };
            }
        }
    }
}

fn intermediate(first: &Inst, second: &Inst, constants: &Constants) -> Option<(Reg, Operand)> {
    let Inst::Retag { ref borrow, dst, src, len } = *first else { return None };
    let Inst::Retag { borrow: ref next, src: next_src, len: next_len, .. } = *second else {
        return None;
    };
    let is_plain = matches!(borrow, Borrow::Reference { is_protected: false, .. });
    let is_within = len == next_len || constants.as_int(len) == Some(0);
    (is_plain && borrow == next && next_src == dst.into() && is_within).then_some((dst, src))
}
