//! The report for people: a line for each harness, then what went wrong, then the summary.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use anstyle::Style;

use super::diagnostic::{Diagnostics, printable};
use super::model::*;
use super::{Printer, Sources};
use crate::shell::{self, BAD, FAINT, GOOD, UNSURE, Verbosity};

/// Adds the package and the target to a harness's name only where a run has several.
pub struct Labels {
    several_packages: bool,
    several_targets: bool,
}

impl Labels {
    /// Takes the package and the target of each harness.
    pub fn new<'a>(origins: impl Iterator<Item = (&'a str, &'a str)>) -> Labels {
        let (packages, targets): (BTreeSet<_>, BTreeSet<_>) = origins.unzip();
        Labels { several_packages: packages.len() > 1, several_targets: targets.len() > 1 }
    }

    pub fn label(&self, name: &str, package: &str, target: &str) -> String {
        match (self.several_packages, self.several_targets) {
            (false, false) => name.to_owned(),
            (true, false) => format!("{name} ({package})"),
            (false, true) => format!("{name} ({target})"),
            (true, true) => format!("{name} ({package}, {target})"),
        }
    }

    fn of(&self, harness: &HarnessReport) -> String {
        self.label(&harness.name, &harness.package, &harness.target)
    }
}

pub struct Human<'a> {
    pub labels: Labels,
    pub sources: &'a Sources,
    pub verbosity: Verbosity,
}

/// Lines up details with the name of their harness.
const INDENT: &str = "             ";

impl Printer for Human<'_> {
    fn harness(&mut self, harness: &HarnessReport) -> io::Result<()> {
        let outcome = &harness.outcome;
        let is_quiet = self.verbosity == Verbosity::Quiet && outcome.stats.is_none();
        if is_quiet && outcome.verdict == Verdict::Proved {
            return Ok(());
        }
        let mut output = anstream::stdout().lock();
        let (style, verdict) = (style(outcome.verdict), name_of(outcome.verdict));
        let (label, seconds) = (self.labels.of(harness), harness.seconds);
        writeln!(output, "{style}{verdict:>12}{style:#} {label} {FAINT}({seconds:.2} s){FAINT:#}")?;
        for cover in &outcome.covers {
            let style = if cover.status == CoverStatus::Satisfied { GOOD } else { UNSURE };
            let (text, status) = (printable(&cover.text), name_of(cover.status));
            let place = self.sources.users_frame(&cover.stack);
            let place = place.map(|frame| format!(" at {}:{}", frame.file, frame.line));
            let place = place.unwrap_or_default();
            writeln!(output, "{INDENT}cover `{text}`{place}: {style}{status}{style:#}")?;
        }
        if let Some(stats) = outcome.stats {
            writeln!(
                output,
                "{INDENT}{} instructions ({} symbolic), {} terms, {} merges, \
                 {} solver calls ({:.3} s), {} MB",
                stats.instructions,
                stats.symbolic_instructions,
                stats.terms,
                stats.merges,
                stats.solver_calls,
                stats.solver_seconds,
                harness.peak_bytes / 1_000_000,
            )?;
        }
        Ok(())
    }

    fn finish(&mut self, report: &Report) -> io::Result<()> {
        let mut output = anstream::stdout().lock();
        let diagnostics = Diagnostics { sources: self.sources, verbosity: self.verbosity };
        for harness in &report.harnesses {
            let label = self.labels.of(harness);
            for finding in &harness.outcome.findings {
                writeln!(output, "\n{}", diagnostics.finding(finding, &label))?;
            }
            if harness.outcome.verdict == Verdict::Inconclusive {
                for reason in &harness.outcome.reasons {
                    writeln!(output, "\n{}", diagnostics.reason(reason, &label))?;
                }
            }
        }
        writeln!(output)?;
        self.write_assumptions(&mut output, report)?;
        writeln!(output, "{}", summary(report))
    }
}

impl Human<'_> {
    /// Each assumption once, with the harnesses that rest on it.
    fn write_assumptions(&self, output: &mut impl Write, report: &Report) -> io::Result<()> {
        const MOST_NAMES: usize = 3;
        let mut users: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for harness in &report.harnesses {
            for assumption in &harness.outcome.assumptions {
                users.entry(assumption).or_default().push(self.labels.of(harness));
            }
        }
        for (assumption, labels) in users {
            let scope = if labels.len() == report.harnesses.len() {
                String::new()
            } else if labels.len() <= MOST_NAMES || self.verbosity >= Verbosity::Verbose {
                format!(" (in {})", labels.join(", "))
            } else {
                format!(" (in {}; -v names them)", shell::harnesses(labels.len()))
            };
            writeln!(output, "assumed: {assumption}{scope}")?;
        }
        Ok(())
    }
}

pub fn summary(report: &Report) -> String {
    let counts = [Verdict::Proved, Verdict::Failed, Verdict::Inconclusive]
        .map(|verdict| format!("{} {}", report.count(verdict), name_of(verdict)));
    let (style, verdict) = (style(report.verdict()), name_of(report.verdict()));
    format!("result: {style}{verdict}{style:#}. {} ({:.2} s)", counts.join(", "), report.seconds)
}

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Proved => GOOD,
        Verdict::Failed => BAD,
        Verdict::Inconclusive => UNSURE,
    }
}
