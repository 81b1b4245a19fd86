//! The formats that CI systems and browsers read.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const MESSAGE: &str = "100% <script>a & b ]]> \"{0}\" \\u{1b}\n::notice::second";

/// A repository whose crate is in a folder: a panic, a fault inside a dependency from outside the
/// repository, a vacuous harness and a proved one.
fn repository_with_problems() -> Project {
    let project = Project::empty();
    let library = r#"pub fn take(x: u8) {
    let é = x; if é == 9 { panic!("100% <script>a & b ]]> \"{{0}}\" \u{1b}\n::notice::second") }
}
#[membound::proof] fn a_panics() { let x = membound::any(); take(x); }
#[membound::proof] fn b_overflows() {
    let block = Box::new([0u8; 4]);
    outside::read(block.as_ptr(), 4);
}
#[membound::proof] fn c_vacuous() { membound::assume(false); }
#[membound::proof] fn d_holds() { take(0); }
"#;
    let dependency = "[dependencies]\noutside = { path = '../../outside' }";
    project.package("repo/my, crate", "demo", dependency).write("repo/.git", "");
    project.write("repo/my, crate/src/lib.rs", library).package("outside", "outside", "");
    let read = "pub fn read(p: *const u8, i: usize) -> u8 { unsafe { *p.wrapping_add(i) } }";
    project.write("outside/src/lib.rs", read);
    project
}

#[test]
fn one_run_writes_every_format() {
    let project = repository_with_problems();
    let directory = project.path("repo/my, crate");
    let files =
        ["json", "sarif", "junit", "html"].map(|it| format!("--format {it} --output out/{it}"));
    let finished = finish(&mut membound(&directory, &(files.join(" ") + " --format github")));
    assert_eq!(finished.status, Some(1), "{}", finished.stderr);
    let read = |name: &str| fs::read_to_string(directory.join("out").join(name)).unwrap();
    check_github(&finished.stdout);
    check_sarif(&serde_json::from_str(&read("sarif")).unwrap());
    check_junit(&read("junit"));
    check_html(&read("html"));

    // The JSON report holds all that the others need, wherever in the repository it is read.
    fs::copy(directory.join("out/json"), project.path("repo/report")).unwrap();
    for format in ["sarif", "junit", "html"] {
        let arguments = format!("merge report --format {format}");
        assert_eq!(finish(&mut membound(&project.path("repo"), &arguments)).stdout, read(format));
    }
}

fn check_github(output: &str) {
    let commands: Vec<_> = output.lines().filter(|it| it.trim_start().starts_with("::")).collect();
    let [panic, overflow, vacuous] = commands[..] else { panic!("{output}") };
    let file = "file=my%2C crate/src/lib.rs";
    assert!(
        panic.starts_with(&format!("::error {file},line=2,col=28,title=membound%3A ")),
        "{panic}"
    );
    assert!(panic.contains(&MESSAGE.replace('%', "%25").replace("\n::", "%0A:\\:")), "{panic}");
    assert!(panic.ends_with("Input: x: u8 = 9%0AReproduce: cargo membound replay a_panics"));
    assert!(overflow.starts_with(&format!("::error {file},line=7,")), "{overflow}");
    assert!(overflow.contains("Inside: outside::read"), "{overflow}");
    assert!(vacuous.starts_with(&format!("::warning {file},line=9,")), "{vacuous}");
}

