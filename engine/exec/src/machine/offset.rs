//! Pointer arithmetic, and turning integers back into pointers.

use membound_ir::Flags;
use membound_ops::{BinaryOp, Comparison, Overflow, sign_extend_word, word_mask};
use membound_term::{Cond, Term};
use smallvec::{SmallVec, smallvec};

use super::code::Code;
use super::comparison::has_same_base;
use super::{Machine, Step};
use crate::FindingKind;
use crate::fault::{Fault, Use};
use crate::value::{ObjectId, Parts, Pointee, Region, Value};

pub type Pointees = SmallVec<[Pointee; 2]>;

/// Whether `nuw` or `nusw` is promised without `inbounds`, whose check covers both.
#[inline(always)]
fn must_not_wrap(flags: Flags) -> bool {
    flags.has(Flags::NO_UNSIGNED_WRAP | Flags::NO_SIGNED_WRAP) && !flags.has(Flags::IN_BOUNDS)
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn known_offset(
        &mut self,
        flags: Flags,
        pointer: Value,
        index: Value,
        scale: u64,
    ) -> Option<Value> {
        let (Value::Known { object, bits }, Some(index)) = (pointer, index.as_int()) else {
            return None;
        };
        let width = self.pointer_width();
        let moved = bits.wrapping_add(index.wrapping_mul(scale)) & word_mask(width);
        if flags.has(Flags::IN_BOUNDS) && index != 0 && scale != 0 {
            let delta = sign_extend_word(index, width).checked_mul(scale.try_into().ok()?)?;
            let size = self.surely_live(object)?.size.as_int()?;
            let wraps = delta < 0 && flags.has(Flags::NO_UNSIGNED_WRAP);
            if wraps || bits > size || bits.checked_add_signed(delta)? > size {
                return None;
            }
        } else if must_not_wrap(flags) {
            let delta = i128::from(sign_extend_word(index, width)) * i128::from(scale);
            let from = i128::from(sign_extend_word(bits, width));
            let stays_near =
                object.is_object() && object.reaches(from) && object.reaches(from + delta);
            if delta != 0 && (!stays_near || delta < 0 && flags.has(Flags::NO_UNSIGNED_WRAP)) {
                return None;
            }
        }
        Some(Value::Known { object, bits: moved })
    }

    #[inline(never)]
    pub(super) fn offset(
        &mut self,
        flags: Flags,
        pointer: Value,
        index: Value,
        scale: u64,
    ) -> Step<Value> {
        self.stats.symbolic_instructions += 1;
        let (width, guard) = (self.pointer_width(), self.guard());
        let (pointer, index) = if flags.has(Flags::IN_BOUNDS) || must_not_wrap(flags) {
            (self.checkable(pointer, width)?, self.checkable(index, width)?)
        } else {
            (pointer, index)
        };
        let (mut pointer, index) =
            (self.values.expand(pointer, width), self.values.integer(index, width, guard));
        if flags.has(Flags::TO_MEMBER) {
            pointer = self.values.released(pointer, guard);
        }
        let scale = self.values.word(scale);
        let delta = self.terms().binary(BinaryOp::Mul, index.bits, scale);
        let moved =
            Parts { bits: self.terms().add(pointer.bits, delta), ..pointer.without_flaws() };
        let operands = [pointer, index];
        let mut result = self.values.with_flaws_of(moved, &operands);
        if flags.has(Flags::IN_BOUNDS) && !self.allows(FindingKind::PointerArithmetic) {
            let zero = self.values.word(0);
            let mut wraps = self.terms().overflows_under(Overflow::SMul, index.bits, scale, guard);
            if flags.has(Flags::NO_UNSIGNED_WRAP) {
                let backwards = self.terms().compare_under(Comparison::SLt, delta, zero, guard);
                wraps = self.terms().or(wraps, backwards);
            }
            let moves = self.terms().compare_under(Comparison::Ne, delta, zero, guard);
            let moves = self.terms().or(moves, wraps);
            if self.may(moves) {
                for pointee in self.pointees(pointer) {
                    let when = self.terms().and(pointee.when, moves);
                    for (broken, fault) in
                        self.offset_faults(Pointee { when, ..pointee }, delta, wraps)?
                    {
                        result = self.note_broken(result, broken, &operands, fault)?;
                    }
                }
            }
        }
        if must_not_wrap(flags) {
            let wraps =
                self.address_wraps(flags, [pointer.without_flaws(), moved], index.bits, scale);
            let text = "pointer arithmetic wraps around the address space";
            let fault = Fault::stated(FindingKind::PointerArithmetic, text);
            result = self.note_broken(result, wraps, &operands, fault)?;
        }
        Ok(self.values.pack(result))
    }

    /// `nuw` reads the index as unsigned, and `nusw` as signed. The address is unsigned for both.
    fn address_wraps(
        &mut self,
        flags: Flags,
        [from, to]: [Parts; 2],
        index: Term,
        scale: Term,
    ) -> Cond {
        let (zero, guard) = (self.values.word(0), self.guard());
        let (falls, mut wraps) = (self.comparison(Comparison::ULt, to, from), Vec::new());
        let terms = self.terms();
        if flags.has(Flags::NO_UNSIGNED_WRAP) {
            wraps.extend([terms.overflows_under(Overflow::UMul, index, scale, guard), falls]);
        }
        if flags.has(Flags::NO_SIGNED_WRAP) {
            let delta = terms.binary(BinaryOp::Mul, index, scale);
            let should_fall = terms.compare_under(Comparison::SLt, delta, zero, guard);
            wraps.push(terms.overflows_under(Overflow::SMul, index, scale, guard));
            wraps.push(terms.xor(falls, should_fall));
        }
        self.values.any_of(&wraps)
    }

    /// The ways in which moving the pointer by `delta` is not within one live object.
    fn offset_faults(
        &mut self,
        from: Pointee,
        delta: Term,
        wraps: Cond,
    ) -> Step<SmallVec<[(Cond, Fault); 2]>> {
        let guard = self.within(from.when);
        if guard == Cond::FALSE {
            return Ok(SmallVec::new());
        }
        let place = self.place(from);
        let Some((live, size)) = self.extent(from.object) else {
            if matches!(from.object.region, Region::Stack | Region::Heap) {
                return Ok(smallvec![(from.when, Fault::OffsetInDead(place))]);
            }
            self.reject_undefined_static(from)?;
            let null = self.is_null(from);
            let other = self.terms().and(from.when, !null);
            return Ok(smallvec![
                (null, Fault::OffsetFromNull(delta)),
                (other, Fault::OffsetLeaves(delta, place))
            ]);
        };
        let delta = self.terms().narrow(delta, guard);
        let to = self.terms().add(from.offset, delta);
        let mut leaves = wraps;
        for offset in [from.offset, to] {
            let outside = self.terms().compare_under(Comparison::ULt, size, offset, guard);
            leaves = self.terms().or(leaves, outside);
        }
        let (dead, leaves) =
            (self.terms().and(from.when, !live), self.terms().and(from.when, leaves));
        let gone = Fault::OffsetInDead(crate::fault::Place { size: None, ..place });
        Ok(smallvec![(dead, gone), (leaves, Fault::OffsetLeaves(delta, place))])
    }

    /// `offset_from` needs equal addresses, or two pointers within one live object.
    pub(super) fn require_same_allocation(&mut self, lhs: Value, rhs: Value) -> Step {
        if let (Value::Known { object, bits: a }, Value::Known { object: other, bits: b }) =
            (lhs, rhs)
            && object == other
            && (a == b
                || self
                    .surely_live(object)
                    .and_then(|object| object.size.as_int())
                    .is_some_and(|size| a.max(b) <= size))
        {
            return Ok(());
        }
        if self.allows(FindingKind::PointerArithmetic) {
            return Ok(());
        }
        let (lefts, rights) = (self.resolve(lhs, Use::Address)?, self.resolve(rhs, Use::Address)?);
        for pair in self.pairs(&lefts, &rights) {
            // The linker may well make two such names the ends of one object, as `etext` is.
            if pair.left.object != pair.right.object {
                self.reject_undefined_static(Pointee { when: pair.when, ..pair.left })?;
            }
            let (left, right, place) = (pair.left, pair.right, self.place(pair.left));
            let mut fine;
            if has_same_base(left.object, right.object) {
                fine = self.terms().compare_under(
                    Comparison::Eq,
                    left.offset,
                    right.offset,
                    pair.guard,
                );
                if let Some((mut inside, size)) = self.extent(left.object) {
                    for offset in [left.offset, right.offset] {
                        let fits =
                            self.terms().compare_under(Comparison::ULe, offset, size, pair.guard);
                        inside = self.terms().and(inside, fits);
                    }
                    fine = self.terms().or(fine, inside);
                }
            } else {
                let [a, b] = [left, right].map(|pointee| self.values.address(pointee));
                fine = self.terms().compare_under(Comparison::Eq, a, b, pair.guard);
            }
            let fails = self.terms().and(pair.when, !fine);
            let is_dead =
                left.object == right.object && left.object.is_object() && place.size.is_none();
            self.check(fails, || {
                if is_dead {
                    Fault::OffsetInDead(place)
                } else {
                    Fault::DistanceBetweenObjects(place)
                }
            })?;
        }
        Ok(())
    }

    /// `inttoptr`. Optimised code also uses it to move mere integers, so the object is looked for
    /// only when the pointer is used.
    pub(super) fn integer_to_pointer(&mut self, code: &Code, src: Value) -> Value {
        if src.as_int().is_some() || src == Value::Undefined {
            return src;
        }
        let (width, guard) = (self.pointer_width(), self.guard());
        let parts = self.values.expand(src, width);
        let in_offset = !self.values.objects_in(parts.bits).is_empty();
        if parts.provenance.is_none() && !in_offset {
            return src;
        }
        // rustc compiles these to the same instruction as a cast, so only their names tell.
        let is_bare = self.is_within(code, "without_provenance");
        // This one may yet move to any exposed object, which only its address can tell.
        let is_free = in_offset || self.is_within(code, "with_exposed_provenance");
        let pointees = self.values.pointees(parts, guard);
        let stays = |pointee: &Pointee| pointee.object != ObjectId::BARE;
        if !is_bare && !is_free && pointees.iter().all(stays) {
            return src;
        }
        let integer = self.values.without_provenance(parts, guard);
        let provenance = is_bare.then(|| self.values.provenance(ObjectId::BARE));
        self.values.pack(Parts { provenance, ..integer })
    }

    /// Where a pointer that must be defined may point.
    pub(super) fn resolve(&mut self, pointer: Value, usage: Use) -> Step<Pointees> {
        let width = self.pointer_width();
        let pointer = self.defined(pointer, width, usage)?;
        let pointer = self.values.expand(pointer, width);
        Ok(self.pointees(pointer))
    }

    pub(super) fn pointees(&mut self, pointer: Parts) -> Pointees {
        let mut found = Pointees::new();
        for pointee in self.values.pointees(pointer, self.state.guard) {
            if pointee.object != ObjectId::NONE || self.values.terms.is_constant(pointee.offset) {
                found.push(pointee);
                continue;
            }
            let guard = self.within(pointee.when);
            for (when, address) in self.terms().alternatives(pointee.offset, guard) {
                let when = self.terms().and(pointee.when, when);
                self.find_objects(when, address, &mut found);
            }
        }
        found
    }

    /// An address belongs to the one object that it was computed from. Otherwise it belongs to
    /// whichever of the objects involved it falls in.
    fn find_objects(&mut self, mut when: Cond, address: Term, found: &mut Pointees) {
        let mut objects = self.values.objects_in(address);
        let only_source = objects.len() == 1;
        if objects.is_empty() && !self.values.terms.is_constant(address) {
            objects = self.values.objects_tested_by(self.state.guard);
        }
        let mut candidates = Vec::new();
        for object in objects {
            let base = self.values.base(object);
            let offset = self.terms().sub(address, base);
            if only_source {
                return found.push(Pointee { when, object, offset, window: None });
            }
            candidates.push((object, offset, self.extent(object)));
        }
        // The inside of a live object comes first, then its end, then where a dead one was.
        for (op, wants_live) in
            [(Comparison::ULt, true), (Comparison::Eq, true), (Comparison::ULt, false)]
        {
            for &(object, offset, extent) in &candidates {
                let (live, size) =
                    extent.unwrap_or_else(|| (Cond::FALSE, self.values.word(object.room())));
                let fits = self.terms().compare(op, offset, size);
                let fits = self.terms().and(fits, if wants_live { live } else { !live });
                let here = self.terms().and(when, fits);
                if self.may(here) {
                    found.push(Pointee { when: here, object, offset, window: None });
                    when = self.terms().and(when, !fits);
                }
            }
        }
        if self.may(when) {
            found.push(Pointee { when, object: ObjectId::NONE, offset: address, window: None });
        }
    }
}
