//! What the searches find early, what they say when the time runs out, and how to look into them.

use std::fs;

use serde_json::Value;

use crate::support::*;

/// With `LIMIT` at 2, it fails in the third iteration. Each further one makes the query harder.
const SHALLOW: &str = "
#[membound::proof]
fn mixes() {
    let (mut state, mut seen) = (membound::any::<u64>(), Vec::new());
    while membound::any() {
        state = state.wrapping_mul(state | 1) % (membound::any::<u64>() | 1);
        seen.insert(state as usize % (seen.len() + 1), Box::new(state));
    }
    assert!(seen.len() <= 2);
}";

#[test]
fn a_shallow_bug_is_found_in_a_loop_that_never_ends() {
    assert_eq!(Project::new(SHALLOW).verdicts(""), ["mixes failed assertion"]);
}

#[test]
fn a_bug_that_most_inputs_show_needs_no_solver() {
    let project = Project::new(
        "#[membound::proof]
        fn hashed() {
            let mut state: u64 = membound::any();
            for _ in 0..40 { state = (state ^ state >> 29).wrapping_mul(state | 0x9e37_79b9) + 1; }
            assert!(state % 1000 > 3);
        }",
    );
    assert!(project.verdicts("")[0].starts_with("hashed failed"));
}

fn timed_out(source: &str) -> (Value, String) {
    let project = Project::new(source);
    let harness = project.json("--timeout 4").harnesses().remove(0);
    assert_eq!(kinds(&harness)[0], "timeout");
    (harness["progress"].clone(), text(&harness["reasons"][0]["help"]).to_owned())
}

#[test]
fn a_timeout_in_arithmetic_names_its_line() {
    let (progress, help) = timed_out(
        "#[membound::proof] fn factors() {
            let (a, b): (u64, u64) = membound::any();
            assert!(a as u128 * b as u128 != 12_764_787_846_358_441_471 * 14_695_981_039_346_656_049);
        }",
    );
    assert_eq!(progress["bottleneck"], "arithmetic");
    assert_eq!(progress["hot_spots"][0]["line"], 3);
    assert!(help.contains("multipl"), "{help}");
}

#[test]
fn a_timeout_in_a_loop_says_how_far_every_run_was_checked() {
    let (progress, help) = timed_out(
        "#[membound::proof] fn grows() {
            let mut kept = std::collections::BTreeSet::new();
            while membound::any() { kept.insert(membound::any::<u8>()); }
        }",
    );
    let bound = progress["checked_bound"].as_u64().unwrap();
    assert!(help.contains(&format!("--unwind {bound}")) || help.contains(&format!("{bound} iter")));
    assert!(!help.contains("multipl"), "{help}");
}

const IDENTITY: &str = "
#[membound::proof] fn distributes() {
    let [a, b, c] = membound::any::<[u8; 3]>().map(|it| u32::from(it & 7));
    assert!(a * (b + c) / 3 == (a * b + a * c) / 3);
}";

#[test]
fn queries_are_dumped_as_smt_lib() {
    let project = Project::new(IDENTITY);
    assert_eq!(project.verdicts("--dump-queries queries"), ["distributes proved"]);
    let scripts = files_below(&project.path("queries"));
    assert!(!scripts.is_empty());
    for script in scripts {
        let script = fs::read_to_string(script).unwrap();
        assert!(script.contains("(assert ") && script.contains("(check-sat)"), "{script}");
    }
}

#[test]
fn the_searches_are_traced_on_request() {
    let project = Project::new(IDENTITY);
    let traced = finish(project.command("--no-cache").env("MEMBOUND_LOG", "debug"));
    assert_eq!(traced.status, Some(0));
    assert!(traced.stderr.contains("DEBUG") && traced.stderr.contains("pass"), "{}", traced.stderr);
    assert!(!project.run("--no-cache").stderr.contains("DEBUG"));
}

#[test]
fn a_fault_far_into_a_loop_is_found_for_common_inputs_and_for_rare_ones() {
    let project = Project::empty();
    let sum = "int rows = __VERIFIER_nondet_int(), cells = 0;
        for (int row = 0; row < rows; row++)";
    for (body, expected) in [
        ("cells += row;", "main failed arithmetic"),
        (
            "cells++; __VERIFIER_assume(rows < 70000); assert(cells != 30011);",
            "main failed assertion",
        ),
        ("cells++;", "main proved"),
    ] {
        let headers = "#include <assert.h>\n#include <membound.h>";
        project.write("p.c", &format!("{headers}\nint main(void) {{ {sum} {body} }}"));
        assert_eq!(project.verdicts("file p.c"), [expected]);
    }
}

#[test]
fn the_position_of_an_extreme_needs_no_solver() {
    let project = Project::new(
        "#[membound::proof] fn by_index() {
             let samples: [u32; 40] = membound::any();
             let best = (0..40).fold(0, |best, at| if samples[at] > samples[best] { at } else { best });
             assert!(samples.iter().all(|&sample| sample <= samples[best]));
         }
         #[membound::proof] fn by_reference() {
             let samples: [i64; 40] = membound::any();
             let least = samples.iter().min().unwrap();
             assert!(samples.iter().all(|sample| sample >= least));
         }",
    );
    let finished = project.json("--merging always --stats");
    assert_eq!(finished.verdicts(), ["by_index proved", "by_reference proved"]);
    assert!(finished.harnesses().iter().all(|it| it["stats"]["solver_calls"] == 0));
}
