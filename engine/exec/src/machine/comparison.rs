//! Comparing integers and pointers. Addresses are looked at only when nothing else decides.

use membound_ops::Comparison;
use membound_term::{Cond, Term};
use rustc_hash::FxHashMap;

use super::Machine;
use crate::value::{ObjectId, Parts, Pointee, Region, Value};

/// Offsets that a check has confined to their object, each with the runs that were checked. Those
/// that fail the check need no further care.
#[derive(Clone, Default)]
pub struct InBounds(FxHashMap<(ObjectId, Term), Cond>);

/// Two places that two pointers may point to at once.
pub struct Pair {
    pub when: Cond,
    /// The current runs in which they do.
    pub guard: Cond,
    pub left: Pointee,
    pub right: Pointee,
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn compare(&mut self, op: Comparison, width: u32, lhs: Value, rhs: Value) -> Value {
        self.stats.symbolic_instructions += 1;
        let (a, b) = (self.values.expand(lhs, width), self.values.expand(rhs, width));
        let holds = self.comparison(op, a, b);
        let bit = self.terms().bit(holds);
        if a.provenance.is_some() || b.provenance.is_some() {
            return self.derived(bit, &[a, b]);
        }
        let open = self.values.comparison_is_undefined(op, a, b);
        let (undefined, poison) =
            (self.values.mask_when(open, 1), self.values.first_poison(&[a, b]));
        self.values.pack(Parts { undefined, poison, ..Parts::plain(bit) })
    }

    /// Takes no account of undefined bits.
    pub(super) fn comparison(&mut self, op: Comparison, a: Parts, b: Parts) -> Cond {
        let guard = self.guard();
        self.observe_comparison(op, a, b);
        if a.provenance.is_none() && b.provenance.is_none() {
            return self.terms().compare_under(op, a.bits, b.bits, guard);
        }
        let (lefts, rights) = (self.values.pointees(a, guard), self.values.pointees(b, guard));
        let (mut holds, mut fails) = (Cond::FALSE, Cond::FALSE);
        for pair in self.pairs(&lefts, &rights) {
            let result = self.compare_pair(op, &pair);
            let (yes, no) =
                (self.terms().and(pair.when, result), self.terms().and(pair.when, !result));
            (holds, fails) = (self.terms().or(holds, yes), self.terms().or(fails, no));
        }
        if fails == Cond::FALSE { Cond::TRUE } else { holds }
    }

    pub(super) fn pairs(&mut self, lefts: &[Pointee], rights: &[Pointee]) -> Vec<Pair> {
        let mut pairs = Vec::new();
        for &left in lefts {
            for &right in rights {
                let when = self.terms().and(left.when, right.when);
                let guard = self.within(when);
                if guard != Cond::FALSE {
                    let [left, right] = [left, right].map(|pointee| Pointee {
                        offset: self.terms().narrow(pointee.offset, guard),
                        ..pointee
                    });
                    pairs.push(Pair { when, guard, left, right });
                }
            }
        }
        pairs
    }

    /// Whether the two have the same base in every current run, so that it cancels.
    pub(super) fn share_objects(&mut self, a: Parts, b: Parts) -> bool {
        if a.provenance == b.provenance {
            return true;
        }
        let guard = self.guard();
        let (lefts, rights) = (self.values.pointees(a, guard), self.values.pointees(b, guard));
        self.pairs(&lefts, &rights)
            .iter()
            .all(|pair| has_same_base(pair.left.object, pair.right.object))
    }

