//! Making sure of a toolchain that membound's own tests have not run on.
//!
//! A new compiler can take a check away without any error: it may run a pass that erases bugs, or
//! rename a function of std's. So each new one has to get known bugs right first.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use membound_exec::Options;
use membound_ir::std_name::{self, Role, StdName};
use membound_llvm::NEWEST_LLVM;

use crate::build::toolchain::Toolchain;
use crate::build::{self, Build, cache};
use crate::digest::sha256;
use crate::harness::{self, Harness};
use crate::report::{Outcome, Verdict, name_of};
use crate::shell::Shell;
use crate::worker::pool::{self, Event, Job};
use crate::worker::protocol::Reuse;
use crate::worker::{Launcher, Worker};

/// The stable releases that `.ci/run` checks, each as the minor version of Rust and that of LLVM.
const TESTED: [(u32, u32); 4] = [(95, 22), (95, 23), (96, 22), (99, 22)];

const CANARIES: &str = include_str!("canaries.rs");

/// Runs the self-check once for each toolchain that needs it. An error means that its verdicts
/// could be wrong.
pub fn unless_tested(toolchain: &Toolchain, shell: &Shell) -> Result<()> {
    let versions = (toolchain.minor_version, toolchain.llvm_version);
    let is_stable = !toolchain.release.contains('-');
    if is_stable && TESTED.contains(&versions) {
        return Ok(());
    }
    let scratch = tempfile::tempdir().context("could not make a temporary directory")?;
    let cache = cache::for_user().unwrap_or_else(|| scratch.path().to_owned());
    let own = crate::cache::own_build().context("could not read membound's own executable")?;
    let name = format!("self-check-{}", &sha256([own, toolchain.identity()])[..16]);
    cache::directory(&cache, &name, |passed| {
        run(toolchain, &[Role::Guard], &cache, shell)?;
        Ok(fs::write(passed.join("toolchain"), &toolchain.description)?)
    })?;
    if TESTED.iter().all(|&(rust, _)| versions.0 > rust) || versions.1 > NEWEST_LLVM {
        shell.warn(format_args!(
            "{} is newer than any toolchain that this membound was tested with; it passed the \
             self-check",
            describe(toolchain)
        ));
    }
    Ok(())
}

/// Runs it now, and minds the loss of any of std's names.
pub fn strictly(toolchain: &Toolchain, shell: &Shell) -> Result<()> {
    let scratch = tempfile::tempdir().context("could not make a temporary directory")?;
    let cache = cache::for_user().unwrap_or_else(|| scratch.path().to_owned());
    run(toolchain, &[Role::Guard, Role::Aid], &cache, shell)
}

fn describe(toolchain: &Toolchain) -> String {
    format!("Rust {} with LLVM {}", toolchain.release, toolchain.llvm_version)
}

fn run(toolchain: &Toolchain, needed: &[Role], cache: &Path, shell: &Shell) -> Result<()> {
    shell.status("Trying", format_args!("{} on known bugs", describe(toolchain)));
    let build = build::own_crate("canaries", CANARIES, toolchain.for_host()?, cache, shell)?;
    let launcher = Launcher::new(&build.toolchain, shell)?;
    let mut problems = wrong_verdicts(&build, &launcher)?;

    let mut worker = Worker::start(&launcher)?;
    worker.load(&build.units[0].modules)?;
    let unmatched = worker.unmatched_std_names()?;
    let is_lost = |entry: &&StdName| {
        needed.contains(&entry.role)
            && (entry.since..=entry.until).contains(&toolchain.minor_version)
            && unmatched.iter().any(|pattern| pattern == entry.pattern)
    };
    let lost = std_name::ALL.iter().filter(is_lost);
    problems.extend(lost.map(|entry| format!("std has no `{}`", entry.pattern)));
    ensure!(
        problems.is_empty(),
        "{} failed membound's self-check, so its verdicts cannot be trusted:\n  {}\n\
         help: update membound, or use a tested toolchain, as in `cargo +1.{} membound`",
        describe(toolchain),
        problems.join("\n  "),
        TESTED[0].0
    );
    Ok(())
}

fn wrong_verdicts(build: &Build, launcher: &Launcher) -> Result<Vec<String>> {
    let harnesses = harness::discover(build, launcher)?;
    let written = CANARIES.matches("#[proof]").count();
    ensure!(
        harnesses.len() == written,
        "the self-check found {} of its {written} harnesses",
        harnesses.len()
    );
    let job = |harness: &Harness| Job {
        modules: &build.units[0].modules,
        entry: harness.entry.clone(),
        options: Options { panics: harness.attributes.panics, ..Options::default() },
        memory_limit: pool::DEFAULT_MEMORY_LIMIT,
        lines: false,
        reuse: Reuse::Never,
    };
    let jobs: Vec<Job> = harnesses.iter().map(job).collect();
    let mut problems = Vec::new();
    pool::run(launcher, &jobs, crate::cli::processors(), |event| {
        if let Event::Finished(index, measured) = event {
            problems.extend(complaint(
                &harnesses[index].name,
                &measured.answer.outcome,
                &build.toolchain,
            ));
        }
        Ok(())
    })?;
    problems.sort();
    Ok(problems)
}

fn complaint(harness: &str, outcome: &Outcome, toolchain: &Toolchain) -> Option<String> {
    let (module, function) = harness.split_once("::")?;
    let kind = module.replace('_', "-");
    let is_unseen = function.ends_with("_retagged") && !toolchain.emits_retags;
    let is_right = match function.ends_with("_corrected") || is_unseen {
        true => outcome.verdict == Verdict::Proved,
        false => outcome.findings.iter().any(|finding| finding.kind.name() == kind),
    };
    let findings = outcome.findings.iter().map(|it| format!("{}: {}", it.kind.name(), it.message));
    let why = findings.chain(outcome.reasons.iter().map(|reason| reason.message.clone())).next();
    let why = why.map(|why| format!(" ({why})")).unwrap_or_default();
    (!is_right).then(|| format!("`{harness}` is {}{why}", name_of(outcome.verdict)))
}
