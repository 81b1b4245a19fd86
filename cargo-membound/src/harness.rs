//! The harnesses of a build: what their attributes say, and which of them the user asked for.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, anyhow, bail, ensure};
use membound_exec::{FindingKind, Panics};

use crate::build::{Build, kani};
use crate::cli::{FilterArgs, allowable_kind};
use crate::shell;
use crate::worker::protocol::Record;
use crate::worker::{Launcher, Worker};

/// The attributes whose arguments the engine reads from the harness's body.
const DIRECTIVES: [&str; 3] = ["stub", "stub_verified", "proof_for_contract"];

#[derive(Clone, Debug)]
pub struct Harness {
    /// The path without the crate's name. Unique within a package's target.
    pub name: String,
    /// An index into [`Build::units`].
    pub unit: usize,
    /// The index of its `proof` record, by which a worker finds the function. Without one it goes
    /// by the name.
    pub record: Option<usize>,
    pub file: String,
    pub line: u32,
    pub attributes: Attributes,
}

#[derive(Clone, Debug)]
pub struct Attributes {
    pub unwind: Option<u64>,
    pub preemptions: Option<u64>,
    pub panics: Panics,
    pub allowed: Vec<FindingKind>,
    pub terminates: bool,
    /// From `kani::unwind`; zero without it.
    pub unwind_hint: u64,
    pub is_for_kani: bool,
}

impl Default for Attributes {
    fn default() -> Attributes {
        Attributes {
            unwind: None,
            preemptions: None,
            panics: Panics::Fail,
            allowed: Vec::new(),
            terminates: false,
            unwind_hint: 0,
            is_for_kani: false,
        }
    }
}

/// Every harness of the build, by package, target and name.
pub fn discover(build: &Build, launcher: &Launcher) -> Result<Vec<Harness>> {
    let mut worker = Worker::start(launcher)?;
    let mut harnesses = Vec::new();
    let mut first_unit = HashMap::new();
    for (index, unit) in build.units.iter().enumerate() {
        let records = worker.load(&unit.modules[..1])?;
        // For Kani, what cannot be honoured is `unsupported` in its own harness, and stops no other.
        let is_for_kani =
            |function| records.iter().any(|it| it.function == function && it.attribute == "kani");
        for (index, Record { attribute, file, line, name, function, .. }) in
            records.iter().enumerate()
        {
            if DIRECTIVES.contains(&attribute.as_str()) && !is_for_kani(*function) {
                worker.vet(index).with_context(|| format!("{file}:{line}: `{name}`"))?;
            }
        }
        // A target that is built both plainly and as a test has its harnesses twice.
        let is_new = |harness: &Harness| {
            let place = (harness.name.clone(), harness.file.clone(), harness.line);
            *first_unit.entry((&unit.package, &unit.target, place)).or_insert(index) == index
        };
        harnesses.extend(gather(&records, index)?.into_iter().filter(is_new));
    }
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
    let identity = |harness: &Harness| {
        let unit = &build.units[harness.unit];
        (&unit.package, &unit.target, harness.name.clone())
    };
    harnesses.sort_by_cached_key(identity);
    let mut counts = HashMap::new();
    for harness in &mut harnesses {
        let count = counts.entry(identity(harness)).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            harness.name = format!("{}#{count}", harness.name);
        }
    }
    Ok(harnesses)
}

/// One harness for each function that has records, in the order of their lines.
fn gather(records: &[Record], unit: usize) -> Result<Vec<Harness>> {
    let mut by_function: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, record) in records.iter().enumerate() {
        by_function.entry(record.function).or_default().push(index);
    }
    let mut harnesses = Vec::new();
    for indices in by_function.values() {
        let Record { name, file, line, attribute, .. } = &records[indices[0]];
        let place = || format!("{file}:{line}: `{name}`");
        let Some(&record) = indices.iter().find(|&&index| records[index].attribute == "proof")
        else {
            bail!("{} has `#[membound::{attribute}]` but no `#[membound::proof]`", place());
        };
        let attributes = attributes(indices.iter().map(|&index| &records[index]));
        harnesses.push(Harness {
            name: name.clone(),
            unit,
            record: Some(record),
            file: file.clone(),
            line: records[record].line,
            attributes: attributes.with_context(place)?,
        });
    }
    harnesses.sort_by_key(|harness| (harness.line, harness.record));
    Ok(harnesses)
}

fn attributes<'a>(records: impl Iterator<Item = &'a Record>) -> Result<Attributes> {
    let mut attributes = Attributes::default();
    for record in records {
        match record.attribute.as_str() {
            "proof" => {}
            name if DIRECTIVES.contains(&name) => {}
            "kani" => attributes.is_for_kani = true,
            "unwind_hint" => attributes.unwind_hint = record.number,
            "terminates" => attributes.terminates = true,
            "unwind" => {
                let earlier = attributes.unwind.replace(record.number);
                ensure!(earlier.is_none(), "a harness takes one `unwind` at most");
            }
            "preemptions" => {
                let earlier = attributes.preemptions.replace(record.number);
                ensure!(earlier.is_none(), "a harness takes one `preemptions` at most");
            }
            name @ ("should_panic" | "may_panic") => {
                ensure!(
                    attributes.panics == Panics::Fail,
                    "a harness takes only one of `should_panic` and `may_panic`"
                );
                attributes.panics =
                    if name == "may_panic" { Panics::Accepted } else { Panics::Expected };
            }
            "allow" => {
                for kind in &record.arguments {
                    attributes.allowed.push(allowable_kind(kind).map_err(|why| anyhow!(why))?);
                }
            }
            unknown => bail!("unknown attribute `{unknown}`"),
        }
    }
    Ok(attributes)
}

/// Those that the filter accepts. Each pattern must match, so that a typo cannot skip a proof.
pub fn select(mut harnesses: Vec<Harness>, filter: &FilterArgs) -> Result<Vec<Harness>> {
    ensure!(
        !harnesses.is_empty(),
        "no harness was found\n\
         help: mark a function with `#[membound::proof]`, in a module under `#[cfg(membound)]`; \
         harnesses in test code need --tests"
    );
    let matches = |pattern: &String, harness: &Harness| {
        if filter.exact { harness.name == *pattern } else { harness.name.contains(pattern) }
    };
    for pattern in &filter.patterns {
        ensure!(
            harnesses.iter().any(|harness| matches(pattern, harness)),
            "no harness matches `{pattern}`\nhelp: `cargo membound list` names the {} found",
            shell::harnesses(harnesses.len())
        );
    }
    if !filter.patterns.is_empty() {
        harnesses.retain(|harness| filter.patterns.iter().any(|pattern| matches(pattern, harness)));
    }
    Ok(harnesses)
}
