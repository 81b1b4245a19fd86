//! `cargo membound fuzz`: each target of cargo-fuzz is a harness.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use membound_exec::Driver;

use super::check::Project;
use crate::build::Build;
use crate::cli::{CargoArgs, FuzzArgs, Purpose};
use crate::harness::{Attributes, Harness};
use crate::report;
use crate::shell::Shell;
use crate::worker::protocol::Entry;
use crate::worker::{Launcher, Worker};

/// The library's stand-in for libFuzzer, and what `fuzz_target!` defines for that to call.
const ENTRY: &str = "membound_fuzz";
const TARGET: &str = "rust_fuzzer_test_input";

pub fn run(FuzzArgs { target, max_len, check }: &FuzzArgs, shell: &Shell) -> Result<ExitCode> {
    report::withdraw_earlier(&check.report.output, &[])?;
    let mut cargo = CargoArgs { purpose: Purpose::Fuzzing, ..check.cargo.clone() };
    cargo.manifest_path = Some(fuzz_manifest(cargo.manifest_path.take())?);
    cargo.bin.extend(target.clone());
    cargo.bins = cargo.bin.is_empty();
    let discover = |build: &Build, launcher: &Launcher| targets(build, launcher, *max_len);
    let project = Project::build_with(discover, &cargo, check.engine.borrows, shell)?;
    ensure!(
        !project.harnesses.is_empty(),
        "no fuzz target was found\nhelp: `cargo fuzz init` makes one in `fuzz/`; if yours are \
         elsewhere, name their Cargo.toml with --manifest-path"
    );
    project.check(check, &cargo, &check.filter, shell)
}

/// The one in `fuzz/` beside the package's, or else that itself.
fn fuzz_manifest(given: Option<PathBuf>) -> Result<PathBuf> {
    let here = std::env::current_dir().context("could not tell the current directory")?;
    let nearest = || here.ancestors().map(|it| it.join("Cargo.toml")).find(|it| it.is_file());
    let manifest = given.or_else(nearest).context("there is no Cargo.toml here or above")?;
    let beside = manifest.with_file_name("fuzz").join("Cargo.toml");
    Ok(if beside.is_file() { beside } else { manifest })
}

fn targets(build: &Build, launcher: &Launcher, max_len: u32) -> Result<Vec<Harness>> {
    let (mut worker, mut harnesses) = (Worker::start(launcher)?, Vec::new());
    for (index, unit) in build.units.iter().enumerate() {
        worker.load(&unit.modules[..1])?;
        if let (Some(place), Some(name)) =
            (worker.locate(TARGET)?, unit.target.strip_prefix("bin:"))
        {
            harnesses.push(Harness {
                name: name.to_owned(),
                unit: index,
                entry: Entry::Named(ENTRY.to_owned()),
                file: place.file,
                line: place.line,
                attributes: Attributes::of(Driver::Fuzz(max_len)),
            });
        }
    }
    Ok(harnesses)
}
