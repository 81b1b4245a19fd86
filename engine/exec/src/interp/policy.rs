//! Whether two states that meet should merge.

use membound_solver::Work;
use membound_term::{Budgets, Order};

use super::cursors::are_in_step;
use super::finds::have_one_find;
use super::heads::are_at_one_position;
use crate::context::{Context, State};
use crate::value::Value;

/// Comparing the registers of two states.
const GLANCE: Work = Work::nanos(15);

const LARGE_DIAGRAM: u32 = 1 << 15;

/// A search cannot be paused or dropped between two checkpoints, so it must not grow much there.
const NODES_IN_ONE_GO: usize = 300_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Always,
    /// The same, into a plain circuit: a merged value stays a choice between two, and a condition a gate.
    Circuit,
    /// Only states with the same heap blocks, pointers and lengths, which thus stay concrete.
    ByShape,
    /// Only states that are reading at one place of their input.
    ByPosition,
    /// As by shape, with a state for each value of the cursors between two iterations.
    ByCursors,
    Never,
}

impl Policy {
    /// Merging everything makes conditions that only the solver can decide; keeping states apart
    /// makes ones that diagrams can.
    pub(super) fn budgets(self) -> Budgets {
        let usual = Budgets::default();
        match self {
            Policy::Always => Budgets { exact: 128, inexact: 4, ..usual },
            Policy::Circuit => {
                Budgets { single: 8, exact: 4, inexact: 4, is_circuit: true, ..usual }
            }
            Policy::ByShape => {
                Budgets { single: 8192, exact: 8192, order: Order::SelectorsFirst, ..usual }
            }
            Policy::Never => Budgets { single: 8192, exact: 8192, ..usual },
            Policy::ByCursors => {
                Budgets { order: Order::NewestFirst, ..Policy::ByPosition.budgets() }
            }
            Policy::ByPosition => Budgets {
                single: LARGE_DIAGRAM,
                exact: LARGE_DIAGRAM,
                inexact: LARGE_DIAGRAM,
                cases: 4,
                order: Order::AsRead,
                growth: NODES_IN_ONE_GO,
                ..usual
            },
        }
    }

    /// Whether a register loses its flaws once it has been checked, so that they are not found again in
    /// all that is computed from it. By shape they stay: they mark what was read at an open offset, as a
    /// decoder's lengths are, and keep states that differ in that apart.
    pub(super) fn drops_checked_flaws(self, value: Value) -> bool {
        self != Policy::ByShape && !value.is_defined()
    }

    /// Each state comes with the values of its registers.
    pub(super) fn may_merge(
        self,
        cx: &mut Context,
        ours: (&State, &[Value]),
        theirs: (&State, &[Value]),
    ) -> bool {
        match self {
            // In a replay, states that differ in where memory lies must each keep to their inputs.
            _ if cx.is_replay() && ours.0.draws() != theirs.0.draws() => return false,
            Policy::Always | Policy::Circuit => return have_one_find(ours.0, theirs.0),
            Policy::ByPosition => return are_at_one_position(cx, ours.0, theirs.0),
            Policy::ByCursors if !are_in_step(ours.0, theirs.0) => return false,
            Policy::ByShape | Policy::ByCursors => {}
            Policy::Never => return false,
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
