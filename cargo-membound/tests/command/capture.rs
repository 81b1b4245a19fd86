//! C and C++ from build scripts: the cases of `tests/ffi`, and the ways of building it.

use std::fs;

use crate::cases::{cases, check};
use crate::files::path_without_clang;
use crate::support::*;

#[test]
fn ffi_cases() {
    let directory = repository().join("tests/ffi");
    let cases = cases(&directory);
    check(&directory, &cases, "");
    check(&directory, &cases, "--merging never");
}

/// Builds as cmake does: with the compiler's path alone, in a directory of its own.
pub const BUILD_SCRIPT: &str = r#"
use std::{env::var, process::Command};
fn main() {
    let (out, here) = (var("OUT_DIR").unwrap(), var("CARGO_MANIFEST_DIR").unwrap());
    let compiler = var(format!("CC_{}", var("TARGET").unwrap())).unwrap_or("cc".into());
    let run = |command: &mut Command| assert!(command.current_dir(&out).status().unwrap().success());
    let sources = ["limit.c", "other.c"].map(|name| format!("{here}/{name}"));
    run(Command::new(compiler).args(["-O2", "-MD", "-c"]).args(sources));
    run(Command::new("ar").args(["crs", "liblimit.a", "limit.o", "other.o"]));
    println!("cargo::rustc-link-search=native={out}");
}"#;

const HARNESSES: &str = "
#[membound::proof] fn calls_c() { assert!(unsafe { limit_sys::limit() } == 4) }
#[membound::proof] fn calls_other() { unsafe { limit_sys::other() } }
#[membound::proof] fn is_pure() {}";

/// A package whose dependency has the C, and names its library in an attribute.
pub fn project(limit: &str, other: &str) -> Project {
    let project = Project::new(HARNESSES);
    project.package(".", "demo", "[dependencies]\nlimit-sys = { path = 'sys' }");
    project.package("sys", "limit-sys", "").write("sys/build.rs", BUILD_SCRIPT);
    let declarations = "#[link(name = \"limit\", kind = \"static\")]
        extern \"C\" { pub fn limit() -> i32; pub fn other(); }";
    project.write("sys/src/lib.rs", declarations);
    project.write("sys/limit.c", limit).write("sys/other.c", other);
    project
}

pub const FOUR: &str = "int limit(void) { return 4; }";
pub const NOTHING: &str = "void other(void) {}";

#[test]
fn an_edit_is_seen_even_if_the_object_stays_the_same() {
    let project = project(FOUR, NOTHING);
    assert_eq!(project.verdicts("--harness calls_c"), ["calls_c proved"]);
    project.write("sys/limit.c", "int limit(void) { char a[1]; int i = 1; a[i] = 0; return 4; }");
    assert_eq!(project.verdicts("--harness calls_c"), ["calls_c failed out-of-bounds"]);
}

/// The script starts the compiler as cmake does, behind a cache that already has the object.
#[test]
fn c_is_followed_behind_a_launcher_and_a_forced_compiler() {
    let project = project(FOUR, NOTHING);
    let cache = "[ -n \"$CCACHE_DISABLE\" ] || { shift; set -- cc \"$@\"; }; exec \"$@\"";
    project
        .write_script("sys/ccache", cache)
        .write_script("forced-cc", "touch \"$0.ran\"; exec cc \"$@\"");
    let launched = "Command::new(format!(\"{here}/ccache\")).arg(compiler)";
    project.write("sys/build.rs", &BUILD_SCRIPT.replace("Command::new(compiler)", launched));
    let forced =
        format!("'CC_{}' = {{ value = 'forced-cc', force = true, relative = true }}", host());
    project.write(".cargo/config.toml", &format!("[env]\n{forced}"));
    assert_eq!(project.verdicts("--harness calls_c"), ["calls_c proved"]);
    assert!(project.path("forced-cc.ran").exists());
}

/// The real compiler takes a flag and a construct that clang does not.
#[test]
fn the_users_compiler_runs_and_what_clang_rejects_is_named() {
    let other = "#ifndef REAL\n#error only for the real one\n#endif\nvoid other(void) {}";
    let project = project("int limit(void) { return LIMIT; }", other);
    let real = "[ \"$1\" = -fknown-to-one ] && shift; exec cc -DREAL \"$@\"";
    project.write_script("bin/real-cc", real);
    let mut path = project.path("bin:").into_os_string();
    path.push(std::env::var_os("PATH").unwrap());
    let mut command = project.command("--format json");
    let finished = finish(command.env("PATH", path).env("CC", "real-cc -fknown-to-one -DLIMIT=4"));
    let expected = ["calls_c proved", "calls_other inconclusive unsupported", "is_pure proved"];
    assert_eq!(finished.verdicts(), expected);
    let assumed = finished.harnesses()[0]["assumptions"].to_string();
    assert!(assumed.contains("replaces no function"), "{assumed}");
    let reason = finished.harnesses()[1]["reasons"][0]["message"].to_string();
    for words in ["`other`", "other.o in liblimit.a", "only for the real one"] {
        assert!(reason.contains(words), "{reason}");
    }
}

