//! What a pointer may access. In a symbolic value it is a number, given on first use.

use membound_term::Term;
use rustc_hash::FxHashMap;

use super::{ObjectId, Values, Window};

const WIDTH: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Provenance {
    pub object: ObjectId,
    pub window: Option<Window>,
}

impl Provenance {
    pub const NONE: Provenance = Provenance::whole(ObjectId::NONE);

    pub const fn whole(object: ObjectId) -> Provenance {
        Provenance { object, window: None }
    }
}

pub(super) struct Provenances {
    /// By number. Zero is that of an integer.
    all: Vec<Provenance>,
    numbers: FxHashMap<Provenance, Term>,
    has_windows: bool,
}

impl Default for Provenances {
    fn default() -> Provenances {
        Provenances {
            all: vec![Provenance::NONE],
            numbers: FxHashMap::default(),
            has_windows: false,
        }
    }
}

impl Provenances {
    pub fn has_windows(&self) -> bool {
        self.has_windows
    }
}

impl Values {
    /// That of the pointer which the object's allocation returned.
    pub fn provenance(&mut self, object: ObjectId) -> Term {
        self.number(Provenance::whole(object))
    }

    pub(super) fn number(&mut self, provenance: Provenance) -> Term {
        let Provenances { all, numbers, has_windows } = &mut self.provenances;
        *numbers.entry(provenance).or_insert_with(|| {
            if provenance == Provenance::NONE {
                return self.terms.constant(WIDTH, 0);
            }
            *has_windows |= provenance.window.is_some();
            all.push(provenance);
            self.terms.constant(WIDTH, all.len() as u128 - 1)
        })
    }

    /// None if the term is not a constant.
    pub(super) fn numbered(&self, number: Term) -> Option<Provenance> {
        Some(self.provenances.all[self.terms.as_u128(number)? as usize])
    }
}
