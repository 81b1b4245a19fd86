//! Compares the human report of each harness in `tests/reports` with its file in `expected/`.
//!
//! With `MEMBOUND_BLESS=1` the files are written instead.

use std::fs;

use regex::Regex;

use crate::support::*;

/// What differs between machines, runs and releases of Rust, and what stands in for it.
const UNSTABLE: [(&str, &str); 3] = [
    (r"(?m)^assumed: aliasing is checked only for parameters; Rust.*\n", ""),
    (r"\(\d+\.\d+ s\)", "(TIME)"),
    (r"(?m) \(and \d+ frames? inside it\)$", " (FOLDED)"),
];

pub fn scrub(report: &str) -> String {
    UNSTABLE.iter().fold(report.to_owned(), |report, (pattern, replacement)| {
        Regex::new(pattern).unwrap().replace_all(&report, *replacement).into_owned()
    })
}

#[test]
fn match_their_snapshots() {
    let directory = repository().join("tests/reports");
    let expected = directory.join("expected");
    let listed = finish(&mut membound_in_repository(&directory, "list"));
    assert_eq!(listed.status, Some(0), "{}", listed.stderr);
    let bless = std::env::var_os("MEMBOUND_BLESS").is_some();
    if bless {
        let _ = fs::remove_dir_all(&expected);
        fs::create_dir(&expected).unwrap();
    }

    let mut differences = String::new();
    for name in listed.stdout.lines() {
        let arguments = format!("--exact --harness {name}");
        let report = scrub(&finish(&mut membound_in_repository(&directory, &arguments)).stdout);
        let path = expected.join(format!("{name}.txt"));
        if bless {
            fs::write(&path, &report).unwrap();
        }
        let snapshot = fs::read_to_string(&path).unwrap_or_default();
        if report.is_empty() || report != snapshot {
            differences +=
                &format!("--- {name}, expected:\n{snapshot}--- {name}, got:\n{report}\n");
        }
    }
    assert!(differences.is_empty(), "{differences}MEMBOUND_BLESS=1 accepts the new reports");
    assert_eq!(files_below(&expected).len(), listed.stdout.lines().count(), "a snapshot is stale");
}