#[test]
fn without_clang_only_harnesses_that_reach_c_are_inconclusive() {
    let project = project(FOUR, NOTHING);
    let mut command = project.command("--format json --harness calls_c --harness is_pure");
    command.env("PATH", path_without_clang(&project)).env_remove("MEMBOUND_CLANG");
    let finished = finish(&mut command);
    assert_eq!(finished.verdicts(), ["calls_c inconclusive unsupported", "is_pure proved"]);
    assert!(finished.stdout.contains("liblimit.a needs clang: install"), "{}", finished.stdout);
    // Installing it is enough.
    assert_eq!(project.verdicts("--harness calls_c"), ["calls_c proved"]);
}

#[test]
fn a_library_from_the_system_is_named() {
    let project =
        Project::new("#[membound::proof] fn calls() { extern \"C\" { fn f(); } unsafe { f() } }");
    project.write("build.rs", "fn main() { println!(\"cargo::rustc-link-lib=elsewhere\") }");
    let finished = project.json("");
    assert_eq!(finished.verdicts(), ["calls inconclusive unsupported"]);
    assert!(
        finished.stdout.contains("no build script compiled `elsewhere`"),
        "{}",
        finished.stdout
    );
}

/// Nothing refers to the object of `other.c`, so only a whole archive has its constructor.
#[test]
fn the_constructor_of_an_object_that_is_left_out_does_not_run() {
    let other =
        "extern int value; __attribute__((constructor)) static void set(void) { value = 4; }";
    let project = project("int value; int limit(void) { return value; }", other);
    project.write("sys/src/lib.rs", "extern \"C\" { pub fn limit() -> i32; }");
    project.write("src/lib.rs", &HARNESSES.replace("unsafe { limit_sys::other() }", ""));
    for (kind, verdict) in [("static", "failed assertion"), ("static:+whole-archive", "proved")] {
        let link = format!("println!(\"cargo::rustc-link-lib={kind}=limit\"); println!(");
        project.write("sys/build.rs", &BUILD_SCRIPT.replace("println!(", &link));
        assert_eq!(project.verdicts("--harness calls_c"), [format!("calls_c {verdict}")]);
    }
}

/// With the library named by the build script, and no harness that calls `other`.
fn linked_lazily(limit: &str, other: &str) -> Project {
    let project = project(limit, other);
    let link = "println!(\"cargo::rustc-link-lib=static=limit\"); println!(";
    project.write("sys/build.rs", &BUILD_SCRIPT.replace("println!(", link));
    project.write("sys/src/lib.rs", "extern \"C\" { pub fn limit() -> i32; }");
    project.write("src/lib.rs", &HARNESSES.replace("unsafe { limit_sys::other() }", ""));
    project
}

#[test]
fn a_name_means_what_the_linker_makes_it() {
    let project = linked_lazily(FOUR, NOTHING);
    let four = "int value(void) { return 4; } void other(void) {}";
    let weak = "__attribute__((weak)) int value(void)";
    for (limit, other, verdict) in [
        (
            format!("{weak} {{ return 1; }} int limit(void) {{ return value(); }}"),
            four,
            "failed assertion",
        ),
        (
            format!("{weak}; int limit(void) {{ return value ? value() : 1; }}"),
            four,
            "failed assertion",
        ),
        (
            format!(
                "{weak} {{ return 1; }} void other(void); int limit(void) {{ other(); return value(); }}"
            ),
            four,
            "proved",
        ),
        (FOUR.to_owned(), "int limit(void) { return 1; }", "inconclusive unsupported"),
        (FOUR.to_owned(), "int __wrap_limit(void) { return 1; }", "inconclusive unsupported"),
    ] {
        project.write("sys/limit.c", &limit).write("sys/other.c", other);
        assert_eq!(
            project.verdicts("--harness calls_c"),
            [format!("calls_c {verdict}")],
            "{limit}"
        );
    }
}

#[test]
fn a_dependency_that_no_code_names_is_not_linked() {
    let harness = "#[no_mangle] static mut READY: bool = false;
        #[membound::proof] fn ready() { assert!(unsafe { READY }) }";
    let project = Project::new(harness);
    project
        .package(".", "demo", "[dependencies]\nplugin.path = 'plugin'")
        .package("plugin", "plugin", "");
    project.write(
        "plugin/src/lib.rs",
        "extern \"C\" { static mut READY: bool; } extern \"C\" fn set() { unsafe { READY = true } }
         #[used] #[link_section = \".init_array\"] static START: extern \"C\" fn() = set;",
    );
    assert_eq!(project.verdicts(""), ["ready failed assertion"]);
    project.write("src/lib.rs", &format!("use plugin as _; {harness}"));
    assert_eq!(project.verdicts(""), ["ready proved"]);
}

#[test]
fn flags_in_a_response_file_count() {
    let project = linked_lazily(
        "int most = __INT_MAX__; int limit(void) { return most + 1 < 0 ? 4 : 0; }",
        NOTHING,
    );
    let script = fs::read_to_string(project.path("sys/build.rs")).unwrap();
    for (flags, verdict) in [("-fwrapv", "proved"), ("-fno-wrapv", "failed arithmetic")] {
        let written =
            format!("std::fs::write(format!(\"{{out}}/flags\"), \"{flags}\").unwrap(); let run");
        project
            .write("sys/build.rs", &script.replace("let run", &written).replace("-O2", "@flags"));
        assert_eq!(project.verdicts("--harness calls_c"), [format!("calls_c {verdict}")]);
    }
}
