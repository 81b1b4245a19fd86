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

fn corrected(library: &str) -> String {
    library.lines().map(|line| line.rsplit("// BUG").next().unwrap()).collect::<Vec<_>>().join("\n")
}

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
    let junit = project.run(&format!("{only} --format junit")).stdout;
    let failed = finished.harnesses().iter().filter(|it| it["verdict"] == "failed").count();
    assert_eq!(junit.matches("<failure ").count(), failed, "{junit}");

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

    project.write("src/lib.rs", &corrected(LIBRARY));
    let verdicts = project.verdicts(&format!("{only} --emit kept"));
    assert!(
        verdicts.len() >= 2 && verdicts.iter().all(|it| it.ends_with(" proved")),
        "{verdicts:?}"
    );
    project.write("kept/demo_owning.rs", "// edited");
    project.run(&format!("{only} --emit kept")).assert_refused("may have your edits");
}

#[test]
fn constants_that_the_library_refuses_stop_no_audit() {
    let getters: String = (0..16).map(|it| format!("pub fn get_{it}(&self) {{}}\n")).collect();
    let library = format!(
        "pub struct Ring<const N: usize>([u8; N]);
        impl<const N: usize> Ring<N> {{
            pub fn new() -> Self {{ const {{ assert!(N > 2 && N.is_power_of_two()) }}; Ring([0; N]) }}
            pub fn at(&self, index: usize) -> u8 {{ unsafe {{ *self.0.get_unchecked(index & N) }} }}
        }}
        pub struct Huge<const N: usize>(());
        impl<const N: usize> Huge<N> {{
            pub fn new() -> Self {{ const {{ assert!(N > 99) }}; Huge(()) }}
            pub fn of(_: u8) -> Self {{ Self::new() }}
            {getters}
        }}"
    );
    let project = Project::new(&library);
    let only = "auto --budget 600 --harness Ring_at";
    let finished = project.json(only);
    assert_eq!(finished.verdicts(), ["try_Ring_at failed precondition"]);
    assert!(finished.stdout.contains("assertion failed: N > 99"), "{}", finished.stdout);
    project.write("src/lib.rs", &library.replace("index & N", "index % N"));
    assert_eq!(project.verdicts(only), ["try_Ring_at proved"]);
}

const TRUSTING: &str = "
fn entry(index: usize) -> u8 {
    let table = [0; 8];
    unsafe { *table.get_unchecked(index) } // BUG table[index]
}
pub struct Open { pub index: u8 }
pub enum Many { A, B, C, D, E }
pub fn answer(ask: impl Fn() -> usize) -> u8 { entry(ask()) }
pub fn absent(ask: impl Fn() -> Option<bool>) -> u8 { entry(ask().map_or(8, usize::from)) }
pub fn items(all: impl Iterator<Item = u8>) -> Option<u8> { all.last().map(|it| entry(it.into())) }
pub fn unequal(pair: [u16; 2]) -> u8 { entry(8 * usize::from(pair[0] != pair[1])) }
pub fn field(open: Open) -> u8 { entry(open.index.into()) }
pub fn variant(many: Many) -> u8 { entry(2 * many as usize) }
";

#[test]
fn answers_elements_fields_and_variants_vary() {
    let project = Project::new(TRUSTING);
    let verdicts = project.verdicts("auto --budget 600 -v");
    for name in ["answer", "absent", "items", "unequal", "field", "variant"] {
        let fails = |it: &String| it.contains(name) && it.contains(" failed");
        assert!(verdicts.iter().any(fails), "{name}: {verdicts:?}");
    }
    project.write("src/lib.rs", &corrected(TRUSTING));
    let verdicts = project.verdicts("auto --budget 600");
    assert!(verdicts.iter().all(|it| it.ends_with(" proved")), "{verdicts:?}");
}
