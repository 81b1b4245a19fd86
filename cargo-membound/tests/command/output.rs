//! What scripts read: JSON, exit statuses, and the flags that shape them.

use serde_json::json;

use crate::support::*;

#[test]
fn the_fields_of_a_finding() {
    let source = "\u{feff}pub fn take(x: u8) {\r\n    assert!(x != 200, \"too big\");\r\n}\r\n\
                  #[membound::proof]\r\nfn it() { let head = membound::any(); take(head); }\r\n";
    let finished = Project::new(source).json("");
    let [harness] = &finished.harnesses()[..] else { panic!("not one harness") };
    for (pointer, expected) in [
        ("/name", json!("it")),
        ("/package", json!("demo")),
        ("/target", json!("lib")),
        ("/verdict", json!("failed")),
        ("/reasons", json!([])),
        ("/covers", json!([])),
        ("/findings/0/kind", json!("assertion")),
        ("/findings/0/message", json!("too big")),
        ("/findings/0/inputs/0/name", json!("head")),
        ("/findings/0/inputs/0/type", json!("u8")),
        ("/findings/0/inputs/0/value", json!("200")),
    ] {
        assert_eq!(harness.pointer(pointer), Some(&expected), "{pointer}");
    }
    let place = json!({ "function": "demo::take", "file": "src/lib.rs", "line": 2, "column": 5 });
    assert!(harness["findings"][0]["stack"].as_array().unwrap().contains(&place), "{harness:#}");
    assert!(harness["seconds"].is_f64() && harness["assumptions"].is_array());
    assert!(harness.get("stats").is_none());
}

#[test]
fn exit_statuses() {
    let vacuous = "#[membound::proof] fn vacuous() { membound::assume(false); }";
    let project = Project::new(&(pair("4") + vacuous));
    for (arguments, status) in
        [("--harness good", 0), ("", 1), ("--harness good --harness vacuous", 3)]
    {
        assert_eq!(project.run(arguments).status, Some(status), "{arguments}");
    }
}

#[test]
fn flags_beat_attributes() {
    let project = Project::new(
        "#[membound::proof] #[membound::unwind(1)] fn it() {
            for _ in 0..3 { std::mem::forget(Box::new(1u8)); }
        }",
    );
    assert_eq!(project.verdicts(""), ["it inconclusive bound-reached"]);
    assert_eq!(project.verdicts("--unwind 9"), ["it failed leak"]);
    assert_eq!(project.verdicts("--unwind 9 --allow leak"), ["it proved"]);
}

#[test]
fn concrete_collections_need_no_solver() {
    let project = Project::new(
        r#"#[membound::proof] fn it() {
            let mut words = vec![String::from("one")];
            words.push("two".to_owned() + "!");
            assert!(words[1] == "two!");
        }"#,
    );
    let harness = &project.json("--stats").harnesses()[0];
    assert_eq!(harness["verdict"], "proved");
    assert_eq!(harness["stats"]["solver_calls"], 0);
    assert!(harness["stats"]["instructions"].as_u64().unwrap() > 0);
    assert!(project.run("--stats").stdout.contains(" 0 solver calls"));
}

#[test]
fn quiet_and_coloured() {
    let project = Project::new(&pair("4"));
    let quiet = project.run("--quiet");
    assert_eq!(quiet.stderr, "");
    assert!(quiet.stdout.contains("proofs::bad") && !quiet.stdout.contains("proofs::good"));
    assert!(!quiet.stdout.contains('\u{1b}'));
    assert!(project.run("--color always").stdout.contains('\u{1b}'));
}
