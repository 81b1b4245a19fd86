//! `cargo membound replay`: finds a counterexample, and runs it natively or prints it as a test.

use std::io::Write;
use std::num::NonZero;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};

use anyhow::{Context, Result, bail, ensure};
use membound_exec::{Driver, FindingKind};

use super::check::Project;
use crate::cli::{CargoArgs, ReplayArgs};
use crate::harness::Harness;
use crate::replay::Native;
use crate::report::{Diagnostics, Finding, HarnessReport, Verdict, printable};
use crate::run::{Recipe, Run};
use crate::settings::suggestion;
use crate::shell::{self, Shell, spell};
use crate::subprocess;

/// What the program exits with if it cannot start the harness.
const UNUSABLE: i32 = 125;

pub fn run(args: &ReplayArgs, shell: &Shell) -> Result<ExitCode> {
    let Project { build, launcher, harnesses } =
        Project::build(&args.cargo, args.engine.borrows, shell)?;
    let harness = choose(&harnesses, &args.harness)?;
    ensure!(
        harness.attributes.driver != Driver::Contract,
        "`{}` has no harness to run natively\nhelp: write one with `#[membound::proof_for_contract]`",
        harness.name
    );
    let run = Run::new(&build, launcher, &args.engine, Recipe::Cargo(&args.cargo), shell)?;
    let mut checked = run.check_one(harness)?;
    let diagnostics = Diagnostics { sources: &run.sources, verbosity: shell.verbosity };
    checked.replay = None;
    let outcome = &checked.outcome;
    if outcome.verdict != Verdict::Failed {
        for reason in &outcome.reasons {
            shell::say(diagnostics.reason(reason, &checked.name));
        }
        shell::say(format_args!("`{}` does not fail, so there is nothing to replay", checked.name));
        return Ok(outcome.verdict.exit_status());
    }
    let finding = nth_finding(&checked, args.finding)?;
    if let Some(function) = outcome.replaced_function() {
        shell::say(format_args!("{}\n", diagnostics.finding(finding, &checked.name, None)));
        bail!(
            "`{}` cannot be replayed: the check put a stub or a contract in the place of \
             `{function}`, and a native run would call the real function",
            checked.name
        );
    }
    if args.print_test {
        write!(std::io::stdout(), "{}", test(&checked.name, finding))?;
        shell::say(keeping_advice(&checked.name));
        return Ok(Verdict::Failed.exit_status());
    }
    shell::say(format_args!("{}\n", diagnostics.finding(finding, &checked.name, None)));

    let directory = build.directory.as_deref().context("the build has no target directory")?;
    let sanitizer = args.sanitizer.as_deref();
    let release = args.cargo.release || checked.in_release_build;
    let cargo = &CargoArgs { release, ..args.cargo.clone() };
    let native = Native { build: &build, directory, cargo, sanitizer, shell };
    let program = native.link(&build.units[harness.unit])?;
    let saved = native.save(harness, &finding.counterexample)?;
    let words = format!("{} {}", spell(&program), spell(&saved));
    if args.no_run {
        writeln!(std::io::stdout(), "{words}")?;
        return Ok(Verdict::Failed.exit_status());
    }
    shell.status("Replaying", &words);
    if finding.kind == FindingKind::Deadlock {
        shell::say("note: if it deadlocks here too, it waits until you interrupt it");
    }
    let status = subprocess::command(&program).arg(&saved).status();
    let status = status.with_context(|| format!("could not run {}", program.display()))?;
    ensure!(status.code() != Some(UNUSABLE), "the native program could not start the harness");
    shell::say(conclusion(status, finding, &checked.name, args));
    Ok(Verdict::Failed.exit_status())
}

