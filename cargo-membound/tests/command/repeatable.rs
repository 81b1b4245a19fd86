//! A report depends on the program and the options alone, however fast the machine is.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::support::*;

/// The command and its workers are stopped again and again, for uneven times.
fn finish_slowed(command: &mut Command) -> Finished {
    let child = command.process_group(0).spawn().unwrap();
    let (group, is_over) = (-(child.id() as i32), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                for (signal, longest) in [(libc::SIGSTOP, 12), (libc::SIGCONT, 8)] {
                    // SAFETY: `kill` takes no pointer.
                    unsafe { libc::kill(group, signal) };
                    thread::sleep(Duration::from_millis(fastrand::u64(1..longest)));
                }
            }
        });
        let output = child.wait_with_output().unwrap();
        is_over.store(true, Ordering::Relaxed);
        output.into()
    })
}

fn forget_times_and_memory(report: &mut Value) {
    match report {
        Value::Array(items) => items.iter_mut().for_each(forget_times_and_memory),
        Value::Object(fields) => {
            fields.retain(|name, _| !name.ends_with("seconds") && name != "peak_bytes");
            fields.values_mut().for_each(forget_times_and_memory);
        }
        _ => {}
    }
}

fn check_twice(directory: &str) {
    let directory = repository().join(directory);
    let command = |jobs: u32| {
        let flags = format!("--format json --stats --coverage --timeout 100000 -j {jobs}");
        membound_in_repository(&directory, &flags)
    };
    // The first run builds, so that the slowed one holds no lock that other tests wait for.
    let [plain, slowed] = [finish(&mut command(1)), finish_slowed(&mut command(3))].map(|run| {
        let mut report: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
        forget_times_and_memory(&mut report);
        report
    });
    let harnesses = |report: &Value| report["harnesses"].as_array().unwrap().clone();
    assert!(!harnesses(&plain).is_empty());
    for (plain, slowed) in harnesses(&plain).iter().zip(&harnesses(&slowed)) {
        assert_eq!(plain, slowed);
    }
    assert!(plain == slowed, "the reports differ outside their harnesses");
}

#[test]
fn the_cases_give_the_same_report_when_slowed() {
    check_twice("tests/cases");
}
