//! Terms and the solver, checked against each other and against plain evaluation.

mod answers;
mod comparisons;
mod diagrams;
mod exact_forms;
mod extremes;
mod floats;
mod hashes;
mod linear;
mod products;
mod properties;
mod reads;
mod rules;
mod world;

use std::time::{Duration, Instant};

use membound_solver::{LINKED, Limit, Solver, Work, installed_library};

fn solver() -> Solver {
    let library = installed_library();
    assert!(
        LINKED || library.is_some(),
        "these tests need cvc5: run `cargo membound` once to fetch it, or set MEMBOUND_CVC5"
    );
    Solver::new(library)
}

/// So far off that no test depends on the machine's speed.
fn unlimited() -> Limit {
    Limit::of(Work::UNLIMITED, Instant::now() + Duration::from_secs(3600))
}

/// The seeds of a property test. `MEMBOUND_TEST_ROUNDS=50` runs fifty times as many.
fn seeds(count: u64) -> std::ops::Range<u64> {
    let rounds = std::env::var("MEMBOUND_TEST_ROUNDS")
        .map_or(1, |rounds| rounds.parse().expect("MEMBOUND_TEST_ROUNDS is a number"));
    0..count * rounds
}
