//! `--kani`.

use crate::cases::{cases, check};
use crate::support::*;

const FAILING: &str = "
#[cfg(kani)]
#[kani::proof]
fn check() {
    let (flag, bytes): (Option<bool>, [u8; 2]) = kani::any();
    let list = kani::bounded_any::<Vec<i8>, 2>();
    let exact = kani::vec::exact_vec::<u8, 1>();
    assert!(flag != Some(true) || bytes != [1, 2] || list != [-1] || exact != [7], \"met\");
    extern \"C\" { fn defined_nowhere(); }
    if list.len() > 2 { unsafe { defined_nowhere() } }
}
";

#[test]
fn harnesses_have_their_verdicts() {
    let directory = repository().join("tests/kani");
    check(&directory, &cases(&directory), "");
}

#[test]
fn the_flag_is_suggested_and_inputs_are_shown_and_replayed() {
    let project = Project::new(FAILING);
    project.run("").assert_refused("which --kani checks");
    let harness = &project.json("--kani").harnesses()[0];
    let inputs = harness["findings"][0]["inputs"].as_array().unwrap().iter();
    let show = |input: &serde_json::Value| {
        ["name", "type", "value"].map(|key| text(&input[key]).to_owned())
    };
    assert_eq!(
        inputs.map(show).collect::<Vec<_>>(),
        [
            ["(flag, bytes)", "(Option<bool>, [u8; 2])", "(Some(true), [1, 2])"],
            ["list", "Vec<i8>", "[-1]"],
            ["exact", "Vec<u8>", "[7]"],
        ]
    );
    assert_eq!(harness["replay"], "cargo membound replay check --kani");
    let replayed = project.run("replay check --kani").stderr;
    assert!(replayed.contains("\nmet\n") && replayed.contains("native run failed"), "{replayed}");
    assert_eq!(project.verdicts("file src/lib.rs --kani"), ["check failed assertion"]);
}

#[test]
fn dependencies_and_test_targets() {
    let project = Project::new(
        "#[cfg(test)] #[test] #[kani::proof]
         fn leaks() { assert!(*Box::leak(Box::new(engine::small())) < 4); }",
    );
    let tables = "[package.metadata.kani.flags]\ntests = true\n\
                  [target.'cfg(kani)'.dev-dependencies]\nengine = { path = 'engine' }";
    project.package(".", "demo", tables);
    // The crate of that name which people depend on for their editors is replaced.
    project.package("engine", "engine", "[dependencies]\nkani = { path = '../kani' }");
    project.write("engine/src/lib.rs", "pub fn small() -> u8 { kani::any_where(|n| *n < 4) }");
    project.package("kani", "kani", "").write("kani/src/lib.rs", "");
    let finished = project.json("--kani");
    assert_eq!(finished.verdicts(), ["leaks proved"]);
    assert_eq!(finished.harnesses()[0]["notes"][0]["kind"], "leak");
    let report = project.run("--kani").stdout;
    assert!(report.contains("note: a 1-byte heap block is never freed, allocated at src/lib.rs:2"));
    project.run("--kani --lib").assert_refused("no harness was found");
}

#[test]
fn a_harness_that_does_not_compile_leaves_the_others() {
    let harnesses =
        "#[kani::proof]\nfn broken() {\n kani::absent();\n}\n#[kani::proof]\nfn whole() {}\n";
    let project = Project::new(harnesses);
    let finished = project.json("--kani");
    assert_eq!(finished.verdicts(), ["broken inconclusive unsupported", "whole proved"]);
    assert!(finished.stdout.contains("cannot find function `absent`"), "{}", finished.stdout);
    project.write("src/lib.rs", &format!("{harnesses}fn helper() {{ absent() }}"));
    project.run("--kani").assert_refused("cannot find function `absent`");
}

#[test]
fn a_private_stub_must_name_one_function() {
    let project = Project::new(
        "fn seven() -> u8 { 7 }
         mod system { pub fn read() -> u8 { 0 } }
         mod import { use crate::system::read; pub fn level() -> u8 { read() } }
         mod a { pub struct S; impl S { fn get() -> u8 { 0 } pub fn level() -> u8 { S::get() } } }
         mod b { pub struct S; impl S { pub fn get() -> u8 { 0 } } }
         mod c { pub struct S; impl S { fn own() -> u8 { 0 } pub fn level() -> u8 { S::own() } } }
         #[kani::proof] #[kani::stub(c::S::own, seven)]
         fn clear() { assert!(c::S::level() == 7) }
         #[kani::proof] #[kani::stub(import::read, seven)]
         fn imported() { assert!(import::level() == 0) }
         #[kani::proof] #[kani::stub(a::S::get, seven)]
         fn namesake() { assert!(a::S::level() == 7 && b::S::get() == 0) }",
    );
    assert_eq!(
        project.verdicts("--kani"),
        ["clear proved", "imported inconclusive unsupported", "namesake proved"]
    );
}

#[test]
fn a_private_stub_replaces_no_namesake() {
    let project = Project::new(
        "fn seven() -> u8 { 7 }
         mod port { fn read() -> u8 { 0 } pub fn level() -> u8 { read() } }
         mod idle { #[allow(dead_code)] fn poll() -> u8 { 0 } }
         mod other { pub mod idle { pub fn poll() -> u8 { 0 } } }
         #[kani::proof] #[kani::stub(port::read, seven)]
         fn beside_a_namesake() { assert!(port::level() == 7 && board::port::read() == 0) }
         #[kani::proof] #[kani::stub(port::read, seven)]
         fn namesake_is_taken_for_it() { assert!(board::port::read() == 7) }
         #[kani::proof] #[kani::stub(idle::poll, seven)]
         fn never_called() { assert!(other::idle::poll() == 7) }
         #[kani::proof] #[kani::stub(port::read, seven)]
         fn whole_path_fits_two() { assert!(port::level() == board::demo::port::read()) }",
    );
    project.package(".", "demo", "[dependencies]\nboard.path = 'board'");
    let port = "pub mod port { #[inline(never)] pub fn read() -> u8 { 0 } }";
    project.package("board", "board", "");
    project.write("board/src/lib.rs", &format!("{port} pub mod demo {{ {port} }}"));
    let expected = [
        "beside_a_namesake proved",
        "namesake_is_taken_for_it failed assertion",
        "never_called inconclusive unsupported",
        "whole_path_fits_two inconclusive unsupported",
    ];
    let finished = project.json("--kani");
    assert_eq!(finished.verdicts(), expected);
    assert!(finished.stdout.contains("fits both `demo::port::read` and"), "{}", finished.stdout);
}

#[test]
fn only_membounds_contracts_are_checked_unasked() {
    let project = Project::new(
        "#[membound::ensures(|result| *result == 1)] pub fn ours() -> u8 { 2 }
         #[kani::ensures(|result| *result == 1)] pub fn theirs() -> u8 { 2 }",
    );
    assert_eq!(project.verdicts("--kani"), ["contract:ours failed contract"]);
}
