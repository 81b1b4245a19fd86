//! What C leaves to its library, so that a correct program must work with any choice.
//!
//! These are no inputs: like addresses, they stay open when a counterexample is run again.

use membound_ir::Origin;
use membound_ops::Comparison;
use membound_term::Term;

use super::{Machine, Step};
use crate::fault::Use;
use crate::value::Value;

/// Any difference of two bytes, and one size that is lost in a `char`.
const LARGEST_ORDER: u64 = 256;

impl Machine<'_> {
    /// Any number from `low` to `high`.
    pub(super) fn unspecified(&mut self, width: u32, low: u64, high: u64) -> Term {
        let size = (u64::BITS - high.leading_zeros()).max(1);
        let small = self.terms().bounded_variable(size, low, high, low);
        self.terms().zero_extend(small, width)
    }

    /// Any `int` with the sign of `order`, as the result of `strcmp` and its kin.
    pub(super) fn any_with_sign(&mut self, order: Value) -> Step<Value> {
        if order == Value::int(0) || self.is_called_by_std() {
            return Ok(order);
        }
        let (order, guard) = (self.defined_integer(order, 32, Use::Operand)?, self.guard());
        let size = self.unspecified(32, 1, LARGEST_ORDER);
        let terms = self.terms();
        let zero = terms.constant(32, 0);
        let [is_less, is_equal] =
            [Comparison::SLt, Comparison::Eq].map(|op| terms.compare_under(op, order, zero, guard));
        let negative = terms.sub(zero, size);
        let unequal = terms.ite(is_less, negative, size);
        let result = terms.ite(is_equal, zero, unequal);
        Ok(self.values.plain(result))
    }

    /// std compares slices so, and looks at the sign alone.
    fn is_called_by_std(&self) -> bool {
        let mut callers = self.frames.iter().rev().map(|frame| &frame.code);
        callers.find(|code| code.origin != Origin::Model).is_some_and(|code| {
            *code.is_of_std.get_or_init(|| {
                let place = self.program.frames(code.function.location).pop();
                code.origin == Origin::Std || place.is_some_and(|place| place.is_std)
            })
        })
    }
}
