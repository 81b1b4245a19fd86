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
fn a_target_without_libtest_is_one_test() {
    let project = Project::new("");
    project.package(".", "demo", "[[test]]\nname = 'own'\nharness = false");
    project.write("src/main.rs", "fn main() { panic!() }");
    for (main, expected) in [
        ("fn main() { unsafe { [1u8].as_ptr().add(1).read() }; }", "main failed out-of-bounds"),
        ("fn main() -> Result<(), u8> { Err(1) }", "main failed assertion"),
        ("// Not #![no_main].\nfn main() { assert!(false) }", "main failed assertion"),
        ("fn main() { assert_eq!(std::env::args().len(), 2) }", "main failed assertion"),
        ("fn main() -> Result<(), u8> { println!(\"ok\"); Ok(()) }", "main proved"),
    ] {
        assert_eq!(project.write("tests/own.rs", main).verdicts("test"), [expected], "{main}");
    }
}

#[test]
fn a_test_without_std_needs_no_allocator() {
    let project = Project::new("#![no_std]");
    project.package(".", "demo", "[[test]]\nname = 'bare'\nharness = false");
    project.write(
        "tests/bare.rs",
        "#![no_std] #![no_main] #[no_mangle] extern \"C\" fn main() -> i32 { 1 }
        #[panic_handler] fn halt(_: &core::panic::PanicInfo) -> ! { loop {} }",
    );
    assert_eq!(project.verdicts("test"), ["main failed assertion"]);
}

#[test]
fn the_system_allocator_is_malloc_and_still_checks_layouts() {
    let project = Project::new(
        "use std::alloc::{GlobalAlloc, Layout, System};
        fn round_trip(freed: Layout) {
            let block = unsafe { System.alloc(Layout::new::<[u8; 4]>()) };
            assert!(block as usize % 4 == 0);
            unsafe { System.dealloc(block, freed) }
        }
        #[test] fn as_bytes() { round_trip(Layout::new::<[u8; 4]>()) }
        #[test] fn as_word() { round_trip(Layout::new::<u32>()) }",
    );
    assert_eq!(project.verdicts("test"), ["as_bytes proved", "as_word failed invalid-free"]);
}

#[test]
fn a_release_build_has_the_targets_that_are_named() {
    let project = Project::new("#[test] fn unit() {}");
    let targets = "[[test]]\nname = 'slow'\ntest = false\n[[example]]\nname = 'shown'\ntest = true";
    project.package(".", "demo", targets).write("tests/slow.rs", "#[test] fn slow() { panic!() }");
    project.write("examples/shown.rs", "fn main() {} #[test] fn shown() {}");
    assert_eq!(project.verdicts("test --release --lib"), ["unit proved"]);
    assert_eq!(project.verdicts("test --release --test slow"), ["slow failed panic"]);
    project.run("test --release --lib --test slow").assert_refused("has `test = false`");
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
fn a_test_that_exits_with_a_failure_fails() {
    let project = Project::new(
        "use std::process::exit;
        extern \"C\" { fn _Exit(status: i32) -> !; }
        #[test] fn at_once() { unsafe { _Exit(1) } }
        #[test] fn fails() { exit(1) }
        #[test] #[should_panic] fn is_no_panic() { exit(1) }
        #[test] fn passes() { exit(0) }
        #[test] fn wraps() { exit(256) }",
    );
    let expected = [
        "at_once failed assertion",
        "fails failed assertion",
        "is_no_panic failed assertion",
        "passes proved",
        "wraps proved",
    ];
    assert_eq!(project.verdicts("test"), expected);
}

#[test]
fn a_test_has_the_variables_that_cargo_sets() {
    let project = Project::new(
        r#"macro_rules! as_compiled { ($($name:literal)*) => { $(assert_eq!(std::env::var($name).unwrap(), env!($name));)* } }
        #[test] fn all() {
            as_compiled!("CARGO_MANIFEST_DIR" "CARGO_MANIFEST_PATH" "CARGO_PKG_NAME" "CARGO_PKG_AUTHORS"
                "CARGO_PKG_VERSION" "CARGO_PKG_VERSION_MINOR" "CARGO_PKG_VERSION_PRE" "CARGO_PKG_RUST_VERSION"
                "CARGO_PKG_DESCRIPTION" "CARGO_PKG_README" "OUT_DIR" "FROM_SCRIPT" "FROM_CONFIG");
        }
        #[test] fn listed() { assert!(std::env::vars_os().any(|it| it.0 == "CARGO_PKG_NAME" && it.1 == "demo")) }
        #[test] fn missing() { assert!(std::env::var_os("FROM_SCRIPT").is_none()) }"#,
    );
    project
        .package(".", "demo", "authors = ['A', 'B']\nrust-version = '1.70'")
        .write("README.md", "");
    project.write("build.rs", r#"fn main() { println!("cargo:rustc-env=FROM_SCRIPT=1") }"#);
    project.write(".cargo/config.toml", "env.FROM_CONFIG = '2'");
    assert_eq!(
        project.verdicts("test"),
        ["all proved", "listed proved", "missing failed assertion"]
    );
}
