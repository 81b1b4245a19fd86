//! Integer and floating-point instructions on symbolic, undefined or pointer operands.

use membound_ir::{Cast, Flags, Poison, Style};
use membound_ops::{BinaryOp, Comparison, Overflow, UnaryOp, word_mask};
use membound_term::{Cond, Term};

use super::{Machine, Step};
use crate::FindingKind;
use crate::fault::{Fault, Use};
use crate::value::{Parts, Value};

impl Machine<'_> {
    fn integer(&mut self, value: Value, width: u32) -> Parts {
        self.values.integer(value, width, self.state.guard)
    }

    #[inline(never)]
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        flags: Flags,
        width: u32,
        lhs: Value,
        rhs: Value,
    ) -> Step<Value> {
        use BinaryOp::*;
        self.stats.symbolic_instructions += 1;
        let divides = matches!(op, UDiv | SDiv | URem | SRem);
        let rhs = if divides { self.defined(rhs, width, Use::Divisor)? } else { rhs };
        let is_shift = matches!(op, Shl | LShr | AShr);
        // Bit-fields are read and written by masking and shifting, whatever their neighbours hold.
        let (lhs, rhs) = match op {
            And | Or | Shl | LShr | AShr => (lhs, rhs),
            _ => (self.computed_with(lhs, width)?, self.computed_with(rhs, width)?),
        };
        let checks_lhs = flags != Flags::NONE || matches!(op, SDiv | SRem);
        let lhs = if checks_lhs { self.checkable(lhs, width)? } else { lhs };
        let rhs = if checks_lhs || is_shift { self.checkable(rhs, width)? } else { rhs };
        let (a, b) = (self.values.expand(lhs, width), self.values.expand(rhs, width));
        let (result, broken) = match self.on_address(op, flags, a, b) {
            Some((result, broken)) => (self.values.with_flaws_of(result, &[a, b]), broken),
            None => {
                let (a, mut b) = (self.integer(lhs, width), self.integer(rhs, width));
                if divides {
                    self.check_division(op, a, b.bits)?;
                }
                if is_shift && self.allows(FindingKind::Arithmetic) {
                    let bits = self.terms().constant(width, width.into());
                    b.bits = self.terms().binary(URem, b.bits, bits);
                }
                let result = self.values.binary_with_flaws(op, a, b);
                (result, self.broken_flags(op, flags, a.bits, b.bits, result.bits))
            }
        };
        self.unless_broken(result, broken, &[a, b], Fault::Overflow(op))
    }

    fn check_division(&mut self, op: BinaryOp, dividend: Parts, divisor: Term) -> Step {
        let (width, guard) = (self.terms().width(divisor), self.guard());
        let zero = self.terms().constant(width, 0);
        let by_zero = self.terms().compare_under(Comparison::Eq, divisor, zero, guard);
        // No wrapped result exists for this one, so allowing `arithmetic` does not cover it.
        self.check(by_zero, || Fault::DivisionByZero)?;
        if matches!(op, BinaryOp::UDiv | BinaryOp::URem) || self.allows(FindingKind::Arithmetic) {
            return Ok(());
        }
        let (minus_one, least) = (self.terms().ones(width), self.values.sign_bit(width));
        let by_minus_one = self.terms().compare_under(Comparison::Eq, divisor, minus_one, guard);
        let of_least = self.terms().compare_under(Comparison::Eq, dividend.bits, least, guard);
        let overflows = self.terms().and(by_minus_one, of_least);
        self.check(overflows, || Fault::Overflow(op))
    }

    fn broken_flags(&mut self, op: BinaryOp, flags: Flags, a: Term, b: Term, result: Term) -> Cond {
        use BinaryOp::*;
        let (guard, terms) = (self.guard(), self.terms());
        let width = terms.width(a);
        let mut broken = Cond::FALSE;
        if matches!(op, Shl | LShr | AShr) {
            let limit = terms.constant(width, width.into());
            broken = terms.compare_under(Comparison::ULe, limit, b, guard);
        }
        for flag in [Flags::NO_UNSIGNED_WRAP, Flags::NO_SIGNED_WRAP, Flags::EXACT, Flags::DISJOINT]
        {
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
    pub(super) fn unless_broken(
        &mut self,
        result: Parts,
        broken: Cond,
        operands: &[Parts],
        fault: Fault,
    ) -> Step<Value> {
        let result = self.note_broken(result, broken, operands, fault)?;
        Ok(self.values.pack(result))
    }

    pub(super) fn note_broken(
        &mut self,
        result: Parts,
        broken: Cond,
        operands: &[Parts],
        fault: Fault,
    ) -> Step<Parts> {
        if broken == Cond::FALSE || self.allows(fault.kind()) {
            return Ok(result);
        }
        let flawed = self.values.is_flawed(operands);
        let broken = self.terms().and(broken, !flawed);
        if !self.may(broken) {
            return Ok(result);
        }
        if self.frame().code.function.style == Style::Optimised {
            return Ok(self.values.poisoned(result, broken, fault.kind()));
        }
        self.check(broken, || fault)?;
        Ok(result)
    }

    /// Arithmetic on an address that needs no base, or only its lowest bits. Also says when a flag
    /// is broken.
    fn on_address(
        &mut self,
        op: BinaryOp,
        flags: Flags,
        a: Parts,
        b: Parts,
    ) -> Option<(Parts, Cond)> {
        use BinaryOp::*;
        let (a, b) = (a.without_flaws(), b.without_flaws());
        let (a, b) = if a.provenance.is_none() && matches!(op, Add | And | Or | Xor) {
            (b, a)
        } else {
            (a, b)
        };
        a.provenance?;
        let (guard, must_not_wrap) = (self.guard(), flags.has(Flags::NO_UNSIGNED_WRAP));
        if op == Sub && self.share_objects(a, b) {
            let broken =
                if must_not_wrap { self.comparison(Comparison::ULt, a, b) } else { Cond::FALSE };
            return Some((Parts::plain(self.terms().sub(a.bits, b.bits)), broken));
        }
        if b.provenance.is_some()
            || flags.has(Flags::NO_SIGNED_WRAP)
            || !self.values.objects_in(b.bits).is_empty()
        {
            return None;
        }
        let all = word_mask(self.pointer_width());
        let is_low_mask = |mask: u64| mask < all >> 1 && (mask + 1).is_power_of_two();
        let constant = self.values.terms.as_u128(b.bits).map(|bits| bits as u64);
        let mut low_bits = |mask| {
            self.values
                .map_pointees(a, guard, |values, pointee| values.masked_address(pointee, mask))
        };
        let result = match (op, constant) {
            (URem, Some(divisor)) if divisor.is_power_of_two() => {
                Parts::plain(low_bits(divisor - 1))
            }
            (And, Some(mask)) if is_low_mask(!mask & all) => {
                let dropped = low_bits(!mask & all);
                Parts { bits: self.terms().sub(a.bits, dropped), ..a }
            }
            (And, Some(mask)) => Parts::plain(low_bits(mask)),
            (Or, Some(tag)) if flags == Flags::NONE && tag < 64 => {
                let present = low_bits(tag);
                let added = self.terms().sub(b.bits, present);
                Parts { bits: self.terms().add(a.bits, added), ..a }
            }
            (Add | Sub, _) => Parts { bits: self.terms().binary(op, a.bits, b.bits), ..a },
            (Or | Xor, _) if flags == Flags::NONE && self.fits_alignment(a, b.bits) => {
                Parts { bits: self.terms().binary(op, a.bits, b.bits), ..a }
            }
            _ => return None,
        };
        let broken = match op {
            Add if must_not_wrap => self.comparison(Comparison::ULt, result, a),
            Sub if must_not_wrap => self.comparison(Comparison::ULt, a, result),
            _ => Cond::FALSE,
        };
        Some((result, broken))
    }

    /// Whether `tag` has only bits that are zero in every base that the pointer may have.
    fn fits_alignment(&mut self, pointer: Parts, tag: Term) -> bool {
        let guard = self.guard();
        let largest = self.terms().range(tag, guard).1;
        let mut objects =
            self.values.pointees(pointer, guard).into_iter().map(|pointee| pointee.object);
        objects.all(|object| !object.is_object() || largest < object.align.bytes().into())
    }

    #[inline(never)]
    pub(super) fn overflows(&mut self, op: Overflow, width: u32, lhs: Value, rhs: Value) -> Value {
        self.stats.symbolic_instructions += 1;
        let (a, b, guard) = (self.integer(lhs, width), self.integer(rhs, width), self.guard());
        let overflows = self.terms().overflows_under(op, a.bits, b.bits, guard);
        let bit = self.terms().bit(overflows);
        self.derived(bit, &[a, b])
    }

    /// A result that depends on every bit of its operands.
    pub(super) fn derived(&mut self, bits: Term, operands: &[Parts]) -> Value {
        let result = self.values.with_flaws_of(Parts::plain(bits), operands);
        self.values.pack(result)
    }

    #[inline(never)]
    pub(super) fn unary(&mut self, op: UnaryOp, width: u32, src: Value) -> Value {
        self.stats.symbolic_instructions += 1;
        let src = self.integer(src, width);
        let bits = self.terms().unary(op, src.bits);
        if !matches!(op, UnaryOp::SwapBytes | UnaryOp::ReverseBits) {
            return self.derived(bits, &[src]);
        }
        let undefined = src.undefined.map(|mask| self.terms().unary(op, mask));
        self.values.pack(Parts { bits, undefined, ..src })
    }

    #[inline(never)]
    pub(super) fn cast(
        &mut self,
        op: Cast,
        flags: Flags,
        from: u32,
        to: u32,
        src: Value,
    ) -> Step<Value> {
        self.stats.symbolic_instructions += 1;
        let guard = self.guard();
        let src = if flags == Flags::NONE { src } else { self.checkable(src, from)? };
        if op == Cast::Truncate && flags == Flags::NONE {
            return Ok(self.values.slice(src, from, 0, to, guard));
        }
        if op == Cast::ZeroExtend && flags == Flags::NONE && to > self.pointer_width() {
            let zero = self.terms().constant(to - from, 0);
            return Ok(self
                .values
                .join(&[(src, from), (self.values.plain(zero), to - from)], guard));
        }
        let (src, terms) = (self.integer(src, from), self.terms());
        let mut convert = |term: Term| match op {
            Cast::Truncate => terms.extract(term, 0, to),
            Cast::ZeroExtend => terms.zero_extend(term, to),
            Cast::SignExtend => terms.sign_extend(term, to),
        };
        let result =
            Parts { bits: convert(src.bits), undefined: src.undefined.map(convert), ..src };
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
        self.unless_broken(result, broken, &[src], Fault::OutOfRange(src.bits))
    }

    #[inline(never)]
    pub(super) fn select(
        &mut self,
        width: u32,
        cond: Value,
        then: Value,
        otherwise: Value,
    ) -> Value {
        self.stats.symbolic_instructions += 1;
        let cond = self.values.expand(cond, 1);
        let holds = self.terms().non_zero(cond.bits);
        let chosen = self.values.choose(holds, then, otherwise, width);
        if cond == cond.without_flaws() || then == otherwise && cond.poison.is_none() {
            return chosen;
        }
        let chosen = self.values.expand(chosen, width);
        let result = self.values.with_flaws_of(chosen, &[cond]);
        self.values.pack(result)
    }

    pub(super) fn poison_if(
        &mut self,
        cause: Poison,
        width: u32,
        src: Value,
        cond: Value,
    ) -> Step<Value> {
        if cond == Value::int(0) {
            return Ok(src);
        }
        let cond = self.checkable(cond, 1)?;
        let (src, cond) = (self.values.expand(src, width), self.values.expand(cond, 1));
        let fault = match cause {
            Poison::Arithmetic => Fault::stated(
                FindingKind::Arithmetic,
                "the operand is outside the range that the operation is defined for",
            ),
            Poison::Lane => Fault::stated(FindingKind::OutOfBounds, "the vector has no such lane"),
        };
        let broken = self.terms().non_zero(cond.bits);
        self.unless_broken(src, broken, &[cond], fault)
    }
}
