//! Integer instructions on symbolic, undefined or pointer operands.

use membound_ir::{Cast, Flags, Poison, Style};
use membound_ops::{BinaryOp, Comparison, Overflow, UnaryOp, word_mask};
use membound_term::{Cond, Term};

use super::comparison::{comparison, share_objects};
use super::definedness::computed_with;
use super::scans::count_zeros;
use super::{checkable, defined};
use crate::context::{Context, Step};
use crate::diagnosis::{Fault, Rule, Use};
use crate::outcome::FindingKind;
use crate::value::{Parts, Value};

#[inline(never)]
pub fn binary(
    cx: &mut Context,
    op: BinaryOp,
    flags: Flags,
    width: u32,
    lhs: Value,
    rhs: Value,
) -> Step<Value> {
    use BinaryOp::*;
    cx.count_symbolic_instruction();
    let divides = matches!(op, UDiv | SDiv | URem | SRem);
    let rhs = if divides { defined(cx, rhs, width, Use::Divisor)? } else { rhs };
    let is_shift = matches!(op, Shl | LShr | AShr);
    // Bit-fields are read and written by masking and shifting, whatever their neighbours hold.
    let (lhs, rhs) = match op {
        And | Or | Shl | LShr | AShr => (lhs, rhs),
        _ => (computed_with(cx, lhs, width)?, computed_with(cx, rhs, width)?),
    };
    let checks_lhs = flags != Flags::NONE || matches!(op, SDiv | SRem);
    let lhs = if checks_lhs { checkable(cx, lhs, width)? } else { lhs };
    let rhs = if checks_lhs || is_shift { checkable(cx, rhs, width)? } else { rhs };
    let (a, b) = (cx.expand(lhs, width), cx.expand(rhs, width));
    let (result, broken) = match on_address(cx, op, flags, a, b) {
        Some((result, broken)) => (cx.values().with_flaws_of(result, &[a, b]), broken),
        None => {
            let (a, mut b) = (cx.integer(lhs, width), cx.integer(rhs, width));
            if divides {
                check_division(cx, op, a, b.bits)?;
            }
            if is_shift && cx.allows(FindingKind::Arithmetic) {
                let bits = cx.terms().constant(width, width.into());
                b.bits = cx.terms().binary(URem, b.bits, bits);
            }
            let result = cx.values().binary_with_flaws(op, a, b);
            (result, broken_flags(cx, op, flags, a.bits, b.bits, result.bits))
        }
    };
    unless_broken(cx, result, broken, &[a, b], Fault::Overflow(op))
}

fn check_division(cx: &mut Context, op: BinaryOp, dividend: Parts, divisor: Term) -> Step {
    let (width, guard) = (cx.terms().width(divisor), cx.guard());
    let zero = cx.terms().constant(width, 0);
    let by_zero = cx.terms().compare_under(Comparison::Eq, divisor, zero, guard);
    // No wrapped result exists for this one, so allowing `arithmetic` does not cover it.
    cx.check(by_zero, || Fault::DivisionByZero)?;
    if matches!(op, BinaryOp::UDiv | BinaryOp::URem) || cx.allows(FindingKind::Arithmetic) {
        return Ok(());
    }
    let (minus_one, least) = (cx.terms().ones(width), cx.values().sign_bit(width));
    let by_minus_one = cx.terms().compare_under(Comparison::Eq, divisor, minus_one, guard);
    let of_least = cx.terms().compare_under(Comparison::Eq, dividend.bits, least, guard);
    let overflows = cx.terms().and(by_minus_one, of_least);
    cx.check(overflows, || Fault::Overflow(op))
}

fn broken_flags(
    cx: &mut Context,
    op: BinaryOp,
    flags: Flags,
    a: Term,
    b: Term,
    result: Term,
) -> Cond {
    use BinaryOp::*;
    let (guard, terms) = (cx.guard(), cx.terms());
    let width = terms.width(a);
    let mut broken = Cond::FALSE;
    if matches!(op, Shl | LShr | AShr) {
        let limit = terms.constant(width, width.into());
        broken = terms.compare_under(Comparison::ULe, limit, b, guard);
    }
    for flag in [Flags::NO_UNSIGNED_WRAP, Flags::NO_SIGNED_WRAP, Flags::EXACT, Flags::DISJOINT] {
        if !flags.has(flag) {
            continue;
        }
        let is_signed = flag == Flags::NO_SIGNED_WRAP;
        let mut overflows = |unsigned, signed| {
            terms.overflows_under(if is_signed { signed } else { unsigned }, a, b, guard)
        };
        let this = match op {
            Add => overflows(Overflow::UAdd, Overflow::SAdd),
            Sub => overflows(Overflow::USub, Overflow::SSub),
            Mul => overflows(Overflow::UMul, Overflow::SMul),
            Shl | LShr | AShr => {
                let inverse = if op != Shl {
                    Shl
                } else if is_signed {
                    AShr
                } else {
                    LShr
                };
                let back = terms.binary(inverse, result, b);
                terms.compare(Comparison::Ne, back, a)
            }
            UDiv | SDiv | Or => {
                let check = match op {
                    UDiv => URem,
                    SDiv => SRem,
                    _ => And,
                };
                let left_over = terms.binary(check, a, b);
                terms.non_zero(left_over)
            }
            URem | SRem | And | Xor => Cond::FALSE,
        };
        broken = terms.or(broken, this);
    }
    broken
}

