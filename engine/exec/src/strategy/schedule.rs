//! How much work each search gets, as a function of the work of the one that merges everything.
//!
//! Merging everything is best when branches only choose data. Keeping states apart is best when they
//! choose the shape of the heap or a position in a buffer. Either can be a thousand times slower
//! than the other, and which is not known beforehand.

use membound_solver::Work;

use crate::context::Standing;

/// The more that the lead has had to execute, the larger its formula and the harder its queries. So
/// that work counts this many times over, but less while it has hardly needed the solver.
const FORMULA_WEIGHT: u64 = 32;
const UNTRIED_FORMULA_WEIGHT: u64 = 8;
const MOST_FOR_FORMULA: Work = Work::millis(2000);

/// Keeping states apart pays by sparing the solver. So the search by shape runs ahead for this
/// long, but sits out `HANDICAP` times what it spends there.
const BY_SHAPE_FAVOURED: Work = Work::millis(250);
const HANDICAP: u64 = 12;
const FREE_SOLVING: Work = Work::millis(20);

/// The difficulties at which the searches start. Most harnesses never start a second one.
const BY_SHAPE_STARTS: Work = Work::millis(4);
const BY_PATH_STARTS: Work = Work::millis(16);
const BY_POSITION_STARTS: Work = Work::millis(60);

/// Where these two suit a harness they mostly end very soon, so each gets this much at once.
const FIRST_BY_PATH: Work = Work::millis(40);
const FIRST_BY_POSITION: Work = Work::millis(20);

/// A bug that most inputs show, such as a leak, may be the last thing that the solver is asked. But
/// its counterexamples are simpler, so it goes first.
const SAMPLES_START: Work = Work::millis(150);
const FIRST_SAMPLES: Work = Work::millis(12);

/// From this difficulty on, the search by path gets so much more.
const BY_PATH_HASTENS: Work = Work::millis(1800);
const BY_PATH_FAVOURED: Work = Work::millis(500);

/// The search by a plain circuit starts when the lead has needed the solver for this long.
const CIRCUIT_STARTS: Work = Work::millis(40);
const CIRCUIT_FAVOURED: Work = Work::millis(1500);
const SMALL_CIRCUIT: Work = Work::millis(250);

/// From then on the harness is a hard one, and the searches that show promise on it get more. Those
/// that do without the solver win most such harnesses, and otherwise soon outgrow their memory.
const HARD: Work = Work::millis(1400);

/// Induction starts once a loop has had so many iterations that depend on the inputs, and all
/// searches have done so much. A harness that unrolling finishes sooner pays nothing for it.
const INDUCTION_STARTS: [(u32, Work); 3] =
    [(LONG_LOOP, Work::millis(150)), (SHORT_LOOP, Work::millis(1200)), (4, Work::millis(2400))];
const LONG_LOOP: u32 = 64;
const SHORT_LOOP: u32 = 12;
const INDUCTION_FAVOURED: Work = Work::millis(400);

const SHAPES_WAIT: Work = Work::millis(1000);

/// When the searches for bugs alone start, unless all loops are short.
const HUNTS_START: Work = Work::millis(600);
const PREEMPTED_STARTS: Work = Work::millis(50);

/// The work that the lead is expected to need in all.
fn difficulty(pace: Work, lead: Standing) -> Work {
    let running = lead.spent - lead.solving;
    let so_far = running * UNTRIED_FORMULA_WEIGHT + lead.solving * FORMULA_WEIGHT;
    pace + (running * FORMULA_WEIGHT).min(so_far).min(MOST_FOR_FORMULA)
}

pub(super) fn by_shape(pace: Work, own: Standing, lead: Standing) -> Work {
    let since = difficulty(pace, lead) - BY_SHAPE_STARTS;
    let opening = (since * 2).min(BY_SHAPE_FAVOURED) + since / 8 - own.solving * HANDICAP;
    let is_promising = own.solving <= FREE_SOLVING && lead.solving > FREE_SOLVING;
    opening + (pace - HARD) * if is_promising { 4 } else { 1 }
}

