//! From a draft to a function that is quick to interpret.
//!
//! No pass may hide a fault: whatever the executor would check stays, unless it is sure to hold.

mod borrows;
mod control;
mod dead;
mod fate;
mod hold;
mod lifetimes;
pub(crate) mod liveness;
mod names;
mod order;
mod promises;
mod promote;
mod propagate;
mod registers;
mod slots;

use crate::{Block, Draft, Function, Inst, Locals, LoopId};

pub(crate) fn run(mut draft: Draft) -> Function {
    control::sort(&mut draft);
    control::note_loop_locations(&mut draft);
    control::simplify(&mut draft);
    lifetimes::repair_early_uses(&mut draft);
    if draft.locals == Locals::InMemory {
        hold::pointers(&mut draft);
    }

    // A slot whose address is kept in another one stops escaping once that is promoted.
    for _ in 0..2 {
        if draft.locals == Locals::Anywhere && promote::run(&mut draft) {
            names::pass_to_sources(&mut draft);
            // Dropping the dead resets leaves most fields with a single write.
            dead::remove(&mut draft);
        }
        propagate::run(&mut draft);
        control::simplify(&mut draft);
        dead::remove(&mut draft);
    }
    borrows::drop_idle(&mut draft);
    propagate::run(&mut draft);
    lifetimes::tidy(&mut draft);
    promises::drop_redundant(&mut draft);
    dead::remove(&mut draft);
    control::simplify(&mut draft);
    lay_out(draft)
}

fn lay_out(mut draft: Draft) -> Function {
    let (mut loops, latches) = order::arrange(&mut draft);
    let mut live = liveness::of_draft(&draft);
    names::note_at_heads(&draft, &live, &mut loops);
    registers::renumber(&mut draft, &mut live, &mut loops);
    registers::drop_unused_constants(&mut draft);
    for (index, latch) in latches.iter().enumerate() {
        draft.blocks[latch.index()].code[0].0 = Inst::Repeat { of: LoopId(index as u32) };
    }
    let fates = fate::of_blocks(&draft);

    let length = draft.blocks.iter().map(|block| block.code.len()).sum();
    let (mut code, mut locations) = (Vec::with_capacity(length), Vec::with_capacity(length));
    let mut blocks = Vec::with_capacity(draft.blocks.len());
    for ((block, live), fate) in draft.blocks.into_iter().zip(live).zip(fates) {
        let start = code.len() as u32;
        blocks.push(Block { start, live: live.into(), fate, catches: block.catches });
        for (inst, location) in block.code {
            code.push(inst);
            locations.push(location);
        }
    }
    Function {
        signature: draft.signature,
        style: draft.style,
        language: draft.language,
        registers: draft.registers,
        constants: draft.constants.values,
        code,
        locations,
        location: draft.location,
        blocks,
        loops,
    }
}

/// A table that can be emptied in constant time, for passes that start afresh in every block.
struct Scratch<T> {
    entries: Vec<(u32, Option<T>)>,
    generation: u32,
}

impl<T: Copy> Scratch<T> {
    fn new(length: usize) -> Scratch<T> {
        Scratch { entries: vec![(0, None); length], generation: 0 }
    }

    fn clear(&mut self) {
        self.generation += 1;
    }

    fn get(&self, index: usize) -> Option<T> {
        let (generation, value) = self.entries[index];
        value.filter(|_| generation == self.generation)
    }

    fn set(&mut self, index: usize, value: Option<T>) {
        self.entries[index] = (self.generation, value);
    }
}
