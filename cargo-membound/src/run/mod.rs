//! Checking harnesses once there is bitcode, wherever that came from: settings, cache and workers.

mod audit;
mod debug_only;
mod release;
mod reproduction;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use membound_exec::{
    Allocation, Borrows, Driver, Leaks, Merging, Options, PanicStrategy, Termination,
    UnnamedContracts,
};

use crate::build::Build;
use crate::build::toolchain::{FIRST_WITH_RETAGS, Toolchain};
use crate::cache::{Cache, Found, Slot};
use crate::cli::{CargoArgs, EngineArgs, ReportArgs, SourceArgs};
use crate::config::Config;
use crate::coverage::{self, Changes, UnsafeCode};
use crate::harness::{Harness, Selection};
use crate::partition::{self, Identity, Partition, Share};
use crate::report::{
    self, Frame, HarnessReport, Labels, Lines, Outcome, Printers, ReasonKind, Report, Sources,
};
use crate::settings::Settings;
use crate::shell::{self, Shell};
use crate::solver::{self, Solver};
use crate::worker::Launcher;
use crate::worker::pool::{self, Event, Job, Measured};
use crate::worker::protocol::Reuse;

pub struct Run<'a> {
    pub sources: Sources,
    pub config: Config,
    build: &'a Build,
    launcher: Launcher,
    solver: Solver,
    engine: &'a EngineArgs,
    recipe: Recipe<'a>,
    shell: &'a Shell,
}

/// What the build was made from.
#[derive(Clone, Copy)]
pub enum Recipe<'a> {
    Cargo(&'a CargoArgs),
    Files(&'a SourceArgs),
}

impl<'a> Recipe<'a> {
    fn cargo(self) -> Option<&'a CargoArgs> {
        match self {
            Recipe::Cargo(args) => Some(args),
            Recipe::Files(_) => None,
        }
    }
}

/// What is wanted of each check besides its verdict.
#[derive(Clone, Copy, Default)]
struct Extras {
    stats: bool,
    lines: bool,
    /// For a second build, where a cover that is about a panic may rightly be missed.
    ignores_covers: bool,
    /// The work that each may do, as the time that it usually takes, and a limit on the real time.
    effort: Option<(Duration, Duration)>,
}

