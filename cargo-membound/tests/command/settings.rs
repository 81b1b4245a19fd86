//! `membound.toml`, and what it shares with flags and attributes.

use crate::support::*;

#[test]
fn each_source_of_settings_beats_the_next() {
    let body = "{ let mut n = membound::any::<u8>(); while n > 0 { n -= 1; } }";
    let project = Project::empty();
    project
        .write("Cargo.toml", "[workspace]\nmembers = ['a']\nresolver = '2'")
        .package("a", "a", "");
    let plain =
        ["general", "late", "named"].map(|name| format!("#[membound::proof] fn {name}() {body}"));
    let bounded = format!("#[membound::proof] #[membound::unwind(6)] fn attribute() {body}");
    project.write("a/src/lib.rs", &(plain.concat() + &bounded));
    let bounds = |arguments| -> Vec<String> {
        let bound = |harness: &serde_json::Value| {
            text(&harness["reasons"][0]["message"]).replace(|c: char| !c.is_ascii_digit(), "")
        };
        project.json(arguments).harnesses().iter().map(bound).collect()
    };
    let overrides =
        "[harness.late]\nunwind = 8\n[harness.'*te*']\nunwind = 3\n[harness.named]\nunwind = 2";
    project.write("membound.toml", &format!("unwind = 1\n{overrides}"));
    assert_eq!(bounds(""), ["6", "1", "3", "2"]);
    project.write("a/membound.toml", "\u{feff}unwind = 4\r\n[harness.named]\r\nunwind = 5\r\n");
    assert_eq!(bounds(""), ["6", "4", "3", "5"]);
    assert_eq!(bounds("--unwind 7"), ["7"; 4]);

    project.write("a/membound.toml", "[harness.nmaed]\nunwind = 5");
    let warning = "a/membound.toml:1: `nmaed` matches no harness here\nhelp: did you mean `named`?";
    assert!(project.run("").stderr.contains(warning));
    project.write("a/membound.toml", "\ntimeuot = 5");
    project.run("").assert_refused("a/membound.toml:2: unknown key `timeuot`");
}

#[test]
fn covers_can_be_required() {
    let project = Project::new(
        "#[membound::proof] fn met() { membound::cover!(membound::any::<u8>() % 4 == 3); }
         #[membound::proof] fn missed() { membound::cover!(membound::any::<u8>() % 4 == 4); }",
    );
    let required = ["met proved", "missed inconclusive missed-cover"];
    assert_eq!(project.verdicts(""), ["met proved", "missed proved"]);
    assert_eq!(project.verdicts("--require-covers"), required);
    project.write("membound.toml", "require-covers = true");
    assert_eq!(project.verdicts(""), required);
    project
        .write("membound.toml", "require-covers = true\n[harness.missed]\nrequire-covers = false");
    assert_eq!(project.verdicts(""), ["met proved", "missed proved"]);
}
