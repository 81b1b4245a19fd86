//! `cargo membound`: build, discover, check, report.

use std::process::ExitCode;

use anyhow::Result;
use membound_exec::Borrows;

use crate::build::{self, Build};
use crate::cli::{self, CargoArgs, CheckArgs, FilterArgs, Purpose};
use crate::harness::{self, Harness};
use crate::report;
use crate::run::{Recipe, Run};
use crate::self_check;
use crate::shell::Shell;
use crate::worker::Launcher;

/// A cargo project as bitcode, with all its harnesses.
pub struct Project {
    pub build: Build,
    pub launcher: Launcher,
    pub harnesses: Vec<Harness>,
}

impl Project {
    pub fn build(args: &CargoArgs, borrows: Option<Borrows>, shell: &Shell) -> Result<Project> {
        Project::build_with(harness::discover, args, borrows, shell)
    }

    pub fn build_with(
        discover: impl FnOnce(&Build, &Launcher) -> Result<Vec<Harness>>,
        args: &CargoArgs,
        borrows: Option<Borrows>,
        shell: &Shell,
    ) -> Result<Project> {
        let build = build::build(args, borrows, shell)?;
        self_check::unless_tested(&build.toolchain, shell)?;
        let launcher = Launcher::new(&build.toolchain, shell)?;
        let harnesses = discover(&build, &launcher)?;
        Ok(Project { build, launcher, harnesses })
    }

    /// `cargo` and `filter` take the place of those in `args`.
    pub fn check(
        self,
        args: &CheckArgs,
        cargo: &CargoArgs,
        filter: &FilterArgs,
        shell: &Shell,
    ) -> Result<ExitCode> {
        let Project { build, launcher, harnesses } = self;
        let selected = harness::select(harnesses.clone(), filter)?;
        let run = Run::new(&build, launcher, &args.engine, Recipe::Cargo(cargo), shell)?;
        if cargo.purpose == Purpose::Harnesses {
            run.config.warn_of_unused(&build, &harnesses, shell);
        }
        let workers = cargo.jobs.unwrap_or_else(cli::processors);
        Ok(run.check(selected, args.partition, &args.report, workers)?.verdict().exit_status())
    }
}

pub fn run(args: &CheckArgs, shell: &Shell) -> Result<ExitCode> {
    report::withdraw_earlier(&args.report.output, &[])?;
    let project = Project::build(&args.cargo, args.engine.borrows, shell)?;
    project.check(args, &args.cargo, &args.filter, shell)
}