/// Path by path, a search mostly ends soon or never. While it meets only short loops it goes on at
/// half the lead's pace, or at twice that pace where it does without the solver what the lead cannot.
pub(super) fn by_path(pace: Work, own: Standing, lead: Standing) -> Work {
    let difficulty = difficulty(pace, lead);
    let hastened = ((difficulty - BY_PATH_HASTENS) / 3).min(BY_PATH_FAVOURED);
    let is_promising = spares_solver(own) && lead.solving > FREE_SOLVING;
    let halves = match (has_short_loops(own), is_promising) {
        (true, true) => 4,
        (true, false) => 1,
        (false, _) => 0,
    };
    let since = difficulty - BY_PATH_STARTS;
    (since * 4).min(FIRST_BY_PATH).max(since / 20) + hastened + (pace - HARD) * halves / 2
}

/// It is slow where it has no input to follow, and the only hope where it does.
pub(super) fn by_position(pace: Work, own: Standing, lead: Standing) -> Work {
    let quarters = match () {
        _ if own.follows_positions && spares_solver(own) => 28,
        _ if own.follows_positions || has_short_loops(own) => 4,
        _ => 1,
    };
    let since = difficulty(pace, lead) - BY_POSITION_STARTS;
    since.min(FIRST_BY_POSITION).max(since / 20) + (pace - HARD) * quarters / 4
}

