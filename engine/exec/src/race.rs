//! Several searches take turns on one thread, and the first to finish gives the outcome.
//!
//! Merging everything is best when branches only choose data. Keeping states apart is best when they
//! choose the shape of the heap or a position in a buffer. Either can be a thousand times slower
//! than the other, and which is not known beforehand. If both are slow, a search that never merges
//! joins them, and so does induction when unrolling seems endless.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use corosensei::stack::DefaultStack;
use corosensei::{CoroutineResult, ScopedCoroutine, ScopedCoroutineRef, Yielder};
use membound_ir::{Program, SymbolId};

use crate::machine::Policy;
use crate::search::{Loops, Task, Turn, search};
use crate::shared::Shared;
use crate::{CoverStatus, Merging, Options, Outcome, ReasonKind, STACK_BYTES, Verdict};

/// Most harnesses are done by then, and never start the second search.
const HEAD_START: Duration = Duration::from_millis(3);
const SHORTEST_TURN: Duration = Duration::from_millis(4);

/// Keeping states apart pays by sparing the solver. While it does, it gains `FAVOUR` times as long
/// as the others spend there. If it needs the solver anyway, it sits out `HANDICAP` times as long.
const FREE_SOLVING: Duration = Duration::from_millis(20);
const FAVOUR: u32 = 3;
const HANDICAP: u32 = 16;
const MOST_UNEVEN: Duration = Duration::from_millis(500);

/// When the search that never merges starts, and for how long it keeps pace, in the first one's time.
const BY_PATH_STARTS: Duration = Duration::from_millis(450);
const BY_PATH_FAVOURED: Duration = Duration::from_millis(500);

/// A rival gives up at this size, to leave the memory to the first search.
const LARGEST_RIVAL: usize = 800_000;
const LARGEST_BY_PATH: usize = 150_000;

/// Induction starts once a loop has had so many rounds that depend on the inputs, and so much time
/// has passed. A harness that unrolling finishes sooner pays nothing for it.
const INDUCTION_STARTS: [(u32, Duration); 2] =
    [(64, Duration::from_millis(150)), (4, Duration::from_millis(1200))];

/// When induction fails, either a fault is real, and a few rounds often show it, or it lost facts
/// about a short loop that can be unrolled.
const INDUCTION_ATTEMPTS: [Loops; 3] =
    [Loops::Summarised { after: 4 }, Loops::Shallow { budget: 5 }, Loops::Summarised { after: 40 }];

/// A search on a stack of its own.
struct Rival<'a> {
    coroutine: ScopedCoroutineRef<'a, Instant, (), Outcome, DefaultStack>,
    spent: Duration,
    outcome: Option<Outcome>,
}

impl Rival<'_> {
    /// Lets it run until it has had `share` in all.
    fn catch_up(&mut self, share: Duration) {
        let (owed, now) = (share.saturating_sub(self.spent), Instant::now());
        if self.coroutine.done() || owed.is_zero() {
            return;
        }
        if let CoroutineResult::Return(outcome) =
            self.coroutine.resume(now + owed.max(SHORTEST_TURN))
        {
            self.outcome = Some(outcome);
        }
        self.spent += now.elapsed();
    }
}

fn with_rival<T>(
    stack: DefaultStack,
    largest: usize,
    run: impl FnOnce(&dyn Fn(usize) -> Turn) -> Outcome,
    race: impl FnOnce(Rival) -> T,
) -> T {
    let rival = ScopedCoroutine::with_stack(stack, |yielder: &Yielder<Instant, ()>, until| {
        let until = Cell::new(until);
        run(&|size| {
            if Instant::now() >= until.get() {
                until.set(yielder.suspend(()));
            }
            if size > largest { Turn::Stop } else { Turn::GoOn }
        })
    });
    rival.scope(|coroutine| race(Rival { coroutine, spent: Duration::ZERO, outcome: None }))
}

