//! How much work each search gets, as a function of the work of the one that merges everything.
//!
//! Merging everything is best when branches only choose data. Keeping states apart is best when they
//! choose the shape of the heap or a position in a buffer. Either can be a thousand times slower
//! than the other, and which is not known beforehand.

use membound_solver::Work;

use crate::context::Standing;

/// Most harnesses are done by then, and never start a second search.
const HEAD_START: Work = Work::millis(3);

/// Keeping states apart pays by sparing the solver. While it does, it gains `FAVOUR` times what
/// the others spend there. If it needs the solver anyway, it sits out `HANDICAP` times that.
const FREE_SOLVING: Work = Work::millis(20);
const FAVOUR: u64 = 3;
const HANDICAP: u64 = 16;
const MOST_UNEVEN: Work = Work::millis(500);

/// When the search that never merges starts, and for how long it keeps pace.
const BY_PATH_STARTS: Work = Work::millis(450);
const BY_PATH_FAVOURED: Work = Work::millis(500);

/// When the search by position starts.
const BY_POSITION_STARTS: Work = Work::millis(300);

/// From then on the harness is a hard one, and the searches that show promise on it get more.
const HARD: Work = Work::millis(900);

/// Induction starts once a loop has had so many iterations that depend on the inputs, and all
/// searches have done so much. A harness that unrolling finishes sooner pays nothing for it.
const INDUCTION_STARTS: [(u32, Work); 2] =
    [(LONG_LOOP, Work::millis(150)), (4, Work::millis(1200))];
const LONG_LOOP: u32 = 64;
const SHORT_LOOP: u32 = 12;
const INDUCTION_FAVOURED: Work = Work::millis(400);

const SHAPES_WAIT: Work = Work::millis(1000);

/// When the searches for bugs alone start.
const HUNTS_START: Work = Work::millis(600);
const PREEMPTED_STARTS: Work = Work::millis(50);

/// `solving` is its own work in the solver, and `others_solving` that of the other searches.
pub(super) fn by_shape(pace: Work, solving: Work, others_solving: Work) -> Work {
    let even = pace - HEAD_START;
    match solving > FREE_SOLVING {
        false => even + MOST_UNEVEN.max(pace).min(others_solving * FAVOUR),
        true => even - MOST_UNEVEN.min((solving - FREE_SOLVING) * HANDICAP),
    }
}

/// Path by path, a search mostly ends soon or never, so its share falls after a short while. It
/// keeps it where it does without the solver what the lead cannot, and meets only short loops.
pub(super) fn by_path(pace: Work, own: Standing, lead: Standing) -> Work {
    let since = pace - BY_PATH_STARTS;
    let is_promising = spares_solver(own) && lead.solving > FREE_SOLVING && has_short_loops(own);
    since.min(BY_PATH_FAVOURED) + since / 8 + (pace - HARD) * is_promising.into()
}

/// It is slow where it has no input to follow, and the only hope where it does.
pub(super) fn by_position(pace: Work, own: Standing) -> Work {
    let quarters = match () {
        _ if own.follows_positions && spares_solver(own) => 7,
        _ if own.follows_positions || has_short_loops(own) => 3,
        _ => 0,
    };
    (pace - BY_POSITION_STARTS) / 4 + (pace - HARD) * quarters / 4
}

fn spares_solver(standing: Standing) -> bool {
    standing.solving <= FREE_SOLVING.max(standing.spent / 4)
}

pub(super) fn has_short_loops(standing: Standing) -> bool {
    standing.longest_loop.max(standing.deepest_recursion) < SHORT_LOOP
}

pub(super) fn is_induction_due(longest_loop: u32, total: Work) -> bool {
    INDUCTION_STARTS.iter().any(|&(iterations, work)| longest_loop >= iterations && total >= work)
}

/// If a search that needs no solver has still met no long loop, there is probably none.
pub(super) fn induction(since_due: Work, longest_loop: u32, by_shape_solving: Work) -> Work {
    if longest_loop < LONG_LOOP && by_shape_solving <= FREE_SOLVING {
        (since_due * 2).min(INDUCTION_FAVOURED) + since_due / 4
    } else {
        since_due * 2
    }
}

/// Plain induction goes first, as it keeps the rights of pointers and names its invariants.
pub(super) fn shapes(since_due: Work, has_induction_missed: bool) -> Work {
    if has_induction_missed { since_due } else { since_due - SHAPES_WAIT }
}

/// Of each of the two searches at small bounds.
pub(super) fn shallow(pace: Work) -> Work {
    (pace - HUNTS_START) / 4
}

/// It starts early, as the full search turns to the first decisions of an execution last.
pub(super) fn few_preemptions(pace: Work) -> Work {
    (pace - PREEMPTED_STARTS) / 8
}

/// Where a loop has no end and no invariant, concrete runs are the ones that get far into it.
pub(super) fn samples(pace: Work, is_proof_unlikely: bool) -> Work {
    if is_proof_unlikely { pace / 4 } else { (pace - HUNTS_START) / 8 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_share_by_shape_follows_who_needs_the_solver_and_is_at_most_twice_even() {
        let share = |works: [u64; 3]| {
            let [pace, solving, others] = works.map(Work::millis);
            by_shape(pace, solving, others).units() / 1_000_000
        };
        assert_eq!([[103, 0, 0], [103, 0, 50], [103, 25, 50]].map(share), [100, 250, 20]);
        assert_eq!([[9003, 0, 9000], [9003, 9000, 0]].map(share), [18003, 8500]);
    }

    #[test]
    fn induction_gets_less_while_cheap_unrolling_meets_only_short_loops() {
        let share = |(longest_loop, solving)| {
            induction(Work::millis(4000), longest_loop, Work::millis(solving)).units() / 1_000_000
        };
        assert_eq!([(6, 0), (64, 0), (6, 100)].map(share), [1400, 8000, 8000]);
    }
}
