//! Pointer arithmetic.

use membound_ir::Flags;
use membound_ops::{BinaryOp, Comparison, Overflow, sign_extend_word, word_mask};
use membound_term::{Cond, Term};
use smallvec::SmallVec;
use smallvec::smallvec;

use super::arithmetic::note_broken;
use super::comparison::{comparison, has_same_base};
use super::registers::are_in_one_block;
use super::{
    are_registers, checkable, is_null, pairs, place, pointees, reject_undefined_static, resolve,
};
use crate::context::{Context, Step};
use crate::diagnosis::{Fault, Place, Rule, Use};
use crate::outcome::FindingKind;
use crate::value::{Parts, Pointee, Region, Value};

/// Whether `nuw` or `nusw` is promised without `inbounds`, whose check covers both.
#[inline(always)]
fn must_not_wrap(flags: Flags) -> bool {
    flags.has(Flags::NO_UNSIGNED_WRAP | Flags::NO_SIGNED_WRAP) && !flags.has(Flags::IN_BOUNDS)
}

#[inline(always)]
pub fn known_offset(
    cx: &mut Context,
    flags: Flags,
    pointer: Value,
    index: Value,
    scale: u64,
) -> Option<Value> {
    let (Value::Known { object, tag, bits }, Some(index)) = (pointer, index.as_int()) else {
        return None;
    };
    let width = cx.pointer_width();
    let moved = bits.wrapping_add(index.wrapping_mul(scale)) & word_mask(width);
    if flags.has(Flags::IN_BOUNDS) && index != 0 && scale != 0 {
        let delta = sign_extend_word(index, width).checked_mul(scale.try_into().ok()?)?;
        let size = cx.surely_live(object)?.object().size().as_int()?;
        let wraps = delta < 0 && flags.has(Flags::NO_UNSIGNED_WRAP);
        if wraps || bits > size || bits.checked_add_signed(delta)? > size {
            return None;
        }
    } else if must_not_wrap(flags) {
        let delta = i128::from(sign_extend_word(index, width)) * i128::from(scale);
        let from = i128::from(sign_extend_word(bits, width));
        let stays_near = object.is_object() && object.reaches(from) && object.reaches(from + delta);
        if delta != 0 && (!stays_near || delta < 0 && flags.has(Flags::NO_UNSIGNED_WRAP)) {
            return None;
        }
    }
    Some(Value::Known { object, tag, bits: moved })
}

#[inline(never)]
pub fn offset(
    cx: &mut Context,
    flags: Flags,
    pointer: Value,
    index: Value,
    scale: u64,
) -> Step<Value> {
    cx.count_symbolic_instruction();
    let (width, guard) = (cx.pointer_width(), cx.guard());
    let (pointer, index) = if flags.has(Flags::IN_BOUNDS) || must_not_wrap(flags) {
        (checkable(cx, pointer, width)?, checkable(cx, index, width)?)
    } else {
        (pointer, index)
    };
    let (mut pointer, index) = (cx.expand(pointer, width), cx.integer(index, width));
    if flags.has(Flags::TO_MEMBER) {
        pointer = cx.values().released(pointer, guard);
    }
    let scale = cx.word(scale);
    let delta = cx.terms().binary(BinaryOp::Mul, index.bits, scale);
    let moved = Parts { bits: cx.terms().add(pointer.bits, delta), ..pointer.without_flaws() };
    let operands = [pointer, index];
    let mut result = cx.values().with_flaws_of(moved, &operands);
    if flags.has(Flags::IN_BOUNDS) && !cx.allows(FindingKind::PointerArithmetic) {
        let zero = cx.word(0);
        let mut wraps = cx.terms().overflows_under(Overflow::SMul, index.bits, scale, guard);
        if flags.has(Flags::NO_UNSIGNED_WRAP) {
            let backwards = cx.terms().compare_under(Comparison::SLt, delta, zero, guard);
            wraps = cx.terms().or(wraps, backwards);
        }
        let moves = cx.terms().compare_under(Comparison::Ne, delta, zero, guard);
        let moves = cx.terms().or(moves, wraps);
        if cx.may(moves) {
            for pointee in pointees(cx, pointer) {
                let when = cx.terms().and(pointee.when, moves);
                for (broken, fault) in offset_faults(cx, Pointee { when, ..pointee }, delta, wraps)?
                {
                    result = note_broken(cx, result, broken, &operands, fault)?;
                }
            }
        }
    }
    if must_not_wrap(flags) {
        let wraps = address_wraps(cx, flags, [pointer.without_flaws(), moved], index.bits, scale);
        let fault = Fault::Breaks(Rule::AddressWraps);
        result = note_broken(cx, result, wraps, &operands, fault)?;
    }
    Ok(cx.pack(result))
}