/// Checks the harness `entry`, a function without parameters. Needs [`STACK_BYTES`] of stack.
pub fn check(program: &mut dyn Program, entry: SymbolId, options: &Options, seed: u32) -> Outcome {
    let task = Task {
        entry,
        seed,
        options,
        policy: Policy::Always,
        loops: Loops::Unrolled,
        deadline: Instant::now() + options.timeout.min(Duration::from_secs(1 << 30)),
        longest_loop: &Cell::new(0),
        solving: &Cell::default(),
        pause: &|_| Turn::GoOn,
    };
    let stacks = match options.merging {
        Merging::Always => return search(program, task),
        Merging::ByShape => return search(program, Task { policy: Policy::ByShape, ..task }),
        Merging::Never => return search(program, Task { policy: Policy::Never, ..task }),
        Merging::Inductive => return search_by_induction(program, task),
        Merging::Adaptive => [(); 3].map(|()| DefaultStack::new(STACK_BYTES)),
    };
    let [Ok(first), Ok(second), Ok(third)] = stacks else { return search(program, task) };
    let (program, solving) = (RefCell::new(program), Cell::default());
    let shared = || Shared::new(&program);
    let unrolling = |policy, solving| {
        move |pause: &dyn Fn(usize) -> Turn| {
            search(&mut shared(), Task { policy, solving, pause, ..task })
        }
    };
    let inducting =
        |pause: &dyn Fn(usize) -> Turn| search_by_induction(&mut shared(), Task { pause, ..task });
    with_rival(first, LARGEST_RIVAL, unrolling(Policy::ByShape, &solving), |by_shape| {
        with_rival(second, LARGEST_BY_PATH, unrolling(Policy::Never, task.solving), |by_path| {
            with_rival(third, LARGEST_RIVAL, inducting, |inductive| {
                race(&mut shared(), task, (by_shape, by_path, inductive), &solving)
            })
        })
    })
}

/// `solving` is its own time in the solver, and `others_solving` that of the other searches.
fn share_by_shape(own: Duration, solving: Duration, others_solving: Duration) -> Duration {
    let even = own.saturating_sub(HEAD_START);
    match solving.checked_sub(FREE_SOLVING) {
        None => even + MOST_UNEVEN.min(others_solving * FAVOUR),
        Some(excess) => even.saturating_sub(MOST_UNEVEN.min(excess * HANDICAP)),
    }
}

/// Path by path, a search ends soon or never, so it gets its larger share for a short while only.
fn share_by_path(own: Duration) -> Duration {
    let since = own.saturating_sub(BY_PATH_STARTS);
    since.min(BY_PATH_FAVOURED) + since / 8
}

fn race(
    program: &mut dyn Program,
    task: Task,
    rivals: (Rival, Rival, Rival),
    solving_by_shape: &Cell<Duration>,
) -> Outcome {
    let started = Instant::now();
    let (rivals, induction_since) = (RefCell::new(rivals), Cell::new(None));
    let may_induct = |time: Duration| {
        let is_due = |&(rounds, after)| task.longest_loop.get() >= rounds && time >= after;
        task.options.unwind.is_none() && INDUCTION_STARTS.iter().any(is_due)
    };
    let pause = |_| {
        let (by_shape, by_path, inductive) = &mut *rivals.borrow_mut();
        let own =
            started.elapsed().saturating_sub(by_shape.spent + by_path.spent + inductive.spent);
        by_shape.catch_up(share_by_shape(own, solving_by_shape.get(), task.solving.get()));
        by_path.catch_up(share_by_path(own));
        if induction_since.get().is_none() && may_induct(started.elapsed()) {
            induction_since.set(Some(own));
        }
        inductive.catch_up(induction_since.get().map_or(Duration::ZERO, |since| (own - since) * 2));
        let is_won = by_shape.outcome.iter().chain(&by_path.outcome).any(is_final)
            || inductive.outcome.as_ref().is_some_and(is_final_induction);
        if is_won { Turn::Stop } else { Turn::GoOn }
    };
    let first = search(program, Task { pause: &pause, ..task });
    let (by_shape, by_path, mut inductive) = rivals.into_inner();
    if let Some(winner) = by_shape.outcome.into_iter().chain(by_path.outcome).find(is_final) {
        let has_fewer = winner.findings.len() < first.findings.len();
        return if has_fewer { succeeding(first, winner) } else { succeeding(winner, first) };
    }
    if is_cut_short(&first) && may_induct(Duration::MAX) {
        inductive.catch_up(inductive.spent + task.deadline.duration_since(Instant::now()));
    }
    match inductive.outcome {
        Some(winner) if is_final_induction(&winner) && first.findings.is_empty() => {
            succeeding(winner, first)
        }
        Some(failed) if is_cut_short(&first) => with_reasons_of(failed, first),
        _ => first,
    }
}

