//! Compilers, targets and the user's flags. `tests/toolchains` runs the cases on further compilers.

use crate::cases::{cases_under, check};
use crate::support::*;

const USE_AFTER_FREE: &str = "#[membound::proof] fn it() {
    let block = Box::new(1u8); let pointer = &raw const *block; drop(block); let _x = unsafe { *pointer };
}";

/// A project whose rustc says that it is this release, and lacks the flag `dropped`.
fn with_rustc(release: &str, dropped: &str) -> (Project, Finished) {
    let project = Project::new(&pair("4"));
    let script = format!(
        r#"[ "$1" = -vV ] && {{ rustc -vV | sed 's/^release: .*/release: {release}/'; exit; }}
        for word; do shift; [ "$word" = '{dropped}' ] || set -- "$@" "$word"; done
        exec rustc "$@""#
    );
    project.write_script("other-rustc", &script);
    let finished = run_with_rustc(&project);
    (project, finished)
}

fn run_with_rustc(project: &Project) -> Finished {
    let mut command = project.command("--format json");
    command.env("RUSTC", project.path("other-rustc")).env("XDG_CACHE_HOME", project.path("cache"));
    finish(command.env("MEMBOUND_CVC5", solver()))
}

#[test]
fn this_toolchain_has_every_name_and_finds_the_known_bugs() {
    let finished = Project::empty().run("setup --offline --self-check");
    assert!(finished.stdout.contains("passed the self-check"), "{}", finished.stderr);
}

#[test]
fn an_old_rust_is_refused() {
    with_rustc("1.94.1", "").1.assert_refused("needs Rust 1.95 or later, and this is 1.94.1");
}

#[test]
fn a_newer_rust_is_tried_once_and_named() {
    let (project, first) = with_rustc("1.200.0", "");
    let second = run_with_rustc(&project);
    assert!(first.stderr.contains("on known bugs") && !second.stderr.contains("on known bugs"));
    for finished in [first, second] {
        assert_eq!(finished.verdicts(), USUAL);
        assert!(finished.stderr.contains("is newer than any toolchain"), "{}", finished.stderr);
    }
}

#[test]
fn a_newer_rust_that_erases_bugs_is_refused() {
    let (project, first) = with_rustc("1.200.0", "-Zmir-preserve-ub");
    first.assert_refused("`use_after_free::idle_match` is proved");
    run_with_rustc(&project).assert_refused("failed membound's self-check");
}

#[test]
fn another_llvm_is_named_and_vetted() {
    let project = Project::empty();
    let found = project.run("setup --offline").stdout;
    let own = found.lines().find_map(|line| line.strip_prefix("LLVM:  ")).unwrap();
    std::os::unix::fs::symlink(own, project.path("chosen.so")).unwrap();
    let setup =
        |library: &str| finish(project.command("setup --offline").env("MEMBOUND_LLVM", library));
    assert!(setup("chosen.so").stdout.contains(project.path("chosen.so").to_str().unwrap()));
    for (library, words) in [("missing.so", "cannot load"), (&*solver(), "is not LLVM 22 or later")]
    {
        setup(library).assert_refused(words);
        setup(library).assert_refused("MEMBOUND_LLVM");
    }
}

/// `MEMBOUND_TEST_TARGET` names another target than the host.
#[test]
fn cases_without_unwinding() {
    let target = std::env::var("MEMBOUND_TEST_TARGET").unwrap_or("host-tuple".to_owned());
    let (directory, flags) = (repository().join("tests/bare"), format!("--target {target}"));
    check(&directory, &cases_under(&directory, &flags), &flags);
}

