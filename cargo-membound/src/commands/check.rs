//! `cargo membound`: build, discover, check, report.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use membound_exec::{Allocation, Merging, Options};

use crate::build::{self, Build};
use crate::cli::{self, CheckArgs, EngineArgs, ReportArgs};
use crate::harness::{self, Harness};
use crate::report::{self, HarnessReport, ReasonKind, Report, Sources};
use crate::shell::{self, Shell};
use crate::solver::{self, Solver};
use crate::worker::Launcher;
use crate::worker::pool::{self, Event, Job, Measured};
use crate::worker::protocol::Entry;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const DEFAULT_MEMORY_LIMIT: u64 = 4 << 30;

pub fn run(args: &CheckArgs, shell: &Shell) -> Result<ExitCode> {
    let build = build::build(&args.cargo, shell)?;
    let launcher = Launcher::new(&build.toolchain, shell)?;
    let harnesses = harness::select(harness::discover(&build, &launcher)?, &args.filter)?;
    let run = Run {
        solver: solver::find_or_fetch(build.network, shell)?,
        sources: Sources::new(&build.root, &build.toolchain.sysroot),
        build: &build,
        launcher,
        engine: &args.engine,
        report: &args.report,
        shell,
    };
    Ok(run.check(&harnesses, args.cargo.jobs.unwrap_or_else(cli::processors))?.exit_status())
}

/// Everything that checking needs once there is bitcode, wherever that came from.
pub(super) struct Run<'a> {
    pub build: &'a Build,
    pub launcher: Launcher,
    pub solver: Solver,
    pub sources: Sources,
    pub engine: &'a EngineArgs,
    pub report: &'a ReportArgs,
    pub shell: &'a Shell,
}

impl Run<'_> {
    pub fn check(&self, harnesses: &[Harness], workers: NonZero<usize>) -> Result<Report> {
        let started = Instant::now();
        self.shell.status("Checking", shell::harnesses(harnesses.len()));
        let units = harnesses.iter().map(|harness| &self.build.units[harness.unit]);
        let labels = report::Labels::new(units.map(|unit| (&*unit.package, &*unit.target)));
        let mut printer = report::printer(self.report.format, labels, &self.sources, self.shell);
        let jobs: Vec<_> = harnesses.iter().map(|harness| self.job(harness)).collect();

        let bar = self.shell.progress(harnesses.len());
        let mut running = BTreeSet::new();
        // Results wait for those before them, so that the output does not depend on timing.
        let mut waiting = BTreeMap::new();
        let mut reports = Vec::new();
        let result = pool::run(&self.launcher, &jobs, workers, |event| {
            match event {
                Event::Started(index) => drop(running.insert(index)),
                Event::Finished(index, measured) => {
                    running.remove(&index);
                    waiting.insert(index, self.harness_report(&harnesses[index], measured));
                    bar.inc(1);
                }
            }
            while let Some(report) = waiting.remove(&reports.len()) {
                bar.suspend(|| printer.harness(&report))?;
                reports.push(report);
            }
            let names: Vec<_> = running.iter().map(|&index| &*harnesses[index].name).collect();
            bar.set_message(names.join(", "));
            Ok(())
        });
        bar.finish_and_clear();
        result?;

        let report = Report::new(reports, started.elapsed());
        printer.finish(&report)?;
        Ok(report)
    }

    /// Flags beat attributes, which beat the defaults.
    fn job(&self, harness: &Harness) -> Job<'_> {
        let (flags, attributes) = (self.engine, &harness.attributes);
        let mut allowed = [&flags.allow[..], &attributes.allowed].concat();
        allowed.sort_by_key(|kind| kind.name());
        allowed.dedup();
        Job {
            modules: &self.build.units[harness.unit].modules,
            entry: harness.record.map_or_else(|| Entry::Named(harness.name.clone()), Entry::Record),
            memory_limit: flags.memory_limit.unwrap_or(DEFAULT_MEMORY_LIMIT),
            options: Options {
                unwind: flags.unwind.or(attributes.unwind),
                panics: attributes.panics,
                allowed,
                timeout: flags.timeout.unwrap_or(DEFAULT_TIMEOUT),
                merging: if flags.never_merge { Merging::Never } else { Merging::Adaptive },
                allocation: if flags.malloc_may_fail {
                    Allocation::MayFail
                } else {
                    Allocation::Succeeds
                },
                most_arguments: flags.max_args,
                longest_argument: flags.max_arg_length,
                solver_library: self.solver.library.clone(),
            },
        }
    }

    fn harness_report(&self, harness: &Harness, measured: Measured) -> HarnessReport {
        let Measured { mut outcome, time, peak_bytes } = measured;
        outcome.consult_sources(&self.sources);
        outcome.assumptions.extend_from_slice(&self.build.assumptions);
        outcome.stats = outcome.stats.filter(|_| self.report.stats);
        let unit = &self.build.units[harness.unit];
        for reason in &mut outcome.reasons {
            if let (ReasonKind::Unsupported, Some(advice)) = (reason.kind, &unit.advice) {
                reason.message = format!("{}; {advice}", reason.message);
            }
        }
        HarnessReport {
            name: harness.name.clone(),
            package: unit.package.clone(),
            target: unit.target.clone(),
            seconds: report::seconds(time),
            peak_bytes,
            outcome,
        }
    }
}
