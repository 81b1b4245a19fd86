//! Running a build script again when the C that it compiled has been edited.
//!
//! Cargo watches only the files that a script names, and none once it names a variable, as the `cc`
//! crate does. An edit to any other would leave the old bitcode, and so the old verdicts.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::sha256;

/// Names cargo's output directory to the compilers.
const VARIABLE: &str = "MEMBOUND_BUILD";
const RECORDS: &str = "c-sources";

/// What one compilation read.
#[derive(Serialize, Deserialize)]
struct Record {
    /// The directory that holds the script's `OUT_DIR`, relative to cargo's output directory.
    run: PathBuf,
    package: PathBuf,
    /// Each with the digest of its contents.
    files: Vec<(PathBuf, String)>,
}

/// Has the compilers that `cargo` starts keep records, and removes the output of each script whose
/// records are out of date, which makes cargo run it again.
pub fn watch(cargo: &mut Command, output: &Path) -> Result<()> {
    cargo.env(VARIABLE, output);
    discard_outdated(output).with_context(|| format!("could not update {}", output.display()))
}

fn discard_outdated(output: &Path) -> io::Result<()> {
    let Ok(directory) = File::open(output.join(RECORDS)) else { return Ok(()) };
    // Otherwise a second run could remove what the first has begun to build again.
    let _ = directory.lock();
    let mut records = Vec::new();
    for entry in fs::read_dir(output.join(RECORDS))? {
        let path = entry?.path();
        let record = fs::read(&path).ok().and_then(|it| serde_json::from_slice::<Record>(&it).ok());
        records.extend(record.filter(Record::is_below_output).map(|record| (path, record)));
    }
    let mut digests = HashMap::new();
    let outdated = records.iter().filter(|(_, record)| record.is_outdated(&mut digests));
    let runs: Vec<_> = outdated.map(|(_, record)| &record.run).collect();
    for (path, record) in records.iter().filter(|(_, record)| runs.contains(&&record.run)) {
        match fs::remove_dir_all(output.join(&record.run)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => fs::remove_file(path)?,
        }
    }
    Ok(())
}

impl Record {
    fn is_below_output(&self) -> bool {
        self.run.file_name().is_some()
            && self.run.components().all(|part| matches!(part, Component::Normal(_)))
    }

    fn is_outdated(&self, digests: &mut HashMap<PathBuf, Option<String>>) -> bool {
        self.files.iter().any(|(path, then)| {
            match digests.entry(path.clone()).or_insert_with(|| digest(path)) {
                Some(now) => now != then,
                // Scripts compile probes in temporary directories.
                None => path.starts_with(&self.package),
            }
        })
    }
}

fn digest(path: &Path) -> Option<String> {
    Some(sha256([fs::read(path).ok()?]))
}

/// Notes `source`, and the headers that the make rule in the file `rule` lists if there is one.
pub fn record(out: &Path, source: &Path, rule: &Path) -> Result<()> {
    let output = PathBuf::from(env::var_os(VARIABLE).context("no build directory is named")?);
    let Some(run) = out.parent().and_then(|run| run.strip_prefix(&output).ok()) else {
        return Ok(());
    };
    let headers = prerequisites(&String::from_utf8_lossy(&fs::read(rule).unwrap_or_default()));
    let mut files = Vec::new();
    for path in headers.iter().map(Path::new).chain([source]) {
        let path = std::path::absolute(path)?;
        // What the script generates changes only when it runs.
        if !path.starts_with(&output) && path.to_str().is_some() {
            files.extend(digest(&path).map(|digest| (path, digest)));
        }
    }
    let paths = files.iter().map(|(path, _)| path.as_path()).chain([run]);
    let name = sha256(paths.map(|path| path.as_os_str().as_encoded_bytes()));
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into();
    let text = serde_json::to_vec(&Record { run: run.to_owned(), package, files })?;
    fs::create_dir_all(output.join(RECORDS))?;
    Ok(fs::write(output.join(RECORDS).join(name), text)?)
}

/// The words after the target of a rule, as clang escapes them.
fn prerequisites(rule: &str) -> Vec<String> {
    let rule = rule.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#");
    let words = rule.split_ascii_whitespace().skip(1);
    words.map(|word| word.replace('\0', " ").replace("$$", "$")).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_escaped_names_on_continued_lines() {
        let rule = "a.bc: a.c my\\ files/b.h \\\n  \\#c$$.h\n";
        assert_eq!(super::prerequisites(rule), ["a.c", "my files/b.h", "#c$.h"]);
    }
}
