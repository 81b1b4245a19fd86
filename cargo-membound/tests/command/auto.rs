//! `cargo membound auto`.

use std::process::Command;

use crate::support::*;

/// Each line with `BUG` has its correction after it.
const LIBRARY: &str = "
pub struct Stack<T>(Vec<T>);

impl<T> Stack<T> {
    pub fn new() -> Stack<T> { Stack(Vec::new()) }
    pub fn push(&mut self, item: T) { self.0.push(item) }
    pub fn peek(&self, index: usize) -> &T {
        assert!(index <= self.0.len()); // BUG assert!(index < self.0.len());
        unsafe { self.0.get_unchecked(index) }
    }
    pub fn replace_first(&mut self, make: impl FnOnce(T) -> T) {
        if let Some(it) = self.0.first_mut() { unsafe { std::ptr::write(it, make(std::ptr::read(it))) } } // BUG if let Some(it) = self.0.pop() { self.0.push(make(it)) }
    }
    pub fn send(&self, _: std::net::TcpStream) {}
}
";

#[test]
fn finds_bugs_with_reproducers_and_proves_their_corrections() {
    let project = Project::new(LIBRARY);
    let only = "auto --budget 600 --harness peek --harness replace_first";
    let finished = project.json(only);
    let findings: Vec<_> = finished
        .harnesses()
        .into_iter()
        .flat_map(|it| it["findings"].as_array().unwrap().clone())
        .collect();
    let has = |kind: &str, call: &str| {
        findings.iter().find(|it| it["kind"] == kind && text(&it["reproducer"]).contains(call))
    };
    assert!(
        has("double-free", "replace_first").or(has("use-after-free", "replace_first")).is_some(),
        "{findings:?}"
    );
    assert!(finished.stdout.contains("no `TcpStream` could be made"), "{}", finished.stdout);

    // std reports this one by a panic, which must not pass for an ordinary one.
    let reproducer =
        text(&has("precondition", "peek").expect("the index is not checked")["reproducer"]);
    project.write("tests/found.rs", &format!("#![forbid(unsafe_code)]\n{reproducer}"));
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "test",
        "--offline",
        "--target-dir",
        "target",
        "--test",
        "found",
        "--",
        "--nocapture",
    ]);
    let native = finish(cargo.current_dir(project.path("."))).stderr;
    assert!(native.contains("unsafe precondition"), "{native}");

    let corrected = LIBRARY.lines().map(|line| line.rsplit("// BUG").next().unwrap());
    project.write("src/lib.rs", &corrected.collect::<Vec<_>>().join("\n"));
    let verdicts = project.verdicts(&format!("{only} --emit kept"));
    assert!(
        verdicts.len() >= 2 && verdicts.iter().all(|it| it.ends_with(" proved")),
        "{verdicts:?}"
    );
    project.write("kept/demo_owning.rs", "// edited");
    project.run(&format!("{only} --emit kept")).assert_refused("may have your edits");
}
