//! Makes frames small: registers of one width share a number when their lives do not overlap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::{Draft, Inst, Loop, Reg};

/// A linear scan over the final order. A register that is live around a loop is live in its
/// latch, so the span from first to last mention covers every place where it matters.
///
/// An instruction's result never takes the number of an operand that dies there.
pub(super) fn renumber(draft: &mut Draft, live: &mut [Vec<Reg>], loops: &mut [Loop]) {
    let mut last_mention: Vec<Option<usize>> = vec![None; draft.registers.len()];
    let mut by_start = Vec::new();
    let mut mention = |reg: Reg, position: usize| {
        if last_mention[reg.index()].replace(position).is_none() {
            by_start.push((position, reg));
        }
    };
    (0..draft.signature.params.len() as u32).for_each(|param| mention(Reg(param), 0));
    let mut position = 0;
    for (block, live) in draft.blocks.iter().zip(&*live) {
        live.iter().for_each(|&reg| mention(reg, position));
        for (inst, _) in &block.code {
            position += 1;
            inst.reads(|reg| mention(reg, position));
            inst.results(|&reg, _| mention(reg, position));
        }
        position += 1;
    }

    let mut numbers = vec![Reg(0); draft.registers.len()];
    let mut widths = Vec::new();
    // For each width, its numbers and when they fall free, soonest first.
    let mut by_width: FxHashMap<u32, BinaryHeap<_>> = Default::default();
    for (start, reg) in by_start {
        let width = draft.registers[reg.index()];
        let taken = by_width.entry(width).or_default();
        let number = match taken.peek() {
            Some(&Reverse((end, number))) if end < Some(start) => {
                taken.pop();
                number
            }
            _ => {
                widths.push(width);
                Reg(widths.len() as u32 - 1)
            }
        };
        taken.push(Reverse((last_mention[reg.index()], number)));
        numbers[reg.index()] = number;
    }

    draft.registers = widths;
    for (inst, _) in draft.blocks.iter_mut().flat_map(|block| &mut block.code) {
        inst.results_mut(|reg, _| *reg = numbers[reg.index()]);
        inst.operands_mut(|operand, _| {
            if let Some(reg) = operand.reg() {
                *operand = numbers[reg.index()].into();
            }
        });
        if let Inst::EndSlot { slot } = inst {
            *slot = numbers[slot.index()];
        }
    }
    for (reg, _) in loops.iter_mut().flat_map(|each| &mut each.names) {
        *reg = numbers[reg.index()];
    }
    for live in live {
        live.iter_mut().for_each(|reg| *reg = numbers[reg.index()]);
        live.sort_unstable();
    }
}

pub(super) fn drop_unused_constants(draft: &mut Draft) {
    let old = std::mem::take(&mut draft.constants);
    for (inst, _) in draft.blocks.iter_mut().flat_map(|block| &mut block.code) {
        inst.operands_mut(|operand, _| {
            if let Some(constant) = old.get(*operand) {
                *operand = draft.constants.intern(constant.clone());
            }
        });
    }
}
