//! A runaway or a crash costs one verdict, and no worker outlives the command.

use std::fs;
use std::process::Child;
use std::time::Duration;

use crate::support::*;

/// Factoring, which no solver finishes.
const HARD: &str = "let (a, b): (u64, u64) = membound::any();
    assert!(a as u128 * b as u128 != 12_764_787_846_358_441_471 * 14_695_981_039_346_656_049);";

/// A project in which `body` runs between two easy harnesses.
fn between_easy_ones(body: &str) -> Project {
    let harness = |(name, body)| format!("#[membound::proof] fn {name}() {{ {body} }}\n");
    Project::new(&[("a", ""), ("b", body), ("c", "panic!()")].map(harness).concat())
}

fn only_the_middle_is(reason: &str) -> [String; 3] {
    ["a proved".into(), format!("b inconclusive {reason}"), "c failed panic".into()]
}

#[test]
fn time_limit() {
    assert_eq!(between_easy_ones(HARD).verdicts("-j 1 --timeout 3"), only_the_middle_is("timeout"));
}

#[test]
fn states_that_neither_loop_nor_fork_still_look_at_the_clock() {
    let arms: String = (0..=255).map(|arm| format!("{arm} => f7({arm}),")).collect();
    let calls = |n| format!("fn f{}(x: u32) -> u32 {{ f{n}(f{n}(f{n}(f{n}(x)))) }}\n", n + 1);
    let project = Project::new(&format!(
        "fn f0(x: u32) -> u32 {{ x ^ 1 }}\n{}
        #[membound::proof] fn a() {{
            assert!(membound::any::<u8>() != 7);
            match membound::any::<u8>() {{ {arms} }};
        }}",
        (0..7).map(calls).collect::<String>()
    ));
    let finished = project.json("--merging never --stats");
    assert_eq!(finished.verdicts(), ["a failed assertion"]);
    // The search winds down after a finding. All the arms would take over ten million.
    assert!(finished.harnesses()[0]["stats"]["instructions"].as_u64().unwrap() < 3_000_000);
}

#[test]
fn memory_limit() {
    let project = between_easy_ones(
        "let (mut kept, mut x) = (Vec::new(), membound::any::<u64>());
        for _ in 0..1000 { for _ in 0..1000 { for _ in 0..1000 {
            x ^= x << 13; x ^= x >> 7; kept.push(Box::new([x; 64]));
        } } }",
    );
    let finished = project.json("-j 1 --memory-limit 300M --unwind 2000");
    assert_eq!(finished.verdicts(), only_the_middle_is("memory-limit"));
    let peak = |index: usize| finished.harnesses()[index]["peak_bytes"].as_u64().unwrap();
    assert!(peak(1) > 300 << 20 && (1..300 << 20).contains(&peak(2)));
}

#[test]
fn a_killed_worker() {
    let project = between_easy_ones(HARD);
    let mut command = project.command("-j 1 --format json").spawn().unwrap();
    signal(busy_worker(&mut command), libc::SIGKILL);
    let finished = Finished::from(command.wait_with_output().unwrap());
    assert_eq!(finished.verdicts(), only_the_middle_is("internal-error"));
}

#[test]
fn a_worker_that_does_not_stop_itself() {
    let project = between_easy_ones(HARD);
    let mut command = project.command("-j 1 --timeout 10 --format json").spawn().unwrap();
    signal(busy_worker(&mut command), libc::SIGSTOP);
    let finished = Finished::from(command.wait_with_output().unwrap());
    assert_eq!(finished.verdicts(), only_the_middle_is("timeout"));
}

#[test]
fn workers_end_with_the_command() {
    let project = between_easy_ones(HARD);
    for number in [libc::SIGTERM, libc::SIGKILL] {
        let mut command = project.command("--timeout 1000000").spawn().unwrap();
        busy_worker(&mut command);
        signal(command.id(), number);
        // Workers share the command's standard error, which closes only when all have ended.
        assert_eq!(command.wait_with_output().unwrap().status.code(), None);
    }
}

#[test]
fn two_runs_at_once() {
    let project = Project::new(&pair("4"));
    for run in [(); 2].map(|()| project.command("--format json").spawn().unwrap()) {
        assert_eq!(Finished::from(run.wait_with_output().unwrap()).verdicts(), USUAL);
    }
}

#[test]
fn a_run_does_not_check_another_builds_code() {
    let project = between_easy_ones(HARD);
    let mut command = project.command("-j 1").spawn().unwrap();
    let worker = busy_worker(&mut command);
    assert_eq!(project.write("src/lib.rs", &pair("8")).list("").len(), 2);
    signal(worker, libc::SIGKILL);
    let finished = Finished::from(command.wait_with_output().unwrap());
    assert_eq!(finished.status, Some(2));
    assert!(finished.stderr.contains("another build has replaced"), "{}", finished.stderr);
}

/// Waits for a worker of the command that has computed for longer than an easy harness needs.
fn busy_worker(command: &mut Child) -> u32 {
    const BUSY_TICKS: u64 = 100;
    let parent = command.id().to_string();
    let is_busy_worker = |process: &u32| {
        let read = |file| fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default();
        let stat = read("stat");
        // proc_pid_stat(5), from the state on: the parent is second, and user time twelfth.
        let fields: Vec<_> = stat.rsplit(')').next().unwrap().split_whitespace().collect();
        fields.get(1) == Some(&&*parent)
            && fields[11].parse::<u64>().unwrap() >= BUSY_TICKS
            && read("cmdline").ends_with("\0worker\0")
    };
    loop {
        assert!(command.try_wait().unwrap().is_none(), "no worker was ever busy");
        let entries = fs::read_dir("/proc").unwrap().flatten();
        let mut processes = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        if let Some(worker) = processes.find(is_busy_worker) {
            return worker;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn signal(process: u32, number: i32) {
    // SAFETY: `kill` takes no pointer.
    assert_eq!(unsafe { libc::kill(process as i32, number) }, 0);
}

#[test]
fn a_value_that_may_be_uninitialized_is_checked_once() {
    let harness = |(name, test)| {
        format!(
            "#[membound::proof] fn {name}() {{
                let (a, b): (u32, u32) = membound::any();
                let mut word = std::mem::MaybeUninit::uninit();
                if a.wrapping_mul(3) != b.wrapping_mul(3) {{ word.write(a); }}
                if {test} {{
                    let mut state: u32 = unsafe {{ word.assume_init() }};
                    for _ in 0..100 {{ state = (state.rotate_left(5) & b).wrapping_add(a); }}
                }}
            }}\n"
        )
    };
    let project = Project::new(&[("a", "a > b"), ("b", "a >= b")].map(harness).concat());
    let finished = project.json("--merging always --stats");
    assert_eq!(finished.verdicts(), ["a proved", "b failed uninitialized"]);
    assert!(finished.harnesses()[0]["stats"]["solver_calls"].as_u64().unwrap() < 10);
}