impl<'a> Run<'a> {
    pub fn new(
        build: &'a Build,
        launcher: Launcher,
        engine: &'a EngineArgs,
        recipe: Recipe<'a>,
        shell: &'a Shell,
    ) -> Result<Run<'a>> {
        let config = Config::load(build)?;
        let solver = solver::for_checking(build.network, shell)?;
        let sources = Sources::new(&build.root);
        Ok(Run { sources, config, build, launcher, solver, engine, recipe, shell })
    }

    /// Checks the harnesses, or one partition of them, and writes the reports.
    pub fn check(
        &self,
        Selection { mut harnesses, skipped }: Selection,
        partition: Option<Partition>,
        args: &ReportArgs,
        workers: NonZero<usize>,
    ) -> Result<Report> {
        self.require_retags(&harnesses)?;
        let since = args.output.require_coverage_since.as_deref();
        let changes = since.map(|it| Changes::since(it, &self.build.root)).transpose()?;
        let started = Instant::now();
        let identities = || harnesses.iter().map(|harness| self.identity(harness));
        let labels = Labels::new(identities().map(|(package, target, _)| (package, target)));
        let share =
            partition.map(|partition| Share { partition, suite: partition::digest(identities()) });
        harnesses.retain(|harness| partition.is_none_or(|it| it.holds(self.identity(harness))));
        let mut printers = Printers::open(&args.output, labels, &self.sources, self.shell)?;
        self.shell.status("Checking", shell::harnesses(harnesses.len()));

        let extras = Extras {
            stats: args.stats,
            lines: args.coverage || args.output.needs_coverage(),
            ..Extras::default()
        };
        let mut reports = Vec::new();
        let mut lines = Lines::new();
        self.decide(&harnesses, extras, workers, |mut report| {
            coverage::add(&mut lines, std::mem::take(&mut report.outcome.lines), &self.sources);
            printers.harness(&report)?;
            reports.push(report);
            Ok(())
        })?;
        let roots = self.build.units.iter().map(|unit| &unit.modules[0]);
        let measure = || {
            let code = UnsafeCode::of_modules(roots, self.build, &self.sources, self.shell);
            code.with_local_c(self.build, &self.sources).coverage(&lines)
        };
        let mut report = Report {
            schema: report::SCHEMA,
            seconds: report::seconds(started.elapsed()),
            workspace: self.sources.workspace(),
            partition: share,
            harnesses: reports,
            skipped,
            coverage: extras.lines.then(measure),
            audit: None,
        };
        report.account_for_contracts();
        if let (Some(changes), Some(coverage)) = (changes, &mut report.coverage) {
            changes.mark(coverage, &self.sources)?;
        }
        printers.finish(&report)?;
        Ok(report)
    }

    /// Writes no report.
    pub fn check_one(&self, harness: &Harness) -> Result<HarnessReport> {
        self.shell.status("Checking", &harness.name);
        let mut result = None;
        self.decide(
            std::slice::from_ref(harness),
            Extras::default(),
            NonZero::<usize>::MIN,
            |it| {
                result = Some(it);
                Ok(())
            },
        )?;
        result.context("the harness was not checked")
    }

    /// Gives `accept` each result, in the harnesses' order whatever the timing. Those from the first
    /// that needs the release build on wait for that.
    fn decide(
        &self,
        harnesses: &[Harness],
        extras: Extras,
        workers: NonZero<usize>,
        mut accept: impl FnMut(HarnessReport) -> Result<()>,
    ) -> Result<()> {
        let (mut in_order, mut held) = (harnesses.iter(), Vec::new());
        let mut differing = BTreeMap::new();
        self.decide_as_built(harnesses, extras, workers, |report| {
            let is_open = in_order.next().is_some_and(|harness| {
                self.needs_release(harness, &report, |unit| {
                    *differing.entry(unit).or_insert_with(|| self.differs_in_release(unit))
                })
            });
            if held.is_empty() && !is_open {
                return accept(report);
            }
            held.push((report, is_open));
            Ok(())
        })?;
        let open = held.iter_mut().filter_map(|(report, is_open)| is_open.then_some(report));
        self.check_in_release(open.collect(), extras, workers)?;
        held.into_iter().try_for_each(|(report, _)| accept(report))
    }

    fn decide_as_built(
        &self,
        harnesses: &[Harness],
        extras: Extras,
        workers: NonZero<usize>,
        mut accept: impl FnMut(HarnessReport) -> Result<()>,
    ) -> Result<()> {
        // Whoever asks for counters or queries wants the work done.
        let is_fresh = self.engine.no_cache || extras.stats || self.engine.dump_queries.is_some();
        let cargo = self.recipe.cargo().filter(|_| !is_fresh);
        let cache = cargo.and_then(|cargo| Cache::open(self.build, &self.solver, cargo.variant()));
        let mut waiting = BTreeMap::new();
        let mut jobs = Vec::new();
        // For each job, its harness's index and its place in the cache.
        let mut origins: Vec<(usize, Option<Slot>)> = Vec::new();
        for (index, harness) in harnesses.iter().enumerate() {
            let mut job = self.job(harness, extras);
            let slot = cache.as_ref().map(|cache| cache.slot(self.build, harness, &job));
            job.reuse = match slot.as_ref().map(Slot::read) {
                Some(Some(Found::Current(answer))) => {
                    let measured = Measured::cached(answer);
                    waiting.insert(index, self.harness_report(harness, measured, extras));
                    continue;
                }
                Some(Some(Found::Earlier(answer))) => Reuse::IfUnaffected(Box::new(answer)),
                Some(None) => Reuse::Later,
                None => Reuse::Never,
            };
            jobs.push(job);
            origins.push((index, slot));
        }

        let bar = self.shell.progress(jobs.len());
        let mut next = 0;
        let mut flush = |waiting: &mut BTreeMap<usize, HarnessReport>| -> Result<()> {
            while let Some(report) = waiting.remove(&next) {
                bar.suspend(|| accept(report))?;
                next += 1;
            }
            Ok(())
        };
        flush(&mut waiting)?;
        let mut running = BTreeSet::new();
        let result = pool::run(&self.launcher, &jobs, workers, |event| {
            match event {
                Event::Started(job) => drop(running.insert(origins[job].0)),
                Event::Finished(job, measured) => {
                    let (index, slot) = &origins[job];
                    if let Some(slot) =
                        slot.as_ref().filter(|_| measured.answer.footprint.is_some())
                    {
                        // A full disk or a read-only cache costs only time.
                        let _ = slot.write(&measured.answer);
                    }
                    running.remove(index);
                    waiting
                        .insert(*index, self.harness_report(&harnesses[*index], *measured, extras));
                    bar.inc(1);
                }
            }
            let names: Vec<_> = running.iter().map(|&index| &*harnesses[index].name).collect();
            bar.set_message(names.join(", "));
            flush(&mut waiting)
        });
        bar.finish_and_clear();
        result
    }

    pub fn identity<'h>(&'h self, harness: &'h Harness) -> Identity<'h> {
        let unit = &self.build.units[harness.unit];
        (&unit.package, &unit.target, &harness.name)
    }

    fn require_retags(&self, harnesses: &[Harness]) -> Result<()> {
        let Toolchain { emits_retags, ref release, .. } = self.build.toolchain;
        let asks_for_tree = |harness| self.settings(harness).borrows == Some(Borrows::Tree);
        ensure!(
            emits_retags || !harnesses.iter().any(asks_for_tree),
            "`borrows` is `tree`, and Rust {release} emits no retags to check Tree Borrows by\n\
             help: use Rust 1.{FIRST_WITH_RETAGS} or later, or leave `borrows` to its default"
        );
        Ok(())
    }

    /// Flags beat attributes, which beat `membound.toml`.
    fn settings(&self, harness: &Harness) -> Settings {
        let attributes = Settings {
            unwind: harness.attributes.unwind,
            preemptions: harness.attributes.preemptions,
            allow: harness.attributes.allowed.clone(),
            termination: harness.attributes.terminates.then_some(true),
            ..Settings::default()
        };
        Settings::of_flags(self.engine)
            .over(&attributes)
            .over(&self.config.settings(self.build, harness))
    }

    fn job(&self, harness: &Harness, extras: Extras) -> Job<'_> {
        let (flags, mut settings) = (self.engine, self.settings(harness));
        settings.allow.sort_by_key(|kind| kind.name());
        settings.allow.dedup();
        let (leaks, unnamed_contracts) = match harness.attributes.driver {
            Driver::Kani => (Leaks::Noted, UnnamedContracts::Asserted),
            Driver::Test(_) => (Leaks::Noted, UnnamedContracts::Ignored),
            _ => (Leaks::Fail, UnnamedContracts::Ignored),
        };
        let timeout = settings.timeout.unwrap_or(Options::default().timeout);
        Job {
            modules: &self.build.units[harness.unit].modules,
            entry: harness.entry.clone(),
            memory_limit: settings.memory_limit.unwrap_or(pool::DEFAULT_MEMORY_LIMIT),
            lines: extras.lines,
            reuse: Reuse::Never,
            options: Options {
                driver: harness.attributes.driver.clone(),
                effort: extras.effort.map(|(work, _)| work),
                unwind: settings.unwind,
                preemptions: settings.preemptions,
                unwind_hint: harness.attributes.unwind_hint,
                panics: harness.attributes.panics,
                panic_strategy: match self.build.units[harness.unit].aborts {
                    true => PanicStrategy::Abort,
                    false => PanicStrategy::Unwind,
                },
                leaks,
                unnamed_contracts,
                allowed: settings.allow,
                packages: self.config.packages(self.build, &self.build.units[harness.unit]),
                borrows: match self.build.toolchain.emits_retags {
                    true => settings.borrows.unwrap_or(Borrows::Tree),
                    false => Borrows::WithoutRetags,
                },
                timeout: extras.effort.map_or(timeout, |(_, limit)| limit.min(timeout)),
                merging: flags.merging.unwrap_or(Merging::Adaptive),
                termination: match settings.termination {
                    Some(true) => Termination::Required,
                    Some(false) | None => Termination::Ignored,
                },
                allocation: match settings.malloc_may_fail {
                    Some(true) => Allocation::MayFail,
                    Some(false) | None => Allocation::Succeeds,
                },
                most_arguments: flags.max_args,
                longest_argument: flags.max_arg_length,
                least_processor: self.build.units[harness.unit].least_processor,
                cross_check: flags.cross_check,
                dump_queries: flags
                    .dump_queries
                    .as_ref()
                    .map(|all| all.join(harness.name.replace("::", "."))),
                solver_library: self.solver.library.clone(),
            },
        }
    }

    fn unmeasured_report(&self, harness: &Harness, outcome: Outcome) -> HarnessReport {
        let measured = Measured { answer: outcome.into(), time: Duration::ZERO, peak_bytes: 0 };
        self.harness_report(harness, measured, Extras::default())
    }

    fn harness_report(
        &self,
        harness: &Harness,
        measured: Measured,
        extras: Extras,
    ) -> HarnessReport {
        let Measured { answer, time, peak_bytes } = measured;
        let (mut outcome, unit) = (answer.outcome, &self.build.units[harness.unit]);
        outcome.consult_sources(&self.sources);
        outcome.assumptions.extend_from_slice(&self.build.assumptions);
        if self.settings(harness).require_covers == Some(true) && !extras.ignores_covers {
            outcome.require_covers();
        }
        for reason in &mut outcome.reasons {
            if let (ReasonKind::Unsupported, Some(advice)) = (reason.kind, &unit.advice) {
                reason.message = format!("{}; {advice}", reason.message);
            }
        }
        outcome.advise();
        outcome.stats = outcome.stats.filter(|_| extras.stats);
        let mut file = harness.file.clone();
        self.sources.shorten(&mut file);
        // What libtest says of a test is said in no frame of the user's.
        for finding in
            outcome.findings.iter_mut().filter(|it| it.stack.is_empty() && harness.line > 0)
        {
            let (function, file) = (harness.name.clone(), file.clone());
            finding.stack.push(Frame { function, file, line: harness.line, column: 0 });
        }
        let replay = self.reproduction(harness, &outcome);
        HarnessReport {
            name: harness.name.clone(),
            package: unit.package.clone(),
            target: unit.target.clone(),
            file,
            line: harness.line,
            seconds: report::seconds(time),
            peak_bytes,
            cached: answer.is_reused,
            in_release_build: false,
            replay,
            outcome,
        }
    }
}
