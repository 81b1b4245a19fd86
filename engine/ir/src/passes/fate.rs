//! Finds the blocks from which a run can only panic or abort.

use crate::{Callee, Draft, Fate, Inst, Unwind};

/// Needs the final order, in which only `Repeat` goes backwards.
pub(super) fn of_blocks(draft: &Draft) -> Vec<Fate> {
    let mut fates = vec![Fate::Continues; draft.blocks.len()];
    let fails = |inst: &Inst| match inst {
        Inst::Call(call) => {
            matches!(call.callee, Callee::Direct(callee) if draft.failing.contains(&callee))
        }
        _ => false,
    };
    for (index, block) in draft.blocks.iter().enumerate().rev() {
        let mut code = block.code.iter().map(|(inst, _)| inst).rev();
        fates[index] = match code.next() {
            _ if block.code.iter().any(|(inst, _)| fails(inst)) => Fate::Aborts,
            Some(Inst::Unreachable) => match code.find(|inst| matches!(inst, Inst::Call(_))) {
                Some(Inst::Call(call)) if call.unwind != Unwind::Never => Fate::Panics,
                _ => Fate::Aborts,
            },
            Some(last @ (Inst::Jump { .. } | Inst::Branch { .. } | Inst::Switch { .. })) => {
                let mut fate = Fate::Aborts;
                last.targets(|target| fate = fate.max(fates[target.index()]));
                fate
            }
            _ => Fate::Continues,
        };
    }
    fates
}