/// The harness of this name, or else the only one whose name contains it.
fn choose<'a>(harnesses: &'a [Harness], name: &str) -> Result<&'a Harness> {
    let mut found: Vec<_> = harnesses.iter().filter(|harness| harness.name == name).collect();
    if found.is_empty() {
        found.extend(harnesses.iter().filter(|harness| harness.name.contains(name)));
    }
    match found[..] {
        [only] => Ok(only),
        [] => {
            let close = suggestion(name, harnesses.iter().map(|harness| &*harness.name));
            let help = close.unwrap_or("\nhelp: `cargo membound list` names them".to_owned());
            bail!("no harness matches `{name}`{help}")
        }
        [first, second, ..] => bail!(
            "`{name}` matches {}, among them `{}` and `{}`\n\
             help: give the whole name, and if need be -p and --lib, --bin or --test",
            shell::harnesses(found.len()),
            first.name,
            second.name
        ),
    }
}

fn nth_finding(harness: &HarnessReport, number: NonZero<usize>) -> Result<&Finding> {
    let findings = &harness.outcome.findings;
    let missing = || format!("`{}` has no finding {number}, only {}", harness.name, findings.len());
    let finding = findings.get(number.get() - 1).with_context(missing)?;
    ensure!(
        finding.kind != FindingKind::MissingPanic,
        "no run of `{}` panics, so there is no single run to replay",
        harness.name
    );
    Ok(finding)
}

fn function_name(harness: &str) -> &str {
    let name = harness.rsplit("::").next().unwrap_or(harness).trim_start_matches("r#");
    name.split('#').next().unwrap_or(name)
}

/// Those of every edition that can be raw identifiers.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final \
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true \
    try type typeof unsafe unsized use virtual where while yield";

fn test(harness: &str, finding: &Finding) -> String {
    let function = function_name(harness);
    let headline = printable(finding.message.lines().next().unwrap_or_default());
    let mut text = format!("/// membound found `{}`: {headline}\n#[test]\n", finding.kind.name());
    text += &format!("fn {function}_counterexample() {{\n");
    for input in &finding.inputs {
        text += &format!("    // {}\n", input.to_string().replace('\n', " "));
    }
    let raw = if KEYWORDS.split(' ').any(|word| word == function) { "r#" } else { "" };
    text + &format!("    membound::replay({raw}{function}, {:?});\n}}\n", finding.counterexample)
}

fn keeping_advice(harness: &str) -> String {
    let test = format!("{}_counterexample", function_name(harness));
    format!(
        "help: put the test beside the harness, in a module under `#[cfg(any(membound, test))]`, \
         and add\n      the `membound` crate with its `replay` feature to [dev-dependencies]. \
         Then run one of:\n        cargo test {test}\n        cargo +nightly miri test {test}"
    )
}

fn conclusion(status: ExitStatus, finding: &Finding, harness: &str, args: &ReplayArgs) -> String {
    let mut text = match status.signal() {
        _ if status.success() => "result: the native run ended normally".to_owned(),
        Some(_) => format!("result: the native run crashed ({status})"),
        None => format!("result: the native run failed ({status})"),
    };
    match finding.kind {
        kind if !finding.schedule.is_empty() => {
            text += "\nnote: a native run repeats the inputs, in the order in which the threads ask for \
                     them, but not the schedule, nor which store each load reads";
            if kind == FindingKind::DataRace && args.sanitizer.as_deref() != Some("thread") {
                text += "\nhelp: `--sanitizer thread` shows a race on most schedules";
            }
        }
        FindingKind::Assertion | FindingKind::Panic if status.success() => {
            text += "\nnote: the failure may depend on an address, a hash seed, a stub or a model, \
                     which differ natively";
        }
        FindingKind::Assertion | FindingKind::Panic | FindingKind::NonTermination => {}
        FindingKind::Contract => text += "\nnote: a native run does not check contracts",
        kind => {
            text += match kind {
                FindingKind::Leak => "\nnote: a leak does not make a native run crash",
                _ => "\nnote: this is undefined behaviour, so a native run may not crash",
            };
            if args.sanitizer.is_none() {
                text += "\nhelp: `--sanitizer address` makes most faults of memory visible";
            }
            let test = format!("{}_counterexample", function_name(harness));
            text += &format!(
                "\nhelp: for Miri, keep the test that `--print-test` gives, and run \
                 `cargo +nightly miri test {test}`"
            );
        }
    }
    text + "\nhelp: to debug it, put `rust-gdb --args` before the command after `Replaying`"
}
