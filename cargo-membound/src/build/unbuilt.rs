//! Harnesses and tests that the user asks for and cargo would not build, which must not pass unseen.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::{Result, ensure};
use cargo_metadata::{DependencyKind, Package, Target};

use super::selection::is_named;
use super::wrapper::LIBRARY;
use crate::cli::CargoArgs;

pub fn refuse(package: &Package, args: &CargoArgs) -> Result<()> {
    let name = &package.name;
    for target in &package.targets {
        // It is built for the compiler alone.
        let kind = if args.is_for_tests() { "unit tests" } else { "harnesses" };
        ensure!(
            !(target.is_proc_macro() && has_checks(package, target, args)),
            "`{name}` is a procedural macro, whose {kind} cannot be checked\n\
             help: move that code to a library, or pass --exclude {name}"
        );
        ensure!(
            target.test || !args.builds_all_tests() || !is_named(target, args),
            "under --release, cargo does not build the tests of `{}`, which has `test = false`\n\
             help: remove that setting, or leave out --lib, --bin and --bins if it is in `tests`",
            target.name
        );
    }
    Ok(())
}

fn has_checks(package: &Package, library: &Target, args: &CargoArgs) -> bool {
    let directory = library.src_path.parent().unwrap_or(&library.src_path).as_std_path();
    if args.is_for_tests() {
        return (args.lib || args.tests && library.test) && mentions(directory, "#[test]");
    }
    let mut dependencies = package.dependencies.iter();
    // Without that, only a module for membound alone can have any.
    dependencies.any(|it| it.name == LIBRARY && it.kind == DependencyKind::Normal)
        || mentions(directory, "\n#[cfg(membound)]")
}

/// Whether this Rust file, or one below this directory, has the text.
pub fn mentions(path: &Path, wanted: &str) -> bool {
    if path.extension() == Some(OsStr::new("rs")) {
        return std::fs::read_to_string(path)
            .is_ok_and(|text| format!("\n{text}").contains(wanted));
    }
    // Cargo marks its target directories so.
    if path.join("CACHEDIR.TAG").exists() {
        return false;
    }
    let mut entries = std::fs::read_dir(path).into_iter().flatten().flatten();
    entries.any(|entry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        !is_hidden && !entry.path().is_symlink() && mentions(&entry.path(), wanted)
    })
}
