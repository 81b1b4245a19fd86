//! `cargo membound auto`: writes harnesses for a safe API, and checks them within a budget.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use membound_exec::Driver;

use crate::auto::{Generator, Subject};
use crate::cli::{self, AutoArgs};
use crate::coverage::UnsafeCode;
use crate::harness::{self, Selection};
use crate::partition::{self, Share};
use crate::report::{self, Finding, Frame, HarnessReport, Labels, Printers, Report};
use crate::run::{Recipe, Run};
use crate::self_check;
use crate::shell::{self, Shell};
use crate::worker::Launcher;

/// About what can be compiled and given a first try in a third of each second.
const HARNESSES_PER_SECOND: f64 = 5.0;

pub fn run(AutoArgs { budget, emit, check }: &AutoArgs, shell: &Shell) -> Result<ExitCode> {
    let started = Instant::now();
    let since = &check.report.output.require_coverage_since;
    ensure!(
        since.is_none(),
        "--require-coverage-since is for harnesses that you keep, and not for `auto`"
    );
    report::withdraw_earlier(&check.report.output, &[])?;
    let subject = Subject::find(&check.cargo, shell)?;
    shell.status("Writing", format_args!("harnesses for {}", subject.spec));
    let mut generator = Generator::new(&subject, shell)?;
    let most = (budget.as_secs_f64() * HARNESSES_PER_SECOND).ceil() as usize;
    let mut build = generator.build(most, check.engine.borrows, shell)?;
    emit.iter().try_for_each(|directory| generator.emit(directory))?;
    build.root.clone_from(&subject.workspace);
    self_check::unless_tested(&build.toolchain, shell)?;
    let launcher = Launcher::new(&build.toolchain, shell)?;
    let Selection { mut harnesses, skipped } =
        harness::select(harness::discover(&build, &launcher)?, &check.filter)?;
    harnesses.iter_mut().for_each(|harness| harness.attributes.driver = Driver::Audit);

    let run = Run::new(&build, launcher, &check.engine, Recipe::Cargo(&subject.cargo), shell)?;
    let suite = partition::digest(harnesses.iter().map(|it| run.identity(it)));
    harnesses.retain(|harness| check.partition.is_none_or(|it| it.holds(run.identity(harness))));
    // The hostile element comes first, and within a file what has unsafe code of its own.
    harnesses.sort_by_key(|it| (build.units[it.unit].target != "bin:owning", it.unit, it.line));
    shell.status("Checking", shell::harnesses(harnesses.len()));
    let audited = build.units.iter().flat_map(|unit| unit.modules.get(1));
    let code = UnsafeCode::of_modules(audited, &build, &run.sources, shell);
    let workers = check.cargo.jobs.unwrap_or_else(cli::processors);
    // A slow build must not leave the harnesses without any time.
    let deadline = (started + *budget).max(Instant::now() + *budget / 4);
    let (mut reports, lines) =
        run.audit(&harnesses, deadline, workers, |it| code.count_reached(it, &run.sources))?;

    reports.sort_by(|a, b| a.identity().cmp(&b.identity()));
    for HarnessReport { target, name, outcome, .. } in &mut reports {
        outcome.findings.truncate(2);
        for finding in &mut outcome.findings {
            finding.reproducer = generator.reproducer(target, name, &finding.counterexample);
            finding.inputs.clear();
        }
    }
    mark_repeats(&mut reports);
    let labels = Labels::new(reports.iter().map(|it| (&*it.package, &*it.target)));
    let report = Report {
        schema: report::SCHEMA,
        seconds: report::seconds(started.elapsed()),
        workspace: run.sources.workspace(),
        partition: check.partition.map(|partition| Share { partition, suite }),
        harnesses: reports,
        skipped,
        coverage: Some(code.coverage(&lines)),
        audit: Some(generator.audit()),
    };
    Printers::open(&check.report.output, labels, &run.sources, shell)?.whole(&report)?;
    Ok(report.verdict().exit_status())
}

/// Many harnesses meet one bug. The one with the shortest reproducer stands for them all.
fn mark_repeats(reports: &mut [HarnessReport]) {
    let mut findings: Vec<(&str, &str, &mut Finding)> = Vec::new();
    for HarnessReport { name, file, outcome, .. } in reports {
        findings.extend(outcome.findings.iter_mut().map(|finding| (&**name, &**file, finding)));
    }
    findings.sort_by_key(|(.., finding)| finding.reproducer.as_ref().map(String::len));
    let mut first = BTreeMap::new();
    for (name, file, finding) in findings {
        let innermost = |stack: &[Frame]| {
            let own = stack
                .iter()
                .find(|it| it.file != file && it.line > 0 && !report::is_library_file(&it.file));
            own.map(|frame| (frame.file.clone(), frame.line))
        };
        // A fault that shows only in the harness's own code says nothing of its cause.
        let places = [innermost(&finding.stack), innermost(&finding.freed)];
        let key = (finding.kind.name(), places.iter().all(Option::is_none).then_some(name), places);
        let is_repeat = first.contains_key(&key);
        finding.same_as = Some(first.entry(key).or_insert(name).to_string()).filter(|_| is_repeat);
    }
}
