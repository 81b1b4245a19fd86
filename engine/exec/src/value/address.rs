//! Addresses. An object's base is a variable, made when the program first looks at it, with only
//! the alignment that was promised.

use membound_ops::{BinaryOp, word_mask};
use membound_term::{Cond, Node, Part, Term};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::object::MARGIN;
use super::{ObjectId, Parts, Provenance, Tag, Value, Values, Window};

/// The lowest bits of a base are a small variable of their own. Code that tests alignment sees
/// only that one, which conditions can decide without the solver.
const LOW_BITS: u32 = 6;

#[derive(Default)]
pub(super) struct Addresses {
    bases: FxHashMap<ObjectId, Base>,
    owners: FxHashMap<Term, ObjectId>,
    mentioned: FxHashMap<Term, SmallVec<[ObjectId; 2]>>,
    /// The end of the last object in the layout that models prefer, where nothing overlaps.
    preferred_end: u64,
}

#[derive(Clone, Copy)]
struct Base {
    address: Term,
    low: Term,
}

/// One of the places that a pointer may point to.
#[derive(Clone, Copy, Debug)]
pub struct Pointee {
    pub when: Cond,
    pub object: ObjectId,
    /// The address itself if there is no object.
    pub offset: Term,
    /// The part of the object that the pointer is good for, if not all of it.
    pub window: Option<Window>,
    pub tag: Tag,
}

pub type Pointees = SmallVec<[Pointee; 2]>;

impl Values {
    pub fn pointees(&mut self, pointer: Parts, guard: Cond) -> Pointees {
        let at = |when, offset, Provenance { object, window }| Pointee {
            when,
            object,
            offset,
            window,
            tag: pointer.tag,
        };
        let Some(number) = pointer.provenance else {
            return smallvec![at(Cond::TRUE, pointer.bits, Provenance::NONE)];
        };
        if let Some(only) = self.numbered(number) {
            return smallvec![at(Cond::TRUE, pointer.bits, only)];
        }
        (self.terms.alternatives(number, guard).into_iter())
            .map(|(when, number)| {
                let provenance = self.numbered(number).expect("it is a choice of constants");
                let within = self.terms.and(guard, when);
                at(when, self.terms.narrow(pointer.bits, within), provenance)
            })
            .collect()
    }

    /// The inverse of [`Values::pointees`]. It has the flaws of `like`, and is that if there are none.
    pub fn pointing_to(&mut self, pointees: &[Pointee], like: Parts) -> Parts {
        if pointees.is_empty() {
            return like;
        }
        let offsets: Vec<(Cond, Term)> = pointees.iter().map(|it| (it.when, it.offset)).collect();
        let numbers: Vec<(Cond, Term)> =
            pointees.iter().map(|&it| (it.when, self.provenance_of(it))).collect();
        let tag = self.tags.choice(pointees.iter().map(|it| (it.when, it.tag)));
        Parts { bits: self.cases(&offsets), provenance: Some(self.cases(&numbers)), tag, ..like }
    }

    /// The value with its provenance folded into its bits.
    pub fn integer(&mut self, value: Value, width: u32, guard: Cond) -> Parts {
        let parts = self.expand(value, width);
        self.without_provenance(parts, guard)
    }

    pub fn without_provenance(&mut self, parts: Parts, guard: Cond) -> Parts {
        if parts.provenance.is_none() {
            return parts;
        }
        let bits = self.map_pointees(parts, guard, Values::address);
        Parts { bits, provenance: None, ..parts }
    }

    pub fn map_pointees(
        &mut self,
        pointer: Parts,
        guard: Cond,
        mut map: impl FnMut(&mut Values, Pointee) -> Term,
    ) -> Term {
        let arms: SmallVec<[(Cond, Term); 2]> = (self.pointees(pointer, guard).into_iter())
            .map(|pointee| (pointee.when, map(self, pointee)))
            .collect();
        if arms.is_empty() { pointer.bits } else { self.cases(&arms) }
    }

    pub fn address(&mut self, pointee: Pointee) -> Term {
        if !pointee.object.is_object() {
            return pointee.offset;
        }
        let base = self.base(pointee.object);
        self.terms.add(base, pointee.offset)
    }

