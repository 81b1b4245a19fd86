//! What a register or memory cell holds: bits, provenance, undefined bits and poison.
//!
//! A value with provenance stands for the address `base(object) + bits`. The base is made only
//! when the program looks at an address (see [`address`]), so most pointers never meet the solver.

mod address;
mod arena;
mod choice;
mod deferred;
mod flaws;
mod object;
mod pieces;
mod provenance;
mod reading;
mod tags;
mod window;

use membound_ir::Target;
use membound_term::{Array, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

pub use address::{Pointee, Pointees};
pub use object::{MARGIN, ObjectId, Region};
pub use pieces::Dismantled;
use provenance::{Provenance, Provenances};
use reading::Reading;
pub use tags::{Arms, Origin, Rights, Tag, Tags};
pub use window::Window;

/// A value does not know its width; the instruction or cell that holds it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    /// At most 64 bits, zero-extended.
    Known {
        object: ObjectId,
        tag: Tag,
        bits: u64,
    },
    /// Every bit is undefined.
    #[default]
    Undefined,
    /// Defined, and without provenance. Constants over 64 bits are among these.
    Plain(Term),
    Pointer {
        provenance: Term,
        tag: Tag,
        offset: Term,
    },
    /// May have undefined bits or be poison: an index into [`Values::flawed`].
    Flawed(u32),
    /// Only in memory: an index into [`Values::deferred`]. It may turn out to be any of the others.
    Deferred(u32),
}

impl Value {
    #[inline]
    pub const fn int(bits: u64) -> Value {
        Value::pointer(ObjectId::NONE, bits)
    }

    #[inline]
    pub const fn pointer(object: ObjectId, offset: u64) -> Value {
        Value::Known { object, tag: Tag::ROOT, bits: offset }
    }

    #[inline]
    pub fn as_int(self) -> Option<u64> {
        match self {
            Value::Known { object, bits, .. } if object.region == Region::None => Some(bits),
            _ => None,
        }
    }

    #[inline]
    pub fn is_defined(self) -> bool {
        !matches!(self, Value::Undefined | Value::Flawed(_) | Value::Deferred(_))
    }
}

/// A value spelled out in terms. An absent part is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parts {
    /// Meaningless where `undefined` has a one.
    pub bits: Term,
    /// A choice between the numbers of provenances.
    pub provenance: Option<Term>,
    /// Meaningless without provenance.
    pub tag: Tag,
    pub undefined: Option<Term>,
    /// A choice between zero and the codes of the finding kinds that made the poison.
    pub poison: Option<Term>,
}

impl Parts {
    pub fn plain(bits: Term) -> Parts {
        Parts { bits, provenance: None, tag: Tag::ROOT, undefined: None, poison: None }
    }

    pub fn without_flaws(self) -> Parts {
        Parts { undefined: None, poison: None, ..self }
    }
}

/// Owns what symbolic values refer to.
pub struct Values {
    terms: Terms,
    target: Target,
    flawed: Vec<Parts>,
    flawed_index: FxHashMap<Parts, u32>,
    deferred: deferred::Deferred,
    addresses: address::Addresses,
    provenances: Provenances,
    tags: Tags,
    dismantled: Dismantled,
    reading: Reading,
    /// The arrays that reads of forgotten bytes have made.
    unknown: FxHashSet<Array>,
}

impl Values {
    pub fn new(target: Target) -> Values {
        Values {
            terms: Terms::new(),
            target,
            flawed: Vec::new(),
            flawed_index: FxHashMap::default(),
            deferred: deferred::Deferred::default(),
            addresses: address::Addresses::default(),
            provenances: Provenances::default(),
            tags: Tags::default(),
            dismantled: Dismantled::default(),
            reading: Reading::default(),
            unknown: FxHashSet::default(),
        }
    }

    #[inline]
    pub fn reading(&mut self) -> &mut Reading {
        &mut self.reading
    }

    #[inline]
    pub fn terms(&mut self) -> &mut Terms {
        &mut self.terms
    }

    #[inline]
    pub fn terms_ref(&self) -> &Terms {
        &self.terms
    }

    #[inline(always)]
    pub fn tags(&self) -> &Tags {
        &self.tags
    }

    #[inline(always)]
    pub fn tags_mut(&mut self) -> &mut Tags {
        &mut self.tags
    }

    pub fn tag_of(&self, value: Value) -> Option<Tag> {
        match value {
            Value::Known { object, tag, .. } => object.is_object().then_some(tag),
            Value::Pointer { tag, .. } => Some(tag),
            Value::Flawed(index) => {
                self.flawed[index as usize].provenance.map(|_| self.flawed[index as usize].tag)
            }
            Value::Deferred(index) => self.deferred.tag(index),
            Value::Undefined | Value::Plain(_) => None,
        }
    }