/// Where `broken` holds of defined operands, code as written has a fault. Optimised code may
/// have been speculating, so it only gets poison.
pub fn unless_broken(
    cx: &mut Context,
    result: Parts,
    broken: Cond,
    operands: &[Parts],
    fault: Fault,
) -> Step<Value> {
    let result = note_broken(cx, result, broken, operands, fault)?;
    Ok(cx.pack(result))
}

pub fn note_broken(
    cx: &mut Context,
    result: Parts,
    broken: Cond,
    operands: &[Parts],
    fault: Fault,
) -> Step<Parts> {
    if broken == Cond::FALSE || cx.allows(fault.kind()) {
        return Ok(result);
    }
    let flawed = cx.values().is_flawed(operands);
    let broken = cx.terms().and(broken, !flawed);
    if !cx.may(broken) {
        return Ok(result);
    }
    if cx.code().style() == Style::Optimised {
        return Ok(cx.values().poisoned(result, broken, fault.kind()));
    }
    cx.check(broken, || fault)?;
    Ok(result)
}

/// Arithmetic on an address that needs no base, or only its lowest bits. Also says when a flag
/// is broken.
fn on_address(
    cx: &mut Context,
    op: BinaryOp,
    flags: Flags,
    a: Parts,
    b: Parts,
) -> Option<(Parts, Cond)> {
    use BinaryOp::*;
    let (a, b) = (a.without_flaws(), b.without_flaws());
    let (a, b) =
        if a.provenance.is_none() && matches!(op, Add | And | Or | Xor) { (b, a) } else { (a, b) };
    a.provenance?;
    let (guard, must_not_wrap) = (cx.guard(), flags.has(Flags::NO_UNSIGNED_WRAP));
    if op == Sub && share_objects(cx, a, b) {
        let broken =
            if must_not_wrap { comparison(cx, Comparison::ULt, a, b) } else { Cond::FALSE };
        return Some((Parts::plain(cx.terms().sub(a.bits, b.bits)), broken));
    }
    if b.provenance.is_some()
        || flags.has(Flags::NO_SIGNED_WRAP)
        || !cx.values().objects_in(b.bits).is_empty()
    {
        return None;
    }
    let all = word_mask(cx.pointer_width());
    let is_low_mask = |mask: u64| mask < all >> 1 && (mask + 1).is_power_of_two();
    let constant = cx.terms().as_u128(b.bits).map(|bits| bits as u64);
    let mut low_bits = |mask| {
        cx.values().map_pointees(a, guard, |values, pointee| values.masked_address(pointee, mask))
    };
    let result = match (op, constant) {
        (URem, Some(divisor)) if divisor.is_power_of_two() => Parts::plain(low_bits(divisor - 1)),
        (And, Some(mask)) if is_low_mask(!mask & all) => {
            let dropped = low_bits(!mask & all);
            Parts { bits: cx.terms().sub(a.bits, dropped), ..a }
        }
        (And, Some(mask)) => Parts::plain(low_bits(mask)),
        (Or, Some(tag)) if flags == Flags::NONE && tag < 64 => {
            let present = low_bits(tag);
            let added = cx.terms().sub(b.bits, present);
            Parts { bits: cx.terms().add(a.bits, added), ..a }
        }
        (Add | Sub, _) => Parts { bits: cx.terms().binary(op, a.bits, b.bits), ..a },
        (Or | Xor, _) if flags == Flags::NONE && fits_alignment(cx, a, b.bits) => {
            Parts { bits: cx.terms().binary(op, a.bits, b.bits), ..a }
        }
        _ => return None,
    };
    let broken = match op {
        Add if must_not_wrap => comparison(cx, Comparison::ULt, result, a),
        Sub if must_not_wrap => comparison(cx, Comparison::ULt, a, result),
        _ => Cond::FALSE,
    };
    Some((result, broken))
}

/// Whether `tag` has only bits that are zero in every base that the pointer may have.
fn fits_alignment(cx: &mut Context, pointer: Parts, tag: Term) -> bool {
    let guard = cx.guard();
    let largest = cx.terms().range(tag, guard).1;
    let mut objects =
        cx.values().pointees(pointer, guard).into_iter().map(|pointee| pointee.object);
    objects.all(|object| !object.is_object() || largest < object.align.bytes().into())
}