    /// `address & mask`, with no more of the base than that needs.
    pub fn masked_address(&mut self, pointee: Pointee, mask: u64) -> Term {
        let bits = if !pointee.object.is_object() || mask < pointee.object.align.bytes() {
            pointee.offset
        } else if mask < 1 << LOW_BITS {
            let low = self.base_of(pointee.object).low;
            // Spelled out where few values remain, which keeps conditions on them exact.
            let relevant = self.word(word_mask(u64::BITS - mask.leading_zeros()));
            let low = self.terms.binary(BinaryOp::And, low, relevant);
            let low = self.terms.narrow(low, Cond::TRUE);
            self.terms.add(low, pointee.offset)
        } else {
            self.address(pointee)
        };
        let mask = self.word(mask);
        self.terms.binary(BinaryOp::And, bits, mask)
    }

    pub fn base(&mut self, object: ObjectId) -> Term {
        self.base_of(object).address
    }

    fn base_of(&mut self, object: ObjectId) -> Base {
        if let Some(&base) = self.addresses.bases.get(&object) {
            return base;
        }
        let (width, align) = (self.target.pointer_width, u32::from(object.align.0));
        let shift = align.max(LOW_BITS);
        let first = MARGIN.div_ceil(1 << shift);
        let last =
            (word_mask(width).saturating_sub(object.room() + 2 * MARGIN) >> shift).max(first);
        let preferred = ((self.addresses.preferred_end >> shift) + first + 1).min(last);
        self.addresses.preferred_end = (preferred << shift).saturating_add(object.room());

        let high = self.terms.bounded_variable(width - shift, first, last, preferred);
        self.addresses.owners.insert(high, object);
        let high = self.shifted(high, shift);
        let low = if align < LOW_BITS {
            let low = self.terms.variable(LOW_BITS - align);
            self.shifted(low, align)
        } else {
            self.word(0)
        };
        let base = Base { address: self.terms.add(high, low), low };
        self.addresses.bases.insert(object, base);
        base
    }

    fn shifted(&mut self, term: Term, by: u32) -> Term {
        let (wide, by) =
            (self.terms.zero_extend(term, self.target.pointer_width), self.word(by.into()));
        self.terms.binary(BinaryOp::Shl, wide, by)
    }

    /// Whether it may have provenance, or have been computed from an address.
    pub fn may_be_pointer(&mut self, value: Value) -> bool {
        match value {
            Value::Known { object, .. } => object != ObjectId::NONE,
            Value::Undefined => false,
            _ => {
                let parts = self.expand(value, 0);
                parts.provenance.is_some() || !self.objects_in(parts.bits).is_empty()
            }
        }
    }

    /// The objects whose addresses the term was computed from.
    pub fn objects_in(&mut self, term: Term) -> SmallVec<[ObjectId; 2]> {
        if self.addresses.owners.is_empty() || self.terms.is_constant(term) {
            return SmallVec::new();
        }
        if let Some(objects) = self.addresses.mentioned.get(&term) {
            return objects.clone();
        }
        let objects = self.owners(&self.terms.variables(term));
        self.addresses.mentioned.insert(term, objects.clone());
        objects
    }

    /// The runs in which the object's address is among the term's operands, and not only in a choice
    /// that was not made, or in the test that made it.
    pub fn is_computed_from(&mut self, term: Term, object: ObjectId) -> Cond {
        let mut runs: FxHashMap<Term, Cond> = FxHashMap::default();
        for part in self.terms.new_parts([Part::Term(term)], |part| matches!(part, Part::Cond(_))) {
            let Part::Term(part) = part else { continue };
            let ways: Vec<Cond> = match self.terms.node(part).clone() {
                _ if self.addresses.owners.get(&part) == Some(&object) => vec![Cond::TRUE],
                Node::Cases(cases) if cases.iter().any(|it| runs[&it.1] != Cond::TRUE) => {
                    cases.iter().map(|&(cond, leaf)| self.terms.and(cond, runs[&leaf])).collect()
                }
                node => node.operands().iter().map(|operand| runs[operand]).collect(),
            };
            runs.insert(part, self.terms.any(&ways));
        }
        runs[&term]
    }

    /// The objects whose addresses the condition depends on.
    pub fn objects_tested_by(&self, cond: Cond) -> SmallVec<[ObjectId; 2]> {
        if self.addresses.owners.is_empty() {
            return SmallVec::new();
        }
        self.owners(&self.terms.variables_of(cond))
    }

    fn owners(&self, variables: &[Term]) -> SmallVec<[ObjectId; 2]> {
        let mut objects: SmallVec<[ObjectId; 2]> = variables
            .iter()
            .filter_map(|variable| self.addresses.owners.get(variable).copied())
            .collect();
        objects.sort_unstable();
        objects
    }
}
