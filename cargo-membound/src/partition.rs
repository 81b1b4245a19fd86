//! Sharing the harnesses among the jobs of a CI matrix, and putting their reports together.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::build::sha256;
use crate::coverage;
use crate::report::{HarnessReport, Report};

/// A harness's package, target and name.
pub type Identity<'a> = (&'a str, &'a str, &'a str);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partition {
    /// From one.
    pub index: u32,
    pub count: u32,
}

impl FromStr for Partition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Partition, &'static str> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Partition { index, count }),
            _ => Err("expected I/N with I from 1 to N, such as 2/3"),
        }
    }
}

impl Partition {
    /// By a hash of the name, so that a new harness moves no other away from its cached verdict.
    pub fn holds(self, harness: Identity) -> bool {
        let hash = u64::from_str_radix(&digest([harness])[..16], 16).unwrap_or(0);
        hash % u64::from(self.count) + 1 == u64::from(self.index)
    }
}

/// What a report says of the whole that it is a part of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Share {
    #[serde(flatten)]
    pub partition: Partition,
    /// A digest of the names of the harnesses in all parts.
    pub suite: String,
}

pub fn digest<'a>(harnesses: impl IntoIterator<Item = Identity<'a>>) -> String {
    let mut harnesses: Vec<_> = harnesses.into_iter().collect();
    harnesses.sort_unstable();
    sha256(harnesses.into_iter().flat_map(|(a, b, c)| [a, "\0", b, "\0", c, "\0"]))
}

/// Takes one whole report, or every part of one. Each comes with the name of its file.
pub fn merge(mut reports: Vec<(String, Report)>) -> Result<Report> {
    if let [(name, Report { partition: None, harnesses, .. })] = &reports[..] {
        ensure!(!harnesses.is_empty(), "{name} has no harness");
        return Ok(reports.remove(0).1);
    }
    let suite = complete_suite(&reports)?;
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
    let coverage = parts.into_iter().collect::<Option<_>>().map(coverage::merge);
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