    pub fn has_provenance(&self, value: Value) -> bool {
        match value {
            Value::Known { .. } => value.as_int().is_none(),
            _ => self.tag_of(value).is_some(),
        }
    }

    pub fn unknown_array(&mut self) -> Array {
        let array = self.terms.array();
        self.unknown.insert(array);
        array
    }

    pub fn is_unknown(&self, array: Array) -> bool {
        self.unknown.contains(&array)
    }

    pub fn has_read_unknown(&self) -> bool {
        !self.unknown.is_empty()
    }

    /// Those of the values that are kept here for good.
    pub fn kept_tags(&self) -> impl Iterator<Item = Tag> {
        let whole = self.dismantled.wholes().filter_map(|whole| self.tag_of(whole));
        self.flawed.iter().map(|parts| parts.tag).chain(whole)
    }

    pub fn dismantled(&self) -> Dismantled {
        self.dismantled.clone()
    }

    /// Goes back to when `first` was the next tag. No value that is still in use is newer.
    pub fn rewind(&mut self, first: Tag, dismantled: Dismantled) {
        self.dismantled = dismantled;
        self.deferred.forget_tags_from(first);
        self.tags.forget_from(first);
    }

    /// The same value, unless it has provenance.
    pub fn with_tag(&mut self, value: Value, tag: Tag) -> Value {
        match value {
            Value::Known { object, bits, .. } if object.is_object() => {
                Value::Known { object, tag, bits }
            }
            Value::Pointer { provenance, offset, .. } => Value::Pointer { provenance, tag, offset },
            Value::Flawed(index) => self.pack(Parts { tag, ..self.flawed[index as usize] }),
            _ => value,
        }
    }

    #[inline]
    pub fn target(&self) -> Target {
        self.target
    }

    /// A constant as wide as a pointer.
    pub fn word(&mut self, bits: u64) -> Term {
        self.terms.constant(self.target.pointer_width, bits.into())
    }

    pub fn as_word(&self, term: Term) -> Option<u64> {
        self.terms.as_u128(term).and_then(|bits| bits.try_into().ok())
    }

    pub fn expand(&mut self, value: Value, width: u32) -> Parts {
        match value {
            Value::Known { object, tag, bits } => Parts {
                provenance: (object != ObjectId::NONE)
                    .then(|| self.number(Provenance { object, window: None })),
                tag,
                ..Parts::plain(self.terms.constant(width, bits.into()))
            },
            Value::Undefined => Parts {
                undefined: Some(self.terms.ones(width)),
                ..Parts::plain(self.terms.constant(width, 0))
            },
            Value::Plain(bits) => Parts::plain(bits),
            Value::Pointer { provenance, tag, offset } => {
                Parts { provenance: Some(provenance), tag, ..Parts::plain(offset) }
            }
            Value::Flawed(index) => self.flawed[index as usize],
            Value::Deferred(index) => self.expand_deferred(index),
        }
    }

    pub fn plain(&self, bits: Term) -> Value {
        match self.as_word(bits) {
            Some(known) if self.terms.width(bits) <= 64 => Value::int(known),
            _ => Value::Plain(bits),
        }
    }

    /// The simplest value with these parts.
    pub fn pack(&mut self, parts: Parts) -> Value {
        let present = |part: Option<Term>| part.filter(|&term| !self.terms.is_zero(term));
        let provenance = present(parts.provenance);
        let tag = provenance.map_or(Tag::ROOT, |_| parts.tag);
        let parts = Parts {
            bits: parts.bits,
            provenance,
            tag,
            undefined: present(parts.undefined),
            poison: present(parts.poison),
        };
        if parts.undefined.is_some() || parts.poison.is_some() {
            return self.pack_flawed(parts);
        }
        let Some(provenance) = parts.provenance else { return self.plain(parts.bits) };
        match (self.numbered(provenance), self.as_word(parts.bits)) {
            (Some(Provenance { object, window: None }), Some(bits)) => {
                Value::Known { object, tag, bits }
            }
            _ => Value::Pointer { provenance, tag, offset: parts.bits },
        }
    }

    fn pack_flawed(&mut self, parts: Parts) -> Value {
        let ones = self.terms.ones(self.terms.width(parts.bits));
        if parts.poison.is_none() && parts.undefined == Some(ones) {
            return Value::Undefined;
        }
        Value::Flawed(*self.flawed_index.entry(parts).or_insert_with(|| {
            self.flawed.push(parts);
            self.flawed.len() as u32 - 1
        }))
    }
}
