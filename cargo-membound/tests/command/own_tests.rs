//! `cargo membound test`, and leaving harnesses out.

use crate::support::*;

const TESTS: &str = r#"
pub fn at(bytes: &[u8], index: u8, last: usize) -> u8 { unsafe { *bytes.as_ptr().wrapping_add(usize::from(index).min(last)) } }

#[cfg(test)]
mod tests {
    use std::time::*;
    #[test] fn any_index() { super::at(&[1, 2], membound::any(), 2); }
    #[test] fn any_index_corrected() { super::at(&[1, 2], membound::any(), 1); }
    #[test] fn error() -> Result<(), String> { Err("no".into()) }
    #[test] #[ignore = "slow"] fn ignored() { panic!() }
    #[test] fn leaks() { std::mem::forget(Box::new(1)) }
    #[test] fn native() { assert!(!cfg!(miri)) }
    #[test] #[should_panic(expected = "full")] fn panics() { panic!("{} is full", 1) }
    #[test] #[should_panic(expected = "full")] fn panics_otherwise() { panic!("empty") }
    #[test] #[should_panic] fn panics_not() {}
    #[test] fn sleeps() {
        let start = Instant::now();
        std::thread::spawn(|| ()).join().unwrap();
        std::thread::sleep(Duration::from_secs(60));
        assert!(start.elapsed() >= Duration::from_secs(60));
    }
}
"#;

#[test]
fn tests_run_as_under_libtest() {
    let project = Project::new(TESTS);
    let finished = project.json("test");
    let expected = [
        "any_index failed out-of-bounds",
        "any_index_corrected proved",
        "error failed assertion",
        "leaks proved",
        "native proved",
        "panics proved",
        "panics_not failed missing-panic",
        "panics_otherwise failed panic",
        "sleeps proved",
    ];
    assert_eq!(finished.verdicts(), expected.map(|it| format!("tests::{it}")));
    assert_eq!(finished.harnesses()[3]["notes"][0]["kind"], "leak");
    assert!(finished.stderr.contains("1 skipped"), "{}", finished.stderr);
    assert_eq!(project.verdicts("test --ignored"), ["tests::ignored failed panic"]);
    assert_eq!(project.verdicts("test native --cfg-miri"), ["tests::native failed assertion"]);
    project.run("test absent").assert_refused("no test matches `absent`");
}

#[test]
fn a_test_reads_its_files_each_time() {
    let project = Project::new("");
    let test =
        "#[test] fn reads() { assert!(std::fs::read_to_string(\"data\").unwrap() == \"good\") }";
    project.write("tests/files.rs", test).write("data", "good");
    assert_eq!(project.verdicts("test"), ["reads proved"]);
    project.write("data", "evil");
    assert_eq!(project.verdicts("test"), ["reads failed assertion"]);
}

#[test]
fn harnesses_can_be_skipped_and_ignored() {
    let project = Project::new(&format!(
        "{}#[membound::proof] #[membound::ignore] fn later() {{ panic!() }}",
        pair("4")
    ));
    assert_eq!(project.verdicts(""), USUAL);
    assert_eq!(project.verdicts("--ignored"), ["later failed panic"]);
    let finished = project.run("--skip bad");
    assert!(
        finished.stdout.contains("1 proved, 0 failed, 0 inconclusive, 2 skipped"),
        "{}",
        finished.stdout
    );
    project.run("--skip proofs").assert_refused("all that could be checked is left out");
}

#[test]
fn a_test_that_exits_with_a_failure_is_not_proved() {
    let project = Project::new(
        "#[test] fn fails() { std::process::exit(1) } #[test] fn passes() { std::process::exit(0) }",
    );
    assert_eq!(project.verdicts("test"), ["fails inconclusive unsupported", "passes proved"]);
}
