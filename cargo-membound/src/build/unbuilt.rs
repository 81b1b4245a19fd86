//! Harnesses and tests that the user asks for and cargo would not build, which must not pass unseen.

use anyhow::{Result, ensure};
use cargo_metadata::{DependencyKind, Package, Target};

use super::selection::is_named;
use super::sources::has_attribute;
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
        // Other macros make tests too, such as `#[rstest]`.
        let is_for_tests =
            |it: &str| it.split(['(', '=']).next().is_some_and(|it| it.contains("test"));
        return (args.lib || args.tests && library.test) && has_attribute(directory, &is_for_tests);
    }
    let mut dependencies = package.dependencies.iter();
    // Without that, only a module for membound alone can have any.
    dependencies.any(|it| it.name == LIBRARY && it.kind == DependencyKind::Normal)
        || has_attribute(directory, &|it| it == "cfg(membound)")
}
