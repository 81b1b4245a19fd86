//! Keeps the names of source variables with the registers that come to hold them.

use crate::{Draft, Inst, Loop, Reg};

/// Names a field of a slot that is being promoted, which `slot` pointed to.
pub(super) fn name_field(draft: &mut Draft, slot: Reg, offset: u64, field: Reg) {
    if let Some(name) = draft.names.get(&slot).and_then(|name| name.strip_prefix('&')) {
        let name = if offset == 0 { name.to_owned() } else { format!("{name}+{offset}") };
        draft.names.insert(field, name);
    }
}

/// A variable that is assigned once is about to be replaced by what it copies, or dropped.
pub(super) fn pass_to_sources(draft: &mut Draft) {
    if draft.names.is_empty() {
        return;
    }
    let code = || draft.blocks.iter().flat_map(|block| &block.code).map(|(inst, _)| inst);
    let mut assignments = vec![0u32; draft.registers.len()];
    assignments[..draft.signature.params.len()].fill(1);
    for inst in code() {
        let is_reset = matches!(inst, Inst::Move { src, .. }
            if draft.constants.get(*src) == Some(&crate::Constant::Undefined));
        inst.results(|reg, _| assignments[reg.index()] += u32::from(!is_reset));
    }
    let copies = code().filter_map(|inst| match *inst {
        Inst::Move { dst, src } => Some((dst, src.reg()?)),
        _ => None,
    });
    let mut copies: Vec<_> = copies.collect();
    copies.retain(|(dst, src)| assignments[dst.index()] == 1 && assignments[src.index()] == 1);
    // Backwards, so that a name travels along a chain of temporaries, and the earliest one wins.
    let own = draft.names.clone();
    for (dst, src) in copies.into_iter().rev().filter(|(_, src)| !own.contains_key(src)) {
        if let Some(name) = draft.names.get(&dst).cloned() {
            draft.names.insert(src, name);
        }
    }
}

/// Comes before the registers are renumbered.
pub(super) fn note_at_heads(draft: &Draft, live: &[Vec<Reg>], loops: &mut [Loop]) {
    for each in loops {
        let named = |reg: &Reg| Some((*reg, draft.names.get(reg)?.clone()));
        each.names = live[each.head.index()].iter().filter_map(named).collect();
    }
}
