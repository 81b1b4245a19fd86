//! Instructions on concrete values, which build no term. `None` leaves the work, and any fault, to
//! the general code.

use membound_ir::{Cast, Flags};
use membound_ops::{BinaryOp, Comparison, Overflow, sign_extend_word, word_mask};

use crate::value::{ObjectId, Value};

#[inline(always)]
pub fn binary(op: BinaryOp, flags: Flags, width: u32, lhs: Value, rhs: Value) -> Option<Value> {
    let (Value::Known { object: left, bits: a, .. }, Value::Known { object: right, bits: b, .. }) =
        (lhs, rhs)
    else {
        return None;
    };
    if left != ObjectId::NONE || right != ObjectId::NONE {
        return on_address(op, flags, width, (left, a), (right, b));
    }
    let result = op.on_word(width, a, b);
    is_sound(op, flags, width, a, b, result).then_some(Value::int(result))
}

#[inline(always)]
fn is_sound(op: BinaryOp, flags: Flags, width: u32, a: u64, b: u64, result: u64) -> bool {
    use BinaryOp::*;
    let wraps = |unsigned: Overflow, signed: Overflow| {
        flags.has(Flags::NO_UNSIGNED_WRAP) && unsigned.on_word(width, a, b)
            || flags.has(Flags::NO_SIGNED_WRAP) && signed.on_word(width, a, b)
    };
    let keeps =
        |flag: Flags, inverse: BinaryOp| !flags.has(flag) || inverse.on_word(width, result, b) == a;
    match op {
        Add => !wraps(Overflow::UAdd, Overflow::SAdd),
        Sub => !wraps(Overflow::USub, Overflow::SSub),
        Mul => !wraps(Overflow::UMul, Overflow::SMul),
        And | Xor => true,
        Or => !flags.has(Flags::DISJOINT) || a & b == 0,
        Shl => {
            b < width.into()
                && keeps(Flags::NO_UNSIGNED_WRAP, LShr)
                && keeps(Flags::NO_SIGNED_WRAP, AShr)
        }
        LShr | AShr => b < width.into() && keeps(Flags::EXACT, Shl),
        UDiv | URem => b != 0 && keeps(Flags::EXACT, Mul),
        SDiv | SRem => {
            b != 0 && !(b == word_mask(width) && a == 1 << (width - 1)) && keeps(Flags::EXACT, Mul)
        }
    }
}

fn on_address(
    op: BinaryOp,
    flags: Flags,
    width: u32,
    (left, a): (ObjectId, u64),
    (right, b): (ObjectId, u64),
) -> Option<Value> {
    match op {
        BinaryOp::Sub if left == right => {
            let in_order = || b <= a && left.reaches(a.into());
            (!flags.has(Flags::NO_UNSIGNED_WRAP) || in_order())
                .then(|| Value::int(op.on_word(width, a, b)))
        }
        BinaryOp::And if right == ObjectId::NONE && b < left.align.bytes() => {
            Some(Value::int(a & b))
        }
        _ => None,
    }
}

#[inline(always)]
pub fn compare(op: Comparison, width: u32, lhs: Value, rhs: Value) -> Option<bool> {
    let (Value::Known { object: left, bits: a, .. }, Value::Known { object: right, bits: b, .. }) =
        (lhs, rhs)
    else {
        return None;
    };
    let is_equality = matches!(op, Comparison::Eq | Comparison::Ne);
    if left == right && (is_equality || !left.is_object()) {
        return Some(op.on_word(width, a, b));
    }
    let reaches = |offset: u64| left.reaches(sign_extend_word(offset, width).into());
    match op {
        Comparison::ULt if left == right && reaches(a) && reaches(b) => {
            Some(Comparison::SLt.on_word(width, a, b))
        }
        Comparison::ULe if left == right && reaches(a) && reaches(b) => {
            Some(Comparison::SLe.on_word(width, a, b))
        }
        _ if is_equality && rhs == Value::int(0) && left.is_object() && reaches(a) => {
            Some(op == Comparison::Ne)
        }
        _ => None,
    }
}

#[inline(always)]
pub fn cast(op: Cast, flags: Flags, from: u32, to: u32, src: Value) -> Option<Value> {
    let bits = src.as_int().filter(|_| to <= 64)?;
    let signed = sign_extend_word(bits, from);
    let (result, is_sound) = match op {
        Cast::ZeroExtend => (bits, !flags.has(Flags::NON_NEGATIVE) || signed >= 0),
        Cast::SignExtend => (signed as u64 & word_mask(to), true),
        Cast::Truncate => {
            let result = bits & word_mask(to);
            let wraps = flags.has(Flags::NO_UNSIGNED_WRAP) && result != bits
                || flags.has(Flags::NO_SIGNED_WRAP) && sign_extend_word(result, to) != signed;
            (result, !wraps)
        }
    };
    is_sound.then_some(Value::int(result))
}
