//! Functions whose MIR is hard to find. The ordinary ones are in `tests/cases/src/expansions.rs`.

use crate::support::*;

/// Makes a reference to `len` bytes from one to two.
fn view(name: &str, len: usize) -> String {
    format!(
        "pub fn {name}() -> usize {{
            unsafe {{ &*[0u8; 2].as_ptr().cast::<[u8; {len}]>() as *const _ as usize }}
        }}"
    )
}

fn harness(name: &str, call: &str) -> String {
    format!("#[membound::proof] fn {name}() {{ {call}; }}\n")
}

#[test]
fn a_path_may_be_too_long_for_the_name_of_a_file() {
    let long = "m".repeat(300);
    let source = [
        format!("mod {long} {{ {} {} {} }}", view("fits", 2), view("over", 3), view("twin", 2)),
        format!("mod {long}_too {{ {} }}", view("twin", 3)),
        harness("fitting", &format!("{long}::fits()")),
        harness("overlong", &format!("{long}::over()")),
        harness("twins", &format!("{long}::twin(); {long}_too::twin()")),
    ];
    let expected =
        ["fitting proved", "overlong failed out-of-bounds", "twins inconclusive unsupported"];
    assert_eq!(Project::new(&source.concat()).verdicts(""), expected);
}

#[test]
fn two_files_of_one_stem_keep_their_own_functions() {
    let project = Project::empty();
    project.write("a/x.rs", &(view("view", 2) + &harness("fitting", "view()")));
    project.write("b/x.rs", &(view("view", 3) + &harness("overlong", "view()")));
    let expected = ["fitting proved", "overlong failed out-of-bounds"];
    assert_eq!(project.verdicts("file a/x.rs b/x.rs"), expected);
}

#[test]
fn a_variable_that_renames_one_of_many_blocks_stops_the_proof() {
    let branches = "if membound::any() { sum += step; }".repeat(40);
    let body = format!("let (mut step, mut sum) = (0u32, 0); step += 1; {branches}");
    let source = harness("plain", &body) + &harness("renamed", &body.replace("step", "bb1"));
    let expected = ["plain proved", "renamed inconclusive unsupported"];
    assert_eq!(Project::new(&source).verdicts(""), expected);
}

#[test]
fn the_files_of_the_dump_are_removed_wherever_the_source_is() {
    let project = Project::new("#[path = \"../src/x.rs\"] mod x;");
    let boxed =
        "drop(Box::new({ let text = String::new(); move || drop(text) }) as Box<dyn FnOnce()>)";
    project.write("src/x.rs", &harness("boxed", boxed));
    assert_eq!(project.verdicts(""), ["x::boxed proved"]);
    let mut files = files_below(&project.path(""));
    files.retain(|file| file.to_string_lossy().ends_with(".after.mir"));
    assert_eq!(files, Vec::<std::path::PathBuf>::new());
}

#[test]
fn mir_that_the_user_has_printed_is_passed_over() {
    let project = Project::empty();
    project.write("own.rs", "#[no_mangle] pub extern \"C\" fn main() -> i32 { 0 }");
    let mut rustc = std::process::Command::new("rustc");
    rustc.args(["--crate-type=lib", "--emit=llvm-bc,mir", "-g", "own.rs"]);
    assert!(rustc.current_dir(project.path("")).status().unwrap().success());
    assert_eq!(project.verdicts("file own.bc"), ["main proved"]);
}
