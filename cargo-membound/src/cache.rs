//! Verdicts kept between runs, one file for each harness and way of building.
//!
//! An entry is used at once if its bitcode and MIR are the same. Otherwise a worker compares its
//! footprint with the new program. The cache is only a short cut, so none of its failures is an error.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;

use membound_exec::Options;
use membound_ir::Origin;
use object::Object;
use serde::{Deserialize, Serialize};

use crate::build::{Build, Module, sealed};
use crate::digest::sha256;
use crate::harness::Harness;
use crate::solver::Solver;
use crate::worker::pool::Job;
use crate::worker::protocol::Answer;

pub struct Cache {
    directory: PathBuf,
    /// Keeps apart the entries of builds that a project takes turns with, such as feature sets.
    variant: String,
    /// All that can change a verdict besides the program and the harness's options.
    tools: String,
    /// For each unit, a digest of its modules.
    programs: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Entry<A> {
    key: String,
    program: String,
    answer: A,
}

/// Where one harness's entry is, and what it has to match.
pub struct Slot {
    path: PathBuf,
    key: String,
    program: String,
}

pub enum Found {
    /// For this very bitcode.
    Current(Answer),
    Earlier(Answer),
}

impl Cache {
    /// None if something that the key covers cannot be read.
    pub fn open(build: &Build, solver: &Solver, variant: String) -> Option<Cache> {
        let directory = build.directory.as_ref()?.join("results");
        let solver_size =
            solver.library.as_ref().and_then(|path| Some(path.metadata().ok()?.len()));
        let toolchain = (build.toolchain.identity(), &build.toolchain.target);
        let tools = format!("{:?}", (own_build()?, toolchain, &solver.version, solver_size));
        let mut digests = HashMap::new();
        let mut programs = Vec::new();
        for unit in &build.units {
            let mut parts = Vec::new();
            for module in &unit.modules {
                let digest = digests.entry(&module.path).or_insert_with(|| digest(module));
                parts.push(format!("{:?}", (module.origin, module.is_optional, digest.as_ref()?)));
            }
            programs.push(sha256(parts));
        }
        Some(Cache { directory, variant, tools, programs })
    }

    pub fn slot(&self, build: &Build, harness: &Harness, job: &Job) -> Slot {
        let unit = &build.units[harness.unit];
        let place = (&unit.package, &unit.target, &harness.name, &self.variant, job.lines);
        let place = format!("{place:?}");
        // Only settled verdicts are kept, and no limit changes those.
        let options = Options {
            timeout: Duration::ZERO,
            effort: None,
            solver_library: None,
            ..job.options.clone()
        };
        let key = format!("{:?}", (&place, &self.tools, options, &harness.attributes));
        Slot {
            path: self.directory.join(&sha256([place])[..32]),
            key: sha256([key]),
            program: self.programs[harness.unit].clone(),
        }
    }
}

impl Slot {
    pub fn read(&self) -> Option<Found> {
        match sealed::read::<Entry<Answer>>(&self.path)? {
            entry if entry.key != self.key => None,
            entry if entry.program == self.program => Some(Found::Current(entry.answer)),
            entry => Some(Found::Earlier(entry.answer)),
        }
    }

    pub fn write(&self, answer: &Answer) -> std::io::Result<()> {
        let entry = Entry { key: self.key.clone(), program: self.program.clone(), answer };
        sealed::write(&self.path, &entry)
    }
}

fn digest(module: &Module) -> Option<String> {
    let digest = match module.origin {
        // Too large to read each time. A toolchain's files are replaced, never edited.
        Origin::Std => format!("{module:?} {}", module.path.metadata().ok()?.len()),
        // The checks of values come from the MIR, which can change where the bitcode does not.
        Origin::User | Origin::Model => {
            let mir = fs::read(module.path.with_extension("mir")).unwrap_or_default();
            sha256([fs::read(&module.path).ok()?, mir])
        }
    };
    // Another run's build may have replaced it since this run's.
    module.is_unchanged().then_some(digest)
}

/// Tells this executable from any other build of membound, released or not.
pub fn own_build() -> Option<String> {
    let path = std::env::current_exe().ok()?;
    let file = object::ReadCache::new(File::open(&path).ok()?);
    let by_linker = object::File::parse(&file).ok().and_then(|file| file.build_id().ok()?);
    Some(match by_linker {
        Some(id) => sha256([id]),
        None => sha256([fs::read(&path).ok()?]),
    })
}
