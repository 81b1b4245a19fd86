//! What the caller asks of one run.

use std::path::PathBuf;
use std::time::Duration;

use crate::FindingKind;

#[derive(Clone, Debug)]
pub struct Options {
    /// The most iterations of a loop and nested recursive calls; found by search if absent.
    pub unwind: Option<u64>,
    pub panics: Panics,
    /// Only kinds for which [`FindingKind::can_be_allowed`] holds.
    pub allowed: Vec<FindingKind>,
    pub timeout: Duration,
    pub merging: Merging,
    /// The cvc5 library. It is loaded at the first query that needs it.
    pub solver_library: Option<PathBuf>,
}

/// What a panic that leaves the harness means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panics {
    Fail,
    /// `may_panic`.
    Accepted,
    /// `should_panic`.
    Expected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merging {
    Always,
    /// Every path on its own: the oracle against which merging is tested.
    Never,
}
