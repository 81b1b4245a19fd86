//! Whether two states that meet should merge.

use membound_solver::Work;
use membound_term::Budgets;

use crate::context::{Context, State};
use crate::value::Value;

/// Comparing the registers of two states.
const GLANCE: Work = Work::nanos(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Always,
    /// Only states with the same heap blocks, pointers and lengths, which thus stay concrete.
    ByShape,
    Never,
}

impl Policy {
    /// Merging everything makes conditions that only the solver can decide; keeping states apart
    /// makes ones that diagrams can.
    pub(super) fn budgets(self) -> Budgets {
        match self {
            Policy::Always => Budgets { exact: 128, inexact: 4, ..Budgets::default() },
            Policy::ByShape | Policy::Never => Budgets { single: 8192, exact: 8192, inexact: 64 },
        }
    }

    /// Each state comes with the values of its registers.
    pub(super) fn may_merge(
        self,
        cx: &mut Context,
        ours: (&State, &[Value]),
        theirs: (&State, &[Value]),
    ) -> bool {
        if self != Policy::ByShape {
            return self == Policy::Always;
        }
        let (our_memory, their_memory) = (ours.0.memory(), theirs.0.memory());
        cx.spend(GLANCE);
        let alike = |cx: &Context, a: Value, b: Value| cx.values_ref().are_alike(a, b);
        our_memory.has_same_blocks(their_memory)
            && ours.1.iter().zip(theirs.1).all(|(&a, &b)| alike(cx, a, b))
            && {
                cx.spend(ours.0.handling_cost() / 2);
                our_memory.is_alike(their_memory, &|a, b| alike(cx, a, b))
            }
    }
}
