//! Putting the reports of partitions together.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

use super::{FileCoverage, HarnessReport, Report};
use crate::partition::{Partition, Share, digest};

/// Takes one whole report, or every part of one. Each comes with the name of its file.
pub fn merge(mut reports: Vec<(String, Report)>) -> Result<Report> {
    if let [(name, Report { partition: None, harnesses, .. })] = &reports[..] {
        ensure!(!harnesses.is_empty(), "{name} has no harness");
        return Ok(reports.remove(0).1);
    }
    let suite = complete_suite(&reports)?;
    let has_new_code =
        |report: &Report| report.coverage.iter().flatten().any(|it| !it.new.is_empty());
    if let Some((gated, _)) = reports.iter().find(|it| has_new_code(&it.1))
        && let Some((other, _)) = reports.iter().find(|it| it.1.coverage.is_none())
    {
        bail!(
            "{gated} was made with --require-coverage-since, but {other} was not\nhelp: give it to every partition"
        );
    }
    let parts: Vec<_> = reports.iter_mut().map(|(_, report)| report.coverage.take()).collect();
    let (_, mut whole) = reports.remove(0);
    for (_, part) in reports {
        whole.seconds += part.seconds;
        whole.harnesses.extend(part.harnesses);
    }
    whole.harnesses.sort_by(|a, b| a.identity().cmp(&b.identity()));
    ensure!(
        !whole.harnesses.is_empty()
            && digest(whole.harnesses.iter().map(HarnessReport::identity)) == suite,
        "the reports do not hold the harnesses that were shared out: one has been edited"
    );
    let coverage = parts.into_iter().collect::<Option<_>>().map(merge_coverage);
    Ok(Report { partition: None, coverage, ..whole })
}

fn complete_suite(reports: &[(String, Report)]) -> Result<String> {
    let mut by_index = BTreeMap::new();
    let mut first = None;
    for (name, report) in reports {
        let Some(share @ Share { partition: Partition { index, count }, suite }) =
            &report.partition
        else {
            bail!("{name} was made without --partition, so it cannot be merged with others");
        };
        ensure!((1..=*count).contains(index), "{name} claims to be partition {index}/{count}");
        let (other, theirs) = *first.get_or_insert((name, share));
        let their_count = theirs.partition.count;
        ensure!(
            *count == their_count,
            "{name} is one of {count} partitions, but {other} is one of {their_count}"
        );
        ensure!(
            *suite == theirs.suite,
            "{name} and {other} come from different sets of harnesses\n\
             help: run every partition on the same commit, with the same flags"
        );
        if let Some(other) = by_index.insert(*index, name) {
            bail!("{other} and {name} are both partition {index}/{count}");
        }
    }
    let Some((_, Share { partition: Partition { count, .. }, suite })) = first else {
        bail!("no report was named");
    };
    let missing = (1..=*count).filter(|index| !by_index.contains_key(index));
    let missing: Vec<_> = missing.take(20).map(|index| format!("{index}/{count}")).collect();
    ensure!(
        missing.is_empty(),
        "the set of reports is incomplete: there is none for partition {}",
        missing.join(", ")
    );
    Ok(suite.clone())
}

/// A line is unreached only if it is in every part.
fn merge_coverage(parts: Vec<Vec<FileCoverage>>) -> Vec<FileCoverage> {
    let mut files = BTreeMap::<String, FileCoverage>::new();
    for part in parts.into_iter().flatten() {
        match files.get_mut(&part.file) {
            Some(whole) => {
                whole.reached.extend(part.reached);
                whole.unreached.retain(|line| part.unreached.contains(line));
                whole.new = &(&whole.new | &part.new) & &whole.unreached;
            }
            None => drop(files.insert(part.file.clone(), part)),
        }
    }
    files.into_values().collect()
}
