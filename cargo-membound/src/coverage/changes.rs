//! Which lines are new since a revision of the repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::report::FileCoverage;
use crate::subprocess;

pub struct Changes<'a> {
    root: &'a Path,
    commit: String,
}

impl<'a> Changes<'a> {
    /// `root` is that of the workspace.
    pub fn since(revision: &str, root: &'a Path) -> Result<Changes<'a>> {
        let name = format!("{revision}^{{commit}}");
        let commit = subprocess::output(git(root).args([
            "rev-parse",
            "--verify",
            "--end-of-options",
            &name,
        ]));
        let commit = commit.with_context(|| {
            format!("--require-coverage-since needs the commit `{revision}`, which a shallow clone has to fetch")
        })?;
        Ok(Changes { root, commit: commit.trim().to_owned() })
    }

    /// Fills in which of the unreached lines are new.
    pub fn mark(&self, coverage: &mut [FileCoverage]) -> Result<()> {
        let untracked = subprocess::output(git(self.root).args([
            "ls-files",
            "-z",
            "--others",
            "--exclude-standard",
        ]))?;
        let untracked: BTreeSet<&str> = untracked.split('\0').collect();
        let (changed, root) = (self.changed_files()?, self.root.canonicalize()?);
        for FileCoverage { file, unreached, new, .. } in coverage {
            // `#[path]` and `#include` can spell a name with `..`, which git never does.
            let real = self.root.join(&*file).canonicalize().unwrap_or_default();
            let in_git = real.strip_prefix(&root).ok().and_then(Path::to_str);
            let file = &in_git.unwrap_or(file).to_owned();
            *new = match changed.get(file) {
                Some(old_name) => &self.changed_lines(old_name, file)? & unreached,
                None if untracked.contains(&**file) => unreached.clone(),
                None => BTreeSet::new(),
            };
        }
        Ok(())
    }

    fn diff(&self, form: &[&str], files: &[&str]) -> Result<String> {
        let mut command = git(self.root);
        command.args([
            "diff",
            "--relative",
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

fn git(directory: &Path) -> Command {
    let mut command = subprocess::command("git");
    command.current_dir(directory).arg("--literal-pathspecs");
    command
}
