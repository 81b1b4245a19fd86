//! Copy propagation, and the folding that turns conditions into constants.

use membound_ops::{BinaryOp, sign_extend};

use super::Scratch;
use crate::draft::Constants;
use crate::{Cast, Draft, Flags, Inst, Operand};

/// Needs the blocks in reverse postorder.
///
/// A register with one write is dominated by it, so where it copies a constant or another such
/// register it does so everywhere. Other copies hold within the block, until either side changes.
pub(super) fn run(draft: &mut Draft) {
    let writes = draft.write_counts();
    let is_stable = |operand: Operand| operand.reg().is_none_or(|reg| writes[reg.index()] == 1);
    let mut everywhere: Vec<Option<Operand>> = vec![None; writes.len()];
    let mut in_block: Scratch<(Operand, u32)> = Scratch::new(writes.len());
    let mut versions = vec![0u32; writes.len()];
    let version = |versions: &[u32], src: Operand| src.reg().map_or(0, |reg| versions[reg.index()]);

    for block in &mut draft.blocks {
        in_block.clear();
        block.code.retain_mut(|(inst, _)| {
            inst.operands_mut(|operand, _| {
                let Some(reg) = operand.reg() else { return };
                if let Some(src) = everywhere[reg.index()] {
                    *operand = src;
                } else if let Some((src, copied)) = in_block.get(reg.index())
                    && version(&versions, src) == copied
                {
                    *operand = src;
                }
            });
            if let Some(src) = fold(inst, &mut draft.constants) {
                let mut result = None;
                inst.results(|&dst, _| result = Some(Inst::Move { dst, src }));
                *inst = result.expect("what folds has a result");
            }
            inst.results(|reg, _| {
                versions[reg.index()] += 1;
                in_block.set(reg.index(), None);
            });
            match *inst {
                Inst::Move { dst, src } if is_stable(dst.into()) && is_stable(src) => {
                    everywhere[dst.index()] = Some(src);
                }
                Inst::Move { dst, src } => {
                    in_block.set(dst.index(), Some((src, version(&versions, src))));
                }
                Inst::Assume { cond } => return draft.constants.as_int(cond) != Some(1),
                _ => {}
            }
            true
        });
    }
}

/// The result of `inst`, if it is plain to see and no flag is broken.
fn fold(inst: &Inst, constants: &mut Constants) -> Option<Operand> {
    use BinaryOp::{Add, And, Mul, Or, Sub, Xor};
    match *inst {
        Inst::Select { cond, then, otherwise, .. } => {
            Some(if constants.as_int(cond)? == 1 { then } else { otherwise })
        }
        Inst::Cast { op, flags, from, to: to @ ..=128, src, .. } => {
            let value = constants.as_int(src)?;
            let signed = sign_extend(value, from);
            let broken = match op {
                Cast::Truncate => {
                    flags.has(Flags::NO_UNSIGNED_WRAP) && value >> to != 0
                        || flags.has(Flags::NO_SIGNED_WRAP) && sign_extend(value, to) != signed
                }
                _ => flags.has(Flags::NON_NEGATIVE) && signed < 0,
            };
            let value = if op == Cast::SignExtend { signed as u128 } else { value };
            (!broken).then(|| constants.int(to, value))
        }
        Inst::Compare { op, width, lhs, rhs, .. } => {
            let (lhs, rhs) = (constants.as_int(lhs)?, constants.as_int(rhs)?);
            Some(constants.int(1, op.on_u128(width, lhs, rhs).into()))
        }
        Inst::Binary {
            op: op @ (Add | Sub | Mul | And | Or | Xor),
            flags: Flags::NONE,
            width,
            lhs,
            rhs,
            ..
        } => {
            let (lhs, rhs) = (constants.as_int(lhs)?, constants.as_int(rhs)?);
            Some(constants.int(width, op.on_u128(width, lhs, rhs)))
        }
        _ => None,
    }
}
