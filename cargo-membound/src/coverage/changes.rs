//! Which lines are new since a revision of the repository.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::report::{FileCoverage, Sources};
use crate::subprocess;

/// The mode that git gives a submodule.
const SUBMODULE: &str = "160000";

pub struct Changes {
    /// That of the repository, without symbolic links.
    root: PathBuf,
    commit: String,
}

impl Changes {
    /// `directory` is any in the repository.
    pub fn since(revision: &str, directory: &Path) -> Result<Changes> {
        let commit = resolve(directory, &format!("{revision}^{{commit}}")).with_context(|| {
            format!("--require-coverage-since needs the commit `{revision}`, which a shallow clone has to fetch")
        })?;
        let mut root = subprocess::bytes(git(directory).args(["rev-parse", "--show-toplevel"]))?;
        root.pop_if(|last| *last == b'\n');
        Ok(Changes { root: PathBuf::from(OsString::from_vec(root)).canonicalize()?, commit })
    }

    /// Fills in which of the unreached lines are new. That is all of them, unless git shows otherwise.
    pub fn mark(&self, coverage: &mut [FileCoverage], sources: &Sources) -> Result<()> {
        let mut files = BTreeMap::<PathBuf, Vec<_>>::new();
        for FileCoverage { file, unreached, new, .. } in coverage {
            new.clone_from(unreached);
            // To git, a symbolic link stays the same when its target changes.
            if let Ok(real) = sources.absolute(file).canonicalize() {
                files.entry(real).or_default().push(new);
            }
        }
        self.remove_old_lines(&mut files)
    }

    /// One file may be in a report under several names.
    fn remove_old_lines(
        &self,
        files: &mut BTreeMap<PathBuf, Vec<&mut BTreeSet<u32>>>,
    ) -> Result<()> {
        let changed = self.changed_files()?;
        let tracked = subprocess::bytes(git(&self.root).args(["ls-files", "-z", "--stage"]))?;
        for entry in String::from_utf8_lossy(&tracked).split('\0') {
            let Some((details, name)) = entry.split_once('\t') else { continue };
            let path = self.root.join(name);
            if details.starts_with(SUBMODULE) {
                let is_used = files.keys().any(|it| it.starts_with(&path));
                if is_used && let Ok(submodule) = self.of_submodule(name) {
                    submodule.remove_old_lines(files)?;
                }
            } else if let Some(all) = files.get_mut(&path) {
                let new = changed.get(name).map(|old| self.changed_lines(old, name)).transpose()?;
                let new = new.unwrap_or_default();
                all.iter_mut().for_each(|lines| lines.retain(|line| new.contains(line)));
            }
        }
        Ok(())
    }

    /// Fails if the revision did not have it, or its clone lacks the commit that it was at.
    fn of_submodule(&self, name: &str) -> Result<Changes> {
        let commit = resolve(&self.root, &format!("{}:{name}", self.commit))?;
        Changes::since(&commit, &self.root.join(name))
    }

    fn diff(&self, form: &[&str], files: &[&str]) -> Result<String> {
        let mut command = git(&self.root);
        command.args([
            "diff",
            "--find-renames",
            "--text",
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
        ]);
        let bytes = subprocess::bytes(command.args(form).args([&self.commit, "--"]).args(files))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Each with the name that it had.
    fn changed_files(&self) -> Result<BTreeMap<String, String>> {
        let listing = self.diff(&["--name-status", "-z"], &[])?;
        let (mut fields, mut files) = (listing.split('\0'), BTreeMap::new());
        while let (Some(status), Some(old)) = (fields.next(), fields.next()) {
            let new =
                if status.starts_with(['R', 'C']) { fields.next().unwrap_or(old) } else { old };
            files.insert(new.to_owned(), old.to_owned());
        }
        Ok(files)
    }

    /// A change of white space alone is none.
    fn changed_lines(&self, old_name: &str, file: &str) -> Result<BTreeSet<u32>> {
        let patch = self.diff(
            &["--unified=0", "--inter-hunk-context=0", "--ignore-all-space"],
            &[old_name, file],
        )?;
        let added = |line: &str| {
            let range = line.strip_prefix("@@ -")?.split(' ').nth(1)?;
            let (start, count) = range.split_once(',').unwrap_or((range, "1"));
            let start: u32 = start.parse().ok()?;
            Some(start..start + count.parse::<u32>().ok()?)
        };
        Ok(patch.lines().filter_map(added).flatten().collect())
    }
}

fn resolve(directory: &Path, name: &str) -> Result<String> {
    let id = subprocess::output(git(directory).args([
        "rev-parse",
        "--verify",
        "--end-of-options",
        name,
    ]))?;
    Ok(id.trim().to_owned())
}

fn git(directory: &Path) -> Command {
    let mut command = subprocess::command("git");
    command.current_dir(directory).arg("--literal-pathspecs");
    command
}