/// `nuw` reads the index as unsigned, and `nusw` as signed. The address is unsigned for both.
fn address_wraps(
    cx: &mut Context,
    flags: Flags,
    [from, to]: [Parts; 2],
    index: Term,
    scale: Term,
) -> Cond {
    let (zero, guard) = (cx.word(0), cx.guard());
    let (falls, mut wraps) = (comparison(cx, Comparison::ULt, to, from), Vec::new());
    let terms = cx.terms();
    if flags.has(Flags::NO_UNSIGNED_WRAP) {
        wraps.extend([terms.overflows_under(Overflow::UMul, index, scale, guard), falls]);
    }
    if flags.has(Flags::NO_SIGNED_WRAP) {
        let delta = terms.binary(BinaryOp::Mul, index, scale);
        let should_fall = terms.compare_under(Comparison::SLt, delta, zero, guard);
        wraps.push(terms.overflows_under(Overflow::SMul, index, scale, guard));
        wraps.push(terms.xor(falls, should_fall));
    }
    cx.any_of(&wraps)
}

/// The ways in which moving the pointer by `delta` is not within one live object.
fn offset_faults(
    cx: &mut Context,
    from: Pointee,
    delta: Term,
    wraps: Cond,
) -> Step<SmallVec<[(Cond, Fault); 2]>> {
    let guard = cx.within(from.when);
    if guard == Cond::FALSE {
        return Ok(SmallVec::new());
    }
    let place = place(cx, from);
    let Some((live, size)) = cx.extent(from.object) else {
        if matches!(from.object.region, Region::Stack | Region::Heap) {
            return Ok(smallvec![(from.when, Fault::OffsetInDead(place))]);
        }
        reject_undefined_static(cx, from)?;
        let from = except_moves_among_registers(cx, from, delta, wraps);
        let null = is_null(cx, from);
        let other = cx.terms().and(from.when, !null);
        return Ok(smallvec![
            (null, Fault::OffsetFromNull(delta)),
            (other, Fault::OffsetLeaves(delta, place))
        ]);
    };
    let delta = cx.terms().narrow(delta, guard);
    let to = cx.terms().add(from.offset, delta);
    let mut leaves = wraps;
    for offset in [from.offset, to] {
        let outside = cx.terms().compare_under(Comparison::ULt, size, offset, guard);
        leaves = cx.terms().or(leaves, outside);
    }
    let (dead, leaves) = (cx.terms().and(from.when, !live), cx.terms().and(from.when, leaves));
    let gone = Fault::OffsetInDead(Place { size: None, ..place });
    Ok(smallvec![(dead, gone), (leaves, Fault::OffsetLeaves(delta, place))])
}

/// A block of registers counts as an allocation.
fn except_moves_among_registers(
    cx: &mut Context,
    from: Pointee,
    delta: Term,
    wraps: Cond,
) -> Pointee {
    if cx.ledger().facts().registers().is_empty() {
        return from;
    }
    let (zero, terms) = (cx.word(0), cx.terms());
    let (to, back) =
        (Pointee { offset: terms.add(from.offset, delta), ..from }, terms.sub(zero, delta));
    let (forwards, backwards) = (are_registers(cx, from, delta), are_registers(cx, to, back));
    let stays = cx.terms().or(forwards, backwards);
    let leaves = cx.terms().or(wraps, !stays);
    Pointee { when: cx.terms().and(from.when, leaves), ..from }
}

/// `offset_from` needs equal addresses, or two pointers within one live object.
pub fn require_same_allocation(cx: &mut Context, lhs: Value, rhs: Value) -> Step {
    if let (Value::Known { object, bits: a, .. }, Value::Known { object: other, bits: b, .. }) =
        (lhs, rhs)
        && object == other
        && (a == b
            || cx
                .surely_live(object)
                .and_then(|entry| entry.object().size().as_int())
                .is_some_and(|size| a.max(b) <= size))
    {
        return Ok(());
    }
    if cx.allows(FindingKind::PointerArithmetic) {
        return Ok(());
    }
    let (lefts, rights) = (resolve(cx, lhs, Use::Address)?, resolve(cx, rhs, Use::Address)?);
    for pair in pairs(cx, &lefts, &rights) {
        // The linker may well make two such names the ends of one object, as `etext` is.
        if pair.left.object != pair.right.object {
            reject_undefined_static(cx, Pointee { when: pair.when, ..pair.left })?;
        }
        let (left, right, place) = (pair.left, pair.right, place(cx, pair.left));
        let mut fine;
        if has_same_base(left.object, right.object) {
            fine = cx.terms().compare_under(Comparison::Eq, left.offset, right.offset, pair.guard);
            if let Some((mut inside, size)) = cx.extent(left.object) {
                for offset in [left.offset, right.offset] {
                    let fits = cx.terms().compare_under(Comparison::ULe, offset, size, pair.guard);
                    inside = cx.terms().and(inside, fits);
                }
                fine = cx.terms().or(fine, inside);
            }
        } else {
            let [a, b] = [left, right].map(|pointee| cx.values().address(pointee));
            fine = cx.terms().compare_under(Comparison::Eq, a, b, pair.guard);
        }
        let are_registers = are_in_one_block(cx, left, right);
        let fine = cx.terms().or(fine, are_registers);
        let fails = cx.terms().and(pair.when, !fine);
        let is_dead =
            left.object == right.object && left.object.is_object() && place.size.is_none();
        cx.check(fails, || {
            if is_dead { Fault::OffsetInDead(place) } else { Fault::DistanceBetweenObjects(place) }
        })?;
    }
    Ok(())
}
