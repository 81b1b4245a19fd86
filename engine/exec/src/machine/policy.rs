//! Whether two states that meet should merge, and whether one should split.

use membound_ir::{Operand, OperandKind};
use membound_term::{Budgets, Cond, Part};

use super::control::Activation;
use super::state::State;
use super::{Machine, Step};
use crate::value::Value;

/// An index with more values than this stays symbolic.
const MOST_VALUES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    Always,
    /// Only states with the same heap blocks, pointers and lengths, which thus stay concrete.
    ByShape,
    Never,
}

impl Policy {
    /// Merging everything makes conditions that only the solver can decide; keeping states apart
    /// makes ones that diagrams can.
    pub fn budgets(self) -> Budgets {
        match self {
            Policy::Always => Budgets { exact: 128, inexact: 4, ..Budgets::default() },
            Policy::ByShape | Policy::Never => Budgets { single: 8192, exact: 8192, inexact: 64 },
        }
    }
}

impl Machine<'_> {
    pub(super) fn may_merge(&self, ours: (&State, &[Value]), theirs: (&State, &[Value])) -> bool {
        let alike = |a: Value, b: Value| self.values.are_alike(a, b);
        match self.task.policy {
            Policy::Always => true,
            Policy::Never => false,
            Policy::ByShape => {
                ours.0.memory.has_same_blocks(&theirs.0.memory)
                    && ours.1.iter().zip(theirs.1).all(|(&a, &b)| alike(a, b))
                    && ours.0.memory.is_alike(&theirs.0.memory, &alike)
            }
        }
    }

    /// Gives each of the few values of an index a state of its own, which runs the current
    /// instruction again. Returns the index in the current state.
    #[inline(never)]
    pub(super) fn split_on(
        &mut self,
        activation: &mut Activation,
        operand: Operand,
        index: Value,
    ) -> Step<Value> {
        let (Policy::ByShape, OperandKind::Reg(reg), Value::Plain(bits)) =
            (self.task.policy, operand.kind(), index)
        else {
            return Ok(index);
        };
        let guard = self.guard();
        let Some(mut cases) = self.terms().enumerate(bits, guard, MOST_VALUES) else {
            return Ok(index);
        };
        // A position that depends on bytes read earlier decides which are read next, so its
        // condition would compound. One that depends only on sizes does not.
        let terms = &self.values.terms;
        let is_read = |part: &Part| matches!(*part, Part::Term(term) if terms.width(term) == 8 && terms.is_input(term));
        if cases.len() > 1 && !terms.parts([Part::Term(bits)]).iter().any(is_read) {
            return Ok(index);
        }
        let Some((own, value)) = cases.pop() else { return Ok(index) };
        for (cond, value) in cases {
            let guard = self.within(cond);
            if guard != Cond::FALSE {
                let state = State { guard, ..self.state.clone() };
                self.wait_within_block(activation, self.pc, state, &[(reg, Value::int(value))]);
            }
        }
        self.restrict(own)?;
        self.registers[activation.base + reg.index()] = Value::int(value);
        Ok(Value::int(value))
    }
}
