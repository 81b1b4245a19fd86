//! `cargo membound fuzz`.

use crate::support::*;

/// The two functions that libfuzzer-sys's `fuzz_target!` defines.
fn target(limit: usize) -> String {
    format!(
        "#![no_main]
        #[no_mangle] extern \"C\" fn LLVMFuzzerInitialize(_: *const isize, _: *const *const *const u8) -> isize {{ 0 }}
        #[no_mangle] extern \"C\" fn rust_fuzzer_test_input(input: &[u8]) -> i32 {{
            if input.len() >= {limit} && input.starts_with(b\"ab\") {{ unsafe {{ *input.as_ptr().add(2) as i32 }} }} else {{ 0 }}
        }}"
    )
}

#[test]
fn a_failing_input_is_saved_for_the_fuzzer() {
    let project = Project::new("");
    project.run("fuzz --max-len 4").assert_refused("no fuzz target");
    project.package("fuzz", "demo-fuzz", "[workspace]");
    project
        .write("fuzz/src/bin/careless.rs", &target(2))
        .write("fuzz/src/bin/corrected.rs", &target(3));
    assert_eq!(
        project.verdicts("fuzz --max-len 4"),
        ["careless failed out-of-bounds", "corrected proved"]
    );
    let saved = files_below(&project.path("fuzz/artifacts/careless"));
    assert_eq!(std::fs::read(&saved[0]).unwrap(), b"ab");
    let short = project.json("fuzz careless --max-len 1");
    assert_eq!(short.verdicts(), ["careless proved"]);
    assert!(short.stdout.contains("the input has at most 1 bytes"));
}

#[test]
fn a_target_must_not_exit() {
    let project = Project::new("");
    project.package("fuzz", "demo-fuzz", "[workspace]");
    let exiting = target(3).replace("else { 0 }", "else { std::process::exit(0) }");
    project.write("fuzz/src/bin/exiting.rs", &exiting);
    assert_eq!(project.verdicts("fuzz --max-len 4"), ["exiting failed assertion"]);
}
