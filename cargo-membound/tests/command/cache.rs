//! The result cache. A stale `proved` is the fault that matters, so most tests edit and look again.

use std::fs;

use crate::support::*;

/// `good` holds when `limit()` is at least 4. `other` depends on none of this.
const HARNESSES: &str = "
pub mod callee;
#[membound::proof]
fn good() { assert!(membound::any::<u8>() % 4 < callee::limit()); }
#[membound::proof]
fn other() { assert!(membound::any::<u8>() % 4 + 1 < 5); }
";

const FRESH: [&str; 2] = ["good proved", "other proved"];
const CACHED: [&str; 2] = ["good proved cached", "other proved cached"];
const BROKEN: [&str; 2] = ["good failed", "other proved cached"];

fn states(finished: Finished) -> Vec<String> {
    let state = |harness: &serde_json::Value| {
        let cached = if harness["cached"] == true { " cached" } else { "" };
        format!("{} {}{cached}", text(&harness["name"]), text(&harness["verdict"]))
    };
    finished.harnesses().iter().map(state).collect()
}

fn with_callee(callee: &str) -> Project {
    let project = Project::new(HARNESSES);
    project.write("src/callee.rs", callee);
    project
}

#[test]
fn an_edit_that_shows_only_in_the_mir_is_seen() {
    let project = Project::new(
        "mod sizes;
         #[membound::proof]
         fn first() { unsafe { (&*([0u8; 4].as_ptr() as *const [u8; sizes::BLOCK]))[0] }; }",
    );
    for (block, verdict) in [(4, "first proved"), (8, "first failed")] {
        project.write("src/sizes.rs", &format!("pub const BLOCK: usize = {block};"));
        assert_eq!(states(project.json("")), [verdict]);
    }
}

#[test]
fn every_kind_of_edit_is_seen_and_costs_no_other_harness() {
    let project = with_callee("pub fn limit() -> u8 { 9 }");
    assert_eq!(states(project.json("")), FRESH);
    assert_eq!(states(project.json("")), CACHED);
    for callee in [
        "pub fn limit() -> u8 { inner() } fn inner() -> u8 { @ }",
        "static TABLE: [u8; 2] = [0, @]; pub fn limit() -> u8 { TABLE[1] }",
        "static mut DEEP: &&[u8] = &(&[@u8] as &[u8]); pub fn limit() -> u8 { unsafe { DEEP[0] } }",
        "pub fn limit() -> u8 { \"@\".as_bytes()[0] - b'0' }",
        "fn f4() -> u8 { 4 } fn f3() -> u8 { 3 } static F: fn() -> u8 = f@;
         pub fn limit() -> u8 { let _ = (f3(), f4()); F() }",
        "trait T { fn n(&self) -> u8; } impl T for () { fn n(&self) -> u8 { @ } }
         pub fn limit() -> u8 { (&() as &dyn T).n() }",
        "static A: u8 = 0; static B: u8 = 0; static P4: &u8 = &A; static P3: &u8 = &B;
         pub fn limit() -> u8 { 3 + std::ptr::eq(P@, &A) as u8 }",
    ] {
        project.write("src/callee.rs", &callee.replace('@', "4"));
        assert_eq!(states(project.json("")), ["good proved", "other proved cached"], "{callee}");
        project.write("src/callee.rs", &callee.replace('@', "3"));
        assert_eq!(states(project.json("")), BROKEN, "{callee}");
    }
}

#[test]
fn a_new_constructor_is_seen() {
    let callee = "static mut LIMIT: u8 = 4; pub fn limit() -> u8 { unsafe { LIMIT } }";
    let project = with_callee(callee);
    assert_eq!(states(project.json("")), FRESH);
    let constructor = r#"extern "C" fn lower() { unsafe { LIMIT = 3 } }
        #[used] #[link_section = ".init_array"] static START: extern "C" fn() = lower;"#;
    project.write("src/callee.rs", &format!("{callee}{constructor}"));
    assert_eq!(states(project.json("")), ["good failed", "other proved"]);
}

#[test]
fn a_line_number_that_the_program_reads_is_part_of_it() {
    let callee = "pub fn limit() -> u8 { 5 - std::panic::Location::caller().line() as u8 }";
    let project = with_callee(callee);
    assert_eq!(states(project.json("")), FRESH);
    project.write("src/callee.rs", &format!("\n{callee}"));
    assert_eq!(states(project.json("")), BROKEN);
}

