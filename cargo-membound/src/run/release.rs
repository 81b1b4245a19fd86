//! Checking a harness in the release build as well.
//!
//! An overflow check or a `debug_assert!` may be all that keeps a run from undefined behaviour. A
//! harness that fails on every panic has shown that none fires, but one that accepts or catches
//! them has not, and what users ship has neither. Nor has it what else a debug build does.

use std::num::NonZero;
use std::path::Path;

use anyhow::{Context, Result};
use membound_exec::{Circumstance, Driver, Panics};
use membound_ir::Origin;

use super::{Extras, Recipe, Run, debug_only};
use crate::build::{self, files};
use crate::cli::{CargoArgs, SourceArgs};
use crate::coverage;
use crate::harness::{self, Harness};
use crate::report::{HarnessReport, IN_RELEASE_BUILD, Lines, Outcome, ReasonKind, Verdict};
use crate::worker::protocol::Entry;
use crate::worker::{Launcher, Worker};

const HOW_TO_BUILD: &str = "make `cargo membound --release` build; what harnesses need of a debug \
                            build can be under `cfg(any(debug_assertions, membound))`";

fn is_published(file: &str) -> bool {
    ["/registry/src/", "/git/checkouts/"].iter().any(|part| file.contains(part))
}

impl Run<'_> {
    pub(super) fn needs_release(
        &self,
        harness: &Harness,
        report: &HarnessReport,
        unit_differs: impl FnOnce(usize) -> bool,
    ) -> bool {
        let is_release = match self.recipe {
            Recipe::Cargo(args) => args.release,
            Recipe::Files(args) => args.release || matches!(harness.entry, Entry::Named(_)),
        };
        // Tests, fuzz targets and Kani's harnesses are written for one way of building.
        !is_release
            && matches!(harness.attributes.driver, Driver::Harness | Driver::Contract)
            && report.outcome.verdict == Verdict::Proved
            && (harness.attributes.panics != Panics::Fail
                || report.outcome.survives_panics
                || unit_differs(harness.unit))
    }

    /// Going by those of its sources that cargo has not downloaded.
    pub(super) fn differs_in_release(&self, unit: usize) -> bool {
        let modules = self.build.units[unit].modules.iter().filter(|it| it.origin == Origin::User);
        let sources: Vec<_> = modules
            .flat_map(|module| self.build.source_files(module))
            .filter(|file| file.ends_with(".rs") && !is_published(file))
            .filter_map(|file| self.sources.read(&file))
            .collect();
        debug_only::has_effects(sources.iter().filter_map(|source| source.tokens()))
    }

    /// Brings what the release build says into the reports, which are of proofs.
    pub(super) fn check_in_release(
        &self,
        mut reports: Vec<&mut HarnessReport>,
        extras: Extras,
        workers: NonZero<usize>,
    ) -> Result<()> {
        if reports.is_empty() {
            return Ok(());
        }
        self.shell.status("Building", "for release, where some harnesses must hold too");
        let scratch = tempfile::tempdir().context("could not make a temporary directory")?;
        let extras = Extras { ignores_covers: true, ..extras };
        match self.recipe {
            Recipe::Cargo(args) => {
                let args = CargoArgs { release: true, ..args.clone() };
                self.check_by(Recipe::Cargo(&args), scratch.path(), &mut reports, extras, workers)
            }
            Recipe::Files(args) => {
                let args = SourceArgs { release: true, ..args.clone() };
                self.check_by(Recipe::Files(&args), scratch.path(), &mut reports, extras, workers)
            }
        }
    }

    fn check_by(
        &self,
        recipe: Recipe,
        scratch: &Path,
        reports: &mut [&mut HarnessReport],
        extras: Extras,
        workers: NonZero<usize>,
    ) -> Result<()> {
        let built = match recipe {
            Recipe::Cargo(args) => build::build(args, self.engine.borrows, self.shell),
            Recipe::Files(args) => {
                files::build::<Worker>(args, self.engine.borrows, scratch, self.shell)
            }
        };
        let build = match built {
            Ok(build) => build,
            Err(problem) => {
                for report in reports {
                    report.outcome = Outcome::stopped(
                        ReasonKind::Unsupported,
                        format!("{IN_RELEASE_BUILD}{problem:#}"),
                    );
                    report.outcome.reasons[0].help = HOW_TO_BUILD.to_owned();
                    report.in_release_build = true;
                }
                return Ok(());
            }
        };
        let launcher = Launcher::new(&build.toolchain, self.shell)?;
        let mut harnesses = harness::discover(&build, &launcher)?;
        let run = Run::new(&build, launcher, self.engine, recipe, self.shell)?;
        // One under `#[cfg(debug_assertions)]` is not there, as its author meant.
        harnesses.retain(|it| reports.iter().any(|report| report.identity() == run.identity(it)));
        run.decide_as_built(&harnesses, extras, workers, |release| {
            let debug = reports.iter_mut().find(|report| report.identity() == release.identity());
            self.combine(debug.context("the harness is gone")?, release);
            Ok(())
        })
    }

    fn combine(&self, debug: &mut HarnessReport, mut release: HarnessReport) {
        debug.seconds += release.seconds;
        debug.peak_bytes = debug.peak_bytes.max(release.peak_bytes);
        debug.cached &= release.cached;
        let mut lines = Lines::new();
        for outcome in [&mut debug.outcome, &mut release.outcome] {
            coverage::add(&mut lines, std::mem::take(&mut outcome.lines), &self.sources);
        }
        let mut outcome = release.outcome;
        // The release build may leave out all that the harness is about.
        let is_vacuous = outcome.verdict == Verdict::Inconclusive
            && outcome.reasons.iter().all(|it| it.kind == ReasonKind::Vacuous);
        if outcome.verdict == Verdict::Proved || is_vacuous {
            outcome
                .assumptions
                .retain(|assumption| !debug.outcome.assumptions.contains(assumption));
            debug.outcome.assumptions.append(&mut outcome.assumptions);
        } else {
            for finding in outcome
                .findings
                .iter_mut()
                .filter(|it| !it.depends_on.contains(&Circumstance::Profile))
            {
                finding.depends_on.push(Circumstance::Profile);
            }
            let findings = outcome.findings.iter_mut().map(|finding| &mut finding.message);
            for message in findings.chain(outcome.reasons.iter_mut().map(|it| &mut it.message)) {
                message.insert_str(0, IN_RELEASE_BUILD);
            }
            (debug.outcome, debug.replay, debug.in_release_build) = (outcome, release.replay, true);
        }
        debug.outcome.lines = lines;
    }
}
