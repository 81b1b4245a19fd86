//! Rust functions and unnamed constants that an optimiser or a linker may give one address.
//!
//! Which are merged is not known before the real build, so in a search such addresses may be equal
//! and in a replay they are not. A verdict that depends on it is thereby `inconclusive`.

use membound_ir::{Constant, Function, Inst, Language, Operand, OperandKind, SymbolId, SymbolKind};
use membound_ops::{Comparison, word_mask};
use membound_term::Cond;

use super::Pair;
use super::known;
use crate::context::Context;
use crate::diagnosis::Approximation;
use crate::value::{Region, Value};

/// Arguments on which to look for a difference between two functions.
const SAMPLES: [u64; 5] = [0, 1, 2, 7, 100];

/// When the pointers are equal because their objects are merged; none if those cannot be.
pub fn equal_by_merging(cx: &mut Context, pair: &Pair) -> Option<Cond> {
    let (left, right) = (pair.left.object, pair.right.object);
    let is_static = matches!(left.region, Region::Code | Region::Global);
    if cx.is_replay() || !is_static || left.region != right.region {
        return None;
    }
    let key = (left.min(right), left.max(right));
    let known = cx.ledger().facts().shared_address(key);
    let merged = known.unwrap_or_else(|| {
        let symbols = cx.symbol_of(left).zip(cx.symbol_of(right));
        let merged = symbols.filter(|&(a, b)| may_merge_symbols(cx, a, b)).map(|_| {
            let bit = cx.terms().variable(1);
            cx.terms().non_zero(bit)
        });
        cx.ledger().facts().note_shared_address(key, merged);
        merged
    })?;
    cx.ledger().facts().approximate(Approximation::SharedAddress);
    let same_place = cx.terms().compare(Comparison::Eq, pair.left.offset, pair.right.offset);
    Some(cx.terms().and(merged, same_place))
}

fn may_merge_symbols(cx: &Context, a: SymbolId, b: SymbolId) -> bool {
    if cx.program().symbol(a).kind == SymbolKind::Data {
        if ![a, b].iter().all(|&id| cx.program().symbol(id).is_unnamed_data()) {
            return false;
        }
        let (Ok(a), Ok(b)) = (cx.program().data(a), cx.program().data(b)) else { return false };
        // Where they hold pointers, those may be to things that are merged in turn.
        return !a.writable && !b.writable && (a.size, &a.bytes) == (b.size, &b.bytes);
    }
    if [a, b].iter().any(|&id| cx.program().symbol(id).origin == membound_ir::Origin::Model) {
        return false;
    }
    let (Ok(a), Ok(b)) = (cx.program().function(a), cx.program().function(b)) else {
        return false;
    };
    // C promises each function its own address.
    let differ =
        |&seed: &u64| result_of(&a, seed).zip(result_of(&b, seed)).is_some_and(|(a, b)| a != b);
    [a.language, b.language] == [Language::Rust; 2]
        && !(a.signature == b.signature && SAMPLES.iter().any(differ))
}

/// What a function that only computes on small numbers returns for arguments from `seed` up.
fn result_of(function: &Function, seed: u64) -> Option<Vec<u64>> {
    let mut registers = vec![Value::Undefined; function.registers.len()];
    for ((register, param), number) in
        registers.iter_mut().zip(&function.signature.params).zip(seed..)
    {
        *register = Value::int(number & word_mask(param.ty.width.min(64)));
    }
    let mut pc = 0;
    loop {
        let get = |operand: Operand| match operand.kind() {
            OperandKind::Reg(reg) => Some(registers[reg.index()]),
            OperandKind::Const(id) => match &function.constants[id.index()] {
                constant @ Constant::Bits { width: ..=64, .. } => {
                    Some(Value::int(constant.as_int()? as u64))
                }
                _ => None,
            },
        };
        let number = |operand: Operand| get(operand)?.as_int();
        let start = |block: membound_ir::BlockId| function.blocks[block.index()].start as usize;
        pc += 1;
        let (dst, value) = match function.code[pc - 1] {
            Inst::Move { dst, src } => (dst, get(src)?),
            Inst::Binary { op, flags, width: width @ ..=64, dst, lhs, rhs } => {
                (dst, known::binary(op, flags, width, get(lhs)?, get(rhs)?)?)
            }
            Inst::Compare { op, width: width @ ..=64, dst, lhs, rhs } => {
                (dst, Value::int(known::compare(op, width, get(lhs)?, get(rhs)?)?.into()))
            }
            Inst::Overflows { op, width: width @ ..=64, dst, lhs, rhs } => {
                (dst, Value::int(op.on_word(width, number(lhs)?, number(rhs)?).into()))
            }
            Inst::Cast { op, flags, from: from @ ..=64, to, dst, src } => {
                (dst, known::cast(op, flags, from, to, get(src)?)?)
            }
            Inst::Require { .. } => continue,
            // Only `Repeat` goes backwards, so this ends.
            Inst::Jump { target } => {
                pc = start(target);
                continue;
            }
            Inst::Branch { cond, then, otherwise } => {
                pc = start(if number(cond)? != 0 { then } else { otherwise });
                continue;
            }
            Inst::Return { ref values } => return values.iter().map(|&it| number(it)).collect(),
            _ => return None,
        };
        registers[dst.index()] = value;
    }
}
