//! Sharing a budget of time among many generated harnesses: a little work for each, and then ever
//! more for those that are undecided.

use std::fmt;
use std::num::NonZero;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Extras, Run};
use crate::coverage;
use crate::harness::Harness;
use crate::report::{HarnessReport, Lines, Outcome, ReasonKind, Verdict};

const FIRST_EFFORT: Duration = Duration::from_millis(60);
const GROWTH: u32 = 4;

/// Importing functions takes time that is no work.
const SLACK: Duration = Duration::from_secs(2);

#[derive(Debug)]
struct OutOfTime;

impl fmt::Display for OutOfTime {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the budget has run out")
    }
}

impl std::error::Error for OutOfTime {}

fn is_open(report: &HarnessReport) -> bool {
    report.outcome.verdict == Verdict::Inconclusive
        && report.outcome.reasons.iter().any(|it| it.kind == ReasonKind::Timeout)
}

impl Run<'_> {
    /// A report for each harness, and the lines that any has reached. `counts_unsafe` tells how
    /// much unsafe code there is among some lines.
    pub fn audit(
        &self,
        harnesses: &[Harness],
        deadline: Instant,
        workers: NonZero<usize>,
        count_unsafe: impl Fn(&Lines) -> usize,
    ) -> Result<(Vec<HarnessReport>, Lines)> {
        let unchecked =
            Outcome::stopped(ReasonKind::Timeout, "the budget ran out before its turn".to_owned());
        let extras = Extras { lines: true, ..Extras::default() };
        let mut reports: Vec<HarnessReport> =
            harnesses.iter().map(|it| self.unmeasured_report(it, unchecked.clone())).collect();
        let (mut lines, mut reach) = (Lines::new(), vec![0; harnesses.len()]);
        let (mut open, mut effort) = (Vec::from_iter(0..harnesses.len()), FIRST_EFFORT);
        while !open.is_empty()
            && let Some(left) = deadline.checked_duration_since(Instant::now())
        {
            let batch: Vec<Harness> = open.iter().map(|&index| harnesses[index].clone()).collect();
            let (extras, mut indices) = (
                Extras { effort: Some((effort, left.min(effort * GROWTH + SLACK))), ..extras },
                open.iter(),
            );
            let ended = self.decide_as_built(&batch, extras, workers, |mut report| {
                let (&index, reached) = (
                    indices.next().expect("each has one report"),
                    std::mem::take(&mut report.outcome.lines),
                );
                reach[index] = count_unsafe(&reached);
                coverage::add(&mut lines, reached, &self.sources);
                report.seconds += reports[index].seconds;
                reports[index] = report;
                if Instant::now() < deadline { Ok(()) } else { Err(OutOfTime.into()) }
            });
            ended.or_else(|error| error.downcast::<OutOfTime>().map(drop))?;
            open.retain(|&index| is_open(&reports[index]));
            open.sort_by_key(|&index| (harnesses[index].unit, std::cmp::Reverse(reach[index])));
            effort *= GROWTH;
        }
        Ok((reports, lines))
    }
}
