//! The entry point of the program that `cargo membound replay` builds.
//!
//! Its argument is a file of four lines: the harness's name, its file, its line, and the
//! counterexample.

use std::string::String;
use std::vec::Vec;

/// What each harness attribute leaves in the section `membound_entries`.
pub struct Entry {
    pub function: fn(),
    pub path: fn() -> &'static str,
    pub file: &'static str,
    pub line: u32,
}

const PANICKED: i32 = 101;
const UNUSABLE: i32 = 125;

fn entries() -> &'static [Entry] {
    // The linker defines these around a section whose name is an identifier.
    unsafe extern "C" {
        static __start_membound_entries: u8;
        static __stop_membound_entries: u8;
    }
    let (start, stop) = (&raw const __start_membound_entries, &raw const __stop_membound_entries);
    let count = (stop.addr() - start.addr()) / size_of::<Entry>();
    // SAFETY: the section holds entries and nothing else, and is never written.
    unsafe { core::slice::from_raw_parts(start.cast(), count) }
}

/// The linker's `--wrap=main` makes the C runtime call this in place of `main`.
#[unsafe(no_mangle)]
extern "C" fn __wrap_main() -> i32 {
    match load() {
        Ok((harness, counterexample)) => {
            let result = std::panic::catch_unwind(|| crate::replay(harness, &counterexample));
            if result.is_ok() { 0 } else { PANICKED }
        }
        Err(problem) => {
            std::eprintln!("error: {problem}");
            UNUSABLE
        }
    }
}

fn load() -> Result<(fn(), String), String> {
    let path = std::env::args_os().nth(1).ok_or("name the file that holds the counterexample")?;
    let text = std::fs::read_to_string(path)
        .map_err(|error| std::format!("could not read the counterexample: {error}"))?;
    let [name, file, line, counterexample] = text.lines().collect::<Vec<_>>()[..] else {
        return Err("the file does not hold a counterexample".into());
    };
    let is_here = |entry: &&Entry| entry.file == file && line.parse() == Ok(entry.line);
    let here: Vec<_> = entries().iter().filter(is_here).collect();
    // A macro can put many harnesses on one line.
    let is_named =
        |entry: &Entry| (entry.path)().split_once("::").is_some_and(|path| path.1 == name);
    match (here.iter().find(|entry| is_named(entry)), &here[..]) {
        (Some(entry), _) | (None, [entry]) => Ok((entry.function, counterexample.into())),
        _ => Err(std::format!("this program has no harness `{name}` at {file}:{line}")),
    }
}
