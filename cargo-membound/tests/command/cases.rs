//! Compares each harness of `tests/cases` and `examples` with the `expect:` line above it.

use std::fs;
use std::path::Path;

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
    listed.harnesses().iter().map(case).collect()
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

    fn is_met_by(&self, harness: &Value) -> bool {
        let is_expected = |entry: &Value| {
            let stack = entry["stack"].as_array().map(Vec::as_slice).unwrap_or_default();
            (self.kinds.is_empty() || self.kinds.iter().any(|kind| entry["kind"] == **kind))
                && (harness["verdict"] != "failed" || stack.iter().any(|frame| frame["line"] != 0))
        };
        let verdict = text(&harness["verdict"]);
        let crashed =
            harness["reasons"].as_array().unwrap().iter().any(|r| r["kind"] == "internal-error");
        !crashed
            && match self.verdict.as_str() {
                "proved" => verdict == "proved",
                "not-proved" => verdict != "proved",
                expected => verdict == expected && explanations(harness).iter().any(is_expected),
            }
    }
}

#[track_caller]
pub fn check(directory: &Path, cases: &[Case], flags: &str) {
    assert!(!cases.is_empty(), "no case in {}", directory.display());
    let mut command = membound_in_repository(directory, &format!("--format json --exact {flags}"));
    command.args(cases.iter().flat_map(|case| ["--harness", &case.name]));
    assert_met(cases, &finish(&mut command).harnesses());
}

#[track_caller]
pub fn assert_met(cases: &[Case], harnesses: &[Value]) {
    assert_eq!(harnesses.len(), cases.len());

    let mut wrong = Vec::new();
    for (case, harness) in cases.iter().zip(harnesses) {
        assert_eq!(harness["name"], *case.name);
        if !case.is_met_by(harness) {
            let Case { name, verdict, kinds, .. } = case;
            let mut line =
                format!("{name}: expected {verdict} {kinds:?}, got {}", harness["verdict"]);
            for entry in explanations(harness) {
                line += &format!("\n    {}: {}", text(&entry["kind"]), text(&entry["message"]));
            }
            wrong.push(line);
        }
    }
    assert!(wrong.is_empty(), "{} of {} wrong:\n{}", wrong.len(), cases.len(), wrong.join("\n"));
}

#[test]
fn with_merging() {
    let directory = repository().join("tests/cases");
    check(&directory, &cases(&directory), "");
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
