//! The cases of `tests/aliasing`, what a verdict says of how much was checked, and the report.

use std::process::Command;

use serde_json::Value;

use crate::cases::{Case, cases, check};
use crate::support::*;

const WITHOUT_RETAGS: &str = "only for parameters; Rust 1.99 and later check Tree Borrows";

pub fn has_retags() -> bool {
    let version = finish(Command::new("rustc").arg("-V")).stdout;
    version.split('.').nth(1).unwrap().parse::<u32>().unwrap() >= 99
}

/// With what is expected of them when Tree Borrows is checked, or when it is not.
fn check_cases(checks_tree: bool, flags: &str) {
    let directory = repository().join("tests/aliasing");
    let expected = |case: Case| match checks_tree || !case.name.starts_with("tree::") {
        true => case,
        false => Case::new(&case.name, "proved"),
    };
    let mut cases: Vec<Case> = cases(&directory).into_iter().map(expected).collect();
    cases.retain(|case| {
        !flags.contains("never")
            || !["::loops::", "::heaps::"].iter().any(|it| case.name.contains(it))
    });
    check(&directory, &cases, flags);
}

#[test]
fn cases_have_their_verdicts() {
    check_cases(has_retags(), "");
    check_cases(has_retags(), "--merging never");
    if has_retags() {
        check_cases(false, "--borrows parameters");
    }
}

/// Unrolling finds the faults. Induction must not get past them first.
#[test]
fn no_summary_hides_a_fault_between_iterations() {
    let directory = repository().join("tests/aliasing");
    let chosen = "--format json --harness skipped_iteration --harness late_iteration";
    let harnesses = ["inductive", "folding"].map(|merging| {
        let flags = format!("{chosen} --merging {merging}");
        finish(&mut membound_in_repository(&directory, &flags)).harnesses()
    });
    for harness in harnesses.concat() {
        let is_seen = has_retags() || text(&harness["name"]).starts_with("parameters::");
        assert!(!is_seen || harness["verdict"] != "proved", "{harness}");
        assert!(!kinds(&harness).contains(&"timeout"));
    }
}

/// Only Tree Borrows forbids it.
const STALE: &str = "
#[membound::proof]
fn stale() {
    let mut value = 0u8;
    let raw: *const u8 = &value;
    value = membound::any();
    assert!(unsafe { *raw } == value);
}";

fn assumes(harness: &Value, words: &str) -> bool {
    harness["assumptions"].to_string().contains(words)
}

#[test]
fn a_verdict_says_if_only_parameters_were_checked() {
    let project = Project::new(STALE);
    assert_eq!(project.verdicts("--allow aliasing"), ["stale proved"]);
    if !has_retags() {
        assert!(assumes(&project.json("").harnesses()[0], WITHOUT_RETAGS));
        project.run("--borrows tree").assert_refused("use Rust 1.99 or later");
        project.write("membound.toml", "borrows = 'tree'").run("").assert_refused("no retags");
        return;
    }
    assert_eq!(project.verdicts(""), ["stale failed aliasing"]);
    let by_flag = project.json("--borrows parameters").harnesses();
    project.write("membound.toml", "[harness.stale]\nborrows = 'parameters'");
    for harness in [&by_flag[0], &project.json("").harnesses()[0]] {
        assert!(harness["verdict"] == "proved" && assumes(harness, "as `borrows` asks"));
    }
    assert_eq!(project.verdicts("--borrows tree"), ["stale failed aliasing"]);
}

/// Each iteration makes several tags, and one from before them all is used at the end.
#[test]
fn tags_that_nothing_holds_take_no_memory() {
    let project = Project::new(
        "fn bump(counter: &mut u32) { *counter = counter.wrapping_add(1); }
        fn hold(counter: &mut u32, stale: Option<*mut u32>) {
            let (kept, other) = (Box::new(&raw mut *counter), &mut 0);
            for _ in 0..1_500_000 { bump(other); bump(other); bump(other); bump(other); }
            unsafe { **kept = 1 };
            stale.inspect(|&stale| unsafe { *stale = 2 });
        }
        fn run(uses_stale: bool) {
            let mut counter = 0;
            let raw = &raw mut counter;
            hold(unsafe { &mut *raw }, uses_stale.then_some(raw));
        }
        #[membound::proof] fn broken() { run(true) }
        #[membound::proof] fn kept() { run(false) }",
    );
    let verdicts = project.verdicts("--memory-limit 120M --timeout 1000");
    assert_eq!(verdicts, ["broken failed aliasing", "kept proved"]);
}

#[test]
fn every_format_has_the_three_places_and_the_advice() {
    let project = Project::new(
        "fn set_both(first: &mut u8, second: *mut u8) {
            *first = 1;
            unsafe { *second = 2 };
        }
        #[membound::proof] fn both() {
            let mut bytes = [0; 2];
            let raw = bytes.as_mut_ptr();
            unsafe { set_both(&mut *raw, raw.add(membound::any::<usize>() % 2)) };
        }",
    );
    let finding = &project.json("").harnesses()[0]["findings"][0];
    let conflict = &finding["aliasing"];
    let stacks = [&conflict["borrowed"], &conflict["earlier"], &finding["stack"]];
    assert_eq!(stacks.map(|stack| stack[0]["line"].as_u64().unwrap()), [1, 2, 3]);
    assert_eq!(conflict["clash"], "beside-parameter");
    for format in ["human", "github", "junit", "sarif", "html"] {
        let report = project.run(&format!("--format {format}")).stdout;
        for words in ["parameter of this function", "accessed through it here", "ranges apart"] {
            assert!(report.contains(words), "no `{words}` in {format}:\n{report}");
        }
    }
}
