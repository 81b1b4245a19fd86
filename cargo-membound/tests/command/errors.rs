//! Bad input gets a message that names the cause, and status 2.

use std::fs;

use crate::support::*;

#[test]
fn missing_or_broken_manifest() {
    let project = Project::empty();
    project.run("").assert_refused("could not find `Cargo.toml`");
    project.write("Cargo.toml", "[package").run("").assert_refused("Cargo.toml:1");
}

#[test]
fn a_compile_error_is_not_answered_from_the_last_build() {
    let project = Project::new(&pair("4"));
    assert_eq!(project.list("").len(), 2);
    project.write("src/lib.rs", &pair("\"4\""));
    project.json("").assert_refused("error[E0308]: mismatched types");
    project.write("src/lib.rs", &pair("4"));
    assert_eq!(project.list("").len(), 2);
}

#[test]
fn nothing_to_check() {
    let project = Project::new("");
    project.run("").assert_refused("no harness was found");
    project.write("src/lib.rs", &pair("4"));
    project.run("--harness good --harness typo").assert_refused("no harness matches `typo`");
    project.run("--harness good --exact").assert_refused("no harness matches `good`");
}

#[test]
fn bad_flags() {
    let project = Project::new(&pair("4"));
    for (arguments, words) in [
        ("--timeout soon", "positive number of seconds"),
        ("--unwind plenty", "plenty"),
        ("--memory-limit 100", "such as 1G"),
        ("--format yaml", "human, json"),
        ("--allow use-after-free", "the kinds that can be allowed are leak"),
        ("-j 0", "at least one job"),
        ("--frobnicate", "--frobnicate"),
        ("-p absent", "absent"),
        ("--features absent", "absent"),
        ("--target no-such-machine", "no-such-machine"),
        ("--target msp430-none-elf", "rustup target add msp430-none-elf"),
        ("--target-dir Cargo.toml", "could not write to"),
    ] {
        project.run(arguments).assert_refused(words);
    }
}

#[test]
fn malformed_harnesses() {
    let project = Project::new("");
    for (source, words) in [
        ("#[proof] fn f(_: u8) {}", "takes no parameters"),
        ("#[proof] fn f() -> u8 { 0 }", "has no result"),
        ("#[proof] fn f<T>() {}", "cannot be generic"),
        ("#[proof] async fn f() {}", "cannot be `async`"),
        ("#[proof] pub unsafe fn f() {}", "cannot be `unsafe`"),
        ("#[proof] struct S;", "must be a function"),
        ("#[proof] type F = fn();", "must be a function"),
        ("#[proof(fast)] fn f() {}", "takes no arguments"),
        ("#[proof] #[unwind] fn f() {}", "needs a bound"),
        ("#[proof] #[unwind(\"3\")] fn f() {}", "expected `usize`"),
        ("#[proof] #[unwind(1)] #[unwind(2)] fn f() {}", "one `unwind` at most"),
        ("#[proof] #[should_panic] #[membound::allow(panic)] fn f() {}", "cannot be allowed"),
        ("#[proof] #[membound::should_panic] #[membound::may_panic] fn f() {}", "only one of"),
        ("#[proof] fn f() {} #[unwind(1)] fn g() {}", "but no `#[membound::proof]`"),
        ("#[derive(membound::Arbitrary)] enum E {}", "without variants"),
        ("#[derive(membound::Arbitrary)] union U { a: u8 }", "for a union"),
    ] {
        project.write("src/lib.rs", &format!("use membound::{{proof, unwind}};\n{source}"));
        project.run("").assert_refused(words);
    }
}

#[test]
fn unreadable_bitcode_is_built_again() {
    let project = Project::new(&pair("4"));
    assert_eq!(project.list("").len(), 2);
    let is_demos = |name: &str| name.starts_with("demo-") && name.ends_with(".bc");
    let mut files = files_below(&project.path("target")).into_iter();
    let file = files.find(|file| is_demos(&file.file_name().unwrap().to_string_lossy())).unwrap();
    let whole = fs::read(&file).unwrap();
    for damaged in [&whole[..whole.len() / 2], b"no bitcode", b""] {
        fs::write(&file, damaged).unwrap();
        assert_eq!(project.verdicts(""), USUAL);
    }
    fs::remove_file(&file).unwrap();
    assert_eq!(project.verdicts(""), USUAL);
}

#[test]
fn closed_standard_output() {
    let project = Project::new(&pair("4"));
    for arguments in ["", "--format json", "list"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        finish(project.command(arguments).stdout(writer)).assert_refused("");
    }
}

#[test]
fn harnesses_of_a_procedural_macro_are_not_skipped_in_silence() {
    let project = Project::new("#[membound::proof] fn own() {}");
    let library = repository().join("runtime-stubs/library");
    let tables = format!("[lib]\nproc-macro = true\n[dependencies]\nmembound.path = {library:?}");
    project.package(".", "demo", "[workspace]\nmembers = ['macros']");
    project.package("macros", "macros", &tables);
    project.write("macros/src/lib.rs", "#[membound::proof] fn skipped() { panic!() }");
    project.run("--workspace").assert_refused("`macros` is a procedural macro");
    assert_eq!(project.verdicts("--workspace --exclude macros"), ["own proved"]);

    project.package("macros", "macros", "[lib]\nproc-macro = true");
    project.write("macros/src/lib.rs", "#[cfg(membound)]\nmod proofs {}\n#[test] fn unit() {}");
    project.run("--workspace").assert_refused("whose harnesses cannot be checked");
    project.run("test --workspace").assert_refused("whose unit tests cannot be checked");
    project.write("macros/src/lib.rs", "#[core::prelude::v1::test] fn unit() {}");
    project.run("test --workspace").assert_refused("whose unit tests cannot be checked");
    let generated =
        "macro_rules! quote { ($($it:tt)*) => {} } quote! { #[cfg(membound)] mod it {} }";
    project.write("macros/src/lib.rs", &format!("// #[cfg(membound)]\n{generated}"));
    assert_eq!(project.verdicts("--workspace"), ["own proved"]);
}
