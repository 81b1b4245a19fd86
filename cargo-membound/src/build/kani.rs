//! What `--kani` adds to a build.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Metadata, Package};

use crate::cli::CargoArgs;

pub const CFG: [&str; 2] = ["--cfg=kani", "--check-cfg=cfg(kani)"];

/// Read by `harness.rs` of the `kani` crate's macros.
const REFUSED: &str = "MEMBOUND_KANI_REFUSED";

/// The attributes that name functions. Kani lets those be private or generic, and rustc does not.
const NAMING: [&str; 3] = ["stub", "stub_verified", "proof_for_contract"];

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
    if path.extension() == Some(OsStr::new("rs")) {
        return std::fs::read_to_string(path).is_ok_and(|text| text.contains("kani::proof"));
    }
    // Cargo marks its target directories so.
    if path.join("CACHEDIR.TAG").exists() {
        return false;
    }
    let mut entries = std::fs::read_dir(path).into_iter().flatten().flatten();
    entries.any(|entry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        !is_hidden && !entry.path().is_symlink() && has_harnesses(&entry.path())
    })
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

/// Runs a rustc that writes its diagnostics as JSON, and passes those on.
pub fn run_for_cargo(rustc: &mut Command) -> Result<ExitCode> {
    let (success, diagnostics) = compile(rustc)?;
    std::io::stderr().write_all(diagnostics.as_bytes())?;
    Ok(if success { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The same for a person. Says whether it succeeded.
pub fn run_for_user(rustc: &mut Command) -> Result<bool> {
    let (success, diagnostics) = compile(rustc.arg("--error-format=json"))?;
    for line in diagnostics.lines() {
        let rendered = serde_json::from_str::<Diagnostic>(line).ok().and_then(|it| it.rendered);
        writeln!(std::io::stderr(), "{}", rendered.as_deref().unwrap_or(line).trim_end())?;
    }
    Ok(success)
}

/// An attribute that does not compile would take all of the crate's harnesses with it. So rustc is
/// run again, and the attribute is told to do without the path, or make its own harness unsupported.
fn compile(rustc: &mut Command) -> Result<(bool, String)> {
    let mut refused = BTreeMap::<String, String>::new();
    loop {
        let lines = refused.iter().map(|(attribute, error)| format!("{attribute}\t{error}\n"));
        rustc.env(REFUSED, lines.collect::<String>()).stdout(Stdio::inherit());
        let output = rustc.stderr(Stdio::piped()).output();
        let output = output.with_context(|| format!("could not run {:?}", rustc.get_program()))?;
        let mut diagnostics = String::from_utf8_lossy(&output.stderr).into_owned();
        let known = refused.len();
        for (attribute, error) in diagnostics.lines().filter_map(faulty_attribute) {
            refused.entry(attribute).or_insert(error);
        }
        if output.status.code().is_none() {
            diagnostics += &format!("rustc ended with {}\n", output.status);
        }
        if output.status.success() || refused.len() == known {
            return Ok((output.status.success(), diagnostics));
        }
    }
}

/// If this is an error in one of [`NAMING`], the attribute's text without spaces, and the error.
fn faulty_attribute(line: &str) -> Option<(String, String)> {
    let diagnostic: Diagnostic = serde_json::from_str(line).ok()?;
    let primary = diagnostic.spans.iter().find(|span| span.is_primary)?;
    let mut expansions = std::iter::successors(primary.expansion.as_deref(), |expansion| {
        expansion.span.expansion.as_deref()
    });
    let attribute = expansions.find(|expansion| {
        let name = expansion.macro_decl_name.trim_matches(['#', '[', ']']);
        !name.contains("membound::") && NAMING.contains(&name.rsplit("::").next().unwrap_or(name))
    })?;
    let error = diagnostic.message.lines().next()?.to_owned();
    (diagnostic.level == DiagnosticLevel::Error).then(|| (text_of(&attribute.span), error))
}

fn text_of(span: &DiagnosticSpan) -> String {
    let marked = span.text.iter().flat_map(|line| {
        let before_end = line.text.chars().take(line.highlight_end.saturating_sub(1));
        before_end.skip(line.highlight_start.saturating_sub(1))
    });
    marked.filter(|character| !character.is_whitespace()).collect()
}
