//! `cargo membound replay`.

use std::process::Command;

use crate::support::*;

/// It fails only on one value of each sort of input, and its message is not in its source.
const PICKY: &str = r#"
#[cfg(any(membound, test))]
mod proofs {
    #[derive(membound::Arbitrary, Debug, PartialEq)]
    enum Command { Quit, Resize { to: i128, flag: bool } }

    #[membound::proof]
    fn picky() {
        // The checker draws the processor's features too, which a native run must not expect.
        #[cfg(target_arch = "x86_64")]
        std::hint::black_box(std::is_x86_feature_detected!("avx2"));
        let command: Command = membound::any();
        let text = membound::any_string::<2>();
        let block = membound::any_slice::<u16>(300);
        membound::assume(command == Command::Resize { to: -9, flag: true } && text == "é");
        assert!(block[299] != 513, "{command:?} {text} {}", block[299]);
    }
    // KEPT
}
"#;

const MESSAGE: &str = "\nResize { to: -9, flag: true } é 513\n";

#[track_caller]
fn assert_panics_natively(finished: &Finished, message: &str) {
    assert_eq!(finished.status, Some(1), "{}", finished.stderr);
    let native = finished.stderr.split_once("panicked at").map(|(_, rest)| rest);
    assert!(native.is_some_and(|rest| rest.contains(message)), "{}", finished.stderr);
}

#[test]
fn runs_the_counterexample_and_keeps_it_as_a_test() {
    let project = Project::new(PICKY);
    assert_panics_natively(&project.run("replay picky"), MESSAGE);

    let test = project.run("replay picky --print-test").stdout;
    let library = repository().join("runtime-stubs/library");
    let dependency = format!("membound = {{ path = {library:?}, features = ['replay'] }}");
    project.package(".", "demo", &format!("[dev-dependencies]\n{dependency}"));
    let kept = PICKY.replace("// KEPT", &test);
    let cargo_test = |source: &str| {
        project.write("src/lib.rs", source);
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["test", "--lib", "--offline", "--target-dir", "target"]);
        finish(cargo.current_dir(project.path("."))).stdout
    };
    assert!(cargo_test(&kept).contains(MESSAGE));
    assert_panics_natively(&project.run("replay picky --tests --offline"), MESSAGE);
    assert!(cargo_test(&kept.replace("!= 513", "!= 514")).contains("1 passed"));
    assert!(
        cargo_test(&kept.replace("to: -9, flag: true } &&", "to: 0, flag: true } &&"))
            .contains("does not fit")
    );
}

#[test]
fn the_command_in_a_report_works_for_every_kind_of_target() {
    let family = "macro_rules! family { ($($name:ident),*) => { $(mod $name {
            #[membound::proof] fn it() { assert!(membound::any::<u8>() != 7, \"in {}\", module_path!()); }
        })* } }";
    let project = Project::empty();
    project.write("Cargo.toml", "[workspace]\nmembers = ['a']\nresolver = '2'");
    project.package("a", "a", "[features]\nextra = []");
    let library = format!(
        "#![no_std]\n{family} #[cfg(all(feature = \"extra\", not(test)))] family!(one, two);"
    );
    project.write("a/src/lib.rs", &library);
    project.write(
        "a/src/bin/tool.rs",
        &format!("fn main() {{}} {family} #[cfg(not(test))] family!(three);"),
    );
    // Cargo builds the programs for a test too, and one of these is finished after it.
    for name in ["outer", "y", "z"] {
        project.write(&format!("a/src/bin/{name}.rs"), "fn main() { println!(); }");
    }
    project.write("a/tests/outer.rs", &format!("{family} family!(four);"));
    let harnesses = project.json("--lib --bins --test outer -F extra").harnesses();
    assert_eq!(harnesses.len(), 4);
    for harness in harnesses {
        let arguments = text(&harness["replay"]).strip_prefix("cargo membound ").unwrap();
        let module = text(&harness["name"]).strip_suffix("::it").unwrap();
        assert_panics_natively(&project.run(arguments), &format!("::{module}\n"));
    }
}

#[test]
fn says_what_a_native_run_cannot_show() {
    let project = Project::new(
        "#[membound::proof] fn silent() {
            let block = Box::new([0u8; 4]);
            let _byte = unsafe { *block.as_ptr().wrapping_add(4) };
            membound::any_where(|later: &u8| *later > 0);
        }
        #[membound::proof] fn sound() {}",
    );
    let finished = project.run("replay silent");
    assert_eq!(finished.status, Some(1));
    for words in
        ["ended normally", "may not crash", "cargo +nightly miri test silent_counterexample"]
    {
        assert!(finished.stderr.contains(words), "{}", finished.stderr);
    }
    assert!(project.run("replay silent --no-run").stdout.starts_with("target/membound/replay/"));
    let sound = project.run("replay sound");
    assert!(sound.status == Some(0) && sound.stderr.contains("nothing to replay"));
    project.run("replay s").assert_refused("matches 2 harnesses");
    project.run("replay silnet").assert_refused("did you mean `silent`?");
    project.run("replay silent --finding 2").assert_refused("no finding 2");
}

#[test]
fn a_fault_of_the_release_build_is_named_and_replayed_in_it() {
    let project = Project::new(
        "fn guard(x: u8) { debug_assert!(x != 7); }
        #[membound::proof] #[membound::may_panic]
        fn it() { let x = membound::any(); guard(x); assert!(x != 7, \"got past\"); }",
    );
    for arguments in ["", "", "file src/lib.rs"] {
        let harness = &project.json(arguments).harnesses()[0];
        assert_eq!(harness["in_release_build"], true);
        assert_eq!(harness["findings"][0]["message"], "in the release build: got past");
    }
    let replayed = project.run("replay it").stderr;
    assert!(
        replayed.contains("\ngot past\n") && replayed.contains("native run failed"),
        "{replayed}"
    );
}

#[test]
fn spare_capacity_is_shown_and_replayed() {
    let project = Project::new(
        "#[membound::proof] fn it() {
            let (full, roomy) = (membound::any_vec::<u8, 1>(), membound::any_vec::<u8, 1>());
            assert!(full != [4] || full.capacity() != 1 || roomy != [5] || roomy.capacity() != 3, \"met\");
        }",
    );
    let finding = &project.json("").harnesses()[0]["findings"][0];
    assert_eq!(finding["counterexample"], "v1 1 4 1 +2 5");
    assert_eq!(finding["inputs"][1]["value"], "[5] /* with room for 2 more */");
    assert!(project.run("replay it").stderr.contains("\nmet\n"));
}