#[inline(never)]
pub fn overflows(cx: &mut Context, op: Overflow, width: u32, lhs: Value, rhs: Value) -> Value {
    cx.count_symbolic_instruction();
    let (a, b, guard) = (cx.integer(lhs, width), cx.integer(rhs, width), cx.guard());
    let overflows = cx.terms().overflows_under(op, a.bits, b.bits, guard);
    let bit = cx.terms().bit(overflows);
    derived(cx, bit, &[a, b])
}

/// A result that depends on every bit of its operands.
pub fn derived(cx: &mut Context, bits: Term, operands: &[Parts]) -> Value {
    let result = cx.values().with_flaws_of(Parts::plain(bits), operands);
    cx.pack(result)
}

#[inline(never)]
pub fn unary(cx: &mut Context, op: UnaryOp, width: u32, src: Value) -> Value {
    cx.count_symbolic_instruction();
    let src = cx.integer(src, width);
    let bits = count_zeros(cx, op, src.bits).unwrap_or_else(|| cx.terms().unary(op, src.bits));
    if !matches!(op, UnaryOp::SwapBytes | UnaryOp::ReverseBits) {
        return derived(cx, bits, &[src]);
    }
    let undefined = src.undefined.map(|mask| cx.terms().unary(op, mask));
    cx.pack(Parts { bits, undefined, ..src })
}

#[inline(never)]
pub fn cast(
    cx: &mut Context,
    op: Cast,
    flags: Flags,
    from: u32,
    to: u32,
    src: Value,
) -> Step<Value> {
    cx.count_symbolic_instruction();
    let guard = cx.guard();
    let src = if flags == Flags::NONE { src } else { checkable(cx, src, from)? };
    if op == Cast::Truncate && flags == Flags::NONE {
        return Ok(cx.values().slice(src, from, 0, to, guard));
    }
    if op == Cast::ZeroExtend && flags == Flags::NONE && to > cx.pointer_width() {
        let zero = cx.terms().constant(to - from, 0);
        let zero = cx.plain(zero);
        return Ok(cx.values().join(&[(src, from), (zero, to - from)], guard));
    }
    let (src, terms) = (cx.integer(src, from), cx.terms());
    let mut convert = |term: Term| match op {
        Cast::Truncate => terms.extract(term, 0, to),
        Cast::ZeroExtend => terms.zero_extend(term, to),
        Cast::SignExtend => terms.sign_extend(term, to),
    };
    let result = Parts { bits: convert(src.bits), undefined: src.undefined.map(convert), ..src };
    let mut broken = Cond::FALSE;
    if flags.has(Flags::NON_NEGATIVE) {
        let zero = terms.constant(from, 0);
        broken = terms.compare_under(Comparison::SLt, src.bits, zero, guard);
    }
    if flags.has(Flags::NO_UNSIGNED_WRAP) {
        let largest = terms.ones(to);
        let largest = terms.zero_extend(largest, from);
        broken = terms.compare_under(Comparison::ULt, largest, src.bits, guard);
    }
    if flags.has(Flags::NO_SIGNED_WRAP) {
        let back = terms.sign_extend(result.bits, from);
        let changed = terms.compare(Comparison::Ne, back, src.bits);
        broken = terms.or(broken, changed);
    }
    // rustc puts these flags where a type, such as `bool`, has no other values.
    unless_broken(cx, result, broken, &[src], Fault::OutOfRange(src.bits))
}

#[inline(never)]
pub fn select(cx: &mut Context, width: u32, cond: Value, then: Value, otherwise: Value) -> Value {
    cx.count_symbolic_instruction();
    let cond = cx.expand(cond, 1);
    let holds = cx.terms().non_zero(cond.bits);
    let chosen = cx.values().choose(holds, then, otherwise, width);
    if cond == cond.without_flaws() || then == otherwise && cond.poison.is_none() {
        return chosen;
    }
    let chosen = cx.expand(chosen, width);
    let result = cx.values().with_flaws_of(chosen, &[cond]);
    cx.pack(result)
}

pub fn poison_if(
    cx: &mut Context,
    cause: Poison,
    width: u32,
    src: Value,
    cond: Value,
) -> Step<Value> {
    if cond == Value::int(0) {
        return Ok(src);
    }
    let cond = checkable(cx, cond, 1)?;
    let (src, cond) = (cx.expand(src, width), cx.expand(cond, 1));
    let fault = match cause {
        Poison::Arithmetic => Fault::Breaks(Rule::OperandRange),
        Poison::Lane => Fault::Breaks(Rule::VectorLane),
    };
    let broken = cx.terms().non_zero(cond.bits);
    unless_broken(cx, src, broken, &[cond], fault)
}
