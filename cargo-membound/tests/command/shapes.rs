//! The layouts and settings of real projects.

use std::fs;
use std::process::Command;

use crate::support::*;

const BOTH_FAIL: [&str; 2] = ["proofs::bad failed assertion", "proofs::good failed assertion"];
const HELPER: &str = "[dependencies]\nhelper = { path = 'helper' }";

fn harness(name: &str) -> String {
    format!("#[membound::proof] fn {name}() {{}}\n")
}

#[test]
fn packages_are_selected_as_cargo_selects_them() {
    let project = Project::empty();
    project.write("Cargo.toml", "[workspace]\nmembers = ['base', 'top']\nresolver = '2'");
    project.package("base", "base", "").write("base/src/lib.rs", &harness("low"));
    project.package("top", "my-top", "[dependencies]\nbase = { path = '../base' }");
    project.write("top/src/lib.rs", &harness("high"));

    assert_eq!(project.list(""), ["low (base)", "high (my-top)"]);
    for arguments in [
        "-p my-top",
        "-p my-*",
        "-p my-top@0.1.0",
        "--workspace --exclude base",
        "--manifest-path top/Cargo.toml",
    ] {
        assert_eq!(project.list(arguments), ["high"], "{arguments}");
    }
    assert_eq!(finish(&mut membound(&project.path("base/src"), "list")).stdout, "low\n");
}

#[test]
fn targets_are_selected_as_cargo_selects_them() {
    let project = Project::new(&format!("{}#[cfg(test)] {}", harness("plain"), harness("unit")));
    project.write("src/main.rs", &format!("fn main() {{}} {}", harness("plain")));
    project.write("tests/outer.rs", &harness("integration"));

    assert_eq!(project.list(""), ["plain (bin:demo)", "plain (lib)"]);
    assert_eq!(project.list("--lib"), ["plain"]);
    assert_eq!(project.list("--test outer"), ["integration"]);
    let all = ["plain (bin:demo)", "plain (lib)", "unit (lib)", "integration (test:outer)"];
    assert_eq!(project.list("--tests"), all);
    assert_eq!(project.list("--lib --bins --tests"), all);
    let binary = project.run("--bin demo");
    assert_eq!(binary.status, Some(0));
    assert!(!binary.stderr.contains("warning"), "{}", binary.stderr);
}

