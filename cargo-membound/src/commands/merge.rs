//! `cargo membound merge`: one report, in any format, from the JSON reports of all partitions.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::cli::MergeArgs;
use crate::coverage::Changes;
use crate::report::{self, Labels, Printers, Report, Sources, Verdict};
use crate::shell::Shell;

pub fn run(args: &MergeArgs, shell: &Shell) -> Result<ExitCode> {
    report::withdraw_earlier(&args.output, &args.reports)?;
    let reports = args.reports.iter().map(|path| Ok((path.display().to_string(), read(path)?)));
    let mut report = report::merge(reports.collect::<Result<_>>()?)?;
    report.account_for_contracts();
    ensure!(
        report.coverage.is_some() || !args.output.needs_coverage(),
        "the reports have no coverage\nhelp: make each of them with --coverage"
    );
    let here = std::env::current_dir().context("could not find the current directory")?;
    let root = crate::build::repository_of(&here).unwrap_or(&here).join(&report.workspace);
    let sources = Sources::new(&root);
    if let (Some(revision), Some(coverage)) =
        (&args.output.require_coverage_since, &mut report.coverage)
    {
        Changes::since(revision, &root)?.mark(coverage, &sources)?;
    }
    let labels = Labels::new(report.harnesses.iter().map(|it| (&*it.package, &*it.target)));
    let printers = Printers::open(&args.output, labels, &sources, shell)?;
    printers.whole(&report)?;
    Ok(report.verdict().exit_status())
}

fn read(path: &Path) -> Result<Report> {
    let name = path.display().to_string();
    let bytes = std::fs::read(path).with_context(|| format!("could not read {name}"))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let foreign = || format!("{name} is not a report of `cargo membound --format json`");
    let document: serde_json::Value = serde_json::from_str(&text).with_context(foreign)?;
    let schema = document["schema"].as_u64().context("it has no whole number for `schema`");
    let schema = schema.with_context(foreign)?;
    ensure!(
        schema == u64::from(report::SCHEMA),
        "{name} has schema {schema}, and this membound reads schema {}",
        report::SCHEMA
    );
    let report: Report = serde_json::from_value(document).with_context(foreign)?;
    for harness in &report.harnesses {
        let outcome = &harness.outcome;
        let verdict = match (&outcome.findings[..], &outcome.reasons[..]) {
            ([], []) => Verdict::Proved,
            ([], _) => Verdict::Inconclusive,
            _ => Verdict::Failed,
        };
        ensure!(
            verdict == outcome.verdict,
            "{name} is damaged: the verdict of `{}` does not agree with its findings and reasons",
            report::printable(&harness.name)
        );
    }
    Ok(report)
}
