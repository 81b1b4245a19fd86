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
    cases.retain(|case| !flags.contains("never") || !case.name.contains("::loops::"));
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
    let flags =
        "--format json --merging inductive --harness skipped_iteration --harness late_iteration";
    for harness in finish(&mut membound_in_repository(&directory, flags)).harnesses() {
        let is_seen = has_retags() || text(&harness["name"]).starts_with("parameters::");
        assert_eq!(harness["verdict"] != "proved", is_seen, "{harness}");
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

#[test]
fn a_proof_says_if_a_summary_has_lost_a_tag() {
    let directory = repository().join("tests/aliasing");
    let flags = "--format json --harness is_borrowed_anew_in_each --harness halves_are_swapped";
    let harnesses = finish(&mut membound_in_repository(&directory, flags)).harnesses();
    let is_bounded: Vec<bool> = harnesses.iter().map(|it| assumes(it, "at most 4 times")).collect();
    assert_eq!(is_bounded, [has_retags(), false]);
}

/// Shapes have no tags, and the unrolling that backs them ends before the fault.
#[test]
fn shapes_do_not_prove_what_plain_induction_doubts() {
    let project = Project::new(
        "fn switch(cell: &mut u32, other: *mut u32, writes: bool) {
            let (mut target, mut round): (*mut u32, u64) = (cell, 0);
            let rounds: u64 = membound::any();
            std::hint::black_box(unsafe { *target });
            while round < rounds {
                if round == 1_000_000 { target = other }
                round += 1;
            }
            if writes { unsafe { *target = 2 } }
        }
        fn run(writes: bool) {
            let mut cell = 0;
            let pointer = &raw mut cell;
            switch(unsafe { &mut *pointer }, pointer, writes);
        }
        #[membound::proof] fn unused() { run(false) }
        #[membound::proof] fn written() { run(true) }",
    );
    let verdicts = project.verdicts("--timeout 60");
    assert_eq!(verdicts[0], "unused proved");
    assert!(verdicts[1].starts_with("written inconclusive"), "{verdicts:?}");
}

/// Shapes lose track of a pointer, and only inputs that are hard to find put it to use.
#[test]
#[ignore = "takes over a minute; `.ci/run` runs it"]
fn the_unrolling_behind_induction_follows_branches_that_are_hard_to_take() {
    let project = Project::new(
        "struct WritesOnDrop(*mut u32);
        impl Drop for WritesOnDrop { fn drop(&mut self) { unsafe { *self.0 = 2 } } }
        fn fill<const DROPS: bool, const PANICS: bool>(cell: &mut u32, other: *mut u32) {
            let mut target: *mut u32 = cell;
            unsafe { *target = 1 }
            let [key, a, b]: [u32; 3] = membound::any();
            for round in 0..membound::any::<u64>() {
                if round == 2 && key.wrapping_mul(0x9e37_79b9) == 0x1234_5678 { target = other }
            }
            let guard = DROPS.then(|| WritesOnDrop(target));
            if u64::from(a >> 13) * u64::from(b >> 13) == 400_009 * 500_009 {
                if PANICS { panic!() }
                return;
            }
            std::mem::forget(guard);
        }
        fn run(fill: fn(&mut u32, *mut u32)) {
            let _ = std::panic::catch_unwind(|| {
                let mut cell = 0;
                let pointer = &raw mut cell;
                fill(unsafe { &mut *pointer }, pointer);
            });
        }
        #[membound::proof] fn harmless() { run(fill::<false, true>) }
        #[membound::proof] fn returning() { run(fill::<true, false>) }
        #[membound::proof] fn unwinding() { run(fill::<true, true>) }",
    );
    let verdicts = project.verdicts("--merging folding --timeout 600");
    assert_eq!(
        verdicts,
        ["harmless proved", "returning failed aliasing", "unwinding failed aliasing"]
    );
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
