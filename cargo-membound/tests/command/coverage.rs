//! `--require-coverage-since`, and the coverage of C.

use std::process::Command;

use crate::support::*;

const OLD: &str =
    "pub fn old(p: *const u8) -> u8 { unsafe { *p } }\n#[membound::proof] fn first() {}\n";
const NEW: &str = "pub fn new(p: *const u8) -> u8 { unsafe { *p } }\n";

fn git(project: &Project, arguments: &str) {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    ]);
    let finished = finish(git.args(arguments.split(' ')).current_dir(project.path(".")));
    assert_eq!(finished.status, Some(0), "{}", finished.stderr);
}

#[test]
fn only_new_unsafe_code_needs_a_harness() {
    let project = Project::new("mod before;");
    project.write("src/before.rs", OLD).write(".gitignore", "target\n*.json");
    ["init -q", "add .", "commit -qm base", "mv src/before.rs src/after.rs"]
        .iter()
        .for_each(|it| git(&project, it));
    let gate = "--require-coverage-since HEAD";
    assert_eq!(project.write("src/lib.rs", "mod after;").run(gate).status, Some(0));
    project.run("--require-coverage-since absent").assert_refused("needs the commit `absent`");

    project.write("src/after.rs", &format!("{OLD}{NEW}")).write("src/untracked.rs", NEW);
    let finished = project
        .write("src/lib.rs", "mod after; mod untracked;")
        .run(&format!("{gate} --format github"));
    assert_eq!(finished.status, Some(3));
    for annotation in [
        "::notice file=src/after.rs,line=1,",
        "::error file=src/after.rs,line=3,",
        "::error file=src/untracked.rs,line=1,",
    ] {
        assert!(finished.stdout.contains(annotation), "{}", finished.stdout);
    }

    // Each partition reaches a part, so only the merge can tell.
    let harness =
        |module| format!("#[membound::proof] fn {module}_is_reached() {{ {module}::new(&0); }}");
    for (harnesses, status) in
        [(harness("after"), 3), (harness("after") + &harness("untracked"), 0)]
    {
        project.write("src/lib.rs", &format!("mod after; mod untracked; {harnesses}"));
        for part in 1..=2 {
            let finished = project.run(&format!(
                "{gate} --partition {part}/2 --format json --output {part}.json --format github"
            ));
            assert!(
                finished.status == Some(0) && !finished.stdout.contains("unreached"),
                "{}",
                finished.stdout
            );
        }
        let merged = project.run("merge 1.json 2.json --format github");
        assert!(
            merged.status == Some(status) && merged.stdout.contains("::notice"),
            "{}",
            merged.stdout
        );
    }
}