fn check_sarif(log: &Value) {
    let run = &log["runs"][0];
    let results = run["results"].as_array().unwrap();
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    let ids: Vec<_> = results.iter().map(|result| text(&result["ruleId"])).collect();
    assert_eq!(ids, ["panic", "out-of-bounds", "vacuous"]);
    assert!(ids.iter().all(|&id| rules.iter().any(|rule| rule["id"] == id)));
    let place = &results[0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "my%2C%20crate/src/lib.rs");
    assert_eq!(
        (&place["region"]["startLine"], &place["region"]["startColumn"]),
        (&json!(2), &json!(28))
    );
    assert!(text(&results[0]["message"]["text"]).starts_with(
        &MESSAGE.replace("{0}", "{{0}}").replace("{1b}", "{{1b}}").replace("::n", ":\\:n")
    ));
    let line = |location: &Value| location["physicalLocation"]["region"]["startLine"].clone();
    let flow = results[0]["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    assert_eq!(flow.iter().map(|step| line(&step["location"])).collect::<Vec<_>>(), [4, 1, 2, 2]);
    assert_eq!(line(&results[1]["locations"][0]), 7);
    assert_eq!(line(&results[1]["relatedLocations"][0]), 6);
    assert_eq!(results[2]["level"], "warning");
}

fn check_junit(xml: &str) {
    let document = roxmltree::Document::parse(xml).unwrap();
    let all = |name| document.descendants().filter(move |node| node.has_tag_name(name));
    let suite = all("testsuite").next().unwrap();
    for (attribute, element, count) in
        [("tests", "testcase", 4), ("failures", "failure", 2), ("errors", "error", 1)]
    {
        assert_eq!(suite.attribute(attribute), Some(&*count.to_string()));
        assert_eq!(all(element).count(), count);
    }
    let failure = all("failure").next().unwrap();
    assert_eq!(failure.attribute("message"), Some(MESSAGE));
    assert!(failure.text().unwrap().contains("x: u8 = 9"));
}

fn check_html(page: &str) {
    assert!(!page.contains("<script") && !page.contains('\u{1b}') && !page.contains("src=\""));
    for part in ["100% &lt;script&gt;a &amp; b", "d_holds", "the allocation: 4 bytes", "x: u8 = 9"]
    {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn formats_and_files_must_pair_up() {
    let project = Project::new(&pair("4"));
    project.run("--format json --format sarif").assert_refused("needs its own --output");
    project.run("--output a --output b").assert_refused("needs its own --format");
    project.run("--format json --output a --format html --output a").assert_refused("twice");
    project.run("--format json --output src").assert_refused("could not write src");
    let finished = project.run("--format json --output report --color always");
    assert!(finished.stdout.contains("this assertion can fail"), "{}", finished.stdout);
}

#[test]
fn unsafe_lines_that_no_harness_reached() {
    let project = Project::new(
        "pub fn get(p: &[u8; 2], second: bool) -> u8 {
            unsafe {
                if second {
                    return *p.get_unchecked(1);
                }
                *p.get_unchecked(0)
            }
        }
        pub unsafe fn never<T: Copy>(p: *const T) -> T {
            // Not even instantiated.
            *p
        }
        #[membound::proof] fn first() { get(&[1, 2], false); }
        #[membound::proof] fn second() { get(&[1, 2], true); }",
    );
    let lcov =
        |lines: &str, hit: u8| format!("SF:src/lib.rs\n{lines}LF:4\nLH:{hit}\nend_of_record\n");
    let (one, both) = (
        lcov("DA:3,1\nDA:4,0\nDA:6,1\nDA:11,0\n", 2),
        lcov("DA:3,1\nDA:4,1\nDA:6,1\nDA:11,0\n", 3),
    );
    assert_eq!(project.run("--harness first --format lcov").stdout, one);
    assert_eq!(project.run("--format lcov").stdout, both);
    let human = project.run("--coverage").stdout;
    assert!(
        human.contains("first (cached)") && human.contains("unreached src/lib.rs:11  *p"),
        "{human}"
    );

    for index in 1..=5 {
        project.run(&format!("--coverage --partition {index}/5 --format json --output {index}"));
    }
    assert_eq!(project.run("merge 1 2 3 4 5 --format lcov").stdout, both);
}

#[test]
fn the_steps_to_a_fault_are_shown_with_v() {
    let project = Project::new(
        "fn pick(wide: bool) -> u8 {
            if wide {
                u8::max(8, 1)
            } else {
                u8::max(4, 1)
            }
        }
        #[membound::proof] fn it() {
            for _ in 0..membound::any::<u8>() as u32 * 0 + 1000 {
                std::hint::black_box(());
            }
            assert!(pick(membound::any()) < 8);
        }",
    );
    let (plain, verbose) = (project.run("").stdout, project.run("-v").stdout);
    assert!(!plain.contains("u8::max"), "{plain}");
    assert!(verbose.contains("src/lib.rs:3     u8::max(8, 1)"), "{verbose}");
    assert!(!verbose.contains("u8::max(4, 1)") && verbose.contains("earlier steps were not kept"));
    assert!(verbose.lines().count() < 500);
}

#[test]
fn bash_completes_through_cargo() {
    let project = Project::empty();
    project.write("script", &project.run("completions bash").stdout);
    let program = "source ./script; COMP_WORDS=(cargo membound replay --print); COMP_CWORD=3
                   _cargo_with_membound cargo --print replay; echo ${COMPREPLY[@]}";
    let mut bash = std::process::Command::new("bash");
    let finished = finish(bash.args(["-c", program]).current_dir(project.path(".")));
    assert_eq!(finished.stdout, "--print-test\n", "{}", finished.stderr);
}

#[test]
fn sarif_locates_a_fault_outside_the_repository() {
    let (project, elsewhere) = (Project::empty(), Project::empty());
    elsewhere.write("far.rs", "#[membound::proof] fn it() { panic!() }");
    let finished = finish(project.command("file --format sarif").arg(elsewhere.path("far.rs")));
    let log: serde_json::Value = serde_json::from_str(&finished.stdout).unwrap();
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    let uri = text(&place["artifactLocation"]["uri"]);
    assert!(uri.starts_with("file:///") && uri.ends_with("/far.rs"), "{uri}");
    assert_eq!(place["region"]["startLine"], 1);
}
