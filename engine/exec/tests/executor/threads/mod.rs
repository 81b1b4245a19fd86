//! The scheduler against a naive exploration, on litmus tests and on generated programs.

mod litmus;
mod module;
mod naive;

use fastrand::Rng;
use membound_exec::{CoverStatus, FindingKind, Merging, Options, Outcome, Verdict, check};
use membound_ir::Program as _;
use naive::Behaviour;

const LOCATIONS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Order {
    Relaxed,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

impl Order {
    fn acquires(self) -> bool {
        !matches!(self, Order::Relaxed | Order::Release)
    }

    fn releases(self) -> bool {
        !matches!(self, Order::Relaxed | Order::Acquire)
    }
}

/// Each names an atomic by its number, and gives what it has read, or zero.
#[derive(Clone, Copy, Debug)]
enum Op {
    Load(usize, Order),
    Store(usize, u8, Order),
    Add(usize, Order),
    /// Of this value for 3.
    Exchange(usize, u8, [Order; 2]),
    Fence(Order),
    PlainRead,
    PlainWrite,
    /// Loads until it is not zero.
    Await(usize, Order),
    /// The same for the first two.
    AwaitEither(Order),
    /// Loads, and assumes that it is not zero.
    Assume(usize, Order),
    /// Puts 1 in the place of 0, by swaps or else by exchanges, until that works.
    Lock(usize, Order, bool),
}

/// By thread, each operation with whether it is skipped if the one before gave zero.
type Program = Vec<Vec<(Op, bool)>>;

fn run(program: &Program, naive: &Behaviour, preemptions: Option<u64>) -> Outcome {
    // The naive count of preemptions lets any thread be the first.
    let spawned = program.len() - usize::from(preemptions.is_none());
    let mut module = crate::programs::open(&module::text(
        program,
        spawned,
        &Vec::from_iter(naive.outcomes.keys()),
    ));
    let entry = module.lookup("case").unwrap();
    check(
        &mut module,
        entry,
        &Options { preemptions, merging: Merging::Always, ..Options::default() },
    )
}

/// What the executor gets wrong, if anything.
fn disagreement(program: &Program, naive: &Behaviour) -> Option<String> {
    let outcome = run(program, naive, None);
    let is_real = |kind| match kind {
        FindingKind::DataRace => naive.has_race,
        FindingKind::Deadlock => naive.has_deadlock,
        _ => false,
    };
    let said = format!(
        "{:?} {:?}",
        outcome.findings.first().map(|it| &it.message),
        outcome.reasons.first()
    );
    let is_faulty = naive.has_race || naive.has_deadlock;
    if is_faulty == outcome.findings.is_empty()
        || !outcome.findings.iter().all(|it| is_real(it.kind))
    {
        return Some(format!(
            "race {}, deadlock {}, but {said}",
            naive.has_race, naive.has_deadlock
        ));
    }
    if is_faulty || naive.outcomes.is_empty() {
        return None;
    }
    let loops =
        program.iter().flatten().any(|it| matches!(it.0, Op::AwaitEither(_) | Op::Lock(..)));
    if !loops && outcome.stats.executions != naive.executions as u64 {
        return Some(format!("{} executions, not {}", outcome.stats.executions, naive.executions));
    }
    let bounded = [0, 1, 2].map(|most| (most, run(program, naive, Some(most))));
    bounded.into_iter().chain([(u64::MAX, outcome)]).find_map(|(most, outcome)| {
        let mut pairs = naive.outcomes.iter().zip(&outcome.covers);
        let missed = pairs.find(|((_, fewest), cover)| {
            **fewest <= most && cover.status != CoverStatus::Satisfied
        });
        let is_due = naive.outcomes.values().any(|&fewest| fewest <= most);
        let is_wrong = outcome.covers.len() != naive.outcomes.len()
            || is_due && outcome.verdict() != Verdict::Proved;
        (is_wrong || missed.is_some()).then(|| {
            format!("within {most}: {:?}, misses {:?}", outcome.verdict(), missed.map(|it| it.0))
        })
    })
}

fn op(rng: &mut Rng, locations: usize, has_plain: bool, waits: bool) -> Op {
    use Order::*;
    let (at, roll) = (rng.usize(..locations), rng.u32(..if waits { 26 } else { 20 }));
    let mut among = |orders: &[Order]| *rng.choice(orders).unwrap();
    let (load, store) = (among(&[Relaxed, Acquire, SeqCst]), among(&[Relaxed, Release, SeqCst]));
    let (any, fence) = (
        among(&[Relaxed, Acquire, Release, AcqRel, SeqCst]),
        among(&[Acquire, Release, SeqCst, SeqCst]),
    );
    match roll {
        0 if has_plain => Op::PlainRead,
        1 | 2 if has_plain => Op::PlainWrite,
        0 | 1 | 3..7 => Op::Load(at, load),
        2 | 7..13 => Op::Store(at, if waits { rng.u8(0..2) } else { rng.u8(1..3) }, store),
        13 | 14 if !waits => Op::Add(at, any),
        13 | 14 => Op::Store(at, 1, store),
        15 | 16 if !waits => Op::Exchange(at, rng.u8(..2), [any, load]),
        15..20 => Op::Fence(fence),
        20 | 21 => Op::Await(at, load),
        22 => Op::AwaitEither(load),
        23 => Op::Assume(at, load),
        _ => Op::Lock(at, any, rng.bool()),
    }
}

fn generate(rng: &mut Rng) -> Program {
    let (threads, locations, has_plain, waits) =
        (rng.usize(2..5), rng.usize(1..=LOCATIONS), rng.u32(..4) == 0, rng.u32(..3) == 0);
    let mut thread = || {
        let len = rng.usize(1..=[4, 3, 2][threads - 2]);
        (0..len).map(|_| (op(rng, locations, has_plain, waits), rng.u32(..6) == 0)).collect()
    };
    let program: Program = (0..threads).map(|_| thread()).collect();
    // More would take the naive exploration seconds.
    let writes = |op: &&(Op, bool)| matches!(op.0, Op::Store(..) | Op::Add(..) | Op::Exchange(..));
    if program.iter().flatten().filter(writes).count() > 4 { generate(rng) } else { program }
}

#[test]
fn the_reduced_exploration_agrees_with_a_naive_one() {
    let count = std::env::var("MEMBOUND_THREADS").map_or(400, |count| count.parse().unwrap());
    let (mut races, mut deadlocks, mut executions) = (0, 0, 0);
    for seed in 0..count {
        let program = generate(&mut Rng::with_seed(seed));
        let naive = naive::explore(&program);
        assert_eq!(disagreement(&program, &naive), None, "seed {seed}: {program:?}");
        (races, deadlocks) =
            (races + u64::from(naive.has_race), deadlocks + u64::from(naive.has_deadlock));
        executions += naive.executions as u64;
    }
    assert!(
        races.min(deadlocks) > count / 50 && executions > count * 5,
        "{races} {deadlocks} {executions}"
    );
}
