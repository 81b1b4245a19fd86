//! What `cargo membound auto` says besides its verdicts.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::{Report, Style, Verdict, name_of, printable};
use crate::shell::{UNSURE, Verbosity};

/// Without `-v`, so many of the functions that were not called are named.
const MOST_UNCALLED: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Audit {
    /// As `name@version`.
    pub package: String,
    /// How many safe functions have a harness.
    pub called: usize,
    pub uncalled: Vec<Uncalled>,
    /// What a proved harness has covered.
    pub bounds: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Uncalled {
    pub function: String,
    pub why: String,
}

pub(super) fn write(
    output: &mut impl Write,
    audit: &Audit,
    report: &Report,
    style: &Style,
) -> io::Result<()> {
    let shown = if style.verbosity >= Verbosity::Verbose { usize::MAX } else { MOST_UNCALLED };
    for Uncalled { function, why } in audit.uncalled.iter().take(shown) {
        writeln!(
            output,
            "{UNSURE}{:>12}{UNSURE:#} {}",
            "uncalled",
            printable(&format!("{function}: {why}"))
        )?;
    }
    if audit.uncalled.len() > shown {
        writeln!(output, "{:12} ... {} more, which -v shows", "", audit.uncalled.len() - shown)?;
    }
    let (called, all) = (audit.called, audit.called + audit.uncalled.len());
    writeln!(output, "called: {called} of the {all} safe functions of {}", audit.package)?;
    writeln!(output, "bounds: {}", audit.bounds)?;
    let mut reasons = BTreeMap::<String, usize>::new();
    let undecided =
        report.harnesses.iter().filter(|it| it.outcome.verdict == Verdict::Inconclusive);
    for reason in undecided.filter_map(|harness| harness.outcome.reasons.first()) {
        *reasons.entry(name_of(reason.kind)).or_default() += 1;
    }
    let reasons: Vec<String> =
        reasons.iter().map(|(kind, count)| format!("{count} by {kind}")).collect();
    if !reasons.is_empty() {
        writeln!(
            output,
            "inconclusive, with no fault found: {} (-v says why)",
            reasons.join(", ")
        )?;
    }
    Ok(())
}
