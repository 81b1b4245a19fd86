//! Bourdoncle's weak topological order: the strongly connected components in topological order,
//! each cycle as its head followed by the same order of the rest.
//!
//! An irreducible loop needs no special care: its other entries are forward edges into its middle.

use crate::draft::DraftBlock;
use crate::{BlockId, Draft, Inst, Loop, LoopId};

/// Orders the blocks, and gives each loop a last block, its latch, through which all its back
/// edges go. Returns the loops and their latches, which so far hold a plain jump.
pub(super) fn arrange(draft: &mut Draft) -> (Vec<Loop>, Vec<BlockId>) {
    enum Task {
        Place(Vec<BlockId>),
        Close { id: usize, latch: BlockId },
    }
    let as_tasks = |components: Vec<Vec<BlockId>>| components.into_iter().map(Task::Place);
    let all: Vec<_> = (0..draft.blocks.len() as u32).map(BlockId).collect();
    let mut search = Search::default();
    let mut tasks: Vec<_> = as_tasks(search.components(draft, &all)).collect();
    let (mut order, mut loops, mut latches) = (Vec::new(), Vec::<Loop>::new(), Vec::new());
    while let Some(task) = tasks.pop() {
        let next_id = BlockId(order.len() as u32);
        match task {
            Task::Close { id, latch } => {
                loops[id].nested_end = LoopId(loops.len() as u32);
                latches[id] = next_id;
                order.push(latch);
            }
            Task::Place(blocks) if !is_cycle(draft, &blocks) => order.push(blocks[0]),
            Task::Place(mut body) => {
                let head = take_head(draft, &mut body);
                let head_block = &draft.blocks[head.index()];
                let location = head_block.loop_location.unwrap_or(head_block.code[0].1);
                let must_progress = head_block.must_progress;
                let latch = draft.new_block();
                draft.push(latch, Inst::Jump { target: head }, location);
                for block in body.iter().chain([&head]) {
                    draft.blocks[block.index()].retarget(|to| if to == head { latch } else { to });
                }
                tasks.push(Task::Close { id: loops.len(), latch });
                tasks.extend(as_tasks(search.components(draft, &body)));
                loops.push(Loop {
                    head: next_id,
                    nested_end: LoopId(0),
                    must_progress,
                    location,
                    names: Vec::new(),
                });
                latches.push(next_id);
                order.push(head);
            }
        }
    }
    draft.reorder(&order);
    (loops, latches)
}

fn is_cycle(draft: &Draft, component: &[BlockId]) -> bool {
    component.len() > 1 || draft.blocks[component[0].index()].successors().contains(&component[0])
}

/// Removes the block that comes first from `body`. Unwinding must go forwards, so a landing pad
/// stays in the body, and only its code becomes the head.
fn take_head(draft: &mut Draft, body: &mut Vec<BlockId>) -> BlockId {
    body.sort_unstable();
    let rest = BlockId(draft.blocks.len() as u32);
    let first = &mut draft.blocks[body[0].index()];
    if !first.is_pad() {
        return body.remove(0);
    }
    let code = first.code.split_off(1);
    first.code.push((Inst::Jump { target: rest }, first.code[0].1));
    draft.blocks.push(DraftBlock::new(code));
    rest
}

/// Tarjan's algorithm, without recursion.
#[derive(Default)]
struct Search {
    marks: Vec<Mark>,
}

#[derive(Clone, Copy)]
enum Mark {
    /// Outside the subgraph, or already in a component.
    Closed,
    Unseen,
    /// On the stack, at this depth.
    Open(usize),
}

impl Search {
    /// The components of the subgraph of `blocks`, in reverse topological order.
    fn components(&mut self, draft: &Draft, blocks: &[BlockId]) -> Vec<Vec<BlockId>> {
        self.marks.resize(draft.blocks.len(), Mark::Closed);
        for block in blocks {
            self.marks[block.index()] = Mark::Unseen;
        }
        struct Visit {
            depth: usize,
            lowest: usize,
            pending: Vec<BlockId>,
        }
        let (mut components, mut stack) = (Vec::new(), Vec::new());
        let mut path = vec![Visit { depth: 0, lowest: 0, pending: blocks.to_vec() }];
        path[0].pending.reverse();
        while let Some(visit) = path.last_mut() {
            if let Some(next) = visit.pending.pop() {
                match self.marks[next.index()] {
                    Mark::Closed => {}
                    Mark::Open(depth) => visit.lowest = visit.lowest.min(depth),
                    Mark::Unseen => {
                        let depth = stack.len();
                        stack.push(next);
                        self.marks[next.index()] = Mark::Open(depth);
                        let pending = draft.blocks[next.index()].successors();
                        path.push(Visit { depth, lowest: depth, pending });
                    }
                }
                continue;
            }
            let (depth, lowest) = (visit.depth, visit.lowest);
            path.pop();
            // The first visit stands for no block: it only starts the search from each of them.
            let Some(parent) = path.last_mut() else { break };
            parent.lowest = parent.lowest.min(lowest);
            if lowest == depth {
                let component = stack.split_off(depth);
                component.iter().for_each(|block| self.marks[block.index()] = Mark::Closed);
                components.push(component);
            }
        }
        components
    }
}
