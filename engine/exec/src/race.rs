//! Two searches take turns on one thread, and the first to finish gives the outcome.
//!
//! Merging everything is best when branches only choose data. Keeping states apart is best when they
//! choose the shape of the heap or a position in a buffer. Either can be a thousand times slower
//! than the other, and which is not known beforehand.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use corosensei::stack::DefaultStack;
use corosensei::{CoroutineResult, ScopedCoroutine, Yielder};
use membound_ir::{Program, SymbolId};

use crate::machine::Policy;
use crate::search::{Task, Turn, search};
use crate::shared::Shared;
use crate::{Merging, Options, Outcome, ReasonKind, STACK_BYTES};

/// Most harnesses are done by then, and never start the second search.
const HEAD_START: Duration = Duration::from_millis(8);
const SHORTEST_TURN: Duration = Duration::from_millis(4);

/// The second search gives up at this size, to leave the memory to the first.
const LARGEST_RIVAL: usize = 800_000;

/// Checks the harness `entry`, a function without parameters. Needs [`STACK_BYTES`] of stack.
pub fn check(program: &mut dyn Program, entry: SymbolId, options: &Options) -> Outcome {
    let started = Instant::now();
    let deadline = started + options.timeout.min(Duration::from_secs(1 << 30));
    let alone = |program: &mut dyn Program, policy| {
        search(program, Task { entry, options, policy, deadline, pause: &|_| Turn::GoOn })
    };
    let stack = match options.merging {
        Merging::Always => return alone(program, Policy::Always),
        Merging::ByShape => return alone(program, Policy::ByShape),
        Merging::Never => return alone(program, Policy::Never),
        Merging::Adaptive => DefaultStack::new(STACK_BYTES),
    };
    let Ok(stack) = stack else { return alone(program, Policy::Always) };

    let program = RefCell::new(program);
    let rival = ScopedCoroutine::with_stack(stack, |yielder: &Yielder<Instant, ()>, until| {
        let until = Cell::new(until);
        let pause = |size| {
            if Instant::now() >= until.get() {
                until.set(yielder.suspend(()));
            }
            if size > LARGEST_RIVAL { Turn::Stop } else { Turn::GoOn }
        };
        let task = Task { entry, options, policy: Policy::ByShape, deadline, pause: &pause };
        search(&mut Shared::new(&program), task)
    });
    rival.scope(|rival| {
        let (rival, winner, spent) =
            (RefCell::new(rival), RefCell::new(None), Cell::new(Duration::ZERO));
        let pause = |_| {
            let (mut rival, now) = (rival.borrow_mut(), Instant::now());
            let owed = (now - started).saturating_sub(HEAD_START + spent.get() * 2);
            if !rival.done() && !owed.is_zero() {
                if let CoroutineResult::Return(outcome) =
                    rival.resume(now + owed.max(SHORTEST_TURN))
                {
                    winner.replace(Some(outcome).filter(is_final));
                }
                spent.set(spent.get() + now.elapsed());
            }
            if winner.borrow().is_some() { Turn::Stop } else { Turn::GoOn }
        };
        let task = Task { entry, options, policy: Policy::Always, deadline, pause: &pause };
        let first = search(&mut Shared::new(&program), task);
        let Some(mut second) = winner.take() else { return first };
        second.stats += first.stats;
        second
    })
}

/// Whether the other search could do no better.
fn is_final(outcome: &Outcome) -> bool {
    outcome
        .reasons
        .iter()
        .all(|reason| matches!(reason.kind, ReasonKind::Unsupported | ReasonKind::Vacuous))
}
