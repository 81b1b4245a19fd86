//! Building again whatever was built from other contents than the files have now.
//!
//! Cargo goes by times of modification, which `mv`, `cp -p` and archives set back, and it watches
//! only the files that a build script names. So each piece of its work gets a record here, and one
//! whose record is missing or does not match loses its outputs, which makes cargo do it again.

mod script;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cargo_metadata::{Artifact, BuildScript, Message};
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::clang::has_extension;
use super::fingerprint::{Fingerprint, Listing, Moment, Watch};
use super::wrapper::{Links, beside_metadata};
use super::{cache, reads, sealed};

const RECORDS: &str = "records";
const PROFILES: [&str; 2] = ["debug", "release"];
const LOCK: &str = "records.lock";

/// Of one compilation of a crate, or one run of a build script.
#[derive(Serialize, Deserialize)]
struct Record {
    work: Work,
    /// Of the outputs. A copy does not match, as it has lost the order of times that tells cargo
    /// which crates were compiled against which.
    stamps: String,
    /// Absent if it is not known what was read, as when a file was saved during the build.
    sources: Option<(Vec<Watch>, Fingerprint)>,
}

#[derive(Serialize, Deserialize)]
struct Work {
    outputs: Vec<Watch>,
    /// What to remove, for cargo to do the work again.
    places: Vec<PathBuf>,
}

impl Work {
    fn discard(&self) -> io::Result<()> {
        self.places.iter().try_for_each(|place| cache::remove(place))
    }
}

impl Record {
    fn is_current(&self) -> bool {
        Listing::of(&self.work.outputs).stamps() == self.stamps
            && self
                .sources
                .as_ref()
                .is_some_and(|(watches, then)| Listing::of(watches).matches(then))
    }
}

/// The records of one build directory. No other run builds in it while this lives.
pub struct Freshness<'a> {
    output: &'a Path,
    workspace: &'a Path,
    lock: File,
    /// By the first place of their work.
    records: BTreeMap<PathBuf, Record>,
    is_saved: bool,
    /// The first places of the work that has been discarded.
    discarded: BTreeSet<PathBuf>,
    /// Set when such work comes back as it was, because only a link to it was removed.
    must_clear: bool,
}

impl<'a> Freshness<'a> {
    /// Discards all that is out of date.
    pub fn open(output: &'a Path, workspace: &'a Path) -> io::Result<Freshness<'a>> {
        fs::create_dir_all(output)?;
        let lock = File::create(output.join(LOCK))?;
        // Some file systems have no locks, and cargo does without them too.
        let _ = lock.lock();
        let mut records: BTreeMap<PathBuf, Record> =
            sealed::read(&output.join(RECORDS)).unwrap_or_default();
        // Those of a directory that has been moved name what is now somebody else's.
        records.retain(|_, record| record.work.places.iter().all(|it| it.starts_with(output)));
        let mut discarded = BTreeSet::new();
        for (place, outdated) in records.extract_if(.., |_, record| !record.is_current()) {
            outdated.work.discard()?;
            discarded.insert(place);
        }
        Ok(Freshness {
            output,
            workspace,
            lock,
            records,
            is_saved: true,
            discarded,
            must_clear: false,
        })
    }

    /// By the clock that stamps files, which may lag behind the system's.
    pub fn now(&mut self) -> io::Result<Moment> {
        self.lock.write_all(b".")?;
        Ok(Moment::of(&self.lock.metadata()?))
    }

    /// Records what a cargo that began at `start` has built. False if it reused work without a
    /// record, which is then discarded, so that cargo has to run again.
    pub fn account_for(&mut self, messages: &[Message], start: Moment) -> io::Result<bool> {
        let artifacts: Vec<&Artifact> = messages
            .iter()
            .filter_map(|message| match message {
                Message::CompilerArtifact(artifact) => Some(artifact),
                _ => None,
            })
            .collect();
        let mut is_accounted_for = true;
        for artifact in &artifacts {
            is_accounted_for &= self.add_crate(artifact, start)?;
        }
        for message in messages {
            if let Message::BuildScriptExecuted(run) = message {
                is_accounted_for &= self.add_script(run, &artifacts, start)?;
            }
        }
        if std::mem::take(&mut self.must_clear) {
            self.clear()?;
        } else if !std::mem::replace(&mut self.is_saved, true) {
            sealed::write(&self.output.join(RECORDS), &self.records)?;
        }
        Ok(is_accounted_for)
    }

    /// Removes the directory of each of cargo's profiles.
    fn clear(&mut self) -> io::Result<()> {
        self.records.clear();
        let entries = WalkDir::new(self.output).min_depth(1).max_depth(2).into_iter().flatten();
        let is_profile = |entry: &DirEntry| PROFILES.iter().any(|name| entry.file_name() == *name);
        let profiles: Vec<DirEntry> = entries.filter(is_profile).collect();
        profiles.iter().try_for_each(|profile| cache::remove(profile.path()))
    }

    fn add_crate(&mut self, artifact: &Artifact, start: Moment) -> io::Result<bool> {
        let Some(first) = artifact.filenames.first().map(|file| file.as_std_path()) else {
            return Ok(true);
        };
        let mut files: Vec<PathBuf> = artifact.filenames.iter().map(PathBuf::from).collect();
        let (rule, places) = match first.parent().filter(|_| artifact.target.is_custom_build()) {
            // A script is compiled into a directory of its own, and then linked to another name.
            Some(directory) => {
                let mut paths = fs::read_dir(directory)?.flatten().map(|entry| entry.path());
                (paths.find(|path| has_extension(path, &["d"])), vec![directory.to_owned()])
            }
            None => {
                files.extend(["bc", "mir", Links::EXTENSION].map(|it| beside_metadata(first, it)));
                (Some(beside_metadata(first, "d")), files.clone())
            }
        };
        let work = Work { outputs: files.into_iter().map(Watch::File).collect(), places };
        let workspace = self.workspace;
        self.add(work, !artifact.fresh, start, || {
            // Cargo gives rustc a relative path only for what lies in the workspace.
            let read = reads::prerequisites(&rule?)?.into_iter().map(|file| workspace.join(file));
            read.map(|file| file.exists().then_some(Watch::File(file))).collect()
        })
    }

    fn add_script(
        &mut self,
        run: &BuildScript,
        all: &[&Artifact],
        start: Moment,
    ) -> io::Result<bool> {
        let script = all.iter().find(|artifact| artifact.package_id == run.package_id);
        let package = script.and_then(|script| script.manifest_path.parent());
        let run = script::Run::new(run, self.workspace, self.output);
        let work = Work { outputs: run.outputs(), places: vec![run.directory().to_owned()] };
        self.add(work, run.is_since(start), start, || run.sources(package?.as_std_path()))
    }

    fn add(
        &mut self,
        work: Work,
        is_new: bool,
        start: Moment,
        sources: impl FnOnce() -> Option<Vec<Watch>>,
    ) -> io::Result<bool> {
        if !is_new {
            if self.records.contains_key(&work.places[0]) {
                return Ok(true);
            }
            self.must_clear |= !self.discarded.insert(work.places[0].clone());
            return work.discard().map(|()| false);
        }
        let sources = sources().and_then(|watches| {
            let fingerprint = Listing::of(&watches).fingerprint();
            // Listed again, so that a save during the reading counts too.
            let is_steady = !Listing::of(&watches).changed_since(start, self.output);
            is_steady.then_some((watches, fingerprint))
        });
        let stamps = Listing::of(&work.outputs).stamps();
        self.records.insert(work.places[0].clone(), Record { work, stamps, sources });
        self.is_saved = false;
        Ok(true)
    }
}