    fn compare_pair(&mut self, op: Comparison, pair: &Pair) -> Cond {
        let Pair { guard, left, right, .. } = *pair;
        let is_equality = matches!(op, Comparison::Eq | Comparison::Ne);
        if has_same_base(left.object, right.object) {
            let on_offsets = match op {
                _ if is_equality || !left.object.is_object() => Some(op),
                _ if !(self.is_near_its_object(left, guard)
                    && self.is_near_its_object(right, guard)) =>
                {
                    None
                }
                Comparison::ULt => Some(Comparison::SLt),
                Comparison::ULe => Some(Comparison::SLe),
                _ => None,
            };
            if let Some(op) = on_offsets {
                return self.terms().compare_under(op, left.offset, right.offset, guard);
            }
            if self.inducer.has_generalised() && matches!(op, Comparison::ULt | Comparison::ULe) {
                return self.compare_unranged(op, pair);
            }
        } else if is_equality {
            let apart = self.surely_apart(pair);
            let mut equal = self.equal_by_merging(pair).unwrap_or(Cond::FALSE);
            if self.terms().intersects(guard, !apart) {
                let by_address = self.compare_addresses(Comparison::Eq, pair);
                let by_address = self.terms().and(!apart, by_address);
                equal = self.terms().or(equal, by_address);
            }
            return if op == Comparison::Eq { equal } else { !equal };
        }
        self.compare_addresses(op, pair)
    }

    /// Offsets that only an invariant keeps near their object. The solver finds it far easier to
    /// see that they are near than that the sums with the base do not wrap.
    fn compare_unranged(&mut self, op: Comparison, pair: &Pair) -> Cond {
        let (a, b) = (pair.left.offset, pair.right.offset);
        let (by_address, room) = (self.compare_addresses(op, pair), pair.left.object.room());
        let terms = self.terms();
        let [a_is_near, b_is_near] = [a, b].map(|offset| terms.within(offset, 0, room.into()));
        let (near, by_offset) = (terms.and(a_is_near, b_is_near), terms.compare(op, a, b));
        let (by_offset, by_address) = (terms.and(near, by_offset), terms.and(!near, by_address));
        let holds = terms.or(by_offset, by_address);
        terms.decide(holds, pair.guard)
    }

    fn compare_addresses(&mut self, op: Comparison, pair: &Pair) -> Cond {
        let (a, b) = (self.values.address(pair.left), self.values.address(pair.right));
        self.terms().compare_under(op, a, b, pair.guard)
    }

    fn is_near_its_object(&mut self, pointee: Pointee, guard: Cond) -> bool {
        let (low, high) = self.terms().signed_range(pointee.offset, guard);
        let checked = self.in_bounds.0.get(&(pointee.object, pointee.offset)).copied();
        pointee.object.reaches(low) && pointee.object.reaches(high)
            || checked.is_some_and(|runs| !self.terms().intersects(guard, !runs))
    }

    pub(super) fn note_in_bounds(&mut self, object: ObjectId, offset: Term, runs: Cond) {
        self.in_bounds.0.insert((object, offset), runs);
    }

    /// When pointers with different bases cannot be equal. One that is past the end, dangling or
    /// into an empty object may equal any other.
    fn surely_apart(&mut self, pair: &Pair) -> Cond {
        let Pair { guard, left, right, .. } = *pair;
        let (pointer, other) = if left.object.is_object() { (left, right) } else { (right, left) };
        if !other.object.is_object() {
            return (self.values.terms.is_zero(other.offset)
                && self.is_near_its_object(pointer, guard))
            .into();
        }
        let (first, second) =
            (self.is_strictly_inside(pointer, guard), self.is_strictly_inside(other, guard));
        self.terms().and(first, second)
    }

    fn is_strictly_inside(&mut self, pointee: Pointee, guard: Cond) -> Cond {
        let (live, size) = match self.extent(pointee.object) {
            Some(extent) => extent,
            None if pointee.object.region == Region::Code => (Cond::TRUE, self.values.word(1)),
            None => return Cond::FALSE,
        };
        let inside = self.terms().compare_under(Comparison::ULt, pointee.offset, size, guard);
        self.terms().and(live, inside)
    }
}

pub fn has_same_base(a: ObjectId, b: ObjectId) -> bool {
    a == b || !a.is_object() && !b.is_object()
}
