//! The report for people: a line for each harness, then what went wrong, then the summary.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::ops::RangeInclusive;

use super::FileCoverage;
use super::model::*;
use super::{Style, printable};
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

    pub fn of(&self, harness: &HarnessReport) -> String {
        self.label(&harness.name, &harness.package, &harness.target)
    }
}

/// Lines up details with the name of their harness.
const INDENT: &str = "             ";

pub fn harness(output: &mut impl Write, harness: &HarnessReport, style: &Style) -> io::Result<()> {
    let outcome = &harness.outcome;
    let is_quiet = style.verbosity == Verbosity::Quiet && outcome.stats.is_none();
    if is_quiet && outcome.verdict == Verdict::Proved {
        return Ok(());
    }
    let (colour, verdict) = (colour(outcome.verdict), name_of(outcome.verdict));
    let (label, time) = (printable(&style.labels.of(harness)), time(harness));
    let method = method(outcome).map(|method| format!(" {method}")).unwrap_or_default();
    writeln!(output, "{colour}{verdict:>12}{colour:#} {label}{method} {FAINT}({time}){FAINT:#}")?;
    if style.verbosity >= Verbosity::Verbose {
        outcome.inductions.iter().try_for_each(|it| write_induction(output, it, style))?;
    }
    for cover in &outcome.covers {
        let colour = if cover.status == CoverStatus::Satisfied { GOOD } else { UNSURE };
        let (text, status) = (printable(&cover.text), name_of(cover.status));
        let place = style.sources.users_frame(&cover.stack);
        let place = place.map(|frame| format!(" at {}:{}", frame.file, frame.line));
        let place = printable(&place.unwrap_or_default());
        writeln!(output, "{INDENT}cover `{text}`{place}: {colour}{status}{colour:#}")?;
    }
    for note in &outcome.notes {
        let place = style.sources.users_frame(&note.stack);
        let place = place.map(|frame| format!(", allocated at {}:{}", frame.file, frame.line));
        let (text, place) = (printable(&note.message), printable(&place.unwrap_or_default()));
        writeln!(output, "{INDENT}{UNSURE}note{UNSURE:#}: {text}{place}")?;
    }
    if let Some(stats) = outcome.stats {
        let executions =
            (stats.executions > 0).then(|| format!("{} executions, ", stats.executions));
        writeln!(
            output,
            "{INDENT}{}{} instructions ({} symbolic), {} terms, {} merges, \
             {} solver calls ({:.3} s), {} MB",
            executions.unwrap_or_default(),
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

pub fn finish(output: &mut impl Write, report: &Report, style: &Style) -> io::Result<()> {
    for problem in report.harnesses.iter().flat_map(|harness| style.problems(harness)) {
        writeln!(output, "\n{}", style.diagnostic(&problem))?;
    }
    writeln!(output)?;
    if let Some(audit) = &report.audit {
        super::audit::write(output, audit, report, style)?;
    }
    if let Some(files) = &report.coverage {
        write_coverage(output, files, style)?;
        for file in report.with_new_unreached() {
            for line in runs(&file.new).iter().map(|run| *run.start()) {
                let code = style.sources.line(&file.file, line).unwrap_or_default();
                let text = printable(&format!("{}:{line}  {code}", file.file));
                writeln!(
                    output,
                    "{BAD}error{BAD:#}: no harness reaches this new unsafe code: {text}"
                )?;
            }
        }
    }
    for assumption in assumptions(report, style) {
        writeln!(output, "assumed: {}", printable(&assumption))?;
    }
    writeln!(output, "{}", summary(report))
}

/// How a proof was made, unless by following every iteration.
pub fn method(outcome: &Outcome) -> Option<String> {
    match outcome.inductions.len() {
        _ if outcome.verdict != Verdict::Proved => None,
        0 => None,
        1 => Some("by induction over 1 loop".to_owned()),
        loops => Some(format!("by induction over {loops} loops")),
    }
}

fn write_induction(
    output: &mut impl Write,
    induction: &Induction,
    style: &Style,
) -> io::Result<()> {
    let frame = style.sources.users_frame(&induction.stack).or(induction.stack.first());
    let place = frame.map(|frame| format!(" at {}:{}", frame.file, frame.line)).unwrap_or_default();
    if !induction.shapes.is_empty() {
        writeln!(output, "{INDENT}loop{place}: the heap has one of these shapes")?;
        let mut shapes = induction.shapes.iter();
        return shapes.try_for_each(|shape| writeln!(output, "{INDENT}  {}", printable(shape)));
    }
    let invariant = Some(induction.invariant.join(" && ")).filter(|text| !text.is_empty());
    let invariant = printable(invariant.as_deref().unwrap_or("true"));
    writeln!(output, "{INDENT}loop{place}: invariant `{invariant}`")?;
    match &induction.ranking {
        Some(ranking) => {
            writeln!(output, "{INDENT}  it ends, as `{}` decreases", printable(ranking))
        }
        None => Ok(()),
    }
}

pub fn time(harness: &HarnessReport) -> String {
    if harness.cached { "cached".to_owned() } else { format!("{:.2} s", harness.seconds) }
}

fn write_coverage(
    output: &mut impl Write,
    files: &[FileCoverage],
    style: &Style,
) -> io::Result<()> {
    const MOST_PLACES: usize = 20;
    let places =
        files.iter().flat_map(|it| runs(&it.unreached).into_iter().map(move |run| (it, run)));
    let places: Vec<_> = places.collect();
    let shown = if style.verbosity >= Verbosity::Verbose { usize::MAX } else { MOST_PLACES };
    for (FileCoverage { file, .. }, run) in places.iter().take(shown) {
        let (first, last) = (*run.start(), *run.end());
        let lines = if first == last { first.to_string() } else { format!("{first}-{last}") };
        let code = style.sources.line(file, first).unwrap_or_default();
        let text = printable(&format!("{file}:{lines}  {code}"));
        writeln!(output, "{UNSURE}{:>12}{UNSURE:#} {text}", "unreached")?;
    }
    if places.len() > shown {
        writeln!(output, "{INDENT}... {} more places, which -v shows", places.len() - shown)?;
    }
    writeln!(output, "coverage: {}", coverage_summary(files))
}

pub fn coverage_summary(files: &[FileCoverage]) -> String {
    let reached: usize = files.iter().map(|file| file.reached.len()).sum();
    let unreached: usize = files.iter().map(|file| file.unreached.len()).sum();
    match (unreached, reached + unreached) {
        (_, 0) => "the checked crates have no unsafe code".to_owned(),
        (0, all) => format!("no line of unsafe code, out of {all}, is known to be unreached"),
        (_, all) => format!("no harness reached {unreached} of the {all} lines of unsafe code"),
    }
}

/// The stretches of consecutive lines.
pub fn runs(lines: &BTreeSet<u32>) -> Vec<RangeInclusive<u32>> {
    let lines = Vec::from_iter(lines.iter().copied());
    lines.chunk_by(|a, b| b - a == 1).map(|run| run[0]..=run[run.len() - 1]).collect()
}

/// Each assumption once, with the harnesses that rest on it.
pub fn assumptions(report: &Report, style: &Style) -> Vec<String> {
    const MOST_NAMES: usize = 3;
    let mut users: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for harness in &report.harnesses {
        for assumption in &harness.outcome.assumptions {
            users.entry(assumption).or_default().push(style.labels.of(harness));
        }
    }
    let describe = |(assumption, labels): (&str, Vec<String>)| {
        if labels.len() == report.harnesses.len() {
            assumption.to_owned()
        } else if labels.len() <= MOST_NAMES || style.verbosity >= Verbosity::Verbose {
            format!("{assumption} (in {})", labels.join(", "))
        } else {
            format!("{assumption} (in {}; -v names them)", shell::harnesses(labels.len()))
        }
    };
    users.into_iter().map(describe).collect()
}

pub fn counts(report: &Report) -> String {
    let counts = [Verdict::Proved, Verdict::Failed, Verdict::Inconclusive]
        .map(|verdict| format!("{} {}", report.count(verdict), name_of(verdict)));
    let skipped = (report.skipped > 0).then(|| format!("{} skipped", report.skipped));
    let new = Some(report.new_unreached_lines()).filter(|&count| count > 0);
    let new = new.map(|count| format!("{count} unreached of the new lines of unsafe code"));
    let counts: Vec<String> = counts.into_iter().chain(skipped).chain(new).collect();
    let part = report.partition.as_ref().map(|share| share.partition);
    let part = part.map(|part| format!(" in partition {}/{}", part.index, part.count));
    format!("{}{} ({:.2} s)", counts.join(", "), part.unwrap_or_default(), report.seconds)
}

pub fn summary(report: &Report) -> String {
    let (colour, verdict) = (colour(report.verdict()), name_of(report.verdict()));
    format!("result: {colour}{verdict}{colour:#}. {}", counts(report))
}

fn colour(verdict: Verdict) -> anstyle::Style {
    match verdict {
        Verdict::Proved => GOOD,
        Verdict::Failed => BAD,
        Verdict::Inconclusive => UNSURE,
    }
}
