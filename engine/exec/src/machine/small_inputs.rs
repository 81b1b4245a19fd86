//! Wide inputs that the harness assumes to be small, such as a `usize` of at most 40.
//!
//! Once that has been seen, the place draws a choice between a small variable and one for all larger
//! values. That is the same set of values, but after the `assume` only the small one is left, and
//! all that is computed from it has few bits.

use membound_ops::word_mask;
use membound_term::Term;

use super::{Halt, Machine, Site, Step};

/// Narrowing spells out this many values anyway.
const FEW_VALUES: u128 = 20;
const MOST_SMALL_BITS: u32 = 16;

/// The latest wide input.
#[derive(Clone, Copy)]
pub struct Latest {
    place: Site,
    bits: Term,
}

impl Machine<'_> {
    pub(super) fn fresh_input(&mut self, width: u32) -> Term {
        if !(MOST_SMALL_BITS + 1..=64).contains(&width) {
            return self.terms().variable(width);
        }
        let place = self.drawing_place();
        let (terms, small_bits) = (&mut self.values.terms, self.lessons.small_inputs.get(&place));
        let bits = match small_bits {
            None => terms.variable(width),
            Some(&size) => {
                let (is_large, small) = (terms.variable(1), terms.variable(size));
                let large = terms.bounded_variable(width, 1 << size, word_mask(width), 0);
                let (is_large, small) = (terms.non_zero(is_large), terms.zero_extend(small, width));
                terms.ite(is_large, large, small)
            }
        };
        self.latest_input = Some(Latest { place, bits });
        bits
    }

    /// To be called after an `assume`.
    pub(super) fn learn_small_input(&mut self) -> Step {
        let Some(Latest { place, bits }) = self.latest_input else { return Ok(()) };
        let guard = self.guard();
        let (low, high) = self.terms().range(bits, guard);
        let size = u128::BITS - high.leading_zeros();
        let is_known = self.lessons.small_inputs.get(&place).is_some_and(|&known| known >= size);
        if is_known
            || size > MOST_SMALL_BITS
            || high - low < FEW_VALUES
            || !self.ledger.findings.is_empty()
        {
            return Ok(());
        }
        self.lessons.small_inputs.insert(place, size);
        Err(self.halt(Halt::Restart))
    }
}
