//! Checks what the executor relies on, and blames an instruction.

use std::fmt;

use crate::passes::liveness;
use crate::visit::Width;
use crate::{BlockId, Cast, Constant, Function, Inst, Operand, OperandKind, Target};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// An index into [`Function::code`].
    pub instruction: usize,
    pub problem: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "instruction {}: {}", self.instruction, self.problem)
    }
}

impl std::error::Error for VerifyError {}

macro_rules! ensure {
    ($holds:expr, $($problem:tt)*) => {
        if !$holds {
            return Err(format!($($problem)*));
        }
    };
}

pub fn verify(function: &Function, target: Target) -> Result<(), VerifyError> {
    let verifier = Verifier { function, target };
    let blame = |instruction| move |problem| VerifyError { instruction, problem };
    verifier.tables().map_err(blame(0))?;
    for block in function.block_ids() {
        for index in function.block_range(block) {
            verifier.control(block, index).map_err(blame(index))?;
            verifier.widths(&function.code[index]).map_err(blame(index))?;
        }
    }
    let code = function.block_ids().map(|block| function.code[function.block_range(block)].iter());
    let needed = liveness::compute(code, function.registers.len(), &function.loops);
    for (block, needed) in function.block_ids().zip(needed) {
        let start = function.block_range(block).start;
        for reg in needed {
            if !function.blocks[block.index()].live.contains(&reg) {
                return Err(blame(start)(format!("{reg} is missing from those live in {block}")));
            }
            if start == 0 && reg.index() >= function.signature.params.len() {
                return Err(blame(start)(format!("{reg} may be read before it is written")));
            }
        }
    }
    Ok(())
}

struct Verifier<'a> {
    function: &'a Function,
    target: Target,
}

impl Verifier<'_> {
    fn tables(&self) -> Result<(), String> {
        let Function { signature, registers, code, locations, blocks, loops, .. } = self.function;
        ensure!(locations.len() == code.len(), "not one location for each instruction");
        ensure!(blocks.first().is_some_and(|entry| entry.start == 0), "no entry block");
        for block in self.function.block_ids() {
            let range = self.function.block_range(block);
            ensure!(!range.is_empty() && range.end <= code.len(), "{block} is empty");
        }
        for (index, param) in signature.params.iter().enumerate() {
            ensure!(registers.get(index) == Some(&param.ty.width), "parameter {index} misfits");
        }
        let mut latches = vec![None; loops.len()];
        for block in self.function.block_ids() {
            if let Inst::Repeat { of } = code[self.function.block_range(block).end - 1] {
                ensure!(latches.get(of.index()) == Some(&None), "{of} is unknown or repeats twice");
                latches[of.index()] = Some(block);
            }
        }
        for (index, outer) in loops.iter().enumerate() {
            ensure!(latches[index] > Some(outer.head), "loop{index} has no latch after its head");
            for (later, inner) in loops.iter().enumerate().skip(index + 1) {
                let in_order = if later < outer.nested_end.index() {
                    outer.head < inner.head && latches[later] < latches[index]
                } else {
                    latches[index] < Some(inner.head)
                };
                ensure!(in_order, "loop{index} and loop{later} do not nest as they claim");
            }
        }
        Ok(())
    }

    fn control(&self, block: BlockId, index: usize) -> Result<(), String> {
        let (function, range) = (self.function, self.function.block_range(block));
        let inst = &function.code[index];
        ensure!(
            inst.is_terminator() == (index + 1 == range.end),
            "a block ends in its one terminator"
        );
        ensure!(
            !matches!(inst, Inst::Caught { .. }) || index == range.start,
            "`caught` is not first"
        );
        let mut targets = Vec::new();
        inst.targets(|&target| targets.push(target));
        for target in targets {
            ensure!(target.index() < function.blocks.len(), "{target} does not exist");
            ensure!(target > block, "{target} is not a later block");
            let first = &function.code[function.block_range(target).start];
            let is_pad = matches!(first, Inst::Caught { .. });
            ensure!(is_pad == matches!(inst, Inst::Call(_)), "calls, and only calls, lead to pads");
        }
        Ok(())
    }

    fn widths(&self, inst: &Inst) -> Result<(), String> {
        let mut expected = Vec::new();
        inst.operands(|&operand, width| expected.push((operand, width)));
        inst.results(|&reg, width| expected.push((reg.into(), width)));
        match inst {
            Inst::Move { dst, src } => {
                expected.extend(self.width((*dst).into())?.map(|width| (*src, Width::Bits(width))));
            }
            Inst::EndSlot { slot } => expected.push(((*slot).into(), Width::Pointer)),
            Inst::Cast { op, from, to, .. } => {
                ensure!(
                    from != to && (from > to) == (*op == Cast::Truncate),
                    "a cast the wrong way"
                );
            }
            Inst::Slice { from, low, to, .. } => ensure!(low + to <= *from, "a slice past the end"),
            Inst::Call(call) => {
                ensure!(call.args.len() == call.signature.params.len(), "wrong argument count");
                ensure!(call.results.len() == call.signature.results.len(), "wrong result count");
            }
            Inst::Return { values } => {
                let types = &self.function.signature.results;
                ensure!(values.len() == types.len(), "wrong result count");
                expected
                    .extend(values.iter().zip(types).map(|(v, ty)| (*v, Width::Bits(ty.width))));
            }
            _ => {}
        }
        for (operand, width) in expected {
            let (actual, expected) = match (self.width(operand)?, width) {
                (Some(actual), Width::Bits(bits)) => (actual, bits),
                (Some(actual), Width::Pointer) => (actual, self.target.pointer_width),
                _ => continue,
            };
            ensure!(actual == expected, "{operand} has {actual} bits, not {expected}");
        }
        Ok(())
    }

    /// None for `Undefined`, which has any width.
    fn width(&self, operand: Operand) -> Result<Option<u32>, String> {
        let width = match operand.kind() {
            OperandKind::Reg(reg) => self.function.registers.get(reg.index()).map(|&w| Some(w)),
            OperandKind::Const(id) => self.function.constants.get(id.index()).map(|c| match c {
                Constant::Bits { width, .. } => Some(*width),
                Constant::Address { .. } => Some(self.target.pointer_width),
                Constant::Undefined => None,
            }),
        };
        width.ok_or_else(|| format!("{operand} does not exist"))
    }
}
