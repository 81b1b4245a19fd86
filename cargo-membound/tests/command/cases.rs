//! Compares each harness of `tests/cases` and `examples` with the `expect:` line above it.
//!
//! A case that fails has `// fails here` on the line of its harness from which it gets to the fault.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::*;

pub struct Case {
    pub name: String,
    verdict: String,
    /// Any one of them is right.
    kinds: Vec<String>,
    merging_only: bool,
}

/// Every harness of a crate, with what its comment says.
pub fn cases(directory: &Path) -> Vec<Case> {
    cases_under(directory, "")
}

pub fn cases_under(directory: &Path, flags: &str) -> Vec<Case> {
    let listed =
        finish(&mut membound_in_repository(directory, &format!("list --format json {flags}")));
    let case = |harness: &Value| {
        let name = text(&harness["name"]).to_owned();
        let source = fs::read_to_string(directory.join(text(&harness["file"]))).unwrap();
        let above: Vec<_> =
            source.lines().take(harness["line"].as_u64().unwrap() as usize).collect();
        let lines = above.into_iter().rev().map(str::trim);
        let header: Vec<_> = lines.take_while(|line| line.starts_with(['/', '#'])).collect();
        let expectation = header.iter().find_map(|line| line.strip_prefix("/// expect: "));
        let expectation = expectation.unwrap_or_else(|| panic!("{name} has no `expect:`"));
        let merging_only = header.iter().any(|line| line.starts_with("/// merging-only"));
        Case { merging_only, ..Case::new(&name, expectation) }
    };
    let is_written = |harness: &&Value| !text(&harness["name"]).starts_with("contract:");
    listed.harnesses().iter().filter(is_written).map(case).collect()
}

impl Case {
    /// `expectation` is what follows `expect: `.
    pub fn new(name: &str, expectation: &str) -> Case {
        let mut words = expectation.split(' ');
        let verdict = words.next().unwrap().to_owned();
        let kinds = words.next().filter(|word| !word.starts_with('('));
        let kinds = kinds.into_iter().flat_map(|kinds| kinds.split('|')).map(Into::into).collect();
        Case { name: name.to_owned(), verdict, kinds, merging_only: false }
    }

    pub fn is_decided(&self) -> bool {
        matches!(&*self.verdict, "proved" | "failed")
    }

    fn is_met_by(&self, directory: &Path, harness: &Value) -> bool {
        let verdict = text(&harness["verdict"]);
        let is_expected = |entry: &Value| {
            (self.kinds.is_empty() || self.kinds.iter().any(|kind| entry["kind"] == **kind))
                && (verdict != "failed" || is_marked(directory, entry))
        };
        let has_reason =
            |kind| harness["reasons"].as_array().unwrap().iter().any(|it| it["kind"] == kind);
        !has_reason("internal-error")
            && match self.verdict.as_str() {
                "proved" => verdict == "proved",
                // Any harness times out on a machine that is slow enough.
                "not-proved" => verdict != "proved" && !has_reason("timeout"),
                expected => verdict == expected && explanations(harness).iter().any(is_expected),
            }
    }
}

/// The outermost frame that is in one of the case's own files.
fn outermost_line(directory: &Path, entry: &Value) -> Option<(PathBuf, usize)> {
    let frames = entry["stack"].as_array()?.iter().rev().filter(|frame| frame["line"] != 0);
    let places = frames.map(|it| (directory.join(text(&it["file"])), it["line"].as_u64().unwrap()));
    let mut own = places.filter(|(file, _)| file.starts_with(directory) && file.is_file());
    own.next().map(|(file, line)| (file, line as usize))
}

fn is_marked(directory: &Path, finding: &Value) -> bool {
    outermost_line(directory, finding).is_some_and(|(file, line)| {
        fs::read_to_string(file).unwrap().lines().nth(line - 1).unwrap().contains("// fails here")
    })
}

#[track_caller]
pub fn check(directory: &Path, cases: &[Case], flags: &str) {
    assert!(!cases.is_empty(), "no case in {}", directory.display());
    let mut command = membound_in_repository(directory, &format!("--format json --exact {flags}"));
    command.args(cases.iter().flat_map(|case| ["--harness", &case.name]));
    assert_none(&unmet(directory, cases, &finish(&mut command).harnesses()));
}

/// What is wrong, for each case that is not met.
#[track_caller]
pub fn unmet(directory: &Path, cases: &[Case], harnesses: &[Value]) -> Vec<String> {
    assert_eq!(harnesses.len(), cases.len());

    let mut wrong = Vec::new();
    for (case, harness) in cases.iter().zip(harnesses) {
        assert_eq!(harness["name"], *case.name);
        if !case.is_met_by(directory, harness) {
            let Case { name, verdict, kinds, .. } = case;
            let mut line =
                format!("{name}: expected {verdict} {kinds:?}, got {}", harness["verdict"]);
            for entry in explanations(harness) {
                line += &format!("\n    {}: {}", text(&entry["kind"]), text(&entry["message"]));
                if let Some((file, number)) = outermost_line(directory, entry) {
                    line += &format!("\n      at {}:{number}", file.display());
                }
            }
            wrong.push(line);
        }
    }
    wrong
}

#[track_caller]
pub fn assert_none(wrong: &[String]) {
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn with_merging() {
    let directory = repository().join("tests/cases");
    check(&directory, &cases(&directory), "");
}

#[test]
#[ignore = "takes minutes; `.ci/run` runs it"]
fn cvc5_confirms_each_refutation() {
    let directory = repository().join("tests/cases");
    let mut cases = cases(&directory);
    // These have the most queries, and cvc5 is set up anew for each.
    cases.retain(|case| !case.merging_only);
    check(&directory, &cases, "--cross-check");
    // Only the linear back end decides this one.
    let is_for_cvc5 = |case: &Case| case.name != "pieces_stay_in_the_arena";
    crate::files::check_some_programs("tests/c", "--cross-check", is_for_cvc5);
}

/// Each policy of merging must give the same verdicts, down to following each path on its own.
fn check_with_merging(policy: &str) {
    let directory = repository().join("tests/cases");
    let mut cases = cases(&directory);
    cases.retain(|case| !case.merging_only);
    check(&directory, &cases, &format!("--merging {policy}"));
}

#[test]
fn without_merging() {
    check_with_merging("never");
}

#[test]
fn with_merging_by_shape() {
    check_with_merging("by-shape");
}

#[test]
fn with_merging_into_a_circuit() {
    check_with_merging("circuit");
}

#[test]
fn with_merging_by_position() {
    check_with_merging("by-position");
}

#[test]
fn each_example_has_a_bug_and_its_correction() {
    let entries = fs::read_dir(repository().join("examples")).unwrap();
    let directories = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let directories: Vec<_> = directories.collect();
    assert!(!directories.is_empty());
    for directory in directories {
        let cases = cases(&directory);
        for verdict in ["failed", "proved"] {
            assert!(cases.iter().any(|case| case.verdict == verdict), "{}", directory.display());
        }
        check(&directory, &cases, "");
    }
}
