//! Making projects and running the command on them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// Two harnesses: `good` holds when `LIMIT` is at least 4, `bad` only when it is at least 8.
pub const PAIR: &str = "
#[cfg(membound)]
mod proofs {
    #[membound::proof]
    fn good() { assert!(membound::any::<u8>() % 4 < super::LIMIT); }
    #[membound::proof]
    fn bad() { assert!(membound::any::<u8>() % 8 < super::LIMIT); }
}
";

/// The verdicts of [`PAIR`] with a limit of 4.
pub const USUAL: [&str; 2] = ["proofs::bad failed assertion", "proofs::good proved"];

/// [`PAIR`] with its limit.
pub fn pair(limit: &str) -> String {
    format!("pub const LIMIT: u8 = {limit};{PAIR}")
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn host() -> String {
    finish(Command::new("rustc").arg("--print=host-tuple")).stdout.trim().to_owned()
}

/// The library of cvc5, for a test that has a cache of its own and no network.
pub fn solver() -> String {
    let found = Project::empty().run("setup --offline").stdout;
    found.trim_end().rsplit_once(" at ").unwrap_or_default().1.to_owned()
}

/// `cargo membound ARGUMENTS`, free of the build settings of whoever runs the tests.
pub fn membound(directory: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-membound"));
    command.arg("membound").args(arguments.split_whitespace()).current_dir(directory);
    for (name, _) in std::env::vars_os() {
        let prefixes = [
            "CARGO_BUILD_",
            "CARGO_TARGET_DIR",
            "CARGO_TERM_",
            "CARGO_PROFILE_",
            "MEMBOUND_NO_CACHE",
        ];
        let suffixes = ["RUSTFLAGS", "_WRAPPER", "COLOR_FORCE"];
        let text = name.to_string_lossy();
        if prefixes.iter().any(|prefix| text.starts_with(prefix))
            || suffixes.iter().any(|suffix| text.ends_with(suffix))
        {
            command.env_remove(name);
        }
    }
    command.env("RUST_BACKTRACE", "1");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// The command on one of the repository's crates, building outside the sources.
pub fn membound_in_repository(directory: &Path, arguments: &str) -> Command {
    let mut command = membound(directory, arguments);
    command.env("CARGO_TARGET_DIR", env!("CARGO_TARGET_TMPDIR")).env("MEMBOUND_NO_CACHE", "1");
    command
}

pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Finished {
    fn from(output: Output) -> Finished {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

pub fn finish(command: &mut Command) -> Finished {
    command.output().unwrap().into()
}

impl Finished {
    /// The harnesses of a JSON report, whose exit status must agree with their verdicts.
    #[track_caller]
    pub fn harnesses(&self) -> Vec<Value> {
        let Ok(report) = serde_json::from_str::<Value>(&self.stdout) else {
            panic!("no report (status {:?}):\n{}", self.status, self.stderr);
        };
        let harnesses = report["harnesses"].as_array().unwrap().clone();
        let any = |verdict: &str| harnesses.iter().any(|harness| harness["verdict"] == verdict);
        let status = [("failed", 1), ("inconclusive", 3)].into_iter().find(|(v, _)| any(v));
        assert_eq!(self.status, Some(status.map_or(0, |(_, status)| status)));
        harnesses
    }

    /// For each harness, its name, its verdict and the kinds of its findings or reasons.
    #[track_caller]
    pub fn verdicts(&self) -> Vec<String> {
        let line = |harness: &Value| {
            let words = [text(&harness["name"]), text(&harness["verdict"])];
            words.into_iter().chain(kinds(harness)).collect::<Vec<_>>().join(" ")
        };
        self.harnesses().iter().map(line).collect()
    }

    /// Asserts status 2, and a message that has `words` and is no crash.
    #[track_caller]
    pub fn assert_refused(&self, words: &str) {
        assert_eq!(self.status, Some(2), "{}{}", self.stdout, self.stderr);
        assert!(self.stderr.contains(words), "no `{words}` in:\n{}", self.stderr);
        assert!(!self.stderr.contains("panicked"), "{}", self.stderr);
        assert_eq!(self.stdout, "");
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The findings of a failed harness, or else the reasons.
pub fn explanations(harness: &Value) -> &[Value] {
    harness[if harness["verdict"] == "failed" { "findings" } else { "reasons" }].as_array().unwrap()
}

pub fn kinds(harness: &Value) -> Vec<&str> {
    let mut kinds: Vec<_> =
        explanations(harness).iter().map(|entry| text(&entry["kind"])).collect();
    kinds.dedup();
    kinds
}

/// Files in a temporary directory.
pub struct Project(TempDir);

impl Project {
    pub fn empty() -> Project {
        // Every test thereby has a space and more than ASCII in its paths.
        Project(tempfile::Builder::new().prefix("größe ").tempdir().unwrap())
    }

    /// The package `demo`, with this library.
    pub fn new(library: &str) -> Project {
        let project = Project::empty();
        project.package(".", "demo", "").write("src/lib.rs", library);
        project
    }

    /// `more` continues the `[package]` table.
    pub fn package(&self, directory: &str, name: &str, more: &str) -> &Project {
        let edition = if more.contains("edition") { "" } else { "edition = '2021'" };
        let manifest =
            format!("[package]\nname = '{name}'\nversion = '0.1.0'\n{edition}\n{more}\n");
        self.write(&format!("{directory}/Cargo.toml"), &manifest)
    }

    pub fn write(&self, path: &str, contents: &str) -> &Project {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    /// As `mv` of an old backup does.
    pub fn write_backdated(&self, path: &str, contents: &str) -> &Project {
        self.write(path, contents);
        let file = fs::File::options().write(true).open(self.path(path)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
        self
    }

    pub fn write_script(&self, path: &str, body: &str) -> &Project {
        use std::os::unix::fs::PermissionsExt;
        self.write(path, &format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path).components().collect()
    }

    pub fn command(&self, arguments: &str) -> Command {
        membound(self.0.path(), arguments)
    }

    pub fn run(&self, arguments: &str) -> Finished {
        finish(&mut self.command(arguments))
    }

    pub fn json(&self, arguments: &str) -> Finished {
        self.run(&format!("{arguments} --format json"))
    }

    #[track_caller]
    pub fn verdicts(&self, arguments: &str) -> Vec<String> {
        self.json(arguments).verdicts()
    }

    /// The lines of `cargo membound list`.
    #[track_caller]
    pub fn list(&self, arguments: &str) -> Vec<String> {
        let finished = self.run(&format!("list {arguments}"));
        assert_eq!(finished.status, Some(0), "{}", finished.stderr);
        finished.stdout.lines().map(str::to_owned).collect()
    }
}

/// Every file below a directory, sorted.
pub fn files_below(directory: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(directory).unwrap() {
        match entry.unwrap().path() {
            path if path.is_dir() => files.extend(files_below(&path)),
            path => files.push(path),
        }
    }
    files.sort();
    files
}

/// The range of seeds in an environment variable, or else `default`.
pub fn seeds_from(variable: &str, default: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var(variable) else { return default };
    let parse = |(first, end): (&str, &str)| Some(first.parse().ok()?..end.parse().ok()?);
    let seeds = range.split_once("..").and_then(parse).filter(|seeds| !seeds.is_empty());
    seeds.unwrap_or_else(|| panic!("{variable} must be a range of seeds, as in 100..200"))
}
