//! Finds the toolchain, and opens programs.

use std::path::{Path, PathBuf};
use std::process::Command;

use membound_ir::{Origin, Program};
use membound_llvm::{LinkedProgram, ModuleSource};

pub fn rustc(args: &[&str]) -> String {
    let output = Command::new("rustc").args(args).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

pub fn try_open(sources: &[ModuleSource]) -> Result<LinkedProgram, String> {
    LinkedProgram::open(sources)
}

/// Links modules given as LLVM's text.
pub fn link(modules: &[(Origin, &str)]) -> LinkedProgram {
    let directory = tempfile::tempdir().unwrap();
    let write = |(index, &(origin, text))| {
        let path = directory.path().join(format!("{index}.ll"));
        std::fs::write(&path, text).unwrap();
        ModuleSource::new(path, origin)
    };
    let sources: Vec<_> = modules.iter().enumerate().map(write).collect();
    try_open(&sources).unwrap_or_else(|error| panic!("{error}"))
}

/// Compiles a library without LLVM's passes. `emit` is one of rustc's output types.
pub fn compile(directory: &Path, emit: &str, code: &str) -> ModuleSource {
    let (source, path) = (directory.join("demo.rs"), directory.join(format!("demo.{emit}")));
    std::fs::write(&source, code).unwrap();
    let emit = format!("--emit={emit}={}", path.display());
    let flags = "--edition=2024 --crate-type=rlib -Copt-level=1 -Cno-prepopulate-passes \
                 -Ccodegen-units=1 -Cdebuginfo=2 -Csymbol-mangling-version=v0 -Cembed-bitcode=yes";
    let paths = [&*emit, source.to_str().unwrap(), "--out-dir", directory.to_str().unwrap()];
    rustc(&flags.split_whitespace().chain(paths).collect::<Vec<_>>());
    ModuleSource::new(path, Origin::User)
}

pub fn listing(program: &mut LinkedProgram, name: &str) -> String {
    let id = program.lookup(name).unwrap();
    program.function(id).unwrap().listing(program).to_string()
}

/// The `.ll` files in a directory beside this one.
pub fn cases(directory: &str) -> Vec<PathBuf> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/import").join(directory);
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = paths.filter(|path| path.extension().unwrap() == "ll").collect();
    assert!(!cases.is_empty());
    cases
}