fn search_by_induction(program: &mut dyn Program, task: Task) -> Outcome {
    let mut best: Option<Outcome> = None;
    for loops in INDUCTION_ATTEMPTS {
        let outcome = search(program, Task { loops, ..task });
        let is_better = is_final_induction(&outcome)
            || matches!(loops, Loops::Summarised { .. })
                && outcome.reasons.iter().all(|reason| reason.kind != ReasonKind::Timeout);
        let outcome = match best {
            None => outcome,
            Some(earlier) if is_better => succeeding(outcome, earlier),
            Some(earlier) => succeeding(earlier, outcome),
        };
        if is_final_induction(&outcome) {
            return outcome;
        }
        best = Some(outcome);
    }
    best.expect("there are attempts")
}

/// Whether the other search could do no better.
fn is_final(outcome: &Outcome) -> bool {
    outcome
        .reasons
        .iter()
        .all(|reason| matches!(reason.kind, ReasonKind::Unsupported | ReasonKind::Vacuous))
}

/// What is unsupported may have been reached by a run that is not real.
fn is_final_induction(outcome: &Outcome) -> bool {
    outcome.reasons.iter().all(|reason| reason.kind == ReasonKind::Vacuous)
}

fn is_cut_short(outcome: &Outcome) -> bool {
    let is_limit = |kind| matches!(kind, ReasonKind::BoundReached | ReasonKind::Timeout);
    outcome.verdict() == Verdict::Inconclusive
        && outcome.reasons.iter().any(|reason| is_limit(reason.kind))
}

/// The winner's outcome, with the effort of the loser and the covers that it satisfied.
pub fn succeeding(mut winner: Outcome, loser: Outcome) -> Outcome {
    winner.stats += loser.stats;
    for shown in loser.covers.iter().filter(|cover| cover.status == CoverStatus::Satisfied) {
        let twins = winner.covers.iter_mut();
        let twins = twins.filter(|cover| cover.text == shown.text && cover.stack == shown.stack);
        twins.for_each(|cover| cover.status = CoverStatus::Satisfied);
    }
    winner
}

/// Adds why induction did not get beyond the bound either.
fn with_reasons_of(induction: Outcome, mut outcome: Outcome) -> Outcome {
    outcome.stats += induction.stats;
    for mut reason in induction.reasons {
        if reason.kind == ReasonKind::Timeout || outcome.reasons.contains(&reason) {
            continue;
        }
        reason.kind = ReasonKind::BoundReached;
        outcome.reasons.push(reason);
    }
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_share_by_shape_follows_who_needs_the_solver_and_is_never_far_from_even() {
        let share = |own, solving, others| {
            let [own, solving, others] = [own, solving, others].map(Duration::from_millis);
            share_by_shape(own, solving, others).as_millis()
        };
        assert_eq!([share(103, 0, 0), share(103, 0, 50), share(103, 25, 50)], [100, 250, 20]);
        assert_eq!([share(9003, 0, 9000), share(9003, 9000, 0)], [9500, 8500]);
    }
}
