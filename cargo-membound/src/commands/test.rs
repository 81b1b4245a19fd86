//! `cargo membound test`: each `#[test]` is a harness.

use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::check::Project;
use crate::cli::{CargoArgs, Purpose, TestArgs};
use crate::shell::Shell;
use crate::{harness, report};

pub fn run(TestArgs { filters, cfg_miri, check }: &TestArgs, shell: &Shell) -> Result<ExitCode> {
    report::withdraw_earlier(&check.report.output, &[])?;
    let cargo = CargoArgs {
        purpose: Purpose::Tests { cfg_miri: *cfg_miri },
        tests: check.cargo.tests || !check.cargo.chooses_targets(),
        ..check.cargo.clone()
    };
    let project =
        Project::build_with(harness::discover_tests, &cargo, check.engine.borrows, shell)?;
    ensure!(
        !project.harnesses.is_empty(),
        "no `#[test]` was found\nhelp: doctests are not checked; `cargo membound auto` needs no tests"
    );
    for filter in filters {
        let is_known = project.harnesses.iter().any(|test| test.name.contains(filter));
        ensure!(is_known, "no test matches `{filter}`\nhelp: `cargo test -- --list` names them");
    }
    let mut filter = check.filter.clone();
    filter.patterns.extend_from_slice(filters);
    project.check(check, &cargo, &filter, shell)
}