#[test]
fn all_of_the_local_c_counts_and_a_sanitizer_sees_into_it() {
    let project = Project::new(
        "extern \"C\" { fn last(start: *const u8, len: usize) -> u8; }
        #[membound::proof] fn whole() { unsafe { last(vec![0; 4].as_ptr(), 4) }; }",
    );
    let script = "use std::process::Command;
        fn main() {
            let (out, target) = (std::env::var(\"OUT_DIR\").unwrap(), std::env::var(\"TARGET\").unwrap());
            let cc = std::env::var(format!(\"CC_{target}\")).unwrap_or(\"cc\".into());
            Command::new(cc).args([\"-fPIC\", \"-c\", \"side.c\", \"-o\", &format!(\"{out}/side.o\")]).status().unwrap();
            Command::new(\"ar\").args([\"rcs\", \"libside.a\", \"side.o\"]).current_dir(&out).status().unwrap();
            println!(\"cargo:rustc-link-search=native={out}\\ncargo:rustc-link-lib=static=side\");
        }";
    let source = "char last(const char *start, unsigned long len) {\n  if (!len)\n    return 0;\n  return start[len - 1];\n}\n\
                  int unused(void) {\n  return 1;\n}\n";
    project.write("build.rs", script).write("side.c", source);
    let report: serde_json::Value =
        serde_json::from_str(&project.json("--coverage").stdout).unwrap();
    assert_eq!(
        report["coverage"],
        serde_json::json!([{ "file": "side.c", "reached": [2, 4], "unreached": [3, 7] }])
    );

    let native = project
        .write("side.c", &source.replace("len - 1", "len"))
        .run("replay whole --sanitizer address")
        .stderr;
    assert!(native.contains("AddressSanitizer: heap-buffer-overflow"), "{native}");
}

#[test]
fn new_code_is_found_under_any_spelling_of_its_path() {
    let project = Project::new("#[path = \"../common/code.rs\"] mod code;");
    project.write("common/code.rs", OLD).write(".gitignore", "target");
    ["init -q", "add .", "commit -qm base"].iter().for_each(|it| git(&project, it));
    let gate = "--require-coverage-since HEAD";
    assert_eq!(project.run(gate).status, Some(0));
    assert_eq!(project.write("common/code.rs", &format!("{OLD}{NEW}")).run(gate).status, Some(3));
}

#[test]
fn code_that_git_does_not_track_is_new() {
    let project = Project::new("mod ignored;");
    project.write("src/ignored.rs", OLD).write(".gitignore", "target\nignored.rs");
    ["init -q", "add .", "commit -qm base"].iter().for_each(|it| git(&project, it));
    let gate = "--require-coverage-since HEAD";
    assert_eq!(project.run(gate).status, Some(3));
    ["add -f src/ignored.rs", "commit -qm tracked"].iter().for_each(|it| git(&project, it));
    assert_eq!(project.run(gate).status, Some(0));
}

#[test]
fn a_submodule_is_compared_with_the_commit_that_it_was_at() {
    let project = Project::empty();
    project.package("demo", "demo", "").write(".gitignore", "target");
    project.write("demo/src/lib.rs", "#[path = \"../../vendor/code.rs\"] mod code;");
    ["init -q", "add .", "commit -qm base"].iter().for_each(|it| git(&project, it));
    let status =
        || project.run("--manifest-path demo/Cargo.toml --require-coverage-since HEAD").status;

    project.write("vendor/code.rs", OLD);
    let steps = ["-C vendor init -q", "-C vendor add .", "-C vendor commit -qm base", "add vendor"];
    steps.iter().for_each(|it| git(&project, it));
    assert_eq!(status(), Some(3));
    git(&project, "commit -qm vendored");
    assert_eq!(status(), Some(0));
    project.write("vendor/code.rs", &format!("{OLD}{NEW}"));
    git(&project, "-C vendor commit -qam more");
    assert_eq!(status(), Some(3));
}

const DEFERRED: &str = "
pub fn closure(pointer: Option<*const u8>) -> Option<u8> {
    pointer.map(|it| unsafe {
        debug_assert!(!it.is_null());
        *it
    })
}
pub fn branch<T>(pointer: *const u8) -> u8 {
    if const { size_of::<T>() == 0 } {
        return unsafe { *pointer };
    }
    0
}
macro_rules! read { ($pointer:expr) => { *$pointer } }
pub fn by_macro(pointer: Option<*const u8>) -> Option<u8> {
    pointer.map(|it| unsafe {
        read!(it)
    })
}
";

#[test]
fn a_closure_or_a_branch_without_code_is_not_reached() {
    let project = Project::new("");
    project.write(".gitignore", "target\n*.json");
    ["init -q", "add .", "commit -qm base"].iter().for_each(|it| git(&project, it));
    let gate = |calls: &str, flags: &str| {
        project
            .write("src/lib.rs", &format!("{DEFERRED} #[membound::proof] fn both() {{ {calls} }}"));
        project.run(&format!("--require-coverage-since HEAD {flags}"))
    };
    assert_eq!(
        gate("closure(Some(&0)); branch::<()>(&0); by_macro(Some(&0));", "").status,
        Some(0)
    );
    let missed = "closure(None); branch::<u8>(&0);";
    let finished = gate(missed, "--format github");
    assert_eq!(finished.status, Some(3));
    for (first, last) in [(4, 5), (10, 10), (17, 17)] {
        let annotation = format!("::error file=src/lib.rs,line={first},endLine={last},");
        assert!(finished.stdout.contains(&annotation), "{}", finished.stdout);
    }
    let junit = gate(missed, "--format junit").stdout;
    assert!(junit.contains("errors=\"1\"") && junit.contains("src/lib.rs:10\n"), "{junit}");
    roxmltree::Document::parse(&junit).unwrap();
    let sarif = gate(missed, "--format sarif").stdout;
    assert_eq!(sarif.matches("\"ruleId\": \"unreached\"").count(), 3, "{sarif}");

    gate(missed, "--partition 1/2 --format json --output 1.json");
    project.run("--partition 2/2 --format json --output 2.json");
    project.run("merge 1.json 2.json").assert_refused("but 2.json was not");
}
