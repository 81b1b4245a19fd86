//! The harnesses of a build: those that are written, its contracts, and its tests.

mod attributes;
mod contracts;
mod selection;

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use membound_exec::{Driver, FindingKind, Panics, TestProcess};

use crate::build::{Build, kani};
use crate::worker::protocol::{Entry, Listed, Record, Request, Subject};
use crate::worker::{Launcher, Worker};
pub use selection::{Selection, select};

/// The attributes whose arguments the engine reads from the harness's body.
const DIRECTIVES: [&str; 3] = ["stub", "stub_verified", "proof_for_contract"];

#[derive(Clone, Debug)]
pub struct Harness {
    /// The path without the crate's name. Unique within a package's target.
    pub name: String,
    /// An index into [`Build::units`].
    pub unit: usize,
    /// How a worker finds it.
    pub entry: Entry,
    pub file: String,
    pub line: u32,
    pub attributes: Attributes,
}

#[derive(Clone, Debug)]
pub struct Attributes {
    pub driver: Driver,
    pub unwind: Option<u64>,
    pub preemptions: Option<u64>,
    pub panics: Panics,
    pub allowed: Vec<FindingKind>,
    pub terminates: bool,
    /// From `kani::unwind`; zero without it.
    pub unwind_hint: u64,
    pub is_ignored: bool,
}

impl Attributes {
    pub fn of(driver: Driver) -> Attributes {
        Attributes {
            driver,
            unwind: None,
            preemptions: None,
            panics: Panics::Fail,
            allowed: Vec::new(),
            terminates: false,
            unwind_hint: 0,
            is_ignored: false,
        }
    }
}

impl Harness {
    fn listed(listed: Listed, unit: usize, entry: Entry, driver: Driver) -> Harness {
        let Listed { name, file, line, is_ignored } = listed;
        let attributes = Attributes { is_ignored, ..Attributes::of(driver) };
        Harness { name, unit, entry, file, line, attributes }
    }
}

/// Every harness of the build, and a proof for each contract that has none.
pub fn discover(build: &Build, launcher: &Launcher) -> Result<Vec<Harness>> {
    let mut worker = Worker::start(launcher)?;
    let (mut harnesses, mut contracts, mut proved) = (Vec::new(), Vec::new(), Vec::new());
    for (index, unit) in build.units.iter().enumerate() {
        let records = worker.load(&unit.modules[..1])?;
        proved.extend(vet(&mut worker, &records)?);
        harnesses.extend(attributes::gather(&records, index)?);
        contracts.push(contracts::read(&mut worker, unit)?);
    }
    harnesses.extend(contracts::proofs(&build.units, &contracts, &proved));
    if harnesses.is_empty() && !build.kani {
        // A file's unit has its path for a package.
        let mut sources = build
            .units
            .iter()
            .map(|unit| unit.directory.as_deref().unwrap_or(unit.package.as_ref()));
        ensure!(
            !sources.any(kani::has_harnesses),
            "no harness was found\nhelp: this code has harnesses for Kani, which --kani checks"
        );
    }
    Ok(in_order(harnesses, build))
}

/// Every `#[test]` of the build.
pub fn discover_tests(build: &Build, launcher: &Launcher) -> Result<Vec<Harness>> {
    let (mut worker, mut harnesses) = (Worker::start(launcher)?, Vec::new());
    for (index, unit) in build.units.iter().enumerate().filter(|(_, unit)| unit.is_test) {
        worker.load(&unit.modules)?;
        let directory = unit.directory.clone().unwrap_or_default();
        let driver = Driver::Test(TestProcess { directory, variables: unit.variables.clone() });
        let tests = worker.list(&Request::Tests)?.into_iter().enumerate();
        harnesses.extend(
            tests.map(|(it, test)| Harness::listed(test, index, Entry::Test(it), driver.clone())),
        );
    }
    Ok(in_order(harnesses, build))
}

/// Fails if an attribute that names a function is wrong. Gives those whose contracts are proved.
fn vet(worker: &mut Worker, records: &[Record]) -> Result<Vec<Subject>> {
    // For Kani, what cannot be honoured is `unsupported` in its own harness, and stops no other.
    let is_for_kani =
        |function| records.iter().any(|it| it.function == function && it.attribute == "kani");
    let mut proved = Vec::new();
    for (index, Record { attribute, file, line, name, function, .. }) in records.iter().enumerate()
    {
        if DIRECTIVES.contains(&attribute.as_str()) && !is_for_kani(*function) {
            worker.vet(index).with_context(|| format!("{file}:{line}: `{name}`"))?;
            proved.extend(worker.subject(index)?);
        }
    }
    Ok(proved)
}

/// By package, target and name, each once.
fn in_order(mut harnesses: Vec<Harness>, build: &Build) -> Vec<Harness> {
    let identity = |harness: &Harness| {
        let unit = &build.units[harness.unit];
        (&unit.package, &unit.target, harness.name.clone())
    };
    // A target that is built both plainly and as a test has its harnesses twice.
    let mut first_unit = HashMap::new();
    harnesses.retain(|it| {
        *first_unit.entry((identity(it), it.file.clone(), it.line)).or_insert(it.unit) == it.unit
    });
    harnesses.sort_by_cached_key(identity);
    let mut counts = HashMap::new();
    for harness in &mut harnesses {
        let count = counts.entry(identity(harness)).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            harness.name = format!("{}#{count}", harness.name);
        }
    }
    harnesses
}
