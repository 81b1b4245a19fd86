//! Which searches run, in what order and for how long. Only here is the clock read to end them.

mod conclusion;
mod contracts;
mod covers;
mod pass;
mod portfolio;
mod schedule;
mod searches;
mod shortfall;
mod turns;

use std::rc::Rc;
use std::time::{Duration, Instant};

use membound_ir::std_name;
use membound_ir::{Program, SymbolId};
use membound_solver::Work;
use portfolio::Portfolio;
use searches::with_covers_of;

use crate::context::{Setup, SharedProgram};
use crate::diagnosis::Assumption;
use crate::options::{Driver, Leaks, Options};
use crate::outcome::{FindingKind, Outcome, Verdict};

/// SipHash under symbolic keys is beyond any solver, so the seeds of `RandomState` are sampled. Two
/// keys come in the same order under all of them once in 128 programs.
const HASH_SEEDS: u32 = 8;

/// A deadline that far off is as good as none, and cannot overflow.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(1 << 30);

/// Checks the harness `entry`.
pub fn check(program: &mut dyn Program, entry: SymbolId, options: &Options) -> Outcome {
    let deadline = Instant::now() + options.timeout.min(LONGEST_TIMEOUT);
    let program = Rc::new(SharedProgram::new(program));
    let check = |options: Options| {
        let setup = Setup::new(program.clone(), Rc::new(options), entry, deadline);
        match setup.options().driver {
            Driver::Contract => contracts::check_alone(setup),
            _ => contracts::check_with_contracts(setup),
        }
    };
    let mut first = check(options.clone());
    if options.leaks == Leaks::Fail {
        return first;
    }
    let findings = std::mem::take(&mut first.findings).into_iter();
    let (notes, findings): (Vec<_>, Vec<_>) = findings.partition(|it| it.kind == FindingKind::Leak);
    if notes.is_empty() || !findings.is_empty() {
        return Outcome { findings, notes, ..first };
    }
    // The search stopped at a leak that is only to be noted, so all else is still open.
    let allowed = [&options.allowed[..], &[FindingKind::Leak]].concat();
    let mut second = check(Options { allowed, ..options.clone() });
    second.stats += first.stats;
    Outcome { notes, ..second }
}

/// Each seed has a check of its own. Merged, their tables would have symbolic layouts.
fn check_with_each_seed(setup: &Setup, most: Work) -> Outcome {
    let (program, check) =
        (setup.program(), |seed| Portfolio::new(&setup.with_seed(seed), most).run());
    let mut outcome = check(0);
    // A test has one sample of all that is random, and in an audit breadth is worth more.
    let takes_one = matches!(setup.options().driver, Driver::Test(_) | Driver::Audit);
    if takes_one || outcome.verdict() != Verdict::Proved || !may_depend_on_seed(&outcome, program) {
        return outcome;
    }
    for seed in 1..HASH_SEEDS {
        let mut other = check(seed);
        if other.verdict() != Verdict::Proved {
            other.stats += outcome.stats;
            return with_covers_of(other, &outcome);
        }
        outcome.stats += other.stats;
        other.assumptions.retain(|assumption| !outcome.assumptions.contains(assumption));
        outcome.assumptions.append(&mut other.assumptions);
        outcome = with_covers_of(outcome, &other);
    }
    outcome
}

/// What std's tables answer to a lookup is the same under every seed.
fn may_depend_on_seed(outcome: &Outcome, program: &SharedProgram) -> bool {
    if !outcome.assumptions.contains(&Assumption::HashSeeds.message()) {
        return false;
    }
    let names = outcome.reached.iter().map(|&(symbol, _)| &*program.symbol(symbol).name);
    let of_tables: Vec<&str> = names.filter(|name| std_name::HASH_TABLE.matches(name)).collect();
    let show_order = [std_name::HASH_ITERATOR, std_name::HASH_RETAIN];
    of_tables.is_empty() || of_tables.iter().any(|name| std_name::is_among(&show_order, name))
}
