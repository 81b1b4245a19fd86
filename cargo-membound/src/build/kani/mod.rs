//! What `--kani` adds to a build.

mod instances;
mod retries;

use std::ffi::OsString;
use std::path::Path;

use super::sources;

use cargo_metadata::{Metadata, Package};

use crate::cli::CargoArgs;
pub use retries::{run_for_cargo, run_for_user};

pub const CFG: [&str; 2] = ["--cfg=kani", "--check-cfg=cfg(kani)"];

/// Adds the targets that `tests = true` in Kani's metadata asks for, unless the user chose some.
pub fn choose_targets(args: &mut CargoArgs, metadata: &Metadata, selected: &[&Package]) {
    let setting = |metadata: &serde_json::Value| metadata.pointer("/kani/flags/tests")?.as_bool();
    let wants_tests = |package: &&Package| {
        setting(&package.metadata).or(setting(&metadata.workspace_metadata)) == Some(true)
    };
    if args.chooses_targets() || !selected.iter().any(wants_tests) {
        return;
    }
    args.tests = true;
    // A target with `test = false` has no test build in which to find its harnesses.
    let targets = selected.iter().flat_map(|package| &package.targets);
    for target in targets.filter(|target| !target.test) {
        let is_other = target.is_test()
            || target.is_example()
            || target.is_bench()
            || target.is_custom_build();
        args.bins |= target.is_bin();
        args.lib |= !is_other && !target.is_bin();
    }
}

/// Whether this Rust file, or one below this directory, looks as if it had a harness for Kani.
pub fn has_harnesses(path: &Path) -> bool {
    sources::any(path, &|text| text.contains("kani::proof"))
}

/// Takes out cargo's `--extern` for a dependency named `kani`, which some keep for their editors.
pub fn remove_dependency(arguments: &mut Vec<OsString>) {
    let names_it = |pair: &[OsString]| {
        pair[0] == "--extern" && pair[1].as_encoded_bytes().starts_with(b"kani=")
    };
    if let Some(index) = arguments.windows(2).position(names_it) {
        arguments.drain(index..index + 2);
    }
}
