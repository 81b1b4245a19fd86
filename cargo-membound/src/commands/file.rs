//! `cargo membound file`: checks C, C++, LLVM and Rust files that belong to no package.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::build::{Build, files};
use crate::cli::{self, FileArgs};
use crate::harness::{self, Attributes, Harness};
use crate::report;
use crate::run::{Recipe, Run};
use crate::self_check;
use crate::shell::Shell;
use crate::worker::protocol::Entry;
use crate::worker::{Launcher, Worker};
use membound_exec::Driver;

pub fn run(args: &FileArgs, shell: &Shell) -> Result<ExitCode> {
    report::withdraw_earlier(&args.report.output, &args.sources.paths)?;
    let has_harnesses = args.entry.is_empty() && files::have_harnesses(&args.sources);
    ensure!(
        has_harnesses || args.filter.patterns.is_empty(),
        "--harness chooses among the harnesses of a .rs file\nhelp: name a function with --entry"
    );
    let scratch = tempfile::tempdir().context("could not make a temporary directory")?;
    let build = files::build::<Worker>(&args.sources, args.engine.borrows, scratch.path(), shell)?;
    self_check::unless_tested(&build.toolchain, shell)?;
    let launcher = Launcher::new(&build.toolchain, shell)?;
    let harnesses = match &args.entry[..] {
        [] if has_harnesses => {
            harness::select(harness::discover(&build, &launcher)?, &args.filter)?
        }
        [] => entries(&build, &["main".to_owned()]).into(),
        names => entries(&build, names).into(),
    };
    let run = Run::new(&build, launcher, &args.engine, Recipe::Files(&args.sources), shell)?;
    let workers = args.jobs.unwrap_or_else(cli::processors);
    Ok(run.check(harnesses, None, &args.report, workers)?.verdict().exit_status())
}

/// A harness for each name. The worker that checks it says if there is no such function.
fn entries(build: &Build, names: &[String]) -> Vec<Harness> {
    let harness = |unit: usize, name: &String| Harness {
        name: name.clone(),
        unit,
        entry: Entry::Named(name.clone()),
        file: build.units[unit].package.clone(),
        line: 0,
        attributes: Attributes::of(Driver::Harness),
    };
    let names = names.iter().collect::<std::collections::BTreeSet<_>>();
    let of_unit = |unit| names.iter().map(move |name| harness(unit, name));
    (0..build.units.len()).flat_map(of_unit).collect()
}
