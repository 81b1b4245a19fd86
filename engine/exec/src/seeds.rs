//! The seeds of `RandomState` are sampled, as SipHash under symbolic keys is beyond any solver.
//!
//! Each sample is a check of its own. Merged, their tables would have symbolic layouts.

use std::time::Instant;

use membound_ir::{Program, SymbolId, std_name};

use crate::{Options, Outcome, Verdict, race};

pub const ASSUMPTION: &str = "the seeds of `HashMap` and `HashSet` are sampled";

/// Two keys come in the same order under all of them once in 128 programs.
const SAMPLES: u32 = 8;

pub fn check(program: &mut dyn Program, entry: SymbolId, options: &Options) -> Outcome {
    let started = Instant::now();
    let mut outcome = race::check(program, entry, options, 0);
    if outcome.verdict() != Verdict::Proved || !may_depend_on_seed(&outcome, program) {
        return outcome;
    }
    for seed in 1..SAMPLES {
        let timeout = options.timeout.saturating_sub(started.elapsed());
        let other = race::check(program, entry, &Options { timeout, ..options.clone() }, seed);
        if other.verdict() != Verdict::Proved {
            return race::succeeding(other, outcome);
        }
        for assumption in &other.assumptions {
            if !outcome.assumptions.contains(assumption) {
                outcome.assumptions.push(assumption.clone());
            }
        }
        outcome = race::succeeding(outcome, other);
    }
    outcome
}

/// What std's tables answer to a lookup is the same under every seed.
fn may_depend_on_seed(outcome: &Outcome, program: &dyn Program) -> bool {
    if !outcome.assumptions.iter().any(|assumption| assumption == ASSUMPTION) {
        return false;
    }
    let names = outcome.reached.iter().map(|&(symbol, _)| &*program.symbol(symbol).name);
    let of_tables: Vec<&str> = names.filter(|name| std_name::HASH_TABLE.matches(name)).collect();
    let show_order = [std_name::HASH_ITERATOR, std_name::HASH_RETAIN];
    of_tables.is_empty() || of_tables.iter().any(|name| std_name::is_among(&show_order, name))
}