#[test]
fn edits_of_a_dependency_and_of_its_c_are_seen() {
    let project = with_callee("pub use helper::limit;");
    let script = r#"fn main() {
        let out = std::env::var("OUT_DIR").unwrap();
        let target = std::env::var("TARGET").unwrap();
        let cc = std::env::var(format!("CC_{target}")).or(std::env::var(format!("CC_{}", target.replace('-', "_"))));
        let run = |program: &str, arguments: &[&str]| {
            assert!(std::process::Command::new(program).args(arguments).status().unwrap().success());
        };
        run(&cc.unwrap(), &["-c", "limit.c", "-o", &format!("{out}/limit.o")]);
        run("ar", &["crs", &format!("{out}/liblimit.a"), &format!("{out}/limit.o")]);
        println!("cargo::rustc-link-search={out}\ncargo::rustc-link-lib=static=limit");
    }"#;
    let helper = |less: u8| {
        let declaration = r#"extern "C" { fn c_limit() -> u8; }"#;
        format!("{declaration} pub fn limit() -> u8 {{ unsafe {{ c_limit() - {less} }} }}")
    };
    let c = |limit: u8| format!("unsigned char c_limit(void) {{ return {limit}; }}");
    project.package(".", "demo", "[dependencies]\nhelper = { path = 'helper' }");
    project.package("helper", "helper", "").write("helper/build.rs", script);
    project.write("helper/src/lib.rs", &helper(1)).write("helper/limit.c", &c(5));
    assert_eq!(states(project.json("")), FRESH);
    project.write("helper/src/lib.rs", &helper(2));
    assert_eq!(states(project.json("")), BROKEN);
    project.write("helper/limit.c", &c(6));
    assert_eq!(states(project.json("")), ["good proved", "other proved cached"]);
    project.write("helper/limit.c", &c(5));
    assert_eq!(states(project.json("")), BROKEN);
}

#[test]
fn options_and_attributes_are_part_of_the_key() {
    let harness = "#[membound::proof] fn it() { Box::leak(Box::new(membound::any::<u8>() + 0)); }";
    let project = Project::new(harness);
    assert_eq!(states(project.json("--allow leak")), ["it proved"]);
    assert_eq!(states(project.json("--allow leak --timeout 50")), ["it proved cached"]);
    assert_eq!(states(project.json("--allow leak --malloc-may-fail")), ["it failed"]);
    assert_eq!(states(project.json("")), ["it failed"]);
    assert_eq!(states(project.json("--allow leak")), ["it proved"]);
    project.write("src/lib.rs", &format!("#[membound::should_panic] {harness}"));
    assert_eq!(states(project.json("--allow leak")), ["it failed"]);
}

#[test]
fn moved_code_keeps_its_verdict_and_gets_its_new_lines() {
    let source = "#[membound::proof] fn fails() {
            let index = membound::any::<usize>() % 3 + 0;
            let _byte = unsafe { *[0u8; 2].as_ptr().wrapping_add(index) };
        }
        #[membound::proof] fn holds() { membound::cover!(membound::any::<u8>() / 2 + 1 == 9); }";
    let project = Project::new(source);
    project.json("").harnesses();
    project.write("src/lib.rs", &format!("\n\n// Moved.\n{source}"));
    let (cached, fresh) = (project.json("").harnesses(), project.json("--no-cache").harnesses());
    for (cached, fresh) in cached.iter().zip(&fresh) {
        assert_eq!((&cached["cached"], &fresh["cached"]), (&true.into(), &false.into()));
        assert_eq!(
            (&cached["findings"], &cached["covers"]),
            (&fresh["findings"], &fresh["covers"])
        );
    }
    assert_eq!(cached[0]["findings"][0]["stack"][0]["line"], 6);
}

#[test]
fn damaged_and_foreign_entries_are_ignored() {
    let project = with_callee("pub fn limit() -> u8 { 3 }");
    let usual = ["good failed", "other proved"];
    assert_eq!(states(project.json("")), usual);
    let entries = files_below(&project.path("target/membound/results"));
    let texts: Vec<_> = entries.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    assert_eq!(texts.len(), 2);
    let damages: [&dyn Fn(usize) -> String; 4] = [
        &|index| texts[1 - index].clone(),
        &|index| texts[index].replace("\"failed\"", "\"proved\"") + " ",
        &|index| texts[index][..texts[index].len() / 2].to_owned(),
        &|index| format!("membound result 1 {}", texts[index]),
    ];
    for damage in damages {
        entries
            .iter()
            .enumerate()
            .for_each(|(index, path)| fs::write(path, damage(index)).unwrap());
        assert_eq!(states(project.json("")), usual);
    }
    fs::remove_dir_all(project.path("target/membound/results")).unwrap();
    project.write("target/membound/results", "not a directory");
    assert_eq!(states(project.json("")), usual);
}

#[test]
fn two_runs_at_once_and_the_ways_to_turn_it_off() {
    let project = with_callee("pub fn limit() -> u8 { 4 }");
    let runs = [(); 2].map(|()| project.command("--format json").spawn().unwrap());
    for run in runs {
        assert_eq!(Finished::from(run.wait_with_output().unwrap()).verdicts(), FRESH);
    }
    let with = |value| finish(project.command("--format json").env("MEMBOUND_NO_CACHE", value));
    assert_eq!(states(with("0")), CACHED);
    assert_eq!(states(with("1")), FRESH);
    assert_eq!(states(project.json("--stats")), FRESH);
}

#[test]
fn an_inconclusive_harness_is_always_tried_again() {
    let project = Project::new("#[membound::proof] fn it() { membound::assume(false); }");
    for _ in 0..2 {
        assert_eq!(states(project.json("")), ["it inconclusive"]);
    }
}

/// std's checks and panics are handed the line of their caller, and do not read it.
#[test]
fn a_line_number_that_is_only_passed_on_is_not() {
    let callee = "pub fn limit() -> u8 { unsafe { *[9].get_unchecked(0) + Some(0).unwrap() } }";
    let project = with_callee(callee);
    assert_eq!(states(project.json("")), FRESH);
    project.write("src/callee.rs", &format!("\n{callee}"));
    assert_eq!(states(project.json("")), CACHED);
}
