//! Which harnesses the user asked for.

use anyhow::{Result, ensure};

use super::Harness;
use crate::cli::FilterArgs;
use crate::shell;

pub struct Selection {
    pub harnesses: Vec<Harness>,
    /// How many of those that match were left out, by `--skip` or for being ignored.
    pub skipped: usize,
}

impl From<Vec<Harness>> for Selection {
    fn from(harnesses: Vec<Harness>) -> Selection {
        Selection { harnesses, skipped: 0 }
    }
}

/// Each pattern must match, so that a typo cannot skip a proof.
pub fn select(mut harnesses: Vec<Harness>, filter: &FilterArgs) -> Result<Selection> {
    ensure!(
        !harnesses.is_empty(),
        "no harness was found\n\
         help: mark a function with `#[membound::proof]`, in a module under `#[cfg(membound)]`; \
         harnesses in test code need --tests\n\
         help: with no harness, `cargo membound test` checks your tests, and `cargo membound auto` \
         your safe API"
    );
    let matches = |pattern: &String, harness: &Harness| {
        if filter.exact { harness.name == *pattern } else { harness.name.contains(pattern) }
    };
    for pattern in &filter.patterns {
        ensure!(
            harnesses.iter().any(|harness| matches(pattern, harness)),
            "no harness matches `{pattern}`\nhelp: `cargo membound list` names the {} found",
            shell::harnesses(harnesses.len())
        );
    }
    if !filter.patterns.is_empty() {
        harnesses.retain(|harness| filter.patterns.iter().any(|pattern| matches(pattern, harness)));
    }
    let matching = harnesses.len();
    harnesses.retain(|harness| {
        let is_wanted = filter.include_ignored || harness.attributes.is_ignored == filter.ignored;
        is_wanted && !filter.skip.iter().any(|pattern| matches(pattern, harness))
    });
    ensure!(
        !harnesses.is_empty(),
        "all that could be checked is left out ({})\nhelp: --include-ignored takes those that are ignored",
        shell::harnesses(matching)
    );
    Ok(Selection { skipped: matching - harnesses.len(), harnesses })
}
