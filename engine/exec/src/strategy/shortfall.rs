//! What a check that ran out of time can still say.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use membound_ir::SourceFrame;
use membound_solver::Work;

use crate::context::Setup;
use crate::outcome::{Bottleneck, Shortfall};
use crate::thread::OWN_SOURCES;

const MOST_HOT_SPOTS: usize = 3;
const LEAST_PERCENT: u64 = 10;

/// The search must have ended. Its work stands for that of all.
pub(super) fn shortfall(
    search: &Setup,
    [checked_bound, checked_preemptions]: [Option<u64>; 2],
) -> Shortfall {
    let (standing, stats) = (search.ration().standing(), search.ration().stats());
    let bottleneck = if standing.solving * 2 > standing.spent {
        standing.hard_query.unwrap_or(Bottleneck::Conditions)
    } else if standing.has_threads {
        Bottleneck::Schedules
    } else if stats.symbolic_instructions * 100 > stats.instructions || stats.merges > 1000 {
        Bottleneck::Paths
    } else {
        Bottleneck::Instructions
    };
    let (executions, hot_spots) = (stats.executions, hot_spots(search));
    Shortfall { checked_bound, checked_preemptions, executions, hot_spots, bottleneck }
}

fn hot_spots(search: &Setup) -> Vec<(SourceFrame, u32)> {
    let (mut lines, mut total) = (BTreeMap::<_, (Work, SourceFrame)>::new(), Work::NONE);
    for (trace, work) in search.ration().take_profile() {
        total += work;
        let is_users =
            |it: &SourceFrame| it.line > 0 && !it.is_std && !it.file.starts_with(OWN_SOURCES);
        let mut frames = trace.iter().flat_map(|&(_, location)| search.program().frames(location));
        if let Some(frame) = frames.find(is_users) {
            lines.entry((frame.file.clone(), frame.line)).or_insert((Work::NONE, frame)).0 += work;
        }
    }
    let percent = |(work, frame): (Work, _)| (frame, work.units() / (total.units() / 100).max(1));
    let mut spots: Vec<(SourceFrame, u64)> = lines.into_values().map(percent).collect();
    spots.sort_by_key(|&(_, percent)| Reverse(percent));
    let hot =
        spots.into_iter().take(MOST_HOT_SPOTS).filter(|&(_, percent)| percent >= LEAST_PERCENT);
    hot.map(|(frame, percent)| (frame, percent.min(100) as u32)).collect()
}
