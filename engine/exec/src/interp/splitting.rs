//! Splitting a state between the few values of a register.

use membound_ir::{Operand, OperandKind, Reg};
use membound_term::Cond;

use super::{Interpreter, Policy};
use crate::context::Step;
use crate::value::Value;

/// An index with more values than this stays symbolic.
const MOST_VALUES: usize = 16;

impl Interpreter<'_> {
    /// Gives each of the few values of an index a state of its own, which runs the current
    /// instruction again. Returns the index in the current state.
    #[inline(never)]
    pub(super) fn split_on(&mut self, operand: Operand, index: Value) -> Step<Value> {
        let (Policy::ByShape, OperandKind::Reg(reg), Value::Plain(bits)) =
            (self.policy, operand.kind(), index)
        else {
            return Ok(index);
        };
        let guard = self.cx().guard();
        let Some(cases) = self.cx().terms().enumerate(bits, guard, MOST_VALUES) else {
            return Ok(index);
        };
        // A position that depends on bytes read earlier decides which are read next, so its
        // condition would compound. One that depends only on sizes does not.
        if cases.len() > 1 && !self.cx().depends_on_bytes(bits) {
            return Ok(index);
        }
        let cases = cases.into_iter().map(|(cond, value)| (cond, Value::int(value))).collect();
        self.split(reg, cases, index)
    }

    /// The same for the exponent of a size or an alignment, by which much is rounded later.
    pub(super) fn split_exponent(
        &mut self,
        operand: Operand,
        exponent: Value,
        width: u32,
    ) -> Step<Value> {
        let (Policy::ByShape | Policy::Never, OperandKind::Reg(reg), Value::Plain(bits)) =
            (self.policy, operand.kind(), exponent)
        else {
            return Ok(exponent);
        };
        let (guard, is_word) = (self.cx().guard(), width == self.cx().pointer_width());
        let terms = self.cx().terms();
        let cases =
            terms.enumerate(bits, guard, MOST_VALUES).filter(|_| is_word).unwrap_or_default();
        if !cases.iter().all(|case| terms.is_exact(case.0)) {
            return Ok(exponent);
        }
        let cases = cases.into_iter().map(|(cond, value)| (cond, Value::int(value))).collect();
        self.split(reg, cases, exponent)
    }

    /// `cases` are all the values that the register, which holds `whole`, may have.
    pub(super) fn split(
        &mut self,
        reg: Reg,
        mut cases: Vec<(Cond, Value)>,
        whole: Value,
    ) -> Step<Value> {
        let Some((own, value)) = cases.pop() else { return Ok(whole) };
        let (pc, base) = (self.cx().thread().pc(), self.cx().thread().frame().base());
        for (cond, value) in cases {
            if let Some(state) = self.cx().copy_where(cond) {
                self.wait_within_block(pc, state, [(reg, value)]);
            }
        }
        self.cx().restrict(own)?;
        self.set(base, reg, value);
        Ok(value)
    }
}
