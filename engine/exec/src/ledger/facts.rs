//! What one operation has established or chosen, and a later one has to agree with.

use membound_term::{Cond, Term};
use rustc_hash::FxHashMap;

use crate::diagnosis::Approximation;
use crate::value::{ObjectId, Pointee};

#[derive(Default)]
pub struct Facts {
    /// Offsets that a check has confined to their object, each with the runs that were checked.
    in_bounds: FxHashMap<(ObjectId, Term), Cond>,
    /// Equal operands give equal results.
    math_results: FxHashMap<(&'static str, Vec<Term>), Term>,
    first_approximation: Option<Approximation>,
    canonical_floats: FxHashMap<Term, CanonicalFloat>,
    /// For two statics or functions, the runs in which they are one. None if they never are.
    shared_addresses: FxHashMap<(ObjectId, ObjectId), Option<Cond>>,
    /// For each list of variadic arguments, the offsets of those that have a sort.
    variadic: FxHashMap<ObjectId, Vec<(u64, Sort)>>,
    /// The blocks that `mem::device` has declared, each for some runs and with its length.
    registers: Vec<(Pointee, Term)>,
}

/// For a result whose NaN has open bits, the same with the canonical NaN. Another float operation
/// cannot tell the two apart, and is cheaper on the second.
#[derive(Clone, Copy)]
pub struct CanonicalFloat {
    pub bits: Term,
    pub has_payload: Cond,
}

/// A real call sorts variadic arguments into integer and floating-point registers. These are the ones that
/// are not integers or pointers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Float,
    /// A struct that found no registers, and may be read as of either class.
    Spilled,
    /// A struct that never travels in registers.
    Large,
}

pub(super) struct Mark(Facts);

impl Facts {
    pub(super) fn mark(&self) -> Mark {
        // The last three follow from their keys, whatever has run.
        let Facts {
            in_bounds,
            math_results,
            first_approximation,
            registers,
            canonical_floats: _,
            shared_addresses: _,
            variadic: _,
        } = self;
        Mark(Facts {
            in_bounds: in_bounds.clone(),
            math_results: math_results.clone(),
            first_approximation: *first_approximation,
            registers: registers.clone(),
            ..Facts::default()
        })
    }

    /// A result of libm that was kept would be a variable that no iteration replaces.
    pub(super) fn rewind(&mut self, Mark(then): Mark) {
        self.in_bounds = then.in_bounds;
        self.math_results = then.math_results;
        self.first_approximation = then.first_approximation;
        self.registers = then.registers;
    }

    #[inline]
    pub fn registers(&self) -> &[(Pointee, Term)] {
        &self.registers
    }

    pub fn declare_registers(&mut self, start: Pointee, len: Term) {
        self.registers.push((start, len));
    }

    pub fn note_in_bounds(&mut self, object: ObjectId, offset: Term, runs: Cond) {
        self.in_bounds.insert((object, offset), runs);
    }

    /// The runs in which the offset is within the object, or has failed a check already.
    pub fn in_bounds(&self, object: ObjectId, offset: Term) -> Option<Cond> {
        self.in_bounds.get(&(object, offset)).copied()
    }

    pub fn math_result(
        &mut self,
        name: &'static str,
        operands: Vec<Term>,
        fresh: impl FnOnce() -> Term,
    ) -> Term {
        self.approximate(Approximation::Math(name));
        *self.math_results.entry((name, operands)).or_insert_with(fresh)
    }

    pub fn approximate(&mut self, what: Approximation) {
        self.first_approximation.get_or_insert(what);
    }

    pub fn first_approximation(&self) -> Option<Approximation> {
        self.first_approximation
    }

    pub fn canonical_float(&self, bits: Term) -> Option<CanonicalFloat> {
        self.canonical_floats.get(&bits).copied()
    }

    pub fn note_canonical_float(&mut self, bits: Term, form: CanonicalFloat) {
        self.canonical_floats.insert(bits, form);
    }

    pub fn note_variadic(&mut self, list: ObjectId, offset: u64, sort: Sort) {
        self.variadic.entry(list).or_default().push((offset, sort));
    }

    pub fn variadic_offsets(&self, list: ObjectId, wanted: Sort) -> Vec<u64> {
        let sorts = self.variadic.get(&list).into_iter().flatten();
        sorts.filter(|&&(_, sort)| sort == wanted).map(|&(offset, _)| offset).collect()
    }

    pub fn shared_address(&self, pair: (ObjectId, ObjectId)) -> Option<Option<Cond>> {
        self.shared_addresses.get(&pair).copied()
    }

    pub fn note_shared_address(&mut self, pair: (ObjectId, ObjectId), runs: Option<Cond>) {
        self.shared_addresses.insert(pair, runs);
    }
}