/// Its queries are mostly easier than the lead's, if it is small. Where it has much to execute, and not far
/// less than the lead, the cases that the lead lists are worth more.
pub(super) fn circuit(own: Standing, lead: Standing) -> Work {
    let since = lead.solving - CIRCUIT_STARTS;
    if own.spent - own.solving <= SMALL_CIRCUIT.max((lead.spent - lead.solving) * 3 / 5) {
        (since * 16).min(CIRCUIT_FAVOURED) + since * 3 / 4
    } else {
        (lead.solving - HARD) * 3 / 4
    }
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

/// A loop without a bound soon shows as a long one in some search. It is least likely if one has
/// run all loops out, or one that needs no solver has still met no long one.
pub(super) fn induction(
    since_due: Work,
    longest_loop: u32,
    has_run_out: bool,
    by_shape_solving: Work,
) -> Work {
    let eighths = match longest_loop {
        ..SHORT_LOOP => 1,
        LONG_LOOP.. if has_run_out => 6,
        LONG_LOOP.. => 16,
        _ if has_run_out || by_shape_solving <= FREE_SOLVING => 2,
        _ => 6,
    };
    (since_due * 2).min(INDUCTION_FAVOURED + since_due * eighths / 8)
}

/// Plain induction goes first, as it follows rights byte by byte and names its invariants.
pub(super) fn shapes(induction: Work, has_induction_missed: bool) -> Work {
    if has_induction_missed { induction / 2 } else { induction / 2 - SHAPES_WAIT }
}

/// Of a search for loops without a bound, or by a plain circuit. While one by position gets on without the
/// solver and has met no long loop, the input has a bound and is best followed.
pub(super) fn beside_positions(share: Work, longest_loop: u32, by_position: Standing) -> Work {
    let gets_on = by_position.follows_positions && by_position.solving <= FREE_SOLVING;
    if gets_on && longest_loop < LONG_LOOP {
        share.min(INDUCTION_FAVOURED + share / 8)
    } else {
        share
    }
}

/// Of each of the two searches at small bounds.
pub(super) fn shallow(pace: Work, lead: Standing) -> Work {
    since_hunts_started(pace, lead) / 4
}

fn since_hunts_started(pace: Work, lead: Standing) -> Work {
    pace - if has_short_loops(lead) { HARD } else { HUNTS_START }
}

/// It starts early, as the full search turns to the first decisions of an execution last.
pub(super) fn few_preemptions(pace: Work) -> Work {
    (pace - PREEMPTED_STARTS) / 8
}

/// Where a loop has no end and no invariant, concrete runs are the ones that get far into it.
pub(super) fn samples(pace: Work, lead: Standing, has_induction_failed: bool) -> Work {
    let is_proof_unlikely = lead.seems_endless && has_induction_failed;
    let opening = ((pace - SAMPLES_START) / 4).min(FIRST_SAMPLES);
    if is_proof_unlikely { pace / 4 } else { opening + since_hunts_started(pace, lead) / 8 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn standing([spent, solving]: [u64; 2]) -> Standing {
        Standing {
            spent: Work::millis(spent),
            solving: Work::millis(solving),
            ..Standing::default()
        }
    }

    #[test]
    fn a_large_formula_is_taken_to_be_hard_once_it_needs_the_solver() {
        let of = |lead| difficulty(standing(lead).spent, standing(lead)).units() / 1_000_000;
        assert_eq!([[10, 0], [20, 10], [20, 19], [900, 400]].map(of), [90, 340, 52, 2900]);
    }

    #[test]
    fn the_search_by_shape_runs_ahead_while_it_needs_no_solver() {
        let share = |(own_solving, lead)| {
            let (own, lead) = (standing([own_solving; 2]), standing(lead));
            by_shape(lead.spent, own, lead).units() / 1_000_000
        };
        assert_eq!([(0, [20, 10]), (20, [20, 10]), (50, [20, 10])].map(share), [292, 52, 0]);
        assert_eq!([(0, [8900, 8000]), (900, [8900, 8000])].map(share), [31612, 7500]);
    }

    #[test]
    fn induction_gets_less_while_unrolling_meets_only_short_loops() {
        let share = |(longest_loop, has_run_out, solving)| {
            induction(Work::millis(4000), longest_loop, has_run_out, Work::millis(solving)).units()
                / 1_000_000
        };
        assert_eq!([(6, false, 100), (64, true, 0), (64, false, 0)].map(share), [900, 3400, 8000]);
        let cases = [(20, false, 0), (20, true, 100), (20, false, 100)];
        assert_eq!(cases.map(share), [1400, 1400, 3400]);
    }

    #[test]
    fn a_hard_harness_with_short_loops_is_also_searched_by_path() {
        let share = |(longest_loop, solving)| {
            let (own, lead) = (standing([1000, solving]), standing([5400, 5400]));
            by_path(lead.spent, Standing { longest_loop, ..own }, lead).units() / 1_000_000
        };
        assert_eq!([(7, 0), (7, 900), (12, 0)].map(share), [8769, 2769, 769]);
    }

    #[test]
    fn the_searches_by_path_and_by_position_get_a_short_first_try() {
        let shares = |lead| {
            let (own, lead) = (Standing::default(), standing(lead));
            [by_path, by_position].map(|share| share(lead.spent, own, lead).units() / 1_000_000)
        };
        assert_eq!(
            [[1, 0], [3, 0], [10, 0], [20, 10]].map(shares),
            [[0, 0], [40, 0], [40, 20], [40, 20]]
        );
    }

    #[test]
    fn a_circuit_runs_ahead_if_it_is_small_or_much_smaller() {
        let share = |(own, lead)| circuit(standing(own), standing(lead)).units() / 1_000_000;
        let cases = [([0, 0], [60, 40]), ([300, 50], [160, 140]), ([310, 50], [160, 140])];
        assert_eq!(cases.map(share), [0, 1575, 0]);
        assert_eq!([([650, 50], [3200, 2200]), ([660, 50], [3200, 2200])].map(share), [3120, 600]);
    }

    #[test]
    fn a_few_concrete_runs_come_before_a_harness_is_hard() {
        let share = |lead| samples(standing(lead).spent, standing(lead), false).units() / 1_000_000;
        assert_eq!([[100, 0], [170, 10], [900, 800]].map(share), [0, 5, 12]);
    }
}
