//! Which registers each block needs on entry.

use super::Scratch;
use crate::{Draft, Inst, Loop, Reg};

pub(super) fn of_draft(draft: &Draft) -> Vec<Vec<Reg>> {
    let blocks = draft.blocks.iter().map(|block| block.code.iter().map(|(inst, _)| inst));
    compute(blocks, draft.registers.len(), &[])
}

/// The sorted live registers of each block.
///
/// Follows one register at a time backwards from its reads, so the cost is that of the answer.
/// An edge to a landing pad leaves from the middle of a block, before the call writes its results.
pub(crate) fn compute<'a>(
    blocks: impl ExactSizeIterator<Item = impl Iterator<Item = &'a Inst>>,
    registers: usize,
    loops: &[Loop],
) -> Vec<Vec<Reg>> {
    let block_count = blocks.len();
    let mut edges_into = vec![Vec::new(); block_count];
    let mut exposed_reads = Vec::new();
    let mut first_writes = Vec::new();
    let mut written = Scratch::new(registers);
    for (block, code) in blocks.enumerate() {
        written.clear();
        for (position, inst) in code.enumerate() {
            inst.reads(|reg| {
                if written.get(reg.index()).is_none() {
                    exposed_reads.push((reg, block));
                }
            });
            inst.targets(|target| edges_into[target.index()].push((block, position)));
            if let Inst::Repeat { of } = inst {
                edges_into[loops[of.index()].head.index()].push((block, position));
            }
            inst.results(|&reg, _| {
                if written.get(reg.index()).is_none() {
                    written.set(reg.index(), Some(()));
                    first_writes.push((reg, block, position));
                }
            });
        }
    }
    exposed_reads.sort_unstable_by_key(|read| read.0);
    first_writes.sort_unstable_by_key(|write| write.0);

    let mut live: Vec<Vec<Reg>> = vec![Vec::new(); block_count];
    let mut written_at = Scratch::new(block_count);
    let mut pending = Vec::new();
    for reads in exposed_reads.chunk_by(|a, b| a.0 == b.0) {
        let reg = reads[0].0;
        written_at.clear();
        let writes = &first_writes[first_writes.partition_point(|write| write.0 < reg)..];
        for &(_, block, position) in writes.iter().take_while(|write| write.0 == reg) {
            written_at.set(block, Some(position));
        }
        pending.extend(reads.iter().map(|read| read.1));
        while let Some(block) = pending.pop() {
            if live[block].last() == Some(&reg) {
                continue;
            }
            live[block].push(reg);
            for &(from, position) in &edges_into[block] {
                if written_at.get(from).is_none_or(|write| write >= position) {
                    pending.push(from);
                }
            }
        }
    }
    live
}
