//! A verdict is never of older source. Each test gets a proof, breaks the code behind cargo's back,
//! and looks again.

use std::fs;
use std::process::Command;

use crate::capture::{self, BUILD_SCRIPT, NOTHING};
use crate::support::*;

const HARNESS: &str = "#[membound::proof] fn it() { assert!(LIMIT == 4) }";
const PROVED: [&str; 1] = ["it proved"];
const FAILED: [&str; 1] = ["it failed assertion"];

fn with_limit(limit: &str) -> String {
    format!("const LIMIT: u8 = {limit}; {HARNESS}")
}

#[track_caller]
fn assert_builds_nothing(project: &Project) {
    let said = project.run("list").stderr;
    assert!(said.contains("Finished") && !said.contains(" v0.1.0"), "{said}");
}

#[test]
fn a_file_with_an_older_time() {
    let project = Project::new(&with_limit("4"));
    assert_eq!(project.verdicts(""), PROVED);
    assert_builds_nothing(&project);
    project.write_backdated("src/lib.rs", &with_limit("5"));
    assert_eq!(project.verdicts(""), FAILED);
    assert!(project.run("replay it").stderr.contains("the native run failed"));
    project.write_backdated("src/lib.rs", &with_limit("6").replace("LIMIT == 4", "LIMIT == 7"));
    let replayed = project.run("replay it").stderr;
    assert!(
        !replayed.contains("LIMIT == 4") && replayed.contains("native run failed"),
        "{replayed}"
    );
}

#[test]
fn older_files_of_a_macro_and_a_build_script() {
    let project =
        Project::new(&with_limit("one::one!() + include!(concat!(env!(\"OUT_DIR\"), \"/n\"))"));
    project.package(".", "demo", "[dependencies]\none = { path = 'one' }");
    project.package("one", "one", "[lib]\nproc-macro = true");
    let one = "use proc_macro::TokenStream as T; #[proc_macro] pub fn one(_: T) -> T { \"1\".parse().unwrap() }";
    let script = r#"fn main() {
        println!("cargo::rerun-if-changed=n");
        let n: u8 = std::fs::read_to_string("n").unwrap().parse().unwrap();
        std::fs::write(std::env::var("OUT_DIR").unwrap() + "/n", (n + 0).to_string()).unwrap();
    }"#;
    let files = [
        ("one/src/lib.rs", one, "\"1\"", "\"2\""),
        ("build.rs", script, "+ 0", "+ 1"),
        ("n", "3", "3", "2"),
    ];
    for (path, text, ..) in files {
        project.write(path, text);
    }
    for (path, text, right, wrong) in files {
        assert_eq!(project.verdicts(""), PROVED, "{path}");
        assert_builds_nothing(&project);
        project.write_backdated(path, &text.replace(right, wrong));
        assert_eq!(project.verdicts(""), FAILED, "{path}");
        project.write_backdated(path, text);
    }
}

#[test]
fn a_target_directory_that_is_restored_by_a_copy() {
    let project = Project::new(&with_limit("4"));
    assert_eq!(project.verdicts(""), PROVED);
    fs::rename(project.path("target"), project.path("saved")).unwrap();
    project.write("src/lib.rs", &with_limit("5"));
    let copied =
        Command::new("cp").args(["-r", "saved", "target"]).current_dir(project.path(".")).status();
    assert!(copied.unwrap().success());
    assert_eq!(project.verdicts(""), FAILED);
}

/// `limit.c` takes its limit from a header. Once a script names a variable, as the `cc` crate does,
/// cargo no longer watches its package.
fn with_header(before: &str, after: &str) -> Project {
    let source = "#include <the limit.h>\nint limit(void) { return LIMIT; }";
    let project = capture::project(source, NOTHING);
    let script = BUILD_SCRIPT
        .replace(
            "    let sources",
            &format!("println!(\"cargo::rerun-if-env-changed=CFLAGS\"); {before} let sources"),
        )
        .replace(
            r#""-MD", "-c"])"#,
            r#""-I.", "-c"]).args(["first", "second"].map(|it| format!("-I{here}/../{it}")))"#,
        )
        .replace("    println!(\"cargo::rustc", &format!("{after} println!(\"cargo::rustc"));
    project.write("sys/build.rs", &script).write("second/the limit.h", "#define LIMIT 4");
    project
}

#[track_caller]
fn assert_c(project: &Project, verdict: &str) {
    assert_eq!(project.verdicts("--harness calls_c"), [format!("calls_c {verdict}")]);
}

#[test]
fn a_header_that_is_edited_or_shadowed() {
    let project = with_header("", "");
    assert_c(&project, "proved");
    assert_builds_nothing(&project);
    project.write_backdated("second/the limit.h", "#define LIMIT 5");
    assert_c(&project, "failed assertion");
    project.write("first/the limit.h", "#define LIMIT 4");
    assert_c(&project, "proved");
}

#[test]
fn a_header_that_the_script_copies() {
    let copy = r#"std::fs::copy("../elsewhere/n.h", format!("{out}/the limit.h")).unwrap();"#;
    let project = with_header(copy, "");
    project.write("elsewhere/n.h", "#define LIMIT 4");
    assert_c(&project, "proved");
    assert_builds_nothing(&project);
    project.write("elsewhere/n.h", "#define LIMIT 5");
    assert_c(&project, "failed assertion");
}

#[test]
fn a_header_that_is_saved_during_the_build() {
    let project =
        with_header("", r#"let _ = std::fs::rename("../next", "../second/the limit.h");"#);
    project.write("next", "#define LIMIT 5");
    assert_c(&project, "proved");
    assert_c(&project, "failed assertion");
}

#[test]
fn damaged_records_and_outputs() {
    let project = with_header("", "");
    let damage = |is_chosen: &dyn Fn(&str) -> bool| {
        let mut files = files_below(&project.path("target/membound"));
        files.retain(|file| is_chosen(file.to_str().unwrap()));
        assert!(!files.is_empty());
        files.iter().for_each(|file| fs::write(file, "{}").unwrap());
    };
    assert_c(&project, "proved");
    damage(&|file| file.ends_with("/records") || file.ends_with(".reads"));
    project.write_backdated("second/the limit.h", "#define LIMIT 5");
    assert_c(&project, "failed assertion");
    damage(&|file| file.ends_with(".bc") || file.ends_with(".links"));
    assert_c(&project, "failed assertion");
}

#[test]
fn a_run_that_ends_early_leaves_no_earlier_report() {
    let project = Project::new(&with_limit("4"));
    for subcommand in ["", "file src/lib.rs"] {
        let run =
            || project.run(&format!("{subcommand} --format json --output report.json")).status;
        project.write("src/lib.rs", &with_limit("4"));
        assert_eq!(run(), Some(0));
        assert_eq!(
            project.run("merge report.json --format json --output report.json").status,
            Some(0)
        );
        project.write("src/lib.rs", "no Rust");
        assert_eq!(run(), Some(2));
        project.run("merge report.json").assert_refused("is not a report");
    }
}
