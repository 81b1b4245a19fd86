//! `--partition` and `merge`.

use std::fs;

use crate::support::*;

fn harnesses(count: usize) -> String {
    (0..count)
        .map(|n| format!("#[membound::proof] fn h{n:02}() {{ assert!({n} != 7); }}\n"))
        .collect()
}

fn run_parts(project: &Project, count: usize) -> Vec<Vec<String>> {
    let part = |index| {
        let finished = project.json(&format!("--partition {index}/{count}"));
        project.write(&format!("{index}of{count}"), &finished.stdout);
        finished.verdicts()
    };
    (1..=count).map(part).collect()
}

#[test]
fn parts_are_disjoint_complete_and_stable() {
    let project = Project::new(&harnesses(20));
    let (whole, parts) = (project.verdicts(""), run_parts(&project, 3));
    let mut union = parts.concat();
    union.sort();
    assert_eq!(union, whole);
    assert!(parts.iter().all(|part| !part.is_empty()));
    assert_eq!(project.verdicts("merge 3of3 1of3 2of3"), whole);

    fs::rename(project.path("1of3"), project.path("earlier")).unwrap();
    project.write("src/lib.rs", &format!("#[membound::proof] fn a() {{}}{}", harnesses(20)));
    let mut later = run_parts(&project, 3);
    later.iter_mut().for_each(|part| part.retain(|verdict| verdict != "a proved"));
    assert_eq!(later, parts);
    project.run("merge earlier 2of3 3of3").assert_refused("different sets of harnesses");
}

#[test]
fn merge_refuses_all_but_a_complete_set() {
    let project = Project::new(&harnesses(1));
    // One of the two is empty, and succeeds.
    assert_eq!(run_parts(&project, 2).concat(), ["h00 proved"]);
    assert_eq!(project.verdicts("merge 1of2 2of2"), ["h00 proved"]);
    run_parts(&project, 1);
    let whole = project.json("").stdout;
    let part = fs::read_to_string(project.path("1of1")).unwrap();
    project.write("whole", &whole).write("cut", &whole[..whole.len() / 2]);
    project.write("future", &whole.replace("\"schema\": 1", "\"schema\": 2"));
    project.write("renamed", &part.replace("h00", "h01"));
    project.write("damaged", &part.replace("proved", "failed"));
    project.write("windows", &format!("\u{feff}{}", whole.replace('\n', "\r\n")));
    assert_eq!(project.verdicts("merge windows"), ["h00 proved"]);
    for (reports, complaint) in [
        ("1of2", "none for partition 2/2"),
        ("1of2 1of2 2of2", "both partition 1/2"),
        ("1of2 1of1", "one of 1 partitions"),
        ("1of2 whole", "without --partition"),
        ("cut", "cut is not a report"),
        ("future", "schema 2"),
        ("renamed", "has been edited"),
        ("damaged", "does not agree"),
        ("absent", "could not read absent"),
        ("whole --format lcov", "--coverage"),
    ] {
        project.run(&format!("merge {reports}")).assert_refused(complaint);
    }
    for bad in ["0/3", "4/3", "1/0", "2"] {
        project.run(&format!("--partition {bad}")).assert_refused("expected I/N");
    }
}
