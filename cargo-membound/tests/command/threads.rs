//! The cases of `tests/threads`, and what a report says of a schedule.

use serde_json::Value;

use crate::aliasing::has_retags;
use crate::cases::{Case, cases, check};
use crate::support::*;

#[test]
fn cases_have_their_verdicts() {
    let (directory, has_retags) = (repository().join("tests/threads"), has_retags());
    let expected = |case: Case| match has_retags || !case.name.contains("::tree::") {
        true => case,
        false => Case::new(&case.name, "proved"),
    };
    check(&directory, &Vec::from_iter(cases(&directory).into_iter().map(expected)), "");
}

const UNRELEASED: &str = "use std::sync::atomic::{AtomicU8, Ordering::*};
static mut DATA: u8 = 0;
static FLAG: AtomicU8 = AtomicU8::new(0);
fn publish() {
    unsafe { DATA = membound::any() };
    FLAG.store(1, Relaxed);
}
#[membound::proof] fn race() {
    let other = std::thread::spawn(publish);
    while FLAG.load(Acquire) == 0 {}
    std::hint::black_box(unsafe { DATA });
    other.join().unwrap();
}";

#[test]
fn every_format_has_both_accesses_and_the_schedule_says_what_each_load_read() {
    let project = Project::new(UNRELEASED);
    let finding = &project.json("").harnesses()[0]["findings"][0];
    assert_eq!([&finding["stack"][0]["line"], &finding["racing"][0]["line"]], [11, 5]);
    let turn = |it: &Value| format!("{} {} {}", it["thread"], it["line"], text(&it["operation"]));
    let turns: Vec<String> = finding["schedule"].as_array().unwrap().iter().map(turn).collect();
    let expected = [
        "0 9 spawns thread 1",
        "1 5 racing write",
        "1 6 Relaxed store of 1",
        "1 0 ends",
        "0 10 Acquire load of 1",
        "0 11 racing read",
    ];
    assert_eq!(turns, expected);
    assert_eq!(finding["schedule"][4]["reads"]["turn"], 3);
    for format in ["human", "github", "junit", "sarif", "html"] {
        let report = project.run(&format!("--format {format}")).stdout;
        assert!(report.to_lowercase().contains("it races with this"), "{format}:\n{report}");
        let has_schedule = matches!(format, "human" | "junit" | "html");
        assert!(!has_schedule || report.contains("load of 1, reading step 3"), "{report}");
        assert!(format != "html" || report.contains("<th>main</th><th>thread 1</th>"), "{report}");
    }
}

#[test]
fn a_replay_draws_in_any_thread_and_says_what_it_cannot_repeat() {
    let replay = Project::new(UNRELEASED).run("replay race");
    for words in ["ended normally", "but not the schedule", "`--sanitizer thread`"] {
        assert!(replay.stderr.contains(words), "{}", replay.stderr);
    }
}

#[test]
fn the_bound_on_preemptions_is_listed_wherever_it_comes_from() {
    let project = Project::new(
        "use std::sync::atomic::{AtomicU8, Ordering::*};
        #[membound::proof] fn lost() {
            let count = AtomicU8::new(0);
            let bump = || count.swap(count.fetch_add(0, Relaxed) + 1, Relaxed);
            std::thread::scope(|scope| drop((scope.spawn(bump), bump())));
            assert!(count.into_inner() == 2);
        }",
    );
    assert_eq!(project.verdicts(""), ["lost failed assertion"]);
    let by_flag = project.json("--preemptions 0").harnesses();
    project.write("membound.toml", "preemptions = 0");
    for harness in [&by_flag[0], &project.json("").harnesses()[0]] {
        assert_eq!(harness["verdict"], "proved");
        assert!(harness["assumptions"].to_string().contains("at most 0 preemptions"));
    }
    assert_eq!(project.verdicts("--preemptions 1"), ["lost failed assertion"]);
    project.write("membound.toml", "preemptions = -1").run("").assert_refused("a whole number");
}

#[test]
fn a_timeout_says_how_many_preemptions_were_checked() {
    let project = Project::new(
        "use std::sync::atomic::{AtomicU32, Ordering::*};
        #[membound::proof] fn busy() {
            let count = AtomicU32::new(0);
            let work = || (0..40).for_each(|_| _ = count.fetch_add(1, Relaxed));
            std::thread::scope(|scope| drop((scope.spawn(work), work())));
        }",
    );
    let harness = &project.json("--timeout 4").harnesses()[0];
    assert_eq!(
        (kinds(harness)[0], text(&harness["progress"]["bottleneck"])),
        ("timeout", "schedules")
    );
    let most = harness["progress"]["checked_preemptions"].as_u64().unwrap();
    assert!(text(&harness["reasons"][0]["help"]).contains(&format!("at most {most} preemption")));
}
