//! `cargo membound list`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::check::Project;
use crate::cli::{ListArgs, ListFormat};
use crate::harness::{self, Harness};
use crate::report::{self, Labels};
use crate::shell::Shell;

pub fn run(args: &ListArgs, shell: &Shell) -> Result<ExitCode> {
    let Project { build, harnesses, .. } = Project::build(&args.cargo, None, shell)?;
    let harnesses = harness::select(harnesses, &args.filter)?.harnesses;
    let origin = |harness: &Harness| {
        let unit = &build.units[harness.unit];
        (&*unit.package, &*unit.target)
    };
    match args.format {
        ListFormat::Human => {
            let labels = Labels::new(harnesses.iter().map(origin));
            let mut output = std::io::stdout().lock();
            for harness in &harnesses {
                let (package, target) = origin(harness);
                writeln!(output, "{}", labels.label(&harness.name, package, target))?;
            }
        }
        ListFormat::Json => {
            let entry = |harness: &Harness| {
                let (Harness { name, file, line, .. }, (package, target)) =
                    (harness, origin(harness));
                json!({
                    "name": name, "package": package, "target": target, "file": file, "line": line
                })
            };
            let entries: Vec<_> = harnesses.iter().map(entry).collect();
            let list = json!({ "schema": report::SCHEMA, "harnesses": entries });
            report::write_json(&mut std::io::stdout(), &list)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