#[test]
fn each_binary_links_to_its_own_symbols() {
    let project = Project::new(r#"extern "C" { pub fn limit() -> u8; }"#);
    for (name, limit) in [("narrow", 1), ("wide", 2)] {
        let source = format!(
            r#"fn main() {{}}
            #[no_mangle] extern "C" fn limit() -> u8 {{ {limit} }}
            #[membound::proof] fn {name}() {{ assert!(unsafe {{ demo::limit() }} == 2); }}"#
        );
        project.write(&format!("src/bin/{name}.rs"), &source);
    }
    assert_eq!(project.verdicts(""), ["narrow failed assertion", "wide proved"]);
}

#[test]
fn names_have_enclosing_functions_and_are_unique() {
    let project = Project::new(
        "pub fn outer() { #[membound::proof] fn inner() {} }
        mod plain { #[membound::proof] #[no_mangle] pub(crate) fn unmangled() {} }
        macro_rules! twins { ($visibility:vis $name:ident) => {
            { #[membound::proof] $visibility fn $name() {} }
            { #[membound::proof] $visibility fn $name() { panic!() } }
        } }
        pub fn blocks() { twins!(pub twin); }
        static MEMBOUND_LOOKALIKE: u8 = 0;
        #[used] static UNRELATED: &u8 = &MEMBOUND_LOOKALIKE;",
    );
    let names = ["blocks::twin", "blocks::twin#2", "outer::inner", "plain::unmangled"];
    assert_eq!(project.list(""), names);
    assert_eq!(project.run("--harness twin").stdout.matches("1 proved, 1 failed").count(), 1);
}

#[test]
fn features_choose_harnesses() {
    let gated = |name| format!("#[cfg(feature = \"{name}\")] {}", harness(name));
    let project = Project::new(&(gated("usual") + &gated("extra")));
    project.package(".", "demo", "[features]\ndefault = ['usual']\nusual = []\nextra = []");
    assert_eq!(project.list(""), ["usual"]);
    assert_eq!(project.list("--all-features"), ["extra", "usual"]);
    assert_eq!(project.list("--no-default-features --features extra"), ["extra"]);
}

#[test]
fn editions_and_crate_attributes() {
    let project = Project::new("");
    let derived = "#[derive(membound::Arbitrary)] pub enum Choice { Left(u8), Right }
        #[membound::proof] fn tools() { membound::cover!(membound::any()); }";
    for (edition, attributes) in [
        ("2015", "#![deny(warnings, unused_crate_dependencies)]"),
        ("2018", "#![no_std]"),
        ("2024", "#![forbid(unsafe_code)]"),
    ] {
        project.package(".", "demo", &format!("edition = '{edition}'"));
        project.write("src/lib.rs", &format!("{attributes} {} {derived}", pair("4")));
        let finished = project.json("");
        assert_eq!(finished.verdicts(), [USUAL[0], USUAL[1], "tools proved"], "{edition}");
        assert!(!finished.stderr.contains("warning"), "{}", finished.stderr);
    }
}

#[test]
fn freestanding_library_with_a_panic_handler() {
    let handler =
        "#![no_std] #[panic_handler] fn halt(_: &core::panic::PanicInfo) -> ! { loop {} }";
    let project = Project::new(&format!("{handler} {}", pair("4")));
    project.package(
        ".",
        "demo",
        "[lib]\ncrate-type = ['staticlib']\n[profile.dev]\npanic = 'abort'",
    );
    assert_eq!(project.verdicts(""), USUAL);
}

#[test]
fn build_scripts_and_procedural_macros() {
    let project = Project::new(&pair(r#"helper::two!() + include!(env!("MADE"))"#));
    project.package(".", "demo", HELPER).package("helper", "helper", "[lib]\nproc-macro = true");
    project.write(
        "helper/src/lib.rs",
        r#"use proc_macro::TokenStream;
        #[proc_macro] pub fn two(_: TokenStream) -> TokenStream { "2".parse().unwrap() }"#,
    );
    project.write(
        "build.rs",
        r#"fn main() {
            let path = std::env::var("OUT_DIR").unwrap() + "/made.rs";
            std::fs::write(&path, "2").unwrap();
            println!("cargo:rustc-env=MADE={path}");
        }"#,
    );
    assert_eq!(project.verdicts(""), USUAL);
}

#[test]
fn edits_to_an_indirect_dependency_are_seen() {
    let project = Project::new("#[membound::proof] fn it() { assert!(helper::limit() == 4); }");
    project.package(".", "demo", &HELPER.replace("[dep", "[target.'cfg(membound)'.dep"));
    project.package("helper", "helper", "[dependencies]\ndeep = { path = '../deep' }");
    project.write("helper/src/lib.rs", "pub use deep::limit;").package("deep", "deep", "");
    for (limit, verdict) in [(4, "it proved"), (3, "it failed assertion")] {
        project.write(
            "deep/src/lib.rs",
            &format!("#[inline(never)] pub fn limit() -> u8 {{ {limit} }}"),
        );
        assert_eq!(project.verdicts(""), [verdict]);
    }
}

#[test]
fn profiles_cannot_optimise_a_bug_away() {
    let project = Project::new(
        "#[membound::proof] fn it() {
            let block = Box::new([0u8; 4]);
            let _unused = unsafe { block.as_ptr().add(4).read() };
        }",
    );
    project.package(".", "demo", "[profile.dev]\nopt-level = 3\nlto = true\npanic = 'abort'");
    assert_eq!(project.verdicts(""), ["it failed out-of-bounds"]);
}

#[test]
fn release_semantics() {
    let project = Project::new(
        "#[membound::proof] fn asserts() { debug_assert!(membound::any::<bool>()); }
        #[membound::proof] fn wraps() { std::hint::black_box(membound::any::<u8>() + 1); }",
    );
    assert_eq!(project.verdicts("--release"), ["asserts proved", "wraps proved"]);
    assert_eq!(project.verdicts(""), ["asserts failed assertion", "wraps failed panic"]);
}

#[test]
fn what_only_one_build_does_is_checked_in_both() {
    let project = Project::new("");
    let verdicts = |statement: &str| {
        let library = format!(
            "fn fill(list: &mut Vec<u8>) -> bool {{ list.push(1); true }}
            #[membound::proof] fn it() {{
                let mut list = Vec::<u8>::new();
                {statement}
                unsafe {{ list.as_ptr().read() }};
            }}"
        );
        project.write("src/lib.rs", &library).verdicts("")
    };
    for faulty in ["debug_assert!(fill(&mut list));", "#[cfg(debug_assertions)] fill(&mut list);"] {
        assert_eq!(verdicts(faulty), ["it failed out-of-bounds"], "{faulty}");
    }
    assert_eq!(verdicts("fill(&mut list); debug_assert!(fill(&mut list));"), ["it proved"]);

    project.write(
        "src/lib.rs",
        "#[membound::ensures(|it| *it)] fn valid(_n: u8) -> bool { true }
        #[membound::proof_for_contract(valid)] fn it() { debug_assert!(valid(membound::any())) }",
    );
    assert_eq!(project.verdicts(""), ["it proved"]);
}

#[test]
fn the_users_flags_and_wrapper_are_kept() {
    let project = Project::new(&pair("if cfg!(all(flag, wrapped)) { 4 } else { 0 }"));
    assert_eq!(project.verdicts(""), BOTH_FAIL);
    project.write_script("wrap", r#"exec "$@" --cfg wrapped"#);
    project.write(
        ".cargo/config.toml",
        "[build]\nrustflags = ['--cfg=flag']\nrustc-wrapper = './wrap'",
    );
    assert_eq!(project.verdicts(""), USUAL);
}

#[test]
fn unstable_features_stay_locked() {
    let project = Project::new(&format!("#![feature(never_type)] {}", pair("4")));
    let rustc = finish(Command::new("rustc").arg("--version"));
    let is_nightly = rustc.stdout.contains("nightly");
    assert_eq!(project.run("list").status, Some(if is_nightly { 0 } else { 2 }));
    assert_eq!(project.run("file src/lib.rs").status == Some(2), !is_nightly);
    let unlocked = finish(project.command("file src/lib.rs").env("RUSTC_BOOTSTRAP", "1"));
    assert!(unlocked.stdout.contains("proved"), "{}", unlocked.stderr);
}

#[test]
fn the_library_as_an_ordinary_dependency() {
    let source = "#![deny(warnings)]
        #[membound::proof] #[membound::unwind(3)] fn it() { assert!(membound::any::<u8>() != 1); }";
    let project = Project::new(source);
    let library = repository().join("runtime-stubs/library");
    project.package(".", "demo", &format!("[dependencies]\nmembound = {{ path = {library:?} }}"));
    assert_eq!(project.verdicts(""), ["it failed assertion"]);
    let tests = cargo(&project, "test");
    assert!(tests.stdout.contains("running 0 tests"), "{}", tests.stdout);
}

#[test]
fn sources_and_plain_builds_are_left_alone() {
    let project = Project::new(&pair("4"));
    project.write(".cargo/config.toml", "build.build-dir = 'intermediate'");
    cargo(&project, "check");
    let state = || {
        let mut files = files_below(&project.path("."));
        files.retain(|file| !file.starts_with(project.path("target/membound")));
        let stamp = |file| (fs::metadata(&file).unwrap().modified().unwrap(), file);
        files.into_iter().map(stamp).collect::<Vec<_>>()
    };
    let before = state();
    assert_eq!(project.verdicts(""), USUAL);
    assert_eq!(state(), before);
}

#[test]
fn another_target_directory() {
    let project = Project::new(&harness("it"));
    assert_eq!(project.list("--target-dir elsewhere"), ["it"]);
    assert!(project.path("elsewhere/membound").is_dir() && !project.path("target").exists());
}

#[test]
fn namesakes_that_share_a_target_directory() {
    let (shared, failing, passing) =
        (Project::empty(), Project::new(&pair("4")), Project::new(&pair("8")));
    let verdicts = |project: &Project| {
        let mut command = project.command("--format json");
        finish(command.env("CARGO_TARGET_DIR", shared.path("target"))).verdicts()
    };
    assert_eq!(verdicts(&passing), ["proofs::bad proved", "proofs::good proved"]);
    assert_eq!(verdicts(&failing), USUAL);
}

#[track_caller]
fn cargo(project: &Project, subcommand: &str) -> Finished {
    let mut cargo = Command::new(env!("CARGO"));
    let finished =
        finish(cargo.args([subcommand, "--target-dir=target"]).current_dir(project.path(".")));
    assert_eq!(finished.status, Some(0), "{}", finished.stderr);
    finished
}
