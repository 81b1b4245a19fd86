//! Contents of which only one thing is known: how many bytes, from the first on, are defined.
//!
//! They stand for all contents with such a prefix and no pointer. Each read gives new bits: arbitrary
//! ones within the prefix, and beyond it undefined ones, which stand in for any as they do in a
//! loop's summary.

use membound_ops::Comparison::{ULe, ULt};
use membound_term::{Cond, Term};

use super::contents::{Background, Contents, Layer};
use super::write::Writer;
use crate::value::Values;

/// The prefix of contents with more layers than this is not looked for.
const MOST_LAYERS: usize = 16;

impl Contents {
    /// The length of the defined prefix, if that is all that is known.
    pub fn as_unknown(&self) -> Option<Term> {
        match self.background {
            Background::Unknown(defined) if self.values().next().is_none() => Some(defined),
            _ => None,
        }
    }

    /// The prefix of unknown contents that can stand in for these. None if they may hold a pointer.
    pub fn forgotten(&self, values: &mut Values, size: Term) -> Option<Term> {
        self.as_unknown().or_else(|| {
            let mut is_pointer = |value| values.has_provenance(value);
            if self.values().any(&mut is_pointer) || self.any_layered_value(&mut is_pointer) {
                return None;
            }
            Some(if self.is_shallow() { self.defined_prefix(values, size) } else { values.word(0) })
        })
    }

    fn is_shallow(&self) -> bool {
        let mut pending = vec![self];
        (0..=2 * MOST_LAYERS).any(|_| {
            let Some(contents) = pending.pop() else { return true };
            if let Background::Layer(layer) = &contents.background
                && let Layer::Overlay { source, below, .. } = &**layer
            {
                pending.extend([source, below]);
            }
            false
        })
    }
}

impl Writer<'_> {
    /// Writes `len` bytes without provenance, which are defined where `is_defined` holds, and
    /// forgets all but the prefix. Does nothing, and says so, if the object may hold a pointer.
    pub fn write_unknown(&mut self, when: Cond, start: Term, len: Term, is_defined: Cond) -> bool {
        let size = self.values.expand(self.size, self.values.target().pointer_width).bits;
        let Some(prefix) = self.contents.forgotten(self.values, size) else { return false };
        let (guard, terms) = (self.guard, self.values.terms());
        let (prefix, end) = (terms.narrow(prefix, guard), terms.add(start, len));
        let (mut after, is_defined) = (prefix, terms.decide(is_defined, guard));
        if is_defined != Cond::TRUE || prefix != size {
            let joins = terms.compare_under(ULe, start, prefix, guard);
            let passes = terms.compare_under(ULt, prefix, end, guard);
            let (longer, changes) = (terms.ite(passes, end, prefix), terms.and(when, joins));
            let changed = terms.ite(is_defined, longer, start);
            after = terms.ite(changes, changed, prefix);
        }
        self.replace(Background::Unknown(after).into());
        true
    }
}
