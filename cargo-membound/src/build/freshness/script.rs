//! What a run of a build script may have read.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::BuildScript;

use crate::build::capture::STORE;
use crate::build::fingerprint::{Filter, Listing, Moment, Watch};
use crate::build::reads::Reads;
use crate::build::repository_of;

/// Where cargo keeps what a script printed, in its present layout and in its next.
const PRINTED: [&str; 2] = ["output", "run/stdout"];

pub struct Run<'a> {
    out: &'a Path,
    /// False for a package from a registry or from git, which nobody edits.
    is_local: bool,
    workspace: &'a Path,
    /// The directory of the whole build.
    build: &'a Path,
}

impl<'a> Run<'a> {
    pub fn new(run: &'a BuildScript, workspace: &'a Path, build: &'a Path) -> Run<'a> {
        let is_local = run.package_id.repr.starts_with("path+");
        Run { out: run.out_dir.as_std_path(), is_local, workspace, build }
    }

    /// It holds `OUT_DIR`, and cargo's notes of the run.
    pub fn directory(&self) -> &Path {
        self.out.parent().unwrap_or(self.out)
    }

    pub fn outputs(&self) -> Vec<Watch> {
        vec![Watch::Tree(self.out.to_owned(), Filter::All)]
    }

    pub fn is_since(&self, start: Moment) -> bool {
        let evidence = self.printed().unwrap_or_else(|| self.directory().to_owned());
        evidence.metadata().is_ok_and(|metadata| Moment::of(&metadata) >= start)
    }

    fn printed(&self) -> Option<PathBuf> {
        PRINTED.iter().map(|name| self.directory().join(name)).find(|path| path.is_file())
    }

    /// None if that is not known.
    pub fn sources(&self, package: &Path) -> Option<Vec<Watch>> {
        let printed = String::from_utf8_lossy(&fs::read(self.printed()?).ok()?).into_owned();
        let values = |key: &'static str| {
            let lines = printed.lines().filter_map(|line| line.trim().strip_prefix("cargo:"));
            lines.filter_map(move |line| line.trim_start_matches(':').strip_prefix(key))
        };
        let named = values("rerun-if-changed=").map(|path| match package.join(path) {
            path if path.is_dir() => Watch::Tree(path, Filter::All),
            path => Watch::File(path),
        });
        let mut watches: BTreeSet<Watch> = named.collect();
        let names_no_file = watches.is_empty();

        let is_source = |path: &PathBuf| !path.starts_with(self.build);
        let compilations = Reads::all_in(&self.out.join(STORE))?;
        let mut read_generated_c = false;
        for Reads { files, searched } in compilations {
            read_generated_c |= !files.iter().all(is_source);
            // Scripts compile probes in temporary directories, which are gone by now.
            let files = files.into_iter().filter(|file| is_source(file) && file.exists());
            watches.extend(files.map(Watch::File));
            let searched = searched.into_iter().filter(|it| self.is_local && is_source(it));
            watches.extend(searched.map(|directory| Watch::Tree(directory, Filter::C)));
        }
        if self.is_local {
            let wrote_rust = Listing::of(&self.outputs()).has_rust();
            // A script that names a variable, as the `cc` crate does, has cargo watch no file at
            // all. One that only compiles is spared the edits of Rust.
            let only_compiles = values("rerun-if-env-changed=").next().is_some()
                && !read_generated_c
                && !wrote_rust;
            let filter = match (names_no_file, only_compiles) {
                (false, _) => Filter::C,
                (true, true) => Filter::AllButRust,
                (true, false) => Filter::All,
            };
            watches.insert(Watch::Tree(package.to_owned(), filter));
            if read_generated_c {
                // It may have been copied from anywhere.
                let project = repository_of(self.workspace).unwrap_or(self.workspace);
                watches.insert(Watch::Tree(project.to_owned(), Filter::C));
            }
        }
        Some(watches.into_iter().collect())
    }
}
