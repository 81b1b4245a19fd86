//! The calls that rustc emits under `-Zcodegen-emit-retag`.

use crate::ffi::{Block, Module, Opcode, Value};

const IN_REGISTER: &str = "__rust_retag_reg";
const IN_MEMORY: &str = "__rust_retag_mem";

/// An enum is retagged under a `switch` on its variant, whose arms meet in a block of this name.
const JOIN: &str = "retag_join";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Site {
    /// The first operand is the pointer, and the call gives the new one.
    Register,
    /// The first operand is where the pointer is stored.
    Memory,
}

impl Site {
    pub fn of_callee(name: &str) -> Option<Site> {
        match name {
            IN_REGISTER => Some(Site::Register),
            IN_MEMORY => Some(Site::Memory),
            _ => None,
        }
    }
}

pub(crate) struct Retag {
    /// Of the part of the target that has a fixed size, rounded up. So it may reach into the rest.
    pub size: u64,
    pub is_protected: bool,
    pub is_mutable: bool,
    pub is_box: bool,
    pub is_freeze: bool,
    /// The offset and size of each `UnsafeCell`. None are given if all of the target is one.
    cells: Vec<(u64, u64)>,
}

impl Retag {
    /// None if it is not as rustc 1.99 has it.
    pub fn of(call: Value) -> Option<Retag> {
        (call.arg_count() == 5).then_some(())?;
        let (size, flags) = (call.operand(1).as_u64()?, call.operand(2).as_u64()?);
        let [is_protected, is_mutable, is_box, is_freeze] =
            [1, 2, 4, 8].map(|bit| flags & bit != 0);
        let table = call.operand(3);
        let contents = table.is_variable().then(|| table.operand(0));
        let bytes = contents.as_ref().map_or(&[][..], Value::bytes);
        let words: Vec<u64> =
            bytes.as_chunks().0.iter().map(|&it| u64::from_ne_bytes(it)).collect();
        let cells = words.as_chunks().0.iter().map(|&[offset, size]| (offset, size)).collect();
        (flags < 16).then_some(Retag { size, is_protected, is_mutable, is_box, is_freeze, cells })
    }

    /// The start and end of each range of a target that is not `Freeze`, up to the last cell or to `end`.
    pub fn outside_cells(&self, end: u64) -> Vec<(u64, u64)> {
        let ends = self.cells.iter().map(|&(offset, size)| offset + size);
        let starts = self.cells.iter().map(|&(offset, _)| offset).chain([end]);
        let gaps = [0].into_iter().chain(ends).zip(starts);
        gaps.filter(|(start, end)| start < end && !self.cells.is_empty()).collect()
    }
}

pub(crate) fn are_in(module: Module) -> bool {
    [IN_REGISTER, IN_MEMORY].iter().any(|name| module.global(name).is_some())
}

pub(crate) fn is_join(block: Block) -> bool {
    block.as_value().name().starts_with(JOIN)
}

/// Where the arms of a `switch` among retags meet, and the retags in them.
pub(crate) fn chosen_by(switch: Value) -> Option<(Block, impl Iterator<Item = Option<Retag>>)> {
    let end = Some(switch.successor(0)).filter(|&end| is_join(end))?;
    let (mut blocks, mut calls) = (vec![end], Vec::new());
    let mut pending = vec![switch];
    while let Some(last) = pending.pop() {
        for block in (0..last.successor_count()).map(|index| last.successor(index)) {
            if !blocks.contains(&block) {
                blocks.push(block);
                let code = std::iter::successors(block.first(), |inst| inst.next());
                calls.extend(code.clone().filter(|&inst| is_retag(inst)));
                pending.extend(code.last());
            }
        }
    }
    Some((end, calls.into_iter().map(Retag::of)))
}

pub(crate) fn is_retag(inst: Value) -> bool {
    inst.opcode() == Opcode::Call && Site::of_callee(&inst.callee().name()).is_some()
}