#[test]
fn the_strategy_of_panics_is_the_users() {
    let project = Project::new(
        "#[membound::proof] fn it() { let _ = std::panic::catch_unwind(|| [1][membound::any::<usize>()]); }",
    );
    assert_eq!(project.verdicts(""), ["it proved"]);
    let aborting = finish(project.command("--format json").env("RUSTFLAGS", "-Cpanic=abort"));
    assert_eq!(aborting.verdicts(), ["it failed panic"]);
    project.package(".", "demo", "[profile.dev]\npanic = 'abort'");
    assert_eq!(project.verdicts(""), ["it failed panic"]);
    assert!(project.run("replay it").stderr.contains("the native run crashed"));
    project.write("tests/empty.rs", "");
    assert_eq!(project.verdicts("--lib --test empty"), ["it failed panic"]);
}

#[test]
fn a_release_profile_keeps_its_checks() {
    let project = Project::new("#[membound::proof] fn it() { let _ = membound::any::<u8>() + 1; }");
    project.package(".", "demo", "[profile.release]\noverflow-checks = true");
    assert_eq!(project.verdicts("--release"), ["it failed panic"]);
}

#[test]
fn no_flag_of_the_users_weakens_a_check() {
    let overlong = "#[membound::proof] fn long() {
        let slice = unsafe { std::slice::from_raw_parts([0u8; 2].as_ptr(), 9) }; let _ = slice.len();
    }";
    let project = Project::new(&format!("{USE_AFTER_FREE}{overlong}"));
    let with = |flags: &str| {
        finish(project.command("--format json").env("RUSTFLAGS", flags).env("RUSTC_BOOTSTRAP", "1"))
    };
    for flags in [
        "--cap-lints=allow -Cpasses=sroa --codegen passes=instcombine -Cstrip=debuginfo -O",
        "--cap-lints allow -Zmir-enable-passes=+DeadStoreElimination-final -Zmir_strip_debuginfo=all-locals",
    ] {
        assert_eq!(
            with(flags).verdicts(),
            ["it failed use-after-free", "long failed out-of-bounds"]
        );
    }
    with("-Zno-trait-vptr").assert_refused("cannot tell whether `-Z no-trait-vptr` hides bugs");
}

#[test]
fn a_folder_that_is_named_like_stds_keeps_its_checks() {
    let project = Project::new("#[path = \"../library/core/src/lock.rs\"] mod lock;");
    project.write(
        "library/core/src/lock.rs",
        "use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
        #[membound::proof] fn long() { let _all = unsafe { std::slice::from_raw_parts(&0u8, 9) }; }
        #[membound::proof] fn weak() {
            assert!(AtomicBool::new(false).compare_exchange_weak(false, true, SeqCst, SeqCst).is_ok());
        }",
    );
    assert_eq!(
        project.verdicts(""),
        ["lock::long failed out-of-bounds", "lock::weak failed assertion"]
    );
}

#[test]
fn the_processor_has_what_the_build_is_for() {
    let project = Project::new(
        "#[target_feature(enable = \"avx2,bmi1\")] fn fast() {}
        #[membound::proof] fn it() { unsafe { fast() } }",
    );
    let with = |flags: &str| finish(project.command("--format json").env("RUSTFLAGS", flags));
    assert_eq!(with("-Ctarget-cpu=haswell").verdicts(), ["it proved"]);
    assert_eq!(with("-Ctarget-feature=+avx2").verdicts(), ["it failed invalid-call"]);
    project.write("src/lib.rs", "#[membound::proof] fn plain() {}");
    assert_eq!(with("-Ctarget-cpu=native").verdicts(), ["plain proved"]);
}

#[test]
fn paths_are_remapped_for_the_program_alone() {
    let project = Project::new(
        "#[membound::proof] fn it() { assert!(file!().as_bytes()[0] != b'/', \"remapped\"); }",
    );
    let with = |flags: &str| finish(project.command("--format json").env("RUSTFLAGS", flags));
    let finding = &with("--remap-path-prefix=src=/build").harnesses()[0]["findings"][0];
    assert_eq!(finding["stack"].as_array().unwrap().last().unwrap()["file"], "src/lib.rs");
    let of_debug_info = "--remap-path-prefix=src=/build --remap-path-scope=debuginfo";
    assert_eq!(with(of_debug_info).verdicts(), ["it proved"]);
}
