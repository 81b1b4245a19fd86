//! Joining values that hold under different conditions, and taking such a choice apart again.

use membound_term::{Cond, Term};
use smallvec::SmallVec;

use super::{Parts, Tag, Value, Values};

impl Values {
    /// A value equal to `value` wherever `guard` holds. This is what turns a merged loop counter
    /// back into a constant.
    #[inline]
    pub fn narrow(&mut self, value: Value, guard: Cond) -> Value {
        match value {
            Value::Known { .. } | Value::Undefined => value,
            Value::Deferred(_) => {
                let resolved = self.resolve(value, guard);
                self.narrow(resolved, guard)
            }
            _ => self.narrow_symbolic(value, guard),
        }
    }

    fn narrow_symbolic(&mut self, value: Value, guard: Cond) -> Value {
        // A symbolic value has its terms already, so no width is needed.
        let parts = self.expand(value, 0);
        let mut narrow = |term: Term| self.terms.narrow(term, guard);
        let narrowed = Parts {
            bits: narrow(parts.bits),
            provenance: parts.provenance.map(&mut narrow),
            tag: parts.tag,
            undefined: parts.undefined.map(&mut narrow),
            poison: parts.poison.map(&mut narrow),
        };
        if narrowed == parts { value } else { self.pack(narrowed) }
    }

    /// Whether merging the two would only make data more symbolic, and no pointer, length or index.
    pub fn are_alike(&self, a: Value, b: Value) -> bool {
        let is_data = |value| match value {
            Value::Plain(bits) => self.terms.width(bits) < self.target.pointer_width,
            Value::Undefined => true,
            _ => false,
        };
        let untagged = |value| match value {
            Value::Known { object, bits, .. } => Value::pointer(object, bits),
            Value::Pointer { provenance, offset, .. } => {
                Value::Pointer { provenance, tag: Tag::ROOT, offset }
            }
            other => other,
        };
        untagged(a) == untagged(b) || is_data(a) || is_data(b)
    }

    /// A choice among the tags, which nothing else depends on.
    pub fn arbitrary_tag(&mut self, tags: &[Tag]) -> Tag {
        if let [only] = *tags {
            return only;
        }
        let arm = |&tag: &Tag| {
            let is_chosen = self.terms.variable(1);
            (self.terms.non_zero(is_chosen), tag)
        };
        let arms: Vec<(Cond, Tag)> = tags.iter().map(arm).collect();
        self.tags.choice(arms.into_iter())
    }

    pub fn choose(&mut self, cond: Cond, then: Value, otherwise: Value, width: u32) -> Value {
        match cond {
            Cond::TRUE => then,
            Cond::FALSE => otherwise,
            _ => self.choose_among(&[(cond, then), (!cond, otherwise)], width),
        }
    }

    /// The conditions are disjoint. Where none holds, the result is any of the values.
    pub fn choose_among(&mut self, arms: &[(Cond, Value)], width: u32) -> Value {
        let Some(&(_, first)) = arms.first() else { return Value::Undefined };
        if arms.iter().all(|&(_, value)| value == first) {
            return first;
        }
        let all: SmallVec<[(Cond, Parts); 4]> =
            arms.iter().map(|&(cond, value)| (cond, self.expand(value, width))).collect();
        // The bits under a full mask mean nothing, so they need no case of their own.
        let meaningful: SmallVec<[(Cond, Parts); 4]> = (all.iter().zip(arms))
            .filter(|(_, arm)| arm.1 != Value::Undefined)
            .map(|(&arm, _)| arm)
            .collect();
        let bits: SmallVec<[(Cond, Term); 4]> =
            meaningful.iter().map(|&(cond, parts)| (cond, parts.bits)).collect();
        let pointers = meaningful.iter().filter(|(_, parts)| parts.provenance.is_some());
        let parts = Parts {
            tag: self.tags.choice(pointers.map(|&(cond, parts)| (cond, parts.tag))),
            bits: self.cases(&bits),
            provenance: self.choose_part(&meaningful, |parts| parts.provenance),
            undefined: self.choose_part(&all, |parts| parts.undefined),
            poison: self.choose_part(&all, |parts| parts.poison),
        };
        self.pack(parts)
    }

    fn choose_part(
        &mut self,
        arms: &[(Cond, Parts)],
        part: impl Fn(&Parts) -> Option<Term>,
    ) -> Option<Term> {
        let sample = arms.iter().find_map(|(_, parts)| part(parts))?;
        let zero = self.terms.constant(self.terms.width(sample), 0);
        let arms: SmallVec<[(Cond, Term); 4]> =
            arms.iter().map(|(cond, parts)| (*cond, part(parts).unwrap_or(zero))).collect();
        Some(self.cases(&arms))
    }

    /// Like `Terms::cases`, for at least one arm.
    pub fn cases(&mut self, arms: &[(Cond, Term)]) -> Term {
        match *arms {
            [(_, only)] => only,
            [(cond, then), (_, otherwise)] => self.terms.ite(cond, then, otherwise),
            _ => self.terms.cases(arms),
        }
    }

    /// As a balanced tree, so that a long list does not rebuild one growing condition.
    pub fn any_of(&mut self, conds: &[Cond]) -> Cond {
        match *conds {
            [] => Cond::FALSE,
            [only] => only,
            _ => {
                let (left, right) = conds.split_at(conds.len() / 2);
                let (left, right) = (self.any_of(left), self.any_of(right));
                self.terms.or(left, right)
            }
        }
    }
}
