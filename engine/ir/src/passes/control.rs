//! Simplifies the control-flow graph.

use crate::draft::reverse_postorder;
use crate::{BlockId, Draft, Inst, Language};

/// Puts the blocks in reverse postorder, and drops those that nothing reaches.
pub(super) fn sort(draft: &mut Draft) {
    let successors =
        |block: usize| draft.blocks[block].successors().into_iter().map(BlockId::index).collect();
    let order = reverse_postorder(draft.blocks.len(), successors);
    draft.reorder(&order.into_iter().map(|block| BlockId(block as u32)).collect::<Vec<_>>());
}

/// Records where each loop is written, before the jumps that tell are threaded away.
///
/// rustc and clang give the jump into a loop the loop statement's position. The head's own code
/// may belong to the first statement, and a back edge to a `continue`. But where a call comes right
/// before a Rust loop, the only jump is the call's own, and the head's code is the nearest there is.
pub(super) fn note_loop_locations(draft: &mut Draft) {
    let mut entries = vec![None; draft.blocks.len()];
    let mut back_edges = vec![None; draft.blocks.len()];
    let mut must_progress = vec![false; draft.blocks.len()];
    for (index, block) in draft.blocks.iter().enumerate() {
        for (inst, location) in &block.code {
            inst.targets(|target| {
                if target.index() <= index {
                    back_edges[target.index()] = Some(*location);
                    must_progress[target.index()] |= block.must_progress;
                } else if matches!(inst, Inst::Jump { .. }) {
                    let mut code = block.code.iter();
                    let ends_call = draft.language == Language::Rust
                        && code.any(|(inst, at)| matches!(inst, Inst::Call(_)) && at == location);
                    let head = &draft.blocks[target.index()].code;
                    entries[target.index()] = Some(if ends_call { head[0].1 } else { *location });
                }
            });
        }
    }
    for (index, block) in draft.blocks.iter_mut().enumerate() {
        block.must_progress = must_progress[index];
        block.loop_location = back_edges[index].map(|back| entries[index].unwrap_or(back));
    }
}

/// Leaves the blocks in reverse postorder.
pub(super) fn simplify(draft: &mut Draft) {
    if draft.blocks.len() == 1 {
        return;
    }
    fold_constant_branches(draft);
    thread_jumps(draft);
    sort(draft);
    if fuse(draft) {
        sort(draft);
    }
}

fn fold_constant_branches(draft: &mut Draft) {
    for (last, _) in draft.blocks.iter_mut().filter_map(|block| block.code.last_mut()) {
        let target = match &*last {
            Inst::Branch { cond, then, otherwise } => {
                draft.constants.as_int(*cond).map(|cond| if cond == 1 { *then } else { *otherwise })
            }
            Inst::Switch { value, cases, default, .. } => {
                let case = |value| cases.iter().find(|case| case.0 == value);
                draft.constants.as_int(*value).map(|value| case(value).map_or(*default, |c| c.1))
            }
            _ => None,
        };
        if let Some(target) = target {
            *last = Inst::Jump { target };
        }
    }
}

/// A branch whose sides meet at once stays, as its condition must still be defined.
fn thread_jumps(draft: &mut Draft) {
    let mut destinations: Vec<_> = (0..draft.blocks.len() as u32).map(BlockId).collect();
    for (index, block) in draft.blocks.iter().enumerate().skip(1).rev() {
        if let ([(Inst::Jump { target }, _)], None) = (&block.code[..], block.loop_location) {
            destinations[index] = destinations[target.index()];
        }
    }
    for index in 0..draft.blocks.len() {
        draft.blocks[index].retarget(|target| destinations[target.index()]);
        // Invokes that never return share one such block; a copy tells each block its fate.
        if let Some(&(Inst::Jump { target }, _)) = draft.blocks[index].code.last()
            && let [(Inst::Unreachable, location)] = draft.blocks[target.index()].code[..]
        {
            draft.blocks[index].code.pop();
            draft.blocks[index].code.push((Inst::Unreachable, location));
        }
    }
}

/// Appends to each block the one it jumps to, if nothing else leads there.
fn fuse(draft: &mut Draft) -> bool {
    let mut predecessors = vec![0u32; draft.blocks.len()];
    for (inst, _) in draft.blocks.iter().flat_map(|block| &block.code) {
        inst.targets(|target| predecessors[target.index()] += 1);
    }
    let mut changed = false;
    for index in 0..draft.blocks.len() {
        while let Some(&(Inst::Jump { target }, _)) = draft.blocks[index].code.last()
            && predecessors[target.index()] == 1
        {
            let tail = std::mem::take(&mut draft.blocks[target.index()].code);
            draft.blocks[index].code.pop();
            draft.blocks[index].code.extend(tail);
            changed = true;
        }
    }
    changed
}
