//! `cargo membound list`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use crate::cli::{Format, ListArgs};
use crate::harness::{self, Harness};
use crate::report::{self, Labels};
use crate::shell::Shell;
use crate::worker::Launcher;

pub fn run(args: &ListArgs, shell: &Shell) -> Result<ExitCode> {
    let build = crate::build::build(&args.cargo, shell)?;
    let launcher = Launcher::new(&build.toolchain, shell)?;
    let harnesses = harness::select(harness::discover(&build, &launcher)?, &args.filter)?;
    let origin = |harness: &Harness| {
        let unit = &build.units[harness.unit];
        (&*unit.package, &*unit.target)
    };
    match args.format {
        Format::Human => {
            let labels = Labels::new(harnesses.iter().map(origin));
            let mut output = std::io::stdout().lock();
            for harness in &harnesses {
                let (package, target) = origin(harness);
                writeln!(output, "{}", labels.label(&harness.name, package, target))?;
            }
        }
        Format::Json => {
            let entry = |harness: &Harness| {
                let (Harness { name, file, line, .. }, (package, target)) =
                    (harness, origin(harness));
                json!({
                    "name": name, "package": package, "target": target, "file": file, "line": line
                })
            };
            let entries: Vec<_> = harnesses.iter().map(entry).collect();
            report::print_json(&json!({ "schema": report::SCHEMA, "harnesses": entries }))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
